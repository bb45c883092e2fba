//! Makes text from logs, titles and people harmless in a comment.
//!
//! Code stops GitHub from reading mentions, references and markup. Other bots read the raw body, so
//! their commands and markers are broken up as well.

use std::borrow::Cow;

use crate::text::{re, shorten};

const ZERO_WIDTH_SPACE: &str = "\u{200b}";
const CODE_BYTES: usize = 300;
const FENCE_BYTES: usize = 2000;

/// Inline code that is also safe in a table cell and in the text of a link.
pub fn code(text: &str) -> String {
    code_up_to(text, CODE_BYTES)
}

pub fn code_up_to(text: &str, bytes: usize) -> String {
    let text = visible(&shorten(text.trim(), bytes)).replace(['\n', '\t'], " ");
    // `\|` would show its backslash outside a table, so a look-alike stands in for the bar.
    let text = text.trim().replace('`', "'").replace('|', "\u{2223}");
    format!("`{}`", if text.is_empty() { " ".into() } else { defuse(&text, ZERO_WIDTH_SPACE) })
}

/// A code block. Its fence is longer than any run of backticks that is left in it.
pub fn fence(text: &str) -> String {
    format!(
        "```text\n{}\n```",
        defuse(visible(&shorten(text, FENCE_BYTES)).trim_end(), ZERO_WIDTH_SPACE)
    )
}

/// Commands to paste into a shell. Absent if one cannot be shown as it is.
pub fn shell(commands: &[&[String]]) -> Option<String> {
    let quoted = |word: &String| {
        // Empty quotes break up a word for other bots and leave it whole for the shell.
        let inside = defuse(&word.replace('\'', r"'\''"), "''");
        if re!(r"^[A-Za-z0-9_+,./:=-]+$").is_match(&inside) {
            inside
        } else {
            format!("'{inside}'")
        }
    };
    let lines: Vec<_> =
        commands.iter().map(|words| Vec::from_iter(words.iter().map(quoted)).join(" ")).collect();
    let can_be_shown = |line: &String| {
        !line.is_empty()
            && line.len() <= FENCE_BYTES
            && !line.contains('\n')
            && visible(line) == *line
    };
    lines.iter().all(can_be_shown).then(|| format!("```sh\n{}\n```", lines.join("\n")))
}

/// A phrase from the profile: as it is if it is plain words, else as code.
pub fn phrase(text: &str) -> String {
    if re!(r"^[A-Za-z][A-Za-z ,'-]{0,120}$").is_match(text) { text.to_owned() } else { code(text) }
}

/// Without control characters, other than line breaks and tabs, and without those that hide or
/// reorder text.
pub fn visible(text: &str) -> Cow<'_, str> {
    re!(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--[\n\t]]").replace_all(text, "")
}

/// Puts `gap` into each slash command, opening of an HTML comment and run of three backticks.
fn defuse(text: &str, gap: &str) -> String {
    let mut defused = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        defused.push(character);
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let live = match character {
            '/' => is_command(before, after),
            '<' => after.starts_with("!--"),
            '`' => after.starts_with("``"),
            _ => false,
        };
        if live {
            defused.push_str(gap);
        }
    }
    defused
}

/// Two of LLVM's commands fire anywhere in a comment. The others are a word of their own, which a
/// path is not.
fn is_command(before: &str, after: &str) -> bool {
    let opens_word = before.chars().next_back().is_none_or(char::is_whitespace);
    re!(r"^(?i:cherry-pick|libcxx-bot)").is_match(after)
        || opens_word && re!(r"^[A-Za-z][A-Za-z0-9_-]*($|[^A-Za-z0-9_/-])").is_match(after)
}
