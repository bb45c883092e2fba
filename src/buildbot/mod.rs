//! Reads builds from Buildbot's REST API. Only numbers come from a comment, never a host.

mod http;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

pub use self::http::{Buildbot, Error};
use self::http::{Keep, Result};
use crate::limits;
use crate::report::{Failure, FailureSet, LogReader, Scan};
use crate::verdict::{BuildResult, Commit};

/// The failed steps, and the logs of one step, that are read of a build. Beyond them the scan counts as cut.
const STEPS: usize = 8;
const LOGS: usize = 25;

/// Buildbot's `results`.
const SUCCESS: i64 = 0;
const WARNINGS: i64 = 1;
const FAILURE: i64 = 2;

#[derive(Clone, Debug, Deserialize)]
pub struct Build {
    pub number: u64,
    pub complete: bool,
    results: Option<i64>,
    complete_at: Option<i64>,
    /// Each is a value and where it came from.
    #[serde(default)]
    properties: BTreeMap<String, (Revision, String)>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Revision {
    One(String),
    /// A build of several code bases has a map here.
    Other(serde::de::IgnoredAny),
}

#[derive(Clone, Debug, Deserialize)]
pub struct Step {
    stepid: u64,
    pub name: String,
    results: Option<i64>,
    #[serde(default)]
    state_string: String,
}

#[derive(Deserialize)]
struct Log {
    logid: u64,
    name: String,
}

impl Build {
    pub fn result(&self) -> BuildResult {
        match self.results {
            Some(SUCCESS | WARNINGS) => BuildResult::Passed,
            Some(FAILURE) => BuildResult::Failed,
            _ => BuildResult::Void,
        }
    }

    pub fn finished_at(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.complete_at?).ok()
    }

    pub fn revision(&self) -> Option<&str> {
        ["got_revision", "revision"].iter().find_map(|name| match self.properties.get(*name)? {
            (Revision::One(sha), _) if !sha.is_empty() => Some(sha.as_str()),
            _ => None,
        })
    }
}

impl Step {
    pub fn passed(&self) -> bool {
        self.results == Some(SUCCESS)
    }

    fn failed(&self) -> bool {
        self.results == Some(FAILURE)
    }
}

impl Log {
    /// An ordinary lit step has one such log for each failed test.
    fn is_of_one_test(&self) -> bool {
        self.name.split_once(": ").is_some_and(|(code, _)| matches!(code, "FAIL" | "XPASS" | "UNRESOLVED" | "TIMEOUT"))
    }
}

const REVISIONS: &str = "property=revision&property=got_revision";

impl Buildbot {
    pub async fn builder_name(&self, builder: u64) -> Result<String> {
        #[derive(Deserialize)]
        struct Builder {
            name: String,
        }
        let found: Vec<Builder> = self.list(&format!("builders/{builder}"), "builders", Keep::Long).await?;
        Ok(found.into_iter().next().ok_or(Error::Missing)?.name)
    }

    pub async fn build(&self, builder: u64, number: u64) -> Result<Build> {
        let found =
            self.list(&format!("builders/{builder}/builds/{number}?{REVISIONS}"), "builds", Keep::Briefly).await?;
        found.into_iter().next().ok_or(Error::Missing)
    }

    /// The finished builds that follow `number` without a gap.
    pub async fn builds_after(&self, builder: u64, number: u64, limit: usize) -> Result<Vec<Build>> {
        let route = format!("builders/{builder}/builds?number__gt={number}&order=number&limit={limit}&{REVISIONS}");
        let builds: Vec<Build> = self.list(&route, "builds", Keep::Briefly).await?;
        let follows =
            |(build, count): &(Build, u64)| build.complete && build.number.checked_sub(number) == Some(*count);
        Ok(builds.into_iter().zip(1..).take(limit).take_while(follows).map(|(build, _)| build).collect())
    }

    /// The steps of a finished build.
    pub async fn steps(&self, builder: u64, number: u64) -> Result<Vec<Step>> {
        self.list(&format!("builders/{builder}/builds/{number}/steps"), "steps", Keep::Long).await
    }

    /// The changes since the builder's last success, as far as Buildbot knows them.
    pub async fn changes(&self, builder: u64, number: u64) -> Result<Vec<Commit>> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Change {
            comments: String,
            author: String,
            files: Vec<String>,
        }
        let route = format!("builders/{builder}/builds/{number}/changes");
        let changes: Vec<Change> = self.list(&route, "changes", Keep::Long).await?;
        Ok(changes.into_iter().map(|it| Commit { message: it.comments, author: it.author, files: it.files }).collect())
    }

    /// What failed in these steps.
    pub async fn failures(&self, steps: &[Step]) -> Result<Scan> {
        let failed: Vec<_> = steps.iter().filter(|step| step.failed()).collect();
        let (mut found, mut cut) = (FailureSet::default(), failed.len() > STEPS);
        for step in failed.into_iter().take(STEPS) {
            let logs: Vec<Log> = self.list(&format!("steps/{}/logs", step.stepid), "logs", Keep::Long).await?;
            let logs: Vec<_> = logs.iter().filter(|log| log.is_of_one_test() || log.name == "stdio").collect();
            cut |= logs.len() > LOGS;
            for log in logs.into_iter().take(LOGS) {
                // A step that hung is a failure of its own. Any other is one only by what its log names.
                let hung = (log.name == "stdio" && step.state_string.contains("timed out")).then_some(&*step.name);
                let scan = self.scan(log.logid, LogReader::new(limits::BUILDBOT_LOG_BYTES), hung).await?;
                cut |= scan.cut;
                found.extend(scan.failures.into_iter().map(|it| Failure { steps: vec![step.name.clone()], ..it }));
            }
        }
        Ok(Scan { cut: cut || found.overflowed, failures: found.into_vec() })
    }
}
