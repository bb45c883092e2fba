//! One step of a job: the Actions runner's marks around it, and what it printed that no reader knows.

use super::output::Output;
use super::{line, symptom};
use crate::model::{Class, Failure, Symptom};
use crate::text::{re, shorten};

pub const CUES: &str = r"##\[group|Post job";

/// The longest header that is waited out: the step's script and its environment.
const HEADER_LINES: usize = 500;
/// Lines of one error that are shown.
const ERROR_LINES: usize = 8;
/// How near to its end an error must stand for a log without marks to count as failed.
const CLOSING_LINES: usize = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Unknown,
    /// It wrote an `##[error]` line, as a script that passes may too.
    ShowedError,
    Failed,
}

pub struct EndedStep {
    pub failure: Failure,
    pub ending: Ending,
    /// A reader found what failed in it.
    pub is_explained: bool,
}

#[derive(Default)]
pub struct Step {
    name: Option<String>,
    pub ending: Ending,
    /// It was cancelled or killed.
    pub was_stopped: bool,
    pub output: Output,
    /// Absent in an excerpt, which may stop anywhere and so has no last error.
    last_error: Option<LastError>,
    /// Lines that the group around the step's header may still have.
    header_lines: usize,
    /// The group holds the runner's own lines. A script can open a group of the same form around its output.
    has_header: bool,
}

/// The name of the step that a line opens.
pub fn opened_by(line: &str) -> Option<&str> {
    let is_cleanup = line == "Post job cleanup.";
    line.strip_prefix("##[group]")
        .filter(|title| title.starts_with("Run "))
        .or(is_cleanup.then_some(line))
}

/// Whether the runner says on this line that the step failed or was stopped.
pub fn is_from_runner(line: &str) -> bool {
    let openings = [
        "Process completed with exit code",
        "The job ",
        "The action ",
        "The operation was ",
        "The runner ",
    ];
    line.strip_prefix("##[error]")
        .is_some_and(|text| openings.iter().any(|opening| text.starts_with(opening)))
}

/// The failure of a step, from a note on its job that says why the runner stopped. The log seldom holds these.
pub fn stopped_step(step: &str, note: &str) -> Option<Failure> {
    let stop = re!(concat!(
        r"^The .*(exceeded the maximum execution time|lost communication with the server",
        r"|received a shutdown signal|runner encountered an error)",
    ));
    let line = note.lines().next().filter(|line| stop.is_match(line))?;
    let mut step = Step::of_log(Some(step));
    step.read(&format!("##[error]{line}"));
    Some(step.into_failure())
}

/// A tool's line without the mark that a problem matcher or a group puts before it.
pub fn unmarked(line: &str) -> &str {
    ["##[error]", "##[warning]", "##[group]", "::group::"]
        .iter()
        .find_map(|mark| line.strip_prefix(mark))
        .unwrap_or(line)
}

impl Step {
    pub fn of_log(name: Option<&str>) -> Self {
        let header_lines = if name.is_some() { HEADER_LINES } else { 0 };
        Self {
            name: name.map(str::to_owned),
            last_error: Some(LastError::default()),
            header_lines,
            ..Self::default()
        }
    }

    pub fn is_of_log(&self) -> bool {
        self.last_error.is_some()
    }

    /// Whether the next line matters, whatever it says.
    pub fn is_inside(&self) -> bool {
        self.ending != Ending::Failed && (self.header_lines > 0 || self.output.is_inside_message())
    }

    /// An action has no exit code in the log: it fails by writing an error.
    pub fn final_ending(&self) -> Ending {
        let is_action = self
            .name
            .as_ref()
            .is_some_and(|name| name.contains('@') && name.split(' ').count() == 2);
        if is_action && self.ending == Ending::ShowedError { Ending::Failed } else { self.ending }
    }

    pub fn ends_in_error(&self) -> bool {
        let since_error = self.last_error.as_ref().and_then(|error| error.lines_since);
        self.name.is_none() && since_error.is_some_and(|lines| lines < CLOSING_LINES)
    }

    pub fn feed(&mut self, line: &str) {
        // What follows the runner's last word is its own tidying up.
        if self.ending == Ending::Failed && self.is_of_log() {
            return;
        }
        if line == "##[endgroup]" {
            if self.header_lines > 0 && self.has_header {
                *self = Self::of_log(self.name.as_deref());
            }
            self.header_lines = 0;
            return;
        }
        self.has_header |=
            self.header_lines > 0 && (line.starts_with("shell: ") || line == "with:");
        self.header_lines = self.header_lines.saturating_sub(1);
        if line.starts_with("##[error]") && self.is_of_log() {
            self.ending = Ending::ShowedError;
        }
        self.read(line);
    }

