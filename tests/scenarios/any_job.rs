//! Red jobs that no CI comment tells of: time-outs, lost runners, cancellations, JUnit reports and
//! other workflows.

use alibi_kit::*;

async fn started_shop() -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    shop.repo.allow_reruns();
    world.start().await;
    (world, shop)
}

async fn ask(world: &World, pull: &Pull) {
    world.pass(minutes(1)).await;
    pull.expect_silence();
    pull.comment(&pull.author(), "/alibi");
    world.settle().await;
}

fn junit(class: &str, name: &str, error: &str) -> String {
    format!(
        r#"<testsuites><testsuite name="pytest"><testcase classname="{class}" name="{name}">
           <failure message="{error}">E   {error}</failure></testcase></testsuite></testsuites>"#
    )
}

fn silent(name: &str) -> Job {
    Job::new(name, Conclusion::Failure).printing("Running the tests")
}

#[tokio::test]
async fn a_job_that_timed_out_is_red_though_github_calls_it_cancelled() {
    let (world, shop) = started_shop().await;
    let pull = world.time.ago(hours(1), || shop.repo.pull(["shop/cart.py"]).open());
    pull.run_lasting(minutes(30), Shop::WORKFLOW, [Job::timed_out(Shop::JOB)]);
    ask(&world, &pull).await;
    pull.expect(Verdict::Unclear)
        .says("timed out")
        .says(&shop.repo.job_url(Shop::JOB))
        .says("`/alibi rerun`");
}

#[tokio::test]
async fn a_time_out_is_told_unasked_where_the_settings_want_every_failure() {
    let (world, shop) = started_shop().await;
    shop.repo.set_settings("runs_without_report: always");
    let pull = world.time.ago(hours(1), || shop.repo.pull(["shop/cart.py"]).open());
    pull.run_lasting(minutes(30), Shop::WORKFLOW, [Job::timed_out(Shop::JOB)]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unclear).says("timed out");
}

#[tokio::test]
async fn a_run_that_someone_cancelled_is_no_failure() {
    let (world, shop) = started_shop().await;
    let pull = world.time.ago(hours(1), || shop.repo.pull(["shop/cart.py"]).open());
    pull.run_lasting(minutes(30), Shop::WORKFLOW, [Job::new(Shop::JOB, Conclusion::Cancelled)]);
    ask(&world, &pull).await;
    pull.new_reply().says("no CI failure to judge");
}

#[tokio::test]
async fn a_job_that_was_cancelled_because_another_failed_is_no_failure() {
    let (world, shop) = started_shop().await;
    let pull = world.time.ago(hours(1), || shop.repo.pull(["shop/cart.py"]).open());
    pull.run_lasting(
        minutes(9),
        Shop::WORKFLOW,
        [Shop::flaking(), Job::new("pytest (3.12)", Conclusion::Cancelled)],
    );
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).lacks("3.12");
}

#[tokio::test]
async fn a_lost_runner_is_cleared_though_it_left_no_log() {
    let (world, shop) = started_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Job::lost_its_runner(Shop::JOB)]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says("the worker was lost").says("`/alibi rerun`");
}

#[tokio::test]
async fn a_junit_artifact_names_what_the_log_does_not() {
    let (world, shop) = started_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    let report = junit("tests.test_sync", "test_retry_after_outage", Shop::FLAKY_ERROR);
    pull.run(Shop::WORKFLOW, [silent(Shop::JOB).uploading(&report)]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says(Shop::FLAKY_TEST);
}

#[tokio::test]
async fn one_jobs_artifact_does_not_explain_another_job() {
    let (world, shop) = started_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    let report = junit("tests.test_sync", "test_retry_after_outage", Shop::FLAKY_ERROR);
    pull.run(Shop::WORKFLOW, [silent(Shop::JOB).uploading(&report), silent("lint")]);
    ask(&world, &pull).await;
    pull.expect(Verdict::Unclear).says(Shop::FLAKY_TEST).says("Build and Test");
}

#[tokio::test]
async fn the_reply_links_every_red_job_of_a_large_matrix() {
    let (world, shop) = started_shop().await;
    let pull = shop.repo.pull(["shop/cart.py", "tests/test_cart.py"]).open();
    let names = Vec::from_iter((9..15).map(|minor| format!("pytest (3.{minor})")));
    pull.run(
        Shop::WORKFLOW,
        names
            .iter()
            .map(|name| Shop::failing(name, "tests/test_cart.py::test_sum", "assert 1 == 2")),
    );
    ask(&world, &pull).await;
    let reply = pull.expect(Verdict::Related);
    for name in &names {
        reply.says(&shop.repo.job_url(name));
    }
}

#[tokio::test]
async fn in_llvm_libcxxs_workflow_is_judged_and_others_are_only_listed() {
    let world = World::started().await;
    let pull = world.repo.pull(["libcxx/include/vector"]).open();
    pull.premerge(Premerge::linux([]));
    pull.run("Check code formatting", [silent("code_formatter")]);
    ask(&world, &pull).await;
    pull.new_reply().says(&world.repo.job_url("code_formatter")).says("not set to judge");

    pull.run("Build and Test libc++", [Job::lost_its_runner("stage1 (generic-cxx26)")]);
    world.pass(minutes(1)).await;
    pull.new_reply().says("Probably unrelated").says(&world.repo.job_url("stage1 (generic-cxx26)"));
}

#[tokio::test]
async fn a_premerge_job_that_wrote_no_report_is_still_premerge() {
    let world = World::started().await;
    let pull = world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).open();
    pull.end_run(&[Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")])]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says("[Linux premerge](");
}

#[tokio::test]
async fn runs_of_main_that_begin_in_one_second_go_by_the_order_of_their_commits() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    let legs = || (0..6).map(|leg| format!("pytest (leg {leg})"));
    let broken =
        || legs().map(|leg| Shop::failing(&leg, "tests/test_tax.py::test_rate", "KeyError: 'vat'"));
    let land_together = || {
        shop.repo.commit("Tidy the catalogue", ["shop/catalogue.py"]);
        shop.repo.run_on_main(Shop::WORKFLOW, legs().map(|leg| Job::passed(&leg)));
        for part in 0..3 {
            shop.repo.commit(&format!("Change the catalogue, part {part}"), ["shop/catalogue.py"]);
            shop.repo.run_on_main(Shop::WORKFLOW, broken());
        }
    };
    world.time.ago(hours(1), || world.time.at_once(land_together));
    world.start().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, broken());
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says("It fails on main without this change");
}
