//! Globs and regular expressions that are checked as they are read, so that an error has its line.

use std::fmt;

use globset::{GlobBuilder, GlobSet};
use regex::Regex;
use serde::de::{Deserialize, Deserializer, Error, Visitor};

/// Path globs: `*` stays within a folder and `**` crosses folders.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(transparent)]
pub struct Globs(Vec<Glob>);

#[derive(Clone, Debug)]
struct Glob {
    text: String,
    /// A set, though of one, since that matches the common kinds of glob without a regular
    /// expression.
    compiled: GlobSet,
}

/// A lit suite's name, in which `*` stands for any text.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteName(String);

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Globs {
    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.compiled.is_match(path))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    GlobSet::new([GlobBuilder::new(glob).literal_separator(true).build()?])
}

impl SuiteName {
    /// `suite` is in junit's spelling, as every failure has it.
    pub fn matches(&self, suite: &str) -> bool {
        wildcard(&self.0, suite)
    }
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

/// Whether `text` is `pattern` with any text in place of each `*`. No other character is special.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.is_some_and(|text| {
        middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1)).is_some()
    })
}

impl PartialEq for Glob {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_str() == other.0.as_str()
    }
}

/// Builds a value while the reader still stands on its text.
struct Parsed<T>(fn(&str) -> Result<T, String>);

impl<T> Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        (self.0)(text).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Glob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_string(Parsed(|text| {
            let compiled = compile(text).map_err(|error| error.to_string())?;
            Ok(Self { text: text.to_owned(), compiled })
        }))
    }
}

impl<'de> Deserialize<'de> for SuiteName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(String::deserialize(deserializer)?.replace('.', "-")))
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_string(Parsed(|pattern| match Regex::new(pattern) {
            Ok(regex) if regex.is_match("") => {
                Err(format!("the pattern `{pattern}` matches any text"))
            }
            Ok(regex) => Ok(Self(regex)),
            Err(error) => Err(format!("the pattern `{pattern}` is invalid: {error}")),
        }))
    }
}
