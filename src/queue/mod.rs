//! Runs the jobs of the store's table: leases, retries and the budget of writes.
//!
//! Nothing here knows what a job does.

mod budget;
mod retry;
mod worker;

pub use budget::book_write;
pub use retry::{ATTEMPTS, BackOff, FOLLOW, Later, follow_up, pause_after_failure, pause_until};
pub use worker::{Handler, Queue, Workers};
