//! What watching CI keeps between two looks, and the load that all replicas together put on Buildbot.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::heads::note_head;
use super::news::Topic;
use super::sql::{Columns, id, insert_all, list, ms, query_with_lists};
use crate::clock::hours;

/// The answer to asking for a request to Buildbot.
pub enum Turn {
    /// Make it at this time.
    At(Timestamp),
    /// Ask again then.
    NotBefore(Timestamp),
}

/// How a request may be made.
pub struct Allowance {
    pub interval: SignedDuration,
    /// It may book a turn behind others. Without, it gets one only while nobody else waits.
    pub may_queue: bool,
    pub bytes_an_hour: i64,
}

/// An attempt at a run of Actions whose jobs have been stored.
pub struct TakenIn<'a> {
    pub run: u64,
    /// Absent while it is under way.
    pub attempt: Option<u32>,
    /// Its pull request, that one's head, and when the run was created.
    pub head: Option<(u64, &'a str, Timestamp)>,
}

impl Store {
    pub async fn take_buildbot_turn(&self, allowance: &Allowance) -> Result<Turn> {
        let (now, mut tx) = (self.clock.now(), self.begin().await?);
        // The update locks the row, so replicas take turns.
        let lock = sqlx::query(
            "UPDATE buildbot_load SET bytes = CASE WHEN hour_began_at <= $2 THEN 0 ELSE bytes END,
                                      hour_began_at = CASE WHEN hour_began_at <= $2 THEN $1 ELSE hour_began_at END
             RETURNING next_request_at, hour_began_at, bytes",
        );
        let row = lock.bind(ms(now)).bind(ms(now - hours(1))).fetch_one(&mut *tx).await?;
        let free_at = row.time("next_request_at")?;
        if row.id("bytes")? >= allowance.bytes_an_hour.cast_unsigned() {
            return Ok(Turn::NotBefore(row.time("hour_began_at")? + hours(1)));
        }
        if free_at > now && !allowance.may_queue {
            return Ok(Turn::NotBefore(free_at));
        }
        let book = sqlx::query("UPDATE buildbot_load SET next_request_at = $1");
        book.bind(ms(free_at.max(now) + allowance.interval)).execute(&mut *tx).await?;
        tx.commit().await?;
        Ok(Turn::At(free_at.max(now)))
    }

    pub async fn count_buildbot_bytes(&self, bytes: usize) -> Result<()> {
        sqlx::query("UPDATE buildbot_load SET bytes = bytes + $1")
            .bind(bytes as i64)
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn running_builds(&self, repo: u64) -> Result<Vec<u64>> {
        let query =
            sqlx::query("SELECT id FROM running_builds WHERE repo = $1 ORDER BY id").bind(id(repo));
        query.fetch_all(&self.reader).await?.iter().map(|row| row.id("id")).collect()
    }

    pub async fn note_builds(&self, repo: u64, running: &[u64], ended: &[u64]) -> Result<()> {
        let mut tx = self.begin().await?;
        let rows = Vec::from_iter(running.iter().map(|&build| [id(repo), id(build), self.now()]));
        insert_all(&mut tx, "running_builds (repo, id, stored_at)", &rows).await?;
        let ended = list(ended.iter().copied().map(id));
        let clear = query_with_lists(format!(
            "DELETE FROM running_builds WHERE repo = $1 AND id IN ({ended})"
        ));
        let clear = clear.bind(id(repo));
        clear.execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    /// Of these runs of Actions, the last attempt that was taken in.
    pub async fn attempts_taken_in(
        &self,
        repo: u64,
        runs: impl Iterator<Item = u64>,
    ) -> Result<BTreeMap<u64, u64>> {
        let ids = list(runs.map(id));
        let query = query_with_lists(format!(
            "SELECT id, attempt FROM workflow_runs WHERE repo = $1 AND id IN ({ids})"
        ));
        let rows = query.bind(id(repo)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok((row.id("id")?, row.id("attempt")?))).collect()
    }

    pub async fn note_taken_in(&self, repo: u64, taken: &TakenIn<'_>) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        let query = sqlx::query(
            "INSERT INTO workflow_runs (repo, id, attempt, stored_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (repo, id) DO UPDATE SET attempt = $3 WHERE workflow_runs.attempt < $3",
        );
        let query = query
            .bind(id(repo))
            .bind(id(taken.run))
            .bind(i64::from(taken.attempt.unwrap_or(0)))
            .bind(self.now());
        let is_new = query.execute(&mut *tx).await?.rows_affected() == 1;
        if let Some((pull, sha, at)) = taken.head {
            note_head(&mut tx, repo, pull, sha, at).await?;
            if is_new && taken.attempt > Some(1) {
                self.note_news(&mut tx, repo, Topic::Pull(pull)).await?;
            }
        }
        Ok(tx.commit().await?)
    }
}
