//! The branches beside the default one whose runs are watched, and which of them a pull request is
//! on.

use anyhow::Result;

use super::Store;
use super::news::Topic;
use super::sql::{id, text};
use crate::model::RunId;

impl Store {
    pub async fn is_line(&self, repo: u64, branch: &str) -> Result<bool> {
        let query = sqlx::query("SELECT repo FROM lines WHERE repo = $1 AND branch = $2");
        Ok(query.bind(id(repo)).bind(text(branch)).fetch_optional(&self.reader).await?.is_some())
    }

    pub async fn add_line(&self, repo: u64, branch: &str) -> Result<()> {
        let query = sqlx::query("INSERT INTO lines VALUES ($1, $2) ON CONFLICT DO NOTHING");
        query.bind(id(repo)).bind(text(branch)).execute(&self.writer).await?;
        Ok(())
    }

    /// Files a run of main under the pull request that it is to be judged for.
    pub async fn show_to(&self, run: RunId, pull: u64) -> Result<()> {
        let query = sqlx::query("UPDATE runs SET pull = $2 WHERE id = $1");
        query.bind(run.0).bind(id(pull)).execute(&self.writer).await?;
        Ok(())
    }

    /// Puts all the runs that a pull request was shown on a line. `None` is the default branch.
    pub async fn move_to_line(&self, repo: u64, pull: u64, line: Option<&str>) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let query = sqlx::query(
            "UPDATE runs SET line = NULLIF($3, '') WHERE repo = $1 AND pull = $2 AND watched = 0",
        );
        let query = query.bind(id(repo)).bind(id(pull)).bind(text(line.unwrap_or_default()));
        query.execute(&mut *tx).await?;
        self.note_news(&mut tx, repo, Topic::Pull(pull)).await?;
        Ok(tx.commit().await?)
    }
}
