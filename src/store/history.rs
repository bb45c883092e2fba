//! Reads the [`History`] around some failures: all their occurrences, main's runs around those, and
//! the commits between. Its cost follows how often those failures happened, not how much is stored.
//!
//! It is read in one transaction. Otherwise a run whose log came in between two statements would
//! seem to pass the test that it failed. `CROSS JOIN` makes SQLite keep the order of a join.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;

use super::Store;
use super::commits::{commits_by_hash, commits_named, commits_of_runs, commits_within};
use super::occurrences::recurrences;
use super::run_row::{IS_GREEN, builder_key, read_run};
use super::sql::{Columns, Tx, id, list, ms, query_with_lists, values};
use super::tested::tested_pulls;
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::{BUILDS_TO_COME_BACK, RATE_SPAN};
use crate::model::{History, Run, RunCount, RunId};

const DAY_MS: i64 = 86_400_000;

/// What to read.
#[derive(Default)]
pub struct HistoryQuery {
    pub keys: BTreeSet<Key>,
    /// Older occurrences are left out.
    pub since: Timestamp,
    /// Whatever happened later is left out, so that the past can be replayed.
    pub until: Timestamp,
    /// Each builder's runs are counted up to then, and its passes from then on.
    pub at: Timestamp,
    /// Builders, each with a time around which its runs are wanted even if they passed.
    pub moments: Vec<(String, Timestamp)>,
    /// A commit around which the runs of those builders are wanted too.
    pub base: Option<String>,
    /// How long after a green run the builder's runs are still wanted.
    pub tail: SignedDuration,
    /// Commits that are wanted wherever they lie: by hash, by pull request and by title.
    pub shas: BTreeSet<String>,
    pub pulls: BTreeSet<u64>,
    pub titles: BTreeSet<Key>,
}

impl Store {
    pub async fn history(&self, repo: u64, query: &HistoryQuery) -> Result<History> {
        let tx = &mut self.begin_read().await?;
        let failures = recurrences(tx, repo, &query.keys, query.since, query.until).await?;
        let mut history = History { failures, ..History::default() };
        let failed = history.failures.iter().flat_map(|it| it.runs.iter().copied()).collect();
        let (watched, shown): (Vec<_>, Vec<_>) =
            failed_runs(tx, &failed).await?.into_iter().partition(Run::is_watched);

        let shown_ids = Vec::from_iter(shown.iter().map(|run| run.id));
        history.pulls = tested_pulls(tx, repo, &shown_ids, query.until).await?;
        let shas = query.shas.iter().map(String::as_str).collect();
        let mut commits = commits_by_hash(tx, repo, &shas).await?;
        commits.extend(commits_of_runs(tx, repo, &shown_ids).await?);
        commits.extend(commits_named(tx, repo, &query.pulls, &query.titles).await?);

        let base = commits.iter().find(|commit| query.base.as_ref() == Some(&commit.sha));
        let mut moments = BTreeSet::new();
        for (builder, at) in &query.moments {
            let times = [*at].into_iter().chain(base.map(|base| base.at));
            moments.extend(times.map(|at| [builder_key(builder), ms(at)]));
        }
        let builders = BTreeSet::from_iter(watched.iter().map(|run| run.source.builder()));
        let moment_of = |run: &Run| [builder_key(&run.source.builder()), ms(run.started_at)];
        moments.extend(watched.iter().map(moment_of));
        let stretches = stretches(tx, repo, &Vec::from_iter(moments), query).await?;
        let (around, spans) = runs_within(tx, repo, &stretches, query.until).await?;
        commits.extend(commits_within(tx, repo, &spans).await?);

        for mut run in around.into_iter().chain(shown) {
            run.commented.take_if(|commented| commented.at > query.until);
            history.runs.insert(run.id, run);
        }
        for recurrence in &mut history.failures {
            recurrence.runs.retain(|run| history.runs.contains_key(run));
        }
        for mut commit in commits.into_iter().filter(|commit| commit.at <= query.until) {
            commit.change.reverted_at.take_if(|reverted| *reverted > query.until);
            history.commits.insert(commit.sha.clone(), commit);
        }
        for builder in builders {
            let count = count_runs(tx, repo, &builder, query.at).await?;
            history.run_counts.insert(builder, count);
        }
        for builder in BTreeSet::from_iter(query.moments.iter().map(|(builder, _)| builder)) {
            let passes = count_later_passes(tx, repo, builder, query).await?;
            history.later_passes.insert(builder.clone(), passes);
        }
        Ok(history)
    }
}

