//! The local index of issues.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::bulk::{insert_all, once, unions};
use super::jobs::enqueue;
use super::{Columns, Job, Priority, Store, Task, Tx, id, json, ms, text};
use crate::verdict::keys::{self, Key};
use crate::verdict::{Issue, IssueText, pin};

/// For each key, this many of the newest issues.
const NEWEST: i64 = 50;

/// An issue as GitHub showed it at some time.
pub struct IssueUpdate {
    pub issue: Issue,
    /// Its text before this update, if the update says.
    pub before: Option<IssueText>,
    /// Who changed its body with this update, if the update says.
    pub editor: Option<String>,
}

impl IssueUpdate {
    /// The issue with its history, and whoever wrote a pin that is new.
    fn apply(&self, known: Option<&Issue>) -> (Issue, Option<String>) {
        let mut issue = self.issue.clone();
        let text_of = |issue: &Issue| IssueText { title: issue.title.clone(), body: issue.body.clone() };
        let earlier = known.map(text_of).filter(|text| *text != text_of(&issue)).or(self.before.clone());
        issue.edited_at = if earlier.is_some() { issue.updated_at } else { known.and_then(|known| known.edited_at) };
        issue.original = known.and_then(|known| known.original.clone()).or(earlier);
        let new_body = self.editor.is_some() || known.is_none_or(|known| known.body != issue.body);
        issue.trusted = !new_body && known.is_some_and(|known| known.trusted);
        // Only its author and people with write access can edit an issue, so the author's rights are a lower bound.
        let writer =
            (new_body && pin::has_pin(&issue.body)).then(|| self.editor.as_ref().unwrap_or(&issue.author).clone());
        (issue, writer)
    }
}

/// `Some(None)` for a deleted issue.
async fn known_issue(tx: &mut Tx, repo: u64, number: u64) -> Result<Option<Option<Issue>>> {
    let query = sqlx::query("SELECT issue FROM issues WHERE repo = $1 AND number = $2").bind(id(repo)).bind(id(number));
    query.fetch_optional(&mut **tx).await?.map(|row| row.json("issue")).transpose()
}

