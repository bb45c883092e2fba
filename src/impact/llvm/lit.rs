//! lit, LLVM's test runner: where its tests live, how to run one, and what its output shows.

use crate::model::{Failure, junit_path};
use crate::parse::WHOLE_OUTPUT_BYTES;
use crate::profile::{Format, Suite};
use crate::text::{file_name, re};

/// Where a test lives in the repository, given its path inside the suite.
pub fn test_place(suite: &Suite, path: &str) -> String {
    let path = match suite.format {
        Format::Unit => re!(r"(^|/)_/([^/]+).*").replace(path, "$1$2"),
        // A generated test comes from the script that its folder is named after.
        Format::File | Format::Folder => re!(r"[._]gen[._]py/.*").replace(path, ".gen.py"),
    };
    format!("{}/{path}", suite.dir)
}

/// A test's file as the repository spells it. `output` is the failure's, with forward slashes.
pub fn test_file(suite: &Suite, place: &str, failure: &Failure, output: &str) -> String {
    if let Some((_, path)) = failure.name.rsplit_once(" :: ") {
        return test_place(suite, &path.replace('\\', "/"));
    }
    // junit writes a dot in a folder's name as an underscore. The commands have the real name.
    let mut paths =
        output.match_indices(&suite.dir).filter_map(|(at, _)| output.get(at..at + place.len()));
    paths.find(|path| junit_path(path) == place).unwrap_or(place).to_owned()
}

/// The environment variable that limits a `check` target to the test at this place.
pub fn filter(place: &str) -> String {
    format!("LIT_FILTER={}", file_name(place).replace('+', "."))
}

/// The `RUN:` lines, as lit's own shell or bash echoes them.
pub fn run_lines(output: &str) -> Vec<&str> {
    let mut commands = Vec::new();
    let mut lines = output.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("# RUN: at line") {
            commands.extend(lines.next().filter(|command| !command.starts_with('#')));
        } else if let Some(rest) = line.strip_prefix("RUN: at line") {
            commands.extend(rest.split_once(": ").map(|(_, command)| command));
        } else if let Some(command) =
            line.strip_prefix("# executed command: ").or_else(|| line.strip_prefix("+ "))
        {
            commands.push(command);
        } else if let Some(command) = line.strip_suffix(|c: char| c.is_ascii_digit()) {
            // Newer versions of lit put the line number after the command.
            let command = command
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .strip_suffix(" # RUN: at line ");
            commands.extend(command);
        }
    }
    commands
}

/// Whether lit's output for a test is complete: neither CI nor Alibi truncated it.
pub fn shows_start_and_end(output: &str) -> bool {
    let lines: Vec<_> =
        output.lines().skip_while(|line| !line.starts_with("Command Output (")).collect();
    let is_closed = matches!(lines[..], [_, "--", _, .., "--"]);
    let ends_at_the_failure =
        lines.last().is_some_and(|line| line.starts_with("# error: command failed"));
    (is_closed || ends_at_the_failure)
        && !lines.contains(&"...")
        && output.len() < WHOLE_OUTPUT_BYTES
}

/// The error line, if a folder lies where a test writes a file. lit never empties a test's `Output`
/// folder, so an earlier version of the test left it there, unless this one makes it.
pub fn stale_output(failure: &Failure) -> Option<&str> {
    let in_the_way = re!(r"[/\\]Output[/\\][^/\\\s]+\.tmp[^\s:]*: Is a directory");
    let makes_a_folder = re!(r"mkdir|split-file").is_match(&failure.output);
    let line = &failure.symptom.as_ref()?.line;
    (failure.test_path().is_some() && in_the_way.is_match(line) && !makes_a_folder).then_some(line)
}
