//! All that Alibi says, as functions from data to Markdown. Nothing here does I/O or reads a clock.
//!
//! Text from outside enters a reply only through `inert`. The same facts always give the same text, so that a
//! comment is edited only when there is news. No text carries its [`Marker`], and each leaves room for one.

mod answer;
mod context;
mod inert;
mod issue;
mod marker;
mod next;
mod page;
mod render;
mod row;
pub mod scorecard;
mod sentence;
#[cfg(test)]
mod tests;
mod verdict;
mod why;

pub use answer::{Answer, Needs, NoRerun, answer};
pub use context::Context;
pub use inert::visible;
pub use issue::issue;
pub use marker::{Marker, Stage};
pub use render::{html, terminal};
pub use row::short_name;
pub use verdict::{Withdrawal, correction, heading, verdict, withdrawn, word};
pub use why::{evidence, unchecked, why};
