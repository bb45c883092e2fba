//! What the pages and `alibi incidents` show, from the store alone and with a bound on the work.

mod builders;
mod outages;
mod strips;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;

pub use self::builders::{Builder, RedBuilder};
pub use self::outages::Joined;
pub use self::strips::{Scatter, Strip};
use crate::clock::days;
use crate::incident::summary::{State, Summary};
use crate::incident::{IncidentId, IncidentKind};
use crate::model::Run;
use crate::model::windows::SHOWN_DAYS;
use crate::store::{Freshness, Store};

/// How many shared incidents are listed at most, and how many of the others.
const INCIDENTS: u32 = 1000;
pub const MATCHES: u32 = 25;
/// How many of one run's incidents are looked at.
const INCIDENTS_OF_A_RUN: u32 = 10;

/// One repository, as of the last time that it was read.
pub struct Overview<'a> {
    store: &'a Store,
    repo: u64,
    now: Timestamp,
    pub freshness: Freshness,
    /// What has happened since then is unknown. Spans of time end here.
    pub as_of: Timestamp,
}

impl<'a> Overview<'a> {
    pub async fn new(store: &'a Store, repo: u64, now: Timestamp) -> Result<Self> {
        let freshness = store.freshness(repo).await?;
        let as_of = freshness.read_at().map_or(now, |read_at| read_at.min(now));
        Ok(Self { store, repo, now, freshness, as_of })
    }

    /// The incidents that concern more than one pull request's author, worst first. An outage that
    /// struck several jobs stands once.
    pub async fn shared_incidents(&self) -> Result<Vec<Summary>> {
        let joined = outages::join(self.latest(true).await?);
        self.ranked(joined.into_iter().map(|joined| joined.summary).collect()).await
    }

    /// Each incident under its own id, also those that only one pull request has had.
    pub async fn all_incidents(&self) -> Result<Vec<Summary>> {
        let mut incidents = self.latest(true).await?;
        let listed: BTreeSet<_> = incidents.iter().map(|incident| incident.id).collect();
        let others = self.latest(false).await?;
        incidents.extend(others.into_iter().filter(|incident| !listed.contains(&incident.id)));
        self.ranked(incidents).await
    }

    /// Those whose names, error or builders hold all of these words.
    pub async fn find_incidents(&self, words: &[&str]) -> Result<Vec<Summary>> {
        let found = self.store.find_incidents(self.repo, self.since(), words, MATCHES).await?;
        self.ranked(outages::join(found).into_iter().map(|joined| joined.summary).collect()).await
    }

    /// Those that an issue tracks, or did until it was closed.
    pub async fn tracked_in(&self, issue: u64) -> Result<Vec<Summary>> {
        self.ranked(self.store.incidents_tracked_in(self.repo, issue, MATCHES).await?).await
    }

    /// Those of a run's failures.
    pub async fn incidents_in(&self, run: &Run) -> Result<Vec<Summary>> {
        let mut incidents = Vec::new();
        for id in self.store.incidents_in(self.repo, run, INCIDENTS_OF_A_RUN).await? {
            incidents.extend(self.store.incident(self.repo, id).await?);
        }
        incidents.retain(|incident| incident.first_seen <= run.ended_at);
        self.ranked(incidents).await
    }

    /// An incident as the lists show it, and the closed issue that used to track it.
    pub async fn incident(&self, id: IncidentId) -> Result<Option<(Joined, Option<u64>)>> {
        let Some(summary) = self.store.incident(self.repo, id).await? else { return Ok(None) };
        let mut joined = Joined { ids: vec![summary.id], summary };
        if joined.summary.kind == IncidentKind::Outage {
            let listed = outages::join(self.latest(true).await?);
            let whole = listed.into_iter().find(|it| it.ids.contains(&joined.summary.id));
            joined = whole.unwrap_or(joined);
        }
        let issue = joined.summary.issue;
        self.update(std::slice::from_mut(&mut joined.summary)).await?;
        let closed_issue = issue.filter(|_| joined.summary.issue.is_none());
        Ok(Some((joined, closed_issue)))
    }

    /// The start of the days that the pages show.
    pub fn since(&self) -> Timestamp {
        self.as_of - days(SHOWN_DAYS)
    }

    async fn latest(&self, shared: bool) -> Result<Vec<Summary>> {
        self.store.latest_incidents(self.repo, self.since(), shared, INCIDENTS).await
    }

    /// Active ones first: what keeps a builder red, and then by the pull requests hit. The others
    /// follow, latest first.
    async fn ranked(&self, mut incidents: Vec<Summary>) -> Result<Vec<Summary>> {
        self.update(&mut incidents).await?;
        incidents.sort_by_key(|it| {
            let harm = (it.keeps_a_builder_red(), it.pulls.len(), it.runs_on_main);
            let is_active = it.state(self.now) == State::Active;
            (Reverse((is_active.then_some(harm), it.last_seen)), it.id)
        });
        Ok(incidents)
    }

    /// Brings in what has changed since the incidents were stored.
    async fn update(&self, incidents: &mut [Summary]) -> Result<()> {
        let issues = incidents.iter().filter_map(|incident| incident.issue).collect();
        let closed = self.store.closed_issues(self.repo, &issues).await?;
        let last_main_run = self.freshness.last_main_run().unwrap_or(self.as_of).min(self.now);
        for incident in incidents {
            // Time in which we could not have seen it does not make an incident quiet.
            let waits_for_main = incident.is_still_red && incident.keeps_a_builder_red();
            let watched_until = if waits_for_main { last_main_run } else { self.as_of };
            incident.quiet_at += self.now.duration_since(watched_until);

            let is_active = incident.state(self.now) == State::Active;
            let (is_flake, last_seen) = (incident.kind == IncidentKind::Flake, incident.last_seen);
            let has_outlived =
                |issue: &u64| closed.get(issue).is_some_and(|&at| is_flake || at < last_seen);
            incident.issue.take_if(|issue| is_active && has_outlived(issue));
        }
        Ok(())
    }
}
