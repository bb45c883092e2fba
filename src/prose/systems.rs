//! The operating systems that a builder's name or an issue's title speaks of.

use regex::Captures;

use crate::model::Source;
use crate::text::re;

/// The operating systems that a text names.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Systems(u8);

impl Systems {
    pub fn named_in(text: &str) -> Self {
        let names = re!(concat!(
            r"(?i)(?-u:\b)(?:(windows|win(?:32|64)?|msvc|mingw)|(darwin|mac(?:os)?|osx)",
            r"|(linux|ubuntu|debian|rhel|fedora)|(aix)|(solaris[0-9]*)|(android))(?-u:\b)",
        ));
        let system = |found: Captures| found.iter().skip(1).position(|group| group.is_some());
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
