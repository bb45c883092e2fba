//! Polling leaves GitHub's rate limit to replies.

use alibi_kit::*;

use crate::workload::*;

const COMMENTS: &str = "GET /issues/comments";

async fn polling() -> World {
    let mut world = World::new().await;
    world.set("--poll-seconds", 60).github.webhooks.turn_off();
    world.start().await;
    world
}

async fn polls_in(world: &World, span: jiff::SignedDuration) -> usize {
    world.github.calls.clear();
    world.pass(span).await;
    world.github.calls.to(COMMENTS).len()
}

#[tokio::test]
async fn an_hour_of_polls_that_find_nothing_costs_at_most_ten_calls() {
    let world = polling().await;
    let pull = failed(&world.repo);
    world.pass(minutes(30)).await;
    expect_one_reply(&pull);
    assert_eq!(polls_in(&world, hours(1)).await, 60);
    let mut counted = world.github.calls.counted();
    counted.retain(|call| call.path.starts_with("/repos/"));
    assert!(counted.len() <= 10, "{counted:#?}");
}

#[tokio::test]
async fn a_new_repositorys_first_failure_is_answered_within_a_minute() {
    let world = polling().await;
    world.pass(minutes(3)).await;
    let pull = failed(&world.repo);
    world.pass(minutes(1)).await;
    expect_one_reply(&pull);
}

#[tokio::test]
async fn polls_slow_down_while_a_repository_is_idle_or_its_webhooks_arrive() {
    let world = polling().await;
    world.time.clock().advance(days(4));
    world.settle().await;
    assert_eq!(polls_in(&world, minutes(20)).await, 2);

    let pull = world.repo.pull([FAR_FILE]).open();
    world.pass(minutes(10)).await;
    assert_eq!(polls_in(&world, minutes(5)).await, 5);

    world.github.webhooks.turn_on();
    pull.set_title(MAINTAINER, "A better title");
    world.pass(minutes(1)).await;
    assert_eq!(polls_in(&world, minutes(20)).await, 2);
}

#[tokio::test]
async fn polls_leave_the_last_tenth_of_the_rate_limit_to_replies() {
    let mut world = World::new().await;
    world.github.enforce_limits();
    world.github.set_hourly_calls(200);
    world.set("--poll-seconds", 10).github.webhooks.turn_off();
    world.start().await;
    let busy = world.repo.issue("A long discussion", "").open();
    for _ in 0..80 {
        busy.comment(STRANGER, "Me too.");
        world.pass(seconds(10)).await;
    }
    assert_eq!(polls_in(&world, minutes(1)).await, 0);

    world.github.webhooks.turn_on();
    let pull = failed(&world.repo);
    world.settle().await;
    expect_one_reply(&pull);
    assert!(polls_in(&world, hours(1)).await > 0);
    assert_eq!(world.github.violations(), 0);
}

#[tokio::test]
async fn a_comment_after_a_full_page_is_seen_though_the_page_is_unchanged() {
    let world = World::started().await;
    let pull = world.repo.pull([FAR_FILE]).open();
    (0..99).for_each(|_| drop(pull.comment(STRANGER, "+1")));
    pull.premerge(failing());
    world.settle().await;
    world.github.calls.clear();
    pull.set_title(MAINTAINER, "A better title");
    world.settle().await;
    expect_one_reply(&pull);
    assert_eq!(world.github.calls.to("GET /issues/*/comments").len(), 2);
}

#[tokio::test]
async fn fewer_than_a_hundred_calls_are_made_at_once() {
    let mut world = World::new().await;
    world.set("--github-timeout-ms", 3_600_000).start().await;
    world.github.faults.always("GET /logs", Fault::Hang);
    let pulls = [(); 28].map(|()| world.repo.pull([FAR_FILE]).open());
    for pull in &pulls {
        let jobs = ["a", "b", "c", "d"].map(|name| Job::failed(name, [Failure::test(TEST)]));
        pull.run("CI Checks", jobs);
    }
    let running = "SELECT name FROM jobs WHERE name LIKE 'log %' AND owner IS NOT NULL";
    world
        .deliver_until("more logs than may be asked for at once", async || {
            world.github.calls.most_at_once() >= 90
                && world.database.query(running).await.len() + 28 > 110
        })
        .await;
    world.github.faults.clear();
    world.settle().await;
    assert_eq!(world.github.calls.most_at_once(), 90);
    pulls.iter().for_each(|pull| drop(pull.replies()));
}
