//! Trouble with one list, pull request or commit stops nothing else, and what has stopped shows.

use alibi_kit::*;

use crate::workload::*;

const OPERATOR: [(&str, &str); 1] = [("authorization", "Bearer the-operators-token")];
const LISTS: [&str; 4] =
    ["GET /issues", "GET /issues/comments", "GET /commits", "GET /workflows/*/runs"];

async fn polling() -> World {
    let mut world = World::new().await;
    world
        .set("--poll-seconds", 60)
        .set("--operator-token", "the-operators-token")
        .github
        .webhooks
        .turn_off();
    world
}

async fn age(world: &World, metric: &str, labels: &str) -> Option<f64> {
    let page = world.app().get("/metrics").await;
    let series =
        format!("alibi_{metric}_age_seconds{{repository=\"{}\"{labels}}} ", world.repo.name());
    page.body
        .lines()
        .find_map(|line| line.strip_prefix(&series))
        .map(|value| value.parse().unwrap())
}

#[tokio::test]
async fn lists_that_answer_502_for_large_pages_are_read_in_small_ones() {
    let mut world = polling().await;
    world.start().await;
    LISTS.iter().for_each(|list| world.github.faults.always(list, Fault::TooLargeAbove(10)));
    let pulls = [(); 12].map(|()| failed(&world.repo));
    let commits = [(); 12].map(|()| world.repo.commit("Tidy up", [FAR_FILE]));
    world.pass(minutes(11)).await;
    pulls.iter().for_each(expect_one_reply);
    let stored = world.database.query("SELECT sha FROM commits").await.concat();
    assert!(commits.iter().all(|commit| stored.contains(&commit.sha)));
    assert_eq!(
        world.database.query("SELECT error FROM jobs WHERE error IS NOT NULL").await.len(),
        0
    );
}

#[tokio::test]
async fn a_smaller_page_in_the_middle_of_a_list_skips_nothing() {
    let mut world = polling().await;
    world.start().await;
    world.github.faults.after(1, "GET /commits", Fault::Status(502));
    let commits = [(); 140].map(|()| world.repo.commit("Tidy up", [FAR_FILE]));
    world.pass(minutes(10)).await;
    assert!(
        world
            .github
            .calls
            .to("GET /commits")
            .iter()
            .any(|call| call.query.contains("page=6&per_page=5"))
    );
    let stored = world.database.query("SELECT sha FROM commits").await.concat();
    assert!(commits.iter().all(|commit| stored.contains(&commit.sha)));
}

#[tokio::test]
async fn a_poll_that_keeps_failing_shows_in_the_metrics_and_to_the_operator() {
    let mut world = polling().await;
    world.start().await;
    assert_eq!(age(&world, "last_poll", "").await, Some(0.0));
    world.github.faults.always("GET /issues/comments", Fault::Status(502));
    world.time.clock().advance(hours(3));
    world.settle().await;
    assert_eq!(age(&world, "last_poll", "").await, Some(3.0 * 3600.0));
    world.app().get_with("/", &OPERATOR).await.says("3 hours ago").says("502 Bad Gateway");
    world.app().get("/").await.lacks("502 Bad Gateway");

    world.github.faults.clear();
    world.pass(minutes(6)).await;
    assert!(age(&world, "last_poll", "").await.unwrap() <= 360.0);
    world.app().get_with("/", &OPERATOR).await.lacks("502 Bad Gateway");
}

#[tokio::test]
async fn a_poll_that_never_ended_is_infinitely_old_and_without_polling_there_is_no_age() {
    let mut world = polling().await;
    world.github.faults.always("GET /issues", Fault::Status(502));
    world.start().await;
    assert_eq!(age(&world, "last_poll", "").await, Some(f64::INFINITY));
    world.set("--poll-seconds", 0).restart().await;
    assert_eq!(age(&world, "last_poll", "").await, None);
}

#[tokio::test]
async fn the_age_of_mains_last_build_shows_for_buildbot_and_for_actions() {
    let mut world = polling().await;
    world.repo.set_settings("workflows: [Tests]");
    world.time.ago(hours(5), || world.builder("mlir-linux").passes());
    world.time.ago(hours(2), || world.repo.run_on_main("Tests", [Job::passed("unit")]));
    world.watch_buildbot().start().await;
    for (source, expected) in [("buildbot", 5.0), ("actions", 2.0)] {
        let seconds =
            age(&world, "last_build", &format!(",source=\"{source}\"")).await.expect(source);
        assert_eq!((seconds / 3600.0).round(), expected);
    }
    world.time.clock().advance(minutes(1));
    world
        .app()
        .get_with("/", &OPERATOR)
        .await
        .says("Buildbot: 5 hours ago")
        .says("Actions: 2 hours ago");
}

async fn pulls_with_files(world: &World) -> Vec<u64> {
    let rows =
        world.database.query("SELECT pull FROM heads WHERE files IS NOT NULL ORDER BY pull").await;
    rows.iter().map(|row| row[0].parse().unwrap()).collect()
}

async fn has_a_back_fill_left(world: &World) -> bool {
    !world.database.query("SELECT name FROM jobs WHERE name LIKE 'back%'").await.is_empty()
}

#[tokio::test]
async fn files_that_cannot_be_read_park_no_back_fill() {
    let mut world = World::new().await;
    let pulls = [9, 8, 7, 6, 5].map(|age| world.time.ago(days(age), || failed(&world.repo)));
    let files = |pull: &Pull| format!("GET /pulls/{}/files", pull.number);
    for (pull, status) in pulls.iter().zip([502, 422, 403]) {
        world.github.faults.always(&files(pull), Fault::Status(status));
    }
    world.github.faults.once(&files(&pulls[3]), Fault::Status(502));
    world.start().await;
    assert!(!has_a_back_fill_left(&world).await);
    assert_eq!(pulls_with_files(&world).await, [pulls[3].number, pulls[4].number]);
}

#[tokio::test]
async fn a_pull_request_that_cannot_be_read_keeps_a_back_fill_from_no_other() {
    let mut world = World::new().await;
    let [unreadable, later] = [9, 8].map(|age| world.time.ago(days(age), || failed(&world.repo)));
    world.github.faults.always(&format!("GET /pulls/{}", unreadable.number), Fault::Status(502));
    world.start().await;
    assert_eq!(pulls_with_files(&world).await, [later.number]);
}

#[tokio::test]
async fn a_commit_whose_files_cannot_be_read_parks_no_back_fill() {
    let mut world = World::new().await;
    let builder = world.builder("mlir-linux");
    let huge = world.time.ago(days(2), || {
        builder.passes();
        let huge = world.repo.commit("Reformat everything", [SHARED_FILE]);
        (0..3).for_each(|_| builder.fails([Failure::test(TEST)]));
        huge
    });
    let route = format!("GET /commits/{}", huge.sha);
    world.github.faults.always(&route, Fault::Status(502));
    world.watch_buildbot().start().await;
    assert!(!world.github.calls.to(&route).is_empty());
    assert!(!has_a_back_fill_left(&world).await);
}
