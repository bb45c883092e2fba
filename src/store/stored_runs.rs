//! Reads runs together with all that failed in them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::{Any, Executor};

use super::bulk::{Found, Statement, Wanted};
use super::run_row::RunRow;
use super::runs::builder_key;
use super::{Store, from_json, id, ms};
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
        Ok(self.runs(&[run]).await?.pop())
    }

    pub async fn runs(&self, runs: &[RunId]) -> Result<Vec<StoredRun>> {
        self.runs_from(&self.reader, runs).await
    }

    pub(super) async fn runs_from(
        &self,
        connection: impl Executor<'_, Database = Any>,
        runs: &[RunId],
    ) -> Result<Vec<StoredRun>> {
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let mut statement = self.statement();
        let ids = statement.numbers(runs.iter().map(|run| run.0))?;
        let runs = WantedRuns::select(&mut statement, &format!("runs WHERE id IN {ids}"));
        runs.read(&statement.fetch(connection).await?)
    }

    /// A builder's last runs of main that began before then, newest first.
    pub async fn runs_before(&self, repo: u64, builder: &str, time: Timestamp, limit: u32) -> Result<Vec<StoredRun>> {
        let mut statement = self.statement();
        let [repo, builder, time] = [id(repo), builder_key(builder), ms(time)].map(|it| statement.number(it));
        let last = format!(
            "(SELECT * FROM runs WHERE repo = {repo} AND builder = {builder} AND watched = 1 AND started_at < {time}
              AND result <> 0 ORDER BY started_at DESC LIMIT {limit}) last_runs"
        );
        let runs = WantedRuns::select(&mut statement, &last);
        let mut runs = runs.read(&statement.fetch(&self.reader).await?)?;
        runs.sort_by_key(|stored| std::cmp::Reverse(stored.run.started_at));
        Ok(runs)
    }
}

pub(super) struct WantedRuns {
    runs: Wanted<RunRow>,
    occurrences: Wanted<OccurrenceRow>,
}

#[derive(Deserialize)]
struct OccurrenceRow {
    run: RunId,
    position: i64,
    retried: i64,
    failure: String,
}

impl WantedRuns {
    /// `from` gives rows of `runs`.
    pub fn select(statement: &mut Statement, from: &str) -> Self {
        let occurrences = format!("occurrences WHERE run IN (SELECT id FROM {from})");
        Self {
            runs: statement.select(RunRow::COLUMNS, from),
            occurrences: statement.select("run, position, retried, failure", &occurrences),
        }
    }

    /// In the order in which they ended.
    pub fn read(self, found: &Found) -> Result<Vec<StoredRun>> {
        let stored =
            |row: RunRow| Ok(StoredRun { stored_at: row.stored_at(), run: row.into_run()?, occurrences: Vec::new() });
        let mut runs = found.rows(self.runs)?.into_iter().map(stored).collect::<Result<Vec<_>>>()?;
        runs.sort_by_key(|stored| {
            (stored.run.ended_at, stored.run.job.map(|job| job.id), stored.run.comment(), stored.stored_at)
        });
        let may_have_failures = runs.iter_mut().filter(|it| it.run.failed() || it.run.log.was_read());
        let mut by_id: HashMap<_, _> = may_have_failures.map(|stored| (stored.run.id, stored)).collect();
        let mut rows = found.rows(self.occurrences)?;
        rows.sort_by_key(|row| row.position);
        for OccurrenceRow { run, retried, failure, .. } in rows {
            if let Some(stored) = by_id.get_mut(&run) {
                let failure = Arc::new(from_json(Some(&failure), "failure")?);
                stored.occurrences.push(Occurrence { run, failure, passed_on_retry: retried != 0 });
            }
        }
        Ok(runs)
    }
}
