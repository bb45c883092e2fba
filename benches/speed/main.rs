//! Measures each speed target beside its baseline, and exits with 1 if one is missed.
//!
//! `cargo bench` runs all. `cargo bench -- log burst` runs some. It needs Linux, `rg` and
//! PostgreSQL.
//! `cargo test --bench speed -- year` tries one without an optimised build, at reduced sizes.

mod github;
mod growth;
mod isolation;
mod log;
mod polling;
mod postgres;
mod server;
mod victims;
mod webhooks;
mod year;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

const ALIBI: &str = env!("CARGO_BIN_EXE_alibi");
const NAMES: [&str; 15] = [
    "year",
    "postgres",
    "reports",
    "jobs",
    "files",
    "victims",
    "score",
    "flood",
    "isolation",
    "calls",
    "polling",
    "log",
    "webhooks",
    "burst",
    "memory",
];

/// One measured figure and its target.
struct Figure {
    what: String,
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
    if let Some(unknown) = chosen.iter().find(|word| !NAMES.contains(&word.as_str())) {
        anyhow::bail!("there is no benchmark {unknown}; there are {}", NAMES.join(", "));
    }
    let mut all_met = true;
    for name in NAMES {
        let began = Instant::now();
        let figures = match name {
            _ if !chosen.is_empty() && !chosen.iter().any(|word| word == name) => continue,
            "year" => year::on_sqlite().await?,
            "postgres" => year::on_postgres().await?,
            "reports" => growth::reports().await?,
            "files" => growth::files().await?,
            "jobs" => growth::jobs().await?,
            "victims" => victims::one_by_one().await?,
            "score" => victims::scoring().await,
            "flood" => victims::at_once().await,
            "isolation" => isolation::measure().await?,
            "log" => log::measure()?,
            "webhooks" => webhooks::measure().await?,
            "calls" => {
                github::calls().await.into_iter().chain([isolation::sequence().await?]).collect()
            }
            "polling" => polling::measure().await,
            "burst" => github::burst().await,
            _ => github::memory().await?,
        };
        println!("{name}, in {:.0?}", began.elapsed());
        for Figure { what, value, target, readings } in figures {
            let (met, target) = match target {
                Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
                Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
            };
            println!(
                "{} {what}: {value:.2} ({target}). {readings}",
                if met { "met   " } else { "MISSED" }
            );
            all_met &= met;
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The full size, or the smaller one in a build that is not optimised.
fn reduced(full: usize, smaller: usize) -> usize {
    if cfg!(debug_assertions) { smaller } else { full }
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
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    Ok(kibibytes.context("no VmHWM")?.parse::<f64>()? * 1024.0 / 1e6)
}
