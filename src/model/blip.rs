//! A time that a flake failed one run of main, on one builder, and went away by itself.
//!
//! Seeing that takes the runs and commits around it. A flake has many such times, and they do not change, so each is
//! worked out once and then stands in for all of those.

use serde::{Deserialize, Serialize};

use super::{JobLink, Run, RunId, RunResult, Source, Tree};
use crate::clock::from_millis;

/// Times are in milliseconds, which are much quicker to read than dates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blip {
    pub run: RunId,
    /// The run of the CI comment that tells of it too.
    pub report: Option<RunId>,
    pub source: Source,
    pub job: Option<JobLink>,
    pub started_at: i64,
    pub ended_at: i64,
    /// When the commit that it built landed.
    pub position: i64,
    /// When the run ended that passed again.
    pub passed_at: i64,
}

impl Blip {
    /// Its run, as far as a verdict looks at it.
    pub fn into_run(self) -> Run {
        Run {
            id: self.run,
            source: self.source,
            job: self.job,
            tree: Tree::Main { commit: None },
            started_at: from_millis(self.started_at),
            ended_at: from_millis(self.ended_at),
            result: RunResult::Failed,
            ..Run::default()
        }
    }
}
