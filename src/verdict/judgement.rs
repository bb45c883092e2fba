//! What judging an alarm gives.

use jiff::Timestamp;
use serde::Serialize;

use super::evidence::Evidence;
use super::finding::{Fact, Finding};
use super::rules::Verdict;
use crate::incident::IncidentId;
use crate::incident::summary::{CommitRef, Fixed};
use crate::model::{Advice, Failure, OccurrenceId, Run};

/// An alarm and what follows from its facts.
#[derive(Clone, Debug, PartialEq)]
pub struct AlarmVerdict {
    pub run: Run,
    pub at: Timestamp,
    pub verdict: Verdict,
    /// It would be unrelated, but for a gap.
    pub is_withheld: bool,
    pub failures: Vec<FailureVerdict>,
    /// Best first.
    pub issues: Vec<u64>,
    pub gaps: Vec<Gap>,
    /// The same job passed when it ran again on the same tree.
    pub passed_on_rerun: bool,
    /// The job or the builder has run since.
    pub has_run_again: bool,
    /// More of the builder's runs will be looked at.
    pub watching: bool,
    pub was_merged: bool,
    /// The pull request has been taken out of main again.
    pub was_reverted: bool,
}

/// The verdict on one failure.
#[derive(Clone, Debug, PartialEq)]
pub struct FailureVerdict {
    pub id: OccurrenceId,
    pub failure: Failure,
    pub verdict: Verdict,
    /// The name of the rule that decided.
    pub rule: &'static str,
    /// Those that decided come first.
    pub findings: Vec<Finding>,
    pub incident: Option<IncidentId>,
    /// Best first.
    pub issues: Vec<u64>,
    /// The open issue that tracks it, whether or not that excuses it.
    pub tracker: Option<u64>,
    /// Main has passed since, and has not failed this way again. It need not have been a break.
    pub green_again: Option<Fixed>,
    /// There is a comment, and only the full log shows this failure.
    pub from_log: bool,
    /// The test's file in the repository, if that is known.
    pub source: Option<String>,
    /// The words of a command that reproduces it from the root of a checkout.
    pub reproduce: Option<Vec<String>>,
}

/// What could not be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// The report or log is beyond our limits, or breaks off.
    Cut,
    /// Neither the report nor the log names a failure.
    NoDetails,
    /// The report counts more failed tests than it names.
    UnnamedFailures,
    /// Buildbot's comment shows a step's first failure only, and the build was not read.
    FirstFailureOnly,
    /// A premerge list of tests can hide a build error, and the log was not read.
    MayHideBuildErrors,
    LogUnavailable,
    LogGone,
    /// The changed files are unknown, cut, or lack those of a parent pull request.
    FilesIncomplete,
    /// GitHub has not given the changed files yet.
    FilesUnavailable,
    /// GitHub has not given the commit's jobs yet, so others may be red.
    JobsUnavailable,
    /// Some of the commit's jobs have not ended.
    JobsRunning,
    /// A check could read too little of the job's history on main.
    MainUnread,
    /// The profile does not know a suite or build path.
    UnknownPlace,
    /// The App may not read other CI systems' checks and statuses.
    ChecksForbidden,
    /// A workflow that is not judged has failed too.
    OtherWorkflowsFailed,
}

impl Gap {
    /// Whether what is missing exists, and could turn the verdict. What cannot be had at all
    /// withholds nothing.
    pub fn withholds_unrelated(self) -> bool {
        matches!(
            self,
            Self::Cut
                | Self::UnnamedFailures
                | Self::LogUnavailable
                | Self::FilesUnavailable
                | Self::JobsUnavailable
                | Self::JobsRunning
        )
    }
}

impl FailureVerdict {
    /// The evidence that counts on either side.
    pub fn evidence(&self) -> impl Iterator<Item = &Evidence> {
        self.findings.iter().filter(|it| it.side().is_some()).map(|it| &it.evidence)
    }

    pub fn has(&self, fact: Fact) -> bool {
        self.findings.iter().any(|finding| finding.fact == fact)
    }

    /// Whether the tested base fails this way, so that a re-run would too.
    pub fn shows_broken_base(&self) -> bool {
        self.evidence().any(|evidence| {
            matches!(
                evidence,
                Evidence::BrokenOnMain { .. }
                    | Evidence::FailsOnMain { .. }
                    | Evidence::AlreadyFailing { advice: Advice::FailingAtBase }
            )
        })
    }

    /// Whether we have seen main fail this way ourselves, and so will see it recover.
    pub fn is_known_to_fail_on_main(&self) -> bool {
        self.evidence().any(|evidence| {
            matches!(evidence, Evidence::BrokenOnMain { .. } | Evidence::FailsOnMain { .. })
        })
    }

    /// How main got over the failure, be it a proved break or not.
    pub fn recovery(&self) -> Option<&Fixed> {
        self.fixed().or(self.green_again.as_ref())
    }

    pub fn is_out_of_reach(&self) -> bool {
        self.has(Fact::OutOfReach)
    }

    /// The commit that is proved to have begun the failure, be it this pull request's or another.
    pub fn culprit(&self) -> Option<&CommitRef> {
        self.evidence().find_map(|evidence| match evidence {
            Evidence::BrokenOnMain { culprit, .. } | Evidence::Culprit { commit: culprit, .. } => {
                Some(culprit)
            }
            _ => None,
        })
    }

    /// How the break behind the failure has ended, if it has.
    pub fn fixed(&self) -> Option<&Fixed> {
        self.evidence().find_map(|evidence| match evidence {
            Evidence::BrokenOnMain { fixed, .. }
            | Evidence::FailsOnMain { fixed, .. }
            | Evidence::Culprit { fixed, .. } => fixed.as_ref(),
            _ => None,
        })
    }
}

/// The verdict of one reply to several alarms: the worst of theirs.
pub fn overall(judged: &[AlarmVerdict]) -> Option<Verdict> {
    judged.iter().map(|judged| judged.verdict).max()
}

/// The failures that turn a premerge job red. Those that the advisor explains do not.
pub fn blocking(judged: &[AlarmVerdict]) -> impl Iterator<Item = &FailureVerdict> {
    judged
        .iter()
        .flat_map(|judged| &judged.failures)
        .filter(|ruling| ruling.failure.advice.is_none())
}
