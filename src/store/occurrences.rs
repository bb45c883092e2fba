//! What failed in each run, and the keys under which that is found again.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::run_row::read_run;
use super::sql::{Columns, Tx, id, insert_all, json, list, ms};
use super::statement::Database;
use crate::incident::keys::{self, Key};
use crate::incident::likeness::outline;
use crate::model::{Failure, Occurrence, Run, RunId};
use crate::text::fingerprint;

impl Store {
    /// Replaces what had failed in a run.
    pub(super) async fn write_occurrences(
        &self,
        tx: &mut Tx,
        repo: u64,
        run: &Run,
        occurrences: &[Occurrence],
    ) -> Result<()> {
        tx.run("DELETE FROM occurrence_keys WHERE run = $1", &[&run.id]).await?;
        tx.run("DELETE FROM occurrences WHERE run = $1", &[&run.id]).await?;
        for (Occurrence { failure, passed_on_retry, .. }, position) in
            occurrences.iter().zip(0i64..)
        {
            let sql = "INSERT INTO occurrences (run, position, cause, retried, rules, failure)
                 VALUES ($1, $2, $3, $4, $5, $6)";
            let (cause, failure) = (keys::cause(failure), json(failure)?);
            tx.run(sql, &[&run.id, &position, &cause, passed_on_retry, &keys::VERSION, &failure])
                .await?;
        }
        self.index_occurrences(tx, repo, run, run.ended_at, occurrences).await
    }

    /// Makes a history find a run under the keys of these failures.
    pub(super) async fn index_occurrences(
        &self,
        tx: &mut Tx,
        repo: u64,
        run: &Run,
        at: Timestamp,
        occurrences: &[Occurrence],
    ) -> Result<()> {
        let mut key_rows = Vec::new();
        for Occurrence { failure, passed_on_retry, .. } in occurrences {
            let (cause, retried) = (keys::cause(failure).0, i64::from(*passed_on_retry));
            let outline = json(&outline(failure))?;
            let outline_id = fingerprint(&[&format!("{cause} {retried}"), &outline]);
            let sql = "INSERT INTO outlines (repo, id, cause, retried, outline, stored_at)
                 VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (repo, id) DO UPDATE SET stored_at = $6 WHERE outlines.stored_at < $6";
            tx.run(sql, &[&repo, &outline_id, &cause, &retried, &outline, &self.now()]).await?;

            let keys = keys::of_failure(failure)
                .into_iter()
                .chain(keys::of_trackers(&run.source, failure));
            key_rows.extend(keys.map(|key| [id(repo), key.0, outline_id, ms(at), run.id.0]));
        }
        insert_all(tx, "occurrence_keys (repo, key, outline, at, run)", &key_rows).await
    }

    /// One occurrence of a cause, whole: the latest. It stands for all of them.
    pub async fn example_of(&self, repo: u64, cause: Key) -> Result<Option<(Run, Failure)>> {
        let sql = "SELECT runs.*, failure FROM runs JOIN occurrences ON run = runs.id WHERE cause = $2 AND runs.id = (
                 SELECT run FROM (SELECT outline, MAX(at) AS at FROM occurrence_keys
                                  WHERE repo = $1 AND key = $2 GROUP BY outline) latest
                 CROSS JOIN outlines CROSS JOIN occurrence_keys k
                 WHERE outlines.repo = $1 AND outlines.id = latest.outline AND cause = $2
                       AND k.repo = $1 AND key = $2 AND k.outline = latest.outline AND k.at = latest.at
                       AND EXISTS (SELECT 1 FROM occurrences o WHERE o.run = k.run AND o.cause = $2)
                 ORDER BY k.at DESC, run DESC LIMIT 1)
             ORDER BY position DESC LIMIT 1";
        self.reader
            .first(sql, &[&repo, &cause], |row| Ok((read_run(row)?, row.json("failure")?)))
            .await
    }

    /// The causes that have had an occurrence under one of these keys since then.
    pub async fn causes_under(
        &self,
        repo: u64,
        keys: &BTreeSet<Key>,
        since: Timestamp,
    ) -> Result<BTreeSet<Key>> {
        let sql = format!(
            "SELECT cause FROM (
                 SELECT DISTINCT outline FROM occurrence_keys
                 WHERE repo = $1 AND key IN ({}) AND at >= $2) found
             CROSS JOIN outlines WHERE repo = $1 AND id = found.outline",
            list(keys.iter().map(|key| key.0))
        );
        self.reader.all(sql, &[&repo, &since], |row| Ok(Key(row.try_get("cause")?))).await
    }
}

pub async fn failures_in(tx: &mut Tx, run: RunId) -> Result<Vec<Failure>> {
    let sql = "SELECT failure FROM occurrences WHERE run = $1 ORDER BY position";
    tx.all(sql, &[&run], |row| row.json("failure")).await
}

pub async fn keys_of_run(tx: &mut Tx, run: RunId) -> Result<BTreeSet<Key>> {
    let sql = "SELECT key FROM occurrence_keys WHERE run = $1";
    tx.all(sql, &[&run], |row| Ok(Key(row.try_get("key")?))).await
}
