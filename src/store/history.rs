//! Reads the [`History`] around some failures: all their occurrences, main's runs around those, and the commits
//! between. Its cost follows how often those failures happened, not how much is stored.
//!
//! `CROSS JOIN` makes SQLite keep the order of a join. It would otherwise begin with a large table.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;

use super::bulk::{PER_STATEMENT, list, once, select_packed};
use super::commits::Commits;
use super::occurrences::outlines_under;
use super::run_row::RunRow;
use super::runs::{IS_GREEN, builder_key};
use super::tested::tested_pulls;
use super::{Columns, Store, Tx, id, ms};
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::{BUILDS_TO_COME_BACK, RATE_SPAN};
use crate::model::{History, RunId};

/// What to read.
pub struct Around {
    pub keys: BTreeSet<Key>,
    /// Older occurrences are left out.
    pub since: Timestamp,
    /// Whatever happened later is left out, so that the past can be replayed.
    pub until: Timestamp,
    /// Each builder's runs are counted up to then, and its passes from then on.
    pub at: Timestamp,
    /// Builders, each with a time around which its runs are wanted even if they passed.
    pub moments: Vec<(String, Timestamp)>,
    /// How long after a green run the builder's runs are still wanted.
    pub tail: SignedDuration,
    /// Commits that are wanted wherever they lie: by hash, by pull request and by title.
    pub shas: BTreeSet<String>,
    pub pulls: BTreeSet<u64>,
    pub titles: BTreeSet<Key>,
}

/// A builder's runs that began from one time to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    builder: i64,
    from: i64,
    to: i64,
}

impl Store {
    /// It is read as of one moment. Otherwise a run whose log came in between would seem to pass the test that it failed.
    pub async fn history(&self, repo: u64, around: &Around) -> Result<History> {
        let mut tx = self.begin_reading().await?;
        let occurrences = outlines_under(&mut tx, repo, &around.keys, (around.since, around.until)).await?;
        let failed = occurrences.iter().map(|occurrence| occurrence.run).collect();
        let mut reading = Reading { tx, repo, around, failed, history: History { occurrences, ..History::default() } };
        let stretches = reading.stretches().await?;
        reading.runs_in(&stretches).await?;
        reading.other_failed_runs().await?;
        reading.pulls().await?;
        reading.commits(&stretches).await?;
        reading.run_counts().await?;
        reading.later_passes().await?;
        reading.tx.commit().await?;
        Ok(reading.history)
    }
}

/// A history that is being read. Each method adds one part.
struct Reading<'a> {
    tx: Tx,
    repo: u64,
    around: &'a Around,
    /// The runs of the occurrences.
    failed: BTreeSet<RunId>,
    history: History,
}

