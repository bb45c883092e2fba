//! The runs that we started again to get more evidence, and how they ended.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::run_row::RESULTS;
use super::sql::Columns;
use super::statement::Database;
use crate::clock::days;
use crate::model::{JobLink, Reruns, RunResult};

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
        let insert = "INSERT INTO reruns (repo, workflow_run, attempt, head, at)
                      VALUES ($1, $2, $3, $4, $5)
                      ON CONFLICT DO NOTHING";
        if !tx.changes(insert, &[&repo, &job.workflow_run, &job.attempt, &head, &now]).await? {
            return Ok(false);
        }
        let count =
            "SELECT COUNT(*) AS spent FROM reruns WHERE repo = $1 AND at > $2 AND is_refused = 0";
        if tx.one(count, &[&repo, &(now - days(1))]).await?.id("spent")? > per_day as u64 {
            return Ok(false);
        }
        tx.commit().await?;
        Ok(true)
    }

    /// GitHub started nothing, so it costs nothing. It is not asked again.
    pub async fn note_refused_rerun(&self, repo: u64, job: JobLink) -> Result<()> {
        let sql = "UPDATE reruns SET is_refused = 1
                   WHERE repo = $1 AND workflow_run = $2 AND attempt = $3";
        self.writer.run(sql, &[&repo, &job.workflow_run, &job.attempt]).await
    }

    /// GitHub started nothing, and may if it is asked later.
    pub async fn release_rerun(&self, repo: u64, job: JobLink) -> Result<()> {
        let sql = "DELETE FROM reruns WHERE repo = $1 AND workflow_run = $2 AND attempt = $3";
        self.writer.run(sql, &[&repo, &job.workflow_run, &job.attempt]).await
    }

    /// Those of a pull request's commit.
    pub async fn reruns_of(&self, repo: u64, head: &str) -> Result<Vec<StartedRerun>> {
        let sql = "SELECT * FROM reruns WHERE repo = $1 AND head = $2 AND is_refused = 0";
        let read = |row: &AnyRow| {
            let attempt = row.id("attempt")?.try_into()?;
            Ok(StartedRerun { workflow_run: row.id("workflow_run")?, attempt, at: row.time("at")? })
        };
        self.reader.all(sql, &[&repo, &head], read).await
    }

    /// The runs of Actions that we started again since then, and have not seen end.
    pub async fn awaited_reruns(&self, repo: u64, since: Timestamp) -> Result<Vec<u64>> {
        let sql = "SELECT workflow_run FROM reruns WHERE repo = $1 AND at > $2 AND is_refused = 0
                   AND NOT EXISTS (SELECT 1 FROM workflow_runs seen
                                   WHERE seen.repo = $1 AND seen.id = workflow_run
                                   AND seen.attempt > reruns.attempt)";
        self.reader.all(sql, &[&repo, &since], |row| row.id("workflow_run")).await
    }

    pub async fn rerun_tally(&self, repo: u64, since: Timestamp) -> Result<Reruns> {
        // The worst result of the jobs that ended after we asked.
        let sql = "SELECT head, (SELECT MAX(result) FROM runs WHERE runs.repo = $1
                                 AND runs.workflow_run = reruns.workflow_run
                                 AND ended_at > at) AS result
                   FROM reruns WHERE repo = $1 AND at >= $2 AND is_refused = 0";
        let mut reruns = Reruns::default();
        for row in self.reader.rows(sql, &[&repo, &since]).await? {
            let is_of_main = row.try_get::<Option<String>, _>("head")?.is_none();
            let tally = if is_of_main { &mut reruns.main } else { &mut reruns.pull_requests };
            let result = row.maybe_id("result")?.and_then(|number| RESULTS.get(number as usize));
            tally.started += 1;
            tally.passed += usize::from(result == Some(&RunResult::Passed));
            tally.failed += usize::from(result == Some(&RunResult::Failed));
        }
        Ok(reruns)
    }
}
