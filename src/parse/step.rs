//! One step of a job: the Actions runner's marks around it, and what it printed that no reader
//! knows.

use jiff::Timestamp;

use super::footer::is_footer;
use super::output::Output;
use super::step_error::StepError;
use crate::model::{Class, Failure, Symptom};
use crate::text::re;

pub const CUES: &str = r"##\[group|Post job";

/// The longest header that is waited out: the step's script and its environment.
const HEADER_LINES: usize = 500;
/// How near to its end an error must stand for a step without an exit code to count as failed.
const CLOSING_LINES: usize = 3;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Unknown,
    /// It wrote an `##[error]` line, as a step that passes may too.
    ShowedError,
    Failed,
}

pub struct EndedStep {
    /// The step itself, as a failure.
    pub failure: Failure,
    pub ending: Ending,
    /// What the readers found in it.
    pub found: Vec<Failure>,
    /// It shows an error besides those.
    pub has_own_error: bool,
    /// When it began, and when it logged its last error.
    pub span: Option<(Timestamp, Timestamp)>,
}

impl EndedStep {
    pub fn rename(&mut self, name: &str) {
        self.failure.name = Failure::step(name).name;
    }
}

#[derive(Default)]
pub struct Step {
    name: Option<String>,
    pub ending: Ending,
    /// It was cancelled or killed.
    pub was_stopped: bool,
    pub output: Output,
    pub opened_at: Option<Timestamp>,
    pub failed_at: Option<Timestamp>,
    /// Lines since it wrote `##[error]`, unless it has since said that it succeeded.
    lines_since_mark: Option<usize>,
    /// Absent in an excerpt, which may stop anywhere and so has no last error.
    error: Option<StepError>,
    /// Lines that the group around the step's header may still have.
    header_lines: usize,
    /// The group holds the runner's own lines. A script can open a group of the same form around
    /// its output.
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
    re!(r"^##\[error\](Process completed with exit code|The (job|action|operation was|runner) )")
        .is_match(line)
}

/// The failure of a step, from a note on its job that says why the runner stopped. The log seldom
/// holds these.
pub fn stopped_step(step: &str, note: &str) -> Option<Failure> {
    let stop = re!(concat!(
        r"^The .*(exceeded the maximum execution time|lost communication with the server",
        r"|received a shutdown signal|runner encountered an error|was not acquired by Runner)",
    ));
    let line = note.lines().next().filter(|line| stop.is_match(line))?;
    let mut step = Step::of_log(Some(step));
    step.read(line, true);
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
        let (name, error) = (name.map(str::to_owned), Some(StepError::default()));
        Self { name, error, header_lines, ..Self::default() }
    }

    pub fn is_of_log(&self) -> bool {
        self.error.is_some()
    }

    /// Whether the next line matters, whatever it says.
    pub fn is_inside(&self) -> bool {
        let in_error = self.output.is_inside_message()
            || self.error.as_ref().is_some_and(StepError::is_inside);
        self.ending != Ending::Failed && (self.header_lines > 0 || in_error)
    }

    /// An action and the job's set-up have no exit code in the log. They fail by closing with an
    /// error.
    pub fn final_ending(&self) -> Ending {
        let is_script = |name: &String| !name.contains('@') || name.split(' ').count() != 2;
        let closes_with_error = self.lines_since_mark.is_some_and(|lines| lines < CLOSING_LINES);
        let has_failed = closes_with_error && !self.name.as_ref().is_some_and(is_script);
        if has_failed { Ending::Failed } else { self.ending }
    }

    /// Whether the log has no marks of steps.
    pub fn is_whole_log(&self) -> bool {
        self.name.is_none()
    }

    pub fn is_checkout(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.starts_with("Run actions/checkout@"))
    }

    pub fn ends_in_error(&self) -> bool {
        let since_error = self.error.as_ref().and_then(|error| error.lines_since);
        since_error.is_some_and(|lines| lines < CLOSING_LINES)
    }

    pub fn is_beyond_tests(&self) -> bool {
        self.error.as_ref().is_some_and(|error| error.is_beyond_tests)
    }

    /// Whether the line is still part of the runner's header, which quotes the step's script.
    pub fn is_in_header(&self) -> bool {
        self.header_lines > 0 && self.has_header
    }

    /// Takes a line without its mark and prefix. Returns whether it states an error.
    pub fn feed(&mut self, line: &str, is_marked: bool) -> bool {
        // What follows the runner's last word is its own tidying up.
        if self.ending == Ending::Failed && self.is_of_log() {
            return false;
        }
        if line == "##[endgroup]" {
            if self.is_in_header() {
                *self = Self { opened_at: self.opened_at, ..Self::of_log(self.name.as_deref()) };
            }
            self.header_lines = 0;
            return false;
        }
        self.has_header |=
            self.header_lines > 0 && (line.starts_with("shell: ") || line == "with:");
        self.header_lines = self.header_lines.saturating_sub(1);
        // Some actions mark whatever their programs write to standard error.
        let is_marked = is_marked && !re!(r"^(?i-u:warning|\[notice)").is_match(line);
        if is_marked && self.is_of_log() {
            (self.ending, self.lines_since_mark) = (Ending::ShowedError, Some(0));
        } else if line.starts_with("Success") {
            self.lines_since_mark = None;
        } else if line.starts_with(|first| first != ' ') {
            self.lines_since_mark = self.lines_since_mark.map(|lines| lines + 1);
        }
        self.read(line, is_marked)
    }

    /// Takes a line for which [`is_from_runner`] holds.
    pub fn fail(&mut self, line: &str) {
        self.ending = Ending::Failed;
        let has_exited = line.contains("Process completed");
        // A shell exits with 128 and the number of the signal that killed its program.
        self.was_stopped |= !has_exited || line.ends_with(" 137.") || line.ends_with(" 143.");
        if !has_exited {
            self.read(unmarked(line), true);
        }
    }

    fn read(&mut self, line: &str, is_marked: bool) -> bool {
        self.output.feed(line);
        self.error.as_mut().is_some_and(|error| error.feed(line, is_marked))
    }

    pub fn into_failure(mut self) -> Failure {
        let unfinished = self.output.running.take().map(|case| {
            let line = format!("{case} began and never ended");
            Symptom::new(Class::Tool, &line, &line, false)
        });
        let mut failure =
            self.output.describe(Failure::step(self.name.as_deref().unwrap_or("job")));
        // Of a compiler's or CMake's errors the first is the cause. Of any other tool's, the last
        // one stopped it.
        if failure.class().is_none_or(|class| class < Class::Cmake) {
            let read = failure.symptom.filter(|symptom| !is_footer(&symptom.line));
            failure.symptom = self.error.and_then(StepError::into_symptom).or(read).or(unfinished);
        }
        failure
    }
}
