//! Turns the text of a CI comment or log into typed failures.
//!
//! Odd input is never an error: a cut log yields the failures that can be read. Nothing here knows
//! of GitHub.

mod buildbot;
mod cmake;
mod excerpt;
mod footer;
mod job;
pub mod junit;
pub mod line;
mod log;
mod mail;
mod names;
mod output;
pub mod packages;
mod path;
mod premerge;
mod quoted;
mod redact;
mod scanner;
mod step;
mod step_error;
mod stream;
pub mod symptom;
#[cfg(test)]
mod tests;
mod tools;

pub use cmake::cmake_options;
pub use excerpt::HEAD_BYTES as WHOLE_OUTPUT_BYTES;
pub use footer::is_footer;
use jiff::Timestamp;
pub use job::JobStep;
pub use quoted::symptoms_in;
pub use redact::{redact, redact_failure};
pub use scanner::Scan;
use scanner::Scanner;
use serde::Serialize;
pub use step::stopped_step;
pub use stream::LogReader;

use crate::limits;
use crate::model::{Failure, Reported, Run, RunId, RunResult, Source, Tree};
use crate::text::head;

/// One CI comment, read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub source: Source,
    /// The machine that Buildbot names.
    pub worker: Option<String>,
    pub outcome: ReportedResult,
    pub failures: Vec<Failure>,
    /// Tests that the report counts as failed and does not name.
    pub unnamed: usize,
    /// Failures were lost to one of our limits or to a text that breaks off.
    pub cut: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReportedResult {
    Failed,
    Passed,
    #[default]
    None,
}

impl Report {
    /// Reads a comment as it stands on GitHub. A report must open the comment: a quoted one is no
    /// report.
    pub fn parse(comment: &str) -> Self {
        let text = opening(head(comment, limits::COMMENT_BYTES));
        let mut report =
            buildbot::parse(text).or_else(|| premerge::parse(text)).unwrap_or_default();
        report.cut |= comment.len() > limits::COMMENT_BYTES;
        report
    }

    /// Reads a saved comment, which may be the mailed copy of one that a login in `senders` wrote.
    pub fn parse_saved(text: &str, senders: &[String]) -> Self {
        // Among line feeds, a carriage return is a progress display. Without any, it is the file's
        // line ending.
        let text = if text.contains('\n') { text.to_owned() } else { text.replace('\r', "\n") };
        Self::parse(&mail::unwrap(opening(&text), senders))
    }

    /// The run that a failing report tells of. A premerge report does not say which commit it is
    /// about.
    pub fn run(&self, id: RunId, pull: Option<u64>, comment: Option<u64>, at: Timestamp) -> Run {
        Run {
            id,
            source: self.source.clone(),
            worker: self.worker.clone(),
            tree: if self.source.is_buildbot() {
                Tree::Main { commit: None }
            } else {
                Tree::default()
            },
            pull,
            reported: Some(Reported { comment, unnamed: self.unnamed, cut: self.cut }),
            started_at: at,
            ended_at: at,
            result: RunResult::Failed,
            ..Run::default()
        }
    }

    /// Whether a comment is worded as LLVM's own Buildbot or premerge word theirs.
    pub fn is_llvms(comment: &str) -> bool {
        let text = opening(comment);
        text.starts_with("LLVM Buildbot ") || premerge::opens(text)
    }

    /// Whether [`Report::parse`] would find a report. Reads the first lines only.
    pub fn opens(comment: &str) -> bool {
        let text = opening(comment);
        buildbot::opens(text) || premerge::opens(text)
    }
}

fn opening(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}
