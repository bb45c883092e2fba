//! The run of main that a red job's installed packages are compared with.

use anyhow::Result;

use super::Store;
use super::run_row::{IS_GREEN, read_run, series_key};
use super::statement::Database;
use crate::model::Run;

/// How many green runs are looked through for one that did not skip the failed step.
const LOOK_BACK: usize = 20;

impl Store {
    /// The last run of the same job on main that passed the step which failed in `red`.
    pub async fn last_green_run(&self, repo: u64, red: &Run) -> Result<Option<Run>> {
        let sql = format!(
            "SELECT * FROM runs
             WHERE repo = $1 AND builder = $2 AND watched = 1 AND {IS_GREEN} AND started_at < $3
             ORDER BY started_at DESC LIMIT {LOOK_BACK}"
        );
        let series = series_key(&red.source.builder(), red.line.as_deref());
        let runs: Vec<_> =
            self.reader.all(sql, &[&repo, &series, &red.started_at], read_run).await?;
        Ok(runs.into_iter().find(|run| run.got_through(red.steps.failed.as_slice())))
    }
}
