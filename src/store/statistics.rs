//! Counts for the pages and the metrics.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::{AssertSqlSafe, Row};

use super::{Columns, Cursor, Store, Task};
use crate::verdict::Verdict;

/// In seconds.
pub const WAIT_BOUNDS: [u64; 7] = [5, 15, 60, 180, 900, 3600, 14400];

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
    /// How many first replies took at most each of [`WAIT_BOUNDS`].
    pub replies_within: [u64; WAIT_BOUNDS.len()],
    pub replies: u64,
    pub waited_ms: u64,
    pub calls_left: Option<i64>,
}

/// When a repository was last heard of.
#[derive(Clone, Default)]
pub struct Freshness {
    pub polled_at: Option<Timestamp>,
    /// When the newest run of main ended, on Buildbot and on Actions.
    pub last_build: Option<Timestamp>,
    pub last_job: Option<Timestamp>,
    /// Why polling or watching fails at present.
    pub errors: Vec<String>,
}

impl Store {
    pub async fn parked(&self) -> Result<Vec<Parked>> {
        let sql = "SELECT name, COALESCE(error, '') FROM jobs WHERE run_at IS NULL ORDER BY name LIMIT 100";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).fetch_all(&self.reader).await?;
        Ok(rows.into_iter().map(|(name, error)| Parked { name, error }).collect())
    }

    pub async fn freshness(&self, repo: u64) -> Result<Freshness> {
        let errors =
            sqlx::query_scalar("SELECT error FROM jobs WHERE name IN ($1, $2) AND error IS NOT NULL ORDER BY name");
        let errors = errors.bind(Task::Sync { repo }.name()).bind(Task::Watch { repo }.name());
        Ok(Freshness {
            polled_at: self.cursor(repo, Cursor::Polled).await?,
            last_build: self.cursor(repo, Cursor::LastBuild).await?,
            last_job: self.cursor(repo, Cursor::LastJob).await?,
            errors: errors.fetch_all(&self.reader).await?,
        })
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
        let within =
            WAIT_BOUNDS.map(|bound| format!("COUNT(CASE WHEN waited_ms <= {bound}000 THEN 1 END) AS within_{bound}"));
        let verdicts = format!(
            "SELECT repo, verdict, COUNT(*) AS standing, COUNT(waited_ms) AS replies,
                    CAST(SUM(CASE WHEN waited_ms > 0 THEN waited_ms ELSE 0 END) AS BIGINT) AS waited_ms, {}
             FROM verdicts GROUP BY repo, verdict",
            within.join(", ")
        );
        for row in sqlx::query(AssertSqlSafe(verdicts)).fetch_all(&self.reader).await? {
            let repo = totals.entry(row.id("repo")?).or_default();
            if let Some(verdict) = row.json("verdict")? {
                repo.verdicts.insert(verdict, row.id("standing")?);
            }
            repo.replies += row.id("replies")?;
            repo.waited_ms += row.id("waited_ms")?;
            for (count, bound) in repo.replies_within.iter_mut().zip(WAIT_BOUNDS) {
                *count += row.id(&format!("within_{bound}"))?;
            }
        }
        let quotas =
            sqlx::query("SELECT repos.id, calls_left FROM repos JOIN installations ON installations.id = installation");
        for row in quotas.fetch_all(&self.reader).await? {
            totals.entry(row.id("id")?).or_default().calls_left = row.try_get("calls_left")?;
        }
        Ok(totals)
    }
}
