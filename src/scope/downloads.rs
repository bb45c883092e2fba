//! Keeps one process from downloading a run's log twice at once, for a reply and for the backlog.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{Mutex as Turn, OwnedMutexGuard};

use crate::model::RunId;

#[derive(Default)]
pub struct Downloads(Mutex<HashMap<RunId, Weak<Turn<()>>>>);

impl Downloads {
    /// Waits until nobody else is reading this run's log. The turn ends when it is dropped.
    pub async fn turn(&self, run: RunId) -> OwnedMutexGuard<()> {
        self.queue_of(run).lock_owned().await
    }

    /// The same for a reader that must not wait. `None` if someone is reading the log already.
    pub fn turn_if_free(&self, run: RunId) -> Option<OwnedMutexGuard<()>> {
        self.queue_of(run).try_lock_owned().ok()
    }

    fn queue_of(&self, run: RunId) -> Arc<Turn<()>> {
        let mut queues = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(&run).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(run, Arc::downgrade(&queue));
        queue
    }
}
