//! The local index of issues.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::jobs::enqueue;
use super::news::Topic;
use super::sql::{Columns, Tx, id, insert_all, json, list};
use super::statement::Database;
use super::task::{Job, Priority, Task};
use crate::incident::keys::{self, Key};
use crate::incident::tracker::keys_of_issue;
use crate::incident::{comments, pin};
use crate::model::{Issue, IssueComment, IssueText};

/// For each key, this many of the newest issues.
const NEWEST: i64 = 50;

/// An issue as GitHub showed it at some time.
pub struct IssueUpdate {
    pub issue: Issue,
    /// Its text before this update, if the update says.
    pub before: Option<IssueText>,
    /// Who changed its body with this update, if the update says.
    pub editor: Option<String>,
    /// It is new enough for its writer's rights to matter, with or without a pin.
    pub is_recent: bool,
    pub has_comments: bool,
}

impl IssueUpdate {
    /// The issue with its history, and whoever wrote a new text whose weight depends on their
    /// rights.
    fn apply(&self, known: Option<&Issue>) -> (Issue, Option<String>) {
        let mut issue = self.issue.clone();
        let text_of =
            |issue: &Issue| IssueText { title: issue.title.clone(), body: issue.body.clone() };
        let earlier =
            known.map(text_of).filter(|text| *text != text_of(&issue)).or(self.before.clone());
        issue.edited_at = if earlier.is_some() {
            issue.updated_at
        } else {
            known.and_then(|known| known.edited_at)
        };
        issue.original = known.and_then(|known| known.original.clone()).or(earlier);
        issue.comments = known
            .filter(|_| self.has_comments)
            .map(|known| known.comments.clone())
            .unwrap_or_default();
        let new_body = self.editor.is_some() || known.is_none_or(|known| known.body != issue.body);
        issue.trusted = !new_body && known.is_some_and(|known| known.trusted);
        // Only its author and people with write access can edit an issue, so the author's rights
        // are a lower bound.
        let rights_matter =
            || pin::has_pin(&issue.body) || self.is_recent && !keys_of_issue(&issue).is_empty();
        let writer = (new_body && rights_matter())
            .then(|| self.editor.as_ref().unwrap_or(&issue.author).clone());
        (issue, writer)
    }
}

/// `Some(None)` for a deleted issue.
async fn known_issue(tx: &mut Tx, repo: u64, number: u64) -> Result<Option<Option<Issue>>> {
    let sql = "SELECT issue FROM issues WHERE repo = $1 AND number = $2";
    tx.first(sql, &[&repo, &number], |row| row.json("issue")).await
}

impl Store {
    /// Keeps the newer account of each issue.
    pub async fn save_issues(&self, repo: u64, updates: &[IssueUpdate]) -> Result<()> {
        let sql = "INSERT INTO issues (repo, number, closed_at, rules, unvetted, issue,
                       has_unread_comments)
                   VALUES ($1, $2, $3, $4, $5, $6, $7)
                   ON CONFLICT (repo, number) DO UPDATE
                   SET closed_at = $3, has_unread_comments = $7,
                       unvetted = COALESCE($5, issues.unvetted), issue = $6";
        let mut tx = self.begin_in(repo).await?;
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
            let is_unread = update.has_comments && comments::are_wanted(&issue);
            let (closed_at, text) = (issue.closed_at, json(&issue)?);
            tx.run(sql, &[&repo, &number, &closed_at, &keys::VERSION, &writer, &text, &is_unread])
                .await?;
            if writer.is_some() || is_unread {
                enqueue(&mut tx, &Job::new(Task::Vet { repo }, Priority::Reply, self.clock.now()))
                    .await?;
            }
            if known.is_none_or(|known| Issue { updated_at: issue.updated_at, ..known } != issue) {
                self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    /// Forgets all of a deleted issue but its number.
    pub async fn remove_issue(&self, repo: u64, number: u64) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let sql = "INSERT INTO issues (repo, number, closed_at, rules) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (repo, number) DO UPDATE
                   SET closed_at = $3, unvetted = NULL, has_unread_comments = 0, issue = NULL";
        tx.run(sql, &[&repo, &number, &self.now(), &keys::VERSION]).await?;
        let filed = "DELETE FROM intents WHERE repo = $1 AND pull = 0 AND created = $2";
        tx.run(filed, &[&repo, &number]).await?;
        self.index_issue(&mut tx, repo, number, None).await?;
        Ok(tx.commit().await?)
    }

    pub async fn issue(&self, repo: u64, number: u64) -> Result<Option<Issue>> {
        let sql = "SELECT issue FROM issues WHERE repo = $1 AND number = $2";
        Ok(self.reader.first(sql, &[&repo, &number], |row| row.json("issue")).await?.flatten())
    }

