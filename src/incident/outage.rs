//! Spells of one error on one machine.

use std::collections::HashSet;

use super::episode::Episode;
use super::index::{Hit, Index};
use super::streak::Streak;
use super::{Incident, IncidentId, IncidentKind, keys};
use crate::impact::{self, Change, Site};
use crate::model::windows::OUTAGE_GAP;
use crate::model::{Pull, Run, RunResult};

enum Part<'a> {
    Main(Streak<'a>),
    Pull(Hit<'a>),
}

/// One incident for each spell of the error on each builder. A premerge job and its twin are one.
pub fn outages<'a>(
    index: &Index<'a>,
    site: &Site,
    episodes: Vec<Episode<'a>>,
    on_pulls: Vec<Hit<'a>>,
) -> Vec<Incident<'a>> {
    let streaks = episodes.into_iter().flat_map(|episode| episode.streaks);
    let on_main = streaks.map(|streak| (streak.first(), streak.last(), Part::Main(streak)));
    let on_pulls = on_pulls.into_iter().map(|hit| (hit.run, hit.run, Part::Pull(hit)));
    let mut parts = Vec::from_iter(on_main.chain(on_pulls));
    parts.sort_by_cached_key(|(first, ..)| {
        (index.on_main(&first.source), first.started_at, first.id)
    });

    let is_known_trouble = known_trouble(site).is_some();
    let mut incidents: Vec<Incident> = Vec::new();
    let mut latest: Option<&Run> = None;
    for (first, last, part) in parts {
        latest = latest.filter(|latest| {
            let is_close = index.on_main(&latest.source) == index.on_main(&first.source)
                && first.started_at < latest.ended_at + OUTAGE_GAP;
            // A disk that is nearly full lets some builds through. Any other error may have been
            // fixed.
            is_close && (is_known_trouble || !has_passed_between(index, latest, first))
        });
        if latest.is_none() {
            let cause = keys::cause(site.failure).0.to_string();
            let (builder, began) = (index.on_main(&first.source), first.started_at.to_string());
            let id = IncidentId::of(&["outage", &cause, &builder, &began]);
            incidents.push(Incident::new(id, IncidentKind::Unknown));
        }
        latest = latest.into_iter().chain([last]).max_by_key(|run| run.ended_at);
        if let Some(incident) = incidents.last_mut() {
            match part {
                Part::Main(streak) => incident.episodes.push(Episode { streaks: vec![streak] }),
                Part::Pull(hit) => incident.on_pulls.push(hit),
            }
        }
    }

    for incident in &mut incidents {
        // Many authors make the same mistake, so pull requests count only for an error that we
        // know.
        let counts = |run: &&Run| is_known_trouble || run.is_watched() && run.pull.is_none();
        if trees(incident.hits().map(|hit| hit.run).filter(counts)) > 1 {
            incident.kind = IncidentKind::Outage;
        }
    }
    incidents
}

/// How many different trees these runs built.
pub fn trees<'a>(runs: impl Iterator<Item = &'a Run>) -> usize {
    runs.map(|run| (run.pull, run.main_commit(), run.head())).collect::<HashSet<_>>().len()
}

fn has_passed_between(index: &Index, earlier: &Run, later: &Run) -> bool {
    // Actions starts a new runner for each job, so there any pass of the job counts.
    let is_same_machine = |run: &Run| !run.source.is_buildbot() || run.worker == earlier.worker;
    let builder = index.on_main(&later.source);
    index.runs_within(&builder, earlier.ended_at, later.started_at).iter().any(|run| {
        run.result == RunResult::Passed && run.ended_at <= later.started_at && is_same_machine(run)
    })
}

/// The profile's words for what is wrong with the machine, whatever change it was building.
pub fn known_trouble(site: &Site) -> Option<String> {
    let trouble = impact::machine_trouble(&Change::new(&Pull::default(), site.profile), site)?;
    (!trouble.is_hint).then_some(trouble.phrase)
}