impl Store {
    /// Keeps the newer account of each issue.
    pub async fn save_issues(&self, repo: u64, updates: &[IssueUpdate]) -> Result<()> {
        let mut tx = self.begin_on_issues(repo).await?;
        for update in updates {
            let number = update.issue.number;
            let known = match known_issue(&mut tx, repo, number).await? {
                Some(None) => continue,
                Some(Some(known)) if known.updated_at > update.issue.updated_at => continue,
                known => known.flatten(),
            };
            let (issue, writer) = update.apply(known.as_ref());
            if known.as_ref() == Some(&issue) && writer.is_none() {
                continue;
            }
            sqlx::query(
                "INSERT INTO issues (repo, number, closed_at, rules, unvetted, issue) VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (repo, number) DO UPDATE SET closed_at = $3, unvetted = COALESCE($5, issues.unvetted), issue = $6",
            )
            .bind(id(repo))
            .bind(id(number))
            .bind(issue.closed_at.map(ms))
            .bind(keys::VERSION)
            .bind(writer.as_deref().map(text))
            .bind(json(&issue)?)
            .execute(&mut *tx)
            .await?;
            if writer.is_some() {
                enqueue(&mut tx, &Job::new(Task::Vet { repo }, Priority::Reply, self.clock.now())).await?;
            }
            if known.is_none_or(|known| Issue { updated_at: issue.updated_at, ..known } != issue) {
                self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    /// Forgets all of a deleted issue but its number.
    pub async fn remove_issue(&self, repo: u64, number: u64) -> Result<()> {
        let mut tx = self.begin_on_issues(repo).await?;
        let sql = "INSERT INTO issues (repo, number, closed_at, rules) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (repo, number) DO UPDATE SET closed_at = $3, unvetted = NULL, issue = NULL";
        sqlx::query(sql).bind(id(repo)).bind(id(number)).bind(self.now()).bind(keys::VERSION).execute(&mut *tx).await?;
        let filed = sqlx::query("DELETE FROM intents WHERE repo = $1 AND pull = 0 AND created = $2");
        filed.bind(id(repo)).bind(id(number)).execute(&mut *tx).await?;
        self.index_issue(&mut tx, repo, number, None).await?;
        Ok(tx.commit().await?)
    }

    pub async fn issue(&self, repo: u64, number: u64) -> Result<Option<Issue>> {
        let query =
            sqlx::query("SELECT issue FROM issues WHERE repo = $1 AND number = $2").bind(id(repo)).bind(id(number));
        query.fetch_optional(&self.reader).await?.map_or(Ok(None), |row| row.json("issue"))
    }

    /// The newest issues under these keys, of those opened by `until`.
    pub async fn issues(&self, repo: u64, wanted: &BTreeSet<Key>, until: Timestamp) -> Result<Vec<Issue>> {
        let (repo, mut found) = (id(repo), BTreeMap::new());
        let newest = |Key(key): Key| {
            let under = format!("SELECT number FROM issue_keys WHERE repo = {repo} AND key = {key}");
            format!("SELECT * FROM ({under} ORDER BY number DESC LIMIT {NEWEST}) newest")
        };
        for newest in unions(wanted, newest) {
            let query = once(format!("SELECT number, issue FROM issues WHERE repo = {repo} AND number IN ({newest})"));
            for row in query.fetch_all(&self.reader).await? {
                found.insert(row.id("number")?, row.json::<Issue>("issue")?);
            }
        }
        Ok(found.into_values().filter(|issue| issue.created_at.is_none_or(|opened| opened <= until)).collect())
    }

    /// The issues with a pin, each with the writer whose rights are not known yet.
    pub async fn unvetted(&self, repo: u64) -> Result<Vec<(u64, String)>> {
        let query = sqlx::query("SELECT number, unvetted FROM issues WHERE repo = $1 AND unvetted IS NOT NULL");
        let rows = query.bind(id(repo)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok((row.id("number")?, row.try_get("unvetted")?))).collect()
    }

    /// Notes whether the writer of a pin has triage rights, unless someone else has rewritten it since.
    pub async fn vet(&self, repo: u64, number: u64, writer: &str, trusted: bool) -> Result<()> {
        let mut tx = self.begin_on_issues(repo).await?;
        let Some(Some(issue)) = known_issue(&mut tx, repo, number).await? else { return Ok(()) };
        let issue = Issue { trusted, ..issue };
        let query = sqlx::query(
            "UPDATE issues SET unvetted = NULL, issue = $4 WHERE repo = $1 AND number = $2 AND unvetted = $3",
        );
        query.bind(id(repo)).bind(id(number)).bind(writer).bind(json(&issue)?).execute(&mut *tx).await?;
        self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
        Ok(tx.commit().await?)
    }

    /// Replicas take turns on a repository's issues. An issue that is new has no row to lock.
    async fn begin_on_issues(&self, repo: u64) -> Result<Tx> {
        let mut tx = self.begin().await?;
        if self.postgres {
            sqlx::query("SELECT id FROM repos WHERE id = $1 FOR NO KEY UPDATE")
                .bind(id(repo))
                .execute(&mut *tx)
                .await?;
        }
        Ok(tx)
    }

    /// Replaces an issue's keys, and has the verdicts under the old and the new ones reviewed.
    pub(super) async fn index_issue(&self, tx: &mut Tx, repo: u64, number: u64, issue: Option<&Issue>) -> Result<()> {
        let clear = sqlx::query_scalar("DELETE FROM issue_keys WHERE repo = $1 AND number = $2 RETURNING key");
        let old: Vec<i64> = clear.bind(id(repo)).bind(id(number)).fetch_all(&mut **tx).await?;
        let mut keys = BTreeSet::from_iter(issue.map(keys::issue_stored).unwrap_or_default());
        let rows = Vec::from_iter(keys.iter().map(|key| [id(repo), key.0, id(number)]));
        insert_all(tx, "issue_keys (repo, key, number)", &rows).await?;
        keys.extend(old.into_iter().map(Key));
        self.stir(tx, repo, number, &keys).await
    }
}
