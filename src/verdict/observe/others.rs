//! Other pull requests had the failure too. They are weak witnesses: a failure is most often its
//! author's own, and many authors make the same mistake.

use std::collections::BTreeSet;

use super::suspicion::{is_at_fault, was_merged_as_tested};
use crate::impact;
use crate::incident::likeness::{Nature, is_distinctive, nature, says_why};
use crate::incident::{Cause, Hit, IncidentKind, Likeness};
use crate::model::windows::{LONGEST_UNSEEN_BREAK, OUTAGE_GAP, SEVERAL_AUTHORS};
use crate::model::{Kind, Run, TestedPull};
use crate::prose::systems::Systems;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

/// How many witnesses a reply names.
const NAMED: usize = 3;

/// Another pull request's occurrence.
#[derive(Clone, Copy)]
struct Other<'a> {
    hit: Hit<'a>,
    tested: &'a TestedPull,
}

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let others = subject.hits.iter().filter(|hit| is_comparable(subject, hit));
    let others = others.filter_map(|&hit| {
        let tested = subject.index.history.pulls.get(&hit.run.id)?;
        subject.is_independent(hit.run).then_some(Other { hit, tested })
    });
    let others = Vec::from_iter(others);
    let excuse = struck_by_one_release(subject, &others).or_else(|| innocent(subject, &others));
    let found = excuse.or_else(|| in_the_merge_queue(subject));
    Vec::from_iter(found.or_else(|| may_share_a_cause(subject, &others)))
}

fn is_comparable(subject: &Subject, hit: &Hit) -> bool {
    let (ours, theirs) = (&subject.run().source, &hit.run.source);
    let is_of_the_machine =
        nature(subject.failure()) == Nature::MayBeMachine || subject.failure().kind == Kind::Step;
    match hit.likeness() {
        None => false,
        _ if is_of_the_machine => subject.index.on_main(ours) == subject.index.on_main(theirs),
        Some(Likeness::Name) => !Systems::of(ours).conflict(Systems::of(theirs)),
        Some(_) => true,
    }
}

/// A package has changed, and unlike pull requests of several authors fail alike in it.
fn struck_by_one_release<'a>(subject: &Subject<'a>, others: &[Other<'a>]) -> Option<Finding> {
    let package = impact::unasked(subject.pull(), subject.failure()).next()?;
    subject.incident().filter(|it| matches!(it.cause, Some(Cause::Outside)))?;
    let has_it_too = |other: &Other| {
        let mut theirs = impact::unasked(&other.tested.pull, other.hit.failure);
        theirs.any(|it| it.name == package.name) && is_recent(subject, other.hit.run)
    };
    let victims = Vec::from_iter(others.iter().copied().filter(has_it_too));
    let evidence = seen_elsewhere(subject, &victims)?;
    (authors(&victims) + 1 >= SEVERAL_AUTHORS).then(|| Fact::BrokenBase.shown_by(evidence))
}

/// The very tree that failed passed on a re-run, was cleared by a triager, or was merged unchanged.
fn innocent<'a>(subject: &Subject<'a>, others: &[Other<'a>]) -> Option<Finding> {
    let witnesses = Vec::from_iter(others.iter().copied().filter(|it| is_witness(subject, it)));
    let is_proved = |other: &Other<'a>| is_proved(subject, &other.hit);
    // One old merged pull request may have broken the test unnoticed, and another met that break.
    let times = || witnesses.iter().map(|other| other.hit.run.ended_at);
    let keeps_coming = times().max()?.duration_since(times().min()?) > LONGEST_UNSEEN_BREAK;
    let is_still_there = witnesses.iter().any(|other| is_recent(subject, other.hit.run));
    if !keeps_coming && !is_still_there && !witnesses.iter().any(is_proved) {
        let witness = subject.witness(&witnesses.first()?.hit);
        return Some(Fact::OthersFailToo.shown_by(Evidence::AlsoFailed { witness }));
    }
    // Whoever opens a pull request writes its log. A merge or a triager puts someone else behind
    // it.
    let is_vouched_for = |other: &Other<'a>| {
        let was_seen_by_others = was_merged_as_tested(other.hit.run, other.tested)
            || subject.last_word_on(&other.hit).is_some();
        was_seen_by_others
            && other.hit.run.ended_at <= subject.alarm.at
            && other.hit.likeness() == Some(Likeness::NameAndSymptom)
    };
    let vouched = Vec::from_iter(witnesses.iter().copied().filter(is_vouched_for));
    let is_sure =
        says_why(subject.failure()) && (authors(&vouched) > 1 || vouched.iter().any(is_proved));
    let fact = match nature(subject.failure()) {
        _ if !is_sure => Fact::SeenBefore,
        Nature::MayFlake => Fact::KnownFlake,
        _ if vouched.iter().any(is_proved) => Fact::KnownFlake,
        _ => Fact::BrokenBase,
    };
    Some(fact.shown_by(seen_elsewhere(subject, &witnesses)?))
}

