//! Errors at a place in a file, as compilers, type checkers, linters and formatters print them.
//!
//! Each finding of a linter is a failure. A compiler's errors follow from one another, so those in
//! one file are one failure, which is compared by all of them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::limits;
use crate::model::{Class, Failure, Identity, Kind, Symptom, mask};
use crate::parse::footer::tells_of_failure;
use crate::parse::output::Output;
use crate::parse::path::in_repository;
use crate::text::{captured, file_name, fingerprint, head, re};

pub const CUES: &str =
    r"\.py:[0-9]|\.rb:[0-9]|\.php|\.rst:|\.md:|  warning  |  ✖|reformat|\[warn\]|Diff in | ==> ";

/// Lines after a diagnostic in which the next one or the tool's summary is expected.
const LINES_AFTER: usize = 24;
/// Places that are told apart in one step.
const PLACES: usize = 10 * limits::FAILURES;

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    CompileError,
    Finding,
    Warning,
}

struct Diagnostic<'a> {
    severity: Severity,
    file: &'a str,
    message: &'a str,
    /// The line to show, which also gives the place.
    line: &'a str,
}

/// The diagnostics of one failure.
struct Entry {
    file: String,
    symptom: Symptom,
    output: Output,
    /// Hashes of each message and its line. Maven and MSBuild print every error twice.
    places: BTreeSet<(i64, i64)>,
}

#[derive(Default)]
struct Entries {
    by_name: IndexMap<String, Entry>,
    places: usize,
    is_incomplete: bool,
}

/// Those of one step. They are failures only once the build or the step fails: a configure script
/// or a test may provoke them on purpose.
#[derive(Default)]
pub struct Diagnostics {
    compile_errors: Entries,
    findings: Entries,
    warnings: Entries,
    are_warnings_errors: bool,
    /// The tool has said that it failed because of them.
    pub are_fatal: bool,
    /// Some other error came after them, so they may have been tolerated.
    pub is_error_later: bool,
    previous_line: String,
    /// The file under whose name ESLint and others list their findings.
    heading: String,
    /// That name heads one of PHPStan's tables, whose rows have only a number and a message.
    is_in_table: bool,
    lines_left: usize,
}

impl Diagnostics {
    /// Reads a line that no test runner took. Returns whether it is a diagnostic or sums them up.
    pub fn read(&mut self, line: &str) -> bool {
        let joined = self.joined(line);
        let diagnostic = located(joined.as_deref().unwrap_or(line)).or_else(|| unformatted(line));
        let is_own = match diagnostic {
            Some(diagnostic) => self.note(&diagnostic),
            None => self.read_summary(line),
        };
        self.lines_left = if is_own { LINES_AFTER } else { self.lines_left.saturating_sub(1) };
        self.is_error_later &= !is_own;
        line.clone_into(&mut self.previous_line);
        is_own
    }

    pub fn is_inside(&self) -> bool {
        self.lines_left > 0
    }

    pub fn has_findings(&self) -> bool {
        !self.findings.by_name.is_empty()
    }

    /// Notes an error that another reader knows to be a compiler's.
    pub fn compile_error(&mut self, file: &str, line: &str, message: &str) {
        self.note(&Diagnostic { severity: Severity::CompileError, file, message, line });
    }

    /// The compilers' errors so far, and whether some are missing.
    pub fn take_compile_errors(&mut self) -> (Vec<Failure>, bool) {
        std::mem::take(&mut self.compile_errors).into_failures()
    }

    /// The linters' findings, and whether some are missing.
    pub fn take_findings(&mut self) -> (Vec<Failure>, bool) {
        let has_only_warnings = self.are_warnings_errors && !self.has_findings();
        let entries = if has_only_warnings { &mut self.warnings } else { &mut self.findings };
        std::mem::take(entries).into_failures()
    }

