//! How a run lies in its row.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::from_json;
use crate::clock::from_millis;
use crate::model::{JobLink, LogState, Reported, Run, RunId, RunResult, Source, Steps, Tree};

/// In the order of their stored numbers, which must not change.
pub const RESULTS: [RunResult; 3] = [RunResult::Void, RunResult::Passed, RunResult::Failed];
pub const LOG_STATES: [LogState; 6] = [
    LogState::NotAsked,
    LogState::Pending,
    LogState::Unavailable,
    LogState::Read,
    LogState::Cut,
    LogState::Gone,
];

pub fn number_of<T: PartialEq>(all: &[T], value: &T) -> i64 {
    all.iter().position(|known| known == value).unwrap_or(0) as i64
}

/// What no query looks at.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub source: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<JobLink>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported: Option<Reported>,
    pub steps: Steps,
}

/// The columns that make a [`Run`].
#[derive(Deserialize)]
pub struct RunRow {
    pub id: i64,
    on_main: i64,
    pull: Option<i64>,
    started_at: i64,
    ended_at: i64,
    result: i64,
    log: i64,
    main_commit: Option<String>,
    head: Option<String>,
    detail: String,
}

impl RunRow {
    pub const COLUMNS: &str =
        "id, on_main, pull, started_at, ended_at, result, log, main_commit, head, detail";

    pub fn into_run(self) -> Result<Run> {
        let Detail { source, job, worker, base_at, reported, steps } =
            from_json(Some(&self.detail), "detail")?;
        Ok(Run {
            id: RunId(self.id),
            tree: match self.on_main {
                0 => Tree::Pull { head: self.head, base: self.main_commit, base_at },
                _ => Tree::Main { commit: self.main_commit },
            },
            pull: self.pull.map(i64::cast_unsigned),
            started_at: from_millis(self.started_at),
            ended_at: from_millis(self.ended_at),
            result: RESULTS.get(self.result as usize).copied().unwrap_or_default(),
            log: LOG_STATES.get(self.log as usize).copied().unwrap_or_default(),
            source,
            job,
            worker,
            reported,
            steps,
        })
    }
}

pub fn read_run(row: &AnyRow) -> Result<Run> {
    let row = RunRow {
        id: row.try_get("id")?,
        on_main: row.try_get("on_main")?,
        pull: row.try_get("pull")?,
        started_at: row.try_get("started_at")?,
        ended_at: row.try_get("ended_at")?,
        result: row.try_get("result")?,
        log: row.try_get("log")?,
        main_commit: row.try_get("main_commit")?,
        head: row.try_get("head")?,
        detail: row.try_get("detail")?,
    };
    row.into_run()
}
