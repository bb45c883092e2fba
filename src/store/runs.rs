//! Runs. A run is parsed once, when it is stored.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::news::Topic;
use super::run_row::{Detail, LOG_STATES, RESULTS, number_of, read_run, series_key, stored_run};
use super::sql::{Columns, Tx, json, list};
use super::statement::{Database, Param};
use crate::model::{Occurrence, Run, RunId, RunResult, Source, Tree};

/// A pull request's runs learn their line after they are stored, so their key is without it.
fn key_of(run: &Run) -> i64 {
    series_key(&run.source.builder(), run.line.as_deref().filter(|_| run.is_watched()))
}

macro_rules! insert_run {
    ($on_conflict:literal) => {
        concat!(
            "INSERT INTO runs (id, repo, builder, on_main, watched, pull, workflow_run, started_at,
                 ended_at, stored_at, result, log, read_log_at, main_commit, head, detail,
                 tells_of, line, skipped)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17,
                 $18, $19)
             ON CONFLICT (id) DO ",
            $on_conflict
        )
    };
}

/// A known run keeps what its log showed. Only its commit can have been made up, by an upgrade.
const ADD: &str =
    insert_run!("UPDATE SET main_commit = $14 WHERE $5 = 1 AND runs.main_commit <> $14");
const REPLACE: &str = insert_run!(
    "UPDATE SET builder = $3, on_main = $4, workflow_run = $7, result = $11, log = $12,
         read_log_at = $13, main_commit = $14, head = $15, detail = $16, tells_of = $17, is_tied = 0"
);

