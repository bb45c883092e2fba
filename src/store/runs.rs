//! Runs. A run is parsed once, when it is stored.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::news::Topic;
use super::run_row::{Detail, LOG_STATES, RESULTS, number_of, read_run, series_key, stored_run};
use super::sql::{Columns, Tx, id, json, list, ms, query_with_lists, text};
use crate::model::{Occurrence, Run, RunId, RunResult, Source, Tree};

/// A pull request's runs learn their line after they are stored, so their key is without it.
fn key_of(run: &Run) -> i64 {
    series_key(&run.source.builder(), run.line.as_deref().filter(|_| run.is_watched()))
}

macro_rules! insert_run {
    ($on_conflict:literal) => {
        concat!(
            "INSERT INTO runs (id, repo, builder, on_main, watched, pull, workflow_run, started_at, ended_at, stored_at,
                               result, log, read_log_at, main_commit, head, detail, tells_of, line, skipped)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19) ON CONFLICT (id) DO ",
            $on_conflict
        )
    };
}

/// A known run keeps what its log showed. Only its commit can have been made up, by an upgrade.
const ADD: &str =
    insert_run!("UPDATE SET main_commit = $14 WHERE $5 = 1 AND runs.main_commit <> $14");
const REPLACE: &str = insert_run!(
    "UPDATE SET builder = $3, on_main = $4, workflow_run = $7, result = $11, log = $12, read_log_at = $13,
                main_commit = $14, head = $15, detail = $16, tells_of = $17, is_tied = 0"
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
        let mut tx = self.begin_in(repo).await?;
        if let Some(stored) = stored_run(&mut tx, job).await? {
            // Corrections and filed issues that are about the job follow it.
            let (old, new) = (stored.source.builder(), source.builder());
            let corrections = sqlx::query(
                "UPDATE pulls SET corrections = REPLACE(corrections, $3, $4)
                 WHERE repo = $1 AND number = $2 AND corrections IS NOT NULL",
            );
            let corrections = corrections.bind(id(repo)).bind(stored.pull.map_or(0, id));
            corrections.bind(json(&old)?).bind(json(&new)?).execute(&mut *tx).await?;
            let filed = sqlx::query(
                "UPDATE filed_causes SET builder = $3 WHERE repo = $1 AND builder = $2",
            );
            filed.bind(id(repo)).bind(text(&old)).bind(text(&new)).execute(&mut *tx).await?;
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
        let written = sqlx::query(sql)
            .bind(run.id.0)
            .bind(id(repo))
            .bind(key_of(run))
            .bind(i64::from(run.is_on_main()))
            .bind(i64::from(run.is_watched()))
            .bind(run.pull.map(id))
            .bind(run.job.map(|job| id(job.workflow_run)))
            .bind(ms(run.started_at))
            .bind(ms(run.ended_at))
            .bind(self.now())
            .bind(number_of(&RESULTS, &run.result))
            .bind(number_of(&LOG_STATES, &run.log))
            .bind(run.log.is_awaited().then(|| self.now()))
            .bind(run.main_commit().map(text))
            .bind(run.head().map(text))
            .bind(json(&Detail {
                source,
                role,
                event,
                queued_on,
                job,
                worker,
                base_at,
                reported,
                steps,
            })?)
            .bind(run.tells_of(repo).map(|run| run.0))
            .bind(run.line.as_deref().map(text))
            .bind(Some(&run.steps.skipped).filter(|it| !it.is_empty()).map(json).transpose()?)
            .execute(&mut **tx)
            .await?;
        Ok(written.rows_affected() == 1)
    }

    /// Notes that a log could not be read, unless someone else has read it meanwhile.
    pub async fn postpone_log(&self, run: RunId, until: Option<Timestamp>) -> Result<()> {
        let query = sqlx::query(
            "UPDATE runs SET log = 2, read_log_at = $2 WHERE id = $1 AND log IN (1, 2)",
        );
        query.bind(run.0).bind(until.map(ms)).execute(&self.writer).await?;
        Ok(())
    }

    /// The newest runs whose logs are due, and when the next of the others is.
    pub async fn logs_to_read(
        &self,
        repo: u64,
        limit: u32,
    ) -> Result<(Vec<RunId>, Option<Timestamp>)> {
        let due = sqlx::query_scalar(
            "SELECT id FROM runs WHERE repo = $1 AND read_log_at IS NOT NULL AND read_log_at <= $2 ORDER BY ended_at DESC LIMIT $3",
        );
        let due: Vec<i64> = due
            .bind(id(repo))
            .bind(self.now())
            .bind(i64::from(limit))
            .fetch_all(&self.reader)
            .await?;
        if !due.is_empty() {
            return Ok((due.into_iter().map(RunId).collect(), None));
        }
        let next = sqlx::query(
            "SELECT MIN(read_log_at) AS next FROM runs WHERE repo = $1 AND read_log_at IS NOT NULL",
        );
        Ok((Vec::new(), next.bind(id(repo)).fetch_one(&self.reader).await?.maybe_time("next")?))
    }

    /// Whether any of these runs waits for its first try at the log.
    pub async fn is_reading_logs(&self, runs: &[RunId]) -> Result<bool> {
        let ids = list(runs.iter().map(|run| run.0));
        let query = query_with_lists(format!(
            "SELECT id FROM runs WHERE id IN ({ids}) AND log = 1 LIMIT 1"
        ));
        Ok(query.fetch_optional(&self.reader).await?.is_some())
    }

    /// Whether a repository, or one of its pull requests, has a failure or a CI comment.
    pub async fn has_alarms(&self, repo: u64, pull: Option<u64>) -> Result<bool> {
        let query = sqlx::query(
            "SELECT id FROM runs WHERE repo = $1 AND pull BETWEEN $2 AND $3 AND result = 2 LIMIT 1",
        );
        let query = query.bind(id(repo)).bind(pull.map_or(0, id)).bind(pull.map_or(i64::MAX, id));
        Ok(query.fetch_optional(&self.reader).await?.is_some()
            || self.has_reports(repo, pull).await?)
    }

    /// Whether any job of Actions on a pull request has been stored.
    pub async fn has_jobs(&self, repo: u64) -> Result<bool> {
        let query =
            sqlx::query("SELECT id FROM workflow_runs WHERE repo = $1 LIMIT 1").bind(id(repo));
        Ok(query.fetch_optional(&self.reader).await?.is_some())
    }

    /// The pull requests with a failure since then, each with the time of its first, in that order.
    /// With `unread`, only those that have not been read since their last.
    pub async fn failed_pulls(
        &self,
        repo: u64,
        since: Timestamp,
        unread: bool,
    ) -> Result<Vec<(u64, Timestamp)>> {
        let query = sqlx::query(
            "SELECT pull, MIN(ended_at) AS first FROM runs
             LEFT JOIN pulls ON pulls.repo = runs.repo AND pulls.number = runs.pull
             WHERE runs.repo = $1 AND ended_at >= $2 AND result = 2 AND pull IS NOT NULL AND watched = 0
                   AND ($3 = 0 OR COALESCE(read_at, -1) < stored_at)
                   AND NOT EXISTS (SELECT 1 FROM absences a WHERE a.repo = $1 AND a.number = runs.pull)
             GROUP BY pull ORDER BY first, pull",
        );
        let rows = query
            .bind(id(repo))
            .bind(ms(since))
            .bind(i64::from(unread))
            .fetch_all(&self.reader)
            .await?;
        rows.iter().map(|row| Ok((row.id("pull")?, row.time("first")?))).collect()
    }

    /// The builds that Buildbot has commented on since then, oldest first.
    pub async fn reported_builds(&self, repo: u64, since: Timestamp) -> Result<Vec<Run>> {
        let query = sqlx::query(
            "SELECT * FROM runs WHERE repo = $1 AND ended_at >= $2 AND result = 2 AND on_main = 1 AND watched = 0 ORDER BY ended_at",
        );
        query
            .bind(id(repo))
            .bind(ms(since))
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(read_run)
            .collect()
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
