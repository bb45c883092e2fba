//! The App and its installations, and a repository's people, issues, pull requests and commits.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fields::{if_whole, maybe_time, positive, time};
use crate::model::{Grants, Level};
use crate::text::or_default;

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
