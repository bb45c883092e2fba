//! One way to call GitHub: with a deadline, a bound on the answer, and errors that the caller can tell apart.

use std::sync::Mutex;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use http::{HeaderMap, Method, StatusCode};
use http_body_util::BodyExt;
use jiff::Timestamp;
use octocrab::service::middleware::retry::RetryConfig;
use octocrab::{Octocrab, OctocrabBuilder};
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use crate::limits;
use crate::text::{re, shorten};

const STREAM_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("GitHub's rate limit is reached")]
    RateLimited { retry_after: Option<u32>, reset: Option<Timestamp> },
    #[error("GitHub answered 404 or 410 to {0}")]
    Missing(String),
    /// Asking again will not help.
    #[error("GitHub refused {call} with {status}: {message}")]
    Refused { call: String, status: StatusCode, message: String },
    /// A write may have happened all the same.
    #[error("{call} got no usable answer from GitHub: {cause}")]
    Unclear { call: String, cause: String },
}

pub type Result<T> = std::result::Result<T, Error>;

pub trait Optional<T> {
    /// Reads "not found" as `None`.
    fn optional(self) -> Result<Option<T>>;
    /// Reads every failure but a rate limit as `None`, for a look-up that a reply can do without.
    fn best_effort(self) -> Result<Option<T>>;
}

