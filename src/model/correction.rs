//! A person's word on whether a pull request caused its failures.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Failure, Kind, OccurrenceId, Source, mask};
use crate::text::fingerprint;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub by: String,
    pub at: Option<Timestamp>,
    /// Whether they say that the pull request caused the failures.
    pub related: bool,
    /// They have triage rights. Without, `related: false` is only a claim.
    #[serde(default)]
    pub triager: bool,
    pub issue: Option<u64>,
    #[serde(default)]
    pub reason: String,
    pub comment_id: Option<u64>,
    /// The failures that stood when it was written, each by its [`subject`]. Absent: all.
    pub covers: Option<Vec<String>>,
    /// The same failures by their ids, which hold when a fuller log changes a subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub occurrences: Vec<OccurrenceId>,
    /// It is about these builders only. Empty: about any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builders: Vec<String>,
}

impl Correction {
    /// Whether it speaks of a failure that the pull request was shown at that time.
    pub fn applies_to(
        &self,
        id: OccurrenceId,
        failure: &Failure,
        source: &Source,
        shown_at: Timestamp,
    ) -> bool {
        let Some(covers) = &self.covers else { return true };
        let is_on_its_builder =
            self.builders.is_empty() || self.builders.contains(&source.builder());
        let stood_then = self.at.is_none_or(|written| shown_at <= written);
        let stood = stood_then && self.occurrences.contains(&id);
        // It follows a named failure into later runs of its commit, but not a bare step, which
        // could be anything.
        let recurs =
            (stood_then || failure.kind != Kind::Step) && covers.contains(&subject(failure));
        is_on_its_builder && (stood || recurs)
    }

    /// Anyone may own up to a failure. Only a triager may clear one.
    pub fn decides(&self) -> bool {
        self.related || self.triager
    }
}

/// The string that names a failure in a correction: the same for every run that fails this way.
pub fn subject(failure: &Failure) -> String {
    match &failure.symptom {
        Some(symptom) => format!("{}: {}", failure.label(), symptom.text),
        // Every kind of trouble fails the same step, so only its last words tell one from another.
        None if failure.kind == Kind::Step => {
            let last: Vec<_> = failure.output.lines().rev().take(5).collect();
            format!("{}: {:x}", failure.label(), fingerprint(&[&mask(&last.join("\n"))]))
        }
        None => failure.label(),
    }
}
