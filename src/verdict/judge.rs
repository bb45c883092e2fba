//! Judges a whole alarm: each failure by the rules, and what could not be checked.

use std::collections::HashSet;
use std::sync::Arc;

use super::evidence::Evidence;
use super::facts::{AlarmFacts, Facts};
use super::finding::{Finding, Side};
use super::independence::{Independence, Relation};
use super::judgement::{AlarmVerdict, FailureVerdict, Gap};
use super::observe;
use super::recurring::{Recurrences, Recurring};
use super::rules::{Rule, Verdict};
use super::subject::Subject;
use crate::impact::{Change, Site};
use crate::incident::comments::with_comments;
use crate::incident::tracker::Trackers;
use crate::incident::{Hit, Index};
use crate::limits;
use crate::model::{
    Alarm, AlarmFailure, Failure, History, Issue, Kind, LogState, Role, RunResult, Source,
    TestedPull,
};
use crate::profile::Profile;

pub fn judge(facts: Facts, profile: &Profile) -> AlarmVerdict {
    judge_and(facts, profile, |_| {})
}

/// Also shows `visit` each failure, in the alarm's order.
pub(super) fn judge_and(
    facts: Facts,
    profile: &Profile,
    visit: impl FnMut(&Subject),
) -> AlarmVerdict {
    let Facts { own, tested, history, issues } = facts;
    judge_together(vec![own], tested, history, &issues, profile, visit).remove(0)
}

/// Judges alarms that fail alike on one commit, and works out their incidents once. Returns a
/// verdict for each.
pub fn judge_together(
    mut alarms: Vec<AlarmFacts>,
    tested: TestedPull,
    mut history: History,
    issues: &[Issue],
    profile: &Profile,
    mut visit: impl FnMut(&Subject),
) -> Vec<AlarmVerdict> {
    let tested = Arc::new(tested);
    for AlarmFacts { alarm, gaps, .. } in &mut alarms {
        gaps.extend((alarm.failures.len() > limits::FAILURES).then_some(Gap::Cut));
        alarm.failures.truncate(limits::FAILURES);
        if history.shows_a_rule(alarm) {
            alarm.run.role = Role::Rule;
        }
        history.insert(alarm, tested.clone());
    }
    history.add_reported_commits();

    let (change, issues) = (Change::new(&tested.pull, profile), with_comments(issues));
    let (index, trackers) = (Index::new(&history, profile), Trackers::new(&issues));
    let independence =
        Vec::from_iter(alarms.iter().map(|own| Independence::new(&own.alarm, &change, &history)));
    let mut shared = Shared {
        tested: &tested,
        change: &change,
        index: &index,
        trackers: &trackers,
        recurrences: Recurrences::default(),
    };
    let judge = |(own, independence)| judge_alarm(own, independence, &mut shared, &mut visit);
    alarms.iter().zip(&independence).map(judge).collect()
}

/// What the alarms that are judged together have in common.
struct Shared<'a> {
    tested: &'a TestedPull,
    change: &'a Change<'a>,
    index: &'a Index<'a>,
    trackers: &'a Trackers<'a>,
    recurrences: Recurrences<'a>,
}

fn judge_alarm<'a>(
    own: &'a AlarmFacts,
    independence: &'a Independence<'a>,
    shared: &mut Shared<'a>,
    mut visit: impl FnMut(&Subject),
) -> AlarmVerdict {
    let Shared { tested, change, index, trackers, .. } = *shared;
    let AlarmFacts { alarm, siblings, watching, .. } = own;
    let (profile, mut gaps) = (index.profile, own.gaps.clone());
    let mut failures = Vec::with_capacity(alarm.failures.len());
    for shown in &alarm.failures {
        let site = Site::new(profile, &alarm.run.source, &shown.failure);
        let Recurring { hits, incidents } = shared.recurrences.of(index, &alarm.run, &site);
        let was_earlier = |hit: &Hit| {
            hit.run.ended_at <= alarm.at && independence.of(hit.run) == Relation::Independent
        };
        let seen_lately = hits.iter().any(|hit| hit.likeness().is_some() && was_earlier(hit));
        let subject = Subject {
            alarm,
            id: shown.id,
            tested,
            change,
            index,
            independence,
            incidents,
            issues: trackers.candidates(&site, alarm.at, seen_lately),
            passed_beside: siblings.iter().any(|run| run.got_through(&shown.failure.steps)),
            site,
            hits,
        };
        visit(&subject);
        let ruling = rule_on(shown, &subject, gaps.contains(&Gap::MainUnread));
        let is_unplaced = subject.site.place.is_none()
            && shown.failure.kind != Kind::Step
            && profile.premerge().is_some();
        gaps.extend(
            (ruling.verdict == Verdict::Unclear && is_unplaced).then_some(Gap::UnknownPlace),
        );
        failures.push(ruling);
    }

    let worst = failures.iter().map(|ruling| ruling.verdict).max().unwrap_or(Verdict::Unclear);
    gaps.extend(gaps_of(alarm));
    gaps.extend(
        (worst == Verdict::Unclear && !change.is_complete()).then_some(Gap::FilesIncomplete),
    );
    gaps.sort();
    gaps.dedup();
    let is_withheld =
        worst == Verdict::Unrelated && gaps.iter().any(|gap| gap.withholds_unrelated());
    let builder_runs =
        if alarm.run.is_on_main() { index.runs_of(&alarm.run.source.builder()) } else { &[] };
    let mut later_runs = builder_runs.iter().skip_while(|run| run.id != alarm.run.id).skip(1);
    let failed_again = failures
        .iter()
        .flat_map(|it| &it.findings)
        .any(|it| it.evidence == Evidence::FailedOnRerun);
    AlarmVerdict {
        verdict: if is_withheld { Verdict::Unclear } else { worst },
        is_withheld,
        issues: if failures.is_empty() {
            outages(alarm, trackers, profile)
        } else {
            best_issues(&failures)
        },
        passed_on_rerun: tested.passed_on_rerun,
        has_run_again: tested.passed_on_rerun
            || failed_again
            || later_runs.any(|run| run.result != RunResult::Void),
        watching: *watching,
        was_merged: tested.pull.merged_at.is_some(),
        was_reverted: tested.pull.reverted_at.is_some(),
        failures,
        gaps,
        at: alarm.at,
        run: alarm.run.clone(),
    }
}

