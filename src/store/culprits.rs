//! The red runs of main that a pull request is proved to have caused, and was not told of.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bulk::{Found, Statement, Wanted};
use super::stored_runs::WantedRuns;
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
}

/// The runs that one pull request broke.
pub(super) struct WantedBroken {
    proved: Wanted<(RunId, i64)>,
    runs: WantedRuns,
}

impl WantedBroken {
    pub fn select(statement: &mut Statement, repo: u64, pull: u64) -> Self {
        let [repo, pull] = [repo, pull].map(|it| statement.number(id(it)));
        let culprits = format!("culprits WHERE repo = {repo} AND pull = {pull}");
        Self {
            proved: statement.select("run, cause", &culprits),
            runs: WantedRuns::select(statement, &format!("runs WHERE id IN (SELECT run FROM {culprits})")),
        }
    }

    /// Each run has only the failures that the pull request caused: the build held other commits too.
    pub fn read(self, found: &Found) -> Result<Vec<StoredRun>> {
        let proved = BTreeSet::from_iter(found.rows(self.proved)?);
        let mut runs = self.runs.read(found)?;
        for stored in &mut runs {
            stored.occurrences.retain(|it| proved.contains(&(it.run, keys::cause(&it.failure).0)));
        }
        Ok(runs)
    }
}
