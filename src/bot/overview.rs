//! What a repository's page shows, from the store alone and with a bound on the work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use super::Dossier;
use super::score::{self, Extent};
use crate::clock::days;
use crate::profile::Profile;
use crate::report::{Failure, Kind};
use crate::store::{Hit, Store, StoredRepo};
use crate::verdict::replay::Scorecard;
use crate::verdict::{self, Discount, Evidence, Issue};

pub const DAYS: usize = 30;
/// The latest failures that are counted, and the latest pull requests that are scored.
pub const HITS: u32 = 50_000;
pub const SCORED_PULLS: usize = 300;
const FAILURES: usize = 15;
const BUILDERS: usize = 8;
/// How many of the most frequent names are looked into, since some turn out to be bare steps.
const CANDIDATES: usize = 2 * FAILURES;

pub struct Overview {
    pub failures: Vec<Recurring>,
    pub builders: Vec<Tally>,
    /// There were more than [`HITS`].
    pub is_cut: bool,
    pub scorecard: Scorecard,
}

/// How often a failure or a builder hit.
pub struct Tally {
    pub name: String,
    pub pulls: usize,
    pub reports: usize,
    /// Pull requests hit in each 24 hours, the latest last.
    pub daily: [usize; DAYS],
    pub latest: Hit,
}

pub struct Recurring {
    pub tally: Tally,
    /// As the latest report shows it.
    pub failure: Failure,
    pub issue: Option<Issue>,
}

impl Overview {
    pub async fn load(store: &Store, repo: &StoredRepo, profile: &Profile, now: Timestamp) -> Result<Self> {
        let hits = store.hits(repo.id, now - days(DAYS as i64), HITS).await?;
        let mut failures = Vec::new();
        let recurring = ranked(&hits, now, |hit| hit.label.clone()).into_iter().filter(|tally| tally.pulls > 1);
        for tally in recurring.take(CANDIDATES) {
            if failures.len() < FAILURES {
                failures.extend(look_into(store, repo, profile, tally, now).await?);
            }
        }
        let mut builders = ranked(&hits, now, |hit| hit.source.builder());
        builders.truncate(BUILDERS);
        let extent = Extent { since: Timestamp::UNIX_EPOCH, pulls: SCORED_PULLS };
        let scorecard = score::scorecard(store, repo, profile, extent).await?;
        Ok(Self { failures, builders, is_cut: hits.len() >= HITS as usize, scorecard })
    }
}

/// Groups hits, which come newest first, by name. Whatever hit the most pull requests leads.
fn ranked(hits: &[Hit], now: Timestamp, name: impl Fn(&Hit) -> String) -> Vec<Tally> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for hit in hits {
        groups.entry(name(hit)).or_default().push(hit);
    }
    let tally = |(name, hits): (String, Vec<&Hit>)| {
        let day = |hit: &Hit| (DAYS - 1).saturating_sub((now.duration_since(hit.at).as_hours() / 24).max(0) as usize);
        let mut daily = [0; DAYS];
        for (day, _) in BTreeSet::from_iter(hits.iter().map(|hit| (day(hit), hit.pull))) {
            daily[day] += 1;
        }
        let pulls = BTreeSet::from_iter(hits.iter().map(|hit| hit.pull)).len();
        let reports = BTreeSet::from_iter(hits.iter().map(|hit| hit.report)).len();
        Tally { name, pulls, reports, daily, latest: hits[0].clone() }
    };
    let mut tallies: Vec<_> = groups.into_iter().map(tally).collect();
    tallies.sort_by_key(|tally| Reverse((tally.pulls, tally.latest.at)));
    tallies
}

/// Judges the latest report of a failure, to learn its issue. `None` for a step, whose name identifies nothing.
async fn look_into(
    store: &Store,
    repo: &StoredRepo,
    profile: &Profile,
    tally: Tally,
    now: Timestamp,
) -> Result<Option<Recurring>> {
    let dossier = Dossier::load(store, repo, tally.latest.pull).await?;
    let Some(report) = dossier.reports.iter().find(|report| report.id == tally.latest.report) else { return Ok(None) };
    let judged =
        verdict::judge(report.report.clone(), dossier.facts(store, report, now, Timestamp::MAX).await?, profile);
    let ruling = judged.judgement.failures.into_iter().find(|ruling| ruling.failure.label() == tally.name);
    let Some(ruling) = ruling.filter(|ruling| ruling.failure.kind != Kind::Step) else { return Ok(None) };
    // An issue is about the failure even if it does not excuse that pull request.
    let number = ruling.evidence.iter().find_map(|evidence| match evidence {
        Evidence::Linked { why: Discount::Weak | Discount::OtherSymptom, .. } => None,
        Evidence::Tracked { issue, .. } | Evidence::Linked { issue, .. } => Some(*issue),
        Evidence::Corrected { correction } => correction.issue,
        _ => None,
    });
    let issue = judged.facts.issues.into_iter().find(|issue| Some(issue.number) == number);
    Ok(Some(Recurring { tally, failure: ruling.failure, issue }))
}
