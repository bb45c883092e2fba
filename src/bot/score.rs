//! Replays a repository's stored reports. It reads the store and nothing else.

use anyhow::Result;
use jiff::Timestamp;

use super::Dossier;
use crate::profile::Profile;
use crate::store::{Store, StoredRepo};
use crate::verdict::replay::{self, Replayed, ReplayedPull, Scorecard, Sequel};
use crate::verdict::{self, Verdict};

/// Which reports a scorecard covers.
#[derive(Clone, Copy)]
pub struct Extent {
    pub since: Timestamp,
    /// Only this many pull requests, the latest to fail.
    pub pulls: usize,
}

pub async fn scorecard(store: &Store, repo: &StoredRepo, profile: &Profile, extent: Extent) -> Result<Scorecard> {
    let failed = store.failed_pulls(repo.id, extent.since, false).await?;
    let mut pulls = Vec::new();
    for &(number, _) in &failed[failed.len().saturating_sub(extent.pulls)..] {
        let dossier = Dossier::load(store, repo, number).await?;
        pulls.push(replay_pull(store, dossier, profile, extent.since).await?);
    }
    Ok(Scorecard { pulls })
}

async fn replay_pull(store: &Store, mut dossier: Dossier, profile: &Profile, since: Timestamp) -> Result<ReplayedPull> {
    let (last_head, mut reports) = (dossier.pull.head.clone(), Vec::new());
    for report in dossier.reports.iter().filter(|report| report.failed() && report.at >= since) {
        let (files_known, superseded) = (report.head().is_some(), report.is_outdated_by(last_head.as_deref()));
        // At that time the tested commit was the head.
        dossier.pull.head = report.head().map(str::to_owned);
        let mut facts = dossier.facts(store, report, report.at, report.at).await?;
        let today = verdict::Pull { pushed_since: superseded, ..facts.pull_request.clone() };
        let findings = facts.findings.clone();
        facts.pull_request.pushed_since = false;
        let first = verdict::judge(report.report.clone(), replay::rewind(facts, report.at), profile);
        reports.push(Replayed {
            at: report.at,
            comment: report.comment,
            verdict: first.judgement.verdict.unwrap_or(Verdict::Unclear),
            sequel: Sequel::of(&first, &today, &findings, profile),
            superseded,
            files_known,
        });
    }
    let about = dossier.pull.about;
    Ok(ReplayedPull { number: dossier.number, title: about.title, reverted: about.reverted_at.is_some(), reports })
}
