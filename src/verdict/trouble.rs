//! Machine trouble: the build itself says that a disk, a network or a cache failed.

use super::Evidence;
use super::site::Site;
use crate::profile::{Profile, Trouble};
use crate::report::{Class, Kind, line, symptom};
use crate::text::{re, shorten};

pub fn machine_trouble(site: &Site) -> Option<Evidence> {
    let failure = site.failure;
    let decisive = failure.symptom.as_ref().and_then(|symptom| found(site.profile, &symptom.line));
    // A test can print anything, and so can a step in which tests ran.
    let of_tests =
        failure.kind == Kind::Test || re!(r"(?m)^(# \||# RUN|RUN: |\[ RUN|Command Output)").is_match(&failure.output);
    if of_tests {
        return decisive.filter(|(trouble, _)| trouble.hint && failure.class() == Some(Class::Timeout)).map(hint);
    }
    let said =
        || failure.output.lines().filter(|text| !line::is_command(text) && !line::is_snippet(text) && !is_aside(text));
    let troubles: Vec<_> = decisive.into_iter().chain(said().filter_map(|text| found(site.profile, text))).collect();
    let Some(&(trouble, text)) = troubles.iter().find(|(trouble, _)| !trouble.hint) else {
        return troubles.first().copied().map(hint);
    };
    let at_fault = |text: &str| symptom::read(text).is_some_and(|reading| blames_the_code(reading.symptom.class));
    let own_fault = failure.class().is_some_and(blames_the_code) && decisive.is_none()
        || said().any(|text| at_fault(text) && found(site.profile, text).is_none());
    // A tool's own error may follow from the trouble, but only if the trouble was an error too.
    let explains = decisive.is_some() || failure.symptom.is_none() || re!("(?i)error|fatal").is_match(text);
    Some(if explains && !own_fault {
        Evidence::MachineTrouble { trouble: trouble.phrase.clone(), line: shorten(text, 300).into() }
    } else {
        hint((trouble, text))
    })
}

fn blames_the_code(class: Class) -> bool {
    !matches!(class, Class::Tool | Class::Timeout)
}

/// Whether the build went on after this line.
fn is_aside(text: &str) -> bool {
    re!(r"(?i)warning|retrying|note: ").is_match(text)
}

fn found<'a>(profile: &'a Profile, text: &'a str) -> Option<(&'a Trouble, &'a str)> {
    // A source file can put any text into an ordinary error.
    let dictated = || re!(r"#error|static.assert|[0-9]\)?: error: ").is_match(text);
    profile
        .machine_trouble()
        .find(|trouble| trouble.pattern.matches(text))
        .filter(|_| !dictated())
        .map(|trouble| (trouble, text))
}

fn hint((trouble, text): (&Trouble, &str)) -> Evidence {
    Evidence::Hint { trouble: trouble.phrase.clone(), line: shorten(text, 300).into() }
}
