//! How a run lies in its row.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::sql::{Columns, Tx};
use super::statement::Database;
use crate::model::{
    Event, JobLink, LogState, Reported, Role, Run, RunId, RunResult, Source, Steps, Tree,
};
use crate::text::fingerprint;

/// A run that passed, and whose log is not still to be read.
pub const IS_GREEN: &str = "result = 1 AND log NOT IN (1, 2)";

/// What the column `builder` holds for a run of main. Each branch has a series of runs of its own.
pub fn series_key(builder: &str, line: Option<&str>) -> i64 {
    line.map_or(builder_key(builder), |line| fingerprint(&[builder, line]))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn builder_key(builder: &str) -> i64 {
    fingerprint(&[builder])
}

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
    #[serde(skip_serializing_if = "is_default")]
    pub role: Role,
    #[serde(skip_serializing_if = "is_default")]
    pub event: Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued_on: Option<String>,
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

pub fn read_run(row: &AnyRow) -> Result<Run> {
    let Detail { source, role, event, queued_on, job, worker, base_at, reported, steps } =
        row.json("detail")?;
    let commit = row.try_get("main_commit")?;
    Ok(Run {
        id: RunId(row.try_get("id")?),
        tree: match row.flag("on_main")? {
            true => Tree::Main { commit },
            false => Tree::Pull { head: row.try_get("head")?, base: commit, base_at },
        },
        pull: row.maybe_id("pull")?,
        started_at: row.time("started_at")?,
        ended_at: row.time("ended_at")?,
        result: RESULTS.get(row.id("result")? as usize).copied().unwrap_or_default(),
        log: LOG_STATES.get(row.id("log")? as usize).copied().unwrap_or_default(),
        commented: row.json("commented")?,
        source,
        job,
        worker,
        reported,
        role,
        event,
        queued_on,
        line: row.try_get("line")?,
        steps: Steps { skipped: row.json("skipped")?, ..steps },
    })
}

pub async fn stored_run(tx: &mut Tx, run: RunId) -> Result<Option<Run>> {
    tx.first("SELECT * FROM runs WHERE id = $1", &[&run], read_run).await
}
