//! Reads the pull requests that some runs were shown to, as each was tested and as it stood at some time.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use super::bulk::{Found, Statement, Wanted};
use super::heads::ChangedFiles;
use super::runs::IS_GREEN;
use super::{from_json, id, ms};
use crate::clock::from_millis;
use crate::model::{Correction, Pull, RunId, TestedPull};

const COLUMNS: &str = "runs, tested.pull, on_main, tested.head, pushes, passes, about, pulls.head, corrections, files, reverts.at";

/// The [`COLUMNS`] that some runs of one commit share.
#[derive(Deserialize)]
struct TestedRow {
    runs: String,
    pull: i64,
    on_main: i64,
    head: Option<String>,
    /// Of other commits, since the runs began.
    pushes: i64,
    /// Of the same job on the same commit, since the runs ended.
    passes: i64,
    about: String,
    last_head: Option<String>,
    corrections: Option<String>,
    files: String,
    reverted_at: Option<i64>,
}

pub(super) struct WantedTested {
    rows: Wanted<TestedRow>,
    until: Timestamp,
}

impl WantedTested {
    /// `runs` names a table with rows of `runs`.
    pub fn select(statement: &mut Statement, repo: u64, runs: &str, until: Timestamp) -> Self {
        let from = tables(&statement.number(id(repo)), runs, &statement.number(ms(until)));
        Self { rows: statement.select(COLUMNS, &from), until }
    }

    /// By run. A pull request whose files are not read is left out.
    pub fn read(self, found: &Found) -> Result<HashMap<RunId, Arc<TestedPull>>> {
        let mut by_run = HashMap::default();
        for row in found.rows(self.rows)? {
            let runs: Vec<RunId> = from_json(Some(&row.runs), "runs")?;
            let tested = Arc::new(row.into_tested(self.until)?);
            by_run.extend(runs.into_iter().map(|run| (run, tested.clone())));
        }
        Ok(by_run)
    }
}

/// Many builders report on one commit, and its files are read once for all of them.
fn tables(repo: &str, runs: &str, until: &str) -> String {
    format!(
        "(SELECT pull, on_main, head, pushes, passes, '[' || string_agg(CAST(id AS TEXT), ',') || ']' AS runs
          FROM (SELECT id, pull, on_main, head,
                    (SELECT COUNT(*) FROM heads later WHERE later.repo = {repo} AND later.pull = r.pull
                         AND later.sha <> r.head AND later.pushed_at > r.started_at
                         AND later.pushed_at <= {until}) AS pushes,
                    (SELECT COUNT(*) FROM runs again WHERE again.repo = {repo} AND again.pull = r.pull
                         AND r.on_main = 0 AND again.head = r.head AND again.builder = r.builder
                         AND again.workflow_run = r.workflow_run AND {IS_GREEN}
                         AND again.ended_at > r.ended_at AND again.ended_at <= {until}) AS passes
                FROM {runs} r) each_run
          GROUP BY pull, on_main, head, pushes, passes) tested
         CROSS JOIN pulls CROSS JOIN heads
         LEFT JOIN reverts ON reverts.repo = {repo} AND reverts.pull = tested.pull
         WHERE pulls.repo = {repo} AND pulls.number = tested.pull AND heads.repo = {repo} AND heads.pull = tested.pull
             AND heads.sha = CASE WHEN on_main = 1 THEN pulls.head ELSE tested.head END AND files IS NOT NULL"
    )
}

impl TestedRow {
    fn into_tested(self, until: Timestamp) -> Result<TestedPull> {
        let (number, reverted_at) =
            (Some(self.pull.cast_unsigned()), self.reverted_at.map(from_millis));
        let about = Pull { number, reverted_at, ..from_json(Some(&self.about), "about")? }
            .rewound_to(until);
        // Only a run or an event dates a push. A merge shows that it had happened by then.
        let is_not_the_last = self.head != self.last_head;
        let is_known_to_be_replaced =
            is_not_the_last && (until == Timestamp::MAX || about.merged_at.is_some());
        let pushed_since = self.on_main == 0 && (self.pushes > 0 || is_known_to_be_replaced);
        let mut corrections: Vec<Correction> =
            from_json(self.corrections.as_deref(), "corrections")?;
        corrections.retain(|correction| correction.at.is_none_or(|at| at <= until));
        let files: ChangedFiles = from_json(Some(&self.files), "files")?;
        Ok(TestedPull {
            pull: files.of(Pull { pushed_since, ..about }),
            passed_on_rerun: self.passes > 0,
            corrections,
        })
    }
}
