//! Which further run could decide something: of the same tree, or of main.

use std::collections::BTreeMap;

use super::evidence::Evidence;
use super::finding::Fact;
use super::judgement::{AlarmVerdict, FailureVerdict, Gap, blocking, overall};
use super::rules::Verdict;
use crate::incident::likeness::{Nature, nature};
use crate::model::{JobLink, Role};

/// A red job of each workflow run that is worth repeating. GitHub repeats all red jobs of a run, so
/// each of them must have a chance to pass.
pub fn worth_repeating(alarms: &[AlarmVerdict]) -> Vec<JobLink> {
    let is_incomplete = |alarm: &AlarmVerdict| {
        alarm.run.log.is_awaited()
            || alarm.gaps.iter().any(|gap| {
                matches!(gap, Gap::JobsRunning | Gap::JobsUnavailable | Gap::FilesUnavailable)
            })
    };
    let needs_a_push = overall(alarms) == Some(Verdict::Related)
        || blocking(alarms).any(|it| it.has(Fact::BrokenBase) || it.shows_broken_base());
    if needs_a_push || alarms.iter().any(is_incomplete) {
        return Vec::new();
    }
    let mut runs = BTreeMap::new();
    for alarm in alarms {
        if let Some(job) = alarm.run.job {
            runs.entry(job.workflow_run).or_insert((job, true)).1 &=
                job.attempt == 1 && may_pass(alarm);
        }
    }
    runs.into_values().filter_map(|(job, may_pass)| may_pass.then_some(job)).collect()
}

fn may_pass(alarm: &AlarmVerdict) -> bool {
    let is_machine = |failure: &FailureVerdict| failure.has(Fact::Machine);
    let may_be_chance = |failure: &FailureVerdict| match failure.verdict {
        Verdict::Unclear => nature(&failure.failure) != Nature::Deterministic,
        _ => is_machine(failure) || is_known(failure),
    };
    let is_of_the_tree = match alarm.run.role {
        Role::Check => true,
        Role::Rule => !alarm.failures.is_empty() && alarm.failures.iter().all(is_machine),
        Role::Gate | Role::Ignored => false,
    };
    // The merge queue has moved on from a tree that it ejected.
    let is_repeatable = alarm.run.failed() && alarm.run.queued_on.is_none();
    is_of_the_tree && is_repeatable && alarm.failures.iter().all(may_be_chance)
}

fn is_known(failure: &FailureVerdict) -> bool {
    failure.has(Fact::KnownFlake) || failure.has(Fact::SeenBefore)
}

/// Whether a failure comes every time, and nothing shows yet whether it also does without the
/// change.
pub fn main_could_tell(alarm: &AlarmVerdict) -> bool {
    let is_open = |failure: &FailureVerdict| {
        let comes_every_time = nature(&failure.failure) == Nature::Deterministic
            || failure.has(Fact::FailsAgain)
            || failure.has(Fact::FailsThroughout);
        let is_decided = failure.verdict == Verdict::Unrelated
            || failure.has(Fact::Edits)
            || failure.has(Fact::SaidRelated);
        comes_every_time && !is_decided
    };
    alarm.run.role == Role::Check && alarm.failures.iter().any(is_open)
}

/// Of an alarm that passed on a re-run: a failure that nobody had seen, with the changed file near
/// it.
pub fn new_flake(alarm: &AlarmVerdict) -> Option<(&FailureVerdict, &str)> {
    let is_new = |failure: &&FailureVerdict| {
        let has_another_cause =
            [Fact::Machine, Fact::OthersFailToo].into_iter().any(|it| failure.has(it));
        let others_had_it =
            failure.findings.iter().any(|it| matches!(it.evidence, Evidence::AlsoFailed { .. }));
        !is_known(failure) && !has_another_cause && !others_had_it
    };
    let mut new = alarm.failures.iter().filter(is_new);
    new.find_map(|failure| {
        failure.findings.iter().find_map(|finding| match &finding.evidence {
            Evidence::Near { file, .. } => Some((failure, file.as_str())),
            _ => None,
        })
    })
}
