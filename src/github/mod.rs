//! GitHub's REST API and webhooks, behind our own types.
//!
//! octocrab signs and carries the requests. Its models reject values that GitHub sends, so the structs are ours.
//! Nothing here retries: the job queue does.

mod app;
mod client;
pub mod event;
pub mod model;
mod repo;

pub use app::App;
pub use client::{Api, Client, Error, Optional, Page};
pub use repo::{Feed, Repo, Search};
