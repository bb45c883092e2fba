//! cargo-nextest. Each test's output holds a whole run of the standard harness, which is not read
//! again.

use indexmap::IndexMap;

use super::{Found, Reader, TestFailure, cargo};
use crate::parse::excerpt::Excerpt;
use crate::text::re;

pub const CUES: &str = "Nextest run";

#[derive(Default)]
struct Test {
    /// How its last failed try ended, such as `FAIL` or `SIGSEGV`.
    failed_with: Option<String>,
    has_passed: bool,
    output: Excerpt,
}

#[derive(Default)]
pub struct Nextest {
    is_running: bool,
    /// By binary and name.
    tests: IndexMap<String, Test>,
    current: Option<String>,
}

impl Reader for Nextest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if line.starts_with(" Nextest run ID ") {
            self.close(found);
            self.is_running = true;
        } else if let Some((status, name)) = status(line) {
            self.note(status, name, found);
        } else if !self.is_running {
            return false;
        } else if line.trim_start().starts_with("Summary [") {
            self.current = None;
            if !line.contains(" failed") && !line.contains(" timed out") {
                self.close(found);
            }
        } else if line == "error: test run failed" {
            self.close(found);
        } else if let Some(test) = self.current.as_ref().and_then(|name| self.tests.get_mut(name)) {
            test.output.push(line.strip_prefix("    ").unwrap_or(line));
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.is_running
    }

    fn close(&mut self, found: &mut Found) {
        for (name, Test { failed_with, has_passed, output }) in std::mem::take(self).tests {
            let Some(status) = failed_with else { continue };
            let mut failure = test(&name, output.into_text());
            failure.error = match status.as_str() {
                "TIMEOUT" | "TMT" => Some("TIMEOUT".into()),
                "FAIL" | "FLAKY" => failure.error,
                // The line of a retry has no room for the first letters of a signal.
                "ABRT" | "SEGV" | "KILL" | "BUS" | "ILL" => {
                    failure.error.or(Some(format!("SIG{status}")))
                }
                _ => failure.error.or(Some(status)),
            };
            found.failed_once(failure.into(), has_passed);
        }
    }
}

impl Nextest {
    fn note(&mut self, status: &str, name: &str, found: &mut Found) {
        self.current = None;
        let has_failed = self.tests.get(name).is_some_and(|test| test.failed_with.is_some());
        match status {
            "PASS" | "LEAK" if !has_failed => drop(self.tests.shift_remove(name)),
            "PASS" | "LEAK" | "FLAKY" => {
                let Some(test) = found.entry(&mut self.tests, name) else { return };
                test.failed_with.get_or_insert_with(|| status.to_owned());
                test.has_passed = true;
            }
            "SLOW" | "SKIP" | "RETRY" | "DELAY" | "TERMINATING" | "TRMNTG" | "SETUP" => {}
            // Without capture, a test's output follows its start. Otherwise it follows its result.
            _ => {
                let Some(test) = found.entry(&mut self.tests, name) else { return };
                if status != "START" {
                    (test.failed_with, test.has_passed) = (Some(status.to_owned()), false);
                }
                (self.is_running, self.current) = (true, Some(name.to_owned()));
            }
        }
    }
}

/// Reads `TRY 2 FAIL [   0.057s] (2/3) binary name`.
fn status(line: &str) -> Option<(&str, &str)> {
    let status = re!(
        r"^ *(?:TRY [0-9]+ +)?([A-Z][A-Z+-]+)(?: [0-9]+/[0-9]+)? \[(?:[ >]*[0-9]+\.[0-9]{3}s| {9})\] +(?:\([^)]*\) +)?([^ ]+ [^ ]+)$"
    );
    Some(status.captures(line)?.extract::<2>().1.into())
}

/// A test by its binary and its name, with a space between them.
pub fn test(name: &str, output: String) -> TestFailure {
    let filter = name.rsplit(' ').next().unwrap_or(name);
    let command = ["cargo", "nextest", "run", "--", "--exact", filter];
    let (file, error) = (cargo::panic_file(&output), cargo::error_in(&output));
    TestFailure { file, output, ..TestFailure::new("nextest", name, error, &command) }
}
