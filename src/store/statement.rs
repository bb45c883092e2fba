//! Runs a statement whose parameters are our own types, on a pool or in a transaction.

use anyhow::{Context, Result};
use futures_util::future::{BoxFuture, FutureExt};
use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{Any, AnyPool, AssertSqlSafe, Executor};

use super::sql::{Query, Tx, id, ms, query_with_lists, text};
use crate::incident::IncidentId;
use crate::incident::keys::Key;
use crate::model::RunId;

/// A value for one of `$1`, `$2` and so on.
pub trait Param: Sync {
    fn bind_to(&self, query: Query<'static>) -> Query<'static>;

    /// PostgreSQL needs the type of a NULL.
    fn bind_null(query: Query<'static>) -> Query<'static>
    where
        Self: Sized;
}

/// Implements [`Param`] for types that are stored as `$column`.
macro_rules! stored_as {
    ($column:ty, $($ours:ty => $convert:expr),+) => {$(
        impl Param for $ours {
            fn bind_to(&self, query: Query<'static>) -> Query<'static> {
                let convert: fn(&Self) -> $column = $convert;
                query.bind(convert(self))
            }

            fn bind_null(query: Query<'static>) -> Query<'static> {
                query.bind(None::<$column>)
            }
        }
    )+};
}

stored_as!(String, &str => |it| text(it), String => |it| text(it));
stored_as!(i64, i64 => |&it| it, u64 => |&it| id(it), u32 => |&it| it.into());
stored_as!(i64, bool => |&it| it.into(), Timestamp => |&it| ms(it));
stored_as!(i64, RunId => |it| it.0, Key => |it| it.0, IncidentId => |it| it.0);

impl<T: Param> Param for Option<T> {
    fn bind_to(&self, query: Query<'static>) -> Query<'static> {
        match self {
            Some(value) => value.bind_to(query),
            None => T::bind_null(query),
        }
    }

    fn bind_null(query: Query<'static>) -> Query<'static> {
        T::bind_null(query)
    }
}

/// A statement's text. A literal is kept prepared. A `String` is not, since it may hold a list.
pub trait Sql: Sized {
    fn into_query(self) -> Query<'static>;

    fn with(self, params: &[&dyn Param]) -> Query<'static> {
        params.iter().fold(self.into_query(), |query, param| param.bind_to(query))
    }
}

impl Sql for &'static str {
    fn into_query(self) -> Query<'static> {
        sqlx::query(self)
    }
}

impl Sql for String {
    fn into_query(self) -> Query<'static> {
        query_with_lists(self)
    }
}

/// Text that is put together from constants, and so is kept prepared.
pub struct Fixed(pub String);

impl Sql for Fixed {
    fn into_query(self) -> Query<'static> {
        sqlx::query(AssertSqlSafe(self.0))
    }
}

type Pending<'a, T> = BoxFuture<'a, Result<T>>;

/// Where a statement runs. Each is run to its end, which is when SQLite commits it.
pub trait Database<'a>: Sized {
    fn executor(self) -> impl Executor<'a, Database = Any> + 'a;

    fn run(self, sql: impl Sql, params: &[&dyn Param]) -> Pending<'a, ()> {
        self.changes(sql, params).map(|changed| changed.map(drop)).boxed()
    }

    /// Runs it, and returns whether it wrote any row.
    fn changes(self, sql: impl Sql, params: &[&dyn Param]) -> Pending<'a, bool> {
        self.executor().execute(sql.with(params)).map(|done| Ok(done?.rows_affected() > 0)).boxed()
    }

    fn rows(self, sql: impl Sql, params: &[&dyn Param]) -> Pending<'a, Vec<AnyRow>> {
        self.executor().fetch_all(sql.with(params)).map(|rows| Ok(rows?)).boxed()
    }

    /// The row of a statement that always gives one.
    fn one(self, sql: impl Sql, params: &[&dyn Param]) -> Pending<'a, AnyRow> {
        self.rows(sql, params).map(|rows| rows?.pop().context("the statement gave no row")).boxed()
    }

    fn exists(self, sql: impl Sql, params: &[&dyn Param]) -> Pending<'a, bool> {
        self.rows(sql, params).map(|rows| Ok(!rows?.is_empty())).boxed()
    }

    /// Reads each row.
    fn all<T, All: FromIterator<T>>(
        self,
        sql: impl Sql,
        params: &[&dyn Param],
        read: impl Fn(&AnyRow) -> Result<T> + Send + 'a,
    ) -> Pending<'a, All> {
        self.rows(sql, params).map(move |rows| rows?.iter().map(read).collect()).boxed()
    }

    /// Reads the row of a statement that gives one at most.
    fn first<T>(
        self,
        sql: impl Sql,
        params: &[&dyn Param],
        read: impl Fn(&AnyRow) -> Result<T> + Send + 'a,
    ) -> Pending<'a, Option<T>> {
        self.rows(sql, params).map(move |rows| rows?.first().map(read).transpose()).boxed()
    }
}

impl<'a> Database<'a> for &'a AnyPool {
    fn executor(self) -> impl Executor<'a, Database = Any> + 'a {
        self
    }
}

impl<'a> Database<'a> for &'a mut Tx {
    fn executor(self) -> impl Executor<'a, Database = Any> + 'a {
        &mut **self
    }
}
