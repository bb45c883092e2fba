//! Carries one call to GitHub, follows its redirects and reads its refusals. A token goes to the API's own origin only.

use std::sync::Mutex;
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use http::{HeaderMap, Method, StatusCode, header};
use jiff::Timestamp;
use reqwest::Response;
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use super::client::{Error, Quota, Result};
use crate::text::{re, shorten};
use crate::{limits, outbound};

/// The next version drops `merge_commit_sha` from pull requests.
const API_VERSION: &str = "2022-11-28";
const MOST_REDIRECTS: usize = 5;

pub struct Transport {
    http: reqwest::Client,
    api: Url,
    quota: Mutex<Option<Quota>>,
}

impl Transport {
    pub fn new(api: &Url) -> anyhow::Result<Self> {
        Ok(Self {
            http: outbound::client().no_proxy().build()?,
            api: api.clone(),
            quota: Mutex::default(),
        })
    }

    /// Shares the connections. Each caller has its own quota.
    pub fn for_another_caller(&self) -> Self {
        Self { http: self.http.clone(), api: self.api.clone(), quota: Mutex::default() }
    }

    pub fn quota(&self) -> Option<Quota> {
        *self.quota.lock().ok()?
    }

    /// A successful answer, with its body yet to be read.
    pub async fn send(&self, call: &Call<'_>, token: Option<&SecretString>) -> Result<Response> {
        let mut url = self.address(call)?;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.request(call, url, token).await?;
            if response.status().is_success() {
                return Ok(response);
            }
            match self.redirect(call, &response) {
                Some(next) => url = next,
                None => return Err(call.refusal(response).await),
            }
        }
        Err(call.unclear("too many redirects"))
    }

    fn address(&self, call: &Call<'_>) -> Result<Url> {
        // A URL drops these segments, so a label named `..` would turn into a call on its issue.
        if call.path().split('/').any(|segment| matches!(segment, "." | "..")) {
            return Err(Error::Missing(call.name(), StatusCode::NOT_FOUND));
        }
        // On GitHub Enterprise Server, the route of a next page begins with `/api/v3` already.
        let prefix = self.api.path().trim_end_matches('/');
        let route = call
            .route
            .strip_prefix(prefix)
            .filter(|rest| rest.starts_with('/'))
            .unwrap_or(call.route);
        let origin = self.api.origin().ascii_serialization();
        Url::parse(&format!("{origin}{prefix}{route}")).map_err(|error| call.unclear(error))
    }

    fn is_api(&self, url: &Url) -> bool {
        url.origin() == self.api.origin()
    }

    async fn request(
        &self,
        call: &Call<'_>,
        url: Url,
        token: Option<&SecretString>,
    ) -> Result<Response> {
        let is_api = self.is_api(&url);
        let mut request = (self.http.request(call.method.clone(), url))
            .header(header::ACCEPT, "application/vnd.github+json")
            .header("x-github-api-version", API_VERSION);
        if let Some(token) = token.filter(|_| is_api) {
            request = request.bearer_auth(token.expose_secret());
        }
        if let Some(body) = &call.body {
            request = request.header(header::CONTENT_TYPE, "application/json").body(body.clone());
        } else if call.method != Method::GET {
            request = request.header(header::CONTENT_LENGTH, 0);
        }
        // The address of a log is a secret.
        let response = request.send().await.map_err(|error| call.broke(&error.without_url()))?;
        if let (Some(seen), Ok(mut quota)) = (quota(response.headers()), self.quota.lock()) {
            *quota = Some(seen);
        }
        Ok(response)
    }

    /// Where to send the call next. A renamed repository answers 301 to a read and 307 to a write, and a log is on another host.
    fn redirect(&self, call: &Call<'_>, response: &Response) -> Option<Url> {
        let next =
            response.url().join(response.headers().get(header::LOCATION)?.to_str().ok()?).ok()?;
        let may_follow = match response.status().as_u16() {
            301..=303 => call.method == Method::GET,
            307 | 308 => call.method == Method::GET || self.is_api(&next),
            _ => false,
        };
        may_follow.then_some(next)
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

/// One request. Its errors name it.
pub struct Call<'a> {
    method: Method,
    route: &'a str,
    body: Option<Bytes>,
}

impl<'a> Call<'a> {
    pub fn get(route: &'a str) -> Self {
        Self { method: Method::GET, route, body: None }
    }

    pub fn write(method: Method, route: &'a str, body: Option<&impl Serialize>) -> Result<Self> {
        let call = Self { method, route, body: None };
        let body = body.map(serde_json::to_vec).transpose().map_err(|error| call.unclear(error))?;
        Ok(Self { body: body.map(Bytes::from), ..call })
    }

    fn path(&self) -> &str {
        self.route.split_once('?').map_or(self.route, |(path, _)| path)
    }

    fn name(&self) -> String {
        // The code of the manifest flow is a secret.
        format!(
            "{} {}",
            self.method,
            re!(r"(/app-manifests/)[^/]+").replace(self.path(), "${1}CODE")
        )
    }

    pub async fn within<T>(
        &self,
        timeout: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::time::timeout(timeout, work).await.map_err(|_| self.unclear("timed out"))?
    }

    pub async fn read(&self, mut response: Response) -> Result<(HeaderMap, Bytes)> {
        let headers = std::mem::take(response.headers_mut());
        let bytes = body_of(response, limits::GITHUB_ANSWER_BYTES)
            .await
            .map_err(|error| self.broke(&error))?;
        Ok((headers, bytes))
    }

    pub fn parse<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        serde_json::from_slice(bytes).map_err(|error| self.unclear(error))
    }

    pub fn unclear(&self, cause: impl ToString) -> Error {
        Error::Unclear { call: self.name(), cause: cause.to_string(), status: None }
    }

    /// An error of the connection. Its deepest cause says the most, such as "Connection refused".
    pub fn broke(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        self.unclear(
            std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error),
        )
    }

    async fn refusal(&self, mut response: Response) -> Error {
        let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
        let bytes = body_of(response, limits::LINE_BYTES).await.unwrap_or_default();
        let problem: Problem = serde_json::from_slice(&bytes).unwrap_or_default();
        self.answered(status, &headers, &problem.to_string())
    }

    fn answered(&self, status: StatusCode, headers: &HeaderMap, message: &str) -> Error {
        let retry_after = number(headers, "retry-after");
        let spent = number(headers, "x-ratelimit-remaining") == Some(0);
        let limited = retry_after.is_some()
            || spent
            || re!(r"(?i)rate limit|abuse detection").is_match(message);
        match status.as_u16() {
            404 | 410 => Error::Missing(self.name(), status),
            403 | 429 if limited || status == StatusCode::TOO_MANY_REQUESTS => {
                Error::RateLimited { retry_after, reset: reset(headers).filter(|_| spent) }
            }
            // A secondary limit in the guise of a validation error.
            422 if message.contains("submitted too quickly") => {
                Error::RateLimited { retry_after, reset: None }
            }
            400..=499 => {
                Error::Refused { call: self.name(), status, message: shorten(message, 300).into() }
            }
            _ => Error::Unclear {
                call: self.name(),
                cause: status.to_string(),
                status: Some(status),
            },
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

async fn body_of(response: Response, limit: usize) -> std::result::Result<Bytes, axum::Error> {
    to_bytes(Body::new(reqwest::Body::from(response)), limit).await
}
