//! Reads builds from Buildbot's REST API. Only numbers come from a comment, never a host.

mod http;
mod steps;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use self::http::Result;
pub use self::http::{Buildbot, Error, Gate, REST, Visit};
pub use self::steps::Depth;
use crate::model::RunResult;

/// How many builds one request lists.
pub const PAGE: usize = 100;
/// `got_revision` is another repository's commit on builders that check out more than one.
const PROPERTIES: &str = "property=revision&property=branch";

/// Buildbot's `results`.
const SUCCESS: i64 = 0;
const WARNINGS: i64 = 1;
const FAILURE: i64 = 2;

#[derive(Clone, Debug, Deserialize)]
pub struct Build {
    pub buildid: u64,
    pub builderid: u64,
    pub workerid: Option<u64>,
    pub number: u64,
    pub complete: bool,
    results: Option<i64>,
    started_at: Option<i64>,
    complete_at: Option<i64>,
    /// Each is a value and where it came from.
    #[serde(default)]
    properties: BTreeMap<String, (Property, String)>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Property {
    Text(String),
    /// A build of several code bases has a map here.
    Other(serde::de::IgnoredAny),
}

impl Build {
    pub fn result(&self) -> RunResult {
        match self.results {
            Some(SUCCESS | WARNINGS) => RunResult::Passed,
            Some(FAILURE) => RunResult::Failed,
            _ => RunResult::Void,
        }
    }

    /// A step may have failed without failing the build.
    pub fn has_warnings(&self) -> bool {
        self.results == Some(WARNINGS)
    }

    pub fn started_at(&self) -> Option<Timestamp> {
        time(self.started_at.or(self.complete_at)?)
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        time(self.complete_at.or(self.started_at)?)
    }

    pub fn revision(&self) -> Option<&str> {
        self.property("revision")
    }

    pub fn branch(&self) -> Option<&str> {
        self.property("branch")
    }

    /// The pull request that it built before the merge.
    pub fn pull_request(&self) -> Option<u64> {
        self.branch()?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok()
    }

    /// The address that it cloned. Only [`Visit::build`] asks for it.
    pub fn repository(&self) -> Option<&str> {
        self.property("repository")
    }

    fn property(&self, name: &str) -> Option<&str> {
        match self.properties.get(name)? {
            (Property::Text(text), _) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

/// From 1970 to the year 3000, which leaves room for any sum that we do.
fn time(seconds: i64) -> Option<Timestamp> {
    Timestamp::from_second(seconds).ok().filter(|_| (0..32_503_680_000).contains(&seconds))
}

impl Visit<'_> {
    pub async fn builder_name(&self, builder: u64) -> Result<String> {
        self.name("builders", builder).await?.ok_or(Error::Missing)
    }

    pub async fn worker_name(&self, worker: u64) -> Result<Option<String>> {
        self.name("workers", worker).await
    }

    async fn builds(&self, route: String) -> Result<Vec<Build>> {
        self.list(&format!("{route}&{PROPERTIES}"), "builds").await
    }

    pub async fn build(&self, builder: u64, number: u64) -> Result<Build> {
        let found = self.builds(format!("builders/{builder}/builds/{number}?property=repository"));
        found.await?.into_iter().next().ok_or(Error::Missing)
    }

    /// One builder's builds that follow `number`.
    pub async fn builds_of(&self, builder: u64, number: u64, limit: usize) -> Result<Vec<Build>> {
        let query = format!("number__gt={number}&order=number&limit={limit}");
        self.builds(format!("builders/{builder}/builds?{query}")).await
    }

    /// One builder's builds before `number`, or its latest. Newest first.
    pub async fn builds_below(
        &self,
        builder: u64,
        number: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Build>> {
        let below = number.map(|number| format!("number__lt={number}&")).unwrap_or_default();
        self.builds(format!("builders/{builder}/builds?{below}order=-number&limit={limit}")).await
    }

    pub async fn builder_id(&self, name: &str) -> Result<Option<u64>> {
        #[derive(Deserialize)]
        struct Builder {
            builderid: u64,
            name: String,
        }
        let builders: Vec<Builder> = self.list("builders", "builders").await?;
        Ok(builders.into_iter().find(|it| it.name == name).map(|it| it.builderid))
    }

    /// A page of all builders' builds, oldest first. The list is indexed by id, which a build gets
    /// when it starts.
    pub async fn builds_after(&self, id: u64) -> Result<Vec<Build>> {
        self.builds(format!("builds?buildid__gt={id}&order=buildid&limit={PAGE}")).await
    }

    /// The same, newest first. With no id, the latest of all.
    pub async fn builds_before(&self, id: Option<u64>) -> Result<Vec<Build>> {
        let before = id.map(|id| format!("buildid__lt={id}&")).unwrap_or_default();
        self.builds(format!("builds?{before}order=-buildid&limit={PAGE}")).await
    }

    /// Those of up to a page of builds that have ended.
    pub async fn ended_builds(&self, ids: &[u64]) -> Result<Vec<Build>> {
        let ids: String = ids.iter().map(|id| format!("buildid={id}&")).collect();
        self.builds(format!("builds?{ids}complete=true&limit={PAGE}")).await
    }
}
