//! The change fails the same way more than once: on several builders, or again on a re-run.

use std::collections::BTreeSet;

use super::{flaky_main, green_base, witnesses};
use crate::incident::Hit;
use crate::model::{Run, Source};
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::independence::Relation;
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let ours = subject.run();
    let is_own = |hit: &&Hit| {
        hit.run.is_on_main() == ours.is_on_main()
            && subject.independence.of(hit.run) == Relation::Own
    };
    let is_of_the_same_tree = |hit: &&Hit| {
        let tested = subject.index.history.pulls.get(&hit.run.id);
        let has_same_head = match hit.run.head().zip(ours.head()) {
            Some((theirs, ours)) => theirs == ours,
            None => {
                hit.run.is_on_main()
                    || tested.is_some_and(|it| it.pull.pushed_since == subject.pull().pushed_since)
            }
        };
        hit.likeness().is_some() && has_same_head && !subject.index.passed_on_same_tree(hit)
    };
    let own: Vec<_> =
        subject.hits.iter().filter(is_own).filter(is_of_the_same_tree).map(|hit| hit.run).collect();

    let distinct = own.iter().filter(|run| !own.iter().any(|job| may_be_report_of(run, job)));
    let mut builders: BTreeSet<_> = distinct.map(|run| run.source.builder()).collect();
    // After the merge, the other builders that turned red with it count too, with or without a comment.
    if let Some((episode, _)) = subject.streak() {
        let holds_it = |range: Vec<_>| {
            range.into_iter().any(|commit| subject.independence.is_our_commit(commit))
        };
        let has_passed_since = episode.streaks.iter().all(|streak| streak.went_away_by_itself());
        if has_passed_since || flaky_main::explains_its_episode(subject) {
            builders.clear();
        } else if episode.range().is_some_and(holds_it) {
            let turned_red =
                episode.streaks.iter().filter(|streak| streak.good_until(subject.index).is_some());
            builders.extend(turned_red.map(|streak| streak.builder.clone()));
        }
    }
    let attempts = own.iter().filter(|run| run.source == ours.source).filter_map(|run| run.job);
    let failed_again =
        !ours.is_on_main() && attempts.map(|job| job.id).collect::<BTreeSet<_>>().len() > 1;

    let on_several = (builders.len() > 1)
        .then(|| Evidence::OnlyHere { builders: builders.into_iter().collect() });
    let evidence = on_several.into_iter().chain(failed_again.then_some(Evidence::FailedOnRerun));
    evidence.map(|evidence| Finding::against_it(strength(subject), evidence)).collect()
}

/// A job that the profile does not know as premerge has another name than its report, and is still the same run.
fn may_be_report_of(report: &Run, job: &Run) -> bool {
    let is_report = matches!(report.source, Source::Premerge { .. }) && report.reported.is_some();
    let is_tied_to_another_job = report.job.is_some() && report.job != job.job;
    is_report && matches!(job.source, Source::Job { .. }) && !is_tied_to_another_job
}

/// If others have it too just now, their common base may be broken.
fn strength(subject: &Subject) -> Strength {
    let is_in_queue = |hit: &&Hit| hit.likeness().is_some() && hit.run.queued_on.is_some();
    let queued = subject.hits.iter().filter(is_in_queue);
    let on_our_base =
        queued.filter(|hit| hit.run.queued_on.as_deref() == subject.run().main_commit());
    if BTreeSet::from_iter(on_our_base.map(|hit| hit.run.pull)).len() > 1 {
        return Strength::Nothing;
    }
    let may_be_the_base =
        witnesses::others_have_it_too(subject) && green_base::green_run(subject).is_none();
    if may_be_the_base { Strength::Weak } else { Strength::Fair }
}
