//! The few fields that we read of GitHub's objects. Whatever GitHub may leave out or add is
//! tolerated.

use std::num::NonZeroU64;

use jiff::Timestamp;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::{Grants, Level};
use crate::parse;
use crate::text::or_default;

/// From 1970 to the year 3000, which leaves room for any sum that we do.
const PLAUSIBLE: std::ops::Range<Timestamp> =
    Timestamp::UNIX_EPOCH..Timestamp::constant(32_503_680_000, 0);

/// A time that is not plausible reads as unknown. Whoever writes a commit chooses its date.
fn maybe_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.and_then(|text| text.parse().ok()).filter(|time| PLAUSIBLE.contains(time)))
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    maybe_time(deserializer)?
        .ok_or_else(|| D::Error::custom("expected a time between 1970 and the year 3000"))
}

/// The store uses 0 for "none".
fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    NonZeroU64::deserialize(deserializer).map(NonZeroU64::get)
}

/// An object that we can do without reads as absent when it is incomplete.
fn if_whole<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Given<T> {
        Whole(T),
        Other(IgnoredAny),
    }
    Ok(if let Given::Whole(object) = Given::deserialize(deserializer)? {
        Some(object)
    } else {
        None
    })
}

/// A deleted account has an empty login.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct User {
    #[serde(default, deserialize_with = "or_default")]
    pub login: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "GivenLabel")]
pub struct Label {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum GivenLabel {
    Name(String),
    Object { name: Option<String> },
}

impl From<GivenLabel> for Label {
    fn from(label: GivenLabel) -> Self {
        match label {
            GivenLabel::Name(name) => Self { name },
            GivenLabel::Object { name } => Self { name: name.unwrap_or_default() },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Closed,
    #[default]
    #[serde(other)]
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repository {
    #[serde(deserialize_with = "positive")]
    pub id: u64,
    pub full_name: String,
    pub private: Option<bool>,
    pub default_branch: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Installation {
    pub id: u64,
    #[serde(flatten)]
    pub grants: Grants,
    #[serde(default, deserialize_with = "maybe_time")]
    pub suspended_at: Option<Timestamp>,
}

impl Installation {
    /// Where the permissions are not listed, GitHub's answer to a re-run decides.
    pub fn can_rerun(&self) -> bool {
        !self.grants.lacks("actions", Level::Write)
    }
}

/// One attempt of GitHub's to deliver a webhook.
#[derive(Clone, Debug, Deserialize)]
pub struct Delivery {
    /// Such as "OK" or "failed to connect to host".
    pub status: String,
    /// Our answer, or 0 if none came.
    pub status_code: u16,
}

impl Delivery {
    pub fn was_accepted(&self) -> bool {
        (200..300).contains(&self.status_code)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Admin,
    Maintain,
    Write,
    Triage,
    #[serde(other)]
    Less,
}

/// What a person may do in a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Reader,
    Triager,
    Writer,
}

/// An issue, or a pull request as the lists of issues show it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issue {
    #[serde(deserialize_with = "positive")]
    pub number: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub title: String,
    #[serde(default, deserialize_with = "or_default")]
    pub body: String,
    #[serde(default, deserialize_with = "or_default")]
    pub user: User,
    #[serde(default, deserialize_with = "or_default")]
    pub labels: Vec<Label>,
    #[serde(default, deserialize_with = "or_default")]
    pub state: State,
    #[serde(default, deserialize_with = "maybe_time")]
    pub created_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub updated_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub closed_at: Option<Timestamp>,
    #[serde(default, deserialize_with = "or_default")]
    pub locked: bool,
    pub pull_request: Option<PullLink>,
    /// How many it has.
    #[serde(default, deserialize_with = "or_default")]
    pub comments: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PullLink {
    #[serde(default, deserialize_with = "maybe_time")]
    pub merged_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pull {
    #[serde(flatten)]
    pub issue: Issue,
    #[serde(default, deserialize_with = "maybe_time")]
    pub merged_at: Option<Timestamp>,
    #[serde(default)]
    pub head: Branch,
    #[serde(default)]
    pub base: Branch,
    pub changed_files: Option<usize>,
    pub merge_commit_sha: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Branch {
    pub sha: String,
    #[serde(rename = "ref")]
    pub name: String,
    #[serde(deserialize_with = "if_whole")]
    pub repo: Option<Repository>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub body: String,
    #[serde(default, deserialize_with = "or_default")]
    pub user: User,
    #[serde(deserialize_with = "time")]
    pub created_at: Timestamp,
    #[serde(deserialize_with = "time")]
    pub updated_at: Timestamp,
    #[serde(default)]
    pub issue_url: String,
}

impl Comment {
    /// The number of its issue or pull request.
    pub fn thread(&self) -> Option<u64> {
        self.issue_url.rsplit('/').next()?.parse().ok()
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct File {
    pub filename: String,
    pub previous_filename: Option<String>,
    pub patch: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Commit {
    #[serde(default)]
    pub sha: String,
    pub commit: GitCommit,
    #[serde(default, deserialize_with = "or_default")]
    author: User,
    #[serde(default, deserialize_with = "or_default")]
    pub parents: Vec<Parent>,
    /// Lists of commits leave them out.
    #[serde(default, deserialize_with = "or_default")]
    pub files: Vec<File>,
}

impl Commit {
    /// The author's login or, if GitHub ties the commit to no account, `Name <email>`.
    pub fn author(&self) -> String {
        let Signature { name, email, .. } = &self.commit.author;
        if self.author.login.is_empty() {
            format!("{name} <{email}>")
        } else {
            self.author.login.clone()
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Parent {
    pub sha: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct GitCommit {
    #[serde(default)]
    message: String,
    #[serde(default, deserialize_with = "or_default")]
    author: Signature,
    #[serde(default, deserialize_with = "or_default")]
    pub committer: Signature,
}

impl GitCommit {
    pub fn title_and_body(&self) -> (&str, &str) {
        self.message.split_once('\n').unwrap_or((&self.message, ""))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Signature {
    #[serde(deserialize_with = "or_default")]
    name: String,
    #[serde(deserialize_with = "or_default")]
    email: String,
    #[serde(deserialize_with = "maybe_time")]
    pub date: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Comparison {
    pub merge_base_commit: Option<Commit>,
    #[serde(default)]
    pub files: Vec<File>,
}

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

/// A new App, from the manifest flow.
#[derive(Deserialize)]
pub struct Conversion {
    pub id: u64,
    pub html_url: String,
    pub pem: String,
    pub webhook_secret: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IssueText {
    pub title: String,
    pub body: String,
}
