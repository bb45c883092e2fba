//! `cargo test` with the standard harness, and the line on which cargo gives up a build.

use indexmap::IndexMap;

use super::{Found, Reader, TestFailure, opening_lines};
use crate::parse::excerpt::Excerpt;
use crate::parse::path::in_repository;
use crate::text::{captured, file_name, re};

pub const CUES: &str = "Running |Doc-tests|panic";

#[derive(Default)]
struct Test {
    has_failed: bool,
    output: Excerpt,
}

#[derive(Default)]
struct Program {
    name: String,
    /// Its first source file, or nothing if cargo did not name it.
    source: String,
}

#[derive(Default)]
pub struct Cargo {
    program: Option<Program>,
    /// Cargo writes to another stream than the tests, so it can announce the next program before
    /// this one's result.
    next_program: Option<Program>,
    tests: IndexMap<String, Test>,
    /// The test whose output this is.
    current: Option<String>,
    /// The test that started last and has no result yet.
    running: Option<String>,
    /// A test has failed, and the program has not yet printed its result.
    is_failing: bool,
    /// After `failures:`, where indented names follow.
    in_list: bool,
}

impl Reader for Cargo {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        if let Some(program) = program(line) {
            self.next_program = Some(program);
            if !self.is_failing {
                self.close(found);
            }
        } else if line.starts_with("error: test failed, to rerun") {
            return self.is_failing;
        } else if line.starts_with("test result: ") {
            // A pass that arrives late is the last program's, and must not unname this one.
            if !self.is_failing {
                self.next_program = self.program.take();
            }
            self.close(found);
        } else if line.starts_with("  process didn't exit successfully: ") && line.contains("deps")
        {
            self.crashed(line, found);
        } else if !self.read_test(line, found) && !self.is_failing {
            if let Some(rest) = line.strip_prefix("error: could not compile `") {
                let package = rest.split('`').next().unwrap_or(rest);
                found.build_failed(package, &["cargo", "build", "--all-targets"]);
            }
            return false;
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.is_failing
    }

    fn close(&mut self, found: &mut Found) {
        let Self { program, next_program, tests, .. } = std::mem::take(self);
        let program = program.unwrap_or_default();
        for (name, test) in tests.into_iter().filter(|(_, test)| test.has_failed) {
            found.fail(failure(&program, &name, test.output.into_text()).into());
        }
        self.program = next_program;
    }
}

impl Cargo {
    /// Returns whether the line is the harness's own.
    fn read_test(&mut self, line: &str, found: &mut Found) -> bool {
        let status = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ..."));
        if let Some((name, result)) = status {
            self.running = (!result.ends_with("ok") && !result.contains("ignored"))
                .then(|| bare(name).to_owned());
        }
        let failed = status.filter(|(_, result)| *result == " FAILED").map(|(name, _)| name);
        let listed = line.strip_prefix("    ").filter(|_| self.in_list);
        if let Some(name) = failed.or(line.strip_suffix(" --- FAILED")).or(listed) {
            if let Some(test) = found.entry(&mut self.tests, bare(name)) {
                test.has_failed = true;
            }
            (self.is_failing, self.running, self.current) = (true, None, None);
            return true;
        }
        self.in_list = line == "failures:"
            && (self.is_failing || !self.tests.is_empty() || self.program.is_some());
        if self.in_list {
            (self.is_failing, self.current) = (true, None);
        } else if let Some(name) = captured(re!("^---- (.*) stdout ----$"), line) {
            self.current = Some(name.to_owned());
        } else {
            // Without capture, only the thread's name tells whose panic it is.
            let dying = re!("thread '([^']*)'.*(?: panicked at |overflowed its stack$)");
            if let Some(name) = captured(dying, line)
                && !(self.is_failing && self.current.is_some() && !name.contains("::"))
            {
                self.current = Some(name.to_owned());
            } else if status.is_some() {
                self.current = None;
            }
            let test = self.current.as_ref().and_then(|name| found.entry(&mut self.tests, name));
            test.into_iter().for_each(|test| test.output.push(line));
            if line.starts_with("note: run with `RUST_BACKTRACE") && !self.is_failing {
                self.current = None;
            }
        }
        self.in_list
    }