fn rule_on(shown: &AlarmFailure, subject: &Subject, is_main_unread: bool) -> FailureVerdict {
    let mut findings = observe::findings(subject);
    // A finding is large, and a pull request may have thousands of failures.
    findings.shrink_to_fit();
    let (rule, verdict) = Rule::decide(&findings, is_main_unread);
    let is_linked = |finding: &&Finding| !matches!(finding.evidence, Evidence::Claimed { .. });
    let issues = distinct(findings.iter().filter(is_linked).filter_map(Finding::issue));
    let winner = if verdict == Verdict::Unrelated { Side::For } else { Side::Against };
    findings.sort_by_key(|it| {
        (!rule.goes_by(it.fact), it.side() != Some(winner), it.side().is_none(), it.fact)
    });
    let mut open = subject.issues.iter().filter(|it| it.tracker.issue.is_open());
    FailureVerdict {
        id: shown.id,
        failure: shown.failure.clone(),
        verdict,
        rule: rule.name,
        // Only the default branch has pages.
        incident: subject.incident().filter(|_| subject.run().line.is_none()).map(|it| it.id),
        issues,
        tracker: open.find(|it| it.tracks(subject.alarm.at)).map(|it| it.tracker.issue.number),
        green_again: observe::recovery(subject, &findings),
        findings,
        from_log: shown.only_in_log,
        source: subject.site.test_file(),
        reproduce: subject.site.reproduce(),
    }
}

fn gaps_of(alarm: &Alarm) -> impl Iterator<Item = Gap> {
    let (run, reported) = (&alarm.run, alarm.run.reported.unwrap_or_default());
    let lists_tests =
        !run.log.was_read() && alarm.failures.iter().any(|shown| shown.failure.kind == Kind::Test);
    let only_in_log = alarm.failures.iter().filter(|shown| shown.only_in_log).count();
    let gaps = [
        (Gap::Cut, reported.cut || run.log == LogState::Cut),
        (Gap::NoDetails, alarm.failures.is_empty()),
        (Gap::UnnamedFailures, reported.unnamed > only_in_log),
        (Gap::FirstFailureOnly, lists_tests && run.source.is_buildbot()),
        (Gap::MayHideBuildErrors, lists_tests && matches!(run.source, Source::Premerge { .. })),
        (Gap::LogUnavailable, run.log.is_awaited()),
        (Gap::LogGone, run.log == LogState::Gone),
    ];
    gaps.into_iter().filter(|(_, is_open)| *is_open).map(|(gap, _)| gap)
}

/// The issues about the builder or job itself, for a report that does not say what failed.
fn outages<'a>(alarm: &Alarm, trackers: &'a Trackers<'a>, profile: &Profile) -> Vec<u64> {
    let unnamed = Failure::default();
    let candidates =
        trackers.candidates(&Site::new(profile, &alarm.run.source, &unnamed), alarm.at, false);
    distinct(candidates.iter().filter(|it| it.is_worth_a_link).map(|it| it.tracker.issue.number))
}

/// Each failure's best issue, and then the others.
fn best_issues(failures: &[FailureVerdict]) -> Vec<u64> {
    let firsts = failures.iter().filter_map(|ruling| ruling.issues.first());
    distinct(firsts.chain(failures.iter().flat_map(|ruling| &ruling.issues)).copied())
}

fn distinct(numbers: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut known = HashSet::new();
    numbers.filter(|number| known.insert(*number)).collect()
}
