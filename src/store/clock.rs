//! Remembers what the clock has said, so that a time that was wrong for a while does no harm.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::sql::{Columns, ms};
use super::statement::Database;
use crate::clock::{days, minutes};

/// The clocks of replicas may differ by this much.
const TOLERANCE: SignedDuration = minutes(1);

/// The tables and columns whose times hold work back while they lie in the future.
const TIMES: [(&str, &str); 17] = [
    ("jobs", "run_at"),
    ("jobs", "holds_from"),
    ("cursors", "at"),
    ("installations", "paused_until"),
    ("installations", "next_write_at"),
    ("writes", "at"),
    ("buildbot_load", "next_request_at"),
    ("buildbot_load", "hour_began_at"),
    ("runs", "read_log_at"),
    ("intents", "at"),
    ("reruns", "at"),
    ("commands", "done_at"),
    ("followed_issues", "shown_at"),
    ("followed_issues", "unasked_at"),
    ("absences", "since"),
    ("absences", "counted_at"),
    ("clock", "at"),
];

impl Store {
    /// Notes the time. If the clock has been set back, moves what was planned by the wrong time
    /// back with it, and returns by how much. No lease then lasts longer than `lease`.
    pub async fn note_time(&self, lease: Duration) -> Result<Option<SignedDuration>> {
        let mut tx = self.begin().await?;
        let now = self.clock.now();
        let note = "INSERT INTO clock (name, at) VALUES ('latest', $1) ON CONFLICT (name)
                    DO UPDATE SET at = CASE WHEN clock.at > $1 THEN clock.at ELSE $1 END
                    RETURNING at";
        let latest = tx.one(note, &[&now]).await?.time("at")?;
        let is_set_back = latest > now + TOLERANCE;
        if is_set_back {
            for (table, time) in TIMES {
                let shift = format!(
                    "UPDATE {table} SET {time} = CASE WHEN {time} - $2 > $1
                         THEN {time} - $2 ELSE $1 END
                     WHERE {time} > $1"
                );
                tx.run(shift, &[&now, &(ms(latest) - ms(now))]).await?;
            }
            let shorten = "UPDATE jobs SET lease_until = $1 WHERE lease_until > $1";
            tx.run(shorten, &[&(Timestamp::now() + lease)]).await?;
        }
        tx.commit().await?;
        Ok(is_set_back.then(|| latest.duration_since(now)))
    }

    /// The present, as far as earlier readings of the clock bear it out. Pruning goes by this.
    pub(super) async fn trusted_time(&self) -> Result<Timestamp> {
        let sql = "SELECT at FROM clock WHERE name = 'trusted'";
        let trusted = self.reader.first(sql, &[], |row| row.time("at")).await?;
        Ok(trusted.unwrap_or_default().min(self.clock.now()))
    }

    /// Moves the trusted time towards the present, by a day at most.
    pub(super) async fn advance_trusted_time(&self) -> Result<()> {
        let sql = "INSERT INTO clock (name, at) VALUES ('trusted', $1) ON CONFLICT (name)
                   DO UPDATE SET at = $2";
        let next = self.clock.now().min(self.trusted_time().await? + days(1));
        self.writer.run(sql, &[&self.now(), &next]).await
    }
}
