//! Shows a reply's Markdown in a terminal or on a page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Marker;
use super::inert::visible;
use crate::text::re;

fn events(markdown: &str) -> Parser<'_> {
    let unmarked = Marker::of(markdown)
        .and_then(|_| markdown.split_once("-->"))
        .map_or(markdown, |(_, rest)| rest);
    Parser::new_ext(unmarked, Options::ENABLE_TABLES)
}

/// Plain text without control characters. Folds are open, and each row of a table is a paragraph.
pub fn terminal(markdown: &str) -> String {
    let mut text = Terminal::default();
    events(markdown).for_each(|event| text.write(event));
    format!("{}\n", visible(text.out.trim()))
}

#[derive(Default)]
struct Terminal {
    out: String,
    addresses: Vec<String>,
    in_code: bool,
    headers: Vec<String>,
    /// Where the table's current cell began, while in its head.
    header_start: Option<usize>,
    column: usize,
}

impl Terminal {
    fn write(&mut self, event: Event) {
        match event {
            Event::Text(text) if self.in_code => {
                text.lines().for_each(|line| self.out += &format!("    {line}\n"))
            }
            Event::Text(text) => self.out += &text,
            Event::Code(text) => self.out += &format!("`{text}`"),
            Event::Html(html) | Event::InlineHtml(html) => {
                self.out += our_tags().replace_all(&html.replace("</summary>", ":"), "").trim_end();
            }
            Event::SoftBreak | Event::HardBreak => self.out.push('\n'),
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        match tag {
            Tag::Link { dest_url, .. } => self.addresses.push(dest_url.into_string()),
            Tag::CodeBlock(_) => self.in_code = true,
            Tag::Item => self.out += "- ",
            Tag::TableHead => {
                (self.headers, self.header_start) = (Vec::new(), Some(self.out.len()))
            }
            Tag::TableRow => (self.column, self.header_start) = (0, None),
            Tag::TableCell if self.header_start.is_none() && self.column > 0 => {
                self.out +=
                    &format!("  {}: ", self.headers.get(self.column).map_or("", String::as_str));
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match (tag, self.header_start) {
            (TagEnd::Link, _) => {
                self.out += &format!(" <{}>", self.addresses.pop().unwrap_or_default())
            }
            (TagEnd::TableCell, Some(start)) => self.headers.push(self.out.split_off(start)),
            (TagEnd::TableCell, None) => {
                self.column += 1;
                self.end_with("\n");
            }
            (TagEnd::Item, _) => self.end_with("\n"),
            (TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Heading(_), _)
            | (TagEnd::List(_) | TagEnd::TableRow, _) => {
                self.in_code = false;
                self.end_with("\n\n");
            }
            (TagEnd::Table, _) => self.header_start = None,
            _ => {}
        }
    }

    fn end_with(&mut self, breaks: &str) {
        self.out.truncate(self.out.trim_end_matches('\n').len());
        self.out += breaks;
    }
}

fn our_tags() -> &'static regex::Regex {
    re!(r"<(/?)(details|summary|sub)>")
}

/// HTML that is safe to embed in a page: no images, only http(s) links, and no raw HTML but our
/// folds and small print.
pub fn html(markdown: &str) -> String {
    let (mut safe, mut open_tags, mut links) = (Vec::new(), Vec::new(), Vec::new());
    for event in events(markdown) {
        match event {
            Event::Html(raw) | Event::InlineHtml(raw) => sift(&raw, &mut open_tags, &mut safe),
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                let on_the_web = re!(r"^https?://").is_match(dest_url);
                links.push(on_the_web);
                safe.extend(on_the_web.then_some(event));
            }
            Event::End(TagEnd::Link) => safe.extend((links.pop() == Some(true)).then_some(event)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            _ => safe.push(event),
        }
    }
    safe.extend(open_tags.iter().rev().map(|name| Event::InlineHtml(format!("</{name}>").into())));
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe.into_iter());
    html
}

/// Lets our own tags through, as far as they pair up, and turns the rest into text.
fn sift(raw: &str, open_tags: &mut Vec<String>, safe: &mut Vec<Event>) {
    let mut done = 0;
    for tag in our_tags().captures_iter(raw) {
        let Some(whole) = tag.get(0) else { continue };
        if tag[1].is_empty() {
            open_tags.push(tag[2].to_owned());
        } else if open_tags.pop_if(|name| *name == tag[2]).is_none() {
            continue;
        }
        safe.push(Event::Text(raw[done..whole.start()].to_owned().into()));
        safe.push(Event::InlineHtml(whole.as_str().to_owned().into()));
        done = whole.end();
    }
    safe.push(Event::Text(raw[done..].to_owned().into()));
}
