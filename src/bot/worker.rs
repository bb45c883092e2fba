//! The workers: one for each lane claims its jobs, keeps their leases alive while they run, and records how they ended.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::SignedDuration;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::watch::Urgency;
use super::{Bot, Later, pause_until};
use crate::clock::{hours, minutes, seconds};
use crate::model::RunId;
use crate::store::{Job, Lane, Lease, Outcome, Priority, Task};
use crate::{buildbot, github};

/// Each lane, with how many of its jobs run at once. Those that mostly wait for others have room for many slow ones.
/// In a full lane each repository can still have one job running, so that slow repositories shut no other out.
pub(super) const LANES: [(Lane, usize); 6] = [
    (Lane::Events, 1),
    (Lane::Pulls, 32),
    (Lane::Logs, 256),
    (Lane::Background, 32),
    (Lane::Watch, 4),
    (Lane::Hindsight, 1),
];
/// How often an idle worker looks for jobs that became due, or that another replica queued.
const IDLE: Duration = Duration::from_millis(500);
const LONGEST_RUN: Duration = Duration::from_secs(3600);
/// With the pause doubling from two seconds, a job is parked after about an hour.
const ATTEMPTS: u32 = 12;

pub struct Workers {
    tasks: Vec<JoinHandle<()>>,
    stop: CancellationToken,
}

impl Workers {
    /// Also gives parked jobs another chance, since a restart is how a fix arrives.
    pub async fn start(bot: &Arc<Bot>) -> Result<Self> {
        let store = &bot.sources.store;
        store.revive(0).await?;
        let now = bot.now();
        store
            .enqueue(&[
                Job::new(Task::Discover, Priority::Reply, now),
                Job::new(Task::Upkeep, Priority::Label, now),
            ])
            .await?;
        let stop = CancellationToken::new();
        Ok(Self {
            tasks: LANES
                .map(|(lane, room)| tokio::spawn(work(bot.clone(), lane, room, stop.clone())))
                .into(),
            stop,
        })
    }

    pub fn are_alive(&self) -> bool {
        self.tasks.iter().all(|task| !task.is_finished())
    }

    /// Lets the running jobs end, and starts no more.
    pub async fn drain(&self) {
        self.stop.cancel();
        while !self.tasks.iter().all(JoinHandle::is_finished) {
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// Drops the running jobs. Their leases run out, and they run again.
    pub fn abort(&self) {
        self.tasks.iter().for_each(JoinHandle::abort);
    }
}

async fn work(bot: Arc<Bot>, lane: Lane, room: usize, stop: CancellationToken) {
    let (mut running, mut repo_of_task) = (JoinSet::new(), HashMap::new());
    while !stop.is_cancelled() {
        let woken = bot.work[lane as usize].notified();
        let is_full = running.len() >= room;
        let must_wait =
            if is_full { repo_of_task.values().copied().collect() } else { BTreeSet::new() };
        match bot.sources.store.claim(lane, &must_wait, bot.options.lease).await {
            Ok(Some(lease)) => {
                let span = tracing::info_span!("job", job = lease.name, delivery = lease.delivery);
                let (bot, repo) = (bot.clone(), lease.repo);
                let task = running.spawn(async move { bot.attend(lease).await }.instrument(span));
                repo_of_task.insert(task.id(), repo);
                continue;
            }
            Ok(None) => {}
            Err(error) => tracing::error!(error = format!("{error:#}"), "cannot claim a job"),
        }
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                repo_of_task.remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
                bot.wake_all();
            }
            () = woken => {}
            () = sleep(IDLE) => {}
            () = stop.cancelled() => {}
        }
    }
    running.join_all().await;
}

impl Bot {
    async fn attend(self: &Arc<Self>, lease: Lease) {
        let store = &self.sources.store;
        // A task of its own turns a panic into an error. The set ends it if this worker is dropped.
        let mut running = JoinSet::new();
        let (bot, leased) = (self.clone(), lease.clone());
        running
            .spawn(async move { timeout(LONGEST_RUN, bot.run(&leased)).await? }.in_current_span());
        let result = loop {
            match timeout(self.options.lease / 3, running.join_next()).await {
                Ok(ended) => {
                    break ended.map_or(Ok(Outcome::Done), |ended| {
                        ended.unwrap_or_else(|panic| Err(panic.into()))
                    });
                }
                Err(_) => drop(store.renew(&lease, self.options.lease).await),
            }
        };
        let ended = async { store.finish(&lease, &self.outcome(&lease, result).await?).await };
        if let Err(error) = ended.await {
            tracing::error!(error = format!("{error:#}"), "cannot record the end of a job");
        }
    }

    async fn run(&self, lease: &Lease) -> Result<Outcome> {
        let task = lease.task.as_ref().map_err(|error| anyhow!("cannot read the job: {error}"))?;
        anyhow::ensure!(
            lease.attempts <= ATTEMPTS || recurs(task),
            "the process ended each time that it ran"
        );
        let again = |pause| Outcome::again_at(self.now() + pause);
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
                if let Some(scope) = self.online(repo).await? {
                    scope.vet_issues().await?;
                }
            }
            Task::Discover => {
                self.discover().await?;
                return Ok(self.options.poll.map_or(Outcome::Done, again));
            }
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
        Ok(Outcome::Done)
    }

    async fn outcome(&self, lease: &Lease, result: Result<Outcome>) -> Result<Outcome> {
        let installation = self.note_quota(lease).await?;
        let error = match result {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        if let Some(&Later { at, priority }) = error.downcast_ref() {
            return Ok(Outcome::Again { at, priority, holds_from: None });
        }
        if let Some(&buildbot::Error::NotBefore(at)) = error.downcast_ref() {
            return Ok(Outcome::again_at(at));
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
            return Ok(Outcome::again_at(at));
        }
        // A try that only met the rest after this one would begin the count of attempts anew.
        let shortest_pause =
            if error.is::<buildbot::Error>() { buildbot::REST } else { SignedDuration::ZERO };
        let (error, pause) =
            (format!("{error:#}"), seconds(1 << lease.attempts.min(ATTEMPTS)).max(shortest_pause));
        let retry_at = match &lease.task {
            Ok(Task::Watch { .. }) if self.options.poll.is_none() && lease.attempts >= ATTEMPTS => {
                return Ok(Outcome::Done);
            }
            Ok(task) if recurs(task) => Some(self.now() + pause.min(minutes(5))),
            _ => (lease.attempts < ATTEMPTS).then(|| self.now() + pause),
        };
        match retry_at {
            Some(_) => tracing::warn!(error, attempt = lease.attempts, "a job failed"),
            None => tracing::error!(error, "a job keeps failing and is parked"),
        }
        Ok(Outcome::Failed { error, retry_at })
    }

    /// Records what is left of the rate limit of the job's installation, and returns that installation.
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
