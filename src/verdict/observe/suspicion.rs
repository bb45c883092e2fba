//! Whether another pull request may have caused the failure that it was shown.

use crate::impact;
use crate::incident::{Episode, Hit, IncidentKind};
use crate::model::{Run, TestedPull};
use crate::verdict::subject::Subject;

/// Whether the code that failed is code that reviewers let in.
pub fn was_merged_as_tested(run: &Run, tested: &TestedPull) -> bool {
    run.is_on_main() || tested.pull.merged_at.is_some() && !tested.pull.pushed_since
}

pub fn is_at_fault<'a>(subject: &Subject<'a>, hit: &Hit<'a>) -> bool {
    let Some(tested) = subject.index.history.pulls.get(&hit.run.id) else { return false };
    if let Some(word) = subject.last_word_on(hit) {
        return word.related;
    }
    let went_with_a_push = tested.pull.pushed_since && !subject.index.passed_on_same_tree(hit);
    // It failed on main with that change: on several builders, or for long.
    let broke_main = || {
        subject.incidents.iter().any(|incident| {
            let is_lasting =
                |it: &&Episode| incident.kind == IncidentKind::Break || it.streaks.len() > 1;
            let ranges = incident.episodes.iter().filter(is_lasting).filter_map(Episode::range);
            let mut suspects = ranges.flatten().filter_map(|commit| commit.change.number);
            suspects.any(|number| Some(number) == hit.run.pull)
        })
    };
    let is_close = |change| {
        impact::touches(change, &subject.site).is_some()
            || impact::near(change, &subject.site).is_some()
    };
    tested.pull.reverted_at.is_some()
        || went_with_a_push
        || broke_main()
        || subject.index.change_in(hit.run).is_some_and(is_close)
}
