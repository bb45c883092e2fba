//! One time that a failure was on main, on all the builders that had it.

use super::index::{Hit, Index};
use super::streak::{Cure, Streak};
use crate::model::{Commit, Run, RunId};

/// Streaks on different builders that one commit could have started.
pub struct Episode<'a> {
    /// Never empty. The one that begins earliest on main comes first.
    pub streaks: Vec<Streak<'a>>,
}

impl<'a> Episode<'a> {
    pub fn failed(&self) -> impl Iterator<Item = &Hit<'a>> {
        self.streaks.iter().flat_map(|streak| &streak.failed)
    }

    pub fn has(&self, run: RunId) -> bool {
        self.streaks.iter().any(|streak| streak.has(run))
    }

    /// The commits that lie in the range of every builder. `None` if no range is known.
    pub fn range(&self) -> Option<Vec<&'a Commit>> {
        let mut ranges = self.streaks.iter().filter_map(|streak| streak.range.as_ref());
        let mut common = ranges.next()?.clone();
        for range in ranges {
            common.retain(|commit| range.iter().any(|other| is_same_commit(commit, other)));
        }
        Some(common)
    }

    /// The revert that cured it, and the commit that this took out.
    pub fn revert(&self) -> Option<(&'a Commit, &'a Commit)> {
        let range = self.range()?;
        let (revert, of) = self.streaks.iter().find_map(|streak| match streak.cure()? {
            Cure::Revert { revert, of }
                if range.iter().any(|commit| is_same_commit(commit, of)) =>
            {
                Some((revert, of))
            }
            _ => None,
        })?;
        Some((revert, of))
    }

    /// Whether the failure was there for a run before a merge, with or without its change.
    pub fn covers(&self, index: &Index, run: &Run) -> bool {
        let builder = index.on_main(&run.source);
        match self.streaks.iter().find(|streak| streak.builder == builder) {
            Some(own) => own.covers(index, run),
            // A slow builder's range is wide, so each of the others must agree.
            None => self.streaks.iter().all(|streak| streak.covers(index, run)),
        }
    }
}

/// A commit may be known both by its hash and, from a comment, by its pull request.
pub fn is_same_commit(one: &Commit, other: &Commit) -> bool {
    one.sha == other.sha || one.change.number.is_some() && one.change.number == other.change.number
}
