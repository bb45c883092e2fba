//! Plain work for the tests that are about what goes wrong around it.

use alibi_kit::*;

pub const TEST: &str = "MLIR :: IR/parser.mlir";
pub const TEST_FILE: &str = "mlir/test/IR/parser.mlir";
/// It cannot affect the test.
pub const FAR_FILE: &str = "bolt/lib/Core/Relocation.cpp";
/// It can affect the test, and nothing points to it.
pub const SHARED_FILE: &str = "llvm/lib/Support/StringMap.cpp";

pub const POST_COMMENT: &str = "POST /issues/*/comments";
pub const POST_ISSUE: &str = "POST /issues";

pub fn failing() -> Premerge {
    Premerge::linux([Failure::test(TEST)])
}

/// A pull request that changes `file` and has failed the test.
pub fn failed_with(repo: &Repo, file: &str) -> Pull {
    let pull = repo.pull([file]).open();
    pull.premerge(failing());
    pull
}

/// A pull request that is to be called unrelated.
pub fn failed(repo: &Repo) -> Pull {
    failed_with(repo, FAR_FILE)
}

/// The same, with a request to file its failure.
pub fn asked_to_file(repo: &Repo) -> Pull {
    let pull = failed(repo);
    pull.comment(TRIAGER, "/alibi file");
    pull
}

/// An issue that tracks the test's failure.
pub fn tracker(repo: &Repo) -> Thread {
    repo.issue(&format!("{TEST} is flaky on the buildbots"), &Failure::test(TEST).output()).open()
}

pub fn link(issue: &Thread) -> String {
    format!("/issues/{})", issue.number)
}

/// Checks that a [`failed`] pull request has its label and exactly one comment of the App.
#[track_caller]
pub fn expect_one_reply(pull: &Pull) {
    assert_eq!(pull.expect(Verdict::Unrelated).id, pull.reply().id);
}

/// Checks that exactly one filed issue is open, and that each request has one reply and one answer
/// that links it.
#[track_caller]
pub fn expect_one_issue<'a>(repo: &Repo, asked: impl IntoIterator<Item = &'a Pull>) {
    let open: Vec<_> = repo.filed_issues().into_iter().filter(Thread::is_open).collect();
    assert_eq!(open.len(), 1, "open issues of the App");
    for pull in asked {
        pull.expect(Verdict::Unrelated);
        pull.new_reply().says(&link(&open[0]));
    }
}

/// How many faults strike each seeded scenario, at the least.
pub fn faults_wanted() -> usize {
    std::env::var("ALIBI_TEST_FAULTS")
        .map_or(40, |count| count.parse().expect("a number of faults"))
}
