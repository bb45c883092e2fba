//! Finds the error among the lines of a step that no reader knows.
//!
//! The last error is shown. It may still be one that the job prints after any failure, or when it
//! is green, so the step is compared by its other errors and its closing lines too.

use std::collections::{BTreeSet, VecDeque};

use super::footer::{is_footer, tells_of_failure, untagged};
use super::{line, symptom};
use crate::model::{Class, Symptom, mask};
use crate::text::{fingerprint, head, re, shorten};

/// Lines of one error that are shown: its first ones, and the last two.
const SHOWN_LINES: usize = 8;
/// Lines before and after the error that are compared.
const NEARBY_LINES: usize = 3;
/// Distinct errors that are compared.
const ERRORS: usize = 256;
/// Ordinary lines that are kept, since a complaint among the last ones may have to stand for the
/// error.
const CLOSING_LINES: usize = SHOWN_LINES + NEARBY_LINES;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    InError,
    /// In the manual that npm prints under an error.
    InUsage,
}

#[derive(Default)]
pub struct StepError {
    state: State,
    /// The last run of lines that state an error, with the indented lines that explain it.
    shown: Vec<String>,
    /// A line that announces an error on the next.
    heading: Option<String>,
    before: Vec<String>,
    /// The last ordinary lines since then.
    after: VecDeque<String>,
    errors: BTreeSet<String>,
    /// Lines since the last that spoke of an error, even if only of an exit code.
    pub lines_since: Option<usize>,
    /// Maven, Gradle or MSBuild names a task that failed, and not for its tests or its compiler. Or
    /// the process that ran the tests died. Failed tests do not explain either.
    pub is_beyond_tests: bool,
}

impl StepError {
    pub fn is_inside(&self) -> bool {
        self.state != State::Outside || self.heading.is_some()
    }

    /// `is_marked` says that the runner shows the line as an error. Returns whether it states one.
    pub fn feed(&mut self, line: &str, is_marked: bool) -> bool {
        let text = untagged(line);
        if text.is_empty() {
            return false;
        }
        let heading = self.heading.take();
        let is_error = is_marked || heading.is_some() || states_error(line);
        let is_indented = line.starts_with([' ', '\t']) || line.starts_with("> ");
        let explains = self.state == State::InError && (is_indented || line == "Caused by:");
        let speaks_of_error = is_error || explains || tells_of_failure(line);
        self.lines_since =
            if speaks_of_error { Some(0) } else { self.lines_since.map(|lines| lines + 1) };

        let in_usage = self.state == State::InUsage || matches!(text, "Usage:" | NPM_CI_MANUAL);
        if in_usage && line.starts_with("npm ") {
            self.state = State::InUsage;
        } else if is_heading(text) {
            (self.heading, self.state) = (Some(line.to_owned()), State::Outside);
        } else if is_footer(line) {
            // Only a tool that tags each line goes on with the same error after such a line.
            if text == line.trim() && !explains {
                self.state = State::Outside;
            }
        } else if is_error || explains {
            self.show(heading, line);
            if !explains && self.errors.len() < ERRORS {
                self.errors.insert(comparable(line));
            }
            return !explains;
        } else {
            self.state = State::Outside;
            self.after.push_back(shorten(line.trim(), 600).into());
            self.after.drain(..self.after.len().saturating_sub(CLOSING_LINES));
        }
        false
    }

    fn show(&mut self, heading: Option<String>, line: &str) {
        if self.state != State::InError {
            self.before = last_lines(self.after.make_contiguous()).to_vec();
            self.after.clear();
            self.shown = Vec::from_iter(heading.filter(|heading| !heading.starts_with('*')));
            self.state = State::InError;
        }
        let is_task = |line: &str| {
            re!("Failed to execute goal|^Execution failed|: error (MSB|NETSDK|NU)[0-9]|^The active test run").is_match(line)
        };
        self.is_beyond_tests |= is_task(line) || self.shown.first().is_some_and(|it| is_task(it));
        if line != "Caused by:" {
            self.shown.push(shorten(line.trim(), 600).into());
        }
        if self.shown.len() > SHOWN_LINES {
            self.shown.remove(SHOWN_LINES - 2);
        }
    }

