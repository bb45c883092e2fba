//! What a correction covers, and how blame is taken back.

use alibi_kit::*;

use crate::vector::*;

const QUIET: &str = "lldb-aarch64-ubuntu";
const SANITIZED: &str = "sanitizer-x86_64-linux-fast";

/// A merged change with an unclear failure on one builder, and its own on another.
async fn failed_on_two_builders(world: &World) -> Pull {
    let pull = world.repo.pull([SUPPORT_FILE]).merged();
    let use_after_free = format!(
        "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x1\n    #0 0x2 in grow /src/{SUPPORT_FILE}:9:3"
    );
    world.builder(QUIET).reports(&pull, [Failure::test("lldb-shell :: Watch/resume.test")]);
    world.builder(SANITIZED).reports(&pull, [failure().saying(&use_after_free)]);
    world.settle().await;
    pull.expect(Verdict::Related);
    pull
}

#[tokio::test]
async fn a_correction_that_names_a_builder_or_a_test_covers_only_that() {
    let world = World::started().await;
    for (first, second) in [(QUIET, SANITIZED), ("resume.test", TEST)] {
        let pull = failed_on_two_builders(&world).await;
        order(&world, &pull, TRIAGER, &format!("/alibi unrelated {first} it is always like that"))
            .await;
        pull.expect(Verdict::Related);
        order(&world, &pull, TRIAGER, &format!("/alibi unrelated {second}")).await;
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn a_mistyped_name_clears_nothing_and_a_bare_command_says_what_it_covered() {
    let world = World::started().await;
    let pull = failed_on_two_builders(&world).await;
    for typo in ["lldb-aarch64-ubunt", "lldb-arch64-ubuntu", "resume.tset"] {
        ask(&world, &pull, TRIAGER, &format!("/alibi unrelated {typo}"))
            .await
            .says("nothing was changed");
        pull.expect(Verdict::Related);
    }
    ask(&world, &pull, TRIAGER, "/alibi unrelated")
        .await
        .says("canonicalize.mlir")
        .says("resume.test");
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_correction_holds_when_the_log_adds_a_symptom() {
    let world = World::started().await;
    world.github.faults.always("GET /jobs/*/logs", Fault::Status(502));
    let pull = world.repo.pull([SUPPORT_FILE]).open();
    let without_output = Premerge::linux([failure().saying("")]).comment();
    pull.premerge(Premerge::linux([crash()]).with_comment(&without_output));
    world.settle().await;
    order(&world, &pull, TRIAGER, "/alibi unrelated").await;
    world.github.faults.clear();
    world.pass(hours(2)).await;
    pull.expect(Verdict::Unrelated);
    ask(&world, &pull, STRANGER, "/alibi why").await.says("wrong vector kind");
}

#[tokio::test]
async fn the_first_victim_of_a_broken_main_is_told_when_the_blame_is_taken_back() {
    let mut world = World::new().await;
    world.set("--poll-seconds", 600).watch_buildbot().start().await;
    let twins = ["premerge-monolithic-linux", "premerge-monolithic-windows"]
        .map(|name| world.builder(name));
    twins.iter().for_each(Builder::passes);
    world.pass(minutes(10)).await;
    let breaking = world.repo.pull([NEAR_FILE]).merged().merge_commit().unwrap();
    world.pass(minutes(10)).await;
    let victim = world.repo.pull([SUPPORT_FILE]).open();
    victim.premerge_on_all(&[failing(), Premerge::windows([failure()])]);
    world.settle().await;
    victim.expect(Verdict::Related);

    twins.iter().for_each(|twin| twin.fails_at(&breaking, [failure()]));
    world.pass(hours(2)).await;
    victim.expect(Verdict::Unrelated);
    victim.new_reply().says("Correction").says("probably did not cause");
}

#[tokio::test]
async fn nearness_alone_asks_the_author_to_run_it() {
    let world = World::started().await;
    let pull = world.repo.pull([NEAR_FILE]).merged();
    world.builder("mlir-nvidia").reports(&pull, [failure()]);
    world.settle().await;
    pull.expect(Verdict::Related).says("run it with this change").lacks("revert");
}

#[tokio::test]
async fn a_new_failure_is_an_update_and_corrects_nothing() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).merged();
    world.builder("mlir-nvidia").reports(&pull, [failure()]);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    world
        .builder("bolt-x86_64-ubuntu-clang")
        .reports(&pull, [Failure::compile(BOLT_FILE, "expected ';'")]);
    world.settle().await;
    pull.new_reply().says("Update").lacks("Correction");
}

#[tokio::test]
async fn a_run_that_awaits_approval_is_not_started() {
    let world = World::started().await;
    world.repo.allow_reruns();
    for (conclusion, attempts) in [(Conclusion::ActionRequired, 1), (Conclusion::Cancelled, 2)] {
        let pull = world.repo.pull([SUPPORT_FILE]).open();
        pull.run(Premerge::WORKFLOW, [Job::new("Build and Test Linux", conclusion)]);
        pull.comment(&pull.author(), "/alibi rerun");
        world.settle().await;
        let replies = pull.replies();
        assert_eq!(pull.run_attempts(), attempts, "{replies:#?}");
    }
}

#[tokio::test]
async fn why_gives_what_speaks_against_a_failure_that_is_out_of_reach() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge_on_all(&[failing(), Premerge::windows([failure()])]);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    ask(&world, &pull, STRANGER, "/alibi why")
        .await
        .says("It fails the same way on")
        .says("the rule `out_of_reach`");
}

#[tokio::test]
async fn an_issues_comment_can_name_the_test() {
    let world = World::started().await;
    let issue = world.repo.issue("The MLIR buildbots are flaky", "Several tests.").open();
    issue.comment("bystander", &format!("One of them is {TEST}."));
    world.pass(days(5)).await;
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unrelated).says(&link(&issue));
}
