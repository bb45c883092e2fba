//! A cache of GitHub's last answer to each route, so that a read can be conditional: an answer of
//! 304 costs none of the rate limit. GitHub is asked every time, so nothing here is ever stale.

use std::time::Duration;

use axum::body::Bytes;
use http::HeaderValue;
use moka::future::Cache;

use crate::limits;

/// Longer than the time between two polls.
const KEPT_UNUSED: Duration = Duration::from_secs(2 * 3600);
/// About what an entry takes besides its route and body.
const ENTRY_BYTES: usize = 500;

/// One page, as GitHub sent it.
#[derive(Clone)]
pub struct RawPage {
    pub body: Bytes,
    /// The route of the next page.
    pub next: Option<String>,
}

#[derive(Clone)]
pub enum Answer {
    Found { etag: HeaderValue, page: RawPage },
    NotFound,
}

/// All of an App's installations share one cache, and with it one limit.
#[derive(Clone)]
pub struct Answers {
    installation: Option<u64>,
    cache: Cache<(Option<u64>, String), Answer>,
}

impl Answers {
    pub fn new() -> Self {
        let size = |(_, route): &(Option<u64>, String), answer: &Answer| {
            let body = match answer {
                Answer::Found { page, .. } => page.body.len(),
                Answer::NotFound => 0,
            };
            u32::try_from(ENTRY_BYTES + route.len() + body).unwrap_or(u32::MAX)
        };
        let cache = Cache::builder()
            .weigher(size)
            .max_capacity(limits::CACHED_ANSWER_BYTES as u64)
            .time_to_idle(KEPT_UNUSED)
            .build();
        Self { installation: None, cache }
    }

    pub fn for_installation(&self, id: u64) -> Self {
        Self { installation: Some(id), cache: self.cache.clone() }
    }

    pub async fn get(&self, route: &str) -> Option<Answer> {
        self.cache.get(&(self.installation, route.to_owned())).await
    }

    /// With `None`, forgets the route's answer.
    pub async fn set(&self, route: &str, answer: Option<Answer>) {
        let key = (self.installation, route.to_owned());
        match answer {
            Some(answer) => self.cache.insert(key, answer).await,
            None => self.cache.invalidate(&key).await,
        }
    }
}
