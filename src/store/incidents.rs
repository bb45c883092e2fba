//! Incidents as they were last worked out, for the pages and for seeing what has changed.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::sql::{Columns, json};
use super::statement::Database;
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
        let sql =
            "SELECT summary FROM incidents WHERE repo = $1 AND cause = $2 AND last_seen >= $3";
        summaries(&self.reader.rows(sql, &[&repo, &cause, &since]).await?)
    }

    pub async fn causes_of(&self, repo: u64, incident: IncidentId) -> Result<BTreeSet<Key>> {
        let sql = "SELECT cause FROM incidents WHERE repo = $1 AND id = $2";
        self.reader.all(sql, &[&repo, &incident], |row| Ok(Key(row.try_get("cause")?))).await
    }

    /// The issues that track any part of an incident.
    pub async fn issues_of(&self, repo: u64, incident: IncidentId) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT issue FROM incidents
                   WHERE repo = $1 AND id = $2 AND issue IS NOT NULL";
        self.reader.all(sql, &[&repo, &incident], |row| row.id("issue")).await
    }

    /// The causes of the incidents whose best tracker is this issue.
    pub async fn causes_tracked_in(&self, repo: u64, issue: u64) -> Result<BTreeSet<Key>> {
        let sql = "SELECT cause FROM incidents WHERE repo = $1 AND issue = $2";
        self.reader.all(sql, &[&repo, &issue], |row| Ok(Key(row.try_get("cause")?))).await
    }

    /// Replaces what each cause shows of its incidents since then.
    pub async fn save_incidents(
        &self,
        repo: u64,
        since: Timestamp,
        changes: &[IncidentChange<'_>],
    ) -> Result<()> {
        let clear = "DELETE FROM incidents WHERE repo = $1 AND cause = $2 AND last_seen >= $3";
        let insert = "INSERT INTO incidents (repo, id, cause, last_seen, summary, issue,
                          is_shared, words)
                      VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
                      ON CONFLICT (repo, id, cause) DO UPDATE
                      SET last_seen = $4, summary = $5, issue = $6, is_shared = $7, words = $8";
        let redirect = "INSERT INTO moved_incidents (repo, id, moved_to) VALUES ($1, $2, $3)
                        ON CONFLICT (repo, id) DO UPDATE SET moved_to = $3";
        let mut tx = self.begin().await?;
        for IncidentChange { cause, parts, moved } in changes {
            tx.run(clear, &[&repo, cause, &since]).await?;
            for part @ Summary { id, last_seen, issue, .. } in *parts {
                let (summary, is_shared, words) = (json(part)?, part.is_shared(), part.words());
                tx.run(insert, &[&repo, id, cause, last_seen, &summary, issue, &is_shared, &words])
                    .await?;
            }
            for (from, to) in moved {
                tx.run(redirect, &[&repo, from, to]).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    /// The incidents that were seen since then, in the order of their ids.
    pub async fn incidents(&self, repo: u64, since: Timestamp) -> Result<Vec<Summary>> {
        let sql =
            "SELECT summary FROM incidents WHERE repo = $1 AND last_seen >= $2 ORDER BY id, cause";
        summaries(&self.reader.rows(sql, &[&repo, &since]).await?)
    }

    /// The incident with this id, or the one that it turned out to be.
    pub async fn incident(&self, repo: u64, mut incident: IncidentId) -> Result<Option<Summary>> {
        let parts = "SELECT summary FROM incidents WHERE repo = $1 AND id = $2 ORDER BY cause";
        let redirect = "SELECT moved_to FROM moved_incidents WHERE repo = $1 AND id = $2";
        // An incident can move there and back, so the walk is bounded.
        for _ in 0..8 {
            let found = summaries(&self.reader.rows(parts, &[&repo, &incident]).await?)?.pop();
            if found.is_some() {
                return Ok(found);
            }
            let moved = self.reader.rows(redirect, &[&repo, &incident]).await?;
            let Some(row) = moved.first() else { break };
            incident = IncidentId(row.try_get("moved_to")?);
        }
        Ok(None)
    }
}
