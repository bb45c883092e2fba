//! Turns events into jobs and runs them: gather the facts, judge, and make GitHub match.
//!
//! A job works out the wanted state and writes only the difference, so repeats, reordering and crashes are harmless.
//! Nothing here holds SQL or wording.

mod alarms;
pub mod backfill;
pub mod check;
mod commands;
mod discover;
pub mod events;
mod feeds;
mod gather;
mod incident_jobs;
pub mod incidents;
mod issues;
mod known;
pub mod overview;
mod pause;
mod publish;
mod pull;
mod record;
mod review;
mod scope;
pub mod score;
pub mod search;
mod sync;
mod vet;
mod watch;
mod worker;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
pub use known::{Case, KnownPull, Outlook};
pub use pause::pause_until;
pub use scope::{Scope, Sources, Watching};
use secrecy::SecretString;
use tokio::sync::{Mutex, Notify};
pub use worker::Workers;

use crate::github::App;
use crate::settings::Mode;
use crate::store::{Lane, Priority};

#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    /// Where contributors reach the pages.
    pub public_url: Option<url::Url>,
    pub write_interval: SignedDuration,
    /// Absent when polling is off.
    pub poll: Option<SignedDuration>,
    /// How far back a new repository is read.
    pub backfill: SignedDuration,
    pub retention: SignedDuration,
    pub lease: Duration,
}

/// The App at work.
pub struct Bot {
    pub sources: Arc<Sources>,
    pub app: App,
    pub webhook_secret: SecretString,
    options: Options,
    /// For each lane, tells its idle worker that there may be a job.
    work: [Notify; worker::LANES.len()],
    /// Spares two requests for the same issue the wait that two replicas would have.
    filing: Mutex<()>,
    back_off: pause::BackOff,
}

impl Bot {
    pub fn new(
        sources: Arc<Sources>,
        app: App,
        webhook_secret: SecretString,
        options: Options,
    ) -> Self {
        Self {
            sources,
            app,
            webhook_secret,
            options,
            work: Default::default(),
            filing: Mutex::default(),
            back_off: pause::BackOff::default(),
        }
    }

    pub fn wake(&self, lane: Lane) {
        self.work[lane as usize].notify_waiters();
    }

    pub fn wake_all(&self) {
        self.work.iter().for_each(Notify::notify_waiters);
    }

    fn now(&self) -> Timestamp {
        self.sources.clock.now()
    }

    /// When to answer a report. The platforms of one run arrive together, and one reply should cover them all.
    fn after_burst(&self) -> Timestamp {
        self.now() + self.options.write_interval * 2
    }
}

/// Not a failure: the work cannot go on before then.
#[derive(Debug, thiserror::Error)]
#[error("put off until {at}")]
pub struct Later {
    pub at: Timestamp,
    priority: Option<Priority>,
}

impl Later {
    fn at(at: Timestamp) -> anyhow::Error {
        Self { at, priority: None }.into()
    }
}
