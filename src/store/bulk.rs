//! Statements over many keys at once. Only numbers are ever written into their text.

use std::collections::BTreeSet;

use anyhow::Result;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use super::Tx;
use crate::verdict::keys::Key;

/// SQLite allows 500 parts in a union.
const PER_STATEMENT: usize = 100;

/// A statement that will not come again, and so is not kept prepared.
pub fn once(sql: String) -> Query<'static, Any, AnyArguments> {
    sqlx::query(AssertSqlSafe(sql)).persistent(false)
}

/// Each key's query, joined into as few unions as possible.
pub fn unions(keys: &BTreeSet<Key>, select: impl Fn(Key) -> String) -> Vec<String> {
    let selects: Vec<_> = keys.iter().copied().map(select).collect();
    selects.chunks(PER_STATEMENT).map(|selects| selects.join(" UNION ")).collect()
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
