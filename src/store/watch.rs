//! What watching CI keeps between two looks, and the load that all replicas together put on
//! Buildbot.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::budget::Turn;
use super::sql::{Columns, id, insert_all, list};
use super::statement::Database;
use crate::clock::hours;

/// How a request may be made.
pub struct Allowance {
    pub interval: SignedDuration,
    /// It may book a turn behind others. Without, it gets one only while nobody else waits.
    pub may_queue: bool,
    pub bytes_an_hour: i64,
}

impl Store {
    pub async fn take_buildbot_turn(&self, allowance: &Allowance) -> Result<Turn> {
        let (now, mut tx) = (self.clock.now(), self.begin().await?);
        // The update locks the row, so replicas take turns.
        let lock = "UPDATE buildbot_load
                    SET bytes = CASE WHEN hour_began_at <= $2 THEN 0 ELSE bytes END,
                        hour_began_at = CASE WHEN hour_began_at <= $2 THEN $1 ELSE hour_began_at END
                    RETURNING next_request_at, hour_began_at, bytes";
        let row = tx.one(lock, &[&now, &(now - hours(1))]).await?;
        let free_at = row.time("next_request_at")?;
        if row.id("bytes")? >= allowance.bytes_an_hour.cast_unsigned() {
            return Ok(Turn::NotBefore(row.time("hour_began_at")? + hours(1)));
        }
        if free_at > now && !allowance.may_queue {
            return Ok(Turn::NotBefore(free_at));
        }
        let book = "UPDATE buildbot_load SET next_request_at = $1";
        tx.run(book, &[&(free_at.max(now) + allowance.interval)]).await?;
        tx.commit().await?;
        Ok(Turn::At(free_at.max(now)))
    }

    pub async fn count_buildbot_bytes(&self, bytes: usize) -> Result<()> {
        self.writer.run("UPDATE buildbot_load SET bytes = bytes + $1", &[&(bytes as u64)]).await
    }

    /// The pull requests without a verdict that have a red job which was stored since
    /// `stored_since` and ended since `ended_since`.
    pub async fn unjudged_pulls(
        &self,
        repo: u64,
        stored_since: Timestamp,
        ended_since: Timestamp,
    ) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT pull FROM runs WHERE repo = $1 AND result = 2 AND watched = 0
                   AND ended_at >= $3 AND stored_at >= $2 AND pull IS NOT NULL
                   AND workflow_run IS NOT NULL
                   AND NOT EXISTS (SELECT 1 FROM verdicts v
                                   WHERE v.repo = $1 AND v.pull = runs.pull
                                   AND verdict IS NOT NULL)";
        self.reader.all(sql, &[&repo, &stored_since, &ended_since], |row| row.id("pull")).await
    }

    pub async fn running_builds(&self, repo: u64) -> Result<Vec<u64>> {
        let sql = "SELECT id FROM running_builds WHERE repo = $1 ORDER BY id";
        self.reader.all(sql, &[&repo], |row| row.id("id")).await
    }

    pub async fn note_builds(&self, repo: u64, running: &[u64], ended: &[u64]) -> Result<()> {
        let mut tx = self.begin().await?;
        let rows = Vec::from_iter(running.iter().map(|&build| [id(repo), id(build), self.now()]));
        insert_all(&mut tx, "running_builds (repo, id, stored_at)", &rows).await?;
        let ended = list(ended.iter().copied().map(id));
        let clear = format!("DELETE FROM running_builds WHERE repo = $1 AND id IN ({ended})");
        tx.run(clear, &[&repo]).await?;
        Ok(tx.commit().await?)
    }
}
