use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::verdict::issue_text::IssueReading;
use crate::verdict::keys::*;
use crate::verdict::site::Site;
use crate::verdict::{issues, likeness};

const NAMES: &[&str] = &[
    TEST,
    "lldb-api :: lang/c/TestRope.py",
    "LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits",
    "LLVM-Unit :: ADT/./ADTTests/3/9",
    "ThreadSanitizer-x86_64 :: lock_order.cpp",
    "ThreadSanitizer-aarch64 :: lock_order.cpp",
];
const LOGS: &[&str] =
    &["", MISMATCH, OTHER_MISMATCH, ASSERTION, TIMEOUT, "lld-link: error: undefined symbol: closeBooks()"];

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
    let subjects =
        [NAMES, &["quiet-resume", "TestRope", "RopeTest.Splits", "LedgerBooks.cpp.o", BUILDER, "linking"]].concat();
    let pins =
        vec![String::new(), format!("test: {TEST}\nerror: resumed twice"), "error: ledger was closed twice".to_owned()];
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

fn share(a: &[Key], b: &[Key]) -> bool {
    a.iter().any(|key| b.contains(key))
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn failures_that_match_share_a_key(ours in reports(), theirs in reports()) {
        let wanted = sighting_wanted(&ours.source, &ours.failures[0], &pull(1, &[]));
        let stored = sighting_stored(&theirs.source, &theirs.failures[0], &pull(2, &[]));
        prop_assert!(likeness::compare(&ours.failures[0], &theirs.failures[0]).is_none() || share(&wanted, &stored));
    }

    #[test]
    fn an_issue_that_matches_shares_a_key(report in reports(), issue in issues()) {
        let (profile, failure) = (Profile::builtin(), &report.failures[0]);
        let reading = IssueReading::new(&issue.title, &issue.body, &issue.labels);
        let fits = issues::fit(&reading, true, &Site::new(&profile, &report.source, failure)).is_some();
        prop_assert!(!fits || share(&issue_wanted(&report.source, failure), &issue_stored(&issue)));
    }

    #[test]
    fn candidates_found_by_key_give_the_same_judgement_as_all(
        report in reports(),
        issues in prop::collection::vec(issues(), 0..4),
        history in prop::collection::vec(sightings(), 0..8),
    ) {
        let mut case = Case::of(report);
        case.facts.issues = issues.into_iter().zip(900..).map(|(issue, number)| Issue { number, ..issue }).collect();
        case.facts.history = history;
        let everything = case.judged();

        let wanted = issue_wanted(&case.report.source, case.failure());
        case.facts.issues.retain(|issue| share(&wanted, &issue_stored(issue)));
        let wanted = sighting_wanted(&case.report.source, case.failure(), &case.facts.pull_request);
        case.facts.history.retain(|seen| share(&wanted, &sighting_stored(&seen.report.source, &seen.report.failures[0], &seen.pull_request)));
        prop_assert_eq!(case.judged(), everything);
    }

    #[test]
    fn no_text_makes_the_judge_panic(
        text in r"(Test|::|[./\\_ #`(\n-]|é|_Z|[0-9]{1,22}|[a-c]{1,4}|Revert |error: |```alibi\n|llvm/test/){0,24}",
        shape in 0..3,
    ) {
        let report = [test(&format!("LLVM :: {text}"), &text), step(&format!("FAILED: {text}")), link_error("tool", &text)][shape as usize].clone();
        let case = Case::of(report.clone()).patching(&text, &text).pull(|pull| pull.title = text.clone());
        let case = case.issue(issue(-1.0, &format!("flaky {text}"), &text)).seen(seen(1, -1.0, report));
        prop_assert!(case.judged().verdict.is_some());
    }
}

#[test]
fn a_reland_has_a_key_that_only_its_earlier_landing_has() {
    let report = test(TEST, MISMATCH);
    let titled = |number, title: &str| Pull { title: title.into(), ..pull(number, &[]) };
    let stored = |pull| sighting_stored(&report.source, &report.failures[0], &pull);
    let (first, stranger) = (stored(titled(1, "Tidy the ropes")), stored(titled(2, "Something else")));
    for title in ["Reapply \"Tidy the ropes\"", "Reland #1"] {
        let wanted = sighting_wanted(&report.source, &report.failures[0], &titled(3, title));
        assert!(wanted.iter().any(|key| first.contains(key) && !stranger.contains(key)), "{title}");
    }
}

#[test]
fn an_issue_has_few_keys_and_none_if_it_is_not_about_ci() {
    assert_eq!(issue_stored(&issue(0.0, "Crash in Ledger.cpp", &fenced(ASSERTION))), []);
    let listing: String = (0..5000).map(|n| format!("LLVM :: Other/t{n}.ll on bot-{n}\n")).collect();
    assert!(issue_stored(&issue(0.0, "The bots fail", &listing)).len() <= 100);
}

#[test]
fn a_subject_is_the_same_in_every_spelling_and_tells_failures_apart() {
    let of = |report: Report| subject(&report.failures[0]);
    assert_eq!(of(test(TEST, MISMATCH)), of(premerge(&MISMATCH.replace(":7:", ":8:"))));
    assert_ne!(of(test(TEST, MISMATCH)), of(test(TEST, OTHER_MISMATCH)));
    assert_ne!(of(step("the worker is gone")), of(step("the script is gone")));
}
