//! The runs of main that show when an incident struck.

use anyhow::Result;
use jiff::Timestamp;

use super::{Joined, Overview};
use crate::clock::{days, hours};
use crate::incident::summary::{Rate, Summary};
use crate::model::Run;
use crate::model::windows::RATE_SPAN;
use crate::profile::Profile;
use crate::store::MainRun;

/// Of an incident's builders, how many get a strip, and of each how many runs.
const STRIPS: usize = 20;
const RUNS_IN_A_STRIP: u32 = 200;
/// How many runs a strip shows before an incident's first failure.
const LEAD_IN: usize = 5;
/// More than any builder runs in the span of a rate.
const FAILURES_OF_A_FLAKE: u32 = 5000;

/// One builder's runs of main, oldest first.
pub struct Strip {
    pub builder: String,
    pub runs: Vec<MainRun>,
}

/// Every failure that a flake's rate on one builder counts. They are too far apart for a strip.
pub struct Scatter {
    pub rate: Rate,
    /// From the builder's first run that is counted.
    pub span: (Timestamp, Timestamp),
    /// Newest first.
    pub failures: Vec<Run>,
}

fn builders(incident: &Summary, profile: &Profile) -> impl Iterator<Item = String> {
    let mut builders = incident.builders.clone();
    builders.insert(profile.twin(&incident.latest.source));
    // The builder that the rate names must not be the one left out.
    let first = incident.rate.as_ref().and_then(|rate| builders.take(&rate.builder));
    first.into_iter().chain(builders).take(STRIPS)
}

impl Overview<'_> {
    /// The runs around a break or an outage, on each of its builders that is watched.
    pub async fn strips(&self, profile: &Profile, joined: &Joined) -> Result<Vec<Strip>> {
        let Joined { summary: incident, ids } = joined;
        let lasted = incident.last_seen.duration_since(incident.first_seen);
        let ended = incident.fixed.as_ref().map_or(incident.last_seen, |fixed| fixed.green.at);
        let until = ended + (lasted / 2).clamp(hours(6), days(2));
        let mut strips = Vec::new();
        for builder in builders(incident, profile) {
            let mut runs =
                self.store.main_runs(self.repo, &builder, until, RUNS_IN_A_STRIP, ids).await?;
            for main in &mut runs {
                main.has_incident &= is_within(incident, &main.run);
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

    /// A flake on each of its builders that is watched, the highest rate first.
    pub async fn scatters(&self, profile: &Profile, flake: &Summary) -> Result<Vec<Scatter>> {
        let mut scatters = Vec::new();
        for builder in builders(flake, profile) {
            scatters.extend(self.scatter(flake, builder).await?);
        }
        scatters.sort_by(|one, other| other.rate.share().total_cmp(&one.rate.share()));
        Ok(scatters)
    }

    /// Keeps one builder's incidents, and gives its flakes their rates there. The stored rate is
    /// that of the builder where it is highest.
    pub async fn narrow_to(&self, builder: &str, incidents: &mut Vec<Summary>) -> Result<()> {
        incidents.retain(|incident| incident.builders.contains(builder));
        for flake in incidents {
            if flake.rate.as_ref().is_some_and(|rate| rate.builder != builder) {
                let here = self.scatter(flake, builder.to_owned()).await?;
                flake.rate = here.map(|scatter| scatter.rate).filter(|rate| rate.failed > 0);
            }
        }
        Ok(())
    }

    /// `None` if the builder has not run on main in that time.
    async fn scatter(&self, flake: &Summary, builder: String) -> Result<Option<Scatter>> {
        let until = if flake.last_seen < self.since() { flake.last_seen } else { self.as_of };
        let (span, ids) = ((until - RATE_SPAN, until), [flake.id]);
        let all = self.store.tallies(self.repo, &builder, until, (1, RATE_SPAN), None).await?;
        let Some(all) = all.first().filter(|all| all.runs > 0) else { return Ok(None) };
        let mut failures =
            self.store.runs_with(self.repo, &builder, span, &ids, FAILURES_OF_A_FLAKE).await?;
        failures.retain(|run| is_within(flake, run));
        let rate = Rate { builder, failed: failures.len(), runs: all.runs };
        Ok(Some(Scatter { rate, span: (all.first.unwrap_or(span.0), until), failures }))
    }
}

/// The same failure at another time is another incident.
fn is_within(incident: &Summary, run: &Run) -> bool {
    (incident.first_seen..=incident.last_seen).contains(&run.ended_at)
}
