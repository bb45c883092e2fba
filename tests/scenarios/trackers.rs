//! An issue stays alive: it is filed for an incident, its summary follows that, and it hears how
//! the failure ends.

use alibi_kit::*;

use crate::troubles::*;
use crate::vector::*;

const EDIT_ISSUE: &str = "PATCH /repos/*/*/issues/*";

/// Comments on an issue, and returns the one comment that answers.
async fn ask_issue(world: &World, issue: &Thread, command: &str) -> Comment {
    issue.comment(STRANGER, command);
    world.settle().await;
    issue.new_reply()
}

/// A flake that main has shown, and the issue that a triager had filed for it on this pull request.
async fn filed_flake() -> (World, Builder, Thread) {
    let (world, builder) = watched("").await;
    flake_on_main(&world, &builder, failure()).await;
    let pull = victim(&world, [failure()]).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await;
    let issue = only_issue(&world);
    (world, builder, issue)
}

#[tokio::test]
async fn a_full_disk_is_one_issue_whoever_asks_and_whichever_target_died() {
    let (world, builder) = watched("").await;
    let mut pulls = Vec::new();
    for file in ["Value", "Type", "Module"] {
        let pull = world.repo.pull([format!("llvm/lib/Support/{file}.cpp")]).merged();
        builder.reports(&pull, [full_disk(file)]);
        pulls.push(pull);
    }
    next_poll(&world).await;
    ask(&world, &pulls[1], &pulls[1].author(), "/alibi file").await.says("Opened");
    let issue = only_issue(&world);
    ask(&world, &pulls[2], TRIAGER, "/alibi file")
        .await
        .says(&format!("already in {}", link(&issue)));
    world.pass(minutes(1)).await;
    pulls[0].reply().says(&link(&issue)).lacks("opens one");
    insta::assert_snapshot!(steady(&world, &format!("{}\n\n{}", issue.title(), issue.body())));

    let elsewhere = world.repo.pull([SUPPORT_FILE]).merged();
    world.builder("mlir-windows").reports(&elsewhere, [full_disk("Value")]);
    world.settle().await;
    ask(&world, &elsewhere, &elsewhere.author(), "/alibi file").await.says("Opened");
}

#[tokio::test]
async fn a_break_of_twelve_tests_is_one_issue() {
    let (world, builder) = watched("").await;
    let broken = tests(12);
    break_main(&world, &builder, &broken).await.reply();
    let (first, last) =
        (victim(&world, broken.clone()).await, victim(&world, [broken[11].clone()]).await);
    first.reply().says("12 tests failed on");
    ask(&world, &first, TRIAGER, "/alibi file").await.says("Opened");
    let issue = only_issue(&world);
    ask(&world, &last, &last.author(), "/alibi file")
        .await
        .says(&format!("already in {}", link(&issue)));
    last.expect(Verdict::Unrelated).says(&link(&issue)).lacks("different error");
    assert!(issue.title().starts_with("[CI] 12 tests broke on main"), "{}", issue.title());
    assert!(
        (0..12).all(|number| issue.body().contains(&format!("fold-{number}.mlir`"))),
        "{}",
        issue.body()
    );
}

#[tokio::test]
async fn a_flakes_summary_is_edited_in_place_at_most_hourly() {
    let (world, _, issue) = filed_flake().await;
    assert_eq!(issue.title(), format!("[CI] `{TEST}` is flaky"));
    assert!(
        issue.body().contains("**1 pull request**") && issue.body().contains("Flaky: 1 of"),
        "{}",
        issue.body()
    );
    issue.set_body(MAINTAINER, &format!("{}\r\n\r\nI am on it.", issue.body()));
    for _ in 0..3 {
        victim(&world, [failure()]).await.reply();
        world.pass(minutes(10)).await;
    }
    assert_eq!(world.github.calls.to(EDIT_ISSUE).len(), 0);
    world.pass(hours(3)).await;
    assert_eq!(world.github.calls.to(EDIT_ISSUE).len(), 1);
    assert!(
        issue.body().contains("**4 pull requests**") && issue.body().ends_with("I am on it."),
        "{}",
        issue.body()
    );
    issue.expect_silence();
}

#[tokio::test]
async fn editing_the_summary_costs_a_triagers_pin_nothing() {
    let world = World::started().await;
    let first = failed(&world, SUPPORT_FILE).await;
    ask(&world, &first, TRIAGER, "/alibi file").await;
    let issue = only_issue(&world);
    failed(&world, WITNESS_FILE).await.reply();
    world.pass(hours(2)).await;
    assert!(issue.body().contains("**2 pull requests**"), "{}", issue.body());
    victim(&world, [failure()])
        .await
        .expect(Verdict::Unrelated)
        .says(&format!("Tracked in {}", link(&issue)));
}

#[tokio::test]
async fn on_any_tracker_alibi_shows_what_it_matches_and_keeps_that_up_to_date() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let answer = ask_issue(&world, &issue, "/alibi").await;
    answer.says("matches no CI failure").says("Nothing that it names has failed");
    failed(&world, SUPPORT_FILE).await.reply();
    world.pass(hours(2)).await;
    answer.says("matches failures of `MLIR").says("**1 pull request**");

    let again = issue.comment(STRANGER, "/alibi");
    world.settle().await;
    assert_eq!((again.reactions().len(), issue.replies().len()), (1, 1));
    assert_eq!(world.github.calls.to(EDIT_ISSUE).len(), 0);
    ask_issue(&world, &issue, "/alibi rerun").await.says("works only on pull requests");
}

