//! `/alibi rerun`: who may re-run the failed jobs, and when that cannot help.

use alibi_kit::*;

use crate::vector::*;

const RERUN: &str = "/alibi rerun";

async fn allowed() -> World {
    let world = World::started().await;
    world.repo.allow_reruns();
    world.settle().await;
    world
}

/// Asks for a re-run, and checks that none is started and that the answer gives this reason.
async fn refused(world: &World, pull: &Pull, by: &str, reason: &str) {
    let attempts = pull.run_attempts();
    ask(world, pull, by, RERUN).await.says(reason);
    assert_eq!(pull.run_attempts(), attempts);
}

#[tokio::test]
async fn a_rerun_takes_write_access_or_the_author() {
    let world = allowed().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.reply().says("re-run the failed jobs with `/alibi rerun`");
    for person in [STRANGER, TRIAGER] {
        refused(&world, &pull, person, "people with write access").await;
    }
    order(&world, &pull, MAINTAINER, RERUN).await;
    assert!(pull.is_running());
}

#[tokio::test]
async fn the_author_reruns_a_commit_twice() {
    let world = allowed().await;
    // Were it within reach, a second failure would make it related.
    let pull = failed(&world, BOLT_FILE).await;
    for attempt in [2, 3] {
        order(&world, &pull, &pull.author(), RERUN).await;
        assert_eq!(pull.run_attempts(), attempt);
        pull.premerge(failing());
    }
    refused(&world, &pull, &pull.author(), "re-run twice").await;
    order(&world, &pull, MAINTAINER, RERUN).await;

    pull.update_branch();
    pull.premerge(Premerge::linux([crash()]));
    order(&world, &pull, &pull.author(), RERUN).await;
    assert_eq!(pull.run_attempts(), 2);
}

#[tokio::test]
async fn the_author_cannot_rerun_a_related_failure() {
    let world = allowed().await;
    let pull = failed(&world, TEST_FILE).await;
    refused(&world, &pull, &pull.author(), "probably related to this change").await;
    order(&world, &pull, MAINTAINER, RERUN).await;
}

#[tokio::test]
async fn only_the_current_commits_failed_jobs_are_rerun() {
    let world = allowed().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.update_branch();
    refused(&world, &pull, MAINTAINER, "still running").await;
    pull.premerge(Premerge::passed());
    refused(&world, &pull, MAINTAINER, "no job has failed").await;
    assert_eq!(world.github.calls.to("POST /rerun-failed-jobs").len(), 0);
}

#[tokio::test]
async fn a_break_on_main_needs_an_update_instead() {
    let world = allowed().await;
    let culprit = world.repo.pull([TEST_FILE]).merged();
    world.builder("mlir-linux").reports(&culprit, [failure()]);
    let pull = failed(&world, SUPPORT_FILE).await;
    refused(&world, &pull, MAINTAINER, "a re-run keeps the old base").await;
    culprit.reply();
}

#[tokio::test]
async fn an_old_run_or_a_merged_pull_request_is_not_rerun() {
    let world = allowed().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    world.pass(days(31)).await;
    refused(&world, &pull, MAINTAINER, "GitHub no longer re-runs this run").await;
    pull.merge();
    refused(&world, &pull, MAINTAINER, "no longer open").await;
}

#[tokio::test]
async fn without_the_permission_it_is_neither_offered_nor_tried() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.reply().lacks(RERUN);
    refused(&world, &pull, MAINTAINER, "no permission").await;
    assert_eq!(world.github.calls.to("POST /rerun-failed-jobs").len(), 0);
}

#[tokio::test]
async fn one_command_is_one_rerun_whatever_github_answers() {
    for fault in [Fault::DoneThen(502), Fault::Status(502)] {
        let world = allowed().await;
        let pull = failed(&world, SUPPORT_FILE).await;
        world.github.faults.once("POST /rerun-failed-jobs", fault);
        let command = pull.comment(&pull.author(), RERUN);
        world.pass(minutes(1)).await;
        assert_eq!((pull.run_attempts(), command.reactions().len()), (2, 1));
        pull.reply();
    }
}

#[tokio::test]
async fn a_break_on_main_that_the_advisor_explains_does_not_stand_in_the_way() {
    let world = allowed().await;
    let broken = || Failure::test("MLIR :: IR/parser.mlir").already_failing();
    for (file, verdict) in [(SUPPORT_FILE, Verdict::Unclear), (BOLT_FILE, Verdict::Unrelated)] {
        let pull = world.repo.pull([file]).open();
        pull.premerge(Premerge::linux([broken(), failure()]));
        world.settle().await;
        pull.expect(verdict)
            .says("re-run the failed jobs with `/alibi rerun`")
            .lacks("once main is fixed");
        order(&world, &pull, &pull.author(), RERUN).await;
        assert!(pull.is_running());
    }
}

#[tokio::test]
async fn a_failure_that_the_advisor_explains_on_one_platform_still_blocks_the_other() {
    let world = allowed().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge_on_all(&[
        Premerge::linux([failure().flaky_in_main()]),
        Premerge::windows([failure()]),
    ]);
    world.settle().await;
    pull.expect(Verdict::Unrelated).says("re-run the failed jobs");
}

#[tokio::test]
async fn a_refusal_of_githubs_is_answered_and_not_tried_again() {
    let world = allowed().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    let no_access = Fault::Json(403, r#"{"message": "Resource not accessible by integration"}"#);
    for (route, fault, reason) in [
        ("GET /actions/runs", no_access, "no permission"),
        ("POST /rerun-failed-jobs", no_access, "no permission"),
        (
            "POST /rerun-failed-jobs",
            Fault::Json(403, r#"{"message": "It cannot be retried"}"#),
            "no longer re-runs",
        ),
        ("POST /rerun-failed-jobs", Fault::Status(404), "no longer re-runs"),
    ] {
        world.github.faults.always(route, fault);
        refused(&world, &pull, MAINTAINER, reason).await;
        world.github.faults.clear();
    }
    assert_eq!(
        world.database.query("SELECT name FROM jobs WHERE error IS NOT NULL").await.len(),
        0
    );
}

#[tokio::test]
async fn two_requests_at_once_start_one_rerun() {
    let world = allowed().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.reply();
    pull.comment(MAINTAINER, RERUN);
    pull.comment(&pull.author(), RERUN);
    world.settle().await;
    pull.new_reply().says("still running");
    assert_eq!(world.github.calls.to("POST /rerun-failed-jobs").len(), 1);
}
