//! Puts blocks of Markdown together, within the size that GitHub accepts.

use crate::limits;

/// Kept free for the marker, the footer and the note on what was left out.
const RESERVED_BYTES: usize = 3000;

#[derive(Default)]
pub struct Page {
    text: String,
    full: bool,
}

impl Page {
    /// Adds a block. The first that does not fit ends the page, so that no block is ever cut open.
    pub fn add(&mut self, block: impl AsRef<str>) {
        let block = block.as_ref();
        if self.full || block.is_empty() {
            return;
        }
        self.full = self.text.len() + block.len() > limits::REPLY_BYTES - RESERVED_BYTES;
        self.push(if self.full { "The rest does not fit into a comment." } else { block });
    }

    /// Adds blocks that the reader must click to see.
    pub fn fold(&mut self, summary: &'static str, blocks: impl IntoIterator<Item = String>) {
        let mut blocks = blocks.into_iter().filter(|block| !block.is_empty()).peekable();
        if !self.full && blocks.peek().is_some() {
            self.push(&format!("<details>\n<summary>{summary}</summary>"));
            self.extend(blocks);
            self.push("</details>");
        }
    }

    pub fn holds(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    /// The text, with a last block that is never left out. That block must hold no text from
    /// outside.
    pub fn finish(mut self, last: &str) -> String {
        if !last.is_empty() {
            self.push(last);
        }
        self.text
    }

    fn push(&mut self, block: &str) {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        self.text.push_str(block);
    }
}

impl Extend<String> for Page {
    fn extend<I: IntoIterator<Item = String>>(&mut self, blocks: I) {
        let mut blocks = blocks.into_iter();
        while let Some(block) = blocks.next().filter(|_| !self.full) {
            self.add(block);
        }
    }
}

pub fn bullets(sentences: impl IntoIterator<Item = String>) -> String {
    sentences.into_iter().map(|sentence| format!("- {sentence}")).collect::<Vec<_>>().join("\n")
}

/// `a`, `a and b`, `a, b and c`, or those three "and 5 others".
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    list_up_to(3, items)
}

pub fn list_up_to(most: usize, items: impl IntoIterator<Item = String>) -> String {
    let mut rest = items.into_iter();
    let mut items: Vec<String> = rest.by_ref().take(most).collect();
    match rest.count() {
        0 => {}
        others => items.push(counted(others, "other")),
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// The first items, and then "and 5 more" if some are left out.
pub fn at_most(most: usize, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut rest = items.into_iter();
    let mut items: Vec<String> = rest.by_ref().take(most).collect();
    let more = rest.count();
    items.extend((more > 0).then(|| format!("and {more} more")));
    items
}

/// "1 test" or "60 tests".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn small_print(sentences: impl IntoIterator<Item = String>) -> String {
    let text = sentences.into_iter().collect::<Vec<_>>().join(" ");
    if text.is_empty() { text } else { format!("<sub>{text}</sub>") }
}
