//! Pull requests: what GitHub says of each, what people told us, and what we told them.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::heads::note_head;
use super::jobs::{Lease, enqueue};
use super::news::Topic;
use super::sql::{Columns, Tx, json};
use super::statement::Database;
use super::task::{Job, Priority, Task};
use crate::model::{Correction, Pull};
use crate::verdict::Verdict;

const SAVE_STANDING: &str = "UPDATE pulls SET standing = $3 WHERE repo = $1 AND number = $2";
pub const SAVE_CORRECTIONS: &str =
    "UPDATE pulls SET corrections = $3 WHERE repo = $1 AND number = $2";

/// A pull request as GitHub showed it at some time.
pub struct PullUpdate {
    pub number: u64,
    pub about: Pull,
    pub open: bool,
    pub updated_at: Timestamp,
    pub head: Option<Head>,
}

pub struct Head {
    pub sha: String,
    /// The update is the push that made it the head.
    pub pushed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct StoredPull {
    pub about: Pull,
    pub head: Option<String>,
    /// When the head was pushed, if we saw that.
    pub pushed_at: Option<Timestamp>,
    pub corrections: Vec<Correction>,
    pub standing: Standing,
    pub checks: Checks,
}

/// What the last look at a pull request's jobs could not settle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    pub are_unavailable: bool,
    /// The first attempt at one of the head's runs is under way.
    pub are_running: bool,
    /// We may not read the checks or the statuses of other CI systems.
    pub are_forbidden: bool,
    /// A workflow that is not judged is red.
    pub have_unjudged_failures: bool,
}

/// What we have done on a pull request. Only its job writes this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub muted: bool,
    pub premerge: Notified,
    pub merged: Notified,
    /// The label that we last gave, whether or not a person has removed it since.
    pub label: Option<String>,
    /// A change of label was begun and may not have ended.
    pub label_unsettled: bool,
    pub corrections_posted: i64,
    pub reruns: Vec<Rerun>,
}

/// What a reply says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notified {
    pub verdict: Option<Verdict>,
    /// Hashes of the failures and reports that it calls unrelated.
    pub cleared: BTreeSet<i64>,
    /// Hashes of the failures that a mail has called related, and that no later one has taken
    /// back.
    pub blamed_by_mail: BTreeSet<i64>,
    /// It has said `related` at some time.
    pub has_blamed: bool,
    /// It says to wait until main is fixed.
    pub awaits_main: bool,
}

/// A re-run that a command asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rerun {
    pub comment: u64,
    pub head: String,
    /// The attempt that had failed.
    pub attempt: u32,
    /// Absent in what the first version stored, which knew one workflow.
    #[serde(default)]
    pub run: Option<u64>,
}

/// The verdict that stands on one stage of a pull request, whether or not it is published.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredVerdict {
    pub merged: bool,
    pub verdict: Option<Verdict>,
    /// A hash of the reply's text.
    pub digest: i64,
}

pub(super) async fn stored_pull(tx: &mut Tx, repo: u64, number: u64) -> Result<Option<StoredPull>> {
    let sql = "SELECT pulls.*,
                      (SELECT at FROM reverts WHERE repo = $1 AND pull = $2) AS reverted_at
               FROM pulls WHERE repo = $1 AND number = $2";
    let read = |row: &AnyRow| {
        Ok(StoredPull {
            about: Pull { reverted_at: row.maybe_time("reverted_at")?, ..row.json("about")? },
            head: row.try_get("head")?,
            pushed_at: row.maybe_time("pushed_at")?,
            corrections: row.json("corrections")?,
            standing: row.json("standing")?,
            checks: row.json("checks")?,
        })
    };
    tx.first(sql, &[&repo, &number], read).await
}

