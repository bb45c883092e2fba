//! A CI comment comes in; a reply and a label go out.

use alibi_kit::*;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/canonicalize.mlir";
const TEST_FILE: &str = "mlir/test/Dialect/Vector/canonicalize.mlir";
/// It can affect the test, and nothing points to it.
const SUPPORT_FILE: &str = "llvm/lib/Support/StringMap.cpp";

fn failing() -> Premerge {
    Premerge::linux([Failure::test(TEST)])
}

/// An open pull request whose premerge failure has been called unrelated, and that reply.
async fn excused(world: &World) -> (Pull, Comment) {
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(failing());
    world.settle().await;
    let reply = pull.expect(Verdict::Unrelated);
    (pull, reply)
}

#[tokio::test]
async fn example_148009_is_unrelated_and_links_its_issue() {
    let world = World::started().await;
    let pull = world.example(148009);
    world.settle().await;
    insta::assert_snapshot!(pull.expect(Verdict::Unrelated).says("/issues/54321").body());
}

#[tokio::test]
async fn example_142902_is_unclear() {
    let world = World::started().await;
    let pull = world.example(142902);
    world.settle().await;
    insta::assert_snapshot!(pull.expect(Verdict::Unclear).lacks("54321").body());
}

#[tokio::test]
async fn example_191974_is_unrelated_and_links_its_issue() {
    let world = World::started().await;
    let pull = world.example(191974);
    world.settle().await;
    insta::assert_snapshot!(pull.expect(Verdict::Unrelated).says("/issues/177477").body());
}

#[tokio::test]
async fn a_change_to_the_failing_test_is_related() {
    let world = World::started().await;
    let pull = world.repo.pull([TEST_FILE]).open();
    pull.premerge(failing());
    world.settle().await;
    insta::assert_snapshot!(pull.expect(Verdict::Related).body());
}

#[tokio::test]
async fn a_file_counts_on_any_page_of_the_list_and_under_its_old_name() {
    let world = World::started().await;
    let others = (0..150).map(|index| File::from(format!("bolt/docs/page{index}.md")));
    let pull =
        world.repo.pull(others.chain([File::renamed(TEST_FILE, "bolt/test/moved.mlir")])).open();
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Related);
}

#[tokio::test]
async fn a_cut_file_list_excuses_nothing() {
    let world = World::started().await;
    let pull = world.repo.pull((0..3001).map(|index| format!("bolt/docs/page{index}.md"))).open();
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_pull_request_that_never_failed_gets_no_reply() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(Premerge::passed());
    pull.comment(PREMERGE_LOGIN, &Premerge::passed().comment());
    pull.comment(
        PREMERGE_LOGIN,
        "<!--LLVM CODE FORMAT COMMENT: {clang-format}-->\n:warning: found issues in your code.",
    );
    pull.merge();
    world.settle().await;
    pull.expect_silence();
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn only_the_ci_logins_can_report() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).merged();
    let report = world.builder("mlir-linux").fails_on(&pull, [Failure::test(TEST)]);
    pull.comment(STRANGER, &report);
    pull.comment("other-app[bot]", &failing().comment());
    pull.comment(MAINTAINER, "Looks good.").edit(BUILDBOT_LOGIN, &report);
    world.settle().await;
    pull.expect_silence();

    pull.comment(BUILDBOT_LOGIN, &report);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_report_on_an_issue_gets_no_reply() {
    let world = World::started().await;
    let issue = world.repo.issue("A question", "").open();
    issue.comment(PREMERGE_LOGIN, &failing().comment());
    world.settle().await;
    issue.expect_silence();
}

#[tokio::test]
async fn a_first_reply_is_one_comment_and_one_label() {
    let world = World::started().await;
    excused(&world).await;
    world.pass(days(1)).await;
    assert_eq!(world.github.calls.writes().len(), 2, "{:#?}", world.github.calls.writes());
}

#[tokio::test]
async fn further_builders_edit_the_same_reply() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).merged();
    world.builder("mlir-linux").reports(&pull, [Failure::test(TEST)]);
    world.settle().await;
    pull.expect(Verdict::Unrelated);

    world.builder("mlir-windows").reports(&pull, [Failure::test(TEST)]);
    world
        .builder("flang-linux")
        .reports(&pull, [Failure::timeout("Flang :: Driver/save-temps.f90")]);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    insta::assert_snapshot!(pull.reply().body());
}