#[tokio::test]
async fn it_says_why_an_issue_matches_nothing() {
    let world = World::started().await;
    failed(&world, SUPPORT_FILE).await.reply();
    let flaky = format!("{TEST} is flaky on the buildbots");
    for (title, body, reason) in [
        ("Please add a mascot", String::new(), "names no test, error or builder"),
        (&flaky, format!("```\n{}\n```", crash().output()), "with another error"),
        ("CI is red", "```alibi\nerror: failed\n```".into(), "malformed or too broad"),
        (
            "CI is red",
            "```alibi\ntest: a.ll\nerror: the gear slipped\n```".into(),
            "someone with triage rights",
        ),
    ] {
        ask_issue(&world, &world.repo.issue(title, &body).open(), "/alibi").await.says(reason);
    }
}

#[tokio::test]
async fn polling_finds_a_command_on_an_issue() {
    let (world, _) = watched("").await;
    let issue = tracker(&world.repo).open();
    world.pass(minutes(30)).await;
    issue.comment(STRANGER, "/alibi");
    world.github.webhooks.take();
    next_poll(&world).await;
    issue.reply().says("matches no CI failure");
}

#[tokio::test]
async fn a_closed_tracker_hears_once_that_its_failure_is_back() {
    let (world, builder) = watched("").await;
    let (duplicate, issue) = (tracker(&world.repo).open(), tracker(&world.repo).open());
    duplicate.close();
    flake_on_main(&world, &builder, failure()).await;
    // A slow builder is still on a commit from before the fix.
    let before_the_fix = world.repo.tip();
    issue.close();
    world.builder("mlir-linux-slow").fails_at(&before_the_fix, [failure()]);
    next_poll(&world).await;
    issue.expect_silence();

    for _ in 0..2 {
        flake_on_main(&world, &builder, failure()).await;
    }
    insta::assert_snapshot!(steady(&world, &issue.reply().body()));
    duplicate.expect_silence();
    assert!(!issue.is_open());
}

#[tokio::test]
async fn one_pull_request_does_not_show_that_a_failure_is_back() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    issue.close();
    world.repo.commit("Update the notes", ["flang/docs/ReleaseNotes.md"]);
    victim(&world, [failure()]).await.reply();
    issue.expect_silence();
    victim(&world, [failure()]).await.reply();
    issue.reply().says("This failure is back");
}

#[tokio::test]
async fn an_open_issue_of_ours_hears_once_that_it_has_gone_quiet_and_stays_open() {
    let world = World::started().await;
    let theirs = world.repo.issue("Flang :: Driver/a.f90 is flaky on the buildbots", "").open();
    victim(&world, [Failure::test("Flang :: Driver/a.f90")]).await.reply();
    let pull = failed(&world, SUPPORT_FILE).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await;
    let issue = only_issue(&world);
    world.pass(days(2)).await;
    victim(&world, [failure()]).await.reply();
    world.pass(days(2)).await;
    issue.expect_silence();
    world.pass(days(20)).await;
    issue.reply().says("This failure has gone quiet");
    assert!(issue.is_open());
    theirs.expect_silence();
}

/// Makes a failure a known flake, and has it hit two pull requests.
async fn hit_two(world: &World, builder: &Builder, flake: Failure) -> [Pull; 2] {
    flake_on_main(world, builder, flake.clone()).await;
    let pulls = [victim(world, [flake.clone()]).await, victim(world, [flake]).await];
    world.pass(minutes(10)).await;
    pulls.iter().for_each(|pull| drop(pull.reply()));
    pulls
}

#[tokio::test]
async fn file_after_files_by_itself_within_a_daily_cap() {
    let (world, builder) = watched("file_after: 2\nfile_per_day: 1").await;
    let [first, second] = <[Failure; 2]>::try_from(tests(2)).ok().unwrap();
    let pulls = hit_two(&world, &builder, first).await;
    let issue = only_issue(&world);
    pulls[0].reply().says(&link(&issue));
    hit_two(&world, &builder, second).await;
    only_issue(&world);
    world.pass(days(1)).await;
    assert_eq!(world.repo.filed_issues().len(), 2);
}

#[tokio::test]
async fn file_after_leaves_alone_what_is_tracked_rare_or_perhaps_the_authors_own() {
    let (world, builder) = watched("file_after: 2").await;
    let [rare, own] = <[Failure; 2]>::try_from(tests(2)).ok().unwrap();
    let closed = tracker(&world.repo).open();
    closed.close();
    hit_two(&world, &builder, failure()).await;
    closed.reply().says("This failure is back");
    flake_on_main(&world, &builder, rare.clone()).await;
    for failure in [rare, own.clone(), own] {
        victim(&world, [failure]).await.reply();
    }
    next_poll(&world).await;
    assert!(world.repo.filed_issues().is_empty());
}

#[tokio::test]
async fn nothing_is_filed_or_answered_in_shadow_mode() {
    let (world, builder) = watched("file_after: 1\nmode: shadow").await;
    flake_on_main(&world, &builder, failure()).await;
    victim(&world, [failure()]).await;
    world.repo.issue("A question", "").open().comment(MAINTAINER, "/alibi");
    next_poll(&world).await;
    assert_eq!(world.github.calls.writes().len(), 0);
}
