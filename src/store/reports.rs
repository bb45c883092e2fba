//! Every version of every CI comment. What a failing one says is stored as a run with the same id.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::jobs::enqueue;
use super::sql::{Columns, Tx, json, ms, text};
use super::statement::{Database, Param};
use super::task::Job;
use crate::limits;
use crate::model::{LogState, Occurrence, Run, RunId, Source};
use crate::parse::{Report, ReportedResult, redact};
use crate::text::{fingerprint, head};

#[derive(Clone, Debug)]
pub struct NewReport {
    pub pull: u64,
    pub comment: u64,
    pub at: Timestamp,
    pub body: String,
    /// It asks for a reply.
    pub live: bool,
    /// If it is Buildbot's, its build will be read.
    pub reads_builds: bool,
    /// Queued with it, unless it was known already.
    pub job: Option<Job>,
}

#[derive(Clone, Debug)]
pub struct StoredReport {
    pub id: RunId,
    pub comment: u64,
    pub at: Timestamp,
    pub stored_at: Timestamp,
    pub source: Source,
    pub failed: bool,
    pub live: bool,
    /// It is what the comment says now.
    pub standing: bool,
    digest: i64,
}

impl StoredReport {
    pub fn says(&self, body: &str) -> bool {
        self.digest == digest(&kept(body))
    }
}

/// Those of one pull request, oldest first.
pub async fn reports_on(tx: &mut Tx, repo: u64, pull: u64) -> Result<Vec<StoredReport>> {
    let sql = "SELECT id, comment, at, stored_at, source, failed, live, standing, digest
               FROM reports
               WHERE repo = $1 AND pull = $2 ORDER BY at + 0, comment, standing, stored_at, id";
    let read = |row: &AnyRow| {
        Ok(StoredReport {
            id: RunId(row.try_get("id")?),
            comment: row.id("comment")?,
            at: row.time("at")?,
            stored_at: row.time("stored_at")?,
            source: row.json("source")?,
            failed: row.flag("failed")?,
            live: row.flag("live")?,
            standing: row.flag("standing")?,
            digest: row.try_get("digest")?,
        })
    };
    tx.all(sql, &[&repo, &pull], read).await
}

/// Enough of a comment for the parser to see whether it is beyond the limit. It is redacted first,
/// so that a webhook's copy, which is redacted already, is the same version.
fn kept(body: &str) -> String {
    head(&redact(&text(body)), limits::COMMENT_BYTES + 8).to_owned()
}

pub(super) fn digest(body: &str) -> i64 {
    fingerprint(&[body])
}

impl Store {
    /// Stores the versions that are new. The latest version of a comment is the one that stands.
    pub async fn save_reports(&self, repo: u64, reports: &[NewReport]) -> Result<()> {
        let select = "SELECT id, live FROM reports
                      WHERE repo = $1 AND pull = $2 AND comment = $3 AND at + 0 = $4
                      AND digest = $5";
        let mut tx = self.begin_in(repo).await?;
        for new @ NewReport { pull, comment, at, .. } in reports {
            let body = kept(&new.body);
            let known = tx.rows(select, &[&repo, pull, comment, at, &digest(&body)]).await?.pop();
            let is_news = match known {
                None => self.add_report(&mut tx, repo, new, &body).await?,
                Some(known) if new.live && !known.flag("live")? => {
                    let report = known.id("id")?;
                    tx.changes("UPDATE reports SET live = 1 WHERE id = $1", &[&report]).await?
                }
                Some(_) => false,
            };
            if let Some(job) = new.job.as_ref().filter(|_| is_news) {
                enqueue(&mut tx, job).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    async fn add_report(
        &self,
        tx: &mut Tx,
        repo: u64,
        new: &NewReport,
        body: &str,
    ) -> Result<bool> {
        let NewReport { pull, comment, at, live, .. } = new;
        let id = RunId(fingerprint(&[&format!("{repo} {comment} {}", ms(*at)), body]));
        let (report, now, digest) = (Report::parse(body), self.now(), digest(body));
        let (failed, source) = (report.outcome == ReportedResult::Failed, json(&report.source)?);
        let insert = "INSERT INTO reports (id, repo, pull, comment, at, stored_at, failed, live,
                          standing, source, digest, body)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9, $10, $11)
                      ON CONFLICT (id) DO NOTHING";
        let row: &[&dyn Param] =
            &[&id, &repo, pull, comment, at, &now, &failed, live, &source, &digest, &body];
        // Another replica may have stored it since we looked.
        if !tx.changes(insert, row).await? {
            return Ok(*live);
        }
        stand_latest(tx, repo, new, id).await?;
        if Report::is_llvms(body) {
            let sql =
                "UPDATE repos SET has_llvm_reports = 1 WHERE id = $1 AND has_llvm_reports = 0";
            tx.run(sql, &[&repo]).await?;
        }
        if failed {
            let is_read = new.reads_builds && report.source.build().is_some();
            let log = if is_read { LogState::Pending } else { LogState::NotAsked };
            let run = Run { log, ..report.run(id, Some(*pull), Some(*comment), *at) };
            let failures = report.failures.into_iter().map(|failure| Occurrence::new(id, failure));
            self.put_run(tx, repo, &run, Some(&Vec::from_iter(failures))).await?;
        }
        Ok(true)
    }

    pub(super) async fn report_ids(&self, repo: u64) -> Result<Vec<RunId>> {
        let sql = "SELECT id FROM reports WHERE repo = $1";
        self.reader.all(sql, &[&repo], |row| Ok(RunId(row.try_get("id")?))).await
    }

    /// Empty if the report is not stored.
    pub(super) async fn report_body(&self, report: RunId) -> Result<String> {
        let sql = "SELECT body FROM reports WHERE id = $1";
        let body = self.reader.first(sql, &[&report], |row| Ok(row.try_get("body")?)).await?;
        Ok(body.unwrap_or_default())
    }

    /// Whether a report asks for a reply.
    pub async fn is_live_report(&self, report: RunId) -> Result<bool> {
        self.reader.exists("SELECT id FROM reports WHERE id = $1 AND live = 1", &[&report]).await
    }

    /// A pull request's reports, oldest first.
    pub async fn reports(&self, repo: u64, pull: u64) -> Result<Vec<StoredReport>> {
        reports_on(&mut self.begin_read().await?, repo, pull).await
    }

    /// Saves whether a report stands, and that it asks for a reply.
    pub async fn update_report(&self, report: &StoredReport) -> Result<()> {
        let sql = "UPDATE reports SET live = CASE WHEN live = 1 THEN 1 ELSE $2 END, standing = $3
                   WHERE id = $1";
        self.writer.run(sql, &[&report.id, &report.live, &report.standing]).await
    }
}

/// Lets a new version stand, unless a later one is known.
async fn stand_latest(tx: &mut Tx, repo: u64, new: &NewReport, report: RunId) -> Result<()> {
    let sql = "UPDATE reports SET standing = CASE WHEN id = $5 THEN 1 ELSE 0 END
               WHERE repo = $1 AND pull = $2 AND comment = $3 AND (standing = 1 OR id = $5)
               AND NOT EXISTS (
                   SELECT 1 FROM reports later
                   WHERE later.repo = $1 AND later.pull = $2 AND later.comment = $3
                   AND later.at + 0 > $4)";
    tx.run(sql, &[&repo, &new.pull, &new.comment, &new.at, &report]).await
}
