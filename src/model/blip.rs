//! A time that a flake failed one run of main, on one builder, and went away by itself.
//!
//! Seeing that takes the runs and commits around it. A flake has many such times, and they do not change, so each is
//! worked out once and then stands in for all of those.

use jiff::Timestamp;

use super::RunId;

#[derive(Clone, Copy, Debug)]
pub struct Blip {
    pub run: RunId,
    /// The run of the CI comment that tells of it too.
    pub report: Option<RunId>,
    /// When the commit that it built landed.
    pub position: Timestamp,
    /// When the run ended that passed again.
    pub passed_at: Timestamp,
}
