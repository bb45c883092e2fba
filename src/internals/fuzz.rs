//! What the fuzzers run. Each panics when a guarantee breaks.

use crate::context::Context;
use crate::model::{Issue, Pull};
use crate::parse::{LogReader, Report, junit};
use crate::profile::{Base, Profile};
use crate::verdict::{self, Verdict};
use crate::{command, limits, reply};

/// Reads the bytes as a comment, a mail and an issue, and judges and words what is found.
pub fn report(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let report = Report::parse_saved(&text, &["llvm-ci".into()]);
    let files = vec!["llvm/lib/Support/Path.cpp".into()];
    let context = Context {
        pull_request: Pull { files, changed_files: Some(1), ..Pull::default() },
        issues: vec![Issue {
            number: 1,
            body: text.to_string(),
            trusted: true,
            ..Issue::default()
        }],
        ..Context::default()
    };
    if report.outcome == crate::parse::ReportedResult::Failed {
        let judged = [verdict::judge(
            context.facts(&report, jiff::Timestamp::UNIX_EPOCH),
            &Profile::of(Base::Llvm),
        )];
        assert!(!report.cut || judged[0].verdict != Verdict::Unrelated, "a cut report is excused");
        let context = reply::Context::default();
        for text in [reply::verdict(&judged, &context), reply::why(&judged, None, &context)] {
            assert!(text.len() <= limits::REPLY_BYTES, "a reply is too long");
            assert_eq!(command::read(&text), [], "a reply gives a command");
            assert!(
                !text.contains("/cherry-pick") && !text.contains("<!--"),
                "a reply speaks to another bot"
            );
        }
    }
}

/// Reads the bytes as a log of any tool, a JUnit report and an artifact.
pub fn log(bytes: &[u8]) {
    let scan = |size: usize| {
        let mut reader = LogReader::new(limits::LOG_BYTES);
        assert!(bytes.chunks(size).all(|chunk| reader.push(chunk)));
        reader.finish(Some("step"))
    };
    let whole = scan(bytes.len().max(1));
    assert_eq!(whole, scan(61), "a log reads differently in small chunks");
    assert!(!whole.failures.is_empty(), "a failed step has no failure");

    for scan in [junit::read(bytes), junit::read_artifact(bytes)].into_iter().flatten() {
        assert!(scan.failures.len() <= limits::FAILURES, "a report passes the limit");
    }
    if let Ok(report) = Report::read_log(bytes) {
        assert!(
            report.failures.iter().all(|failure| failure.output.len() <= limits::REPLY_BYTES),
            "an excerpt is too long"
        );
    }
}

pub fn command(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    command::read(&text);
    let quoted: String = text.split(['\r', '\n']).map(|line| format!("> {line}\n")).collect();
    assert_eq!(command::read(&quoted), [], "a quoted command runs");
}
