//! Each alarm's first verdict, from only what was known when it was raised, beside today's and what became of it.

use jiff::Timestamp;
use serde::Serialize;

use super::settle::{Hindsight, Outcome, Proof, later_word};
use super::{Evidence, Gap, Judged, Ruling, Verdict};
use crate::incident::IncidentId;
use crate::incident::summary::RunRef;
use crate::model::TestedPull;

/// What happened to the pull request after a report, the most telling first. The JSON's `counts` go by it.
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
    pub const ALL: [Self; 5] = [
        Self::CorrectedToRelated,
        Self::CorrectedToUnrelated,
        Self::Reverted,
        Self::PassedAgain,
        Self::Unknown,
    ];

    fn of(last: &Judged, tested: &TestedPull) -> Self {
        let words: Vec<_> =
            last.failures.iter().map(|ruling| later_word(ruling, last.at)).collect();
        let passed_again = |ruling: &Ruling| {
            ruling.evidence().any(|it| matches!(it, Evidence::PassedAgain { .. }))
        };
        let has_failures = !words.is_empty();
        if words.contains(&Some(true)) {
            Self::CorrectedToRelated
        } else if has_failures && words.iter().all(Option::is_some) {
            Self::CorrectedToUnrelated
        } else if tested.pull.reverted_at.is_some() && !tested.pull.pushed_since {
            Self::Reverted
        } else if tested.passed_on_rerun || has_failures && last.failures.iter().all(passed_again) {
            Self::PassedAgain
        } else {
            Self::Unknown
        }
    }
}

/// What was made of an alarm at one time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Opinion {
    pub verdict: Verdict,
    pub issues: Vec<u64>,
    pub incidents: Vec<IncidentId>,
    /// The hash of the commit that is proved to have begun one of its failures.
    pub culprit: Option<String>,
}

impl Opinion {
    fn of(judged: &Judged) -> Self {
        let mut incidents: Vec<_> =
            judged.failures.iter().filter_map(|ruling| ruling.incident).collect();
        incidents.sort();
        incidents.dedup();
        let culprit = judged.failures.iter().find_map(|ruling| ruling.culprit()?.sha.clone());
        Self { verdict: judged.verdict, issues: judged.issues.clone(), incidents, culprit }
    }
}

/// How one failure of an alarm turned out.
#[derive(Clone, Debug, Serialize)]
pub struct Settled {
    pub name: String,
    pub outcome: Outcome,
    pub settled_by: Option<Proof>,
}

#[derive(Clone, Debug)]
pub struct Replayed {
    pub at: Timestamp,
    pub run: RunRef,
    /// Absent for a red job that wrote no report.
    pub comment: Option<u64>,
    /// It is the first alarm that this version of a CI comment told of.
    pub is_report: bool,
    pub first: Opinion,
    pub last: Opinion,
    pub sequel: Sequel,
    pub failures: Vec<Settled>,
    /// More may have failed than `failures` holds.
    may_hide_failures: bool,
    /// It is from before the merge, and its commit is not known to be the pull request's last.
    pub superseded: bool,
    pub files_known: bool,
}

impl Replayed {
    pub fn new(first: &Judged, today: &Hindsight, is_report: bool) -> Self {
        let (last, tested) = (today.judged, &today.facts.tested);
        let settled = |ruling: &Ruling| {
            let settled_by = today.settle(ruling);
            let outcome = settled_by.map_or(Outcome::Unsettled, Proof::outcome);
            Settled { name: ruling.failure.name.clone(), outcome, settled_by }
        };
        Self {
            at: last.at,
            run: RunRef::of(&last.run),
            comment: last.run.comment(),
            is_report,
            first: Opinion::of(first),
            last: Opinion::of(last),
            sequel: Sequel::of(last, tested),
            failures: last.failures.iter().map(settled).collect(),
            may_hide_failures: last
                .gaps
                .iter()
                .any(|gap| matches!(gap, Gap::Cut | Gap::UnnamedFailures)),
            superseded: tested.pull.pushed_since,
            files_known: !last.gaps.contains(&Gap::FilesUnavailable),
        }
    }

    /// What settled its worst failure.
    pub fn proof(&self) -> Option<Proof> {
        let proof = self.failures.iter().max_by_key(|failure| failure.outcome)?.settled_by?;
        (proof.outcome() == Outcome::RealBreak || !self.may_hide_failures).then_some(proof)
    }

    pub fn outcome(&self) -> Outcome {
        self.proof().map_or(Outcome::Unsettled, Proof::outcome)
    }
}

/// A pull request's replayed alarms, oldest first.
#[derive(Clone, Debug)]
pub struct ReplayedPull {
    pub number: u64,
    pub title: String,
    pub reverted: bool,
    pub alarms: Vec<Replayed>,
}

impl ReplayedPull {
    /// The alarms that a CI comment told of.
    pub fn reports(&self) -> impl Iterator<Item = &Replayed> {
        self.alarms.iter().filter(|alarm| alarm.is_report)
    }

    pub fn cleared(&self) -> impl Iterator<Item = &Replayed> {
        self.reports().filter(|alarm| alarm.first.verdict == Verdict::Unrelated)
    }

    /// Whether every report that was cleared is about another commit than the merged one.
    pub fn cleared_only_earlier(&self) -> bool {
        self.cleared().all(|alarm| alarm.superseded)
    }

    pub fn was_blamed(&self) -> bool {
        self.reports().any(|alarm| alarm.first.verdict == Verdict::Related)
    }
}

/// A repository's replayed pull requests, in the order of their first failure.
#[derive(Clone, Debug, Default)]
pub struct Scorecard {
    pub pulls: Vec<ReplayedPull>,
}

impl Scorecard {
    pub fn alarms(&self) -> impl Iterator<Item = &Replayed> {
        self.pulls.iter().flat_map(|pull| &pull.alarms)
    }

    pub fn settled(&self, outcome: Outcome) -> impl Iterator<Item = &Replayed> {
        self.alarms().filter(move |alarm| alarm.outcome() == outcome)
    }

    /// Each alarm with its pull request.
    pub fn by_pull(&self) -> impl Iterator<Item = (&ReplayedPull, &Replayed)> {
        self.pulls.iter().flat_map(|pull| pull.alarms.iter().map(move |alarm| (pull, alarm)))
    }

    /// The real breaks whose first verdict was "unrelated".
    pub fn excused(&self) -> impl Iterator<Item = (&ReplayedPull, &Replayed)> {
        self.by_pull().filter(|(_, it)| {
            it.outcome() == Outcome::RealBreak && it.first.verdict == Verdict::Unrelated
        })
    }

    pub fn reports(&self) -> impl Iterator<Item = &Replayed> {
        self.pulls.iter().flat_map(ReplayedPull::reports)
    }

    pub fn count(&self, verdict: Verdict, sequel: Sequel) -> usize {
        self.reports()
            .filter(|report| (report.first.verdict, report.sequel) == (verdict, sequel))
            .count()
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
