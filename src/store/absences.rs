//! The repositories, pull requests and issues that GitHub has stopped showing.

use anyhow::Result;
use jiff::Timestamp;

use super::Store;
use super::sql::Columns;
use super::statement::Database;
use crate::clock::days;

/// What GitHub may stop showing.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Repo,
    /// A pull request or an issue.
    Thread(u64),
}

impl Subject {
    fn number(self) -> u64 {
        match self {
            Self::Repo => 0,
            Self::Thread(number) => number,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Absence {
    pub since: Timestamp,
    /// On how many later days GitHub has said so again. A clock that jumps adds one at most.
    pub days: u64,
}

impl Store {
    /// Notes that GitHub does not show something now.
    pub async fn note_absence(&self, repo: u64, subject: Subject) -> Result<Absence> {
        let now = self.clock.now();
        let sql = "INSERT INTO absences (repo, number, since, days, counted_at)
                   VALUES ($1, $2, $3, 0, $3)
                   ON CONFLICT (repo, number) DO UPDATE SET
                       days = absences.days + CASE WHEN absences.counted_at <= $4
                           THEN 1 ELSE 0 END,
                       counted_at = CASE WHEN absences.counted_at <= $4
                           THEN $3 ELSE absences.counted_at END
                   RETURNING since, days";
        let row = self.writer.one(sql, &[&repo, &subject.number(), &now, &(now - days(1))]).await?;
        Ok(Absence { since: row.time("since")?, days: row.id("days")? })
    }

    pub async fn is_absent(&self, repo: u64, subject: Subject) -> Result<bool> {
        let sql = "SELECT since FROM absences WHERE repo = $1 AND number = $2";
        self.reader.exists(sql, &[&repo, &subject.number()]).await
    }

    pub async fn end_absence(&self, repo: u64, subject: Subject) -> Result<()> {
        let sql = "DELETE FROM absences WHERE repo = $1 AND number = $2";
        self.writer.run(sql, &[&repo, &subject.number()]).await
    }

    /// Takes a stored issue out of the index, so that no verdict cites it, or puts it back.
    pub async fn set_issue_hidden(&self, repo: u64, number: u64, is_hidden: bool) -> Result<()> {
        let Some(issue) = self.issue(repo, number).await? else { return Ok(()) };
        let mut tx = self.begin_in(repo).await?;
        self.index_issue(&mut tx, repo, number, (!is_hidden).then_some(&issue)).await?;
        Ok(tx.commit().await?)
    }
}
