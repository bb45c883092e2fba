//! The jobs that take in what CI has done. No reply waits for any of it but the log of its own run.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Bot;
use super::record::LIVE;
use crate::clock::{hours, minutes, seconds};
use crate::github::model::{Conclusion, WorkflowRun};
use crate::queue::{self, FOLLOW};
use crate::scope::{Pace, Scope};
use crate::store::{Cursor, Job, JobEnd, Priority, Task};

/// For this long after GitHub has listed a repository, a webhook about it is taken to go by its
/// name.
const NAME_TRUSTED: SignedDuration = minutes(2);
/// How far back a poll lists the runs of Actions.
const POLLED_SPAN: SignedDuration = hours(3);
/// By this much another process may date a run before it can be seen.
const CLOCK_SKEW: SignedDuration = seconds(30);

impl Bot {
    /// One look at what is new. Without polling, it comes back only while a report is being
    /// followed.
    pub(super) async fn watch(&self, repo: u64) -> Result<JobEnd> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        if let Some(reset) = scope.is_on_reserve_until() {
            return Ok(JobEnd::again_at(reset));
        }
        scope.refresh().await?;
        let polled = scope.poll_ci(self.options.poll.map(|_| self.after_burst())).await;
        // Trouble with a system does not keep us from the logs that are due.
        scope.wake_backlog().await?;
        polled?;
        if self.options.poll.is_some() {
            self.answer_backfilled(&scope).await?;
        }
        let reported = scope.store().reported_builds(repo, self.now() - FOLLOW).await?;
        let newest_report =
            reported.last().filter(|_| self.sources.buildbot.is_some()).map(|run| run.ended_at);
        let following = newest_report.and_then(|at| queue::follow_up(at, self.now(), hours(4)));
        // Buildbot sends no webhooks, and builds whether or not people are active.
        let has_builds = self.sources.buildbot.is_some()
            && scope.store().cursor(repo, Cursor::NewestBuild).await?.is_some();
        let interval = match self.options.poll {
            Some(usual) if has_builds || following.is_some() => usual,
            Some(usual) => scope.poll_interval(Cursor::RunWebhook, usual).await?,
            None => return Ok(following.map_or(JobEnd::Done, JobEnd::again_at)),
        };
        Ok(JobEnd::again_at(self.now() + interval))
    }

    /// A poll passes over the runs that are stored already, and a back-fill answers none. So this
    /// answers those that a poll would have found, had a back-fill not come to them first.
    async fn answer_backfilled(&self, scope: &Scope<'_>) -> Result<()> {
        let (store, repo, now) = (scope.store(), scope.repo.id, self.now());
        let seen = store.cursor(repo, Cursor::FailuresSeen).await?;
        let ended_since = (seen.unwrap_or(now) - POLLED_SPAN).max(now - LIVE);
        let stored_since = seen.map_or(Timestamp::UNIX_EPOCH, |seen| seen - CLOCK_SKEW);
        let pulls = store.unjudged_pulls(repo, stored_since, ended_since).await?;
        let look =
            |number| Job::new(Task::Pull { repo, number }, Priority::Reply, self.after_burst());
        for job in pulls.into_iter().map(look) {
            store.ensure(job).await?;
        }
        store.move_cursors(repo, &[(Cursor::FailuresSeen, now)]).await
    }

    pub(super) async fn take_ended_run(&self, repo: u64, run: &str) -> Result<()> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(()) };
        // A busy repository has many runs, and each check of its name is a call.
        if scope.repo.confirmed_at < Some(self.now() - NAME_TRUSTED) {
            scope.refresh().await?;
        }
        let run: WorkflowRun = serde_json::from_str(run)?;
        // The settings may have changed, and no event tells us of that.
        if scope.repo.settings.is_none() || run.conclusion != Some(Conclusion::Success) {
            scope.read_settings().await?;
        }
        scope.take_announced_run(run, self.after_burst()).await?;
        scope.wake_backlog().await
    }

    pub(super) async fn backlog(&self, repo: u64) -> Result<JobEnd> {
        let Some(scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        Ok(scope.read_backlog(&mut Pace::slice(true)).await?.map_or(JobEnd::Done, JobEnd::again_at))
    }
}
