//! The time that verdicts, pauses and budgets go by. Tests move it by hand.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};

#[derive(Clone, Debug)]
pub struct Clock {
    /// Milliseconds since the epoch. Absent for the system's clock.
    manual: Option<Arc<AtomicI64>>,
}

impl Clock {
    pub fn system() -> Self {
        Self { manual: None }
    }

    #[cfg(feature = "internals")]
    pub fn manual(start: Timestamp) -> Self {
        Self { manual: Some(Arc::new(AtomicI64::new(start.as_millisecond()))) }
    }

    #[cfg(feature = "internals")]
    pub fn advance(&self, by: SignedDuration) {
        if let Some(manual) = &self.manual {
            manual.fetch_add(by.as_millis() as i64, Ordering::SeqCst);
        }
    }

    pub fn now(&self) -> Timestamp {
        self.manual
            .as_ref()
            .map_or_else(Timestamp::now, |manual| from_millis(manual.load(Ordering::SeqCst)))
    }

    /// A manual clock jumps there.
    pub(crate) async fn wait_until(&self, time: Timestamp) {
        match &self.manual {
            Some(manual) => drop(manual.fetch_max(time.as_millisecond(), Ordering::SeqCst)),
            None => {
                tokio::time::sleep(
                    time.duration_since(Timestamp::now()).try_into().unwrap_or_default(),
                )
                .await
            }
        }
    }
}

pub fn from_millis(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::MAX)
}

pub const fn seconds(count: i64) -> SignedDuration {
    SignedDuration::from_secs(count)
}

pub const fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

pub const fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}

pub const fn days(count: i64) -> SignedDuration {
    hours(24 * count)
}
