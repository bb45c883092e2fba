//! Keeps one slow result for each repository, and renews it in the background when it is asked for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::Semaphore;

use crate::clock::Clock;

/// A result is fresh for this many times as long as it took, so visitors can keep the server busy
/// for only a small share of its time.
const KEEP_FACTOR: u32 = 20;
/// How long the visitor who starts the work waits for it. The others do not wait.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Background<T>(Arc<Shared<T>>);

struct Shared<T> {
    entries: Mutex<HashMap<u64, Entry<T>>>,
    /// One repository at a time.
    turn: Semaphore,
}

struct Entry<T> {
    content: Option<T>,
    /// The span in which it is fresh. A clock that is set back falls out of it too.
    fresh: Range<Timestamp>,
    is_being_renewed: bool,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self(Arc::new(Shared { entries: Mutex::default(), turn: Semaphore::new(1) }))
    }
}

impl<T> Shared<T> {
    fn entries(&self) -> MutexGuard<'_, HashMap<u64, Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the result is out of date, in which case the caller must renew it.
    fn claim(&self, repo: u64, now: Timestamp) -> bool {
        let mut entries = self.entries();
        let entry = entries.entry(repo).or_insert(Entry {
            content: None,
            fresh: now..now,
            is_being_renewed: false,
        });
        let is_due = !entry.fresh.contains(&now) && !entry.is_being_renewed;
        entry.is_being_renewed |= is_due;
        is_due
    }
}

impl<T: Clone + Send + 'static> Background<T> {
    /// The latest result, which may be an old one or none yet. Access is the caller's to check.
    pub async fn get(
        &self,
        repo: u64,
        clock: &Clock,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Option<T> {
        if self.0.claim(repo, clock.now()) {
            let renewal = tokio::spawn(renew(self.0.clone(), repo, clock.clone(), build));
            // The work goes on when our patience ends.
            let _ = tokio::time::timeout(PATIENCE, renewal).await;
        }
        self.0.entries().get(&repo)?.content.clone()
    }
}

async fn renew<T: Send + 'static>(
    shared: Arc<Shared<T>>,
    repo: u64,
    clock: Clock,
    build: impl Future<Output = Result<T>> + Send + 'static,
) {
    let _turn = shared.turn.acquire().await;
    let began = Instant::now();
    // A task of its own turns a panic into an error, so that the entry does not stay claimed.
    let built = tokio::spawn(build).await.unwrap_or_else(|panic| Err(panic.into()));
    let mut entries = shared.entries();
    let Some(entry) = entries.get_mut(&repo) else { return };
    let now = clock.now();
    entry.fresh = now..now + began.elapsed() * KEEP_FACTOR;
    entry.is_being_renewed = false;
    match built {
        Ok(content) => entry.content = Some(content),
        Err(error) => tracing::error!(error = format!("{error:#}"), "cannot work out a page"),
    }
}
