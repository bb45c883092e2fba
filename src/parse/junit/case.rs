//! One test case of a JUnit report. Where the report shows its tool, the test is named as that
//! tool's log names it.

use crate::model::Failure;
use crate::parse::excerpt::Excerpt;
use crate::parse::line;
use crate::parse::path::{in_repository, located_in};
use crate::parse::tools::ctest::TestOutput;
use crate::parse::tools::{
    Found, TestFailure, go, googletest, jest, nextest, opening_lines, pytest, vitest,
};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CaseResult {
    #[default]
    Passed,
    PassedOnRetry,
    Failed,
}

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub class: String,
    pub file: Option<String>,
    pub outcome: CaseResult,
    pub message: Option<String>,
    /// The text of its failure.
    pub details: String,
    pub printed: String,
}

impl Case {
    /// `writer` is the name of the report's root.
    pub fn report(self, writer: &str, found: &mut Found) {
        if self.outcome == CaseResult::Passed {
            return;
        }
        // CTest names a test twice, and leaves its failure empty.
        let is_ctest = self.name == self.class && self.details.trim().is_empty();
        let failures = if is_ctest { self.of_ctest(found) } else { vec![self.test(writer).into()] };
        let has_passed = self.outcome == CaseResult::PassedOnRetry;
        failures.into_iter().for_each(|failure| found.failed_once(failure, has_passed));
    }

    fn of_ctest(&self, found: &mut Found) -> Vec<Failure> {
        let mut output = TestOutput::default();
        self.printed.lines().for_each(|text| output.push(&line::clean(text), found));
        output.into_failures(&self.name, self.message.as_deref().unwrap_or("Failed"))
    }

    fn test(&self, writer: &str) -> TestFailure {
        let Self { name, class, .. } = self;
        let mut output = Excerpt::default();
        let text = if self.details.trim().is_empty() { &self.printed } else { &self.details };
        text.trim().lines().for_each(|text| output.push(&line::clean(text)));
        let output = output.into_text();
        let test = match writer {
            "pytest" | "pytest tests" => {
                pytest::test(&self.pytest_id(), pytest::error_in(&output), output)
            }
            "nextest-run" => nextest::test(&format!("{class} {name}"), output),
            "vitest tests" if name == class => vitest::test(name, output),
            "vitest tests" => vitest::test(&format!("{class} > {name}"), output),
            "AllTests" => self.of_googletest(output),
            _ => self.of_any_tool(output),
        };
        TestFailure {
            file: self.file.as_deref().and_then(in_repository).or(test.file),
            error: test.error.or(self.message.clone()),
            ..test
        }
    }

    /// pytest writes `tests/test_a.py::Class` as `tests.test_a.Class`, and a file that it could not
    /// collect as a name.
    fn pytest_id(&self) -> String {
        if self.class.is_empty() {
            return format!("{}.py", self.name.replace('.', "/"));
        }
        let parts: Vec<_> = self.class.split('.').collect();
        let classes =
            parts[1..].iter().rev().take_while(|part| part.starts_with(char::is_uppercase)).count();
        let (module, classes) = parts.split_at(parts.len() - classes);
        let file = format!("{}.py", module.join("/"));
        [&[file.as_str()], classes, &[self.name.as_str()]].concat().join("::")
    }

    /// googletest's report leaves out the word after the place.
    fn of_googletest(&self, output: String) -> TestFailure {
        let name = format!("{}.{}", self.class, self.name);
        googletest::test(name, output.replacen('\n', ": Failure\n", 1))
    }

    fn of_any_tool(&self, output: String) -> TestFailure {
        let repeats_class = self.name.starts_with(&self.class);
        let name =
            if repeats_class { self.name.clone() } else { format!("{}.{}", self.class, self.name) };
        let message =
            self.message.as_ref().filter(|message| !message.eq_ignore_ascii_case("failed"));
        // The text often repeats the message, after the exception's type.
        let first_line = output.lines().next().unwrap_or("");
        let error = match message {
            Some(message) if first_line.ends_with(message) => jest::error_in(&output),
            Some(message) => opening_lines(message.lines()),
            None if output.contains("_test.go:") => go::error_in(&output),
            None => jest::error_in(&output),
        };
        // Java's stacks name a file without its folder.
        let files: Vec<_> = located_in(&output).filter(|file| file.contains('/')).collect();
        let of_test = files.iter().find(|file| file.contains("test") || file.contains("spec"));
        let file = of_test.or(files.first()).cloned();
        TestFailure { tool: "junit", name, file, error, command: Vec::new(), output }
    }
}
