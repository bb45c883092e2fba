//! Fixtures for the tests of replies. Verdicts are set by hand here, so that wording is tested
//! apart from the rules.

mod inertness;
mod rendering;
mod wording;

use super::*;
use crate::command::Name;
use crate::impact::{Distance, Nearness, Touch};
use crate::incident::summary::{CommitRef, Fixed, Range, Rate, RunRef, Summary};
use crate::incident::{IncidentId, IncidentKind, Likeness};
use crate::model::{
    Advice, BuildLink, ChangedPackage, Class, Correction, Failure, Identity, Kind, OccurrenceId,
    Run, Source, Symptom, Tree,
};
use crate::verdict::{
    AlarmVerdict, Evidence, Fact, FailureVerdict, Finding, Gap, OnlyLinked, Verdict, Witness,
};

const GAPS: [Gap; 15] = {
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
        FilesUnavailable,
        JobsUnavailable,
        JobsRunning,
        MainUnread,
        UnknownPlace,
        ChecksForbidden,
        OtherWorkflowsFailed,
    ]
};

fn day() -> jiff::Timestamp {
    "2030-05-06T07:08:09Z".parse().unwrap()
}

fn context() -> Context {
    Context { repository: Some("acme/toy".into()), can_rerun: true, ..Context::default() }
}

fn builder_at(name: &str, site: &str) -> Source {
    Source::Buildbot {
        builder: name.into(),
        build: Some(BuildLink { site: site.into(), builder_id: 7, number: 80 }),
    }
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
        symptom: Some(Symptom {
            class: Class::Expectation,
            line: line.into(),
            text: line.into(),
            distinctive: false,
            context: None,
            place: None,
        }),
        output: format!("Exit Code: 1\n{line}\n"),
        ..Failure::default()
    }
}

fn carry() -> Failure {
    test(
        "Toy/carry.ll",
        "carry.ll:9:10: error: CHECK: expected string not found in input\n; CHECK: addc r1, r2",
    )
}

/// The evidence with the fact that it usually shows.
fn finding(evidence: Evidence) -> Finding {
    use Evidence::*;
    let fact = match evidence {
        Claimed { .. } | Linked { .. } | PassedLater { .. } | Hint { .. } => Fact::Note,
        AlsoFailed { .. } => Fact::OthersFailToo,
        PassedBefore { .. } => Fact::BaseNotBuilt,
        ChangedPackages { .. } => Fact::ChangedPackage,
        Near { .. } => Fact::Near,
        PassesAtBase { .. } => Fact::GreenBase,
        Touches { .. } => Fact::Edits,
        Again { .. } | Culprit { .. } => Fact::Culprit,
        FailsOnSeveralJobs { .. } | FailedOnRerun | StaysRed { .. } => Fact::FailsAgain,
        CameBack { .. } => Fact::CameBack,
        BrokenOnMain { .. } | FailsOnMain { .. } => Fact::BrokenBase,
        _ => Fact::KnownFlake,
    };
    fact.shown_by(evidence)
}

fn ruling(failure: Failure, verdict: Verdict, evidence: Vec<Evidence>) -> FailureVerdict {
    let findings: Vec<_> = evidence.into_iter().map(finding).collect();
    let reproduce = failure.test_path().map(|(_, path)| {
        vec!["build/bin/llvm-lit".into(), "-v".into(), format!("llvm/test/{path}")]
    });
    FailureVerdict {
        id: OccurrenceId::new(&Source::Other, &failure, 0),
        issues: findings.iter().filter_map(Finding::issue).collect(),
        rule: "some_rule",
        incident: None,
        tracker: None,
        green_again: None,
        from_log: false,
        source: None,
        failure,
        verdict,
        findings,
        reproduce,
    }
}

fn judged(source: Source, failures: Vec<FailureVerdict>, gaps: &[Gap]) -> AlarmVerdict {
    let tree = if source.is_buildbot() { Tree::Main { commit: None } } else { Tree::default() };
    AlarmVerdict {
        run: Run { source, tree, pull: Some(100), ..Run::default() },
        at: day(),
        verdict: failures.iter().map(|ruling| ruling.verdict).max().unwrap_or(Verdict::Unclear),
        is_withheld: false,
        issues: Vec::new(),
        gaps: gaps.into(),
        passed_on_rerun: false,
        has_run_again: false,
        watching: false,
        was_merged: false,
        was_reverted: false,
        failures,
    }
}

fn build_of(name: &str) -> RunRef {
    RunRef { source: builder(name), job: None, line: None, at: day() }
}

