//! One failing test of MLIR's vector dialect, and changes at every distance from it.

use alibi_kit::*;

pub const TEST: &str = "MLIR :: Dialect/Vector/canonicalize.mlir";
/// Changing it is `related`.
pub const TEST_FILE: &str = "mlir/test/Dialect/Vector/canonicalize.mlir";
/// In the test's component.
pub const NEAR_FILE: &str = "mlir/lib/Dialect/Vector/IR/VectorOps.cpp";
/// It can affect the test, and nothing points to it: `unclear`.
pub const SUPPORT_FILE: &str = "llvm/lib/Support/StringMap.cpp";
/// The same for another pull request. One that shares a file with ours is no witness.
pub const WITNESS_FILE: &str = "llvm/lib/Support/Regex.cpp";
/// It cannot affect the test: `unrelated`.
pub const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";

pub fn failure() -> Failure {
    Failure::test(TEST)
}

/// The same test, failing in another way.
pub fn crash() -> Failure {
    failure().saying(
        "mlir-opt: Casting.h:566: cast: Assertion `isa<To>(Val) && \"wrong vector kind\"' failed.",
    )
}

pub fn failing() -> Premerge {
    Premerge::linux([failure()])
}

/// An open pull request that changes `file` and fails premerge. The App has seen it.
pub async fn failed(world: &World, file: &str) -> Pull {
    let pull = world.repo.pull([file]).open();
    pull.premerge(failing());
    world.settle().await;
    pull
}

/// An issue that tracks the failure as a flake.
pub fn tracker(repo: &Repo) -> NewIssue {
    repo.issue(
        &format!("{TEST} is flaky on the buildbots"),
        &format!("```\n{}\n```", failure().output()),
    )
}

/// How a reply names an issue.
pub fn link(issue: &Thread) -> String {
    format!("[issue {}]", issue.number)
}

/// Posts a command and returns the one comment that answers it.
pub async fn ask(world: &World, pull: &Pull, by: &str, command: &str) -> Comment {
    pull.replies();
    pull.comment(by, command);
    world.settle().await;
    pull.new_reply()
}

/// Posts a command, and checks that it is acknowledged with a reaction.
pub async fn order(world: &World, pull: &Pull, by: &str, command: &str) {
    let comment = pull.comment(by, command);
    world.settle().await;
    assert_eq!(comment.reactions().len(), 1, "no reaction to {command}: {:#?}", pull.replies());
}
