//! Counts each builder's runs of main by the day, so that a flake's rate does not take a month of rows.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::bulk::{Found, Statement, Wanted};
use super::runs::builder_key;
use super::{Tx, id, ms};
use crate::clock::from_millis;
use crate::model::RunCount;
use crate::model::windows::RATE_SPAN;

const DAY_MS: i64 = 86_400_000;

fn start_of_day(time: Timestamp) -> i64 {
    ms(time) / DAY_MS * DAY_MS
}

/// Counts anew the days of this span.
pub(super) async fn recount(
    tx: &mut Tx,
    repo: u64,
    builder: &str,
    from: Timestamp,
    to: Timestamp,
) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO daily_runs (repo, builder, day, runs)
         SELECT $1, $2, started_at / $3 * $3, COUNT(NULLIF(result, 0)) FROM runs
         WHERE repo = $1 AND builder = $2 AND watched = 1 AND started_at >= $4 AND started_at < $5 GROUP BY 3
         ON CONFLICT (repo, builder, day) DO UPDATE SET runs = excluded.runs",
    );
    let query = query.bind(id(repo)).bind(builder_key(builder)).bind(DAY_MS);
    query.bind(start_of_day(from)).bind(start_of_day(to) + DAY_MS).execute(&mut **tx).await?;
    Ok(())
}

/// Some builders' runs up to a moment, from the day on which [`RATE_SPAN`] begins.
pub(super) struct WantedCounts {
    /// Each builder with its runs of the whole days, and of the rest.
    rows: Wanted<(i64, usize, usize)>,
    from: Timestamp,
    to: Timestamp,
}

impl WantedCounts {
    /// `builders` is a query with the column `builder`.
    pub fn select(statement: &mut Statement, repo: u64, builders: &str, to: Timestamp) -> Self {
        let from = from_millis(start_of_day(to - RATE_SPAN));
        // Runs of the day before may not have ended by then, so that day is counted run by run too.
        let [repo, first_day, day_before, end] =
            [id(repo), ms(from), start_of_day(to) - DAY_MS, ms(to)].map(|it| statement.number(it));
        let columns = format!(
            "builder,
             (SELECT COALESCE(SUM(runs), 0) FROM daily_runs WHERE repo = {repo} AND builder = wanted.builder
                  AND day >= {first_day} AND day < {day_before}),
             (SELECT COUNT(*) FROM runs WHERE repo = {repo} AND builder = wanted.builder AND watched = 1
                  AND started_at BETWEEN {day_before} AND {end} AND ended_at <= {end} AND result <> 0)"
        );
        Self { rows: statement.select(&columns, &format!("({builders}) wanted")), from, to }
    }

    /// By the builder's key.
    pub fn read(self, found: &Found) -> Result<HashMap<i64, RunCount>> {
        let Self { rows, from, to } = self;
        let count = |(builder, of_whole_days, since)| {
            (builder, RunCount { runs: of_whole_days + since, from, to })
        };
        Ok(found.rows(rows)?.into_iter().map(count).collect())
    }
}
