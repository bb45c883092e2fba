//! Decides whether a pull request caused a failure: a pure function of an alarm and its facts.
//!
//! Each file in `rules/` emits findings, `offsets` lets findings discount one another, and `decide` is a table over
//! what is left. Nothing here does I/O or reads a clock. Missing data means "unclear".

mod aftermath;
mod decide;
mod evidence;
mod facts;
mod finding;
mod independence;
mod judge;
mod judgement;
mod offsets;
pub mod replay;
mod rules;
pub mod settle;
mod subject;
#[cfg(test)]
mod tests;

pub use decide::Verdict;
pub use evidence::{Discount, Evidence, Witness};
pub use facts::Facts;
pub use finding::{Finding, Side, Strength};
pub use judge::judge;
pub use judgement::{AlarmVerdict, FailureVerdict, Gap, blocking, overall};
