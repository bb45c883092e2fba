//! Decides whether a pull request caused a failure: a pure function of a report and its facts.
//!
//! Nothing here does I/O or reads a clock. Missing data means "unclear".

mod evidence;
mod facts;

pub use evidence::*;
pub use facts::*;
