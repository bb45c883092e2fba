//! Walks through a repository's issues or comments in the order of their last change.

use anyhow::Result;
use jiff::Timestamp;
use serde::de::DeserializeOwned;

use crate::github::model::{Comment, Issue};
use crate::github::{Feed, paging};
use crate::scope::Scope;

pub trait Item: DeserializeOwned {
    fn changed_at(&self) -> Timestamp;
}

impl Item for Issue {
    fn changed_at(&self) -> Timestamp {
        self.updated_at.unwrap_or_default()
    }
}

impl Item for Comment {
    fn changed_at(&self) -> Timestamp {
        self.updated_at
    }
}

pub struct Walk {
    feed: Feed,
    /// Everything that changed before then has been handed out, so a new walk can start there.
    pub since: Timestamp,
    /// The last page moved `since`.
    pub advanced: bool,
    next: Option<String>,
}

impl Walk {
    pub fn new(scope: &Scope<'_>, feed: Feed, since: Timestamp) -> Self {
        Self {
            feed,
            since,
            advanced: false,
            next: Some(scope.github().feed(feed, since, paging::LARGEST)),
        }
    }

    /// Pages overlap. Asking anew from the last time seen avoids GitHub's limit on deep paging, and
    /// skips nothing when an item that changes meanwhile shifts the rest.
    pub async fn page<T: Item>(&mut self, scope: &Scope<'_>) -> Result<Option<Vec<T>>> {
        let Some(route) = self.next.take() else { return Ok(None) };
        let Some(page) = scope.page::<T>(&route).await? else {
            return Ok(None);
        };
        let last = page.items.last().map_or(self.since, Item::changed_at);
        self.advanced = last.as_second() > self.since.as_second();
        self.since = self.since.max(last);
        let anew = |link: &str| {
            scope.github().feed(self.feed, last, paging::size(link).unwrap_or(paging::LARGEST))
        };
        self.next = page.next.map(|link| if self.advanced { anew(&link) } else { link });
        Ok(Some(page.items))
    }
}
