//! Which function does each kind of job, and when a job that failed is tried again.

use anyhow::{Result, anyhow};
use jiff::SignedDuration;

use super::Bot;
use crate::clock::{hours, minutes};
use crate::model::RunId;
use crate::parse::redact;
use crate::queue::{ATTEMPTS, Handler, Later, Queue, pause_after_failure, pause_until};
use crate::scope::Urgency;
use crate::store::{Job, JobEnd, Lease, Part, Priority, Task};
use crate::{buildbot, github};

impl Handler for Bot {
    fn queue(&self) -> &Queue {
        &self.queue
    }

    async fn prepare(&self) -> Result<()> {
        let discover = Job::new(Task::Discover, Priority::Reply, self.now());
        let upkeep = Job::new(Task::Upkeep, Priority::Label, self.now());
        self.sources.store.enqueue(&[discover, upkeep]).await
    }

    async fn run(&self, lease: &Lease) -> Result<JobEnd> {
        let task = lease.task.as_ref().map_err(|error| anyhow!("cannot read the job: {error}"))?;
        anyhow::ensure!(
            lease.attempts <= ATTEMPTS || recurs(task),
            "the process ended each time that it ran"
        );
        let again = |pause| JobEnd::again_at(self.now() + pause);
        match *task {
            Task::Event { ref event, .. } => {
                self.on_event(event, lease.delivery.as_deref()).await?
            }
            Task::Pull { repo, number } => return self.look_at_pull(repo, number, lease).await,
            Task::Issue { repo, number } => return self.look_at_issue(repo, number, lease).await,
            Task::File { repo } => return self.file_unasked(repo, lease).await,
            Task::Review { repo, number } => return self.review(repo, number).await,
            Task::Incidents { repo } => return self.update_incidents(repo).await,
            Task::Watch { repo } => return self.watch(repo).await,
            Task::Backlog { repo } => return self.backlog(repo).await,
            Task::WorkflowRun { repo, ref run } => self.take_ended_run(repo, run).await?,
            Task::Log { repo, run } => {
                if let Some(scope) = self.online(repo).await? {
                    scope.read_log(RunId(run), Urgency::Live).await?;
                }
            }
            Task::Sync { repo } => return self.sync(repo).await,
            Task::Backfill { repo } => self.backfill(repo).await?,
            Task::Vet { repo } => {
                if let Some(scope) = self.refreshed(repo).await? {
                    scope.vet_issues().await?;
                }
            }
            Task::Discover => return Ok(JobEnd::again_at(self.discover().await?)),
            Task::Upkeep => {
                let store = &self.sources.store;
                if store.prune(self.options.retention).await? {
                    return Ok(again(SignedDuration::ZERO));
                }
                // One more try, in case it was a long outage that parked them.
                store.revive(ATTEMPTS - 1).await?;
                return Ok(again(hours(6)));
            }
        }
        Ok(JobEnd::Done)
    }

    async fn finish(&self, lease: &Lease, result: Result<JobEnd>) -> Result<()> {
        self.check_key(lease, result.as_ref().err()).await?;
        let (store, end) = (&self.sources.store, self.end_of(lease, result).await?);
        let was_taken_over = !store.finish(lease, &end).await?;
        // We ran beside the job's new owner. One more run removes whatever we both wrote.
        if was_taken_over && let Ok(Task::Pull { repo, number }) = lease.task {
            let retry_at = if let JobEnd::Failed { retry_at, .. } = end { retry_at } else { None };
            store.redo_pull(repo, number, retry_at.unwrap_or(self.now())).await?;
        }
        Ok(())
    }
}

