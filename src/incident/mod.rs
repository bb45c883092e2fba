//! The occurrences that have one cause: grouping them, classifying them, and finding the issue that tracks them.
//!
//! An incident is a pure function of the runs, so it does not depend on the order in which they arrived. Nothing here
//! does I/O, reads a clock or judges a pull request.

pub mod comments;
mod episode;
mod frequency;
mod group;
mod index;
pub mod keys;
pub mod likeness;
pub mod pin;
mod streak;
pub mod summary;
pub mod tracker;

use std::fmt;

pub use episode::{Episode, is_same_commit};
pub use frequency::Frequency;
pub use group::incidents;
pub use index::{Hit, Index};
pub use likeness::Likeness;
use serde::{Deserialize, Serialize};
pub use streak::{Cure, End, Streak, is_revert_of};

use crate::model::{Commit, RunId};
use crate::text::fingerprint;

/// Made from what the incident is, so rebuilding it from the runs gives the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct IncidentId(pub i64);

impl IncidentId {
    fn of(parts: &[&str]) -> Self {
        Self(fingerprint(parts) >> 15)
    }
}

impl fmt::Display for IncidentId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:012x}", self.0)
    }
}

impl From<IncidentId> for String {
    fn from(id: IncidentId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for IncidentId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        i64::from_str_radix(&text, 16).map(Self)
    }
}

/// Ordered by how much it hurts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IncidentKind {
    /// Seen too little to tell.
    Unknown,
    /// It fails and passes with no fix between.
    Flake,
    /// One builder fails on unlike changes with one error.
    Outage,
    /// It is red on every build from some commit on.
    Break,
}

/// An incident, as far as one failure shows it. A break of twelve tests is twelve of these with one id.
pub struct Incident<'a> {
    pub id: IncidentId,
    pub kind: IncidentKind,
    /// Its times on main. A break has one.
    pub episodes: Vec<Episode<'a>>,
    /// Its occurrences before a merge.
    pub on_pulls: Vec<Hit<'a>>,
    /// Only if that is proved.
    pub culprit: Option<&'a Commit>,
}

impl<'a> Incident<'a> {
    pub fn streaks(&self) -> impl Iterator<Item = &Streak<'a>> {
        self.episodes.iter().flat_map(|episode| &episode.streaks)
    }

    pub fn on_main(&self) -> impl Iterator<Item = &Hit<'a>> {
        self.streaks().flat_map(|streak| &streak.failed)
    }

    pub fn hits(&self) -> impl Iterator<Item = &Hit<'a>> {
        self.on_main().chain(&self.on_pulls)
    }

    pub fn has(&self, run: RunId) -> bool {
        self.hits().any(|hit| hit.run.id == run)
    }
}
