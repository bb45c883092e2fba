//! Statements over many keys at once. Only numbers are ever written into their text.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Row};

use super::Tx;

/// Well within what both databases allow of rows and parameters in one statement.
pub const PER_STATEMENT: usize = 100;

/// A statement that will not come again, and so is not kept prepared.
pub fn once(sql: String) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(sql)).persistent(false)
}

/// The rows of `SELECT {columns} FROM {from}`, in no order. The fields of `T` must be in the order of the columns.
/// `texts` are the parameters, from `$1` on.
///
/// The database packs all rows into one JSON text, because the driver takes longer to hand over a row's values one by
/// one than the database takes to find them.
pub async fn select_packed<T: DeserializeOwned>(
    connection: &mut AnyConnection,
    columns: &str,
    from: &str,
    texts: &[String],
) -> Result<Vec<T>> {
    let packed = match connection.backend_name() {
        "PostgreSQL" => format!("CAST(COALESCE(json_agg(json_build_array({columns})), '[]') AS TEXT)"),
        _ => format!("json_group_array(json_array({columns}))"),
    };
    let query = texts.iter().fold(once(format!("SELECT {packed} FROM {from}")), |query, text| query.bind(text));
    let row = query.fetch_one(connection).await?;
    serde_json::from_str(row.try_get(0)?).context("cannot read the stored rows")
}

/// Numbers with commas between, in as few lists as statements can take.
pub fn list(numbers: impl Iterator<Item = i64>) -> Vec<String> {
    let numbers: Vec<_> = numbers.map(|number| number.to_string()).collect();
    numbers.chunks(10 * PER_STATEMENT).map(|numbers| numbers.join(", ")).collect()
}

/// `into` is a table with its columns. Rows that are there already stay.
pub async fn insert_all<const COLUMNS: usize>(tx: &mut Tx, into: &'static str, rows: &[[i64; COLUMNS]]) -> Result<()> {
    for rows in rows.chunks(PER_STATEMENT) {
        let values: Vec<_> = rows.iter().map(|row| format!("({})", row.map(|it| it.to_string()).join(", "))).collect();
        once(format!("INSERT INTO {into} VALUES {} ON CONFLICT DO NOTHING", values.join(", ")))
            .execute(&mut **tx)
            .await?;
    }
    Ok(())
}