impl Bot {
    async fn end_of(&self, lease: &Lease, result: Result<JobEnd>) -> Result<JobEnd> {
        let installation = self.note_quota(lease).await?;
        let error = match result {
            Ok(end) => return Ok(end),
            Err(error) => error,
        };
        if let Some(&Later { at, priority }) = error.downcast_ref() {
            return Ok(JobEnd::Again { at, priority, holds_from: None });
        }
        if let Some(&buildbot::Error::NotBefore(at)) = error.downcast_ref() {
            return Ok(JobEnd::again_at(at));
        }
        if let Some(&github::Error::RateLimited { retry_after, reset }) = error.downcast_ref() {
            let at = match (retry_after, reset) {
                (None, None) => self.back_off.next(installation, self.now()),
                _ => pause_until(self.now(), retry_after, reset),
            };
            tracing::warn!(until = %at, "GitHub's rate limit is reached");
            if let Some(installation) = installation {
                self.sources.store.pause(installation, at).await?;
            }
            return Ok(JobEnd::again_at(at));
        }
        let shortest_pause = if error.is::<buildbot::Error>() {
            // An earlier retry would find Buildbot still resting, which resets the count of
            // attempts.
            buildbot::REST
        } else if error.downcast_ref().is_some_and(github::Error::is_forbidden) {
            minutes(1)
        } else {
            SignedDuration::ZERO
        };
        // The operator's page shows the error, which may quote what could not be read.
        let error = redact(&format!("{error:#}")).into_owned();
        let pause = pause_after_failure(lease.attempts).max(shortest_pause);
        let retry_at = match &lease.task {
            Ok(Task::Watch { .. }) if self.options.poll.is_none() && lease.attempts >= ATTEMPTS => {
                return Ok(JobEnd::Done);
            }
            Ok(Task::Discover) if self.options.poll.is_none() => {
                Some(self.now() + pause.min(self.discovery_interval()))
            }
            Ok(task) if recurs(task) => Some(self.now() + pause.min(minutes(5))),
            _ => (lease.attempts < ATTEMPTS).then(|| self.now() + pause),
        };
        match retry_at {
            Some(_) => tracing::warn!(error, attempt = lease.attempts, "a job failed"),
            None => tracing::error!(error, "a job keeps failing and is parked"),
        }
        Ok(JobEnd::Failed { error, retry_at })
    }

    /// Discovery signs with the App's key and is tried until it works, so its outcome tells the
    /// operator whether the key is good. Any other job that meets a 401 has it run at once.
    async fn check_key(&self, lease: &Lease, error: Option<&anyhow::Error>) -> Result<()> {
        let store = &self.sources.store;
        let refusal = error.and_then(|error| error.downcast_ref::<github::Error>());
        if !matches!(lease.task, Ok(Task::Discover)) {
            let is_unauthorized = refusal.is_some_and(github::Error::is_unauthorized);
            if is_unauthorized && !store.has_fault(Part::Key).await? {
                store.enqueue(&[Job::new(Task::Discover, Priority::Reply, self.now())]).await?;
            }
        } else if let Some(refusal) = refusal.filter(|error| error.denies_the_app()) {
            store.note_fault(Part::Key, Some(refusal.to_string())).await;
        } else if error.is_none() {
            store.note_fault(Part::Key, None).await;
        }
        Ok(())
    }

    /// Records what is left of the rate limit of the job's installation, and returns that
    /// installation.
    async fn note_quota(&self, lease: &Lease) -> Result<Option<u64>> {
        let store = &self.sources.store;
        let Some(repo) = lease.task.as_ref().ok().and_then(Task::repo) else { return Ok(None) };
        let Some(installation) = store.repo(repo).await?.and_then(|repo| repo.installation) else {
            return Ok(None);
        };
        if let Some(quota) = self.app.installation(installation).await?.quota() {
            store.note_calls_left(installation, quota.remaining).await?;
            if quota.remaining == 0 && quota.reset > self.now() {
                store.pause(installation, pause_until(self.now(), None, Some(quota.reset))).await?;
            }
        }
        Ok(Some(installation))
    }
}

/// These are never parked.
fn recurs(task: &Task) -> bool {
    matches!(task, Task::Sync { .. } | Task::Watch { .. } | Task::Discover | Task::Upkeep)
}