    /// The newest issues under these keys, as they were at `until`.
    pub async fn issues(
        &self,
        repo: u64,
        wanted: &BTreeSet<Key>,
        until: Timestamp,
    ) -> Result<Vec<Issue>> {
        let sql = format!(
            "SELECT issue FROM (
                 SELECT DISTINCT number FROM (
                     SELECT number,
                            ROW_NUMBER() OVER (PARTITION BY key ORDER BY number DESC) AS place
                     FROM issue_keys WHERE repo = $1 AND key IN ({})) under
                 WHERE place <= {NEWEST}) newest
             CROSS JOIN issues WHERE repo = $1 AND issues.number = newest.number
             ORDER BY newest.number",
            list(wanted.iter().map(|key| key.0))
        );
        let issues: Vec<Issue> = self.reader.all(sql, &[&repo], |row| row.json("issue")).await?;
        Ok(issues.into_iter().filter_map(|issue| issue.rewound_to(until)).collect())
    }

    /// The issues that wait to be vetted, each with the writer whose rights are not known yet.
    pub async fn unvetted(&self, repo: u64) -> Result<Vec<(u64, String)>> {
        let sql = "SELECT number, unvetted FROM issues WHERE repo = $1 AND unvetted IS NOT NULL";
        self.reader
            .all(sql, &[&repo], |row| Ok((row.id("number")?, row.try_get("unvetted")?)))
            .await
    }

    /// Notes whether the writer of an issue has triage rights, unless someone else has rewritten it
    /// since.
    pub async fn vet(&self, repo: u64, number: u64, writer: &str, trusted: bool) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let Some(Some(issue)) = known_issue(&mut tx, repo, number).await? else { return Ok(()) };
        let issue = Issue { trusted, ..issue };
        let sql = "UPDATE issues SET unvetted = NULL, issue = $4
                   WHERE repo = $1 AND number = $2 AND unvetted = $3";
        tx.run(sql, &[&repo, &number, &writer, &json(&issue)?]).await?;
        self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
        Ok(tx.commit().await?)
    }

    /// The issues whose comments wait to be read, as they are known now.
    pub async fn with_unread_comments(&self, repo: u64) -> Result<Vec<Issue>> {
        let sql = "SELECT issue FROM issues WHERE repo = $1 AND has_unread_comments = 1";
        self.reader.all(sql, &[&repo], |row| row.json("issue")).await
    }

    /// They stay unread if the issue has changed since `read` was taken.
    pub async fn save_comments(
        &self,
        repo: u64,
        read: &Issue,
        comments: Vec<IssueComment>,
    ) -> Result<()> {
        let (mut tx, number) = (self.begin_in(repo).await?, read.number);
        let Some(Some(known)) = known_issue(&mut tx, repo, number).await? else { return Ok(()) };
        let is_news = known.comments != comments;
        let has_changed = known.updated_at != read.updated_at;
        let issue = Issue { comments, ..known };
        let sql = "UPDATE issues SET has_unread_comments = $3, issue = $4
                   WHERE repo = $1 AND number = $2";
        tx.run(sql, &[&repo, &number, &has_changed, &json(&issue)?]).await?;
        if is_news {
            self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Replaces an issue's keys, and notes news under the old and the new ones.
    pub(super) async fn index_issue(
        &self,
        tx: &mut Tx,
        repo: u64,
        number: u64,
        issue: Option<&Issue>,
    ) -> Result<()> {
        let mut keys = issue.map(keys_of_issue).unwrap_or_default();
        let clear = "DELETE FROM issue_keys WHERE repo = $1 AND number = $2 RETURNING key";
        let old: Vec<_> = tx.all(clear, &[&repo, &number], |row| Ok(row.try_get("key")?)).await?;
        let rows = Vec::from_iter(keys.iter().map(|key| [id(repo), key.0, id(number)]));
        insert_all(tx, "issue_keys (repo, key, number)", &rows).await?;
        let sql = "SELECT cause FROM filed_causes WHERE repo = $1 AND number = $2";
        let filed: Vec<_> = tx.all(sql, &[&repo, &number], |row| Ok(row.try_get("cause")?)).await?;
        keys.extend(old.into_iter().chain(filed).map(Key));
        let followed = "SELECT number FROM followed_issues WHERE repo = $1 AND number = $2";
        if tx.exists(followed, &[&repo, &number]).await? {
            let look =
                Job::new(Task::Issue { repo, number }, Priority::Hindsight, self.clock.now());
            enqueue(&mut *tx, &look).await?;
        }
        self.note_news(tx, repo, Topic::Issue(&keys)).await
    }
}
