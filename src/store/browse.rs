//! What the pages look through. Each query follows an index and has a limit, so none grows with
//! what is stored.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::Store;
use super::builders::had_incident;
use super::run_row::{builder_key, read_run};
use super::sql::{Columns, Query, containing, id, list, ms, query_with_lists};
use crate::incident::IncidentId;
use crate::incident::summary::{CommitRef, Range, Summary};
use crate::model::{Run, RunId};

/// A run of main, placed on the branch.
pub struct MainRun {
    pub run: Run,
    /// When its commit landed, or when it began if that is not known.
    pub position: Timestamp,
    /// It had a failure of the incident that was asked about.
    pub has_incident: bool,
}

/// `ids` is a query, whose first parameter is the repository.
fn summaries_of(ids: &str) -> Query<'static> {
    sqlx::query(AssertSqlSafe(format!(
        "SELECT summary FROM ({ids}) wanted CROSS JOIN incidents
         WHERE repo = $1 AND incidents.id = wanted.id ORDER BY wanted.id, cause"
    )))
}

impl Store {
    /// The latest incidents since then: those that are [shared](Summary::is_shared), or the others.
    pub async fn latest_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        shared: bool,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        let query = summaries_of(
            "SELECT id FROM incidents WHERE repo = $1 AND is_shared = $3 AND last_seen >= $2
             GROUP BY id ORDER BY MAX(last_seen) DESC LIMIT $4",
        );
        let query =
            query.bind(id(repo)).bind(ms(since)).bind(i64::from(shared)).bind(i64::from(limit));
        super::incidents::summaries(&query.fetch_all(&self.reader).await?)
    }

    /// The latest incidents since then whose [words](Summary::words) hold each of these texts.
    pub async fn find_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        wanted: &[&str],
        limit: u32,
    ) -> Result<Vec<Summary>> {
        let holds = |place| format!(" AND words LIKE ${place} ESCAPE '!'");
        let query = summaries_of(&format!(
            "SELECT id FROM incidents WHERE repo = $1 AND last_seen >= $2{}
             GROUP BY id ORDER BY MAX(is_shared) DESC, MAX(last_seen) DESC LIMIT $3",
            String::from_iter((4..).take(wanted.len()).map(holds))
        ));
        let mut query = query.bind(id(repo)).bind(ms(since)).bind(i64::from(limit));
        for part in wanted {
            query = query.bind(containing(&part.to_lowercase()));
        }
        super::incidents::summaries(&query.fetch_all(&self.reader).await?)
    }

    /// The latest incidents whose best tracker is this issue.
    pub async fn incidents_tracked_in(
        &self,
        repo: u64,
        issue: u64,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        // The minus keeps SQLite on the index by issue.
        let query = summaries_of(
            "SELECT DISTINCT id FROM (
                 SELECT id FROM incidents WHERE repo = $1 AND issue = $2 ORDER BY -last_seen LIMIT $3) latest",
        );
        let query = query.bind(id(repo)).bind(id(issue)).bind(i64::from(limit));
        super::incidents::summaries(&query.fetch_all(&self.reader).await?)
    }

    /// Those of these issues that are closed, each with the time.
    pub async fn closed_issues(
        &self,
        repo: u64,
        numbers: &BTreeSet<u64>,
    ) -> Result<BTreeMap<u64, Timestamp>> {
        let query = query_with_lists(format!(
            "SELECT number, closed_at FROM issues
             WHERE repo = $1 AND number IN ({}) AND closed_at IS NOT NULL",
            list(numbers.iter().copied().map(id))
        ));
        let rows = query.bind(id(repo)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok((row.id("number")?, row.time("closed_at")?))).collect()
    }

    /// A build or a job, as its CI system told of it or else as a comment did.
    pub async fn account_of(&self, repo: u64, run: RunId) -> Result<Option<Run>> {
        let query = sqlx::query(
            "SELECT * FROM runs WHERE id = $2 AND repo = $1
             UNION ALL SELECT * FROM runs WHERE tells_of = $2 AND repo = $1",
        );
        let rows = query.bind(id(repo)).bind(run.0).fetch_all(&self.reader).await?;
        let accounts = rows.iter().map(read_run).collect::<Result<Vec<_>>>()?;
        Ok(accounts.into_iter().min_by_key(|account| account.id != run))
    }

    /// The latest jobs of a run of Actions that have failed.
    pub async fn failed_jobs(&self, repo: u64, workflow_run: u64, limit: u32) -> Result<Vec<Run>> {
        let query = sqlx::query(
            "SELECT * FROM runs WHERE repo = $1 AND workflow_run = $2 AND result = 2
             AND tells_of IS NULL ORDER BY started_at DESC LIMIT $3",
        );
        let query = query.bind(id(repo)).bind(id(workflow_run)).bind(i64::from(limit));
        query.fetch_all(&self.reader).await?.iter().map(read_run).collect()
    }

    /// The newest of main's commits in a range.
    pub async fn commits_in(&self, repo: u64, range: &Range, limit: u32) -> Result<Vec<CommitRef>> {
        let query = sqlx::query(
            "SELECT sha, pull, title FROM commits WHERE repo = $1 AND line IS NULL
             AND at > (SELECT at FROM commits WHERE repo = $1 AND sha = $2)
             AND at <= (SELECT at FROM commits WHERE repo = $1 AND sha = $3)
             ORDER BY at DESC LIMIT $4",
        );
        let query = query.bind(id(repo)).bind(&range.good).bind(&range.bad).bind(i64::from(limit));
        let read = |row: &AnyRow| {
            Ok(CommitRef {
                sha: row.try_get("sha")?,
                pull_request: row.maybe_id("pull")?,
                title: row.try_get("title")?,
            })
        };
        query.fetch_all(&self.reader).await?.iter().map(read).collect()
    }

    /// A builder's last runs of main that had begun by then, oldest first.
    pub async fn main_runs(
        &self,
        repo: u64,
        builder: &str,
        until: Timestamp,
        limit: u32,
        incidents: &[IncidentId],
    ) -> Result<Vec<MainRun>> {
        let had_incident =
            if incidents.is_empty() { "1 = 0".into() } else { had_incident(incidents) };
        let query = sqlx::query(AssertSqlSafe(format!(
            "SELECT runs.*, CAST(CASE WHEN {had_incident} THEN 1 ELSE 0 END AS BIGINT) AS hits,
                    COALESCE((SELECT at FROM commits WHERE repo = $1 AND sha = main_commit), started_at) AS place
             FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND started_at <= $3 AND result <> 0
             ORDER BY started_at DESC LIMIT $4"
        )));
        let query =
            query.persistent(incidents.is_empty()).bind(id(repo)).bind(builder_key(builder));
        let rows = query.bind(ms(until)).bind(i64::from(limit)).fetch_all(&self.reader).await?;
        let read = |row: &AnyRow| {
            Ok(MainRun {
                run: read_run(row)?,
                position: row.time("place")?,
                has_incident: row.flag("hits")?,
            })
        };
        rows.iter().rev().map(read).collect()
    }

    /// When the newest failed run that a pull request was shown ended.
    pub(super) async fn last_alarm(&self, repo: u64) -> Result<Option<Timestamp>> {
        let query = sqlx::query(
            "SELECT MAX(ended_at) AS last FROM runs WHERE repo = $1 AND result = 2 AND watched = 0",
        );
        query.bind(id(repo)).fetch_one(&self.reader).await?.maybe_time("last")
    }
}
