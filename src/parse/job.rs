//! Tells the steps that failed a job from those whose failure it tolerates.
//!
//! A `continue-on-error` step logs its error like any other. Only the API says that it passed.

use jiff::{SignedDuration, Timestamp};

use super::step::{EndedStep, Ending};

/// A step that ran, as the API lists it.
pub struct JobStep {
    pub name: String,
    /// It failed or was cancelled.
    pub has_failed: bool,
    /// When it began and ended, in whole seconds.
    pub span: Option<(Timestamp, Timestamp)>,
}

impl JobStep {
    fn holds(&self, logged: &EndedStep) -> bool {
        self.span.zip(logged.span).is_some_and(|((start, end), (opened, failed))| {
            start <= opened && failed.duration_since(end) < SignedDuration::from_secs(1)
        })
    }
}

/// Leaves out the logged steps that are known to be tolerated, and gives the others the API's
/// names.
pub fn drop_tolerated(logged: &mut Vec<EndedStep>, listed: &[JobStep]) {
    let failed_in = |step: &EndedStep| listed.iter().find(|it| it.has_failed && it.holds(step));
    if logged.iter().any(|step| failed_in(step).is_some()) {
        logged.retain(|step| failed_in(step).is_some() || !listed.iter().any(|it| it.holds(step)));
        for step in logged {
            if let Some(listed) = failed_in(step) {
                step.rename(&listed.name);
            }
        }
    } else if only_the_last_failed(listed)
        && let Some(last) = logged.iter().rposition(|step| step.ending == Ending::Failed)
    {
        logged.drain(..last);
    }
}

/// Without times, the order is all that tells.
fn only_the_last_failed(listed: &[JobStep]) -> bool {
    let is_own = |step: &&JobStep| !step.name.starts_with("Post ") && step.name != "Complete job";
    match Vec::from_iter(listed.iter().filter(is_own)).split_last() {
        Some((last, earlier)) => {
            last.has_failed && !earlier.is_empty() && earlier.iter().all(|step| !step.has_failed)
        }
        None => false,
    }
}
