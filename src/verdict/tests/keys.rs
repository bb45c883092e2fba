use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::impact::Site;
use crate::incident::keys::{self, Key};
use crate::incident::likeness;
use crate::incident::tracker::Tracker;
use crate::incident::tracker::keys_of_issue;
use crate::model::subject;

const NAMES: &[&str] = &[
    TEST,
    "lldb-api :: lang/c/TestRope.py",
    "LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits",
    "LLVM-Unit :: ADT/./ADTTests/3/9",
    "ThreadSanitizer-x86_64 :: lock_order.cpp",
    "ThreadSanitizer-aarch64 :: lock_order.cpp",
];
const LOGS: &[&str] = &[
    "",
    MISMATCH,
    OTHER_MISMATCH,
    ASSERTION,
    TIMEOUT,
    "lld-link: error: undefined symbol: closeBooks()",
];

fn reports() -> impl Strategy<Value = Report> {
    (0..6, select(NAMES), select(LOGS)).prop_map(|(shape, name, log)| match shape {
        0 | 1 => test(name, log),
        2 => premerge_on("Linux", &name.replace("/./", "/_/"), log),
        3 => step(log),
        4 => step(&format!("FAILED: lib/IR/CMakeFiles/LLVMCore.dir/LedgerBooks.cpp.o\n{log}")),
        _ => link_error("tool", if log.is_empty() { "closeBooks()" } else { "openBooks()" }),
    })
}

fn issues() -> impl Strategy<Value = Issue> {
    let subjects = [
        NAMES,
        &["quiet-resume", "TestRope", "RopeTest.Splits", "LedgerBooks.cpp.o", BUILDER, "linking"],
    ]
    .concat();
    let pins = vec![
        String::new(),
        format!("test: {TEST}\nerror: resumed twice"),
        "error: ledger was closed twice".to_owned(),
    ];
    (
        select(subjects),
        select(&["is flaky", "fails on the bots", "is odd"][..]),
        select(LOGS),
        select(pins),
        -100.0..3.0,
    )
        .prop_map(|(subject, wording, log, pin, days)| {
            let body = format!("{}\n```alibi\n{pin}\n```", fenced(log));
            Issue { trusted: true, ..issue(days, &format!("{subject} {wording}"), &body) }
        })
}

fn sightings() -> impl Strategy<Value = Sighting> {
    (1..6u64, -100.0..3.0, reports()).prop_map(|(number, days, report)| seen(number, days, report))
}

fn share(one: &BTreeSet<Key>, other: &BTreeSet<Key>) -> bool {
    !one.is_disjoint(other)
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn failures_that_match_share_a_key(ours in reports(), theirs in reports()) {
        let (wanted, stored) = (keys::of_failure(&ours.failures[0]), keys::of_failure(&theirs.failures[0]));
        prop_assert!(likeness::compare(&ours.failures[0], &theirs.failures[0]).is_none() || share(&wanted, &stored));
    }

    #[test]
    fn an_issue_that_matches_shares_a_key(report in reports(), issue in issues()) {
        let (profile, failure) = (Profile::of(Base::Llvm), &report.failures[0]);
        let fits = Tracker::new(&issue).fit(&Site::new(&profile, &report.source, failure)).is_some();
        prop_assert!(!fits || share(&keys::of_trackers(&report.source, failure), &keys_of_issue(&issue)));
    }

    #[test]
    fn candidates_found_by_key_give_the_same_judgement_as_all(
        report in reports(),
        issues in prop::collection::vec(issues(), 0..4),
        history in prop::collection::vec(sightings(), 0..8),
    ) {
        let mut case = Case::of(report);
        case.context.issues = issues.into_iter().zip(900..).map(|(issue, number)| Issue { number, ..issue }).collect();
        case.context.history = history;
        let everything = case.says();

        let wanted = keys::of_trackers(&case.report.source, case.failure());
        case.context.issues.retain(|issue| share(&wanted, &keys_of_issue(issue)));
        let wanted = keys::of_failure(case.failure());
        case.context.history.retain(|seen| share(&wanted, &keys::of_failure(&seen.report.failures[0])));
        prop_assert_eq!(case.says(), everything);
    }

    #[test]
    fn no_text_makes_the_judge_panic(
        text in r"(Test|::|[./\\_ #`(\n-]|é|_Z|[0-9]{1,22}|[a-c]{1,4}|Revert |error: |```alibi\n|llvm/test/){0,24}",
        shape in 0..3,
    ) {
        let report = [test(&format!("LLVM :: {text}"), &text), step(&format!("FAILED: {text}")), link_error("tool", &text)][shape as usize].clone();
        let case = Case::of(report.clone()).patching(&text, &text).pull(|pull| pull.title = text.clone());
        let case = case.issue(issue(-1.0, &format!("flaky {text}"), &text)).seen(seen(1, -1.0, report));
        prop_assert_eq!(case.judged().failures.len(), case.report.failures.len());
    }
}

#[test]
fn a_reland_has_a_key_that_only_its_earlier_landing_has() {
    let reland = keys::of_title("Reapply \"Tidy the ropes\"");
    assert_eq!(reland, keys::of_title("Tidy the ropes"));
    assert_ne!(reland, keys::of_title("Something else"));
}

#[test]
fn an_issue_has_few_keys_and_none_if_it_is_not_about_ci() {
    assert!(keys_of_issue(&issue(0.0, "Crash in Ledger.cpp", &fenced(ASSERTION))).is_empty());
    let listing: String =
        (0..5000).map(|n| format!("LLVM :: Other/t{n}.ll on bot-{n}\n")).collect();
    assert!(keys_of_issue(&issue(0.0, "The bots fail", &listing)).len() <= 100);
}

#[test]
fn a_subject_is_the_same_in_every_spelling_and_tells_failures_apart() {
    let of = |report: Report| subject(&report.failures[0]);
    assert_eq!(of(test(TEST, MISMATCH)), of(premerge(&MISMATCH.replace(":7:", ":8:"))));
    assert_ne!(of(test(TEST, MISMATCH)), of(test(TEST, OTHER_MISMATCH)));
    assert_ne!(of(step("the worker is gone")), of(step("the script is gone")));
}
