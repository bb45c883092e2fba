//! The scorecard: first verdicts against what happened later, and what the figures cannot show.

use super::Context;
use super::inert::code;
use super::page::bullets;
use super::render::terminal;
use super::verdict::word;
use crate::verdict::Verdict;
use crate::verdict::replay::{ReplayedPull, Scorecard, Sequel};

const VERDICTS: [Verdict; 3] = [Verdict::Unrelated, Verdict::Unclear, Verdict::Related];

/// As Markdown. It is for people to paste, so it has no bound on its length.
pub fn markdown(card: &Scorecard, context: &Context) -> String {
    let mut rows: Vec<_> = table(card).iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    rows.insert(1, format!("|---|{}", "--:|".repeat(VERDICTS.len())));
    [opening(card, context), rows.join("\n"), closing(card, context)].join("\n\n")
}

pub fn text(card: &Scorecard, context: &Context) -> String {
    let rows: Vec<_> = table(card).iter().map(|row| row.join("   ")).collect();
    format!("{}\n{}\n\n{}", terminal(&opening(card, context)), rows.join("\n"), terminal(&closing(card, context)))
}

pub fn sequel(sequel: Sequel) -> &'static str {
    match sequel {
        Sequel::CorrectedToRelated => "a person said related",
        Sequel::CorrectedToUnrelated => "a person said unrelated",
        Sequel::Reverted => "reverted",
        Sequel::PassedAgain => "passed again",
        Sequel::Unknown => "unknown",
    }
}

/// What a reader must know before trusting the figures.
pub fn caveats(card: &Scorecard) -> Vec<String> {
    let mut caveats = Vec::from(
        [
            "A revert does not prove that this failure was the reason, and a break that was fixed forward counts as \
             unknown.",
            "Passed again means that the builder's next build or a re-run passed, with no revert or fix between.",
            "A back-fill cannot see premerge failures that were later overwritten by a success, nor what an issue or a \
             description said before it was edited.",
        ]
        .map(String::from),
    );
    let blind = card.reports().filter(|report| !report.files_known).count();
    caveats.extend((blind > 0).then(|| {
        format!("The changed files of {} are unknown, mostly because of a later push.", counted(blind, "report"))
    }));
    caveats
}

fn opening(card: &Scorecard, context: &Context) -> String {
    let repository = code(context.repository.as_deref().unwrap_or_default());
    let Some((first, last)) = card.period() else { return format!("No CI failure of {repository} is stored.") };
    format!(
        "{} of a CI failure on {} of {repository}, from {} to {}. Each is counted under its first verdict, which uses \
         only what was known when it was posted.",
        counted(card.reports().count(), "report"),
        counted(card.pulls.len(), "pull request"),
        first.strftime("%F"),
        last.strftime("%F"),
    )
}

/// A column for each first verdict and a row for each sequel, padded to line up.
fn table(card: &Scorecard) -> Vec<Vec<String>> {
    let row = |name: &str, cell: &dyn Fn(Verdict) -> String| {
        let cells = VERDICTS.map(|verdict| format!("{:>1$}", cell(verdict), word(verdict).len()));
        [format!("{name:23}")].into_iter().chain(cells).collect()
    };
    let total = |verdict| card.reports().filter(|report| report.verdict == verdict).count();
    let mut rows = vec![row("What happened later", &|verdict| word(verdict).into())];
    rows.extend(Sequel::ALL.map(|later| row(sequel(later), &|verdict| card.count(verdict, later).to_string())));
    rows.push(row("all reports", &|verdict| total(verdict).to_string()));
    rows
}

fn closing(card: &Scorecard, context: &Context) -> String {
    let misses: Vec<_> = card.cleared_then_reverted().map(|pull| miss(pull, context)).collect();
    let misses = match misses.len() {
        0 => "**Cleared and then reverted:** none.".into(),
        count => format!("**Cleared and then reverted:** {}.\n{}", counted(count, "pull request"), bullets(misses)),
    };
    format!("{misses}\n\nHow to read this:\n{}", bullets(caveats(card)))
}

fn miss(pull: &ReplayedPull, context: &Context) -> String {
    let cleared = pull.cleared().min_by_key(|report| report.superseded).map(|report| report.comment);
    let remarks = [
        (
            pull.cleared_only_earlier(),
            " What was cleared is an earlier commit, so the table does not count the revert.",
        ),
        (pull.was_blamed(), " Another of its reports was called related."),
    ];
    let remarks: String = remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark).collect();
    format!("{}: {}.{remarks}", context.pull(Some(pull.number), cleared), code(&pull.title))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
