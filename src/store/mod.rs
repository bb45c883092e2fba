//! The database: SQLite or PostgreSQL, from one set of queries. Each method is one transaction.
//!
//! Every row belongs to a repository, and no query crosses from one to another.

mod blips;
mod browse;
mod budget;
mod bulk;
mod commands;
mod commits;
mod culprits;
mod daily_runs;
mod direct;
mod followed;
mod heads;
mod history;
mod incidents;
mod intents;
mod issues;
mod jobs;
mod migrations;
mod news;
mod occurrences;
mod pull_record;
mod pulls;
mod reports;
mod repos;
mod run_row;
mod runs;
mod statistics;
mod stored_runs;
mod tested;
mod upgrade;
mod upkeep;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
pub use browse::MainRun;
pub use budget::Slot;
pub use commands::{Answered, Request};
pub use followed::{Coverage, FiledCause, Followed};
pub use heads::{ChangedFiles, StoredHead};
pub use history::Around;
pub use incidents::IncidentChange;
pub use intents::{Attempt, Intent};
pub use issues::IssueUpdate;
use jiff::Timestamp;
pub use jobs::{Job, Lane, Lease, Outcome, Priority, Task};
pub use pull_record::PullRecord;
pub use pulls::{Checks, Head, PullUpdate, Rerun, Said, Standing, StoredPull, Told};
pub use reports::{NewReport, StoredReport};
pub use repos::{Cursor, RepoUpdate, StoredRepo};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{Any, AnyPool, AssertSqlSafe, Executor, Row, Transaction};
pub use statistics::{Freshness, Parked, Totals, WAIT_BOUNDS};
pub use stored_runs::StoredRun;
pub use watch::{Allowance, TakenIn, Turn};

use self::direct::DirectReader;
use crate::clock::{Clock, from_millis};

/// Our queries are written to follow indexes from a few rows, in the order of their joins, as SQLite runs them.
/// PostgreSQL cannot know how short their lists are, and would scan whole tables and spend seconds compiling.
const FOLLOW_INDEXES: &str = "SET jit = off; SET join_collapse_limit = 1; SET enable_seqscan = off;
                              SET enable_hashjoin = off; SET enable_mergejoin = off";

/// A database's address. It may hold a password, so it does not print.
#[derive(Clone)]
pub struct DatabaseUrl {
    text: String,
    /// SQLite's file.
    pub file: Option<PathBuf>,
}

impl DatabaseUrl {
    pub fn parse(text: &str) -> Result<Self> {
        match text.split_once(':') {
            Some(("postgres" | "postgresql", _)) => Ok(Self { text: text.to_owned(), file: None }),
            Some(("sqlite", _)) => {
                let file = text.parse::<SqliteConnectOptions>()?.get_filename().to_owned();
                let create = match text.split_once('?') {
                    None => "?mode=rwc",
                    Some((_, options))
                        if options.split('&').any(|option| option.starts_with("mode=")) =>
                    {
                        ""
                    }
                    Some(_) => "&mode=rwc",
                };
                Ok(Self { text: format!("{text}{create}"), file: Some(file) })
            }
            _ => bail!("it must start with sqlite:// or postgres://"),
        }
    }

    pub fn exists(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.exists())
    }
}

#[derive(Clone)]
pub struct Store {
    reader: AnyPool,
    /// Takes the place of `reader` for packed rows, if the database is an SQLite file.
    direct: Option<Arc<DirectReader>>,
    /// SQLite has one writer, and waiting for it here is fairer and faster than SQLite's own retries.
    writer: AnyPool,
    postgres: bool,
    clock: Clock,
}

type Tx = Transaction<'static, Any>;

impl Store {
    /// Creates the database, or brings it up to date.
    pub async fn open(url: &DatabaseUrl, clock: Clock) -> Result<Self> {
        let store = Self::connect(url, clock).await?;
        migrations::all()
            .run(&store.writer)
            .await
            .context("cannot bring the database up to date")?;
        store.upgrade_reports().await.context("cannot bring the stored reports up to date")?;
        while store.rebuild_issue_keys().await? || store.rebuild_occurrence_keys().await? {}
        Ok(store)
    }

    /// An empty database that lives in memory.
    pub async fn scratch(clock: Clock) -> Result<Self> {
        Self::open(&DatabaseUrl::parse("sqlite::memory:?cache=private")?, clock).await
    }

    /// Opens a database that exists, so that nothing in it can change.
    pub async fn read_only(url: &DatabaseUrl, clock: Clock) -> Result<Option<Self>> {
        if !url.exists() {
            return Ok(None);
        }
        sqlx::any::install_default_drivers();
        let postgres = url.file.is_none();
        let guard: &[_] = match postgres {
            true => &[FOLLOW_INDEXES, "SET default_transaction_read_only = on"],
            false => &["PRAGMA query_only = ON"],
        };
        let pool =
            prepared(AnyPoolOptions::new(), guard).max_connections(1).connect(&url.text).await?;
        let store = Self { reader: pool.clone(), direct: None, writer: pool, postgres, clock };
        store.ping().await.context("it is not a database of Alibi's")?;
        Ok(Some(store))
    }

