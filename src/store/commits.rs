//! The commits of the watched branches.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::news::Topic;
use super::sql::{Columns, Tx, id, json, list};
use super::statement::{Database, Fixed, Param};
use crate::incident::keys::{self, Key};
use crate::model::{Commit, Pull, RunId};

/// SQLite limits how deep a condition nests.
const SPANS_PER_STATEMENT: usize = 200;

const SELECT: &str = "SELECT commits.*,
    (SELECT at FROM reverts WHERE repo = $1 AND reverts.pull = commits.pull) AS reverted_at";

fn read_commit(row: &AnyRow) -> Result<Commit> {
    let change = Pull {
        number: row.maybe_id("pull")?,
        title: row.try_get("title")?,
        body: row.try_get("body")?,
        author: row.try_get("author")?,
        files: row.json("files")?,
        reverted_at: row.maybe_time("reverted_at")?,
        ..Pull::default()
    };
    Ok(Commit {
        sha: row.try_get("sha")?,
        parent: row.try_get("parent")?,
        line: row.try_get("line")?,
        at: row.time("at")?,
        change,
    })
}

impl Store {
    /// Stores the commits that are new. One that another branch shares with the default one is the
    /// default one's.
    pub async fn add_commits(&self, repo: u64, commits: &[Commit]) -> Result<()> {
        let sql = "INSERT INTO commits (repo, sha, parent, at, pull, title_key, author, title,
                       files, body, line)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
                   ON CONFLICT (repo, sha) DO UPDATE SET line = NULL
                   WHERE excluded.line IS NULL AND commits.line IS NOT NULL";
        let mut tx = self.begin().await?;
        for Commit { sha, parent, line, at, change } in commits {
            let Pull { number, author, title, files, body, .. } = change;
            let key = keys::of_title(title);
            let files = (!files.is_empty()).then(|| json(files)).transpose()?;
            tx.run(sql, &[&repo, sha, parent, at, number, &key, author, title, &files, body, line])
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
        let sql = "UPDATE commits SET files = $3 WHERE repo = $1 AND sha = $2 RETURNING at";
        let (mut tx, mut times) = (self.begin_in(repo).await?, BTreeSet::new());
        for (sha, files) in commits {
            times.extend(tx.first(sql, &[&repo, sha, &json(files)?], |row| row.time("at")).await?);
        }
        if let Some((&from, &to)) = times.first().zip(times.last()) {
            self.note_news(&mut tx, repo, Topic::Commits { from, to }).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The newest commits whose files are not read, of those that landed within a day of a failure
    /// on main.
    pub async fn commits_without_files(&self, repo: u64, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT sha FROM commits WHERE repo = $1 AND files IS NULL AND EXISTS (
                       SELECT 1 FROM runs WHERE runs.repo = $1 AND result = 2 AND watched = 1
                       AND ended_at BETWEEN commits.at - 86400000 AND commits.at + 86400000)
                   ORDER BY at DESC LIMIT $2";
        self.reader.all(sql, &[&repo, &limit], |row| Ok(row.try_get("sha")?)).await
    }

    /// Those of these commits that are stored, by hash.
    pub async fn commits(
        &self,
        repo: u64,
        shas: &BTreeSet<&str>,
    ) -> Result<HashMap<String, Commit>> {
        let found = commits_by_hash(&mut self.begin_read().await?, repo, shas).await?;
        Ok(found.into_iter().map(|commit| (commit.sha.clone(), commit)).collect())
    }

    /// The commits of these pull requests, and those with these titles.
    pub async fn commits_named(
        &self,
        repo: u64,
        pulls: &BTreeSet<u64>,
        titles: &BTreeSet<Key>,
    ) -> Result<Vec<Commit>> {
        commits_named(&mut self.begin_read().await?, repo, pulls, titles).await
    }

    pub async fn commit(&self, repo: u64, sha: &str) -> Result<Option<Commit>> {
        Ok(self.commits(repo, &[sha].into()).await?.into_values().next())
    }
}

pub async fn commits_by_hash(tx: &mut Tx, repo: u64, shas: &BTreeSet<&str>) -> Result<Vec<Commit>> {
    if shas.is_empty() {
        return Ok(Vec::new());
    }
    let places = Vec::from_iter((2..).take(shas.len()).map(|place| format!("${place}"))).join(", ");
    let sql = Fixed(format!("{SELECT} FROM commits WHERE repo = $1 AND sha IN ({places})"));
    let mut params: Vec<&dyn Param> = vec![&repo];
    params.extend(shas.iter().map(|sha| sha as &dyn Param));
    tx.all(sql, &params, read_commit).await
}

/// The commits that these runs built, or built on.
pub async fn commits_of_runs(tx: &mut Tx, repo: u64, runs: &[RunId]) -> Result<Vec<Commit>> {
    let sql = format!(
        "{SELECT} FROM (SELECT DISTINCT main_commit FROM runs WHERE id IN ({})) built
         CROSS JOIN commits WHERE repo = $1 AND sha = main_commit",
        list(runs.iter().map(|run| run.0))
    );
    tx.all(sql, &[&repo], read_commit).await
}

pub async fn commits_named(
    tx: &mut Tx,
    repo: u64,
    pulls: &BTreeSet<u64>,
    titles: &BTreeSet<Key>,
) -> Result<Vec<Commit>> {
    let sql = format!(
        "{SELECT} FROM commits WHERE repo = $1 AND pull IN ({})
         UNION ALL {SELECT} FROM commits WHERE repo = $1 AND title_key IN ({})",
        list(pulls.iter().copied().map(id)),
        list(titles.iter().map(|key| key.0))
    );
    // For a plain `UNION`, SQLite would read every commit in order to merge the two halves.
    let mut commits: Vec<_> = tx.all(sql, &[&repo], read_commit).await?;
    commits.sort_by(|one, other| one.sha.cmp(&other.sha));
    commits.dedup_by(|one, other| one.sha == other.sha);
    Ok(commits)
}

/// The commits that landed in any of these spans of time.
pub async fn commits_within(tx: &mut Tx, repo: u64, spans: &[[i64; 2]]) -> Result<Vec<Commit>> {
    // Builders turn red over the same commits. Joining their spans reads each commit once.
    let mut joined: Vec<[i64; 2]> = Vec::new();
    for &[first, last] in BTreeSet::from_iter(spans) {
        match joined.last_mut() {
            Some([_, end]) if first <= *end => *end = last.max(*end),
            _ => joined.push([first, last]),
        }
    }
    // PostgreSQL sees how short a span is only if it is written into the condition.
    let within = |[first, last]: &[i64; 2]| format!("repo = $1 AND at BETWEEN {first} AND {last}");
    let mut commits = Vec::new();
    for spans in joined.chunks(SPANS_PER_STATEMENT) {
        let within_any = Vec::from_iter(spans.iter().map(within)).join(" OR ");
        let sql = format!("{SELECT} FROM commits WHERE {within_any}");
        commits.extend(tx.all::<_, Vec<_>>(sql, &[&repo], read_commit).await?);
    }
    Ok(commits)
}
