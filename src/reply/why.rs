//! The answer to `/alibi why`: all the evidence, for and against, and what could not be checked.

use super::inert::fence;
use super::page::{Page, bullets};
use super::row::{self, Row};
use super::verdict::word;
use super::{Answer, Context, answer, sentence};
use crate::verdict::{Judged, Ruling, Side};

/// Of one side of one failure.
const MOST_EVIDENCE: usize = 20;

pub fn why(reports: &[Judged], settings_error: Option<&str>, context: &Context) -> String {
    let mut page = Page::default();
    if let Some(error) = settings_error {
        page.add("**`.github/alibi.yml` cannot be used.** Alibi keeps the last good settings, or else shadow mode.");
        page.add(fence(error));
    }
    if reports.iter().all(|judged| judged.judgement.verdict.is_none()) {
        page.add(answer(&Answer::NoReports, context));
    }
    let mut rows: Vec<Row> = reports
        .iter()
        .flat_map(|judged| judged.judgement.failures.iter().map(move |ruling| Row::new(judged, ruling)))
        .collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.ruling.verdict));
    page.extend(rows.iter().flat_map(|row| both_sides(row, context)));
    for judged in row::without_details(reports) {
        page.add(format!("**Verdict: unclear.** The build failed on {}.", context.place(&judged.report.source)));
    }
    page.finish(&unchecked(reports))
}

/// The verdict on one failure, with the evidence of both sides.
pub fn evidence(judged: &Judged, ruling: &Ruling, context: &Context) -> String {
    both_sides(&Row::new(judged, ruling), context).join("\n\n")
}

/// What could not be checked, if anything.
pub fn unchecked(reports: &[Judged]) -> String {
    titled("Not checked", row::gaps(reports).into_iter().map(|gap| sentence::gap(gap).into()).collect())
}

fn both_sides(row: &Row, context: &Context) -> Vec<String> {
    let opening = format!("**Verdict: {}.** {}", word(row.ruling.verdict), row.what_happened(context));
    let mut blocks = vec![opening, row.decisive_line()];
    let sides = [
        (Side::Against, "Points to this pull request"),
        (Side::For, "Points elsewhere"),
        (Side::Neither, "Decides nothing"),
    ];
    for (side, title) in sides {
        let evidence = row.ruling.evidence.iter().filter(|evidence| evidence.side() == side).take(MOST_EVIDENCE);
        blocks.push(titled(title, evidence.map(|evidence| row.say(evidence, context)).collect()));
    }
    blocks.extend(row.ruling.evidence.is_empty().then(|| sentence::NO_EVIDENCE.into()));
    blocks
}

fn titled(title: &str, sentences: Vec<String>) -> String {
    if sentences.is_empty() { String::new() } else { format!("{title}:\n{}", bullets(sentences)) }
}
