//! The part of a failure's output that is kept.

use std::collections::VecDeque;

use crate::text::{head, re};

/// The start of the output is kept whole; after that, only complaints and the last lines are.
pub const HEAD_BYTES: usize = 8 * 1024;
const KEPT_BYTES: usize = 12 * 1024;
const LAST_LINES: usize = 12;

/// Words of a line that may say why a build failed.
const COMPLAINT: &str = "rror|RROR|fatal|FAIL|ssertion|o space left|denied|Killed|annot allocate|nable to|lost |timed out|exceeded|shutdown signal";

#[derive(Default)]
pub struct Excerpt {
    kept: String,
    last: VecDeque<String>,
}

impl Excerpt {
    pub fn push(&mut self, line: &str) {
        if self.kept.len() < HEAD_BYTES {
            return self.kept.push_str(&abridged(line));
        }
        self.last.push_back(abridged(line));
        if self.last.len() > LAST_LINES
            && let Some(oldest) = self.last.pop_front()
            && self.kept.len() < KEPT_BYTES
            && re!(COMPLAINT).is_match(&oldest)
        {
            self.kept.push_str(&oldest);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn into_text(mut self) -> String {
        self.kept.extend(self.last);
        self.kept
    }
}

/// A long command has its program at the start and its input at the end.
fn abridged(line: &str) -> String {
    if line.len() <= 1000 {
        return format!("{line}\n");
    }
    format!("{} … {}\n", head(line, 600), &line[line.floor_char_boundary(line.len() - 400)..])
}
