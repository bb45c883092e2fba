//! Finds the failures under some keys, each with the runs that had it.
//!
//! Most victims of a widespread failure are left out, so that each costs the same to judge.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use moka::future::Cache;
use moka::policy::EvictionPolicy;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::sql::{Columns, Tx, list};
use super::statement::Database;
use super::{HistoryQuery, Store};
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::NEAREST_PULLS;
use crate::model::{Failure, Recurrence, RunId};

/// A replay goes in the order of time, so the victims of one break come close together.
const KEPT_FOR_REPLAY: u64 = 32;

/// What a replay has read, by the keys that it looked under.
pub(super) type Replayed = Cache<BTreeSet<Key>, Arc<Found>>;

pub(super) struct Found {
    outlines: Vec<Outline>,
    /// Those runs of widespread failures that tested a pull request before its merge.
    victims: HashMap<RunId, Victim>,
}

struct Outline {
    failure: Failure,
    passed_on_retry: bool,
    /// Each with the time at which it was known to have failed so.
    runs: Vec<(RunId, Timestamp)>,
}

struct Victim {
    pull: u64,
    ended_at: Timestamp,
}

impl Store {
    /// A store that reads the occurrences of a failure once, and rewinds them in memory for each
    /// history. It may miss those that are stored meanwhile, so no reply may rest on it.
    pub fn for_replay(&self) -> Self {
        let cache = Cache::builder().eviction_policy(EvictionPolicy::lru());
        Self { replayed: Some(cache.max_capacity(KEPT_FOR_REPLAY).build()), ..self.clone() }
    }

    pub(super) async fn recurrences(
        &self,
        tx: &mut Tx,
        repo: u64,
        query: &HistoryQuery,
    ) -> Result<Vec<Recurrence>> {
        let Some(replayed) = &self.replayed else {
            return Ok(Found::read(tx, repo, query, query.since, query.until).await?.select(query));
        };
        if let Some(found) = replayed.get(&query.keys).await {
            return Ok(found.select(query));
        }
        let found = Found::read(tx, repo, query, Timestamp::UNIX_EPOCH, Timestamp::MAX).await?;
        let selected = found.select(query);
        replayed.insert(query.keys.clone(), Arc::new(found)).await;
        Ok(selected)
    }
}

impl Found {
    async fn read(
        tx: &mut Tx,
        repo: u64,
        query: &HistoryQuery,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<Self> {
        // A break has many victims, so an outline is read once for all of its runs.
        let sql = format!(
            "SELECT id, retried, outlines.outline, runs_and_times FROM (
                 SELECT outline,
                        string_agg(CAST(run AS TEXT) || ',' || CAST(at AS TEXT), ',') AS runs_and_times
                 FROM occurrence_keys WHERE repo = $1 AND key IN ({}) AND at BETWEEN $2 AND $3
                 GROUP BY key, outline) found
             CROSS JOIN outlines WHERE repo = $1 AND id = found.outline",
            list(query.keys.iter().map(|key| key.0))
        );
        // An outline comes once for each of its keys.
        let mut distinct = BTreeMap::new();
        for row in tx.rows(sql, &[&repo, &since, &until]).await? {
            distinct.insert(row.try_get::<i64, _>("id")?, row);
        }
        let outlines: Vec<_> = distinct.values().map(read_outline).collect::<Result<_>>()?;

        let widespread = outlines.iter().filter(|it| it.runs.len() > NEAREST_PULLS);
        let ids = BTreeSet::from_iter(widespread.flat_map(|it| &it.runs).map(|(run, _)| run.0));
        if ids.is_empty() || !query.only_nearest_pulls {
            return Ok(Self { outlines, victims: HashMap::new() });
        }
        let sql = format!(
            "SELECT id, pull, ended_at FROM runs WHERE id IN ({}) AND on_main = 0 AND pull IS NOT NULL",
            list(ids)
        );
        let read_victim = |row: &AnyRow| {
            let victim = Victim { pull: row.id("pull")?, ended_at: row.time("ended_at")? };
            Ok((RunId(row.try_get("id")?), victim))
        };
        Ok(Self { outlines, victims: tx.all(sql, &[], read_victim).await? })
    }

    fn select(&self, query: &HistoryQuery) -> Vec<Recurrence> {
        let select = |outline: &Outline| {
            let span = query.since..=query.until;
            let within = outline.runs.iter().filter(|(_, at)| span.contains(at));
            let mut runs = Vec::from_iter(within.map(|&(run, _)| run));
            self.keep_nearest_pulls(&mut runs, query);
            let (failure, passed_on_retry) = (outline.failure.clone(), outline.passed_on_retry);
            (!runs.is_empty()).then_some(Recurrence { failure, passed_on_retry, runs })
        };
        self.outlines.iter().filter_map(select).collect()
    }

    /// Of the runs before a merge, keeps those of the query's own pull requests, and of the
    /// [`NEAREST_PULLS`] others on either side of its time.
    fn keep_nearest_pulls(&self, runs: &mut Vec<RunId>, query: &HistoryQuery) {
        let other =
            |run: &RunId| self.victims.get(run).filter(|it| !query.pulls.contains(&it.pull));
        let distance = |victim: &Victim| {
            let age = query.at.duration_since(victim.ended_at);
            (age.abs(), age.is_negative(), victim.pull)
        };
        let mut nearest = Vec::from_iter(runs.iter().filter_map(other).map(distance));
        nearest.sort_unstable();
        let (mut before, mut after) = (HashSet::new(), HashSet::new());
        for (_, is_after, pull) in nearest {
            let side = if is_after { &mut after } else { &mut before };
            if side.len() < NEAREST_PULLS {
                side.insert(pull);
            }
        }
        let is_near =
            |victim: &Victim| before.contains(&victim.pull) || after.contains(&victim.pull);
        runs.retain(|run| other(run).is_none_or(is_near));
    }
}

fn read_outline(row: &AnyRow) -> Result<Outline> {
    let numbers = row.numbers("runs_and_times")?;
    let (pairs, _) = numbers.as_chunks();
    Ok(Outline {
        failure: row.json("outline")?,
        passed_on_retry: row.flag("retried")?,
        runs: pairs.iter().map(|&[run, at]| (RunId(run), from_millis(at))).collect(),
    })
}
