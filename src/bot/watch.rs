//! The jobs that take in what CI has done. No reply waits for any of it but the log of its own run.

use anyhow::Result;

use super::Bot;
use super::poll_interval::Polled;
use crate::buildbot;
use crate::clock::hours;
use crate::github::model::{Conclusion, WorkflowRun};
use crate::queue::{self, FOLLOW};
use crate::scope::{Pace, Scope};
use crate::store::{Cursor, Job, JobEnd, Priority, Task};

impl Bot {
    /// One look at what is new. Without polling, it comes back only while a report is being followed.
    pub(super) async fn watch(&self, repo: u64) -> Result<JobEnd> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        if let Some(reset) = scope.is_on_reserve_until() {
            return Ok(JobEnd::again_at(reset));
        }
        scope.refresh().await?;
        // Trouble with one system keeps us from neither the other nor the logs that are due.
        let builds = scope.watch_builds().await;
        let jobs = match self.options.poll {
            Some(_) => scope.poll_workflow_runs(self.after_burst()).await,
            None => Ok(()),
        };
        scope.wake_backlog().await?;
        match builds {
            // The next look comes soon enough.
            Err(error) if error.is::<buildbot::Error>() => {
                tracing::warn!(error = format!("{error:#}"), "cannot list Buildbot's builds");
            }
            other => other?,
        }
        jobs?;
        let reported = scope.store().reported_builds(repo, self.now() - FOLLOW).await?;
        let newest_report =
            reported.last().filter(|_| self.sources.buildbot.is_some()).map(|run| run.ended_at);
        let following = newest_report.and_then(|at| queue::follow_up(at, self.now(), hours(4)));
        // Buildbot sends no webhooks, and builds whether or not people are active.
        let has_builds = self.sources.buildbot.is_some()
            && scope.store().cursor(repo, Cursor::NewestBuild).await?.is_some();
        let interval = match self.options.poll {
            Some(usual) if has_builds || following.is_some() => usual,
            Some(usual) => scope.poll_interval(Polled::WorkflowRuns, usual).await?,
            None => return Ok(following.map_or(JobEnd::Done, JobEnd::again_at)),
        };
        Ok(JobEnd::again_at(self.now() + interval))
    }

    pub(super) async fn take_ended_run(&self, repo: u64, run: &str) -> Result<()> {
        let Some(mut scope) = self.refreshed(repo).await? else { return Ok(()) };
        let run: WorkflowRun = serde_json::from_str(run)?;
        // The settings may have changed, and no event tells us of that.
        if scope.repo.settings.is_none() || run.conclusion != Some(Conclusion::Success) {
            scope.read_settings().await?;
        }
        scope.take_workflow_run(&run, Some(self.after_burst())).await?;
        scope.wake_backlog().await
    }

    pub(super) async fn backlog(&self, repo: u64) -> Result<JobEnd> {
        let Some(scope) = self.online(repo).await? else { return Ok(JobEnd::Done) };
        Ok(scope.read_backlog(&mut Pace::slice(true)).await?.map_or(JobEnd::Done, JobEnd::again_at))
    }
}

impl Scope<'_> {
    pub(super) async fn wake_backlog(&self) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let has_logs = !store.logs_to_read(repo, 1).await?.0.is_empty();
        if has_logs || !store.commits_without_files(repo, 1).await?.is_empty() {
            store.enqueue(&[Job::new(Task::Backlog { repo }, Priority::Label, self.now())]).await?;
        }
        Ok(())
    }
}
