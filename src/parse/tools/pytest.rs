//! pytest, with xdist, rerunfailures and timeout.
//!
//! The summary and the verbose status lines give a test's id, and the sections before the summary
//! its traceback. Options can turn off either.

use indexmap::IndexMap;

use super::unittest::last_exception;
use super::{Found, Reader, TestFailure, opening_lines};
use crate::limits;
use crate::parse::excerpt::Excerpt;
use crate::parse::path::{in_repository, located_in};
use crate::text::{captured, head, re};

pub const CUES: &str = r"=== |RERUN|\+ Timeout";

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    #[default]
    None,
    Tracebacks,
    Summary,
    /// Warnings, passes, durations and the like, in which a test can print anything.
    Other,
}

struct Traceback {
    /// The test's name without its file, as `Class.test[parameters]`, or a file that could not be
    /// collected.
    headline: String,
    is_teardown: bool,
    output: Excerpt,
}

/// A dump of stacks, after which the interpreter may die without a summary.
struct Crash {
    error: String,
    /// The file that the progress line names.
    file: Option<String>,
    test: Option<String>,
}

#[derive(Default)]
pub struct Pytest {
    /// A session has begun, and has not yet printed its totals.
    is_running: bool,
    section: Section,
    /// Ids of the failed tests, with the summary's message.
    failed: IndexMap<String, String>,
    rerun: IndexMap<String, ()>,
    tracebacks: Vec<Traceback>,
    /// The last traceback has ended, and what the test printed follows.
    in_captured: bool,
    crash: Option<Crash>,
}

impl Reader for Pytest {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let title = between_rules(line, '=');
        if is_totals(title.unwrap_or(line)) {
            (self.crash, self.section, self.is_running) = (None, Section::Summary, false);
            found.broke_off = false;
            for id in self.rerun.keys().filter(|id| !self.failed.contains_key(*id)) {
                found.passed_on_retry(test(id, None, String::new()).into());
            }
            self.close(found);
            return true;
        }
        match (title, self.section) {
            (Some("FAILURES" | "ERRORS"), _) => {
                (self.section, self.in_captured) = (Section::Tracebacks, true)
            }
            (Some("short test summary info" | "rerun test summary info"), _) => {
                self.section = Section::Summary
            }
            (Some("test session starts"), Section::None) => {
                self.close(found);
                self.is_running = true;
            }
            (Some("PASSES" | "XFAILURES" | "warnings summary" | "tests coverage"), _) => {
                self.section = Section::Other
            }
            (_, Section::Tracebacks) => self.read_traceback(line, found),
            (_, Section::Summary) => self.read_summary(line, found),
            (_, Section::Other) => {}
            (_, Section::None) => return self.read_progress(line, found),
        }
        true
    }

    fn is_inside(&self) -> bool {
        self.section != Section::None || self.crash.is_some()
    }

    fn close(&mut self, found: &mut Found) {
        let Self { failed, mut tracebacks, crash, section, is_running, .. } = std::mem::take(self);
        // It ended before its summary, and not by the crash of a test that we can name.
        let names_a_crash = crash.as_ref().is_some_and(|crash| crash.test.is_some());
        let broke_off = (is_running || section == Section::None) && !names_a_crash;
        found.cut |= broke_off && !(failed.is_empty() && tracebacks.is_empty());
        found.broke_off |= broke_off && is_running;
        let headlines: Vec<_> = failed.keys().map(|id| headline(id)).collect();
        for (id, message) in failed {
            let (headline, file) = (headline(&id), id.split("::").next().unwrap_or(&id));
            let is_own = |traceback: &Traceback| {
                traceback.headline == headline || traceback.headline == file
            };
            let own =
                tracebacks.iter().position(|traceback| is_own(traceback) && !traceback.is_teardown);
            let own = own.or_else(|| tracebacks.iter().position(is_own));
            let output = own.map(|at| tracebacks.remove(at).output.into_text()).unwrap_or_default();
            let error = error_in(&output).or((!message.is_empty()).then_some(message));
            found.fail(test(&id, error.or_else(|| opening_lines(output.lines())), output).into());
        }
        // A test that fails and also breaks its teardown has a second traceback.
        tracebacks.retain(|traceback| {
            !(traceback.is_teardown && headlines.contains(&traceback.headline))
        });
        for Traceback { headline, output, .. } in tracebacks {
            let output = output.into_text();
            let error = error_in(&output).or_else(|| opening_lines(output.lines()));
            found.fail(test(&id_of(&headline, &output), error, output).into());
        }
        if let (Some(Crash { error, test: Some(id), .. }), Section::None) = (crash, section) {
            found.fail(test(&id, Some(error), String::new()).into());
        }
    }
}

