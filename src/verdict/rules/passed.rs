//! Before the merge, the very tree that failed has passed: on a re-run, or on main after it was merged unchanged.

use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::RunRef;
use crate::model::RunResult;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let on_rerun = subject.tested.passed_on_rerun.then_some(Evidence::PassedOnRerun);
    on_rerun
        .into_iter()
        .chain(on_main(subject))
        .map(|evidence| Finding::for_it(Strength::Fair, evidence))
        .collect()
}

/// The twin's build of this pull request's own commit passed, so no fix can have come between.
fn on_main(subject: &Subject) -> Option<Evidence> {
    let (ours, index) = (subject.run(), subject.index);
    let commit = subject
        .independence
        .commit
        .filter(|_| !ours.is_on_main() && !subject.pull().pushed_since)?;
    // A step that hung or died may do what main's does not, such as fetch the pull request.
    if nature(subject.failure()) == Nature::MayFlake && subject.failure().test_path().is_none() {
        return None;
    }
    let runs = index.runs_of(&index.on_main(&ours.source));
    let built = runs
        .iter()
        .find(|run| run.main_commit() == Some(&commit.sha) && run.result != RunResult::Void)?;
    built.got_through(&[]).then(|| Evidence::PassedOnMain { run: RunRef::of(built) })
}
