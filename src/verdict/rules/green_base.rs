//! Main was green without this change, so the base is not to blame, or is not known to be.

use crate::incident::Hit;
use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::RunRef;
use crate::model::Run;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::independence::Relation;
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    // A green run says nothing of a failure that comes and goes, until that repeats.
    let strength = if nature(subject.failure()) == Nature::Deterministic {
        Strength::Weak
    } else {
        Strength::Nothing
    };
    let finding =
        |run| Finding::against_it(strength, Evidence::PassesAtBase { run: RunRef::of(run) });
    let not_yet_explained = |run| {
        Finding::against_it(Strength::Nothing, Evidence::PassedBefore { run: RunRef::of(run) })
    };
    let earlier = || last_green_run(subject).filter(|_| comes_every_time(subject));
    green_run(subject).map(finding).into_iter().chain(earlier().map(not_yet_explained)).collect()
}

/// It is an error in the code, or the pull request has had it more than once.
fn comes_every_time(subject: &Subject) -> bool {
    let is_own =
        |hit: &&Hit| hit.likeness().is_some() && subject.independence.of(hit.run) == Relation::Own;
    nature(subject.failure()) == Nature::Deterministic
        || subject.hits.iter().filter(is_own).count() > 1
}

/// Main's last green run without this change, unless another run of main without it has had the failure since.
fn last_green_run<'a>(subject: &Subject<'a>) -> Option<&'a Run> {
    let (ours, history) = (subject.run(), subject.index.history);
    let runs = subject.index.runs_of(&subject.index.on_main(&ours.source)).iter().copied();
    let green =
        runs.filter(|run| run.got_through(&[]) && history.position(run) <= history.position(ours));
    let green = green.max_by_key(|run| history.position(run))?;
    let mut on_main =
        subject.hits.iter().filter(|hit| hit.run.is_on_main() && subject.is_independent(hit.run));
    let has_failed_since = on_main.any(|hit| history.position(hit.run) > history.position(green));
    (!has_failed_since).then_some(green)
}

/// The run of the base itself, or else the next one, if the one before it passed too and none between had the failure.
pub fn green_run<'a>(subject: &Subject<'a>) -> Option<&'a Run> {
    let (ours, history) = (subject.run(), subject.index.history);
    let base = history.commit_of(ours).filter(|_| !ours.is_on_main())?.at;
    let runs = subject.index.runs_of(&subject.index.on_main(&ours.source));
    let placed = runs
        .iter()
        .filter(|run| run.got_through(&[]))
        .filter_map(|&run| Some((history.commit_of(run)?.at, run)));
    let before = placed.clone().map(|(at, _)| at).filter(|at| *at <= base).max()?;
    let (after, run) = placed.filter(|(at, _)| *at >= base).min_by_key(|(at, _)| *at)?;
    let mut on_main = subject.hits.iter().filter(|hit| hit.run.is_on_main());
    let failed_between = on_main.any(|hit| (before..=after).contains(&history.position(hit.run)));
    (!failed_between).then_some(run)
}
