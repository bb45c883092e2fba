//! Keeps visitors from taking more than their share of the server: pages are built one at a time, and kept for a while.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use tokio::sync::{Mutex, RwLock};

use crate::clock::Clock;

/// A page is kept this many times as long as it took to build, so a cheap one is always fresh.
const KEEP_FACTOR: u32 = 20;
const LONGEST: Duration = Duration::from_secs(600);
/// Up to this many entries stay after their time, to be shown while they are built again.
const STALE_ENTRIES: usize = 32;

/// A repository, and which of its pages.
type Key = (u64, String);

pub struct Cache<T> {
    kept: Arc<RwLock<HashMap<Key, (Timestamp, T)>>>,
    turn: Arc<Mutex<()>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { kept: Arc::default(), turn: Arc::default() }
    }
}

impl<T: Clone + Send + Sync + 'static> Cache<T> {
    /// The kept content, or else that of `build`. Access is the caller's to check.
    pub async fn get(
        &self,
        key: Key,
        clock: &Clock,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        if let Some(content) = self.kept_beyond(&key, clock.now()).await {
            return Ok(content);
        }
        let turn = self.turn.clone().lock_owned().await;
        if let Some(content) = self.kept_beyond(&key, clock.now()).await {
            return Ok(content);
        }
        let (kept, clock) = (self.kept.clone(), clock.clone());
        // In a task of its own, the work is not lost when the visitor leaves.
        let built = tokio::spawn(async move {
            let began = Instant::now();
            let content = build.await?;
            let (mut kept, now) = (kept.write().await, clock.now());
            if kept.len() >= STALE_ENTRIES {
                kept.retain(|_, (until, _)| *until > now);
            }
            kept.insert(key, (now + (began.elapsed() * KEEP_FACTOR).min(LONGEST), content.clone()));
            drop(turn);
            Ok(content)
        });
        built.await?
    }

    /// Like [`Self::get`], but once `patience` runs out it gives the last content, if there is any.
    pub async fn get_within(
        &self,
        patience: Duration,
        key: Key,
        clock: &Clock,
        build: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        match tokio::time::timeout(patience, self.get(key.clone(), clock, build)).await {
            Ok(content) => content.map(Some),
            Err(_) => Ok(self.kept_beyond(&key, Timestamp::MIN).await),
        }
    }

    async fn kept_beyond(&self, key: &Key, time: Timestamp) -> Option<T> {
        self.kept
            .read()
            .await
            .get(key)
            .filter(|(until, _)| *until > time)
            .map(|(_, content)| content.clone())
    }
}
