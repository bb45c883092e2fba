//! The line that says what went wrong, in a form that is the same from one run to the next.

use serde::{Deserialize, Serialize};

use crate::text::{head, re, shorten};

/// Kinds of decisive line, the least telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// A tool died or printed nothing, and did not say why.
    Crash,
    /// A tool's own `error:` or `fatal:` line.
    Tool,
    /// What a test expected and did not get: FileCheck, `-verify`, googletest, Python.
    Expectation,
    Cmake,
    /// A compiler's error at a place in a file.
    Diagnostic,
    /// A finding of a linter, a formatter or a documentation tool.
    Lint,
    Linker,
    Sanitizer,
    Assertion,
    /// The test passed and is marked as failing.
    UnexpectedPass,
    Timeout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symptom {
    pub class: Class,
    /// What is shown: the decisive line as the log has it, and any that complete it.
    pub line: String,
    /// Its meaning, with paths, addresses, process ids, line numbers and timings masked.
    pub text: String,
    /// Whether it tells one fault from all others, even under another test's name.
    pub distinctive: bool,
    /// A hash of what else must be equal: a step's other errors, or all errors in a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<i64>,
    /// A hash of the lines of code at which a test failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<i64>,
}

/// How two symptoms compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Conflict,
    /// One is missing or cut short.
    Unknown,
    Same,
}

impl Symptom {
    pub fn new(class: Class, line: &str, meaning: &str, distinctive: bool) -> Self {
        let text = mask(head(meaning, 2000));
        let text = head(&text, 400).to_owned();
        Self {
            class,
            line: shorten(line, 600).into(),
            distinctive: distinctive && text.len() >= 24,
            text,
            context: None,
            place: None,
        }
    }

    /// Replaces what is shown, and compares by that from now on.
    pub fn set_line(&mut self, line: String) {
        if !self.is_vague() {
            self.text = Self::new(self.class, &line, &line, false).text;
        }
        self.line = line;
    }

    /// Adds a following line, such as the pattern under FileCheck's message.
    pub fn extend(&mut self, line: &str) {
        self.line = format!("{}\n{}", self.line, shorten(line, 300));
        self.text = format!("{} {}", self.text, mask(head(line, 300)));
    }

    pub fn compare(a: Option<&Self>, b: Option<&Self>) -> Agreement {
        let (Some(a), Some(b)) = (a, b) else { return Agreement::Unknown };
        // A crash that gives no reason may be any of the others with its message cut off.
        let crash_of = |a: &Self, b: &Self| {
            a.class == Class::Crash && matches!(b.class, Class::Sanitizer | Class::Crash)
        };
        if a.has_other_context_than(b) {
            Agreement::Conflict
        } else if a.text == b.text {
            Agreement::Same
        } else if a.text.starts_with(&b.text)
            || b.text.starts_with(&a.text)
            || crash_of(a, b)
            || crash_of(b, a)
        {
            Agreement::Unknown
        } else {
            Agreement::Conflict
        }
    }

    pub fn has_other_context_than(&self, other: &Self) -> bool {
        self.context.zip(other.context).is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// Whether faults that have nothing in common end this way.
    pub fn is_vague(&self) -> bool {
        matches!(self.class, Class::Crash | Class::Timeout | Class::UnexpectedPass)
    }

    /// The linker and the error without its symbol: what link failures that wander have in common.
    pub fn family(&self) -> Option<String> {
        let found =
            re!(r"([a-z0-9.-]*(?:ld|link))(?:\.exe)?: error: ((?:undefined|duplicate) symbol)")
                .captures(&self.line)?;
        (self.class == Class::Linker).then(|| format!("{}: {}", &found[1], &found[2]))
    }
}

/// Lower case, with everything that varies between runs and machines taken out.
pub fn mask(text: &str) -> String {
    let text = text.replace(['‘', '’', '`'], "'").to_lowercase();
    let text = re!(r#"(^|[ '"(=])(?:[a-z]:|\.\.?)?(?:[/\\]+[^ /\\'":()]+)+[/\\]+"#)
        .replace_all(&text, "$1");
    let text = re!(r"(\.[a-z+]+)(?:(?::[0-9]+){1,2}|\([0-9]+(?:,[0-9]+)?\))| ?\[-w[^\]]*\]")
        .replace_all(&text, "$1");
    let varying = re!(concat!(
        r"0x[0-9a-f]+|==[0-9]+==|(?-u:\b)(?:line|pid|tid|port|process|thread)[ =:]+t?[0-9]+",
        r"|[0-9]+(?:\.[0-9]+)? ?(?:seconds|ms|s)(?-u:\b)|[0-9]{4,}|-[0-9a-f]{6}\.|_[0-9]+-",
    ));
    varying.replace_all(&text, "#").split_whitespace().collect::<Vec<_>>().join(" ")
}
