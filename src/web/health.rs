//! `GET /healthz`: 503 when the database cannot be read or written, or a worker has died.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Site;
use crate::bot::Sources;
use crate::clock::seconds;

const PATIENCE: Duration = Duration::from_secs(3);
/// Anyone can call this route, so it makes at most one write in this time.
const WRITE_INTERVAL: SignedDuration = seconds(1);

/// When the database last took the check's write.
#[derive(Default)]
pub struct WriteCheck(Mutex<Timestamp>);

impl WriteCheck {
    async fn run(&self, sources: &Sources) -> Result<()> {
        let mut written_at = self.0.lock().await;
        if sources.clock.now().duration_since(*written_at).abs() >= WRITE_INTERVAL {
            sources.store.check_writing().await?;
            *written_at = sources.clock.now();
        }
        Ok(())
    }
}

pub async fn check(State(site): State<Arc<Site>>) -> (StatusCode, &'static str) {
    if !matches!(timeout(PATIENCE, site.sources.store.ping()).await, Ok(Ok(()))) {
        return (StatusCode::SERVICE_UNAVAILABLE, "The database does not answer.\n");
    }
    if !matches!(timeout(PATIENCE, site.write_check.run(&site.sources)).await, Ok(Ok(()))) {
        return (StatusCode::SERVICE_UNAVAILABLE, "The database cannot be written.\n");
    }
    match site.running() {
        Some(running) if !running.workers.are_alive() => {
            (StatusCode::SERVICE_UNAVAILABLE, "A worker has stopped.\n")
        }
        Some(_) => (StatusCode::OK, "ok\n"),
        None => (StatusCode::OK, "ok, waiting for set-up\n"),
    }
}
