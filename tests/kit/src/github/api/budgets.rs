//! Rate limits, counted for each caller on the shared clock.

use std::collections::{HashMap, VecDeque};

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use jiff::{SignedDuration, Timestamp};

use super::request::{Caller, Request};
use crate::wire::{self, Fault};
use crate::{hours, minutes};

const WRITE_LIMITS: [(usize, SignedDuration); 2] = [(80, minutes(1)), (500, hours(1))];

#[derive(Default)]
pub struct Budgets {
    pub enforced: bool,
    pub violations: usize,
    /// For a caller with a token, if not GitHub's 5,000.
    pub hourly_calls: Option<u64>,
    by_caller: HashMap<Caller, Budget>,
}

#[derive(Default)]
struct Budget {
    used: u64,
    resets_at: Timestamp,
    /// The newest first.
    writes: VecDeque<Timestamp>,
    pause: Option<Pause>,
}

#[derive(Clone, Copy)]
struct Pause {
    until: Timestamp,
    primary: bool,
    /// The second in which a fault began it. Calls of that second may have been on their way.
    sprung_at: Option<Timestamp>,
}

impl Budgets {
    fn hourly_calls(&self, caller: &Caller) -> u64 {
        if *caller == Caller::Anonymous { 60 } else { self.hourly_calls.unwrap_or(5000) }
    }

    /// Counts a request, or returns its refusal.
    pub fn charge(&mut self, request: &Request, fault: Option<Fault>) -> Option<Response> {
        let limit = self.hourly_calls(&request.caller);
        let (budget, now) =
            (self.by_caller.entry(request.caller.clone()).or_default(), request.now);
        if now >= budget.resets_at {
            (budget.used, budget.resets_at) = (0, now + hours(1));
        }
        budget.pause = budget.pause.filter(|pause| now < pause.until);
        if self.enforced && budget.pause.is_none() {
            budget.pause = budget.overdraft(request, limit);
        }
        self.violations +=
            usize::from(budget.pause.is_some_and(|pause| pause.sprung_at != Some(now)));
        budget.pause = match fault {
            Some(Fault::PrimaryLimit(span)) => {
                Some(Pause { until: now + span, primary: true, sprung_at: Some(now) })
            }
            Some(Fault::SecondaryLimit(span)) => {
                Some(Pause { until: now + span, primary: false, sprung_at: Some(now) })
            }
            _ => budget.pause,
        };
        match budget.pause {
            Some(Pause { primary: true, .. }) => Some(wire::error(403, "API rate limit exceeded")),
            Some(Pause { until, .. }) => {
                let wait = [(header::RETRY_AFTER, until.duration_since(now).as_secs().to_string())];
                Some(
                    (wait, wire::error(429, "You have exceeded a secondary rate limit."))
                        .into_response(),
                )
            }
            None => {
                budget.used += 1;
                if request.is_write() {
                    budget.writes.push_front(now);
                }
                None
            }
        }
    }

    /// An answer of 304 is free, but only to a caller with a token.
    pub fn refund(&mut self, request: &Request) {
        if request.caller != Caller::Anonymous {
            self.by_caller.entry(request.caller.clone()).and_modify(|budget| budget.used -= 1);
        }
    }

    /// Adds the headers that tell a charged request what is left. Unless limits are enforced, it
    /// never runs low.
    pub fn report(&self, request: &Request, headers: &mut HeaderMap) {
        let (budget, limit) =
            (&self.by_caller[&request.caller], self.hourly_calls(&request.caller));
        let (used, resets_at) = match budget.pause {
            Some(Pause { until, primary: true, .. }) => (limit, until),
            _ if self.enforced => (budget.used.min(limit), budget.resets_at),
            _ => (budget.used.min(limit / 10), budget.resets_at),
        };
        headers.insert("x-ratelimit-limit", limit.into());
        headers.insert("x-ratelimit-used", used.into());
        headers.insert("x-ratelimit-remaining", (limit - used).into());
        headers.insert("x-ratelimit-reset", resets_at.as_second().into());
        headers.insert("x-ratelimit-resource", header::HeaderValue::from_static("core"));
    }
}

impl Budget {
    /// The pause that this request earns by going over a limit.
    fn overdraft(&self, request: &Request, limit: u64) -> Option<Pause> {
        if self.used >= limit {
            return Some(Pause { until: self.resets_at, primary: true, sprung_at: None });
        }
        let free_at = WRITE_LIMITS
            .iter()
            .filter_map(|(count, span)| Some(*self.writes.get(count - 1)? + *span))
            .max()?;
        (request.is_write() && request.now < free_at).then_some(Pause {
            until: free_at,
            primary: false,
            sprung_at: None,
        })
    }
}
