//! Hooks for this repository's tests, benchmarks and fuzzers. They are no part of the public
//! interface.

pub mod bench;
pub mod fuzz;

use anyhow::Result;
use clap::Parser;
use jiff::Timestamp;

use crate::cli::serve::Args;
pub use crate::cli::serve::Server;
pub use crate::clock::{Clock, days, hours, minutes, seconds};
use crate::store::Task;

impl Server {
    /// Starts `alibi serve` with these flags, in this process.
    pub async fn start(flags: Vec<String>, clock: Clock) -> Result<Self> {
        Self::launch(Args::try_parse_from(["serve".to_owned()].into_iter().chain(flags))?, clock)
            .await
    }

    /// Whether no job runs or is due.
    pub async fn is_idle(&self) -> bool {
        self.site.running().is_none() || self.site.sources.store.is_idle().await.unwrap_or(false)
    }

    pub async fn next_due(&self, skips_discovery: bool) -> Option<Timestamp> {
        let except = if skips_discovery { Task::Discover.name() } else { String::new() };
        self.site.sources.store.next_due(&except).await.ok()?
    }

    /// Has idle workers look for jobs at once.
    pub fn wake(&self) {
        self.site.running().inspect(|running| running.bot.wake());
    }

    /// Ends the workers and leaves the routes up.
    pub fn kill_workers(&self) {
        self.site.running().inspect(|running| running.workers.abort());
    }
}
