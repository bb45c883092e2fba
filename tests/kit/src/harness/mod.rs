//! Runs the real App against the stand-ins: in this process, or as the binary.

mod database;
mod endpoint;
mod process;
mod upload;
mod watch;
mod world;

use std::time::{Duration, Instant};

pub use self::database::Database;
pub use self::endpoint::{Endpoint, Page, http_client};
pub use self::process::{Cli, Output, Process};
pub use self::upload::Upload;
pub use self::world::World;

/// How long any one wait may take in real time, unless [`World::patience`] is changed.
const PATIENCE: Duration = Duration::from_secs(180);

/// Asks `probe` until it has an answer. Gives up after `patience`, even in the middle of a
/// question.
async fn wait_for<T>(patience: Duration, mut probe: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    let asking = async {
        loop {
            if let Some(found) = probe().await {
                return found;
            }
            tokio::time::sleep((started.elapsed() / 10).min(Duration::from_millis(25))).await;
        }
    };
    tokio::time::timeout(patience, asking).await.ok()
}
