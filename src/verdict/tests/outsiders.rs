//! What anyone can write, and what many authors get wrong alike, never overturns a verdict.

use super::*;
use crate::model::IssueComment;

const ADD: &str = "LLVM :: CodeGen/X86/add.ll";
const ADD_MISMATCH: &str =
    "add.ll:7:10: error: CHECK: expected string not found in input\n; CHECK: addl %esi, %eax";

/// A change to the X86 back end that fails one of its tests.
fn case(output: &str) -> Case {
    Case::of(premerge_on("Linux", ADD, output))
        .changing(&["llvm/lib/Target/X86/X86ISelLowering.cpp"])
}

fn add_is_flaky(days: f64) -> Issue {
    issue(days, "CodeGen/X86/add.ll is flaky on the bots", &fenced(ADD_MISMATCH))
}

fn verdict(case: Case) -> Verdict {
    case.judged().verdict
}

#[test]
fn a_fresh_issue_overturns_nothing_unless_a_triager_wrote_it() {
    let with =
        |issue| verdict(case(ADD_MISMATCH).pull(|pull| pull.created_at = day(-0.1)).issue(issue));
    assert_eq!(verdict(case(ADD_MISMATCH)), Verdict::Related);
    assert_eq!(with(add_is_flaky(-0.001)), Verdict::Unclear);
    assert_eq!(with(Issue { author: "dev100".into(), ..add_is_flaky(-0.11) }), Verdict::Unclear);
    assert_eq!(with(Issue { edited_at: day(-0.11), ..add_is_flaky(-30.0) }), Verdict::Unclear);
    assert_eq!(with(Issue { trusted: true, ..add_is_flaky(-0.11) }), Verdict::Unrelated);
    assert_eq!(with(add_is_flaky(-30.0)), Verdict::Unrelated);
}

#[test]
fn printing_the_error_of_another_tests_flake_overturns_nothing() {
    let tracked =
        || issue(-30.0, "Watch/quiet-resume.test is flaky on the bots", &fenced(ASSERTION));
    assert_eq!(
        verdict(case(&format!("{ASSERTION}\n{ADD_MISMATCH}")).issue(tracked())),
        Verdict::Unclear
    );
    assert_eq!(
        verdict(Case::of(premerge(ASSERTION)).changing(&[NEAR]).issue(tracked())),
        Verdict::Unrelated
    );
}

#[test]
fn an_unmerged_pull_request_that_passes_a_rerun_overturns_nothing() {
    let other = || Sighting {
        passed_on_rerun: true,
        ..seen(1, -1.0, premerge_on("Linux", ADD, ADD_MISMATCH))
    };
    assert_eq!(verdict(case(ADD_MISMATCH).seen(other())), Verdict::Unclear);
    assert_eq!(
        verdict(case(ADD_MISMATCH).seen(other().with(|pull| pull.merged_at = day(-0.5)))),
        Verdict::Unrelated
    );
}

#[test]
fn authors_who_pushed_a_fix_for_the_same_mistake_are_no_witnesses() {
    let with = |pushed_since| {
        let earlier = |number| {
            seen(number, -2.0, premerge(MISMATCH))
                .with(|pull| (pull.merged_at, pull.pushed_since) = (day(-1.0), pushed_since))
        };
        verdict(Case::of(premerge(MISMATCH)).seen(earlier(1)).seen(earlier(2)))
    };
    assert_eq!((with(true), with(false)), (Verdict::Unclear, Verdict::Unrelated));
}

#[test]
fn a_fatal_error_that_many_faults_end_in_does_not_match_across_tests() {
    let with = |line| {
        verdict(Case::of(test(TEST, line)).seen(seen(
            1,
            -1.0,
            test("lldb-shell :: Expr/call.test", line),
        )))
    };
    for line in [
        "LLVM ERROR: Broken module found, compilation aborted!",
        "LLVM ERROR: Do not know how to split the result of this operator!",
        "*** Bad machine code: Using an undefined physical register ***",
        "fatal error: error in backend: Cannot select: intrinsic %llvm.toy.add",
    ] {
        assert_eq!(with(line), Verdict::Unclear, "{line}");
    }
    assert_eq!(with(ASSERTION), Verdict::Unrelated);
}

#[test]
fn a_title_makes_a_reland_only_if_it_says_so() {
    use crate::prose::titles::is_reland;
    for title in [
        "Retry 3 times on connect",
        "Make emitFill take 64-bit sizes",
        "Reapply the mask after a shift",
    ] {
        let earlier = seen(1, -30.0, test(TEST, MISMATCH)).with(|pull| pull.title = title.into());
        let case =
            Case::of(test(TEST, MISMATCH)).pull(|pull| pull.title = title.into()).seen(earlier);
        assert_eq!(is_reland(title), title.starts_with("Reapply"), "{title}");
        assert_eq!(verdict(case) == Verdict::Related, is_reland(title), "{title}");
    }
}

#[test]
fn a_reland_keeps_the_excuse_that_its_first_landing_had_and_no_other() {
    let reland = |report: Report| {
        let first = seen(1, -3.0, report.clone())
            .with(|pull| (pull.title, pull.reverted_at) = ("Tidy the ropes".into(), day(-2.9)));
        Case::of(report).pull(|pull| pull.title = "Reland \"Tidy the ropes\"".into()).seen(first)
    };
    assert_eq!(verdict(reland(test(TEST, MISMATCH)).issue(flaky_issue())), Verdict::Unrelated);
    assert_eq!(
        verdict(reland(step("fatal: write error: No space left on device"))),
        Verdict::Unrelated
    );
    assert_eq!(verdict(reland(test(TEST, TIMEOUT))), Verdict::Related);
    assert_eq!(
        verdict(reland(step("command timed out: 1200 seconds without output"))),
        Verdict::Related
    );
}

#[test]
fn failing_on_both_platforms_gives_way_to_an_issue_about_main() {
    let both = || {
        Case::of(premerge(MISMATCH)).seen(seen(100, 0.0, premerge_on("Windows", TEST, MISMATCH)))
    };
    let of_main = issue(0.05, "quiet-resume.test fails on the buildbots", &fenced(MISMATCH));
    assert_eq!(verdict(both()), Verdict::Related);
    assert_eq!(verdict(both().issue(of_main.clone())), Verdict::Unclear);
    assert_eq!(verdict(both().issue(Issue { trusted: true, ..of_main })), Verdict::Unrelated);
}

#[test]
fn a_comment_is_held_to_the_rules_of_an_edit() {
    let with = |author: &str, days, body: &str| {
        let comments =
            vec![IssueComment { author: author.into(), at: day(days), body: body.into() }];
        Case::of(premerge(MISMATCH))
            .issue(Issue { comments, ..issue(-30.0, "The lldb bots are flaky", "") })
    };
    let naming = "Watch/quiet-resume.test is one of them.";
    with("bystander", -20.0, naming).gives("unrelated by seen_before: tracked name");
    with("bystander", -20.0, "Ping.").gives("unclear");
    with("dev100", -1.0, naming).gives("unclear: linked same_author");
    with("bystander", 0.1, naming).gives("unclear: linked alone");
    let blaming = vec![IssueComment {
        author: "bystander".into(),
        at: day(0.1),
        body: "Now caused by #100.".into(),
    }];
    Case::of(premerge(MISMATCH))
        .issue(Issue { comments: blaming, ..flaky_issue() })
        .gives("unclear: linked blames_this");
}
