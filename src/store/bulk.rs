//! Statements over many keys at once. Only numbers are ever written into their text.

use anyhow::Result;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use super::Tx;

/// Well within what both databases allow of rows and parameters in one statement.
pub const PER_STATEMENT: usize = 100;

/// A statement that will not come again, and so is not kept prepared.
pub fn once(sql: String) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(sql)).persistent(false)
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
