//! The real binary is killed, frozen, asked to stop and left without disk space. Polling is off, so
//! only what it stored can lead to a reply.
#![cfg(unix)]

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

async fn world() -> World {
    let mut world = World::on_system_clock().await;
    world.set("--lease-seconds", 2).set("--github-timeout-ms", 120_000).set("--backfill-days", 0);
    world
}

/// SIGSTOP, at a moment that leaves the database to others.
async fn freeze(world: &World, server: &mut Process) {
    server.pause();
    while world.database.is_locked().await {
        server.resume();
        server.pause();
    }
}

#[tokio::test]
async fn sigkill_at_random_moments_loses_and_doubles_nothing() {
    let (world, mut random) = (world().await, Rng::with_seed(1));
    let (mut plain, mut asked) = (Vec::new(), Vec::new());
    for _ in 0..6 {
        let mut server = world.cli(BINARY).serve().await;
        plain.push(failed(&world.repo));
        asked.push(asked_to_file(&world.repo));
        let fatal = world.github.calls.all().len() + random.usize(..20);
        world.until("the fatal call", || world.github.calls.all().len() >= fatal).await;
        server.kill();
    }
    let _server = world.cli(BINARY).serve().await;
    world.until_done().await;
    plain.iter().for_each(expect_one_reply);
    expect_one_issue(&world.repo, &asked);
    assert_eq!(world.repo.filed_issues().len(), 1);
}

#[tokio::test]
async fn sigkill_between_a_post_and_its_answer_doubles_nothing() {
    let world = world().await;
    let mut server = world.cli(BINARY).serve().await;
    let (plain, asked) = hang_in_both_posts(&world, Fault::DoneThenHang).await;
    server.kill();

    let _server = world.cli(BINARY).serve().await;
    world.until_done().await;
    expect_one_reply(&plain);
    expect_one_issue(&world.repo, [&asked]);
    assert_eq!([POST_COMMENT, POST_ISSUE].map(|route| world.github.calls.to(route).len()), [3, 1]);
}

/// Leaves one job in the POST of a reply and one in that of an issue.
async fn hang_in_both_posts(world: &World, fault: Fault) -> (Pull, Pull) {
    let (plain, asked) = (failed(&world.repo), asked_to_file(&world.repo));
    world.github.faults.once(&format!("POST /issues/{}/comments", plain.number), fault);
    world.github.faults.once(POST_ISSUE, fault);
    world.until("both POSTs", || world.github.faults.are_spent()).await;
    (plain, asked)
}

/// A frozen server's POSTs arrive after its successor has done the same work.
async fn posts_arrive_late(fault: Fault) {
    let world = world().await;
    let mut frozen = world.cli(BINARY).serve().await;
    let (plain, asked) = hang_in_both_posts(&world, fault).await;
    freeze(&world, &mut frozen).await;
    let _successor = world.cli(BINARY).serve().await;
    world.until_done().await;

    world.github.faults.release();
    world
        .until("the doubles", || plain.replies().len() == 2 && world.repo.filed_issues().len() == 2)
        .await;
    frozen.resume();
    world
        .until("their removal", || {
            plain.replies().len() == 1 && !world.repo.filed_issues()[1].is_open()
        })
        .await;
    world.until_done().await;
    expect_one_reply(&plain);
    expect_one_issue(&world.repo, [&asked]);
}

#[tokio::test]
async fn a_server_that_was_stopped_past_its_lease_removes_its_doubles() {
    posts_arrive_late(Fault::Hang).await;
}

#[tokio::test]
async fn a_server_that_was_stopped_past_its_lease_finds_doubles_that_answered_502() {
    posts_arrive_late(Fault::LateThen(502)).await;
}

#[tokio::test]
async fn a_server_that_was_stopped_past_its_lease_posts_and_overwrites_nothing() {
    let world = world().await;
    let mut frozen = world.cli(BINARY).serve().await;
    world.github.faults.once("GET /files", Fault::Hang);
    let pull = failed(&world.repo);
    world.until("the job's read", || world.github.faults.are_spent()).await;
    freeze(&world, &mut frozen).await;
    let _successor = world.cli(BINARY).serve().await;
    world.until_done().await;
    pull.comment(MAINTAINER, "/alibi mute");
    world.until_done().await;

    world.github.calls.clear();
    world.github.faults.release();
    frozen.resume();
    // A job that ends without its lease asks for one more look.
    world
        .until("the job's end", || !world.github.calls.to("GET /issues/*/comments").is_empty())
        .await;
    pull.premerge(Premerge::passed());
    world.until_done().await;
    expect_one_reply(&pull);
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn a_server_that_was_stopped_past_its_lease_leaves_no_outdated_label() {
    let world = world().await;
    let mut frozen = world.cli(BINARY).serve().await;
    world.github.faults.once("POST /labels", Fault::Hang);
    let pull = failed(&world.repo);
    world.until("the POST", || world.github.faults.are_spent()).await;
    freeze(&world, &mut frozen).await;
    let _successor = world.cli(BINARY).serve().await;
    pull.premerge(Premerge::passed());
    world.until_done().await;

    world.github.faults.release();
    world.until("the outdated label", || !pull.labels().is_empty()).await;
    frozen.resume();
    world.until("its removal", || pull.labels().is_empty()).await;
    assert_eq!(pull.reply().verdict(), None);
}

#[tokio::test]
async fn sigterm_lets_a_running_job_end() {
    let world = world().await;
    let mut server = world.cli(BINARY).serve().await;
    world.github.faults.once(POST_COMMENT, Fault::Hang);
    let pull = failed(&world.repo);
    world.until("the POST", || world.github.faults.are_spent()).await;
    server.terminate();
    world.until("the notice", || server.stderr().contains("stopping")).await;

    world.github.faults.release();
    server.wait().await.success();
    expect_one_reply(&pull);
    assert_eq!(
        world.database.query("SELECT name FROM jobs WHERE owner IS NOT NULL").await.len(),
        0
    );
}

#[tokio::test]
async fn a_full_disk_gives_5xx_and_no_false_202_and_is_survived() {
    let mut world = world().await;
    // SQLite's log of writes reaches this limit before it is folded into the database.
    let limited = r#"trap '' XFSZ; ulimit -f 3000; exec "$0" "$@""#;
    let server = world.use_sqlite().cli("/bin/sh").args(["-c", limited, BINARY]).serve().await;
    world.until("the first sync", || !world.github.calls.to("GET /issues").is_empty()).await;
    let (mut acknowledged, mut refused) = (Vec::new(), 0);
    while refused < 3 {
        let issue = world.repo.issue("A long story", &"and so on ".repeat(3000)).open();
        match server.deliver(&world.github.webhooks.take()[0]).await {
            Some(202) => acknowledged.push(vec![issue.number.to_string()]),
            Some(500..600) => refused += 1,
            other => panic!("got {other:?}"),
        }
        assert!(acknowledged.len() < 200, "the disk never filled");
    }

    // Making room again and again, from outside the limit, stands for a disk that has been cleaned.
    let cleaning = async {
        loop {
            world.database.query("PRAGMA wal_checkpoint(TRUNCATE)").await;
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    let pull = failed(&world.repo);
    tokio::select! {
        () = cleaning => {}
        () = world.until_done() => {}
    }
    expect_one_reply(&pull);
    assert_eq!(
        world.database.query("SELECT number FROM issues ORDER BY number").await,
        acknowledged
    );
}
