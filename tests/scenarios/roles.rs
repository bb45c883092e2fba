//! What a job is, and what it is for: gates, rules, legs, renamed workflows and other systems'
//! checks.

use alibi_kit::*;

async fn shop_with_a_flake(prepare: impl FnOnce(&Shop)) -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    prepare(&shop);
    world.start().await;
    (world, shop)
}

async fn ends_with(world: &World, shop: &Shop, jobs: impl IntoIterator<Item = Job>) -> Pull {
    let pull = world.time.ago(hours(1), || shop.repo.pull(["shop/cart.py"]).open());
    pull.run_lasting(minutes(30), Shop::WORKFLOW, jobs);
    world.pass(minutes(1)).await;
    pull
}

async fn asked(world: &World, pull: &Pull) -> Comment {
    pull.comment(&pull.author(), "/alibi");
    world.settle().await;
    pull.reply()
}

fn spelling() -> Job {
    Job::new("spelling", Conclusion::Failure).printing("error: `teh` should be `the`")
}

#[tokio::test]
async fn a_gate_adds_nothing_to_the_flake_beside_it() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = ends_with(&world, &shop, [Shop::flaking(), Job::red_gate("all green")]).await;
    pull.expect(Verdict::Unrelated).lacks("all green");
}

#[tokio::test]
async fn a_gate_is_not_excused_by_having_been_red_before() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    for _ in 0..3 {
        let other = ends_with(&world, &shop, [Shop::flaking(), Job::red_gate("all green")]).await;
        other.expect(Verdict::Unrelated);
        other.merge();
    }
    let hung = Job::new(Shop::JOB, Conclusion::Cancelled);
    let pull = ends_with(&world, &shop, [hung, Job::red_gate("all green")]).await;
    pull.expect_silence();
    assert_eq!(asked(&world, &pull).await.verdict(), Some(Verdict::Unclear));
}

#[tokio::test]
async fn a_rule_that_others_broke_and_then_met_excuses_nobody() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let broken =
        || Job::new("changelog", Conclusion::Failure).printing("Error: no changelog entry");
    for _ in 0..3 {
        let other = shop.repo.pull(["shop/stock.py"]).open();
        other.run("Rules", [broken()]);
        world.pass(minutes(1)).await;
        other.run("Rules", [Job::passed("changelog")]);
        other.merge();
    }
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run("Rules", [broken()]);
    world.pass(minutes(1)).await;
    pull.expect_silence();
}

#[tokio::test]
async fn an_ignored_job_withholds_nothing() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = ends_with(&world, &shop, [Shop::flaking(), spelling()]).await;
    pull.expect_silence();
    shop.repo.set_settings("ignore_jobs: ['spell*']");
    world.settle().await;
    assert_eq!(asked(&world, &pull).await.verdict(), Some(Verdict::Unrelated));
    ends_with(&world, &shop, [Shop::flaking(), spelling()]).await.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_green_leg_does_not_hide_a_red_one_of_the_same_name() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let name = "build (ubuntu-24.04, with every optional dependency, and the...";
    let red = Shop::failing(name, "tests/test_cart.py::test_coupon", "assert 90 == 85");
    let pull = ends_with(&world, &shop, [Shop::flaking(), red, Job::passed(name)]).await;
    pull.expect_silence();
    asked(&world, &pull).await.says("test_coupon");
}

#[tokio::test]
async fn a_job_that_never_got_a_runner_is_machine_trouble() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = ends_with(&world, &shop, [Job::never_got_a_runner(Shop::JOB)]).await;
    pull.expect(Verdict::Unrelated).says("not acquired");
}

#[tokio::test]
async fn a_job_keeps_its_history_when_its_workflow_is_renamed_or_its_runs_get_titles() {
    let changes: [fn(&Repo); 2] =
        [|repo| repo.rename_workflow(Shop::WORKFLOW, "Checks"), Repo::give_runs_titles];
    for change in changes {
        let (world, shop) = shop_with_a_flake(|_| {}).await;
        change(&shop.repo);
        world.pass(hours(2)).await;
        let pull = ends_with(&world, &shop, [Shop::flaking()]).await;
        pull.expect(Verdict::Unrelated).says("flaky on main");
    }
}

