//! `go test`, plain, verbose or as JSON, and the errors of Go's compiler.

use indexmap::IndexMap;
use serde::Deserialize;

use super::test_failure::words;
use super::{Found, Reader, TestFailure, opening_lines};
use crate::parse::excerpt::Excerpt;
use crate::parse::path::located_in;
use crate::text::{captured, re};

/// pytest's first cue finds `=== RUN` too.
pub const CUES: &str = r#"\.go:|"Output":"#;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    #[serde(default)]
    package: String,
    test: Option<String>,
    output: String,
}

#[derive(Default)]
pub struct Go {
    /// Plain output names a package only at its end. JSON names it on every line, and mixes
    /// packages.
    plain: Package,
    by_name: IndexMap<String, Package>,
    /// The last lines were `# package` and the compiler's errors.
    in_build: bool,
    has_build_failed: bool,
}

#[derive(Default)]
struct Package {
    tests: IndexMap<String, Test>,
    /// The test whose output this is.
    current: Option<String>,
    /// A panic and its stacks, which end the package's run.
    crash: Option<Excerpt>,
}

#[derive(Default)]
struct Test {
    has_failed: bool,
    output: Excerpt,
}

impl Reader for Go {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let is_event = line.starts_with("{\"") && line.contains("\"Action\":");
        if !is_event {
            return self.read_text(None, line, found);
        }
        if let Ok(event) = serde_json::from_str::<Event>(line) {
            if let Some(package) = found.entry(&mut self.by_name, &event.package) {
                package.current = event.test;
            }
            self.read_text(Some(&event.package), event.output.trim_end(), found);
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.plain.current.is_some() || self.plain.crash.is_some()
    }

    fn close(&mut self, found: &mut Found) {
        let Self { plain, by_name, .. } = std::mem::take(self);
        // With no failed test and no package, a panic is that of some other Go program.
        for (name, package) in by_name.into_iter().chain([(String::new(), plain)]) {
            if package.tests.values().any(|test| test.has_failed) {
                package.failed(&name, found);
            }
        }
    }
}

impl Go {
    fn read_text(&mut self, package: Option<&str>, line: &str, found: &mut Found) -> bool {
        if self.read_compiler(line, found) {
            return true;
        }
        let failed = line.strip_prefix("FAIL\t").and_then(|rest| rest.split(['\t', ' ']).next());
        if failed.is_none() && !line.starts_with("ok  \t") && !line.starts_with("?   \t") {
            let open = package.map_or(Some(&mut self.plain), |name| self.by_name.get_mut(name));
            return open.is_some_and(|open| open.read(line, found));
        }
        let ended = match package {
            Some(name) => self.by_name.shift_remove(name).unwrap_or_default(),
            None => std::mem::take(&mut self.plain),
        };
        let Some(name) = failed else { return true };
        let did_not_build = line.ends_with(" failed]");
        if did_not_build {
            self.has_build_failed |= found.build_failed(name, &["go", "vet", "./..."]);
        }
        if !(did_not_build && self.has_build_failed) {
            ended.failed(name, found);
        }
        true
    }

    fn read_compiler(&mut self, line: &str, found: &mut Found) -> bool {
        let error = re!(r"^(?:vet: )?([^ ]+\.go):[0-9]+:[0-9]+: (.+)");
        let error = self.in_build.then(|| error.captures(line)).flatten();
        error.iter().for_each(|error| found.diagnostics.compile_error(&error[1], line, &error[2]));
        self.in_build =
            line.starts_with("# ") || self.in_build && (error.is_some() || line.starts_with('\t'));
        error.is_some()
    }
}

