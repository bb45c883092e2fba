//! What does not work at present, for the operator's status. All replicas share it.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::sql::{Columns, json};
use super::statement::Database;
use crate::model::Grants;

/// Something that can stop working. The numbers are repositories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The App's private key.
    Key,
    /// The signatures of webhooks.
    Signatures,
    Buildbot,
    /// Posting and editing comments.
    Replies(u64),
    /// Listing the runs of Actions.
    Runs(u64),
    /// Downloading the logs of Actions.
    Logs(u64),
    /// `alibi backfill`, which counts as faulty from its start until it completes.
    Backfill(u64),
}

impl Part {
    pub fn repo(self) -> Option<u64> {
        match self {
            Self::Key | Self::Signatures | Self::Buildbot => None,
            Self::Replies(repo) | Self::Runs(repo) | Self::Logs(repo) | Self::Backfill(repo) => {
                Some(repo)
            }
        }
    }
}

pub struct StoredFault {
    pub part: Part,
    pub since: Timestamp,
    /// When it last failed, and why.
    pub seen_at: Timestamp,
    pub cause: String,
}

impl Store {
    /// Records that a part has failed, or with `None` that it has worked. Only the first success
    /// after a failure costs a write. The caller's work goes on even if this cannot be recorded.
    pub async fn note_fault(&self, part: Part, cause: Option<String>) {
        let noted = match cause {
            Some(cause) => self.raise_fault(part, &cause).await,
            None => self.clear_fault(part).await,
        };
        if let Err(error) = noted {
            tracing::warn!(?part, error = format!("{error:#}"), "cannot record the status");
        }
    }

    async fn raise_fault(&self, part: Part, cause: &str) -> Result<()> {
        let sql = "INSERT INTO faults (part, repo, since, seen_at, cause)
                   VALUES ($1, $2, $3, $3, $4)
                   ON CONFLICT (part) DO UPDATE SET seen_at = $3, cause = $4";
        self.writer.run(sql, &[&json(&part)?, &part.repo(), &self.now(), &cause]).await
    }

    async fn clear_fault(&self, part: Part) -> Result<()> {
        if self.has_fault(part).await? {
            self.writer.run("DELETE FROM faults WHERE part = $1", &[&json(&part)?]).await?;
        }
        Ok(())
    }

    pub async fn has_fault(&self, part: Part) -> Result<bool> {
        self.reader.exists("SELECT since FROM faults WHERE part = $1", &[&json(&part)?]).await
    }

    /// Oldest first.
    pub async fn faults(&self) -> Result<Vec<StoredFault>> {
        let read = |row: &AnyRow| {
            Ok(StoredFault {
                part: serde_json::from_str(row.try_get("part")?)?,
                since: row.time("since")?,
                seen_at: row.time("seen_at")?,
                cause: row.try_get("cause")?,
            })
        };
        self.reader.all("SELECT * FROM faults ORDER BY since", &[], read).await
    }

    /// Returns whether they have changed.
    pub async fn save_grants(&self, installation: u64, grants: &Grants) -> Result<bool> {
        let sql = "INSERT INTO grants (installation, grants) VALUES ($1, $2)
                   ON CONFLICT (installation) DO UPDATE SET grants = $2 WHERE grants.grants <> $2";
        self.writer.changes(sql, &[&installation, &json(grants)?]).await
    }

    /// Those of each installation of an App.
    pub async fn grants(&self, app: u64) -> Result<Vec<Grants>> {
        let sql = "SELECT grants.grants FROM installations JOIN grants ON installation = id
                   WHERE app = $1 ORDER BY id";
        self.reader.all(sql, &[&app], |row| Ok(serde_json::from_str(row.try_get("grants")?)?)).await
    }

    /// Commits a small change, which a full disk or a read-only database refuses.
    pub async fn check_writing(&self) -> Result<()> {
        let sql = "INSERT INTO write_check (id, checks) VALUES (1, 1)
                   ON CONFLICT (id) DO UPDATE SET checks = write_check.checks + 1";
        self.writer.run(sql, &[]).await
    }
}
