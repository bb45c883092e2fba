//! After the merge, what the builder did next: it stayed red, it passed again, or the failure came back.

use super::flaky_main;
use crate::incident::likeness::{Nature, nature, says_why};
use crate::incident::summary::{CommitRef, Fixed};
use crate::incident::{Cure, End, Episode, Incident, IncidentKind, Streak};
use crate::model::Run;
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::verdict::evidence::{Discount, Evidence};
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let Some((incident, (episode, streak))) = subject.incident().zip(subject.streak()) else {
        return Vec::new();
    };
    // If the builder was red before this change, what it did later says nothing of the change.
    if streak.first().id != subject.run().id
        && incident.culprit.is_none_or(|it| !subject.independence.is_our_commit(it))
    {
        return Vec::new();
    }
    let passed = passed(subject, incident, streak);
    let passed_again = passed.as_ref().is_some_and(|finding| finding.strength >= Strength::Fair);
    let against = if passed_again {
        came_back(incident, streak)
    } else {
        stayed_red(subject, incident, episode, streak)
    };
    against.into_iter().chain(passed.or_else(|| seen_once(subject, episode, streak))).collect()
}

/// The builder's next run will tell, so there is no need to blame on a guess.
fn seen_once(subject: &Subject, episode: &Episode, streak: &Streak) -> Option<Finding> {
    let is_watched = streak.last_pass.is_some();
    let is_vague = nature(subject.failure()) == Nature::MayFlake && !says_why(subject.failure());
    let is_open = matches!(streak.end, End::Open);
    (is_watched && is_vague && is_open && episode.failed().count() == 1)
        .then(|| Finding::for_it(Strength::Weak, Evidence::SeenOnce))
}

fn number(run: &Run) -> u64 {
    run.source.build().map(|build| build.number).or(run.job.map(|job| job.id)).unwrap_or_default()
}

fn stayed_red(
    subject: &Subject,
    incident: &Incident,
    episode: &Episode,
    streak: &Streak,
) -> Option<Finding> {
    if let Some(culprit) =
        incident.culprit.filter(|culprit| subject.independence.is_our_commit(culprit))
    {
        let (commit, fixed) = (CommitRef::of(culprit), Fixed::of_break(subject.index, episode));
        return Some(Finding::against_it(
            Strength::Strong,
            Evidence::Culprit { commit, runs: episode.failed().count(), fixed },
        ));
    }
    let build = number(streak.failed.get(1)?.run);
    let is_only_commit = episode.range().is_some_and(
        |range| matches!(range[..], [only] if subject.independence.is_our_commit(only)),
    );
    let is_break = incident.kind == IncidentKind::Break;
    let strength = if is_break && is_only_commit { Strength::Strong } else { Strength::Fair };
    let mut finding = Finding::against_it(strength, Evidence::StaysRed { build });
    let is_anothers = incident.culprit.is_some();
    if is_anothers || !is_break && nature(subject.failure()) == Nature::MayBeMachine {
        finding.lower(Strength::Nothing, Discount::MayBeBaseOrMachine);
    } else if flaky_main::explains_its_episode(subject) {
        finding.lower(Strength::Nothing, Discount::KnownBefore);
    }
    Some(finding)
}

fn passed(subject: &Subject, incident: &Incident, streak: &Streak) -> Option<Finding> {
    let End::Passed { run, cure } = streak.end else { return None };
    let build = number(run);
    let can_go_by_itself = match nature(subject.failure()) {
        Nature::MayFlake => true,
        Nature::MayBeMachine => incident.kind == IncidentKind::Outage,
        Nature::Deterministic => false,
    };
    let excuses_nothing =
        |why| Some(Finding::for_it(Strength::Nothing, Evidence::PassedLater { build, why }));
    match cure {
        _ if incident.culprit.is_some() => None,
        _ if !can_go_by_itself => excuses_nothing(Discount::BuildError),
        Cure::Nothing if incident.kind != IncidentKind::Break => {
            Some(Finding::for_it(Strength::Fair, Evidence::PassedAgain { build }))
        }
        // One red build and no revert may as well be a flake.
        Cure::Perhaps | Cure::Unknown
            if incident.kind != IncidentKind::Break && streak.failed.len() == 1 =>
        {
            Some(Finding::for_it(
                Strength::Weak,
                Evidence::PassedLater { build, why: Discount::MayBeFixed },
            ))
        }
        _ => excuses_nothing(Discount::MayBeFixed),
    }
}

/// A change can bring a flake with it. One that is back so soon would have shown before, had it been there.
fn came_back(incident: &Incident, streak: &Streak) -> Option<Finding> {
    let is_later = |later: &&Streak| {
        later.builder == streak.builder && later.first().started_at > streak.last().started_at
    };
    let build = number(incident.streaks().find(is_later)?.first());
    let is_soon = build.saturating_sub(number(streak.last())) <= BUILDS_TO_COME_BACK;
    let was_watched_before = streak.last_pass.is_some();
    let is_suspicious = incident.kind != IncidentKind::Outage && (is_soon || !was_watched_before);
    is_suspicious.then(|| Finding::against_it(Strength::Fair, Evidence::CameBack { build }))
}