impl Package {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let mut words = line.split_whitespace();
        match (words.next(), words.next(), words.next()) {
            (Some("==="), Some("RUN" | "CONT" | "NAME" | "PAUSE"), name) => {
                self.current = name.map(str::to_owned)
            }
            (Some("---"), Some("FAIL:"), Some(name)) => {
                if let Some(test) = found.entry(&mut self.tests, name) {
                    test.has_failed = true;
                }
                self.current = Some(name.to_owned());
            }
            (Some("---"), Some("PASS:" | "SKIP:"), Some(name)) => {
                if self.tests.get(name).is_some_and(|test| !test.has_failed) {
                    self.tests.shift_remove(name);
                }
                self.current = None;
            }
            (Some("FAIL" | "PASS"), None, _) => self.current = None,
            _ => {
                let dies = line.starts_with("panic: ")
                    || self.current.is_some() && line.starts_with("fatal error: ");
                if dies || self.crash.is_some() {
                    self.crash.get_or_insert_default().push(line);
                } else if let Some(test) =
                    self.current.as_ref().and_then(|name| found.entry(&mut self.tests, name))
                {
                    test.output.push(line);
                }
                return self.current.is_some();
            }
        }
        true
    }

    fn failed(mut self, package: &str, found: &mut Found) {
        self.tests.retain(|_, test| test.has_failed);
        let crash = self.crash.map(Excerpt::into_text);
        let crashed = crash.as_ref().map(|crash| crashed_test(crash, self.tests.keys().last()));
        if crashed.is_some() || self.tests.is_empty() {
            self.tests.entry(crashed.clone().unwrap_or_default()).or_default();
        }
        let names: Vec<_> = self.tests.keys().cloned().collect();
        for (name, test) in self.tests {
            let mut output = test.output.into_text();
            let crash = crash.as_ref().filter(|_| crashed.as_ref() == Some(&name));
            let error = crash.map_or_else(|| error_in(&output), |crash| panic_message(crash));
            let prefix = format!("{name}/");
            let is_parent = names.iter().any(|other| other.starts_with(&prefix));
            if is_parent && error.is_none() {
                continue;
            }
            output.extend(crash.cloned());
            // A message has only the name of its file. Stacks have the path.
            let file =
                located_in(&output).find(|file| file.ends_with("_test.go") && file.contains('/'));
            let command = command(package, &name);
            let name = format!("{package} {name}").trim().to_owned();
            found.fail(TestFailure { tool: "go test", name, file, error, command, output }.into());
        }
    }
}

/// The test that a panic ended, or no name if it came from outside all tests.
fn crashed_test(crash: &str, last_failed: Option<&String>) -> String {
    let was_recovered = crash.lines().take(2).any(|line| line.contains("[recovered"));
    let running = captured(re!(r"running tests:\n(?:\t+[^ ]+ \(.*\)\n)*\t+([^ ]+) \("), crash);
    let in_stack = || captured(re!(r"(?m)^[^\t].*\.(Test[A-Za-z0-9_]*)[.( ]"), crash);
    let recovered = last_failed.filter(|_| was_recovered).map(String::as_str);
    recovered.or(running).or_else(in_stack).unwrap_or("").to_owned()
}

fn panic_message(crash: &str) -> Option<String> {
    crash.lines().next()?.split(" [recovered").next().map(str::to_owned)
}

/// A test's last messages. Go prints what a test logs and what fails it alike.
pub fn error_in(output: &str) -> Option<String> {
    let lines: Vec<_> = output.lines().map(str::trim).collect();
    if let Some(race) = lines.iter().find(|line| **line == "WARNING: DATA RACE") {
        return Some((*race).to_owned());
    }
    // Ginkgo and testify put the error between headings of their own.
    for (start, end) in [("[FAILED] ", "In ["), ("Error: ", "Test: ")] {
        if let Some(at) = lines.iter().position(|line| line.starts_with(start)) {
            return opening_lines(
                lines[at..].iter().copied().take_while(|it| !it.starts_with(end)),
            );
        }
    }
    let is_message = |line: &str| re!(r"^[^ ]+\.go:[0-9]+:").is_match(line);
    let messages: Vec<_> = (0..lines.len()).filter(|&at| is_message(lines[at])).collect();
    let first_shown = messages.get(messages.len().saturating_sub(2)).copied();
    let start = first_shown.or_else(|| lines.iter().position(|line| *line == "got:"))?;
    opening_lines(lines[start..].iter().copied().filter(|line| !line.starts_with("--- ")))
}

fn command(package: &str, test: &str) -> Vec<String> {
    let package = if package.is_empty() { "./..." } else { package };
    if test.is_empty() {
        return words(&["go", "test", package]);
    }
    let levels: Vec<_> =
        test.split('/').map(|level| format!("^{}$", regex::escape(level))).collect();
    words(&["go", "test", package, "-run", &levels.join("/")])
}
