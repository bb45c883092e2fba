//! Replays a report with only what was known when it was posted, and says what became of it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::change::Change;
use super::decide::last_word;
use super::site::Site;
use super::{Correction, Evidence, Facts, Findings, Issue, IssueState, Judged, Pull, Verdict, later};
use crate::profile::Profile;

/// What happened after a report, the most telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sequel {
    /// A person said that the pull request caused one of the failures.
    CorrectedToRelated,
    /// A triager cleared all of the failures.
    CorrectedToUnrelated,
    /// The commit that failed was merged, and then reverted.
    Reverted,
    /// All that failed passed again, with no revert or fix between.
    PassedAgain,
    Unknown,
}

impl Sequel {
    pub const ALL: [Self; 5] =
        [Self::CorrectedToRelated, Self::CorrectedToUnrelated, Self::Reverted, Self::PassedAgain, Self::Unknown];

    /// `first` is the report as it was judged then. `pull` and `findings` are as they are known today.
    pub fn of(first: &Judged, pull: &Pull, findings: &Findings, profile: &Profile) -> Self {
        let failures = || first.judgement.failures.iter().map(|ruling| &ruling.failure);
        // An earlier word decided the first verdict, so it cannot also confirm it.
        let since: Vec<_> = findings.corrections.iter().filter(|word| word.at > first.facts.at).cloned().collect();
        let words: Vec<_> = failures().map(|failure| last_word(&since, failure).map(|word| word.related)).collect();
        let change = Change::new(pull, profile);
        let passed_again = |failure| {
            let site = Site::new(profile, &first.report.source, failure);
            matches!(later::next_build(&findings.later_builds, &change, &site), Some(Evidence::PassedAgain { .. }))
        };
        let has_failures = !words.is_empty();
        if words.contains(&Some(true)) {
            Self::CorrectedToRelated
        } else if has_failures && words.iter().all(Option::is_some) {
            Self::CorrectedToUnrelated
        } else if pull.reverted_at.is_some() && !pull.pushed_since {
            Self::Reverted
        } else if findings.passed_on_rerun || has_failures && failures().all(passed_again) {
            Self::PassedAgain
        } else {
            Self::Unknown
        }
    }
}

/// One report's first verdict, and what became of it.
#[derive(Clone, Debug)]
pub struct Replayed {
    pub at: Timestamp,
    pub comment: u64,
    pub verdict: Verdict,
    pub sequel: Sequel,
    /// It is a premerge report, and its commit is not known to be the pull request's last.
    pub superseded: bool,
    pub files_known: bool,
}

/// A pull request's replayed reports, oldest first.
#[derive(Clone, Debug)]
pub struct ReplayedPull {
    pub number: u64,
    pub title: String,
    pub reverted: bool,
    pub reports: Vec<Replayed>,
}

impl ReplayedPull {
    pub fn cleared(&self) -> impl Iterator<Item = &Replayed> {
        self.reports.iter().filter(|report| report.verdict == Verdict::Unrelated)
    }

    /// Whether every report that was cleared is about another commit than the merged one.
    pub fn cleared_only_earlier(&self) -> bool {
        self.cleared().all(|report| report.superseded)
    }

    pub fn was_blamed(&self) -> bool {
        self.reports.iter().any(|report| report.verdict == Verdict::Related)
    }
}

/// A repository's replayed pull requests, in the order of their first failure.
#[derive(Clone, Debug, Default)]
pub struct Scorecard {
    pub pulls: Vec<ReplayedPull>,
}

impl Scorecard {
    pub fn reports(&self) -> impl Iterator<Item = &Replayed> {
        self.pulls.iter().flat_map(|pull| &pull.reports)
    }

    pub fn count(&self, verdict: Verdict, sequel: Sequel) -> usize {
        self.reports().filter(|report| (report.verdict, report.sequel) == (verdict, sequel)).count()
    }

    /// The times of the first report and of the last.
    pub fn period(&self) -> Option<(Timestamp, Timestamp)> {
        let times = || self.reports().map(|report| report.at);
        times().min().zip(times().max())
    }

    pub fn cleared_then_reverted(&self) -> impl Iterator<Item = &ReplayedPull> {
        self.pulls.iter().filter(|pull| pull.reverted && pull.cleared().next().is_some())
    }
}

/// Takes out of today's facts whatever happened after `then`, or cannot be dated.
///
/// The report's own log stays: it existed before the report did. `pushed_since` of the judged pull request and of its
/// own sightings is the caller's to set, who knows their commits.
pub fn rewind(mut facts: Facts, then: Timestamp) -> Facts {
    let was_known = |moment: Option<Timestamp>| moment.is_some_and(|moment| moment <= then);
    let said_by_then = |word: &Correction| was_known(word.at);
    let rewind_pull = |pull: &mut Pull| {
        pull.merged_at.take_if(|merged| *merged > then);
        pull.reverted_at.take_if(|reverted| *reverted > then);
    };
    facts.now = Some(then);
    rewind_pull(&mut facts.pull_request);
    facts.findings.corrections.retain(said_by_then);
    facts.findings =
        Findings { corrections: facts.findings.corrections, log: facts.findings.log, ..Findings::default() };
    facts.history.retain(|seen| was_known(seen.at));
    for seen in &mut facts.history {
        let pull = Arc::make_mut(&mut seen.pull_request);
        rewind_pull(pull);
        // Only a merge dates a push.
        pull.pushed_since &= pull.merged_at.is_some() || pull.number == facts.pull_request.number;
        seen.passed_on_rerun = false;
        seen.corrections.retain(said_by_then);
    }
    facts.issues.retain(|issue| was_known(issue.created_at));
    facts.issues.iter_mut().for_each(|issue| rewind_issue(issue, then));
    facts
}

fn rewind_issue(issue: &mut Issue, then: Timestamp) {
    let is_later = |moment: &mut Timestamp| *moment > then;
    if issue.closed_at.take_if(is_later).is_some() {
        issue.state = IssueState::Open;
    }
    if issue.edited_at.take_if(is_later).is_some() {
        let original = issue.original.take().unwrap_or_default();
        (issue.title, issue.body, issue.trusted) = (original.title, original.body, false);
    }
    if issue.updated_at.take_if(is_later).is_some() {
        issue.updated_at = issue.created_at.max(issue.edited_at).max(issue.closed_at);
    }
}
