//! Turns each CI system into stored runs and their failures.
//!
//! The rest of the program asks what a run is, and never where it came from. Another system is one
//! more implementation of [`System`], and its entry in [`SYSTEMS`]. Nothing here judges or writes
//! to GitHub.

mod actions;
mod buildbot;
mod checks;
mod logs;
mod recent;
mod system;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::Timestamp;

pub use self::recent::Recent;
pub use self::system::HeadState;
use self::system::System;
use crate::queue::Later;
use crate::scope::{Pace, Scope};

const SYSTEMS: [&dyn System; 3] = [&buildbot::Buildbot, &actions::Actions, &checks::Checks];

impl Scope<'_> {
    /// Takes in what is new. With `reply_at` polling is on, and pull requests that have failed are
    /// looked at then. Trouble with one system keeps us from no other.
    pub async fn poll_ci(&self, reply_at: Option<Timestamp>) -> Result<()> {
        let mut all = Ok(());
        for system in SYSTEMS {
            all = all.and(system.poll(self, reply_at).await);
        }
        all
    }

    /// Takes in the runs since then. The first trouble with a system is returned, not raised, since
    /// all the rest can be read without it.
    pub async fn backfill_ci(
        &self,
        since: Timestamp,
        pace: &mut Pace<'_>,
    ) -> Result<Option<anyhow::Error>> {
        let mut trouble = None;
        for system in SYSTEMS {
            match system.backfill(self, since, pace).await {
                Err(error) if error.is::<Later>() || error.is::<crate::github::Error>() => {
                    return Err(error);
                }
                other => trouble = trouble.or(other.err()),
            }
        }
        Ok(trouble)
    }

    /// Stores what every system has run on a pull request's commit.
    pub async fn read_head(&self, pull: u64, head: &str) -> Result<HeadState> {
        let states = try_join_all(SYSTEMS.map(|system| system.read_head(self, pull, head))).await?;
        Ok(states.into_iter().fold(HeadState::default(), HeadState::join))
    }
}
