//! Statements over many keys at once, and several queries in one statement.
//!
//! A list is one parameter, in JSON, so that a statement has one text for any length and stays prepared.

use std::marker::PhantomData;

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use rusqlite::types::{ToSql, ToSqlOutput};
use serde::de::DeserializeOwned;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe, Row};

use super::{Store, Tx, json, text};

/// A statement that is being put together. Each method that takes values returns the SQL that stands for them.
pub struct Statement {
    postgres: bool,
    parameters: Vec<Parameter>,
    /// The tables that [`Statement::with`] has added.
    tables: Vec<String>,
    /// The queries that [`Statement::select`] has added.
    queries: Vec<String>,
}

enum Parameter {
    Number(i64),
    Json(String),
}

impl ToSql for Parameter {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Number(number) => number.to_sql(),
            Self::Json(json) => json.to_sql(),
        }
    }
}

/// Stands for the rows of one of a statement's queries.
pub struct Wanted<T> {
    place: usize,
    rows: PhantomData<T>,
}

/// The rows of all of a statement's queries.
pub struct Found(Vec<String>);

impl Store {
    pub(super) fn statement(&self) -> Statement {
        Statement {
            postgres: self.postgres,
            parameters: Vec::new(),
            tables: Vec::new(),
            queries: Vec::new(),
        }
    }
}

impl Statement {
    pub fn number(&mut self, number: i64) -> String {
        // SQLite may plan by the value of a bare parameter, and then prepares the statement anew each time.
        format!("CAST({} AS BIGINT)", self.add(Parameter::Number(number)))
    }

    /// What follows a column that must have one of these values.
    pub fn in_numbers(&mut self, numbers: impl IntoIterator<Item = i64>) -> Result<String> {
        let elements = self.list(json(&Vec::from_iter(numbers))?);
        Ok(self.in_query(&format!("SELECT CAST(value AS BIGINT) FROM {elements}")))
    }

    /// What follows a column that must have one of a query's values.
    pub fn in_query(&self, query: &str) -> String {
        // With `IN`, PostgreSQL may go through all rows of the repository and try each against the query.
        if self.postgres { format!("= ANY (ARRAY({query}))") } else { format!("IN ({query})") }
    }

    /// A query that gives these texts.
    pub fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Result<String> {
        Ok(format!(
            "SELECT value FROM {}",
            self.list(json(&Vec::from_iter(texts.into_iter().map(text)))?)
        ))
    }

    /// A table with these columns.
    pub fn table<const N: usize>(
        &mut self,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [i64; N]>,
    ) -> Result<String> {
        let elements = self.list(json(&Vec::from_iter(rows.into_iter().map(Vec::from)))?);
        let row = if self.postgres { "CAST(value AS JSON)" } else { "value" };
        let column = |(place, name)| format!("CAST({row} ->> {place} AS BIGINT) AS {name}");
        let columns = Vec::from_iter(columns.into_iter().enumerate().map(column)).join(", ");
        Ok(format!("(SELECT {columns} FROM {elements})"))
    }

    /// Names the result of a query, for all that are added after it.
    pub fn with(&mut self, name: &str, query: &str) {
        self.tables.push(format!("{name} AS MATERIALIZED ({query})"));
    }

    /// Adds the query `SELECT {columns} FROM {from}`. The fields of `T` must be in the order of the columns.
    ///
    /// The database packs its rows into one JSON text, in no order. The driver takes longer to send a statement, and
    /// to hand over a row's values one by one, than the database takes to find them.
    pub fn select<T>(&mut self, columns: &str, from: &str) -> Wanted<T> {
        let row = self.array(columns);
        let packed = match self.postgres {
            true => format!("CAST(COALESCE(json_agg({row}), '[]') AS TEXT)"),
            false => format!("json_group_array({row})"),
        };
        self.queries.push(format!("(SELECT {packed} FROM {from})"));
        Wanted { place: self.queries.len() - 1, rows: PhantomData }
    }

