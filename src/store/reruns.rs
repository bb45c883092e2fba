//! The runs that we started again to get more evidence, and how they ended.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::run_row::RESULTS;
use super::sql::{Columns, id, ms, text};
use crate::clock::days;
use crate::model::{JobLink, RerunTally, Reruns, RunResult};

/// An attempt at a run of Actions that we have asked GitHub to repeat.
pub struct StartedRerun {
    pub workflow_run: u64,
    pub attempt: u32,
    pub at: Timestamp,
}

impl Store {
    /// Records the intent to repeat a job's attempt. `head` is absent for a run of main. Returns
    /// false if that has been done before, or if the day's re-runs are spent.
    pub async fn claim_rerun(
        &self,
        repo: u64,
        job: JobLink,
        head: Option<&str>,
        per_day: usize,
    ) -> Result<bool> {
        let (mut tx, now) = (self.begin_in(repo).await?, self.clock.now());
        let insert = sqlx::query(
            "INSERT INTO reruns (repo, workflow_run, attempt, head, at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(id(repo)).bind(id(job.workflow_run)).bind(i64::from(job.attempt));
        if insert.bind(head.map(text)).bind(ms(now)).execute(&mut *tx).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let spent = sqlx::query_scalar(
            "SELECT COUNT(*) FROM reruns WHERE repo = $1 AND at > $2 AND is_refused = 0",
        );
        let spent: i64 = spent.bind(id(repo)).bind(ms(now - days(1))).fetch_one(&mut *tx).await?;
        if usize::try_from(spent)? > per_day {
            return Ok(false);
        }
        tx.commit().await?;
        Ok(true)
    }

    /// GitHub started nothing, so it costs nothing. It is not asked again.
    pub async fn note_refused_rerun(&self, repo: u64, job: JobLink) -> Result<()> {
        let query = sqlx::query(
            "UPDATE reruns SET is_refused = 1 WHERE repo = $1 AND workflow_run = $2 AND attempt = $3",
        );
        let query = query.bind(id(repo)).bind(id(job.workflow_run)).bind(i64::from(job.attempt));
        query.execute(&self.writer).await?;
        Ok(())
    }

    /// GitHub started nothing, and may if it is asked later.
    pub async fn release_rerun(&self, repo: u64, job: JobLink) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM reruns WHERE repo = $1 AND workflow_run = $2 AND attempt = $3",
        );
        let query = query.bind(id(repo)).bind(id(job.workflow_run)).bind(i64::from(job.attempt));
        query.execute(&self.writer).await?;
        Ok(())
    }

    /// Those of a pull request's commit.
    pub async fn reruns_of(&self, repo: u64, head: &str) -> Result<Vec<StartedRerun>> {
        let query =
            sqlx::query("SELECT * FROM reruns WHERE repo = $1 AND head = $2 AND is_refused = 0");
        let rows = query.bind(id(repo)).bind(text(head)).fetch_all(&self.reader).await?;
        let read = |row: &sqlx::any::AnyRow| {
            let attempt = row.id("attempt")?.try_into()?;
            Ok(StartedRerun { workflow_run: row.id("workflow_run")?, attempt, at: row.time("at")? })
        };
        rows.iter().map(read).collect()
    }

    /// The runs of Actions that we started again since then, and have not seen end.
    pub async fn awaited_reruns(&self, repo: u64, since: Timestamp) -> Result<Vec<u64>> {
        let query = sqlx::query(
            "SELECT workflow_run FROM reruns WHERE repo = $1 AND at > $2 AND is_refused = 0
             AND NOT EXISTS (SELECT 1 FROM workflow_runs seen
                             WHERE seen.repo = $1 AND seen.id = workflow_run AND seen.attempt > reruns.attempt)",
        );
        let rows = query.bind(id(repo)).bind(ms(since)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| row.id("workflow_run")).collect()
    }

    pub async fn rerun_tally(&self, repo: u64, since: Timestamp) -> Result<Reruns> {
        // The worst result of the jobs that ended after we asked.
        let query = sqlx::query(
            "SELECT head, (SELECT MAX(result) FROM runs WHERE runs.repo = $1
                           AND runs.workflow_run = reruns.workflow_run AND ended_at > at) AS result
             FROM reruns WHERE repo = $1 AND at >= $2 AND is_refused = 0",
        );
        let mut reruns = Reruns::default();
        for row in query.bind(id(repo)).bind(ms(since)).fetch_all(&self.reader).await? {
            let is_of_main = row.try_get::<Option<String>, _>("head")?.is_none();
            let RerunTally { started, passed, failed } =
                if is_of_main { &mut reruns.main } else { &mut reruns.pull_requests };
            let result = row.maybe_id("result")?.and_then(|number| RESULTS.get(number as usize));
            *started += 1;
            *passed += usize::from(result == Some(&RunResult::Passed));
            *failed += usize::from(result == Some(&RunResult::Failed));
        }
        Ok(reruns)
    }
}
