//! The reply to a stage's reports, and what is said when it no longer holds.

use super::context::link;
use super::next::next;
use super::page::{Page, bullets, list, small_print};
use super::row::{self, Row};
use super::sentence::Terms;
use super::{Context, Stage, jobs, sentence};
use crate::command::Name;
use crate::verdict::{AlarmVerdict, Evidence, Finding, Gap, Verdict, overall};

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
pub fn verdict(reports: &[AlarmVerdict], context: &Context) -> String {
    let (verdict, rows) = (verdict_of(reports), row::rows(reports));
    let mut page = Page::default();
    page.add(headline(verdict));
    match &rows[..] {
        [] => {}
        [only] => page.extend(account(only, context)),
        _ => page.add(table(&rows, context)),
    }
    page.add(unknowns(reports, verdict, context));
    page.add(jobs::not_yet_named(reports, &page, context));
    page.add(next(verdict, stage_of(reports), reports, &rows, context));
    match &rows[..] {
        [only] => page.fold("More evidence", [more_evidence(only, context)]),
        _ => page.fold(
            "Evidence",
            rows.iter().take(FOLDED_ROWS).flat_map(|row| full_account(row, context)),
        ),
    }
    let caveats = row::gaps(reports)
        .into_iter()
        .filter(|gap| may_hide_failures(*gap) && verdict != Verdict::Related);
    page.finish(&small_print(
        caveats.map(|gap| sentence::gap(gap).into()).chain(invitations(verdict, context)),
    ))
}

/// What a reply is edited to.
pub fn withdrawn(why: Withdrawal) -> String {
    match why {
        Withdrawal::Passed => "**Resolved:** the checks that failed have passed since.",
        Withdrawal::NewPush => {
            "**Outdated:** this was about an earlier commit. It will be updated if CI fails again."
        }
        Withdrawal::Deleted => "**Withdrawn:** the CI report that this answered was deleted.",
    }
    .into()
}

/// What a reply had said of the very failure that it now sees otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TakenBack {
    /// There is only a further failure.
    Nothing,
    Excuse,
    Blame,
}

/// The one new comment for a change that people must hear of, since an edit mails nobody.
pub fn correction(
    reports: &[AlarmVerdict],
    taken_back: TakenBack,
    reply_url: &str,
    context: &Context,
) -> String {
    let (verdict, rows) = (verdict_of(reports), row::rows(reports));
    let mut page = Page::default();
    let takes_back = taken_back != TakenBack::Nothing;
    let opening = if takes_back { "Correction" } else { "Update" };
    let news = match verdict {
        Verdict::Related => "this pull request probably caused a CI failure",
        Verdict::Unclear if taken_back == TakenBack::Blame => {
            "this pull request may not have caused the CI failure"
        }
        Verdict::Unclear => "this pull request may have caused a CI failure",
        Verdict::Unrelated => "this pull request probably did not cause the CI failure",
    };
    let after_all = if takes_back { " after all" } else { "" };
    page.add(format!("**{opening}: {news}{after_all}**"));
    page.extend(
        rows.first()
            .filter(|row| row.ruling.verdict == verdict)
            .into_iter()
            .flat_map(|row| account(row, context)),
    );
    page.add(unknowns(reports, verdict, context));
    page.add(next(verdict, stage_of(reports), reports, &rows, context));
    page.finish(&small_print([format!(
        "The {} is up to date.",
        link("earlier reply".into(), Some(reply_url.into()))
    )]))
}

/// The one new comment for an open pull request that was waiting for main to be fixed.
pub fn main_is_fixed(reports: &[AlarmVerdict], context: &Context) -> String {
    let mut page = Page::default();
    let Terms { main, capital_main, .. } = Terms::of_first(reports, context);
    page.add(format!("**{capital_main} is fixed: update your branch**"));
    let rows = row::rows(reports);
    let lines = rows.iter().filter(|row| row.ruling.is_known_to_fail_on_main()).filter_map(|row| {
        let recovery = sentence::recovery(row.recovery()?, &row.judged.run.source, context);
        Some(format!("{} That came from {main}. {recovery}", row.what_happened(context)))
    });
    page.extend(lines.take(TABLE_ROWS));
    page.finish(&format!(
        "Merge {main} into your branch, or rebase it. A re-run would keep the old base."
    ))
}

fn headline(verdict: Verdict) -> &'static str {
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

pub const VERDICTS: [Verdict; 3] = [Verdict::Unrelated, Verdict::Unclear, Verdict::Related];

/// As the JSON spells it.
pub fn key(verdict: Verdict) -> &'static str {
    word(verdict).trim_start_matches("probably ")
}

pub fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Unrelated => "probably unrelated",
        Verdict::Related => "probably related",
        Verdict::Unclear => "unclear",
    }
}

fn verdict_of(reports: &[AlarmVerdict]) -> Verdict {
    overall(reports).unwrap_or(Verdict::Unclear)
}

fn stage_of(reports: &[AlarmVerdict]) -> Stage {
    reports.first().map_or(Stage::Premerge, |judged| Stage::of(&judged.run))
}

/// What failed and the main reasons, with the decisive line for whoever must look into it.
fn account(row: &Row, context: &Context) -> [String; 3] {
    let shows_line = row.ruling.verdict != Verdict::Unrelated || row.is_known_by_its_error();
    let (shown, _) = row.split_findings();
    let none = shown.is_empty().then(|| sentence::NO_EVIDENCE.to_owned());
    let reasons =
        none.into_iter().chain(sentences(row, &shown, context)).chain(row.sequel(context));
    [
        row.what_happened(context),
        if shows_line { row.decisive_line() } else { String::new() },
        bullets(reasons),
    ]
}

