//! What one line of a log is, whatever surrounds it.

use std::borrow::Cow;

use jiff::Timestamp;

use super::redact::redact;
use crate::limits;
use crate::text::{captured, head, re};

/// A line without secrets, colours, control characters, trailing space and its CI's time stamp.
pub fn clean(line: &str) -> Cow<'_, str> {
    match plain(line) {
        Cow::Borrowed(line) => redact(line),
        Cow::Owned(line) => redact(&line).into_owned().into(),
    }
}

fn plain(line: &str) -> Cow<'_, str> {
    let line = head(line, limits::LINE_BYTES).trim_end().trim_start_matches('\u{feff}');
    // `gh run view --log` puts the job and the step before the time, and spells the escape byte
    // `^[`.
    let stamp =
        re!(r"^([^\t]+\t[^\t]+\t\u{feff}?)?\[?[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]+Z\]?( |$)");
    let line = stamp.find(line).map_or(line, |found| &line[found.end()..]);
    // A carriage return inside a line is a progress display that overwrites itself.
    let line = line.rsplit('\r').next().unwrap_or(line);
    // Premerge deletes the escape byte and leaves the rest of a colour code.
    let noise = re!(
        r"(\x1b|\^\[)(\[[0-9;?]*[A-Za-z]|\([A-Z0-9])|\x1b[\]_][^\x07\x1b]*(\x07|\x1b\\)|\[[0-9]{1,2}(;[0-9]{1,3})*m|[\x00-\x08\x0b-\x1f\x7f\u{200b}]"
    );
    let is_plain = line.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'[');
    if is_plain {
        return line.into();
    }
    match noise.replace_all(line, "") {
        Cow::Borrowed(line) => line.into(),
        Cow::Owned(line) => line.trim_end().to_owned().into(),
    }
}

/// When the Actions runner logged a line.
pub fn time(raw: &str) -> Option<Timestamp> {
    raw.trim_start_matches('\u{feff}').split(' ').next()?.parse().ok()
}

/// Splits off the prefix by which Compose, Turborepo, pnpm, buildx, concurrently or Go's logger
/// marks a program's output. The first part names that program, and is empty for a plain line.
pub fn split_prefix(line: &str) -> (&str, &str) {
    let prefix = re!(concat!(
        r"^(?:([a-z][a-z0-9_.-]*(?:[-_][0-9]+| )) +\||((?:@[a-z0-9_.-]+/)?[a-z][a-z0-9_-]*(?::[a-z][a-z0-9_-]*)+):",
        r"|([a-z]+/[a-z0-9/_-]+ [a-z][a-z0-9:_-]*):|(#[0-9]+)(?: [0-9]+\.[0-9]+)|(\[[0-9]\])",
        r"|([0-9]{4})/[0-9]{2}/[0-9]{2} [0-9:]{8})(?: |$)",
    ));
    let Some(whole) = prefix.find(line) else { return ("", line) };
    (captured(prefix, line).unwrap_or(""), &line[whole.end()..])
}

/// A line without the `# | ` that lit puts before a tool's output.
pub fn unquoted(line: &str) -> &str {
    let line = line.trim_start();
    line.strip_prefix("# |").map_or(line, str::trim_start)
}

/// Whether the line is a command, or lit's or ninja's account of one. Such lines identify nothing.
pub fn is_command(line: &str) -> bool {
    re!(concat!(
        r"^(\+ |\$ |# (RUN|executed command|note|error|redirected|\.-|`-)|RUN: |: '?RUN|: && |cd [^ ]+ && ",
        r"|LINK: command |[0-9]+\.[ \t]+Program arguments|[A-Z_0-9]+=[^ ]* |s?ccache ",
        r#"|"?([A-Za-z]:)?[/\\][^ :(]+"? +([^ ]+ +){0,3}[-/<|])"#,
    ))
    .is_match(line)
}

/// Whether the line is ninja's `[3/50] …` or `0.687 [1/1/14] …`.
pub fn is_progress(line: &str) -> bool {
    re!(r"^([0-9]+\.[0-9]+ )?\[[0-9]+/[0-9]+(/[0-9]+)?\] ").is_match(line)
}

/// Whether the line is source code that a compiler shows under a diagnostic.
pub fn is_snippet(line: &str) -> bool {
    re!(r"^ *[0-9]* *\|( |$)").is_match(line)
}

/// A stack frame's function and source file, as far as they are given.
pub fn frame(line: &str) -> Option<(&str, Option<&str>)> {
    let rest = &line[re!(r"^#[0-9]+ +(0x[0-9a-fA-F]+ +)?(in )?").find(line)?.end()..];
    let function =
        rest.trim_start_matches("(anonymous namespace)::").split(['(', '<']).next().unwrap_or("");
    let file = captured(re!(r" ([^ ()]+\.[a-zA-Z]+):[0-9]+(:[0-9]+)?$"), rest);
    let function = file.and_then(|file| rest.rfind(file)).map_or(function, |at| head(function, at));
    Some((function.trim(), file))
}
