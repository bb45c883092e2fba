//! Every version of every CI comment, with what was learned about it. The text is kept, so keys can be rebuilt.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::jobs::enqueue;
use super::{Columns, Job, Store, Tx, id, json, ms, text};
use crate::limits;
use crate::report::{Failure, Outcome, Report};
use crate::text::{fingerprint, head};
use crate::verdict::{LaterBuild, Log, Pull, keys};

#[derive(Clone, Debug)]
pub struct NewReport {
    pub pull: u64,
    pub comment: u64,
    pub at: Timestamp,
    pub body: String,
    /// It asks for a reply.
    pub live: bool,
    /// Queued with it, unless it was known already.
    pub job: Option<Job>,
}

#[derive(Clone, Debug)]
pub struct StoredReport {
    pub id: i64,
    pub pull: u64,
    pub comment: u64,
    pub at: Timestamp,
    pub stored_at: Timestamp,
    pub live: bool,
    /// It is what the comment says now.
    pub standing: bool,
    pub passed_on_rerun: bool,
    /// Absent until the pull request is read.
    pub tested: Option<Tested>,
    pub patches: BTreeMap<String, String>,
    pub followed: Followed,
    pub report: Report,
    pub body: String,
}

/// The change that a report is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tested {
    /// Absent if the pull request had moved on before we looked. Its files are then unknown.
    pub head: Option<String>,
    /// The job of Actions that failed.
    pub job: Option<u64>,
    pub base_at: Option<Timestamp>,
    pub files: Vec<String>,
    pub changed_files: Option<usize>,
    pub stacked: bool,
    pub parents: Vec<u64>,
}

/// What the logs and the following builds showed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Followed {
    pub log: Option<Log>,
    pub later_builds: Vec<LaterBuild>,
    pub watching: bool,
}

impl Tested {
    /// The pull request as it was tested.
    pub fn of(self, about: Pull) -> Pull {
        let Self { base_at, files, changed_files, stacked, parents, .. } = self;
        Pull { base_at, files, changed_files, stacked, parents, ..about }
    }
}

impl StoredReport {
    pub fn failed(&self) -> bool {
        self.report.outcome == Outcome::Failed
    }

    /// Its failures, and those of its log.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        let logged = match &self.followed.log {
            Some(Log::Read(scan)) => &scan.failures[..],
            _ => &[],
        };
        self.report.failures.iter().chain(logged)
    }

    pub fn after_merge(&self) -> bool {
        self.report.source.after_merge()
    }

    /// The commit that was tested, if that is known.
    pub fn head(&self) -> Option<&str> {
        self.tested.as_ref()?.head.as_deref()
    }

    /// Whether it is a premerge report that is not known to be about this head.
    pub fn is_outdated_by(&self, head: Option<&str>) -> bool {
        !self.after_merge() && (self.head().is_none() || self.head() != head)
    }

    pub fn says(&self, body: &str) -> bool {
        self.body == kept(body)
    }

    pub(super) fn read(row: &AnyRow) -> Result<Self> {
        let body: String = row.try_get("body")?;
        Ok(Self {
            id: row.try_get("id")?,
            pull: row.id("pull")?,
            comment: row.id("comment")?,
            at: row.time("at")?,
            stored_at: row.time("stored_at")?,
            live: row.flag("live")?,
            standing: row.flag("standing")?,
            passed_on_rerun: row.flag("passed_on_rerun")?,
            tested: row.json("tested")?,
            patches: row.json("patches")?,
            followed: row.json("followed")?,
            report: Report::parse(&body),
            body,
        })
    }
}

/// Enough of a comment for the parser to see whether it is beyond the limit.
fn kept(body: &str) -> String {
    head(&text(body), limits::COMMENT_BYTES + 8).to_owned()
}

