//! A person has said whether the pull request caused the failure. The latest word that counts wins.

use crate::verdict::evidence::Evidence;
use crate::verdict::finding::{Finding, Strength};
use crate::verdict::subject::Subject;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let (failure, source, at) = (subject.failure(), &subject.run().source, subject.alarm.at);
    let words = subject
        .tested
        .corrections
        .iter()
        .filter(|word| word.applies_to(subject.id, failure, source, at));
    let Some(word) = words.max_by_key(|word| (word.decides(), word.at)) else { return Vec::new() };
    let correction = word.clone();
    vec![match (word.related, word.triager) {
        (true, _) => Finding::against_it(Strength::Final, Evidence::Corrected { correction }),
        (false, true) => Finding::for_it(Strength::Final, Evidence::Corrected { correction }),
        (false, false) => Finding::for_it(Strength::Nothing, Evidence::Claimed { correction }),
    }]
}
