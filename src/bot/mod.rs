//! Turns events into jobs and runs them: gather the facts, judge, and make GitHub match.
//!
//! A job works out the wanted state and writes only the difference, so repeats, reordering and
//! crashes are harmless. Nothing here holds SQL or wording.

mod absence;
mod alarms;
pub mod answer;
pub mod backfill;
pub mod check;
mod commands;
mod discover;
mod dispatch;
pub mod events;
mod feeds;
mod gather;
mod incident_jobs;
pub mod incidents;
mod issues;
mod known;
pub mod overview;
mod poll_interval;
mod publish;
mod pull;
mod record;
mod rerun;
mod review;
pub mod score;
pub mod search;
mod sync;
mod vet;
mod watch;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
pub use known::{JudgeContext, KnownPull, StageVerdict};
use secrecy::SecretString;
use tokio::sync::Mutex;

use self::writer::Writer;
use crate::github::App;
pub use crate::queue::Workers;
use crate::queue::{BackOff, Queue};
use crate::scope::Scope;
pub use crate::scope::Sources;
use crate::settings::Mode;
use crate::store::Lease;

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
    queue: Queue,
    /// Lock, so that this process files one issue at a time.
    filing: Mutex<()>,
    back_off: BackOff,
}

impl Bot {
    pub fn new(
        sources: Arc<Sources>,
        app: App,
        webhook_secret: SecretString,
        options: Options,
    ) -> Self {
        let queue = Queue::new(sources.store.clone(), sources.clock.clone(), options.lease);
        Self {
            sources,
            app,
            webhook_secret,
            options,
            queue,
            filing: Mutex::default(),
            back_off: BackOff::default(),
        }
    }

    pub fn wake(&self) {
        self.queue.wake();
    }

    fn writer<'a>(&'a self, scope: &'a Scope<'a>, lease: &'a Lease) -> Writer<'a> {
        Writer { options: &self.options, queue: &self.queue, filing: &self.filing, scope, lease }
    }

    fn now(&self) -> Timestamp {
        self.sources.clock.now()
    }

    /// When to answer a report. The platforms of one run arrive together, and one reply should
    /// cover them all.
    fn after_burst(&self) -> Timestamp {
        self.now() + self.options.write_interval * 2
    }

    /// A repository as its installation sees it. `None` once the App is no longer installed there.
    async fn scope(&self, repo: u64) -> Result<Option<Scope<'_>>> {
        let Some(repo) = self.sources.store.repo(repo).await? else { return Ok(None) };
        let Some(installation) = repo.installation else { return Ok(None) };
        let (client, login) =
            (self.app.installation(installation).await?, Some(self.app.login().await?));
        Ok(Some(Scope {
            sources: &self.sources,
            client,
            settings: self.sources.settings(&repo),
            repo,
            login,
        }))
    }

    /// The same, for work that calls GitHub: it waits while the installation is paused or
    /// suspended.
    async fn online(&self, repo: u64) -> Result<Option<Scope<'_>>> {
        let Some(scope) = self.scope(repo).await? else { return Ok(None) };
        scope.wait_if_paused()?;
        Ok(Some(scope))
    }

    /// The same, for work that stores what GitHub lists under the repository's name.
    async fn refreshed(&self, repo: u64) -> Result<Option<Scope<'_>>> {
        let Some(mut scope) = self.online(repo).await? else { return Ok(None) };
        scope.refresh().await?;
        Ok(Some(scope))
    }
}
