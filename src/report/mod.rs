//! Turns the text of a CI comment or log into typed failures.
//!
//! Odd input is never an error: a cut log yields the failures that can be read. Nothing here knows of GitHub.

mod buildbot;
mod failure;
pub mod line;
mod mail;
mod output;
mod premerge;
mod quoted;
mod scanner;
mod stream;
pub mod symptom;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

pub use failure::{Advice, Failure, FailureSet, Identity, Kind, junit_path};
pub use quoted::symptoms_in;
pub use scanner::{Scan, Scanner};
pub use stream::LogReader;
pub use symptom::{Agreement, Class, Symptom};

use crate::limits;
use crate::text::head;

/// One CI comment, read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub source: Source,
    pub outcome: Outcome,
    pub failures: Vec<Failure>,
    /// Tests that the report counts as failed and does not name.
    pub unnamed: usize,
    /// Failures were lost to one of our limits or to a text that breaks off.
    pub cut: bool,
}

/// Who wrote a report, and about which machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Buildbot {
        builder: String,
        build: Option<BuildLink>,
    },
    Premerge {
        platform: String,
    },
    #[default]
    Other,
}

/// The build that a Buildbot comment links to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildLink {
    /// The address before `/#/builders`. It is compared with trusted ones and never contacted.
    pub site: String,
    pub builder_id: u64,
    pub number: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Failed,
    Passed,
    #[default]
    None,
}

impl Report {
    /// Reads a comment as it stands on GitHub. A report must open the comment: a quoted one is no report.
    pub fn parse(comment: &str) -> Self {
        let text = opening(head(comment, limits::COMMENT_BYTES));
        let mut report = buildbot::parse(text).or_else(|| premerge::parse(text)).unwrap_or_default();
        report.cut |= comment.len() > limits::COMMENT_BYTES;
        report
    }

    /// Reads a saved comment, which may be the mailed copy of one that a login in `senders` wrote.
    pub fn parse_saved(text: &str, senders: &[String]) -> Self {
        // Among line feeds, a carriage return is a progress display. Without any, it is the file's line ending.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        Self::parse(&mail::unwrap(opening(&text), senders))
    }

    /// Whether [`Report::parse`] would find a report. Reads the first line only.
    pub fn opens(comment: &str) -> bool {
        let text = opening(comment);
        buildbot::opens(text) || premerge::opens(text)
    }
}

fn opening(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

impl Source {
    /// Buildbot builds only what was merged.
    pub fn after_merge(&self) -> bool {
        matches!(self, Self::Buildbot { .. })
    }

    /// The builder, or the premerge platform, by name.
    pub fn builder(&self) -> String {
        match self {
            Self::Buildbot { builder, .. } => builder.clone(),
            Self::Premerge { platform } => format!("premerge {platform}"),
            Self::Other => String::new(),
        }
    }
}
