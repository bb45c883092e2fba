//! Incidents as they were last worked out, for the pages and for seeing what has changed.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::sql::{Columns, id, json, ms, text};
use crate::incident::IncidentId;
use crate::incident::keys::Key;
use crate::incident::summary::Summary;

/// What one cause now shows of its incidents.
pub struct IncidentChange<'a> {
    pub cause: Key,
    pub parts: &'a [Summary],
    /// Each incident that is gone, with the one that it turned out to be.
    pub moved: Vec<(IncidentId, IncidentId)>,
}

pub(super) fn summaries(rows: &[AnyRow]) -> Result<Vec<Summary>> {
    let mut whole: BTreeMap<IncidentId, Summary> = BTreeMap::new();
    for row in rows {
        let Some(part) = row.json::<Option<Summary>>("summary")? else { continue };
        match whole.entry(part.id) {
            Entry::Vacant(first) => drop(first.insert(part)),
            Entry::Occupied(known) => known.into_mut().merge(part),
        }
    }
    Ok(whole.into_values().collect())
}

impl Store {
    /// What one cause showed of each of its incidents that was seen since then.
    pub async fn incidents_of(
        &self,
        repo: u64,
        cause: Key,
        since: Timestamp,
    ) -> Result<Vec<Summary>> {
        let query = sqlx::query(
            "SELECT summary FROM incidents WHERE repo = $1 AND cause = $2 AND last_seen >= $3",
        );
        summaries(
            &query.bind(id(repo)).bind(cause.0).bind(ms(since)).fetch_all(&self.reader).await?,
        )
    }

    pub async fn causes_of(&self, repo: u64, incident: IncidentId) -> Result<BTreeSet<Key>> {
        let query = sqlx::query_scalar("SELECT cause FROM incidents WHERE repo = $1 AND id = $2");
        Ok(query
            .bind(id(repo))
            .bind(incident.0)
            .fetch_all(&self.reader)
            .await?
            .into_iter()
            .map(Key)
            .collect())
    }

    /// The issues that track any part of an incident.
    pub async fn issues_of(&self, repo: u64, incident: IncidentId) -> Result<Vec<u64>> {
        let query = sqlx::query(
            "SELECT DISTINCT issue FROM incidents WHERE repo = $1 AND id = $2 AND issue IS NOT NULL",
        );
        query
            .bind(id(repo))
            .bind(incident.0)
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(|row| row.id("issue"))
            .collect()
    }

    /// The causes of the incidents whose best tracker is this issue.
    pub async fn causes_tracked_in(&self, repo: u64, issue: u64) -> Result<BTreeSet<Key>> {
        let query =
            sqlx::query_scalar("SELECT cause FROM incidents WHERE repo = $1 AND issue = $2");
        Ok(query
            .bind(id(repo))
            .bind(id(issue))
            .fetch_all(&self.reader)
            .await?
            .into_iter()
            .map(Key)
            .collect())
    }

    /// Replaces what each cause shows of its incidents since then.
    pub async fn save_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        changes: &[IncidentChange<'_>],
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        for IncidentChange { cause, parts, moved } in changes {
            let clear = sqlx::query(
                "DELETE FROM incidents WHERE repo = $1 AND cause = $2 AND last_seen >= $3",
            );
            clear.bind(id(repo)).bind(cause.0).bind(ms(since)).execute(&mut *tx).await?;
            for part in *parts {
                let insert = sqlx::query(
                    "INSERT INTO incidents (repo, id, cause, last_seen, summary, issue, is_shared, words)
                     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                     ON CONFLICT (repo, id, cause) DO UPDATE
                     SET last_seen = $4, summary = $5, issue = $6, is_shared = $7, words = $8",
                );
                let insert =
                    insert.bind(id(repo)).bind(part.id.0).bind(cause.0).bind(ms(part.last_seen));
                let insert = insert
                    .bind(json(part)?)
                    .bind(part.issue.map(id))
                    .bind(i64::from(part.is_shared()));
                insert.bind(text(&part.words())).execute(&mut *tx).await?;
            }
            for (from, to) in moved {
                let insert = sqlx::query(
                    "INSERT INTO moved_incidents (repo, id, moved_to) VALUES ($1, $2, $3)
                     ON CONFLICT (repo, id) DO UPDATE SET moved_to = $3",
                );
                insert.bind(id(repo)).bind(from.0).bind(to.0).execute(&mut *tx).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    /// The incidents that were seen since then, in the order of their ids.
    pub async fn incidents(&self, repo: u64, since: Timestamp) -> Result<Vec<Summary>> {
        let query = sqlx::query(
            "SELECT summary FROM incidents WHERE repo = $1 AND last_seen >= $2 ORDER BY id, cause",
        );
        summaries(&query.bind(id(repo)).bind(ms(since)).fetch_all(&self.reader).await?)
    }

    /// The incident with this id, or the one that it turned out to be.
    pub async fn incident(&self, repo: u64, mut incident: IncidentId) -> Result<Option<Summary>> {
        // An incident can move there and back, so the walk is bounded.
        for _ in 0..8 {
            let query = sqlx::query(
                "SELECT summary FROM incidents WHERE repo = $1 AND id = $2 ORDER BY cause",
            );
            if let Some(found) =
                summaries(&query.bind(id(repo)).bind(incident.0).fetch_all(&self.reader).await?)?
                    .pop()
            {
                return Ok(Some(found));
            }
            let query =
                sqlx::query("SELECT moved_to FROM moved_incidents WHERE repo = $1 AND id = $2");
            let Some(row) =
                query.bind(id(repo)).bind(incident.0).fetch_optional(&self.reader).await?
            else {
                break;
            };
            incident = IncidentId(row.try_get("moved_to")?);
        }
        Ok(None)
    }
}