fn commit(number: u64) -> CommitRef {
    CommitRef {
        sha: Some("0123456789abcdef".into()),
        pull_request: Some(number),
        title: "Carry the one".into(),
    }
}

fn package(text: &str) -> ChangedPackage {
    ChangedPackage { name: text.into(), from: format!("1.{text}"), to: format!("2.{text}") }
}

fn later_build(number: u64) -> RunRef {
    let mut run = build_of("toy-linux");
    if let Source::Buildbot { build: Some(build), .. } = &mut run.source {
        build.number = number;
    }
    run
}

fn mended(is_revert: bool) -> Fixed {
    Fixed { green: build_of("toy-linux"), by: Some(commit(97)), is_revert }
}

fn broken(is_reverted: bool, fixed: Option<Fixed>) -> Evidence {
    Evidence::BrokenOnMain {
        is_reverted,
        likeness: Likeness::NameAndSymptom,
        culprit: commit(91),
        fixed,
        pull_requests: 30,
    }
}

/// With `text` wherever outside text can stand.
fn incident(kind: IncidentKind, failure: &Failure, text: &str) -> Summary {
    Summary {
        id: IncidentId(1),
        kind,
        failures: [failure.name.clone()].into(),
        example: failure.clone(),
        latest: build_of(text),
        trouble: None,
        builders: [text.to_owned()].into(),
        workers: [text.to_owned()].into(),
        pulls: (70..100).collect(),
        runs_on_main: 7,
        first_seen: day() - crate::clock::days(20),
        last_seen: day(),
        quiet_at: day(),
        fixed: (kind == IncidentKind::Break).then(|| mended(true)),
        culprit: (kind == IncidentKind::Break).then(|| commit(91)),
        is_outside: kind == IncidentKind::Unknown,
        packages: vec![package(text)],
        range: None,
        is_still_red: false,
        rate: (kind == IncidentKind::Flake).then(|| Rate {
            builder: text.into(),
            failed: 7,
            runs: 412,
        }),
        issue: None,
    }
}

fn filed(judged: &AlarmVerdict, incident: &Summary, asker: &str) -> crate::model::IssueText {
    let FailureVerdict { failure, reproduce, .. } = &judged.failures[0];
    let (run, reproduce, incident, asker) =
        (&judged.run, reproduce.clone(), Some(incident), Some(asker));
    issue(&Draft { run, failure, reproduce, incident, others: &[], asker }, &context())
}

fn all_misses(text: &str) -> [Miss; 6] {
    use Miss::*;
    [
        NamesNothing,
        PinRefused,
        PinUntrusted,
        OtherError(text.into()),
        TooLoose(text.into()),
        NotSeen,
    ]
}

fn one(source: Source, verdict: Verdict, evidence: Vec<Evidence>) -> [AlarmVerdict; 1] {
    [judged(source, vec![ruling(carry(), verdict, evidence)], &[])]
}

fn witness(number: u64) -> Witness {
    Witness {
        pull_request: Some(number),
        comment_id: Some(number * 10),
        passed_on_rerun: false,
        cleared_by: None,
    }
}

fn tracked() -> Evidence {
    Evidence::Tracked { issue: 42, open: true, likeness: Likeness::NameAndSymptom }
}

fn seen() -> Evidence {
    let witnesses = vec![witness(91), witness(95)];
    Evidence::SeenElsewhere { witnesses, likeness: Likeness::NameAndSymptom, pull_requests: 30 }
}

fn touches() -> Evidence {
    Evidence::Touches { file: "llvm/test/Toy/carry.ll".into(), what: Touch::Test }
}

