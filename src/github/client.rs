//! Calls GitHub through octocrab, with a deadline, and reads the answers into our own types.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::StreamExt;
use http::header::{ETAG, IF_NONE_MATCH};
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use jiff::SignedDuration;
use octocrab::{AuthState, Octocrab};
use secrecy::SecretString;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use url::{Position, Url};

use super::answers::{Answer, Answers, RawPage};
use super::call::Call;
use super::error::{Error, Result};
use super::quota::Quota;
use super::{layers, paging};
use crate::clock::minutes;
use crate::text::re;

/// A download may be silent this many times as long as a call may take: two minutes by default.
pub const SILENCE_IN_TIMEOUTS: u32 = 6;
/// An installation's token lasts an hour, and is replaced this long before its end.
const RENEWAL_MARGIN: SignedDuration = minutes(5);
/// GitHub allows a caller 100.
const CALLS_AT_ONCE: usize = 90;
pub(super) const NO_BODY: Option<&()> = None;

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
        Client::new(self, token.map_or(AuthState::None, |token| AuthState::AccessToken { token }))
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

pub struct Page<T> {
    pub items: T,
    /// The route of the next page.
    pub next: Option<String>,
    /// It differs from the last answer to the same route, or that is not known.
    pub is_new: bool,
}

/// A page of one of the lists that GitHub wraps in an object.
#[derive(Deserialize)]
pub(super) struct Listing<T> {
    #[serde(alias = "artifacts", alias = "check_runs", alias = "jobs", alias = "repositories")]
    #[serde(alias = "statuses", alias = "workflow_runs", alias = "workflows")]
    pub items: Vec<T>,
    #[serde(default)]
    pub total_count: usize,
}

pub struct Client {
    octocrab: Octocrab,
    /// Present for an installation. Held while its token is fetched, so that calls which start
    /// together share one.
    token_lock: Option<tokio::sync::Mutex<()>>,
    quota: Mutex<Option<Quota>>,
    is_anonymous: bool,
    calls_made: AtomicU32,
    call_limit: AtomicU32,
    answers: Answers,
    /// Each request takes a permit until GitHub's API has answered it: see `layers`.
    permits: Arc<Semaphore>,
    timeout: Duration,
}

impl Client {
    pub(super) fn new(api: &Api, auth: AuthState) -> anyhow::Result<Self> {
        let is_anonymous = matches!(auth, AuthState::None);
        let octocrab = layers::octocrab(&api.url, auth)?;
        Ok(Self { is_anonymous, ..Self::over(octocrab, Answers::new(), api.timeout) })
    }

    /// A client for one of this App's installations, on the same connections.
    pub(super) fn for_installation(&self, id: u64) -> anyhow::Result<Self> {
        let octocrab = self.octocrab.installation(id.into())?;
        let client = Self::over(octocrab, self.answers.for_installation(id), self.timeout);
        Ok(Self { token_lock: Some(tokio::sync::Mutex::default()), ..client })
    }

    fn over(octocrab: Octocrab, answers: Answers, timeout: Duration) -> Self {
        Self {
            octocrab,
            token_lock: None,
            quota: Mutex::default(),
            is_anonymous: false,
            calls_made: AtomicU32::new(0),
            call_limit: AtomicU32::new(u32::MAX),
            answers,
            permits: Semaphore::new(CALLS_AT_ONCE).into(),
            timeout,
        }
    }

    pub fn quota(&self) -> Option<Quota> {
        *self.quota.lock().ok()?
    }

    pub fn calls_made(&self) -> u32 {
        self.calls_made.load(Ordering::Relaxed)
    }

    /// Once this many calls have been made, each further one fails as if GitHub had not answered.
    pub fn limit_calls(&self, total: u32) {
        self.call_limit.store(total, Ordering::Relaxed);
    }

    /// By our own limit, and by GitHub's.
    pub fn calls_left(&self) -> u32 {
        let ours = self.call_limit.load(Ordering::Relaxed).saturating_sub(self.calls_made());
        self.quota().map_or(ours, |quota| quota.remaining.min(ours))
    }

    fn count_call(&self, call: &Call<'_>) -> Result<()> {
        let limit = self.call_limit.load(Ordering::Relaxed);
        let next = |made: u32| (limit == u32::MAX || made < limit).then(|| made.wrapping_add(1));
        let counted = self.calls_made.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next);
        counted.map(drop).map_err(|_| call.unclear("the calls for one event are used up"))
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T> {
        Ok(self.page(route).await?.items)
    }

    pub(super) async fn page<T: DeserializeOwned>(&self, route: &str) -> Result<Page<T>> {
        let call = Call { method: Method::GET, route };
        let last = self.answers.get(route).await;
        // GitHub sometimes answers 404 for what exists, and callers act on "not found". So ask
        // again, unless the last answer was the same or we have only 60 calls an hour.
        let doubts_a_404 = !matches!(last, Some(Answer::NotFound)) && !self.is_anonymous;
        let page = match self.read(&call, &last).await {
            Err(Error::Missing(..)) if doubts_a_404 => self.read(&call, &last).await,
            other => other,
        };
        if let Err(Error::Missing(..)) = page {
            self.answers.set(route, Some(Answer::NotFound)).await;
        }
        let RawPage { body, next } = page?;
        let is_new = !matches!(last, Some(Answer::Found { page, .. }) if page.body == body);
        Ok(Page { items: call.parse(&body)?, next, is_new })
    }

