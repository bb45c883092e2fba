//! `alibi check` of an Actions run or job, and of a Buildbot build.

use alibi_kit::*;
use serde_json::Value;

use crate::BINARY;

const OWN_TEST: &str = "tests/test_cart.py::test_coupon";

async fn new_world() -> World {
    let mut world = World::on_system_clock().await;
    world.use_sqlite().watch_buildbot();
    world
}

fn check(world: &World, address: &str) -> Cli {
    let token = world.github.personal_token(STRANGER);
    world.cli(BINARY).without_app().env("GITHUB_TOKEN", token).args(["check", address])
}

async fn result(world: &World, address: &str) -> Value {
    check(world, address).args(["--format", "json"]).run().await.json()
}

#[tokio::test]
async fn a_run_gives_its_red_jobs_and_a_job_only_itself_even_after_a_push() {
    let world = new_world().await;
    let shop = Shop::new(&world);
    let pull = world.time.ago(hours(2), || shop.repo.pull(["tests/test_cart.py"]).open());
    let jobs = [
        Shop::failing(Shop::JOB, OWN_TEST, "assert 1 == 2"),
        Job::lost_its_runner("docs"),
        Job::passed("lint"),
    ];
    world.time.ago(hours(1), || pull.run(Shop::WORKFLOW, jobs));
    pull.push(["shop/cart.py"]);

    let run = result(&world, &shop.repo.last_run_url()).await;
    assert_eq!(
        (&run["number"], &run["verdict"]),
        (&pull.number.into(), &"related".into()),
        "{run}"
    );
    assert_eq!(run["reports"].as_array().unwrap().len(), 2);
    let job = result(&world, &format!("{}?pr={}", shop.repo.job_url("docs"), pull.number)).await;
    assert_eq!(job["verdict"], "unrelated", "{job}");
    assert_eq!(result(&world, &shop.repo.job_url("lint")).await["outcome"], "passed");
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn a_run_of_main_is_judged_for_the_pull_request_that_it_built() {
    let world = new_world().await;
    let shop = Shop::new(&world);
    let pull = world.time.ago(hours(2), || shop.repo.pull(["tests/test_cart.py"]).merged());
    world.time.ago(hours(1), || {
        shop.repo.run_on_main(Shop::WORKFLOW, [Shop::failing(Shop::JOB, OWN_TEST, "assert 1 == 2")])
    });
    let run = result(&world, &shop.repo.last_run_url()).await;
    assert_eq!(
        (&run["number"], &run["verdict"]),
        (&pull.number.into(), &"related".into()),
        "{run}"
    );
}

#[tokio::test]
async fn a_build_is_judged_with_or_without_a_comment() {
    let world = new_world().await;
    let (builder, failure) =
        (world.builder("mlir-x86_64-linux"), Failure::test("MLIR :: IR/parser.mlir"));
    let pull =
        world.time.ago(hours(2), || world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).merged());
    let comment = world.time.ago(hours(1), || builder.fails_on(&pull, [failure]));
    for _ in 0..2 {
        let build = result(&world, &builder.last_build_url()).await;
        assert_eq!(
            (&build["number"], &build["verdict"]),
            (&pull.number.into(), &"unrelated".into()),
            "{build}"
        );
        assert_eq!(build["reports"].as_array().unwrap().len(), 1);
        pull.comment(BUILDBOT_LOGIN, &comment);
    }
}

#[tokio::test]
async fn an_address_that_leads_nowhere_is_an_error_that_says_why() {
    let world = new_world().await;
    let error = async |address: &str| check(&world, address).run().await.failure();
    let elsewhere = world.buildbot.url().replace("/buildbot", "/another/#/builders/1/builds/2");
    assert!(error(&elsewhere).await.contains("is not the configured Buildbot"));
    assert_eq!(world.buildbot.calls.all().len(), 0);
    assert!(
        error(&format!("{}/#/builders/1/builds/2", world.buildbot.url()))
            .await
            .contains("has no build 2")
    );
    assert!(
        error("https://github.com/llvm/llvm-project/actions/runs/7").await.contains("has no run 7")
    );
}
