//! Keeps visitors from taking more than their share of the server: results are built one at a time,
//! and cached for a while. Access is the caller's to check.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use moka::policy::EvictionPolicy;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio::task::JoinHandle;

use crate::clock::Clock;

/// A result is fresh for this many times as long as it took to build, so a cheap one is never old.
const KEEP_FACTOR: u32 = 20;
/// How long [`Cache::latest`] waits for work that it has started.
const PATIENCE: Duration = Duration::from_secs(1);

/// A repository, and which of its pages.
type Key = (u64, String);

pub struct Cache<T> {
    /// Each with the span in which it is fresh. A clock that is set back falls out of that too.
    entries: moka::future::Cache<Key, (T, Range<Timestamp>)>,
    building: Arc<Mutex<()>>,
    clock: Clock,
}

impl<T: Clone + Send + Sync + 'static> Cache<T> {
    pub fn new(capacity: u64, clock: Clock) -> Self {
        let entries = moka::future::Cache::builder().max_capacity(capacity);
        let entries = entries.eviction_policy(EvictionPolicy::lru()).build();
        Self { entries, building: Arc::default(), clock }
    }

    /// A fresh result, or else that of `build`.
    pub async fn get(
        &self,
        key: Key,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        if let Some(content) = self.fresh(&key).await {
            return Ok(content);
        }
        let lock = self.building.clone().lock_owned().await;
        match self.fresh(&key).await {
            Some(content) => Ok(content),
            None => self.renew(key, lock, build).await?,
        }
    }

    /// For slow work: the last result, however old. Unless that is fresh or other work is under
    /// way, `build` renews it in the background.
    pub async fn latest(
        &self,
        key: Key,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Option<T> {
        if let Ok(lock) = self.building.clone().try_lock_owned()
            && self.fresh(&key).await.is_none()
        {
            let _ = tokio::time::timeout(PATIENCE, self.renew(key.clone(), lock, build)).await;
        }
        Some(self.entries.get(&key).await?.0)
    }

    async fn fresh(&self, key: &Key) -> Option<T> {
        let (content, fresh) = self.entries.get(key).await?;
        fresh.contains(&self.clock.now()).then_some(content)
    }

    /// In a task of its own, the work is not lost when the visitor leaves.
    fn renew(
        &self,
        key: Key,
        lock: OwnedMutexGuard<()>,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> JoinHandle<Result<T>> {
        let (entries, clock) = (self.entries.clone(), self.clock.clone());
        tokio::spawn(async move {
            let began = Instant::now();
            let (content, now) = (build.await?, clock.now());
            entries.insert(key, (content.clone(), now..now + began.elapsed() * KEEP_FACTOR)).await;
            drop(lock);
            Ok(content)
        })
    }
}
