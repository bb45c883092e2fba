//! Reads main's runs around a pull request's base, for a verdict that has no database to rely on.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;

use super::SYSTEMS;
use crate::model::{Commit, Run, RunId, Tree};
use crate::scope::Scope;
use crate::store::Store;
use crate::{buildbot, github};

/// A job's history counts as seen once this many of its runs up to the base are, or all there are.
pub(super) const ENOUGH_RUNS: usize = 10;
const COMMITS_AT_ONCE: usize = 8;

/// Whose history to read.
pub struct Recent<'a> {
    /// The red runs that are being judged.
    pub runs: &'a [Run],
    /// A database. What it holds is not read again.
    pub local: Option<&'a Store>,
    /// Reading ends when the client has made this many calls to GitHub.
    pub last_call: u32,
}

impl Recent<'_> {
    pub(super) fn calls_left(&self, scope: &Scope<'_>) -> usize {
        self.last_call.saturating_sub(scope.client.calls_made()) as usize
    }

    /// Whether either store knows that the run passed, or what failed in it.
    pub(super) async fn is_known(&self, scope: &Scope<'_>, id: RunId) -> Result<bool> {
        for store in [scope.store()].into_iter().chain(self.local) {
            let run = store.run(id).await?.map(|stored| stored.run);
            if run.is_some_and(|run| !run.failed() || run.log.was_read()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Scope<'_> {
    /// Returns the runs whose history is now seen.
    pub async fn read_recent(&self, recent: &Recent<'_>) -> Result<BTreeSet<RunId>> {
        let mut seen = BTreeSet::new();
        for system in SYSTEMS {
            seen.extend(system.read_recent(self, recent).await?);
        }
        Ok(seen)
    }

    /// Reads the files of the commits around a failure's runs on main, which tell a flake from a
    /// break that was fixed. Short stretches come first, so that most can be read whole, and in
    /// each the suspects come before the possible fixes.
    pub async fn read_recent_files(&self, mut commits: Vec<Commit>, last_call: u32) -> Result<()> {
        commits.retain(|commit| commit.hash().is_some() && commit.change.files.is_empty());
        commits.sort_by_key(|commit| commit.at);
        let follows = |older: &Commit, newer: &Commit| newer.parent.as_ref() == Some(&older.sha);
        let mut stretches = Vec::from_iter(commits.chunk_by(follows));
        stretches.sort_by_key(|stretch| stretch.len());
        let calls = last_call.saturating_sub(self.client.calls_made()) as usize;
        let shas = stretches.into_iter().flatten().map(|commit| commit.sha.clone()).take(calls);
        let shas = Vec::from_iter(shas);
        let read = async {
            for some in shas.chunks(COMMITS_AT_ONCE) {
                self.read_files_of(some).await?;
            }
            Ok(())
        };
        unseen_on_trouble(read.await)
    }
}

/// About when a run's base was chosen, which is where to look for main's runs.
pub(super) fn base_time(run: &Run) -> Timestamp {
    if let Tree::Pull { base_at: Some(base_at), .. } = run.tree { base_at } else { run.started_at }
}

/// Trouble with a CI system leaves a history unseen, and is no error.
pub(super) fn unseen_on_trouble<T: Default>(result: Result<T>) -> Result<T> {
    match result {
        Err(error) if error.is::<github::Error>() || error.is::<buildbot::Error>() => {
            tracing::warn!(error = format!("{error:#}"), "cannot read main's runs");
            Ok(T::default())
        }
        other => other,
    }
}

/// The order in which to read a list that has the newest run first and the base's at `base`: from
/// the base outward, since the nearest runs say most. Of the later ones, only `later` are read.
pub(super) fn outward(length: usize, base: usize, later: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(base.saturating_sub(later)..length);
    order.sort_by_key(|&index| (index.abs_diff(base), index < base));
    order
}

#[cfg(test)]
mod tests {
    use super::outward;

    #[test]
    fn runs_are_read_from_the_base_outward() {
        assert_eq!(outward(8, 4, 2), [4, 5, 3, 6, 2, 7]);
        assert_eq!(outward(3, 0, 2), [0, 1, 2]);
        assert_eq!(outward(3, 3, 2), [2, 1]);
    }
}
