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
                if test.has_passed { found.passed_on_retry(failure) } else { found.fail(failure) }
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
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let numbered = line.split_once(':').filter(|(number, text)| {
            is_number(number)
                && (self.tests.contains_key(*number) || text.starts_with(" Test command: "))
        });
        match numbered {
            Some((number, text)) => {
                Some((number.to_owned(), text.strip_prefix(' ').unwrap_or(text)))
            }
            None => Some((self.current.clone()?, line)),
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
        let command =
            words(&["ctest", "--test-dir", "build", "--output-on-failure", "-R", &pattern]);
        let cases = self.cases.into_failures(result);
        if !cases.is_empty() {
            return cases
                .into_iter()
                .map(|case| Failure { command: Some(command.clone()), ..case })
                .collect();
        }
        let output = self.output.into_text();
        let file = located_in(&output).next();
        let test = TestFailure {
            tool: "ctest",
            name: name.to_owned(),
            file,
            error: None,
            command,
            output,
        };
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
    if !line.contains("Test ") || !line.contains(" #") {
        return None;
    }
    let status = re!(
        r"^ *(?:[0-9]+/[0-9]+ +)?Test +#([0-9]+): (.+?) \.*(?:\*\*\*| {3}|\.)([A-Z].*?)(?: +[0-9.]+ sec)?$"
    );
    let found = status.captures(line)?;
    let (number, name, result) =
        (found.get(1)?.as_str(), found.get(2)?.as_str(), found.get(3)?.as_str());
    // The reason for `Failed` follows it, such as a pattern that the output lacks.
    let result = result.trim_end_matches("***Exception:");
    Some([number, name, if result.starts_with("Failed") { "Failed" } else { result }])
}
