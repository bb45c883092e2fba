//! Slash commands, kept by comment id so that each runs once.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::jobs::enqueue;
use super::sql::{Columns, json};
use super::statement::{Database, Param};
use super::task::Job;
use crate::clock::hours;
use crate::command::Command;

/// Beyond this many comments with commands in an hour, a person's are not even stored.
const STORED_PER_HOUR: i64 = 30;

/// One comment's commands.
#[derive(Clone, Debug)]
pub struct Request {
    pub pull: u64,
    pub comment: u64,
    pub author: String,
    pub at: Timestamp,
    pub commands: Vec<Command>,
}

/// The requests answered in the last hour.
pub struct Answered {
    pub to_person: i64,
    pub on_thread: i64,
    pub in_repo: i64,
}

impl Store {
    /// Stores a request and queues the job that runs it, unless it is known already.
    pub async fn save_request(&self, repo: u64, request: &Request, job: &Job) -> Result<()> {
        let Request { pull, comment, author, at, commands } = request;
        let (mut tx, commands, since) = (self.begin().await?, json(commands)?, *at - hours(1));
        let sql = "INSERT INTO commands (repo, comment, pull, author, at, commands)
                   SELECT $1, $2, $3, $4, $5, $6
                   WHERE (SELECT COUNT(*) FROM commands
                          WHERE repo = $1 AND author = $4 AND at > $7) < $8
                   ON CONFLICT (repo, comment) DO NOTHING";
        let row: &[&dyn Param] =
            &[&repo, comment, pull, author, at, &commands, &since, &STORED_PER_HOUR];
        if tx.changes(sql, row).await? {
            enqueue(&mut tx, job).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The requests that have not been run to their end, in the order they were written.
    pub async fn open_requests(&self, repo: u64, pull: u64) -> Result<Vec<Request>> {
        let sql = "SELECT * FROM commands WHERE repo = $1 AND pull = $2 AND done_at IS NULL
                   ORDER BY comment";
        let read = |row: &AnyRow| {
            Ok(Request {
                pull,
                comment: row.id("comment")?,
                author: row.try_get("author")?,
                at: row.time("at")?,
                commands: row.json("commands")?,
            })
        };
        self.reader.all(sql, &[&repo, &pull], read).await
    }

    pub async fn close_request(&self, repo: u64, request: &Request, answered: bool) -> Result<()> {
        let sql =
            "UPDATE commands SET done_at = $3, answered = $4 WHERE repo = $1 AND comment = $2";
        self.writer.run(sql, &[&repo, &request.comment, &self.now(), &answered]).await
    }

    pub async fn answered(&self, repo: u64, request: &Request) -> Result<Answered> {
        let sql = "SELECT COUNT(CASE WHEN author = $2 THEN 1 END) AS to_person,
                          COUNT(CASE WHEN pull = $3 THEN 1 END) AS on_thread, COUNT(*) AS in_repo
                   FROM commands WHERE repo = $1 AND done_at > $4 AND answered = 1";
        let since = self.clock.now() - hours(1);
        let row = self.reader.one(sql, &[&repo, &request.author, &request.pull, &since]).await?;
        Ok(Answered {
            to_person: row.try_get("to_person")?,
            on_thread: row.try_get("on_thread")?,
            in_repo: row.try_get("in_repo")?,
        })
    }
}
