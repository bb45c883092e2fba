//! Takes text out of what is stored: whatever looks like a secret, or all the output of a run.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::Row;

use super::Store;
use super::pulls::SAVE_CORRECTIONS;
use super::reports::digest;
use super::sql::{Columns, Tx, json};
use super::statement::Database;
use super::stored_runs::StoredRun;
use crate::incident::keys;
use crate::model::{Correction, Failure, Issue, LogState, OccurrenceId, RunId, Source, subject};
use crate::parse::{redact, redact_failure};

impl Store {
    /// The stored jobs of a run of Actions, and the CI comments that are tied to them.
    pub async fn runs_of_workflow_run(&self, repo: u64, workflow_run: u64) -> Result<Vec<RunId>> {
        let sql = "SELECT id FROM runs WHERE repo = $1 AND workflow_run = $2";
        self.reader.all(sql, &[&repo, &workflow_run], |row| Ok(RunId(row.try_get("id")?))).await
    }

    /// A build or job if it is stored, and the CI comments that tell of it.
    pub async fn accounts_of(&self, run: RunId) -> Result<Vec<RunId>> {
        let sql = "SELECT id FROM runs WHERE id = $1 OR tells_of = $1";
        self.reader.all(sql, &[&run], |row| Ok(RunId(row.try_get("id")?))).await
    }

    /// Deletes all that these runs printed, and keeps the names of what failed. Returns the issues
    /// that we filed for those failures, which may quote the output.
    pub async fn forget_output(&self, repo: u64, runs: &[RunId]) -> Result<BTreeSet<u64>> {
        let mut causes = BTreeSet::new();
        for &run in runs {
            let Some(old) = self.run(run).await? else { continue };
            causes.extend(old.occurrences.iter().map(|it| keys::cause(&it.failure)));
            let mut new = old.clone();
            new.occurrences.iter_mut().for_each(|it| it.failure = name_only(&it.failure));
            new.run.steps.cmake_options.clear();
            if new.run.log.is_awaited() {
                new.run.log = LogState::Gone;
            }
            self.replace_run(repo, &old, &new).await?;
            // The report's digest stays, so the comment is not read again until it changes.
            self.writer.run("UPDATE reports SET body = '' WHERE id = $1", &[&run]).await?;
        }
        self.remove_unused_failures(repo).await?;
        Ok(self.filed_for(repo, &causes).await?.iter().map(|filed| filed.issue.number).collect())
    }

    /// Redacts all that was stored of a repository before output was redacted as it is read.
    pub(super) async fn redact_repo(&self, repo: u64) -> Result<()> {
        let runs = "SELECT id FROM runs WHERE repo = $1 AND (result = 2 OR log <> 0)";
        for row in self.reader.rows(runs, &[&repo]).await? {
            self.redact_run(repo, RunId(row.try_get("id")?)).await?;
        }
        for report in self.report_ids(repo).await? {
            let body = self.report_body(report).await?;
            let redacted = redact(&body).into_owned();
            if redacted != body {
                let save = "UPDATE reports SET body = $2, digest = $3 WHERE id = $1";
                self.writer.run(save, &[&report, &redacted, &digest(&redacted)]).await?;
            }
        }
        for row in self.reader.rows("SELECT number FROM issues WHERE repo = $1", &[&repo]).await? {
            self.redact_issue(repo, row.id("number")?).await?;
        }
        self.remove_unused_failures(repo).await
    }

    async fn redact_run(&self, repo: u64, run: RunId) -> Result<()> {
        let Some(old) = self.run(run).await? else { return Ok(()) };
        let mut new = old.clone();
        new.occurrences.iter_mut().for_each(|it| redact_failure(&mut it.failure));
        new.run.steps.cmake_options.iter_mut().for_each(redact_in_place);
        if (&new.run, &new.occurrences) != (&old.run, &old.occurrences) {
            self.replace_run(repo, &old, &new).await?;
        }
        Ok(())
    }

    async fn redact_issue(&self, repo: u64, number: u64) -> Result<()> {
        let Some(old) = self.issue(repo, number).await? else { return Ok(()) };
        let mut new = old.clone();
        let Issue { title, body, original, comments, .. } = &mut new;
        let earlier = original.iter_mut().flat_map(|text| [&mut text.title, &mut text.body]);
        let comments = comments.iter_mut().map(|comment| &mut comment.body);
        [title, body].into_iter().chain(earlier).chain(comments).for_each(redact_in_place);
        if new == old {
            return Ok(());
        }
        let mut tx = self.begin_in(repo).await?;
        let save = "UPDATE issues SET issue = $3 WHERE repo = $1 AND number = $2";
        tx.run(save, &[&repo, &number, &json(&new)?]).await?;
        self.index_issue(&mut tx, repo, number, Some(&new)).await?;
        Ok(tx.commit().await?)
    }

