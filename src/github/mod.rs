//! GitHub's REST API and webhooks: octocrab, behind our own types.
//!
//! A call that failed is not tried again here: the job queue does that. Only an expired token is
//! replaced on the spot.

mod answers;
mod app;
mod call;
mod client;
mod error;
pub mod event;
mod layers;
pub mod model;
pub mod paging;
mod quota;
mod repo;
#[cfg(test)]
mod tests;

pub use app::{App, install_url};
pub use client::{Api, Client, Page, SILENCE_IN_TIMEOUTS};
pub use error::{Error, Optional};
pub use repo::{Feed, Repo, RunFilter, Search};
