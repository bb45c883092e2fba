//! Prunes old data, and rebuilds keys that an earlier version of the rules made. Both work in small batches.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::{Columns, Store, StoredReport, hindsight, json, ms};
use crate::verdict::{Issue, keys};

const BATCH: i64 = 200;

impl Store {
    /// Removes some of what is older than `retention`. Returns whether more may be left.
    pub async fn prune(&self, retention: SignedDuration) -> Result<bool> {
        let now = self.clock.now();
        let before = ms(now.checked_sub(retention).unwrap_or(Timestamp::UNIX_EPOCH));
        let reports =
            sqlx::query("DELETE FROM reports WHERE id IN (SELECT id FROM reports WHERE stored_at < $1 LIMIT $2)");
        if reports.bind(before).bind(BATCH).execute(&self.writer).await?.rows_affected() > 0 {
            return Ok(true);
        }
        for (sql, before) in [
            ("DELETE FROM doubts WHERE at < $1", ms(now - hindsight::RECENT)),
            ("DELETE FROM issues WHERE closed_at < $1", before),
            ("DELETE FROM commands WHERE done_at < $1", before),
            ("DELETE FROM intents WHERE at < $1", before),
            ("DELETE FROM reverts WHERE at < $1", before),
            (
                "DELETE FROM pulls WHERE updated_at < $1 AND (open = 0 OR standing IS NULL)
                 AND NOT EXISTS (SELECT 1 FROM reports WHERE reports.repo = pulls.repo AND reports.pull = pulls.number)",
                before,
            ),
        ] {
            sqlx::query(sql).bind(before).execute(&self.writer).await?;
        }
        Ok(false)
    }

    /// Reads some older reports and issues again from their text. Returns whether more may be left.
    pub async fn rebuild_keys(&self) -> Result<bool> {
        let mut tx = self.begin().await?;
        let stale = |sql| sqlx::query(sql).bind(keys::VERSION).bind(BATCH);
        let reports = stale("SELECT * FROM reports WHERE rules < $1 LIMIT $2").fetch_all(&mut *tx).await?;
        for row in &reports {
            let report = StoredReport::read(row)?;
            self.reindex(&mut tx, row.id("repo")?, &report).await?;
            let mark =
                sqlx::query("UPDATE reports SET rules = $2, source = $3, failed = $4 WHERE id = $1").bind(report.id);
            let mark = mark.bind(keys::VERSION).bind(json(&report.report.source)?).bind(i64::from(report.failed()));
            mark.execute(&mut *tx).await?;
        }
        let issues = stale("SELECT * FROM issues WHERE rules < $1 LIMIT $2").fetch_all(&mut *tx).await?;
        for row in &issues {
            let (repo, number) = (row.id("repo")?, row.id("number")?);
            self.index_issue(&mut tx, repo, number, row.json::<Option<Issue>>("issue")?.as_ref()).await?;
            let mark = sqlx::query("UPDATE issues SET rules = $3 WHERE repo = $1 AND number = $2");
            mark.bind(super::id(repo)).bind(super::id(number)).bind(keys::VERSION).execute(&mut *tx).await?;
        }
        tx.commit().await?;
        Ok(!reports.is_empty() || !issues.is_empty())
    }
}
