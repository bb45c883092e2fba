//! Finds the recent verdicts that a new issue or sighting may change, and asks for their review.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::bulk::insert_all;
use super::jobs::enqueue;
use super::{Job, Priority, Store, Task, Tx, id, ms};
use crate::clock::days;
use crate::verdict::keys::Key;

/// How long a reply stays open to hindsight, and how many replies one piece of news can reach.
pub(super) const RECENT: SignedDuration = days(7);
const PER_EVENT: usize = 20;

impl Store {
    /// Replaces the keys under which news could change a pull request's verdict. `at` is the time of its last report.
    pub async fn save_doubts(
        &self,
        repo: u64,
        pull: u64,
        keys: &BTreeSet<Key>,
        at: Timestamp,
        decided: bool,
    ) -> Result<()> {
        let mut tx = self.begin().await?;
        let clear = sqlx::query("DELETE FROM doubts WHERE repo = $1 AND pull = $2");
        clear.bind(id(repo)).bind(id(pull)).execute(&mut *tx).await?;
        let rows = Vec::from_iter(keys.iter().map(|key| [id(repo), key.0, id(pull), ms(at), i64::from(decided)]));
        insert_all(&mut tx, "doubts (repo, key, pull, at, decided)", &rows).await?;
        Ok(tx.commit().await?)
    }

    /// There is news under these keys, from the issue or pull request `source`. Undecided and newer replies go first.
    pub(super) async fn stir(&self, tx: &mut Tx, repo: u64, source: u64, keys: &BTreeSet<Key>) -> Result<()> {
        let now = self.clock.now();
        let any = sqlx::query("SELECT pull FROM doubts WHERE repo = $1 LIMIT 1").bind(id(repo));
        if keys.is_empty() || any.fetch_optional(&mut **tx).await?.is_none() {
            return Ok(());
        }
        let mut doubts = BTreeSet::new();
        for key in keys {
            let query = sqlx::query_as::<_, (i64, i64, i64)>(
                "SELECT decided, -at, pull FROM doubts WHERE repo = $1 AND key = $2 AND pull <> $3 AND at >= $4
                 ORDER BY decided, at DESC, pull LIMIT $5",
            );
            let query = query.bind(id(repo)).bind(key.0).bind(id(source)).bind(ms(now - RECENT)).bind(PER_EVENT as i64);
            doubts.extend(query.fetch_all(&mut **tx).await?);
        }
        // In the order of their numbers, so that two replicas lock the rows in the same order.
        for pull in BTreeSet::from_iter(doubts.into_iter().take(PER_EVENT).map(|(_, _, pull)| pull)) {
            enqueue(tx, &Job::new(Task::Review { repo, number: pull.cast_unsigned() }, Priority::Hindsight, now))
                .await?;
        }
        Ok(())
    }

    /// There is news about a pull request that others may cite.
    pub(super) async fn stir_by_pull(&self, tx: &mut Tx, repo: u64, pull: u64) -> Result<()> {
        let sql =
            "SELECT key FROM reports JOIN failure_keys ON report = reports.id WHERE reports.repo = $1 AND pull = $2";
        let keys: Vec<i64> = sqlx::query_scalar(sql).bind(id(repo)).bind(id(pull)).fetch_all(&mut **tx).await?;
        self.stir(tx, repo, pull, &keys.into_iter().map(Key).collect()).await
    }
}
