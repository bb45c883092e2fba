//! With no webhooks at all, or after some were missed.

use alibi_kit::*;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/transfer-folding.mlir";
const TEST_FILE: &str = "mlir/test/Dialect/Vector/transfer-folding.mlir";
/// It can affect the test, and nothing points to it.
const SUPPORT_FILE: &str = "llvm/lib/Support/StringMap.cpp";
const COMMENTS: &str = "GET /issues/comments";

async fn polling() -> World {
    let mut world = World::new().await;
    world.set("--poll-seconds", 60).github.webhooks.turn_off();
    world.start().await;
    world
}

fn failed(world: &World, file: &str) -> Pull {
    let pull = world.repo.pull([file]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    pull
}

fn open_tracker(world: &World) -> Thread {
    world
        .repo
        .issue(&format!("{TEST} is flaky on the buildbots"), &Failure::test(TEST).output())
        .open()
}

async fn cursors(world: &World) -> Vec<Vec<String>> {
    world
        .database
        .query("SELECT name, at FROM cursors WHERE name IN ('issues', 'comments', 'polled') ORDER BY name")
        .await
}

#[tokio::test]
async fn with_webhooks_off_a_new_report_is_answered_once() {
    let mut world = polling().await;
    let pull = failed(&world, BOLT_FILE);
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated);
    world.pass(minutes(10)).await;
    world.restart().await;
    world.pass(minutes(10)).await;
    assert_eq!((pull.reply().edits(), world.github.calls.writes().len()), (0, 2));
}

#[tokio::test]
async fn what_both_a_webhook_and_a_poll_bring_is_answered_once() {
    let world = polling().await;
    world.github.webhooks.turn_on();
    let pull = failed(&world, BOLT_FILE);
    pull.comment(TRIAGER, "/alibi why");
    world.pass(minutes(5)).await;
    assert_eq!((pull.replies().len(), world.github.calls.writes().len()), (2, 3));
}

#[tokio::test]
async fn a_push_is_noticed() {
    let world = polling().await;
    let pull = failed(&world, BOLT_FILE);
    world.pass(minutes(1)).await;
    let reply = pull.expect(Verdict::Unrelated);
    pull.push([TEST_FILE]);
    world.pass(minutes(1)).await;
    reply.says("Outdated");
    assert_eq!(pull.labels(), [""; 0]);
}

#[tokio::test]
async fn after_a_gap_issues_are_synced_before_anything_is_published() {
    let mut world = polling().await;
    world.stop().await;
    world.time.clock().advance(hours(3));
    let issue = open_tracker(&world);
    world.github.faults.once("GET /issues", Fault::Hang);
    world.github.calls.clear();
    world.add_replica().await;
    world.github.webhooks.turn_on();
    let pull = failed(&world, SUPPORT_FILE);
    let began = std::time::Instant::now();
    world
        .until("the poll", || world.github.faults.are_spent() && world.github.webhooks.is_empty())
        .await;
    while !world.database.query("SELECT name FROM jobs WHERE name LIKE 'event%'").await.is_empty() {
        assert!(began.elapsed() < world.patience, "the events were never read");
    }
    let held = world.database.query("SELECT attempts FROM jobs WHERE name LIKE 'pull%'").await;
    assert_eq!((held, world.github.calls.writes().len()), (vec![vec!["0".to_owned()]], 0));
    world.github.faults.release();
    world.settle().await;
    assert_eq!(
        pull.expect(Verdict::Unrelated).says(&format!("/issues/{}", issue.number)).edits(),
        0
    );
}

#[tokio::test]
async fn after_a_gap_open_pull_requests_with_a_verdict_are_rechecked() {
    let mut world = polling().await;
    let pull = failed(&world, BOLT_FILE);
    world.pass(minutes(5)).await;
    let reply = pull.expect(Verdict::Unrelated);
    world.stop().await;
    // No list shows a deletion.
    pull.report(Platform::Linux).expect("the report").delete();
    world.time.clock().advance(hours(3));
    world.start().await;
    reply.says("Withdrawn");
    assert_eq!(pull.labels(), [""; 0]);
}

#[tokio::test]
async fn after_a_gap_many_rechecks_are_spread_out() {
    let mut world = polling().await;
    let pulls = [(); 22].map(|()| failed(&world, BOLT_FILE));
    world.pass(minutes(5)).await;
    pulls.iter().for_each(|pull| drop(pull.reply()));
    world.stop().await;
    world.time.clock().advance(hours(3));
    world.github.calls.clear();
    world.start().await;
    assert_eq!(world.github.calls.to("GET /pulls/*").len(), 20);
    world.pass(seconds(40)).await;
    assert_eq!(world.github.calls.to("GET /pulls/*").len(), 22);
}

#[tokio::test]
async fn only_reports_up_to_a_day_old_are_answered() {
    let mut world = polling().await;
    world.stop().await;
    world.time.clock().advance(days(2));
    let [old, fresh] = [25, 23].map(|age| world.time.ago(hours(age), || failed(&world, BOLT_FILE)));
    world.start().await;
    fresh.expect(Verdict::Unrelated);
    old.expect_silence();
    assert_eq!(
        world
            .database
            .query(&format!("SELECT id FROM reports WHERE pull = {}", old.number))
            .await
            .len(),
        1
    );
}

#[tokio::test]
async fn only_unedited_commands_up_to_an_hour_old_are_run() {
    let mut world = polling().await;
    world.stop().await;
    world.time.clock().advance(hours(3));
    let [old, edited, fresh] = [70, 20, 50].map(|age| {
        world.time.ago(minutes(age), || {
            let pull = world.repo.pull([BOLT_FILE]).open();
            (pull.comment(TRIAGER, if age == 20 { "Hello" } else { "/alibi help" }), pull)
        })
    });
    edited.0.edit(TRIAGER, "/alibi help");
    world.start().await;
    world.pass(minutes(3)).await;
    fresh.1.reply().says("/alibi why");
    old.1.expect_silence();
    edited.1.expect_silence();
}

#[tokio::test]
async fn only_a_completed_poll_moves_the_cursor() {
    let world = polling().await;
    let before = cursors(&world).await;
    world.github.faults.always(COMMENTS, Fault::Status(502));
    let pull = failed(&world, BOLT_FILE);
    world.pass(minutes(20)).await;
    open_tracker(&world);
    world.pass(minutes(20)).await;
    assert_eq!(cursors(&world).await, before);
    world.github.faults.clear();
    world.pass(minutes(6)).await;
    pull.expect(Verdict::Unrelated);
    assert_ne!(cursors(&world).await, before);
}

#[tokio::test]
async fn a_report_among_pages_of_comments_of_the_same_second_is_found() {
    let world = polling().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    world.time.at_once(|| {
        (0..250).for_each(|_| drop(pull.comment(STRANGER, "+1")));
        pull.premerge(Premerge::linux([Failure::test(TEST)]));
    });
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated);
}
