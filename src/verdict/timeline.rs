//! The moments that evidence is dated against.

use jiff::{SignedDuration, Timestamp};

use super::Facts;
use crate::report::Source;

/// How long a sighting or a silent issue says something about today's tree.
pub const MEMORY: SignedDuration = days(90);
/// How long after a report new evidence still speaks of the tree that it tested.
pub const HINDSIGHT: SignedDuration = days(7);
/// How long a break on main lasts at most.
pub const BREAK: SignedDuration = days(3);
/// How long an issue is news.
pub const FRESH: SignedDuration = days(14);

const fn days(days: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * days)
}

#[derive(Clone, Copy)]
pub struct Timeline {
    pub at: Option<Timestamp>,
    pub base: Option<Timestamp>,
    merge: Merge,
}

#[derive(Clone, Copy)]
enum Merge {
    Not,
    At(Timestamp),
    Undated,
}

impl Timeline {
    pub fn of(source: &Source, facts: &Facts) -> Self {
        let pull = &facts.pull_request;
        let own = facts.history.iter().filter(|seen| pull.number.is_some() && seen.pull_request.number == pull.number);
        let built = own.filter(|seen| seen.report.source.after_merge()).map(|seen| seen.at);
        // Buildbot builds only what was merged, so any report of its own dates the merge.
        let built: Vec<_> = built.chain(source.after_merge().then_some(facts.at)).collect();
        let merge = match pull.merged_at.or(built.iter().flatten().min().copied()) {
            Some(at) => Merge::At(at),
            None if built.is_empty() => Merge::Not,
            None => Merge::Undated,
        };
        Self { at: facts.at, base: pull.base_at.or(facts.at), merge }
    }

    /// Whether main is known not to have held the change at that moment.
    pub fn before_merge(&self, moment: Option<Timestamp>) -> bool {
        match self.merge {
            Merge::Not => true,
            Merge::At(merged) => moment.is_some_and(|moment| moment < merged),
            Merge::Undated => false,
        }
    }

    /// How long before the report a moment was. Negative if it came after.
    pub fn age(&self, moment: Option<Timestamp>) -> Option<SignedDuration> {
        Some(self.at?.duration_since(moment?))
    }

    /// Whether a moment is known to lie within `span` of the report, on either side.
    pub fn is_within(&self, span: SignedDuration, moment: Option<Timestamp>) -> bool {
        self.age(moment).is_some_and(|age| age.abs() <= span)
    }

    pub fn is_after_report(&self, moment: Option<Timestamp>) -> bool {
        self.age(moment).is_some_and(|age| age.is_negative())
    }

    pub fn is_since_report(&self, moment: Option<Timestamp>) -> bool {
        self.age(moment).is_some_and(|age| !age.is_positive())
    }

    pub fn is_past_hindsight(&self, moment: Option<Timestamp>) -> bool {
        self.age(moment).is_some_and(|age| age < -HINDSIGHT)
    }

    pub fn is_forgotten(&self, moment: Option<Timestamp>) -> bool {
        self.age(moment).is_some_and(|age| age > MEMORY)
    }
}
