//! The reply to a stage's reports, and what is said when it no longer holds.

use super::context::link;
use super::next::next;
use super::page::{Page, bullets, list, small_print};
use super::row::{self, Row, issue_of};
use super::{Context, Stage, sentence};
use crate::command::Name;
use crate::verdict::{Evidence, Gap, Judged, Verdict, overall};

const TABLE_ROWS: usize = 8;
/// Failures whose evidence the fold holds.
const FOLDED_ROWS: usize = 20;
const FOLDED_EVIDENCE: usize = 6;

/// Why a verdict no longer stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withdrawal {
    Passed,
    NewPush,
    /// The report was deleted.
    Deleted,
}

/// The reply to all reports of one stage.
pub fn verdict(reports: &[Judged], context: &Context) -> String {
    let (verdict, rows) = (verdict_of(reports), row::rows(reports));
    let mut page = Page::default();
    page.add(headline(verdict));
    match &rows[..] {
        [] => {}
        [only] => page.extend(account(only, context)),
        _ => page.add(table(&rows, context)),
    }
    page.add(unknowns(reports, verdict, context));
    page.add(next(verdict, stage_of(reports), reports, &rows, context));
    match &rows[..] {
        [only] => page.fold("More evidence", [more_evidence(only, context)]),
        _ => page.fold("Evidence", rows.iter().take(FOLDED_ROWS).flat_map(|row| full_account(row, context))),
    }
    let caveats = row::gaps(reports).into_iter().filter(|gap| may_hide_failures(*gap) && verdict != Verdict::Related);
    page.finish(&small_print(caveats.map(|gap| sentence::gap(gap).into()).chain(invitations(verdict, context))))
}

/// What a reply is edited to.
pub fn withdrawn(why: Withdrawal) -> String {
    match why {
        Withdrawal::Passed => "**Resolved:** the checks that failed have passed since.",
        Withdrawal::NewPush => "**Outdated:** this was about an earlier commit. It will be updated if CI fails again.",
        Withdrawal::Deleted => "**Withdrawn:** the CI report that this answered was deleted.",
    }
    .into()
}

/// The one new comment for a change that people must hear of, since an edit mails nobody.
pub fn correction(reports: &[Judged], was: Option<Verdict>, reply_url: &str, context: &Context) -> String {
    let (verdict, rows) = (verdict_of(reports), row::rows(reports));
    let mut page = Page::default();
    let opening = if was == Some(Verdict::Unrelated) { "Correction" } else { "Update" };
    let news = match verdict {
        Verdict::Related => "this pull request probably caused a CI failure",
        Verdict::Unclear => "this pull request may have caused a CI failure",
        Verdict::Unrelated => "this pull request probably did not cause the CI failure",
    };
    let after_all = if was == Some(Verdict::Unrelated) { " after all" } else { "" };
    page.add(format!("**{opening}: {news}{after_all}**"));
    page.extend(
        rows.first().filter(|row| row.ruling.verdict == verdict).into_iter().flat_map(|row| account(row, context)),
    );
    page.add(unknowns(reports, verdict, context));
    page.add(next(verdict, stage_of(reports), reports, &rows, context));
    page.finish(&small_print([format!("The {} is up to date.", link("earlier reply".into(), Some(reply_url.into())))]))
}

pub fn headline(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unrelated => "**Probably unrelated to this pull request**",
        Verdict::Related => "**Probably related to this pull request**",
        Verdict::Unclear => "**Unclear whether this pull request is the cause**",
    }
}

/// What a stage is called where both are shown.
pub fn heading(stage: Stage) -> &'static str {
    match stage {
        Stage::Premerge => "Before the merge",
        Stage::Merged => "After the merge",
    }
}

pub fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unrelated => "probably unrelated",
        Verdict::Related => "probably related",
        Verdict::Unclear => "unclear",
    }
}

fn verdict_of(reports: &[Judged]) -> Verdict {
    overall(reports).unwrap_or(Verdict::Unclear)
}

fn stage_of(reports: &[Judged]) -> Stage {
    reports.first().map_or(Stage::Premerge, |judged| Stage::of(&judged.report.source))
}

/// What failed and the main reasons, with the decisive line for whoever must look into it.
fn account(row: &Row, context: &Context) -> [String; 3] {
    let line = if row.ruling.verdict == Verdict::Unrelated { String::new() } else { row.decisive_line() };
    let (shown, _) = row.split_evidence();
    let reasons =
        if shown.is_empty() { bullets([sentence::NO_EVIDENCE.into()]) } else { evidence(row, &shown, context) };
    [row.what_happened(context), line, reasons]
}