/// Whether it passed unchanged, or a triager has cleared it.
fn is_proved<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> bool {
    subject.index.passed_on_same_tree(hit)
        || subject.last_word_on(hit).is_some_and(|word| !word.related)
}

fn is_witness<'a>(subject: &Subject<'a>, other: &Other<'a>) -> bool {
    let (failure, hit) = (subject.failure(), &other.hit);
    let is_proved = is_proved(subject, hit);
    if !is_proved && !was_merged_as_tested(hit.run, other.tested) || is_at_fault(subject, hit) {
        return false;
    }
    let is_of_another_incident = subject
        .incident_of(hit.run)
        .is_some_and(|theirs| theirs.kind >= IncidentKind::Outage && !theirs.has(subject.run().id));
    // What fails every time, or on any test, has been fixed unless it was seen just now.
    let can_last = match nature(failure) {
        Nature::MayBeMachine => false,
        Nature::Deterministic => is_proved,
        Nature::MayFlake => is_proved || hit.likeness() != Some(Likeness::Symptom),
    };
    let is_by_name_alone = hit.likeness() == Some(Likeness::Name);
    let may_be_same_mistake = (is_by_name_alone || !says_why(failure))
        && (failure.kind == Kind::Step || subject.change.shares_an_area(&other.tested.pull.files));
    let is_loose = may_be_same_mistake || is_by_name_alone && is_distinctive(failure);
    !is_of_another_incident && (can_last || is_recent(subject, hit.run)) && (is_proved || !is_loose)
}

/// Another pull request that may be innocent had it. If that was just now, the base may be broken.
fn may_share_a_cause<'a>(subject: &Subject<'a>, others: &[Other<'a>]) -> Option<Finding> {
    let (recent, older): (Vec<&Other>, Vec<_>) =
        others.iter().partition(|other| is_recent(subject, other.hit.run));
    // The earliest, so that the reply stays the same as more come in.
    let other = recent.iter().chain(&older).find(|other| !is_at_fault(subject, &other.hit))?;
    let may_be_the_base = is_recent(subject, other.hit.run) && subject.green_base().is_none();
    let fact = if may_be_the_base { Fact::OthersFailToo } else { Fact::MayBeFlake };
    Some(fact.shown_by(Evidence::AlsoFailed { witness: subject.witness(&other.hit) }))
}

/// Where only the merge queue tests main, a broken base shows as several pull requests ejected
/// alike.
fn in_the_merge_queue(subject: &Subject) -> Option<Finding> {
    let is_ejection = |hit: &&Hit| {
        hit.run.queued_on.is_some()
            && is_comparable(subject, hit)
            && is_recent(subject, hit.run)
            && subject.is_independent(hit.run)
    };
    let mut ejected = subject.hits.iter().filter(is_ejection);
    let first = ejected.next()?;
    let evidence = Evidence::AlsoFailed { witness: subject.witness(first) };
    ejected
        .any(|hit| hit.run.pull != first.run.pull)
        .then(|| Fact::OthersFailToo.shown_by(evidence))
}

/// Whether it ran on much the same main, and the same machines, as this pull request did.
fn is_recent(subject: &Subject, run: &Run) -> bool {
    let history = subject.index.history;
    let in_time = subject.alarm.at.duration_since(run.ended_at).abs();
    let on_main = history.position(subject.run()).duration_since(history.position(run)).abs();
    match nature(subject.failure()) {
        Nature::MayBeMachine => in_time <= OUTAGE_GAP,
        _ => in_time.min(on_main) <= LONGEST_UNSEEN_BREAK,
    }
}

/// One witness for each pull request, preferring those from before the alarm, which do not change.
fn seen_elsewhere<'a>(subject: &Subject<'a>, others: &[Other<'a>]) -> Option<Evidence> {
    let mut hits = Vec::from_iter(others.iter().map(|other| other.hit));
    let likeness = hits.iter().filter_map(Hit::likeness).max()?;
    let age = |hit: &Hit| subject.alarm.at.duration_since(hit.run.ended_at);
    hits.sort_by_key(|hit| (age(hit).is_negative(), age(hit).abs()));
    let mut pulls = BTreeSet::new();
    hits.retain(|hit| pulls.insert(hit.run.pull));
    let earlier = hits.iter().filter(|hit| !age(hit).is_negative()).count();
    let witnesses = Vec::from_iter(hits.iter().take(NAMED).map(|hit| subject.witness(hit)));
    Some(Evidence::SeenElsewhere {
        pull_requests: earlier.max(witnesses.len()),
        witnesses,
        likeness,
    })
}

fn authors(others: &[Other]) -> usize {
    let logins = others.iter().map(|other| other.tested.pull.author.to_ascii_lowercase());
    logins.filter(|login| !login.is_empty()).collect::<BTreeSet<_>>().len()
}
