//! The job table. A job is a row that is leased while it runs, and asking for it again merges with
//! that row.
//!
//! Leases go by the system's clock: they are about whether a process is alive.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use sqlx::{AssertSqlSafe, Row};

use super::Store;
use super::sql::{Columns, Tx, id, json, ms};
use super::statement::Database;
use super::task::{Job, Lane, Priority, Task};

/// A job that has failed this often no longer holds others back.
const HOLDING_ATTEMPTS: i64 = 3;
/// A job waits this long for events. Otherwise no reply would go out until a flood of them ended.
const EVENT_HOLD_MS: i64 = 5000;

/// A job that this process runs.
#[derive(Clone, Debug)]
pub struct Lease {
    pub name: String,
    /// 0 for a job of no repository.
    pub repo: u64,
    /// An error if this version cannot read it.
    pub task: Result<Task, String>,
    pub delivery: Option<String>,
    /// This one included.
    pub attempts: u32,
    /// Only hindsight asked for it.
    pub hindsight: bool,
    owner: i64,
    wakes: i64,
}

/// How a run ended.
#[derive(Clone, Debug)]
pub enum JobEnd {
    Done,
    /// It has more to do then. A job that brings facts holds others back from `holds_from`.
    Again {
        at: Timestamp,
        priority: Option<Priority>,
        holds_from: Option<Timestamp>,
    },
    /// Without a time it is parked.
    Failed {
        error: String,
        retry_at: Option<Timestamp>,
    },
}

impl JobEnd {
    pub fn again_at(at: Timestamp) -> Self {
        Self::Again { at, priority: None, holds_from: None }
    }
}

/// Room for one more job in a lane.
pub struct Opening {
    pub lane: Lane,
    /// The repositories whose jobs must wait.
    pub except: BTreeSet<u64>,
}

impl Opening {
    /// Selects the name of the most urgent job that fits, with the parameters of [`runnable`].
    fn next_job(&self) -> String {
        let others: String =
            self.except.iter().map(|&repo| format!(" AND repo <> {}", id(repo))).collect();
        format!(
            "SELECT name FROM jobs WHERE lane = {} AND {}{others}
             ORDER BY priority, run_at, asked_at LIMIT 1",
            self.lane as i64,
            runnable()
        )
    }

    /// Whether the same statement will be needed again, and so is worth keeping prepared.
    fn recurs(&self) -> bool {
        self.except.len() <= 1
    }
}

/// Whether a job can run, with `$1` as the time and `$2` as the system's time. A pull request waits
/// for the jobs that bring facts about its repository.
fn runnable() -> String {
    let (events, pulls) = (Lane::Events as i64, Lane::Pulls as i64);
    format!(
        "run_at <= $1 AND lease_until <= $2 AND (lane <> {pulls} OR NOT EXISTS (
             SELECT 1 FROM jobs news
             WHERE news.repo = jobs.repo AND news.holds_from <= $1
                   AND news.attempts <= {HOLDING_ATTEMPTS}
                   AND (news.lane <> {events} OR jobs.run_at > $1 - {EVENT_HOLD_MS})))"
    )
}

fn system_ms(ahead: Duration) -> i64 {
    ms(Timestamp::now() + ahead)
}

/// A job that waits or runs keeps the earlier time and the higher priority. A parked one starts
/// afresh.
pub(super) async fn enqueue(database: impl Database<'_>, job: &Job) -> Result<()> {
    let sql = "INSERT INTO jobs (name, repo, lane, priority, run_at, asked_at, holds_from, delivery, task)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (name) DO UPDATE SET
             priority = CASE WHEN jobs.priority < $4 THEN jobs.priority ELSE $4 END,
             run_at = CASE WHEN jobs.run_at < $5 THEN jobs.run_at ELSE $5 END,
             attempts = CASE WHEN jobs.run_at IS NULL THEN 0 ELSE jobs.attempts END,
             delivery = COALESCE($8, jobs.delivery),
             wakes = jobs.wakes + 1";
    let Job { task, priority, run_at, delivery } = job;
    let (name, repo, stored) = (task.name(), task.repo().unwrap_or(0), json(task)?);
    let (lane, priority) = (task.lane() as i64, *priority as i64);
    let asked_at = Timestamp::now().as_microsecond();
    let holds_from = task.brings_facts().then_some(*run_at);
    database
        .run(
            sql,
            &[&name, &repo, &lane, &priority, run_at, &asked_at, &holds_from, delivery, &stored],
        )
        .await
}