fn more_evidence(row: &Row, context: &Context) -> String {
    let (_, mut rest) = row.split_evidence();
    // Once the verdict is clear, a mere hint is not worth a click.
    rest.retain(|it| row.ruling.verdict == Verdict::Unclear || !matches!(it, Evidence::Hint { .. }));
    evidence(row, &rest, context)
}

fn full_account(row: &Row, context: &Context) -> [String; 3] {
    let (shown, rest) = row.split_evidence();
    [row.what_happened(context), row.decisive_line(), evidence(row, &[shown, rest].concat(), context)]
}

fn evidence(row: &Row, evidence: &[&Evidence], context: &Context) -> String {
    bullets(evidence.iter().take(FOLDED_EVIDENCE).map(|evidence| row.say(evidence, context)))
}

fn table(rows: &[Row], context: &Context) -> String {
    let mut table = String::from("| Failure | On | Verdict | Why |\n|---|---|---|---|");
    for row in rows.iter().take(TABLE_ROWS) {
        let (name, places, verdict) = (row.name(), row.places(context), word(row.ruling.verdict));
        table += &format!("\n| {name} | {places} | {verdict} | {} |", in_brief(row, context));
    }
    if let Some(rest) = rows.get(TABLE_ROWS..).filter(|rest| !rest.is_empty()) {
        let tally = [Verdict::Related, Verdict::Unclear, Verdict::Unrelated].into_iter().filter_map(|verdict| {
            let count = rest.iter().filter(|row| row.ruling.verdict == verdict).count();
            (count > 0).then(|| format!("{count} {}", word(verdict)))
        });
        table += &format!("\n\nNot in the table: {}.", list(tally));
    }
    table
}

/// The main reason and the issue. For an unclear failure, one point from each side.
fn in_brief(row: &Row, context: &Context) -> String {
    let (shown, _) = row.split_evidence();
    let Some((first, others)) = shown.split_first() else { return "No evidence either way.".into() };
    let other_side = others.iter().find(|it| row.ruling.verdict == Verdict::Unclear && it.side() != first.side());
    let issue = others.iter().find(|it| issue_of(it).is_some() && Some(*it) != other_side);
    let brief = [Some(first), other_side, issue].into_iter().flatten();
    brief.map(|evidence| row.say(evidence, context)).collect::<Vec<_>>().join(" ")
}

/// What is missing that keeps the verdict from being clear.
fn unknowns(reports: &[Judged], verdict: Verdict, context: &Context) -> String {
    let places = list(row::without_details(reports).map(|judged| context.place(&judged.report.source)));
    let unnamed =
        (!places.is_empty()).then(|| format!("CI failed on {places}, and the report does not say what failed."));
    let matters = |gap: &Gap| match gap {
        Gap::NoDetails => false,
        Gap::Cut | Gap::UnnamedFailures => true,
        Gap::FilesIncomplete | Gap::UnknownPlace => verdict == Verdict::Unclear && places.is_empty(),
        _ => false,
    };
    let gaps = row::gaps(reports).into_iter().filter(matters).map(|gap| sentence::gap(gap).to_owned());
    unnamed.into_iter().chain(gaps).collect::<Vec<_>>().join(" ")
}

fn may_hide_failures(gap: Gap) -> bool {
    matches!(gap, Gap::FirstFailureOnly | Gap::MayHideBuildErrors | Gap::LogUnavailable | Gap::LogGone)
}

fn invitations(verdict: Verdict, context: &Context) -> impl Iterator<Item = String> {
    let (question, answers): (_, &[Name]) = match verdict {
        Verdict::Unrelated => ("Wrong?", &[Name::Related]),
        Verdict::Related => ("Wrong?", &[Name::Unrelated]),
        Verdict::Unclear => ("Know the cause?", &[Name::Related, Name::Unrelated]),
    };
    let answers: Vec<String> = answers.iter().filter_map(|name| context.offer(*name)).collect();
    let overrule = (!answers.is_empty()).then(|| format!("{question} Reply {}.", answers.join(" or ")));
    overrule.into_iter().chain(context.offer(Name::Help).map(|help| format!("More: {help}.")))
}