fn more_evidence(row: &Row, context: &Context) -> String {
    let (_, mut rest) = row.split_findings();
    // Once the verdict is clear, a mere hint is not worth a click.
    rest.retain(|it| {
        row.ruling.verdict == Verdict::Unclear || !matches!(it.evidence, Evidence::Hint { .. })
    });
    bullets(sentences(row, &rest, context))
}

fn full_account(row: &Row, context: &Context) -> [String; 3] {
    let (shown, rest) = row.split_findings();
    [
        row.what_happened(context),
        row.decisive_line(),
        bullets(sentences(row, &[shown, rest].concat(), context)),
    ]
}

fn sentences(row: &Row, evidence: &[&Finding], context: &Context) -> Vec<String> {
    evidence.iter().take(FOLDED_EVIDENCE).map(|evidence| row.say(evidence, context)).collect()
}

fn table(rows: &[Row], context: &Context) -> String {
    let mut table = String::from("| Failure | On | Verdict | Why |\n|---|---|---|---|");
    for row in rows.iter().take(TABLE_ROWS) {
        let (name, places, verdict) = (row.name(), row.places(context), word(row.ruling.verdict));
        let why = [vec![in_brief(row, context)], row.sequel(context)].concat().join(" ");
        table += &format!("\n| {name} | {places} | {verdict} | {why} |");
    }
    if let Some(rest) = rows.get(TABLE_ROWS..).filter(|rest| !rest.is_empty()) {
        let tally = VERDICTS.into_iter().rev().filter_map(|verdict| {
            let rows = rest.iter().filter(|row| row.ruling.verdict == verdict);
            let count: usize = rows.map(|row| row.members.len()).sum();
            (count > 0).then(|| format!("{count} {}", word(verdict)))
        });
        table += &format!("\n\nNot in the table: {}.", list(tally));
    }
    table
}

/// The main reason and the issue. For an unclear failure, one point from each side.
fn in_brief(row: &Row, context: &Context) -> String {
    let (shown, _) = row.split_findings();
    let Some((first, others)) = shown.split_first() else {
        return "No evidence either way.".into();
    };
    let other_side = others
        .iter()
        .find(|it| row.ruling.verdict == Verdict::Unclear && it.side() != first.side());
    let issue = others.iter().find(|it| it.issue().is_some() && Some(*it) != other_side);
    let brief = [Some(first), other_side, issue].into_iter().flatten();
    brief.map(|evidence| row.say(evidence, context)).collect::<Vec<_>>().join(" ")
}

/// What is missing that keeps the verdict from being clear.
fn unknowns(reports: &[AlarmVerdict], verdict: Verdict, context: &Context) -> String {
    let places = list(
        row::without_details(reports)
            .map(|judged| context.place(&judged.run.source, judged.run.job)),
    );
    let outage = row::without_details(reports).find_map(|judged| judged.issues.first());
    let outage = outage
        .map(|&issue| format!(" It may be the trouble in {}.", context.issue(issue)))
        .unwrap_or_default();
    let has_report = row::without_details(reports).all(|judged| judged.run.reported.is_some());
    let why = if has_report { "the report does not say" } else { "Alibi cannot read" };
    let unnamed = (!places.is_empty())
        .then(|| format!("CI failed on {places}, and {why} what failed.{outage}"));
    let matters = |gap: &Gap| match gap {
        Gap::NoDetails => false,
        Gap::Cut | Gap::UnnamedFailures => true,
        _ if gap.withholds_unrelated() => verdict == Verdict::Unclear,
        Gap::FilesIncomplete | Gap::MainUnread | Gap::UnknownPlace => {
            verdict == Verdict::Unclear && places.is_empty()
        }
        _ => false,
    };
    let gaps =
        row::gaps(reports).into_iter().filter(matters).map(|gap| sentence::gap(gap).to_owned());
    let is_withheld = verdict == Verdict::Unclear
        && reports.iter().all(|it| it.is_withheld || it.verdict == Verdict::Unrelated);
    let otherwise = is_withheld.then(|| "Otherwise this would be probably unrelated.".to_owned());
    unnamed.into_iter().chain(gaps).chain(otherwise).collect::<Vec<_>>().join(" ")
}

fn may_hide_failures(gap: Gap) -> bool {
    matches!(
        gap,
        Gap::FirstFailureOnly
            | Gap::MayHideBuildErrors
            | Gap::LogGone
            | Gap::ChecksForbidden
            | Gap::OtherWorkflowsFailed
    )
}

fn invitations(verdict: Verdict, context: &Context) -> impl Iterator<Item = String> {
    let (question, answers): (_, &[Name]) = match verdict {
        Verdict::Unrelated => ("Wrong?", &[Name::Related]),
        Verdict::Related => ("Wrong?", &[Name::Unrelated]),
        Verdict::Unclear => ("Know the cause?", &[Name::Related, Name::Unrelated]),
    };
    let answers: Vec<String> = answers.iter().filter_map(|name| context.offer(*name)).collect();
    let overrule =
        (!answers.is_empty()).then(|| format!("{question} Reply {}.", answers.join(" or ")));
    overrule.into_iter().chain(context.offer(Name::Help).map(|help| format!("More: {help}.")))
}
