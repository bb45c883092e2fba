//! Other pull requests had the failure too. They are weak witnesses, since a failure is most often its author's own
//! and many authors make the same mistake.

use std::collections::BTreeSet;

use crate::impact;
use crate::incident::likeness::{Match, Nature, is_distinctive, nature, says_why};
use crate::incident::{Hit, IncidentKind, Likeness};
use crate::model::windows::{LONGEST_UNSEEN_BREAK, OUTAGE_GAP, SEVERAL_AUTHORS};
use crate::model::{Kind, Run, TestedPull};
use crate::prose::systems::Systems;
use crate::verdict::evidence::{Discount, Evidence};
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::independence::Relation;
use crate::verdict::subject::Subject;

/// How many witnesses a reply names.
const NAMED: usize = 3;

/// Another pull request's occurrence.
struct Other<'a> {
    hit: Hit<'a>,
    tested: &'a TestedPull,
}

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let (family, same): (Vec<_>, Vec<_>) =
        others(subject).partition(|other| other.hit.found == Match::Family);
    let innocent: Vec<_> = same.iter().filter(|other| is_innocent(subject, other)).collect();
    let found = seen_elsewhere(subject, &innocent).or_else(|| wandering_link(subject, &family));
    Vec::from_iter(found.or_else(|| discounted(subject, &same)))
}

/// Whether a pull request that may be innocent had the same failure at about the same time.
pub fn others_have_it_too<'a>(subject: &Subject<'a>) -> bool {
    let may_be_innocent =
        |other: &Other<'a>| matches!(discount(subject, other), None | Some(Discount::Alone));
    others(subject).any(|other| {
        other.hit.likeness().is_some()
            && is_recent(subject, other.hit.run)
            && may_be_innocent(&other)
    })
}

/// Whether the code that failed is code that reviewers let in.
pub fn was_merged_as_tested(run: &Run, tested: &TestedPull) -> bool {
    run.is_on_main() || tested.pull.merged_at.is_some() && !tested.pull.pushed_since
}

/// Whether the pull request that was shown this occurrence may have caused it.
pub fn is_at_fault<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> bool {
    let Some(tested) = subject.index.history.pulls.get(&hit.run.id) else { return false };
    if let Some(word) = subject.last_word_on(hit) {
        return word.related;
    }
    let went_with_a_push = tested.pull.pushed_since && !subject.index.passed_on_same_tree(hit);
    // It failed on main with that change: on several builders, or for long.
    let broke_main = subject.incidents.iter().any(|incident| {
        let is_lasting = |episode: &&crate::incident::Episode| {
            incident.kind == IncidentKind::Break || episode.streaks.len() > 1
        };
        let mut suspects = incident
            .episodes
            .iter()
            .filter(is_lasting)
            .filter_map(|episode| episode.range())
            .flatten();
        suspects
            .any(|commit| commit.change.number.is_some() && commit.change.number == hit.run.pull)
    });
    let is_blamed = || {
        let is_tied = |change| {
            impact::touches(change, &subject.site).is_some()
                || impact::near(change, &subject.site).is_some()
        };
        subject.index.change_in(hit.run).is_some_and(is_tied)
    };
    tested.pull.reverted_at.is_some() || went_with_a_push || broke_main || is_blamed()
}

fn others<'a>(subject: &Subject<'a>) -> impl Iterator<Item = Other<'a>> {
    subject.hits.iter().filter_map(|&hit| {
        let tested = subject.index.history.pulls.get(&hit.run.id)?;
        let is_worth_a_look = match subject.independence.of(hit.run) {
            Relation::Own | Relation::OutOfTime => false,
            Relation::Dependent(_) => true,
            Relation::Independent => is_comparable(subject, &hit),
        };
        is_worth_a_look.then_some(Other { hit, tested })
    })
}

/// Whether it passed unchanged, or a triager has cleared it.
fn is_proved<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> bool {
    subject.index.passed_on_same_tree(hit) || subject.cleared_by(hit).is_some()
}

