//! Premerge's advisor has seen the very same output on main.

use crate::model::Advice;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let finding = |advice| {
        Finding::for_it(Strength::Strong, Evidence::AlreadyFailing { advice })
            .of_a_flake(advice == Advice::Flaky)
    };
    subject.failure().advice.map(finding).into_iter().collect()
}
