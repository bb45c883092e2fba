//! Leaves out most victims of a widespread failure, so that each costs the same to judge.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::sql::{Columns, Tx, list, query_with_lists};
use crate::model::windows::NEAREST_PULLS;
use crate::model::{Recurrence, RunId};

/// Of each failure's runs before a merge, keeps those of the pull requests in `own`, and of the
/// [`NEAREST_PULLS`] others on either side of `at`.
pub async fn keep_nearest_pulls(
    tx: &mut Tx,
    failures: &mut [Recurrence],
    own: &BTreeSet<u64>,
    at: Timestamp,
) -> Result<()> {
    let widespread = failures.iter().filter(|it| it.runs.len() > NEAREST_PULLS);
    let ids = BTreeSet::from_iter(widespread.flat_map(|it| &it.runs).map(|run| run.0));
    if ids.is_empty() {
        return Ok(());
    }
    let query = query_with_lists(format!(
        "SELECT id, pull, ended_at FROM runs WHERE id IN ({}) AND on_main = 0 AND pull IS NOT NULL",
        list(ids.into_iter())
    ));
    let mut others = HashMap::new();
    for row in query.fetch_all(&mut **tx).await? {
        let (pull, age) = (row.id("pull")?, at.duration_since(row.time("ended_at")?));
        if !own.contains(&pull) {
            others.insert(
                RunId(sqlx::Row::try_get(&row, "id")?),
                (age.abs(), age.is_negative(), pull),
            );
        }
    }
    for Recurrence { runs, .. } in failures {
        let mut nearest = Vec::from_iter(runs.iter().filter_map(|run| others.get(run)));
        nearest.sort_unstable();
        let (mut before, mut after) = (HashSet::new(), HashSet::new());
        for &(_, is_after, pull) in nearest {
            let side = if is_after { &mut after } else { &mut before };
            if side.len() < NEAREST_PULLS {
                side.insert(pull);
            }
        }
        let is_near = |pull| before.contains(pull) || after.contains(pull);
        runs.retain(|run| others.get(run).is_none_or(|(.., pull)| is_near(pull)));
    }
    Ok(())
}
