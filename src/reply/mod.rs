//! All that Alibi says, as functions from data to Markdown. Nothing here does I/O or reads a clock.
//!
//! Text from outside enters a reply only through `inert`. The same facts always give the same text,
//! so that a comment is edited only when there is news. No text carries its [`Marker`], and each
//! leaves room for one.

mod answer;
mod context;
mod evidence;
mod impact;
mod inert;
mod issue;
mod jobs;
pub mod listing;
mod marker;
mod next;
mod page;
mod reland;
mod render;
mod reruns;
mod row;
pub mod scorecard;
pub mod seal;
mod sentence;
#[cfg(test)]
mod tests;
mod tracker;
mod verdict;
mod why;

pub use answer::{Answer, Covered, Needs, NoRerun, answer, guide};
pub use context::{Context, LLVM_BUILDBOT};
pub use inert::visible;
pub use issue::{Draft, issue, summary, with_summary, without_summary};
pub use jobs::{RedJob, red_jobs};
pub use marker::{Marker, Stage};
pub use page::counted;
pub use reland::{Broke, Retest};
pub use render::{html, terminal};
pub use reruns::new_flake;
pub use row::{short_name, without_parameters};
pub use tracker::{Miss, came_back, gone_quiet, matches};
pub use verdict::{
    TakenBack, VERDICTS, Withdrawal, correction, heading, key, main_is_fixed, verdict, withdrawn,
    word,
};
pub use why::{evidence, unchecked, why};
