//! CTest. Where a test is a googletest program and its output is shown, the failures are that
//! program's cases.

use indexmap::IndexMap;

use super::googletest::{Googletest, ended_early};
use super::test_failure::words;
use super::{Found, Reader, TestFailure};
use crate::model::Failure;
use crate::parse::excerpt::Excerpt;
use crate::parse::path::located_in;
use crate::text::re;

pub const CUES: &str = "Test project ";

/// The output of one of CTest's tests.
#[derive(Default)]
pub struct TestOutput {
    cases: Googletest,
    output: Excerpt,
}

#[derive(Default)]
struct Test {
    /// Its name, and how its last failed try ended.
    failed: Option<(String, String)>,
    has_passed: bool,
    output: TestOutput,
}

#[derive(Default)]
pub struct Ctest {
    is_running: bool,
    /// By number.
    tests: IndexMap<String, Test>,
    /// The test whose result came last. With `--output-on-failure`, its output follows.
    current: Option<String>,
}

impl Reader for Ctest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some([number, name, result]) = status(line) {
            self.is_running = true;
            self.note(number, name, result, found);
        } else if !self.is_running {
            self.is_running = line.starts_with("Test project ");
            return self.is_running;
        } else if line.contains("% tests passed") || line.starts_with("No tests were found") {
            self.close(found);
        } else if re!(r"^ +Start +[0-9]+: |^test [0-9]+$").is_match(line) {
            self.current = None;
        } else if let Some((number, text)) = self.output_of(line)
            && let Some(test) = found.entry(&mut self.tests, &number)
        {
            test.output.push(text, found);
        } else {
            return false;
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.is_running
    }

    fn close(&mut self, found: &mut Found) {
        for test in std::mem::take(self).tests.into_values() {
            let Some((name, result)) = test.failed else { continue };
            for failure in test.output.into_failures(&name, &result) {
                found.failed_once(failure, test.has_passed);
            }
        }
    }
}

impl Ctest {
    fn note(&mut self, number: &str, name: &str, result: &str, found: &mut Found) {
        self.current = None;
        if !matches!(result, "Passed" | "Skipped" | "Not Run (Disabled)") {
            let Some(test) = found.entry(&mut self.tests, number) else { return };
            (test.failed, test.has_passed) = (Some((name.to_owned(), result.to_owned())), false);
            self.current = Some(number.to_owned());
        } else if let Some(test) = self.tests.get_mut(number).filter(|test| test.failed.is_some()) {
            test.has_passed = true;
        } else {
            self.tests.shift_remove(number);
        }
    }

    /// The test that printed a line. With `--verbose`, each line has its number in front.
    fn output_of<'a>(&self, line: &'a str) -> Option<(String, &'a str)> {
        let is_known = |number: &str, text: &str| {
            self.tests.contains_key(number) || text.starts_with("Test command: ")
        };
        match re!("^([0-9]+): ?(.*)").captures(line).map(|parts| parts.extract().1) {
            Some([number, text]) if is_known(number, text) => Some((number.to_owned(), text)),
            _ => Some((self.current.clone()?, line)),
        }
    }
}

impl TestOutput {
    pub fn push(&mut self, line: &str, found: &mut Found) {
        let preamble = ["Test command: ", "Working Directory: ", "Test timeout computed to be: "];
        if !preamble.iter().any(|opening| line.starts_with(opening)) {
            self.cases.read_case(line, found);
            self.output.push(line);
        }
    }

    /// `result` is CTest's word for how the test ended.
    pub fn into_failures(self, name: &str, result: &str) -> Vec<Failure> {
        let pattern = format!("^{}$", regex::escape(name));
        let command = ["ctest", "--test-dir", "build", "--output-on-failure", "-R", &pattern];
        let mut cases = self.cases.into_failures(result);
        if !cases.is_empty() {
            cases.iter_mut().for_each(|case| case.command = Some(words(&command)));
            return cases;
        }
        let output = self.output.into_text();
        let file = located_in(&output).next();
        let test = TestFailure { file, output, ..TestFailure::new("ctest", name, None, &command) };
        if result != "Failed" {
            return vec![ended_early(test, result)];
        }
        let complaint =
            test.output.lines().find(|line| re!(r"(?i)error|fail|assert|expected").is_match(line));
        let error =
            complaint.or(test.output.lines().rfind(|line| !line.is_empty())).map(str::to_owned);
        vec![TestFailure { error, ..test }.into()]
    }
}

/// The number, name and result in `1/2 Test #7: name ....***Failed    0.01 sec`.
fn status(line: &str) -> Option<[&str; 3]> {
    let status = re!(
        r"^ *(?:[0-9]+/[0-9]+ +)?Test +#([0-9]+): (.+?) \.*(?:\*\*\*| {3}|\.)([A-Z].*?)(?: +[0-9.]+ sec)?$"
    );
    let [number, name, result] = status.captures(line)?.extract().1;
    // The reason for `Failed` follows it, such as a pattern that the output lacks.
    let result = result.trim_end_matches("***Exception:");
    Some([number, name, if result.starts_with("Failed") { "Failed" } else { result }])
}
