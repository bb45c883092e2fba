//! What began a break: a commit, something outside the repository, or nothing that can be proved.

use std::collections::HashSet;

use super::Cause;
use super::episode::Episode;
use super::index::Index;
use super::streak::Streak;
use crate::impact::{self, Site};
use crate::model::windows::RUNS_TO_PROVE;
use crate::model::{Commit, Run};

/// `comes_and_goes`: the failure is also a flake, so its first red run may have been chance.
pub fn cause_of<'a>(
    index: &Index<'a>,
    site: &Site,
    episode: &Episode<'a>,
    comes_and_goes: bool,
) -> Option<Cause<'a>> {
    let range = episode.range().unwrap_or_default();
    let firsts = || episode.streaks.iter().map(|streak| streak.failed[0].failure);
    let brings_a_package = |commit: &Commit| {
        let mut packages = firsts().flat_map(|failure| &failure.packages);
        packages.any(|package| impact::asks_for(&commit.change, package))
    };
    let has_changed_package = firsts().any(|failure| !failure.packages.is_empty());
    let is_unasked = has_changed_package && !range.iter().any(|commit| brings_a_package(commit));
    let needed_no_commit = episode.streaks.iter().any(Streak::began_on_same_tree)
        || episode.streaks.iter().all(Streak::ended_on_same_tree);
    if is_unasked || needed_no_commit {
        return Some(Cause::Outside);
    }
    if let Some((_, reverted)) = episode.revert() {
        return Some(Cause::Commit(reverted));
    }

    // Reach is a matter of the builder that failed, which need not be the one that is being judged.
    let source = &episode.streaks[0].first().source;
    let site = Site::new(index.profile, source, site.failure);
    let suspects = Vec::from_iter(range.into_iter().filter(|it| index.can_reach(it, &site)));
    let [only] = suspects[..] else { return None };
    let is_linked = index.profile.installs_nothing(source)
        || brings_a_package(only)
        || index.edits(only, &site);
    let is_proved = !comes_and_goes && separate_runs(index, episode) >= RUNS_TO_PROVE;
    (is_linked && is_proved).then_some(Cause::Commit(only))
}

/// The jobs of one workflow run count once. A builder that was not seen to turn red may have been
/// red for long, and does not count.
fn separate_runs(index: &Index, episode: &Episode) -> usize {
    let seen_to_begin = episode.streaks.iter().filter(|streak| streak.good_until(index).is_some());
    let runs = seen_to_begin.flat_map(|streak| &streak.failed).map(|hit| hit.run);
    let whole_run = |run: &Run| run.job.map(|job| job.workflow_run).ok_or(run.id);
    runs.map(whole_run).collect::<HashSet<_>>().len()
}
