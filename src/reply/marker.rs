//! The hidden first line by which Alibi finds its own comments and issues again.

use std::fmt;

use crate::model::Run;
use crate::text::{head, re};

/// A pull request has one reply for each stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Premerge,
    Merged,
}

impl Stage {
    pub fn of(run: &Run) -> Self {
        if run.is_on_main() { Self::Merged } else { Self::Premerge }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Marker {
    Verdict(Stage),
    /// With a key for what was corrected.
    Correction(i64),
    /// Main is fixed. With a key for the commit that was waiting for that.
    MainFixed(i64),
    /// The change may have brought a flake. With a key for the commit.
    NewFlake(i64),
    /// On an issue: what it matches.
    Matches,
    /// On an issue: its failure is back. With the second in which it was closed.
    CameBack(i64),
    /// On an issue: its failure has gone quiet.
    GoneQuiet,
    /// With the id of the comment that it answers.
    Answer(u64),
    /// An issue, with a key for its failure and the login that asked for it.
    Filed {
        key: i64,
        asker: String,
    },
}

impl Marker {
    /// The marker that opens a body. Anyone can type one, so check the author too.
    pub fn of(body: &str) -> Option<Self> {
        let found = re!(r"^<!-- alibi ([a-z]+) ([a-z0-9-]+)(?: ([A-Za-z0-9_\[\]-]*))? -->")
            .captures(body)?;
        match (&found[1], &found[2], found.get(3)) {
            ("verdict", "premerge", None) => Some(Self::Verdict(Stage::Premerge)),
            ("verdict", "merged", None) => Some(Self::Verdict(Stage::Merged)),
            ("correction", key, None) => key.parse().ok().map(Self::Correction),
            ("fixed", key, None) => key.parse().ok().map(Self::MainFixed),
            ("flake", key, None) => key.parse().ok().map(Self::NewFlake),
            ("issue", "matches", None) => Some(Self::Matches),
            ("issue", "quiet", None) => Some(Self::GoneQuiet),
            ("back", closed, None) => closed.parse().ok().map(Self::CameBack),
            ("answer", id, None) => id.parse().ok().map(Self::Answer),
            ("filed", key, Some(asker)) => {
                Some(Self::Filed { key: key.parse().ok()?, asker: asker.as_str().into() })
            }
            _ => None,
        }
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verdict(Stage::Premerge) => f.write_str("<!-- alibi verdict premerge -->"),
            Self::Verdict(Stage::Merged) => f.write_str("<!-- alibi verdict merged -->"),
            Self::Correction(key) => write!(f, "<!-- alibi correction {key} -->"),
            Self::MainFixed(key) => write!(f, "<!-- alibi fixed {key} -->"),
            Self::NewFlake(key) => write!(f, "<!-- alibi flake {key} -->"),
            Self::Matches => f.write_str("<!-- alibi issue matches -->"),
            Self::GoneQuiet => f.write_str("<!-- alibi issue quiet -->"),
            Self::CameBack(closed) => write!(f, "<!-- alibi back {closed} -->"),
            Self::Answer(id) => write!(f, "<!-- alibi answer {id} -->"),
            Self::Filed { key, asker } => {
                let login = re!(r"[^A-Za-z0-9_\[\]-]").replace_all(head(asker, 110), "");
                write!(f, "<!-- alibi filed {key} {login} -->")
            }
        }
    }
}