#[tokio::test]
async fn runs_that_skipped_the_tests_do_not_make_a_flake_of_a_break() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    let broken =
        || Shop::failing(Shop::JOB, "tests/test_tax.py::test_rounding", "assert 379 == 380");
    let skipped = || Job::skipping_its_tests(Shop::JOB);
    let green = || Job::passed(Shop::JOB);
    let jobs = [green(), broken(), skipped(), broken(), skipped(), broken(), green(), green()];
    for (job, age) in jobs.into_iter().zip((1..=8).rev()) {
        world.time.ago(hours(6 * age), || shop.repo.run_on_main(Shop::WORKFLOW, [job]));
    }
    world.start().await;
    ends_with(&world, &shop, [broken()]).await.expect_silence();
}

#[tokio::test]
async fn another_systems_red_status_withholds_the_excuse_until_it_passes() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.set_status("buildkite/shop", "failure");
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(1)).await;
    pull.expect_silence();
    let reply = asked(&world, &pull).await;
    reply.says("buildkite/shop");
    assert_eq!((reply.verdict(), pull.labels().len()), (Some(Verdict::Unclear), 0));

    pull.set_status("buildkite/shop", "success");
    assert_eq!(asked(&world, &pull).await.verdict(), Some(Verdict::Unrelated));
}

#[tokio::test]
async fn without_the_right_to_read_checks_the_reply_says_what_it_misses() {
    let (world, shop) = shop_with_a_flake(|shop| shop.repo.withhold_checks()).await;
    let pull = ends_with(&world, &shop, [Shop::flaking()]).await;
    pull.expect(Verdict::Unrelated).says("may not read checks and statuses");
}

#[tokio::test]
async fn a_comment_that_is_only_headed_like_a_report_does_not_bring_llvms_profile() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let other = shop.repo.pull(["shop/stock.py"]).open();
    other.comment(PREMERGE_LOGIN, "# Unit Test Results\n\n* 11 tests passed\n* 1 test failed");
    world.pass(minutes(1)).await;
    other.expect_silence();
    ends_with(&world, &shop, [Shop::flaking()]).await.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn llvms_other_workflow_counts_under_its_present_name_and_under_one_that_we_do_not_know() {
    const LIBCXX: &str = "[libc++] Conformance tests";
    for name in [LIBCXX, "libc++, once more renamed"] {
        let mut world = World::new().await;
        world.set("--operator-token", "sesame").repo.rename_workflow(LIBCXX, name);
        world.start().await;
        let pull = world.repo.pull(["libcxx/include/vector"]).open();
        let own = Failure::test("llvm-libc++-shared.cfg.in :: std/containers/vector.pass.cpp");
        pull.run(LIBCXX, [Job::failed("stage1", [own])]);
        let full = "fatal error: IO failure on output stream: No space left on device";
        pull.premerge(Premerge::linux([Failure::target("lib/a.o", full)]));
        world.pass(minutes(1)).await;
        assert_ne!(pull.reply().verdict(), Some(Verdict::Unrelated), "{name}");
        pull.reply().says("libc++");
        let status = world.app().get_with("/", &[("authorization", "Bearer sesame")]).await.body;
        assert_eq!(
            status.contains("that is to be judged does not exist"),
            name != LIBCXX,
            "{status}"
        );
    }
}

#[tokio::test]
async fn a_log_that_buildbot_deleted_is_gone_and_not_empty() {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    let (pull, builder) = (world.repo.pull(["bolt/lib/Core/A.cpp"]).merged(), world.builder("bot"));
    let report = builder.fails_on(&pull, [Failure::test("MLIR :: IR/a.mlir")]);
    builder.deletes_its_logs();
    pull.comment(BUILDBOT_LOGIN, &report);
    world.pass(minutes(1)).await;
    pull.reply().says("The full log is not available");
}

#[tokio::test]
async fn a_job_that_times_out_just_after_a_flake_is_still_red() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = ends_with(&world, &shop, [Shop::flaking(), Job::timed_out("pytest (3.12)")]).await;
    pull.expect_silence();
}

