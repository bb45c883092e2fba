//! The rules. Each looks at one failure and emits findings; none sees another's, and none decides.

mod advisor;
mod broken_main;
mod corrections;
mod diff;
mod flaky_main;
mod green_base;
mod later_builds;
mod machine;
mod passed;
mod relands;
mod repeats;
mod tracked;
mod witnesses;

use super::finding::Finding;
use super::subject::Subject;

/// Findings on the same side are shown in this order.
pub const ALL: &[fn(&Subject) -> Vec<Finding>] = &[
    corrections::findings,
    diff::out_of_reach,
    diff::touches,
    relands::findings,
    machine::findings,
    broken_main::findings,
    flaky_main::findings,
    advisor::findings,
    tracked::findings,
    witnesses::findings,
    diff::near,
    repeats::findings,
    green_base::findings,
    later_builds::findings,
    passed::findings,
];
