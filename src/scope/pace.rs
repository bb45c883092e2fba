//! How a long reading shares the rate limit and its worker, and tells of its progress.

use anyhow::Result;
use jiff::Timestamp;

use super::Scope;
use crate::clock::seconds;
use crate::queue::Later;

/// The calls that one step takes, unless a pull request is very large.
const STEP_CALLS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Issues,
    Comments,
    Builds,
    Jobs,
    Logs,
    Pulls,
}

/// How a back-fill shares the rate limit and its worker.
pub struct Pace<'a> {
    /// After this many steps it makes way for other jobs.
    pub steps: usize,
    /// It leaves a fifth of the hourly allowance to live work.
    pub in_background: bool,
    /// Told of each step: the phase, and how much of it is done, from 0 to 1.
    pub progress: &'a (dyn Fn(Phase, f64) + Sync),
}

impl Pace<'_> {
    /// One slice of a job.
    pub fn slice(in_background: bool) -> Self {
        Self { steps: 20, in_background, progress: &|_, _| () }
    }

    /// Fails with [`Later`] when it is time to stop. `resumable` says whether stopping here keeps
    /// what was gained.
    pub fn step(
        &mut self,
        scope: &Scope<'_>,
        phase: Phase,
        done: f64,
        resumable: bool,
    ) -> Result<()> {
        (self.progress)(phase, done.clamp(0.0, 1.0));
        self.mind_the_rate_limit(scope)?;
        self.steps = self.steps.saturating_sub(1);
        if self.steps == 0 && resumable { Err(Later::at(scope.now())) } else { Ok(()) }
    }

    /// Fails with [`Later`] when too few calls are left for another step.
    pub fn mind_the_rate_limit(&self, scope: &Scope<'_>) -> Result<()> {
        let Some(quota) = scope.client.quota() else { return Ok(()) };
        let reserved = if self.in_background { quota.limit / 5 } else { 0 };
        if quota.remaining < STEP_CALLS + reserved && quota.reset > scope.now() {
            return Err(Later::at(quota.reset + seconds(1)));
        }
        Ok(())
    }
}

impl Scope<'_> {
    /// The last tenth of the hourly allowance is kept for replies. If no more is left, when polls
    /// may go on.
    pub fn is_on_reserve_until(&self) -> Option<Timestamp> {
        let quota = self.client.quota()?;
        (quota.remaining < quota.limit / 10 && quota.reset > self.now())
            .then(|| quota.reset + seconds(1))
    }

    /// How much of the way back to `since` lies behind a walk that has reached that time.
    pub fn share_since(&self, since: Timestamp, reached: Timestamp) -> f64 {
        self.now()
            .duration_since(reached)
            .div_duration_f64(self.now().duration_since(since).max(seconds(1)))
    }
}
