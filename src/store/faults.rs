//! What does not work at present, for the operator's status. All replicas share it.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;

use super::Store;
use super::sql::{Columns, id, json, text};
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
        let query = sqlx::query(
            "INSERT INTO faults (part, repo, since, seen_at, cause) VALUES ($1, $2, $3, $3, $4)
             ON CONFLICT (part) DO UPDATE SET seen_at = $3, cause = $4",
        );
        let query = query.bind(json(&part)?).bind(part.repo().map(id)).bind(self.now());
        query.bind(text(cause)).execute(&self.writer).await?;
        Ok(())
    }

    async fn clear_fault(&self, part: Part) -> Result<()> {
        if self.has_fault(part).await? {
            let delete = sqlx::query("DELETE FROM faults WHERE part = $1").bind(json(&part)?);
            delete.execute(&self.writer).await?;
        }
        Ok(())
    }

    pub async fn has_fault(&self, part: Part) -> Result<bool> {
        let query = sqlx::query("SELECT since FROM faults WHERE part = $1").bind(json(&part)?);
        Ok(query.fetch_optional(&self.reader).await?.is_some())
    }

    /// Oldest first.
    pub async fn faults(&self) -> Result<Vec<StoredFault>> {
        let rows =
            sqlx::query("SELECT * FROM faults ORDER BY since").fetch_all(&self.reader).await?;
        let mut faults = Vec::new();
        for row in rows {
            faults.push(StoredFault {
                part: serde_json::from_str(row.try_get("part")?)?,
                since: row.time("since")?,
                seen_at: row.time("seen_at")?,
                cause: row.try_get("cause")?,
            });
        }
        Ok(faults)
    }

    /// Returns whether they have changed.
    pub async fn save_grants(&self, installation: u64, grants: &Grants) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO grants (installation, grants) VALUES ($1, $2)
             ON CONFLICT (installation) DO UPDATE SET grants = $2 WHERE grants.grants <> $2",
        );
        let saved = query.bind(id(installation)).bind(json(grants)?).execute(&self.writer).await?;
        Ok(saved.rows_affected() == 1)
    }

    /// Those of each installation of an App.
    pub async fn grants(&self, app: u64) -> Result<Vec<Grants>> {
        let query = sqlx::query(
            "SELECT grants.grants FROM installations JOIN grants ON installation = id
             WHERE app = $1 ORDER BY id",
        );
        let rows = query.bind(id(app)).fetch_all(&self.reader).await?;
        rows.iter().map(|row| Ok(serde_json::from_str(row.try_get("grants")?)?)).collect()
    }

    /// Commits a small change, which a full disk or a read-only database refuses.
    pub async fn check_writing(&self) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO write_check (id, checks) VALUES (1, 1)
             ON CONFLICT (id) DO UPDATE SET checks = write_check.checks + 1",
        );
        query.execute(&self.writer).await?;
        Ok(())
    }
}
