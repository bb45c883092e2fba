//! Finds the times of a flake that can be kept as a [`Blip`].

use jiff::Timestamp;

use super::likeness::{Nature, is_distinctive, nature};
use super::{Cure, End, Episode, Incident, IncidentKind, Index, keys};
use crate::model::windows::{RUNS_TO_PROVE, UNTIL_SETTLED};
use crate::model::{Blip, Failure};

/// The blips of one of a failure's incidents, oldest first. None unless there are so many that it would be a flake even
/// if another profile saw a possible fix for each.
pub fn blips(incident: &Incident, index: &Index, failure: &Failure, now: Timestamp) -> Vec<Blip> {
    // Other tests and builds can have a distinctive error too, and what could be a fix is different for each.
    let is_one_tests = nature(failure) == Nature::MayFlake && !is_distinctive(failure);
    if incident.kind != IncidentKind::Flake || !is_one_tests {
        return Vec::new();
    }
    let cause = keys::cause(failure);
    let blip = |episode: &Episode| {
        let [streak] = &episode.streaks[..] else { return None };
        let ([hit], End::Passed { run: pass, cure: Cure::Nothing }) =
            (&streak.failed[..], &streak.end)
        else {
            return None;
        };
        let run = hit.run;
        let has_this_cause = keys::cause(&hit.occurrence.failure) == cause;
        let is_a_red_run_of_main =
            run.reported.is_none() && run.pull.is_none() && !hit.occurrence.passed_on_retry;
        let is_settled = pass.ended_at + UNTIL_SETTLED <= now;
        (has_this_cause && is_a_red_run_of_main && is_settled).then(|| Blip {
            run: run.id,
            report: index.history.doubles.get(&run.id).map(|report| report.run),
            position: index.history.position(run),
            passed_at: pass.ended_at,
        })
    };
    let blips: Vec<_> = incident.episodes.iter().filter_map(blip).collect();
    if blips.len() >= RUNS_TO_PROVE { blips } else { Vec::new() }
}
