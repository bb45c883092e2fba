//! The occurrences that have one cause: grouping them, classifying them, and finding the issue that
//! tracks them.
//!
//! An incident is a pure function of the runs, so it does not depend on the order in which they
//! arrived. Nothing here does I/O, reads a clock or judges a pull request.

mod chance;
pub mod comments;
mod culprit;
mod episode;
mod group;
mod index;
pub mod keys;
pub mod likeness;
mod outage;
pub mod pin;
mod streak;
pub mod summary;
pub mod tracker;

use std::fmt;

pub use chance::{Background, Odds};
pub use episode::{Episode, is_same_commit};
pub use group::incidents;
pub use index::{Hit, Index};
pub use likeness::Likeness;
pub use outage::{known_trouble, trees};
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
    /// It stays red from some commit on, or from some change outside the repository.
    Break,
}

/// An incident, as far as one failure shows it. A break of twelve tests is twelve of these with one
/// id.
pub struct Incident<'a> {
    pub id: IncidentId,
    pub kind: IncidentKind,
    /// Its times on main. A break has one, or none if main has not run since it began.
    pub episodes: Vec<Episode<'a>>,
    /// Its occurrences before a merge.
    pub on_pulls: Vec<Hit<'a>>,
    /// What began a break, if that is proved.
    pub cause: Option<Cause<'a>>,
}

#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Commit(&'a Commit),
    /// Nobody's commit: a new release of a dependency, for instance.
    Outside,
}

impl<'a> Incident<'a> {
    fn new(id: IncidentId, kind: IncidentKind) -> Self {
        Self { id, kind, episodes: Vec::new(), on_pulls: Vec::new(), cause: None }
    }

    pub fn culprit(&self) -> Option<&'a Commit> {
        if let Some(Cause::Commit(commit)) = self.cause { Some(commit) } else { None }
    }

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
