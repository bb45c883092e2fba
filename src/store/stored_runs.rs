//! Reads runs together with all that failed in them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use super::bulk::Statement;
use super::run_row::RunRow;
use super::runs::builder_key;
use super::{Store, from_json, id, ms};
use crate::clock::from_millis;
use crate::model::{Occurrence, Run, RunId};

/// A run with all that failed in it.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub run: Run,
    pub stored_at: Timestamp,
    pub occurrences: Vec<Occurrence>,
}

/// A run with one of its occurrences, or with none if it has none.
#[derive(Deserialize)]
struct OccurrenceRow {
    run: RunRow,
    stored_at: i64,
    position: Option<i64>,
    retried: Option<i64>,
    failure: Option<String>,
}

impl Store {
    pub async fn run(&self, run: RunId) -> Result<Option<StoredRun>> {
        Ok(self.runs_by_id([run]).await?.pop())
    }

    /// In the order in which they ended.
    pub(super) async fn runs_by_id(
        &self,
        runs: impl IntoIterator<Item = RunId>,
    ) -> Result<Vec<StoredRun>> {
        let mut statement = self.statement();
        let in_ids = statement.in_numbers(runs.into_iter().map(|run| run.0))?;
        self.with_occurrences(statement, &format!("SELECT * FROM runs WHERE id {in_ids}")).await
    }

    /// A builder's last runs of main that began before then, newest first.
    pub async fn runs_before(
        &self,
        repo: u64,
        builder: &str,
        time: Timestamp,
        limit: u32,
    ) -> Result<Vec<StoredRun>> {
        let mut statement = self.statement();
        let [repo, builder, time] =
            [id(repo), builder_key(builder), ms(time)].map(|it| statement.number(it));
        let last = format!(
            "SELECT * FROM runs WHERE repo = {repo} AND builder = {builder} AND watched = 1 AND started_at < {time}
             AND result <> 0 ORDER BY started_at DESC LIMIT {limit}"
        );
        let mut runs = self.with_occurrences(statement, &last).await?;
        runs.sort_by_key(|stored| std::cmp::Reverse(stored.run.started_at));
        Ok(runs)
    }

    /// `runs` is a query. The rows are taken one by one, since whole failures can be many megabytes together.
    async fn with_occurrences(&self, statement: Statement, runs: &str) -> Result<Vec<StoredRun>> {
        let columns =
            format!("{}, stored_at, position, retried, failure", statement.array(RunRow::COLUMNS));
        let from = format!("({runs}) wanted LEFT JOIN occurrences ON run = wanted.id");
        let mut by_id = BTreeMap::new();
        let add = |row: OccurrenceRow| {
            let (run, _, occurrences) = match by_id.entry(row.run.id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert((row.run.into_run()?, from_millis(row.stored_at), BTreeMap::new()))
                }
            };
            if let Some(position) = row.position.filter(|_| run.failed() || run.log.was_read()) {
                let failure = Arc::new(from_json(row.failure.as_deref(), "failure")?);
                let passed_on_retry = row.retried.is_some_and(|retried| retried != 0);
                occurrences.insert(position, Occurrence { run: run.id, failure, passed_on_retry });
            }
            Ok(())
        };
        statement.for_each_row(self, &columns, &from, add).await?;
        let mut runs = Vec::new();
        for (run, stored_at, occurrences) in by_id.into_values() {
            runs.push(StoredRun {
                run,
                stored_at,
                occurrences: occurrences.into_values().collect(),
            });
        }
        runs.sort_by_key(|it| {
            (it.run.ended_at, it.run.job.map(|job| job.id), it.run.comment(), it.stored_at)
        });
        Ok(runs)
    }
}
