//! Fixtures for the tests of replies. Verdicts are set by hand here, so that wording is tested apart from the rules.

mod inertness;
mod rendering;
mod wording;

use super::*;
use crate::command::Name;
use crate::report::{Advice, BuildLink, Class, Failure, Identity, Kind, Outcome, Report, Source, Symptom};
use crate::verdict::{
    Correction, Discount, Distance, Evidence, Facts, Gap, Judged, Judgement, Likeness, Nearness, Ruling, Touch,
    Verdict, Witness,
};

const GAPS: [Gap; 9] = {
    use Gap::*;
    [
        Cut,
        NoDetails,
        UnnamedFailures,
        FirstFailureOnly,
        MayHideBuildErrors,
        LogUnavailable,
        LogGone,
        FilesIncomplete,
        UnknownPlace,
    ]
};

fn context() -> Context {
    Context { repository: Some("acme/toy".into()), can_rerun: true, ..Context::default() }
}

fn builder_at(name: &str, site: &str) -> Source {
    Source::Buildbot { builder: name.into(), build: Some(BuildLink { site: site.into(), builder_id: 7, number: 80 }) }
}

fn builder(name: &str) -> Source {
    builder_at(name, "https://lab.llvm.org/buildbot")
}

fn premerge(platform: &str) -> Source {
    Source::Premerge { platform: platform.into() }
}

fn test(path: &str, line: &str) -> Failure {
    Failure {
        kind: Kind::Test,
        name: format!("LLVM :: {path}"),
        identity: Identity::Test { suite: "LLVM".into(), path: path.into() },
        symptom: Some(Symptom { class: Class::Expectation, line: line.into(), text: line.into(), distinctive: false }),
        output: format!("Exit Code: 1\n{line}\n"),
        ..Failure::default()
    }
}

fn carry() -> Failure {
    test("Toy/carry.ll", "carry.ll:9:10: error: CHECK: expected string not found in input\n; CHECK: addc r1, r2")
}

fn ruling(failure: Failure, verdict: Verdict, evidence: Vec<Evidence>) -> Ruling {
    let issues = evidence.iter().filter_map(row::issue_of).collect();
    let reproduce = failure
        .test_path()
        .map(|(_, path)| vec!["build/bin/llvm-lit".into(), "-v".into(), format!("llvm/test/{path}")]);
    Ruling { failure, verdict, evidence, issues, from_log: false, source: None, reproduce }
}

fn judged(source: Source, failures: Vec<Ruling>, gaps: &[Gap]) -> Judged {
    let verdict = failures.iter().map(|ruling| ruling.verdict).max().unwrap_or(Verdict::Unclear);
    let mut facts = Facts { at: "2030-05-06T07:08:09Z".parse().ok(), ..Facts::default() };
    facts.pull_request.number = Some(100);
    Judged {
        report: Report { source, outcome: Outcome::Failed, ..Report::default() },
        facts,
        judgement: Judgement { verdict: Some(verdict), failures, issues: Vec::new(), gaps: gaps.into() },
    }
}

fn one(source: Source, verdict: Verdict, evidence: Vec<Evidence>) -> [Judged; 1] {
    [judged(source, vec![ruling(carry(), verdict, evidence)], &[])]
}

fn witness(number: u64) -> Witness {
    Witness {
        pull_request: Some(number),
        comment_id: Some(number * 10),
        at: "2030-05-01T00:00:00Z".parse().ok(),
        builder: "toy-linux".into(),
        passed_on_rerun: false,
        cleared_by: None,
    }
}

fn tracked() -> Evidence {
    Evidence::Tracked { issue: 42, open: true, likeness: Likeness::NameAndSymptom }
}

fn seen() -> Evidence {
    Evidence::SeenElsewhere { witnesses: vec![witness(91), witness(95)], likeness: Likeness::NameAndSymptom }
}

fn touches() -> Evidence {
    Evidence::Touches { file: "llvm/test/Toy/carry.ll".into(), what: Touch::Test }
}

