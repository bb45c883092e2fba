//! The next step, which fits the cause: a re-run helps a flake and does nothing for a broken base.

use super::inert::shell;
use super::row::{Row, gaps};
use super::sentence::Terms;
use super::{Context, Stage};
use crate::command::Name;
use crate::incident::Likeness;
use crate::incident::likeness::{Nature, nature};
use crate::model::{Class, Failure, Role, Run};
use crate::verdict::{
    AlarmVerdict, Evidence, Fact, FailureVerdict, Finding, Gap, Side, Verdict, blocking,
};

/// What gets a pull request past a failure that it did not cause. A later one includes the earlier
/// ones, so a reply gives the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remedy {
    None,
    Rerun,
    /// It may be a flake or a break on main.
    RerunFirst,
    /// Main is known to be fixed.
    UpdateNow,
    Update,
    UpdateWhenFixed,
}

/// `rows` are worst first.
pub fn next(
    verdict: Verdict,
    stage: Stage,
    reports: &[AlarmVerdict],
    rows: &[Row],
    context: &Context,
) -> String {
    // The command re-runs jobs of Actions, and no builds of Buildbot.
    let can_rerun =
        context.can_rerun && reports.iter().any(|judged| !judged.run.source.is_buildbot());
    let context = &Context { can_rerun, ..context.clone() };
    // A merged pull request has no branch to update, and no checks worth running again.
    let stage = if reports.iter().any(|judged| judged.was_merged) { Stage::Merged } else { stage };
    let step = match (verdict, rows.first().filter(|row| row.ruling.verdict == verdict)) {
        (Verdict::Unrelated, _) => get_past(stage, reports, context) + &file(rows, context),
        (Verdict::Related, _) => fix(stage, rows, &Terms::of_first(reports, context).main),
        (Verdict::Unclear, Some(worst)) => {
            settle(stage, worst, reports, context) + &reproduce(worst, rows)
        }
        (Verdict::Unclear, None) if is_waiting(reports) && context.is_app => {
            "nothing yet; Alibi will look again, for up to two days, and update this reply.".into()
        }
        (Verdict::Unclear, None) if gaps(reports).contains(&Gap::JobsRunning) => {
            "ask again when the other jobs have ended.".into()
        }
        (Verdict::Unclear, None) => "read the full log to see all that failed.".into(),
    };
    format!("**Next:** {step}")
}

fn is_waiting(reports: &[AlarmVerdict]) -> bool {
    let is_awaited =
        |gap: &Gap| gap.withholds_unrelated() && !matches!(gap, Gap::Cut | Gap::UnnamedFailures);
    gaps(reports).iter().any(is_awaited)
}

fn fix(stage: Stage, rows: &[Row], main: &str) -> String {
    let related = || rows.iter().filter(|row| row.ruling.verdict == Verdict::Related);
    let Some(worst) = related().find(|row| stage == Stage::Premerge || !is_over(row)) else {
        return match related().any(was_reverted) {
            true => "this change was reverted. Fix the failure before you reland it.".into(),
            false => format!("nothing for you to do: {main} is green again."),
        };
    };
    let is_more_than_near = |row: &Row| {
        let mut against = row.ruling.findings.iter().filter(|it| it.side() == Some(Side::Against));
        against.any(|it| it.fact != Fact::Near)
    };
    let step = match stage {
        // Nearness alone is too little to ask for a revert.
        _ if !related().any(is_more_than_near) => {
            "run it with this change, and fix it if it fails."
        }
        Stage::Premerge => "push a fix.",
        Stage::Merged => "land a fix, or revert if that will take a while.",
    };
    format!("{step}{}", reproduce(worst, rows))
}

/// Whether main no longer has a failure that came after the merge.
fn is_over(row: &Row) -> bool {
    row.recovery().is_some() || row.judged.was_reverted
}

fn was_reverted(row: &Row) -> bool {
    row.judged.was_reverted || row.recovery().is_some_and(|fixed| fixed.is_revert)
}

fn settle(stage: Stage, row: &Row, reports: &[AlarmVerdict], context: &Context) -> String {
    let main = Terms::of_first(reports, context).main;
    let AlarmVerdict { has_run_again, watching, was_reverted, .. } = *row.judged;
    let has_repeated = row.ruling.has(Fact::FailsAgain) || row.ruling.has(Fact::FailsThroughout);
    let of_the_base: Vec<_> =
        blocking(reports).chain([row.ruling]).filter(|it| it.shows_broken_base()).collect();
    match stage {
        Stage::Merged if was_reverted => {
            "this change was reverted. Look into the failure before you reland it.".into()
        }
        Stage::Merged if watching && !has_run_again => {
            "wait for the builder's next build; Alibi will update its reply.".into()
        }
        _ if row.ruling.has(Fact::ChangedPackage) => {
            "try the earlier version. If that passes, pin it or adapt to the new one.".into()
        }
        Stage::Premerge if of_the_base.iter().any(|ruling| ruling.recovery().is_none()) => {
            format!("update the branch once {main} is fixed, and see what still fails.")
        }
        Stage::Premerge if !of_the_base.is_empty() => {
            format!("update the branch, since {main} is fixed, and see what still fails.")
        }
        // A check of the title or the changelog has no flakes, and does not run without the change.
        _ if row.judged.run.role == Role::Rule => {
            "read the error, which may ask for something of this pull request.".into()
        }
        _ if has_run_again || has_repeated || comes_every_time(row.ruling) => {
            "see whether it also fails without this change.".into()
        }
        Stage::Merged if row.judged.run.source.is_buildbot() => {
            "see whether the builder's next build passes.".into()
        }
        Stage::Merged => format!("see whether the job's next run on {main} passes."),
        Stage::Premerge => format!("{}; a pass points to a flake.", rerun(context)),
    }
}

