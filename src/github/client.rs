//! One way to call GitHub: with a deadline, a bound on the answer, and errors that the caller can tell apart.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use http::{HeaderMap, Method, StatusCode};
use jiff::Timestamp;
use secrecy::SecretString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::{Position, Url};

use super::auth::Credentials;
use super::paging;
use super::transport::{Call, Transport};
use crate::text::re;

/// A download may be silent for this many times as long as a whole call may take: two minutes by default.
pub const SILENCE_IN_TIMEOUTS: u32 = 6;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached")]
    RateLimited { retry_after: Option<u32>, reset: Option<Timestamp> },
    #[error("GitHub answered {1} to {0}")]
    Missing(String, StatusCode),
    /// Asking again will not help.
    #[error("GitHub refused {call} with {status}: {message}")]
    Refused { call: String, status: StatusCode, message: String },
    /// A write may have happened all the same.
    #[error("{call} got no usable answer from GitHub: {cause}")]
    Unclear { call: String, cause: String, status: Option<StatusCode> },
}

impl Error {
    /// Whether GitHub did not give what was asked for, though it may exist and no rate limit is in the way.
    pub fn is_trouble(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::Unclear { .. })
    }

    /// Whether the App lacks the permission for the call.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::FORBIDDEN, message, .. } if message.contains("not accessible"))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub trait Optional<T> {
    /// Reads "not found" as `None`.
    fn optional(self) -> Result<Option<T>>;
    /// Reads "not found" and a permission that we lack as `None`, for a source that need not be there.
    fn unless_forbidden(self) -> Result<Option<T>>;
    /// Reads every failure but a rate limit as `None`, for a look-up that a reply can do without.
    fn best_effort(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(Error::Missing(..)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn unless_forbidden(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_forbidden() => Ok(None),
            other => other.optional(),
        }
    }

    fn best_effort(self) -> Result<Option<T>> {
        match self.optional() {
            Err(error) if error.is_trouble() => {
                tracing::warn!(%error, "a look-up failed");
                Ok(None)
            }
            other => other,
        }
    }
}

/// Where GitHub is, and how long a call may take.
#[derive(Clone, Debug)]
pub struct Api {
    pub url: Url,
    /// Absent when it follows from `url`.
    pub web_url: Option<Url>,
    pub timeout: Duration,
}

impl Api {
    /// A client with a personal token, or with none.
    pub fn client(&self, token: Option<SecretString>) -> anyhow::Result<Client> {
        Client::new(self, token.map_or(Credentials::None, Credentials::Personal))
    }

    pub fn is_enterprise_server(&self) -> bool {
        self.url.path().trim_end_matches('/').ends_with("/api/v3")
    }

    /// The root of the pages that people see.
    pub fn web(&self) -> String {
        match &self.web_url {
            Some(url) => url.origin().ascii_serialization(),
            None => self.url.origin().ascii_serialization().replacen("://api.", "://", 1),
        }
    }
}

/// What is left of the hourly allowance, as of the last answer.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub limit: u32,
    pub remaining: u32,
    pub reset: Timestamp,
}

pub struct Page<T> {
    pub items: T,
    /// The route of the next page.
    pub next: Option<String>,
}

pub struct Client {
    pub(super) transport: Transport,
    credentials: Credentials,
    timeout: Duration,
}

impl Client {
    pub(super) fn new(api: &Api, credentials: Credentials) -> anyhow::Result<Self> {
        Ok(Self { transport: Transport::new(&api.url)?, credentials, timeout: api.timeout })
    }

    /// A client for another caller, on the same connections.
    pub(super) fn acting_as(&self, credentials: Credentials) -> Arc<Self> {
        Arc::new(Self {
            transport: self.transport.for_another_caller(),
            credentials,
            timeout: self.timeout,
        })
    }

    pub fn quota(&self) -> Option<Quota> {
        self.transport.quota()
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        Ok(self.page(route).await?.items)
    }

