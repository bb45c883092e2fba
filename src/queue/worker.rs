//! The worker: it claims jobs for each lane that has room, and keeps their leases alive while they
//! run.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Notify;
use tokio::task::{self, JoinError, JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::clock::{Clock, seconds};
use crate::store::{JobEnd, Lane, Lease, Opening, Store};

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
/// How often the idle worker looks for jobs that became due, or that another replica queued.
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
    /// How long a lease lasts unless it is renewed.
    lease: Duration,
    /// Tells the idle worker that there may be a job.
    signal: Notify,
}

impl Queue {
    pub fn new(store: Store, clock: Clock, lease: Duration) -> Self {
        Self { store, clock, lease, signal: Notify::new() }
    }

    pub fn wake(&self) {
        self.signal.notify_one();
    }

    /// False if another worker has taken the job over.
    pub async fn renew(&self, lease: &Lease) -> Result<bool> {
        self.store.renew(lease, self.lease).await
    }
}

pub struct Workers {
    task: JoinHandle<()>,
    stop: CancellationToken,
}

impl Workers {
    /// Also gives parked jobs another chance, since a restart is how a fix arrives.
    pub async fn start(handler: &Arc<impl Handler>) -> Result<Self> {
        handler.queue().store.revive(0).await?;
        handler.prepare().await?;
        let stop = CancellationToken::new();
        Ok(Self { task: tokio::spawn(work(handler.clone(), stop.clone())), stop })
    }

    pub fn are_alive(&self) -> bool {
        !self.task.is_finished()
    }

    /// Lets the running jobs end, and starts no more.
    pub async fn drain(&self) {
        self.stop.cancel();
        while self.are_alive() {
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// Drops the running jobs. Their leases run out, and they run again.
    pub fn abort(&self) {
        self.task.abort();
    }
}

async fn work(handler: Arc<impl Handler>, stop: CancellationToken) {
    let mut running = Running::default();
    while !stop.is_cancelled() {
        match running.start_jobs(&handler).await {
            Ok(0) => {}
            Ok(_) => continue,
            Err(error) => tracing::error!(error = format!("{error:#}"), "cannot claim a job"),
        }
        tokio::select! {
            Some(ended) = running.tasks.join_next_with_id() => running.remove(ended),
            () = handler.queue().signal.notified() => {}
            () = sleep(IDLE) => {}
            () = stop.cancelled() => {}
        }
    }
    running.tasks.join_all().await;
}

/// The jobs that this process runs.
#[derive(Default)]
struct Running {
    tasks: JoinSet<()>,
    /// The lane and the repository of each task.
    places: HashMap<task::Id, (Lane, u64)>,
    /// When the store was last told the time.
    time_noted_at: Timestamp,
}

impl Running {
    /// Starts one job in each lane that has one due, and returns how many it started.
    async fn start_jobs(&mut self, handler: &Arc<impl Handler>) -> Result<usize> {
        let queue = handler.queue();
        self.note_time(queue).await?;
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.remove(ended);
        }
        let openings = LANES.map(|(lane, room)| self.opening(lane, room));
        let mut started = 0;
        for opening in queue.store.openings_with_jobs(&openings).await? {
            let Some(lease) = queue.store.claim(opening, queue.lease).await? else { continue };
            let span = tracing::info_span!("job", job = lease.name, delivery = lease.delivery);
            let place = (opening.lane, lease.repo);
            let task = self.tasks.spawn(run_job(handler.clone(), lease).instrument(span));
            self.places.insert(task.id(), place);
            started += 1;
        }
        Ok(started)
    }

    /// Makes sure that no job waits for a time that a wrong clock has set.
    async fn note_time(&mut self, queue: &Queue) -> Result<()> {
        let now = queue.clock.now();
        if now.duration_since(self.time_noted_at).abs() >= CLOCK_STEP {
            if let Some(jump) = queue.store.note_time(queue.lease).await? {
                tracing::warn!(by = %format_args!("{jump:#}"), "the clock was set back");
            }
            self.time_noted_at = now;
        }
        Ok(())
    }

    fn opening(&self, lane: Lane, room: usize) -> Opening {
        let in_lane = || self.places.values().filter(|(its_lane, _)| *its_lane == lane);
        let is_full = in_lane().count() >= room;
        let except =
            if is_full { in_lane().map(|&(_, repo)| repo).collect() } else { BTreeSet::new() };
        Opening { lane, except }
    }

    fn remove(&mut self, ended: Result<(task::Id, ()), JoinError>) {
        self.places.remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
    }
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
