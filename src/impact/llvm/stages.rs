//! Multi-stage builds, in which the compiler that one stage built compiles the next.

use super::usage::Usage;
use crate::model::{Failure, Kind};
use crate::profile::Profile;

/// Whether what failed may have been compiled by the compiler that this run built.
/// A builder counts as multi-stage unless the profile says otherwise.
pub fn may_be_a_later_stage(
    profile: &Profile,
    builder: &str,
    job: &str,
    failure: &Failure,
    usage: &Usage,
) -> bool {
    let has_one_stage = profile.builders(builder).next().is_some_and(|it| it.single_stage);
    let runs_its_compiler = || usage.runs.iter().any(|(name, _)| profile.compiler(name).is_some());
    !has_one_stage
        || profile.shows_a_later_stage(job, &failure.output)
        || failure.kind != Kind::Test && runs_its_compiler()
}
