//! What failed in each run, and the keys under which that is found again.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::run_row::read_run;
use super::sql::{Columns, Tx, id, insert_all, json, list, ms, query_with_lists};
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
        for sql in
            ["DELETE FROM occurrence_keys WHERE run = $1", "DELETE FROM occurrences WHERE run = $1"]
        {
            sqlx::query(sql).bind(run.id.0).execute(&mut **tx).await?;
        }
        for (Occurrence { failure, passed_on_retry, .. }, position) in
            occurrences.iter().zip(0i64..)
        {
            let insert = sqlx::query(
                "INSERT INTO occurrences (run, position, cause, retried, rules, failure)
                 VALUES ($1, $2, $3, $4, $5, $6)",
            );
            let insert = insert.bind(run.id.0).bind(position).bind(keys::cause(failure).0);
            let insert = insert.bind(i64::from(*passed_on_retry)).bind(keys::VERSION);
            insert.bind(json(failure)?).execute(&mut **tx).await?;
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
            let insert = sqlx::query(
                "INSERT INTO outlines (repo, id, cause, retried, outline, stored_at)
                 VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (repo, id) DO UPDATE SET stored_at = $6 WHERE outlines.stored_at < $6",
            );
            let insert =
                insert.bind(id(repo)).bind(outline_id).bind(cause).bind(retried).bind(outline);
            insert.bind(self.now()).execute(&mut **tx).await?;

            let keys = keys::of_failure(failure)
                .into_iter()
                .chain(keys::of_trackers(&run.source, failure));
            key_rows.extend(keys.map(|key| [id(repo), key.0, outline_id, ms(at), run.id.0]));
        }
        insert_all(tx, "occurrence_keys (repo, key, outline, at, run)", &key_rows).await
    }

    /// One occurrence of a cause, whole: the latest. It stands for all of them.
    pub async fn example_of(&self, repo: u64, cause: Key) -> Result<Option<(Run, Failure)>> {
        let query = sqlx::query(
            "SELECT runs.*, failure FROM runs JOIN occurrences ON run = runs.id WHERE cause = $2 AND runs.id = (
                 SELECT run FROM (SELECT outline, MAX(at) AS at FROM occurrence_keys
                                  WHERE repo = $1 AND key = $2 GROUP BY outline) latest
                 CROSS JOIN outlines CROSS JOIN occurrence_keys k
                 WHERE outlines.repo = $1 AND outlines.id = latest.outline AND cause = $2
                       AND k.repo = $1 AND key = $2 AND k.outline = latest.outline AND k.at = latest.at
                       AND EXISTS (SELECT 1 FROM occurrences o WHERE o.run = k.run AND o.cause = $2)
                 ORDER BY k.at DESC, run DESC LIMIT 1)
             ORDER BY position DESC LIMIT 1",
        );
        let row = query.bind(id(repo)).bind(cause.0).fetch_optional(&self.reader).await?;
        row.map(|row| Ok((read_run(&row)?, row.json("failure")?))).transpose()
    }

    /// The causes that have had an occurrence under one of these keys since then.
    pub async fn causes_under(
        &self,
        repo: u64,
        keys: &BTreeSet<Key>,
        since: Timestamp,
    ) -> Result<BTreeSet<Key>> {
        let query = query_with_lists(format!(
            "SELECT cause FROM (
                 SELECT DISTINCT outline FROM occurrence_keys
                 WHERE repo = $1 AND key IN ({}) AND at >= $2) found
             CROSS JOIN outlines WHERE repo = $1 AND id = found.outline",
            list(keys.iter().map(|key| key.0))
        ));
        let rows = query.bind(id(repo)).bind(ms(since)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok(Key(row.try_get("cause")?))).collect()
    }
}

pub async fn failures_in(tx: &mut Tx, run: RunId) -> Result<Vec<Failure>> {
    let query = sqlx::query("SELECT failure FROM occurrences WHERE run = $1 ORDER BY position");
    query.bind(run.0).fetch_all(&mut **tx).await?.iter().map(|row| row.json("failure")).collect()
}

pub async fn keys_of_run(tx: &mut Tx, run: RunId) -> Result<BTreeSet<Key>> {
    let query = sqlx::query_scalar("SELECT key FROM occurrence_keys WHERE run = $1");
    Ok(query.bind(run.0).fetch_all(&mut **tx).await?.into_iter().map(Key).collect())
}
