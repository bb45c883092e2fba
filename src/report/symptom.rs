//! The line that says what went wrong, in a form that is the same from one run to the next.

use serde::{Deserialize, Serialize};

use super::line;
use crate::text::{file_name, head, re, shorten};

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
    /// The decisive line as the log has it.
    pub line: String,
    /// Its meaning, with paths, addresses, process ids, line numbers and timings masked.
    pub text: String,
    /// Whether it tells one fault from all others, even under another test's name.
    pub distinctive: bool,
}

/// How two symptoms compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Conflict,
    /// One is missing or cut short.
    Unknown,
    Same,
}

/// A symptom as one line gives it, with what else the line names.
pub struct Reading<'a> {
    pub symptom: Symptom,
    pub file: Option<&'a str>,
    /// How many of the following lines complete the symptom.
    pub wants: usize,
}

impl Symptom {
    pub(super) fn new(class: Class, line: &str, meaning: &str, distinctive: bool) -> Self {
        let text = mask(head(meaning, 2000));
        let text = head(&text, 400).to_owned();
        Self { class, line: shorten(line, 600).into(), distinctive: distinctive && text.len() >= 24, text }
    }

    /// Adds a following line, such as the pattern under FileCheck's message.
    pub(super) fn extend(&mut self, line: &str) {
        self.line = format!("{}\n{}", self.line, shorten(line, 300));
        self.text = format!("{} {}", self.text, mask(head(line, 300)));
    }

    pub fn compare(a: Option<&Self>, b: Option<&Self>) -> Agreement {
        let (Some(a), Some(b)) = (a, b) else { return Agreement::Unknown };
        // A crash that gives no reason may be any of the others with its message cut off.
        let crash_of =
            |a: &Self, b: &Self| a.class == Class::Crash && matches!(b.class, Class::Sanitizer | Class::Crash);
        if a.text == b.text {
            Agreement::Same
        } else if a.text.starts_with(&b.text) || b.text.starts_with(&a.text) || crash_of(a, b) || crash_of(b, a) {
            Agreement::Unknown
        } else {
            Agreement::Conflict
        }
    }

    /// Whether faults that have nothing in common end this way.
    pub fn is_vague(&self) -> bool {
        matches!(self.class, Class::Crash | Class::Timeout | Class::UnexpectedPass)
    }

    /// The linker and the error without its symbol: what link failures that wander have in common.
    pub fn family(&self) -> Option<String> {
        let found =
            re!(r"([a-z0-9.-]*(?:ld|link))(?:\.exe)?: error: ((?:undefined|duplicate) symbol)").captures(&self.line)?;
        (self.class == Class::Linker).then(|| format!("{}: {}", &found[1], &found[2]))
    }
}

/// Lower case, with everything that varies between runs and machines taken out.
pub fn mask(text: &str) -> String {
    let text = text.replace(['‘', '’', '`'], "'").to_lowercase();
    let text = re!(r#"(^|[ '"(=])(?:[a-z]:|\.\.?)?(?:[/\\][^ /\\'":()]+)+[/\\]"#).replace_all(&text, "$1");
    let text = re!(r"(\.[a-z+]+)(?:(?::[0-9]+){1,2}|\([0-9]+(?:,[0-9]+)?\))| ?\[-w[^\]]*\]").replace_all(&text, "$1");
    let varying = re!(concat!(
        r"0x[0-9a-f]+|==[0-9]+==|(?-u:\b)(?:line|pid|tid|port|process|thread)[ =:]+t?[0-9]+",
        r"|[0-9]+(?:\.[0-9]+)? ?(?:seconds|ms|s)(?-u:\b)|[0-9]{4,}|-[0-9a-f]{6}\.|_[0-9]+-",
    ));
    varying.replace_all(&text, "#").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The symptom that a line states, if any. The line must be clean and unquoted.
pub fn read(line: &str) -> Option<Reading<'_>> {
    let telling = re!(concat!(
        r"rror|RROR|fatal|ssertion|ailure|Sanitizer|imeout|timed out|without output|ndefined|UNREACH|xception",
        r"|Bad machine|PLEASE submit|Stack dump|Segmentation|terminate called|libc\+\+abi|'RUN:'|multiple def|:[0-9]+$",
    ));
    if !telling.is_match(line) || line::is_command(line) || line::is_snippet(line) || line::frame(line).is_some() {
        return None;
    }
    [timeout, assertion, sanitizer, linker, expectation, diagnostic, other].iter().find_map(|reader| reader(line))
}

fn reading<'a>(class: Class, line: &str, meaning: &str, distinctive: bool, file: Option<&'a str>) -> Reading<'a> {
    Reading { symptom: Symptom::new(class, line, meaning, distinctive), file, wants: 0 }
}

/// The first `path:line` or `path(line)` in a text.
fn location(text: &str) -> Option<&str> {
    let found =
        re!(r#"((?:[A-Za-z]:)?[^ :()"'`]+\.[A-Za-z+0-9]+)(?::[0-9]+|\([0-9]+[,)]|, line [0-9]+)"#).captures(text)?;
    Some(found.get(1)?.as_str())
}

fn timeout(line: &str) -> Option<Reading<'_>> {
    re!(r"^Timeout: Reached timeout|[0-9]+ seconds without output|^command timed out|exceeded the maximum execution time")
        .is_match(line)
        .then(|| reading(Class::Timeout, line, "timeout", false, None))
}

