//! All that a verdict rests on. The App gathers it, and `triage --context` reads it from JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::report::{Failure, Report, Scan};
use crate::text::or_default;

/// The facts around one report.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Facts {
    /// When the report was posted.
    pub at: Option<Timestamp>,
    /// When it is judged. Default: `at`.
    pub now: Option<Timestamp>,
    /// `owner/name`.
    pub repository: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub pull_request: Pull,
    #[serde(deserialize_with = "or_default")]
    pub issues: Vec<Issue>,
    /// Other reports, this pull request's own included, in any order.
    #[serde(deserialize_with = "or_default")]
    pub history: Vec<Sighting>,
    #[serde(deserialize_with = "or_default")]
    pub findings: Findings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pull {
    pub number: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub title: String,
    #[serde(deserialize_with = "or_default")]
    pub body: String,
    /// Empty when unknown.
    #[serde(deserialize_with = "or_default")]
    pub author: String,
    pub created_at: Option<Timestamp>,
    pub merged_at: Option<Timestamp>,
    /// When its revert landed.
    pub reverted_at: Option<Timestamp>,
    /// The time of the tested base. Default: the report's.
    pub base_at: Option<Timestamp>,
    /// The files of the tested commit. A renamed file is here under both names.
    #[serde(deserialize_with = "or_default")]
    pub files: Vec<String>,
    /// How many names `files` holds when it is complete.
    pub changed_files: Option<usize>,
    #[serde(deserialize_with = "or_default")]
    pub patches: BTreeMap<String, String>,
    /// It targets another pull request's branch, and `files` lacks what lies beneath it.
    pub stacked: bool,
    /// The open pull requests beneath it, as far as they are known. Unless `stacked`, `files` includes theirs.
    pub parents: Vec<u64>,
    /// It was pushed to after the report, so what was merged is not what failed.
    pub pushed_since: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Issue {
    pub number: u64,
    #[serde(deserialize_with = "or_default")]
    pub title: String,
    #[serde(deserialize_with = "or_default")]
    pub body: String,
    /// For an issue that Alibi filed, whoever asked for it.
    #[serde(deserialize_with = "or_default")]
    pub author: String,
    #[serde(deserialize_with = "or_default")]
    pub labels: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub state: IssueState,
    pub created_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    /// Its last activity of any kind.
    pub updated_at: Option<Timestamp>,
    /// When its title or body last changed.
    pub edited_at: Option<Timestamp>,
    /// What it said before it was edited, where that is known.
    pub original: Option<IssueText>,
    /// Whoever wrote its present text has triage rights, so its pin counts.
    pub trusted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IssueText {
    pub title: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IssueState {
    #[default]
    #[serde(alias = "OPEN")]
    Open,
    #[serde(alias = "CLOSED")]
    Closed,
}

/// Another report. The store hands over only its failures that share a key with the judged ones.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Sighting {
    pub at: Option<Timestamp>,
    #[serde(deserialize_with = "or_default")]
    pub pull_request: Arc<Pull>,
    #[serde(rename = "comment", deserialize_with = "report_of_text")]
    pub report: Report,
    /// For a link to the comment.
    pub comment_id: Option<u64>,
    /// The same commit passed when it was run again.
    pub passed_on_rerun: bool,
    /// What people said of that pull request's failures.
    pub corrections: Vec<Correction>,
}

fn report_of_text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Report, D::Error> {
    Ok(Report::parse(&or_default::<D, String>(deserializer)?))
}

/// What was learned about the report after it was posted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub corrections: Vec<Correction>,
    /// The full log: the Actions job's, or the Buildbot build's. Absent when nobody looked.
    pub log: Option<Log>,
    /// The builder's following builds, the very next first, without a gap.
    pub later_builds: Vec<LaterBuild>,
    /// More builds will be looked at.
    pub watching: bool,
    /// The same commit passed when it was run again.
    pub passed_on_rerun: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Log {
    Read(Scan),
    /// The look-up failed and will be tried again.
    Unavailable,
    /// It is no longer kept, or no run could be tied to the report.
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaterBuild {
    pub number: u64,
    pub at: Option<Timestamp>,
    pub result: BuildResult,
    /// What failed in it, as far as that could be read.
    pub failures: Vec<Failure>,
    /// The steps that ran and passed. Absent when all did.
    pub passed_steps: Option<Vec<String>>,
    /// Every commit since the build before it. Absent when they are not all known.
    pub commits: Option<Vec<Commit>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BuildResult {
    Passed,
    Failed,
    /// Cancelled, skipped or lost: it tells nothing.
    #[default]
    Void,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub message: String,
    /// A login or a name, whichever is known.
    pub author: String,
    pub files: Vec<String>,
}

/// A person's word on the failures that stood on a pull request when it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub by: String,
    pub at: Option<Timestamp>,
    /// Whether they say that the pull request caused the failures.
    pub related: bool,
    /// They have triage rights. Without, `related: false` is only a claim.
    #[serde(default)]
    pub triager: bool,
    pub issue: Option<u64>,
    #[serde(default)]
    pub reason: String,
    pub comment_id: Option<u64>,
    /// The failures that it covers, each by [`super::keys::subject`]. Absent: all of the report's.
    pub covers: Option<Vec<String>>,
}
