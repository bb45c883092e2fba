//! What the headers of an answer say about rate limits.

use http::HeaderMap;
use jiff::Timestamp;

/// What is left of the hourly allowance, as of the last answer.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub limit: u32,
    pub remaining: u32,
    pub reset: Timestamp,
}

impl Quota {
    /// Absent for a search, which has an allowance of its own.
    pub(super) fn of(headers: &HeaderMap) -> Option<Self> {
        let is_core = headers.get("x-ratelimit-resource").is_none_or(|resource| resource == "core");
        is_core.then_some(Self {
            limit: number(headers, "x-ratelimit-limit")?,
            remaining: number(headers, "x-ratelimit-remaining")?,
            reset: reset(headers)?,
        })
    }
}

pub(super) fn number(headers: &HeaderMap, name: &str) -> Option<u32> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

pub(super) fn reset(headers: &HeaderMap) -> Option<Timestamp> {
    Timestamp::from_second(number(headers, "x-ratelimit-reset")?.into()).ok()
}
