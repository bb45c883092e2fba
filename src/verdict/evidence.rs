//! What a judgement is made of. `reply/` has a sentence for each kind of evidence.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Correction, Facts};
use crate::report::{Advice, Failure, Report};

/// Ordered from harmless to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Unrelated,
    Unclear,
    Related,
}

/// A report, the facts around it and what follows from them.
#[derive(Clone, Debug)]
pub struct Judged {
    pub report: Report,
    pub facts: Facts,
    pub judgement: Judgement,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Judgement {
    /// Absent unless the report is of a failure.
    pub verdict: Option<Verdict>,
    /// The report's failures in its order, then those that only the full log shows.
    pub failures: Vec<Ruling>,
    /// Best first.
    pub issues: Vec<u64>,
    pub gaps: Vec<Gap>,
}

/// The verdict on one failure.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub failure: Failure,
    pub verdict: Verdict,
    /// The most telling first.
    pub evidence: Vec<Evidence>,
    /// Best first.
    pub issues: Vec<u64>,
    /// The report does not show it; the full log does.
    pub from_log: bool,
    /// The test's file in the repository, if the profile knows it.
    pub source: Option<String>,
    /// The words of a command that reproduces it from the root of a checkout.
    pub reproduce: Option<Vec<String>>,
}

impl Ruling {
    pub fn shows_broken_base(&self) -> bool {
        self.evidence.iter().any(|it| {
            matches!(it, Evidence::BrokenOnMain { .. } | Evidence::AlreadyFailing { advice: Advice::FailingAtBase })
        })
    }
}

impl Ruling {
    pub fn is_out_of_reach(&self) -> bool {
        self.evidence.iter().any(|evidence| matches!(evidence, Evidence::OutOfReach { .. }))
    }
}

/// What could not be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// The report or log is beyond our limits, or breaks off.
    Cut,
    /// The report names no failure.
    NoDetails,
    /// It counts more failed tests than it names.
    UnnamedFailures,
    /// Buildbot's comment shows a step's first failure only, and the build was not read.
    FirstFailureOnly,
    /// A premerge list of tests can hide a build error, and the log was not read.
    MayHideBuildErrors,
    LogUnavailable,
    LogGone,
    /// The changed files are unknown, cut, or lack those of a parent pull request.
    FilesIncomplete,
    /// The profile does not know a suite or build path.
    UnknownPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    For,
    Against,
    /// Worth knowing, and decides nothing.
    Neither,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// `changed` holds a few folders or files that sum up the change; `place` is where the failure lives.
    OutOfReach {
        changed: Vec<String>,
        place: String,
        why: Distance,
    },
    /// At most three witnesses, the nearest in time, so that a reply is not edited for each new one.
    SeenElsewhere {
        witnesses: Vec<Witness>,
        likeness: Likeness,
    },
    BrokenOnMain {
        began_with: Witness,
        reverted: bool,
        likeness: Likeness,
    },
    Tracked {
        issue: u64,
        open: bool,
        likeness: Likeness,
    },
    AlreadyFailing {
        advice: Advice,
    },
    /// `trouble` is the profile's phrase for it, such as "the disk was full".
    MachineTrouble {
        trouble: String,
        line: String,
    },
    PassedAgain {
        build: u64,
    },
    PassedOnRerun,

    Touches {
        file: String,
        what: Touch,
    },
    Again {
        landing: Witness,
    },
    Near {
        file: String,
        how: Nearness,
    },
    OnlyHere {
        builders: Vec<String>,
    },
    StaysRed {
        build: u64,
    },
    /// It began with this change and came back after a green build.
    CameBack {
        build: u64,
    },

    /// A person's word on this failure, which wins.
    Corrected {
        correction: Correction,
    },
    /// The author says that it is unrelated.
    Claimed {
        correction: Correction,
    },
    /// An issue that matches and excuses nothing.
    Linked {
        issue: u64,
        open: bool,
        why: Discount,
    },
    /// A sighting that matches and excuses nothing.
    Discounted {
        witness: Witness,
        why: Discount,
    },
    /// The next build passed, and that excuses nothing.
    PassedLater {
        build: u64,
        why: Discount,
    },
    /// A timeout or a kill, which a change can cause too.
    Hint {
        trouble: String,
        line: String,
    },
}

impl Evidence {
    pub fn side(&self) -> Side {
        use Evidence::*;
        match self {
            OutOfReach { .. } | SeenElsewhere { .. } | BrokenOnMain { .. } | Tracked { .. } => Side::For,
            AlreadyFailing { .. } | MachineTrouble { .. } | PassedAgain { .. } | PassedOnRerun => Side::For,
            Touches { .. } | Again { .. } | Near { .. } | OnlyHere { .. } => Side::Against,
            StaysRed { .. } | CameBack { .. } => Side::Against,
            Corrected { correction } if correction.related => Side::Against,
            Corrected { .. } => Side::For,
            Claimed { .. } | Linked { .. } | Discounted { .. } | PassedLater { .. } | Hint { .. } => Side::Neither,
        }
    }
}

/// A report of the same failure on another pull request.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Witness {
    pub pull_request: Option<u64>,
    pub comment_id: Option<u64>,
    pub at: Option<Timestamp>,
    pub builder: String,
    pub passed_on_rerun: bool,
    /// The triager who called it unrelated there.
    pub cleared_by: Option<String>,
}

/// How a sighting or an issue resembles the failure, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    /// An outage of the same builder.
    Builder,
    /// The same tool, error and platform, on another target or symbol.
    Family,
    /// The same name, with no symptom to compare.
    Name,
    /// A distinctive symptom, under another name.
    Symptom,
    NameAndSymptom,
    Pin,
}

/// Why no changed file can affect the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    Prose,
    OtherTests,
    OtherTool,
    OtherTarget,
    OtherProject,
    /// Several of these together.
    Mixed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Touch {
    Test,
    /// The file that does not compile.
    Source,
    /// A file in the error, the assertion or the top frames.
    NamedFile,
    Symbol(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Nearness {
    Component(String),
    /// The program that crashed.
    Crashed(String),
    /// A build file, beside a link or CMake error.
    BuildFile,
    /// The file that needs the missing symbol.
    Referrer,
    /// The scripts that run CI.
    CiScripts,
}

/// Why a match excuses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Discount {
    /// The issue was opened, or its matching text written, after the merge or long after the report.
    TooLate,
    /// The issue was closed before the tested base.
    ClosedBefore,
    /// The issue is old and silent, or matches by name alone.
    Weak,
    /// The issue names this pull request.
    BlamesThis,
    /// The pull request says that it fixes the issue.
    FixedByThis,
    /// The pull request's author opened the issue, or wrote the other pull request.
    SameAuthor,
    /// A family match, while the diff is not known to stay clear of build files, symbols and referrers.
    DiffNotClear,
    /// The other tested tree may contain this change.
    MayContainThis,
    /// The other pull request was reverted or is to blame itself.
    Suspect,
    /// One unmerged pull request alone, whose author controls its log, or an issue that may be about this one.
    Alone,
    /// The same test, failing in another way.
    OtherSymptom,
    /// A commit in between may be the revert or the fix, or the commits are unknown.
    MayBeFixed,
    /// A compile or link error may have been fixed anywhere.
    BuildError,
}
