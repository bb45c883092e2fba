//! How much of a repository has been read, and how lately, so that silence is not taken for health.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::reply::counted;
use crate::store::{Cursor, Freshness, Part, Store};

pub struct Reading {
    pub freshness: Freshness,
    pub backfill: Backfill,
}

pub enum Backfill {
    NotBegun,
    /// It goes back to `since`, and has the runs from `reached` on.
    Unfinished {
        since: Timestamp,
        reached: Option<Timestamp>,
        logs_left: usize,
    },
    Done {
        since: Timestamp,
    },
}

impl Reading {
    pub async fn of(store: &Store, repo: u64) -> Result<Self> {
        Ok(Self {
            freshness: store.freshness(repo).await?,
            backfill: Backfill::of(store, repo).await?,
        })
    }

    pub fn is_partial(&self) -> bool {
        self.freshness.polled_at.is_none() || matches!(self.backfill, Backfill::Unfinished { .. })
    }
}

impl Backfill {
    async fn of(store: &Store, repo: u64) -> Result<Self> {
        let Some(since) = store.cursor(repo, Cursor::BackfillSince).await? else {
            return Ok(Self::NotBegun);
        };
        let jobs = store.cursor(repo, Cursor::WorkflowRunsSince).await?;
        let builds = store.cursor(repo, Cursor::BuildsSince).await?;
        let is_unfinished = jobs.is_none_or(|reached| reached > since)
            || store.has_backfill_job(repo).await?
            || store.has_fault(Part::Backfill(repo)).await?;
        if !is_unfinished {
            return Ok(Self::Done { since });
        }
        let reached = jobs.map(|jobs| builds.unwrap_or(since).max(jobs).max(since));
        Ok(Self::Unfinished { since, reached, logs_left: store.logs_left(repo).await? })
    }
}

impl std::fmt::Display for Backfill {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let day = |time: Timestamp| time.strftime("%F");
        match *self {
            Self::NotBegun => write!(out, "not begun"),
            Self::Done { since } => write!(out, "done, back to {}", day(since)),
            Self::Unfinished { since, reached, logs_left } => {
                write!(out, "on its way back to {}: ", day(since))?;
                match reached {
                    Some(reached) => write!(out, "runs are read back to {}", day(reached))?,
                    None => write!(out, "no run is read yet")?,
                }
                match logs_left {
                    0 => Ok(()),
                    count => write!(out, ", with {} to go", counted(count, "log")),
                }
            }
        }
    }
}

/// "3 hours ago"
pub fn ago(time: Option<Timestamp>, now: Timestamp) -> String {
    match time.map(|time| now.duration_since(time)) {
        None => "never".into(),
        Some(span) if span.as_mins() < 1 => "just now".into(),
        Some(span) => format!("{} ago", length(span)),
    }
}

/// "3 hours"
pub fn length(span: SignedDuration) -> String {
    match span.as_mins().max(1) {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ 120..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
