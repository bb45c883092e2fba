//! `alibi incidents`: what is broken now, from the database alone.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};

use super::output::{self, Format};
use super::stored::Stored;
use crate::bot::overview::Overview;
use crate::reply::{self, listing};

#[derive(clap::Args)]
pub struct Args {
    /// Only those of the builder or job with this name
    #[arg(long, value_name = "NAME")]
    builder: Option<String>,
    /// Only this many, worst first
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    stored: Stored,
}

pub async fn run(args: Args) -> Result<()> {
    let (sources, repo) = args.stored.open().await?;
    let now = sources.clock.now();
    let overview = Overview::new(&sources.store, repo.id, now).await?;
    let mut incidents = match args.stored.format {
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
    output::print(&match args.stored.format {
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
