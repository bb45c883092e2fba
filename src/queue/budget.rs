//! The budget of writes to GitHub, which all replicas share.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::retry::Later;
use crate::store::{Priority, Store, Turn};

/// GitHub allows 500 writes an hour. Less urgent writes stop sooner, and leave the rest to the more
/// urgent.
fn allowance(priority: Priority) -> u64 {
    match priority {
        Priority::Correction => 495,
        Priority::Reply => 480,
        Priority::Command => 460,
        Priority::Label => 440,
        Priority::Hindsight => 350,
    }
}

/// Books one write and returns its time. Fails with [`Later`] if the budget has none for it.
pub async fn book_write(
    store: &Store,
    installation: u64,
    priority: Priority,
    interval: SignedDuration,
) -> Result<Timestamp> {
    match store.take_slot(installation, priority, allowance(priority), interval).await? {
        Turn::At(time) => Ok(time),
        Turn::NotBefore(at) => Err(Later { at, priority: Some(priority) }.into()),
    }
}
