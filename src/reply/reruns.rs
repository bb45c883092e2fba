//! What is said of the runs that we started ourselves.

use super::Context;
use super::inert::code;
use crate::model::{Failure, RerunTally, Reruns, Run};

/// The one comment for a failure that was new, is near the change, and passed on a re-run.
pub fn new_flake(run: &Run, failure: &Failure, file: &str, context: &Context) -> String {
    format!(
        "**This change may have brought a flake**\n\n{} failed on {}, and passed when Alibi ran the \
         same commit again. Alibi has not seen it fail without this change, and {} is near it.\n\n\
         **Next:** run it many times, with and without the change.",
        code(&failure.name),
        context.place(&run.source, run.job),
        code(file),
    )
}

/// One sentence for each kind that was spent.
pub fn reruns_spent(reruns: &Reruns) -> Vec<String> {
    let sentence =
        |RerunTally { started, passed, failed }, kind: &str, pass: &str, failure: &str| {
            (started > 0).then(|| {
                format!(
                    "Re-runs of {kind}: {started}, of which {passed} {pass} and {failed} {failure}."
                )
            })
        };
    let own = sentence(reruns.pull_requests, "pull requests", "passed", "failed again");
    let main = sentence(reruns.main, "main", "found it still green", "found it broken");
    own.into_iter().chain(main).collect()
}
