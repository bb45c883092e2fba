//! The red runs of main that a pull request is proved to have caused, and was not told of.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::Row;

use super::Store;
use super::sql::{Tx, id};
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
        let mut is_new = false;
        for run in runs {
            let insert =
                sqlx::query("INSERT INTO culprits VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
            let insert = insert.bind(id(repo)).bind(id(pull)).bind(run.0).bind(cause.0);
            is_new |= insert.execute(&self.writer).await?.rows_affected() == 1;
        }
        Ok(is_new)
    }
}

/// The runs that one pull request broke, each with a cause.
pub async fn proved_causes(tx: &mut Tx, repo: u64, pull: u64) -> Result<BTreeSet<(RunId, Key)>> {
    let query = sqlx::query("SELECT run, cause FROM culprits WHERE repo = $1 AND pull = $2");
    let rows = query.bind(id(repo)).bind(id(pull)).fetch_all(&mut **tx).await?;
    rows.iter().map(|row| Ok((RunId(row.try_get("run")?), Key(row.try_get("cause")?)))).collect()
}
