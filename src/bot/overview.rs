//! What the pages and `alibi incidents` show, from the store alone and with a bound on the work.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;

use crate::clock::{days, hours};
use crate::incident::summary::{State, Summary};
use crate::model::windows::SHOWN_DAYS;
use crate::profile::Profile;
use crate::store::{MainRun, Store};

/// How many shared incidents are listed at most, and how many of the others.
const INCIDENTS: u32 = 1000;
pub const MATCHES: u32 = 50;
/// Of an incident's builders, how many get a strip, and of each how many runs.
const STRIPS: usize = 20;
const RUNS_IN_A_STRIP: u32 = 200;
/// How many runs a strip shows before an incident's first failure.
const LEAD_IN: usize = 5;

/// The incidents that concern more than one pull request's author, worst first.
pub async fn shared_incidents(store: &Store, repo: u64, now: Timestamp) -> Result<Vec<Summary>> {
    Ok(ranked(store.latest_incidents(repo, now - days(SHOWN_DAYS), true, INCIDENTS).await?, now))
}

/// Those too that only one pull request has had.
pub async fn all_incidents(store: &Store, repo: u64, now: Timestamp) -> Result<Vec<Summary>> {
    let mut incidents =
        store.latest_incidents(repo, now - days(SHOWN_DAYS), true, INCIDENTS).await?;
    let listed: BTreeSet<_> = incidents.iter().map(|incident| incident.id).collect();
    let others = store.latest_incidents(repo, now - days(SHOWN_DAYS), false, INCIDENTS).await?;
    incidents.extend(others.into_iter().filter(|incident| !listed.contains(&incident.id)));
    Ok(ranked(incidents, now))
}

/// By a part of a test's name, of an error or of a builder's name.
pub async fn find_incidents(
    store: &Store,
    repo: u64,
    text: &str,
    now: Timestamp,
) -> Result<Vec<Summary>> {
    Ok(ranked(store.find_incidents(repo, now - days(SHOWN_DAYS), text, MATCHES).await?, now))
}

/// Active ones first: what keeps a builder red, and then by the pull requests hit. The others follow, latest first.
fn ranked(mut incidents: Vec<Summary>, now: Timestamp) -> Vec<Summary> {
    incidents.sort_by_key(|it| {
        let is_active = it.state(now) == State::Active;
        let harm = is_active.then_some((it.keeps_a_builder_red(), it.pulls.len(), it.runs_on_main));
        (Reverse((harm, it.last_seen)), it.id)
    });
    incidents
}

/// One builder's runs of main, oldest first.
pub struct Strip {
    pub builder: String,
    pub runs: Vec<MainRun>,
}

/// The runs around an incident, on each of its builders that is watched.
pub async fn strips(
    store: &Store,
    repo: u64,
    profile: &Profile,
    incident: &Summary,
) -> Result<Vec<Strip>> {
    let lasted = incident.last_seen.duration_since(incident.first_seen);
    let ended = incident.fixed.as_ref().map_or(incident.last_seen, |fixed| fixed.green.at);
    let until = ended + (lasted / 2).clamp(hours(6), days(2));
    let mut builders = incident.builders.clone();
    builders.insert(profile.twin(&incident.latest.source));
    let mut strips = Vec::new();
    for builder in builders.into_iter().take(STRIPS) {
        let mut runs =
            store.main_runs(repo, &builder, until, RUNS_IN_A_STRIP, Some(incident.id)).await?;
        // The same failure at another time is another incident.
        for main in &mut runs {
            main.has_incident &=
                (incident.first_seen..=incident.last_seen).contains(&main.run.ended_at);
        }
        strips.extend((!runs.is_empty()).then_some(Strip { builder, runs }));
    }
    let lead_in = |strip: &Strip| {
        let before = strip.runs.partition_point(|main| main.run.ended_at < incident.first_seen);
        Some(strip.runs.get(before.saturating_sub(LEAD_IN))?.position)
    };
    // All strips cover the same commits, so the busiest builder limits how far back they go.
    let is_cut = |strip: &&Strip| strip.runs.len() == RUNS_IN_A_STRIP as usize;
    let limit = strips.iter().filter(is_cut).map(|strip| strip.runs[0].position).max();
    let from = strips.iter().filter_map(lead_in).min().max(limit);
    strips.iter_mut().for_each(|strip| strip.runs.retain(|main| Some(main.position) >= from));
    strips.retain(|strip| !strip.runs.is_empty());
    Ok(strips)
}
