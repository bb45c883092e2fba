//! Tells a wrong webhook secret from a stranger's forgeries, and records it for the operator.
//!
//! Anyone can send a bad signature. So deliveries are counted in memory, and written to the
//! database only now and then.

use std::sync::{Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};

use crate::bot::Sources;
use crate::clock::minutes;
use crate::store::Part;

/// A secret that has worked is in doubt after this many bad signatures in a row, and this long
/// without a good one.
const REFUSALS: u32 = 3;
const SILENCE: SignedDuration = minutes(10);
/// How often an unchanged state is written again, in case another replica has overwritten it.
const REPEAT: SignedDuration = minutes(1);

#[derive(Default)]
pub struct Signatures(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    accepted_at: Option<Timestamp>,
    refused_in_a_row: u32,
    /// Whether the last write said that signatures are good, and when it was.
    recorded: Option<(bool, Timestamp)>,
}

impl Signatures {
    pub async fn note(&self, sources: &Sources, is_good: bool) {
        let now = sources.clock.now();
        if self.0.lock().unwrap_or_else(PoisonError::into_inner).is_news(is_good, now) {
            let cause = (!is_good).then(|| "No good signature has come lately.".to_owned());
            sources.store.note_fault(Part::Signatures, cause).await;
        }
    }
}

impl Seen {
    fn is_news(&mut self, is_good: bool, now: Timestamp) -> bool {
        if is_good {
            (self.accepted_at, self.refused_in_a_row) = (Some(now), 0);
        } else {
            self.refused_in_a_row = self.refused_in_a_row.saturating_add(1);
        }
        let secret_works = self
            .accepted_at
            .is_some_and(|at| self.refused_in_a_row < REFUSALS || now < at + SILENCE);
        let is_forgery = !is_good && secret_works;
        let is_known = self
            .recorded
            .is_some_and(|(was, at)| was == is_good && (at..at + REPEAT).contains(&now));
        if is_forgery || is_known {
            return false;
        }
        self.recorded = Some((is_good, now));
        true
    }
}