impl Store {
    pub async fn enqueue(&self, jobs: &[Job]) -> Result<()> {
        match jobs {
            [] => Ok(()),
            [job] => enqueue(&self.writer, job).await,
            _ => {
                let mut tx = self.begin().await?;
                for job in jobs {
                    enqueue(&mut tx, job).await?;
                }
                Ok(tx.commit().await?)
            }
        }
    }

    /// Queues a job unless its task is queued already.
    pub async fn ensure(&self, job: Job) -> Result<()> {
        if !self.reader.exists("SELECT repo FROM jobs WHERE name = $1", &[&job.task.name()]).await?
        {
            self.enqueue(&[job]).await?;
        }
        Ok(())
    }

    /// Those of these that a job is due for. Most looks find nothing, so this only reads.
    pub async fn openings_with_jobs<'a>(
        &self,
        openings: &'a [Opening],
    ) -> Result<Vec<&'a Opening>> {
        let looks = openings.iter().map(|opening| format!("({})", opening.next_job()));
        let sql = format!("SELECT {}", Vec::from_iter(looks).join(", "));
        let query =
            sqlx::query(AssertSqlSafe(sql)).persistent(openings.iter().all(Opening::recurs));
        let query = query.bind(self.now()).bind(system_ms(Duration::ZERO));
        let row = query.fetch_one(&self.reader).await?;
        let mut with_jobs = Vec::new();
        for (column, opening) in openings.iter().enumerate() {
            with_jobs.extend(row.try_get::<Option<&str>, _>(column)?.map(|_name| opening));
        }
        Ok(with_jobs)
    }

    /// Leases the most urgent job that fits the opening.
    pub async fn claim(&self, opening: &Opening, length: Duration) -> Result<Option<Lease>> {
        let next = opening.next_job();
        let lock = if self.postgres { "FOR UPDATE SKIP LOCKED" } else { "" };
        let sql = format!(
            "UPDATE jobs SET owner = $3, lease_until = $4, attempts = attempts + 1
             WHERE name = ({next} {lock})
             RETURNING name, repo, task, delivery, attempts, priority, wakes"
        );
        let owner = getrandom::u64().map_err(anyhow::Error::msg)?.cast_signed();
        let query = sqlx::query(AssertSqlSafe(sql)).persistent(opening.recurs());
        let query = query.bind(self.now()).bind(system_ms(Duration::ZERO));
        // `fetch_all` runs the statement to its end, which is when SQLite commits it.
        let Some(row) =
            query.bind(owner).bind(system_ms(length)).fetch_all(&self.writer).await?.pop()
        else {
            return Ok(None);
        };
        Ok(Some(Lease {
            name: row.try_get("name")?,
            repo: row.id("repo")?,
            task: serde_json::from_str(row.try_get("task")?).map_err(|error| error.to_string()),
            delivery: row.try_get("delivery")?,
            attempts: row.id("attempts")? as u32,
            hindsight: row.id("priority")? == Priority::Hindsight as u64,
            owner,
            wakes: row.try_get("wakes")?,
        }))
    }

    /// Extends a lease. False if another worker has taken the job over.
    pub async fn renew(&self, lease: &Lease, length: Duration) -> Result<bool> {
        let sql = "UPDATE jobs SET lease_until = $3 WHERE name = $1 AND owner = $2";
        self.writer.changes(sql, &[&lease.name, &lease.owner, &system_ms(length)]).await
    }

    /// A transaction that only the job's owner can begin, so that a worker that was frozen
    /// overwrites nothing.
    pub(super) async fn begin_under(&self, lease: &Lease) -> Result<Tx> {
        let mut tx = self.begin().await?;
        let lock = "UPDATE jobs SET owner = owner WHERE name = $1 AND owner = $2";
        let is_ours = tx.changes(lock, &[&lease.name, &lease.owner]).await?;
        ensure!(is_ours, "another worker has taken the job over");
        Ok(tx)
    }

    /// Ends a run. A job that was asked for again meanwhile stays due. Returns false, and changes
    /// nothing, if another worker has taken the job over.
    pub async fn finish(&self, lease: &Lease, end: &JobEnd) -> Result<bool> {
        let mut tx = self.begin().await?;
        let release = "UPDATE jobs SET owner = NULL, lease_until = 0 WHERE name = $1 AND owner = $2
                       RETURNING wakes";
        let name = &lease.name;
        let Some(row) = tx.rows(release, &[name, &lease.owner]).await?.pop() else {
            return Ok(false);
        };
        let was_asked_again = row.try_get::<i64, _>("wakes")? != lease.wakes;
        match end {
            JobEnd::Failed { error, retry_at } => {
                let sql = "UPDATE jobs SET error = $2, run_at = $3 WHERE name = $1";
                tx.run(sql, &[name, error, retry_at]).await?;
            }
            _ if was_asked_again => {
                tx.run("UPDATE jobs SET attempts = 0, error = NULL WHERE name = $1", &[name])
                    .await?;
            }
            JobEnd::Done => tx.run("DELETE FROM jobs WHERE name = $1", &[name]).await?,
            JobEnd::Again { at, priority, holds_from } => {
                let sql = "UPDATE jobs SET attempts = 0, error = NULL, run_at = $2,
                               priority = COALESCE($3, priority), holds_from = COALESCE($4, holds_from)
                           WHERE name = $1";
                let priority = priority.map(|priority| priority as i64);
                tx.run(sql, &[name, at, &priority, holds_from]).await?;
            }
        }
        tx.commit().await?;
        Ok(true)
    }

    /// Lets every parked job run again, as if it had failed that many times.
    pub async fn revive(&self, attempts: u32) -> Result<()> {
        let sql = "UPDATE jobs SET run_at = $1, attempts = $2 WHERE run_at IS NULL";
        self.writer.run(sql, &[&self.now(), &attempts]).await
    }

    /// Lets an installation's jobs that wait after a failure, or are parked, run now.
    pub async fn retry_failed_jobs(&self, installation: u64) -> Result<()> {
        let sql =
            "UPDATE jobs SET run_at = $2, attempts = 0 WHERE error IS NOT NULL AND owner IS NULL
                   AND repo IN (SELECT id FROM repos WHERE installation = $1)";
        self.writer.run(sql, &[&installation, &self.now()]).await
    }

    /// Whether no job runs or could.
    #[cfg(feature = "internals")]
    pub async fn is_idle(&self) -> Result<bool> {
        let sql =
            format!("SELECT name FROM jobs WHERE lease_until > $2 OR ({}) LIMIT 1", runnable());
        let (sql, system_time) = (super::statement::Fixed(sql), system_ms(Duration::ZERO));
        Ok(!self.reader.exists(sql, &[&self.now(), &system_time]).await?)
    }

    /// When the next job that is not due yet will be, leaving out the one named `except`.
    #[cfg(feature = "internals")]
    pub async fn next_due(&self, except: &str) -> Result<Option<Timestamp>> {
        let sql = "SELECT MIN(run_at) AS due FROM jobs WHERE run_at > $1 AND name <> $2";
        self.reader.one(sql, &[&self.now(), &except]).await?.maybe_time("due")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::{Clock, seconds};

    /// Whether a pull request's job can run that long after it and `other` were queued.
    async fn runs_beside(other: Task, later: i64) -> Result<bool> {
        let clock = Clock::manual(Timestamp::now());
        let store = Store::scratch(clock.clone()).await?;
        let tasks = [other, Task::Pull { repo: 1, number: 7 }];
        store.enqueue(&tasks.map(|task| Job::new(task, Priority::Reply, clock.now()))).await?;
        clock.advance(seconds(later));
        let opening = Opening { lane: Lane::Pulls, except: BTreeSet::new() };
        Ok(store.claim(&opening, Duration::from_secs(60)).await?.is_some())
    }

    #[tokio::test]
    async fn a_reply_waits_for_an_overdue_poll_but_not_for_a_whole_flood_of_events() -> Result<()> {
        let event = |repo| Task::Event { repo, event: "{}".into() };
        assert!(!runs_beside(event(1), 4).await?);
        assert!(runs_beside(event(1), 5).await?);
        assert!(runs_beside(event(2), 0).await?);
        assert!(!runs_beside(Task::Sync { repo: 1 }, 600).await?);
        Ok(())
    }
}
