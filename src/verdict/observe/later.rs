//! What became of the tested change: it passed, it came back, or main proved it the culprit.

use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::{CommitRef, Fixed, RunRef};
use crate::incident::{Cure, End, Episode, Incident, IncidentKind, Streak};
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::model::{Role, Run, RunResult};
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    // A rule about the pull request passes once it is met, and so has no flakes.
    if subject.tested.passed_on_rerun && subject.run().role != Role::Rule {
        findings.push(Fact::Passed.shown_by(Evidence::PassedOnRerun));
    }
    if let Some(run) = passed_on_main(subject) {
        findings.push(Fact::Passed.shown_by(Evidence::PassedOnMain { run: RunRef::of(run) }));
    }
    let Some((incident, (episode, streak))) = subject.incident().zip(subject.streak()) else {
        return findings;
    };
    if let Some(culprit) = incident.culprit() {
        let (commit, runs) = (CommitRef::of(culprit), episode.failed().count());
        let fixed = Fixed::of_break(subject.index, episode);
        let is_ours = subject.independence.is_our_commit(culprit);
        let evidence = Evidence::Culprit { commit, runs, fixed };
        findings.extend(is_ours.then(|| Fact::Culprit.shown_by(evidence)));
    // If the builder was red before this change, what it did later says nothing of the change.
    } else if streak.first().id == subject.run().id {
        findings.extend(next_pass(subject, incident, streak));
        findings.extend(came_back(subject, incident, streak));
    }
    findings
}

/// Main's pass of this pull request's own commit, which no fix can have come before.
fn passed_on_main<'a>(subject: &Subject<'a>) -> Option<&'a Run> {
    let is_merged_as_tested = !subject.run().is_on_main() && !subject.pull().pushed_since;
    let commit = subject.independence.commit.filter(|_| is_merged_as_tested)?;
    // A step that hung may do what main's does not, such as fetch the pull request.
    if nature(subject.failure()) == Nature::MayFlake && subject.failure().test_path().is_none() {
        return None;
    }
    let mut runs = subject.index.runs_of(&subject.builder_on_main()).iter().copied();
    runs.find(|run| run.main_commit() == Some(&commit.sha) && run.result != RunResult::Void)
        .filter(|run| run.got_through(&subject.failure().steps))
}

fn next_pass(subject: &Subject, incident: &Incident, streak: &Streak) -> Option<Finding> {
    let End::Passed { run, cure } = streak.end else { return None };
    let can_go_by_itself = match nature(subject.failure()) {
        Nature::MayFlake => incident.kind != IncidentKind::Break,
        Nature::MayBeMachine => incident.kind == IncidentKind::Outage,
        Nature::Deterministic => false,
    };
    let run = RunRef::of(run);
    Some(match cure {
        Cure::Nothing if can_go_by_itself => Fact::Passed.shown_by(Evidence::PassedAgain { run }),
        // One red build and no revert may as well be a flake.
        Cure::Perhaps | Cure::Unknown if can_go_by_itself && streak.failed.len() == 1 => {
            Fact::MayBeFlake.shown_by(Evidence::PassedLater { run })
        }
        _ => Fact::Note.shown_by(Evidence::PassedLater { run }),
    })
}

/// A change can bring a flake with it. One that is back so soon would have shown before.
fn came_back(subject: &Subject, incident: &Incident, streak: &Streak) -> Option<Finding> {
    if incident.kind == IncidentKind::Outage || !streak.went_away_by_itself() {
        return None;
    }
    let runs = || subject.incidents.iter().flat_map(Incident::on_main).map(|hit| hit.run);
    if runs().any(|run| run.is_watched() && subject.is_independent(run)) {
        return None;
    }
    let ended = streak.last().started_at;
    let next = runs().filter(|run| run.started_at > ended).min_by_key(|run| run.started_at)?;
    let runs_between = subject.index.runs_between(&streak.builder, ended, next.started_at);
    let is_soon = runs_between <= BUILDS_TO_COME_BACK as f64;
    let was_watched_before = streak.last_pass.is_some();
    let evidence = Evidence::CameBack { run: RunRef::of(next) };
    (is_soon || !was_watched_before).then(|| Fact::CameBack.shown_by(evidence))
}

/// How main recovered from the failure, if it has not failed that way since. One red build is too
/// little to call a break, and its author still should not be asked for a fix that has landed.
pub fn recovery(subject: &Subject, findings: &[Finding]) -> Option<Fixed> {
    let on_main = findings.iter().find_map(|finding| match &finding.evidence {
        Evidence::FailsOnMain { run, .. } => Some(run),
        _ => None,
    });
    let is_the_one = |episode: &&Episode| match on_main {
        Some(cited) => {
            episode.failed().any(|hit| hit.run.source == cited.source && hit.run.job == cited.job)
        }
        None => episode.has(subject.run().id),
    };
    let (incident, episode) =
        subject.incidents.iter().find_map(|it| Some((it, it.episodes.iter().find(is_the_one)?)))?;
    let mut fixed = Fixed::of_break(subject.index, episode)?;
    // Without a break, the commit that the builder passed with may have nothing to do with it.
    fixed.by.take_if(|_| incident.kind != IncidentKind::Break && !fixed.is_revert);
    incident.on_main().all(|hit| hit.run.ended_at <= fixed.green.at).then_some(fixed)
}
