//! A record of each comment and issue before we create it, so that an unclear answer never leads to
//! a second one.

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;

use super::Store;
use super::sql::{Columns, Query, id, ms};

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
    fn query(&self, sql: &'static str) -> Query<'_> {
        sqlx::query(sql).bind(id(self.repo)).bind(self.pull.map_or(0, id)).bind(&self.what)
    }
}

impl Store {
    pub async fn attempt(&self, intent: &Intent) -> Result<Option<Attempt>> {
        let query =
            intent.query("SELECT * FROM intents WHERE repo = $1 AND pull = $2 AND what = $3");
        let Some(row) = query.fetch_optional(&self.reader).await? else { return Ok(None) };
        let created = row.try_get::<Option<i64>, _>("created")?.map(i64::cast_unsigned);
        Ok(Some(Attempt { at: row.time("at")?, digest: row.try_get("digest")?, created }))
    }

    /// The comments that we are known to have posted on a pull request.
    pub async fn posted(&self, repo: u64, pull: u64) -> Result<Vec<u64>> {
        let query = sqlx::query(
            "SELECT created FROM intents WHERE repo = $1 AND pull = $2 AND created IS NOT NULL",
        );
        query
            .bind(id(repo))
            .bind(id(pull))
            .fetch_all(&self.reader)
            .await?
            .iter()
            .map(|row| row.id("created"))
            .collect()
    }

    /// Begins an attempt. `None` if someone else has begun or confirmed one since `last`.
    pub async fn begin_attempt(
        &self,
        intent: &Intent,
        last: Option<Attempt>,
        digest: i64,
    ) -> Result<Option<Attempt>> {
        let begun = Attempt { at: self.clock.now(), digest, created: None };
        let query = intent.query(
            "INSERT INTO intents (repo, pull, what, at, digest) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (repo, pull, what) DO UPDATE SET at = $4, digest = $5, created = NULL
             WHERE intents.at = $6 AND COALESCE(intents.created, 0) = $7",
        );
        let query = query.bind(ms(begun.at)).bind(digest).bind(last.map_or(-1, |last| ms(last.at)));
        let query = query.bind(last.and_then(|last| last.created).map_or(0, id));
        Ok((query.execute(&self.writer).await?.rows_affected() == 1).then_some(begun))
    }

    /// Dates an attempt from its unclear end, since its POST may have left late. False if it has
    /// been overtaken.
    pub async fn leave_open(&self, intent: &Intent, begun: Attempt) -> Result<bool> {
        Ok(self.begin_attempt(intent, Some(begun), begun.digest).await?.is_some())
    }

    /// Notes what stands on GitHub, unless something else is known to. Returns the one that counts.
    pub async fn confirm(&self, intent: &Intent, created: u64, digest: i64) -> Result<u64> {
        let query = intent.query(
            "INSERT INTO intents (repo, pull, what, at, digest, created) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (repo, pull, what) DO UPDATE SET digest = $5, created = COALESCE(intents.created, $6)
             RETURNING created",
        );
        let rows =
            query.bind(self.now()).bind(digest).bind(id(created)).fetch_all(&self.writer).await?;
        rows.first().map_or(Ok(created), |row| row.id("created"))
    }

    /// Forgets an attempt that certainly created nothing.
    pub async fn abandon(&self, intent: &Intent, begun: Attempt) -> Result<()> {
        let sql = "DELETE FROM intents WHERE repo = $1 AND pull = $2 AND what = $3 AND at = $4 AND created IS NULL";
        intent.query(sql).bind(ms(begun.at)).execute(&self.writer).await?;
        Ok(())
    }
}
