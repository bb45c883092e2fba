//! Finds which of a builder's runs lie around a failure: those from the green run before it to the green run after.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;

use super::bulk::{Found, Statement, Wanted};
use super::history::Around;
use super::runs::{IS_GREEN, builder_key};
use super::{id, ms};
use crate::clock::from_millis;
use crate::model::RunId;

/// A builder's runs that began from one time to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stretch {
    builder: i64,
    from: i64,
    to: i64,
}

/// In order, with none that overlap.
pub(super) struct Stretches(Vec<Stretch>);

impl Stretches {
    /// How many begin no later than this run of a builder.
    pub fn begun_by(&self, builder: i64, started_at: i64) -> usize {
        self.0.partition_point(|stretch| (stretch.builder, stretch.from) <= (builder, started_at))
    }

    pub fn include(&self, builder: i64, started_at: i64) -> bool {
        let last = self.0[..self.begun_by(builder, started_at)].last();
        last.is_some_and(|stretch| stretch.builder == builder && started_at <= stretch.to)
    }

    pub fn builders(&self) -> impl Iterator<Item = i64> {
        self.0.iter().map(|stretch| stretch.builder)
    }

    /// What to select their runs from.
    pub fn runs(&self, statement: &mut Statement, repo: u64, until: Timestamp) -> Result<String> {
        let rows = self.0.iter().map(|it| [it.builder, it.from, it.to]);
        let wanted = statement.table(["builder", "first", "last"], rows)?;
        let [repo, until] = [id(repo), ms(until)].map(|it| statement.number(it));
        Ok(format!(
            "{wanted} wanted CROSS JOIN runs WHERE repo = {repo} AND runs.builder = wanted.builder AND watched = 1
             AND started_at BETWEEN first AND last AND ended_at <= {until}"
        ))
    }
}

/// The stretches around some failed runs of main, and around each moment that is asked about.
pub(super) struct WantedStretches(Wanted<GreensRow>);

/// When a run began, and its builder's nearest green runs.
#[derive(Deserialize)]
struct GreensRow {
    builder: i64,
    started_at: i64,
    green_before: Option<i64>,
    green_after: Option<i64>,
}

impl WantedStretches {
    pub fn select(
        statement: &mut Statement,
        repo: u64,
        failed: impl IntoIterator<Item = RunId>,
        around: &Around,
    ) -> Result<Self> {
        let [repo, until] = [id(repo), ms(around.until)].map(|it| statement.number(it));
        let failed = statement.numbers(failed.into_iter().map(|run| run.0))?;
        let moments = around.moments.iter().map(|(builder, at)| [builder_key(builder), ms(*at)]);
        let moments = statement.table(["builder", "started_at"], moments)?;
        let green = format!(
            "SELECT started_at FROM runs WHERE repo = {repo} AND builder = r.builder AND watched = 1
             AND {IS_GREEN} AND ended_at <= {until}"
        );
        let columns = format!(
            "builder, started_at, ({green} AND started_at < r.started_at ORDER BY started_at DESC LIMIT 1),
             ({green} AND started_at > r.started_at ORDER BY started_at LIMIT 1)"
        );
        let from = format!(
            "(SELECT builder, started_at FROM runs WHERE id IN {failed} AND watched = 1
              UNION ALL SELECT builder, started_at FROM {moments} moments) r"
        );
        Ok(Self(statement.select(&columns, &from)))
    }

    pub fn read(self, found: &Found, around: &Around) -> Result<Stretches> {
        let stretch = |row: GreensRow| Stretch {
            builder: row.builder,
            from: row.green_before.unwrap_or(ms(around.since).min(row.started_at)),
            to: ms(row.green_after.map_or(Timestamp::MAX, |green| from_millis(green) + around.tail)),
        };
        let mut stretches = Vec::from_iter(found.rows(self.0)?.into_iter().map(stretch));
        stretches.sort();
        stretches.dedup_by(|next, kept| {
            let overlaps = next.builder == kept.builder && next.from <= kept.to;
            if overlaps {
                kept.to = kept.to.max(next.to);
            }
            overlaps
        });
        Ok(Stretches(stretches))
    }
}
