//! Reads the [`History`] around some failures: all their occurrences, main's runs around those, and
//! the commits between. Its cost follows how often those failures happened, not how much is stored.
//!
//! It is read in one transaction. Otherwise a run whose log came in between two statements would
//! seem to pass the test that it failed. `CROSS JOIN` makes SQLite keep the order of a join.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::commits::{commits_by_hash, commits_named, commits_of_runs, commits_within};
use super::run_row::{IS_GREEN, read_run, series_key};
use super::sql::{Columns, Tx, containing, id, json, list, ms, query_with_lists, values};
use super::statement::{Database, Fixed};
use super::tested::tested_pulls;
use crate::clock::from_millis;
use crate::incident::keys::Key;
use crate::model::windows::{BUILDS_TO_COME_BACK, NOISE_RUNS, RATE_SPAN};
use crate::model::{Commit, History, Noise, Role, Run, RunCount, RunId};

const MOST_STEPS: usize = 16;
const DAY_MS: i64 = 86_400_000;

/// What to read.
#[derive(Default)]
pub struct HistoryQuery {
    pub keys: BTreeSet<Key>,
    /// The one branch whose runs and pull requests are read. `None` for the default one.
    pub line: Option<String>,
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
    /// Beside `pulls`, only the pull requests that failed nearest to `at` are wanted.
    pub only_nearest_pulls: bool,
}

impl HistoryQuery {
    /// Widens this query to cover another, if that is about the same failures on the same base.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_alike =
            (&self.keys, &self.line, &self.base) == (&other.keys, &other.line, &other.base);
        if is_alike {
            (self.since, self.at) = (self.since.min(other.since), self.at.max(other.at));
            self.moments.extend(other.moments.iter().cloned());
            self.shas.extend(other.shas.iter().cloned());
        }
        is_alike
    }

    fn series(&self, builder: &str) -> i64 {
        series_key(builder, self.line.as_deref())
    }
}

impl Store {
    pub async fn history(&self, repo: u64, query: &HistoryQuery) -> Result<History> {
        let tx = &mut self.begin_read().await?;
        let failures = self.recurrences(tx, repo, query).await?;
        let mut history = History { failures, ..History::default() };
        let failed = history.failures.iter().flat_map(|it| it.runs.iter().copied()).collect();
        let mut failed = failed_runs(tx, &failed).await?;
        failed.retain(|run| run.line == query.line && run.role == Role::Check);
        let (watched, shown): (Vec<_>, Vec<_>) = failed.into_iter().partition(Run::is_watched);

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
            moments.extend(times.map(|at| [query.series(builder), ms(at)]));
        }
        let builders = BTreeSet::from_iter(watched.iter().map(|run| run.source.builder()));
        let moment_of = |run: &Run| [query.series(&run.source.builder()), ms(run.started_at)];
        moments.extend(watched.iter().map(moment_of));
        let steps = history.failures.iter().flat_map(|it| &it.failure.steps).collect();
        let stretches = stretches(tx, repo, &Vec::from_iter(moments), &steps, query).await?;
        let (around, spans) = runs_within(tx, repo, &stretches, query.until).await?;
        commits.extend(commits_within(tx, repo, &spans).await?);

        for mut run in around.into_iter().chain(shown) {
            run.commented.take_if(|commented| commented.at > query.until);
            history.runs.insert(run.id, run);
        }
        for recurrence in &mut history.failures {
            recurrence.runs.retain(|run| history.runs.contains_key(run));
        }
        let commits = on_line(commits, query.line.as_deref(), &history);
        for mut commit in commits.into_iter().filter(|commit| commit.at <= query.until) {
            commit.change.reverted_at.take_if(|reverted| *reverted > query.until);
            history.commits.insert(commit.sha.clone(), commit);
        }
        for builder in builders {
            let count = count_runs(tx, repo, query.series(&builder), query.at).await?;
            history.run_counts.insert(builder, count);
        }
        for builder in BTreeSet::from_iter(query.moments.iter().map(|(builder, _)| builder)) {
            let passes = count_later_passes(tx, repo, builder, query).await?;
            history.later_passes.insert(builder.clone(), passes);
            history
                .noise
                .insert(builder.clone(), noise(tx, repo, query.series(builder), query.at).await?);
        }
        Ok(history)
    }
}

/// Leaves out the commits of other branches. Of the default branch, another line has those that lie
/// before its fork.
fn on_line(mut commits: Vec<Commit>, line: Option<&str>, history: &History) -> Vec<Commit> {
    let mut ancestors = BTreeSet::new();
    if line.is_some() {
        let parents: BTreeMap<_, _> =
            commits.iter().map(|it| (&*it.sha, it.parent.as_deref())).collect();
        for mut sha in history.runs.values().map(Run::main_commit) {
            while let Some(new) = sha.filter(|&sha| ancestors.insert(sha.to_owned())) {
                sha = parents.get(new).copied().flatten();
            }
        }
    }
    commits.retain(|commit| commit.line.as_deref() == line || ancestors.contains(&commit.sha));
    commits
}

/// Without the comments whose build or job is stored.
async fn failed_runs(tx: &mut Tx, runs: &BTreeSet<RunId>) -> Result<Vec<Run>> {
    let ids = list(runs.iter().map(|run| run.0));
    tx.all(format!("SELECT * FROM runs WHERE id IN ({ids}) AND is_tied = 0"), &[], read_run).await
}

