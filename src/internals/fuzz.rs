//! What the fuzzers run. Each panics when a guarantee breaks.

use crate::profile::Profile;
use crate::report::{LogReader, Report};
use crate::verdict::{self, Facts, Issue, Pull, Verdict};
use crate::{command, limits, reply};

/// Reads the bytes as a comment, a mail, a log and an issue, and judges and words what is found.
pub fn report(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let scan = |size: usize| {
        let mut reader = LogReader::new(limits::LOG_BYTES);
        assert!(bytes.chunks(size).all(|chunk| reader.push(chunk)));
        reader.finish(Some("step"))
    };
    assert_eq!(scan(bytes.len().max(1)), scan(61), "a log reads differently in small chunks");

    let report = Report::parse_saved(&text, &["llvm-ci".into()]);
    let files = vec!["llvm/lib/Support/Path.cpp".into()];
    let facts = Facts {
        pull_request: Pull { files, changed_files: Some(1), ..Pull::default() },
        issues: vec![Issue { number: 1, body: text.to_string(), trusted: true, ..Issue::default() }],
        ..Facts::default()
    };
    let judged = [verdict::judge(report, facts, &Profile::builtin())];
    assert!(
        !judged[0].report.cut || judged[0].judgement.verdict != Some(Verdict::Unrelated),
        "a cut report is excused"
    );
    if judged[0].judgement.verdict.is_some() {
        let context = reply::Context::default();
        for text in [reply::verdict(&judged, &context), reply::why(&judged, None, &context)] {
            assert!(text.len() <= limits::REPLY_BYTES, "a reply is too long");
            assert_eq!(command::read(&text), [], "a reply gives a command");
            assert!(!text.contains("/cherry-pick") && !text.contains("<!--"), "a reply speaks to another bot");
        }
    }
}

pub fn command(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    command::read(&text);
    let quoted: String = text.split(['\r', '\n']).map(|line| format!("> {line}\n")).collect();
    assert_eq!(command::read(&quoted), [], "a quoted command runs");
}
