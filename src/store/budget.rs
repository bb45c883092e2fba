//! Each installation's budget of writes to GitHub, shared by all replicas.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::sql::{Columns, Tx, id, ms};
use super::task::{Lane, Priority};
use crate::clock::{from_millis, hours, minutes};

/// A little over GitHub's hour, since a write reaches it some time after its slot.
const WINDOW: SignedDuration = minutes(61);

pub enum Slot {
    /// Write at this time, which is at most a few intervals away.
    At(Timestamp),
    /// Ask again then.
    NoneUntil(Timestamp),
}

/// How many pull requests' jobs, at least this urgent, wait to run by then.
async fn waiting(tx: &mut Tx, installation: i64, priority: Priority, by: Timestamp) -> Result<i64> {
    let query = sqlx::query_scalar(
        "SELECT COUNT(*) FROM jobs JOIN repos ON repos.id = jobs.repo
         WHERE repos.installation = $1 AND lane = $2 AND priority <= $3 AND run_at <= $4 AND owner IS NULL",
    );
    let query =
        query.bind(installation).bind(Lane::Pulls as i64).bind(priority as i64).bind(ms(by));
    Ok(query.fetch_one(&mut **tx).await?)
}

impl Store {
    /// `allowance` is how many writes an hour may be spent before one of this priority must wait.
    pub async fn take_slot(
        &self,
        installation: u64,
        priority: Priority,
        allowance: i64,
        interval: SignedDuration,
    ) -> Result<Slot> {
        let (now, installation) = (self.clock.now(), id(installation));
        let mut tx = self.begin().await?;
        // The update locks the row, so replicas take turns.
        let lock = "UPDATE installations SET app = app WHERE id = $1 RETURNING paused_until, next_write_at";
        let row = sqlx::query(lock).bind(installation).fetch_one(&mut *tx).await?;
        if row.time("paused_until")? > now {
            return Ok(Slot::NoneUntil(row.time("paused_until")?));
        }
        let expire = sqlx::query("DELETE FROM writes WHERE installation = $1 AND at <= $2");
        expire.bind(installation).bind(ms(now - WINDOW)).execute(&mut *tx).await?;
        let spent = sqlx::query_scalar("SELECT COUNT(*) FROM writes WHERE installation = $1")
            .bind(installation);
        let spent: i64 = spent.fetch_one(&mut *tx).await?;
        if spent >= allowance {
            // Each job that is put off gets a write of its own to wait for. Every return costs it
            // several reads.
            let ahead = waiting(&mut tx, installation, priority, now + WINDOW).await?;
            let freed = sqlx::query_scalar(
                "SELECT at FROM writes WHERE installation = $1 ORDER BY at LIMIT 1 OFFSET $2",
            );
            let freed = freed.bind(installation).bind((spent - allowance + ahead).min(spent - 1));
            return Ok(Slot::NoneUntil(
                from_millis(freed.fetch_one(&mut *tx).await?).min(now + hours(1)) + WINDOW,
            ));
        }
        if priority > Priority::Reply
            && spent + waiting(&mut tx, installation, Priority::Reply, now + minutes(1)).await?
                >= allowance
        {
            return Ok(Slot::NoneUntil(now + minutes(5)));
        }
        let slot = row.time("next_write_at")?.max(now);
        let advance = sqlx::query("UPDATE installations SET next_write_at = $2 WHERE id = $1");
        advance.bind(installation).bind(ms(slot + interval)).execute(&mut *tx).await?;
        let spend = sqlx::query("INSERT INTO writes (installation, at) VALUES ($1, $2)");
        spend.bind(installation).bind(ms(slot)).execute(&mut *tx).await?;
        tx.commit().await?;
        Ok(Slot::At(slot))
    }

    /// Stops all calls of an installation until then.
    pub async fn pause(&self, installation: u64, until: Timestamp) -> Result<()> {
        let query = sqlx::query(
            "UPDATE installations SET paused_until = $2 WHERE id = $1 AND paused_until < $2",
        );
        query.bind(id(installation)).bind(ms(until)).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn note_calls_left(&self, installation: u64, left: u32) -> Result<()> {
        let query = sqlx::query(
            "UPDATE installations SET calls_left = $2 WHERE id = $1 AND COALESCE(calls_left, -1) <> $2",
        );
        query.bind(id(installation)).bind(i64::from(left)).execute(&self.writer).await?;
        Ok(())
    }
}
