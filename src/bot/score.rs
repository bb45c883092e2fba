//! Replays a repository's stored alarms. It reads the store and nothing else.

use std::collections::BTreeSet;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::alarms::PullAlarm;
use super::{JudgeContext, KnownPull};
use crate::model::Run;
use crate::model::windows::LONGEST_UNSEEN_BREAK;
use crate::profile::Profile;
use crate::store::{Store, StoredRepo};
use crate::verdict::replay::{Replayed, ReplayedPull, Scorecard};
use crate::verdict::settle::Hindsight;

/// How many pull requests are read side by side.
const AT_ONCE: usize = 4;

/// Which alarms a scorecard covers.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Since(Timestamp),
    /// Those of the latest failed runs, of one builder or of all.
    Latest {
        runs: u32,
        /// None that ended before then.
        since: Timestamp,
        builder: Option<&'a str>,
    },
}

pub async fn scorecard(
    store: &Store,
    repo: &StoredRepo,
    profile: &Profile,
    extent: Extent<'_>,
) -> Result<Scorecard> {
    let (failed, since, builder) = match extent {
        Extent::Since(since) => (store.failed_pulls(repo.id, since, false).await?, since, None),
        Extent::Latest { runs, since, builder } => {
            let mut latest = store.latest_alarms(repo.id, builder, runs).await?;
            latest.retain(|&(_, at)| at >= since);
            let since = latest.last().map_or(since, |&(_, at)| at);
            (latest.into_iter().rev().collect(), since, builder)
        }
    };
    let mut seen = BTreeSet::new();
    let numbers: Vec<_> = failed
        .into_iter()
        .map(|(number, _)| number)
        .filter(|number| seen.insert(*number))
        .collect();
    let today = JudgeContext { memory: store, profile, until: Timestamp::MAX, following_at: None };
    let replays =
        stream::iter(numbers).map(|number| replay_pull(repo, number, today, since, builder));
    let mut pulls: Vec<_> = replays.buffered(AT_ONCE).try_collect().await?;
    pulls.retain(|pull| !pull.alarms.is_empty());
    Ok(Scorecard { pulls })
}

async fn replay_pull(
    repo: &StoredRepo,
    number: u64,
    today: JudgeContext<'_>,
    since: Timestamp,
    builder: Option<&str>,
) -> Result<ReplayedPull> {
    let known = KnownPull::load(today.memory, repo, number).await?;
    let (all, mut alarms) = (known.alarms(), Vec::new());
    for raised in &all {
        let is_of_builder =
            builder.is_none_or(|builder| raised.alarm.run.source.builder() == builder);
        if !is_of_builder || told_at(raised) < since {
            continue;
        }
        let first = known.judge(raised, JudgeContext { until: told_at(raised), ..today }).await?;
        let on_main = today.profile.twin(&raised.alarm.run.source);
        let others = all.iter().filter(|other| other.alarm.run.id != raised.alarm.run.id);
        let hindsight = Hindsight {
            was_main_watched: was_watched(today.memory, repo, &on_main, raised.alarm.at).await?,

            passed_after_push: passed_after_push(&known, &raised.alarm.run),
            other_failures: others
                .flat_map(|other| &other.alarm.failures)
                .map(|shown| &shown.failure)
                .collect(),
        };
        let (last, proofs) = hindsight.judge(known.facts(raised, today).await?, today.profile);
        alarms.push(Replayed::new(&first, &last, proofs));
    }
    Ok(ReplayedPull { number, title: known.pull.about.title, alarms })
}

fn told_at(raised: &PullAlarm) -> Timestamp {
    raised.report.as_ref().map_or(raised.alarm.at, |report| report.at.max(raised.alarm.at))
}

async fn was_watched(
    store: &Store,
    repo: &StoredRepo,
    builder: &str,
    at: Timestamp,
) -> Result<bool> {
    let last = store.main_runs(repo.id, builder, at, 1, None).await?;
    Ok(last.iter().any(|last| last.run.ended_at > at - LONGEST_UNSEEN_BREAK))
}

fn passed_after_push(known: &KnownPull, failed: &Run) -> bool {
    known.jobs().map(|job| &job.run).any(|job| {
        let is_later_commit = job.head() != failed.head() && job.started_at > failed.started_at;
        job.source == failed.source && is_later_commit && job.got_through(&[])
    })
}
