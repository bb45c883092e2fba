//! Slash commands that ask, overrule and mute, and what holds for all commands.

use alibi_kit::*;

use crate::vector::*;

const OTHER_TEST: &str = "MLIR :: IR/parser.mlir";

#[tokio::test]
async fn the_bare_command_judges_reports_from_before_the_installation() {
    let mut world = World::new().await;
    let pull = world.time.ago(days(200), || {
        let pull = world.repo.pull([BOLT_FILE]).merged();
        world.builder("mlir-linux").reports(&pull, [failure()]);
        pull
    });
    world.start().await;
    pull.expect_silence();
    order(&world, &pull, STRANGER, "/alibi").await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn the_bare_command_says_when_there_is_nothing_to_judge() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    ask(&world, &pull, STRANGER, "/alibi").await.says("no CI failure to judge");
    pull.premerge(failing());
    pull.update_branch();
    ask(&world, &pull, STRANGER, "/alibi").await.says("about an earlier commit");
}

#[tokio::test]
async fn the_bare_command_brings_back_a_deleted_reply() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.reply().delete();
    pull.merge();
    world.settle().await;
    assert_eq!(pull.replies().len(), 0);
    order(&world, &pull, STRANGER, "/alibi").await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn why_gives_both_sides_and_what_was_not_checked() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let pull = world.repo.pull([TEST_FILE]).open();
    pull.premerge(failing());
    pull.expire_logs();
    world.settle().await;
    let answer = ask(&world, &pull, STRANGER, "/alibi why").await;
    answer
        .says("Points to this pull request")
        .says("the test itself")
        .says("Points elsewhere")
        .says(&link(&issue));
    answer.says("Not checked");
}

#[tokio::test]
async fn help_and_a_typo_are_answered_in_any_letter_case() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    ask(&world, &pull, STRANGER, "Thanks!\r\n/Alibi HELP").await.says("| `/alibi why` |");
    ask(&world, &pull, TRIAGER, "/alibi unrelatd").await.says("Did you mean `/alibi unrelated`?");
    pull.expect(Verdict::Unclear);
}

#[tokio::test]
async fn talk_about_a_command_runs_nothing() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    for text in [
        "> /alibi help",
        "`/alibi help`",
        "```\n/alibi help\n```",
        "Try /alibi help",
        "/alibis help",
    ] {
        pull.comment(MAINTAINER, text);
    }
    pull.comment(MAINTAINER, "Looks good.").edit(MAINTAINER, "/alibi help");
    pull.comment("other-app[bot]", "/alibi help");
    pull.comment(BUILDBOT_LOGIN, "/alibi help");
    world.repo.issue("A question", "").open().comment(MAINTAINER, "Try /alibi help");
    world.settle().await;
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn a_comment_runs_once_however_it_arrives() {
    let mut world = World::new().await;
    world.set("--poll-seconds", 60).start().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    world.settle().await;
    pull.comment(STRANGER, "/alibi help");
    let deliveries = world.github.webhooks.take();
    world.github.webhooks.put(deliveries.clone());
    world.settle().await;
    pull.reply().delete();

    world.restart().await;
    world
        .github
        .webhooks
        .put(deliveries.iter().map(|it| Delivery::new(&it.event, it.body.clone())));
    world.pass(minutes(30)).await;
    pull.expect_silence();
}

#[tokio::test]
async fn a_stranger_is_refused_with_the_reason() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    for name in ["related", "unrelated", "file", "mute", "unmute"] {
        let refusal = format!(
            "`/alibi {name}` is for the pull request's author and people with triage rights"
        );
        ask(&world, &pull, STRANGER, &format!("/alibi {name}")).await.says(&refusal);
    }
    pull.expect(Verdict::Unclear).lacks(STRANGER);
    assert!(world.repo.filed_issues().is_empty());
}

#[tokio::test]
async fn the_author_can_take_the_blame() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    order(&world, &pull, &pull.author(), "/alibi related I broke it, @everyone").await;
    pull.expect(Verdict::Related).says("`I broke it, @everyone`");
    pull.reply();
}

#[tokio::test]
async fn a_triager_clears_a_failure_and_links_its_issue_and_the_last_word_counts() {
    let world = World::started().await;
    let issue = world.repo.issue("The workers are overloaded", "").open();
    let pull = failed(&world, TEST_FILE).await;
    order(&world, &pull, TRIAGER, &format!("/alibi unrelated #{} a slow worker", issue.number))
        .await;
    pull.expect(Verdict::Unrelated).says(&link(&issue)).says("a slow worker");
    order(&world, &pull, MAINTAINER, "/alibi related").await;
    pull.expect(Verdict::Related);
    pull.reply();
}

#[tokio::test]
async fn the_authors_unrelated_is_only_a_claim() {
    let world = World::started().await;
    let pull = failed(&world, WITNESS_FILE).await;
    ask(&world, &pull, &pull.author(), "/alibi unrelated just a flake")
        .await
        .says("Noted as the author's view");
    pull.expect(Verdict::Unclear).says("just a flake");
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear);
    pull.replies();
}

