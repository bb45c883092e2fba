//! The red runs of main that a pull request is proved to have caused, and was not told of.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::Row;

use super::Store;
use super::sql::Tx;
use super::statement::Database;
use crate::incident::keys::Key;
use crate::model::RunId;

impl Store {
    /// A row stays when its proof does not, so that a blame which was mailed can be taken back.
    /// Returns whether any run is new.
    pub async fn add_culprit(
        &self,
        repo: u64,
        pull: u64,
        cause: Key,
        runs: &[RunId],
    ) -> Result<bool> {
        let sql = "INSERT INTO culprits VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        let mut is_new = false;
        for run in runs {
            is_new |= self.writer.changes(sql, &[&repo, &pull, run, &cause]).await?;
        }
        Ok(is_new)
    }
}

/// The runs that one pull request broke, each with a cause.
pub async fn proved_causes(tx: &mut Tx, repo: u64, pull: u64) -> Result<BTreeSet<(RunId, Key)>> {
    let sql = "SELECT run, cause FROM culprits WHERE repo = $1 AND pull = $2";
    tx.all(sql, &[&repo, &pull], |row| Ok((RunId(row.try_get("run")?), Key(row.try_get("cause")?))))
        .await
}
