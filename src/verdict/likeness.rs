//! Whether two failures are the same one.

use super::Likeness;
use crate::report::{Agreement, Class, Failure, Identity, Source, Symptom};
use crate::text::re;

/// How one failure resembles another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    /// The same test, failing in another way.
    OtherSymptom,
    Alike(Likeness),
}

pub fn compare(ours: &Failure, theirs: &Failure) -> Option<Match> {
    let symptom = ours.symptom.as_ref();
    let agreement = Symptom::compare(symptom, theirs.symptom.as_ref());
    let same = agreement == Agreement::Same;
    let told = same && symptom.is_some_and(|symptom| !symptom.is_vague());
    let by_name = match (&ours.identity, &theirs.identity) {
        (Identity::Test { suite, path }, Identity::Test { suite: other, path: same_path }) if path == same_path => {
            match agreement {
                Agreement::Same => Some(Match::Alike(Likeness::NameAndSymptom)),
                // Under another sanitizer or for another device, it is the same failure only if it looks the same.
                _ if suite != other => None,
                Agreement::Unknown => Some(Match::Alike(Likeness::Name)),
                Agreement::Conflict => Some(Match::OtherSymptom),
            }
        }
        (Identity::Shard { path: a, .. }, Identity::Shard { path: b, .. })
        | (Identity::Target(a), Identity::Target(b)) => {
            (a == b && told).then_some(Match::Alike(Likeness::NameAndSymptom))
        }
        _ => None,
    };
    let distinctive = same && is_distinctive(ours) && is_distinctive(theirs);
    let by_symptom = || distinctive.then_some(Match::Alike(Likeness::Symptom));
    let by_family = || (family(ours)? == family(theirs)?).then_some(Match::Alike(Likeness::Family));
    by_name.or_else(by_symptom).or_else(by_family)
}

/// Whether it is the same failure, and not merely a relative.
pub fn is_same(ours: &Failure, theirs: &Failure) -> bool {
    compare(ours, theirs) > Some(Match::Alike(Likeness::Family))
}

pub fn is_distinctive(failure: &Failure) -> bool {
    failure.symptom.as_ref().is_some_and(|symptom| symptom.distinctive)
}

/// Whether its symptom tells more than that it crashed or hung.
pub fn is_telling(failure: &Failure) -> bool {
    failure.symptom.as_ref().is_some_and(|symptom| !symptom.is_vague())
}

/// Whether it is the kind of failure that comes every time, until someone fixes it.
pub fn is_deterministic(failure: &Failure) -> bool {
    failure.test_path().is_none()
        || matches!(failure.class(), Some(Class::Linker | Class::Cmake | Class::UnexpectedPass))
}

/// The linker and the error of a link that failed in the build itself.
pub fn family(failure: &Failure) -> Option<String> {
    failure.symptom.as_ref().filter(|_| failure.test_path().is_none())?.family()
}

/// The operating systems that a text names.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Systems(u8);

impl Systems {
    pub fn named_in(text: &str) -> Self {
        let names = re!(concat!(
            r"(?i)(?-u:\b)(?:(windows|win(?:32|64)?|msvc|mingw)|(darwin|mac(?:os)?|osx)",
            r"|(linux|ubuntu|debian|rhel|fedora)|(aix)|(solaris[0-9]*)|(android))(?-u:\b)",
        ));
        let system = |found: regex::Captures| (1..found.len()).find(|&group| found.get(group).is_some());
        Self(names.captures_iter(text).filter_map(system).fold(0, |set, group| set | 1 << group))
    }

    pub fn of(source: &Source) -> Self {
        Self::named_in(&source.builder())
    }

    /// Whether both name some, and none in common.
    pub fn conflict(self, other: Self) -> bool {
        self.0 != 0 && other.0 != 0 && self.0 & other.0 == 0
    }
}
