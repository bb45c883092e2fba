//! Hands each line of a comment or a log to the reader of its format, and gathers what they find.

use serde::{Deserialize, Serialize};

use super::line;
use super::step::{self, EndedStep, Ending, Step};
use super::tools::{self, Found, Reader};
use crate::limits;
use crate::model::{Class, Failure, Symptom};
use crate::text::re;

/// Failed steps of one job that are kept.
const STEPS: usize = 20;

/// What a log holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scan {
    pub failures: Vec<Failure>,
    /// Tests that failed and then passed on a retry: no failures, but sightings of a flake.
    pub retried: Vec<Failure>,
    pub checkout: Option<Checkout>,
    /// The artifacts that an Actions job says it uploaded.
    pub artifacts: Vec<u64>,
    /// A step was cancelled or killed.
    pub was_stopped: bool,
    /// Failures may be missing: one of our limits ended the reading early, or the tests were stopped midway.
    pub cut: bool,
}

/// The tree that an Actions job tested: a pull request's head, merged into a commit of its base branch.
///
/// It counts only if `head` is the head of the run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkout {
    pub head: String,
    pub base: String,
}

pub struct Scanner {
    readers: Vec<Box<dyn Reader>>,
    found: Found,
    step: Step,
    /// The steps so far that ended with an error.
    ended: Vec<EndedStep>,
    /// The first line on which git says what it checked out. Later ones are the pull request's to write.
    checked_out: Option<String>,
    artifacts: Vec<u64>,
    was_stopped: bool,
}

impl Scanner {
    /// For the excerpt in a Buildbot comment, in which only lit and ninja are read.
    pub(super) fn for_excerpt() -> Self {
        Self::new(vec![Box::<tools::LitAndNinja>::default()], Step::default())
    }

    /// For a whole log, of any tool.
    pub(super) fn for_log() -> Self {
        Self::new(tools::all(), Step::of_log(None))
    }

    fn new(readers: Vec<Box<dyn Reader>>, step: Step) -> Self {
        let (found, ended, artifacts) = Default::default();
        Self { readers, found, step, ended, checked_out: None, artifacts, was_stopped: false }
    }

    /// Whether the next line matters only if it holds a cue.
    pub(super) fn is_between_failures(&self) -> bool {
        !self.step.is_inside() && !self.readers.iter().any(|reader| reader.is_inside())
    }

    /// Whether a log without the runner's marks looks like that of a failed step.
    pub(super) fn ends_in_error(&self) -> bool {
        self.step.ends_in_error()
    }

    pub fn feed(&mut self, raw: &str) {
        let line = &*line::clean(raw);
        if self.checked_out.is_none() && line.starts_with("HEAD is now at ") {
            self.checked_out = Some(line.to_owned());
        }
        if self.artifacts.len() <= limits::ARTIFACTS {
            self.artifacts.extend(uploaded_artifact(line));
        }
        if let Some(name) = step::opened_by(line).filter(|_| self.step.is_of_log()) {
            self.end_step(Step::of_log(Some(name)));
        } else if step::is_from_runner(line) {
            self.close_readers();
            self.step.fail(line);
        } else if line == "##[endgroup]" || !self.offer(step::unmarked(line)) {
            self.step.feed(line);
        }
    }

    /// The failures without their wrappers. `step` says that a step failed, and names it. That step is the failure
    /// when its log names none, and one more when it hung.
    pub fn finish(mut self, step: Option<&str>) -> Scan {
        if step.is_some() && self.ended.is_empty() {
            self.step.ending = Ending::Failed;
        }
        let last_step = self.end_step(Step::default());
        let mut scan = self.found.into_scan();
        scan.checkout = self.checked_out.as_deref().and_then(checkout);
        (scan.artifacts, scan.was_stopped) = (self.artifacts, self.was_stopped);
        drop_wrappers(
            &mut scan.failures,
            self.ended.first().map(|ended| &ended.failure).or(last_step.as_ref()),
        );

        // A step can show an error and still pass, so such a step counts only if nothing else failed.
        let has_failure = !scan.failures.is_empty()
            || self.ended.iter().any(|ended| ended.ending == Ending::Failed);
        let counts = |ended: &EndedStep| match ended.ending {
            Ending::Failed => !ended.is_explained || ended.failure.class() == Some(Class::Timeout),
            Ending::ShowedError | Ending::Unknown => !has_failure,
        };
        let mut steps: Vec<_> =
            self.ended.into_iter().filter(counts).map(|ended| ended.failure).collect();
        if let (Some(first), Some(name)) = (steps.first_mut(), step) {
            first.name = Failure::step(name).name;
        }
        scan.failures.extend(steps);
        scan
    }

    /// Takes it from the step's own state that it was killed for silence.
    pub(super) fn timed_out(&mut self, state: &str) {
        self.step.output.state(Symptom::new(Class::Timeout, state, "timeout", false));
    }

    /// Offers a line to the readers until one takes it. A reader inside a block is asked first, so that what a test
    /// prints stays that test's output.
    fn offer(&mut self, line: &str) -> bool {
        let first = self.readers.iter().position(|reader| reader.is_inside());
        let others = (0..self.readers.len()).filter(|&at| Some(at) != first);
        first.into_iter().chain(others).any(|at| self.readers[at].read(line, &mut self.found))
    }

    fn close_readers(&mut self) {
        self.readers.iter_mut().for_each(|reader| reader.close(&mut self.found));
    }

    /// Ends the step. Returns what it printed, unless that is kept in `ended`.
    fn end_step(&mut self, next: Step) -> Option<Failure> {
        self.close_readers();
        let step = std::mem::replace(&mut self.step, next);
        let ending = step.final_ending();
        let is_explained = self.found.end_step(ending == Ending::Failed);
        let was_stopped = step.was_stopped;
        let failure = step.into_failure();
        self.was_stopped |= was_stopped;
        // What had failed by then does not explain the stop. A time-out is a failure of its own.
        self.found.cut |= was_stopped && is_explained && failure.class() != Some(Class::Timeout);
        if ending == Ending::Unknown {
            return Some(failure);
        }
        if self.ended.len() < STEPS {
            self.ended.push(EndedStep { failure, ending, is_explained });
        } else {
            self.found.cut |= ending == Ending::Failed;
        }
        None
    }
}

/// Drops the targets that failed because something inside them did. One that stays and says nothing is described by
/// the rest of its step's output.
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
