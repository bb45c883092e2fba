//! Builders and jobs as the pages show them. Each query follows an index, over one builder's runs
//! of a few weeks at most.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::run_row::{builder_key, read_run};
use super::sql::{Columns, list};
use super::statement::{Database, Fixed, Param};
use crate::incident::IncidentId;
use crate::model::Run;

/// No list holds more builders than this.
const BUILDERS: i64 = 2000;

/// Some of a builder's runs of main.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub runs: usize,
    pub failed: usize,
    /// When the earliest of them began.
    pub first: Option<Timestamp>,
}

/// A builder's failed runs of main since its last pass.
pub struct RedStreak {
    pub since: Timestamp,
    pub runs: usize,
    /// The latest of them whose log was read.
    pub last_read: Option<Run>,
}

/// The condition that a row of `runs` had a failure of one of these incidents, where `$1` is the
/// repository. Only a run that failed or whose log was read has any.
pub(super) fn had_incident(incidents: &[IncidentId]) -> String {
    format!(
        "(result = 2 OR log IN (3, 4)) AND EXISTS (
             SELECT 1 FROM occurrences o WHERE o.run = runs.id AND o.cause IN (
                 SELECT cause FROM incidents i WHERE i.repo = $1 AND i.id IN ({})))",
        list(incidents.iter().map(|incident| incident.0))
    )
}

impl Store {
    /// Each builder's latest run of each branch that is watched.
    pub async fn latest_main_runs(&self, repo: u64) -> Result<Vec<Run>> {
        self.latest_of_each(repo, "watched = 1", "AND result <> 0 ORDER BY started_at").await
    }

    /// Each builder's latest failed run that a pull request was shown.
    pub async fn latest_alarm_runs(&self, repo: u64) -> Result<Vec<Run>> {
        self.latest_of_each(repo, "result = 2 AND watched = 0", "ORDER BY ended_at").await
    }

    /// Skips through a partial index from one builder to the next, and so reads no other runs.
    async fn latest_of_each(&self, repo: u64, indexed: &str, order: &str) -> Result<Vec<Run>> {
        let sql = Fixed(format!(
            "WITH RECURSIVE builders (name, place) AS (
                 SELECT MIN(builder), 1 FROM runs WHERE repo = $1 AND {indexed}
                 UNION ALL
                 SELECT (SELECT MIN(builder) FROM runs WHERE repo = $1 AND {indexed} AND builder > name),
                        place + 1
                 FROM builders WHERE name IS NOT NULL AND place < $2)
             SELECT latest.* FROM builders CROSS JOIN runs latest WHERE latest.id = (
                 SELECT id FROM runs WHERE repo = $1 AND builder = name AND {indexed} {order} DESC LIMIT 1)"
        ));
        self.reader.all(sql, &[&repo, &BUILDERS], read_run).await
    }

    /// Whether it has run on main, or failed on a pull request.
    pub async fn knows_builder(&self, repo: u64, builder: &str) -> Result<bool> {
        let sql = "SELECT id FROM repos WHERE id = $1 AND (
                 EXISTS (SELECT 1 FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1) OR
                 EXISTS (SELECT 1 FROM runs WHERE repo = $1 AND builder = $2 AND result = 2 AND watched = 0))";
        self.reader.exists(sql, &[&repo, &builder_key(builder)]).await
    }

    /// The failures that lead up to a builder's run of main that failed.
    pub async fn red_streak(&self, repo: u64, last: &Run) -> Result<RedStreak> {
        const STREAK: &str = "
            FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND result = 2
            AND started_at <= $3 AND started_at >= COALESCE((
                SELECT started_at FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1
                AND result = 1 AND started_at < $3 ORDER BY started_at DESC LIMIT 1), 0)";
        let params: &[&dyn Param] =
            &[&repo, &builder_key(&last.source.builder()), &last.started_at];
        let count = Fixed(format!("SELECT MIN(ended_at) AS since, COUNT(*) AS failed {STREAK}"));
        let count = self.reader.one(count, params).await?;
        let read =
            Fixed(format!("SELECT * {STREAK} AND log IN (3, 4) ORDER BY started_at DESC LIMIT 1"));
        Ok(RedStreak {
            since: count.maybe_time("since")?.unwrap_or(last.ended_at),
            runs: count.id("failed")? as usize,
            last_read: self.reader.first(read, params, read_run).await?,
        })
    }

    /// A builder's runs of main in each of some equal spans that end at `until`, oldest first. With
    /// `incidents`, only their failures count as failed.
    pub async fn tallies(
        &self,
        repo: u64,
        builder: &str,
        until: Timestamp,
        (spans, length): (usize, SignedDuration),
        incidents: Option<&[IncidentId]>,
    ) -> Result<Vec<Tally>> {
        let failed = incidents.map_or("result = 2".into(), had_incident);
        let sql = format!(
            "SELECT ($3 - started_at) / $5 AS age, COUNT(*) AS runs, MIN(started_at) AS earliest,
                    COUNT(CASE WHEN {failed} THEN 1 END) AS failed
             FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND result <> 0
             AND started_at <= $3 AND started_at > $4 GROUP BY 1"
        );
        let (since, length) = (until - length * spans as i32, length.as_millis() as i64);
        let params: &[&dyn Param] = &[&repo, &builder_key(builder), &until, &since, &length];
        let mut tallies = vec![Tally::default(); spans];
        for row in self.reader.rows(sql, params).await? {
            if let Some(tally) = tallies.iter_mut().rev().nth(row.id("age")? as usize) {
                *tally = Tally {
                    runs: row.id("runs")? as usize,
                    failed: row.id("failed")? as usize,
                    first: row.maybe_time("earliest")?,
                };
            }
        }
        Ok(tallies)
    }

    /// A builder's latest runs of main that began in a span and had one of these incidents'
    /// failures.
    pub async fn runs_with(
        &self,
        repo: u64,
        builder: &str,
        (after, until): (Timestamp, Timestamp),
        incidents: &[IncidentId],
        limit: u32,
    ) -> Result<Vec<Run>> {
        let sql = format!(
            "SELECT * FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND result <> 0
             AND started_at > $3 AND started_at <= $4 AND {} ORDER BY started_at DESC LIMIT $5",
            had_incident(incidents)
        );
        self.reader
            .all(sql, &[&repo, &builder_key(builder), &after, &until, &limit], read_run)
            .await
    }

    /// Some of the incidents that a run's failures can belong to. The caller checks when each
    /// began.
    pub async fn incidents_in(&self, repo: u64, run: &Run, limit: u32) -> Result<Vec<IncidentId>> {
        let sql = "SELECT i.id FROM occurrences o CROSS JOIN incidents i
             WHERE o.run = $2 AND o.retried = 0 AND i.repo = $1 AND i.cause = o.cause AND i.last_seen >= $3
             GROUP BY i.id ORDER BY MIN(i.last_seen), i.id LIMIT $4";
        let read = |row: &AnyRow| Ok(IncidentId(row.try_get("id")?));
        self.reader.all(sql, &[&repo, &run.id, &run.ended_at, &limit], read).await
    }
}
