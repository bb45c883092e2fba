//! Reads the test runners that print each failure as a heading and a block of text.
//! [`super::runners`] has their formats.

use indexmap::IndexMap;
use regex::{Captures, Regex};

use super::{Found, Reader, TestFailure};
use crate::parse::excerpt::Excerpt;
use crate::parse::path::located_in;
use crate::text::{captured, re};

/// Lines after which an error's message must be over, even if no stack has followed it.
const MESSAGE_LINES: usize = 100;

pub type Pattern = fn() -> &'static Regex;

pub struct Format {
    /// The line above the failures, where a heading alone could be any tool's.
    pub list: Option<Pattern>,
    /// Opens a failure. If it has a group `number`, that counts from 1 in each list.
    pub heading: Pattern,
    /// The line just before each heading, where a heading alone could be any tool's.
    pub after: Option<Pattern>,
    /// The lines that still belong to a failure once its message is over.
    pub goes_on: Pattern,
    /// Ends a failure, and the list.
    pub end: Pattern,
    /// A line whose first group holds for the failures under it, such as their class or file.
    pub above: Option<Pattern>,
    pub flakes: Option<Flakes>,
    /// `None` if the block tells of no failed test after all.
    pub test: fn(&Block) -> Option<TestFailure>,
}

/// What most formats have: no list, and blocks that end at the first line that is not indented.
pub const INDENTED: Format = Format {
    list: None,
    heading: || re!("^$"),
    after: None,
    goes_on: || re!(r"^(?:$|[ \t]|Caused by: )"),
    end: || re!(r"^[^ \t]"),
    above: None,
    flakes: None,
    test: |_| None,
};

/// A closing list of the failures that passed on a retry.
pub struct Flakes {
    pub list: Pattern,
    pub end: Pattern,
    /// The name of the test on a line of the list.
    pub name: fn(&str) -> String,
}

pub struct Block<'a> {
    heading: Captures<'a>,
    pub above: &'a str,
    pub output: &'a str,
}

impl Block<'_> {
    /// A group of the heading, or nothing.
    pub fn part(&self, name: &str) -> &str {
        self.heading.name(name).map_or("", |part| part.as_str())
    }

    /// The first group of the heading that took part in it.
    pub fn any_part(&self) -> &str {
        self.heading.iter().skip(1).flatten().next().map_or("", |part| part.as_str())
    }

    /// The outermost frame in a file that is named like a test, or else in any that lies among the
    /// tests. Helpers and libraries can stand on either side of it.
    pub fn test_file(&self) -> Option<String> {
        let is_among_tests =
            |file: &String| re!("(?i-u:test|spec)").is_match(file) && !file.starts_with("vendor/");
        let is_test = |file: &String| re!(r"(?i-u:test|spec)s?\.[a-z]+$").is_match(file);
        located_in(self.output).filter(is_among_tests).max_by_key(is_test)
    }
}

#[derive(Default)]
struct Open {
    heading: String,
    above: String,
    output: Excerpt,
    lines: usize,
    has_stack: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum List {
    None,
    /// With the number of failures so far.
    Failures(usize),
    Flakes,
}

pub struct Blocks {
    format: &'static Format,
    list: List,
    above: String,
    /// The last line was one that a heading may follow.
    expects_heading: bool,
    open: Option<Open>,
    /// Failures that may yet be listed as flakes, each with its first try.
    held: IndexMap<String, Option<TestFailure>>,
}

impl Reader for Blocks {
    fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let format = self.format;
        let may_be_heading = self.expects_heading || format.after.is_none();
        self.expects_heading = format.after.is_some_and(|after| after().is_match(line));
        if self.read_flakes(line, found) {
            return true;
        }
        if format.list.is_some_and(|list| list().is_match(line)) {
            self.end_block(found);
            self.list = List::Failures(0);
            return false;
        }
        if format.list.is_some() && self.list == List::None {
            return false;
        }
        if let Some(above) = format.above.and_then(|above| captured(above(), line)) {
            above.clone_into(&mut self.above);
        }
        if may_be_heading && self.is_heading(line) {
            self.end_block(found);
            let (heading, above) = (line.to_owned(), self.above.clone());
            self.open = Some(Open { heading, above, ..Open::default() });
        } else if self.is_inside() && (format.end)().is_match(line) {
            self.end_block(found);
            self.list = List::None;
        } else if self.open.as_mut().is_some_and(|open| !open.takes(line, format)) {
            self.end_block(found);
        }
        self.open.is_some()
    }

    fn is_inside(&self) -> bool {
        self.open.is_some() || self.list != List::None
    }

    fn close(&mut self, found: &mut Found) {
        self.end_block(found);
        let Self { held, .. } = std::mem::replace(self, Self::new(self.format));
        held.into_values().flatten().for_each(|test| found.fail(test.into()));
    }
}

impl Blocks {
    pub fn new(format: &'static Format) -> Self {
        let (above, held) = Default::default();
        Self { format, list: List::None, above, expects_heading: false, open: None, held }
    }

    fn is_heading(&mut self, line: &str) -> bool {
        let Some(heading) = (self.format.heading)().captures(line) else { return false };
        let (List::Failures(count), Some(number)) = (self.list, heading.name("number")) else {
            return true;
        };
        let is_next = number.as_str().parse() == Ok(count + 1);
        self.list = List::Failures(count + usize::from(is_next));
        is_next
    }

    fn read_flakes(&mut self, line: &str, found: &mut Found) -> bool {
        let has_failure = self.open.is_some() || !self.held.is_empty();
        let Some(flakes) = &self.format.flakes else { return false };
        if has_failure && (flakes.list)().is_match(line) {
            self.end_block(found);
            self.list = List::Flakes;
        } else if self.list == List::Flakes && (flakes.end)().is_match(line) {
            self.list = List::None;
        } else if self.list == List::Flakes
            && let Some(Some(test)) = self.held.shift_remove(&(flakes.name)(line))
        {
            found.passed_on_retry(test.into());
        }
        self.list == List::Flakes
    }

    fn end_block(&mut self, found: &mut Found) {
        let Some(Open { heading, above, output, .. }) = self.open.take() else { return };
        let Some(heading) = (self.format.heading)().captures(&heading) else { return };
        let output = output.into_text();
        let block = Block { heading, above: &above, output: &output };
        let Some(mut test) = (self.format.test)(&block) else { return };
        test.output = output;
        if self.format.flakes.is_none() {
            found.fail(test.into());
        } else if let Some(held) = found.entry(&mut self.held, &test.name) {
            held.get_or_insert(test);
        }
    }
}

impl Open {
    /// Whether the line is more of this failure.
    fn takes(&mut self, line: &str, format: &Format) -> bool {
        let is_message_over = self.has_stack || self.lines > MESSAGE_LINES;
        if is_message_over && !(format.goes_on)().is_match(line) {
            return false;
        }
        self.has_stack |= re!(r"^[ \t]+at .*[0-9)]$").is_match(line);
        self.lines += 1;
        self.output.push(line);
        true
    }
}
