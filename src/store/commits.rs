//! The commits of the default branch.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use super::bulk::{Found, Statement, Wanted};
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
    pub async fn save_commit_files(
        &self,
        repo: u64,
        commits: &[(String, Vec<String>)],
    ) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let mut times = BTreeSet::new();
        for (sha, files) in commits {
            let query = sqlx::query(
                "UPDATE commits SET files = $3 WHERE repo = $1 AND sha = $2 RETURNING at",
            );
            for row in query.bind(id(repo)).bind(sha).bind(json(files)?).fetch_all(&mut *tx).await?
            {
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
    pub async fn commits(
        &self,
        repo: u64,
        shas: &BTreeSet<&str>,
    ) -> Result<HashMap<String, Commit>> {
        let mut statement = self.statement();
        let shas = statement.texts(shas.iter().copied())?;
        let commits = WantedCommits::by_hash(&mut statement, repo, &shas);
        commits.read(&statement.fetch(self).await?, Timestamp::MAX)
    }

    /// The commits of these pull requests, and those with these titles, by hash.
    pub async fn commits_named(
        &self,
        repo: u64,
        pulls: &BTreeSet<u64>,
        titles: &BTreeSet<Key>,
    ) -> Result<HashMap<String, Commit>> {
        let mut statement = self.statement();
        let commits = WantedCommits::named(&mut statement, repo, pulls, titles)?;
        commits.read(&statement.fetch(self).await?, Timestamp::MAX)
    }

    pub async fn commit(&self, repo: u64, sha: &str) -> Result<Option<Commit>> {
        Ok(self.commits(repo, &[sha].into()).await?.into_values().next())
    }
}

pub(super) struct WantedCommits(Wanted<CommitRow>);

impl WantedCommits {
    /// `shas` is a query.
    pub fn by_hash(statement: &mut Statement, repo: u64, shas: &str) -> Self {
        let (repo, in_shas) = (statement.number(id(repo)), statement.in_query(shas));
        Self(statement.select(COLUMNS, &format!("commits WHERE repo = {repo} AND sha {in_shas}")))
    }

    /// The commits of these pull requests, and those with these titles.
    pub fn named(
        statement: &mut Statement,
        repo: u64,
        pulls: &BTreeSet<u64>,
        titles: &BTreeSet<Key>,
    ) -> Result<Self> {
        let repo = statement.number(id(repo));
        let in_pulls = statement.in_numbers(pulls.iter().copied().map(id))?;
        let in_titles = statement.in_numbers(titles.iter().map(|key| key.0))?;
        let from = format!(
            "(SELECT * FROM commits WHERE repo = {repo} AND pull {in_pulls}
              UNION ALL SELECT * FROM commits WHERE repo = {repo} AND title_key {in_titles}) commits"
        );
        Ok(Self(statement.select(COLUMNS, &from)))
    }

    /// The commits that landed from `first` to `last` of any row of this table.
    pub fn within(statement: &mut Statement, repo: u64, spans: &str) -> Self {
        let repo = statement.number(id(repo));
        let times = format!(
            "SELECT at FROM {spans} CROSS JOIN commits WHERE repo = {repo} AND at BETWEEN first AND last"
        );
        let in_spans = statement.in_query(&times);
        Self(statement.select(COLUMNS, &format!("commits WHERE repo = {repo} AND at {in_spans}")))
    }

    /// Those that had landed by then, by hash.
    pub fn read(self, found: &Found, until: Timestamp) -> Result<HashMap<String, Commit>> {
        let landed = found.rows(self.0)?.into_iter().filter(|row| row.at <= ms(until));
        landed.map(|row| Ok((row.sha.clone(), row.into_commit(until)?))).collect()
    }
}