impl Store {
    /// Stores the runs that are new, none of which has a failure yet.
    pub async fn add_runs(&self, repo: u64, runs: &[Run]) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let mut spans = BTreeMap::new();
        for run in runs {
            let is_new = self.write_run(&mut tx, ADD, repo, run).await?;
            if is_new && run.failed() {
                self.tie_comments(&mut tx, repo, run.id).await?;
            }
            if is_new && run.is_on_main() {
                let span = spans.entry(key_of(run)).or_insert((run.started_at, run.started_at));
                *span = (span.0.min(run.started_at), span.1.max(run.started_at));
            }
        }
        for (builder, (from, to)) in spans {
            self.note_news(&mut tx, repo, Topic::Builder { builder, from, to }).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Stores a run as it is now. With `occurrences`, those replace what had failed in it.
    pub async fn save_run(
        &self,
        repo: u64,
        run: &Run,
        occurrences: Option<&[Occurrence]>,
    ) -> Result<()> {
        let (mut tx, mut run) = (self.begin_in(repo).await?, run.clone());
        // A job may have been renamed while its log was read.
        if matches!(run.source, Source::Job { .. })
            && let Some(stored) = stored_run(&mut tx, run.id).await?
        {
            run.source = stored.source;
        }
        self.put_run(&mut tx, repo, &run, occurrences).await?;
        Ok(tx.commit().await?)
    }

    /// Gives a job another name: that of its renamed workflow, or the one that a new profile knows.
    pub async fn rename_job(&self, repo: u64, job: RunId, source: Source) -> Result<()> {
        let rename_in_corrections = "UPDATE pulls SET corrections = REPLACE(corrections, $3, $4)
                                     WHERE repo = $1 AND number = $2 AND corrections IS NOT NULL";
        let rename_in_issues =
            "UPDATE filed_causes SET builder = $3 WHERE repo = $1 AND builder = $2";
        let mut tx = self.begin_in(repo).await?;
        if let Some(stored) = stored_run(&mut tx, job).await? {
            // Corrections and filed issues that are about the job follow it.
            let (old, new) = (stored.source.builder(), source.builder());
            tx.run(rename_in_corrections, &[&repo, &stored.pull, &json(&old)?, &json(&new)?])
                .await?;
            tx.run(rename_in_issues, &[&repo, &old, &new]).await?;
            self.put_run(&mut tx, repo, &Run { source, ..stored }, None).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Stores many runs with their failures in one transaction.
    #[cfg(feature = "internals")]
    pub async fn import_runs(&self, repo: u64, runs: &[(Run, Vec<Occurrence>)]) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        for (run, occurrences) in runs {
            self.write_run(&mut tx, REPLACE, repo, run).await?;
            self.write_occurrences(&mut tx, repo, run, occurrences).await?;
            self.note_news(&mut tx, repo, Topic::Run(run.id)).await?;
        }
        Ok(tx.commit().await?)
    }

    pub(super) async fn put_run(
        &self,
        tx: &mut Tx,
        repo: u64,
        run: &Run,
        occurrences: Option<&[Occurrence]>,
    ) -> Result<()> {
        self.write_run(tx, REPLACE, repo, run).await?;
        if let Some(occurrences) = occurrences {
            self.note_news(tx, repo, Topic::Run(run.id)).await?;
            self.write_occurrences(tx, repo, run, occurrences).await?;
        }
        self.note_news(tx, repo, Topic::Run(run.id)).await?;
        if run.failed() {
            self.tie_comments(tx, repo, run.tells_of(repo).unwrap_or(run.id)).await?;
        }
        if run.is_watched() {
            let (builder, at) = (key_of(run), run.started_at);
            self.note_news(tx, repo, Topic::Builder { builder, from: at, to: at }).await?;
        }
        // Once its log has shown no failure, a green job may be a re-run that passed.
        if let Some(pull) = run.pull.filter(|_| run.result == RunResult::Passed) {
            self.note_news(tx, repo, Topic::Pull(pull)).await?;
        }
        Ok(())
    }

    /// Returns whether a row was written.
    async fn write_run(
        &self,
        tx: &mut Tx,
        sql: &'static str,
        repo: u64,
        run: &Run,
    ) -> Result<bool> {
        let base_at = if let Tree::Pull { base_at, .. } = run.tree { base_at } else { None };
        let Run { source, role, event, queued_on, job, worker, reported, steps, .. } = run.clone();
        let detail =
            Detail { source, role, event, queued_on, job, worker, base_at, reported, steps };
        let row: &[&dyn Param] = &[
            &run.id,
            &repo,
            &key_of(run),
            &run.is_on_main(),
            &run.is_watched(),
            &run.pull,
            &job.map(|job| job.workflow_run),
            &run.started_at,
            &run.ended_at,
            &self.now(),
            &number_of(&RESULTS, &run.result),
            &number_of(&LOG_STATES, &run.log),
            &run.log.is_awaited().then(|| self.now()),
            &run.main_commit(),
            &run.head(),
            &json(&detail)?,
            &run.tells_of(repo),
            &run.line,
            &Some(&run.steps.skipped).filter(|it| !it.is_empty()).map(json).transpose()?,
        ];
        tx.changes(sql, row).await
    }

    /// Notes that a log could not be read, unless someone else has read it meanwhile.
    pub async fn postpone_log(&self, run: RunId, until: Option<Timestamp>) -> Result<()> {
        let sql = "UPDATE runs SET log = 2, read_log_at = $2 WHERE id = $1 AND log IN (1, 2)";
        self.writer.run(sql, &[&run, &until]).await
    }

    /// The newest runs whose logs are due, and when the next of the others is.
    pub async fn logs_to_read(
        &self,
        repo: u64,
        limit: u32,
    ) -> Result<(Vec<RunId>, Option<Timestamp>)> {
        let sql = "SELECT id FROM runs WHERE repo = $1 AND read_log_at IS NOT NULL
                   AND read_log_at <= $2 ORDER BY ended_at DESC LIMIT $3";
        let read = |row: &AnyRow| Ok(RunId(row.try_get("id")?));
        let due: Vec<_> = self.reader.all(sql, &[&repo, &self.now(), &limit], read).await?;
        if !due.is_empty() {
            return Ok((due, None));
        }
        let next =
            "SELECT MIN(read_log_at) AS next FROM runs WHERE repo = $1 AND read_log_at IS NOT NULL";
        Ok((due, self.reader.one(next, &[&repo]).await?.maybe_time("next")?))
    }

    /// Whether any of these runs waits for its first try at the log.
    pub async fn is_reading_logs(&self, runs: &[RunId]) -> Result<bool> {
        let ids = list(runs.iter().map(|run| run.0));
        let sql = format!("SELECT id FROM runs WHERE id IN ({ids}) AND log = 1 LIMIT 1");
        self.reader.exists(sql, &[]).await
    }

    /// Whether a pull request has a failure or a CI comment.
    pub async fn has_alarms(&self, repo: u64, pull: u64) -> Result<bool> {
        let sql = "SELECT id FROM runs WHERE repo = $1 AND pull = $2 AND result = 2
                   UNION ALL SELECT id FROM reports WHERE repo = $1 AND pull = $2 LIMIT 1";
        self.reader.exists(sql, &[&repo, &pull]).await
    }

    /// Whether any job of Actions on a pull request has been stored.
    pub async fn has_jobs(&self, repo: u64) -> Result<bool> {
        self.reader.exists("SELECT id FROM workflow_runs WHERE repo = $1 LIMIT 1", &[&repo]).await
    }

    /// The pull requests with a failure since then, each with the time of its first, in that order.
    /// With `unread`, only those that have not been read since their last.
    pub async fn failed_pulls(
        &self,
        repo: u64,
        since: Timestamp,
        unread: bool,
    ) -> Result<Vec<(u64, Timestamp)>> {
        let sql = "SELECT pull, MIN(ended_at) AS first FROM runs
                   LEFT JOIN pulls ON pulls.repo = runs.repo AND pulls.number = runs.pull
                   WHERE runs.repo = $1 AND ended_at >= $2 AND result = 2 AND pull IS NOT NULL
                   AND watched = 0
                         AND ($3 = 0 OR COALESCE(read_at, -1) < stored_at)
                         AND NOT EXISTS (SELECT 1 FROM absences a
                                         WHERE a.repo = $1 AND a.number = runs.pull)
                   GROUP BY pull ORDER BY first, pull";
        let read = |row: &AnyRow| Ok((row.id("pull")?, row.time("first")?));
        self.reader.all(sql, &[&repo, &since, &unread], read).await
    }

    /// The builds that Buildbot has commented on since then, oldest first.
    pub async fn reported_builds(&self, repo: u64, since: Timestamp) -> Result<Vec<Run>> {
        let sql = "SELECT * FROM runs WHERE repo = $1 AND ended_at >= $2 AND result = 2
                   AND on_main = 1 AND watched = 0 ORDER BY ended_at";
        self.reader.all(sql, &[&repo, &since], read_run).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Clock;
    use crate::model::LogState;
    use crate::store::RepoUpdate;

    #[tokio::test]
    async fn a_job_that_is_renamed_while_its_log_is_read_keeps_the_new_name_and_the_log()
    -> Result<()> {
        let (store, repo) = (Store::scratch(Clock::system()).await?, 1);
        store
            .save_repo(&RepoUpdate { id: repo, name: "acme/toy", ..RepoUpdate::default() })
            .await?;
        let job = Run {
            source: Source::Job {
                workflow: "CI Checks".into(),
                name: "Build and Test Linux".into(),
            },
            tree: Tree::Pull { head: None, base: None, base_at: None },
            pull: Some(7),
            result: RunResult::Failed,
            log: LogState::Pending,
            ..Run::default()
        };
        store.add_runs(repo, std::slice::from_ref(&job)).await?;

        let premerge = Source::Premerge { platform: "Linux".into() };
        store.rename_job(repo, job.id, premerge.clone()).await?;
        store.save_run(repo, &Run { log: LogState::Read, ..job.clone() }, Some(&[])).await?;

        let stored = store.run(job.id).await?.unwrap().run;
        assert_eq!((&stored.source, stored.log), (&premerge, LogState::Read));
        assert!(store.knows_builder(repo, &premerge.builder()).await?);
        Ok(())
    }
}