#[tokio::test]
async fn a_correction_needs_a_failure_and_an_issue_that_exists() {
    let world = World::started().await;
    let pull = world.repo.pull([SUPPORT_FILE]).open();
    ask(&world, &pull, TRIAGER, "/alibi unrelated").await.says("There is no verdict to overrule");
    pull.premerge(failing());
    world.settle().await;
    for number in [999, pull.number] {
        ask(&world, &pull, TRIAGER, &format!("/alibi unrelated #{number}"))
            .await
            .says("has no issue");
    }
    pull.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_triagers_correction_is_evidence_for_later_pull_requests() {
    let world = World::started().await;
    let first = failed(&world, WITNESS_FILE).await;
    order(&world, &first, TRIAGER, "/alibi unrelated").await;
    first.expect(Verdict::Unrelated);
    failed(&world, SUPPORT_FILE)
        .await
        .expect(Verdict::Unrelated)
        .says("`triager` called it unrelated");
}

#[tokio::test]
async fn a_correction_covers_no_later_failure() {
    for later in [Failure::test(OTHER_TEST), crash()] {
        let world = World::started().await;
        let pull = failed(&world, SUPPORT_FILE).await;
        // The App hears of both at once.
        pull.comment(TRIAGER, "/alibi unrelated");
        pull.premerge_on_all(&[failing(), Premerge::windows([later])]);
        world.settle().await;
        pull.expect(Verdict::Unclear).says("`triager` says that it is unrelated");
    }
}

#[tokio::test]
async fn a_correction_covers_no_later_commit() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    order(&world, &pull, TRIAGER, "/alibi unrelated").await;
    pull.push([TEST_FILE]);
    pull.premerge(failing());
    world.pass(minutes(25)).await;
    pull.expect(Verdict::Related);
}

#[tokio::test]
async fn a_correction_follows_its_failure_past_the_merge() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    order(&world, &pull, TRIAGER, "/alibi unrelated").await;
    world.builder("mlir-linux").reports(&pull, [failure()]);
    world.settle().await;
    pull.expect(Verdict::Unrelated).says("mlir-linux");
    assert_eq!(pull.replies().len(), 2);
}

#[tokio::test]
async fn mute_stops_replies_and_labels_until_unmute() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    order(&world, &pull, &pull.author(), "/alibi mute").await;
    pull.premerge(failing());
    world.settle().await;
    pull.expect_silence();
    ask(&world, &pull, STRANGER, "/alibi").await.says("muted");
    order(&world, &pull, TRIAGER, "/alibi unmute").await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_removed_label_stays_off_until_the_verdict_changes() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.remove_label("ci-probably-unrelated");
    pull.premerge(Premerge::linux([Failure::test(OTHER_TEST)]));
    order(&world, &pull, STRANGER, "/alibi").await;
    assert_eq!(
        (pull.reply().says("parser.mlir").verdict(), pull.labels()),
        (Some(Verdict::Unrelated), vec![])
    );
    order(&world, &pull, TRIAGER, "/alibi related").await;
    pull.expect(Verdict::Related);
}

/// Each of `people` asks for help `times` times, all before the App hears of it. Returns the
/// answers so far.
async fn flood(world: &World, pull: &Pull, people: &[&str], times: usize) -> Vec<Comment> {
    for person in people.iter().flat_map(|person| std::iter::repeat_n(person, times)) {
        pull.comment(person, "/alibi help");
    }
    world.settle().await;
    pull.replies()
}

#[tokio::test]
async fn one_person_gets_ten_answers_an_hour_and_one_notice() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    let answers = flood(&world, &pull, &[STRANGER], 25).await;
    assert_eq!(answers.len(), 11);
    answers[10].says("too many commands");
    ask(&world, &pull, TRIAGER, "/alibi help").await.says("| Command |");
    world.pass(hours(1)).await;
    ask(&world, &pull, STRANGER, "/alibi help").await.says("| Command |");
}

#[tokio::test]
async fn a_thread_gets_twenty_answers_an_hour_and_a_correction_still_counts() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    assert_eq!(flood(&world, &pull, &["ann", "bo", "cy"], 8).await.len(), 1 + 21);
    pull.comment(TRIAGER, "/alibi related");
    world.settle().await;
    pull.expect(Verdict::Related);
}

#[tokio::test]
async fn a_repository_gets_a_hundred_answers_an_hour() {
    let world = World::started().await;
    let mut answers = 0;
    for index in 0..6 {
        let pull = world.repo.pull([BOLT_FILE]).open();
        answers +=
            flood(&world, &pull, &[&format!("ann{index}"), &format!("bo{index}")], 9).await.len();
    }
    assert_eq!(answers, 101);
}
