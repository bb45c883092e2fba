//! `alibi score`: how the verdicts would have fared, from the database alone.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::options::{self, Database, Services};
use super::output::{self, Format};
use crate::bot::score;
use crate::clock::Clock;
use crate::model::Reruns;
use crate::reply::{self, scorecard};
use crate::verdict::Verdict;
use crate::verdict::replay::{Opinion, Scorecard, Settled};
use crate::verdict::settle::Settlement;

const PULLS_AT_ONCE: usize = 4;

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
    let clock = Clock::system();
    let (store, repo) = args.database.read_repo(&args.repository, &clock).await?;
    let since = args.since.map_or(Timestamp::UNIX_EPOCH, |since| clock.now() - since);
    let sources = args.services.sources(store, clock)?;
    let card = score::scorecard(
        &sources.store,
        &repo,
        &sources.settings(&repo).profile,
        since,
        PULLS_AT_ONCE,
    )
    .await?;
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
    /// Alarms by how they turned out, and then by first verdict.
    outcomes: BTreeMap<Settlement, BTreeMap<Verdict, usize>>,
    from: Option<Timestamp>,
    to: Option<Timestamp>,
    pull_requests: usize,
    reruns: Reruns,
    caveats: Vec<String>,
    alarms: Vec<Alarm<'a>>,
}

/// A Buildbot comment, or a red job of a pull request.
#[derive(Serialize)]
struct Alarm<'a> {
    url: String,
    pull_request: u64,
    first: &'a Opinion,
    last: &'a Opinion,
    outcome: Settlement,
    failures: &'a [Settled],
}

impl<'a> Summary<'a> {
    fn of(card: &'a Scorecard, repository: &'a str, context: &reply::Context) -> Self {
        let pull_address = |number| format!("{}/{repository}/pull/{number}", context.web);
        let alarms = card.by_pull().map(|(pull, alarm)| Alarm {
            url: context
                .run_address(&alarm.run.source, alarm.run.job)
                .unwrap_or_else(|| pull_address(pull.number)),
            pull_request: pull.number,
            first: &alarm.first,
            last: &alarm.last,
            outcome: alarm.outcome(),
            failures: &alarm.failures,
        });
        let verdicts = [Verdict::Unrelated, Verdict::Unclear, Verdict::Related];
        let settled = |outcome| {
            let count = |verdict| {
                card.settled(outcome).filter(|alarm| alarm.first.verdict == verdict).count()
            };
            (outcome, verdicts.map(|verdict| (verdict, count(verdict))).into())
        };
        let (from, to) = card.period().unzip();
        Self {
            repository,
            outcomes: [Settlement::FalseAlarm, Settlement::RealBreak, Settlement::Unsettled]
                .map(settled)
                .into(),
            from,
            to,
            pull_requests: card.pulls.len(),
            reruns: card.reruns,
            caveats: scorecard::caveats(card),
            alarms: alarms.collect(),
        }
    }
}
