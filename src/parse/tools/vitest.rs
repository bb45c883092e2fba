//! Vitest.

use super::jest::{error_in, name_pattern};
use super::{Found, Reader, TestFailure};
use crate::limits;
use crate::parse::excerpt::Excerpt;
use crate::parse::path::in_repository;
use crate::text::{captured, re};

pub const CUES: &str = r"\(retry x";

#[derive(Default)]
pub struct Vitest {
    /// Tests that failed with the same error share one block.
    names: Vec<String>,
    output: Excerpt,
}

impl Reader for Vitest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some(name) = failed(line) {
            if !self.output.is_empty() {
                self.close(found);
            }
            found.cut |= self.names.len() >= limits::FAILURES;
            self.names.truncate(limits::FAILURES - 1);
            self.names.push(name.to_owned());
        } else if self.names.is_empty() {
            retried(line)
                .into_iter()
                .for_each(|name| found.passed_on_retry(test(name, String::new()).into()));
            return false;
        } else if line.starts_with('⎯') || line.starts_with(" Test Files ") {
            self.close(found);
        } else {
            self.output.push(line);
        }
        true
    }

    fn is_inside(&self) -> bool {
        !self.names.is_empty()
    }

    fn close(&mut self, found: &mut Found) {
        let Self { names, output } = std::mem::take(self);
        let output = output.into_text();
        names.iter().for_each(|name| found.fail(test(name, output.clone()).into()));
    }
}

/// Reads ` FAIL  project file > suite > name`, or ` FAIL  file [ file ]` for a file that could not
/// be loaded.
fn failed(line: &str) -> Option<&str> {
    captured(re!(r"([^ ]+\.[a-z]+ > .+)$|([^ ]+) \[ [^ ]+ \]$"), line.strip_prefix(" FAIL  ")?)
}

/// A test that the verbose reporter shows as passed on a retry.
fn retried(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix("✓ ")?.split_once(" (retry x")?.0;
    captured(re!(r"([^ ]+\.[a-z]+ > .+?)(?: [0-9]+ms)?$"), rest)
}

/// A test by `file > suite > name`.
pub fn test(name: &str, output: String) -> TestFailure {
    let file = name.split(" > ").next().unwrap_or(name);
    let filter = name.rsplit_once(" > ").map(|(_, title)| name_pattern(title));
    let mut command = vec!["npx", "vitest", "run", file];
    command.extend(filter.iter().flat_map(|filter| ["-t", filter]));
    let test = TestFailure::new("vitest", name, error_in(&output), &command);
    TestFailure { file: in_repository(file), output, ..test }
}