    /// A GET, which is conditional if the last answer had an ETag.
    async fn read(&self, call: &Call<'_>, last: &Option<Answer>) -> Result<RawPage> {
        let (etag, known) = match last {
            Some(Answer::Found { etag, page }) => (Some(etag), Some(page)),
            _ => (None, None),
        };
        let read = async {
            let response = self.send(call, NO_BODY, etag).await?;
            if let Some(known) = known.filter(|_| response.status() == StatusCode::NOT_MODIFIED) {
                return Ok(known.clone());
            }
            let (headers, body) = call.read(response).await?;
            let page = RawPage { body, next: next(&headers) };
            let etag = headers.get(ETAG).filter(|_| !can_grow_unseen(call.route, &page)).cloned();
            let answer = etag.map(|etag| Answer::Found { etag, page: page.clone() });
            self.answers.set(call.route, answer).await;
            Ok(page)
        };
        call.within(self.timeout, read).await
    }

    /// A page of a list that polling depends on. GitHub answers 5xx when a page takes it too long
    /// to build, so we then ask for a smaller one from the same item on. The next has that size
    /// too.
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

    /// Every page of a list that polling depends on, and how many items GitHub says that it has.
    pub(super) async fn listed_or_smaller<T: DeserializeOwned>(
        &self,
        route: &str,
    ) -> Result<(Vec<T>, usize)> {
        let (mut all, mut total, mut next) = (Vec::new(), 0, Some(route.to_owned()));
        while let Some(route) = next {
            let page = self.page_or_smaller::<Listing<T>>(&route).await?;
            all.extend(page.items.items);
            (total, next) = (page.items.total_count, page.next);
        }
        Ok((all, total))
    }

    /// Every item of a list whose pages are [`Listing`]s.
    pub(super) async fn listed<T: DeserializeOwned>(&self, route: String) -> Result<Vec<T>> {
        self.all(route, |page: Listing<T>| page.items).await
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
        let call = Call { method: Method::POST, route };
        let bytes = self.exchange(&call, Some(body)).await?;
        call.parse(&bytes)
    }

    /// A write whose answer does not matter.
    pub(super) async fn write(
        &self,
        method: Method,
        route: &str,
        body: Option<&impl Serialize>,
    ) -> Result<()> {
        let call = Call { method, route };
        match self.exchange(&call, body).await {
            // Callers take this for "gone already", so make sure.
            Err(Error::Missing(..)) if call.method == Method::DELETE => {
                self.exchange(&call, NO_BODY).await.map(drop)
            }
            other => other.map(drop),
        }
    }

    /// Hands the body to `read` in chunks, until that returns false. It may take any time, as long
    /// as bytes keep coming.
    pub(super) async fn stream(
        &self,
        route: &str,
        mut read: impl FnMut(&[u8]) -> bool,
    ) -> Result<()> {
        let call = Call { method: Method::GET, route };
        let response = call.within(self.timeout, self.send(&call, NO_BODY, None)).await?;
        let mut chunks = response.into_body().into_data_stream();
        loop {
            let chunk =
                async { chunks.next().await.transpose().map_err(|error| call.broke(&error)) };
            match call.within(self.timeout * SILENCE_IN_TIMEOUTS, chunk).await? {
                Some(chunk) if read(&chunk) => {}
                _ => return Ok(()),
            }
        }
    }

    async fn exchange(&self, call: &Call<'_>, body: Option<&impl Serialize>) -> Result<Bytes> {
        let read = async { call.read(self.send(call, body, None).await?).await };
        Ok(call.within(self.timeout, read).await?.1)
    }

    /// A successful answer, with its body yet to be read. With `etag`, 304 counts as one.
    ///
    /// If GitHub refuses an installation's token, octocrab gets a new one and sends the call once
    /// more. That is safe even for a write, since GitHub has done nothing.
    async fn send(
        &self,
        call: &Call<'_>,
        body: Option<&impl Serialize>,
        etag: Option<&HeaderValue>,
    ) -> Result<Response<Body>> {
        call.check_route()?;
        self.count_call(call)?;
        let answer = async {
            if let Some(lock) = &self.token_lock {
                let _held = lock.lock().await;
                self.octocrab.installation_token_with_buffer(RENEWAL_MARGIN).await?;
            }
            let mut head = Request::builder().method(&call.method).uri(call.route);
            head = head.extension(self.permits.clone());
            if let Some(etag) = etag {
                head = head.header(IF_NONE_MATCH, etag);
            }
            self.octocrab.execute(self.octocrab.build_request(head, body)?).await
        };
        let response = answer.await.map_err(|error| call.failed(error))?.map(Body::new);
        if let (Some(seen), Ok(mut quota)) = (Quota::of(response.headers()), self.quota.lock()) {
            *quota = Some(seen);
        }
        let is_unchanged = etag.is_some() && response.status() == StatusCode::NOT_MODIFIED;
        if !response.status().is_success() && !is_unchanged {
            return Err(call.refusal(response).await);
        }
        Ok(response)
    }
}

/// An ETag covers only the body. A last page that is full keeps its ETag when another is added.
fn can_grow_unseen(route: &str, page: &RawPage) -> bool {
    let length = || Some(serde_json::from_slice::<Vec<IgnoredAny>>(&page.body).ok()?.len() as u64);
    page.next.is_none() && length() >= Some(paging::size(route).unwrap_or(paging::USUAL))
}

/// The next page's path and query. Its host is always ours.
fn next(headers: &HeaderMap) -> Option<String> {
    let link = re!(r#"<([^>]+)>; *rel="next""#).captures(headers.get("link")?.to_str().ok()?)?;
    Some(Url::parse(&link[1]).ok()?[Position::BeforePath..].to_owned())
}
