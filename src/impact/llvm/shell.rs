//! The commands that a failure's output shows, and whether it shows them all.

use super::lit;
use crate::model::{Failure, Kind};
use crate::parse::line;

/// Commands that run the command after them.
const WRAPPERS: &[&str] = &["not", "env", "timeout", "time", "ccache", "sccache", "!"];

/// One program and its arguments.
#[derive(Debug, PartialEq)]
pub struct Command {
    /// The program as it was written, with its folder.
    pub path: String,
    /// All words, those of a wrapper such as `not` or `env` included.
    pub words: Vec<String>,
}

pub struct Script {
    pub commands: Vec<Command>,
    /// These are all the commands that a test ran, from its first to the one that failed.
    pub is_whole: bool,
}

/// `output` is the failure's, with forward slashes.
pub fn script(failure: &Failure, output: &str) -> Script {
    let lines =
        if failure.kind == Kind::Test { lit::run_lines(output) } else { other_commands(output) };
    let mut script = Script {
        commands: Vec::new(),
        is_whole: failure.kind == Kind::Test && lit::shows_start_and_end(output),
    };
    for line in lines {
        let (commands, is_closed) = split(line);
        let hides_a_part = [" … ", "$(", "`"].iter().any(|mark| line.contains(mark));
        script.is_whole &= is_closed && !hides_a_part;
        script.commands.extend(commands.into_iter().filter_map(command));
    }
    script.is_whole &= !script.commands.is_empty();
    script
}

fn other_commands(output: &str) -> Vec<&str> {
    let commands = output.lines().filter(|text| line::is_command(text) && !text.starts_with('#'));
    commands
        .map(|text| text.strip_prefix("+ ").or_else(|| text.strip_prefix("$ ")).unwrap_or(text))
        .collect()
}

/// The words of each command in a line, and whether all its quotes are closed.
fn split(line: &str) -> (Vec<Vec<String>>, bool) {
    let (mut commands, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let mut quote = None;
    for c in line.chars().chain([';']) {
        let ends_command = matches!(c, '|' | ';') || c == '&' && !word.ends_with('>');
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            None if ends_command || c.is_whitespace() => {
                words.extend((!word.is_empty()).then(|| std::mem::take(&mut word)));
                commands.extend(
                    (ends_command && !words.is_empty()).then(|| std::mem::take(&mut words)),
                );
            }
            _ => word.push(c),
        }
    }
    commands.extend((!words.is_empty()).then_some(words));
    (commands, quote.is_none())
}

fn command(words: Vec<String>) -> Option<Command> {
    let is_preamble = |word: &&String| {
        WRAPPERS.contains(&program_name(word))
            || word.starts_with('-')
            || word.contains('=')
            || word.parse::<u32>().is_ok()
    };
    let path = words.iter().find(|word| !is_preamble(word))?.clone();
    Some(Command { path, words })
}

/// A program's or a library's name without its folder and its platform's extension.
pub fn program_name(path: &str) -> &str {
    let name = crate::text::file_name(path);
    [".exe", ".EXE", ".so", ".dylib", ".dll"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension))
        .unwrap_or(name)
}
