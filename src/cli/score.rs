//! `alibi score`: how the verdicts would have fared, from the database alone.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::options::{self, Database, Services};
use super::output::{self, Format};
use crate::bot::score::{self, Extent};
use crate::clock::Clock;
use crate::reply::{self, scorecard};
use crate::verdict::Verdict;
use crate::verdict::replay::{Scorecard, Sequel};

#[derive(clap::Args)]
pub struct Args {
    /// owner/name
    #[arg(value_parser = options::repository)]
    repository: String,
    /// How far back to score, such as 30d [default: all that is stored]
    #[arg(long, value_parser = options::period)]
    since: Option<SignedDuration>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    services: Services,
}

pub async fn run(args: Args) -> Result<()> {
    let (clock, name) = (Clock::system(), &args.repository);
    let advice = format!("run `alibi backfill {name}` first");
    let store = args.database.read(&clock).await?;
    let store =
        store.with_context(|| format!("there is no database at ALIBI_DATABASE_URL (--database-url); {advice}"))?;
    let repo =
        store.repo_named(name).await?.with_context(|| format!("the database holds nothing of {name}; {advice}"))?;
    let extent =
        Extent { since: args.since.map_or(Timestamp::UNIX_EPOCH, |since| clock.now() - since), pulls: usize::MAX };
    let sources = args.services.sources(store, clock)?;
    let card = score::scorecard(&sources.store, &repo, &sources.settings(&repo).profile, extent).await?;
    sources.store.close().await;
    let context = sources.wording(&repo);
    output::print(&match args.format {
        Format::Text => scorecard::text(&card, &context),
        Format::Markdown => scorecard::markdown(&card, &context),
        Format::Json => serde_json::to_string_pretty(&Summary::of(&card, &repo.name, &context))?,
    })
}

#[derive(Serialize)]
struct Summary<'a> {
    repository: &'a str,
    from: Option<Timestamp>,
    to: Option<Timestamp>,
    reports: usize,
    pull_requests: usize,
    /// Reports by first verdict, and then by what happened later.
    counts: BTreeMap<Verdict, BTreeMap<Sequel, usize>>,
    cleared_then_reverted: Vec<Miss<'a>>,
    caveats: Vec<String>,
}

#[derive(Serialize)]
struct Miss<'a> {
    number: u64,
    title: &'a str,
    url: String,
    earlier_commit: bool,
    also_called_related: bool,
}

impl<'a> Summary<'a> {
    fn of(card: &'a Scorecard, repository: &'a str, context: &reply::Context) -> Self {
        let column = |verdict| (verdict, Sequel::ALL.map(|sequel| (sequel, card.count(verdict, sequel))).into());
        let misses = card.cleared_then_reverted().map(|pull| Miss {
            number: pull.number,
            title: &pull.title,
            url: format!("{}/{repository}/pull/{}", context.web, pull.number),
            earlier_commit: pull.cleared_only_earlier(),
            also_called_related: pull.was_blamed(),
        });
        let (from, to) = card.period().unzip();
        Self {
            repository,
            from,
            to,
            reports: card.reports().count(),
            pull_requests: card.pulls.len(),
            counts: [Verdict::Unrelated, Verdict::Unclear, Verdict::Related].map(column).into(),
            cleared_then_reverted: misses.collect(),
            caveats: scorecard::caveats(card),
        }
    }
}
