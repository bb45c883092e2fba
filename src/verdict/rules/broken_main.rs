//! Main had the failure at the tested base, without this change. A colleague is named only if that
//! is proved.

use std::collections::BTreeSet;

use super::witnesses;
use crate::incident::likeness::says_why;
use crate::incident::summary::{CommitRef, Fixed, Range, RunRef};
use crate::incident::{Episode, Hit, Incident, IncidentKind, Likeness};
use crate::prose::systems::Systems;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let may_be_a_break =
        |incident: &&Incident| matches!(incident.kind, IncidentKind::Break | IncidentKind::Unknown);
    let incidents = subject.incidents.iter().filter(may_be_a_break);
    let episodes = incidents
        .flat_map(|incident| incident.episodes.iter().map(move |episode| (incident, episode)));
    let found = episodes.filter_map(|(incident, episode)| finding(subject, incident, episode));
    Vec::from_iter(found.max_by_key(|finding| finding.strength))
}

fn finding<'a>(
    subject: &Subject<'a>,
    incident: &Incident<'a>,
    episode: &Episode<'a>,
) -> Option<Finding> {
    let (index, ours) = (subject.index, subject.run());
    let builder = index.on_main(&ours.source);
    if !episode.has(ours.id)
        && !episode.coverage(index).includes(index.history.position(ours), &builder)
    {
        return None;
    }
    // A comment on a pull request that looks innocent points to a flake, which `witnesses` handles.
    let shows_a_break = |hit: &&Hit<'a>| {
        match hit.run.reported {
            Some(_) => incident.kind == IncidentKind::Break || witnesses::is_at_fault(subject, hit),
            // What fails in the merge queue may be the queued pull request's own, and never reach
            // main.
            None => hit.run.pull.is_none(),
        }
    };
    let is_comparable = |hit: &&Hit| {
        let is_same_error = hit.likeness() > Some(Likeness::Name) && says_why(subject.failure());
        // Buildbot comments only on a builder that was green just before, so there a name is not
        // enough.
        let is_same_system = !Systems::of(&ours.source).conflict(Systems::of(&hit.run.source));
        is_same_error || hit.run.source.builder() == builder || !ours.is_on_main() && is_same_system
    };
    let hits = episode
        .failed()
        .filter(|hit| subject.is_independent(hit.run))
        .filter(shows_a_break)
        .filter(is_comparable);
    let best = hits.min_by_key(|hit| {
        (std::cmp::Reverse(hit.found), hit.run.source.builder() != builder, hit.run.ended_at)
    })?;
    let likeness = best.likeness()?;

    let is_on_our_builder = best.run.source.builder() == builder;
    let is_same_failure = likeness == Likeness::NameAndSymptom;
    let is_certain =
        is_same_failure && (is_on_our_builder || says_why(subject.failure()) && !ours.is_on_main());
    let strength = if is_certain { Strength::Strong } else { Strength::Fair };

    let fixed = Fixed::of_break(index, episode).filter(|_| incident.kind == IncidentKind::Break);
    let victims = incident.on_pulls.iter().filter(|hit| hit.run.ended_at <= subject.alarm.at);
    let pull_requests = victims.filter_map(|hit| hit.run.pull).collect::<BTreeSet<_>>().len();
    let evidence =
        match incident.culprit.filter(|culprit| !subject.independence.is_our_commit(culprit)) {
            Some(culprit) => Evidence::BrokenOnMain {
                likeness,
                culprit: CommitRef::of(culprit),
                is_reverted: episode.revert().is_some() || culprit.change.reverted_at.is_some(),
                fixed,
                pull_requests,
            },
            None => Evidence::FailsOnMain {
                run: RunRef::of(best.run),
                range: Range::of(episode),
                likeness,
                fixed,
                pull_requests,
            },
        };
    Some(Finding::for_it(strength, evidence))
}
