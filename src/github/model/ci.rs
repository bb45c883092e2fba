//! The workflows, runs and jobs of Actions, and the checks of other CI systems.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::{if_whole, maybe_time, time};
use super::project::Repository;
use crate::parse;
use crate::text::or_default;

/// How a run or a job of Actions ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    #[serde(alias = "timed_out")]
    Failure,
    Cancelled,
    Skipped,
    /// Such as waiting for approval.
    #[serde(other)]
    Other,
}

impl Conclusion {
    /// A cancellation says neither, so it does not replace an earlier failure.
    pub fn has_passed(self) -> Option<bool> {
        (self != Self::Cancelled).then_some(self != Self::Failure)
    }
}

/// The event that started a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    #[default]
    #[serde(alias = "pull_request_target")]
    PullRequest,
    Push,
    Schedule,
    MergeGroup,
    #[serde(other)]
    Other,
}

impl Trigger {
    /// Whether a run of a pull request's head is a check of that pull request.
    pub fn tests_a_change(self) -> bool {
        matches!(self, Self::PullRequest | Self::Push)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Workflow {
    pub id: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub path: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// For someone's approval.
    #[serde(alias = "action_required")]
    Waiting,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub workflow_id: Option<u64>,
    #[serde(default, deserialize_with = "or_default")]
    pub status: RunStatus,
    /// Its workflow's name, or its own title.
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub event: Trigger,
    #[serde(default, deserialize_with = "or_default")]
    pub head_sha: String,
    pub head_branch: Option<String>,
    #[serde(default, deserialize_with = "if_whole")]
    pub head_repository: Option<Repository>,
    #[serde(default, deserialize_with = "if_whole")]
    pub repository: Option<RunsRepository>,
    /// Empty for a pull request from a fork.
    #[serde(default, deserialize_with = "or_default")]
    pub pull_requests: Vec<RunsPull>,
    #[serde(default)]
    pub run_attempt: u32,
    /// Absent while it runs.
    pub conclusion: Option<Conclusion>,
    #[serde(deserialize_with = "time")]
    pub created_at: Timestamp,
    #[serde(deserialize_with = "time")]
    pub updated_at: Timestamp,
}

/// A pull request as a run lists it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunsPull {
    pub number: u64,
    #[serde(default)]
    pub base: RunsBranch,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunsBranch {
    pub repo: Option<RunsRepository>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunsRepository {
    pub id: u64,
}

impl WorkflowRun {
    pub fn has_failed(&self) -> bool {
        matches!(self.conclusion, Some(Conclusion::Failure | Conclusion::Cancelled))
    }

    pub fn is_of_fork(&self, repo: u64) -> bool {
        self.head_repository.as_ref().is_some_and(|from| from.id != repo)
    }

    pub fn attempts_ended(&self) -> u32 {
        self.run_attempt.max(1) - u32::from(self.conclusion.is_none())
    }

    /// Whether any of its attempts can have had a red job.
    pub fn may_have_failed(&self) -> bool {
        self.run_attempt > 1 || matches!(self.conclusion, Some(Conclusion::Failure))
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Job {
    pub id: u64,
    pub name: String,
    #[serde(default)]
    pub run_attempt: u32,
    pub conclusion: Option<Conclusion>,
    pub runner_name: Option<String>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub started_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub completed_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    steps: Vec<JobStep>,
}

#[derive(Clone, Debug, Deserialize)]
struct JobStep {
    name: String,
    conclusion: Option<Conclusion>,
    #[serde(default, deserialize_with = "maybe_time")]
    started_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "maybe_time")]
    completed_at: Option<Timestamp>,
}

impl Job {
    /// When it began and ended.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        self.started_at.zip(self.completed_at)
    }

    pub fn has_steps(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn skipped_steps(&self) -> Vec<String> {
        let skipped = self.steps.iter().filter(|step| step.conclusion == Some(Conclusion::Skipped));
        skipped.map(|step| step.name.clone()).collect()
    }

    pub fn steps_that_ran(&self) -> impl Iterator<Item = parse::JobStep> {
        let ran = self.steps.iter().filter(|step| step.conclusion != Some(Conclusion::Skipped));
        ran.map(|step| parse::JobStep {
            name: step.name.clone(),
            has_failed: step.conclusion != Some(Conclusion::Success),
            span: step.started_at.zip(step.completed_at),
        })
    }

    /// The first step that failed or was cut off.
    pub fn failed_step(&self) -> Option<String> {
        let ended_badly = |step: &&JobStep| {
            matches!(step.conclusion, Some(Conclusion::Failure | Conclusion::Cancelled))
        };
        self.steps.iter().find(ended_badly).map(|step| step.name.clone())
    }
}

/// Another CI system's word on a commit: a check run or a status.
pub struct Check {
    pub name: String,
    /// Absent while it is under way, and if it was cancelled.
    pub passed: Option<bool>,
    pub at: Option<Timestamp>,
    pub url: Option<String>,
}

#[derive(Deserialize)]
pub struct CheckRun {
    name: String,
    conclusion: Option<Conclusion>,
    #[serde(default, deserialize_with = "maybe_time")]
    completed_at: Option<Timestamp>,
    html_url: Option<String>,
    #[serde(default, deserialize_with = "if_whole")]
    app: Option<CheckingApp>,
}

#[derive(Deserialize)]
struct CheckingApp {
    slug: String,
}

impl CheckRun {
    /// `None` for a job of Actions, each of which is a check run too.
    pub fn into_check(self) -> Option<Check> {
        let is_of_actions = self.app.is_some_and(|app| app.slug == "github-actions");
        let passed = self.conclusion.and_then(Conclusion::has_passed);
        (!is_of_actions).then_some(Check {
            name: self.name,
            passed,
            at: self.completed_at,
            url: self.html_url,
        })
    }
}

#[derive(Deserialize)]
pub struct Status {
    context: String,
    state: StatusState,
    #[serde(default, deserialize_with = "maybe_time")]
    updated_at: Option<Timestamp>,
    target_url: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StatusState {
    Success,
    #[serde(alias = "error")]
    Failure,
    #[serde(other)]
    Pending,
}

impl Status {
    pub fn into_check(self) -> Check {
        let passed =
            (self.state != StatusState::Pending).then_some(self.state == StatusState::Success);
        Check { name: self.context, passed, at: self.updated_at, url: self.target_url }
    }
}

/// A note on a job, by the runner or by one of the steps.
#[derive(Deserialize)]
pub struct Annotation {
    #[serde(default, deserialize_with = "or_default")]
    pub message: String,
}

#[derive(Deserialize)]
pub struct Artifact {
    pub id: u64,
    #[serde(default)]
    pub size_in_bytes: usize,
    #[serde(default)]
    pub expired: bool,
    #[serde(default, deserialize_with = "maybe_time")]
    pub created_at: Option<Timestamp>,
}
