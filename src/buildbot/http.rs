//! Polite requests to Buildbot: named, let through one at a time, and none for a while after it has
//! had trouble.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::to_bytes;
use futures_util::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use url::Url;

use crate::clock::{Clock, hours, minutes};
use crate::limits;

/// How long Buildbot is left alone after it has had trouble.
pub const REST: SignedDuration = minutes(1);
/// How long a builder's or a worker's name is kept.
const NAME_LIFETIME: SignedDuration = hours(6);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Buildbot does not have it")]
    Missing,
    #[error("Buildbot has deleted it")]
    Deleted,
    #[error("Buildbot is being left alone until {0}")]
    NotBefore(Timestamp),
    #[error("Buildbot gave no usable answer: {0}")]
    Unusable(String),
}

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Keeps the requests of all replicas within one budget.
pub trait Gate: Sync {
    /// Waits for the turn of one request.
    fn enter(&self) -> BoxFuture<'_, Result<()>>;
    /// Told how large the answer was.
    fn leave(&self, bytes: usize) -> BoxFuture<'_, ()>;
    /// Told why Buildbot is of no use, or with `None` that it has answered well.
    fn report(&self, fault: Option<String>) -> BoxFuture<'_, ()>;
}

pub struct Buildbot {
    /// Without a final slash.
    pub site: String,
    http: reqwest::Client,
    clock: Clock,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    resting_until: Timestamp,
    /// By route, each with the time at which it goes stale.
    names: HashMap<String, (Timestamp, Option<String>)>,
}

/// Requests that go through one gate.
pub struct Visit<'a> {
    pub buildbot: &'a Buildbot,
    pub gate: Box<dyn Gate + Send + 'a>,
}

impl Buildbot {
    /// A download may take as long as it likes, but may not be `silent` for longer.
    pub fn new(url: &Url, clock: Clock, silent: Duration) -> anyhow::Result<Self> {
        let http =
            crate::outbound::client().connect_timeout(silent).read_timeout(silent).build()?;
        let site = url[..url::Position::AfterPath]
            .trim_end_matches('/')
            .trim_end_matches("/api/v2")
            .to_owned();
        Ok(Self { site, http, clock, state: Mutex::default() })
    }

    /// Pauses all requests for [`REST`]. A time-out of ours is no reason for that.
    fn unusable(&self, cause: impl ToString) -> Error {
        self.state().resting_until = self.clock.now() + REST;
        Error::Unusable(cause.to_string())
    }

    fn failed(&self, error: reqwest::Error) -> Error {
        if error.is_timeout() {
            Error::Unusable("it timed out".into())
        } else {
            self.unusable(error.without_url())
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Visit<'_> {
    /// The list under `key` in an answer. Buildbot sends one object as a list too.
    pub(super) async fn list<T: DeserializeOwned + Send>(
        &self,
        route: &str,
        key: &str,
    ) -> Result<Vec<T>> {
        let listed = self.read_list(route, key).await;
        match &listed {
            Ok(_) => self.gate.report(None).await,
            Err(error @ Error::Unusable(_)) => self.gate.report(Some(error.to_string())).await,
            // Every Buildbot has the list of all builds, so the address is wrong.
            Err(Error::Missing) if route.starts_with("builds?") => {
                self.gate.report(Some("There is no Buildbot at that address.".into())).await;
            }
            Err(Error::Missing | Error::Deleted | Error::NotBefore(_)) => {}
        }
        listed
    }

    async fn read_list<T: DeserializeOwned>(&self, route: &str, key: &str) -> Result<Vec<T>> {
        let body = axum::body::Body::new(reqwest::Body::from(self.get(route).await?));
        let bytes = to_bytes(body, limits::BUILDBOT_ANSWER_BYTES)
            .await
            .map_err(|error| Error::Unusable(error.to_string()))?;
        self.gate.leave(bytes.len()).await;
        let read = || {
            let mut answer: serde_json::Map<_, _> = serde_json::from_slice(&bytes)?;
            serde_json::from_value(answer.remove(key).unwrap_or_default())
        };
        read().map_err(|error| self.buildbot.unusable(error))
    }

    /// The name of a builder or a worker, if Buildbot knows one.
    pub(super) async fn name(&self, kind: &str, id: u64) -> Result<Option<String>> {
        #[derive(serde::Deserialize)]
        struct Named {
            name: String,
        }
        let (route, now) = (format!("{kind}/{id}"), self.buildbot.clock.now());
        if let Some((_, name)) =
            self.buildbot.state().names.get(&route).filter(|(until, _)| now < *until)
        {
            return Ok(name.clone());
        }
        let name = match self.list::<Named>(&route, kind).await {
            Ok(found) => found.into_iter().next().map(|found| found.name),
            // A builder that is missing may only be new.
            Err(Error::Missing) if kind == "workers" => None,
            Err(error) => return Err(error),
        };
        self.buildbot.state().names.insert(route, (now + NAME_LIFETIME, name.clone()));
        Ok(name)
    }

    /// Hands a log to `read` in chunks, until that returns false.
    pub(super) async fn stream(&self, log: u64, mut read: impl FnMut(&[u8]) -> bool) -> Result<()> {
        let (mut response, mut bytes) = (self.get(&format!("logs/{log}/raw")).await?, 0);
        let ended = loop {
            match response.chunk().await {
                Ok(Some(chunk)) => {
                    bytes += chunk.len();
                    if !read(&chunk) {
                        break Ok(());
                    }
                }
                Ok(None) => break Ok(()),
                Err(error) => break Err(self.buildbot.failed(error)),
            }
        };
        self.gate.leave(bytes).await;
        ended
    }

    async fn get(&self, route: &str) -> Result<reqwest::Response> {
        let buildbot = self.buildbot;
        let resting_until = buildbot.state().resting_until;
        if buildbot.clock.now() < resting_until {
            return Err(Error::NotBefore(resting_until));
        }
        self.gate.enter().await?;
        let request = buildbot
            .http
            .get(format!("{}/api/v2/{route}", buildbot.site))
            .header("accept", "application/json");
        let response = request.send().await.map_err(|error| buildbot.failed(error))?;
        let is_a_page = response
            .headers()
            .get("content-type")
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        match response.status().as_u16() {
            200 if is_a_page => Err(buildbot.unusable("a web page")),
            200 => Ok(response),
            404 => Err(Error::Missing),
            _ => Err(buildbot.unusable(response.status())),
        }
    }
}