fn assertion(line: &str) -> Option<Reading<'_>> {
    let found = re!(concat!(
        r"Assertion `(.+?)(?:' failed|$)|Assertion failed: \((.+)\), function |Assertion failed: (.+?)(?:, file |$)",
        r"|Sanitizer: CHECK failed: (.+?\x22)(?: \(0x|$)|(UNREACHABLE executed.*)",
        r"|(?:LLVM ERROR|error in backend): (.+)|\*\*\* (Bad machine code: .+)",
    ))
    .captures(line)?;
    let condition = found.iter().skip(1).flatten().next()?.as_str();
    let file = location(line);
    // Every kind of fault ends in the checks of the containers and casts.
    let shared = re!(r#"[/\\](ADT|Support|bits|c\+\+)[/\\]|cast<|isa<|^[^&]*(size|empty)\(\)[^&]*$"#);
    let distinctive = !shared.is_match(file.unwrap_or("")) && !shared.is_match(condition);
    Some(reading(Class::Assertion, line, &format!("assertion {condition}"), distinctive, file))
}

fn sanitizer(line: &str) -> Option<Reading<'_>> {
    if let Some(found) = re!(r"^[^ ]+:[0-9]+(?::[0-9]+)?: (runtime error: .+)").captures(line) {
        let file = location(line);
        let meaning = format!("{}: {}", file_name(file.unwrap_or("")), &found[1]);
        return Some(reading(Class::Sanitizer, line, &meaning, true, file));
    }
    let found = re!(r"(?:ERROR|WARNING|SUMMARY): ([A-Za-z]+Sanitizer: (?:data race|detected memory leaks|[A-Za-z-]+))")
        .captures(line)?;
    Some(reading(Class::Sanitizer, line, &found[1], false, location(line)))
}

/// The symbol that a linker's error is about.
pub fn missing_symbol(line: &str) -> Option<&str> {
    let found = re!(concat!(
        r"error: (?:undefined|duplicate)(?: hidden)? symbol: (.+)",
        r"|(?:undefined reference to(?: symbol)?|multiple definition of) [`'‘]([^'’]+)",
        r#"|LNK(?:2001|2019): unresolved external symbol "?([^"]+)"#,
    ))
    .captures(line)?;
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

fn linker(line: &str) -> Option<Reading<'_>> {
    let symbol = missing_symbol(line)?;
    Some(reading(Class::Linker, line, &format!("unresolved symbol {symbol}"), true, None))
}

fn expectation(line: &str) -> Option<Reading<'_>> {
    let check = re!(
        r": error: ([A-Za-z0-9_-]+: (?:expected string not found|excluded string found|is not on the|is on the same).*)"
    );
    let (meaning, wants) = if let Some(found) = check.captures(line) {
        (found.get(1)?.as_str(), 1)
    } else if re!(r"^error: '[a-z-]+' diagnostics (expected but|seen but)").is_match(line) {
        (line, 1)
    } else if re!(r"^[^ ]+\.(cpp|cc|h)(:[0-9]+(: Failure)?|\([0-9]+\): error: (Expected|Value of).*)$").is_match(line) {
        ("googletest:", 2)
    } else if re!(r"^([a-z_]+\.)*[A-Z][A-Za-z]*(Error|Exception): |^Test has no 'RUN:' line").is_match(line) {
        (line, 0)
    } else {
        return None;
    };
    Some(Reading { wants, ..reading(Class::Expectation, line, meaning, false, location(line)) })
}

fn diagnostic(line: &str) -> Option<Reading<'_>> {
    if line.starts_with("CMake Error") {
        return Some(Reading { wants: 1, ..reading(Class::Cmake, line, line, false, location(line)) });
    }
    let found = re!(r"^((?:[A-Za-z]:)?[^ :(]+)(?:(?::[0-9]+){1,2}|\([0-9,]+\)) ?: (?:fatal )?error(?: C[0-9]+)?: (.+)")
        .captures(line)?;
    let file = found.get(1)?.as_str();
    // Two changes can make the same mistake. A file and a quoted name make it one mistake.
    let distinctive = file.contains('.') && found[2].contains(['\'', '‘']);
    Some(reading(Class::Diagnostic, line, &format!("{}: {}", file_name(file), &found[2]), distinctive, Some(file)))
}

fn other(line: &str) -> Option<Reading<'_>> {
    if re!(r"^PLEASE submit a bug report|^Stack dump:|Segmentation fault|^FileCheck error: .* is empty").is_match(line)
    {
        return Some(reading(Class::Crash, line, "crash", false, None));
    }
    let found = re!(r"^(?:[^ ]+ ?: ){0,2}((?:JIT session |fatal |internal compiler )?(?:error|fatal)(?: [A-Z]+[0-9]+)?: .+)|^(?:libc\+\+abi: |terminate called).+").captures(line)?;
    let says_nothing = re!(r"(?i)exit(ed with)? (code|status)|returned [0-9]+ exit|no match found|build stopped");
    let meaning = found.get(1).or(found.get(0))?.as_str();
    let distinctive = meaning.starts_with("JIT session");
    (!says_nothing.is_match(line)).then(|| reading(Class::Tool, line, meaning, distinctive, None))
}