impl Store {
    /// Queues the pull request's job, and has it compare the labels anew: a worker that had lost
    /// the job may have changed one.
    pub async fn redo_pull(&self, repo: u64, number: u64, at: Timestamp) -> Result<()> {
        let mut tx = self.begin().await?;
        enqueue(&mut tx, &Job::new(Task::Pull { repo, number }, Priority::Reply, at)).await?;
        let lock =
            "UPDATE pulls SET open = open WHERE repo = $1 AND number = $2 RETURNING standing";
        if let Some(old) = tx.first(lock, &[&repo, &number], |row| row.json("standing")).await? {
            let standing = json(&Standing { label_unsettled: true, ..old })?;
            tx.run(SAVE_STANDING, &[&repo, &number, &standing]).await?;
        }
        Ok(tx.commit().await?)
    }

    /// Keeps the newer account of each pull request. With `recheck_at`, a changed one that carries
    /// a verdict from before the merge is looked at again then.
    pub async fn save_pulls(
        &self,
        repo: u64,
        pulls: &[PullUpdate],
        recheck_at: Option<Timestamp>,
    ) -> Result<()> {
        let select = "SELECT open, head, about FROM pulls WHERE repo = $1 AND number = $2";
        let save = "INSERT INTO pulls (repo, number, open, updated_at, about, head, pushed_at)
                    VALUES ($1, $2, $3, $4, $5, $6, $7)
                    ON CONFLICT (repo, number) DO UPDATE SET
                        open = $3, updated_at = $4, about = $5, head = COALESCE($6, pulls.head),
                        pushed_at = CASE WHEN $6 <> pulls.head
                            THEN $7 ELSE COALESCE($7, pulls.pushed_at) END
                    WHERE pulls.updated_at < $4
                        OR (pulls.updated_at = $4 AND (pulls.about <> $5 OR $6 IS NOT NULL))";
        let judged = "SELECT pull FROM verdicts
                      WHERE repo = $1 AND pull = $2 AND merged = 0 AND verdict IS NOT NULL";
        let mut tx = self.begin_in(repo).await?;
        for &PullUpdate { number, ref about, open, updated_at, ref head } in pulls {
            let (mut about, mut has_moved) = (about.clone(), false);
            let sha = head.as_ref().map(|head| head.sha.as_str());
            if let Some(known) = tx.rows(select, &[&repo, &number]).await?.pop() {
                // The lists of issues do not give the commit.
                about.merge_commit =
                    about.merge_commit.or(known.json::<Pull>("about")?.merge_commit);
                let known_head: Option<String> = known.try_get("head")?;
                let is_pushed = sha.zip(known_head).is_some_and(|(sha, known)| sha != known);
                has_moved = is_pushed || known.flag("open")? != open;
            }
            let pushed_at = head.as_ref().filter(|head| head.pushed).map(|_| updated_at);
            let about = json(&about)?;
            let has_changed = tx
                .changes(save, &[&repo, &number, &open, &updated_at, &about, &sha, &pushed_at])
                .await?;
            if let Some((sha, at)) = sha.zip(pushed_at) {
                note_head(&mut tx, repo, number, sha, at).await?;
            }
            if has_moved {
                self.note_news(&mut tx, repo, Topic::Pull(number)).await?;
            }
            if let Some(at) = recheck_at.filter(|_| has_changed)
                && tx.exists(judged, &[&repo, &number]).await?
            {
                let look = Job::new(Task::Pull { repo, number }, Priority::Label, at);
                enqueue(&mut tx, &look).await?;
            }
        }
        Ok(tx.commit().await?)
    }

    pub async fn pull(&self, repo: u64, number: u64) -> Result<Option<StoredPull>> {
        stored_pull(&mut self.begin_read().await?, repo, number).await
    }

    /// Notes that the files and jobs of a pull request were read at that time.
    pub async fn save_checks(
        &self,
        repo: u64,
        number: u64,
        checks: &Checks,
        at: Timestamp,
    ) -> Result<()> {
        let sql = "UPDATE pulls SET checks = $3, read_at = $4 WHERE repo = $1 AND number = $2";
        self.writer.run(sql, &[&repo, &number, &json(checks)?, &at]).await
    }

    /// The pull request whose head this commit is or was.
    pub async fn pull_of_head(&self, repo: u64, sha: &str) -> Result<Option<u64>> {
        // The minus keeps SQLite on the index by hash.
        let sql = "SELECT pull FROM heads WHERE repo = $1 AND sha = $2 ORDER BY -pull LIMIT 1";
        self.reader.first(sql, &[&repo, &sha], |row| row.id("pull")).await
    }

