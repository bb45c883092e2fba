//! A fork's Buildbot, which has its own name and builds pull requests before they are merged.

use alibi_kit::*;

const BUILDER: &str = "mlir-x86_64-linux";
const TEST: &str = "MLIR :: IR/parser.mlir";
const TEST_FILE: &str = "mlir/test/IR/parser.mlir";

#[tokio::test]
async fn its_first_line_may_be_worded_differently() {
    let world = World::started().await;
    for opening in
        ["Acme Toolchain Buildbot has detected a new failure", "A new failure has been detected"]
    {
        let pull = world.repo.pull([TEST_FILE]).merged();
        let text = world.builder(BUILDER).fails_on(&pull, [Failure::test(TEST)]);
        pull.comment(
            BUILDBOT_LOGIN,
            &text.replace("LLVM Buildbot has detected a new failure", opening),
        );
        world.settle().await;
        pull.expect(Verdict::Related).says(BUILDER).says("revert");
    }
}

#[tokio::test]
async fn an_open_pull_request_is_told_to_push_a_fix_and_a_push_withdraws_that() {
    for reads_builds in [false, true] {
        let mut world = World::new().await;
        if reads_builds {
            world.watch_buildbot();
        }
        world.start().await;
        let pull = world.repo.pull([TEST_FILE]).open();
        pull.comment(
            BUILDBOT_LOGIN,
            &world.builder(BUILDER).fails_before_the_merge(&pull, [Failure::test(TEST)]),
        );
        world.settle().await;
        pull.expect(Verdict::Related).says("push a fix").lacks("revert");

        pull.push([TEST_FILE]);
        world.settle().await;
        pull.reply().says("Outdated");
    }
}

#[tokio::test]
async fn the_log_of_such_a_build_is_read_and_no_rerun_is_offered() {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    world.repo.allow_reruns();
    let pull = world.repo.pull(["llvm/lib/Support/StringMap.cpp"]).open();
    pull.premerge(Premerge::linux([]));
    let failures = [Failure::test(TEST), Failure::test("MLIR :: IR/printer.mlir")];
    pull.comment(BUILDBOT_LOGIN, &world.builder(BUILDER).fails_before_the_merge(&pull, failures));
    world.settle().await;
    pull.expect(Verdict::Unclear).says("printer.mlir").says("re-run").lacks("/alibi rerun");
}
