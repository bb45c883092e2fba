//! lit and ninja, which are one reader because each prints inside the other's blocks.
//!
//! Only lines at column 0 count: a test that runs lit or ninja quotes their output behind `# | `.

use super::{Found, Reader};
use crate::model::{Failure, Identity, Kind};
use crate::parse::line;
use crate::parse::output::Output;
use crate::text::{captured, re};

pub const CUES: &str = r"XPASS|KPASS|FLAKY|NOEXE|UNRESOLVED|TIMEOUT| Tests \(";

#[derive(Default)]
pub struct LitAndNinja {
    open: Option<(Failure, Output)>,
    /// The last line on which lit itself gave up. It comes before ninja's `FAILED:`.
    lit_fatal: Option<String>,
    /// The code of the summary list that we are in.
    summary: Option<&'static str>,
}

impl Reader for LitAndNinja {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some(code) = self.summary {
            if line.starts_with("  ") && line.contains(" :: ") {
                self.listed(code, line.trim(), found);
                return true;
            }
            self.summary = None;
        }
        let in_test = self.open.as_ref().is_some_and(|(failure, _)| failure.kind == Kind::Test);
        if let Some(name) = banner(line) {
            self.open.take_if(|(failure, output)| failure.name == name && output.is_empty());
            self.begin(Failure::lit_test(name), found);
        } else if let Some((code, name)) = status(line) {
            self.close(found);
            self.listed(code, name, found);
        } else if let Some(code) = summary(line) {
            self.close(found);
            self.summary = Some(code);
        } else if in_test
            && line != "********************"
            && !line.starts_with("command timed out")
        {
            self.test_output(line, found);
        } else if let Some(outputs) = line.strip_prefix("FAILED: ") {
            self.begin(Failure::target(outputs), found);
        } else if let Some((_, output)) =
            self.open.as_mut().filter(|_| !in_test && !ends_target(line))
        {
            output.feed(line);
        } else {
            self.close(found);
            if line.contains(": fatal: ") && re!(r"^[^ ]*lit(\.py)?: .*: fatal: ").is_match(line) {
                self.lit_fatal = Some(line.to_owned());
            }
            return false;
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.open.is_some() || self.summary.is_some()
    }

    fn close(&mut self, found: &mut Found) {
        self.summary = None;
        if let Some((failure, output)) = self.open.take() {
            found.fail(output.describe(failure).settled());
        }
    }
}

impl LitAndNinja {
    fn begin(&mut self, failure: Failure, found: &mut Found) {
        self.close(found);
        let mut output = Output::default();
        if failure.is_wrapper() {
            self.lit_fatal.take().iter().for_each(|line| output.feed(line));
        }
        self.open = Some((failure, output));
    }

    fn test_output(&mut self, line: &str, found: &mut Found) {
        // One googletest shard reports each of its failed cases in turn.
        if let Some((failure, output)) = &self.open
            && output.case.is_some()
            && line == "Script:"
        {
            self.begin(failure.clone(), found);
        }
        self.open.iter_mut().for_each(|(_, output)| output.feed(line));
    }

    /// A test that a status line or the summary names.
    fn listed(&mut self, code: &str, name: &str, found: &mut Found) {
        let mut output = Output::default();
        match code {
            "FLAKYPASS" => return found.passed_on_retry(Failure::lit_test(name).settled()),
            "TIMEOUT" => output.timed_out("The test timed out"),
            "XPASS" => output.feed("Exit Code: 0"),
            _ => {}
        }
        let failure = output.describe(Failure::lit_test(name)).settled();
        // A shard's status line comes just before its block, which names the case.
        if self.summary.is_some() || !matches!(failure.identity, Identity::Shard { .. }) {
            found.fail(failure);
        } else {
            self.open = Some((failure, Output::default()));
        }
    }
}

fn banner(line: &str) -> Option<&str> {
    captured(re!(r"^\*{4,} TEST '(.*)' FAILED \*{4,}$"), line)
}

fn status(line: &str) -> Option<(&str, &str)> {
    let status = re!(
        r"^(FAIL|[XK]PASS|UNRESOLVED|TIMEOUT|ERROR|NOEXE|FLAKYPASS): (.*?)(?: \([0-9]+ of [0-9]+[^)]*\))?$"
    );
    let [code, name] = status.captures(line)?.extract().1;
    // lldb's test runner prints `FAIL: LLDB (config) :: case` inside a test.
    (name.contains(" :: ") && !name.starts_with("LLDB (")).then_some((code, name))
}

fn summary(line: &str) -> Option<&'static str> {
    match line.strip_suffix("):")?.split_once(" Tests (")?.0 {
        "Failed" | "Unresolved" => Some("FAIL"),
        "Timed Out" => Some("TIMEOUT"),
        "Unexpectedly Passed" => Some("XPASS"),
        "Passed With Retry" => Some("FLAKYPASS"),
        _ => None,
    }
}

fn ends_target(line: &str) -> bool {
    let openings = ["ninja: build stopped", "@@@", "##[", "command timed out"];
    line::is_progress(line) || openings.iter().any(|opening| line.starts_with(opening))
}
