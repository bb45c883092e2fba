//! How often the failure comes with this change, against how often it comes on main without it.

use std::collections::BTreeSet;

use crate::incident::likeness::{
    Match, Nature, has_same_type, is_distinctive, is_raised_elsewhere, nature, says_why,
};
use crate::incident::summary::{Rate, RunRef};
use crate::incident::{
    self, Background, Cause, Episode, Hit, Incident, IncidentKind, Likeness, Odds, Streak,
};
use crate::model::Run;
use crate::model::windows::{IMPLAUSIBLE_CHANCE, LIKELY_CHANCE, PLAUSIBLE_CHANCE};
use crate::prose::systems::Systems;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::{Subject, builders_of};

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let by_type = incidents_by_type(subject);
    let incidents = by_type.as_deref().unwrap_or(&subject.incidents);
    let background = Background::of(incidents.iter().flat_map(Incident::streaks));
    let odds =
        background.odds(subject.index, subject.run().started_at, |run| subject.is_independent(run));
    let is_noisy = subject.index.is_noisy(&subject.builder_on_main());

    let mut findings = repeats(subject, odds);
    if !findings.is_empty() || nature(subject.failure()) == Nature::Deterministic {
        findings.extend(main_passed(subject));
    }
    findings.extend(flaky_on_main(subject, incidents, odds, is_noisy));
    findings
}

/// Where sibling jobs passed on the same tree, the type of a test's error is enough to know it by,
/// unless it was raised on another line.
fn incidents_by_type<'a>(subject: &Subject<'a>) -> Option<Vec<Incident<'a>>> {
    let differs_in_message = |hit: &Hit| {
        hit.found == Match::OtherSymptom
            && has_same_type(subject.failure(), hit.failure)
            && !is_raised_elsewhere(subject.failure(), hit.failure)
    };
    if !subject.passed_beside || !subject.hits.iter().any(differs_in_message) {
        return None;
    }
    let mut hits = subject.hits.to_vec();
    for hit in hits.iter_mut().filter(|hit| differs_in_message(hit)) {
        hit.found = Match::Same(Likeness::Name);
    }
    Some(incident::incidents(subject.index, &subject.site, &hits))
}

/// The other failures with this change, if chance does not explain them.
fn repeats(subject: &Subject, odds: Odds) -> Vec<Finding> {
    let ours = subject.run();
    let mut failed = subject.own_failures();
    let mut has_passed_with_it = subject.passed_beside;
    let mut evidence = Vec::new();
    if let Some((episode, streak)) = subject.streak() {
        let is_break = subject.incident().is_some_and(|it| it.kind == IncidentKind::Break);
        if !is_break && episode.streaks.iter().all(Streak::went_away_by_itself) {
            return Vec::new();
        }
        has_passed_with_it = episode.streaks.iter().all(|streak| streak.cure().is_some());
        if may_have_begun_it(subject, episode, streak) {
            // Other builders that turned red with it count too, with or without a comment.
            let turned_red =
                |it: &&Streak| it.has(ours.id) || it.good_until(subject.index).is_some();
            let streaks = episode.streaks.iter().filter(turned_red);
            failed.extend(streaks.flat_map(|streak| &streak.failed).map(|hit| hit.run));
            let next = streak.failed.get(1);
            evidence.extend(next.map(|hit| Evidence::StaysRed { run: RunRef::of(hit.run) }));
        }
    }
    // A comment and its job are two accounts of one attempt.
    let attempt = |run: &&Run| {
        let number = run.source.build().map(|build| build.number).or(run.job.map(|job| job.id));
        (run.source.builder(), number)
    };
    let attempts = BTreeSet::from_iter(failed.iter().map(attempt));
    let builders = builders_of(&failed);
    let own_jobs = failed.iter().filter(|run| run.source == ours.source).filter_map(|run| run.job);
    if !ours.is_on_main() && BTreeSet::from_iter(own_jobs.map(|job| job.id)).len() > 1 {
        evidence.push(Evidence::FailedOnRerun);
    }
    if builders.len() > 1 {
        evidence.insert(0, Evidence::FailsOnSeveralJobs { builders: Vec::from_iter(builders) });
    }

    // A flaky test can be broken for real, so what has never passed must be the more likely.
    let explained_from = if has_passed_with_it { PLAUSIBLE_CHANCE } else { LIKELY_CHANCE };
    let chance_of = if ours.is_on_main() { Odds::of_streaks } else { Odds::of_one_tree };
    let fact = match chance_of(odds, attempts.len()) {
        chance if chance < IMPLAUSIBLE_CHANCE => Fact::FailsThroughout,
        chance if chance < explained_from => Fact::FailsAgain,
        _ => return Vec::new(),
    };
    evidence.into_iter().map(|evidence| fact.shown_by(evidence)).collect()
}

