//! The issues that we keep up to date, and what those that we filed were filed for.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::news::Topic;
use super::sql::{Columns, list};
use super::statement::{Database, Fixed};
use crate::incident::IncidentId;
use crate::incident::keys::Key;
use crate::model::Issue;

#[derive(Clone, Debug, Default)]
pub struct Followed {
    /// We filed it, so it has a summary.
    pub is_ours: bool,
    pub incident: Option<IncidentId>,
    /// Someone asked what it matches, so it has an answer.
    pub is_asked: bool,
    /// When the summary and the answer were last written, and a hash of their text.
    pub shown_at: Option<Timestamp>,
    pub digest: i64,
}

/// What an issue is filed for.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub causes: BTreeSet<Key>,
    /// A full disk on another builder is another matter.
    pub builder: Option<String>,
}

/// One cause that one of our issues was filed for.
pub struct FiledCause {
    pub cause: Key,
    builder: Option<String>,
    pub issue: Issue,
}

impl FiledCause {
    pub fn covers(&self, cause: Key, builder: &str) -> bool {
        self.cause == cause && self.builder.as_ref().is_none_or(|ours| ours == builder)
    }

    /// Whether it shows that an issue whose text fits is about the same trouble on another builder.
    pub fn rules_out(&self, issue: u64, cause: Key, builder: &str) -> bool {
        self.issue.number == issue && self.cause == cause && !self.covers(cause, builder)
    }
}

const FILED: &str = "SELECT cause, builder, issue FROM filed_causes f
                     JOIN issues ON issues.repo = f.repo AND issues.number = f.number
                     WHERE issue IS NOT NULL
                     AND NOT EXISTS (SELECT 1 FROM absences a
                                     WHERE a.repo = f.repo AND a.number = f.number)";

fn filed_cause(row: &AnyRow) -> Result<FiledCause> {
    Ok(FiledCause {
        cause: Key(row.try_get("cause")?),
        builder: row.try_get("builder")?,
        issue: row.json("issue")?,
    })
}

impl Store {
    pub async fn followed(&self, repo: u64, number: u64) -> Result<Option<Followed>> {
        let sql = "SELECT * FROM followed_issues WHERE repo = $1 AND number = $2";
        let read = |row: &AnyRow| {
            Ok(Followed {
                is_ours: row.flag("is_ours")?,
                incident: row.try_get::<Option<i64>, _>("incident")?.map(IncidentId),
                is_asked: row.flag("is_asked")?,
                shown_at: row.maybe_time("shown_at")?,
                digest: row.try_get("digest")?,
            })
        };
        self.reader.first(sql, &[&repo, &number], read).await
    }

    /// Notes that we filed an issue, which is stored already.
    pub async fn follow_filed(
        &self,
        repo: u64,
        number: u64,
        incident: Option<IncidentId>,
        unasked: bool,
    ) -> Result<()> {
        let sql = "INSERT INTO followed_issues
                       (repo, number, is_ours, incident, unasked_at, shown_at)
                   VALUES ($1, $2, 1, $3, $4, $5)
                   ON CONFLICT (repo, number) DO UPDATE SET is_ours = 1";
        let now = self.now();
        self.writer.run(sql, &[&repo, &number, &incident, &unasked.then_some(now), &now]).await
    }

    /// Notes what now stands on a stored issue.
    pub async fn save_shown(
        &self,
        repo: u64,
        number: u64,
        is_asked: bool,
        digest: i64,
    ) -> Result<()> {
        let sql = "INSERT INTO followed_issues (repo, number, is_asked, shown_at, digest)
                   VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (repo, number) DO UPDATE
                   SET is_asked = $3, shown_at = $4, digest = $5";
        self.writer.run(sql, &[&repo, &number, &is_asked, &self.now(), &digest]).await
    }

    /// When we filed issues that nobody had asked for, since then and in order.
    pub async fn filed_unasked(&self, repo: u64, since: Timestamp) -> Result<Vec<Timestamp>> {
        let sql =
            "SELECT unasked_at FROM followed_issues WHERE repo = $1 AND unasked_at > $2 ORDER BY 1";
        self.reader.all(sql, &[&repo, &since], |row| row.time("unasked_at")).await
    }

    /// Adds to what an issue was filed for.
    pub async fn cover(&self, repo: u64, number: u64, coverage: &Coverage) -> Result<()> {
        let sql = "INSERT INTO filed_causes VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let (mut tx, mut added) = (self.begin_in(repo).await?, BTreeSet::new());
        for &cause in &coverage.causes {
            let is_new = tx.changes(sql, &[&repo, &cause, &number, &coverage.builder]).await?;
            added.extend(is_new.then_some(cause));
        }
        self.note_news(&mut tx, repo, Topic::Issue(&added)).await?;
        Ok(tx.commit().await?)
    }

    /// Our issues for these causes, the newest first.
    pub async fn filed_for(&self, repo: u64, causes: &BTreeSet<Key>) -> Result<Vec<FiledCause>> {
        let causes = list(causes.iter().map(|cause| cause.0));
        let sql = format!("{FILED} AND f.repo = $1 AND cause IN ({causes}) ORDER BY f.number DESC");
        self.reader.all(sql, &[&repo], filed_cause).await
    }

    pub async fn causes_filed_in(&self, repo: u64, number: u64) -> Result<Vec<FiledCause>> {
        let sql = Fixed(format!("{FILED} AND f.repo = $1 AND f.number = $2"));
        self.reader.all(sql, &[&repo, &number], filed_cause).await
    }
}
