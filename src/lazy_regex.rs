//! A regular expression that is compiled only once it has earned it.
//!
//! Compiling takes longer than searching a comment, and most patterns never match in one. So the first few kilobytes go
//! through `regex_lite`, which compiles at once and searches slowly.

use std::borrow::Cow;
use std::ops::{Index, Range};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

/// Searching this much text slowly costs about as much as compiling.
const SLOW_BYTES: usize = 4096;

#[derive(Debug)]
pub struct LazyRegex {
    pattern: Cow<'static, str>,
    fast: OnceLock<Regex>,
    /// `None` if the pattern has syntax that `regex_lite` lacks.
    slow: OnceLock<Option<regex_lite::Regex>>,
    searched: AtomicUsize,
}

impl LazyRegex {
    /// The pattern must be valid.
    pub const fn new(pattern: Cow<'static, str>) -> Self {
        Self { pattern, fast: OnceLock::new(), slow: OnceLock::new(), searched: AtomicUsize::new(0) }
    }

    pub fn as_str(&self) -> &str {
        &self.pattern
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.slow_for(text).map_or_else(|| self.fast().is_match(text), |slow| slow.is_match(text))
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        let range = match self.slow_for(text) {
            Some(slow) => slow.find(text)?.range(),
            None => self.fast().find(text)?.range(),
        };
        Some(Match::of(text, range))
    }

    pub fn find_iter<'t>(&'static self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        let ranges: Box<dyn Iterator<Item = _> + 't> = match self.slow_for(text) {
            Some(slow) => Box::new(slow.find_iter(text).map(|found| found.range())),
            None => Box::new(self.fast().find_iter(text).map(|found| found.range())),
        };
        ranges.map(|range| Match::of(text, range))
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        match self.slow_for(text) {
            Some(slow) => slow.captures(text).map(|found| Captures::of_slow(text, &found)),
            None => self.fast().captures(text).map(|found| Captures::of_fast(text, &found)),
        }
    }

    pub fn captures_iter<'t>(&'static self, text: &'t str) -> Box<dyn Iterator<Item = Captures<'t>> + 't> {
        match self.slow_for(text) {
            Some(slow) => Box::new(slow.captures_iter(text).map(|found| Captures::of_slow(text, &found))),
            None => Box::new(self.fast().captures_iter(text).map(|found| Captures::of_fast(text, &found))),
        }
    }

    /// In `with`, `$1` stands for the first group.
    pub fn replace<'t>(&self, text: &'t str, with: &str) -> Cow<'t, str> {
        self.slow_for(text).map_or_else(|| self.fast().replace(text, with), |slow| slow.replace(text, with))
    }

    pub fn replace_all<'t>(&self, text: &'t str, with: &str) -> Cow<'t, str> {
        self.slow_for(text).map_or_else(|| self.fast().replace_all(text, with), |slow| slow.replace_all(text, with))
    }

    pub fn split<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.fast().split(text)
    }

    fn fast(&self) -> &Regex {
        self.fast.get_or_init(|| Regex::new(&self.pattern).expect("a valid pattern"))
    }

    /// `None` if the text must go through the compiled expression. The two agree only on ASCII.
    fn slow_for(&self, text: &str) -> Option<&regex_lite::Regex> {
        if self.fast.get().is_some() || !text.is_ascii() {
            return None;
        }
        let searched = self.searched.fetch_add(text.len() + 1, Ordering::Relaxed) + text.len();
        (searched < SLOW_BYTES).then(|| self.slow.get_or_init(|| regex_lite::Regex::new(&self.pattern).ok()))?.as_ref()
    }
}

/// A piece of the searched text.
#[derive(Clone, Copy, Debug)]
pub struct Match<'t> {
    piece: &'t str,
    start: usize,
}

impl<'t> Match<'t> {
    fn of(text: &'t str, range: Range<usize>) -> Self {
        Self { start: range.start, piece: &text[range] }
    }

    pub fn as_str(&self) -> &'t str {
        self.piece
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.start + self.piece.len()
    }
}

/// The whole match, and then each group. Indexing gives a group's text, which is empty if it took no part.
pub struct Captures<'t>(Vec<Option<Match<'t>>>);

impl<'t> Captures<'t> {
    fn of_slow(text: &'t str, found: &regex_lite::Captures) -> Self {
        Self(found.iter().map(|group| Some(Match::of(text, group?.range()))).collect())
    }

    fn of_fast(text: &'t str, found: &regex::Captures) -> Self {
        Self(found.iter().map(|group| Some(Match::of(text, group?.range()))).collect())
    }

    pub fn get(&self, group: usize) -> Option<Match<'t>> {
        *self.0.get(group)?
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<Match<'t>>> {
        self.0.iter().copied()
    }
}

impl Index<usize> for Captures<'_> {
    type Output = str;

    fn index(&self, group: usize) -> &str {
        self.get(group).map_or("", |found| found.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_are_the_same_before_and_after_compiling() {
        let patterns = [r"(?i)\bk(\w+)", r"^\p{Lu}", r"(?m)^b$", r"[a-z&&[^k]]{2}", r"(?-u:\b)a.\s"];
        for (pattern, text) in
            patterns.iter().flat_map(|it| ["", "Kit", "éka", "ké", "a\nb", "aé ", "ab\t"].map(|text| (it, text)))
        {
            let (lazy, eager) =
                (|| &*Box::leak(Box::new(LazyRegex::new((*pattern).into()))), Regex::new(pattern).unwrap());
            assert_eq!(lazy().is_match(text), eager.is_match(text), "{pattern} in {text:?}");
            let spans = Vec::from_iter(eager.find_iter(text).map(|found| found.range()));
            assert_eq!(Vec::from_iter(lazy().find_iter(text).map(|it| it.start()..it.end())), spans, "{pattern}");
            let group = eager.captures(text).map(|found| found.get(1).map(|group| group.as_str()));
            assert_eq!(lazy().captures(text).map(|found| found.get(1).map(|it| it.as_str())), group, "{pattern}");
            assert_eq!(lazy().replace_all(text, "#"), eager.replace_all(text, "#"), "{pattern} in {text:?}");
        }
    }

    #[test]
    fn it_is_compiled_only_after_much_text() {
        let regex = LazyRegex::new("b".into());
        assert!(regex.captures("a").is_none() && regex.is_match("b") && regex.fast.get().is_none());
        assert!(!regex.is_match(&"a".repeat(SLOW_BYTES)) && regex.fast.get().is_some());
    }
}
