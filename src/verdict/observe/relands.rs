//! An earlier landing of this change failed the same way.

use super::suspicion::was_merged_as_tested;
use crate::incident::likeness::{Nature, nature};
use crate::incident::{Hit, Incident, IncidentKind, Streak};
use crate::verdict::evidence::{Evidence, Witness};
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let on_main = subject.incidents.iter().flat_map(|incident| {
        incident.streaks().filter_map(|streak| began_with_a_landing(subject, incident, streak))
    });
    let before_merge = subject.hits.iter().filter_map(|hit| failed_before_its_merge(subject, hit));
    Vec::from_iter(on_main.chain(before_merge).min_by_key(|finding| finding.fact))
}

fn began_with_a_landing<'a>(
    subject: &Subject<'a>,
    incident: &Incident,
    streak: &Streak<'a>,
) -> Option<Finding> {
    let range = streak.range.as_ref()?;
    let landing = range.iter().find(|commit| subject.independence.is_earlier_landing(commit))?;
    let is_culprit = incident.culprit().is_some_and(|culprit| culprit.sha == landing.sha);
    let is_suspect =
        range.len() == 1 || incident.kind == IncidentKind::Break && incident.cause.is_none();
    // If it was never proved, the landing may have met a flake or a sick machine.
    let is_proved = is_culprit && nature(subject.failure()) != Nature::MayBeMachine;
    let fact = if is_proved { Fact::Culprit } else { Fact::EarlierLanding };
    let landing =
        Witness { pull_request: landing.change.number, ..subject.witness(&streak.failed[0]) };
    (is_culprit || is_suspect).then(|| fact.shown_by(Evidence::Again { landing }))
}

fn failed_before_its_merge<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> Option<Finding> {
    let tested =
        subject.index.history.pulls.get(&hit.run.id).filter(|_| hit.likeness().is_some())?;
    let is_earlier = hit.run.id != subject.run().id
        && !hit.run.is_on_main()
        && hit.run.ended_at <= subject.alarm.at;
    let has_landed = was_merged_as_tested(hit.run, tested) && !tested.passed_on_rerun;
    let is_landing = is_earlier && has_landed && subject.independence.is_same_change(&tested.pull);
    let evidence = || Evidence::Again { landing: subject.witness(hit) };
    is_landing.then(|| Fact::EarlierLanding.shown_by(evidence()))
}
