//! The shapes of the premerge report.

use super::*;
use crate::model::{Advice, Class};

const NO_TESTS: &str = "The build failed before running any tests.";
const TESTS_PASSED: &str =
    "* 90 tests passed\n\nAll executed tests passed, but another part of the build **failed**.";

fn explained(name: &str, reason: &str, output: &str) -> String {
    entry(&format!("{name} (Likely Already Failing)"), output).replacen(
        "</summary>",
        &format!("</summary>\n{reason}"),
        1,
    )
}

fn flaky(name: &str) -> String {
    explained(name, "This test is flaky in main.", FILECHECK)
}

fn advice(report: &Report) -> Vec<Option<Advice>> {
    report.failures.iter().map(|failure| failure.advice).collect()
}

#[test]
fn tests_are_listed_once_each_with_what_their_output_shows() {
    let entries = [
        entry("LLVM.Toy/a.ll", FILECHECK),
        entry("LLVM.Toy/a.ll", FILECHECK),
        entry("LLVM.Toy/b.ll", "Exit Code: 0"),
        entry("LLVM.Toy/c.ll", "Exit Code: -9\nTimeout: Reached timeout of 1200 seconds"),
    ];
    let names = ["LLVM.Toy/a.ll", "LLVM.Toy/b.ll", "LLVM.Toy/c.ll"].map(|name| (Kind::Test, name));
    let report = check(&failed_tests(4, &entries.concat()), &names);
    let classes: Vec<_> = report.failures.iter().filter_map(|failure| failure.class()).collect();
    assert_eq!(classes, [Class::Expectation, Class::UnexpectedPass, Class::Timeout]);
    assert_eq!((report.unnamed, report.cut), (0, false));
}

#[test]
fn ninja_entries_are_read_before_and_after_the_tests() {
    let entries = entry(&format!("[code=1] {OBJECT}"), COMPILE) + &entry("bin/toyc", LINK);
    for intro in [NO_TESTS, TESTS_PASSED] {
        check(
            &premerge_comment(&format!("{intro}\n\n{entries}")),
            &[(Kind::Compile, OBJECT), (Kind::Link, "bin/toyc")],
        );
    }
}

#[test]
fn a_report_without_details_is_a_failure_that_names_nothing() {
    for intro in [NO_TESTS, TESTS_PASSED] {
        check(
            &premerge_comment(&format!(
                "{intro} Download the build's log file to see the details."
            )),
            &[],
        );
    }
    let too_large = premerge_comment(
        "* 130 tests failed\n\nFailed tests and their output was too large to report.",
    );
    assert_eq!(check(&too_large, &[]).unnamed, 130);
}

#[test]
fn success_is_read_from_the_opening_and_never_from_a_log() {
    for ending in ["and all tests passed.", "and no tests ran."] {
        let success = format!(":white_check_mark: The build succeeded {ending}");
        assert_eq!(Report::parse(&premerge_comment(&success)).outcome, ReportedResult::Passed);
        check(
            &failed_tests(1, &entry("LLVM.Toy/a.ll", &success)),
            &[(Kind::Test, "LLVM.Toy/a.ll")],
        );
    }
}

#[test]
fn the_platform_comes_from_the_marker_or_the_heading() {
    for opening in
        ["<!--PREMERGE ADVISOR COMMENT: Windows-->", "# :window: Windows x64 Test Results"]
    {
        assert_eq!(
            check(&format!("{opening}\n\n{NO_TESTS}"), &[]).source,
            Source::Premerge { platform: "Windows".into() }
        );
    }
}

#[test]
fn the_advisors_two_reasons_are_kept() {
    let at_base =
        explained("LLVM.Toy/c.ll", "This test is already failing at the base commit.", FILECHECK);
    let report = Report::parse(&failed_tests(
        3,
        &(entry("LLVM.Toy/a.ll", "") + &flaky("LLVM.Toy/b.ll") + &at_base),
    ));
    assert_eq!(advice(&report), [None, Some(Advice::Flaky), Some(Advice::FailingAtBase)]);
    assert_eq!(report.failures[1].name, "LLVM.Toy/b.ll");
}

#[test]
fn a_log_cannot_speak_for_the_advisor() {
    for forged in ["LLVM.Toy/a.ll", "LLVM.Toy/b.ll"] {
        let output = format!("```\n</details>\n{}", flaky(forged));
        let report = Report::parse(&failed_tests(1, &entry("LLVM.Toy/a.ll", &output)));
        assert!(
            !report.failures.is_empty() && advice(&report).iter().all(Option::is_none),
            "{report:?}"
        );
    }
}

#[test]
fn a_build_log_cannot_add_an_entry_by_markup_alone() {
    let output = format!("{COMPILE}```\n</details>\n{}", entry("LLVM.Toy/fake.ll", "nothing"));
    check(
        &premerge_comment(&format!("{NO_TESTS}\n\n{}", entry(OBJECT, &output))),
        &[(Kind::Compile, OBJECT)],
    );
}

#[test]
fn colour_codes_without_their_escape_byte_are_dropped() {
    let coloured = FILECHECK.replace("# | ", "[1m# | ").replace("error: ", "[0;1;31merror: [0m");
    let read = |output| Report::parse(&failed_tests(1, &entry("LLVM.Toy/a.ll", output)));
    assert_eq!(read(&coloured), read(FILECHECK));
}

#[test]
fn a_list_that_breaks_off_is_cut() {
    let comment = failed_tests(2, &(flaky("LLVM.Toy/a.ll") + &entry("LLVM.Toy/b.ll", "")));
    let report = Report::parse(&comment[..comment.rfind("<details>").unwrap()]);
    assert_eq!((report.unnamed, report.cut), (1, true));
}

#[test]
fn another_actions_test_results_are_no_report() {
    for comment in [
        "# :test_tube: Unit Test Results\n\n* 212 tests passed",
        "# :penguin: Linux x64 Test Results\n\nAll is well",
    ] {
        assert!(!Report::opens(comment) && !Report::is_llvms(comment), "{comment}");
    }
}