    /// Removes a pull request that GitHub no longer has.
    pub async fn remove_pull(&self, repo: u64, number: u64) -> Result<()> {
        let mut tx = self.begin_in(repo).await?;
        for sql in [
            "DELETE FROM reports WHERE repo = $1 AND pull = $2",
            "DELETE FROM runs WHERE repo = $1 AND pull = $2",
            "DELETE FROM heads WHERE repo = $1 AND pull = $2",
            "DELETE FROM commands WHERE repo = $1 AND pull = $2",
            "DELETE FROM intents WHERE repo = $1 AND pull = $2",
            "DELETE FROM pulls WHERE repo = $1 AND number = $2",
        ] {
            tx.run(sql, &[&repo, &number]).await?;
        }
        Ok(tx.commit().await?)
    }

    pub async fn save_standing(
        &self,
        lease: &Lease,
        repo: u64,
        number: u64,
        standing: &Standing,
    ) -> Result<()> {
        let mut tx = self.begin_under(lease).await?;
        tx.run(SAVE_STANDING, &[&repo, &number, &json(standing)?]).await?;
        Ok(tx.commit().await?)
    }

    pub async fn save_corrections(
        &self,
        lease: &Lease,
        repo: u64,
        number: u64,
        corrections: &[Correction],
    ) -> Result<()> {
        let mut tx = self.begin_under(lease).await?;
        tx.run(SAVE_CORRECTIONS, &[&repo, &number, &json(&corrections)?]).await?;
        self.note_news(&mut tx, repo, Topic::Pull(number)).await?;
        Ok(tx.commit().await?)
    }

    /// Notes when pull requests were reverted. The earliest time counts.
    pub async fn save_reverts(&self, repo: u64, reverts: &[(u64, Timestamp)]) -> Result<()> {
        let sql = "INSERT INTO reverts (repo, pull, at) VALUES ($1, $2, $3)
                   ON CONFLICT (repo, pull) DO UPDATE SET at = $3 WHERE reverts.at > $3";
        for &(number, at) in reverts {
            let mut tx = self.begin_in(repo).await?;
            if tx.changes(sql, &[&repo, &number, &at]).await? {
                self.note_news(&mut tx, repo, Topic::Pull(number)).await?;
                self.note_news(&mut tx, repo, Topic::Commits { from: at, to: at }).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }

    pub async fn said(&self, repo: u64, number: u64) -> Result<Vec<StoredVerdict>> {
        let sql = "SELECT * FROM verdicts WHERE repo = $1 AND pull = $2 ORDER BY merged";
        let read = |row: &AnyRow| {
            let (merged, verdict) = (row.flag("merged")?, row.json("verdict")?);
            Ok(StoredVerdict { merged, verdict, digest: row.try_get("digest")? })
        };
        self.reader.all(sql, &[&repo, &number], read).await
    }

    pub async fn save_said(&self, repo: u64, number: u64, said: &StoredVerdict) -> Result<()> {
        let sql = "INSERT INTO verdicts (repo, pull, merged, verdict, digest)
                   VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (repo, pull, merged) DO UPDATE SET verdict = $4, digest = $5
                   WHERE verdicts.digest <> $5";
        let verdict = said.verdict.as_ref().map(json).transpose()?;
        self.writer.run(sql, &[&repo, &number, &said.merged, &verdict, &said.digest]).await
    }

    /// The open pull requests that carry a verdict, the latest to change first.
    pub async fn open_and_judged(&self, repo: u64) -> Result<Vec<u64>> {
        let sql = "SELECT DISTINCT number, updated_at FROM verdicts
                   JOIN pulls ON pulls.repo = verdicts.repo AND number = pull
                   WHERE verdicts.repo = $1 AND open = 1 AND verdict IS NOT NULL
                   ORDER BY updated_at DESC, number";
        self.reader.all(sql, &[&repo], |row| row.id("number")).await
    }
}
