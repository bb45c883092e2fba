//! A watched main, and the troubles that strike it: a flake, a break and a full disk.

use alibi_kit::*;

use crate::vector::*;

/// The builder that does on main what Linux premerge does.
pub const TWIN: &str = "premerge-monolithic-linux";

/// A world whose App polls every hour, and a builder that has been green so far.
pub async fn watched(settings: &str) -> (World, Builder) {
    let mut world = World::new().await;
    world.watch_buildbot().set("--poll-seconds", 3600);
    world.repo.set_settings(settings);
    world.repo.allow_reruns();
    let builder = world.builder(TWIN);
    builder.passes_times(2);
    world.start().await;
    let earlier = world.repo.pull([BOLT_FILE]).open();
    earlier.premerge(Premerge::linux([Failure::test("Flang :: Driver/earlier.f90")]));
    world.pass(hours(11)).await;
    earlier.replies();
    world.github.calls.clear();
    (world, builder)
}

pub async fn next_poll(world: &World) {
    world.pass(minutes(61)).await;
}

/// An open pull request that could have caused these failures, and had them before the merge.
pub async fn victim(world: &World, failures: impl IntoIterator<Item = Failure>) -> Pull {
    let file = format!("llvm/lib/Support/Part{}.cpp", world.time.clock().now().as_second());
    let pull = world.repo.pull([file]).open();
    pull.premerge(Premerge::linux(failures));
    world.settle().await;
    pull
}

/// A pull request that Buildbot comments on, and that keeps the builder red for three builds.
pub async fn break_main(world: &World, builder: &Builder, failures: &[Failure]) -> Pull {
    let culprit =
        world.repo.pull([NEAR_FILE]).title("[mlir] Fold broadcasts of constants").merged();
    builder.reports(&culprit, failures.to_vec());
    (0..2).for_each(|_| builder.fails(failures.to_vec()));
    next_poll(world).await;
    culprit
}

/// It fails once on main, between green builds.
pub async fn flake_on_main(world: &World, builder: &Builder, failure: Failure) {
    builder.fails([failure]);
    builder.passes_times(4);
    next_poll(world).await;
}

/// Tests that fail in a way of their own each.
pub fn tests(count: usize) -> Vec<Failure> {
    (0..count)
        .map(|number| Failure::test(&format!("MLIR :: Dialect/Vector/fold-{number}.mlir")))
        .collect()
}

pub fn full_disk(file: &str) -> Failure {
    let object = format!("lib/IR/CMakeFiles/LLVMCore.dir/{file}.cpp.o");
    Failure::target(
        &object,
        &format!("error: unable to open output file '{object}': 'No space left on device'"),
    )
}

pub fn only_issue(world: &World) -> Thread {
    let mut issues = world.repo.filed_issues();
    assert_eq!(issues.len(), 1, "{:#?}", Vec::from_iter(issues.iter().map(Thread::title)));
    issues.remove(0)
}

/// A text for a snapshot, without what differs from one run of the test to the next.
pub fn steady(world: &World, text: &str) -> String {
    let shown =
        text.lines().filter(|line| !line.starts_with("<!-- alibi") || line.contains("summary"));
    Vec::from_iter(shown).join("\n").replace(&world.buildbot.url(), "https://lab.llvm.org/buildbot")
}
