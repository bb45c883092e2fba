//! A database that a release wrote opens whole in every later one.
//!
//! Each dump is named after the last migration of its schema, and is never edited: a stored type
//! that changes needs a migration or a default.

mod schema_0001;
mod schema_0003;
mod story;
