//! Alibi says whether a pull request probably caused its CI failure. [`run`] is the whole public interface.

mod bot;
mod buildbot;
mod cli;
mod clock;
mod command;
mod credentials;
mod github;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod limits;
mod profile;
mod reply;
mod report;
mod settings;
mod store;
mod text;
mod verdict;
mod web;

pub use cli::run;