/// After the merge: whether the builder turned red with this change, and no other cause is known.
fn may_have_begun_it(subject: &Subject, episode: &Episode, streak: &Streak) -> bool {
    let Some(incident) = subject.incident() else { return false };
    let is_ours = |commit| subject.independence.is_our_commit(commit);
    let is_in_range = episode.range().is_none_or(|range| range.into_iter().any(is_ours));
    // A sick machine stays red too.
    let may_be_machine =
        incident.kind != IncidentKind::Break && nature(subject.failure()) == Nature::MayBeMachine;
    match incident.cause {
        Some(Cause::Commit(culprit)) => is_ours(culprit),
        Some(Cause::Outside) => false,
        None => streak.first().id == subject.run().id && is_in_range && !may_be_machine,
    }
}

/// For what comes every time: main passed at the base, or has yet to show whether it does.
fn main_passed(subject: &Subject) -> Option<Finding> {
    if let Some(run) = subject.green_base() {
        return Some(Fact::GreenBase.shown_by(Evidence::PassesAtBase { run: RunRef::of(run) }));
    }
    let history = subject.index.history;
    let (base, steps) = (history.position(subject.run()), &subject.failure().steps);
    let runs = subject.index.runs_of(&subject.builder_on_main()).iter();
    let green = runs.filter(|run| run.got_through(steps) && history.position(run) <= base);
    let green = green.max_by_key(|run| history.position(run))?;
    let has_failed_since = subject.hits.iter().any(|hit| {
        hit.run.is_on_main()
            && history.position(hit.run) > history.position(green)
            && subject.is_independent(hit.run)
    });
    let evidence = Evidence::PassedBefore { run: RunRef::of(green) };
    (!has_failed_since).then(|| Fact::BaseNotBuilt.shown_by(evidence))
}

/// The times that main had it without this change, other than in a break.
fn flaky_on_main(
    subject: &Subject,
    incidents: &[Incident],
    odds: Odds,
    is_noisy: bool,
) -> Option<Finding> {
    let (ours, failure, builder) = (subject.run(), subject.failure(), subject.builder_on_main());
    let is_comparable = |hit: &Hit| match hit.likeness() {
        // Steps of one name do different things on different builders.
        _ if failure.test_path().is_none() => hit.run.source.builder() == builder,
        Some(Likeness::Name) if !has_same_type(failure, hit.failure) => {
            !Systems::of(&ours.source).conflict(Systems::of(&hit.run.source))
                && !is_distinctive(failure)
        }
        _ => true,
    };
    let speaks_for_it = |streak: &&Streak| {
        let first = streak.first();
        // What the merge queue ejected may have been the queued change's own failure.
        let has_landed = first.pull.is_none() || subject.index.history.commit_of(first).is_some();
        let may_be_chance =
            streak.went_away_by_itself() || nature(failure) == Nature::MayFlake && has_landed;
        first.is_watched()
            && may_be_chance
            && subject.is_independent(first)
            && is_comparable(&streak.failed[0])
    };
    let incident =
        incidents.iter().find(|it| it.kind <= IncidentKind::Flake && !it.episodes.is_empty());
    let episodes = &incident.filter(|_| nature(failure) != Nature::MayBeMachine)?.episodes;
    let unreverted = episodes.iter().filter(|episode| episode.revert().is_none());
    let times = Vec::from_iter(unreverted.filter_map(|it| it.streaks.iter().find(speaks_for_it)));

    let went_away_by_itself = times.iter().any(|streak| streak.went_away_by_itself());
    let likeness = times.iter().filter_map(|streak| streak.failed[0].likeness()).max()?;
    let is_same_error = likeness == Likeness::NameAndSymptom;
    let is_fresh = went_away_by_itself && says_why(failure) && odds.is_above_least_rate();
    let fact = if is_same_error && (times.len() > 1 || is_fresh) {
        Fact::KnownFlake
    } else if times.len() > 1 || went_away_by_itself || subject.passed_beside || is_noisy {
        Fact::SeenBefore
    } else {
        // One red run and a possible fix may as well have been a break.
        return None;
    };
    let first = times.iter().map(|streak| streak.first()).min_by_key(|run| run.ended_at)?;
    let streaks = episodes.iter().flat_map(|episode| &episode.streaks).filter(speaks_for_it);
    let failed = streaks.flat_map(|streak| &streak.failed).map(|hit| hit.run);
    let rate = Rate::on(subject.index, &builder, failed);
    let (first, times) = (RunRef::of(first), times.len());
    Some(fact.shown_by(Evidence::FlakyOnMain { first, times, rate, likeness }))
}
