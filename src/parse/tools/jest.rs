//! Jest.

use super::{Found, Reader, TestFailure, opening_lines};
use crate::limits;
use crate::parse::excerpt::Excerpt;
use crate::parse::path::in_repository;
use crate::text::{captured, re};

const WHOLE_FILE: &str = "Test suite failed to run";

#[derive(Default)]
pub struct Jest {
    /// The file that failed, while its failures are printed.
    file: Option<String>,
    open: Option<(String, Excerpt)>,
    /// Tests that were retried. The result of their file comes next.
    retried: Vec<String>,
}

impl Reader for Jest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some((status, file)) = file_status(line) {
            for name in std::mem::take(&mut self.retried).into_iter().filter(|_| status == "PASS") {
                found.passed_on_retry(test(file, &name, String::new()).into());
            }
            self.close(found);
            self.file = (status == "FAIL").then(|| file.replace('\\', "/"));
        } else if let Some(name) = line.trim_start().strip_prefix("LOGGING RETRY ERRORS ") {
            self.end_test(found);
            if self.retried.len() < limits::FAILURES {
                self.retried.push(name.trim().to_owned());
            }
        } else if self.file.is_none() {
            return false;
        } else if line.starts_with("Test Suites: ") {
            self.close(found);
        } else if let Some(name) = line.strip_prefix("  ● ") {
            // A test with several errors has a heading for each.
            if self.open.as_ref().is_none_or(|(open, _)| open != name) {
                self.end_test(found);
                self.open = (name != "Console").then(|| (name.to_owned(), Excerpt::default()));
            }
        } else if !line.is_empty() && !line.starts_with(' ') {
            self.end_test(found);
        } else if let Some((_, output)) = &mut self.open {
            output.push(line);
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.file.is_some() || !self.retried.is_empty()
    }

    fn close(&mut self, found: &mut Found) {
        self.end_test(found);
        *self = Self::default();
    }
}

impl Jest {
    fn end_test(&mut self, found: &mut Found) {
        if let (Some(file), Some((name, output))) = (&self.file, self.open.take()) {
            found.fail(test(file, &name, output.into_text()).into());
        }
    }
}

/// Reads `FAIL project path (5.1 s)`.
fn file_status(line: &str) -> Option<(&str, &str)> {
    // The reporter for Actions puts a file's failures in a group.
    if let Some(file) = line.strip_prefix("Errors thrown in ") {
        return Some(("FAIL", file));
    }
    let (status @ ("FAIL" | "PASS"), rest) = line.trim_start().split_once(' ')? else {
        return None;
    };
    Some((status, captured(re!(r"([^ ]+\.[cm]?[jt]sx?)(?: \(.*\))?$"), rest)?))
}

fn test(file: &str, title: &str, output: String) -> TestFailure {
    let (name, filter) = (format!("{file} › {title}"), name_pattern(&title.replace(" › ", " ")));
    let test = match title {
        WHOLE_FILE => TestFailure::new("jest", file, None, &["npx", "jest", file]),
        _ => TestFailure::new("jest", &name, None, &["npx", "jest", file, "-t", &filter]),
    };
    TestFailure { file: in_repository(file), error: error_in(&output), output, ..test }
}

/// A JavaScript pattern that matches a test's name.
pub fn name_pattern(name: &str) -> String {
    re!(r"[.*+?^${}()|\[\]\\]").replace_all(name, r"\$0").into_owned()
}

/// A JavaScript error's message: what stands before the source code and the stack.
pub fn error_in(output: &str) -> Option<String> {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    // A page of advice stands before the error in a file that Jest cannot parse.
    if lines.peek().is_some_and(|line| line.starts_with("Jest encountered an unexpected token")) {
        return lines.find(|line| line.starts_with("SyntaxError: ")).map(str::to_owned);
    }
    opening_lines(lines.take_while(|line| {
        !re!(r"^(>? *[0-9]+ ?\||at |❯ |[-+] (Expected|Received))").is_match(line)
    }))
}
