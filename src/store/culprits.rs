//! The red runs of main that a pull request is proved to have caused, and was not told of.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bulk::{Found, Statement, Wanted};
use super::{Store, id};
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
pub(super) struct WantedBroken(Wanted<(RunId, i64)>);

impl WantedBroken {
    pub fn select(statement: &mut Statement, repo: u64, pull: u64) -> Self {
        let [repo, pull] = [repo, pull].map(|it| statement.number(id(it)));
        Self(
            statement
                .select("run, cause", &format!("culprits WHERE repo = {repo} AND pull = {pull}")),
        )
    }

    pub fn read(self, found: &Found) -> Result<BTreeSet<(RunId, Key)>> {
        Ok(found.rows(self.0)?.into_iter().map(|(run, cause)| (run, Key(cause))).collect())
    }
}