    /// Stores a run whose failures have other texts. What referred to them goes on doing so.
    async fn replace_run(&self, repo: u64, old: &StoredRun, new: &StoredRun) -> Result<()> {
        let tied = match old.tied_to {
            Some(run) => self.run(run).await?,
            None => None,
        };
        let mut tx = self.begin_in(repo).await?;
        let pairs = old.occurrences.iter().zip(&new.occurrences);
        let pairs = pairs.map(|(old, new)| (&old.failure, &new.failure));
        let changes = Vec::from_iter(pairs.filter(|(old, new)| old != new));
        for (before, after) in &changes {
            move_cause(&mut tx, repo, old.run.id, before, after).await?;
        }
        move_corrections(&mut tx, repo, &old.run.source, &changes).await?;
        self.put_run(&mut tx, repo, &new.run, Some(&new.occurrences)).await?;
        // A build or job is also indexed under what only its comment showed.
        if let Some(tied) = tied {
            self.put_run(&mut tx, repo, &tied.run, Some(&tied.occurrences)).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Deletes the outlines and incidents of failures that no run has any more.
    async fn remove_unused_failures(&self, repo: u64) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        for sql in [
            "DELETE FROM outlines WHERE repo = $1
             AND id NOT IN (SELECT DISTINCT outline FROM occurrence_keys WHERE repo = $1)",
            "DELETE FROM incidents WHERE repo = $1
             AND cause NOT IN (SELECT DISTINCT cause FROM outlines WHERE repo = $1)",
        ] {
            tx.run(sql, &[&repo]).await?;
        }
        Ok(tx.commit().await?)
    }
}

fn redact_in_place(text: &mut String) {
    *text = redact(text).into_owned();
}

fn name_only(failure: &Failure) -> Failure {
    let Failure { kind, name, identity, case, file, command, steps, advice, .. } = failure.clone();
    Failure { kind, name, identity, case, file, command, steps, advice, ..Failure::default() }
}

/// Issues and culprits hold for the new cause too. The old cause's incidents quote the failure, so
/// they are deleted, and the run's news has them worked out anew.
async fn move_cause(
    tx: &mut Tx,
    repo: u64,
    run: RunId,
    before: &Failure,
    after: &Failure,
) -> Result<()> {
    let (old, new) = (keys::cause(before), keys::cause(after));
    let filed = "INSERT INTO filed_causes (repo, cause, number, builder)
                 SELECT repo, $3, number, builder FROM filed_causes WHERE repo = $1 AND cause = $2
                 ON CONFLICT DO NOTHING";
    tx.run(filed, &[&repo, &old, &new]).await?;
    let culprits = "INSERT INTO culprits (repo, pull, run, cause)
                    SELECT repo, pull, run, $3 FROM culprits WHERE run = $1 AND cause = $2
                    ON CONFLICT DO NOTHING";
    tx.run(culprits, &[&run, &old, &new]).await?;
    tx.run("DELETE FROM incidents WHERE repo = $1 AND cause = $2", &[&repo, &old]).await
}

/// Makes the corrections that covered these failures cover what they have become.
async fn move_corrections(
    tx: &mut Tx,
    repo: u64,
    source: &Source,
    changes: &[(&Failure, &Failure)],
) -> Result<()> {
    let sql = "SELECT number, corrections FROM pulls WHERE repo = $1 AND corrections IS NOT NULL";
    for row in tx.rows(sql, &[&repo]).await? {
        let old: Vec<Correction> = row.json("corrections")?;
        let mut new = old.clone();
        for correction in &mut new {
            changes.iter().for_each(|(before, after)| follow(correction, source, before, after));
        }
        if new != old {
            tx.run(SAVE_CORRECTIONS, &[&repo, &row.id("number")?, &json(&new)?]).await?;
        }
    }
    Ok(())
}

fn follow(correction: &mut Correction, source: &Source, before: &Failure, after: &Failure) {
    let old_subject = subject(before);
    for covered in correction.covers.iter_mut().flatten().filter(|it| **it == old_subject) {
        *covered = subject(after);
    }
    let [old_id, new_id] = [before, after].map(|failure| OccurrenceId::new(source, failure, 0));
    for covered in correction.occurrences.iter_mut().filter(|it| **it == old_id) {
        *covered = new_id;
    }
}
