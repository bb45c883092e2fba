//! Reads the pull requests that some runs were shown to, as each was tested and as it stood at some
//! time.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::heads::ChangedFiles;
use super::run_row::{Detail, IS_GREEN};
use super::sql::{Columns, Tx, list};
use super::statement::Database;
use crate::model::{Correction, Pull, RunId, TestedPull};

/// By run. A pull request whose files are not read is left out.
pub async fn tested_pulls(
    tx: &mut Tx,
    repo: u64,
    runs: &[RunId],
    until: Timestamp,
) -> Result<HashMap<RunId, Arc<TestedPull>>> {
    // Many builders report on one commit. Grouping them reads its files once.
    let sql = format!(
        "WITH shown AS (
             SELECT id, pull, on_main, head, detail,
                    (SELECT COUNT(*) FROM heads later
                     WHERE later.repo = $1 AND later.pull = runs.pull AND later.sha <> runs.head
                           AND later.pushed_at > runs.started_at
                           AND later.pushed_at <= $2) AS pushes,
                    (SELECT MIN(COALESCE(again.skipped, '')) FROM runs again
                     WHERE again.repo = $1 AND again.pull = runs.pull AND runs.on_main = 0
                           AND again.head = runs.head AND again.builder = runs.builder
                           AND again.workflow_run = runs.workflow_run AND {IS_GREEN}
                           AND again.ended_at > runs.ended_at AND again.ended_at <= $2) AS skipped
             FROM runs WHERE id IN ({})
         ), tested AS (
             SELECT pull, on_main, head, pushes, skipped,
                    CASE WHEN skipped <> '' THEN detail END AS failed_run,
                    string_agg(CAST(id AS TEXT), ',') AS runs
             FROM shown GROUP BY 1, 2, 3, 4, 5, 6
         )
         SELECT tested.*, about, pulls.head AS last_head, corrections, files,
                (SELECT at FROM reverts WHERE repo = $1 AND pull = tested.pull) AS reverted_at
         FROM tested CROSS JOIN pulls CROSS JOIN heads
         WHERE pulls.repo = $1 AND pulls.number = tested.pull
               AND heads.repo = $1 AND heads.pull = tested.pull AND files IS NOT NULL
               AND heads.sha = CASE WHEN on_main = 1 THEN pulls.head ELSE tested.head END",
        list(runs.iter().map(|run| run.0))
    );
    let mut by_run = HashMap::new();
    for row in tx.rows(sql, &[&repo, &until]).await? {
        let tested = Arc::new(read_tested(&row, until)?);
        by_run.extend(row.numbers("runs")?.into_iter().map(|run| (RunId(run), tested.clone())));
    }
    Ok(by_run)
}

fn read_tested(row: &AnyRow, until: Timestamp) -> Result<TestedPull> {
    let (number, reverted_at) = (row.maybe_id("pull")?, row.maybe_time("reverted_at")?);
    let about = Pull { number, reverted_at, ..row.json("about")? }.rewound_to(until);
    // Only a run or an event dates a push. A merge shows that it had happened by then.
    let head: Option<String> = row.try_get("head")?;
    let is_not_the_last = head != row.try_get("last_head")?;
    let is_known_to_be_replaced =
        is_not_the_last && (until == Timestamp::MAX || about.merged_at.is_some());
    let pushed_since = !row.flag("on_main")? && (row.flag("pushes")? || is_known_to_be_replaced);
    let mut corrections: Vec<Correction> = row.json("corrections")?;
    corrections.retain(|correction| correction.at.is_none_or(|at| at <= until));
    Ok(TestedPull {
        pull: row.json::<ChangedFiles>("files")?.of(Pull { pushed_since, ..about }),
        passed_on_rerun: passed_on_rerun(row)?,
        corrections,
    })
}

/// `skipped` is NULL without a green re-run. One that skipped the failed step shows nothing.
fn passed_on_rerun(row: &AnyRow) -> Result<bool> {
    let Some(Detail { steps, .. }) = row.json("failed_run")? else {
        return Ok(row.try_get::<Option<String>, _>("skipped")?.is_some());
    };
    let skipped: Vec<String> = row.json("skipped")?;
    Ok(steps.failed.is_none_or(|step| !skipped.contains(&step)))
}
