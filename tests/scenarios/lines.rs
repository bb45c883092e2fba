//! A run is evidence only for its own branch, and the merge queue's runs for their pull requests.

use alibi_kit::*;

const RELEASE: &str = "release/1.x";
const TEST: &str = "tests/test_tax.py::test_rounding";

fn broken() -> Job {
    Shop::failing(Shop::JOB, TEST, "AssertionError: the tax on 19.99 was rounded down to 3.79")
}

fn green() -> Job {
    Job::passed(Shop::JOB)
}

/// Each branch has a green run and then three like these, an hour apart.
async fn shop_with_branches(on_main: fn() -> Job, on_release: fn() -> Job) -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.repo.set_settings("runs_without_report: always");
    shop.repo.branch_off(RELEASE);
    for age in (1..=4).rev() {
        let job = |later: fn() -> Job| [if age == 4 { green() } else { later() }];
        world.time.ago(hours(age), || {
            shop.repo.commit_release_notes();
            shop.repo.run_on_main(Shop::WORKFLOW, job(on_main));
            shop.repo.run_on_branch(RELEASE, Shop::WORKFLOW, job(on_release));
        });
    }
    world.start().await;
    (world, shop)
}

async fn fails_against(world: &World, shop: &Shop, branch: &str) -> Pull {
    let pull = shop.repo.pull(["shop/cart.py"]).against(branch).open();
    pull.run(Shop::WORKFLOW, [broken()]);
    world.pass(minutes(1)).await;
    pull
}

#[tokio::test]
async fn a_break_of_main_does_not_excuse_a_backport() {
    let (world, shop) = shop_with_branches(broken, green).await;
    let backport = fails_against(&world, &shop, RELEASE).await;
    assert_ne!(backport.reply().verdict(), Some(Verdict::Unrelated));
    fails_against(&world, &shop, "main").await.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_red_release_branch_excuses_only_its_own_pull_requests() {
    let (world, shop) = shop_with_branches(green, broken).await;
    let backport = fails_against(&world, &shop, RELEASE).await;
    backport.expect(Verdict::Unrelated).says("once `release/1.x` is fixed").lacks("main");
    let other = fails_against(&world, &shop, "main").await;
    assert_ne!(other.reply().verdict(), Some(Verdict::Unrelated));
}

#[tokio::test]
async fn a_pull_request_that_the_queue_ejected_gets_its_verdict() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    world.start().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [green()]);
    pull.eject(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says(&shop.repo.job_url(Shop::JOB));
}

#[tokio::test]
async fn a_break_that_the_queue_kept_out_is_no_failure_of_main() {
    let (world, shop) = shop_with_branches(green, green).await;
    let ejected = shop.repo.pull(["shop/tax.py"]).open();
    (0..3).for_each(|_| ejected.eject(Shop::WORKFLOW, [broken()]));
    let pull = fails_against(&world, &shop, "main").await;
    for pull in [ejected, pull] {
        assert_ne!(pull.reply().verdict(), Some(Verdict::Unrelated));
    }
}

#[tokio::test]
async fn a_commit_that_landed_through_a_slow_queue_is_read() {
    let (world, shop) = shop_with_branches(green, green).await;
    let late = shop.repo.land_late(hours(6), "Round the tax down (#77)", "shop/tax.py");
    shop.repo.run_at(&late, Shop::WORKFLOW, [broken()]);
    world.pass(minutes(1)).await;
    let sql = format!("SELECT title FROM commits WHERE sha = '{}'", late.sha);
    assert_eq!(world.database.query(&sql).await, [["Round the tax down (#77)"]]);
}

#[tokio::test]
async fn a_break_of_main_does_not_excuse_a_run_whose_base_is_unknown() {
    let (world, shop) = shop_with_branches(broken, green).await;
    world.github.faults.always("GET /compare/*", Fault::Status(502));
    let log = format!(
        "========== short test summary info ==========\nFAILED {TEST} - AssertionError: the tax on \
         19.99 was rounded down to 3.79\n##[error]Process completed with exit code 1.\n"
    );
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [broken().with_log(log)]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unclear);

    world.github.faults.clear();
    pull.set_title(MAINTAINER, "Look at it again");
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated);
}