/// Whether a re-run is sure to fail again. A link error is not: a race in the build can cause one.
fn comes_every_time(ruling: &FailureVerdict) -> bool {
    let failure = &ruling.failure;
    nature(failure) == Nature::Deterministic && failure.class() != Some(Class::Linker)
        || !failure.packages.is_empty()
}

fn reproduce(row: &Row, rows: &[Row]) -> String {
    let what = match (rows.len(), row.members.len()) {
        (1, 1) => "it",
        (1, _) => "the first",
        _ => "the first failure",
    };
    let FailureVerdict { failure, findings, reproduce, .. } = row.ruling;
    // Machine trouble cannot be reproduced with a command.
    let blames_the_machine = |finding: &Finding| match finding.evidence {
        Evidence::MachineTrouble { .. } | Evidence::Outage { .. } => true,
        Evidence::Hint { .. } => nature(failure) == Nature::MayBeMachine,
        _ => false,
    };
    let block = commands(&row.judged.run, failure, reproduce.as_deref());
    let block = block.filter(|_| !findings.iter().any(blames_the_machine));
    block.map(|block| format!(" To reproduce {what}:\n\n{block}")).unwrap_or_default()
}

/// The commands that configure a build as the run did, and fail the same way.
pub fn commands(run: &Run, failure: &Failure, reproduce: Option<&[String]>) -> Option<String> {
    let options = &run.steps.cmake_options;
    let configure = [&["cmake".to_owned()], &options[..], &["build".to_owned()]].concat();
    let configure = Some(&configure[..]).filter(|_| !options.is_empty());
    match reproduce {
        Some(command) => configure
            .and_then(|configure| shell(&[configure, command]))
            .or_else(|| shell(&[command])),
        None => shell(&[configure.filter(|_| failure.class() == Some(Class::Cmake))?]),
    }
}

fn rerun(context: &Context) -> String {
    let how =
        context.offer(Name::Rerun).map(|command| format!(" with {command}")).unwrap_or_default();
    format!("re-run the failed jobs{how}")
}

fn get_past(stage: Stage, reports: &[AlarmVerdict], context: &Context) -> String {
    let main = Terms::of_first(reports, context).main;
    let update = |when: String| format!("update the branch{when}. A re-run keeps the old base.");
    match blocking(reports).map(remedy).max().filter(|_| stage == Stage::Premerge) {
        None | Some(Remedy::None) => "nothing for you to do.".into(),
        Some(Remedy::Rerun) => format!("{}.", rerun(context)),
        Some(Remedy::RerunFirst) => {
            format!("{}. If that fails too, update the branch.", rerun(context))
        }
        Some(Remedy::UpdateNow) => update(format!(", since {main} is fixed")),
        Some(Remedy::Update) => update(format!(", since {main} may have the fix")),
        Some(Remedy::UpdateWhenFixed) => update(format!(" once {main} is fixed")),
    }
}

/// Each kind of evidence has a rank and a remedy. The lowest rank wins.
fn remedy(ruling: &FailureVerdict) -> Remedy {
    let causes = ruling.evidence().filter_map(|evidence| match evidence {
        Evidence::PassedOnRerun => Some((0, Remedy::None)),
        Evidence::MachineTrouble { .. }
        | Evidence::Outage { .. }
        | Evidence::FlakyOnMain { .. } => Some((3, Remedy::Rerun)),
        // What came from outside may have gone the same way, or have been fixed by a commit.
        Evidence::FailsOnMain { is_outside: true, .. } if ruling.recovery().is_some() => {
            Some((1, Remedy::RerunFirst))
        }
        Evidence::BrokenOnMain { .. } | Evidence::FailsOnMain { .. }
            if ruling.recovery().is_some() =>
        {
            Some((1, Remedy::UpdateNow))
        }
        Evidence::BrokenOnMain { is_reverted: true, .. } => Some((1, Remedy::Update)),
        Evidence::BrokenOnMain { .. } | Evidence::FailsOnMain { .. } => {
            Some((2, Remedy::UpdateWhenFixed))
        }
        Evidence::Tracked { likeness: Likeness::Family, .. } => Some((4, Remedy::Rerun)),
        Evidence::Tracked { issue, open: false, .. } if ruling.issues.first() == Some(issue) => {
            Some((5, Remedy::Update))
        }
        _ => None,
    });
    let unknown =
        if comes_every_time(ruling) { Remedy::UpdateWhenFixed } else { Remedy::RerunFirst };
    causes.min().map_or(unknown, |(_, remedy)| remedy)
}

/// How to get a tracker, if a failure has none and no known culprit.
fn file(rows: &[Row], context: &Context) -> String {
    let has_culprit = |row: &Row| row.ruling.culprit().is_some() || row.ruling.fixed().is_some();
    let has_an_issue = |row: &Row| !row.ruling.issues.is_empty() || row.ruling.tracker.is_some();
    let untracked = rows.iter().filter(|row| !has_an_issue(row) && !has_culprit(row)).count();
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
