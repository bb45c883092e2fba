//! Replays a repository's stored alarms. It reads the store and nothing else.

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::alarms::PullAlarm;
use super::{JudgeContext, KnownPull};
use crate::model::Run;
use crate::model::windows::LONGEST_UNSEEN_BREAK;
use crate::profile::Profile;
use crate::store::{Store, StoredRepo};
use crate::verdict::AlarmVerdict;
use crate::verdict::replay::{Replayed, ReplayedPull, Scorecard};
use crate::verdict::settle::Hindsight;

/// The scorecard of the alarms since then. `at_once` pull requests are read side by side.
pub async fn scorecard(
    store: &Store,
    repo: &StoredRepo,
    profile: &Profile,
    since: Timestamp,
    at_once: usize,
) -> Result<Scorecard> {
    let failed = store.failed_pulls(repo.id, since, false).await?;
    let memory = &store.for_replay();
    let today = JudgeContext { memory, profile, until: Timestamp::MAX, following_at: None };
    let replays = stream::iter(failed).map(|(number, _)| replay_pull(repo, number, today, since));
    let mut pulls: Vec<_> = replays.buffered(at_once).try_collect().await?;
    pulls.retain(|pull| !pull.alarms.is_empty());
    Ok(Scorecard { pulls, reruns: store.rerun_tally(repo.id, since).await? })
}

/// An alarm judged with only what was known when it was raised.
pub async fn first_verdict(
    known: &KnownPull,
    raised: &PullAlarm,
    today: JudgeContext<'_>,
) -> Result<AlarmVerdict> {
    known.judge(raised, JudgeContext { until: told_at(raised), ..today }).await
}

async fn replay_pull(
    repo: &StoredRepo,
    number: u64,
    today: JudgeContext<'_>,
    since: Timestamp,
) -> Result<ReplayedPull> {
    let known = KnownPull::load(today.memory, repo, number).await?;
    let (all, mut alarms) = (known.alarms(), Vec::new());
    for raised in &all {
        if told_at(raised) < since {
            continue;
        }
        let first = first_verdict(&known, raised, today).await?;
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
    let last = store.main_runs(repo.id, builder, at, 1, &[]).await?;
    Ok(last.iter().any(|last| last.run.ended_at > at - LONGEST_UNSEEN_BREAK))
}

fn passed_after_push(known: &KnownPull, failed: &Run) -> bool {
    known.jobs().map(|job| &job.run).any(|job| {
        let is_later_commit = job.head() != failed.head() && job.started_at > failed.started_at;
        job.source == failed.source && is_later_commit && job.got_through(&[])
    })
}
