//! GitHub refuses a write, leaves a field out or answers in an unusual way, and the thread still
//! ends up right.

use alibi_kit::*;

use crate::vector::*;

const POST_COMMENT: &str = "POST /issues/*/comments";

#[tokio::test]
async fn a_command_that_keeps_failing_holds_up_neither_the_label_nor_the_next_command() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    world.github.faults.always("POST /reactions", Fault::Status(502));
    let command = pull.comment(TRIAGER, "/alibi related");
    world.settle().await;
    pull.expect(Verdict::Related);
    ask(&world, &pull, STRANGER, "/alibi help").await.says("/alibi mute");

    world.github.faults.clear();
    world.pass(minutes(1)).await;
    assert_eq!(command.reactions().len(), 1);
}

#[tokio::test]
async fn a_label_that_could_not_be_taken_off_goes_at_the_next_look() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    world.github.faults.always("DELETE /labels/*", Fault::Status(403));
    pull.premerge(Premerge::passed());
    world.settle().await;
    assert_eq!(pull.labels().len(), 1);
    world.github.faults.clear();
    pull.set_title(&pull.author(), "A better title");
    world.settle().await;
    pull.reply().says("Resolved");
    assert_eq!(pull.labels(), [""; 0]);
}

#[tokio::test]
async fn a_correction_waits_for_a_locked_thread_to_open() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unrelated);
    pull.set_locked(true);
    issue.delete();
    world.settle().await;
    pull.set_locked(false);
    world.settle().await;
    pull.new_reply().says("Correction");
}

#[tokio::test]
async fn a_comment_that_was_submitted_too_quickly_is_posted_later() {
    let world = World::started().await;
    let problem =
        r#"{"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}"#;
    world.github.faults.once(POST_COMMENT, Fault::Json(422, problem));
    let pull = failed(&world, BOLT_FILE).await;
    world.pass(minutes(2)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_limit_that_names_no_time_doubles_the_pause_while_it_lasts() {
    let world = World::started().await;
    for pauses in [&[1, 2, 4, 8, 16, 16][..], &[1]] {
        world.github.calls.clear();
        world.github.faults.times(pauses.len(), POST_COMMENT, Fault::Status(429));
        let pull = failed(&world, BOLT_FILE).await;
        world.pass(hours(1)).await;
        pull.expect(Verdict::Unrelated);
        let posts = world.github.calls.to(POST_COMMENT);
        assert_eq!(
            Vec::from_iter(
                posts.windows(2).map(|two| two[1].at.duration_since(two[0].at).as_mins())
            ),
            pauses
        );
    }
}

#[tokio::test]
async fn our_reply_stays_ours_when_the_app_is_renamed() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    for route in ["GET /issues/*/comments", "GET /issues/comments/*"] {
        world.github.faults.always(route, Fault::Replace(BOT, "renamed[bot]"));
    }
    pull.premerge(Premerge::linux([Failure::compile(BOLT_FILE, "expected expression")]));
    world.pass(minutes(1)).await;
    assert_eq!(pull.expect(Verdict::Related).id, pull.reply().id);
}

#[tokio::test]
async fn a_transferred_issue_brings_nothing_of_its_new_repository() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    world.github.faults.always(
        "GET /issues/77",
        Fault::Json(200, r#"{"number": 5, "title": "A private matter"}"#),
    );
    ask(&world, &pull, TRIAGER, "/alibi unrelated #77").await.says("77");
    pull.expect(Verdict::Unclear);
    assert_eq!(world.database.query("SELECT number FROM issues").await.len(), 0);
}

#[tokio::test]
async fn what_we_can_do_without_may_be_left_out() {
    let mut world = World::new().await;
    for (route, old, new) in [
        ("GET /app/installations", r#""permissions""#, r#""other""#),
        ("GET /pulls/*", r#""full_name""#, r#""other""#),
        ("GET /runs/*/jobs", r#""completed_at""#, r#""other""#),
        ("GET /issues", r#""labels":[]"#, r#""labels":["infrastructure",{}]"#),
    ] {
        world.github.faults.always(route, Fault::Replace(old, new));
    }
    let issue = tracker(&world.repo).open();
    world.start().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unrelated).says(&link(&issue)).says("`/alibi rerun`").lacks("not checked");
}
