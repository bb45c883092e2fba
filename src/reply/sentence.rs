//! Sentences that several replies share, and one for each thing that could not be checked.

use super::Context;
use super::inert::{code, code_up_to};
use super::page::list;
use crate::incident::summary::{Fixed, Rate, RunRef, Summary};
use crate::model::{ChangedPackage, Source};
use crate::verdict::{AlarmVerdict, Gap};

pub const NO_EVIDENCE: &str =
    "Nothing known points to this pull request, and nothing rules it out.";

/// What a run's branch and its CI system's parts are called.
pub struct Terms {
    pub main: String,
    pub capital_main: String,
    pub job: &'static str,
    pub run: &'static str,
}

impl Terms {
    pub fn of(run: &RunRef, context: &Context) -> Self {
        Self::new(run.line.as_deref(), run.source.is_buildbot(), context)
    }

    /// All alarms of a pull request are on one branch.
    pub fn of_first(alarms: &[AlarmVerdict], context: &Context) -> Self {
        let first = alarms.first().map(|first| Self::of(&RunRef::of(&first.run), context));
        first.unwrap_or_else(|| Self::new(None, false, context))
    }

    fn new(line: Option<&str>, is_buildbot: bool, context: &Context) -> Self {
        let branch = line.or(context.default_branch.as_deref()).filter(|name| *name != "main");
        let branch = branch.map(|name| code_up_to(name, 60));
        let (job, run) = if is_buildbot { ("builder", "build") } else { ("job", "run") };
        let main = branch.clone().unwrap_or_else(|| "main".into());
        Self { main, capital_main: branch.unwrap_or_else(|| "Main".into()), job, run }
    }
}

/// "`rope` went from `1.0` to `2.0`"
pub fn changed_packages(packages: &[ChangedPackage]) -> String {
    list(packages.iter().map(|package| {
        let [name, from, to] =
            [&package.name, &package.from, &package.to].map(|it| code_up_to(it, 100));
        format!("{name} went from {from} to {to}")
    }))
}

/// An incident's rate, how it began and how it ended, as far as each is known.
pub fn course(incident: &Summary, context: &Context) -> Vec<String> {
    let source = &incident.latest.source;
    let rate = incident.rate.as_ref().map(|it| format!("Flaky: {}.", share(it, source, false)));
    let start = match (&incident.culprit, &incident.range) {
        (Some(culprit), _) => {
            Some(format!("It began with {}: {}.", context.commit(culprit), code(&culprit.title)))
        }
        (None, Some(range)) => {
            Some(format!("It began within {}; no culprit is proved.", context.range(range)))
        }
        (None, None) => None,
    };
    let outside = incident.is_outside.then(|| match &incident.packages[..] {
        [] => "No commit began it.".into(),
        packages => format!("No commit began it: {}.", changed_packages(packages)),
    });
    let end = incident.fixed.as_ref().map(|fixed| recovery(fixed, source, context));
    [rate, start, outside, end].into_iter().flatten().collect()
}

/// "7 of this builder's last 412 builds". `is_judged`: the reader is looking at a run of `source`.
pub fn share(rate: &Rate, source: &Source, is_judged: bool) -> String {
    let (job, runs) = match source {
        Source::Job { .. } => ("job", "runs"),
        _ => ("builder", "builds"),
    };
    let whose = match is_judged && rate.builder == source.builder() {
        true => format!("this {job}"),
        false => code_up_to(&rate.builder, 100),
    };
    format!("{} of {whose}'s last {} {runs}", rate.failed, rate.runs)
}

/// How a break or an outage ended. The job may have failed in other ways since.
pub fn recovery(fixed: &Fixed, source: &Source, context: &Context) -> String {
    let Terms { main, job, .. } = Terms::of(&fixed.green, context);
    let is_same_job = fixed.green.source.builder() == source.builder();
    let subject = if is_same_job { format!("the {job}") } else { main };
    let green = context.run(&fixed.green, source);
    match &fixed.by {
        Some(by) => {
            let how = if fixed.is_revert { "Reverted" } else { "Fixed" };
            format!("{how} in {}; {subject} passed again in {green}.", context.commit(by))
        }
        None => format!("That is over: {subject} passed again in {green}."),
    }
}

pub fn gap(gap: Gap) -> &'static str {
    match gap {
        Gap::Cut => {
            "The report or its log could not be read to the end, so there may be more failures."
        }
        Gap::NoDetails => "The report does not say what failed.",
        Gap::UnnamedFailures => "The report counts more failed tests than it names.",
        Gap::FirstFailureOnly => "Buildbot's comment may show only the first failure.",
        Gap::MayHideBuildErrors => {
            "A list of failed tests can hide a build error, and the log was not checked."
        }
        Gap::LogUnavailable => "The full log could not be read yet.",
        Gap::LogGone => "The full log is not available, so it was not checked.",
        Gap::FilesIncomplete => "The changed files are not fully known.",
        Gap::FilesUnavailable => "The changed files could not be read yet.",
        Gap::JobsUnavailable => "The commit's other jobs could not be read yet.",
        Gap::JobsRunning => "Other jobs are still running.",
        Gap::ChecksForbidden => {
            "Other CI systems were not checked: Alibi may not read checks and statuses here."
        }
        Gap::OtherWorkflowsFailed => "Other workflows failed too, which Alibi does not judge here.",
        Gap::MainUnread => {
            "Its runs on the base branch could not be read, so it may fail there too."
        }
        Gap::UnknownPlace => "It is not known which files can affect what failed.",
    }
}