    async fn connect(url: &DatabaseUrl, clock: Clock) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new().acquire_timeout(Duration::from_secs(30));
        if url.file.is_none() {
            // A replica that is frozen in a transaction must not hold its locks for ever.
            let options = prepared(
                options,
                &[FOLLOW_INDEXES, "SET idle_in_transaction_session_timeout = '20s'"],
            );
            let pool = options.max_connections(8).connect(&url.text).await?;
            return Ok(Self {
                reader: pool.clone(),
                direct: None,
                writer: pool,
                postgres: true,
                clock,
            });
        }
        let options = options.test_before_acquire(false).idle_timeout(None).max_lifetime(None);
        let pragmas = &[
            "PRAGMA busy_timeout = 20000",
            "PRAGMA journal_mode = WAL",
            "PRAGMA synchronous = FULL",
        ];
        let writer =
            prepared(options.clone(), pragmas).max_connections(1).connect(&url.text).await?;
        let in_memory = url.text.contains(":memory:");
        let reader = if in_memory {
            writer.clone()
        } else {
            options.max_connections(4).connect_lazy(&url.text)?
        };
        let direct = url
            .file
            .clone()
            .filter(|file| file.exists())
            .map(|file| Arc::new(DirectReader::new(file)));
        Ok(Self { reader, direct, writer, postgres: false, clock })
    }

    pub async fn close(&self) {
        if let Some(direct) = &self.direct {
            direct.close().await;
        }
        self.reader.close().await;
        self.writer.close().await;
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT repo FROM jobs LIMIT 1").fetch_optional(&self.reader).await?;
        Ok(())
    }

    async fn begin(&self) -> Result<Tx> {
        Ok(self.writer.begin_with(if self.postgres { "BEGIN" } else { "BEGIN IMMEDIATE" }).await?)
    }

    /// Writers of one repository's facts take turns. Each touches many rows of news, in an order of its own, and what
    /// is new has no row to lock.
    async fn begin_in(&self, repo: u64) -> Result<Tx> {
        let mut tx = self.begin().await?;
        if self.postgres {
            let lock = sqlx::query("SELECT id FROM repos WHERE id = $1 FOR NO KEY UPDATE");
            lock.bind(id(repo)).execute(&mut *tx).await?;
        }
        Ok(tx)
    }

    fn now(&self) -> i64 {
        ms(self.clock.now())
    }
}

fn prepared(options: AnyPoolOptions, statements: &'static [&'static str]) -> AnyPoolOptions {
    options.after_connect(move |connection, _| {
        Box::pin(
            async move { connection.execute(AssertSqlSafe(statements.join("; "))).await.map(drop) },
        )
    })
}

fn ms(time: Timestamp) -> i64 {
    time.as_millisecond()
}

/// GitHub's numbers as the database takes them. [`Columns::id`] turns them back.
fn id(number: u64) -> i64 {
    number.cast_signed()
}

/// PostgreSQL refuses NUL in text.
fn text(text: &str) -> String {
    text.replace('\0', "")
}

fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// NULL reads as the default.
fn from_json<T: DeserializeOwned + Default>(text: Option<&str>, column: &str) -> Result<T> {
    let value = text.map(serde_json::from_str).transpose();
    Ok(value.with_context(|| format!("cannot read the stored {column}"))?.unwrap_or_default())
}

/// Reads a row's columns as our types.
trait Columns {
    fn id(&self, column: &str) -> Result<u64>;
    fn flag(&self, column: &str) -> Result<bool>;
    fn time(&self, column: &str) -> Result<Timestamp>;
    fn maybe_time(&self, column: &str) -> Result<Option<Timestamp>>;
    /// NULL reads as the default.
    fn json<T: DeserializeOwned + Default>(&self, column: &str) -> Result<T>;
}

impl Columns for AnyRow {
    fn id(&self, column: &str) -> Result<u64> {
        Ok(self.try_get::<i64, _>(column)?.cast_unsigned())
    }

    fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.try_get::<Option<i64>, _>(column)?.is_some_and(|value| value != 0))
    }

    fn time(&self, column: &str) -> Result<Timestamp> {
        Ok(from_millis(self.try_get(column)?))
    }

    fn maybe_time(&self, column: &str) -> Result<Option<Timestamp>> {
        Ok(self.try_get::<Option<i64>, _>(column)?.map(from_millis))
    }

    fn json<T: DeserializeOwned + Default>(&self, column: &str) -> Result<T> {
        from_json(self.try_get(column)?, column)
    }
}
