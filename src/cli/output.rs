//! What the subcommands print, and the JSON form of a result.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::model::{Kind, Source};
use crate::parse::ReportedResult;
use crate::reply;
use crate::verdict::{
    AlarmVerdict, Evidence, Fact, FailureVerdict, Finding, Gap, OnlyLinked, Side, Verdict,
};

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

/// Prints to standard output and ends the last line. A reader that has left, as `head` does, is no
/// error.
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
    outcome: ReportedResult,
    verdict: Option<Verdict>,
    issues: Vec<u64>,
    failures: Vec<FailureSummary>,
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
struct FailureSummary {
    kind: Kind,
    name: String,
    file: Option<String>,
    verdict: Verdict,
    line: Option<String>,
    issues: Vec<u64>,
    rule: &'static str,
    evidence: Vec<Reason>,
    reproduce: Option<Vec<String>>,
    from_log: bool,
}

#[derive(Serialize)]
struct Reason {
    #[serde(flatten)]
    evidence: Evidence,
    side: Side,
    /// A summary for programs. The rules do not go by it.
    strength: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    discount: Option<OnlyLinked>,
}

impl Reason {
    fn of(finding: &Finding) -> Self {
        use Fact::*;
        let strength = match finding.fact {
            SaidRelated | SaidUnrelated => "final",
            Culprit | Edits | FailsThroughout | StaleBuild | Machine | BrokenBase | KnownFlake => {
                "strong"
            }
            OutOfReach | EarlierLanding | SeenBefore | FailsAgain | CameBack | Passed => "fair",
            Near | GreenBase | ChangedPackage | OthersFailToo | MayBeFlake => "weak",
            ClaimsFix | BaseNotBuilt | Note => "nothing",
        };
        let (side, discount) = match finding.evidence {
            Evidence::Near { .. } | Evidence::PassedBefore { .. } => (Side::Against, None),
            Evidence::Linked { why, .. } => (Side::For, Some(why)),
            _ => (finding.side().unwrap_or(Side::For), None),
        };
        Self { evidence: finding.evidence.clone(), side, strength, discount }
    }
}

impl Summary {
    pub fn of(judged: &AlarmVerdict) -> Self {
        Self {
            verdict: Some(judged.verdict),
            issues: judged.issues.clone(),
            failures: judged.failures.iter().map(FailureSummary::of).collect(),
            gaps: judged.gaps.clone(),
            ..Self::without_failure(&judged.run.source, ReportedResult::Failed)
        }
    }

    pub fn without_failure(source: &Source, outcome: ReportedResult) -> Self {
        Self {
            source: match source {
                Source::Buildbot { .. } => "buildbot",
                Source::Premerge { .. } => "premerge",
                Source::Job { .. } => "job",
                Source::External { .. } => "check",
                Source::Other => "other",
            },
            builder: (*source != Source::Other).then(|| source.builder()),
            outcome,
            verdict: None,
            issues: Vec::new(),
            failures: Vec::new(),
            gaps: Vec::new(),
        }
    }
}

impl FailureSummary {
    fn of(ruling: &FailureVerdict) -> Self {
        Self {
            kind: ruling.failure.kind,
            name: ruling.failure.name.clone(),
            file: ruling.failure.file.clone().or(ruling.source.clone()),
            verdict: ruling.verdict,
            line: ruling.failure.symptom.as_ref().map(|symptom| symptom.line.clone()),
            issues: ruling.issues.clone(),
            rule: ruling.rule,
            evidence: ruling.findings.iter().map(Reason::of).collect(),
            reproduce: ruling.reproduce.clone(),
            from_log: ruling.from_log,
        }
    }
}
