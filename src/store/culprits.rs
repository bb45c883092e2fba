//! The red runs of main that a pull request is proved to have caused, and was not told of.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Store, StoredRun, id};
use crate::incident::keys::{self, Key};
use crate::model::RunId;

impl Store {
    /// A row stays when its proof does not, so that a blame which was mailed can be taken back.
    /// Returns whether any run is new.
    pub async fn add_culprit(&self, repo: u64, pull: u64, cause: Key, runs: &[RunId]) -> Result<bool> {
        let mut is_new = false;
        for run in runs {
            let insert = sqlx::query("INSERT INTO culprits VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
            let insert = insert.bind(id(repo)).bind(id(pull)).bind(run.0).bind(cause.0);
            is_new |= insert.execute(&self.writer).await?.rows_affected() == 1;
        }
        Ok(is_new)
    }

    /// Each run has only the failures that the pull request caused: the build held other commits too.
    pub async fn runs_broken_by(&self, repo: u64, pull: u64) -> Result<Vec<StoredRun>> {
        let query = sqlx::query_as("SELECT run, cause FROM culprits WHERE repo = $1 AND pull = $2");
        let rows: Vec<(i64, i64)> = query.bind(id(repo)).bind(id(pull)).fetch_all(&self.reader).await?;
        let proved = BTreeSet::from_iter(rows.into_iter().map(|(run, cause)| (RunId(run), Key(cause))));
        let mut runs = self.runs(&Vec::from_iter(BTreeSet::from_iter(proved.iter().map(|&(run, _)| run)))).await?;
        for stored in &mut runs {
            stored.occurrences.retain(|it| proved.contains(&(it.run, keys::cause(&it.failure))));
        }
        Ok(runs)
    }
}
