//! Whether the tested base fails the same way. A colleague is named only if that is proved.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::suspicion::is_at_fault;
use crate::incident::likeness::says_why;
use crate::incident::summary::{CommitRef, Fixed, Range, RunRef};
use crate::incident::{Cause, Episode, Hit, Incident, IncidentKind, Likeness, known_trouble};
use crate::model::{LogState, Run, Source};
use crate::prose::systems::Systems;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::{Subject, builders_of};

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let ours = subject.run();
    let mut found = Vec::new();
    // A full disk on main is no fault of the base, and no update of the branch cures it.
    let is_of_the_base = |incident: &&Incident| match incident.kind {
        IncidentKind::Flake => false,
        IncidentKind::Outage => known_trouble(&subject.site).is_none(),
        _ => true,
    };
    for incident in subject.incidents.iter().filter(is_of_the_base) {
        let is_at_base = |it: &&Episode| it.has(ours.id) || it.covers(subject.index, ours);
        let episodes = incident.episodes.iter().filter(is_at_base);
        found.extend(episodes.filter_map(|episode| finding(subject, incident, episode)));
    }
    Vec::from_iter(found.into_iter().min_by_key(|finding| finding.fact))
}

fn finding<'a>(
    subject: &Subject<'a>,
    incident: &Incident<'a>,
    episode: &Episode<'a>,
) -> Option<Finding> {
    let (ours, builder) = (subject.run(), subject.builder_on_main());
    let shows_a_break = |hit: &&Hit<'a>| match hit.run.reported {
        // A comment on a pull request that looks innocent points to a flake.
        Some(_) => incident.kind == IncidentKind::Break || is_at_fault(subject, hit),
        // What fails in the merge queue may be the queued change's own, and never reach main.
        None => hit.run.pull.is_none(),
    };
    let says_why = says_why(subject.failure());
    let is_comparable = |hit: &&Hit| {
        let is_same_error = hit.likeness() > Some(Likeness::Name) && says_why;
        // Buildbot comments only on a builder that was green just before, so there a name is too
        // little.
        let is_same_system = || !Systems::of(&ours.source).conflict(Systems::of(&hit.run.source));
        is_same_error
            || hit.run.source.builder() == builder
            || !ours.is_on_main() && is_same_system()
    };
    let hits = episode.failed().filter(|hit| subject.is_independent(hit.run));
    let best = hits.filter(shows_a_break).filter(is_comparable).min_by_key(|hit| {
        (hit.run.source.builder() != builder, Reverse(hit.found), hit.run.ended_at)
    })?;
    Some(weigh(subject, episode, best)?.shown_by(evidence(subject, incident, episode, best)?))
}

/// The same job on main speaks first, then its siblings in the matrix, then other builders.
fn weigh(subject: &Subject, episode: &Episode, best: &Hit) -> Option<Fact> {
    let ours = subject.run();
    let is_same_job = best.run.source.builder() == subject.builder_on_main();
    let is_same_error = best.likeness() > Some(Likeness::Name);
    let siblings = episode.streaks.iter().filter(|it| are_siblings(it.first(), ours)).count();
    let is_contradicted = !is_same_job && siblings < 2 && subject.green_base().is_some();
    let fails_more_widely = !ours.is_on_main()
        && builders_of(&subject.own_failures()).len() > 2 * episode.streaks.len() + 1;
    let speaks_for_this_job = is_same_job || says_why(subject.failure()) && !ours.is_on_main();
    if is_contradicted && siblings == 0 {
        // Another workflow may have other dependencies.
        None
    } else if fails_more_widely || has_unknown_base(ours) {
        Some(Fact::OthersFailToo)
    } else if is_same_error && speaks_for_this_job && !is_contradicted {
        Some(Fact::BrokenBase)
    } else {
        Some(Fact::SeenBefore)
    }
}

/// Only the time of day places such a run on main, and it may have tested a much older tree. The
/// context of `triage` states that time itself.
fn has_unknown_base(run: &Run) -> bool {
    let is_of_ci = run.job.is_some() || run.source.is_buildbot() || run.log == LogState::Gone;
    is_of_ci && !run.is_on_main() && run.main_commit().is_none()
}

fn are_siblings(one: &Run, other: &Run) -> bool {
    match (&one.source, &other.source) {
        (Source::Job { workflow, .. }, Source::Job { workflow: theirs, .. }) => workflow == theirs,
        _ => false,
    }
}

fn evidence(
    subject: &Subject,
    incident: &Incident,
    episode: &Episode,
    best: &Hit,
) -> Option<Evidence> {
    let likeness = best.likeness()?;
    let fixed = Fixed::of_break(subject.index, episode);
    let fixed = fixed.filter(|_| incident.kind == IncidentKind::Break);
    let victims = incident.on_pulls.iter().filter(|hit| hit.run.ended_at <= subject.alarm.at);
    let pull_requests = BTreeSet::from_iter(victims.filter_map(|hit| hit.run.pull)).len();
    if let Some(culprit) = incident.culprit().filter(|it| !subject.independence.is_our_commit(it)) {
        let is_reverted = episode.revert().is_some() || culprit.change.reverted_at.is_some();
        let culprit = CommitRef::of(culprit);
        return Some(Evidence::BrokenOnMain {
            is_reverted,
            likeness,
            culprit,
            fixed,
            pull_requests,
        });
    }
    let (run, is_outside) = (RunRef::of(best.run), matches!(incident.cause, Some(Cause::Outside)));
    let range = Range::of(episode).filter(|_| !is_outside);
    Some(Evidence::FailsOnMain { run, range, is_outside, likeness, fixed, pull_requests })
}
