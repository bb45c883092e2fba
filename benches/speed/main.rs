//! Measures each speed target beside its baseline, and exits with 1 if one is missed.
//!
//! `cargo bench` runs all. `cargo bench -- log burst` runs some. It needs Linux and `rg`.

mod github;
mod log;
mod lookup;
mod webhooks;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

const ALIBI: &str = env!("CARGO_BIN_EXE_alibi");

/// One measured figure and its target.
struct Figure {
    what: &'static str,
    value: f64,
    target: Target,
    /// The readings that it was worked out from.
    readings: String,
}

#[derive(Clone, Copy)]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    if let Some(path) = std::env::var_os(log::CHILD) {
        return log::child(path.as_ref()).map(|()| ExitCode::SUCCESS);
    }
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut all_met = true;
    for name in ["lookup", "log", "webhooks", "calls", "burst", "memory"] {
        let figures = match name {
            _ if !chosen.is_empty() && !chosen.iter().any(|word| word == name) => continue,
            "lookup" => lookup::measure().await?,
            "log" => log::measure()?,
            "webhooks" => webhooks::measure().await?,
            "calls" => github::calls().await,
            "burst" => github::burst().await,
            _ => github::memory().await?,
        };
        for Figure { what, value, target, readings } in figures {
            let (met, target) = match target {
                Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
                Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
            };
            println!("{} {what}: {value:.2} ({target}). {readings}", if met { "met   " } else { "MISSED" });
            all_met &= met;
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

async fn timed<T>(work: impl Future<Output = Result<T>>) -> Result<Duration> {
    let start = Instant::now();
    work.await?;
    Ok(start.elapsed())
}

/// The most memory that a process has had resident, in megabytes.
fn peak_memory(process: u32) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    Ok(kibibytes.context("no VmHWM")?.parse::<f64>()? * 1024.0 / 1e6)
}
