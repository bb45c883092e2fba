//! Main's own runs, without this change, show that the failure comes and goes.

use crate::incident::likeness::{Nature, is_distinctive, nature, says_why};
use crate::incident::summary::{Rate, RunRef};
use crate::incident::{Cure, Frequency, Hit, IncidentKind, Likeness, Streak};
use crate::model::windows::{PLAUSIBLE_CHANCE, RUNS_TO_PROVE};
use crate::prose::systems::Systems;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    Vec::from_iter(finding(subject))
}

/// Whether the red builds of its episode have ended with no revert, and are no more than a known flake makes likely.
pub fn explains_its_episode(subject: &Subject) -> bool {
    let Some((incident, (episode, _))) = subject.incident().zip(subject.streak()) else {
        return false;
    };
    let has_ended = episode
        .streaks
        .iter()
        .all(|streak| matches!(streak.cure(), Some(Cure::Nothing | Cure::Perhaps)));
    if incident.kind != IncidentKind::Flake || !has_ended {
        return false;
    }
    let Some(Evidence::FlakyOnMain { rate, .. }) = finding(subject).map(|it| it.evidence) else {
        return false;
    };
    let usual_rate = rate.map_or(0.0, |rate| rate.share());
    let rate = usual_rate.max(Frequency::of(incident.streaks()).around(episode));
    rate.powi(episode.failed().count() as i32) >= PLAUSIBLE_CHANCE
}

fn finding(subject: &Subject) -> Option<Finding> {
    let (ours, failure) = (subject.run(), subject.failure());
    let builder = subject.index.on_main(&ours.source);
    let incident =
        subject.incidents.iter().find(|incident| incident.kind == IncidentKind::Flake)?;
    let is_comparable = |hit: &Hit| {
        let is_on_our_builder = || hit.run.source.builder() == builder;
        let is_same_system = || !Systems::of(&ours.source).conflict(Systems::of(&hit.run.source));
        match hit.likeness() {
            // Steps of one name do different things on different builders.
            _ if failure.test_path().is_none() => is_on_our_builder(),
            Some(Likeness::Name) => is_same_system() && !is_distinctive(failure),
            _ => true,
        }
    };
    let was_observed = |streak: &&Streak| streak.first().reported.is_none();
    let speaks_for_it = |streak: &&Streak| {
        subject.is_independent(streak.first()) && is_comparable(&streak.failed[0])
    };
    let streaks: Vec<_> = incident.streaks().filter(was_observed).filter(speaks_for_it).collect();
    let was_not_reverted = |streak: &&&Streak| matches!(streak.cure(), Some(Cure::Perhaps));
    let comes_and_goes = streaks.iter().any(|streak| streak.went_away_by_itself())
        || streaks.iter().filter(was_not_reverted).count() >= RUNS_TO_PROVE - 1;
    if !comes_and_goes || nature(failure) == Nature::MayBeMachine {
        return None;
    }

    let hits = || streaks.iter().flat_map(|streak| &streak.failed);
    let likeness = hits().filter_map(Hit::likeness).max()?;
    let alike =
        streaks.iter().filter(|streak| streak.failed[0].likeness() == Some(likeness)).count();
    let is_certain = likeness == Likeness::NameAndSymptom && (says_why(failure) || alike > 1);
    let first = RunRef::of(hits().map(|hit| hit.run).min_by_key(|run| run.ended_at)?);
    let rate = Rate::on(subject.index, &builder, hits().map(|hit| hit.run));
    let strength = if is_certain { Strength::Strong } else { Strength::Fair };
    Some(
        Finding::for_it(strength, Evidence::FlakyOnMain { first, rate, likeness }).of_a_flake(true),
    )
}
