//! Decides whether a pull request caused a failure: a pure function of a report and its facts.
//!
//! Nothing here does I/O or reads a clock. Missing data means "unclear".

mod change;
mod decide;
mod evidence;
mod facts;
mod issue_text;
mod issues;
mod judge;
pub mod keys;
mod later;
mod likeness;
mod mention;
mod near;
pub mod pin;
mod reach;
pub mod replay;
pub mod reverts;
mod site;
mod symbols;
#[cfg(test)]
mod tests;
mod timeline;
mod touch;
mod trouble;
mod witnesses;

pub use evidence::*;
pub use facts::*;
pub use judge::{blocking, judge, overall};
