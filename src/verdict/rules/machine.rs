//! The machine is at fault: the log says so, or main failed there with the same error on other changes.

use std::collections::BTreeSet;

use crate::impact;
use crate::incident::IncidentKind;
use crate::incident::summary::RunRef;
use crate::model::Kind;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    in_the_log(subject).into_iter().chain(outage(subject)).collect()
}

fn in_the_log(subject: &Subject) -> Option<Finding> {
    let found = impact::machine_trouble(subject.change, &subject.site)?;
    let (trouble, line) = (found.phrase, found.line);
    Some(match found.is_hint {
        true => Finding::for_it(Strength::Nothing, Evidence::Hint { trouble, line }),
        false => Finding::for_it(Strength::Strong, Evidence::MachineTrouble { trouble, line }),
    })
}

fn outage(subject: &Subject) -> Option<Finding> {
    let incident = subject.incident().filter(|incident| incident.kind == IncidentKind::Outage)?;
    let on_main = incident
        .on_main()
        .map(|hit| hit.run)
        .filter(|run| run.reported.is_none() && subject.is_independent(run));
    let nearest = on_main.min_by_key(|run| {
        (run.ended_at > subject.alarm.at, subject.alarm.at.duration_since(run.ended_at).abs())
    })?;
    let workers: BTreeSet<_> = incident.on_main().map(|hit| &hit.run.worker).collect();
    let worker = nearest.worker.clone().filter(|_| workers.len() == 1);
    // A step that says nothing at all can die of anything.
    let failure = subject.failure();
    let has_an_error = failure.symptom.is_some() || failure.kind != Kind::Step;
    let strength = if has_an_error { Strength::Strong } else { Strength::Fair };
    Some(Finding::for_it(strength, Evidence::Outage { run: RunRef::of(nearest), worker }))
}