impl Store {
    /// Stores the versions that are new. The latest version of a comment is the one that stands.
    pub async fn save_reports(&self, repo: u64, reports: &[NewReport]) -> Result<()> {
        let mut tx = self.begin().await?;
        for new in reports {
            let body = kept(&new.body);
            let report = Report::parse(&body);
            let report_id = fingerprint(&[&format!("{repo} {} {}", new.comment, ms(new.at)), &body]);
            let insert = sqlx::query(
                "INSERT INTO reports (id, repo, pull, comment, at, stored_at, failed, live, standing, rules, source, body)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9, $10, $11) ON CONFLICT (id) DO NOTHING",
            );
            let insert =
                insert.bind(report_id).bind(id(repo)).bind(id(new.pull)).bind(id(new.comment)).bind(ms(new.at));
            let insert =
                insert.bind(self.now()).bind(i64::from(report.outcome == Outcome::Failed)).bind(i64::from(new.live));
            let insert = insert.bind(keys::VERSION).bind(json(&report.source)?).bind(&body);
            let mut news = insert.execute(&mut *tx).await?.rows_affected() == 1;
            if news {
                stand_latest(&mut tx, repo, new, report_id).await?;
                self.index(&mut tx, repo, report_id, new.pull, new.at, &report, None).await?;
            } else if new.live {
                let wake = sqlx::query("UPDATE reports SET live = 1 WHERE id = $1 AND live = 0").bind(report_id);
                news = wake.execute(&mut *tx).await?.rows_affected() == 1;
            }
            if let Some(job) = new.job.as_ref().filter(|_| news) {
                enqueue(&mut tx, job).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    /// A pull request's reports, oldest first.
    pub async fn reports(&self, repo: u64, pull: u64) -> Result<Vec<StoredReport>> {
        let query = sqlx::query("SELECT * FROM reports WHERE repo = $1 AND pull = $2");
        let rows = query.bind(id(repo)).bind(id(pull)).fetch_all(&self.reader).await?;
        let mut reports = rows.iter().map(StoredReport::read).collect::<Result<Vec<_>>>()?;
        reports.sort_by_key(|report| (report.at, report.comment, report.standing, report.stored_at, report.id));
        Ok(reports)
    }

    /// Saves what can change about a report, given how it was `before`.
    pub async fn update_report(&self, repo: u64, before: &StoredReport, report: &StoredReport) -> Result<()> {
        // A log that only repeats the report is no news to others.
        let subjects = |it: &StoredReport| BTreeSet::from_iter(it.failures().map(keys::subject));
        let learned = |it: &StoredReport| (it.passed_on_rerun, it.tested.clone(), subjects(it));
        let news = learned(before) != learned(report);
        if !news && (before.live, before.standing, &before.followed) == (report.live, report.standing, &report.followed)
        {
            return Ok(());
        }
        let mut tx = self.begin().await?;
        sqlx::query(
            "UPDATE reports SET live = CASE WHEN live = 1 THEN 1 ELSE $2 END, standing = $3, passed_on_rerun = $4,
                                tested = $5, patches = $6, followed = $7
             WHERE id = $1",
        )
        .bind(report.id)
        .bind(i64::from(report.live))
        .bind(i64::from(report.standing))
        .bind(i64::from(report.passed_on_rerun))
        .bind(report.tested.as_ref().map(json).transpose()?)
        .bind(json(&report.patches)?)
        .bind(json(&report.followed)?)
        .execute(&mut *tx)
        .await?;
        if news {
            self.reindex(&mut tx, repo, report).await?;
        }
        Ok(tx.commit().await?)
    }

    pub async fn has_reports(&self, repo: u64, pull: Option<u64>) -> Result<bool> {
        let query = sqlx::query("SELECT id FROM reports WHERE repo = $1 AND pull BETWEEN $2 AND $3 LIMIT 1");
        let query = query.bind(id(repo)).bind(pull.map_or(0, id)).bind(pull.map_or(i64::MAX, id));
        Ok(query.fetch_optional(&self.reader).await?.is_some())
    }

    /// The pull requests with a failure reported since then, each with the time of its first, in that order.
    /// With `unread`, only failures whose pull request has not been read count.
    pub async fn failed_pulls(&self, repo: u64, since: Timestamp, unread: bool) -> Result<Vec<(u64, Timestamp)>> {
        let query = sqlx::query(
            "SELECT pull, MIN(at) AS first FROM reports
             WHERE repo = $1 AND at >= $2 AND failed = 1 AND ($3 = 0 OR (tested IS NULL AND live = 0))
             GROUP BY pull ORDER BY first, pull",
        );
        let rows = query.bind(id(repo)).bind(ms(since)).bind(i64::from(unread)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok((row.id("pull")?, row.time("first")?))).collect()
    }
}

/// Lets a new version stand, unless a later one is known.
async fn stand_latest(tx: &mut Tx, repo: u64, new: &NewReport, report: i64) -> Result<()> {
    sqlx::query(
        "UPDATE reports SET standing = CASE WHEN id = $5 THEN 1 ELSE 0 END
         WHERE repo = $1 AND pull = $2 AND comment = $3 AND (standing = 1 OR id = $5) AND NOT EXISTS (
             SELECT 1 FROM reports later WHERE later.repo = $1 AND later.pull = $2 AND later.comment = $3 AND later.at + 0 > $4)",
    )
    .bind(id(repo))
    .bind(id(new.pull))
    .bind(id(new.comment))
    .bind(ms(new.at))
    .bind(report)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