/// One of each kind, with `text` wherever outside text can stand.
fn all_evidence(text: &str) -> Vec<Evidence> {
    let text = || text.to_owned();
    let other = || Witness { builder: text(), cleared_by: Some(text()), ..witness(91) };
    let word = |triager| Correction {
        by: text(),
        at: None,
        related: false,
        triager,
        issue: Some(42),
        reason: text(),
        comment_id: None,
        covers: None,
    };
    vec![
        Evidence::OutOfReach { changed: vec![text(), text()], place: text(), why: Distance::OtherTests },
        Evidence::SeenElsewhere { witnesses: vec![other(), witness(95)], likeness: Likeness::Name },
        Evidence::BrokenOnMain { began_with: other(), reverted: true, likeness: Likeness::Symptom },
        Evidence::Tracked { issue: 42, open: false, likeness: Likeness::Family },
        Evidence::AlreadyFailing { advice: Advice::Flaky },
        Evidence::MachineTrouble { trouble: text(), line: text() },
        Evidence::PassedAgain { build: 81 },
        Evidence::PassedOnRerun,
        Evidence::Touches { file: text(), what: Touch::Symbol(text()) },
        Evidence::Again { landing: other() },
        Evidence::Near { file: text(), how: Nearness::Component(text()) },
        Evidence::Near { file: text(), how: Nearness::Crashed(text()) },
        Evidence::OnlyHere { builders: vec![text(), text()] },
        Evidence::StaysRed { build: 82 },
        Evidence::CameBack { build: 85 },
        Evidence::Corrected { correction: word(true) },
        Evidence::Claimed { correction: word(false) },
        Evidence::Linked { issue: 43, open: true, why: Discount::TooLate },
        Evidence::Discounted { witness: other(), why: Discount::MayContainThis },
        Evidence::PassedLater { build: 81, why: Discount::MayBeFixed },
        Evidence::Hint { trouble: text(), line: text() },
    ]
}

fn all_answers(word: &str) -> Vec<Answer> {
    use NoRerun::*;
    let mut answers = vec![
        Answer::Help,
        Answer::NoReports,
        Answer::Judged(Verdict::Unrelated),
        Answer::Typo { word: word.into(), nearest: Some(Name::Why) },
        Answer::Typo { word: word.into(), nearest: None },
        Answer::Off(Name::File),
        Answer::Refused { command: Name::Mute, needs: Needs::AuthorOrTriage },
        Answer::Refused { command: Name::Rerun, needs: Needs::AuthorOrWrite },
        Answer::NothingToCorrect,
        Answer::NoSuchIssue(999),
        Answer::Claimed,
        Answer::Filed { issue: 42, counts: true },
        Answer::Filed { issue: 42, counts: false },
        Answer::AlreadyTracked(42),
        Answer::NothingToFile,
        Answer::CannotFile,
        Answer::Muted,
        Answer::Outdated,
        Answer::TooMany,
    ];
    answers.extend(
        [NothingFailed, NotOpen, StillRunning, Related, Twice, NeedsUpdate, NoPermission, TooOld].map(Answer::Rerun),
    );
    answers
}

fn several_failures() -> [Judged; 2] {
    let link = Failure { kind: Kind::Link, name: "bin/toyc /b/bin/toyc".into(), ..Failure::default() };
    let flake = || ruling(test("Toy/race.ll", "error: lost a race"), Verdict::Unrelated, vec![seen(), tracked()]);
    let linux =
        vec![flake(), ruling(link, Verdict::Unclear, vec![]), ruling(carry(), Verdict::Related, vec![touches()])];
    [judged(premerge("Linux"), linux, &[]), judged(premerge("Windows"), vec![flake()], &[Gap::UnnamedFailures])]
}

#[test]
fn a_marker_is_found_again_only_at_the_very_start() {
    for marker in [
        Marker::Verdict(Stage::Premerge),
        Marker::Verdict(Stage::Merged),
        Marker::Correction(i64::MIN),
        Marker::Answer(u64::MAX),
        Marker::Filed { key: 5, asker: "old--name-".into() },
        Marker::Filed { key: 5, asker: "helper[bot]".into() },
    ] {
        assert_eq!(Marker::of(&format!("{marker}\r\ntext")), Some(marker.clone()));
        assert_eq!(Marker::of(&format!("> {marker}")), None);
        assert_eq!(Marker::of(&format!("text\n{marker}")), None);
    }
    assert_eq!(Marker::Filed { key: 1, asker: "a --> @b".into() }.to_string(), "<!-- alibi filed 1 a--b -->");
}
