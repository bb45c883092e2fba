//! `GET /healthz`: 503 when the database does not answer or a worker has died.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;

use super::Site;

const PATIENCE: Duration = Duration::from_secs(3);

pub async fn check(State(site): State<Arc<Site>>) -> (StatusCode, &'static str) {
    if !matches!(tokio::time::timeout(PATIENCE, site.sources.store.ping()).await, Ok(Ok(()))) {
        return (StatusCode::SERVICE_UNAVAILABLE, "The database does not answer.\n");
    }
    match site.running() {
        Some(running) if !running.workers.are_alive() => {
            (StatusCode::SERVICE_UNAVAILABLE, "A worker has stopped.\n")
        }
        Some(_) => (StatusCode::OK, "ok\n"),
        None => (StatusCode::OK, "ok, waiting for set-up\n"),
    }
}