    pub(super) async fn page<T: DeserializeOwned>(&self, route: &str) -> Result<Page<T>> {
        let call = Call::get(route);
        let (headers, bytes) = self.exchange(&call).await?;
        Ok(Page { items: call.parse(&bytes)?, next: next(&headers) })
    }

    /// A page of a list that polling depends on. GitHub answers 5xx when a page takes it too long to put together,
    /// so then a smaller one from the same item on is asked for. The next page has that size too.
    pub(super) async fn page_or_smaller<T: DeserializeOwned>(
        &self,
        route: &str,
    ) -> Result<Page<T>> {
        let mut route = route.to_owned();
        loop {
            match (self.page(&route).await, paging::smaller(&route)) {
                (Err(Error::Unclear { status: Some(status), .. }), Some(smaller))
                    if status.is_server_error() =>
                {
                    route = smaller;
                }
                (outcome, _) => return outcome,
            }
        }
    }

    /// Every page of a list that polling depends on.
    pub(super) async fn all_or_smaller<P: DeserializeOwned, T>(
        &self,
        route: String,
        items: impl Fn(P) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let (mut all, mut next) = (Vec::new(), Some(route));
        while let Some(route) = next {
            let page = self.page_or_smaller(&route).await?;
            all.extend(items(page.items));
            next = page.next;
        }
        Ok(all)
    }

    /// Every page of a list. `items` takes them out of a page's JSON.
    pub(super) async fn all<P: DeserializeOwned, T>(
        &self,
        route: String,
        mut items: impl FnMut(P) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let (mut all, mut next) = (Vec::new(), Some(route));
        while let Some(route) = next {
            let page = self.page(&route).await?;
            all.extend(items(page.items));
            next = page.next;
        }
        Ok(all)
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let call = Call::write(Method::POST, route, Some(body))?;
        let (_, bytes) = self.exchange(&call).await?;
        call.parse(&bytes)
    }

    /// A write whose answer does not matter.
    pub(super) async fn write(
        &self,
        method: Method,
        route: &str,
        body: Option<&impl Serialize>,
    ) -> Result<()> {
        self.exchange(&Call::write(method, route, body)?).await.map(drop)
    }

    /// Hands the body to `read` in chunks, until that returns false. It may take any time, as long as bytes keep coming.
    pub(super) async fn stream(
        &self,
        route: &str,
        mut read: impl FnMut(&[u8]) -> bool,
    ) -> Result<()> {
        let call = Call::get(route);
        let mut response = call.within(self.timeout, self.send(&call)).await?;
        loop {
            let chunk =
                async { response.chunk().await.map_err(|error| call.broke(&error.without_url())) };
            match call.within(self.timeout * SILENCE_IN_TIMEOUTS, chunk).await? {
                Some(chunk) if read(&chunk) => {}
                _ => return Ok(()),
            }
        }
    }

    async fn exchange(&self, call: &Call<'_>) -> Result<(HeaderMap, Bytes)> {
        call.within(self.timeout, async { call.read(self.send(call).await?).await }).await
    }

    async fn send(&self, call: &Call<'_>) -> Result<reqwest::Response> {
        let token = self.credentials.token(call).await?;
        let outcome = self.transport.send(call, token.as_ref()).await;
        let is_token_refused =
            matches!(outcome, Err(Error::Refused { status: StatusCode::UNAUTHORIZED, .. }));
        match (&self.credentials, token) {
            // GitHub does nothing for a token that it refuses, so even a write is safe to send again.
            (Credentials::Installation(tokens), Some(refused)) if is_token_refused => {
                let token = tokens.replace(&refused, call).await?;
                self.transport.send(call, Some(&token)).await
            }
            _ => outcome,
        }
    }
}

/// The next page's path and query. Its host is always ours.
fn next(headers: &HeaderMap) -> Option<String> {
    let link = re!(r#"<([^>]+)>; *rel="next""#).captures(headers.get("link")?.to_str().ok()?)?;
    Some(Url::parse(&link[1]).ok()?[Position::BeforePath..].to_owned())
}
