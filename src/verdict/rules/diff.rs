//! What the changed files alone say: they touch the failure, are near it, or cannot reach it.

use crate::impact;
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::verdict::evidence::{Discount, Evidence};
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn touches(subject: &Subject) -> Vec<Finding> {
    let found = subject.touch.clone();
    Vec::from_iter(found.map(|(file, what)| {
        Finding::against_it(Strength::Strong, Evidence::Touches { file, what })
    }))
}

pub fn near(subject: &Subject) -> Vec<Finding> {
    let found = impact::near(subject.change, &subject.site).filter(|_| subject.touch.is_none());
    let mut finding =
        found.map(|(file, how)| Finding::against_it(Strength::Weak, Evidence::Near { file, how }));
    if let Some(finding) = finding.as_mut().filter(|_| has_stayed_green(subject)) {
        finding.lower(Strength::Nothing, Discount::Disproved);
    }
    Vec::from_iter(finding)
}

/// Nearness is only a reason to suspect the change. One pass does not lift it, since the change may have brought a
/// flake, but such a flake would be back by now.
fn has_stayed_green(subject: &Subject) -> bool {
    let went_away_by_itself =
        subject.streak().is_some_and(|(_, streak)| streak.went_away_by_itself());
    let is_still_on_main = subject.pull().reverted_at.is_none();
    let passes = subject.index.history.later_passes.get(&subject.run().source.builder());
    went_away_by_itself
        && is_still_on_main
        && passes.is_some_and(|&passes| passes >= BUILDS_TO_COME_BACK)
}

pub fn out_of_reach(subject: &Subject) -> Vec<Finding> {
    let found =
        impact::out_of_reach(subject.change, &subject.site).filter(|_| subject.touch.is_none());
    let evidence = found.map(|found| Evidence::OutOfReach {
        changed: found.changed,
        place: found.place,
        why: found.why,
    });
    Vec::from_iter(evidence.map(|evidence| Finding::for_it(Strength::Fair, evidence)))
}