impl Reading<'_> {
    /// From the green run before to the green run after: each failed run of main, and each moment that is asked about.
    async fn stretches(&mut self) -> Result<Vec<Stretch>> {
        let failed = list(self.failed.iter().map(|run| run.0)).into_iter();
        let failed = failed.map(|ids| format!("runs r WHERE id IN ({ids}) AND watched = 1"));
        let moments = self.around.moments.iter();
        let moments = Vec::from_iter(moments.map(|(builder, at)| format!("({}, {})", builder_key(builder), ms(*at))));
        let moments = moments.chunks(PER_STATEMENT).map(|moments| {
            format!("(SELECT column1 AS builder, column2 AS started_at FROM (VALUES {}) moments) r", moments.join(", "))
        });
        let (columns, mut stretches) = (format!("builder, {}", self.greens()), Vec::new());
        for from in Vec::from_iter(failed.chain(moments)) {
            let rows: Vec<(i64, Option<i64>, Option<i64>)> = select_packed(&mut self.tx, &columns, &from, &[]).await?;
            stretches.extend(rows.into_iter().map(|(builder, green_before, green_after)| Stretch {
                builder,
                from: green_before.unwrap_or(ms(self.around.since)),
                to: ms(green_after.map_or(Timestamp::MAX, |green| from_millis(green) + self.around.tail)),
            }));
        }
        Ok(merged(stretches))
    }

    async fn runs_in(&mut self, stretches: &[Stretch]) -> Result<()> {
        let (repo, until) = (id(self.repo), ms(self.around.until));
        for stretches in stretches.chunks(PER_STATEMENT) {
            let values = Vec::from_iter(stretches.iter().map(|it| format!("({}, {}, {})", it.builder, it.from, it.to)));
            self.add_runs(&format!(
                "(SELECT column1 AS builder, column2 AS first, column3 AS last FROM (VALUES {}) stretches) wanted
                 CROSS JOIN runs
                 WHERE repo = {repo} AND runs.builder = wanted.builder AND watched = 1
                       AND started_at BETWEEN first AND last AND ended_at <= {until}",
                values.join(", ")
            ))
            .await?;
        }
        Ok(())
    }

    /// The runs of the occurrences that lie in no stretch: those that pull requests were shown.
    async fn other_failed_runs(&mut self) -> Result<()> {
        let unread = self.failed.iter().filter(|run| !self.history.runs.contains_key(run));
        for ids in list(unread.map(|run| run.0)) {
            self.add_runs(&format!("runs WHERE id IN ({ids})")).await?;
        }
        Ok(())
    }

    async fn add_runs(&mut self, from: &str) -> Result<()> {
        for row in select_packed::<RunRow>(&mut self.tx, RunRow::COLUMNS, from, &[]).await? {
            let run = row.into_run()?;
            self.history.runs.insert(run.id, run);
        }
        Ok(())
    }

    async fn pulls(&mut self) -> Result<()> {
        let with_pull = Vec::from_iter(self.history.runs.values().filter(|run| run.pull.is_some()).map(|run| run.id));
        self.history.pulls = tested_pulls(&mut self.tx, self.repo, &with_pull, self.around.until).await?;
        Ok(())
    }

    async fn commits(&mut self, stretches: &[Stretch]) -> Result<()> {
        let (around, runs) = (self.around, &self.history.runs);
        let built = runs.values().filter_map(|run| run.main_commit());
        let mut commits = Commits::new(self.repo, around.until);
        commits.add_by_hash(&mut self.tx, &built.chain(around.shas.iter().map(String::as_str)).collect()).await?;
        commits.add_named(&mut self.tx, &around.pulls, &around.titles).await?;
        // From the first commit that a stretch built to the last.
        let mut spans: BTreeMap<usize, (Timestamp, Timestamp)> = BTreeMap::new();
        for run in runs.values().filter(|run| run.is_on_main()) {
            let Some(commit) = run.main_commit().and_then(|sha| commits.by_hash.get(sha)) else { continue };
            let place = (builder_key(&run.source.builder()), ms(run.started_at));
            let stretch = stretches.partition_point(|stretch| (stretch.builder, stretch.from) <= place);
            let span = spans.entry(stretch).or_insert((commit.at, commit.at));
            *span = (span.0.min(commit.at), span.1.max(commit.at));
        }
        commits.add_within(&mut self.tx, spans.into_values().collect()).await?;
        self.history.commits = commits.by_hash;
        Ok(())
    }

    /// Of each builder that had a failure on main.
    async fn run_counts(&mut self) -> Result<()> {
        let failed = self.failed.iter().filter_map(|run| self.history.runs.get(run));
        let builders = failed.filter(|run| run.is_on_main() && run.reported.is_none()).map(|run| run.source.builder());
        let builders: BTreeMap<_, _> = builders.map(|builder| (builder_key(&builder), builder)).collect();
        let (repo, from, to) = (id(self.repo), ms(self.around.at - RATE_SPAN), ms(self.around.at));
        for keys in list(builders.keys().copied()) {
            let query = once(format!(
                "SELECT builder, COUNT(*) AS runs FROM runs WHERE repo = {repo} AND builder IN ({keys}) AND watched = 1
                 AND started_at BETWEEN {from} AND {to} AND ended_at <= {to} AND result <> 0 GROUP BY builder"
            ));
            for row in query.fetch_all(&mut *self.tx).await? {
                let (builder, runs) = (builders.get(&row.try_get("builder")?), row.id("runs")? as usize);
                self.history.run_counts.extend(builder.map(|builder| (builder.clone(), runs)));
            }
        }
        for builder in builders.into_values() {
            self.history.run_counts.entry(builder).or_default();
        }
        Ok(())
    }

    /// Of each builder that is asked about.
    async fn later_passes(&mut self) -> Result<()> {
        let (repo, at, until) = (id(self.repo), ms(self.around.at), ms(self.around.until));
        for builder in BTreeSet::from_iter(self.around.moments.iter().map(|(builder, _)| builder)) {
            let query = once(format!(
                "SELECT COUNT(*) AS passes FROM (
                     SELECT 1 FROM runs WHERE repo = {repo} AND builder = {} AND watched = 1 AND {IS_GREEN}
                     AND started_at > {at} AND ended_at <= {until} LIMIT {BUILDS_TO_COME_BACK}) later",
                builder_key(builder)
            ));
            self.history.later_passes.insert(builder.clone(), query.fetch_one(&mut *self.tx).await?.id("passes")?);
        }
        Ok(())
    }

    /// Two columns for a row `r`: when its builder's nearest green runs before and after it began.
    fn greens(&self) -> String {
        let (repo, until) = (id(self.repo), ms(self.around.until));
        let green = format!(
            "SELECT started_at FROM runs WHERE repo = {repo} AND builder = r.builder AND watched = 1
             AND {IS_GREEN} AND ended_at <= {until}"
        );
        format!(
            "({green} AND started_at < r.started_at ORDER BY started_at DESC LIMIT 1),
             ({green} AND started_at > r.started_at ORDER BY started_at LIMIT 1)"
        )
    }
}

/// In order, with none that overlap.
fn merged(mut stretches: Vec<Stretch>) -> Vec<Stretch> {
    stretches.sort();
    stretches.dedup_by(|next, kept| {
        let overlaps = next.builder == kept.builder && next.from <= kept.to;
        if overlaps {
            kept.to = kept.to.max(next.to);
        }
        overlaps
    });
    stretches
}