/// Whether there is no more to go by than a failure on a pull request that nobody has let in.
fn is_alone<'a>(subject: &Subject<'a>, other: &Other<'a>) -> bool {
    !was_merged_as_tested(other.hit.run, other.tested) && !is_proved(subject, &other.hit)
}

fn is_innocent<'a>(subject: &Subject<'a>, other: &Other<'a>) -> bool {
    // Most are alone, and that is much quicker to see than the discounts that rank before it.
    !is_alone(subject, other) && discount(subject, other).is_none()
}

fn is_comparable(subject: &Subject, hit: &Hit) -> bool {
    let (ours, theirs) = (&subject.run().source, &hit.run.source);
    let is_of_the_machine =
        nature(subject.failure()) == Nature::MayBeMachine || subject.failure().kind == Kind::Step;
    match hit.found {
        Match::Family => Systems::of(ours) == Systems::of(theirs),
        _ if is_of_the_machine => subject.index.on_main(ours) == subject.index.on_main(theirs),
        Match::Same(Likeness::Name) => !Systems::of(ours).conflict(Systems::of(theirs)),
        _ => true,
    }
}

/// Why it does not count, if it does not.
fn discount<'a>(subject: &Subject<'a>, other: &Other<'a>) -> Option<Discount> {
    let (failure, hit, tested) = (subject.failure(), &other.hit, other.tested);
    if let Relation::Dependent(why) = subject.independence.of(hit.run) {
        return Some(why);
    }
    let is_proved = is_proved(subject, hit);
    // What fails every time, or on any test, has been fixed unless it was seen just now.
    let does_not_last =
        nature(failure) != Nature::MayFlake || hit.found == Match::Same(Likeness::Symptom);
    let is_over = hit.found != Match::Family && does_not_last && !is_recent(subject, hit.run);
    let is_of_another_incident = || {
        let theirs = subject
            .incident_of(hit.run)
            .filter(|it| matches!(it.kind, IncidentKind::Break | IncidentKind::Outage));
        theirs.is_some_and(|theirs| !theirs.has(subject.run().id)) || met_an_old_break(subject, hit)
    };
    let is_by_name_alone = hit.found == Match::Same(Likeness::Name) && is_distinctive(failure);
    let shares_no_error = hit.found == Match::Same(Likeness::Name) || !says_why(failure);
    let may_be_same_mistake = shares_no_error && subject.change.shares_an_area(&tested.pull.files);
    let is_step_without_error = failure.kind == Kind::Step && !says_why(failure);
    match hit.found {
        Match::OtherSymptom => Some(Discount::OtherSymptom),
        _ if is_at_fault(subject, hit) => Some(Discount::Suspect),
        _ if is_alone(subject, other) => Some(Discount::Alone),
        _ if is_of_another_incident() => Some(Discount::Weak),
        _ if is_over && (!is_proved || nature(failure) == Nature::MayBeMachine) => {
            Some(Discount::Weak)
        }
        _ if !is_proved && (is_by_name_alone || may_be_same_mistake || is_step_without_error) => {
            Some(Discount::Weak)
        }
        _ => None,
    }
}

/// Whether it was tested just after a change that may have broken main this way, long before this pull request was.
fn met_an_old_break<'a>(subject: &Subject<'a>, victim: &Hit<'a>) -> bool {
    let base = subject.index.history.position(victim.run);
    let may_have_begun_it = |hit: &&Hit<'a>| {
        let lead = base.duration_since(subject.index.history.position(hit.run));
        hit.run.is_on_main()
            && hit.likeness().is_some()
            && !lead.is_negative()
            && lead <= LONGEST_UNSEEN_BREAK
    };
    let is_flake = subject
        .incident_of(victim.run)
        .is_some_and(|incident| incident.kind == IncidentKind::Flake);
    let mut suspects = subject.hits.iter().filter(may_have_begun_it);
    !is_flake && !is_recent(subject, victim.run) && suspects.any(|hit| is_at_fault(subject, hit))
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

