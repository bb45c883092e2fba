//! The answer to `/alibi why`: all the evidence, for and against, and what could not be checked.

use std::collections::HashSet;

use super::inert::fence;
use super::page::{Page, bullets};
use super::row::{self, Row};
use super::verdict::word;
use super::{Answer, Context, answer, sentence};
use crate::model::Source;
use crate::verdict::{AlarmVerdict, FailureVerdict, Side};

/// Of one side of one row.
const MOST_EVIDENCE: usize = 20;

pub fn why(reports: &[AlarmVerdict], settings_error: Option<&str>, context: &Context) -> String {
    let mut page = Page::default();
    if let Some(error) = settings_error {
        page.add("**`.github/alibi.yml` cannot be used.** Alibi keeps the last good settings, or else shadow mode.");
        page.add(fence(error));
    }
    if reports.is_empty() {
        page.add(answer(&Answer::NoReports, context));
    }
    // The same failure can have other evidence on another builder, so only the legs of one matrix
    // share their rows.
    let are_legs =
        |one: &AlarmVerdict, other: &AlarmVerdict| match (&one.run.source, &other.run.source) {
            (Source::Job { workflow, .. }, Source::Job { workflow: theirs, .. }) => {
                workflow == theirs
            }
            _ => false,
        };
    let mut rows: Vec<Row> = reports.chunk_by(are_legs).flat_map(row::rows).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.ruling.verdict));
    page.extend(rows.iter().flat_map(|row| both_sides(row, context)));
    for judged in row::without_details(reports) {
        page.add(format!(
            "**Verdict: unclear.** CI failed on {}.",
            context.place(&judged.run.source, judged.run.job)
        ));
    }
    page.finish(&unchecked(reports))
}

/// The verdict on one failure, with the evidence of both sides.
pub fn evidence(judged: &AlarmVerdict, ruling: &FailureVerdict, context: &Context) -> String {
    both_sides(&Row::new(judged, ruling), context).join("\n\n")
}

/// What could not be checked, if anything.
pub fn unchecked(reports: &[AlarmVerdict]) -> String {
    titled(
        "Not checked",
        row::gaps(reports).into_iter().map(|gap| sentence::gap(gap).into()).collect(),
    )
}

fn both_sides(row: &Row, context: &Context) -> Vec<String> {
    let opening =
        format!("**Verdict: {}.** {}", word(row.ruling.verdict), row.what_happened(context));
    let mut blocks = vec![opening, row.decisive_line()];
    let sides = [
        (Some(Side::Against), "Points to this pull request"),
        (Some(Side::For), "Points elsewhere"),
        (None, "Decides nothing"),
    ];
    for (side, title) in sides {
        let all = [row.ruling]
            .into_iter()
            .chain(row.members.iter().copied())
            .flat_map(|ruling| &ruling.findings);
        let mut said = HashSet::new();
        let sentences =
            all.filter(|finding| finding.side() == side).map(|finding| row.say(finding, context));
        blocks.push(titled(
            title,
            sentences.filter(|it| said.insert(it.clone())).take(MOST_EVIDENCE).collect(),
        ));
    }
    blocks.push(format!("Decided by the rule `{}`.", row.ruling.rule));
    blocks.push(titled("Since then", row.sequel(context)));
    blocks.extend(row.ruling.findings.is_empty().then(|| sentence::NO_EVIDENCE.into()));
    blocks
}

fn titled(title: &str, sentences: Vec<String>) -> String {
    if sentences.is_empty() { String::new() } else { format!("{title}:\n{}", bullets(sentences)) }
}
