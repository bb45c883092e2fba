//! Sentences that several replies share, and one for each thing that could not be checked.

use super::Context;
use super::inert::code_up_to;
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
}

impl Terms {
    pub fn of(run: &RunRef) -> Self {
        Self::new(run.line.as_deref(), run.source.is_buildbot())
    }

    /// All alarms of a pull request are on one branch.
    pub fn of_first(alarms: &[AlarmVerdict]) -> Self {
        alarms.first().map_or(Self::new(None, false), |first| Self::of(&RunRef::of(&first.run)))
    }

    fn new(line: Option<&str>, is_buildbot: bool) -> Self {
        let line = line.map(|line| code_up_to(line, 100));
        let job = if is_buildbot { "builder" } else { "job" };
        let main = line.clone().unwrap_or_else(|| "main".into());
        Self { main, capital_main: line.unwrap_or_else(|| "Main".into()), job }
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

/// What is known of a break that no commit began.
pub fn outside_cause(incident: &Summary) -> Option<String> {
    let packages = match &incident.packages[..] {
        [] => String::new(),
        packages => format!(": {}", changed_packages(packages)),
    };
    incident.is_outside.then(|| format!("No commit began it{packages}."))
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

/// How a break or an outage ended.
pub fn recovery(fixed: &Fixed, source: &Source, context: &Context) -> String {
    let Terms { main, job, .. } = Terms::of(&fixed.green);
    let is_same_job = fixed.green.source.builder() == source.builder();
    let since = if is_same_job { format!("the {job}") } else { main };
    let green = context.run(&fixed.green, source);
    match &fixed.by {
        Some(by) => {
            let how = if fixed.is_revert { "Reverted" } else { "Fixed" };
            format!("{how} in {}; {since} has been green since {green}.", context.commit(by))
        }
        None => format!("That is over: {since} has been green since {green}."),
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
        Gap::MainUnread => "Its runs on main could not be read, so it may fail there too.",
        Gap::UnknownPlace => "It is not known which files can affect what failed.",
    }
}
