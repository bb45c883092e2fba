//! Builds octocrab from its tower layers.
//!
//! Its ready-made stack will not do: it turns a redirected POST into a GET and reports success, and
//! it does not follow a POST to a renamed repository. No layer here retries a failed call.

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::OptionFuture;
use http::header::{ACCEPT, AUTHORIZATION};
use http::{HeaderName, HeaderValue, Method, Request, StatusCode, Uri};
use http_body_util::Limited;
use octocrab::service::middleware::base_uri::BaseUriLayer;
use octocrab::service::middleware::extra_headers::ExtraHeadersLayer;
use octocrab::service::middleware::reqwest_connector::ReqwestConnector;
use octocrab::{AuthState, OctoBody, Octocrab, OctocrabBuilder};
use tokio::sync::Semaphore;
use tower::{ServiceExt, service_fn};
use tower_http::follow_redirect::FollowRedirectLayer;
use tower_http::follow_redirect::policy::{Action, Attempt, Policy};
use url::{Origin, Url};

use crate::{limits, outbound};

/// The next version drops `merge_commit_sha` from pull requests.
const API_VERSION: &str = "2022-11-28";
const MOST_REDIRECTS: usize = 5;

/// Must be called within a tokio runtime.
pub fn octocrab(api: &Url, auth: AuthState) -> Result<Octocrab> {
    let connector = ReqwestConnector::new(outbound::client().build()?);
    let send = service_fn(move |request: Request<OctoBody>| {
        // octocrab reads the answer to its POST for a token with no limit of its own. A GET may be
        // a long download, which its reader limits.
        let is_read = request.method() == Method::GET;
        let limit = if is_read { usize::MAX } else { limits::GITHUB_ANSWER_BYTES };
        let limited = connector
            .clone()
            .map_response(move |response| response.map(|body| Limited::new(body, limit)));
        // A redirect drops the extension, so a slow download from another host holds no permit.
        let permits = request.extensions().get::<Arc<Semaphore>>().cloned();
        async move {
            let _permit = OptionFuture::from(permits.map(Semaphore::acquire_owned)).await;
            limited.oneshot(request).await
        }
    });
    let redirects = Redirects { api: api.origin(), followed: 0 };
    let headers = vec![
        (ACCEPT, HeaderValue::from_static("application/vnd.github+json")),
        (HeaderName::from_static("x-github-api-version"), HeaderValue::from_static(API_VERSION)),
    ];
    let base = format!("{}{}", api.origin().ascii_serialization(), api.path());
    Ok(OctocrabBuilder::new_empty()
        .with_service(send)
        .with_layer(&FollowRedirectLayer::with_policy(redirects))
        .with_layer(&ExtraHeadersLayer::new(Arc::new(headers)))
        .with_layer(&BaseUriLayer::new(base.parse()?))
        .with_auth(auth)
        .build()?)
}

/// A renamed repository answers 301 to a read and 307 to a write, and a log is on another host.
/// Tokens and writes go only to the API's own origin.
#[derive(Clone)]
struct Redirects {
    api: Origin,
    followed: usize,
}

impl Redirects {
    fn is_api(&self, uri: &Uri) -> bool {
        Url::parse(&uri.to_string()).is_ok_and(|url| url.origin() == self.api)
    }
}

impl<E> Policy<OctoBody, E> for Redirects {
    fn redirect(&mut self, attempt: &Attempt<'_>) -> Result<Action, E> {
        self.followed += 1;
        let is_read = attempt.previous_method() == Method::GET;
        let keeps_method = matches!(
            attempt.status(),
            StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
        );
        let is_safe = is_read || (keeps_method && self.is_api(attempt.location()));
        Ok(if is_safe && self.followed <= MOST_REDIRECTS { Action::Follow } else { Action::Stop })
    }

    fn on_request(&mut self, request: &mut Request<OctoBody>) {
        if !self.is_api(request.uri()) {
            request.headers_mut().remove(AUTHORIZATION);
        }
    }

    fn clone_body(&self, body: &OctoBody) -> Option<OctoBody> {
        body.try_clone()
    }
}
