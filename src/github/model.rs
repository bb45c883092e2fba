//! The few fields that we read of GitHub's objects. Whatever GitHub may leave out or add is tolerated.

use std::num::NonZeroU64;

use jiff::Timestamp;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use crate::text::or_default;

/// From 1970 to the year 3000, which leaves room for any sum that we do.
const PLAUSIBLE: std::ops::Range<Timestamp> = Timestamp::UNIX_EPOCH..Timestamp::constant(32_503_680_000, 0);

/// A time that is not plausible reads as unknown. Whoever writes a commit chooses its date.
fn maybe_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.and_then(|text| text.parse().ok()).filter(|time| PLAUSIBLE.contains(time)))
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    maybe_time(deserializer)?.ok_or_else(|| D::Error::custom("expected a time between 1970 and the year 3000"))
}

/// The store uses 0 for "none".
fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    NonZeroU64::deserialize(deserializer).map(NonZeroU64::get)
}

/// An object that we can do without reads as absent when it is incomplete.
fn if_whole<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Given<T> {
        Whole(T),
        Other(IgnoredAny),
    }
    Ok(if let Given::Whole(object) = Given::deserialize(deserializer)? { Some(object) } else { None })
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
    permissions: Option<Permissions>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub suspended_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
struct Permissions {
    actions: Option<Access>,
}

impl Installation {
    /// Where the permissions are not listed, GitHub's answer to a re-run decides.
    pub fn can_rerun(&self) -> bool {
        self.permissions.as_ref().is_none_or(|permissions| permissions.actions == Some(Access::Write))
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
    pub pull_request: Option<PullLink>,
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
    #[serde(default, deserialize_with = "or_default")]
    pub locked: bool,
    #[serde(default)]
    pub head: Branch,
    #[serde(default)]
    pub base: Branch,
    pub changed_files: Option<usize>,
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
    pub commit: GitCommit,
    #[serde(default, deserialize_with = "or_default")]
    pub author: User,
}

#[derive(Clone, Debug, Deserialize)]
pub struct GitCommit {
    #[serde(default)]
    pub message: String,
    #[serde(default, deserialize_with = "or_default")]
    pub committer: Signature,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Signature {
    #[serde(default, deserialize_with = "maybe_time")]
    pub date: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Comparison {
    pub total_commits: usize,
    /// How many commits of the first revision the second lacks.
    #[serde(default)]
    pub behind_by: usize,
    pub commits: Vec<Commit>,
    #[serde(default)]
    pub files: Vec<File>,
}

/// How a run or a job of Actions ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    #[serde(alias = "timed_out")]
    Failure,
    #[serde(other)]
    Other,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Run {
    pub id: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default)]
    pub run_attempt: u32,
    /// Absent while it runs.
    pub conclusion: Option<Conclusion>,
    #[serde(deserialize_with = "time")]
    pub created_at: Timestamp,
    #[serde(deserialize_with = "time")]
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Job {
    pub id: u64,
    pub name: String,
    pub conclusion: Option<Conclusion>,
    #[serde(default, deserialize_with = "maybe_time")]
    pub completed_at: Option<Timestamp>,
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
