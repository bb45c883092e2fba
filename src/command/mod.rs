//! Finds `/alibi` commands in a comment. A command that is quoted, in code or in HTML is only talk
//! about one.

#[cfg(test)]
mod tests;

use std::fmt;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use crate::limits;
use crate::text::{head, re, shorten};

const PER_COMMENT: usize = 5;
const REASON_BYTES: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Judge,
    Why,
    Help,
    Related {
        reason: String,
    },
    Unrelated {
        issue: Option<u64>,
        reason: String,
    },
    File,
    /// With words after it, which may name a builder or a test.
    FileOne {
        words: String,
    },
    Rerun,
    RerunMain,
    Mute,
    Unmute,
    Unknown {
        word: String,
        nearest: Option<Name>,
    },
}

/// A command without its arguments, as the settings spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Name {
    /// A bare `/alibi`.
    Judge,
    Why,
    Help,
    Related,
    Unrelated,
    File,
    Rerun,
    Mute,
    Unmute,
}

impl Name {
    pub const ALL: [Self; 9] = {
        use Name::*;
        [Judge, Why, Help, Related, Unrelated, File, Rerun, Mute, Unmute]
    };

    /// Whether it takes a database, or more than the Action's permissions.
    pub fn needs_the_app(self) -> bool {
        matches!(self, Self::File | Self::Rerun)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Judge => "judge",
            Self::Why => "why",
            Self::Help => "help",
            Self::Related => "related",
            Self::Unrelated => "unrelated",
            Self::File => "file",
            Self::Rerun => "rerun",
            Self::Mute => "mute",
            Self::Unmute => "unmute",
        }
    }

    /// The command that a mistyped word was probably meant to be.
    fn nearest(word: &str) -> Option<Self> {
        // What other bots call it.
        if matches!(word, "retry" | "retest" | "restart" | "rebuild") {
            return Some(Self::Rerun);
        }
        let distances = Self::ALL.map(|name| (strsim::osa_distance(word, name.word()), name));
        let close = distances
            .into_iter()
            .filter(|(distance, name)| *distance <= name.word().len().div_ceil(3));
        close.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
    }
}

/// The command as a person types it.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Judge => f.write_str("/alibi"),
            _ => write!(f, "/alibi {}", self.word()),
        }
    }
}

impl Command {
    pub fn name(&self) -> Option<Name> {
        Some(match self {
            Self::Judge => Name::Judge,
            Self::Why => Name::Why,
            Self::Help => Name::Help,
            Self::Related { .. } => Name::Related,
            Self::Unrelated { .. } => Name::Unrelated,
            Self::File | Self::FileOne { .. } => Name::File,
            Self::Rerun | Self::RerunMain => Name::Rerun,
            Self::Mute => Name::Mute,
            Self::Unmute => Name::Unmute,
            Self::Unknown { .. } => return None,
        })
    }

    fn parse(line: &str) -> Option<Self> {
        let found = re!(r"^(?i-u:/alibi)(?:\s+(\S+)(.*))?\s*$").captures(line)?;
        let Some(word) = found.get(1) else { return Some(Self::Judge) };
        let word = head(word.as_str(), 40).to_lowercase();
        let bare = word.trim_end_matches(['.', ',', ':', ';', '!', '?']);
        let rest = found[2].trim();
        Some(match Name::ALL.into_iter().find(|name| name.word() == bare) {
            Some(Name::Judge) => Self::Judge,
            Some(Name::Why) => Self::Why,
            Some(Name::Help) => Self::Help,
            Some(Name::Related) => Self::Related { reason: reason(rest) },
            Some(Name::Unrelated) => {
                let (issue, reason) = issue_and_reason(rest);
                Self::Unrelated { issue, reason }
            }
            Some(Name::File) if rest.is_empty() => Self::File,
            Some(Name::File) => Self::FileOne { words: reason(rest) },
            Some(Name::Rerun) if re!(r"^(?i-u:main)[.!]?$").is_match(rest) => Self::RerunMain,
            Some(Name::Rerun) => Self::Rerun,
            Some(Name::Mute) => Self::Mute,
            Some(Name::Unmute) => Self::Unmute,
            None => Self::Unknown { nearest: Name::nearest(bare), word },
        })
    }
}

/// The issue that a text begins with, and the rest of it.
pub fn issue_and_reason(text: &str) -> (Option<u64>, String) {
    match re!(r"^#([0-9]{1,18})\b[.,:;]?(.*)").captures(text) {
        Some(found) => (found[1].parse().ok(), reason(&found[2])),
        None => (None, reason(text)),
    }
}

fn reason(text: &str) -> String {
    shorten(text.trim(), REASON_BYTES).into_owned()
}

/// The comment's commands in order, the first of each name.
pub fn read(comment: &str) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    for command in own_lines(own_text(comment)).filter_map(Command::parse) {
        if commands.len() < PER_COMMENT
            && commands.iter().all(|known| known.name() != command.name())
        {
            commands.push(command);
        }
    }
    commands
}

/// The comment without the earlier message that some mail programs append unquoted.
fn own_text(comment: &str) -> &str {
    let text = head(comment, limits::COMMENT_BYTES).trim_start_matches('\u{feff}');
    let appended = re!(r"(?mi)^(-{3,} ?(original|forwarded) message ?-{3,}|_{20,}\s+from: )");
    appended.find(text).map_or(text, |found| &text[..found.start()])
}

/// The source lines that open with plain text, outside quotes, code and HTML.
fn own_lines(text: &str) -> impl Iterator<Item = &str> {
    let (mut blocks, mut tags) = (0usize, 0usize);
    Parser::new(text).into_offset_iter().filter_map(move |(event, range)| {
        match event {
            Event::Start(Tag::BlockQuote(_) | Tag::CodeBlock(_) | Tag::Image { .. }) => blocks += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::Image) => blocks -= 1,
            Event::Html(html) | Event::InlineHtml(html) => {
                for tag in re!(r"(?i)<(/?)(?:blockquote|code|details|div|kbd|pre|q|samp|tt)[\s>]")
                    .captures_iter(&html)
                {
                    tags = if tag[1].is_empty() { tags + 1 } else { tags.saturating_sub(1) };
                }
            }
            Event::Text(_) if blocks + tags == 0 => {
                let before = text[..range.start].trim_end_matches([' ', '\t']);
                let opens_line = before.is_empty() || before.ends_with(['\n', '\r']);
                return opens_line
                    .then(|| text[range.start..].split(['\n', '\r']).next())
                    .flatten();
            }
            _ => {}
        }
        None
    })
}
