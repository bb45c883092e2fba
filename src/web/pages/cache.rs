//! Keeps visitors from taking more than their share of the server: pages are built one at a time,
//! and cached for a while.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use moka::policy::EvictionPolicy;
use tokio::sync::Mutex;

use crate::clock::Clock;

/// A page is fresh for this many times as long as it took to build, so a cheap one is never old.
const KEEP_FACTOR: u32 = 20;
const LONGEST: Duration = Duration::from_secs(600);
const ENTRIES: u64 = 64;

/// A repository, and which of its pages.
type Key = (u64, String);

#[derive(Clone)]
struct Entry<T> {
    content: T,
    fresh_until: Timestamp,
}

pub struct Cache<T> {
    entries: moka::future::Cache<Key, Entry<T>>,
    building: Arc<Mutex<()>>,
}

impl<T: Clone + Send + Sync + 'static> Default for Cache<T> {
    fn default() -> Self {
        let entries = moka::future::Cache::builder()
            .max_capacity(ENTRIES)
            .eviction_policy(EvictionPolicy::lru())
            .build();
        Self { entries, building: Arc::default() }
    }
}

impl<T: Clone + Send + Sync + 'static> Cache<T> {
    /// The cached content, or else that of `build`. Access is the caller's to check.
    pub async fn get(
        &self,
        key: Key,
        clock: &Clock,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        if let Some(content) = self.fresh(&key, clock).await {
            return Ok(content);
        }
        let lock = self.building.clone().lock_owned().await;
        if let Some(content) = self.fresh(&key, clock).await {
            return Ok(content);
        }
        let (entries, clock) = (self.entries.clone(), clock.clone());
        // In a task of its own, the work is not lost when the visitor leaves.
        let built = tokio::spawn(async move {
            let began = Instant::now();
            let content = build.await?;
            let fresh_until = clock.now() + (began.elapsed() * KEEP_FACTOR).min(LONGEST);
            entries.insert(key, Entry { content: content.clone(), fresh_until }).await;
            drop(lock);
            Ok(content)
        });
        built.await?
    }

    async fn fresh(&self, key: &Key, clock: &Clock) -> Option<T> {
        let entry = self.entries.get(key).await?;
        // Beyond the longest time, the clock has been set back.
        let now = clock.now();
        (now < entry.fresh_until && entry.fresh_until <= now + LONGEST).then_some(entry.content)
    }
}
