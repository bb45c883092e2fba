//! Makes a failure of what a tool says about one of its tests.

use indexmap::IndexSet;

use crate::limits;
use crate::model::{Class, Failure, Identity, Kind, Symptom};
use crate::parse::path::located_in;
use crate::text::{fingerprint, head, re, shorten};

/// Lines of a test's error that are shown and compared.
const ERROR_LINES: usize = 4;
const FILES: usize = 8;

#[derive(Default)]
pub struct TestFailure {
    pub tool: &'static str,
    /// The same from run to run.
    pub name: String,
    pub file: Option<String>,
    /// The lines that say what went wrong.
    pub error: Option<String>,
    /// Empty if the tool's command is unknown.
    pub command: Vec<String>,
    pub output: String,
}

impl TestFailure {
    pub fn new(tool: &'static str, name: &str, error: Option<String>, command: &[&str]) -> Self {
        Self { tool, name: name.to_owned(), error, command: words(command), ..Self::default() }
    }
}

impl From<TestFailure> for Failure {
    fn from(test: TestFailure) -> Self {
        let name = head(&test.name, limits::NAME_BYTES).to_owned();
        let files: IndexSet<_> = located_in(&test.output).collect();
        // The log chooses a test's name, which must not become one of the command's options.
        let is_option = name.starts_with('-');
        let symptom = test.error.as_deref().and_then(symptom);
        Self {
            kind: Kind::Test,
            identity: Identity::Test { suite: test.tool.to_owned(), path: name.clone() },
            name,
            file: test.file,
            command: Some(if is_option { Vec::new() } else { test.command }),
            symptom: symptom.map(|symptom| Symptom { place: place(&test.output), ..symptom }),
            files: files.into_iter().take(FILES).collect(),
            output: test.output,
            ..Self::default()
        }
    }
}

/// The first lines that say something, as many as an error shows. The header of a diff would crowd
/// out the difference.
pub fn opening_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_filler =
        |line: &str| re!(r"^(|--- [Ee]xpected|\+\+\+ [Aa]ctual|@@ [-+0-9, ]*@@)$").is_match(line);
    let lines =
        Vec::from_iter(lines.map(str::trim).filter(|line| !is_filler(line)).take(ERROR_LINES));
    (!lines.is_empty()).then(|| lines.join("\n"))
}

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// A hash of the lines of the project's own code that a test's output points to.
fn place(output: &str) -> Option<i64> {
    let library = re!(
        r"-packages|node_modules|node:|[/\\](?:gems|vendor|lib[/\\]python[0-9.]+)[/\\]|at (?:java|jdk|sun|(?:org\.)?junit)[./]"
    );
    let frame = re!(r#"[A-Za-z0-9_-]+\.[a-z]{1,5}(?::|:line |", line )[0-9]+"#);
    let own = output.lines().filter(|line| !library.is_match(line));
    let frames = Vec::from_iter(own.filter_map(|line| Some(frame.find(line)?.as_str())));
    (!frames.is_empty()).then(|| fingerprint(&frames))
}

fn symptom(error: &str) -> Option<Symptom> {
    let error = opening_lines(error.lines())?;
    let first = error.lines().next()?;
    let timeout = re!(
        r"^(Failed: )?Timeout( \(?>|$)|Exceeded timeout of|[Tt]imeout of [0-9]+ms exceeded|(Test|Hook|test) timed out (in|after) |^TIMEOUT$"
    );
    let crash = re!(
        r"^(SIG[A-Z]+|Exception: (SegFault|Illegal|Numerical|Other)|Subprocess [a-z]+|The test crashed)$|\(signal: |^Fatal Python error|^worker '.*' crashed"
    );
    let (class, meaning) = if timeout.is_match(first) {
        (Class::Timeout, "timeout".into())
    } else if crash.is_match(first) {
        (Class::Crash, "crash".into())
    } else {
        // Measured values, generated ids and temporary names differ each time.
        let varying = re!(
            r"[0-9]+\.[0-9]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,}|tmp[a-z0-9_]{8}"
        );
        (Class::Expectation, varying.replace_all(&error, "#"))
    };
    let shown: Vec<_> = error.lines().map(|line| shorten(line, 400)).collect();
    Some(Symptom { line: shown.join("\n"), ..Symptom::new(class, first, &meaning, false) })
}
