//! GitHub's REST API and webhooks, behind our own types.
//!
//! A call that failed is not tried again here: the job queue does that. Only an expired token is replaced on the spot.

mod app;
mod auth;
mod client;
pub mod event;
pub mod model;
pub mod paging;
mod repo;
#[cfg(test)]
mod tests;
mod transport;

pub use app::{App, install_url};
pub use client::{Api, Client, Error, Optional, Page, SILENCE_IN_TIMEOUTS};
pub use repo::{Feed, Repo, Search};
