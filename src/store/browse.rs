//! What the pages look through. Each query follows an index and has a limit, so none grows with what is stored.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use sqlx::any::AnyRow;

use super::Store;
use super::run_row::{builder_key, read_run};
use super::sql::{Columns, Query, id, ms, text};
use crate::incident::IncidentId;
use crate::incident::summary::Summary;
use crate::model::Run;

/// A run of main, placed on the branch.
pub struct MainRun {
    pub run: Run,
    /// When its commit landed, or when it began if that is not known.
    pub position: Timestamp,
    /// It had a failure of the incident that was asked about.
    pub has_incident: bool,
}

/// `ids` is a query, whose first parameter is the repository.
fn summaries_of(ids: &'static str) -> Query<'static> {
    sqlx::query(AssertSqlSafe(format!(
        "SELECT summary FROM ({ids}) wanted CROSS JOIN incidents
         WHERE repo = $1 AND incidents.id = wanted.id ORDER BY wanted.id, cause"
    )))
}

impl Store {
    /// The latest incidents since then: those that are [shared](Summary::is_shared), or the others.
    pub async fn latest_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        shared: bool,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        let query = summaries_of(
            "SELECT id FROM incidents WHERE repo = $1 AND is_shared = $3 AND last_seen >= $2
             GROUP BY id ORDER BY MAX(last_seen) DESC LIMIT $4",
        );
        let query =
            query.bind(id(repo)).bind(ms(since)).bind(i64::from(shared)).bind(i64::from(limit));
        super::incidents::summaries(&query.fetch_all(&self.reader).await?)
    }

    /// The latest incidents since then whose [words](Summary::words) hold this text.
    pub async fn find_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        wanted: &str,
        limit: u32,
    ) -> Result<Vec<Summary>> {
        let query = summaries_of(
            "SELECT id FROM incidents WHERE repo = $1 AND last_seen >= $2 AND words LIKE $3 ESCAPE '!'
             GROUP BY id ORDER BY MAX(is_shared) DESC, MAX(last_seen) DESC LIMIT $4",
        );
        let literal =
            text(&wanted.to_lowercase()).replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let query = query
            .bind(id(repo))
            .bind(ms(since))
            .bind(format!("%{literal}%"))
            .bind(i64::from(limit));
        super::incidents::summaries(&query.fetch_all(&self.reader).await?)
    }

    /// A builder's last runs of main that had begun by then, oldest first.
    pub async fn main_runs(
        &self,
        repo: u64,
        builder: &str,
        until: Timestamp,
        limit: u32,
        incident: Option<IncidentId>,
    ) -> Result<Vec<MainRun>> {
        let query = sqlx::query(
            "SELECT runs.*,
                    COALESCE((SELECT at FROM commits WHERE repo = $1 AND sha = main_commit), started_at) AS place,
                    (SELECT COUNT(*) FROM occurrences o WHERE o.run = runs.id AND EXISTS (
                         SELECT 1 FROM incidents i WHERE i.repo = $1 AND i.id = $5 AND i.cause = o.cause)) AS hits
             FROM runs WHERE repo = $1 AND builder = $2 AND watched = 1 AND started_at <= $3 AND result <> 0
             ORDER BY started_at DESC LIMIT $4",
        );
        let query =
            query.bind(id(repo)).bind(builder_key(builder)).bind(ms(until)).bind(i64::from(limit));
        let rows =
            query.bind(incident.map_or(-1, |incident| incident.0)).fetch_all(&self.reader).await?;
        let read = |row: &AnyRow| {
            Ok(MainRun {
                run: read_run(row)?,
                position: row.time("place")?,
                has_incident: row.flag("hits")?,
            })
        };
        rows.iter().rev().map(read).collect()
    }

    /// The latest failed runs that pull requests were shown, of one builder or of all: each one's pull request and time.
    pub async fn latest_alarms(
        &self,
        repo: u64,
        builder: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(u64, Timestamp)>> {
        let of_builder = builder.map(|name| format!("AND builder = {}", builder_key(name)));
        let query = sqlx::query(AssertSqlSafe(format!(
            "SELECT pull, ended_at FROM runs WHERE repo = $1 {} AND result = 2 AND watched = 0
             AND pull IS NOT NULL ORDER BY ended_at DESC LIMIT $2",
            of_builder.unwrap_or_default()
        )));
        let query = query.bind(id(repo)).bind(i64::from(limit));
        let read = |row: &AnyRow| Ok((row.id("pull")?, row.time("ended_at")?));
        query.fetch_all(&self.reader).await?.iter().map(read).collect()
    }
}
