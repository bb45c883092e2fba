//! The machine is at fault: the log says so, or it fails with the same error on other changes.

use std::collections::BTreeSet;

use crate::impact;
use crate::incident::summary::RunRef;
use crate::incident::{IncidentKind, trees};
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    [in_the_log(subject), leftover(subject), outage(subject)].into_iter().flatten().collect()
}

fn in_the_log(subject: &Subject) -> Option<Finding> {
    let found = impact::machine_trouble(subject.change, &subject.site)?;
    let (trouble, line) = (found.phrase, found.line);
    Some(match found.is_hint {
        true => Fact::Note.shown_by(Evidence::Hint { trouble, line }),
        false => Fact::Machine.shown_by(Evidence::MachineTrouble { trouble, line }),
    })
}

/// Buildbot builds in the folder of the build before.
fn leftover(subject: &Subject) -> Option<Finding> {
    let line = impact::stale_output(subject.failure())?.to_owned();
    let trouble = "an earlier build left files where the test writes".to_owned();
    let finding = Fact::StaleBuild.shown_by(Evidence::MachineTrouble { trouble, line });
    subject.run().source.is_buildbot().then_some(finding)
}

/// One tree of main may have been at fault itself, and the judged run is never the second.
fn outage(subject: &Subject) -> Option<Finding> {
    let incident = subject.incident().filter(|incident| incident.kind == IncidentKind::Outage)?;
    let on_main = || {
        let runs = incident.on_main().map(|hit| hit.run);
        runs.filter(|run| run.is_watched() && subject.is_independent(run))
    };
    let at = subject.alarm.at;
    let nearest =
        on_main().min_by_key(|run| (run.ended_at > at, at.duration_since(run.ended_at).abs()))?;
    let workers = BTreeSet::from_iter(incident.on_main().map(|hit| &hit.run.worker));
    let worker = nearest.worker.clone().filter(|_| workers.len() == 1);
    let evidence = Evidence::Outage { run: RunRef::of(nearest), worker };
    (trees(on_main()) > 1).then(|| Fact::Machine.shown_by(evidence))
}