    /// Runs all the queries that were added. They see the database as of one moment.
    pub async fn fetch(self, store: &Store) -> Result<Found> {
        let with = if self.tables.is_empty() { "" } else { "WITH" };
        let sql = format!("{with} {} SELECT {}", self.tables.join(", "), self.queries.join(", "));
        let (queries, mut packed) = (self.queries.len(), Vec::new());
        let keep = |text: &str| {
            packed.push(text.to_owned());
            Ok(())
        };
        self.read_texts(store, sql, queries, keep).await?;
        Ok(Found(packed))
    }

    /// Runs `SELECT {columns} FROM {from}` alone, and hands over its rows one by one: for rows that are too large to
    /// be held twice. The fields of `T` must be in the order of the columns.
    pub async fn for_each_row<T: DeserializeOwned>(
        self,
        store: &Store,
        columns: &str,
        from: &str,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let sql = format!("SELECT CAST({} AS TEXT) FROM {from}", self.array(columns));
        self.read_texts(store, sql, 1, |row| take(unpack(row)?)).await
    }

    /// Several values as one, which is read as a struct or a tuple.
    pub fn array(&self, values: &str) -> String {
        if self.postgres {
            format!("json_build_array({values})")
        } else {
            format!("json_array({values})")
        }
    }

    /// Hands over every value of a query that gives this many columns of text.
    async fn read_texts(
        self,
        store: &Store,
        sql: String,
        columns: usize,
        mut take: impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        if let Some(direct) = &store.direct {
            let take_row = |row: &rusqlite::Row| {
                (0..columns).try_for_each(|column| take(row.get_ref(column)?.as_str()?))
            };
            return direct.read(&sql, rusqlite::params_from_iter(self.parameters), take_row).await;
        }
        let mut rows = self.into_query(sql).fetch(&store.reader);
        while let Some(row) = rows.try_next().await? {
            (0..columns).try_for_each(|column| take(row.try_get(column)?))?;
        }
        Ok(())
    }

    /// An ordinary query with this text.
    pub fn into_query(self, sql: String) -> Query<'static, Any, AnyArguments> {
        self.parameters.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, parameter| {
            match parameter {
                Parameter::Number(number) => query.bind(number),
                Parameter::Json(json) => query.bind(json),
            }
        })
    }

    /// A table whose column `value` has the elements of a JSON array, which is given in SQL.
    pub fn elements(&self, array: &str) -> String {
        match self.postgres {
            true => format!("json_array_elements_text(CAST({array} AS JSON)) elements"),
            false => format!("json_each({array})"),
        }
    }

    fn list(&mut self, array: String) -> String {
        let array = self.add(Parameter::Json(array));
        self.elements(&array)
    }

    fn add(&mut self, parameter: Parameter) -> String {
        self.parameters.push(parameter);
        // To SQLite itself `$2` is a name, and only `?2` the second parameter.
        format!("{}{}", if self.postgres { '$' } else { '?' }, self.parameters.len())
    }
}

impl Found {
    pub fn rows<T: DeserializeOwned>(&self, wanted: Wanted<T>) -> Result<Vec<T>> {
        unpack(self.0.get(wanted.place).context("the rows are another statement's")?)
    }
}

fn unpack<T: DeserializeOwned>(packed: &str) -> Result<T> {
    serde_json::from_str(packed).context("cannot read the stored rows")
}

impl Store {
    /// Rows that are there already stay.
    pub(super) async fn insert_all<const N: usize>(
        &self,
        tx: &mut Tx,
        table: &'static str,
        columns: [&'static str; N],
        rows: impl IntoIterator<Item = [i64; N]>,
    ) -> Result<()> {
        let mut statement = self.statement();
        let (rows, columns) = (statement.table(columns, rows)?, columns.join(", "));
        // Without a `WHERE`, SQLite would take `ON` for a part of the `SELECT`.
        let sql = format!(
            "INSERT INTO {table} ({columns}) SELECT * FROM {rows} new WHERE TRUE ON CONFLICT DO NOTHING"
        );
        statement.into_query(sql).execute(&mut **tx).await?;
        Ok(())
    }
}
