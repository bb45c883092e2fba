//! Issues as people word them.

use super::*;

fn case() -> Case {
    Case::of(test(TEST, MISMATCH))
}

#[test]
fn a_flake_is_recognised_in_everyday_words() {
    for title in [
        "Random lldb test failures in quiet-resume.test",
        "quiet-resume.test is unreliable",
        "quiet-resume.test fails fairly regularly",
        "quiet-resume.test is failing frequently",
        "Frequent failures of quiet-resume.test",
        "quiet-resume.test fails once in a while",
        "quiet-resume.test fails and passes on a re-run",
    ] {
        assert_eq!(
            case().issue(issue(-40.0, title, "")).says(),
            "unrelated by seen_before: tracked name",
            "{title}"
        );
    }
}

#[test]
fn a_denial_or_a_guess_calls_nothing_flaky() {
    for body in
        ["It is not flaky.", "This doesn't look like a flake.", "It must be broken or flaky."]
    {
        let issue = issue(-40.0, "quiet-resume.test fails", body);
        assert_eq!(case().issue(issue).says(), "unclear: linked weak", "{body}");
    }
}

#[test]
fn a_title_need_not_say_test() {
    let case = || Case::of(premerge_on("Linux", "lldb-api :: lang/c/TestRope.py", ""));
    case()
        .issue(issue(-2.0, "TestRope.py fails on Linux", ""))
        .gives("unrelated by seen_before: tracked name");
    case().issue(issue(-2.0, "Tidy TestRope.py", "")).gives("unclear");
}

#[test]
fn a_tests_own_timeout_does_not_conflict_with_a_hang() {
    let case = Case::of(test(TEST, "TimeoutError: no event came"));
    case.issue(issue(-20.0, "quiet-resume.test sometimes times out", ""))
        .gives("unrelated by seen_before: tracked name");
}

#[test]
fn an_issue_that_follows_the_report_must_show_the_failure_elsewhere() {
    let case = |days, body| {
        Case::of(premerge(MISMATCH)).issue(issue(days, "quiet-resume.test fails in CI", body))
    };
    for days in [0.0, 1.0] {
        case(days, "It is unrelated to the change, and must be flaky.")
            .gives("unclear: linked alone");
        for body in [
            "Seen on #55 too.",
            "Several recent, independent PRs have it.",
            "The buildbots have it too.",
        ] {
            case(days, body).gives("unrelated by seen_before: tracked name");
        }
    }
    case(1.0, "Seen on #100.").pull(|pull| pull.number = None).gives("unclear: linked alone");
    case(-1.0, "").gives("unrelated by seen_before: tracked name");
}

#[test]
fn an_issue_that_may_be_about_its_premerge_run_does_not_excuse_the_merged_change() {
    let opened = |days| issue(days, "quiet-resume.test fails in CI", &fenced(MISMATCH));
    case().issue(opened(-1.0)).gives("unclear: linked alone");
    case().issue(opened(-6.0)).gives("unrelated by seen_before: tracked name_and_symptom");
}

#[test]
fn an_issue_that_links_to_the_very_build_is_linked() {
    let linking = |title, path| issue(0.5, title, &format!("See https://lab.example/{path}"));
    case()
        .issue(linking("An odd failure", "#/builders/7/builds/70"))
        .gives("unclear: linked too_late");
    case().issue(linking("An odd failure", "#/builders/7/builds/701")).gives("unclear");
    case().issue(linking("An odd failure", "staging/#/builders/7/builds/70")).gives("unclear");
    case().issue(linking("TestRope.py fails", "#/builders/7/builds/70")).gives("unclear");
}

#[test]
fn a_state_is_read_in_the_spelling_of_githubs_command_line() {
    for (text, state) in [(r#""OPEN""#, IssueState::Open), (r#""CLOSED""#, IssueState::Closed)] {
        assert_eq!(serde_json::from_str::<IssueState>(text).unwrap(), state);
    }
}