    /// The test program ended without a result, or has no harness.
    fn crashed(&mut self, line: &str, found: &mut Found) {
        let is_signal = line.contains("(signal: ") || line.contains("STATUS_");
        if is_signal {
            let name = self.current.take().or(self.running.take()).unwrap_or_default();
            let output = self.tests.shift_remove(&name).unwrap_or_default().output.into_text();
            let binary = captured(re!("`([^ `]*)"), line).map_or("", without_hash);
            let unannounced = Program { name: binary.to_owned(), ..Program::default() };
            let test = failure(self.program.as_ref().unwrap_or(&unannounced), &name, output);
            let signal = line.rfind(" (").map(|at| line[at + 1..].to_owned());
            let error = if name.is_empty() { signal } else { error_in(&test.output).or(signal) };
            found.fail(TestFailure { error, ..test }.into());
        }
        self.close(found);
    }
}

/// Reads `Running unittests src/lib.rs (target/debug/deps/name-hash)` and `Doc-tests name`.
fn program(line: &str) -> Option<Program> {
    let line = line.strip_prefix("   ")?.trim_start();
    if let Some(name) = line.strip_prefix("Doc-tests ") {
        return Some(Program { name: name.to_owned(), ..Program::default() });
    }
    let (source, binary) = line.strip_prefix("Running ")?.strip_suffix(')')?.split_once(".rs (")?;
    let source = source.trim_start_matches("unittests ").replace('\\', "/");
    Some(Program { name: without_hash(binary).to_owned(), source: format!("{source}.rs") })
}

fn without_hash(binary: &str) -> &str {
    let name = file_name(binary);
    name.rsplit_once('-').map_or(name, |(name, _)| name)
}

/// A test's name without the harness's remark on its kind.
fn bare(name: &str) -> &str {
    captured(re!("^(.*) - (?:should panic|compile fail|compile)$"), name).unwrap_or(name)
}

fn failure(program: &Program, name: &str, output: String) -> TestFailure {
    let error = error_in(&output)
        .or_else(|| opening_lines(output.lines().rev().filter(|line| !line.is_empty()).take(1)));
    // A doctest's line changes with every edit above it.
    if let Some((item, _)) = name.rsplit_once(" (line ") {
        let (file, filter) = item.split_once(" - ").unwrap_or((item.trim_end_matches(" -"), ""));
        let command = ["cargo", "test", "--doc", if filter.is_empty() { file } else { filter }];
        let test = TestFailure::new("cargo test", item, error, &command);
        return TestFailure { file: in_repository(file), output, ..test };
    }
    // A unit test can be in any of the crate's files, and in a workspace only a panic gives the
    // whole path.
    let is_integration_test = program.source.starts_with("tests/");
    let file = panic_file(&output).filter(|file| !is_integration_test || file.contains("tests/"));
    let mut command = vec!["cargo", "test"];
    if !name.is_empty() {
        command.extend(["--", "--exact", name]);
    }
    let name = format!("{} {name}", program.name);
    let test = TestFailure::new("cargo test", name.trim(), error, &command);
    TestFailure { file: file.or_else(|| in_repository(&program.source)), output, ..test }
}

pub fn panic_file(output: &str) -> Option<String> {
    let place = re!(r"(?:panicked at (?:'.*', )?|did not panic as expected at )([^ ]+\.rs):[0-9]");
    in_repository(captured(place, output)?)
}

/// The message of the first panic, or what else ended the test.
pub fn error_in(output: &str) -> Option<String> {
    let mut lines = output.lines().map(str::trim);
    if let Some(panic) =
        lines.find(|line| line.contains("thread '") && line.contains(" panicked at "))
    {
        // Before Rust 1.73, the message stood on the same line.
        let same_line = captured(re!(" panicked at '(?:(.*)', |(.*))"), panic);
        let ends_message = |line: &&str| {
            line.is_empty() || line.starts_with("note: ") || *line == "stack backtrace:"
        };
        let message = same_line.into_iter().chain(lines.take_while(|line| !ends_message(line)));
        let mismatch = output.lines().filter(|line| line.contains("note: panic did not contain"));
        return opening_lines(message.chain(mismatch));
    }
    let error = re!(r"^(Error: |error\[E|error: |note: test did not panic|fatal runtime error: )");
    let is_error = |line: &&str| error.is_match(line) && !line.contains("test failed, to");
    output.lines().map(str::trim).find(is_error).map(str::to_owned)
}
