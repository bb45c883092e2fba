//! Globs and regular expressions that are checked as they are read, so that an error has its line.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, OnceLock};

use globset::{GlobBuilder, GlobSet};
use regex::Regex;
use serde::de::{Deserialize, Deserializer, Error, Visitor};

use crate::lazy_regex::LazyRegex;

thread_local! {
    static IS_BUILT_IN: Cell<bool> = const { Cell::new(false) };
}

/// Reads a built-in profile, whose patterns the tests have checked. Each is compiled only when it is first needed,
/// because compiling them all takes longer than judging a report.
pub fn without_compiling<T>(read: impl FnOnce() -> T) -> T {
    IS_BUILT_IN.set(true);
    let value = read();
    IS_BUILT_IN.set(false);
    value
}

/// Path globs: `*` stays within a folder and `**` crosses folders.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(transparent)]
pub struct Globs(Vec<Glob>);

#[derive(Clone, Debug)]
struct Glob {
    text: String,
    /// A path that matches begins with one of these.
    starts: Vec<String>,
    /// A set, though of one, since that matches the common kinds of glob without a regular expression.
    compiled: OnceLock<GlobSet>,
}

/// A lit suite's name, in which `*` stands for any text.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteName(String);

#[derive(Clone, Debug)]
pub struct Pattern(Arc<LazyRegex>);

impl Globs {
    pub fn matches(&self, path: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(path))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Glob {
    fn matches(&self, path: &str) -> bool {
        let may_match = self.starts.iter().any(|start| path.starts_with(start));
        may_match && self.compiled.get_or_init(|| compile(&self.text).expect("a valid built-in glob")).is_match(path)
    }
}

fn compile(glob: &str) -> Result<GlobSet, globset::Error> {
    GlobSet::new([GlobBuilder::new(glob).literal_separator(true).build()?])
}

/// The plain text at the start of a glob, or of each alternative in the braces that it starts with.
fn starts(glob: &str) -> Vec<String> {
    let plain = |text: &str| text.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default().to_owned();
    let alternatives = glob.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(inside, _)| inside);
    match alternatives.filter(|inside| !inside.contains(['{', '[', '\\'])) {
        Some(inside) => inside.split(',').map(plain).collect(),
        None => vec![plain(glob)],
    }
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
    between
        .is_some_and(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1)).is_some())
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
            let compiled = match IS_BUILT_IN.get() {
                true => OnceLock::new(),
                false => compile(text).map_err(|error| error.to_string())?.into(),
            };
            Ok(Self { text: text.to_owned(), starts: starts(text), compiled })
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
        deserializer.deserialize_string(Parsed(|text| {
            if !IS_BUILT_IN.get() {
                check(text)?;
            }
            Ok(Self(Arc::new(LazyRegex::new(text.to_owned().into()))))
        }))
    }
}

fn check(pattern: &str) -> Result<(), String> {
    match Regex::new(pattern) {
        Ok(regex) if regex.is_match("") => Err(format!("the pattern `{pattern}` matches any text")),
        Ok(_) => Ok(()),
        Err(error) => Err(format!("the pattern `{pattern}` is invalid: {error}")),
    }
}
