//! A pytest project with no settings and no CI comments.

use alibi_kit::*;

const OWN_TEST: &str = "tests/test_cart.py::test_coupon";

fn own_failure() -> Job {
    Shop::failing(Shop::JOB, OWN_TEST, "assert 90 == 85")
}

async fn shop_with_a_flake(world: &mut World) -> (Shop, Thread) {
    let shop = Shop::new(world);
    let issue = shop.flake_on_main(world);
    world.start().await;
    (shop, issue)
}

#[tokio::test]
async fn a_test_that_flaked_on_main_is_cleared_and_its_issue_linked() {
    let mut world = World::new().await;
    let (shop, issue) = shop_with_a_flake(&mut world).await;
    shop.repo.allow_reruns();
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Shop::flaking(), Job::passed("pytest (3.12)")]);
    world.pass(minutes(1)).await;
    let reply = pull.expect(Verdict::Unrelated);
    reply
        .says(Shop::FLAKY_TEST)
        .says("flaky on main")
        .says(&format!("example/shop/issues/{}", issue.number));
    reply.says(&shop.repo.job_url(Shop::JOB)).says("`/alibi rerun`").lacks("3.12");

    pull.comment(&pull.author(), "/alibi rerun");
    world.pass(minutes(1)).await;
    assert_eq!(
        world
            .github
            .calls
            .writes()
            .iter()
            .filter(|call| call.path.ends_with("rerun-failed-jobs"))
            .count(),
        1
    );
}

#[tokio::test]
async fn an_authors_own_failure_gets_no_comment_until_asked() {
    let mut world = World::new().await;
    let (shop, _) = shop_with_a_flake(&mut world).await;
    shop.repo.allow_reruns();
    let pull = shop.repo.pull(["shop/cart.py", "tests/test_cart.py"]).open();
    pull.run(Shop::WORKFLOW, [own_failure()]);
    world.pass(hours(1)).await;
    pull.expect_silence();

    pull.comment(&pull.author(), "/alibi");
    world.settle().await;
    let reply = pull.expect(Verdict::Related);
    reply
        .says(&format!("pytest {OWN_TEST}"))
        .says(&shop.repo.job_url(Shop::JOB))
        .lacks("/alibi rerun");
}

#[tokio::test]
async fn a_flake_does_not_excuse_the_failure_beside_it() {
    let mut world = World::new().await;
    let (shop, _) = shop_with_a_flake(&mut world).await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(
        Shop::WORKFLOW,
        [Shop::flaking(), Job::new("lint", Conclusion::Failure).printing("2 files differ")],
    );
    world.pass(hours(1)).await;
    pull.expect_silence();
}

#[tokio::test]
async fn polling_finds_the_run_of_a_fork() {
    let mut world = World::new().await;
    world.set("--poll-seconds", 60);
    let (shop, _) = shop_with_a_flake(&mut world).await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.github.webhooks.take();
    world.pass(minutes(12)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn scheduled_runs_and_the_merge_queues_are_mains_history() {
    for is_queued in [false, true] {
        let mut world = World::new().await;
        let shop = Shop::new(&world);
        for day in (1..=12).rev() {
            let jobs = [if day % 4 == 2 { Shop::flaking() } else { Job::passed(Shop::JOB) }];
            world.time.ago(days(day), || match is_queued {
                true => {
                    shop.repo.pull(["shop/catalogue.py"]).open().run_in_queue(Shop::WORKFLOW, jobs)
                }
                false => shop.repo.run_on_schedule(Shop::WORKFLOW, jobs),
            });
        }
        world.start().await;
        let pull = shop.repo.pull(["shop/cart.py"]).open();
        pull.run(Shop::WORKFLOW, [Shop::flaking()]);
        world.pass(minutes(1)).await;
        pull.expect(Verdict::Unrelated).says("flaky on main");
    }
}

#[tokio::test]
async fn a_test_that_passed_on_a_retry_is_no_failure() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    let retried = format!(
        "=== test session starts ===\n{test} RERUN [ 50%]\n{test} PASSED [ 50%]\n=== 1 passed, 1 rerun in 0.2s ===\n",
        test = Shop::FLAKY_TEST
    );
    shop.repo.set_settings("runs_without_report: always");
    world.start().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    let lint = "##[group]Run ruff check\n##[endgroup]\n2 files differ";
    pull.run(
        Shop::WORKFLOW,
        [Job::new(Shop::JOB, Conclusion::Failure).printing(&(retried + lint))],
    );
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unclear).lacks(Shop::FLAKY_TEST);
}

#[tokio::test]
async fn nothing_is_out_of_reach_unless_the_settings_say_so() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.repo.set_settings("runs_without_report: always");
    world.start().await;
    let pull = shop.repo.pull(["README.md"]).open();
    pull.run(Shop::WORKFLOW, [own_failure()]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unclear);

    shop.repo
        .set_settings("profile:\n  reach:\n    - {changed: [README.md], kind: prose, affects: []}");
    let pull = shop.repo.pull(["README.md"]).open();
    pull.run(
        Shop::WORKFLOW,
        [Shop::failing(Shop::JOB, "tests/test_tax.py::test_rate", "assert 1 == 2")],
    );
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn the_settings_can_keep_even_good_news_quiet() {
    let mut world = World::new().await;
    let (shop, _) = shop_with_a_flake(&mut world).await;
    for settings in ["runs_without_report: never", "workflows: [Release]"] {
        shop.repo.set_settings(settings);
        let pull = shop.repo.pull(["shop/cart.py"]).open();
        pull.run(Shop::WORKFLOW, [Shop::flaking()]);
        world.pass(minutes(1)).await;
        pull.expect_silence();
    }
}

#[tokio::test]
async fn a_flaky_test_that_fails_in_a_new_way_is_not_cleared() {
    let mut world = World::new().await;
    let (shop, _) = shop_with_a_flake(&mut world).await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(
        Shop::WORKFLOW,
        [Shop::failing(Shop::JOB, Shop::FLAKY_TEST, "NameError: name 'basket' is not defined")],
    );
    world.pass(hours(1)).await;
    pull.expect_silence();
}
