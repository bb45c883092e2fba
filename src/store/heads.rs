//! The commits that have been a pull request's head. The files of each are stored once, however
//! many runs tested it.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::news::Topic;
use super::sql::{Columns, Tx, json};
use super::statement::Database;
use crate::model::Pull;

/// What a commit changes, with the pull requests that it is stacked on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFiles {
    pub files: Vec<String>,
    pub changed_files: Option<usize>,
    pub stacked: bool,
    pub parents: Vec<u64>,
    /// The branch that the pull request targeted, unless that was the default one.
    pub target: Option<String>,
    /// The watched branch that it builds on. `None` for the default one.
    pub line: Option<String>,
    /// Only the pull request's own verdicts read them.
    #[serde(skip)]
    pub patches: BTreeMap<String, String>,
}

impl ChangedFiles {
    /// The pull request as it was tested.
    pub fn of(self, about: Pull) -> Pull {
        let Self { files, changed_files, stacked, parents, patches, .. } = self;
        Pull { files, changed_files, stacked, parents, patches, ..about }
    }
}

#[derive(Clone, Debug, Default)]
pub struct StoredHead {
    pub pushed_at: Option<Timestamp>,
    /// Absent until they are read.
    pub files: Option<ChangedFiles>,
}

/// Notes that a commit was the head at that time. The earliest time counts.
pub(super) async fn note_head(
    tx: &mut Tx,
    repo: u64,
    pull: u64,
    sha: &str,
    at: Timestamp,
) -> Result<()> {
    let sql = "INSERT INTO heads (repo, pull, sha, pushed_at) VALUES ($1, $2, $3, $4)
               ON CONFLICT (repo, pull, sha) DO UPDATE SET pushed_at = $4
               WHERE heads.pushed_at IS NULL OR heads.pushed_at > $4";
    tx.run(sql, &[&repo, &pull, &sha, &at]).await
}

impl Store {
    pub async fn save_files(
        &self,
        repo: u64,
        pull: u64,
        sha: &str,
        files: &ChangedFiles,
    ) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let sql = "INSERT INTO heads (repo, pull, sha, files, patches) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (repo, pull, sha) DO UPDATE SET files = $4, patches = $5";
        tx.run(sql, &[&repo, &pull, &sha, &json(files)?, &json(&files.patches)?]).await?;
        self.note_news(&mut tx, repo, Topic::NewWitness(pull)).await?;
        Ok(tx.commit().await?)
    }
}

/// Those of one pull request, by hash.
pub async fn heads_of(tx: &mut Tx, repo: u64, pull: u64) -> Result<BTreeMap<String, StoredHead>> {
    let read = |row: &AnyRow| {
        let (files, patches) = (row.json::<Option<ChangedFiles>>("files")?, row.json("patches")?);
        let files = files.map(|files| ChangedFiles { patches, ..files });
        Ok((row.try_get("sha")?, StoredHead { pushed_at: row.maybe_time("pushed_at")?, files }))
    };
    tx.all("SELECT * FROM heads WHERE repo = $1 AND pull = $2", &[&repo, &pull], read).await
}
