//! One attempt by one builder or job on one tree, and the failures in it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Failure, Installed, Source};
use crate::text::fingerprint;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct RunId(pub i64);

impl RunId {
    pub fn of_build(repo: u64, builder: u64, number: u64) -> Self {
        Self(fingerprint(&["build", &format!("{repo} {builder} {number}")]))
    }

    pub fn of_job(repo: u64, job: u64) -> Self {
        Self(fingerprint(&["job", &format!("{repo} {job}")]))
    }
}

/// We learn of a run from its CI system, or from a comment. The store ties the two together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub source: Source,
    pub role: Role,
    pub event: Event,
    pub job: Option<JobLink>,
    pub worker: Option<String>,
    pub tree: Tree,
    /// The branch that it tested, or that its pull request targets. `None` for the default branch.
    /// "Main" means this branch: a [`History`](super::History) holds no other.
    pub line: Option<String>,
    /// For a run of the merge queue, the commit on which `pull` was queued.
    pub queued_on: Option<String>,
    /// The pull request that was shown this run: the one that it tested, or the one that Buildbot
    /// commented on.
    pub pull: Option<u64>,
    /// Present if this is a CI comment's account of the run.
    pub reported: Option<Reported>,
    /// Present if this is the CI system's account, and a comment told of the run too.
    pub commented: Option<Commented>,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    pub result: RunResult,
    pub log: LogState,
    pub steps: Steps,
}

/// What a run is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It checks the tree.
    #[default]
    Check,
    /// It only sums up other jobs.
    Gate,
    /// It is about the pull request, such as its title or its changelog entry.
    Rule,
    /// The settings leave it out.
    Ignored,
}

/// What started a run. A push and a proposal of one commit test different trees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A pull request or the merge queue. Also what is not known.
    #[default]
    Proposal,
    Push,
    Schedule,
}

/// A job of GitHub Actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobLink {
    pub workflow_run: u64,
    pub attempt: u32,
    pub id: u64,
}

/// What a run built.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    /// A commit of the default branch.
    Main { commit: Option<String> },
    /// A pull request's head, merged into a commit of its base branch.
    Pull {
        head: Option<String>,
        base: Option<String>,
        /// When the base was chosen. It stands in for a `base` that is not known.
        base_at: Option<Timestamp>,
    },
}

impl Default for Tree {
    fn default() -> Self {
        Self::Pull { head: None, base: None, base_at: None }
    }
}

/// What a CI comment adds to the failures that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reported {
    pub comment: Option<u64>,
    /// Tests that it counts as failed and does not name.
    pub unnamed: usize,
    /// It breaks off, or is beyond our limits.
    pub cut: bool,
}

/// The first CI comment on a build or job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commented {
    pub comment: Option<u64>,
    pub pull: Option<u64>,
    pub at: Timestamp,
}

impl Commented {
    pub fn by(comment: &Run) -> Self {
        Self { comment: comment.comment(), pull: comment.pull, at: comment.ended_at }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Passed,
    Failed,
    /// Cancelled, skipped or lost: it tells nothing.
    #[default]
    Void,
}

/// What has become of a run's full log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LogState {
    /// Nobody looks: the run passed, its CI system is not configured, or its builder stays red the
    /// same way.
    #[default]
    NotAsked,
    /// It is being read.
    Pending,
    /// Reading it failed, and will be tried again.
    Unavailable,
    Read,
    /// It was read up to one of our limits.
    Cut,
    /// It is no longer kept, or may not be read.
    Gone,
}

impl LogState {
    pub fn is_awaited(self) -> bool {
        matches!(self, Self::Pending | Self::Unavailable)
    }

    pub fn was_read(self) -> bool {
        matches!(self, Self::Read | Self::Cut)
    }
}

/// How far a run got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Steps {
    /// Those that ran and passed. Absent if they were not looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<Vec<String>>,
    /// Those that a job skipped. They have a column of their own in the store.
    #[serde(skip)]
    pub skipped: Vec<String>,
    /// Those that failed in tests alone, and so built everything and ran the other tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub only_tests_failed: Vec<String>,
    /// The first that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed: Option<String>,
    /// The `-D` options that it was configured with, where a reply needed them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cmake_options: Vec<String>,
    /// What a green run installed, once a failure has needed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub installed: Option<Installed>,
}

impl Run {
    pub fn is_on_main(&self) -> bool {
        matches!(self.tree, Tree::Main { .. })
    }

    /// Whether it is a run of main that the CI system itself told of.
    pub fn is_watched(&self) -> bool {
        self.is_on_main() && self.reported.is_none()
    }

    /// For a comment's account, the id that its build or job has or will have.
    pub fn tells_of(&self, repo: u64) -> Option<RunId> {
        self.reported?;
        let build = self.source.build().map(|it| RunId::of_build(repo, it.builder_id, it.number));
        build.or(self.job.map(|job| RunId::of_job(repo, job.id)))
    }

    pub fn failed(&self) -> bool {
        self.result == RunResult::Failed
    }

    /// The commit of the default branch that it built, or built on.
    pub fn main_commit(&self) -> Option<&str> {
        match &self.tree {
            Tree::Main { commit } => commit.as_deref(),
            Tree::Pull { base, .. } => base.as_deref(),
        }
    }

    /// The pull request's commit that it tested.
    pub fn head(&self) -> Option<&str> {
        match &self.tree {
            Tree::Main { .. } => None,
            Tree::Pull { head, .. } => head.as_deref(),
        }
    }

    /// The pull request that it tested, or that CI commented on.
    pub fn shown_to(&self) -> Option<u64> {
        self.pull.or(self.commented.and_then(|commented| commented.pull))
    }

    /// Whether it is a pull request's red job whose base only the branch's ancestry can tell.
    pub fn lacks_a_base(&self) -> bool {
        let is_job = self.job.is_some() && self.reported.is_none() && self.role == Role::Check;
        let has_no_base = matches!(self.tree, Tree::Pull { base: None, .. });
        // A proposal is tested as merged into its base, unless its log shows that it was not.
        let tested_the_head = self.event == Event::Push || self.log.was_read();
        is_job && self.failed() && has_no_base && tested_the_head && !self.log.is_awaited()
    }

    pub fn comment(&self) -> Option<u64> {
        self.reported?.comment
    }

    /// Whether it ran these steps to their end. With no steps to go by, only a run that passed did.
    pub fn got_through(&self, steps: &[String]) -> bool {
        match &self.steps.passed {
            _ if steps.iter().any(|step| self.steps.skipped.contains(step)) => false,
            Some(passed) if !steps.is_empty() => steps
                .iter()
                .all(|step| passed.contains(step) || self.steps.only_tests_failed.contains(step)),
            _ => self.result == RunResult::Passed && !self.log.is_awaited(),
        }
    }
}

/// One failure in one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    pub run: RunId,
    pub failure: Failure,
    /// The test passed when the same run tried it again, so it failed nothing.
    pub passed_on_retry: bool,
}

impl Occurrence {
    pub fn new(run: RunId, failure: Failure) -> Self {
        Self { run, failure, passed_on_retry: false }
    }
}

/// Names an occurrence among those that a pull request's commit was shown. It leaves the symptom
/// out, so it stays the same when a fuller log adds one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OccurrenceId(i64);

impl OccurrenceId {
    /// `namesakes` is how many failures of the same name come before it in its run.
    pub fn new(source: &Source, failure: &Failure, namesakes: usize) -> Self {
        Self(fingerprint(&[&source.builder(), &failure.label(), &namesakes.to_string()]))
    }
}
