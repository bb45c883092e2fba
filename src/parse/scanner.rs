//! Hands each line of a comment or a log to the reader of its format, and gathers what they find.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::job::{JobStep, drop_tolerated};
use super::line;
use super::step::{self, EndedStep, Ending, Step};
use super::tools::{Diagnostics, Found, Readers};
use crate::limits;
use crate::model::{Class, Failure, FailureSet, Installed, Kind};
use crate::text::re;

/// Failed steps of one job that are kept.
const STEPS: usize = 20;
/// Programs whose prefixed lines are read side by side.
const PROGRAMS: usize = 16;

/// What a log holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scan {
    pub failures: Vec<Failure>,
    /// Tests that failed and then passed on a retry: no failures, but sightings of a flake.
    pub retried: Vec<Failure>,
    pub checkout: Option<Checkout>,
    /// Filled in by whoever reads the log of a red job.
    #[serde(skip)]
    pub installed: Installed,
    /// The artifacts that an Actions job says it uploaded.
    pub artifacts: Vec<u64>,
    /// A step was cancelled or killed.
    pub was_stopped: bool,
    /// Failures may be missing: one of our limits ended the reading early, or the tests were
    /// stopped midway.
    pub cut: bool,
}

/// The tree that an Actions job tested: a pull request's head, merged into a commit of its base
/// branch.
///
/// It counts only if `head` is the head of the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkout {
    pub head: String,
    pub base: String,
}

#[derive(Default)]
pub struct Scanner {
    readers: Readers,
    /// Programs that run side by side mix their lines, so each prefix has readers of its own.
    prefixed: IndexMap<String, Readers>,
    found: Found,
    step: Step,
    /// The steps so far that ended with an error.
    ended: Vec<EndedStep>,
    /// What failed in the other steps.
    failures: FailureSet,
    /// The line on which git says what it checked out.
    checked_out: Option<String>,
    /// Later such lines are the pull request's to write.
    is_checkout_over: bool,
    artifacts: Vec<u64>,
    was_stopped: bool,
}

impl Scanner {
    /// For the excerpt in a Buildbot comment, in which only lit and ninja are read.
    pub(super) fn for_excerpt() -> Self {
        Self { readers: Readers::of_llvm(), ..Self::default() }
    }

    /// For a whole log, of any tool.
    pub(super) fn for_log() -> Self {
        Self { readers: Readers::all(), step: Step::of_log(None), ..Self::default() }
    }

    /// Whether the next line matters only if it holds a cue.
    pub(super) fn is_between_failures(&self) -> bool {
        let in_block = self.readers.is_inside() || self.prefixed.values().any(Readers::is_inside);
        !in_block && !self.step.is_inside() && !self.found.diagnostics.is_inside()
    }

    /// For a log without the runner's marks: whether it looks failed, and whether it ends in the
    /// middle of a run of tests.
    pub(super) fn last_words(&mut self) -> (bool, bool) {
        self.close_readers();
        let diagnostics = &self.found.diagnostics;
        let ends_in_findings = diagnostics.has_findings() && diagnostics.is_inside();
        let looks_failed = self.step.ends_in_error() || diagnostics.are_fatal || ends_in_findings;
        let is_open = self.step.ending != Ending::Failed;
        (self.step.is_whole_log() && looks_failed, is_open && self.found.broke_off)
    }

    pub(super) fn steps_with_errors(&self) -> usize {
        self.ended.len() + usize::from(self.step.ending != Ending::Unknown)
    }

    pub fn feed(&mut self, raw: &str) {
        let line = &*line::clean(raw);
        if !self.is_checkout_over && line.starts_with("HEAD is now at ") {
            self.checked_out = Some(line.to_owned());
            // On a runner that keeps its workspace, the action first resets the last job's tree.
            self.is_checkout_over = !self.step.is_checkout();
        }
        if self.artifacts.len() <= limits::ARTIFACTS {
            self.artifacts.extend(uploaded_artifact(line));
        }
        let is_marked = line.starts_with("##[error]");
        if is_marked {
            self.step.failed_at = line::time(raw);
        }
        if let Some(name) = step::opened_by(line).filter(|_| self.step.is_of_log()) {
            self.end_step(Step::of_log(Some(name)));
            self.step.opened_at = line::time(raw);
        } else if step::is_from_runner(line) {
            self.close_readers();
            self.step.fail(line);
        } else if line == "##[endgroup]" {
            if self.step.is_in_header() {
                self.found.diagnostics = Diagnostics::default();
            }
            self.step.feed(line, false);
        } else {
            self.read(step::unmarked(line), is_marked);
        }
    }

    /// Offers a line to the readers. What none of them takes is a diagnostic, or the step's own.
    fn read(&mut self, line: &str, is_marked: bool) {
        // What a test prints stays that test's output, whatever it looks like.
        let may_be_prefixed = self.step.is_of_log() && !self.readers.is_inside();
        let (program, line) = if may_be_prefixed { line::split_prefix(line) } else { ("", line) };
        if !program.is_empty() && !self.prefixed.contains_key(program) {
            self.add_program(program);
        }
        let readers = self.prefixed.get_mut(program).unwrap_or(&mut self.readers);
        if readers.read(line, &mut self.found) {
            return;
        }
        let is_diagnostic = self.step.is_of_log() && self.found.diagnostics.read(line);
        let is_error = self.step.feed(line, is_marked);
        self.found.diagnostics.is_error_later |= is_error && !is_diagnostic;
    }

