//! Several servers on one database act as one.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

async fn two_replicas(world: &mut World) {
    world.add_replica().await;
    world.start().await;
}

#[tokio::test]
async fn with_one_of_two_killed_under_load_each_pull_request_gets_exactly_one_reply() {
    let mut world = World::on_system_clock().await;
    world.set("--lease-seconds", 3).set("--backfill-days", 0);
    let (mut doomed, survivor) = (world.cli(BINARY).serve().await, world.cli(BINARY).serve().await);
    world.github.webhooks.scramble(1);
    let mut pulls: Vec<_> = (0..20).map(|_| failed(&world.repo)).collect();
    // With four jobs in mid-POST and three workers each, the doomed one has at least one of them.
    world.github.faults.times(4, POST_COMMENT, Fault::DoneThenHang);
    world.until("both to be at work", || world.github.faults.are_spent()).await;
    doomed.kill();
    world.github.faults.release();

    pulls.extend((0..10).map(|_| failed(&world.repo)));
    world.until_done().await;
    pulls.iter().for_each(expect_one_reply);
    assert_eq!(world.github.calls.to(POST_COMMENT).len(), pulls.len());
    assert_eq!(survivor.get("/healthz").await.status, 200);
}

#[tokio::test]
async fn replicas_that_start_together_share_one_new_database() {
    let world = World::on_system_clock().await;
    // A SQLite file is for one server.
    let first =
        if world.database.is_postgres() { None } else { Some(world.cli(BINARY).serve().await) };
    let _servers = (first, tokio::join!(world.cli(BINARY).serve(), world.cli(BINARY).serve()));
    let pulls = [(); 3].map(|()| failed(&world.repo));
    world.until_done().await;
    pulls.iter().for_each(expect_one_reply);
}

#[tokio::test]
async fn requests_on_both_replicas_file_one_issue() {
    let mut world = World::new().await;
    two_replicas(&mut world).await;
    world.github.webhooks.scramble(2);
    let asked = [(); 4].map(|()| asked_to_file(&world.repo));
    world.pass(minutes(1)).await;
    expect_one_issue(&world.repo, &asked);
    assert_eq!(world.github.calls.to(POST_ISSUE).len(), 1);
}

#[tokio::test]
async fn the_newest_account_of_an_issue_wins_whichever_replica_hears_it() {
    let mut world = World::new().await;
    two_replicas(&mut world).await;
    for _ in 0..30 {
        let issue = world.repo.issue("A question", "").open();
        issue.close();
    }
    world.github.webhooks.put(world.github.webhooks.take().into_iter().rev());
    world.settle().await;
    assert_eq!(
        world.database.query("SELECT COUNT(*), COUNT(closed_at) FROM issues").await,
        [["30", "30"]]
    );
}

#[tokio::test]
async fn a_rate_limit_that_one_replica_meets_pauses_both() {
    let mut world = World::new().await;
    two_replicas(&mut world).await;
    world.github.faults.once(POST_COMMENT, Fault::SecondaryLimit(minutes(5)));
    let mut pulls = vec![failed(&world.repo)];
    world.settle().await;
    pulls.extend((0..6).map(|_| failed(&world.repo)));
    world.pass(minutes(6)).await;
    pulls.iter().for_each(expect_one_reply);
    assert_eq!(world.github.violations(), 0);
}
