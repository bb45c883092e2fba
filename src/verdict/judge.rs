//! Judges a whole report: which failures there are, what each one's verdict is, and what was not checked.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::decide::Court;
use super::issues::Trackers;
use super::site::Site;
use super::timeline::Timeline;
use super::witnesses::History;
use super::{Evidence, Facts, Gap, Judged, Judgement, Log, Ruling, Verdict};
use crate::limits;
use crate::profile::Profile;
use crate::report::{Agreement, Failure, Identity, Kind, Outcome, Report, Symptom};

pub fn judge(report: Report, facts: Facts, profile: &Profile) -> Judged {
    let judgement =
        if report.outcome == Outcome::Failed { judgement(&report, &facts, profile) } else { Judgement::default() };
    Judged { report, facts, judgement }
}

/// The verdict of one reply to several reports: the worst of theirs.
pub fn overall(judged: &[Judged]) -> Option<Verdict> {
    judged.iter().filter_map(|judged| judged.judgement.verdict).max()
}

/// The failures that turn a premerge job red. Those that the advisor explains do not.
pub fn blocking(judged: &[Judged]) -> impl Iterator<Item = &Ruling> {
    let is_explained = |ruling: &Ruling| ruling.evidence.iter().any(|it| matches!(it, Evidence::AlreadyFailing { .. }));
    judged.iter().flat_map(|judged| &judged.judgement.failures).filter(move |ruling| !is_explained(ruling))
}

fn judgement(report: &Report, facts: &Facts, profile: &Profile) -> Judgement {
    let change = Change::new(&facts.pull_request, profile);
    let timeline = Timeline::of(&report.source, facts);
    let court = Court {
        change: &change,
        history: History::new(&facts.history, &change, timeline, profile),
        trackers: Trackers::new(&facts.issues, &change, timeline),
        findings: &facts.findings,
    };
    let mut all = with_log(report, facts.findings.log.as_ref());
    let overflowed = all.len() > limits::FAILURES;
    all.truncate(limits::FAILURES);

    let (mut failures, mut unknown_place) = (Vec::new(), false);
    for (failure, from_log) in all {
        let site = Site::new(profile, &report.source, &failure);
        let (verdict, evidence) = court.decide(&site);
        unknown_place |= verdict == Verdict::Unclear && site.place.is_none() && failure.kind != Kind::Step;
        let (source, reproduce) = (site.test_file(), site.reproduce());
        failures.push(Ruling { verdict, issues: issues(&evidence), evidence, from_log, source, reproduce, failure });
    }

    let mut gaps = gaps(report, facts.findings.log.as_ref(), &failures);
    let worst = failures.iter().map(|ruling| ruling.verdict).max().unwrap_or(Verdict::Unclear);
    gaps.extend(overflowed.then_some(Gap::Cut));
    gaps.extend((worst == Verdict::Unclear && !change.is_complete()).then_some(Gap::FilesIncomplete));
    gaps.extend(unknown_place.then_some(Gap::UnknownPlace));
    gaps.sort();
    gaps.dedup();
    let verdict = if gaps.contains(&Gap::Cut) { worst.max(Verdict::Unclear) } else { worst };
    Judgement { verdict: Some(verdict), issues: best_issues(&failures), failures, gaps }
}

/// The report's failures, with what the full log adds to them, and then those that only the log shows.
fn with_log(report: &Report, log: Option<&Log>) -> Vec<(Failure, bool)> {
    let mut all: Vec<_> = report.failures.iter().map(|failure| (failure.clone(), false)).collect();
    let Some(Log::Read(scan)) = log else { return all };
    let told: Vec<_> = scan.failures.iter().filter(|logged| !is_bare(logged) || adds_a_step(logged, report)).collect();
    // A step that the report could say nothing about is explained by what failed in it.
    let explains = |logged: &Failure, step: &Failure| {
        !is_bare(logged) && (logged.steps.is_empty() || logged.steps.contains(&step.name) || step.name == "annotate")
    };
    all.retain(|(failure, _)| !is_bare(failure) || !told.iter().any(|logged| explains(logged, failure)));

    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for (at, (failure, _)) in all.iter().enumerate() {
        by_name.entry(failure.label()).or_default().push(at);
        by_name.entry(failure.name.clone()).or_default().push(at);
    }
    for logged in told {
        let name = if matches!(logged.identity, Identity::Shard { .. }) { logged.name.clone() } else { logged.label() };
        let agrees =
            |at: &usize| Symptom::compare(all[*at].0.symptom.as_ref(), logged.symptom.as_ref()) != Agreement::Conflict;
        match by_name.get(&name).into_iter().flatten().copied().find(agrees) {
            Some(at) => {
                let known = &mut all[at].0;
                if known.symptom.is_none() && (logged.symptom.is_some() || logged.output.len() > known.output.len()) {
                    *known = Failure {
                        name: known.name.clone(),
                        steps: known.steps.clone(),
                        advice: known.advice,
                        ..logged.clone()
                    };
                }
            }
            None => all.push((Failure { advice: None, ..logged.clone() }, true)),
        }
    }
    all
}

fn is_bare(failure: &Failure) -> bool {
    failure.kind == Kind::Step && failure.symptom.is_none()
}

/// Whether a step about which the log says nothing is more than the report's failures over again.
fn adds_a_step(step: &Failure, report: &Report) -> bool {
    let shown = |failure: &Failure| {
        failure.kind != Kind::Step && (!report.source.after_merge() || failure.steps.contains(&step.name))
    };
    !report.failures.iter().any(shown)
}

fn gaps(report: &Report, log: Option<&Log>, failures: &[Ruling]) -> Vec<Gap> {
    let scan = if let Some(Log::Read(scan)) = log { Some(scan) } else { None };
    let lists_tests = report.failures.iter().any(|failure| failure.kind == Kind::Test);
    let from_log = failures.iter().filter(|ruling| ruling.from_log).count();
    let gaps = [
        (Gap::Cut, report.cut || scan.is_some_and(|scan| scan.cut)),
        (Gap::NoDetails, failures.is_empty()),
        (Gap::UnnamedFailures, report.unnamed > from_log),
        (Gap::FirstFailureOnly, scan.is_none() && lists_tests && report.source.after_merge()),
        (Gap::MayHideBuildErrors, scan.is_none() && lists_tests && !report.source.after_merge()),
        (Gap::LogUnavailable, log == Some(&Log::Unavailable)),
        (Gap::LogGone, log == Some(&Log::Gone)),
    ];
    gaps.into_iter().filter(|(_, open)| *open).map(|(gap, _)| gap).collect()
}

fn issues(evidence: &[Evidence]) -> Vec<u64> {
    distinct(evidence.iter().filter_map(|evidence| match evidence {
        Evidence::Tracked { issue, .. } | Evidence::Linked { issue, .. } => Some(*issue),
        Evidence::Corrected { correction } => correction.issue,
        _ => None,
    }))
}

/// Each failure's best issue, and then the others.
fn best_issues(failures: &[Ruling]) -> Vec<u64> {
    let firsts = failures.iter().filter_map(|ruling| ruling.issues.first());
    distinct(firsts.chain(failures.iter().flat_map(|ruling| &ruling.issues)).copied())
}

fn distinct(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut known = HashSet::new();
    numbers.filter(|number| known.insert(*number)).collect()
}
