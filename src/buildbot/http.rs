//! Polite requests to Buildbot: named, cached, bounded in rate and bytes, and none for a while after trouble.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::{Bytes, to_bytes};
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use url::Url;

use crate::clock::{Clock, hours, minutes, seconds};
use crate::limits;
use crate::report::{LogReader, Scan};

const USER_AGENT: &str = concat!("alibi/", env!("CARGO_PKG_VERSION"), " (a GitHub App that triages CI failures)");
const TIMEOUT: Duration = Duration::from_secs(30);
/// Two requests a second, after a burst of this many.
const BURST: i32 = 120;
const SPACING: SignedDuration = SignedDuration::from_millis(500);
const REST: SignedDuration = minutes(1);
const CACHE_BYTES: usize = 8 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Buildbot does not have it")]
    Missing,
    #[error("Buildbot is being left alone for a moment")]
    Resting,
    #[error("Buildbot gave no usable answer: {0}")]
    Unusable(String),
}

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy)]
pub(super) enum Keep {
    /// What may still change.
    Briefly,
    Long,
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
    /// When the requests made so far would have ended, at the steady rate.
    paced_until: Timestamp,
    resting_until: Timestamp,
    /// Answers by route, each with the time at which it goes stale. A log is kept as its scan.
    cache: HashMap<String, (Timestamp, Bytes)>,
    cached_bytes: usize,
}

impl Buildbot {
    pub fn new(url: &Url, clock: Clock) -> anyhow::Result<Self> {
        #[expect(deprecated, reason = "octocrab and sqlx bring this provider, and rustls cannot choose between two")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().user_agent(USER_AGENT).timeout(TIMEOUT);
        let http = http.redirect(reqwest::redirect::Policy::none()).build()?;
        let site = url[..url::Position::AfterPath].trim_end_matches('/').trim_end_matches("/api/v2").to_owned();
        Ok(Self { site, http, clock, state: Mutex::default() })
    }

    /// When background work can go on and leave half of the burst to live work.
    pub fn has_room_at(&self) -> Timestamp {
        self.state().paced_until - SPACING * (BURST / 2)
    }

    /// Makes no request for a while.
    pub fn rest(&self) {
        self.state().resting_until = self.clock.now() + REST;
    }

    /// The list under `key` in an answer. Buildbot sends one object as a list too.
    pub(super) async fn list<T: DeserializeOwned>(&self, route: &str, key: &str, keep: Keep) -> Result<Vec<T>> {
        let read = |bytes: &[u8]| {
            let mut answer: serde_json::Map<_, _> = serde_json::from_slice(bytes)?;
            serde_json::from_value(answer.remove(key).unwrap_or_default())
        };
        if let Some(list) = self.cached(route).and_then(|bytes| read(&bytes).ok()) {
            return Ok(list);
        }
        let body = axum::body::Body::new(reqwest::Body::from(self.get(route).await?));
        let bytes = to_bytes(body, limits::BUILDBOT_ANSWER_BYTES).await.map_err(|error| self.unusable(error))?;
        let list = read(&bytes).map_err(|error| self.unusable(error))?;
        self.remember(route, bytes, keep);
        Ok(list)
    }

    pub(super) async fn scan(&self, log: u64, mut reader: LogReader, step: Option<&str>) -> Result<Scan> {
        let route = format!("logs/{log}/raw");
        if let Some(scan) = self.cached(&route).and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(scan);
        }
        let mut response = self.get(&route).await?;
        while response.chunk().await.map_err(|error| self.unusable(error))?.is_some_and(|chunk| reader.push(&chunk)) {}
        let scan = reader.finish(step);
        self.remember(&route, serde_json::to_vec(&scan).unwrap_or_default().into(), Keep::Long);
        Ok(scan)
    }

    async fn get(&self, route: &str) -> Result<reqwest::Response> {
        self.take_turn()?;
        let request = self.http.get(format!("{}/api/v2/{route}", self.site)).header("accept", "application/json");
        let response = request.send().await.map_err(|error| self.unusable(error.without_url()))?;
        let kind = response.headers().get("content-type");
        match response.status().as_u16() {
            200 if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) => {
                Err(self.unusable("a web page"))
            }
            200 => Ok(response),
            404 => Err(Error::Missing),
            _ => Err(self.unusable(response.status())),
        }
    }

    fn take_turn(&self) -> Result<()> {
        let (now, mut state) = (self.clock.now(), self.state());
        if now < state.resting_until || state.paced_until > now + SPACING * BURST {
            return Err(Error::Resting);
        }
        state.paced_until = state.paced_until.max(now) + SPACING;
        Ok(())
    }

    fn unusable(&self, cause: impl ToString) -> Error {
        self.rest();
        Error::Unusable(cause.to_string())
    }

    fn cached(&self, route: &str) -> Option<Bytes> {
        self.state().cache.get(route).filter(|(until, _)| self.clock.now() < *until).map(|(_, bytes)| bytes.clone())
    }

    fn remember(&self, route: &str, bytes: Bytes, keep: Keep) {
        let mut state = self.state();
        if state.cached_bytes + bytes.len() > CACHE_BYTES {
            state.cache.clear();
            state.cached_bytes = 0;
        }
        state.cached_bytes += route.len() + bytes.len();
        let lifetime = match keep {
            Keep::Briefly => seconds(30),
            Keep::Long => hours(6),
        };
        state.cache.insert(route.to_owned(), (self.clock.now() + lifetime, bytes));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