    /// Takes a line for which [`is_from_runner`] holds.
    pub fn fail(&mut self, line: &str) {
        self.ending = Ending::Failed;
        let has_exited = line.contains("Process completed");
        // A shell exits with 128 and the number of the signal that killed its program.
        self.was_stopped |= !has_exited || line.ends_with(" 137.") || line.ends_with(" 143.");
        if !has_exited {
            self.read(line);
        }
    }

    fn read(&mut self, line: &str) {
        self.output.feed(unmarked(line));
        self.last_error.iter_mut().for_each(|error| error.feed(line));
    }

    pub fn into_failure(self) -> Failure {
        let mut failure =
            self.output.describe(Failure::step(self.name.as_deref().unwrap_or("job")));
        // Of a compiler's or CMake's errors the first is the cause. Of any other tool's, the last one stopped it.
        if failure.class().is_none_or(|class| class < Class::Cmake) {
            failure.symptom = self.last_error.and_then(LastError::into_symptom).or(failure.symptom);
        }
        failure
    }
}

/// The last run of lines that state an error, with the indented lines that explain it.
#[derive(Default)]
struct LastError {
    lines: Vec<String>,
    is_open: bool,
    /// Lines since the last that spoke of an error, even if only of an exit code.
    lines_since: Option<usize>,
}

impl LastError {
    fn feed(&mut self, marked: &str) {
        let line = unmarked(marked);
        if line.trim().is_empty() {
            return;
        }
        let is_error = marked.starts_with("##[error]") || states_error(line);
        let explains = self.is_open && (line.starts_with(' ') || line == "Caused by:");
        self.lines_since =
            if is_error || explains { Some(0) } else { self.lines_since.map(|lines| lines + 1) };
        if !explains && (!is_error || says_nothing(line)) {
            self.is_open = false;
            return;
        }
        if !self.is_open {
            self.lines.clear();
        }
        self.is_open = true;
        if self.lines.len() < ERROR_LINES && line != "Caused by:" {
            self.lines.push(shorten(line.trim(), 600).into());
        }
    }

    fn into_symptom(self) -> Option<Symptom> {
        let first = self.lines.first()?;
        let class = symptom::read(first).map_or(Class::Tool, |reading| reading.symptom.class);
        // Later lines often name a log file or a request, which differ from run to run.
        let meaning = self.lines[..self.lines.len().min(2)].join(" ");
        Some(Symptom { line: self.lines.join("\n"), ..Symptom::new(class, first, &meaning, false) })
    }
}

fn states_error(line: &str) -> bool {
    let error = re!(concat!(
        r"^ ?(npm (ERR!|error) |E: |curl: \(|panic: |\[ERROR\] |ERROR |FAIL |error |Error response |ERR_[A-Z]|Killed$|× )",
        r"|(^|[ :\]])([Ee]rror|ERROR|[Ff]atal|FATAL)( [A-Z]+[0-9]+|\[[A-Za-z0-9]+\])?:|[A-Za-z](Error|Exception): ",
        r"|: (command not found|not found|No such file or directory|Permission denied)$|No space left on device",
        r"|Segmentation fault|make(\[[0-9]+\])?: \*\*\* |^ +[0-9]+:[0-9]+ +error |^go: .*: ",
        r"|^program finished with exit code [^0]",
    ));
    // pip gives the cause only in the warning about its last try, and then blames the requirement.
    let is_last_try = line.starts_with("WARNING: Retrying (Retry(total=0,");
    let is_aside = || {
        re!(r"(?i-u)^(npm )?warn|warning:").is_match(line)
            || line::is_snippet(line)
            || line.starts_with("+ ")
    };
    is_last_try || error.is_match(line) && !is_aside()
}

/// Whether an error only passes on that something before it failed.
fn says_nothing(line: &str) -> bool {
    let phrases = [
        "A complete log of this run",
        "The operation was canceled",
        "could not compile",
        "] Error ",
        "*** Waiting",
    ];
    symptom::is_exit_status(line) || phrases.iter().any(|phrase| line.contains(phrase))
}
