//! `alibi incidents`: what is broken now, from the database alone.

use anyhow::Result;

use super::options::{self, Database, Services};
use super::output::{self, Format};
use crate::bot::overview;
use crate::clock::Clock;
use crate::reply::{self, listing};

#[derive(clap::Args)]
pub struct Args {
    /// owner/name
    #[arg(value_parser = options::repository)]
    repository: String,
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
    let incidents = match args.format {
        Format::Json => overview::all_incidents(&sources.store, repo.id, now).await?,
        Format::Text | Format::Markdown => {
            overview::shared_incidents(&sources.store, repo.id, now).await?
        }
    };
    sources.store.close().await;
    let markdown = || listing::markdown(&incidents, now, &sources.wording(&repo));
    output::print(&match args.format {
        Format::Text => reply::terminal(&markdown()),
        Format::Markdown => markdown(),
        Format::Json => listing::json(&incidents, now)?,
    })
}
