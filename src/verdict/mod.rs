//! Decides whether a pull request caused a failure: a pure function of an alarm and its facts.
//!
//! Each file in `observe/` works out some facts about a failure, and `rules` is one ordered list
//! over those. Nothing here does I/O or reads a clock. Missing data means "unclear".

mod evidence;
mod facts;
mod finding;
mod independence;
mod judge;
mod judgement;
mod observe;
mod recurring;
pub mod replay;
mod rerun;
mod rules;
pub mod settle;
mod subject;
#[cfg(test)]
mod tests;

pub use evidence::{Evidence, OnlyLinked, Witness};
pub use facts::{AlarmFacts, Facts};
pub use finding::{Fact, Finding, Side};
pub use judge::{judge, judge_together};
pub use judgement::{AlarmVerdict, FailureVerdict, Gap, blocking, overall};
pub use rerun::{main_could_tell, new_flake, worth_repeating};
pub use rules::Verdict;
