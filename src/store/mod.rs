//! The database: SQLite or PostgreSQL, from one set of queries. Each method is one transaction.
//!
//! Every row belongs to a repository, and no query crosses from one to another.

mod absences;
mod browse;
mod budget;
mod builders;
mod clock;
mod commands;
mod commits;
mod culprits;
mod faults;
mod followed;
mod heads;
mod history;
mod incidents;
mod intents;
mod issues;
mod jobs;
mod last_green;
mod lines;
mod news;
mod occurrences;
mod pull_record;
mod pulls;
mod recurrences;
mod reports;
mod repos;
mod reruns;
mod run_row;
mod runs;
mod scrub;
mod sql;
mod statement;
mod statistics;
mod stored_runs;
mod task;
mod tested;
mod ties;
mod upgrade;
mod upkeep;
mod watch;
mod workflows;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use absences::{Absence, Subject};
use anyhow::{Context, Result, bail};
pub use browse::MainRun;
pub use budget::Turn;
pub use builders::{RedStreak, Tally};
pub use commands::{Answered, Request};
pub use faults::{Part, StoredFault};
pub use followed::{Coverage, FiledCause, Followed};
pub use heads::{ChangedFiles, StoredHead};
pub use history::HistoryQuery;
pub use incidents::IncidentChange;
pub use intents::{Attempt, Intent};
pub use issues::IssueUpdate;
pub use jobs::{JobEnd, Lease, Opening};
pub use pull_record::PullRecord;
pub use pulls::{Checks, Head, Notified, PullUpdate, Rerun, Standing, StoredPull, StoredVerdict};
pub use reports::{NewReport, StoredReport};
pub use repos::{Cursor, RepoUpdate, StoredRepo};
pub use reruns::StartedRerun;
use sqlx::any::AnyPoolOptions;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, AssertSqlSafe, Executor};
pub use statistics::{FailingJob, Freshness, Totals, WAIT_BOUNDS};
pub use stored_runs::StoredRun;
pub use task::{Job, Lane, Priority, Task};
pub use watch::Allowance;
pub use workflows::{Progress, StoredWorkflow, TakenIn};

use self::sql::{Tx, id, ms};
use crate::clock::Clock;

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
    /// SQLite has one writer, and waiting for it here is fairer and faster than SQLite's own
    /// retries.
    writer: AnyPool,
    postgres: bool,
    clock: Clock,
    replayed: Option<recurrences::Replayed>,
}

impl Store {
    /// Creates the database, or brings it up to date.
    pub async fn open(url: &DatabaseUrl, clock: Clock) -> Result<Self> {
        let store = Self::connect(url, clock).await?;
        store.upgrade().await.context("cannot bring the database up to date")?;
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
        // To read a database SQLite creates two files beside it, unless it is told that nobody
        // writes. Nobody does if the write-ahead log is not there already.
        let Some(file) = url.file.as_ref().filter(|file| !has_write_ahead_log(file)) else {
            return Self::connect_to_read(url, "", clock).await.map(Some);
        };
        let is_writable = std::fs::File::options().append(true).open(file).is_ok();
        if is_writable && let Ok(store) = Self::connect_to_read(url, "", clock.clone()).await {
            return Ok(Some(store));
        }
        Self::connect_to_read(url, "&immutable=true", clock).await.map(Some)
    }

    async fn connect_to_read(url: &DatabaseUrl, options: &str, clock: Clock) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (postgres, address) = (url.file.is_none(), format!("{}{options}", url.text));
        let guard: &[_] = match postgres {
            true => &["SET default_transaction_read_only = on"],
            false => &["PRAGMA query_only = ON"],
        };
        let pool =
            prepared(AnyPoolOptions::new(), guard).max_connections(1).connect(&address).await?;
        let store = Self { reader: pool.clone(), writer: pool, postgres, clock, replayed: None };
        store.ping().await.context("it is not a database of Alibi's")?;
        Ok(store)
    }

    async fn connect(url: &DatabaseUrl, clock: Clock) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = AnyPoolOptions::new().acquire_timeout(Duration::from_secs(30));
        if url.file.is_none() {
            // A replica that is frozen in a transaction must not hold its locks for ever.
            let options = prepared(options, &["SET idle_in_transaction_session_timeout = '20s'"]);
            let pool = options.max_connections(8).connect(&url.text).await?;
            return Ok(Self {
                reader: pool.clone(),
                writer: pool,
                postgres: true,
                clock,
                replayed: None,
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
        Ok(Self { reader, writer, postgres: false, clock, replayed: None })
    }

    pub async fn close(&self) {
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

    /// A transaction that only reads, and sees the database as of one moment.
    async fn begin_read(&self) -> Result<Tx> {
        let begin = if self.postgres { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" };
        Ok(self.reader.begin_with(begin).await?)
    }

    /// Writers of one repository's facts take turns. Each touches many rows of news, in an order of
    /// its own, and what is new has no row to lock.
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

fn has_write_ahead_log(database: &Path) -> bool {
    let mut log = database.as_os_str().to_owned();
    log.push("-wal");
    Path::new(&log).exists()
}

fn prepared(options: AnyPoolOptions, statements: &'static [&'static str]) -> AnyPoolOptions {
    options.after_connect(move |connection, _| {
        Box::pin(
            async move { connection.execute(AssertSqlSafe(statements.join("; "))).await.map(drop) },
        )
    })
}
