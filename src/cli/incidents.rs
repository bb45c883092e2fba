//! `alibi incidents`: what is broken now, from the database alone.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};

use super::options::{self, Database, Services};
use super::output::{self, Format};
use crate::bot::overview::Overview;
use crate::clock::Clock;
use crate::reply::{self, listing};

#[derive(clap::Args)]
pub struct Args {
    /// owner/name
    #[arg(value_parser = options::repository)]
    repository: String,
    /// Only those of the builder or job with this name
    #[arg(long, value_name = "NAME")]
    builder: Option<String>,
    /// Only this many, worst first
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
}

pub async fn run(args: Args) -> Result<()> {
    let clock = Clock::system();
    let (store, repo) = args.database.read_repo(&args.repository, &clock).await?;
    let (now, sources) = (clock.now(), args.services.sources(store, clock)?);
    let overview = Overview::new(&sources.store, repo.id, now).await?;
    let mut incidents = match args.format {
        Format::Json => overview.all_incidents().await?,
        Format::Text | Format::Markdown => overview.shared_incidents().await?,
    };
    if let Some(name) = &args.builder {
        check_name(&overview, name).await?;
        overview.narrow_to(name, &mut incidents).await?;
    }
    if let Some(limit) = args.limit.filter(|limit| limit.get() < incidents.len()) {
        output::notice(&format!(
            "note: showing the first {limit} of {} incidents",
            incidents.len()
        ));
        incidents.truncate(limit.get());
    }
    sources.store.close().await;
    let markdown = || listing::markdown(&incidents, now, &sources.wording(&repo));
    output::print(&match args.format {
        Format::Text => reply::terminal(&markdown()),
        Format::Markdown => markdown(),
        Format::Json => listing::json(&incidents, now)?,
    })
}

/// A mistyped name must not read as a builder without incidents.
async fn check_name(overview: &Overview<'_>, name: &str) -> Result<()> {
    const SUGGESTIONS: usize = 3;
    let mut known: Vec<_> = overview.builders().await?.into_iter().map(|it| it.name).collect();
    if known.iter().any(|known| known == name) {
        return Ok(());
    }
    known.sort_by_cached_key(|known| (!known.contains(name), strsim::levenshtein(known, name)));
    known.truncate(SUGGESTIONS);
    let nearest =
        if known.is_empty() { String::new() } else { format!("; the nearest are {known:?}") };
    bail!("no builder or job is called {name:?}{nearest}")
}
