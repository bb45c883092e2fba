//! Python's unittest, and Django's runner and nose, which print the same.

use super::test_failure::words;
use super::{Found, Reader, TestFailure, opening_lines};
use crate::parse::excerpt::Excerpt;
use crate::parse::path::located_in;
use crate::text::{re, stem};

const RULE_LENGTH: usize = 70;

#[derive(Default)]
pub struct Unittest {
    after_rule: bool,
    open: Option<(TestFailure, Excerpt)>,
}

impl Reader for Unittest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let is_rule = |mark: u8| line.len() == RULE_LENGTH && line.bytes().all(|byte| byte == mark);
        let after_rule = std::mem::replace(&mut self.after_rule, is_rule(b'='));
        let is_in_list =
            after_rule || self.open.is_some() && line.starts_with("UNEXPECTED SUCCESS: ");
        if let Some(test) = is_in_list.then(|| header(line)).flatten() {
            self.close(found);
            self.open = Some((test, Excerpt::default()));
        } else if line.starts_with("Ran ") && line.contains(" test") && self.open.is_some() {
            self.close(found);
        } else if let Some((_, output)) = &mut self.open {
            if !is_rule(b'=') && !is_rule(b'-') {
                output.push(line);
            }
        } else {
            return false;
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.open.is_some()
    }

    fn close(&mut self, found: &mut Found) {
        let Some((test, output)) = self.open.take() else { return };
        let output = output.into_text();
        let is_own_module =
            |file: &String| test.name.split(['.', ' ']).any(|part| part == stem(file));
        let file = located_in(&output).find(is_own_module).or_else(|| located_in(&output).next());
        let error = test
            .error
            .clone()
            .or_else(|| last_exception(&output))
            .or_else(|| opening_lines(output.lines()));
        found.fail(TestFailure { file, error, output, ..test }.into());
    }
}

/// Reads `FAIL: method (module.Class.method) (parameters of a subtest)`.
fn header(line: &str) -> Option<TestFailure> {
    // nose gives a function by its whole name.
    if let Some(parts) = re!(r"^(?:FAIL|ERROR): ([^ ]+)$").captures(line) {
        return Some(TestFailure { tool: "nose", name: parts[1].into(), ..TestFailure::default() });
    }
    let parts =
        re!(r"^(FAIL|ERROR|UNEXPECTED SUCCESS): ([^ ]+) \(([^ ()]+)\)(.*)$").captures(line)?;
    let (method, owner, subtest) = (&parts[2], &parts[3], &parts[4]);
    // Before Python 3.11, the brackets hold only the class.
    let class = owner.strip_suffix(&format!(".{method}")).unwrap_or(owner);
    let id = if class.starts_with("unittest.loader.") {
        method.to_owned()
    } else {
        format!("{class}.{method}")
    };
    let is_fixture = method.starts_with("setUp") || method.starts_with("tearDown");
    Some(TestFailure {
        tool: "unittest",
        name: format!("{id}{subtest}"),
        error: (&parts[1] == "UNEXPECTED SUCCESS").then(|| "unexpected success".to_owned()),
        command: words(&["python", "-m", "unittest", if is_fixture { class } else { &id }]),
        ..TestFailure::default()
    })
}

/// The exception that ends the last of Python's tracebacks: the first line after its frames that is
/// not indented. What a test printed can come between the frames, so a usual type goes first.
pub fn last_exception(output: &str) -> Option<String> {
    let before_captured = output.split("\nStdout:\n").next()?.split("\nStderr:\n").next()?;
    let (_, traceback) = before_captured.rsplit_once("Traceback (most recent call last):\n")?;
    let usual = re!(r"(?m)^[A-Za-z0-9_.]*(?:Error|Exception|Warning)(?::|$)").find(traceback);
    let rest = &traceback[usual.map_or(0, |found| found.start())..];
    let exception = rest.lines().skip_while(|line| line.starts_with(' ') || line.is_empty());
    opening_lines(exception.take_while(|line| !line.trim().is_empty()))
}
