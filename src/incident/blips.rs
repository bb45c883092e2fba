//! Finds the times of a flake that can be kept as a [`Blip`].

use jiff::Timestamp;

use super::likeness::{Nature, nature};
use super::{Cure, End, Episode, Incident, IncidentKind, Index, keys};
use crate::model::windows::{RUNS_TO_PROVE, UNTIL_SETTLED};
use crate::model::{Blip, Failure};

/// The blips of one of a failure's incidents, oldest first. None unless they are so many that it would be a flake even
/// if, under another profile, each turned out to have had a possible fix.
pub fn blips(incident: &Incident, index: &Index, failure: &Failure, now: Timestamp) -> Vec<Blip> {
    if incident.kind != IncidentKind::Flake || nature(failure) != Nature::MayFlake {
        return Vec::new();
    }
    let (cause, label) = (keys::cause(failure), failure.label());
    let blip = |episode: &Episode| {
        let [streak] = &episode.streaks[..] else { return None };
        let ([hit], End::Passed { run: pass, cure: Cure::Nothing }) = (&streak.failed[..], &streak.end) else {
            return None;
        };
        let (run, theirs) = (hit.run, &hit.occurrence.failure);
        // What could be a fix depends on the test, and other tests may have the same error.
        let is_this_very_failure = theirs.label() == label && keys::cause(theirs) == cause;
        let is_only_mains = run.reported.is_none() && run.pull.is_none();
        let is_settled = pass.ended_at + UNTIL_SETTLED <= now;
        (is_this_very_failure && is_only_mains && is_settled).then(|| Blip {
            run: run.id,
            report: index.history.doubles.get(&run.id).map(|report| report.run),
            position: index.history.position(run),
            passed_at: pass.ended_at,
        })
    };
    let blips: Vec<_> = incident.episodes.iter().filter_map(blip).collect();
    if blips.len() >= RUNS_TO_PROVE { blips } else { Vec::new() }
}
