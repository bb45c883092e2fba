//! Finds the symptom that a line of output states.

use super::line;
use crate::model::{Class, Symptom};
use crate::text::{captured, file_name, re};

/// Every symptom but googletest's has one of these pieces, so other lines are spared the patterns.
#[rustfmt::skip]
const TELLING: &[&str] = &[
    "rror", "RROR", "fatal", "ssertion", "ailure", "Sanitizer", "imeout", "timed out", "exceeded the max", "without output",
    "ndefined", "UNREACH", "xception", "Bad machine", "PLEASE submit", "Stack dump", "Segmentation", "terminate called",
    "libc++abi", "'RUN:'", "multiple def", "nknown ",
];

/// A symptom as one line gives it, with what else the line names.
pub struct Reading<'a> {
    pub symptom: Symptom,
    pub file: Option<&'a str>,
    /// How many of the following lines complete the symptom.
    pub wants: usize,
}

/// The symptom that a line states, if any. The line must be clean and unquoted.
pub fn read(line: &str) -> Option<Reading<'_>> {
    let ends_in_a_line_number =
        line.rsplit_once(':').is_some_and(|(_, end)| end.parse::<u64>().is_ok());
    let may_tell = ends_in_a_line_number || TELLING.iter().any(|piece| line.contains(piece));
    if !may_tell || line::is_command(line) || line::is_snippet(line) || line::frame(line).is_some()
    {
        return None;
    }
    [timeout, assertion, sanitizer, linker, expectation, diagnostic, other]
        .iter()
        .find_map(|reader| reader(line))
}

/// A symptom that many faults may share, whole on its line.
fn reading<'a>(class: Class, line: &str, meaning: &str) -> Reading<'a> {
    Reading { symptom: Symptom::new(class, line, meaning, false), file: None, wants: 0 }
}

/// The first `path:line` or `path(line)` in a text.
fn location(text: &str) -> Option<&str> {
    let place =
        re!(r#"((?:[A-Za-z]:)?[^ :()"'`]+\.[A-Za-z+0-9]+)(?::[0-9]+|\([0-9]+[,)]|, line [0-9]+)"#);
    captured(place, text)
}

fn timeout(line: &str) -> Option<Reading<'_>> {
    re!(r"^Timeout: Reached timeout|[0-9]+ seconds without output|^command timed out|exceeded the maximum execution time|has timed out after [0-9]+ minutes|There was a timeout (or other error )?in the fork")
        .is_match(line)
        .then(|| reading(Class::Timeout, line, "timeout"))
}

fn assertion(line: &str) -> Option<Reading<'_>> {
    if line == "Program aborted due to an unhandled Error:" {
        return Some(Reading { wants: 1, ..reading(Class::Assertion, line, line) });
    }
    let found = re!(concat!(
        r"Assertion `(.+?)(?:' failed|$)|Assertion failed: \((.+)\), function |Assertion failed: (.+?)(?:, file |$)",
        r"|Sanitizer: CHECK failed: (.+?\x22)(?: \(0x|$)|(UNREACHABLE executed.*)",
        r"|(?:LLVM ERROR|error in backend): (.+)|\*\*\* (Bad machine code: .+)",
    ))
    .captures(line)?;
    let condition = found.iter().skip(1).flatten().next()?.as_str();
    let file = location(line);
    // Every kind of fault ends in the checks of containers, casts and the accessors in headers.
    let shared =
        re!(r#"[/\\](ADT|Support|bits|c\+\+)[/\\]|\.h$|cast<|isa<|^[^&]*(size|empty)\(\)[^&]*$"#);
    let is_shared = shared.is_match(file.unwrap_or("")) || shared.is_match(condition);
    // A fatal error, a verifier's complaint or an unreachable line names only what stopped the
    // program. Many faults end at each.
    let is_fatal_error = found.iter().skip(5).flatten().next().is_some();
    let (meaning, distinctive) = (format!("assertion {condition}"), !is_shared && !is_fatal_error);
    Some(Reading {
        symptom: Symptom::new(Class::Assertion, line, &meaning, distinctive),
        file,
        wants: 0,
    })
}

fn sanitizer(line: &str) -> Option<Reading<'_>> {
    if let Some(found) = re!(r"^[^ ]+:[0-9]+(?::[0-9]+)?: (runtime error: .+)").captures(line) {
        let file = location(line);
        let meaning = format!("{}: {}", file_name(file.unwrap_or("")), &found[1]);
        let symptom = Symptom::new(Class::Sanitizer, line, &meaning, true);
        return Some(Reading { symptom, file, wants: 0 });
    }
    let found = re!(r"(?:ERROR|WARNING|SUMMARY): ([A-Za-z]+Sanitizer: (?:data race|detected memory leaks|[A-Za-z-]+))")
        .captures(line)?;
    Some(Reading { file: location(line), ..reading(Class::Sanitizer, line, &found[1]) })
}

