//! `alibi score`: how the verdicts would have fared, from the database alone.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::options;
use super::output::{self, Format};
use super::stored::Stored;
use crate::bot::score;
use crate::model::Reruns;
use crate::reply::{self, scorecard};
use crate::verdict::Verdict;
use crate::verdict::replay::{Opinion, Scorecard, Settled};
use crate::verdict::settle::Settlement;

const PULLS_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// How far back to score, such as 30d [default: all that is stored]
    #[arg(long, value_parser = options::period)]
    since: Option<SignedDuration>,
    #[command(flatten)]
    stored: Stored,
}

pub async fn run(args: Args) -> Result<()> {
    let (sources, repo) = args.stored.open().await?;
    let since = args.since.map_or(Timestamp::UNIX_EPOCH, |since| sources.clock.now() - since);
    let profile = &sources.settings(&repo).profile;
    let card = score::scorecard(&sources.store, &repo, profile, since, PULLS_AT_ONCE).await?;
    sources.store.close().await;
    let context = sources.wording(&repo);
    output::print(&match args.stored.format {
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

        let settled = |outcome| {
            let count = |verdict| {
                card.settled(outcome).filter(|alarm| alarm.first.verdict == verdict).count()
            };
            (outcome, reply::VERDICTS.map(|verdict| (verdict, count(verdict))).into())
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
