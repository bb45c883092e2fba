//! The local index of issues.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::jobs::enqueue;
use super::news::Topic;
use super::sql::{Columns, Tx, id, insert_all, json, list, ms, query_with_lists, text};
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
    let query = sqlx::query("SELECT issue FROM issues WHERE repo = $1 AND number = $2")
        .bind(id(repo))
        .bind(id(number));
    query.fetch_optional(&mut **tx).await?.map(|row| row.json("issue")).transpose()
}

impl Store {
    /// Keeps the newer account of each issue.
    pub async fn save_issues(&self, repo: u64, updates: &[IssueUpdate]) -> Result<()> {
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
            let has_unread_comments = update.has_comments && comments::are_wanted(&issue);
            sqlx::query(
                "INSERT INTO issues (repo, number, closed_at, rules, unvetted, issue, has_unread_comments)
                 VALUES ($1, $2, $3, $4, $5, $6, $7)
                 ON CONFLICT (repo, number) DO UPDATE SET closed_at = $3, has_unread_comments = $7,
                     unvetted = COALESCE($5, issues.unvetted), issue = $6",
            )
            .bind(id(repo))
            .bind(id(number))
            .bind(issue.closed_at.map(ms))
            .bind(keys::VERSION)
            .bind(writer.as_deref().map(text))
            .bind(json(&issue)?)
            .bind(i64::from(has_unread_comments))
            .execute(&mut *tx)
            .await?;
            if writer.is_some() || has_unread_comments {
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
                   ON CONFLICT (repo, number) DO UPDATE SET closed_at = $3, unvetted = NULL, has_unread_comments = 0, issue = NULL";
        sqlx::query(sql)
            .bind(id(repo))
            .bind(id(number))
            .bind(self.now())
            .bind(keys::VERSION)
            .execute(&mut *tx)
            .await?;
        let filed =
            sqlx::query("DELETE FROM intents WHERE repo = $1 AND pull = 0 AND created = $2");
        filed.bind(id(repo)).bind(id(number)).execute(&mut *tx).await?;
        self.index_issue(&mut tx, repo, number, None).await?;
        Ok(tx.commit().await?)
    }

    pub async fn issue(&self, repo: u64, number: u64) -> Result<Option<Issue>> {
        let query = sqlx::query("SELECT issue FROM issues WHERE repo = $1 AND number = $2")
            .bind(id(repo))
            .bind(id(number));
        query.fetch_optional(&self.reader).await?.map_or(Ok(None), |row| row.json("issue"))
    }

    /// The newest issues under these keys, as they were at `until`.
    pub async fn issues(
        &self,
        repo: u64,
        wanted: &BTreeSet<Key>,
        until: Timestamp,
    ) -> Result<Vec<Issue>> {
        let query = query_with_lists(format!(
            "SELECT issue FROM (
                 SELECT DISTINCT number FROM (
                     SELECT number, ROW_NUMBER() OVER (PARTITION BY key ORDER BY number DESC) AS place
                     FROM issue_keys WHERE repo = $1 AND key IN ({})) under
                 WHERE place <= {NEWEST}) newest
             CROSS JOIN issues WHERE repo = $1 AND issues.number = newest.number
             ORDER BY newest.number",
            list(wanted.iter().map(|key| key.0))
        ));
        let mut issues = Vec::new();
        for row in query.bind(id(repo)).fetch_all(&self.reader).await? {
            issues.extend(row.json::<Issue>("issue")?.rewound_to(until));
        }
        Ok(issues)
    }

    /// The issues that wait to be vetted, each with the writer whose rights are not known yet.
    pub async fn unvetted(&self, repo: u64) -> Result<Vec<(u64, String)>> {
        let query = sqlx::query(
            "SELECT number, unvetted FROM issues WHERE repo = $1 AND unvetted IS NOT NULL",
        );
        let rows = query.bind(id(repo)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok((row.id("number")?, row.try_get("unvetted")?))).collect()
    }

    /// Notes whether the writer of an issue has triage rights, unless someone else has rewritten it
    /// since.
    pub async fn vet(&self, repo: u64, number: u64, writer: &str, trusted: bool) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let Some(Some(issue)) = known_issue(&mut tx, repo, number).await? else { return Ok(()) };
        let issue = Issue { trusted, ..issue };
        let query = sqlx::query(
            "UPDATE issues SET unvetted = NULL, issue = $4 WHERE repo = $1 AND number = $2 AND unvetted = $3",
        );
        query
            .bind(id(repo))
            .bind(id(number))
            .bind(writer)
            .bind(json(&issue)?)
            .execute(&mut *tx)
            .await?;
        self.index_issue(&mut tx, repo, number, Some(&issue)).await?;
        Ok(tx.commit().await?)
    }

    /// The issues whose comments wait to be read, as they are known now.
    pub async fn with_unread_comments(&self, repo: u64) -> Result<Vec<Issue>> {
        let query =
            sqlx::query("SELECT issue FROM issues WHERE repo = $1 AND has_unread_comments = 1");
        query
            .bind(id(repo))
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(|row| row.json("issue"))
            .collect()
    }

    /// They stay unread if the issue has changed since `read` was taken.
    pub async fn save_comments(
        &self,
        repo: u64,
        read: &Issue,
        comments: Vec<IssueComment>,
    ) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let Some(Some(known)) = known_issue(&mut tx, repo, read.number).await? else {
            return Ok(());
        };
        let (is_news, has_changed) =
            (known.comments != comments, known.updated_at != read.updated_at);
        let issue = Issue { comments, ..known };
        let query = sqlx::query(
            "UPDATE issues SET has_unread_comments = $3, issue = $4 WHERE repo = $1 AND number = $2",
        );
        let query = query
            .bind(id(repo))
            .bind(id(issue.number))
            .bind(i64::from(has_changed))
            .bind(json(&issue)?);
        query.execute(&mut *tx).await?;
        if is_news {
            self.index_issue(&mut tx, repo, issue.number, Some(&issue)).await?;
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
        let clear = sqlx::query_scalar(
            "DELETE FROM issue_keys WHERE repo = $1 AND number = $2 RETURNING key",
        );
        let old: Vec<i64> = clear.bind(id(repo)).bind(id(number)).fetch_all(&mut **tx).await?;
        let mut keys = issue.map(keys_of_issue).unwrap_or_default();
        let rows = Vec::from_iter(keys.iter().map(|key| [id(repo), key.0, id(number)]));
        insert_all(tx, "issue_keys (repo, key, number)", &rows).await?;
        let filed =
            sqlx::query_scalar("SELECT cause FROM filed_causes WHERE repo = $1 AND number = $2");
        let filed: Vec<i64> = filed.bind(id(repo)).bind(id(number)).fetch_all(&mut **tx).await?;
        keys.extend(old.into_iter().chain(filed).map(Key));
        let followed =
            sqlx::query("SELECT number FROM followed_issues WHERE repo = $1 AND number = $2");
        if followed.bind(id(repo)).bind(id(number)).fetch_optional(&mut **tx).await?.is_some() {
            enqueue(
                tx,
                &Job::new(Task::Issue { repo, number }, Priority::Hindsight, self.clock.now()),
            )
            .await?;
        }
        self.note_news(tx, repo, Topic::Issue(&keys)).await
    }
}
