//! `.github/alibi.yml`: each setting, and what happens when the file is wrong.

use alibi_kit::*;

use crate::BINARY;
use crate::vector::*;

const INVALID: &str = "mode: live\ncomment: often\n";
const ERROR: &str = "`comment` on line 2";
const READ_SETTINGS: &str = "GET /alibi.yml";

async fn configured(yaml: &str) -> World {
    let mut world = World::new().await;
    world.repo.set_settings(yaml);
    world.start().await;
    world
}

#[tokio::test]
async fn shadow_mode_writes_nothing_and_remembers_everything() {
    let world = configured("mode: shadow").await;
    world.repo.allow_reruns();
    let first = failed(&world, WITNESS_FILE).await;
    first.comment(MAINTAINER, "/alibi unrelated\n/alibi why\n/alibi file\n/alibi rerun");
    world.pass(hours(1)).await;
    assert_eq!(world.github.calls.writes().len(), 0);

    world.repo.remove_settings();
    failed(&world, SUPPORT_FILE)
        .await
        .expect(Verdict::Unrelated)
        .says("`maintainer` called it unrelated");
    first.expect_silence();
}

#[tokio::test]
async fn a_repository_cannot_leave_the_servers_shadow_mode() {
    let mut world = World::new().await;
    world.repo.set_settings("mode: live");
    world.set("--mode", "shadow").start().await;
    failed(&world, BOLT_FILE).await.comment(MAINTAINER, "/alibi why");
    world.settle().await;
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn comment_decided_waits_for_a_verdict_and_then_keeps_the_reply_true() {
    let world = configured("comment: decided").await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect_silence();
    ask(&world, &pull, STRANGER, "/alibi").await.says("Judged again: unclear");

    let issue = tracker(&world.repo).open();
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    issue.delete();
    world.settle().await;
    pull.expect(Verdict::Unclear);
    pull.new_reply().says("Correction");
}

#[tokio::test]
async fn comment_never_only_labels_and_answers() {
    let world = configured("comment: never").await;
    let pull = failed(&world, BOLT_FILE).await;
    assert_eq!(
        (pull.replies().len(), pull.labels()),
        (0, vec!["ci-probably-unrelated".to_owned()])
    );
    ask(&world, &pull, STRANGER, "/alibi why").await.says("bolt/");
}

#[tokio::test]
async fn comment_never_keeps_a_standing_reply_true() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.expect(Verdict::Unrelated);
    world.repo.set_settings("comment: never");
    pull.premerge(
        Premerge::linux([failure(), Failure::compile(BOLT_FILE, "expected ';'")]).without_details(),
    );
    world.settle().await;
    pull.expect(Verdict::Related);
    pull.reply();
}

#[tokio::test]
async fn labels_can_be_renamed_or_turned_off() {
    let world = configured("labels: {unrelated: 'CI: not you/me', related: none}").await;
    let pull = failed(&world, BOLT_FILE).await;
    assert_eq!(pull.labels(), ["CI: not you/me"]);
    order(&world, &pull, TRIAGER, "/alibi related").await;
    assert_eq!((pull.reply().verdict(), pull.labels()), (Some(Verdict::Related), vec![]));

    world.repo.set_settings("labels: none");
    let pull = failed(&world, BOLT_FILE).await;
    assert_eq!((pull.reply().verdict(), pull.labels()), (Some(Verdict::Unrelated), vec![]));
}

#[tokio::test]
async fn filed_issues_get_the_configured_labels() {
    let world = configured("issue_labels: [flaky, ci]").await;
    let pull = failed(&world, BOLT_FILE).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await;
    assert_eq!(world.repo.filed_issues()[0].labels(), ["flaky", "ci"]);
}

#[tokio::test]
async fn a_command_that_is_off_is_neither_offered_nor_run() {
    let world = configured("commands: [help, why]").await;
    let pull = failed(&world, BOLT_FILE).await;
    ask(&world, &pull, MAINTAINER, "/alibi related").await.says("`/alibi related` is turned off");
    ask(&world, &pull, MAINTAINER, "/alibi help").await.says("/alibi why").lacks("/alibi file");
    pull.expect(Verdict::Unrelated).lacks("/alibi related").lacks("/alibi file");
}

