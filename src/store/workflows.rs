//! The workflows of Actions, and how far each of their runs has been taken in.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::heads::note_head;
use super::news::Topic;
use super::run_row::{number_of, read_run};
use super::sql::{Columns, id, list};
use super::statement::Database;
use crate::model::Source;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredWorkflow {
    pub id: u64,
    pub name: String,
    /// What its jobs are stored and shown under: its name, unless it has a namesake.
    pub label: String,
    /// GitHub's last list of workflows had it.
    pub is_listed: bool,
}

/// Where a run of Actions stood when it was last seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Ended,
    /// It failed, so someone may run it again.
    Red,
    /// It is queued or running, or its jobs could not be read.
    Unfinished,
    /// It waits for someone's approval.
    Waiting,
}

/// In the order of their stored numbers, which must not change.
const PROGRESS: [Progress; 4] =
    [Progress::Ended, Progress::Red, Progress::Unfinished, Progress::Waiting];

/// How far a run of Actions has been taken in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TakenIn {
    pub workflow: Option<u64>,
    /// The last attempt whose jobs are all stored.
    pub attempt: u32,
    pub progress: Progress,
    pub created_at: Timestamp,
}

fn read_taken_in(row: &AnyRow) -> Result<(u64, TakenIn)> {
    let taken_in = TakenIn {
        workflow: row.maybe_id("workflow")?,
        attempt: row.id("attempt")? as u32,
        progress: PROGRESS.get(row.id("progress")? as usize).copied().unwrap_or(Progress::Ended),
        created_at: row.time("created_at")?,
    };
    Ok((row.id("id")?, taken_in))
}

impl Store {
    /// In the order of their ids.
    pub async fn workflows(&self, repo: u64) -> Result<Vec<StoredWorkflow>> {
        let read = |row: &AnyRow| {
            Ok(StoredWorkflow {
                id: row.id("id")?,
                name: row.try_get("name")?,
                label: row.try_get("label")?,
                is_listed: row.flag("is_listed")?,
            })
        };
        self.reader.all("SELECT * FROM workflows WHERE repo = $1 ORDER BY id", &[&repo], read).await
    }

    /// The names in GitHub's last list of workflows.
    pub async fn listed_workflows(&self, repo: u64) -> Result<Vec<String>> {
        let listed = self.workflows(repo).await?.into_iter().filter(|workflow| workflow.is_listed);
        Ok(listed.map(|workflow| workflow.name).collect())
    }

    /// Its stored jobs follow it to its label, and so keep their history.
    pub async fn save_workflow(&self, repo: u64, workflow: &StoredWorkflow) -> Result<()> {
        let StoredWorkflow { id, name, label, is_listed } = workflow;
        let sql = "SELECT id FROM workflow_runs WHERE repo = $1 AND workflow = $2";
        let runs: Vec<_> = self.reader.all(sql, &[&repo, id], |row| row.id("id")).await?;
        for runs in runs.chunks(100) {
            self.relabel(repo, runs, label).await?;
        }
        let sql = "INSERT INTO workflows (repo, id, name, label, is_listed)
                   VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (repo, id) DO UPDATE SET name = $3, label = $4, is_listed = $5";
        self.writer.run(sql, &[&repo, id, name, label, is_listed]).await
    }

    /// Gives a run that was stored under its own name the label of its workflow.
    pub async fn assign_workflow(
        &self,
        repo: u64,
        run: u64,
        workflow: u64,
        label: &str,
    ) -> Result<()> {
        self.relabel(repo, &[run], label).await?;
        let sql = "UPDATE workflow_runs SET workflow = $3 WHERE repo = $1 AND id = $2";
        self.writer.run(sql, &[&repo, &run, &workflow]).await
    }

    async fn relabel(&self, repo: u64, runs: &[u64], label: &str) -> Result<()> {
        let ids = list(runs.iter().copied().map(id));
        let sql = format!("SELECT * FROM runs WHERE repo = $1 AND workflow_run IN ({ids})");
        for row in self.reader.rows(sql, &[&repo]).await? {
            let job = read_run(&row)?;
            if let Source::Job { workflow, name } = job.source
                && workflow != label
            {
                self.rename_job(repo, job.id, Source::Job { workflow: label.into(), name }).await?;
            }
        }
        Ok(())
    }

    /// Those of these runs that have been seen.
    pub async fn taken_in(
        &self,
        repo: u64,
        runs: impl Iterator<Item = u64>,
    ) -> Result<BTreeMap<u64, TakenIn>> {
        let ids = list(runs.map(id));
        let sql = format!("SELECT * FROM workflow_runs WHERE repo = $1 AND id IN ({ids})");
        self.reader.all(sql, &[&repo], read_taken_in).await
    }

    /// The runs that were created in this span and may still change.
    pub async fn runs_to_follow(
        &self,
        repo: u64,
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<u64>> {
        let sql = "SELECT id FROM workflow_runs
                   WHERE repo = $1 AND progress <> 0 AND created_at BETWEEN $2 AND $3";
        self.reader.all(sql, &[&repo, &from, &to], |row| row.id("id")).await
    }

    /// `head` is the run's pull request, with the commit that it tested.
    pub async fn note_taken_in(
        &self,
        repo: u64,
        run: u64,
        taken_in: TakenIn,
        head: Option<(u64, &str)>,
    ) -> Result<()> {
        let sql = "INSERT INTO workflow_runs (repo, id, attempt, progress, workflow, created_at,
                       stored_at)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT (repo, id) DO UPDATE
                   SET attempt = $3, progress = $4, created_at = $6
                   WHERE workflow_runs.attempt < $3
                         OR workflow_runs.attempt = $3 AND workflow_runs.progress <> $4";
        let TakenIn { workflow, attempt, progress, created_at } = taken_in;
        let (mut tx, progress) = (self.begin_in(repo).await?, number_of(&PROGRESS, &progress));
        let is_news = tx
            .changes(sql, &[&repo, &run, &attempt, &progress, &workflow, &created_at, &self.now()])
            .await?;
        if let Some((pull, sha)) = head {
            note_head(&mut tx, repo, pull, sha, created_at).await?;
            if is_news && attempt > 1 {
                self.note_news(&mut tx, repo, Topic::Pull(pull)).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}
