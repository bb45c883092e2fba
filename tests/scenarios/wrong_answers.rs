//! One wrong answer of GitHub, or a clock that is wrong for a while, loses nothing.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

const PAGE: &str = "/repos/llvm/llvm-project";
const FORBIDDEN: Fault =
    Fault::Json(403, r#"{"message": "Resource not accessible by integration"}"#);

/// A pull request on which a maintainer has overruled `unrelated`.
async fn corrected(world: &World) -> Pull {
    let pull = failed(&world.repo);
    pull.comment(MAINTAINER, "/alibi related It shares a header");
    world.settle().await;
    pull.expect(Verdict::Related);
    pull
}

async fn expect_the_correction_to_hold(world: &World, pull: &Pull) {
    pull.set_title(MAINTAINER, "Look at it again");
    world.pass(minutes(2)).await;
    pull.expect(Verdict::Related).says("It shares a header");
}

async fn status(world: &World, path: &str) -> u16 {
    world.app().get(path).await.status
}

async fn count(world: &World, table: &str) -> usize {
    world.database.dump().await[table].len()
}

#[tokio::test]
async fn a_repository_that_one_list_lacks_is_hidden_and_loses_nothing() {
    for list in ["GET /app/installations", "GET /installation/repositories"] {
        let mut world = World::started().await;
        let pull = corrected(&world).await;
        world.github.faults.once(list, Fault::PartialList);
        world.restart().await;
        assert_eq!(status(&world, PAGE).await, 404, "{list}");

        let meanwhile = failed(&world.repo);
        world.pass(minutes(1)).await;
        assert_eq!(status(&world, PAGE).await, 200, "{list}");
        expect_one_reply(&meanwhile);
        expect_the_correction_to_hold(&world, &pull).await;
    }
}

#[tokio::test]
async fn a_removal_that_no_webhook_told_of_deletes_after_a_week_and_not_after_a_jump() {
    let mut world = World::started().await;
    corrected(&world).await;
    world.repo.uninstall();
    world.restart().await;
    world.time.clock().advance(days(20));
    world.pass(days(5)).await;
    assert_eq!((status(&world, PAGE).await, count(&world, "pulls").await), (404, 1));
    world.pass(days(2)).await;
    assert_eq!((count(&world, "repos").await, count(&world, "installations").await), (0, 0));
}

#[tokio::test]
async fn late_events_of_an_earlier_installation_delete_nothing() {
    let mut world = World::started().await;
    let pull = corrected(&world).await;
    pull.set_title(MAINTAINER, "Before the App is installed again");
    world.repo.remove_from_installation();
    world.repo.install();
    world.repo.uninstall();
    let late = world.github.webhooks.take();
    world.repo.install();
    world.restart().await;
    world.github.webhooks.put(late);
    expect_the_correction_to_hold(&world, &pull).await;
}

#[tokio::test]
async fn the_repository_of_a_replaced_app_keeps_its_data_until_the_new_one_is_installed() {
    let mut world = World::started().await;
    let pull = corrected(&world).await;
    world.repo.uninstall();
    world.database.query("UPDATE installations SET app = app + 1").await;
    world.restart().await;
    world.pass(days(9)).await;
    assert_eq!(world.database.query("SELECT installation FROM repos").await, [["NULL"]]);
    assert_eq!(status(&world, PAGE).await, 404);
    world.repo.install();
    expect_the_correction_to_hold(&world, &pull).await;
}

#[tokio::test]
async fn a_pull_request_that_answers_404_for_a_while_is_hidden_and_loses_nothing() {
    let world = World::started().await;
    let (pull, first) = (corrected(&world).await, failed(&world.repo));
    let page = format!("{PAGE}/pull/{}", pull.number);
    world.github.faults.always("GET /pulls/*", Fault::Status(404));
    pull.set_title(MAINTAINER, "A better title");
    world.pass(minutes(10)).await;
    assert_eq!(status(&world, &page).await, 404);

    world.github.faults.clear();
    world.pass(minutes(10)).await;
    assert_eq!(status(&world, &page).await, 200);
    expect_one_reply(&first);
    expect_the_correction_to_hold(&world, &pull).await;
}

#[tokio::test]
async fn one_404_neither_turns_off_shadow_mode_nor_refuses_a_maintainer() {
    let world = World::started().await;
    world.github.faults.once("GET /permission", Fault::Status(404));
    corrected(&world).await;

    world.repo.set_settings("mode: shadow");
    let first = failed(&world.repo);
    world.settle().await;
    world.github.faults.once("GET /alibi.yml", Fault::Status(404));
    first.set_title(MAINTAINER, "A better title");
    world.settle().await;
    assert!(world.github.faults.are_spent());
    first.expect_silence();
}

#[tokio::test]
async fn our_issue_that_answers_404_for_a_moment_is_not_filed_again() {
    let world = World::started().await;
    let first = asked_to_file(&world.repo);
    world.settle().await;
    expect_one_issue(&world.repo, [&first]);
    let issue = world.repo.filed_issues().remove(0);
    world.github.faults.always(&format!("GET /issues/{}", issue.number), Fault::Status(404));
    let second = asked_to_file(&world.repo);
    world.settle().await;
    world.github.faults.clear();
    world.pass(minutes(2)).await;
    expect_one_issue(&world.repo, [&second]);
    first.expect(Verdict::Unrelated).says(&link(&issue));
}

#[tokio::test]
async fn a_clock_that_is_ahead_for_a_moment_prunes_nothing_and_stops_nothing() {
    for (jump, restarts) in [(days(200), false), (hours(2), true)] {
        let mut world = World::new().await;
        world.set("--poll-seconds", 60).set("--write-interval-ms", 1000).start().await;
        world.github.webhooks.turn_off();
        let before = failed(&world.repo);
        world.pass(minutes(2)).await;
        let runs = count(&world, "runs").await;

        world.time.clock().advance(jump);
        world.pass(seconds(10)).await;
        if restarts {
            world.stop().await;
        }
        world.time.clock().advance(-jump);
        if restarts {
            world.start().await;
        }
        assert_eq!(count(&world, "runs").await, runs);
        world.github.calls.clear();
        let is_soon = async || world.next_due().await <= Some(world.time.now() + minutes(10));
        world.deliver_until("the next poll to be planned by the right time", is_soon).await;
        let (after, failed_at) = (failed(&world.repo), world.time.now());
        world.pass(minutes(12)).await;
        [&before, &after].into_iter().for_each(expect_one_reply);
        assert!(world.github.calls.to(POST_COMMENT)[0].at < failed_at + minutes(12));
    }
}

#[tokio::test]
async fn a_reply_that_lacked_a_permission_is_posted_when_that_is_granted() {
    for has_webhooks in [true, false] {
        let world = World::started().await;
        world.github.faults.always("POST /issues/*/*", FORBIDDEN);
        let pull = failed(&world.repo);
        world.pass(hours(3)).await;
        pull.expect_silence();
        assert!(world.github.calls.to(POST_COMMENT).len() <= 12);

        world.github.faults.clear();
        world.repo.allow_reruns();
        if !has_webhooks {
            world.github.webhooks.take();
            world.pass(minutes(30)).await;
        }
        world.settle().await;
        expect_one_reply(&pull);
    }
}

#[tokio::test]
async fn a_repository_that_turns_private_unseen_leaves_the_public_pages() {
    let troubles: [fn(&World); 3] = [
        |_| {},
        |world| world.repo.set_suspended(true),
        |world| world.github.faults.always("GET /repositories", Fault::PrimaryLimit(hours(2))),
    ];
    for trouble in troubles {
        let world = World::started().await;
        world.pass(hours(2)).await;
        assert_eq!(status(&world, PAGE).await, 200, "it is confirmed with polling off too");
        world.github.webhooks.turn_off();
        trouble(&world);
        world.repo.set_private(true);
        world.pass(minutes(61)).await;
        assert_eq!(status(&world, PAGE).await, 404);
        world.app().get("/").await.lacks("llvm-project");
    }
}

#[tokio::test]
async fn a_repository_that_a_personal_token_read_is_public_for_an_hour() {
    let mut world = World::new().await;
    world.repo.uninstall();
    world.time.clock().advance(jiff::Timestamp::now().duration_since(world.time.now()));
    let backfill = world.cli(BINARY).without_app().args(["backfill", &world.repo.name()]);
    backfill.env("GITHUB_TOKEN", world.github.personal_token(MAINTAINER)).run().await.success();
    world.start().await;
    assert_eq!(status(&world, PAGE).await, 200);
    world.pass(hours(2)).await;
    assert_eq!(status(&world, PAGE).await, 404);
}

#[tokio::test]
async fn a_private_repository_that_takes_a_public_ones_name_is_not_stored_as_that_one() {
    let mut world = World::new().await;
    let private = world.github.create_repo("llvm/private");
    private.set_private(true);
    private.install();
    world.set("--poll-seconds", 60).github.webhooks.turn_off();
    world.start().await;
    world.github.faults.always("GET /installation/repositories", Fault::Status(502));
    world.repo.rename("archive");
    private.rename("llvm-project");
    let pull = failed(&private);
    private.issue("An embargoed bug", "").open();
    world.pass(minutes(3)).await;
    for table in ["pulls", "runs", "issues"] {
        let of_public = format!("SELECT repo FROM {table} WHERE repo = {}", world.repo.id);
        assert_eq!(world.database.query(&of_public).await.len(), 0, "{table}");
    }
    expect_one_reply(&pull);
}

#[tokio::test]
async fn a_private_repository_that_takes_the_name_during_a_poll_is_not_stored_either() {
    for list in ["GET /llvm-project/issues", "GET /llvm-project/commits", "GET /issues/comments"] {
        let mut world = World::new().await;
        let private = world.github.create_repo("llvm/private");
        private.set_private(true);
        world.set("--poll-seconds", 60).github.webhooks.turn_off();
        world.start().await;
        world.github.faults.once(list, Fault::Hang);
        world.time.clock().advance(minutes(1));
        world.until("the poll to begin", || world.github.faults.are_spent()).await;

        private.install();
        world.repo.rename("archive");
        private.rename("llvm-project");
        let pull = failed(&private);
        private.issue("An embargoed bug", "").open();
        private.commit("Fix the embargoed bug", [FAR_FILE]);
        world.github.faults.release();
        world.pass(minutes(3)).await;
        for rows in ["pulls WHERE", "reports WHERE", "commits WHERE title LIKE '%embargo%' AND"] {
            let of_public = format!("SELECT repo FROM {rows} repo = {}", world.repo.id);
            assert_eq!(world.database.query(&of_public).await.len(), 0, "{list}: {rows}");
        }
        expect_one_reply(&pull);
    }
}

#[tokio::test]
async fn a_repository_that_no_list_has_confirmed_yet_loses_nothing_either() {
    let mut world = World::started().await;
    let pull = corrected(&world).await;
    world.stop().await;
    // As after an upgrade.
    world.database.query("DELETE FROM cursors WHERE name = 'confirmed'").await;
    world.github.faults.always("GET /installation/repositories", Fault::PartialList);
    world.start().await;
    world.pass(minutes(10)).await;
    world.github.faults.clear();
    world.pass(minutes(10)).await;
    expect_the_correction_to_hold(&world, &pull).await;
}
