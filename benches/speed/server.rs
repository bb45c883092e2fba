//! The real binary as the benchmarks watch it from outside.

use std::time::Duration;

use alibi_kit::{Process, World};
use anyhow::{Context, Result};

use crate::ALIBI;

/// Linux counts a process's time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

pub async fn world() -> World {
    let mut world = World::on_system_clock().await;
    world.patience = Duration::from_secs(600);
    world.use_sqlite().set("--backfill-days", 0).set("--github-timeout-ms", 600_000);
    world
}

/// Starts it, and waits until it has read its repositories.
pub async fn start(world: &World) -> Process {
    world.github.webhooks.take();
    let server = world.cli(ALIBI).serve().await;
    let has_polled = async || {
        !world.database.query("SELECT at FROM cursors WHERE name = 'polled'").await.is_empty()
    };
    world.deliver_until("the first poll", has_polled).await;
    settle(world).await;
    server
}

/// Delivers webhooks until no job runs or is due.
pub async fn settle(world: &World) {
    let is_idle = async || {
        let now = jiff::Timestamp::now().as_millisecond();
        let busy = format!("SELECT name FROM jobs WHERE owner IS NOT NULL OR run_at <= {now}");
        world.database.query(&busy).await.is_empty() && world.github.webhooks.is_empty()
    };
    world.deliver_until("all jobs to end", is_idle).await;
}

/// The processor time that a process has had, in all its threads.
pub fn processor_time(process: u32) -> Result<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat"))?;
    let after_its_name = stat.rsplit_once(") ").context("no name in stat")?.1;
    let user_and_system = after_its_name.split(' ').skip(11).take(2).map(str::parse::<u32>);
    Ok(TICK * user_and_system.sum::<Result<u32, _>>()?)
}
