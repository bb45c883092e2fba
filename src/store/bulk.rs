//! Statements over many keys at once, and several queries in one statement.
//!
//! A list is one parameter, in JSON, so that a statement has one text for any length and stays prepared.

use std::marker::PhantomData;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe, Executor, Row};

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

/// Stands for the rows of one of a statement's queries.
pub struct Wanted<T> {
    place: usize,
    rows: PhantomData<T>,
}

/// The rows of all of a statement's queries.
pub struct Found(AnyRow);

impl Store {
    pub(super) fn statement(&self) -> Statement {
        Statement { postgres: self.postgres, parameters: Vec::new(), tables: Vec::new(), queries: Vec::new() }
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
        Ok(format!("SELECT value FROM {}", self.list(json(&Vec::from_iter(texts.into_iter().map(text)))?)))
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
        let packed = match self.postgres {
            true => format!("CAST(COALESCE(json_agg(json_build_array({columns})), '[]') AS TEXT)"),
            false => format!("json_group_array(json_array({columns}))"),
        };
        self.queries.push(format!("(SELECT {packed} FROM {from})"));
        Wanted { place: self.queries.len() - 1, rows: PhantomData }
    }

    /// Runs all the queries that were added. They see the database as of one moment.
    pub async fn fetch(self, connection: impl Executor<'_, Database = Any>) -> Result<Found> {
        let with = if self.tables.is_empty() { "" } else { "WITH" };
        let sql = format!("{with} {} SELECT {}", self.tables.join(", "), self.queries.join(", "));
        Ok(Found(self.into_query(sql).fetch_one(connection).await?))
    }

    /// An ordinary query with this text.
    pub fn into_query(self, sql: String) -> Query<'static, Any, AnyArguments> {
        self.parameters.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, parameter| match parameter {
            Parameter::Number(number) => query.bind(number),
            Parameter::Json(json) => query.bind(json),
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
        format!("${}", self.parameters.len())
    }
}

impl Found {
    pub fn rows<T: DeserializeOwned>(&self, wanted: Wanted<T>) -> Result<Vec<T>> {
        serde_json::from_str(self.0.try_get(wanted.place)?).context("cannot read the stored rows")
    }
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
        let sql = format!("INSERT INTO {table} ({columns}) SELECT * FROM {rows} new WHERE TRUE ON CONFLICT DO NOTHING");
        statement.into_query(sql).execute(&mut **tx).await?;
        Ok(())
    }
}