impl Pytest {
    fn read_progress(&mut self, line: &str, found: &mut Found) -> bool {
        let verbose =
            re!(r"^([^ ]+\.py::.+?)(?: <- [^ ]+)? (FAILED|ERROR|RERUN)(?: +\[[ 0-9%/]+\])?$");
        let parallel =
            re!(r"^\[gw[0-9]+\] (?:\[[ 0-9%/]+\] )?(FAILED|ERROR|RERUN) ([^ ]+\.py::.+)$");
        if let Some(parts) = verbose.captures(line) {
            self.note(&parts[2], &parts[1], "", found);
            return true;
        } else if let Some(parts) = parallel.captures(line) {
            self.note(&parts[1], &parts[2], "", found);
            return true;
        }
        if let Some(at) = line.find("Fatal Python error: ") {
            let running = line[..at].split(' ').next().filter(|word| word.contains(".py"));
            let (test, file) = (running.filter(|it| it.contains("::")), running);
            let [test, file] = [test, file].map(|word| word.map(str::to_owned));
            self.crash = Some(Crash { error: line[at..].to_owned(), file, test });
        } else if line.contains("+++ Timeout +++") {
            self.crash.get_or_insert(Crash { error: "Timeout".into(), file: None, test: None });
        } else if let Some(crash) = self.crash.as_mut().filter(|crash| crash.test.is_none())
            && let Some(frame) =
                re!(r#"^ +File "(.+\.py)", line [0-9]+,? in (test[A-Za-z0-9_]*)$"#).captures(line)
        {
            // An installed package's tests are known by their path from there.
            let installed = frame[1].rsplit_once("-packages/").map(|(_, path)| path.to_owned());
            let file = in_repository(&frame[1]).or(crash.file.take()).or(installed);
            crash.test = file.map(|file| format!("{file}::{}", &frame[2]));
        }
        false
    }

    fn read_traceback(&mut self, line: &str, found: &mut Found) {
        // `_ _ _` parts the frames of one traceback.
        if let Some(title) = between_rules(line, '_').filter(|title| !title.starts_with("_ ")) {
            let phases =
                ["ERROR at setup of ", "ERROR at teardown of ", "ERROR collecting ", "[doctest] "];
            let headline =
                phases.iter().find_map(|phase| title.strip_prefix(phase)).unwrap_or(title);
            self.in_captured = self.tracebacks.len() >= limits::FAILURES;
            found.cut |= self.in_captured;
            if !self.in_captured {
                let is_teardown = title.starts_with("ERROR at teardown");
                self.tracebacks.push(Traceback {
                    headline: head(headline, limits::NAME_BYTES).to_owned(),
                    is_teardown,
                    output: Excerpt::default(),
                });
            }
        } else if between_rules(line, '-').or(between_rules(line, '=')).is_some() {
            self.in_captured = true;
        } else if let Some(traceback) = self.tracebacks.last_mut().filter(|_| !self.in_captured) {
            traceback.output.push(line);
        }
    }

    fn read_summary(&mut self, line: &str, found: &mut Found) {
        let Some((status @ ("FAILED" | "ERROR" | "RERUN"), rest)) = line.split_once(' ') else {
            return;
        };
        // Some plug-ins put the test's duration first.
        let rest = re!(r"^\[[0-9.]+s\] ").replace(rest, "");
        // A parameter can hold the dash that stands before the message.
        let id = re!(r"^([^ \[]+\.[a-z]+(?:::[^\[]*?)?(?:\[.*?\])?)(?: - (.*))?$");
        if let Some(parts) = id.captures(&rest) {
            let message = parts.get(2).map_or("", |message| message.as_str());
            self.note(status, &parts[1], message, found);
        }
    }

    fn note(&mut self, status: &str, id: &str, message: &str, found: &mut Found) {
        if status == "RERUN" {
            found.entry(&mut self.rerun, id);
        } else if let Some(known) =
            found.entry(&mut self.failed, id).filter(|known| known.is_empty())
        {
            *known = head(message, 600).to_owned();
        }
    }
}

pub fn test(id: &str, error: Option<String>, output: String) -> TestFailure {
    let file = id.split("::").next().filter(|file| file.contains('.')).and_then(in_repository);
    // An id starts from the folder in which pytest ran. The output may give the whole path.
    let file = file.map(|file| {
        let end = format!("/{file}");
        let words = output.split([' ', '"', ':', '\n']).filter(|word| word.ends_with(&end));
        words.filter_map(in_repository).next().unwrap_or(file)
    });
    TestFailure { file, output, ..TestFailure::new("pytest", id, error, &["pytest", id]) }
}

/// The last exception of a traceback, in any of pytest's styles.
pub fn error_in(output: &str) -> Option<String> {
    let lines: Vec<_> = output.lines().filter(|line| !line.is_empty()).collect();
    let is_marked = |line: &&str| *line == "E" || line.starts_with("E  ");
    let Some(last) = lines.iter().rposition(is_marked) else {
        return doctest_error(&lines).or_else(|| group_error(&lines)).or(last_exception(output));
    };
    let first =
        lines[..last].iter().rposition(|line| !is_marked(line)).map_or(0, |before| before + 1);
    let marked: Vec<_> = lines[first..=last].iter().map(|line| line[1..].trim()).collect();
    // A syntax error shows its place first.
    let start = if marked[0].starts_with("File \"") { marked.len() - 1 } else { 0 };
    let is_message = |line: &&str| !line.is_empty() && !line.starts_with("+ ");
    opening_lines(marked[start..].iter().copied().take_while(is_message))
}

/// What a doctest expected and what it got.
fn doctest_error(lines: &[&str]) -> Option<String> {
    let at = lines.iter().position(|line| matches!(*line, "Expected:" | "Expected nothing"))?;
    let got = at + lines[at..].iter().position(|line| line.starts_with("Got"))?;
    opening_lines(lines[at..got].iter().take(2).chain(lines[got..].iter().take(2)).copied())
}

/// An `ExceptionGroup` and the exceptions in it.
fn group_error(lines: &[&str]) -> Option<String> {
    let exception = re!(r"^ +\| ([A-Za-z_][A-Za-z0-9_.]*(?:: .*)?)$");
    opening_lines(lines.iter().filter_map(|line| captured(exception, line)))
}

/// The title in `=== title ===`.
fn between_rules(line: &str, rule: char) -> Option<&str> {
    let inner = line.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule);
    inner.strip_prefix(' ')?.strip_suffix(' ')
}

fn is_totals(text: &str) -> bool {
    re!(r"^(([0-9]+ [a-z ]+,? )+|no tests ran )in [0-9.]+ ?s(econds)?( \([0-9:]+\))?$")
        .is_match(text)
}

fn headline(id: &str) -> String {
    let name = id.split_once("::").map_or(id, |(_, name)| name);
    let (function, parameters) = name.split_at(name.find('[').unwrap_or(name.len()));
    function.replace("::", ".") + parameters
}

/// The id of a test that only its traceback names. The first frame is the test's own.
fn id_of(headline: &str, output: &str) -> String {
    if headline.ends_with(".py") {
        return headline.to_owned();
    }
    let (function, parameters) =
        headline.split_at(headline.find(['[', ' ']).unwrap_or(headline.len()));
    let name = function.replace('.', "::") + parameters;
    located_in(output).next().map_or(name.clone(), |file| format!("{file}::{name}"))
}
