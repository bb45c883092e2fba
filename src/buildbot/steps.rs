//! A build's steps, and the failures in their logs.

use serde::Deserialize;

use super::http::{Error, Result};
use super::{FAILURE, SUCCESS, Visit};
use crate::limits;
use crate::model::{Failure, FailureSet, Kind};
use crate::parse::{self, LogReader, Scan};

/// The failed steps that are read of a build. Beyond them the scan counts as cut.
const STEPS: usize = 8;
/// A step keeps a log of its own for at most this many failed tests.
const TEST_LOGS: usize = 20;
/// A step's command stands at the top of its log.
const COMMAND_BYTES: usize = 16 * 1024;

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
    /// `d` once Buildbot has deleted it. It then answers with an empty log.
    #[serde(default, rename = "type")]
    kind: String,
}

/// How much of a failed build is downloaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// The small logs of single tests stand in for a step's whole output, which can have 100,000
    /// lines.
    Tests,
    /// The whole output too, since it can hold a build error beside the tests. A verdict needs
    /// that.
    Whole,
}

impl Step {
    pub fn passed(&self) -> bool {
        self.results == Some(SUCCESS)
    }

    pub fn failed(&self) -> bool {
        self.results == Some(FAILURE)
    }

    /// It runs a script that opens steps of its own, and repeats their output.
    pub fn is_parent(&self) -> bool {
        self.name == "annotate"
    }
}

impl Log {
    fn is_of_one_test(&self) -> bool {
        self.name
            .split_once(": ")
            .is_some_and(|(code, _)| matches!(code, "FAIL" | "XPASS" | "UNRESOLVED" | "TIMEOUT"))
    }
}

impl Visit<'_> {
    pub async fn steps(&self, builder: u64, number: u64) -> Result<Vec<Step>> {
        self.list(&format!("builders/{builder}/builds/{number}/steps"), "steps").await
    }

    /// What failed in these steps.
    pub async fn failures(&self, steps: &[Step], depth: Depth) -> Result<Scan> {
        let mut failed: Vec<_> = steps.iter().filter(|step| step.failed()).collect();
        let has_failed_children = failed.len() > 1;
        failed.retain(|step| depth == Depth::Whole || !(step.is_parent() && has_failed_children));
        failed.sort_by_key(|step| step.is_parent());
        let mut all = Scan { cut: failed.len() > STEPS, ..Scan::default() };
        let mut found = FailureSet::default();
        for step in failed.into_iter().take(STEPS) {
            let only_repeats = step.is_parent() && has_failed_children;
            for scan in self.scans(step, depth).await? {
                all.cut |= scan.cut;
                all.retried.extend(scan.retried);
                let failures = scan
                    .failures
                    .into_iter()
                    .filter(|failure| !only_repeats || failure.kind != Kind::Step);
                let steps = if only_repeats { Vec::new() } else { vec![step.name.clone()] };
                found.extend(failures.map(|failure| Failure { steps: steps.clone(), ..failure }));
            }
        }
        Ok(Scan { cut: all.cut || found.overflowed, failures: found.into_vec(), ..all })
    }

    /// The options of the last step that ran CMake before the build failed. With several stages,
    /// that is the failing one's.
    pub async fn cmake_options(&self, steps: &[Step]) -> Result<Vec<String>> {
        let first_failure =
            steps.iter().position(|step| step.failed() && !step.is_parent()).unwrap_or(steps.len());
        let configures =
            |step: &&Step| ["cmake", "configure"].iter().any(|word| step.name.contains(word));
        let Some(step) = steps.iter().take(first_failure + 1).rfind(configures) else {
            return Ok(Vec::new());
        };
        let logs: Vec<Log> = self.list(&format!("steps/{}/logs", step.stepid), "logs").await?;
        let mut top = Vec::new();
        if let Some(stdio) = logs.iter().find(|log| log.name == "stdio") {
            let keep = |chunk: &[u8]| {
                top.extend_from_slice(chunk);
                top.len() < COMMAND_BYTES
            };
            self.stream(stdio.logid, keep).await?;
        }
        Ok(parse::cmake_options(&String::from_utf8_lossy(&top)))
    }

    async fn scans(&self, step: &Step, depth: Depth) -> Result<Vec<Scan>> {
        let logs: Vec<Log> = self.list(&format!("steps/{}/logs", step.stepid), "logs").await?;
        let of_tests: Vec<_> = logs.iter().filter(|log| log.is_of_one_test()).collect();
        let stdio = logs.iter().find(|log| log.name == "stdio");
        let hung = step.state_string.contains("timed out");
        let tests_tell_all = !of_tests.is_empty() && of_tests.len() < TEST_LOGS && !hung;
        let mut scans = Vec::new();
        if let Some(stdio) = stdio.filter(|_| depth == Depth::Whole || !tests_tell_all) {
            // A step is a failure of its own if it hung, or if nothing in it is named.
            scans
                .push(self.scan(stdio, (hung || of_tests.is_empty()).then_some(&step.name)).await?);
        }
        // The whole output has what the single logs have, unless the step was told to be brief.
        let explained = scans
            .iter()
            .flat_map(|scan| &scan.failures)
            .filter(|it| it.kind == Kind::Test && !it.output.is_empty());
        if explained.count() < of_tests.len() {
            for log in of_tests.into_iter().take(TEST_LOGS) {
                scans.push(self.scan(log, None).await?);
            }
        }
        if scans.is_empty() {
            scans.push(Scan { failures: vec![Failure::step(&step.name)], ..Scan::default() });
        }
        Ok(scans)
    }

    async fn scan(&self, log: &Log, step: Option<&String>) -> Result<Scan> {
        if log.kind == "d" {
            return Err(Error::Deleted);
        }
        let mut reader = LogReader::new(limits::BUILDBOT_LOG_BYTES);
        self.stream(log.logid, |chunk| reader.push(chunk)).await?;
        Ok(reader.finish(step.map(String::as_str)))
    }
}
