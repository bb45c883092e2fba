//! Brings a database up to date: the files of `migrations/`, then the steps that they left in the
//! table `upgrades`, then the keys that earlier rules made.
//!
//! Each step can be repeated, so an upgrade that is cut short goes on at the next start.

mod first_format;

use anyhow::{Context, Result, bail};
use sqlx::Row;
use sqlx::any::AnyRow;
use sqlx::migrate::Migrator;

use super::Store;
use super::pulls::SAVE_CORRECTIONS;
use super::sql::{Columns, json};
use super::statement::Database;
use crate::incident::keys;
use crate::model::{Issue, OccurrenceId, RunId};
use crate::parse::Report;

static MIGRATIONS: Migrator = sqlx::migrate!();

impl Store {
    /// Whether the database holds anything that [`Store::open`] would bring up to date.
    pub async fn is_outdated(&self) -> bool {
        let sql = "SELECT version FROM _sqlx_migrations WHERE version = $1
                   AND NOT EXISTS (SELECT 1 FROM upgrades)
                   AND NOT EXISTS (SELECT 1 FROM occurrences WHERE rules < $2)";
        let latest = MIGRATIONS.iter().map(|it| it.version).max();
        !matches!(self.reader.exists(sql, &[&latest, &keys::VERSION]).await, Ok(true))
    }

    pub(super) async fn upgrade(&self) -> Result<()> {
        MIGRATIONS.run(&self.writer).await?;
        let next = "SELECT * FROM upgrades ORDER BY step, repo, id LIMIT 1";
        while let Some(row) = self.reader.rows(next, &[]).await?.pop() {
            self.take_step(&row).await?;
        }
        while self.rebuild_issue_keys().await? || self.rebuild_occurrence_keys().await? {}
        Ok(())
    }

    /// The migration that adds a step says what it is for.
    async fn take_step(&self, row: &AnyRow) -> Result<()> {
        let (step, repo, subject) = (row.id("step")?, row.id("repo")?, row.try_get("id")?);
        let taken = match step {
            1 => self.upgrade_report(repo, RunId(subject), row.json("data")?).await,
            2 => self.save_again(repo, RunId(subject)).await,
            3 => self.give_corrections_ids(repo, subject.cast_unsigned()).await,
            4 => self.recognise_reports(repo).await,
            5 => self.redact_repo(repo).await,
            _ => bail!("a later version of Alibi has left step {step} of an upgrade"),
        };
        taken.with_context(|| format!("step {step} failed for row {subject}"))?;
        let done = "DELETE FROM upgrades WHERE step = $1 AND repo = $2 AND id = $3";
        self.writer.run(done, &[&step, &repo, &subject]).await
    }

    /// Saving a run gives it today's keys, and ties it.
    async fn save_again(&self, repo: u64, run: RunId) -> Result<()> {
        let Some(stored) = self.run(run).await? else { return Ok(()) };
        self.save_run(repo, &stored.run, Some(&stored.occurrences)).await
    }

    /// The first format named a failure without a symptom by its label alone.
    async fn give_corrections_ids(&self, repo: u64, number: u64) -> Result<()> {
        let record = self.pull_record(repo, number).await?;
        let mut corrections = record.pull.unwrap_or_default().corrections;
        for correction in corrections.iter_mut().filter(|it| it.occurrences.is_empty()) {
            let Some(covers) = &correction.covers else { continue };
            for stored in record.runs.iter().chain(record.builds.values()) {
                let failures = stored.occurrences.iter().map(|it| &it.failure);
                let covered = failures.filter(|failure| covers.contains(&failure.label()));
                let ids = covered.map(|failure| OccurrenceId::new(&stored.run.source, failure, 0));
                correction.occurrences.extend(ids);
            }
        }
        self.writer.run(SAVE_CORRECTIONS, &[&repo, &number, &json(&corrections)?]).await
    }

    /// Any comment that was headed like premerge's used to count as a report, and to bring LLVM's
    /// profile to its repository for good.
    async fn recognise_reports(&self, repo: u64) -> Result<()> {
        let mut has_llvms = false;
        for report in self.report_ids(repo).await? {
            let body = self.report_body(report).await?;
            has_llvms |= Report::is_llvms(&body);
            if !Report::opens(&body) {
                self.writer.run("DELETE FROM runs WHERE id = $1", &[&report]).await?;
                self.writer.run("DELETE FROM reports WHERE id = $1", &[&report]).await?;
            }
        }
        let sql = "UPDATE repos SET has_llvm_reports = $2 WHERE id = $1";
        self.writer.run(sql, &[&repo, &has_llvms]).await
    }

    /// Indexes some issues again that older rules indexed. Returns whether more may be left.
    async fn rebuild_issue_keys(&self) -> Result<bool> {
        let mut tx = self.begin().await?;
        let stale = "SELECT * FROM issues WHERE rules < $1 LIMIT 200";
        let issues = tx.rows(stale, &[&keys::VERSION]).await?;
        for row in &issues {
            let (repo, number) = (row.id("repo")?, row.id("number")?);
            let issue: Option<Issue> = row.json("issue")?;
            self.index_issue(&mut tx, repo, number, issue.as_ref()).await?;
            let mark = "UPDATE issues SET rules = $3 WHERE repo = $1 AND number = $2";
            tx.run(mark, &[&repo, &number, &keys::VERSION]).await?;
        }
        tx.commit().await?;
        Ok(!issues.is_empty())
    }

    /// The same for occurrences.
    async fn rebuild_occurrence_keys(&self) -> Result<bool> {
        let sql = "SELECT DISTINCT run, repo FROM occurrences JOIN runs ON runs.id = run
                   WHERE rules < $1 LIMIT 200";
        let rows = self.reader.rows(sql, &[&keys::VERSION]).await?;
        for row in &rows {
            self.save_again(row.id("repo")?, RunId(row.try_get("run")?)).await?;
        }
        Ok(!rows.is_empty())
    }
}
