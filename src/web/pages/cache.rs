//! Keeps visitors from taking more than their share of the server: pages are built one at a time, and kept for a while.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use maud::Markup;
use tokio::sync::{Mutex, RwLock};

use crate::clock::Clock;

/// A page is kept this many times as long as it took to build, so a cheap one is always fresh.
const KEEP_FACTOR: u32 = 20;
const LONGEST: Duration = Duration::from_secs(600);

/// A repository, and for a pull request's page its number.
type Key = (u64, Option<u64>);

#[derive(Default)]
pub struct Cache {
    kept: Arc<RwLock<HashMap<Key, (Timestamp, Markup)>>>,
    turn: Arc<Mutex<()>>,
}

impl Cache {
    /// The kept content, or else that of `build`. Access is the caller's to check.
    pub async fn get(
        &self,
        key: Key,
        clock: &Clock,
        build: impl Future<Output = Result<Markup>> + Send + 'static,
    ) -> Result<Markup> {
        if let Some(content) = self.fresh(key, clock.now()).await {
            return Ok(content);
        }
        let turn = self.turn.clone().lock_owned().await;
        if let Some(content) = self.fresh(key, clock.now()).await {
            return Ok(content);
        }
        let (kept, clock) = (self.kept.clone(), clock.clone());
        // In a task of its own, the work is not lost when the visitor leaves.
        let built = tokio::spawn(async move {
            let began = Instant::now();
            let content = build.await?;
            let (mut kept, now) = (kept.write().await, clock.now());
            kept.retain(|_, (until, _)| *until > now);
            kept.insert(key, (now + (began.elapsed() * KEEP_FACTOR).min(LONGEST), content.clone()));
            drop(turn);
            Ok(content)
        });
        built.await?
    }

    async fn fresh(&self, key: Key, now: Timestamp) -> Option<Markup> {
        self.kept.read().await.get(&key).filter(|(until, _)| *until > now).map(|(_, content)| content.clone())
    }
}
