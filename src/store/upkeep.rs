//! Prunes old data, in small batches.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::sql::ms;
use super::statement::Database;
use crate::clock::days;

const BATCH: i64 = 200;

impl Store {
    /// Removes some of what is older than `retention`. Returns whether more may be left.
    pub async fn prune(&self, retention: SignedDuration) -> Result<bool> {
        let now = self.trusted_time().await?;
        let before = ms(now.checked_sub(retention).unwrap_or(Timestamp::UNIX_EPOCH));
        for sql in [
            "DELETE FROM reports
             WHERE id IN (SELECT id FROM reports WHERE stored_at < $1 LIMIT $2)",
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE stored_at < $1 LIMIT $2)",
        ] {
            if self.writer.changes(sql, &[&before, &BATCH]).await? {
                return Ok(true);
            }
        }
        for (sql, before) in [
            ("DELETE FROM running_builds WHERE stored_at < $1", ms(now - days(3))),
            ("DELETE FROM workflow_runs WHERE stored_at < $1", before),
            ("DELETE FROM outlines WHERE stored_at < $1", before),
            ("DELETE FROM commits WHERE at < $1", before),
            ("DELETE FROM incidents WHERE last_seen < $1", before),
            ("DELETE FROM issues WHERE closed_at < $1", before),
            ("DELETE FROM commands WHERE done_at < $1", before),
            ("DELETE FROM reruns WHERE at < $1", before),
            ("DELETE FROM intents WHERE at < $1", before),
            ("DELETE FROM reverts WHERE at < $1", before),
            (
                "DELETE FROM pulls WHERE updated_at < $1 AND (open = 0 OR standing IS NULL)
                 AND NOT EXISTS (SELECT 1 FROM reports WHERE repo = pulls.repo AND pull = number)
                 AND NOT EXISTS (SELECT 1 FROM runs WHERE repo = pulls.repo AND pull = number)",
                before,
            ),
        ] {
            self.writer.run(sql, &[&before]).await?;
        }
        for sql in [
            "DELETE FROM heads
             WHERE NOT EXISTS (SELECT 1 FROM pulls WHERE repo = heads.repo AND number = pull)",
            "DELETE FROM moved_incidents AS moved
             WHERE NOT EXISTS (SELECT 1 FROM incidents
                               WHERE repo = moved.repo AND id = moved.moved_to)
             AND NOT EXISTS (SELECT 1 FROM moved_incidents next
                             WHERE next.repo = moved.repo AND next.id = moved.moved_to)",
        ] {
            self.writer.run(sql, &[]).await?;
        }
        self.advance_trusted_time().await?;
        Ok(false)
    }
}
