//! Alibi says whether a pull request probably caused its CI failure. [`run`] is the whole public
//! interface.

mod bot;
mod buildbot;
mod ci;
mod cli;
mod clock;
mod command;
mod context;
mod credentials;
mod github;
mod impact;
mod incident;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod limits;
mod model;
mod outbound;
mod parse;
mod profile;
mod prose;
mod queue;
mod reply;
mod scope;
mod settings;
mod status;
mod store;
mod text;
mod verdict;
mod web;

pub use cli::run;
