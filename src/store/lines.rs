//! The branches beside the default one whose runs are watched, and which of them a pull request is
//! on.

use anyhow::Result;

use super::Store;
use super::news::Topic;
use super::statement::Database;
use crate::model::RunId;

impl Store {
    pub async fn is_line(&self, repo: u64, branch: &str) -> Result<bool> {
        let sql = "SELECT repo FROM lines WHERE repo = $1 AND branch = $2";
        self.reader.exists(sql, &[&repo, &branch]).await
    }

    pub async fn add_line(&self, repo: u64, branch: &str) -> Result<()> {
        let sql = "INSERT INTO lines VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.writer.run(sql, &[&repo, &branch]).await
    }

    /// Files a run of main under the pull request that it is to be judged for.
    pub async fn show_to(&self, run: RunId, pull: u64) -> Result<()> {
        self.writer.run("UPDATE runs SET pull = $2 WHERE id = $1", &[&run, &pull]).await
    }

    /// Puts all the runs that a pull request was shown on a line. `None` is the default branch.
    pub async fn move_to_line(&self, repo: u64, pull: u64, line: Option<&str>) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let sql = "UPDATE runs SET line = $3 WHERE repo = $1 AND pull = $2 AND watched = 0";
        tx.run(sql, &[&repo, &pull, &line]).await?;
        self.note_news(&mut tx, repo, Topic::Pull(pull)).await?;
        Ok(tx.commit().await?)
    }
}
