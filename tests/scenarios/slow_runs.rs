//! Without webhooks: runs that wait for an approval, end on another day, or cannot be read.

use alibi_kit::*;

async fn polling_shop() -> (World, Shop) {
    let mut world = World::new().await;
    world.set("--poll-seconds", 120).github.webhooks.turn_off();
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    world.repo.remove_from_installation();
    world.start().await;
    (world, shop)
}

/// The server is off meanwhile, which spares the test a day of polls.
async fn skip(world: &mut World, span: jiff::SignedDuration) {
    world.stop().await;
    world.time.clock().advance(span);
    world.start().await;
    world.pass(minutes(22)).await;
}

#[tokio::test]
async fn a_run_that_waits_for_approval_holds_no_verdict_and_widens_no_poll() {
    let (mut world, shop) = polling_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run_until_approval("Preview", [Job::passed("build")]);
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(22)).await;
    pull.expect(Verdict::Unrelated);

    skip(&mut world, days(2)).await;
    world.github.calls.clear();
    world.pass(minutes(2)).await;
    let all_runs = |call: &Call| !call.query.contains("status=failure");
    let lists =
        Vec::from_iter(world.github.calls.to("GET /actions/runs").into_iter().filter(all_runs));
    let from = |call: &Call| -> jiff::Timestamp {
        let span = call.query.split_once("created=").expect("a span").1;
        span.split_once("..").expect("two times").0.replace("%3A", ":").parse().expect("a time")
    };
    assert!(!lists.is_empty());
    assert!(lists.iter().all(|call| from(call) > world.time.now() - hours(5)));
}

#[tokio::test]
async fn an_approval_on_the_next_day_is_seen() {
    let (mut world, shop) = polling_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Job::new(Shop::JOB, Conclusion::ActionRequired)]);
    world.pass(minutes(22)).await;
    skip(&mut world, days(1)).await;
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(22)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_rerun_on_the_next_day_is_seen() {
    let (mut world, shop) = polling_shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(22)).await;
    pull.expect(Verdict::Unrelated);
    skip(&mut world, days(1)).await;
    pull.run(Shop::WORKFLOW, [Job::passed(Shop::JOB)]);
    world.pass(minutes(22)).await;
    assert_eq!(pull.labels(), [""; 0]);
}

fn break_the_last_run(world: &World, shop: &Shop) {
    let url = shop.repo.last_run_url();
    let id = url.rsplit('/').next().expect("an id");
    world.github.faults.always(&format!("GET /runs/{id}/jobs"), Fault::Status(502));
}

#[tokio::test]
async fn a_run_whose_jobs_cannot_be_listed_does_not_stop_polling() {
    let (world, shop) = polling_shop().await;
    shop.repo.run_on_main(Shop::WORKFLOW, [Job::passed(Shop::JOB)]);
    break_the_last_run(&world, &shop);
    for _ in 0..2 {
        let pull = shop.repo.pull(["shop/cart.py"]).open();
        pull.run(Shop::WORKFLOW, [Shop::flaking()]);
        world.pass(minutes(22)).await;
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn a_run_whose_jobs_cannot_be_listed_does_not_stop_a_backfill() {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    break_the_last_run(&world, &shop);
    world.start().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated).says("flaky on main");
}
