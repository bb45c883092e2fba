//! Reads the fields that GitHub, or whoever wrote a commit, may give in an odd form.

use std::num::NonZeroU64;

use jiff::Timestamp;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

/// From 1970 to the year 3000, which leaves room for any sum that we do.
const PLAUSIBLE: std::ops::Range<Timestamp> =
    Timestamp::UNIX_EPOCH..Timestamp::constant(32_503_680_000, 0);

/// A time that is not plausible reads as unknown. Whoever writes a commit chooses its date.
pub fn maybe_time<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.and_then(|text| text.parse().ok()).filter(|time| PLAUSIBLE.contains(time)))
}

pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
    maybe_time(deserializer)?
        .ok_or_else(|| D::Error::custom("expected a time between 1970 and the year 3000"))
}

/// The store uses 0 for "none".
pub fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    NonZeroU64::deserialize(deserializer).map(NonZeroU64::get)
}

/// An object that we can do without reads as absent when it is incomplete.
pub fn if_whole<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Given<T> {
        Whole(T),
        Other(IgnoredAny),
    }
    Ok(if let Given::Whole(object) = Given::deserialize(deserializer)? {
        Some(object)
    } else {
        None
    })
}