impl<T> Optional<T> for Result<T> {
    fn optional(self) -> Result<Option<T>> {
        match self {
            Err(Error::Missing(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    fn best_effort(self) -> Result<Option<T>> {
        match self.optional() {
            Err(error @ (Error::Refused { .. } | Error::Unclear { .. })) => {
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
        match token {
            Some(token) => self.build(Octocrab::builder().personal_token(token)),
            None => self.build(Octocrab::builder()),
        }
    }

    pub(super) fn build(&self, builder: Builder) -> anyhow::Result<Client> {
        // By default octocrab repeats a failed POST at once, which doubles comments.
        let builder = builder.base_uri(self.url.as_str().trim_end_matches('/'))?.add_retry_config(RetryConfig::None);
        Ok(Client::new(builder.build()?, self.timeout))
    }

    /// The root of the pages that people see.
    pub fn web(&self) -> String {
        match &self.web_url {
            Some(url) => url.origin().ascii_serialization(),
            None => self.url.origin().ascii_serialization().replacen("://api.", "://", 1),
        }
    }
}

type Builder =
    OctocrabBuilder<octocrab::NoSvc, octocrab::DefaultOctocrabBuilderConfig, octocrab::NoAuth, octocrab::NotLayerReady>;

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
    pub(super) crab: Octocrab,
    pub(super) timeout: Duration,
    quota: Mutex<Option<Quota>>,
}

impl Client {
    pub(super) fn new(crab: Octocrab, timeout: Duration) -> Self {
        Self { crab, timeout, quota: Mutex::default() }
    }

    pub fn quota(&self) -> Option<Quota> {
        *self.quota.lock().ok()?
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        Ok(self.page(route).await?.items)
    }

    pub(super) async fn page<T: DeserializeOwned>(&self, route: &str) -> Result<Page<T>> {
        let call = Call { method: Method::GET, route };
        let (headers, bytes) = self.exchange(&call, None::<&()>).await?;
        Ok(Page { items: serde_json::from_slice(&bytes).map_err(|error| call.unclear(error))?, next: next(&headers) })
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

    pub(super) async fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> Result<T> {
        let call = Call { method: Method::POST, route };
        let (_, bytes) = self.exchange(&call, Some(body)).await?;
        serde_json::from_slice(&bytes).map_err(|error| call.unclear(error))
    }

    /// A write whose answer does not matter.
    pub(super) async fn write(&self, method: Method, route: &str, body: Option<&impl Serialize>) -> Result<()> {
        self.exchange(&Call { method, route }, body).await.map(drop)
    }

    /// Hands the body to `read` in chunks, until that returns false.
    pub(super) async fn stream(&self, route: &str, mut read: impl FnMut(&[u8]) -> bool) -> Result<()> {
        let call = Call { method: Method::GET, route };
        let mut body = call.within(self.timeout, self.send(&call, None::<&()>)).await?.into_body();
        let chunks = async {
            while let Some(frame) = body.frame().await {
                if frame.map_err(|error| call.unclear(error))?.data_ref().is_some_and(|chunk| !read(chunk)) {
                    break;
                }
            }
            Ok(())
        };
        call.within(STREAM_TIMEOUT, chunks).await
    }

    async fn exchange(&self, call: &Call<'_>, body: Option<&impl Serialize>) -> Result<(HeaderMap, axum::body::Bytes)> {
        call.within(self.timeout, async {
            let (head, body) = self.send(call, body).await?.into_parts();
            let bytes = to_bytes(body, limits::GITHUB_ANSWER_BYTES).await.map_err(|error| call.unclear(error))?;
            Ok((head.headers, bytes))
        })
        .await
    }

    async fn send(&self, call: &Call<'_>, body: Option<&impl Serialize>) -> Result<http::Response<Body>> {
        let request = http::Request::builder().method(call.method.clone()).uri(call.route);
        let request = self.crab.build_request(request.header("accept", "application/vnd.github+json"), body);
        let response = self.crab.execute(request.map_err(|error| call.failed(error))?).await;
        let response = response.map_err(|error| call.failed(error))?.map(Body::new);
        if let (Some(seen), Ok(mut quota)) = (quota(response.headers()), self.quota.lock()) {
            *quota = Some(seen);
        }
        if response.status().is_success() {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, limits::LINE_BYTES).await.unwrap_or_default();
        let problem: Problem = serde_json::from_slice(&bytes).unwrap_or_default();
        Err(call.answered(head.status, &head.headers, &problem.to_string()))
    }
}

/// The body of an error.
#[derive(Default, Deserialize)]
struct Problem {
    message: String,
    /// The causes of a 422, in no fixed shape.
    errors: Option<serde_json::Value>,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.message)?;
        self.errors.as_ref().map_or(Ok(()), |errors| write!(out, ": {errors}"))
    }
}

struct Call<'a> {
    method: Method,
    route: &'a str,
}

impl Call<'_> {
    fn name(&self) -> String {
        // The code of the manifest flow is a secret.
        let path = re!(r"\?.*|(/app-manifests/)[^/]+").replace_all(self.route, "$1");
        format!("{} {path}", self.method)
    }

    fn unclear(&self, cause: impl ToString) -> Error {
        Error::Unclear { call: self.name(), cause: cause.to_string() }
    }

    async fn within<T>(&self, timeout: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::time::timeout(timeout, work).await.map_err(|_| self.unclear("timed out"))?
    }

    /// An error of the transport, or of octocrab's own request for a token.
    fn failed(&self, error: octocrab::Error) -> Error {
        if let octocrab::Error::GitHub { source, .. } = &error {
            let headers = source.headers.clone().unwrap_or_default();
            return match self.answered(source.status_code, &headers, &source.message) {
                // The installation is gone, and with it all that it could see.
                error @ (Error::RateLimited { .. } | Error::Missing(_)) => error,
                _ => self.unclear(format!("no installation token: {} {}", source.status_code, source.message)),
            };
        }
        // octocrab's own text holds a backtrace.
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        self.unclear(causes.last().map(ToString::to_string).unwrap_or_default().lines().next().unwrap_or_default())
    }

    fn answered(&self, status: StatusCode, headers: &HeaderMap, message: &str) -> Error {
        let retry_after = number(headers, "retry-after");
        let spent = number(headers, "x-ratelimit-remaining") == Some(0);
        let limited = retry_after.is_some() || spent || re!(r"(?i)rate limit|abuse detection").is_match(message);
        match status.as_u16() {
            404 | 410 => Error::Missing(self.name()),
            403 | 429 if limited || status == StatusCode::TOO_MANY_REQUESTS => {
                Error::RateLimited { retry_after, reset: reset(headers).filter(|_| spent) }
            }
            // A secondary limit in the guise of a validation error.
            422 if message.contains("submitted too quickly") => Error::RateLimited { retry_after, reset: None },
            400..=499 => Error::Refused { call: self.name(), status, message: shorten(message, 300).into() },
            _ => self.unclear(status),
        }
    }
}

fn number(headers: &HeaderMap, name: &str) -> Option<u32> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

fn reset(headers: &HeaderMap) -> Option<Timestamp> {
    Timestamp::from_second(number(headers, "x-ratelimit-reset")?.into()).ok()
}

fn quota(headers: &HeaderMap) -> Option<Quota> {
    headers.get("x-ratelimit-resource").is_none_or(|resource| resource == "core").then_some(Quota {
        limit: number(headers, "x-ratelimit-limit")?,
        remaining: number(headers, "x-ratelimit-remaining")?,
        reset: reset(headers)?,
    })
}

/// The next page's path and query. Its host is always ours.
fn next(headers: &HeaderMap) -> Option<String> {
    let link = re!(r#"<([^>]+)>; *rel="next""#).captures(headers.get("link")?.to_str().ok()?)?;
    Some(Url::parse(&link[1]).ok()?[Position::BeforePath..].to_owned())
}
