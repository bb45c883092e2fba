//! How our types go into statements and come out of rows.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, AssertSqlSafe, Row, Transaction};

use crate::clock::from_millis;

pub type Tx = Transaction<'static, Any>;
pub type Query<'a> = sqlx::query::Query<'a, Any, AnyArguments>;

pub fn ms(time: Timestamp) -> i64 {
    time.as_millisecond()
}

/// GitHub's numbers as the database takes them. [`Columns::id`] turns them back.
pub fn id(number: u64) -> i64 {
    number.cast_signed()
}

/// PostgreSQL refuses NUL in text.
pub fn text(text: &str) -> String {
    text.replace('\0', "")
}

/// The pattern that finds this text anywhere, for `LIKE ... ESCAPE '!'`.
pub fn containing(part: &str) -> String {
    format!("%{}%", text(part).replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// What goes between the brackets of `IN (...)`. The two databases share no way to bind a list,
/// and numbers are safe to write into a statement.
pub fn list(numbers: impl IntoIterator<Item = i64>) -> String {
    let numbers: Vec<_> = numbers.into_iter().map(|number| number.to_string()).collect();
    if numbers.is_empty() { "NULL".into() } else { numbers.join(", ") }
}

/// What follows `VALUES`. There must be at least one row.
pub fn values<const N: usize>(rows: &[[i64; N]]) -> String {
    Vec::from_iter(rows.iter().map(|&row| format!("({})", list(row)))).join(", ")
}

/// A statement that holds a [`list`] or [`values`]. Its text changes each time, so it is not kept
/// prepared.
pub fn query_with_lists(sql: String) -> Query<'static> {
    sqlx::query(AssertSqlSafe(sql)).persistent(false)
}

/// `table` is followed by its columns. Rows that are there already stay.
pub async fn insert_all<const N: usize>(
    tx: &mut Tx,
    table: &'static str,
    rows: &[[i64; N]],
) -> Result<()> {
    if !rows.is_empty() {
        let sql = format!("INSERT INTO {table} VALUES {} ON CONFLICT DO NOTHING", values(rows));
        query_with_lists(sql).execute(&mut **tx).await?;
    }
    Ok(())
}

/// Reads a row's columns as our types.
pub trait Columns {
    fn id(&self, column: &str) -> Result<u64>;
    fn maybe_id(&self, column: &str) -> Result<Option<u64>>;
    /// The numbers that `string_agg` has joined with commas.
    fn numbers(&self, column: &str) -> Result<Vec<i64>>;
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

    fn maybe_id(&self, column: &str) -> Result<Option<u64>> {
        Ok(self.try_get::<Option<i64>, _>(column)?.map(i64::cast_unsigned))
    }

    fn numbers(&self, column: &str) -> Result<Vec<i64>> {
        let joined: Option<&str> = self.try_get(column)?;
        Ok(joined
            .iter()
            .flat_map(|joined| joined.split(','))
            .map(str::parse)
            .collect::<Result<_, _>>()?)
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
        let text: Option<&str> = self.try_get(column)?;
        let value = text.map(serde_json::from_str).transpose();
        Ok(value.with_context(|| format!("cannot read the stored {column}"))?.unwrap_or_default())
    }
}