    /// A diagnostic whose message or file is on an earlier line, written as one line.
    fn joined(&mut self, line: &str) -> Option<String> {
        let text = line.trim_start();
        if let Some(place) = text.strip_prefix("--> ") {
            return Some(format!("{place}: {}", self.previous_line.trim_start()));
        }
        // Psalm puts the kind of error first.
        if let Some(parts) = re!(r"^ERROR: ([A-Za-z]+) - ([^ ]+:[0-9]+) - (.+)").captures(text) {
            return Some(format!("{}: error: {}: {}", &parts[2], &parts[1], &parts[3]));
        }
        let heading =
            re!(r"^(?:FILE: |Line {3,})?((?:[A-Za-z]:)?[^ :]+\.[a-z]+)(?: \(in context of .*)?$");
        if let Some(file) = captured(heading, text) {
            (self.heading, self.is_in_table) = (file.to_owned(), text.starts_with("Line "));
        }
        self.is_in_table &= !line.is_empty();
        // ESLint, yamllint and Stylelint; PHP_CodeSniffer; PHPStan.
        let row = re!(concat!(
            r"^ +:?(?<place>[0-9]+(?::[0-9]+)?) +",
            r"(?:(?:(?<error>(?:error|✖)  |\| ERROR +\|)|(?<warning>(?:warning|⚠)  |\| WARNING +\|))(?: \[.\])?)?(?<message>.+)",
        ))
.captures(line)?;
        let is_error = self.is_in_table || row.name("error").is_some();
        let severity = if is_error { "error" } else { row.name("warning").and(Some("warning"))? };
        let message = Vec::from_iter(row["message"].split_whitespace()).join(" ");
        Some(format!("{}:{}: {severity}: {message}", self.heading, &row["place"]))
    }

    /// Returns whether it is more than a warning.
    fn note(&mut self, diagnostic: &Diagnostic) -> bool {
        match diagnostic.severity {
            Severity::CompileError => self.compile_errors.add(diagnostic),
            Severity::Finding => self.findings.add(diagnostic),
            Severity::Warning => self.warnings.add(diagnostic),
        }
        diagnostic.severity != Severity::Warning
    }

    fn read_summary(&mut self, line: &str) -> bool {
        let has_errors = self.has_findings() || !self.compile_errors.by_name.is_empty();
        if !has_errors && self.warnings.by_name.is_empty() {
            return false;
        }
        let strict = re!(concat!(
            r"warnings treated as errors|too many warnings|warnings found and -Werror",
            r"|You have [0-9]+ Checkstyle violation",
        ));
        let summary = re!(concat!(
            r"^ *(\[ERROR\] )?(Found |✖ )?[1-9][0-9]* (errors?|problems?|issues?|Error\(s\))|[0-9] offenses? detected",
            r"|^issues found$|would be reformatted|files that can be fixed|Code style issues|Compilation (fail|error)|Checkstyle (rule )?violation",
        ));
        // PHPStan's table gives some errors no line, and those are not read.
        let counted = captured(re!(r"^ *\[ERROR\] Found ([0-9]+) error"), line);
        let counted = counted.and_then(|count| count.parse().ok()).unwrap_or(0);
        self.findings.is_incomplete |= counted > self.findings.places;
        let is_strict = !has_errors && strict.is_match(line);
        let sums_up = is_strict || has_errors && summary.is_match(line);
        self.are_warnings_errors |= is_strict;
        self.are_fatal |= sums_up || self.is_inside() && tells_of_failure(line);
        sums_up
    }
}

impl Entries {
    fn add(&mut self, &Diagnostic { severity, file, message, line }: &Diagnostic) {
        let (file, message) = (head(file, limits::NAME_BYTES), head(message, 1000));
        let masked = mask(message);
        let (class, name) = match severity {
            Severity::CompileError => (Class::Diagnostic, file.to_owned()),
            Severity::Finding | Severity::Warning => (Class::Lint, format!("{file} {masked}")),
        };
        let has_room = self.by_name.len() < limits::FAILURES || self.by_name.contains_key(&name);
        if !has_room || self.places >= PLACES {
            self.is_incomplete = true;
            return;
        }
        let entry = self.by_name.entry(name).or_insert_with(|| Entry {
            file: file.to_owned(),
            symptom: Symptom::new(class, line, &format!("{}: {message}", file_name(file)), false),
            output: Output::default(),
            places: BTreeSet::new(),
        });
        if entry.places.insert((fingerprint(&[&masked]), fingerprint(&[line]))) {
            self.places += 1;
            entry.output.feed(line);
        }
    }

    fn into_failures(self) -> (Vec<Failure>, bool) {
        (self.by_name.into_values().map(Entry::into_failure).collect(), self.is_incomplete)
    }
}

impl Entry {
    fn into_failure(self) -> Failure {
        let file = in_repository(&self.file);
        let name = file.clone().unwrap_or_else(|| self.file.clone());
        let failure = self.output.describe(Failure {
            kind: Kind::Compile,
            identity: Identity::Target(name.clone()),
            name,
            file,
            command: Some(Vec::new()),
            ..Failure::default()
        });
        // Only the reading of a compiler's own line knows whether it is distinctive.
        let read = failure.symptom.clone().filter(|read| read.class == self.symptom.class);
        // One more error in the file, even with the same words, makes it another failure.
        let messages = Vec::from_iter(self.places.iter().map(|(message, _)| message.to_string()));
        let context = Some(fingerprint(&[&messages.join(" ")]));
        let symptom = Symptom { context, ..read.unwrap_or(self.symptom) };
        Failure { symptom: Some(symptom), files: vec![self.file], ..failure }
    }
}

