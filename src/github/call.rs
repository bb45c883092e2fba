//! One call to GitHub: reads its answer within our limits, and maps its failures to our errors.

use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use http::{HeaderMap, Method, Response, StatusCode};
use octocrab::GitHubError;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::{Error, Result};
use super::quota::{number, reset};
use crate::limits;
use crate::text::{re, shorten};

/// How much of GitHub's message an error keeps.
const MESSAGE_LENGTH: usize = 300;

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

pub struct Call<'a> {
    pub method: Method,
    pub route: &'a str,
}

impl Call<'_> {
    fn path(&self) -> &str {
        self.route.split_once('?').map_or(self.route, |(path, _)| path)
    }

    /// How errors name the call. The code of the manifest flow is a secret, and is left out.
    fn name(&self) -> String {
        let path = re!(r"(/app-manifests/)[^/]+").replace(self.path(), "${1}CODE");
        format!("{} {path}", self.method)
    }

    /// URLs drop the segments `.` and `..`, so removing a label of such a name would call its
    /// issue.
    pub fn check_route(&self) -> Result<()> {
        if self.path().split('/').any(|segment| matches!(segment, "." | "..")) {
            return Err(Error::Missing(self.name(), StatusCode::NOT_FOUND));
        }
        Ok(())
    }

    pub async fn within<T>(
        &self,
        timeout: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::time::timeout(timeout, work).await.map_err(|_| self.unclear("timed out"))?
    }

    pub async fn read(&self, response: Response<Body>) -> Result<(HeaderMap, Bytes)> {
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, limits::GITHUB_ANSWER_BYTES).await;
        Ok((head.headers, bytes.map_err(|error| self.broke(&error))?))
    }

    pub fn parse<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        serde_json::from_slice(bytes).map_err(|error| self.unclear(error))
    }

    pub fn unclear(&self, cause: impl ToString) -> Error {
        Error::Unclear { call: self.name(), cause: cause.to_string(), status: None }
    }

    /// An error of the connection. Its deepest cause says the most, such as "Connection refused".
    pub fn broke(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        match std::iter::successors(Some(error), |error| error.source()).last() {
            // reqwest's own message holds the URL, and that of a log is a secret.
            Some(cause) if !cause.is::<reqwest::Error>() => self.unclear(cause),
            _ => self.unclear("the connection failed"),
        }
    }

    /// An error of octocrab. We check the call's status ourselves, so an answer of GitHub in here
    /// is one to the request for an installation token.
    pub fn failed(&self, error: octocrab::Error) -> Error {
        let octocrab::Error::GitHub { source, .. } = error else { return self.broke(&error) };
        let GitHubError { status_code, headers, message, .. } = *source;
        match self.answered(status_code, &headers.unwrap_or_default(), &message) {
            // "Not found" means that the installation is gone, and with it all that it could see.
            error @ (Error::RateLimited { .. } | Error::Missing(..)) => error,
            _ => Error::Unclear {
                call: self.name(),
                cause: format!(
                    "no installation token: {status_code} {}",
                    shorten(&message, MESSAGE_LENGTH)
                ),
                // A server error here says nothing about the call itself.
                status: status_code.is_client_error().then_some(status_code),
            },
        }
    }

    /// The error for an answer that is no success.
    pub async fn refusal(&self, response: Response<Body>) -> Error {
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, limits::LINE_BYTES).await.unwrap_or_default();
        let problem: Problem = serde_json::from_slice(&bytes).unwrap_or_default();
        self.answered(head.status, &head.headers, &problem.to_string())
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
            // GitHub reports this secondary limit as a validation error.
            422 if message.contains("submitted too quickly") => {
                Error::RateLimited { retry_after, reset: None }
            }
            400..=499 => Error::Refused {
                call: self.name(),
                status,
                message: shorten(message, MESSAGE_LENGTH).into(),
            },
            _ => Error::Unclear {
                call: self.name(),
                cause: status.to_string(),
                status: Some(status),
            },
        }
    }
}
