//! The scorecard's data: each alarm's first verdict, its verdict today, and how it turned out. The
//! first verdict uses only what was known when the alarm was raised.

use jiff::Timestamp;
use serde::Serialize;

use super::settle::{Proof, Settlement};
use super::{AlarmVerdict, FailureVerdict, Gap, Verdict};
use crate::incident::IncidentId;
use crate::incident::summary::RunRef;
use crate::model::Reruns;

/// An alarm's verdict at one point in time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Opinion {
    pub verdict: Verdict,
    pub issues: Vec<u64>,
    pub incidents: Vec<IncidentId>,
    /// The hash of the commit that is proved to have begun one of its failures.
    pub culprit: Option<String>,
}

impl Opinion {
    fn of(judged: &AlarmVerdict) -> Self {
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
    pub outcome: Settlement,
    pub settled_by: Option<Proof>,
}

#[derive(Clone, Debug)]
pub struct Replayed {
    pub at: Timestamp,
    pub run: RunRef,
    /// Absent for a red job that wrote no report.
    pub comment: Option<u64>,
    pub first: Opinion,
    pub last: Opinion,
    pub failures: Vec<Settled>,
    /// More may have failed than `failures` holds.
    may_hide_failures: bool,
    pub files_known: bool,
}

impl Replayed {
    /// `proofs` has what settled each failure of `last`.
    pub fn new(first: &AlarmVerdict, last: &AlarmVerdict, proofs: Vec<Option<Proof>>) -> Self {
        let settled = |(ruling, settled_by): (&FailureVerdict, Option<Proof>)| {
            let outcome = settled_by.map_or(Settlement::Unsettled, Proof::outcome);
            Settled { name: ruling.failure.name.clone(), outcome, settled_by }
        };
        Self {
            at: last.at,
            run: RunRef::of(&last.run),
            comment: last.run.comment(),
            first: Opinion::of(first),
            last: Opinion::of(last),
            failures: last.failures.iter().zip(proofs).map(settled).collect(),
            may_hide_failures: last
                .gaps
                .iter()
                .any(|gap| matches!(gap, Gap::Cut | Gap::UnnamedFailures)),
            files_known: !last.gaps.contains(&Gap::FilesUnavailable),
        }
    }

    /// What settled its worst failure.
    pub fn proof(&self) -> Option<Proof> {
        let proof = self.failures.iter().max_by_key(|failure| failure.outcome)?.settled_by?;
        (proof.outcome() == Settlement::RealBreak || !self.may_hide_failures).then_some(proof)
    }

    pub fn outcome(&self) -> Settlement {
        self.proof().map_or(Settlement::Unsettled, Proof::outcome)
    }
}

/// A pull request's replayed alarms, oldest first.
#[derive(Clone, Debug)]
pub struct ReplayedPull {
    pub number: u64,
    pub title: String,
    pub alarms: Vec<Replayed>,
}

/// A repository's replayed pull requests, in the order of their first failure.
#[derive(Clone, Debug, Default)]
pub struct Scorecard {
    pub pulls: Vec<ReplayedPull>,
    /// The runs that we started in its period.
    pub reruns: Reruns,
}

impl Scorecard {
    pub fn alarms(&self) -> impl Iterator<Item = &Replayed> {
        self.pulls.iter().flat_map(|pull| &pull.alarms)
    }

    pub fn settled(&self, outcome: Settlement) -> impl Iterator<Item = &Replayed> {
        self.alarms().filter(move |alarm| alarm.outcome() == outcome)
    }

    /// Each alarm with its pull request.
    pub fn by_pull(&self) -> impl Iterator<Item = (&ReplayedPull, &Replayed)> {
        self.pulls.iter().flat_map(|pull| pull.alarms.iter().map(move |alarm| (pull, alarm)))
    }

    /// The real breaks whose first verdict was "unrelated".
    pub fn excused(&self) -> impl Iterator<Item = (&ReplayedPull, &Replayed)> {
        self.by_pull().filter(|(_, it)| {
            it.outcome() == Settlement::RealBreak && it.first.verdict == Verdict::Unrelated
        })
    }

    /// The times of the first alarm and of the last.
    pub fn period(&self) -> Option<(Timestamp, Timestamp)> {
        let times = || self.alarms().map(|alarm| alarm.at);
        times().min().zip(times().max())
    }
}