/// One of each kind, with `text` wherever outside text can stand.
fn all_evidence(text: &str) -> Vec<Evidence> {
    let text = || text.to_owned();
    let other = || Witness { cleared_by: Some(text()), ..witness(91) };
    let word = |triager| Correction {
        by: text(),
        at: None,
        related: false,
        triager,
        issue: Some(42),
        reason: text(),
        comment_id: None,
        ..Correction::default()
    };
    let (run, likeness) = (|| build_of(&text()), Likeness::NameAndSymptom);
    let range = Range { good: "0a".into(), bad: "0b".into(), commits: 4 };
    vec![
        Evidence::OutOfReach {
            changed: vec![text(), text()],
            place: text(),
            why: Distance::OtherTests,
        },
        Evidence::SeenElsewhere {
            witnesses: vec![other(), witness(95)],
            likeness: Likeness::Name,
            pull_requests: 2,
        },
        broken(true, None),
        Evidence::FlakyOnMain {
            first: run(),
            times: 7,
            rate: Some(Rate { builder: text(), failed: 7, runs: 412 }),
            likeness,
        },
        Evidence::FailsOnMain {
            run: run(),
            range: Some(range),
            is_outside: false,
            likeness,
            fixed: None,
            pull_requests: 1,
        },
        Evidence::Outage { run: run(), worker: Some(text()) },
        Evidence::PassedOnMain { run: run() },
        Evidence::FailedOnRerun,
        Evidence::PassesAtBase { run: run() },
        Evidence::PassedBefore { run: run() },
        Evidence::ChangedPackages { packages: vec![package(&text())] },
        Evidence::Culprit { commit: commit(100), runs: 3, fixed: Some(mended(false)) },
        Evidence::Tracked { issue: 42, open: false, likeness: Likeness::Family },
        Evidence::AlreadyFailing { advice: Advice::Flaky },
        Evidence::MachineTrouble { trouble: text(), line: text() },
        Evidence::PassedAgain { run: later_build(81) },
        Evidence::PassedOnRerun,
        Evidence::Touches { file: text(), what: Touch::Symbol(text()) },
        Evidence::Again { landing: other() },
        Evidence::Near { file: text(), how: Nearness::Component(text()) },
        Evidence::Near { file: text(), how: Nearness::Crashed(text()) },
        Evidence::FailsOnSeveralJobs { builders: [text(), text()].into() },
        Evidence::StaysRed { run: later_build(82) },
        Evidence::CameBack { run: later_build(85) },
        Evidence::Corrected { correction: word(true) },
        Evidence::Claimed { correction: word(false) },
        Evidence::Linked { issue: 43, open: true, why: OnlyLinked::TooLate },
        Evidence::AlsoFailed { witness: other() },
        Evidence::PassedLater { run: later_build(81) },
        Evidence::Hint { trouble: text(), line: text() },
    ]
}

fn all_answers(word: &str) -> Vec<Answer> {
    use NoRerun::*;
    let mut answers = vec![
        Answer::Help(Some("https://ci.example/help".into())),
        Answer::Reland(Vec::from(
            [Retest::Passed(build_of(word)), Retest::Failed(build_of(word)), Retest::NotRun].map(
                |retest| Broke {
                    landing: 91,
                    run: build_of(word),
                    failures: [word.to_owned()].into(),
                    retest,
                },
            ),
        )),
        Answer::NotOnIssues(Name::Rerun),
        Answer::NoSuchFailure { word: word.into(), meant: word.into() },
        Answer::ClearedAll(vec![Covered {
            failure: word.into(),
            source: builder(word),
            was_related: true,
        }]),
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
        [
            NothingFailed,
            NotOpen,
            StillRunning,
            Related,
            Twice,
            NeedsUpdate,
            NeedsUpdateNow,
            NoPermission,
            TooOld,
            NotFailed,
            MainNeedsWrite,
            NotRunOnMain,
            NotAllowedOnMain,
            AskedBefore,
        ]
        .map(Answer::Rerun),
    );
    answers
}

fn several_failures() -> [AlarmVerdict; 2] {
    let link =
        Failure { kind: Kind::Link, name: "bin/toyc /b/bin/toyc".into(), ..Failure::default() };
    let flake = || {
        ruling(
            test("Toy/race.ll", "error: lost a race"),
            Verdict::Unrelated,
            vec![seen(), tracked()],
        )
    };
    let linux = vec![
        flake(),
        ruling(link, Verdict::Unclear, vec![]),
        ruling(carry(), Verdict::Related, vec![touches()]),
    ];
    [
        judged(premerge("Linux"), linux, &[]),
        judged(premerge("Windows"), vec![flake()], &[Gap::UnnamedFailures]),
    ]
}

#[test]
fn a_marker_is_found_again_only_at_the_very_start() {
    for marker in [
        Marker::Verdict(Stage::Premerge),
        Marker::Verdict(Stage::Merged),
        Marker::Correction(i64::MIN),
        Marker::Answer(u64::MAX),
        Marker::MainFixed(-1),
        Marker::Matches,
        Marker::CameBack(1),
        Marker::GoneQuiet,
        Marker::Filed { key: 5, asker: "old--name-".into() },
        Marker::Filed { key: 5, asker: "helper[bot]".into() },
    ] {
        assert_eq!(Marker::of(&format!("{marker}\r\ntext")), Some(marker.clone()));
        assert_eq!(Marker::of(&format!("> {marker}")), None);
        assert_eq!(Marker::of(&format!("text\n{marker}")), None);
    }
    assert_eq!(
        Marker::Filed { key: 1, asker: "a --> @b".into() }.to_string(),
        "<!-- alibi filed 1 a--b -->"
    );
}
