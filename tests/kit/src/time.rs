//! When things happen in the stand-ins.

pub use alibi::internals::{days, hours, minutes, seconds};
use jiff::{SignedDuration, Timestamp};

use crate::{Clock, Shared};

/// Dates what people and CI do. On a manual clock each of their acts takes one second, so that no
/// two tie.
#[derive(Clone)]
pub struct Time {
    clock: Clock,
    manual: bool,
    scope: Shared<Scope>,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    backdated: Option<Timestamp>,
    frozen: bool,
}

impl Time {
    /// A clock that moves only when told to. It starts on the day of the newest real example.
    pub fn manual() -> Self {
        let start = "2026-04-14T12:00:00Z".parse().expect("a valid time");
        Self { clock: Clock::manual(start), manual: true, scope: Shared::default() }
    }

    pub fn system() -> Self {
        Self { clock: Clock::system(), manual: false, scope: Shared::default() }
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The clock's time, in whole seconds as GitHub gives it.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_second(self.clock.now().as_second()).expect("a time in range")
    }

    /// Dates `acts` from `time` on, and leaves the clock alone.
    pub fn at<T>(&self, time: Timestamp, acts: impl FnOnce() -> T) -> T {
        let outer = self.scope.lock().backdated.replace(time - seconds(1));
        let result = acts();
        self.scope.lock().backdated = outer;
        result
    }

    /// Dates `acts` that long before the present, or before the enclosing [`Time::at`].
    pub fn ago<T>(&self, span: SignedDuration, acts: impl FnOnce() -> T) -> T {
        let present = self.scope.lock().backdated.unwrap_or_else(|| self.now());
        self.at(present - span, acts)
    }

    /// Lets all of `acts` happen in the same second.
    pub fn at_once<T>(&self, acts: impl FnOnce() -> T) -> T {
        let outer = std::mem::replace(&mut self.scope.lock().frozen, true);
        let result = acts();
        self.scope.lock().frozen = outer;
        result
    }

    /// The time of the next act.
    pub(crate) fn tick(&self) -> Timestamp {
        let mut scope = self.scope.lock();
        let step = seconds(if scope.frozen { 0 } else { 1 });
        if let Some(time) = &mut scope.backdated {
            *time += step;
            return *time;
        }
        if self.manual {
            self.clock.advance(step);
        }
        self.now()
    }
}