#[tokio::test]
async fn the_merge_starts_a_second_reply_and_the_label_follows_it() {
    let world = World::started().await;
    let (pull, first) = excused(&world).await;
    let broken = Failure::compile(BOLT_FILE, "use of undeclared identifier 'Addend'");
    world.builder("bolt-linux").reports(&pull, [broken]);
    world.settle().await;
    assert_ne!(pull.expect(Verdict::Related).id, first.id);
    assert_eq!(pull.replies().len(), 2);
}

#[tokio::test]
async fn a_report_edited_to_success_withdraws_verdict_and_label() {
    let world = World::started().await;
    let (pull, reply) = excused(&world).await;
    pull.premerge(Premerge::passed());
    world.settle().await;
    assert_eq!((reply.verdict(), pull.labels()), (None, vec![]));
    insta::assert_snapshot!(pull.reply().body());
}

#[tokio::test]
async fn a_deleted_report_withdraws_verdict_and_label() {
    let world = World::started().await;
    let (pull, reply) = excused(&world).await;
    pull.report(Platform::Linux).unwrap().delete();
    world.settle().await;
    assert_eq!((reply.verdict(), pull.labels()), (None, vec![]));
}

#[tokio::test]
async fn a_push_withdraws_verdict_and_label_until_the_next_report() {
    let world = World::started().await;
    let (pull, reply) = excused(&world).await;
    pull.push([BOLT_FILE, "bolt/README.md"]);
    world.settle().await;
    assert_eq!((reply.verdict(), pull.labels()), (None, vec![]));
    insta::assert_snapshot!(reply.body());

    pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
    world.settle().await;
    assert_eq!(pull.expect(Verdict::Unrelated).says("parser.mlir").id, reply.id);
}

#[tokio::test]
async fn a_report_from_before_a_push_is_not_judged_against_the_new_files() {
    let world = World::started().await;
    let [early, late] = [(); 2].map(|()| world.repo.pull([TEST_FILE]).open());
    early.premerge(failing());
    early.push([BOLT_FILE]);
    // The workflow that writes the comment runs after the tests, so a push can overtake it.
    late.end_run(&[failing()]);
    late.push([BOLT_FILE]);
    late.write_report(&failing());
    world.settle().await;
    early.expect_silence();
    late.expect_silence();
}

#[tokio::test]
async fn a_pasted_marker_does_not_make_a_comment_ours() {
    let world = World::started().await;
    let (_, genuine) = excused(&world).await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    let copy = pull.comment(STRANGER, &genuine.body());
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    assert_eq!(copy.edits(), 0);
}

#[tokio::test]
async fn issues_from_before_the_installation_are_found_without_a_search() {
    let mut world = World::new().await;
    let failure = Failure::test(TEST);
    let issue = world.time.ago(days(50), || {
        for index in 0..120 {
            world.repo.issue(&format!("Feature request {index}"), "").open();
        }
        world.repo.issue(&format!("{TEST} is flaky on the buildbots"), &failure.output()).open()
    });
    world.start().await;

    let pull = world.repo.pull([SUPPORT_FILE]).open();
    pull.premerge(Premerge::linux([failure]));
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&format!("/issues/{}", issue.number));
    assert_eq!(world.github.calls.to("GET /search/issues").len(), 0);
}

#[tokio::test]
async fn events_keep_the_index_of_issues_current() {
    let world = World::started().await;
    let failure = Failure::test(TEST);
    let [deleted, edited] =
        [(); 2].map(|()| world.repo.issue("Flaky test on the buildbots", "Details follow.").open());
    for issue in [&deleted, &edited] {
        issue.set_body(
            &issue.author(),
            &format!("`{TEST}` fails now and then:\n```\n{}\n```", failure.output()),
        );
    }
    world.settle().await;
    deleted.delete();

    let pull = world.repo.pull([SUPPORT_FILE]).open();
    pull.premerge(Premerge::linux([failure]));
    world.settle().await;
    let link = |issue: &Thread| format!("/issues/{})", issue.number);
    pull.expect(Verdict::Unrelated).says(&link(&edited)).lacks(&link(&deleted));
}

#[tokio::test]
async fn one_installation_token_serves_many_replies() {
    let world = World::started().await;
    excused(&world).await;
    excused(&world).await;
    assert_eq!(world.github.calls.to("POST /access_tokens").len(), 1);
}

#[tokio::test]
async fn a_repository_installed_later_is_served_too() {
    let world = World::started().await;
    let fork = world.github.create_repo("downstream/llvm-project");
    fork.install();
    let pull = fork.pull([BOLT_FILE]).open();
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}
