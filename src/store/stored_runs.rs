//! Reads runs together with all that failed in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::run_row::{read_run, series_key};
use super::sql::{Columns, Query, Tx, list, query_with_lists};
use super::statement::Sql;
use crate::model::{Occurrence, Run, RunId};

/// A run with all that failed in it.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: Run,
    pub stored_at: Timestamp,
    pub occurrences: Vec<Occurrence>,
    /// For a CI comment, the build or job that it is tied to.
    pub tied_to: Option<RunId>,
}

impl Store {
    pub async fn run(&self, run: RunId) -> Result<Option<StoredRun>> {
        let query = "SELECT * FROM runs WHERE id = $1".with(&[&run]);
        Ok(with_occurrences(&mut self.begin_read().await?, query).await?.pop())
    }

    /// A builder's last runs of a line that began before then, newest first.
    pub async fn runs_before(
        &self,
        repo: u64,
        (builder, line): (&str, Option<&str>),
        time: Timestamp,
        limit: u32,
    ) -> Result<Vec<StoredRun>> {
        let sql = "SELECT * FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1
                   AND started_at < $3 AND result <> 0 ORDER BY started_at DESC LIMIT $4";
        let query = sql.with(&[&repo, &series_key(builder, line), &time, &limit]);
        let mut runs = with_occurrences(&mut self.begin_read().await?, query).await?;
        runs.sort_by_key(|stored| Reverse(stored.run.started_at));
        Ok(runs)
    }
}

/// The runs that a query selects, in the order in which they ended.
pub async fn with_occurrences(tx: &mut Tx, runs: Query<'_>) -> Result<Vec<StoredRun>> {
    let mut by_id = BTreeMap::new();
    for row in runs.fetch_all(&mut **tx).await? {
        let (run, is_tied) = (read_run(&row)?, row.flag("is_tied")?);
        let tied_to = row.try_get::<Option<i64>, _>("tells_of")?.filter(|_| is_tied).map(RunId);
        let stored_at = row.time("stored_at")?;
        by_id.insert(run.id, StoredRun { run, stored_at, occurrences: Vec::new(), tied_to });
    }
    let all = by_id.values().map(|stored| &stored.run);
    let ids = Vec::from_iter(all.filter(|it| it.failed() || it.log.was_read()).map(|it| it.id.0));
    if !ids.is_empty() {
        let query = query_with_lists(format!(
            "SELECT run, retried, failure FROM occurrences WHERE run IN ({})
             ORDER BY run, position",
            list(ids)
        ));
        // Whole failures can be many megabytes together, so the rows are taken one by one.
        let mut rows = query.fetch(&mut **tx);
        while let Some(row) = rows.try_next().await? {
            let (run, failure) = (RunId(row.try_get("run")?), row.json("failure")?);
            let occurrence = Occurrence { run, failure, passed_on_retry: row.flag("retried")? };
            by_id.entry(run).and_modify(|stored| stored.occurrences.push(occurrence));
        }
    }
    let mut runs = Vec::from_iter(by_id.into_values());
    runs.sort_by_key(|it| {
        (it.run.ended_at, it.run.job.map(|job| job.id), it.run.comment(), it.stored_at)
    });
    Ok(runs)
}
