//! What a CI system does for us.

use anyhow::Result;
use futures_util::future::BoxFuture;
use jiff::Timestamp;

use super::recent::Recent;
use crate::model::{Run, RunId};
use crate::scope::{Pace, Scope, Urgency};
use crate::store::Checks;

pub type Work<'a, T = ()> = BoxFuture<'a, Result<T>>;

/// Each method stores what it finds. By default it finds nothing.
pub trait System: Sync {
    /// Takes in the runs that have ended since the last call.
    fn poll<'a>(&self, _: &'a Scope<'_>, _reply_at: Option<Timestamp>) -> Work<'a> {
        Box::pin(async { Ok(()) })
    }

    /// Takes in the runs since then, and can be resumed.
    fn backfill<'a>(&self, _: &'a Scope<'_>, _since: Timestamp, _: &'a mut Pace<'_>) -> Work<'a> {
        Box::pin(async { Ok(()) })
    }

    /// Takes in the runs of a pull request's commit.
    fn read_head<'a>(&self, _: &'a Scope<'_>, _pull: u64, _head: &'a str) -> Work<'a, HeadState> {
        Box::pin(async { Ok(HeadState::default()) })
    }

    /// Takes in main's runs around some red ones. Returns those whose history is now seen.
    fn read_recent<'a>(&self, _: &'a Scope<'_>, _: &'a Recent<'_>) -> Work<'a, Vec<RunId>> {
        Box::pin(async { Ok(Vec::new()) })
    }

    /// Reads what failed in a run. `None` if the run is another system's.
    fn read_log<'a>(&self, _: &'a Scope<'_>, _: &'a Run, _: Urgency) -> Option<Work<'a>> {
        None
    }
}

/// What CI says of a pull request's commit, beside its stored runs.
#[derive(Default)]
pub struct HeadState {
    pub checks: Checks,
    /// When each pipeline was started that has ended at least once.
    pub ended: Vec<Timestamp>,
    /// When each was started that has not.
    pub running: Vec<Timestamp>,
    /// A check is under way whose end no webhook will tell us of.
    pub has_pending_checks: bool,
}

impl HeadState {
    pub fn join(self, other: Self) -> Self {
        let (ours, theirs) = (self.checks, other.checks);
        Self {
            checks: Checks {
                are_unavailable: ours.are_unavailable || theirs.are_unavailable,
                are_running: ours.are_running || theirs.are_running,
                are_forbidden: ours.are_forbidden || theirs.are_forbidden,
                have_unjudged_failures: ours.have_unjudged_failures
                    || theirs.have_unjudged_failures,
            },
            ended: [self.ended, other.ended].concat(),
            running: [self.running, other.running].concat(),
            has_pending_checks: self.has_pending_checks || other.has_pending_checks,
        }
    }
}