fn seen_elsewhere<'a>(subject: &Subject<'a>, innocent: &[&Other<'a>]) -> Option<Finding> {
    let likeness = innocent.iter().filter_map(|other| other.hit.likeness()).max()?;
    // Whoever opens a pull request writes its log. A merge or a triager's word puts someone else behind it.
    let is_vouched_for = |other: &&&Other<'a>| {
        let is_earlier = other.hit.run.ended_at <= subject.alarm.at;
        let was_seen_by_others = was_merged_as_tested(other.hit.run, other.tested)
            || subject.cleared_by(&other.hit).is_some();
        is_earlier && was_seen_by_others && other.hit.likeness() == Some(Likeness::NameAndSymptom)
    };
    let vouched: Vec<_> = innocent.iter().filter(is_vouched_for).copied().collect();
    let is_proved = |other: &&Other<'a>| is_proved(subject, &other.hit);
    let is_certain =
        says_why(subject.failure()) && (authors(&vouched) > 1 || vouched.iter().any(is_proved));
    let strength = if is_certain { Strength::Strong } else { Strength::Fair };
    let is_of_a_flake = nature(subject.failure()) == Nature::MayFlake;
    Some(Finding::for_it(strength, evidence(subject, innocent, likeness)).of_a_flake(is_of_a_flake))
}

/// Many changes forget a library, and are then fixed. Only a link that failed and passed unchanged wanders.
fn wandering_link<'a>(subject: &Subject<'a>, family: &[Other<'a>]) -> Option<Finding> {
    let passed_unchanged = |other: &&Other<'a>| {
        is_innocent(subject, other)
            && (!other.hit.run.is_on_main() || subject.cleared_by(&other.hit).is_some())
    };
    let witnesses: Vec<_> = family.iter().filter(passed_unchanged).collect();
    if authors(&witnesses) < SEVERAL_AUTHORS {
        return None;
    }
    if !subject.diff_is_clear() {
        let witness = subject.witness(&witnesses[0].hit);
        return Some(Finding::for_it(
            Strength::Weak,
            Evidence::Discounted { witness, why: Discount::DiffNotClear },
        ));
    }
    let was_merged =
        witnesses.iter().any(|other| was_merged_as_tested(other.hit.run, other.tested));
    let strength = if was_merged { Strength::Strong } else { Strength::Fair };
    Some(
        Finding::for_it(strength, evidence(subject, &witnesses, Likeness::Family)).of_a_flake(true),
    )
}

/// The earliest of those that count most, so that the reply stays the same as more come in.
fn discounted<'a>(subject: &Subject<'a>, others: &[Other<'a>]) -> Option<Finding> {
    let mut discounted =
        others.iter().filter_map(|other| Some((other.hit, discount(subject, other)?)));
    let counts_a_little =
        discounted.clone().find(|(_, why)| matches!(why, Discount::Alone | Discount::Weak));
    let strength = if counts_a_little.is_some() { Strength::Weak } else { Strength::Nothing };
    let (hit, why) = counts_a_little.or_else(|| discounted.next())?;
    Some(Finding::for_it(strength, Evidence::Discounted { witness: subject.witness(&hit), why }))
}

/// One witness for each pull request, preferring those from before the alarm, which do not change.
fn evidence<'a>(subject: &Subject<'a>, others: &[&Other<'a>], likeness: Likeness) -> Evidence {
    let mut hits: Vec<_> = others.iter().map(|other| other.hit).collect();
    let age = |hit: &Hit| subject.alarm.at.duration_since(hit.run.ended_at);
    hits.sort_by_key(|hit| (age(hit).is_negative(), age(hit).abs()));
    let mut pulls = BTreeSet::new();
    hits.retain(|hit| pulls.insert(hit.run.pull));
    let earlier = hits.iter().filter(|hit| !age(hit).is_negative()).count();
    let witnesses: Vec<_> = hits.iter().take(NAMED).map(|hit| subject.witness(hit)).collect();
    Evidence::SeenElsewhere { pull_requests: earlier.max(witnesses.len()), witnesses, likeness }
}

fn authors(others: &[&Other]) -> usize {
    let logins = others.iter().map(|other| other.tested.pull.author.to_ascii_lowercase());
    logins.filter(|login| !login.is_empty()).collect::<BTreeSet<_>>().len()
}
