//! What failed in each run, and the keys under which that is found again.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use sqlx::Row;

use super::bulk::{Found, Statement, Wanted};
use super::run_row::read_run;
use super::{Columns, Store, Tx, from_json, id, json, ms};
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
        for sql in [
            "DELETE FROM blips WHERE run = $1",
            "DELETE FROM occurrence_keys WHERE run = $1",
            "DELETE FROM occurrences WHERE run = $1",
        ] {
            sqlx::query(sql).bind(run.id.0).execute(&mut **tx).await?;
        }
        let mut key_rows = Vec::new();
        for (Occurrence { failure, passed_on_retry, .. }, position) in
            occurrences.iter().zip(0i64..)
        {
            let (cause, retried) = (keys::cause(failure).0, i64::from(*passed_on_retry));
            let insert = sqlx::query(
                "INSERT INTO occurrences (run, position, cause, retried, rules, failure) VALUES ($1, $2, $3, $4, $5, $6)",
            );
            let insert =
                insert.bind(run.id.0).bind(position).bind(cause).bind(retried).bind(keys::VERSION);
            insert.bind(json(failure)?).execute(&mut **tx).await?;

            let outline = json(&outline(failure))?;
            let outline_id = fingerprint(&[&format!("{cause} {retried}"), &outline]);
            let insert = sqlx::query(
                "INSERT INTO outlines (repo, id, cause, retried, outline, stored_at) VALUES ($1, $2, $3, $4, $5, $6)
                 ON CONFLICT (repo, id) DO UPDATE SET stored_at = $6 WHERE outlines.stored_at < $6",
            );
            let insert =
                insert.bind(id(repo)).bind(outline_id).bind(cause).bind(retried).bind(outline);
            insert.bind(self.now()).execute(&mut **tx).await?;

            let keys = keys::of_failure(failure)
                .into_iter()
                .chain(keys::of_trackers(&run.source, failure));
            key_rows
                .extend(keys.map(|key| [id(repo), key.0, outline_id, ms(run.ended_at), run.id.0]));
        }
        self.insert_all(tx, "occurrence_keys", ["repo", "key", "outline", "at", "run"], key_rows)
            .await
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
        let mut statement = self.statement();
        let [repo, since] = [id(repo), ms(since)].map(|it| statement.number(it));
        let in_keys = statement.in_numbers(keys.iter().map(|key| key.0))?;
        let outlines = format!(
            "SELECT outline FROM occurrence_keys WHERE repo = {repo} AND key {in_keys} AND at >= {since}"
        );
        let sql = format!(
            "SELECT cause FROM outlines WHERE repo = {repo} AND id {}",
            statement.in_query(&outlines)
        );
        let query = statement.into_query(sql);
        query
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(|row| Ok(Key(row.try_get("cause")?)))
            .collect()
    }

    /// Gives some occurrences that older rules indexed their present keys. Returns whether more may be left.
    pub(super) async fn rebuild_occurrence_keys(&self) -> Result<bool> {
        let query = sqlx::query(
            "SELECT DISTINCT run, repo FROM occurrences JOIN runs ON runs.id = run WHERE rules < $1 LIMIT 200",
        );
        let rows = query.bind(keys::VERSION).fetch_all(&self.reader).await?;
        for row in &rows {
            if let Some(stored) = self.run(RunId(row.try_get("run")?)).await? {
                self.save_run(row.id("repo")?, &stored.run, Some(&stored.occurrences)).await?;
            }
        }
        Ok(!rows.is_empty())
    }
}

/// The occurrences under some keys in a span of time, with outlines for failures. It adds the table `failed`, which
/// has their runs.
pub(super) struct WantedOutlines(Wanted<OutlineRow>);

#[derive(Deserialize)]
struct OutlineRow {
    id: i64,
    retried: i64,
    outline: String,
    runs: String,
}

impl WantedOutlines {
    pub fn select(
        statement: &mut Statement,
        repo: u64,
        keys: &BTreeSet<Key>,
        (since, until): (Timestamp, Timestamp),
    ) -> Result<Self> {
        let [repo, since, until] = [id(repo), ms(since), ms(until)].map(|it| statement.number(it));
        let in_keys = statement.in_numbers(keys.iter().map(|key| key.0))?;
        // A row costs far more than a number in a list, and a break has many victims.
        let found = format!(
            "SELECT outline, '[' || string_agg(CAST(run AS TEXT), ',') || ']' AS runs FROM occurrence_keys
             WHERE repo = {repo} AND key {in_keys} AND at BETWEEN {since} AND {until} GROUP BY key, outline"
        );
        statement.with("found", &found);
        // Tests that fail together have the same list.
        let failed = format!(
            "SELECT DISTINCT CAST(value AS BIGINT) AS run FROM (SELECT DISTINCT runs FROM found) lists CROSS JOIN {}",
            statement.elements("lists.runs")
        );
        statement.with("failed", &failed);
        let from = format!("found CROSS JOIN outlines WHERE repo = {repo} AND id = found.outline");
        Ok(Self(statement.select("id, retried, outlines.outline, runs", &from)))
    }

    /// Those of the runs that `is_wanted`. Those that are alike come together, and share one outline.
    pub fn read(
        self,
        found: &Found,
        is_wanted: impl Fn(&RunId) -> bool,
    ) -> Result<Vec<Occurrence>> {
        let distinct: BTreeMap<_, _> =
            found.rows(self.0)?.into_iter().map(|row| (row.id, row)).collect();
        let (mut occurrences, mut lists) = (Vec::new(), HashMap::new());
        for row in distinct.into_values() {
            let runs = match lists.entry(row.runs) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let mut runs: Vec<RunId> = from_json(Some(new.key()), "runs")?;
                    runs.retain(&is_wanted);
                    new.insert(runs)
                }
            };
            let failure: Arc<Failure> = Arc::new(from_json(Some(&row.outline), "outline")?);
            let occurrence = |&run| Occurrence {
                run,
                failure: failure.clone(),
                passed_on_retry: row.retried != 0,
            };
            occurrences.extend(runs.iter().map(occurrence));
        }
        Ok(occurrences)
    }
}
