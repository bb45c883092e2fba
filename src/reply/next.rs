//! The next step, which fits the cause: a re-run helps a flake and does nothing for a broken base.

use super::inert::shell;
use super::row::Row;
use super::{Context, Stage};
use crate::command::Name;
use crate::report::Kind;
use crate::verdict::{BuildResult, Evidence, Judged, Likeness, Ruling, Verdict, blocking};

/// What gets a pull request past a failure that it did not cause. Each also does for the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    None,
    Rerun,
    /// It may be a flake or a break on main.
    RerunFirst,
    Update,
    UpdateWhenFixed,
}

/// `rows` are worst first.
pub fn next(verdict: Verdict, stage: Stage, reports: &[Judged], rows: &[Row], context: &Context) -> String {
    let step = match (verdict, rows.first().filter(|row| row.ruling.verdict == verdict)) {
        (Verdict::Unrelated, _) => get_past(stage, reports, context) + &file(rows, context),
        (Verdict::Related, worst) => fix(stage) + &worst.map(|row| reproduce(row, rows)).unwrap_or_default(),
        (Verdict::Unclear, Some(worst)) => settle(stage, worst, reports, context) + &reproduce(worst, rows),
        (Verdict::Unclear, None) => "read the full log to see all that failed.".into(),
    };
    format!("**Next:** {step}")
}

fn fix(stage: Stage) -> String {
    match stage {
        Stage::Premerge => "push a fix.".into(),
        Stage::Merged => "land a fix, or revert if that will take a while.".into(),
    }
}

fn settle(stage: Stage, row: &Row, reports: &[Judged], context: &Context) -> String {
    let findings = &row.judged.facts.findings;
    let has_run_again =
        findings.passed_on_rerun || findings.later_builds.iter().any(|build| build.result != BuildResult::Void);
    let repeats = row.ruling.failure.kind == Kind::Compile;
    let base_is_broken = blocking(reports).chain([row.ruling]).any(Ruling::shows_broken_base);
    match stage {
        Stage::Merged if findings.watching && !has_run_again => {
            "wait for the builder's next build; Alibi will update its reply.".into()
        }
        Stage::Premerge if base_is_broken => "update the branch once main is fixed, and see what still fails.".into(),
        _ if has_run_again || repeats => "check whether it also fails without this change.".into(),
        Stage::Merged => "see whether the builder's next build passes.".into(),
        Stage::Premerge => format!("{}; a pass points to a flake.", rerun(context)),
    }
}

fn reproduce(row: &Row, rows: &[Row]) -> String {
    let Some(command) = row.ruling.reproduce.as_deref().and_then(shell) else { return String::new() };
    let what = if rows.len() > 1 { "the first failure" } else { "it" };
    format!(" To reproduce {what}:\n\n{command}")
}

fn rerun(context: &Context) -> String {
    let how = context.offer(Name::Rerun).map(|command| format!(" with {command}")).unwrap_or_default();
    format!("re-run the failed jobs{how}")
}

fn get_past(stage: Stage, reports: &[Judged], context: &Context) -> String {
    match blocking(reports).map(remedy).max().filter(|_| stage == Stage::Premerge) {
        None | Some(Remedy::None) => "nothing for you to do.".into(),
        Some(Remedy::Rerun) => format!("{}.", rerun(context)),
        Some(Remedy::RerunFirst) => format!("{}. If that fails too, update the branch.", rerun(context)),
        Some(Remedy::Update) => "update the branch, since main may have the fix. A re-run keeps the old base.".into(),
        Some(Remedy::UpdateWhenFixed) => "update the branch once main is fixed. A re-run keeps the old base.".into(),
    }
}

/// By the most telling evidence of a cause.
fn remedy(ruling: &Ruling) -> Remedy {
    let causes = ruling.evidence.iter().filter_map(|evidence| match evidence {
        Evidence::PassedOnRerun => Some((0, Remedy::None)),
        Evidence::MachineTrouble { .. } => Some((3, Remedy::Rerun)),
        Evidence::BrokenOnMain { reverted: true, .. } => Some((1, Remedy::Update)),
        Evidence::BrokenOnMain { .. } => Some((2, Remedy::UpdateWhenFixed)),
        Evidence::Tracked { likeness: Likeness::Family, .. }
        | Evidence::SeenElsewhere { likeness: Likeness::Family, .. } => Some((4, Remedy::Rerun)),
        Evidence::Tracked { issue, open: false, .. } if ruling.issues.first() == Some(issue) => {
            Some((5, Remedy::Update))
        }
        _ => None,
    });
    let unknown = if ruling.failure.kind == Kind::Compile { Remedy::UpdateWhenFixed } else { Remedy::RerunFirst };
    causes.min().map_or(unknown, |(_, remedy)| remedy)
}

/// How to get a tracker, if a failure has none and no known culprit.
fn file(rows: &[Row], context: &Context) -> String {
    let has_culprit = |row: &Row| row.ruling.evidence.iter().any(|it| matches!(it, Evidence::BrokenOnMain { .. }));
    let untracked = rows.iter().filter(|row| row.ruling.issues.is_empty() && !has_culprit(row)).count();
    let lacks = match untracked {
        0 => return String::new(),
        _ if rows.len() == 1 => "No known issue tracks it",
        _ if untracked == rows.len() => "No known issue tracks these",
        _ => "Not all of these have an issue",
    };
    match context.offer(Name::File) {
        Some(command) => format!(" {lacks}; {command} opens one."),
        None => format!(" {lacks}, so consider opening one."),
    }
}
