//! How long to wait: after a failure, after a rate limit, and between two looks at something that
//! may change.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};

use crate::clock::{days, hours, minutes, seconds};
use crate::store::Priority;

/// With the pause doubling from two seconds, a job is parked after about an hour.
pub const ATTEMPTS: u32 = 12;
/// How long the builder of a report is followed, and a look-up that failed is tried again.
pub const FOLLOW: SignedDuration = days(2);
const FIRST: SignedDuration = minutes(1);
const LONGEST: SignedDuration = minutes(16);
/// A limit this soon after a pause shows that the pause was too short.
const SOON: SignedDuration = minutes(2);

/// Not a failure: the work cannot go on before then.
#[derive(Debug, thiserror::Error)]
#[error("put off until {at}")]
pub struct Later {
    pub at: Timestamp,
    pub priority: Option<Priority>,
}

impl Later {
    pub fn at(at: Timestamp) -> anyhow::Error {
        Self { at, priority: None }.into()
    }
}

pub fn pause_after_failure(attempts: u32) -> SignedDuration {
    seconds(1 << attempts.min(ATTEMPTS))
}

/// When calls may go on, as GitHub asks.
pub fn pause_until(
    now: Timestamp,
    retry_after: Option<u32>,
    reset: Option<Timestamp>,
) -> Timestamp {
    let told = retry_after
        .map(|wait| seconds(wait.into()))
        .or(reset.map(|reset| reset.duration_since(now) + seconds(1)));
    now + told.unwrap_or(FIRST).clamp(seconds(1), hours(2))
}

/// When to look again, after a pause that grows with the time since `began`. `None` once that is
/// too long ago.
pub fn follow_up(began: Timestamp, now: Timestamp, longest: SignedDuration) -> Option<Timestamp> {
    let age = now.duration_since(began);
    (age < FOLLOW).then(|| now + (age / 2).clamp(minutes(2), longest).min(FOLLOW - age))
}

/// Where GitHub names no time, it asks for pauses that double. By installation: the last one's end
/// and length.
#[derive(Default)]
pub struct BackOff(Mutex<HashMap<Option<u64>, (Timestamp, SignedDuration)>>);

impl BackOff {
    /// When calls may go on. Jobs that meet the same limit share one pause.
    pub fn next(&self, installation: Option<u64>, now: Timestamp) -> Timestamp {
        let mut pauses = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (until, length) = pauses.entry(installation).or_default();
        let is_clock_set_back = *until > now + LONGEST;
        if now >= *until || is_clock_set_back {
            *length = if now < *until + SOON { (*length * 2).min(LONGEST) } else { FIRST };
            *until = now + *length;
        }
        *until
    }
}
