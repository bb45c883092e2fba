//! `alibi check` reads main's runs by itself, and finds the pull request of a checkout.

use std::process::Command;

use alibi_kit::*;
use serde_json::Value;

use crate::BINARY;

const TEST: &str = "tests/test_cart.py::test_coupon";

async fn shop() -> (World, Shop) {
    let mut world = World::on_system_clock().await;
    world.use_sqlite();
    let shop = Shop::new(&world);
    (world, shop)
}

fn alibi(world: &World) -> Cli {
    let cli = world.cli(BINARY).without_app().env("PATH", std::env::var_os("PATH").unwrap());
    cli.env("GITHUB_TOKEN", world.github.personal_token(STRANGER))
}

async fn result(world: &World, address: &str) -> Value {
    alibi(world).args(["check", address, "--format", "json"]).run().await.json()
}

fn red() -> Job {
    Shop::failing(Shop::JOB, TEST, "assert 90 == 85")
}

/// One commit an hour, the last of them `until` hours ago. `x` is a red run.
fn land(world: &World, shop: &Shop, results: &str, until: i64) {
    for (result, age) in results.chars().zip((until..until + results.len() as i64).rev()) {
        world.time.ago(hours(age), || {
            shop.repo.commit(&format!("Tidy the catalogue, part {age}"), ["shop/catalogue.py"]);
            let job = if result == 'x' { red() } else { Job::passed(Shop::JOB) };
            shop.repo.run_on_main(Shop::WORKFLOW, [job]);
        });
    }
}

/// Its change is near the failing test.
fn failed_pull(world: &World, shop: &Shop, age: i64) -> Pull {
    world.time.ago(hours(age), || {
        let pull = shop.repo.pull(["shop/cart.py"]).open();
        pull.run(Shop::WORKFLOW, [red()]);
        pull
    })
}

#[tokio::test]
async fn a_bystander_of_a_broken_main_is_cleared_with_no_database_and_with_a_stale_one() {
    let (world, shop) = shop().await;
    land(&world, &shop, "......", 30);
    alibi(&world).args(["backfill", "example/shop"]).run().await.success();
    land(&world, &shop, ".xxx", 2);
    let pull = failed_pull(&world, &shop, 1);
    assert_eq!(result(&world, &pull.url()).await["verdict"], "unrelated");

    let cold = alibi(&world).env("ALIBI_DATABASE_URL", "sqlite://none.db");
    assert!(cold.args(["check", &pull.url()]).run().await.success().contains("Probably unrelated"));
}

#[tokio::test]
async fn nobody_is_blamed_while_mains_runs_or_their_logs_cannot_be_read() {
    let (world, shop) = shop().await;
    land(&world, &shop, "............", 2);
    let pull = failed_pull(&world, &shop, 1);
    assert_eq!(result(&world, &pull.url()).await["verdict"], "related");
    world.github.faults.always("GET /actions/workflows/*/runs", Fault::Status(502));
    let text = alibi(&world).args(["check", &pull.url()]).run().await.success();
    assert!(
        text.contains("Unclear") && text.contains("runs on the base branch could not be read"),
        "{text}"
    );

    world.github.faults.clear();
    land(&world, &shop, "x", 1);
    let pull = failed_pull(&world, &shop, 0);
    world.github.faults.after(1, "GET /actions/jobs/*/logs", Fault::Status(502));
    assert_eq!(result(&world, &pull.url()).await["verdict"], "unclear");
}

#[tokio::test]
async fn an_old_base_is_found_behind_many_runs_within_the_budget() {
    let (world, shop) = shop().await;
    land(&world, &shop, &(".".repeat(80) + "xxx"), 132);
    let pull = failed_pull(&world, &shop, 131);
    land(&world, &shop, &".".repeat(130), 1);
    let text = alibi(&world).args(["check", &pull.url()]).run().await.success();
    assert!(text.contains("Probably unrelated") && text.contains("update the branch"), "{text}");
    assert!(world.github.calls.all().len() <= 100, "{}", world.github.calls.all().len());
}

#[tokio::test]
async fn a_builders_flake_is_cleared_in_at_most_sixty_requests() {
    let mut world = World::on_system_clock().await;
    world.use_sqlite().watch_buildbot();
    let builder = world.builder("mlir-x86_64-linux");
    let flake = || [Failure::test("MLIR :: IR/parser.mlir")];
    for age in (2..160).rev() {
        world.time.ago(hours(age), || {
            if age % 5 == 0 { builder.fails(flake()) } else { builder.passes() }
        });
    }
    let pull = world.time.ago(hours(1), || {
        let pull = world.repo.pull(["llvm/lib/Support/Path.cpp"]).merged();
        builder.reports(&pull, flake());
        pull
    });
    let result = result(&world, &pull.url()).await;
    assert_eq!(result["verdict"], "unrelated", "{result:#}");
    assert!(world.buildbot.calls.all().len() <= 60, "{:#?}", world.buildbot.calls.all());
}

#[tokio::test]
async fn premerge_is_judged_by_its_twin_on_buildbot() {
    let mut world = World::on_system_clock().await;
    world.use_sqlite().watch_buildbot();
    let twin = world.builder("premerge-monolithic-linux");
    let failure = || [Failure::test("MLIR :: IR/parser.mlir")];
    for age in (2..8).rev() {
        world.time.ago(hours(age), || if age < 5 { twin.fails(failure()) } else { twin.passes() });
    }
    let pull = world.time.ago(hours(1), || {
        let pull = world.repo.pull(["llvm/lib/Support/Path.cpp"]).open();
        pull.premerge(Premerge::linux(failure()));
        pull
    });
    assert_eq!(result(&world, &pull.url()).await["verdict"], "unrelated");
}

#[tokio::test]
async fn a_checkout_names_the_repository_and_its_branch_the_pull_request() {
    let (world, shop) = shop().await;
    let (pull, other) = (failed_pull(&world, &shop, 2), failed_pull(&world, &shop, 1));
    let check = async |args: &[&str]| {
        let cli = alibi(&world).env("GIT_CEILING_DIRECTORIES", world.folder().parent().unwrap());
        cli.args(["check", "--format", "json"]).args(args).run().await
    };
    assert!(check(&["1"]).await.failure().contains("no git checkout"));
    assert_eq!(check(&["1", "--repo", "example/shop"]).await.json()["number"], 1);

    let git = |args: &[&str]| {
        let mut git = Command::new("git");
        assert!(git.current_dir(world.folder()).args(args).output().unwrap().status.success());
    };
    git(&["init", "--initial-branch", "unproposed"]);
    git(&["remote", "add", "upstream", "https://github.invalid/example/shop.git"]);
    git(&["remote", "add", "origin", &format!("git@github.invalid:{}/shop", pull.author())]);
    assert!(check(&[]).await.failure().contains("no pull request from the branch unproposed"));
    for number in [other.number.to_string(), format!("#{}", other.number)] {
        assert_eq!(check(&[&number]).await.json()["number"], other.number);
    }
    git(&["symbolic-ref", "HEAD", &format!("refs/heads/{}", pull.branch())]);
    assert_eq!(check(&[]).await.json()["number"], pull.number);
}
