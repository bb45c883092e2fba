//! The index of failures, and the look-up of a bounded set of sightings by key.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::bulk::{insert_all, once, unions};
use super::{Columns, Store, StoredReport, Tested, Tx, id, json, ms, text};
use crate::report::{Failure, FailureSet, Outcome, Report};
use crate::text::head;
use crate::verdict::keys::{self, Key};
use crate::verdict::{Log, Pull, Sighting};

/// For each key, this many sightings before a report and as many after it.
const NEAREST: i64 = 24;
/// Of a failure's output, what a sighting keeps.
const OUTPUT_BYTES: usize = 2000;

impl Store {
    /// Other pull requests' failures under these keys: the nearest to `at`, and none after `until`.
    /// A report counts once its files are read, since they may show that it is no witness.
    pub async fn sightings(
        &self,
        repo: u64,
        pull: u64,
        wanted: &BTreeSet<Key>,
        at: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<Sighting>> {
        let (repo, at, until) = (id(repo), ms(at.min(until)), ms(until));
        let nearest = |Key(key): Key| {
            let under = format!("SELECT report, position FROM failure_keys WHERE repo = {repo} AND key = {key}");
            format!(
                "SELECT * FROM ({under} AND at <= {at} ORDER BY at DESC, report DESC, position DESC LIMIT {NEAREST}) earlier
                 UNION SELECT * FROM ({under} AND at > {at} AND at <= {until} ORDER BY at, report, position LIMIT {NEAREST}) later"
            )
        };
        let mut found: BTreeMap<i64, (Sighting, BTreeMap<i64, Failure>)> = BTreeMap::new();
        for nearest in unions(wanted, nearest) {
            let query = once(format!(
                "SELECT near.report, near.position, failure, reports.pull, comment, reports.at, reports.standing,
                        passed_on_rerun, source, tested, about, head, pushed_at, corrections, reverts.at AS reverted_at
                 FROM ({nearest}) near
                 JOIN failures ON failures.report = near.report AND failures.position = near.position
                 JOIN reports ON reports.id = near.report
                 LEFT JOIN pulls ON pulls.repo = {repo} AND pulls.number = reports.pull
                 LEFT JOIN reverts ON reverts.repo = {repo} AND reverts.pull = reports.pull
                 WHERE tested IS NOT NULL"
            ));
            for row in query.fetch_all(&self.reader).await? {
                if row.id("pull")? == pull {
                    continue;
                }
                let (_, failures) = match found.entry(row.try_get("report")?) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert((sighting(&row)?, BTreeMap::new())),
                };
                if let Entry::Vacant(new) = failures.entry(row.try_get("position")?) {
                    new.insert(row.json("failure")?);
                }
            }
        }
        let whole = |(mut sighting, failures): (Sighting, BTreeMap<_, _>)| {
            sighting.report.failures = failures.into_values().collect();
            sighting
        };
        let mut sightings: Vec<_> = found.into_values().map(whole).collect();
        sightings.sort_by_key(|sighting| (sighting.at, sighting.comment_id));
        Ok(sightings)
    }

    pub(super) async fn reindex(&self, tx: &mut Tx, repo: u64, report: &StoredReport) -> Result<()> {
        for sql in ["DELETE FROM failure_keys WHERE report = $1", "DELETE FROM failures WHERE report = $1"] {
            sqlx::query(sql).bind(report.id).execute(&mut **tx).await?;
        }
        self.index(tx, repo, report.id, report.pull, report.at, &report.report, report.followed.log.as_ref()).await
    }

    /// Stores a report's failures, and those that only its log shows, under their keys.
    #[expect(clippy::too_many_arguments)]
    pub(super) async fn index(
        &self,
        tx: &mut Tx,
        repo: u64,
        report_id: i64,
        pull: u64,
        at: Timestamp,
        report: &Report,
        log: Option<&Log>,
    ) -> Result<()> {
        let query =
            sqlx::query("SELECT about FROM pulls WHERE repo = $1 AND number = $2").bind(id(repo)).bind(id(pull));
        let about: Pull =
            query.fetch_optional(&mut **tx).await?.map(|row| row.json("about")).transpose()?.unwrap_or_default();
        let mut failures = FailureSet::default();
        failures.extend(report.failures.iter().cloned());
        if let Some(Log::Read(scan)) = log {
            failures.extend(scan.failures.iter().cloned());
        }
        let (mut all_keys, mut rows) = (BTreeSet::new(), Vec::new());
        for (mut failure, position) in failures.into_vec().into_iter().zip(0i64..) {
            let stored = BTreeSet::from_iter(keys::sighting_stored(&report.source, &failure, &about));
            failure.output.truncate(head(&failure.output, OUTPUT_BYTES).len());
            let insert = sqlx::query("INSERT INTO failures (report, position, label, failure) VALUES ($1, $2, $3, $4)");
            insert
                .bind(report_id)
                .bind(position)
                .bind(text(&failure.label()))
                .bind(json(&failure)?)
                .execute(&mut **tx)
                .await?;
            rows.extend(stored.iter().map(|key| [id(repo), key.0, ms(at), report_id, position]));
            all_keys.extend(stored);
        }
        insert_all(tx, "failure_keys (repo, key, at, report, position)", &rows).await?;
        self.stir(tx, repo, pull, &all_keys).await
    }
}

/// A sighting without its failures.
fn sighting(row: &AnyRow) -> Result<Sighting> {
    let report = Report { source: row.json("source")?, outcome: Outcome::Failed, ..Report::default() };
    let (at, passed_on_rerun) = (row.time("at")?, row.flag("passed_on_rerun")?);
    let tested: Tested = row.json("tested")?;
    let is_head = tested.head.is_some() && tested.head == row.try_get("head")?;
    let was_replaced = !row.flag("standing")? && !passed_on_rerun;
    let was_pushed = row.maybe_time("pushed_at")?.is_some_and(|pushed| pushed > at);
    let about = Pull {
        number: Some(row.id("pull")?),
        reverted_at: row.maybe_time("reverted_at")?,
        pushed_since: !report.source.after_merge() && (!is_head || was_replaced || was_pushed),
        ..row.json("about")?
    };
    Ok(Sighting {
        at: Some(at),
        pull_request: Arc::new(tested.of(about)),
        report,
        comment_id: Some(row.id("comment")?),
        passed_on_rerun,
        corrections: row.json("corrections")?,
    })
}
