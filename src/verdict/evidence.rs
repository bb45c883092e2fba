//! What a finding says. `reply/sentence.rs` has a sentence for each kind, and the JSON output names
//! it.

use serde::Serialize;

use crate::impact::{Distance, Nearness, Touch};
use crate::incident::Likeness;
use crate::incident::summary::{CommitRef, Fixed, Range, Rate, RunRef};
use crate::model::{Advice, ChangedPackage, Correction};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Evidence {
    /// A person's word on this failure, which wins.
    Corrected {
        correction: Correction,
    },
    /// The author says that it is unrelated.
    Claimed {
        correction: Correction,
    },

    /// `changed` sums up the change in a few folders or files; `place` is where the failure lives.
    OutOfReach {
        changed: Vec<String>,
        place: String,
        why: Distance,
    },
    Touches {
        file: String,
        what: Touch,
    },
    Near {
        file: String,
        how: Nearness,
    },

    /// `trouble` is the profile's phrase for it, such as "the disk was full".
    MachineTrouble {
        trouble: String,
        line: String,
    },
    /// A timeout or a kill, which a change can cause too.
    Hint {
        trouble: String,
        line: String,
    },
    /// The builder fails with this error on other changes of main, and has not passed since.
    Outage {
        run: RunRef,
        worker: Option<String>,
    },
    ChangedPackages {
        packages: Vec<ChangedPackage>,
    },

    /// Main had it at the tested base, and the commit that began it is proved.
    BrokenOnMain {
        /// For the reply's advice between the revert and the green run that sets `fixed`.
        #[serde(skip)]
        is_reverted: bool,
        likeness: Likeness,
        culprit: CommitRef,
        fixed: Option<Fixed>,
        pull_requests: usize,
    },
    /// Main had it at the tested base, and nobody is proved to have begun it.
    FailsOnMain {
        run: RunRef,
        range: Option<Range>,
        /// No commit began it.
        is_outside: bool,
        likeness: Likeness,
        fixed: Option<Fixed>,
        pull_requests: usize,
    },
    /// Main has had it by chance, without this change, so many `times`. `first` is the earliest.
    FlakyOnMain {
        first: RunRef,
        times: usize,
        rate: Option<Rate>,
        likeness: Likeness,
    },
    /// What premerge's advisor says.
    AlreadyFailing {
        advice: Advice,
    },
    PassesAtBase {
        run: RunRef,
    },
    /// Main passed in this earlier run, and has not failed this way without the change.
    PassedBefore {
        run: RunRef,
    },

    /// At most three other pull requests, the nearest in time, of `pull_requests` in all.
    SeenElsewhere {
        witnesses: Vec<Witness>,
        likeness: Likeness,
        pull_requests: usize,
    },
    /// Another pull request had it, and is not known to be innocent.
    AlsoFailed {
        witness: Witness,
    },
    /// An earlier landing of this change had it.
    Again {
        landing: Witness,
    },
    Tracked {
        issue: u64,
        open: bool,
        likeness: Likeness,
    },
    /// An issue that matches and excuses nothing.
    Linked {
        issue: u64,
        open: bool,
        why: OnlyLinked,
    },

    FailsOnSeveralJobs {
        builders: Vec<String>,
    },
    FailedOnRerun,
    StaysRed {
        run: RunRef,
    },
    /// Main's runs prove that this change began it.
    Culprit {
        commit: CommitRef,
        runs: usize,
        fixed: Option<Fixed>,
    },
    /// It began with this change and came back after a green run.
    CameBack {
        run: RunRef,
    },

    PassedOnRerun,
    /// The builder's next run passed, and no commit in between could be the fix.
    PassedAgain {
        run: RunRef,
    },
    /// A later run passed, perhaps after a fix.
    PassedLater {
        run: RunRef,
    },
    /// The tested commit was merged, and main passed with it.
    PassedOnMain {
        run: RunRef,
    },
}

/// The same failure on another pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Witness {
    pub pull_request: Option<u64>,
    pub comment_id: Option<u64>,
    pub passed_on_rerun: bool,
    /// The triager who called it unrelated there.
    pub cleared_by: Option<String>,
}

/// Why an issue that matches excuses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OnlyLinked {
    /// It was opened, or its matching text written, after the merge or long after the alarm.
    TooLate,
    /// It was closed before the tested base.
    ClosedBefore,
    /// It is old, or matches too loosely.
    Weak,
    /// It names this pull request.
    BlamesThis,
    /// The pull request says that it fixes the issue.
    FixedByThis,
    /// The pull request's author opened it.
    SameAuthor,
    /// It has only the kind of link error in common, which the diff could cause too.
    DiffNotClear,
    /// All that it has seen may be this pull request's own failure.
    Alone,
    /// It is about the same test, failing in another way.
    OtherSymptom,
    /// It is about a break, and the pull request is for another branch than the default one.
    OtherBranch,
}
