//! Whether a patch edits one given test of a file that holds many.

use crate::model::Failure;
use crate::text::{file_name, re, stem};

/// Where a hunk does not show which method it is in, it is the test's if this near a line that
/// failed.
const NEAR_LINES: usize = 40;

/// Whether the file is where a test is written that lit did not run.
pub fn holds(path: &str, failure: &Failure) -> bool {
    // The JVM's runners give only a test's class, and Go only the name of its file.
    let is_its_class = || {
        re!(r"\.(java|kt|scala|groovy)$").is_match(path)
            && failure.name.split(['.', '$', ' ']).any(|part| part == stem(path))
    };
    let is_its_go_file =
        || path.ends_with("_test.go") && failure.files.iter().any(|file| file == file_name(path));
    let is_its_file = failure
        .file
        .as_deref()
        .map_or_else(|| is_its_class() || is_its_go_file(), |file| file == path);
    failure.is_test_of_another_tool() && is_its_file
}

/// Whether a line that the patch adds or removes may be part of the failed test.
pub fn edits(path: &str, patch: &str, failure: &Failure) -> bool {
    let is_whole_file = failure.name.ends_with(file_name(path))
        || failure.file.is_none() && failure.name.ends_with(stem(path));
    let failed_at = lines_in(&failure.output, file_name(path));
    let is_near = |line: usize| {
        failed_at.is_empty() || failed_at.iter().any(|failed| failed.abs_diff(line) <= NEAR_LINES)
    };
    // Whether the present definition is the test, if the hunk shows one.
    let mut in_test = None;
    let (mut number, mut has_edited_attribute) = (0usize, false);
    for line in patch.lines() {
        if let Some(hunk) = re!(r"^@@ -[0-9,]+ \+([0-9]+)[0-9,]* @@(.*)").captures(line) {
            (number, in_test) = (hunk[1].parse().unwrap_or(0), defines_it(&hunk[2], failure));
            continue;
        }
        let (is_edit, code) = (line.starts_with(['+', '-']), line.get(1..).unwrap_or("").trim());
        number = number.saturating_add(usize::from(!line.starts_with('-')));
        // A decorator or an attribute belongs to the definition under it.
        if re!(r"^(@|#\[|\[[A-Z])").is_match(code) {
            has_edited_attribute |= is_edit;
            continue;
        }
        // A function inside the test is part of it.
        let is_nested = in_test == Some(true) && !re!("(?i-u:test)|^it[ (.]").is_match(code);
        in_test = defines_it(code, failure).filter(|_| !is_nested).or(in_test);
        let is_edited = !code.is_empty() && (is_edit | std::mem::take(&mut has_edited_attribute));
        let is_indented = line.get(1..).is_some_and(|code| code.starts_with([' ', '\t']));
        if is_edited && in_test.unwrap_or_else(|| is_indented && is_near(number)) {
            return true;
        }
    }
    is_whole_file || has_edited_attribute
}

/// Whether a line that opens a function or a test opens the failed one. `None` for any other line.
fn defines_it(code: &str, failure: &Failure) -> Option<bool> {
    let definition = re!(concat!(
        r"^ *(?:[a-z]+ )*(?:def|fn|func|fun|function|void|Task) +(?:\([^)]*\) *)?([A-Za-z0-9_]+)",
        r"|^ *TEST(?:_[FP])?\([A-Za-z0-9_]+, *([A-Za-z0-9_]+)",
        r#"|^ *(?:it|test|specify|scenario)(?:\.[a-z]+)?[ (]["'`]([^"'`$%#\\]*)"#,
    ));
    let name = definition.captures(code)?.iter().skip(1).flatten().next()?.as_str();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    // Rails joins the words of a title with underscores.
    let is_title = name.contains(' ') || name.is_empty();
    Some(if is_title {
        failure.name.replace('_', " ").contains(&name.replace('_', " "))
    } else {
        failure.name.split(|c| !is_in_word(c)).any(|word| word == name)
            || name.contains(|c| !is_in_word(c)) && failure.name.contains(name)
    })
}

/// The numbers of this file's lines in a test's output.
fn lines_in(output: &str, file: &str) -> Vec<usize> {
    let number = re!(r#"^(?::|:line |", line )([0-9]+)"#);
    output.split(file).skip(1).filter_map(|rest| number.captures(rest)?[1].parse().ok()).collect()
}
