//! Slash commands, kept by comment id so that each runs once.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::jobs::enqueue;
use super::sql::{Columns, id, json, ms, text};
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
        let mut tx = self.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO commands (repo, comment, pull, author, at, commands) SELECT $1, $2, $3, $4, $5, $6
             WHERE (SELECT COUNT(*) FROM commands WHERE repo = $1 AND author = $4 AND at > $7) < $8
             ON CONFLICT (repo, comment) DO NOTHING",
        );
        let insert = insert
            .bind(id(repo))
            .bind(id(request.comment))
            .bind(id(request.pull))
            .bind(text(&request.author));
        let insert = insert
            .bind(ms(request.at))
            .bind(json(&request.commands)?)
            .bind(ms(request.at - hours(1)));
        if insert.bind(STORED_PER_HOUR).execute(&mut *tx).await?.rows_affected() == 1 {
            enqueue(&mut tx, job).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The requests that have not been run to their end, in the order they were written.
    pub async fn open_requests(&self, repo: u64, pull: u64) -> Result<Vec<Request>> {
        let query = sqlx::query(
            "SELECT * FROM commands WHERE repo = $1 AND pull = $2 AND done_at IS NULL ORDER BY comment",
        );
        let request = |row: &sqlx::any::AnyRow| {
            Ok(Request {
                pull,
                comment: row.id("comment")?,
                author: row.try_get("author")?,
                at: row.time("at")?,
                commands: row.json("commands")?,
            })
        };
        query
            .bind(id(repo))
            .bind(id(pull))
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(request)
            .collect()
    }

    pub async fn close_request(&self, repo: u64, request: &Request, answered: bool) -> Result<()> {
        let query = sqlx::query(
            "UPDATE commands SET done_at = $3, answered = $4 WHERE repo = $1 AND comment = $2",
        );
        query
            .bind(id(repo))
            .bind(id(request.comment))
            .bind(self.now())
            .bind(i64::from(answered))
            .execute(&self.writer)
            .await?;
        Ok(())
    }

    pub async fn answered(&self, repo: u64, request: &Request) -> Result<Answered> {
        let query = sqlx::query_as(
            "SELECT COUNT(CASE WHEN author = $2 THEN 1 END), COUNT(CASE WHEN pull = $3 THEN 1 END), COUNT(*)
             FROM commands WHERE repo = $1 AND done_at > $4 AND answered = 1",
        );
        let query = query
            .bind(id(repo))
            .bind(&request.author)
            .bind(id(request.pull))
            .bind(ms(self.clock.now() - hours(1)));
        let (to_person, on_thread, in_repo) = query.fetch_one(&self.reader).await?;
        Ok(Answered { to_person, on_thread, in_repo })
    }
}