#[tokio::test]
async fn a_rerun_that_skips_the_tests_shows_no_flake() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let test = "tests/test_tax.py::test_rounding";
    let broken = || Shop::failing(Shop::JOB, test, "AssertionError: the tax was rounded down");
    let other = shop.repo.pull(["shop/stock.py"]).open();
    for job in [broken(), Job::skipping_its_tests(Shop::JOB)] {
        other.run(Shop::WORKFLOW, [job]);
        world.pass(minutes(1)).await;
    }
    ends_with(&world, &shop, [broken()]).await.expect_silence();
}

#[tokio::test]
async fn a_runner_that_keeps_its_workspace_does_not_lose_the_base() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let (pull, base) = (shop.repo.pull(["shop/cart.py"]).open(), shop.repo.tip().sha);
    let (head, earlier) = (pull.head(), "e".repeat(40));
    let log = format!(
        "##[group]Run actions/checkout@v6\n##[endgroup]\n\
         HEAD is now at 1234567 Merge {earlier} into {earlier}\n\
         HEAD is now at 89abcde Merge {head} into {base}\n\
         ##[group]Run make\n##[endgroup]\nerror: no rule for `docs`\n\
         ##[error]Process completed with exit code 1.\n"
    );
    pull.run(Shop::WORKFLOW, [Job::new(Shop::JOB, Conclusion::Failure).with_log(log)]);
    world.pass(minutes(1)).await;
    let runs =
        world.database.query(&format!("SELECT * FROM runs WHERE pull = {}", pull.number)).await;
    assert!(runs.concat().contains(&base), "{runs:?}");
}

#[tokio::test]
async fn a_quick_check_that_starts_after_a_flake_is_no_gate() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let pull = ends_with(&world, &shop, [Shop::flaking(), spelling().starting_last()]).await;
    pull.expect_silence();
    let reply = asked(&world, &pull).await;
    assert_ne!(reply.says("spelling").verdict(), Some(Verdict::Unrelated));
}

#[tokio::test]
async fn a_step_that_the_job_tolerates_is_no_failure() {
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let steps = r#""steps":[
        {"name": "Test", "conclusion": "failure",
         "started_at": "2026-03-01T10:00:00Z", "completed_at": "2026-03-01T10:05:00Z"},
        {"name": "Upload", "conclusion": "success",
         "started_at": "2026-03-01T10:06:00Z", "completed_at": "2026-03-01T10:07:00Z"}
    ],"unused":["#;
    world.github.faults.always("GET /runs/*/jobs", Fault::Replace(r#""steps":["#, steps));
    let step = |time: &str, command: &str, output: &str| {
        let lines = format!(
            "##[group]Run {command}\nshell: bash\n##[endgroup]\n{output}\n\
             ##[error]Process completed with exit code 1."
        );
        String::from_iter(lines.lines().map(|line| format!("2026-03-01T{time}.0000000Z {line}\n")))
    };
    let flake = format!(
        "========== short test summary info ==========\nFAILED {} - {}",
        Shop::FLAKY_TEST,
        Shop::FLAKY_ERROR
    );
    let log = step("10:01:00", "pytest", &flake)
        + &step("10:06:30", "./upload", "error: the coverage service rejected `report.xml`");
    let pull = ends_with(&world, &shop, [Shop::flaking().with_log(log)]).await;
    pull.expect(Verdict::Unrelated).says("test_retry_after_outage").lacks("coverage");
}

#[tokio::test]
async fn a_cancelled_check_is_neither_a_failure_nor_a_pass() {
    const CANCELLED: &str = r#"{"check_runs": [{"name": "Cirrus", "conclusion": "cancelled"}]}"#;
    const FAILED: &str = r#"{"check_runs": [{"name": "Cirrus", "conclusion": "failure"}]}"#;
    let (world, shop) = shop_with_a_flake(|_| {}).await;
    let show = |checks| {
        world.github.faults.clear();
        world.github.faults.always("GET /check-runs", Fault::Json(200, checks));
    };
    show(CANCELLED);
    ends_with(&world, &shop, [Shop::flaking()]).await.expect(Verdict::Unrelated);

    show(FAILED);
    let pull = ends_with(&world, &shop, [Shop::flaking()]).await;
    show(CANCELLED);
    assert_eq!(asked(&world, &pull).await.says("Cirrus").verdict(), Some(Verdict::Unclear));
}
