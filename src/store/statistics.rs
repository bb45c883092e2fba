//! Counts for the pages and the metrics.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::{Columns, Store, id, ms};
use crate::report::Source;
use crate::verdict::Verdict;

/// One failure in one report.
#[derive(Clone)]
pub struct Hit {
    /// The same for all spellings of the failure's name.
    pub label: String,
    pub pull: u64,
    pub report: i64,
    pub at: Timestamp,
    pub source: Source,
}

/// A job that has failed too often to be tried again by itself.
pub struct Parked {
    pub name: String,
    pub error: String,
}

/// The figures of one repository, or with id 0 of the work that belongs to none.
#[derive(Default)]
pub struct Totals {
    pub jobs_due: u64,
    pub jobs_parked: u64,
    pub oldest_due: Option<Timestamp>,
    pub verdicts: BTreeMap<Verdict, u64>,
    /// How long each first reply took, in milliseconds.
    pub waits: Vec<u64>,
    pub calls_left: Option<i64>,
}

impl Store {
    /// The latest failures since then, newest first.
    pub async fn hits(&self, repo: u64, since: Timestamp, limit: u32) -> Result<Vec<Hit>> {
        let query = sqlx::query(
            "SELECT label, pull, report, at, source FROM reports JOIN failures ON report = reports.id
             WHERE repo = $1 AND at >= $2 ORDER BY at DESC LIMIT $3",
        );
        let hit = |row: &sqlx::any::AnyRow| {
            Ok(Hit {
                label: row.try_get("label")?,
                pull: row.id("pull")?,
                report: row.try_get("report")?,
                at: row.time("at")?,
                source: row.json("source")?,
            })
        };
        query
            .bind(id(repo))
            .bind(ms(since))
            .bind(i64::from(limit))
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(hit)
            .collect()
    }

    pub async fn parked(&self) -> Result<Vec<Parked>> {
        let sql = "SELECT name, COALESCE(error, '') FROM jobs WHERE run_at IS NULL ORDER BY name LIMIT 100";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).fetch_all(&self.reader).await?;
        Ok(rows.into_iter().map(|(name, error)| Parked { name, error }).collect())
    }

    /// By repository id.
    pub async fn totals(&self) -> Result<BTreeMap<u64, Totals>> {
        let mut totals: BTreeMap<u64, Totals> = BTreeMap::new();
        let jobs = sqlx::query(
            "SELECT repo, COUNT(run_at) AS due, COUNT(*) - COUNT(run_at) AS parked, MIN(run_at) AS oldest
             FROM jobs WHERE run_at IS NULL OR run_at <= $1 GROUP BY repo",
        );
        for row in jobs.bind(self.now()).fetch_all(&self.reader).await? {
            let repo = totals.entry(row.id("repo")?).or_default();
            (repo.jobs_due, repo.jobs_parked, repo.oldest_due) =
                (row.id("due")?, row.id("parked")?, row.maybe_time("oldest")?);
        }
        for row in sqlx::query("SELECT repo, verdict, waited_ms FROM verdicts").fetch_all(&self.reader).await? {
            let repo = totals.entry(row.id("repo")?).or_default();
            if let Some(verdict) = row.json("verdict")? {
                *repo.verdicts.entry(verdict).or_default() += 1;
            }
            repo.waits.extend(row.try_get::<Option<i64>, _>("waited_ms")?.map(|waited| waited.max(0).cast_unsigned()));
        }
        let quotas =
            sqlx::query("SELECT repos.id, calls_left FROM repos JOIN installations ON installations.id = installation");
        for row in quotas.fetch_all(&self.reader).await? {
            totals.entry(row.id("id")?).or_default().calls_left = row.try_get("calls_left")?;
        }
        Ok(totals)
    }
}
