//! What a finding says. `reply/sentence.rs` has one sentence for each kind, and the kinds are part of the JSON output.

use jiff::Timestamp;
use serde::Serialize;

use crate::impact::{Distance, Nearness, Touch};
use crate::incident::Likeness;
use crate::incident::summary::{CommitRef, Fixed, Range, Rate, RunRef};
use crate::model::{Advice, Correction};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// `changed` holds a few folders or files that sum up the change; `place` is where the failure lives.
    OutOfReach {
        changed: Vec<String>,
        place: String,
        why: Distance,
    },
    /// Main's own runs show that it comes and goes. `first` is the earliest of those without this change.
    FlakyOnMain {
        first: RunRef,
        rate: Option<Rate>,
        likeness: Likeness,
    },
    /// Main had it at the tested base, and the commit that began it is proved.
    BrokenOnMain {
        likeness: Likeness,
        culprit: CommitRef,
        /// For the reply's advice between the revert and the green build that sets `fixed`.
        #[serde(skip)]
        is_reverted: bool,
        fixed: Option<Fixed>,
        pull_requests: usize,
    },
    /// Main had it at the tested base, and nobody is proved to have begun it.
    FailsOnMain {
        run: RunRef,
        range: Option<Range>,
        likeness: Likeness,
        fixed: Option<Fixed>,
        pull_requests: usize,
    },
    /// The builder failed with this error on main, without this change, at about the same time.
    Outage {
        run: RunRef,
        worker: Option<String>,
    },
    /// At most three witnesses, the nearest in time, of `pull_requests` in all.
    SeenElsewhere {
        witnesses: Vec<Witness>,
        likeness: Likeness,
        pull_requests: usize,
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
    /// The tested commit was merged, and main passed with it.
    PassedOnMain {
        run: RunRef,
    },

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
    FailedOnRerun,
    /// It comes every time, and main, which passed in this run, has not shown it without this change.
    PassedBefore {
        run: RunRef,
    },
    /// Main did not have the failure at the tested base.
    PassesAtBase {
        run: RunRef,
    },
    StaysRed {
        build: u64,
    },
    /// Main's runs prove that this change began it.
    Culprit {
        commit: CommitRef,
        runs: usize,
        fixed: Option<Fixed>,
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
    /// Another pull request that had the failure, which excuses nothing.
    Discounted {
        witness: Witness,
        why: Discount,
    },
    /// A later build passed, and that excuses nothing.
    PassedLater {
        build: u64,
        why: Discount,
    },
    /// A crash or a hang that gives no reason, in one build of a builder that is watched.
    SeenOnce,
    /// A timeout or a kill, which a change can cause too.
    Hint {
        trouble: String,
        line: String,
    },
}

/// The same failure on another pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Witness {
    pub pull_request: Option<u64>,
    pub comment_id: Option<u64>,
    pub at: Option<Timestamp>,
    pub builder: String,
    pub passed_on_rerun: bool,
    /// The triager who called it unrelated there.
    pub cleared_by: Option<String>,
}

/// Why a finding counts for less, or for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Discount {
    /// The issue was opened, or its matching text written, after the merge or long after the alarm.
    TooLate,
    /// The issue was closed before the tested base.
    ClosedBefore,
    /// It is old, or matches by name alone.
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
    /// The other pull request was reverted, is to blame itself, or was pushed to until the failure went away.
    Suspect,
    /// A pull request that is not known to be innocent, or an issue that may be about this one.
    Alone,
    /// The same test, failing in another way.
    OtherSymptom,
    /// A commit in between may be the revert or the fix, or the commits are unknown.
    MayBeFixed,
    /// A compile or link error may have been fixed anywhere.
    BuildError,
    /// A flake does not explain a failure that comes every time.
    ComesEveryTime,
    /// A broken base or a sick machine fails every time too.
    MayBeBaseOrMachine,
    /// Main's runs contradict what the changed files suggest.
    Disproved,
    /// Main's runs would have to show the failure, and have not.
    NotOnMain,
    /// The failure is known from before the change.
    KnownBefore,
}