    pub fn into_symptom(mut self) -> Option<Symptom> {
        let mut after = Vec::from(self.after);
        let is_stated = !self.shown.is_empty();
        if !is_stated {
            let closing = after.len().saturating_sub(SHOWN_LINES);
            let at = (closing..after.len()).find(|&at| is_complaint(&after[at]))?;
            self.before = last_lines(&after[..at]).to_vec();
            self.shown = after.split_off(at);
        }
        let first = self.shown.first()?;
        let read = symptom::read(first).map(|reading| reading.symptom);
        let class = read.as_ref().map_or(Class::Tool, |read| read.class);
        // Later lines often name a log file or a request, which differ from run to run.
        let meaning = self.shown[..self.shown.len().min(2)].join(" ");
        // An error that names nothing, such as `Error: checks did not pass`, sums up what is above.
        let names_something = re!(r#"[0-9'"`/\\]|[a-z][._][a-z]"#).is_match(&meaning);
        let above = if is_stated && names_something { &[][..] } else { &self.before };
        let nearby = above.iter().chain(&self.shown).chain(last_lines(&after));
        self.errors.extend(nearby.map(|line| comparable(line)));
        // A single line means the same in a log as where a comment quotes it.
        let meaning = read.filter(|_| self.shown.len() == 1).map_or(meaning, |read| read.text);
        Some(Symptom {
            line: self.shown.join("\n"),
            context: Some(fingerprint(&Vec::from_iter(self.errors.iter().map(String::as_str)))),
            ..Symptom::new(class, first, &meaning, false)
        })
    }
}

const NPM_CI_MANUAL: &str = "Clean install a project";

fn last_lines(lines: &[String]) -> &[String] {
    &lines[lines.len().saturating_sub(NEARBY_LINES)..]
}

/// A line without its numbers and ids.
fn comparable(line: &str) -> String {
    let masked = mask(head(line, 400));
    re!(r"[a-z#]*[0-9#][a-z0-9#.]*").replace_all(&masked, "#").into_owned()
}

fn is_heading(text: &str) -> bool {
    re!(r"^(\* What went wrong:|Execution failed for task .*|(rake|(bin/)?rails) aborted!|Warning, treated as error:)$")
        .is_match(text)
}

fn states_error(line: &str) -> bool {
    let error = re!(concat!(
        r"^ ?(npm (ERR!|error) |E: |curl: \(|panic: |([0-9:.,]+ )?\[(ERROR|error)\] |ERROR |FAIL |error |Error response |ERR_[A-Z]|Killed$|× )",
        r"|(^|[ :\]])([Ee]rror|ERROR|[Ff]atal|FATAL|FAILURE)( [A-Z]+[0-9]+| \[[A-Z_]+\]|\[[A-Za-z0-9]+\])? ?:",
        r"|[A-Za-z](Error|Exception)( \[[A-Z_]+\])?: |^Exception in thread |\.rb:[0-9]+:in .*\([A-Za-z:]+\)$",
        r"|: (command not found|not found|No such file or directory|Permission denied)$|No space left on device",
        r"|Segmentation fault|make(\[[0-9]+\])?: \*\*\* |^ +[0-9]+:[0-9]+ +error |^go: .*: ",
        r"|^program finished with exit code [^0]|^The active test run was aborted| \([A-Za-z:]+Error\)$",
        r"|^[A-Z][A-Za-z]*(::[A-Z][A-Za-z]*)+: |^(Bundler c|C)ould not find (gem|compatible)",
    ));
    // pip gives the cause only in the warning about its last try, and then blames the requirement.
    let is_last_try = line.starts_with("WARNING: Retrying (Retry(total=0,");
    is_last_try || error.is_match(line) && !is_aside(line)
}

/// Whether a line tells in plain words that something is wrong.
fn is_complaint(line: &str) -> bool {
    let complaint = re!(concat!(
        r"(?i-u)\b(errors?|fail(s|ed|ure)?|cannot|can't|could ?n[o']t|unable|invalid|denied|missing",
        r"|fault|aborted|crashed|refused|unexpected|timed out|not found|out of date|(is|are|does|do|did) not)( |[.:!]?$|[.:,!] )",
    ));
    complaint.is_match(line) && !is_aside(line)
}

fn is_aside(line: &str) -> bool {
    re!(r"(?i-u)^(npm |\[)?(warn|deprecat)|warning:").is_match(line)
        || line::is_snippet(line)
        || line.starts_with("+ ")
}
