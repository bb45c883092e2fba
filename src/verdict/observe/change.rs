//! What the changed files say: they edit what failed, are near it, or cannot reach it.

use crate::impact;
use crate::model::windows::BUILDS_TO_COME_BACK;
use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Fact, Finding};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let (change, site) = (subject.change, &subject.site);
    let packages = Vec::from_iter(impact::unasked(subject.pull(), subject.failure()).cloned());
    let mut findings = Vec::new();
    if !packages.is_empty() {
        findings.push(Fact::ChangedPackage.shown_by(Evidence::ChangedPackages { packages }));
    }
    if let Some((file, what)) = impact::touches(change, site) {
        findings.push(Fact::Edits.shown_by(Evidence::Touches { file, what }));
    } else if let Some(found) = impact::out_of_reach(change, site) {
        let (changed, place, why) = (found.changed, found.place, found.why);
        findings.push(Fact::OutOfReach.shown_by(Evidence::OutOfReach { changed, place, why }));
    } else if let Some((file, how)) = impact::near(change, site) {
        // On a noisy job, most failures near a change are chance.
        let is_noisy = subject.index.is_noisy(&subject.builder_on_main());
        let fact = if is_noisy || has_stayed_green(subject) { Fact::Note } else { Fact::Near };
        findings.push(fact.shown_by(Evidence::Near { file, how }));
    }
    findings
}

/// One pass does not lift suspicion, since the change may have brought a flake. Such a flake would
/// be back by now.
fn has_stayed_green(subject: &Subject) -> bool {
    let went_away_by_itself =
        subject.streak().is_some_and(|(_, streak)| streak.went_away_by_itself());
    let is_still_on_main = subject.pull().reverted_at.is_none();
    let passes = subject.index.history.later_passes.get(&subject.run().source.builder());
    went_away_by_itself
        && is_still_on_main
        && passes.is_some_and(|&passes| passes >= BUILDS_TO_COME_BACK)
}
