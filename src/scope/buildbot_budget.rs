//! Keeps all replicas together within what a guest may ask of someone's Buildbot.

use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Duty, Scope, Sources};
use crate::buildbot::{self, Gate, Visit};
use crate::clock::minutes;
use crate::store::{Allowance, Part, Turn};

/// What watching may download in an hour. Live reports may go on to twice as much.
const BYTES_AN_HOUR: i64 = 512 << 20;
/// The requests for one check. Only the failed builds themselves may take more.
const REQUESTS_FOR_A_CHECK: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// A reply waits for it, so it goes first.
    Live,
    Background,
}

struct Budget<'a> {
    sources: &'a Sources,
    urgency: Urgency,
}

impl<'a> Scope<'a> {
    /// `None` if no Buildbot is configured.
    pub fn buildbot(&self, urgency: Urgency) -> Option<Visit<'a>> {
        self.sources.visit(urgency)
    }
}

impl Sources {
    /// What a check may still ask.
    pub fn buildbot_requests_left(&self) -> usize {
        REQUESTS_FOR_A_CHECK.saturating_sub(self.buildbot_requests.load(Ordering::Relaxed))
    }

    pub fn visit(&self, urgency: Urgency) -> Option<Visit<'_>> {
        Some(Visit {
            buildbot: self.buildbot.as_ref()?,
            gate: Box::new(Budget { sources: self, urgency }),
        })
    }
}

impl Budget<'_> {
    async fn wait_for_a_turn(&self) -> Result<(), buildbot::Error> {
        let (Sources { store, clock, watch, .. }, is_live) =
            (self.sources, self.urgency == Urgency::Live);
        let is_limited = !is_live && self.sources.duty != Duty::Database;
        if is_limited && self.sources.buildbot_requests_left() == 0 {
            return Err(buildbot::Error::Unusable("the requests for one check are used up".into()));
        }
        self.sources.buildbot_requests.fetch_add(1, Ordering::Relaxed);
        let bytes_an_hour = if is_live { 2 * BYTES_AN_HOUR } else { BYTES_AN_HOUR };
        let allowance =
            Allowance { interval: watch.buildbot_interval, may_queue: is_live, bytes_an_hour };
        while !allowance.interval.is_zero() {
            let turn = store.take_buildbot_turn(&allowance).await;
            match turn.map_err(|error| buildbot::Error::Unusable(format!("{error:#}")))? {
                Turn::At(time) => {
                    clock.wait_until(time).await;
                    break;
                }
                Turn::NotBefore(time) if time > clock.now() + minutes(1) => {
                    return Err(buildbot::Error::NotBefore(time));
                }
                Turn::NotBefore(time) => clock.wait_until(time).await,
            }
        }
        Ok(())
    }

    async fn count(&self, bytes: usize) {
        if !self.sources.watch.buildbot_interval.is_zero()
            && let Err(error) = self.sources.store.count_buildbot_bytes(bytes).await
        {
            tracing::warn!(error = format!("{error:#}"), "cannot count what was read of Buildbot");
        }
    }
}

impl Gate for Budget<'_> {
    fn enter(&self) -> BoxFuture<'_, Result<(), buildbot::Error>> {
        self.wait_for_a_turn().boxed()
    }

    fn leave(&self, bytes: usize) -> BoxFuture<'_, ()> {
        self.count(bytes).boxed()
    }

    fn report(&self, fault: Option<String>) -> BoxFuture<'_, ()> {
        self.sources.store.note_fault(Part::Buildbot, fault).boxed()
    }
}