/// Reads `path:line[:column]: message` and its variants.
fn located(line: &str) -> Option<Diagnostic<'_>> {
    // Surefire's summary gives `Class.method:12`, which is no file.
    if re!(r"^\[ERROR\] {3}[A-Za-z0-9_$>.]+:[0-9]+[ -]").is_match(line) {
        return None;
    }
    // MSBuild puts the project's number before a line, and its file after it. Maven, Ant, sbt and
    // Kotlin put the severity first.
    let parts = re!(concat!(
        r"^ *(?:[0-9:.,]+[> ])?(?:\[(?:ant:[a-z]+|javac|checkstyle)\] )?",
        r"(?<tag>\[(?:ERROR|error|WARN(?:ING)?|warn)\] +|[ew]: )?",
        r#"(?<line>(?<file>(?:file://)?/?(?:[A-Za-z]:)?[^ :(\["'][^:("]*\.(?<extension>[A-Za-z+]{1,7}))"#,
        r"(?<place>(?::[0-9]+){1,2}|\([0-9,]+\)|:\[[0-9,]+\]|: \([0-9, ]+\)|:)(?: ?:| -)? +(?<message>.+?))",
        r"(?: \[[^\]]+proj(?:::[^\]]+)?\])?$",
    ))
    .captures(line)?;
    let part = |name| parts.name(name).map_or("", |part| part.as_str());
    let (tag, file, place, message) = (part("tag"), part("file"), part("place"), part("message"));
    let extension = part("extension");

    let error = re!(r"^(?:(?:fatal )?error(?: [A-Z]+[0-9]* ?:| ?:|\[| MD)|ERROR:|CRITICAL:)");
    let is_error = error.is_match(message) || tag.contains(['E', 'e']);
    let is_warning = !tag.is_empty() || re!("^(?i-u:warning)[ :]").is_match(message);
    let is_c = re!("^(c|cc|cpp|cxx|h|hh|hpp|inc|mm?|cu)$").is_match(extension);
    let is_compiled = match extension {
        "rs" | "kt" | "kts" | "scala" | "swift" | "cs" | "fs" | "vb" => true,
        // Checkstyle writes neither.
        "java" => message.starts_with("error") || place.contains('[') && !message.starts_with('('),
        _ => is_c || re!("^error [CT]S[0-9]").is_match(message),
    };
    let has_rule = re!("^(?:[A-Z]{1,5}[0-9]{3,4}[ :/]|[CEFRW]: |[^ ]+ ==> )").is_match(message);
    let is_aside = is_c || re!("^(?:note|help|info|information|hint|›)[ :]").is_match(message);
    let has_column = place.matches(':').count() == 2;
    // Only Sphinx leaves out the line.
    let is_place = place != ":" || matches!(extension, "rst" | "md");
    let is_host = matches!(extension, "com" | "org" | "net" | "io" | "local");
    // MSBuild reports a missing SDK or a failed command at a line of its own rules.
    let is_build_rule = extension == "targets";
    let severity = match () {
        () if !is_place || is_host || is_build_rule => return None,
        () if is_error && is_compiled => Severity::CompileError,
        () if file.contains(' ') => return None,
        () if is_error => Severity::Finding,
        () if is_warning => Severity::Warning,
        () if (has_rule || has_column) && !is_aside => Severity::Finding,
        () => return None,
    };
    Some(Diagnostic { severity, file, message, line: part("line") })
}

/// Reads the line on which Black, Ruff, Prettier, rustfmt, isort, PHP CS Fixer or Pint names a file.
fn unformatted(line: &str) -> Option<Diagnostic<'_>> {
    let naming = re!(concat!(
        r"^(?:[Ww]ould reformat:? ([^ ]+)$|\[warn\] ([^ ]+\.[a-z]+)$|Diff in ([^ ]+?)(?::| at line )[0-9]+:$",
        r"|ERROR: ([^ ]+) Imports are incorrectly sorted| +(?:[0-9]+\)|⨯) ([^ ]+\.php)(?: |$))",
    ));
    let file = captured(naming, line)?;
    Some(Diagnostic { severity: Severity::Finding, file, message: "not formatted", line })
}
