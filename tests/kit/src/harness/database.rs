//! A fresh database for each test, and a look inside it.

use std::collections::BTreeMap;
use std::path::Path;

use reqwest::Url;
use sqlx::any::AnyRow;
use sqlx::migrate::Migrator;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

/// Holds the URL of a PostgreSQL server on which each test may create a database.
const POSTGRES_VARIABLE: &str = "ALIBI_TEST_POSTGRES";

pub struct Database {
    pub url: String,
    /// The server's URL, and the name to drop there afterwards.
    postgres: Option<(String, String)>,
}

impl Database {
    /// On PostgreSQL if `ALIBI_TEST_POSTGRES` is set, and otherwise a SQLite file in `folder`.
    pub(super) async fn fresh(folder: &Path) -> Self {
        let Ok(server) = std::env::var(POSTGRES_VARIABLE) else { return Self::sqlite(folder) };
        let name = format!("alibi_test_{}_{:08x}", std::process::id(), fastrand::u32(..));
        let mut url = Url::parse(&server)
            .unwrap_or_else(|error| panic!("{POSTGRES_VARIABLE} is no URL: {error}"));
        url.set_path(&name);
        query(&server, format!("CREATE DATABASE {name}")).await;
        Self { url: url.into(), postgres: Some((server, name)) }
    }

    pub(super) fn sqlite(folder: &Path) -> Self {
        Self { url: format!("sqlite://{}", folder.join("alibi.db").display()), postgres: None }
    }

    pub fn is_postgres(&self) -> bool {
        self.postgres.is_some()
    }

    /// Runs one statement. Returns its rows, with every value as text.
    pub async fn query(&self, sql: &str) -> Vec<Vec<String>> {
        query(&self.url, sql.to_owned()).await
    }

    /// Breaks or mends it. PostgreSQL drops and refuses all connections; SQLite loses its table of
    /// jobs.
    pub async fn set_working(&self, working: bool) {
        let Some((server, name)) = &self.postgres else {
            let (from, to) = if working { ("lost", "jobs") } else { ("jobs", "lost") };
            return drop(self.query(&format!("ALTER TABLE {from} RENAME TO {to}")).await);
        };
        query(server, format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {working}")).await;
        if !working {
            let sessions = format!("pg_stat_activity WHERE datname = '{name}'");
            query(
                server,
                format!("SELECT COUNT(pg_terminate_backend(pid, 10000)) FROM {sessions}"),
            )
            .await;
        }
    }

    /// Whether a process holds SQLite's one lock for writing, and keeps it.
    pub async fn is_locked(&self) -> bool {
        !self.is_postgres() && try_query(&self.url, "UPDATE jobs SET wakes = wakes").await.is_err()
    }

    /// Runs a script on a database that the App has yet to open, after that many of the App's
    /// migrations.
    pub async fn load(&self, migrations: usize, script: &str) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../migrations");
        let mut migrator = Migrator::new(folder).await.expect("the App's migrations");
        migrator.migrations.to_mut().truncate(migrations);
        let url =
            if self.is_postgres() { self.url.clone() } else { format!("{}?mode=rwc", self.url) };
        sqlx::any::install_default_drivers();
        let mut connection = AnyConnection::connect(&url).await.expect("a database");
        migrator.run(&mut connection).await.expect("the migrations");
        sqlx::raw_sql(AssertSqlSafe(script))
            .execute(&mut connection)
            .await
            .expect("a script that fits the schema");
        connection.close().await.expect("a clean end");
    }

    /// The sorted rows of each table.
    pub async fn dump(&self) -> BTreeMap<String, Vec<Vec<String>>> {
        let tables = if self.is_postgres() {
            "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = 'public'"
        } else {
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        };
        let mut dump = BTreeMap::new();
        for table in self
            .query(tables)
            .await
            .into_iter()
            .flatten()
            .filter(|table| !table.starts_with("_sqlx"))
        {
            let mut rows = self.query(&format!("SELECT * FROM {table}")).await;
            rows.sort();
            dump.insert(table, rows);
        }
        dump
    }

    /// The tables that hold `text` anywhere.
    pub async fn tables_with(&self, text: &str) -> Vec<String> {
        let holds = |rows: &[Vec<String>]| rows.iter().flatten().any(|value| value.contains(text));
        self.dump()
            .await
            .into_iter()
            .filter(|(_, rows)| holds(rows))
            .map(|(table, _)| table)
            .collect()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some((server, name)) = self.postgres.take() else { return };
        // The test's runtime cannot be blocked on from inside.
        let dropping = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .expect("a runtime");
            runtime.block_on(query(&server, format!("DROP DATABASE {name} WITH (FORCE)")));
        });
        // A failure has been printed, and is none of the test's.
        let _ = dropping.join();
    }
}

async fn query(url: &str, sql: String) -> Vec<Vec<String>> {
    let rows = tokio::time::timeout(super::PATIENCE, try_query(url, &sql)).await;
    let rows = rows
        .unwrap_or_else(|_| panic!("{sql} timed out"))
        .unwrap_or_else(|error| panic!("{sql} failed: {error}"));
    rows.iter().map(|row| (0..row.len()).map(|column| text(row, column)).collect()).collect()
}

async fn try_query(url: &str, sql: &str) -> sqlx::Result<Vec<AnyRow>> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await?;
    let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&mut connection).await?;
    connection.close().await.map(|()| rows)
}

fn text(row: &AnyRow, column: usize) -> String {
    let number =
        row.try_get::<Option<i64>, _>(column).map(|number| number.map(|number| number.to_string()));
    let value = number.or_else(|_| row.try_get::<Option<String>, _>(column));
    value.expect("a column of numbers or text").unwrap_or_else(|| "NULL".to_owned())
}