/// For each builder and moment: the builder, and the starts of its green runs before and after.
/// A run that skipped one of `steps`, in which the failures happen, does not count as green.
async fn stretches(
    tx: &mut Tx,
    repo: u64,
    moments: &[[i64; 2]],
    steps: &BTreeSet<&String>,
    query: &HistoryQuery,
) -> Result<Vec<[i64; 3]>> {
    if moments.is_empty() {
        return Ok(Vec::new());
    }
    let steps: Vec<_> = steps.iter().take(MOST_STEPS).collect();
    let ran = |place| format!(" AND COALESCE(skipped, '') NOT LIKE ${place} ESCAPE '!'");
    let ran_the_steps: String = (3..).take(steps.len()).map(ran).collect();
    let green = format!(
        "SELECT started_at FROM runs
         WHERE repo = $1 AND builder = moments.builder AND watched = 1 AND {IS_GREEN}
               AND ended_at <= $2{ran_the_steps}"
    );
    let select = query_with_lists(format!(
        "WITH moments (builder, at) AS (VALUES {})
         SELECT builder, at,
                ({green} AND started_at < at ORDER BY started_at DESC LIMIT 1) AS green_before,
                ({green} AND started_at > at AND started_at <= $2
                 ORDER BY started_at LIMIT 1) AS green_after
         FROM moments",
        values(moments)
    ));
    let mut stretches = BTreeSet::new();
    let mut select = select.bind(id(repo)).bind(ms(query.until));
    for step in steps {
        select = select.bind(containing(&json(step)?));
    }
    for row in select.fetch_all(&mut **tx).await? {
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
    // As a join, PostgreSQL would take each stretch for a ninth of the builder's runs, and spend
    // longer on compiling the statement than on running it.
    let sql = format!(
        "WITH stretches (builder, first, last) AS (VALUES {})
         SELECT (SELECT string_agg(CAST(id AS TEXT), ',') FROM runs
                 WHERE repo = $1 AND builder = stretches.builder AND watched = 1
                       AND started_at BETWEEN first AND last AND ended_at <= $2) AS runs
         FROM stretches",
        values(stretches)
    );
    let stretches: Vec<_> = tx.all(sql, &[&repo, &until], |row| row.numbers("runs")).await?;
    let sql = format!(
        "SELECT runs.*,
                (SELECT at FROM commits WHERE repo = $1 AND sha = main_commit AND at <= $2) AS landed
         FROM runs WHERE id IN ({})",
        list(stretches.iter().flatten().copied())
    );
    let (mut runs, mut landed) = (Vec::new(), HashMap::new());
    for row in tx.rows(sql, &[&repo, &until]).await? {
        let run = read_run(&row)?;
        landed.extend(row.try_get::<Option<i64>, _>("landed")?.map(|at| (run.id.0, at)));
        runs.push(run);
    }
    let span = |ids: &Vec<i64>| {
        let times = || ids.iter().filter_map(|id| landed.get(id)).copied();
        Some([times().min()?, times().max()?])
    };
    Ok((runs, stretches.iter().filter_map(span).collect()))
}

/// A builder's runs of main up to a moment, from the day on which [`RATE_SPAN`] begins. Whole days
/// keep a reply's figures from changing with every minute.
async fn count_runs(tx: &mut Tx, repo: u64, series: i64, to: Timestamp) -> Result<RunCount> {
    let from = from_millis(ms(to - RATE_SPAN) / DAY_MS * DAY_MS);
    let sql = "SELECT COUNT(*) AS runs, MIN(started_at) AS first, MAX(ended_at) AS last FROM runs
               WHERE repo = $1 AND builder = $2 AND watched = 1 AND result <> 0
                     AND started_at BETWEEN $3 AND $4 AND ended_at <= $4";
    let row = tx.one(sql, &[&repo, &series, &from, &to]).await?;
    let (first, last) = (row.maybe_time("first")?, row.maybe_time("last")?);
    Ok(RunCount {
        runs: row.id("runs")? as usize,
        from: first.unwrap_or(from),
        to: last.unwrap_or(to),
    })
}

async fn noise(tx: &mut Tx, repo: u64, series: i64, at: Timestamp) -> Result<Noise> {
    let sql = "SELECT id, cause FROM (
                   SELECT id FROM runs
                   WHERE repo = $1 AND builder = $2 AND watched = 1 AND result <> 0 AND pull IS NULL
                         AND started_at <= $3 AND ended_at <= $3
                   ORDER BY started_at DESC LIMIT $4) latest
               LEFT JOIN occurrences ON run = latest.id";
    let read = |row: &AnyRow| Ok((RunId(row.try_get("id")?), row.try_get("cause")?));
    let rows: Vec<(_, Option<i64>)> =
        tx.all(sql, &[&repo, &series, &at, &(NOISE_RUNS as u64)], read).await?;
    let runs = BTreeSet::from_iter(rows.iter().map(|(run, _)| run)).len();
    Ok(Noise::of(runs, rows.into_iter().filter_map(|(run, cause)| Some((run, cause?)))))
}

async fn count_later_passes(
    tx: &mut Tx,
    repo: u64,
    builder: &str,
    query: &HistoryQuery,
) -> Result<u64> {
    let sql = Fixed(format!(
        "SELECT COUNT(*) AS passes FROM (
             SELECT 1 FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND {IS_GREEN}
             AND started_at > $3 AND started_at <= $4 AND ended_at <= $4
             LIMIT {BUILDS_TO_COME_BACK}) later"
    ));
    tx.one(sql, &[&repo, &query.series(builder), &query.at, &query.until]).await?.id("passes")
}
