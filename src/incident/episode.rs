//! One time that a failure was on main, on all the builders that had it.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::index::{Hit, Index};
use super::streak::{Cure, End, Streak};
use crate::model::windows::{LONGEST_UNSEEN_BREAK, OUTAGE_GAP};
use crate::model::{Commit, RunId};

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

    pub fn coverage(&self, index: &Index) -> Coverage {
        let span = |streak: &Streak| {
            let began = streak
                .good_until(index)
                .unwrap_or_else(|| index.history.position(streak.first()) - OUTAGE_GAP);
            let last_failed = index.history.position(streak.last());
            let is_end_unseen = matches!(streak.end, End::Open | End::Implied { .. });
            let reverts =
                streak.range.iter().flatten().filter_map(|suspect| suspect.change.reverted_at);
            let reverts = reverts.filter(|reverted| is_end_unseen && *reverted > last_failed);
            let ended = reverts
                .chain(streak.good_from(index))
                .fold(last_failed + LONGEST_UNSEEN_BREAK, Timestamp::min);
            (streak.builder.clone(), (began, ended))
        };
        Coverage(self.streaks.iter().map(span).collect())
    }
}

/// By builder, the places on main between which an episode lasted, as far as the runs show.
pub struct Coverage(BTreeMap<String, (Timestamp, Timestamp)>);

impl Coverage {
    /// Whether a tree at that place on main would have had the failure on this builder.
    pub fn includes(&self, position: Timestamp, builder: &str) -> bool {
        let includes =
            |&(began, ended): &(Timestamp, Timestamp)| began < position && position < ended;
        match self.0.get(builder) {
            Some(own) => includes(own),
            // A slow builder's range is wide, so each of the others must agree.
            None => self.0.values().all(includes),
        }
    }
}

/// A commit may be known both by its hash and, from a comment, by its pull request.
pub fn is_same_commit(one: &Commit, other: &Commit) -> bool {
    one.sha == other.sha || one.change.number.is_some() && one.change.number == other.change.number
}
