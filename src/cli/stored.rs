//! What `incidents` and `score` share: they read one repository from the database alone.

use anyhow::{Context, Result};

use super::options::{self, Database, Services};
use super::output::{Format, notice};
use crate::bot::Sources;
use crate::clock::Clock;
use crate::status::{Reading, ago};
use crate::store::StoredRepo;

#[derive(clap::Args)]
pub struct Stored {
    /// owner/name
    #[arg(value_parser = options::repository)]
    repository: String,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
}

impl Stored {
    /// Opens the database for reading only. Warns if the repository's data is partial or stale.
    pub async fn open(&self) -> Result<(Sources, StoredRepo)> {
        let (clock, name) = (Clock::system(), &self.repository);
        let backfill = format!("`alibi backfill {name}`");
        let store = self.database.read(&clock).await?.with_context(|| {
            format!(
                "there is no database at ALIBI_DATABASE_URL (--database-url); run {backfill} first"
            )
        })?;
        let unknown = || format!("the database holds nothing of {name}; run {backfill} first");
        let repo = store.repo_named(name).await?.with_context(unknown)?;
        let reading = Reading::of(&store, repo.id).await?;
        if reading.is_partial() {
            notice(&format!(
                "warning: {name} is only partly read (back-fill: {}), so this is incomplete. \
                 Unless one is under way, run {backfill} to resume.",
                reading.backfill
            ));
        } else if let Some(read_at) = reading.freshness.stale_since(clock.now()) {
            notice(&format!(
                "warning: {name} was last read {}, so this is out of date. Run {backfill} to \
                 catch up.",
                ago(Some(read_at), clock.now())
            ));
        }
        Ok((self.services.sources(store, clock)?, repo))
    }
}
