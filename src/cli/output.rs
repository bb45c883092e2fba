//! What the subcommands print, and the JSON form of a result.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::reply;
use crate::report::{Kind, Outcome, Source};
use crate::verdict::{Evidence, Gap, Judged, Ruling, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For reading in a terminal
    #[default]
    Text,
    /// For GitHub, as the App would post it
    Markdown,
    /// For programs
    Json,
}

/// Prints to standard output and ends the last line. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a line to standard error, without the control characters of any input that it quotes.
pub fn notice(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", reply::visible(text));
}

/// One judged report.
#[derive(Serialize)]
pub struct Summary {
    source: &'static str,
    builder: Option<String>,
    outcome: Outcome,
    verdict: Option<Verdict>,
    issues: Vec<u64>,
    failures: Vec<FailureSummary>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct FailureSummary {
    kind: Kind,
    name: String,
    verdict: Verdict,
    line: Option<String>,
    issues: Vec<u64>,
    evidence: Vec<Evidence>,
    reproduce: Option<Vec<String>>,
    from_log: bool,
}

impl Summary {
    pub fn of(Judged { report, judgement, .. }: &Judged) -> Self {
        Self {
            source: match report.source {
                Source::Buildbot { .. } => "buildbot",
                Source::Premerge { .. } => "premerge",
                Source::Other => "other",
            },
            builder: (report.source != Source::Other).then(|| report.source.builder()),
            outcome: report.outcome,
            verdict: judgement.verdict,
            issues: judgement.issues.clone(),
            failures: judgement.failures.iter().map(FailureSummary::of).collect(),
            gaps: judgement.gaps.clone(),
        }
    }
}

impl FailureSummary {
    fn of(ruling: &Ruling) -> Self {
        Self {
            kind: ruling.failure.kind,
            name: ruling.failure.name.clone(),
            verdict: ruling.verdict,
            line: ruling.failure.symptom.as_ref().map(|symptom| symptom.line.clone()),
            issues: ruling.issues.clone(),
            evidence: ruling.evidence.clone(),
            reproduce: ruling.reproduce.clone(),
            from_log: ruling.from_log,
        }
    }
}
