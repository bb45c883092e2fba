//! Counts for the pages and the metrics.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;

use super::sql::Columns;
use super::statement::Database;
use super::task::Task;
use super::{Cursor, Store};
use crate::clock::days;
use crate::verdict::Verdict;

/// In seconds.
pub const WAIT_BOUNDS: [i64; 7] = [5, 15, 60, 180, 900, 3600, 14400];

/// A job whose last run failed.
pub struct FailingJob {
    pub name: String,
    pub repo: Option<u64>,
    /// Absent if this version cannot read it.
    pub task: Option<Task>,
    pub error: String,
    pub attempts: u32,
    /// It has failed too often to be tried again by itself.
    pub is_parked: bool,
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
    backfilled_at: Option<Timestamp>,
    /// When the newest failed run that a pull request was shown ended.
    last_alarm: Option<Timestamp>,
}

impl Freshness {
    pub fn last_main_run(&self) -> Option<Timestamp> {
        self.last_build.max(self.last_job)
    }

    /// When the repository was last known to be up to date. With webhooks alone, only runs tell.
    pub fn read_at(&self) -> Option<Timestamp> {
        self.polled_at.max(self.backfilled_at).max(self.last_main_run()).max(self.last_alarm)
    }

    /// The same, if it is so long ago that something may well be missing.
    pub fn stale_since(&self, now: Timestamp) -> Option<Timestamp> {
        self.read_at().filter(|at| *at < now - days(1))
    }
}

impl Store {
    /// Those that have failed most often.
    pub async fn failing_jobs(&self) -> Result<Vec<FailingJob>> {
        let sql =
            "SELECT name, repo, task, error, attempts, run_at FROM jobs WHERE error IS NOT NULL
             ORDER BY attempts DESC, name LIMIT 200";
        let mut jobs = Vec::new();
        for row in self.reader.rows(sql, &[]).await? {
            jobs.push(FailingJob {
                name: row.try_get("name")?,
                repo: Some(row.id("repo")?).filter(|repo| *repo != 0),
                task: row.json("task").unwrap_or_default(),
                error: row.try_get("error")?,
                attempts: row.id("attempts")? as u32,
                is_parked: row.maybe_time("run_at")?.is_none(),
            });
        }
        Ok(jobs)
    }

    /// When the first of the jobs that every server keeps is due. `None` if no server has run.
    pub async fn upkeep_due(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT MIN(run_at) AS due FROM jobs WHERE name IN ($1, $2)";
        self.reader
            .one(sql, &[&Task::Discover.name(), &Task::Upkeep.name()])
            .await?
            .maybe_time("due")
    }

    pub async fn has_backfill_job(&self, repo: u64) -> Result<bool> {
        let sql = "SELECT repo FROM jobs WHERE name = $1";
        self.reader.exists(sql, &[&Task::Backfill { repo }.name()]).await
    }

    /// How many logs wait to be read.
    pub async fn logs_left(&self, repo: u64) -> Result<usize> {
        let sql = "SELECT COUNT(*) AS logs FROM runs WHERE repo = $1 AND read_log_at IS NOT NULL";
        Ok(self.reader.one(sql, &[&repo]).await?.id("logs")? as usize)
    }

    pub async fn freshness(&self, repo: u64) -> Result<Freshness> {
        Ok(Freshness {
            polled_at: self.cursor(repo, Cursor::Polled).await?,
            last_build: self.cursor(repo, Cursor::LastBuild).await?,
            last_job: self.cursor(repo, Cursor::LastJob).await?,
            backfilled_at: self.cursor(repo, Cursor::Backfilled).await?,
            last_alarm: self.last_alarm(repo).await?,
        })
    }

    /// Notes how long a stage's first reply took. Each stage counts once.
    pub async fn save_wait(
        &self,
        repo: u64,
        number: u64,
        merged: bool,
        waited: SignedDuration,
    ) -> Result<()> {
        let (mut tx, waited_ms) = (self.begin().await?, waited.as_millis().max(0) as i64);
        let sql = "UPDATE verdicts SET waited_ms = $4 WHERE repo = $1 AND pull = $2 AND merged = $3 AND waited_ms IS NULL";
        if tx.changes(sql, &[&repo, &number, &merged, &waited_ms]).await? {
            let within_seconds =
                WAIT_BOUNDS.into_iter().find(|bound| waited_ms <= bound * 1000).unwrap_or(i64::MAX);
            let sql = "INSERT INTO reply_waits (repo, within_seconds, replies, waited_ms) VALUES ($1, $2, 1, $3)
                 ON CONFLICT (repo, within_seconds)
                 DO UPDATE SET replies = reply_waits.replies + 1, waited_ms = reply_waits.waited_ms + $3";
            tx.run(sql, &[&repo, &within_seconds, &waited_ms]).await?;
        }
        Ok(tx.commit().await?)
    }

    /// By repository id.
    pub async fn totals(&self) -> Result<BTreeMap<u64, Totals>> {
        let mut totals: BTreeMap<u64, Totals> = BTreeMap::new();
        let sql = "SELECT repo, COUNT(run_at) AS due, COUNT(*) - COUNT(run_at) AS parked, MIN(run_at) AS oldest
             FROM jobs WHERE run_at IS NULL OR run_at <= $1 GROUP BY repo";
        for row in self.reader.rows(sql, &[&self.now()]).await? {
            let repo = totals.entry(row.id("repo")?).or_default();
            (repo.jobs_due, repo.jobs_parked, repo.oldest_due) =
                (row.id("due")?, row.id("parked")?, row.maybe_time("oldest")?);
        }
        let sql = "SELECT repo, verdict, COUNT(*) AS standing FROM verdicts GROUP BY repo, verdict";
        for row in self.reader.rows(sql, &[]).await? {
            if let Some(verdict) = row.json("verdict")? {
                let repo = totals.entry(row.id("repo")?).or_default();
                repo.verdicts.insert(verdict, row.id("standing")?);
            }
        }
        for row in self.reader.rows("SELECT * FROM reply_waits", &[]).await? {
            let repo = totals.entry(row.id("repo")?).or_default();
            let (replies, within_seconds) =
                (row.id("replies")?, row.try_get::<i64, _>("within_seconds")?);
            repo.replies += replies;
            repo.waited_ms += row.id("waited_ms")?;
            for (count, bound) in repo.replies_within.iter_mut().zip(WAIT_BOUNDS) {
                if within_seconds <= bound {
                    *count += replies;
                }
            }
        }
        let sql = "SELECT repos.id, calls_left FROM repos JOIN installations ON installations.id = installation";
        for row in self.reader.rows(sql, &[]).await? {
            totals.entry(row.id("id")?).or_default().calls_left = row.try_get("calls_left")?;
        }
        Ok(totals)
    }
}
