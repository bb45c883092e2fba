//! Turns each CI system into stored runs and their failures.
//!
//! Nothing here judges or writes to GitHub.

pub mod actions;
mod buildbot;
mod logs;
