//! GitHub Actions: all jobs on the watched branches, and on pull requests those of runs that went
//! red.

mod gate;
mod head;
mod intake;
mod jobs;
mod log;
mod packages;
mod poll;
mod recent;
mod target;
mod workflows;

use jiff::Timestamp;

use super::recent::Recent;
use super::system::{HeadState, System, Work};
use crate::model::{Run, RunId};
use crate::scope::{Pace, Scope, Urgency};

pub struct Actions;

impl System for Actions {
    fn poll<'a>(&self, scope: &'a Scope<'_>, reply_at: Option<Timestamp>) -> Work<'a> {
        Box::pin(async move {
            let Some(reply_at) = reply_at else { return Ok(()) };
            scope.poll_workflow_runs(reply_at).await
        })
    }

    fn backfill<'a>(
        &self,
        scope: &'a Scope<'_>,
        since: Timestamp,
        pace: &'a mut Pace<'_>,
    ) -> Work<'a> {
        Box::pin(scope.backfill_workflow_runs(since, pace))
    }

    fn read_head<'a>(&self, scope: &'a Scope<'_>, pull: u64, head: &'a str) -> Work<'a, HeadState> {
        Box::pin(scope.read_jobs(pull, head))
    }

    fn read_recent<'a>(
        &self,
        scope: &'a Scope<'_>,
        recent: &'a Recent<'_>,
    ) -> Work<'a, Vec<RunId>> {
        Box::pin(scope.read_recent_jobs(recent))
    }

    fn read_log<'a>(&self, scope: &'a Scope<'_>, run: &'a Run, _: Urgency) -> Option<Work<'a>> {
        Some(Box::pin(scope.read_job(run.clone(), run.job?)))
    }
}
