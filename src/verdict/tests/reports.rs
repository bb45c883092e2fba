use super::*;
use crate::model::Advice;
use crate::parse::Scan;

fn bolt_only(report: Report) -> Case {
    Case::of(report).changing(&["bolt/lib/Core/Cfg.cpp"])
}

fn with_log(case: Case, report: Report) -> Case {
    case.finding(|found| {
        found.log = Some(Log::Read(Scan { failures: report.failures, ..Scan::default() }))
    })
}

#[test]
fn a_report_is_as_bad_as_its_worst_failure() {
    let verdict = |second: &str| {
        let mut report = test(TEST, "");
        report.failures.extend(test(second, "").failures);
        bolt_only(report).judged().verdict
    };
    assert_eq!(verdict("MLIR :: IR/a.mlir"), Verdict::Unrelated);
    assert_eq!(verdict("Novel :: a.test"), Verdict::Unclear);
    assert_eq!(verdict("BOLT :: X86/cfg.test"), Verdict::Related);
}

#[test]
fn a_reply_is_as_bad_as_its_worst_report() {
    let judged = |report| bolt_only(report).judged();
    assert_eq!(overall(&[]), None);
    assert_eq!(overall(&[judged(premerge(""))]), Some(Verdict::Unrelated));
    assert_eq!(overall(&[judged(step("oops")), judged(premerge(""))]), Some(Verdict::Unclear));
}

#[test]
fn what_was_cut_or_names_no_failure_is_never_unrelated() {
    bolt_only(Report { cut: true, ..premerge("") })
        .gives("unclear by out_of_reach: out_of_reach other_project");
    let cut_log =
        |found: &mut Aftermath| found.log = Some(Log::Read(Scan { cut: true, ..Scan::default() }));
    bolt_only(premerge(""))
        .finding(cut_log)
        .gives("unclear by out_of_reach: out_of_reach other_project");
    let empty = bolt_only(Report { failures: Vec::new(), ..premerge("") }).judged();
    assert_eq!((empty.verdict, empty.gaps), (Verdict::Unclear, vec![Gap::NoDetails]));
}

#[test]
fn a_log_that_is_awaited_or_would_name_more_failures_withholds_the_verdict() {
    let judged = |log| {
        bolt_only(Report { unnamed: 2, ..premerge("") })
            .finding(|found| found.log = Some(log))
            .judged()
    };
    let whole = bolt_only(premerge("")).finding(|found| found.log = Some(Log::Gone));
    assert_eq!(whole.judged().verdict, Verdict::Unrelated);
    assert_eq!(judged(Log::Gone).verdict, Verdict::Unclear);
    assert_eq!(
        judged(Log::Gone).gaps,
        [Gap::UnnamedFailures, Gap::MayHideBuildErrors, Gap::LogGone]
    );
    assert_eq!(judged(Log::Unavailable).verdict, Verdict::Unclear);
    assert_eq!(bolt_only(test(TEST, "")).judged().gaps, [Gap::FirstFailureOnly]);
    assert_eq!(with_log(bolt_only(test(TEST, "")), test(TEST, "")).judged().gaps, []);
}

#[test]
fn a_failure_that_only_the_log_shows_is_judged_too() {
    let hidden = step("FAILED: tools/bolt/lib/Core/CMakeFiles/LLVMBOLTCore.dir/Cfg.cpp.o\noops");
    let judged = with_log(bolt_only(premerge("")), hidden).judged();
    let rulings: Vec<_> =
        judged.failures.iter().map(|ruling| (ruling.verdict, ruling.from_log)).collect();
    assert_eq!(rulings, [(Verdict::Unrelated, false), (Verdict::Related, true)]);
}

