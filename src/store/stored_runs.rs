//! Reads runs together with all that failed in them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use sqlx::{Any, Executor, Row};

use super::bulk::Statement;
use super::run_row::read_run;
use super::runs::builder_key;
use super::{Columns, Store, id, ms};
use crate::model::{Occurrence, Run, RunId};

/// A run with all that failed in it.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: Run,
    pub stored_at: Timestamp,
    pub occurrences: Vec<Occurrence>,
}

impl Store {
    pub async fn run(&self, run: RunId) -> Result<Option<StoredRun>> {
        Ok(self.runs_by_id(&self.reader, [run]).await?.pop())
    }

    /// In the order in which they ended.
    pub(super) async fn runs_by_id(
        &self,
        connection: impl Executor<'_, Database = Any>,
        runs: impl IntoIterator<Item = RunId>,
    ) -> Result<Vec<StoredRun>> {
        let mut statement = self.statement();
        let in_ids = statement.in_numbers(runs.into_iter().map(|run| run.0))?;
        with_occurrences(connection, statement, &format!("SELECT * FROM runs WHERE id {in_ids}")).await
    }

    /// A builder's last runs of main that began before then, newest first.
    pub async fn runs_before(&self, repo: u64, builder: &str, time: Timestamp, limit: u32) -> Result<Vec<StoredRun>> {
        let mut statement = self.statement();
        let [repo, builder, time] = [id(repo), builder_key(builder), ms(time)].map(|it| statement.number(it));
        let last = format!(
            "SELECT * FROM runs WHERE repo = {repo} AND builder = {builder} AND watched = 1 AND started_at < {time}
             AND result <> 0 ORDER BY started_at DESC LIMIT {limit}"
        );
        let mut runs = with_occurrences(&self.reader, statement, &last).await?;
        runs.sort_by_key(|stored| std::cmp::Reverse(stored.run.started_at));
        Ok(runs)
    }
}

/// `runs` is a query. The rows are taken one by one, since whole failures can be many megabytes together.
async fn with_occurrences(
    connection: impl Executor<'_, Database = Any>,
    statement: Statement,
    runs: &str,
) -> Result<Vec<StoredRun>> {
    let query = statement.into_query(format!(
        "SELECT wanted.*, position, retried, failure FROM ({runs}) wanted LEFT JOIN occurrences ON run = wanted.id"
    ));
    let (mut rows, mut by_id) = (query.fetch(connection), BTreeMap::new());
    while let Some(row) = rows.try_next().await? {
        let (run, _, occurrences) = match by_id.entry(row.id("id")?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert((read_run(&row)?, row.time("stored_at")?, BTreeMap::new())),
        };
        let position: Option<i64> = row.try_get("position")?;
        if let Some(position) = position.filter(|_| run.failed() || run.log.was_read()) {
            let (failure, passed_on_retry) = (Arc::new(row.json("failure")?), row.flag("retried")?);
            occurrences.insert(position, Occurrence { run: run.id, failure, passed_on_retry });
        }
    }
    let mut runs = Vec::new();
    for (run, stored_at, occurrences) in by_id.into_values() {
        runs.push(StoredRun { run, stored_at, occurrences: occurrences.into_values().collect() });
    }
    runs.sort_by_key(|it| (it.run.ended_at, it.run.job.map(|job| job.id), it.run.comment(), it.stored_at));
    Ok(runs)
}
