//! A record of each comment and issue before we create it, so that an unclear answer never leads to
//! a second one.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::Store;
use super::sql::{Columns, ms};
use super::statement::{Database, Param};

#[derive(Clone, Debug)]
pub struct Intent {
    pub repo: u64,
    /// Absent for an issue, of which a repository has one for each failure.
    pub pull: Option<u64>,
    pub what: String,
}

/// The last attempt at an intent.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub at: Timestamp,
    /// A hash of the text.
    pub digest: i64,
    /// The comment's id or the number, once it is known to exist.
    pub created: Option<u64>,
}

impl Intent {
    /// The parameters `$1` to `$3`, which name its row, and then these.
    fn key_and<'a>(&'a self, rest: &[&'a dyn Param]) -> Vec<&'a dyn Param> {
        [&[&self.repo as &dyn Param, self.pull.as_ref().unwrap_or(&0), &self.what], rest].concat()
    }
}

impl Store {
    pub async fn attempt(&self, intent: &Intent) -> Result<Option<Attempt>> {
        let sql = "SELECT * FROM intents WHERE repo = $1 AND pull = $2 AND what = $3";
        let read = |row: &AnyRow| {
            let created = row.maybe_id("created")?;
            Ok(Attempt { at: row.time("at")?, digest: row.try_get("digest")?, created })
        };
        self.reader.first(sql, &intent.key_and(&[]), read).await
    }

    /// The comments that we are known to have posted on a pull request.
    pub async fn posted(&self, repo: u64, pull: u64) -> Result<Vec<u64>> {
        let sql =
            "SELECT created FROM intents WHERE repo = $1 AND pull = $2 AND created IS NOT NULL";
        self.reader.all(sql, &[&repo, &pull], |row| row.id("created")).await
    }

    /// Begins an attempt. `None` if someone else has begun or confirmed one since `last`.
    pub async fn begin_attempt(
        &self,
        intent: &Intent,
        last: Option<Attempt>,
        digest: i64,
    ) -> Result<Option<Attempt>> {
        let sql = "INSERT INTO intents (repo, pull, what, at, digest) VALUES ($1, $2, $3, $4, $5)
                   ON CONFLICT (repo, pull, what) DO UPDATE
                   SET at = $4, digest = $5, created = NULL
                   WHERE intents.at = $6 AND COALESCE(intents.created, 0) = $7";
        let (at, last_at) = (self.clock.now(), last.map_or(-1, |last| ms(last.at)));
        let last_created = last.and_then(|last| last.created).unwrap_or(0);
        let params = intent.key_and(&[&at, &digest, &last_at, &last_created]);
        let has_begun = self.writer.changes(sql, &params).await?;
        Ok(has_begun.then_some(Attempt { at, digest, created: None }))
    }

    /// Dates an attempt from its unclear end, since its POST may have left late. False if it has
    /// been overtaken.
    pub async fn leave_open(&self, intent: &Intent, begun: Attempt) -> Result<bool> {
        Ok(self.begin_attempt(intent, Some(begun), begun.digest).await?.is_some())
    }

    /// Notes what stands on GitHub, unless something else is known to. Returns the one that counts.
    pub async fn confirm(&self, intent: &Intent, created: u64, digest: i64) -> Result<u64> {
        let sql = "INSERT INTO intents (repo, pull, what, at, digest, created)
                   VALUES ($1, $2, $3, $4, $5, $6)
                   ON CONFLICT (repo, pull, what) DO UPDATE
                   SET digest = $5, created = COALESCE(intents.created, $6)
                   RETURNING created";
        let now = self.now();
        self.writer.one(sql, &intent.key_and(&[&now, &digest, &created])).await?.id("created")
    }

    /// Forgets an attempt that certainly created nothing.
    pub async fn abandon(&self, intent: &Intent, begun: Attempt) -> Result<()> {
        let sql = "DELETE FROM intents WHERE repo = $1 AND pull = $2 AND what = $3 AND at = $4
                   AND created IS NULL";
        self.writer.run(sql, &intent.key_and(&[&begun.at])).await
    }
}
