//! A googletest program, run by itself or by CTest.

use indexmap::IndexMap;

use super::{Found, Reader, TestFailure, opening_lines};
use crate::model::{Class, Failure};
use crate::parse::excerpt::Excerpt;
use crate::parse::output::Output;
use crate::parse::path::in_repository;
use crate::text::re;

pub const CUES: &str = r"\[ RUN ";

#[derive(Default)]
pub struct Googletest {
    /// The case that has started. With `--gtest_brief`, only its result names it.
    open: Option<(Option<String>, Excerpt)>,
    failed: IndexMap<String, String>,
}

impl Reader for Googletest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        // The program has died if another starts, or if the build tool that ran it speaks.
        if re!(r"^\[={10}\] Running|^FAILED: |: \*\*\* \[").is_match(line) {
            self.close(found);
            return false;
        }
        self.read_case(line, found)
    }

    fn is_inside(&self) -> bool {
        self.open.is_some()
    }

    fn close(&mut self, found: &mut Found) {
        for failure in std::mem::take(self).into_failures("The test crashed") {
            found.fail(failure);
        }
    }
}

impl Googletest {
    /// Reads a line of one program's output. Returns whether it belongs to a case.
    pub fn read_case(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some(name) = line.strip_prefix("[ RUN      ] ") {
            self.open = Some((Some(name.to_owned()), Excerpt::default()));
        } else if line.contains("[       OK ]") || line.contains("[  SKIPPED ]") {
            self.open = None;
        } else if let Some((_, rest)) = line.split_once("[  FAILED  ] ") {
            let output = self.open.take().map(|(_, output)| output.into_text()).unwrap_or_default();
            let name = rest.split([' ', ',']).next().filter(|name| name.contains('.'));
            if let Some(known) =
                name.and_then(|name| found.entry(&mut self.failed, name)).filter(|it| it.is_empty())
            {
                *known = output;
            }
        } else if self.open.is_some()
            || line.ends_with(": Failure") && opens_failure(line).is_some()
        {
            self.open.get_or_insert_default().1.push(line);
        } else {
            return false;
        }
        true
    }

    /// The failed cases. One that never ended gets `ending` as its error, unless it printed a
    /// better one.
    pub fn into_failures(self, ending: &str) -> Vec<Failure> {
        let mut failures: Vec<Failure> =
            self.failed.into_iter().map(|(name, output)| test(name, output).into()).collect();
        if let Some((Some(name), output)) = self.open {
            failures.push(ended_early(test(name, output.into_text()), ending));
        }
        failures
    }
}

/// A native test that was ended from outside or by a signal. A failed assertion or a sanitizer's
/// report tells why.
pub fn ended_early(test: TestFailure, ending: &str) -> Failure {
    let mut output = Output::default();
    test.output.lines().for_each(|line| output.feed(line));
    let told = output.describe(Failure::default());
    let failure = Failure::from(TestFailure { error: Some(ending.to_owned()), ..test });
    let tells_why = |class| matches!(class, Class::Assertion | Class::Sanitizer);
    let Some(mut symptom) = told.symptom.filter(|symptom| tells_why(symptom.class)) else {
        return failure;
    };
    symptom.line = format!("{}\n{ending}", symptom.line);
    let file = failure.file.clone().or(failure.files.first().cloned());
    Failure { symptom: Some(symptom), file, ..failure }
}

pub fn test(name: String, output: String) -> TestFailure {
    let mut lines = output.lines();
    let (file, error) = match lines.find_map(opens_failure) {
        Some((file, same_line)) => {
            let message =
                lines.take_while(|line| !line.is_empty() && opens_failure(line).is_none());
            // The values of an equality come each on a line of its own, and would crowd out the
            // rest.
            let message: Vec<_> = [same_line].into_iter().chain(message).map(str::trim).collect();
            let message = message.join("\n").replace("\nWhich is: ", ", Which is: ");
            (in_repository(file), opening_lines(message.lines()))
        }
        None => (None, None),
    };
    TestFailure { tool: "googletest", name, file, error, command: Vec::new(), output }
}

/// The file in `file:12: Failure`, or the file and the message in MSVC's `file(12): error:
/// message`.
fn opens_failure(line: &str) -> Option<(&str, &str)> {
    if line == "unknown file: Failure" {
        return Some(("", ""));
    }
    let parts = re!(r"^(.+?)(?::[0-9]+: Failure$|\([0-9]+\): error: (.*))").captures(line)?;
    Some((parts.get(1)?.as_str(), parts.get(2).map_or("", |message| message.as_str())))
}