/// Without the comments whose build or job is stored.
async fn failed_runs(tx: &mut Tx, runs: &BTreeSet<RunId>) -> Result<Vec<Run>> {
    let ids = list(runs.iter().map(|run| run.0));
    let query = query_with_lists(format!("SELECT * FROM runs WHERE id IN ({ids}) AND is_tied = 0"));
    query.fetch_all(&mut **tx).await?.iter().map(read_run).collect()
}

/// For each builder and moment: the builder, and the starts of its green runs before and after.
async fn stretches(
    tx: &mut Tx,
    repo: u64,
    moments: &[[i64; 2]],
    query: &HistoryQuery,
) -> Result<Vec<[i64; 3]>> {
    if moments.is_empty() {
        return Ok(Vec::new());
    }
    let green = format!(
        "SELECT started_at FROM runs
         WHERE repo = $1 AND builder = moments.builder AND watched = 1 AND {IS_GREEN}
               AND ended_at <= $2"
    );
    let select = query_with_lists(format!(
        "WITH moments (builder, at) AS (VALUES {})
         SELECT builder, at,
                ({green} AND started_at < at ORDER BY started_at DESC LIMIT 1) AS green_before,
                ({green} AND started_at > at ORDER BY started_at LIMIT 1) AS green_after
         FROM moments",
        values(moments)
    ));
    let mut stretches = BTreeSet::new();
    for row in select.bind(id(repo)).bind(ms(query.until)).fetch_all(&mut **tx).await? {
        let first = row.maybe_time("green_before")?.unwrap_or(row.time("at")?.min(query.since));
        let last = row.maybe_time("green_after")?.map_or(Timestamp::MAX, |at| at + query.tail);
        stretches.insert([row.try_get("builder")?, ms(first), ms(last)]);
    }
    Ok(Vec::from_iter(stretches))
}

/// Main's runs in these stretches, and for each stretch when its first and last commits landed.
async fn runs_within(
    tx: &mut Tx,
    repo: u64,
    stretches: &[[i64; 3]],
    until: Timestamp,
) -> Result<(Vec<Run>, Vec<[i64; 2]>)> {
    if stretches.is_empty() {
        return Ok(Default::default());
    }
    let query = query_with_lists(format!(
        "WITH stretches (builder, first, last) AS (VALUES {})
         SELECT runs.*, first,
                (SELECT at FROM commits WHERE repo = $1 AND sha = main_commit AND at <= $2) AS landed
         FROM stretches CROSS JOIN runs
         WHERE repo = $1 AND runs.builder = stretches.builder AND watched = 1
               AND started_at BETWEEN first AND last AND ended_at <= $2",
        values(stretches)
    ));
    let (mut runs, mut spans) = (Vec::new(), BTreeMap::new());
    for row in query.bind(id(repo)).bind(ms(until)).fetch_all(&mut **tx).await? {
        runs.push(read_run(&row)?);
        if let Some(landed) = row.try_get::<Option<i64>, _>("landed")? {
            let stretch = (row.id("builder")?, row.time("first")?);
            let [from, to] = spans.entry(stretch).or_insert([landed, landed]);
            (*from, *to) = (landed.min(*from), landed.max(*to));
        }
    }
    Ok((runs, spans.into_values().collect()))
}

/// A builder's runs of main up to a moment, from the day on which [`RATE_SPAN`] begins. Whole days
/// keep a reply's figures from changing with every minute.
async fn count_runs(tx: &mut Tx, repo: u64, builder: &str, to: Timestamp) -> Result<RunCount> {
    let from = from_millis(ms(to - RATE_SPAN) / DAY_MS * DAY_MS);
    let query = sqlx::query(
        "SELECT COUNT(*) AS runs FROM runs
         WHERE repo = $1 AND builder = $2 AND watched = 1 AND result <> 0
               AND started_at BETWEEN $3 AND $4 AND ended_at <= $4",
    );
    let query = query.bind(id(repo)).bind(builder_key(builder)).bind(ms(from)).bind(ms(to));
    Ok(RunCount { runs: query.fetch_one(&mut **tx).await?.id("runs")? as usize, from, to })
}

async fn count_later_passes(
    tx: &mut Tx,
    repo: u64,
    builder: &str,
    query: &HistoryQuery,
) -> Result<u64> {
    let select = sqlx::query(sqlx::AssertSqlSafe(format!(
        "SELECT COUNT(*) AS passes FROM (
             SELECT 1 FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND {IS_GREEN}
             AND started_at > $3 AND ended_at <= $4 LIMIT {BUILDS_TO_COME_BACK}) later"
    )));
    let select = select.bind(id(repo)).bind(builder_key(builder));
    select.bind(ms(query.at)).bind(ms(query.until)).fetch_one(&mut **tx).await?.id("passes")
}
