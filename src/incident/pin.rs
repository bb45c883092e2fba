//! The block with which a triager ties an issue to a failure.

use super::likeness::machine_error;
use crate::model::{Failure, Kind, Source};
use crate::parse::line;
use crate::profile::wildcard;
use crate::text::{head, re};

const PINS: usize = 8;
const VALUE_BYTES: usize = 400;
/// The key of a pin that names no single test.
const ANY: &str = "*";

#[derive(Debug, Default)]
pub struct Pin {
    test: Option<String>,
    error: String,
    builder: Option<String>,
}

/// The block that pins an issue to this failure. Empty if every pin for it would be too broad.
pub fn block(failure: &Failure, source: &Source) -> String {
    let Some(symptom) = &failure.symptom else { return String::new() };
    let live = live_text();
    let error = live.split(&symptom.text).max_by_key(|piece| piece.len()).unwrap_or("");
    let mut lines = Vec::new();
    if failure.kind != Kind::Step {
        lines.push(format!("test: {}", live.replace_all(&failure.label(), "*")));
    }
    lines.push(format!("error: {}", head(error.trim(), VALUE_BYTES)));
    if failure.kind == Kind::Step || symptom.is_vague() {
        lines.push(format!("builder: {}", live.replace_all(&source.builder(), "*")));
    }
    let block = format!("```alibi\n{}\n```", lines.join("\n"));
    if read(&block).iter().any(|pin| pin.matches(failure, source)) { block } else { String::new() }
}

/// The block that pins an issue to this failure's error, whichever test or target has it. Empty if
/// that is too broad.
pub fn block_for_error(failure: &Failure, builder: Option<&str>) -> String {
    let Some(said) = machine_error(failure).or(failure.symptom.as_ref().map(|it| it.text.clone()))
    else {
        return String::new();
    };
    let builder = builder
        .map(|name| format!("\nbuilder: {}", live_text().replace_all(name, "*")))
        .unwrap_or_default();
    let block = |piece: &&str| {
        format!(
            "```alibi\nerror: {}{builder}\n```",
            head(piece.trim_matches([' ', ':', '\'', '"']), VALUE_BYTES)
        )
    };
    // A `#` stands for what varies, such as the file that could not be written. The reason comes
    // after that.
    let pieces: Vec<_> = live_text().split(&said).flat_map(|piece| piece.split('#')).collect();
    pieces
        .iter()
        .rev()
        .map(block)
        .find(|block| read(block).iter().any(|pin| pin.describes(failure)))
        .unwrap_or_default()
}

/// Other bots obey commands and markers wherever they stand, even in a fence.
fn live_text() -> &'static regex::Regex {
    re!(r"(?i)/(?:cherry-pick|libcxx-bot|test-suite|branch|pull-request|alibi)|<!--|[`~]{3,}|\p{C}")
}

/// Whether an issue's body holds a pin that is not refused.
pub fn has_pin(body: &str) -> bool {
    !read(body).is_empty()
}

/// The pins in a body, without those that are malformed or too broad.
pub(super) fn read(body: &str) -> Vec<Pin> {
    if !body.contains("```alibi") {
        return Vec::new();
    }
    // Markdown decides what a block is: one that a quoted log imitates is text inside another
    // block.
    use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
    let mut events = Parser::new(body);
    let blocks = std::iter::from_fn(|| {
        events.find(|event| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.trim() == "alibi"))?;
        let text = events.by_ref().map_while(|event| {
            if let Event::Text(text) = event { Some(text.into_string()) } else { None }
        });
        Some(text.collect::<String>())
    });
    blocks.take(PINS).filter_map(|text| Pin::parse(&text)).filter(Pin::is_narrow).collect()
}

/// The keys of the pins that can match a failure.
pub(super) fn keys_of(failure: &Failure) -> impl Iterator<Item = String> {
    let names = [last_part(&failure.label()).to_owned(), ANY.to_owned()];
    names.into_iter().filter(|_| failure.symptom.is_some() || !failure.output.is_empty())
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\', ' ']).next().unwrap_or(name)
}

impl Pin {
    fn parse(text: &str) -> Option<Self> {
        let mut pin = Self::default();
        for entry in text.lines().filter(|entry| !entry.trim().is_empty()) {
            let (key, value) = entry.split_once(':')?;
            let value = value.trim();
            let value = value
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .unwrap_or(value)
                .to_owned();
            match key.trim() {
                "test" => pin.test = Some(value),
                "error" => pin.error = crate::model::mask(head(&value, VALUE_BYTES)),
                "builder" => pin.builder = Some(value),
                // A misspelt key would widen the pin.
                _ => return None,
            }
        }
        Some(pin)
    }

    /// The less it says of the test, the more it must say of the error.
    fn is_narrow(&self) -> bool {
        let empty = re!(
            r"(?-u:\b)(?:errors?|fatal|fail[a-z]*|exit[a-z]*|code|status|command|with|test|the|an?|in|of|is|to)(?-u:\b)"
        );
        let stock = re!(concat!(
            r"(?-u:\b)(?:assertion|check|next|expected|excluded|string|not|found|input|undefined|unresolved|duplicate|symbol",
            r"|reference|segmentation|fault|crash|stack|dump|timeout|timed|out|reached|lld|ld|link|[a-z]*sanitizer|googletest",
            r"|please|submit|bug|report|llvm|clang|ninja|build|stopped|subcommand|output|stdout|stderr|diagnostics|seen|but)(?-u:\b)",
        ));
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
        let error = empty.replace_all(&self.error, "");
        let own_words = letters(&stock.replace_all(&error, ""));
        let path =
            self.test.as_deref().map_or("", |test| test.rsplit(" :: ").next().unwrap_or(test));
        match self.key() {
            ANY if letters(path) >= 4 => own_words >= 8,
            ANY => own_words >= 16,
            _ => letters(&error) >= 5,
        }
    }

    pub(super) fn key(&self) -> &str {
        self.test
            .as_deref()
            .map(last_part)
            .filter(|name| !name.is_empty() && !name.contains('*'))
            .unwrap_or(ANY)
    }

    /// Whether it matches by an error alone, which any test can print.
    pub(super) fn names_no_test(&self) -> bool {
        self.test.is_none()
    }

    pub(super) fn matches(&self, failure: &Failure, source: &Source) -> bool {
        let builder =
            self.builder.as_ref().is_none_or(|builder| wildcard(builder, &source.builder()));
        builder
            && keys_of(failure).any(|key| key == self.key())
            && self.names(failure)
            && self.describes(failure)
    }

    fn names(&self, failure: &Failure) -> bool {
        let path = failure.test_path().map(|(_, path)| path.to_owned());
        let mut spellings = [failure.name.clone(), failure.label()].into_iter().chain(path);
        self.test.as_ref().is_none_or(|test| spellings.any(|name| wildcard(test, &name)))
    }

    fn describes(&self, failure: &Failure) -> bool {
        let says = |text: &str| crate::model::mask(text).contains(&self.error);
        let decisive = failure.symptom.as_ref();
        // Beside an assertion or a compiler's error, what else the output says is incidental.
        let in_output = || failure.output.lines().any(|text| !line::is_command(text) && says(text));
        decisive.is_some_and(|symptom| says(&symptom.text) || says(&symptom.line))
            || !decisive.is_some_and(|symptom| symptom.distinctive) && in_output()
    }
}
