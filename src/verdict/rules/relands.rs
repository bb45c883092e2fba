//! An earlier landing of this change failed the same way.

use super::witnesses::was_merged_as_tested;
use crate::incident::likeness::{Nature, nature};
use crate::incident::{Hit, Incident, IncidentKind, Streak};
use crate::verdict::evidence::{Evidence, Witness};
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let on_main = subject
        .incidents
        .iter()
        .flat_map(|incident| incident.streaks().map(move |streak| (incident, streak)));
    let on_main =
        on_main.filter_map(|(incident, streak)| began_with_a_landing(subject, incident, streak));
    let before_merge = subject.hits.iter().filter_map(|hit| failed_before_its_merge(subject, hit));
    Vec::from_iter(
        on_main.chain(before_merge).min_by_key(|finding| std::cmp::Reverse(finding.strength)),
    )
}

fn began_with_a_landing<'a>(
    subject: &Subject<'a>,
    incident: &Incident,
    streak: &Streak<'a>,
) -> Option<Finding> {
    let range = streak.range.as_ref()?;
    let landing = range.iter().find(|commit| subject.independence.is_earlier_landing(commit))?;
    let is_culprit = incident.culprit.is_some_and(|culprit| culprit.sha == landing.sha);
    let was_blamed =
        range.len() == 1 || incident.kind == IncidentKind::Break && incident.culprit.is_none();
    let is_proved = is_culprit && nature(subject.failure()) != Nature::MayBeMachine;
    let landing =
        Witness { pull_request: landing.change.number, ..subject.witness(&streak.failed[0]) };
    // If it was never proved, the landing may have met a flake or a sick machine.
    let strength = if is_proved { Strength::Strong } else { Strength::Fair };
    (is_culprit || was_blamed).then(|| Finding::against_it(strength, Evidence::Again { landing }))
}

fn failed_before_its_merge<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> Option<Finding> {
    let tested =
        subject.index.history.pulls.get(&hit.run.id).filter(|_| hit.likeness().is_some())?;
    let is_earlier = hit.run.id != subject.run().id
        && !hit.run.is_on_main()
        && hit.run.ended_at <= subject.alarm.at;
    let has_landed = was_merged_as_tested(hit.run, tested) && !tested.passed_on_rerun;
    let is_landing = is_earlier && has_landed && subject.independence.is_same_change(&tested.pull);
    is_landing.then(|| {
        Finding::against_it(Strength::Fair, Evidence::Again { landing: subject.witness(hit) })
    })
}
