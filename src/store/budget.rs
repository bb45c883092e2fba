//! Each installation's budget of writes to GitHub, shared by all replicas.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::sql::{Columns, Tx};
use super::statement::Database;
use super::task::{Lane, Priority};
use crate::clock::{hours, minutes};

/// A little over GitHub's hour, since a write reaches it some time after its slot.
const WINDOW: SignedDuration = minutes(61);

/// The answer to asking for a write to GitHub, or for a request to Buildbot.
pub enum Turn {
    /// Make it at this time, which is at most a few intervals away.
    At(Timestamp),
    /// Ask again then.
    NotBefore(Timestamp),
}

/// How many pull requests' jobs, at least this urgent, wait to run by then.
async fn waiting(tx: &mut Tx, installation: u64, priority: Priority, by: Timestamp) -> Result<u64> {
    let sql = "SELECT COUNT(*) AS jobs FROM jobs JOIN repos ON repos.id = jobs.repo
               WHERE repos.installation = $1 AND lane = $2 AND priority <= $3 AND run_at <= $4
               AND owner IS NULL";
    tx.one(sql, &[&installation, &(Lane::Pulls as i64), &(priority as i64), &by]).await?.id("jobs")
}

impl Store {
    /// `allowance` is how many writes an hour may be spent before one of this priority must wait.
    pub async fn take_slot(
        &self,
        installation: u64,
        priority: Priority,
        allowance: u64,
        interval: SignedDuration,
    ) -> Result<Turn> {
        let (now, mut tx) = (self.clock.now(), self.begin().await?);
        // The update locks the row, so replicas take turns.
        let lock = "UPDATE installations SET app = app WHERE id = $1
                    RETURNING paused_until, next_write_at";
        let row = tx.one(lock, &[&installation]).await?;
        if row.time("paused_until")? > now {
            return Ok(Turn::NotBefore(row.time("paused_until")?));
        }
        let expire = "DELETE FROM writes WHERE installation = $1 AND at <= $2";
        tx.run(expire, &[&installation, &(now - WINDOW)]).await?;
        let count = "SELECT COUNT(*) AS spent FROM writes WHERE installation = $1";
        let spent = tx.one(count, &[&installation]).await?.id("spent")?;
        if spent >= allowance {
            // Each job that is put off gets a write of its own to wait for. Every return costs it
            // several reads.
            let ahead = waiting(&mut tx, installation, priority, now + WINDOW).await?;
            let place = (spent - allowance + ahead).min(spent - 1);
            let sql = "SELECT at FROM writes WHERE installation = $1 ORDER BY at LIMIT 1 OFFSET $2";
            let freed = tx.one(sql, &[&installation, &place]).await?.time("at")?;
            return Ok(Turn::NotBefore(freed.min(now + hours(1)) + WINDOW));
        }
        if priority > Priority::Reply
            && spent + waiting(&mut tx, installation, Priority::Reply, now + minutes(1)).await?
                >= allowance
        {
            return Ok(Turn::NotBefore(now + minutes(5)));
        }
        let slot = row.time("next_write_at")?.max(now);
        let advance = "UPDATE installations SET next_write_at = $2 WHERE id = $1";
        tx.run(advance, &[&installation, &(slot + interval)]).await?;
        let spend = "INSERT INTO writes (installation, at) VALUES ($1, $2)";
        tx.run(spend, &[&installation, &slot]).await?;
        tx.commit().await?;
        Ok(Turn::At(slot))
    }

    /// Stops all calls of an installation until then.
    pub async fn pause(&self, installation: u64, until: Timestamp) -> Result<()> {
        let sql = "UPDATE installations SET paused_until = $2 WHERE id = $1 AND paused_until < $2";
        self.writer.run(sql, &[&installation, &until]).await
    }

    pub async fn note_calls_left(&self, installation: u64, left: u32) -> Result<()> {
        let sql = "UPDATE installations SET calls_left = $2
                   WHERE id = $1 AND COALESCE(calls_left, -1) <> $2";
        self.writer.run(sql, &[&installation, &left]).await
    }
}