    fn add_program(&mut self, program: &str) {
        if self.prefixed.len() >= PROGRAMS {
            let idle = self.prefixed.values().position(|readers| !readers.is_inside());
            self.found.cut |= idle.is_none();
            if let Some((_, mut readers)) = self.prefixed.shift_remove_index(idle.unwrap_or(0)) {
                readers.close(&mut self.found);
            }
        }
        self.prefixed.insert(program.to_owned(), Readers::all());
    }

    /// The failures without their wrappers. `step` says that a step failed, and names it. That step
    /// is the failure when its log names none, and one more when it hung or has an error of its
    /// own.
    pub fn finish(mut self, step: Option<&str>, listed: &[JobStep]) -> Scan {
        if step.is_some() && self.ended.is_empty() {
            self.step.ending = Ending::Failed;
        }
        let last_step = self.end_step(Step::default());
        drop_tolerated(&mut self.ended, listed);
        // A step can show an error and still pass, so it counts only if no other failed the job.
        let failed = self.ended.iter().position(|ended| ended.ending == Ending::Failed);
        let first = failed.or(self.ended.len().checked_sub(1).filter(|_| step.is_some()));
        if let (Some(first), Some(name)) = (first, step) {
            self.ended[first].rename(name);
        }
        self.failures.extend(self.ended.iter().flat_map(|ended| ended.found.clone()));
        let cut = self.found.cut || self.failures.overflowed;
        let mut failures = self.failures.into_vec();
        let around = self.ended.first().map(|ended| &ended.failure).or(last_step.as_ref());
        drop_wrappers(&mut failures, around);

        let has_failure = !failures.is_empty();
        for (position, ended) in self.ended.into_iter().enumerate() {
            let counts = match ended.ending {
                Ending::Failed => ended.found.is_empty() || ended.has_own_error,
                Ending::ShowedError | Ending::Unknown => !has_failure && first == Some(position),
            };
            failures.extend(counts.then_some(ended.failure));
        }
        Scan {
            installed: Installed::new(),
            failures,
            retried: self.found.retried.into_vec(),
            checkout: self.checked_out.as_deref().and_then(checkout),
            artifacts: self.artifacts,
            was_stopped: self.was_stopped,
            cut,
        }
    }

    /// Takes it from the step's own state that it was killed for silence.
    pub(super) fn timed_out(&mut self, state: &str) {
        self.step.output.timed_out(state);
    }

    fn close_readers(&mut self) {
        self.readers.close(&mut self.found);
        self.prefixed.drain(..).for_each(|(_, mut readers)| readers.close(&mut self.found));
    }

    /// Ends the step. Returns what it printed, unless that is kept in `ended`.
    fn end_step(&mut self, next: Step) -> Option<Failure> {
        self.close_readers();
        self.is_checkout_over |= self.checked_out.is_some();
        let step = std::mem::replace(&mut self.step, next);
        let (ending, was_stopped) = (step.final_ending(), step.was_stopped);
        let (span, is_beyond_tests) = (step.opened_at.zip(step.failed_at), step.is_beyond_tests());
        let is_error_later = self.found.diagnostics.is_error_later;
        let found = self.found.end_step(ending == Ending::Failed);
        let failure = step.into_failure();
        let has_hung = failure.class() == Some(Class::Timeout);
        (self.was_stopped, self.found.broke_off) = (self.was_stopped || was_stopped, false);
        // What had failed by then does not explain the stop. A time-out is a failure of its own.
        self.found.cut |= was_stopped && !found.is_empty() && !has_hung;
        if ending == Ending::Unknown || self.ended.len() >= STEPS {
            self.found.cut |= ending == Ending::Failed;
            self.failures.extend(found);
            return Some(failure);
        }
        let has_own_error = has_hung
            || found.iter().all(|it| it.kind == Kind::Test) && is_beyond_tests
            || found.iter().all(|it| it.class() == Some(Class::Lint)) && is_error_later;
        self.ended.push(EndedStep { failure, ending, found, has_own_error, span });
        None
    }
}

/// Drops the targets that failed because something inside them did. One that stays and says nothing
/// is described by the rest of its step's output.
fn drop_wrappers(failures: &mut Vec<Failure>, step: Option<&Failure>) {
    if failures.iter().any(|failure| !failure.is_wrapper()) {
        return failures.retain(|failure| !failure.is_wrapper());
    }
    // Of wrappers around wrappers, the innermost is printed first.
    failures.truncate(1);
    if let ([wrapper], Some(step)) = (&mut failures[..], step)
        && wrapper.symptom.is_none()
    {
        let identity = std::mem::take(&mut wrapper.identity);
        *wrapper =
            Failure { kind: wrapper.kind, name: wrapper.name.clone(), identity, ..step.clone() };
    }
}

fn checkout(line: &str) -> Option<Checkout> {
    let found = re!(r"^HEAD is now at [0-9a-f]+ Merge ([0-9a-f]{40}) into ([0-9a-f]{40})$")
        .captures(line)?;
    Some(Checkout { head: found[1].to_owned(), base: found[2].to_owned() })
}

fn uploaded_artifact(line: &str) -> Option<u64> {
    line.strip_prefix("Artifact download URL: ")?.rsplit('/').next()?.parse().ok()
}