#[test]
fn the_log_replaces_a_bare_step_and_completes_a_cut_test() {
    let judged = with_log(bolt_only(step_on(BUILDER, "test", "oops")), test(TEST, "")).judged();
    assert_eq!((judged.verdict, judged.failures.len()), (Verdict::Unrelated, 1));
    let other_step = with_log(bolt_only(step("oops")), test(TEST, "")).judged();
    assert_eq!((other_step.verdict, other_step.failures.len()), (Verdict::Unclear, 2));
    let flaky = Case::of(test(TEST, "")).issue(Issue { body: fenced(MISMATCH), ..flaky_issue() });
    with_log(flaky, test(TEST, ASSERTION)).gives("unclear: linked other_symptom");
}

#[test]
fn the_advisor_clears_all_but_what_is_touched() {
    let mut report = premerge(MISMATCH);
    report.failures[0].advice = Some(Advice::FailingAtBase);
    Case::of(report.clone())
        .changing(&[NEAR])
        .gives("unrelated by broken_base: already_failing, near");
    Case::of(report)
        .changing(&[TEST_FILE])
        .gives("unclear by broken_base: touches, already_failing");
}

#[test]
fn a_correction_wins_if_it_covers_the_failure_and_only_a_triager_clears() {
    let said = |words: &[Correction]| {
        Case::of(premerge(MISMATCH))
            .changing(&[TEST_FILE])
            .finding(|found| found.corrections = words.to_vec())
    };
    said(&[correction(false, true)]).gives("unrelated by person: corrected, touches");
    said(&[correction(false, false)]).gives("related by edits_it: touches, claimed");
    said(&[Correction { at: day(0.2), ..correction(true, false) }, correction(false, true)])
        .gives("related by person: corrected, touches");
    let covering = |output| Correction {
        covers: Some(vec![crate::model::subject(&test(TEST, output).failures[0])]),
        ..correction(false, true)
    };
    said(&[covering(MISMATCH)]).gives("unrelated by person: corrected, touches");
    said(&[covering(OTHER_MISMATCH)]).gives("related by edits_it: touches");
}

#[test]
fn a_ruling_says_how_to_reproduce_the_failure() {
    let command = |report| {
        Case::of(report).judged().failures[0].reproduce.as_ref().map(|words| words.join(" "))
    };
    let dotted = premerge_on(
        "Linux",
        "Clang :: CXX/over_match/p9.cpp",
        "+ clang /src/clang/test/CXX/over.match/p9.cpp",
    );
    assert_eq!(command(dotted).unwrap(), "build/bin/llvm-lit -v clang/test/CXX/over.match/p9.cpp");
    let unit = test("LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits", "");
    assert_eq!(command(unit).unwrap(), "env LIT_FILTER=ADTTests ninja -C build check-llvm-unit");
    assert_eq!(
        command(step("FAILED: [code=1] bin/tool \noops")).unwrap(),
        "ninja -C build bin/tool"
    );
    assert_eq!(command(test("Novel :: a.test", "")), None);
}

#[test]
fn a_revert_names_what_it_takes_out_and_nothing_else() {
    let rows: &[(&str, &str, &[u64])] = &[
        ("Revert \"Tidy (#1)\" (#2)", "", &[1]),
        ("Revert \"Tidy\"", "Reverts owner/name#1\n\nIt broke #5.", &[1]),
        ("[IR] Revert #1 and #3 (#4)", "", &[1, 3]),
        ("Back out the ropes", "This reverts https://github.com/owner/name/pull/1.", &[1]),
        ("Revert \"Revert \"Tidy (#1)\" (#2)\"", "", &[2]),
        ("Revert \"Revert \"Tidy (#1)\"\"", "", &[]),
        ("Revert \"Reapply \"Tidy (#1)\" (#3)\" (#4)", "", &[3]),
        ("Reapply \"Tidy (#1)\" (#2)", "This reverts #2.", &[]),
        ("Do not revert to the old layout (#1)", "", &[]),
    ];
    for (title, body, expected) in rows {
        assert_eq!(crate::prose::titles::reverted(title, body), *expected, "{title}");
    }
}
