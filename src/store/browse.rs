//! What the pages look through. Each query follows an index and has a limit, so none grows with
//! what is stored.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::builders::had_incident;
use super::run_row::{builder_key, read_run};
use super::sql::{Columns, containing, id, list};
use super::statement::{Database, Fixed, Param};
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

impl Store {
    /// `ids` is a query, whose first parameter is the repository.
    async fn summaries_of(&self, ids: &str, params: &[&dyn Param]) -> Result<Vec<Summary>> {
        let sql = Fixed(format!(
            "SELECT summary FROM ({ids}) wanted CROSS JOIN incidents
             WHERE repo = $1 AND incidents.id = wanted.id ORDER BY wanted.id, cause"
        ));
        super::incidents::summaries(&self.reader.rows(sql, params).await?)
    }

    /// The latest incidents since then: those that are [shared](Summary::is_shared), or the others.
    pub async fn latest_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        shared: bool,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        let ids = "SELECT id FROM incidents WHERE repo = $1 AND is_shared = $3 AND last_seen >= $2
             GROUP BY id ORDER BY MAX(last_seen) DESC LIMIT $4";
        self.summaries_of(ids, &[&repo, &since, &shared, &limit]).await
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
        let ids = format!(
            "SELECT id FROM incidents WHERE repo = $1 AND last_seen >= $2{}
             GROUP BY id ORDER BY MAX(is_shared) DESC, MAX(last_seen) DESC LIMIT $3",
            String::from_iter((4..).take(wanted.len()).map(holds))
        );
        let patterns = Vec::from_iter(wanted.iter().map(|part| containing(&part.to_lowercase())));
        let mut params: Vec<&dyn Param> = vec![&repo, &since, &limit];
        params.extend(patterns.iter().map(|pattern| pattern as &dyn Param));
        self.summaries_of(&ids, &params).await
    }

    /// The latest incidents whose best tracker is this issue.
    pub async fn incidents_tracked_in(
        &self,
        repo: u64,
        issue: u64,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        // The minus keeps SQLite on the index by issue.
        let ids = "SELECT DISTINCT id FROM (
                 SELECT id FROM incidents WHERE repo = $1 AND issue = $2 ORDER BY -last_seen LIMIT $3) latest";
        self.summaries_of(ids, &[&repo, &issue, &limit]).await
    }

    /// Those of these issues that are closed, each with the time.
    pub async fn closed_issues(
        &self,
        repo: u64,
        numbers: &BTreeSet<u64>,
    ) -> Result<BTreeMap<u64, Timestamp>> {
        let sql = format!(
            "SELECT number, closed_at FROM issues
             WHERE repo = $1 AND number IN ({}) AND closed_at IS NOT NULL",
            list(numbers.iter().copied().map(id))
        );
        self.reader.all(sql, &[&repo], |row| Ok((row.id("number")?, row.time("closed_at")?))).await
    }

    /// A build or a job, as its CI system told of it or else as a comment did.
    pub async fn account_of(&self, repo: u64, run: RunId) -> Result<Option<Run>> {
        let sql = "SELECT * FROM runs WHERE id = $2 AND repo = $1
             UNION ALL SELECT * FROM runs WHERE tells_of = $2 AND repo = $1";
        let accounts: Vec<_> = self.reader.all(sql, &[&repo, &run], read_run).await?;
        Ok(accounts.into_iter().min_by_key(|account| account.id != run))
    }

    /// The latest jobs of a run of Actions that have failed.
    pub async fn failed_jobs(&self, repo: u64, workflow_run: u64, limit: u32) -> Result<Vec<Run>> {
        let sql = "SELECT * FROM runs WHERE repo = $1 AND workflow_run = $2 AND result = 2
             AND tells_of IS NULL ORDER BY started_at DESC LIMIT $3";
        self.reader.all(sql, &[&repo, &workflow_run, &limit], read_run).await
    }

    /// The newest of main's commits in a range.
    pub async fn commits_in(&self, repo: u64, range: &Range, limit: u32) -> Result<Vec<CommitRef>> {
        let sql = "SELECT sha, pull, title FROM commits WHERE repo = $1 AND line IS NULL
             AND at > (SELECT at FROM commits WHERE repo = $1 AND sha = $2)
             AND at <= (SELECT at FROM commits WHERE repo = $1 AND sha = $3)
             ORDER BY at DESC LIMIT $4";
        let read = |row: &AnyRow| {
            Ok(CommitRef {
                sha: row.try_get("sha")?,
                pull_request: row.maybe_id("pull")?,
                title: row.try_get("title")?,
            })
        };
        self.reader.all(sql, &[&repo, &range.good, &range.bad, &limit], read).await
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
        let sql = format!(
            "SELECT runs.*, CAST(CASE WHEN {had_incident} THEN 1 ELSE 0 END AS BIGINT) AS hits,
                    COALESCE((SELECT at FROM commits WHERE repo = $1 AND sha = main_commit), started_at) AS place
             FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND started_at <= $3 AND result <> 0
             ORDER BY started_at DESC LIMIT $4"
        );
        let rows = self.reader.rows(sql, &[&repo, &builder_key(builder), &until, &limit]).await?;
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
        let sql =
            "SELECT MAX(ended_at) AS last FROM runs WHERE repo = $1 AND result = 2 AND watched = 0";
        self.reader.one(sql, &[&repo]).await?.maybe_time("last")
    }
}
