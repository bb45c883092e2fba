//! Works out the facts about one failure. No file here decides, and none sees another's findings.

mod base;
mod change;
mod issues;
mod later;
mod machine;
mod others;
mod rate;
mod relands;
mod suspicion;

pub use later::recovery;

use super::evidence::Evidence;
use super::finding::{Fact, Finding};
use super::subject::Subject;
use crate::model::Advice;

pub fn findings(subject: &Subject) -> Vec<Finding> {
    let observers = [
        machine::findings,
        change::findings,
        relands::findings,
        base::findings,
        rate::findings,
        later::findings,
        word_of_the_advisor,
        issues::findings,
        others::findings,
    ];
    let observed = observers.iter().flat_map(|observe| observe(subject));
    word_of_a_person(subject).into_iter().chain(observed).collect()
}

fn word_of_a_person(subject: &Subject) -> Option<Finding> {
    let correction = subject.last_word()?.clone();
    Some(match (correction.related, correction.triager) {
        (true, _) => Fact::SaidRelated.shown_by(Evidence::Corrected { correction }),
        (false, true) => Fact::SaidUnrelated.shown_by(Evidence::Corrected { correction }),
        (false, false) => Fact::Note.shown_by(Evidence::Claimed { correction }),
    })
}

/// Premerge's advisor has seen the very same output on main.
fn word_of_the_advisor(subject: &Subject) -> Vec<Finding> {
    Vec::from_iter(subject.failure().advice.map(|advice| {
        let fact = if advice == Advice::Flaky { Fact::KnownFlake } else { Fact::BrokenBase };
        fact.shown_by(Evidence::AlreadyFailing { advice })
    }))
}
