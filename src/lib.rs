//! Alibi says whether a pull request probably caused its CI failure. [`run`] is the whole public interface.

mod cli;
mod command;
mod limits;
mod profile;
mod reply;
mod report;
mod settings;
mod text;
mod verdict;

pub use cli::run;