#[tokio::test]
async fn a_fork_adds_its_own_suite_and_ci_login() {
    let world = World::started().await;
    let fork = world.github.create_repo("downstream/llvm-project");
    fork.install();
    world.settle().await;
    fork.set_settings(
        "ci_logins: [Downstream-CI]
profile:
  suites:
    - {name: Quill, dir: quill/test}
  reach:
    - {changed: ['quill/**'], affects: ['quill/**']}
",
    );
    let builder = Buildbot::start(fork.clone()).await.builder("quill-linux");
    let report = |file, test, login| {
        let pull = fork.pull([file]).merged();
        pull.comment(login, &builder.fails_on(&pull, [Failure::test(test)]));
        pull
    };
    let own_test = report("quill/test/Lex/ink.q", "Quill :: Lex/ink.q", "downstream-ci");
    let own_project = report("quill/lib/Lexer.cpp", TEST, "downstream-ci");
    let upstream_login = report(BOLT_FILE, TEST, BUILDBOT_LOGIN);
    let upstream = failed(&world, "quill/lib/Lexer.cpp").await;
    own_test.expect(Verdict::Related).says("llvm-lit -v quill/test/Lex/ink.q");
    own_project.expect(Verdict::Unrelated);
    upstream_login.expect_silence();
    upstream.expect(Verdict::Unclear);
}

#[tokio::test]
async fn settings_are_read_from_the_default_branch_only() {
    let world = World::started().await;
    let pull = world.repo.pull([
        File::patched(".github/alibi.yml", "@@ -0,0 +1 @@\n+mode: shadow"),
        TEST_FILE.into(),
    ]);
    let pull = pull.open();
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Related);
    let reads = world.github.calls.to(READ_SETTINGS);
    assert!(!reads.is_empty() && reads.iter().all(|read| read.query.is_empty()), "{reads:#?}");
}

#[tokio::test]
async fn an_invalid_file_keeps_the_last_good_settings_across_a_restart() {
    let mut world = configured("labels: {unrelated: flake}").await;
    world.repo.set_settings(INVALID);
    world.restart().await;
    let pull = failed(&world, BOLT_FILE).await;
    assert_eq!(pull.labels(), ["flake"]);
    ask(&world, &pull, STRANGER, "/alibi why").await.says(ERROR);
    world.repo.remove_settings();
    ask(&world, &pull, STRANGER, "/alibi why").await.lacks("alibi.yml");
}

#[tokio::test]
async fn an_invalid_first_file_means_shadow_mode_and_only_a_triager_is_told_why() {
    for (yaml, error) in [(INVALID, ERROR), ("buildbot_url: http://127.0.0.1:9", "`buildbot_url`")]
    {
        let world = configured(yaml).await;
        let pull = failed(&world, BOLT_FILE).await;
        pull.comment(STRANGER, "/alibi why");
        world.settle().await;
        pull.expect_silence();
        ask(&world, &pull, TRIAGER, "/alibi why").await.says(error);
    }
}

#[tokio::test]
async fn an_unreadable_file_keeps_the_last_good_settings_or_else_means_shadow_mode() {
    for status in [403, 502] {
        let world = configured("labels: {unrelated: flake}").await;
        world.github.faults.always(READ_SETTINGS, Fault::Status(status));
        let pull = failed(&world, BOLT_FILE).await;
        assert_eq!((pull.replies().len(), pull.labels()), (1, vec!["flake".to_owned()]));

        let mut world = World::new().await;
        world.github.faults.always(READ_SETTINGS, Fault::Status(status));
        world.start().await;
        failed(&world, BOLT_FILE).await.expect_silence();
    }
}

#[tokio::test]
async fn the_error_reaches_the_log_and_triage() {
    let world = World::on_system_clock().await;
    world.repo.set_settings(INVALID);
    let server = world.cli(BINARY).serve().await;
    world.until("the error to be logged", || server.stderr().contains(ERROR)).await;

    std::fs::write(world.folder().join("alibi.yml"), INVALID).unwrap();
    let triage = world.cli(BINARY).args(["triage", "-", "--config", "alibi.yml"]).run().await;
    assert!(triage.failure().contains(ERROR));
}