/// The symbol that a linker's error is about.
pub fn missing_symbol(line: &str) -> Option<&str> {
    let error = re!(concat!(
        r"error: (?:undefined|duplicate)(?: hidden)? symbol: (.+)",
        r"|(?:undefined reference to(?: symbol)?|multiple definition of) [`'‘]([^'’]+)",
        r#"|LNK(?:2001|2019): unresolved external symbol "?([^"]+)"#,
    ));
    captured(error, line)
}

fn linker(line: &str) -> Option<Reading<'_>> {
    let meaning = format!("unresolved symbol {}", missing_symbol(line)?);
    Some(Reading {
        symptom: Symptom::new(Class::Linker, line, &meaning, true),
        file: None,
        wants: 0,
    })
}

fn expectation(line: &str) -> Option<Reading<'_>> {
    let check = re!(
        r": error: ([A-Za-z0-9_-]+: (?:expected string not found|excluded string found|is not on the|is on the same).*|undefined variable: .*)"
    );
    let verify = re!(r"^error: '[a-z-]+' diagnostics (expected but|seen but)");
    let googletest =
        re!(r"^[^ ]+\.(cpp|cc|h)(:[0-9]+(: Failure)?|\([0-9]+\): error: (Expected|Value of).*)$");
    let python = re!(r"^([a-z_]+\.)*[A-Z][A-Za-z]*(Error|Exception): |^Test has no 'RUN:' line");
    let (meaning, wants) = match captured(check, line) {
        Some(message) => (message, 1),
        None if verify.is_match(line) => (line, 1),
        None if googletest.is_match(line) => ("googletest:", 2),
        None if python.is_match(line) => (line, 0),
        None => return None,
    };
    Some(Reading { wants, file: location(line), ..reading(Class::Expectation, line, meaning) })
}

fn diagnostic(line: &str) -> Option<Reading<'_>> {
    // Sphinx gives the page on the next line.
    if line == "Warning, treated as error:" {
        return Some(Reading { wants: 1, ..reading(Class::Lint, line, line) });
    }
    if line.starts_with("CMake Error") {
        return Some(Reading {
            wants: 1,
            file: location(line),
            ..reading(Class::Cmake, line, line)
        });
    }
    let found = re!(
        r"^(?:[^ :]+: )?((?:[A-Za-z]:)?[^ :(]+)(?:(?::[0-9]+){1,2}|\([0-9,]+\)) ?: (?:fatal )?error(?: C[0-9]+)?: (.+)"
    )
    .captures(line)?;
    let [file, message] = found.extract().1;
    // Two changes can make the same mistake. A file and a quoted name make it one mistake.
    let distinctive = file.contains('.') && message.contains(['\'', '‘']);
    let meaning = format!("{}: {message}", file_name(file));
    let symptom = Symptom::new(Class::Diagnostic, line, &meaning, distinctive);
    Some(Reading { symptom, file: Some(file), wants: 0 })
}

fn other(line: &str) -> Option<Reading<'_>> {
    if line.starts_with("PLEASE submit a bug report") || line.starts_with("Stack dump:") {
        return Some(reading(Class::Crash, "The program crashed", "crash"));
    }
    if re!(r"Segmentation fault|^FileCheck error: .* is empty").is_match(line) {
        return Some(reading(Class::Crash, line, "crash"));
    }
    // LLVM's tools reject an option or a pass without the word `error`.
    if re!(r"^[^ ]+: (Unknown command line argument|unknown ([a-z]+ )?pass) ").is_match(line) {
        return Some(Reading { symptom: of_tool(line), file: None, wants: 0 });
    }
    let found = re!(r"^(?:[^ ]+ ?: ){0,2}((?:[A-Za-z-]+ ){0,2}(?:error|fatal)(?: [A-Z]+[0-9]+)?: .+)|^(?:libc\+\+abi: |terminate called).+").captures(line)?;
    let meaning = found.get(1).or(found.get(0))?.as_str();
    (!is_exit_status(line) && !line.contains("no match found"))
        .then(|| reading(Class::Tool, line, meaning))
}

/// Whether an error says only that some program failed.
pub fn is_exit_status(line: &str) -> bool {
    re!(r"(?i-u)exit(ed with)? (code|status)|returned [0-9]+ exit|build stopped").is_match(line)
}

/// Whether a line has the form `program: message`, and is no warning.
pub fn is_tools_own(line: &str) -> bool {
    let is_aside =
        ["warning", "WARNING", "note: ", "remark: "].iter().any(|word| line.contains(word));
    line.split_once(": ").is_some_and(|(program, _)| !program.contains(' ')) && !is_aside
}

/// The symptom in a line of the form `program: message`.
pub fn of_tool(line: &str) -> Symptom {
    let message = line.split_once(": ").map_or(line, |(_, message)| message);
    // The advice that follows names the program by its path.
    Symptom::new(Class::Tool, line, message.split(" Try: ").next().unwrap_or(message), false)
}
