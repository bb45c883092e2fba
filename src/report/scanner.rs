//! Finds the failures in lit's and ninja's output. It is fed lines, from a comment or a streamed log alike.
//!
//! Only lines at column 0 count: a test that runs lit or ninja quotes their output behind `# | `.

use serde::{Deserialize, Serialize};

use super::output::Output;
use super::{Class, Failure, FailureSet, Kind, Symptom, line};
use crate::text::re;

/// What a log holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scan {
    pub failures: Vec<Failure>,
    /// One of our limits ended the reading early.
    pub cut: bool,
}

#[derive(Default)]
pub struct Scanner {
    found: FailureSet,
    open: Option<(Failure, Output)>,
    /// Everything outside a failure's block.
    loose: Output,
    /// The last line on which lit itself gave up. It comes before ninja's `FAILED:`.
    lit_fatal: Option<String>,
    /// The code of the summary list that we are in.
    summary: Option<&'static str>,
}

impl Scanner {
    /// Whether the next line matters only if it opens a failure or complains.
    pub(super) fn is_between_failures(&self) -> bool {
        self.open.is_none() && self.summary.is_none()
    }

    pub fn feed(&mut self, raw: &str) {
        let line = &*line::clean(raw);
        if let Some(code) = self.summary {
            if line.starts_with("  ") && line.contains(" :: ") {
                return self.listed(code, line.trim());
            }
            self.summary = None;
        }
        let in_test = self.open.as_ref().is_some_and(|(failure, _)| failure.kind == Kind::Test);
        if let Some(found) = re!(r"^\*{4,} TEST '(.+)' FAILED \*{4,}$").captures(line) {
            self.open.take_if(|(failure, output)| failure.name == found[1] && output.is_empty());
            self.begin(Failure::lit_test(&found[1]));
        } else if let Some((code, name)) = status(line) {
            self.close();
            self.listed(code, name);
        } else if let Some(code) = summary(line) {
            self.close();
            self.summary = Some(code);
        } else if in_test && line != "********************" && !line.starts_with("command timed out") {
            self.test_output(line);
        } else if let Some(outputs) = line.strip_prefix("FAILED: ") {
            self.begin(Failure::target(outputs));
        } else if let (Some((_, output)), false) = (&mut self.open, in_test || ends_target(line)) {
            output.feed(line);
        } else {
            self.close();
            if re!(r"^[^ ]*lit(\.py)?: .*: fatal: ").is_match(line) {
                self.lit_fatal = Some(line.to_owned());
            }
            self.loose.feed(line);
        }
    }

    /// The failures without their wrappers. `step` names the failed step, which is the failure when the log names
    /// none, and one more when it hung.
    pub fn finish(mut self, step: Option<&str>) -> Scan {
        self.close();
        let cut = self.found.overflowed;
        let mut failures = self.found.into_vec();
        if failures.iter().any(|failure| !failure.is_wrapper()) {
            failures.retain(|failure| !failure.is_wrapper());
        } else {
            // Of wrappers around wrappers, the innermost is printed first.
            failures.truncate(1);
        }
        if let Some(step) = step.filter(|_| failures.is_empty() || self.loose.class() == Some(Class::Timeout)) {
            failures.push(self.loose.describe(Failure::step(step)));
        } else if let [wrapper] = &mut failures[..]
            && wrapper.is_wrapper()
            && wrapper.symptom.is_none()
        {
            *wrapper = self.loose.describe(wrapper.clone());
        }
        Scan { failures, cut }
    }

    /// Takes it from the step's own state that it was killed for silence.
    pub(super) fn timed_out(&mut self, state: &str) {
        self.loose.state(Symptom::new(Class::Timeout, state, "timeout", false));
    }

    fn begin(&mut self, failure: Failure) {
        self.close();
        let mut output = Output::default();
        if failure.is_wrapper() {
            self.lit_fatal.take().iter().for_each(|line| output.feed(line));
        }
        self.open = Some((failure, output));
    }

    fn test_output(&mut self, line: &str) {
        // One googletest shard reports each of its failed cases in turn.
        if let Some((failure, output)) = &self.open
            && output.case.is_some()
            && line == "Script:"
        {
            self.begin(failure.clone());
        }
        self.open.iter_mut().for_each(|(_, output)| output.feed(line));
    }

    /// A test that a status line or the summary names.
    fn listed(&mut self, code: &str, name: &str) {
        let mut output = Output::default();
        match code {
            "TIMEOUT" => drop(output.state(Symptom::new(Class::Timeout, "The test timed out", "timeout", false))),
            "XPASS" => output.feed("Exit Code: 0"),
            _ => {}
        }
        let failure = output.describe(Failure::lit_test(name)).settled();
        // A shard's status line comes just before its block, which names the case.
        if self.summary.is_some() || !matches!(failure.identity, super::Identity::Shard { .. }) {
            self.found.add(failure);
        } else {
            self.open = Some((failure, Output::default()));
        }
    }

    fn close(&mut self) {
        if let Some((failure, output)) = self.open.take() {
            self.found.add(output.describe(failure).settled());
        }
    }
}

fn status(line: &str) -> Option<(&str, &str)> {
    let pattern = re!(r"^(FAIL|XPASS|UNRESOLVED|TIMEOUT|KPASS|ERROR|NOEXE): (.+ :: .+?)( \([0-9]+ of [0-9]+[^)]*\))?$");
    let found = pattern.is_match(line).then(|| pattern.captures(line))??;
    let name = found.get(2)?.as_str();
    // lldb's test runner prints `FAIL: LLDB (config) :: case` inside a test.
    (!name.starts_with("LLDB (")).then_some((found.get(1)?.as_str(), name))
}

fn summary(line: &str) -> Option<&'static str> {
    match line.strip_suffix("):")?.split_once(" Tests (")?.0 {
        "Failed" | "Unresolved" => Some("FAIL"),
        "Timed Out" => Some("TIMEOUT"),
        "Unexpectedly Passed" => Some("XPASS"),
        _ => None,
    }
}

fn ends_target(line: &str) -> bool {
    line::is_progress(line) || re!(r"^(ninja: build stopped|@@@|##\[|command timed out)").is_match(line)
}
