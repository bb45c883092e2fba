//! The clock that the stand-ins share with the App.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::Shared;

#[derive(Clone)]
pub struct Clock(Option<Arc<Shared<Timestamp>>>);

impl Clock {
    pub fn system() -> Self {
        Self(None)
    }

    pub fn manual(start: Timestamp) -> Self {
        Self(Some(Arc::new(Shared::new(start))))
    }

    pub fn now(&self) -> Timestamp {
        self.0.as_ref().map_or_else(Timestamp::now, |time| *time.lock())
    }

    pub fn advance(&self, by: SignedDuration) {
        if let Some(time) = &self.0 {
            *time.lock() += by;
        }
    }
}
