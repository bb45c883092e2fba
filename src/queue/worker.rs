//! The workers: one for each lane claims its jobs and keeps their leases alive while they run.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Mutex, Notify};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::clock::{Clock, seconds};
use crate::store::{JobEnd, Lane, Lease, Store};

/// Each lane, with how many of its jobs run at once. Those that mostly wait for others have room
/// for many slow ones. In a full lane each repository can still have one job running, so that slow
/// repositories shut no other out.
const LANES: [(Lane, usize); 6] = [
    (Lane::Events, 1),
    (Lane::Pulls, 32),
    (Lane::Logs, 256),
    (Lane::Background, 32),
    (Lane::Watch, 4),
    (Lane::Hindsight, 1),
];
/// How often an idle worker looks for jobs that became due, or that another replica queued.
const IDLE: Duration = Duration::from_millis(500);
/// The store is told the time whenever the clock has moved this far, in either direction.
const CLOCK_STEP: SignedDuration = seconds(30);
const LONGEST_RUN: Duration = Duration::from_secs(3600);

/// What the queue needs of whoever knows the jobs.
pub trait Handler: Send + Sync + 'static {
    fn queue(&self) -> &Queue;
    /// Queues the jobs that must exist before any other is asked for.
    fn prepare(&self) -> impl Future<Output = Result<()>> + Send;
    fn run(&self, lease: &Lease) -> impl Future<Output = Result<JobEnd>> + Send;
    /// Records how a job ended. A panic and a time-out are errors.
    fn finish(
        &self,
        lease: &Lease,
        result: Result<JobEnd>,
    ) -> impl Future<Output = Result<()>> + Send;
}

/// One process's handle on the job table.
pub struct Queue {
    store: Store,
    clock: Clock,
    /// When the store was last told the time.
    time_noted_at: Mutex<Timestamp>,
    /// How long a lease lasts unless it is renewed.
    lease: Duration,
    /// For each lane, tells its idle worker that there may be a job.
    signals: [Notify; LANES.len()],
}

impl Queue {
    pub fn new(store: Store, clock: Clock, lease: Duration) -> Self {
        Self { store, clock, time_noted_at: Mutex::default(), lease, signals: Default::default() }
    }

    /// Leases a job as [`Store::claim`] does, once it is sure that none waits for a wrong time.
    async fn claim(&self, lane: Lane, except: &BTreeSet<u64>) -> Result<Option<Lease>> {
        let (mut noted_at, now) = (self.time_noted_at.lock().await, self.clock.now());
        if now.duration_since(*noted_at).abs() >= CLOCK_STEP {
            if let Some(jump) = self.store.note_time(self.lease).await? {
                tracing::warn!(by = %format_args!("{jump:#}"), "the clock was set back");
                self.wake_all();
            }
            *noted_at = now;
        }
        drop(noted_at);
        self.store.claim(lane, except, self.lease).await
    }

    pub fn wake(&self, lane: Lane) {
        self.signals[lane as usize].notify_waiters();
    }

    pub fn wake_all(&self) {
        self.signals.iter().for_each(Notify::notify_waiters);
    }

    /// False if another worker has taken the job over.
    pub async fn renew(&self, lease: &Lease) -> Result<bool> {
        self.store.renew(lease, self.lease).await
    }
}

pub struct Workers {
    tasks: Vec<JoinHandle<()>>,
    stop: CancellationToken,
}

impl Workers {
    /// Also gives parked jobs another chance, since a restart is how a fix arrives.
    pub async fn start(handler: &Arc<impl Handler>) -> Result<Self> {
        handler.queue().store.revive(0).await?;
        handler.prepare().await?;
        let stop = CancellationToken::new();
        Ok(Self {
            tasks: LANES
                .map(|(lane, room)| tokio::spawn(work(handler.clone(), lane, room, stop.clone())))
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

async fn work(handler: Arc<impl Handler>, lane: Lane, room: usize, stop: CancellationToken) {
    let queue = handler.queue();
    let (mut running, mut repo_of_task) = (JoinSet::new(), HashMap::new());
    while !stop.is_cancelled() {
        let woken = queue.signals[lane as usize].notified();
        let is_full = running.len() >= room;
        let must_wait =
            if is_full { repo_of_task.values().copied().collect() } else { BTreeSet::new() };
        match queue.claim(lane, &must_wait).await {
            Ok(Some(lease)) => {
                let span = tracing::info_span!("job", job = lease.name, delivery = lease.delivery);
                let repo = lease.repo;
                let task = running.spawn(run_job(handler.clone(), lease).instrument(span));
                repo_of_task.insert(task.id(), repo);
                continue;
            }
            Ok(None) => {}
            Err(error) => tracing::error!(error = format!("{error:#}"), "cannot claim a job"),
        }
        tokio::select! {
            Some(ended) = running.join_next_with_id() => {
                repo_of_task.remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
                queue.wake_all();
            }
            () = woken => {}
            () = sleep(IDLE) => {}
            () = stop.cancelled() => {}
        }
    }
    running.join_all().await;
}

async fn run_job(handler: Arc<impl Handler>, lease: Lease) {
    let queue = handler.queue();
    // A task of its own turns a panic into an error. The set ends it if this worker is dropped.
    let mut running = JoinSet::new();
    let (runner, leased) = (handler.clone(), lease.clone());
    running
        .spawn(async move { timeout(LONGEST_RUN, runner.run(&leased)).await? }.in_current_span());
    let result = loop {
        match timeout(queue.lease / 3, running.join_next()).await {
            Ok(Some(Ok(result))) => break result,
            Ok(Some(Err(panic))) => break Err(panic.into()),
            Ok(None) => break Ok(JobEnd::Done),
            Err(_still_running) => drop(queue.renew(&lease).await),
        }
    };
    if let Err(error) = handler.finish(&lease, result).await {
        tracing::error!(error = format!("{error:#}"), "cannot record the end of a job");
    }
}
