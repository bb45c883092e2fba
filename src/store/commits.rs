//! The commits of the default branch.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::AnyConnection;

use super::bulk::{PER_STATEMENT, list, select_packed};
use super::news::Topic;
use super::{Columns, Store, from_json, id, json, ms, text};
use crate::clock::from_millis;
use crate::incident::keys::{self, Key};
use crate::model::{Commit, Pull};

const COLUMNS: &str = "sha, parent, at, pull, author, title, files, body,
    (SELECT at FROM reverts WHERE reverts.repo = commits.repo AND reverts.pull = commits.pull)";

/// The [`COLUMNS`] of one commit.
#[derive(Deserialize)]
struct CommitRow {
    sha: String,
    parent: Option<String>,
    at: i64,
    pull: Option<i64>,
    author: String,
    title: String,
    files: Option<String>,
    body: String,
    reverted_at: Option<i64>,
}

impl CommitRow {
    fn into_commit(self, until: Timestamp) -> Result<Commit> {
        let change = Pull {
            number: self.pull.map(i64::cast_unsigned),
            title: self.title,
            body: self.body,
            author: self.author,
            files: from_json(self.files.as_deref(), "files")?,
            reverted_at: self.reverted_at.map(from_millis).filter(|reverted| *reverted <= until),
            ..Pull::default()
        };
        Ok(Commit { sha: self.sha, parent: self.parent, at: from_millis(self.at), change })
    }
}

impl Store {
    /// Stores the commits that are new.
    pub async fn add_commits(&self, repo: u64, commits: &[Commit]) -> Result<()> {
        let mut tx = self.begin().await?;
        for Commit { sha, parent, at, change } in commits {
            sqlx::query(
                "INSERT INTO commits (repo, sha, parent, at, pull, title_key, author, title, files, body)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (repo, sha) DO NOTHING",
            )
            .bind(id(repo))
            .bind(text(sha))
            .bind(parent.as_deref().map(text))
            .bind(ms(*at))
            .bind(change.number.map(id))
            .bind(keys::of_title(&change.title).map(|key| key.0))
            .bind(text(&change.author))
            .bind(text(&change.title))
            .bind((!change.files.is_empty()).then(|| json(&change.files)).transpose()?)
            .bind(text(&change.body))
            .execute(&mut *tx)
            .await?;
        }
        Ok(tx.commit().await?)
    }

    /// Takes commits by their hashes. No files means that they cannot be had.
    pub async fn save_commit_files(&self, repo: u64, commits: &[(String, Vec<String>)]) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let mut times = BTreeSet::new();
        for (sha, files) in commits {
            let query = sqlx::query("UPDATE commits SET files = $3 WHERE repo = $1 AND sha = $2 RETURNING at");
            for row in query.bind(id(repo)).bind(sha).bind(json(files)?).fetch_all(&mut *tx).await? {
                times.insert(row.time("at")?);
            }
        }
        if let Some((&from, &to)) = times.first().zip(times.last()) {
            self.note_news(&mut tx, repo, Topic::Commits { from, to }).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The newest commits whose files are not read, of those that landed within a day of a failure on main.
    pub async fn commits_without_files(&self, repo: u64, limit: u32) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT sha FROM commits WHERE repo = $1 AND files IS NULL AND EXISTS (
                 SELECT 1 FROM runs WHERE runs.repo = $1 AND result = 2 AND watched = 1
                 AND ended_at BETWEEN commits.at - 86400000 AND commits.at + 86400000)
             ORDER BY at DESC LIMIT $2",
        );
        Ok(query.bind(id(repo)).bind(i64::from(limit)).fetch_all(&self.reader).await?)
    }

    /// Those of these commits that are stored, by hash.
    pub async fn commits(&self, repo: u64, shas: &BTreeSet<&str>) -> Result<HashMap<String, Commit>> {
        let mut found = Commits::new(repo, Timestamp::MAX);
        found.add_by_hash(&mut *self.reader.acquire().await?, shas).await?;
        Ok(found.by_hash)
    }

    /// The commits of these pull requests, and those with these titles, by hash.
    pub async fn commits_named(
        &self,
        repo: u64,
        pulls: &BTreeSet<u64>,
        titles: &BTreeSet<Key>,
    ) -> Result<HashMap<String, Commit>> {
        let mut found = Commits::new(repo, Timestamp::MAX);
        found.add_named(&mut *self.reader.acquire().await?, pulls, titles).await?;
        Ok(found.by_hash)
    }

    pub async fn commit(&self, repo: u64, sha: &str) -> Result<Option<Commit>> {
        Ok(self.commits(repo, &[sha].into()).await?.into_values().next())
    }
}

/// Gathers the commits of one repository that had landed by some time.
pub(super) struct Commits {
    repo: i64,
    until: Timestamp,
    pub by_hash: HashMap<String, Commit>,
}

impl Commits {
    pub fn new(repo: u64, until: Timestamp) -> Self {
        Self { repo: id(repo), until, by_hash: HashMap::new() }
    }

    pub async fn add_by_hash(&mut self, connection: &mut AnyConnection, shas: &BTreeSet<&str>) -> Result<()> {
        for shas in Vec::from_iter(shas).chunks(PER_STATEMENT) {
            let marks = Vec::from_iter((1..=shas.len()).map(|place| format!("${place}"))).join(", ");
            let from = format!("commits WHERE repo = {} AND sha IN ({marks})", self.repo);
            let shas = Vec::from_iter(shas.iter().map(|sha| text(sha)));
            self.keep(select_packed(connection, COLUMNS, &from, &shas).await?)?;
        }
        Ok(())
    }

    /// Adds the commits of these pull requests, and those with these titles.
    pub async fn add_named(
        &mut self,
        connection: &mut AnyConnection,
        pulls: &BTreeSet<u64>,
        titles: &BTreeSet<Key>,
    ) -> Result<()> {
        let by_pull = list(pulls.iter().copied().map(id)).into_iter().map(|pulls| format!("pull IN ({pulls})"));
        let by_title = list(titles.iter().map(|key| key.0)).into_iter().map(|keys| format!("title_key IN ({keys})"));
        for condition in by_pull.chain(by_title) {
            let from = format!("commits WHERE repo = {} AND {condition}", self.repo);
            self.keep(select_packed(connection, COLUMNS, &from, &[]).await?)?;
        }
        Ok(())
    }

    /// Adds the commits that landed inside these spans.
    pub async fn add_within(
        &mut self,
        connection: &mut AnyConnection,
        spans: BTreeSet<(Timestamp, Timestamp)>,
    ) -> Result<()> {
        let mut spans = Vec::from_iter(spans.into_iter().filter(|(from, to)| from < to));
        spans.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        for spans in spans.chunks(PER_STATEMENT) {
            let values =
                Vec::from_iter(spans.iter().map(|(from, to)| format!("({}, {})", ms(*from), ms(*to)))).join(", ");
            let from = format!(
                "(SELECT column1 AS first, column2 AS last FROM (VALUES {values}) spans) wanted CROSS JOIN commits
                 WHERE repo = {} AND at > first AND at < last",
                self.repo
            );
            self.keep(select_packed(connection, COLUMNS, &from, &[]).await?)?;
        }
        Ok(())
    }

    fn keep(&mut self, rows: Vec<CommitRow>) -> Result<()> {
        for row in rows {
            if row.at <= ms(self.until) && !self.by_hash.contains_key(&row.sha) {
                self.by_hash.insert(row.sha.clone(), row.into_commit(self.until)?);
            }
        }
        Ok(())
    }
}
