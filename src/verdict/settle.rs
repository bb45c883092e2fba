//! Decides for the scorecard whether a failure turned out to be a false alarm or a real break.
//!
//! Only what was observed settles a failure: builds, re-runs and corrections. The changed files,
//! issues and the advisor never do: the verdicts rest on them, and would confirm themselves.

use jiff::Timestamp;
use serde::Serialize;

use super::{AlarmVerdict, Evidence, Facts, FailureVerdict, Strength};
use crate::incident::likeness::{Match, Nature, compare, nature};
use crate::model::{Failure, Run};

/// How a failure turned out. Ordered so that an alarm's is the greatest of its failures'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Settlement {
    FalseAlarm,
    Unsettled,
    RealBreak,
}

/// What settled a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    PersonSaidUnrelated,
    /// Main had the failure without the change.
    MainWasBroken,
    /// The machine failed that way on main, on other changes.
    Outage,
    /// The same change passed: on a re-run, in the builder's next build, or on main after the
    /// merge.
    PassedAgain,
    /// It comes and goes on main without the change, and it went away here too.
    Flake,
    PersonSaidRelated,
    /// Main turned red with the change, and stayed red or was cured by its revert.
    BrokeMain,
    /// Main did not have it, it was no one-off, and it went away when the author pushed.
    FixedByPush,
}

impl Proof {
    pub fn outcome(self) -> Settlement {
        match self {
            Self::PersonSaidRelated | Self::BrokeMain | Self::FixedByPush => Settlement::RealBreak,
            _ => Settlement::FalseAlarm,
        }
    }
}

/// What is known today around one alarm.
pub struct Hindsight<'a> {
    pub facts: &'a Facts,
    pub judged: &'a AlarmVerdict,
    /// The builder that does on main what the alarm's does.
    pub builder: String,
    /// That builder's runs were being watched when the alarm was raised.
    pub was_main_watched: bool,
    /// The alarm's job passed on a later commit of the pull request.
    pub passed_after_push: bool,
    /// What failed in the pull request's other alarms.
    pub other_failures: Vec<&'a Failure>,
}

impl Hindsight<'_> {
    pub fn settle(&self, ruling: &FailureVerdict) -> Option<Proof> {
        let shows = |wanted: fn(&Evidence) -> bool| ruling.evidence().any(wanted);
        if let Some(is_related) = later_correction(ruling, self.judged.at) {
            return Some(if is_related {
                Proof::PersonSaidRelated
            } else {
                Proof::PersonSaidUnrelated
            });
        }
        if is_proved_culprit(ruling) {
            return Some(Proof::BrokeMain);
        }
        if shows(|it| matches!(it, Evidence::BrokenOnMain { .. } | Evidence::FailsOnMain { .. })) {
            return Some(Proof::MainWasBroken);
        }
        if shows(|it| matches!(it, Evidence::Outage { .. })) {
            return Some(Proof::Outage);
        }
        // The change may have brought a flake with it, and then a pass proves nothing.
        if shows(|it| matches!(it, Evidence::CameBack { .. })) {
            return None;
        }
        if shows(|it| {
            matches!(
                it,
                Evidence::PassedAgain { .. }
                    | Evidence::PassedOnRerun
                    | Evidence::PassedOnMain { .. }
            )
        }) {
            return Some(Proof::PassedAgain);
        }
        let is_flaky = shows(|it| matches!(it, Evidence::FlakyOnMain { .. }));
        let next = self.next_on_main(&ruling.failure);
        match (self.judged.run.is_on_main(), &next[..]) {
            (true, [Next::Passed, ..]) if is_flaky => Some(Proof::Flake),
            (true, _) => None,
            (false, [Next::Passed, ..]) => Some(Proof::PassedAgain),
            (false, [Next::Failed, Next::Failed]) if !is_flaky => Some(Proof::BrokeMain),
            (false, _) if self.passed_after_push => self.after_push(ruling, is_flaky),
            (false, _) => None,
        }
    }

    /// A push also runs the job again on a newer base, so by itself it says nothing of whose
    /// failure it was.
    fn after_push(&self, ruling: &FailureVerdict, is_flaky: bool) -> Option<Proof> {
        let failure = &ruling.failure;
        let is_repeated = self.other_failures.iter().any(|other| is_same(failure, other));
        let is_no_one_off = is_repeated || nature(failure) == Nature::Deterministic;
        let has_another_cause =
            is_flaky || ruling.evidence().any(|it| matches!(it, Evidence::MachineTrouble { .. }));
        if is_flaky && !is_repeated {
            Some(Proof::Flake)
        } else {
            (self.was_main_watched && is_no_one_off && !has_another_cause)
                .then_some(Proof::FixedByPush)
        }
    }

    /// What became of a failure in the next two runs of main that hold the tested change and got
    /// far enough to tell.
    fn next_on_main(&self, failure: &Failure) -> Vec<Next> {
        let (history, pull, ours) =
            (&self.facts.history, &self.facts.tested.pull, &self.judged.run);
        let landed = history
            .commits
            .values()
            .find(|commit| pull.number.is_some() && commit.change.number == pull.number);
        let Some(landed) = landed.filter(|_| ours.is_on_main() || !pull.pushed_since) else {
            return Vec::new();
        };
        let holds_it = |run: &Run| {
            let is_in = |at: Timestamp| {
                at >= landed.at && pull.reverted_at.is_none_or(|reverted| at < reverted)
            };
            history.commit_of(run).is_some_and(|commit| is_in(commit.at))
        };
        let is_watched = |run: &Run| {
            run.is_on_main() && run.reported.is_none() && run.source.builder() == self.builder
        };
        let mut runs: Vec<_> =
            history.runs.values().filter(|run| is_watched(run) && holds_it(run)).collect();
        runs.retain(|run| run.started_at > ours.started_at);
        runs.sort_by_key(|run| run.started_at);
        let next = |run: &Run| {
            if history
                .failures
                .iter()
                .any(|it| it.runs.contains(&run.id) && is_same(failure, &it.failure))
            {
                Some(Next::Failed)
            } else {
                run.got_through(&failure.steps).then_some(Next::Passed)
            }
        };
        runs.into_iter().filter_map(next).take(2).collect()
    }
}

enum Next {
    Passed,
    Failed,
}

fn is_same(one: &Failure, other: &Failure) -> bool {
    matches!(compare(one, other), Some(Match::Same(_)))
}

/// Whether a person called the failure related after the alarm. An earlier correction decided the
/// first verdict, so it cannot also confirm it.
fn later_correction(ruling: &FailureVerdict, alarm_at: Timestamp) -> Option<bool> {
    ruling.evidence().find_map(|evidence| match evidence {
        Evidence::Corrected { correction } if correction.at > Some(alarm_at) => {
            Some(correction.related)
        }
        _ => None,
    })
}

/// Whether main's runs prove that this change began the failure.
fn is_proved_culprit(ruling: &FailureVerdict) -> bool {
    ruling.findings.iter().any(|finding| {
        let is_of_main =
            matches!(finding.evidence, Evidence::Culprit { .. } | Evidence::StaysRed { .. });
        is_of_main && finding.strength >= Strength::Strong
    })
}
