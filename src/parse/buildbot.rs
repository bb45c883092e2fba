//! The comment that Buildbot posts after a merge, and the mail that it sends.

use super::{Report, ReportedResult, Scanner};
use crate::model::{BuildLink, Failure, FailureSet, Kind, Source};
use crate::text::{captured, head, re};

/// What follows the project's name in the first sentence: LLVM's wording and that of older
/// Buildbots, then that of newer.
const AFTER_NAME: &[&str] = &[
    "Buildbot has detected a new failure on builder ",
    "Buildbot has detected a failed build on builder ",
];
const WITHOUT_NAME: &[&str] = &[
    "A new failure has been detected on builder ",
    "A failed build has been detected on builder ",
];

pub fn opens(text: &str) -> bool {
    after_opening(text).is_some()
}

/// The text from the builder's name on. Only a name of a few plain words may come first, so a quote
/// is no report.
fn after_opening(text: &str) -> Option<&str> {
    let is_name = |name: &str| {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || " .+_-/".contains(c));
        is_plain && name.starts_with(char::is_alphanumeric) && name.split_whitespace().count() <= 4
    };
    let named = AFTER_NAME.iter().find_map(|opening| {
        let name = &text[..head(text, 200).find(opening)?];
        (name.is_empty() || is_name(name)).then(|| &text[name.len() + opening.len()..])
    });
    named.or_else(|| WITHOUT_NAME.iter().find_map(|opening| text.strip_prefix(opening)))
}

/// The excerpt of one failed step.
struct Block {
    number: u64,
    name: String,
    /// It runs a script that opens steps of its own, and repeats their output.
    annotated: bool,
    scanner: Scanner,
}

pub fn parse(text: &str) -> Option<Report> {
    let rest = after_opening(text)?;
    let builder = rest.trim_start_matches('`').split(['`', ' ', '\r', '\n']).next().unwrap_or("");
    let (intro, excerpt) = text
        .split_at(re!(r"(?m)^Step [0-9]+ \(").find(text).map_or(text.len(), |found| found.start()));
    // Nothing in the excerpt is escaped, so only the last fence ends it.
    let closing = re!(r"\n```\s*(</details>\s*)?(https://[^\s]+\s*)?$").find(excerpt);
    let closing = closing.filter(|_| intro.contains("```"));
    let excerpt = closing.map_or(excerpt, |fence| &excerpt[..fence.start()]);

    let (mut failures, cut) = failures(blocks(excerpt));
    if failures.is_empty() {
        let step = captured(re!(r#"at step [0-9]+ "(.*)""#), intro);
        // Buildbot's own wording lists every step with its result.
        let step = step.or_else(|| captured(re!(r"(?m)^- [0-9]+: (.+) \( failure \)"), intro));
        failures.extend(step.map(Failure::step));
    }
    let source = Source::Buildbot { builder: head(builder, 200).to_owned(), build: link(intro) };
    let worker = re!(r"(?:running on `|\nWorker(?: for this Build)?: )([^`\r\n]+)").captures(intro);
    let worker = worker.map(|found| head(&found[1], 200).to_owned());
    Some(Report { source, worker, outcome: ReportedResult::Failed, failures, unnamed: 0, cut })
}

fn link(intro: &str) -> Option<BuildLink> {
    let found = re!(r"available at:\s+([^\s#]{1,200}?)/?#/?builders/([0-9]+)/builds/([0-9]+)")
        .captures(intro)?;
    Some(BuildLink {
        site: found[1].to_owned(),
        builder_id: found[2].parse().ok()?,
        number: found[3].parse().ok()?,
    })
}

fn blocks(excerpt: &str) -> impl Iterator<Item = Block> {
    let mut lines = excerpt.lines().peekable();
    std::iter::from_fn(move || {
        let mut block = lines.by_ref().find_map(header)?;
        // Steps come in order: any other header is a part of the log.
        while let Some(line) =
            lines.next_if(|line| header(line).is_none_or(|next| next.number <= block.number))
        {
            let opened = line.trim_end().strip_prefix("@@@BUILD_STEP ");
            block.annotated |= opened.is_some_and(|step| step.trim_end_matches('@') != block.name);
            block.scanner.feed(line);
        }
        Some(block)
    })
}

fn header(line: &str) -> Option<Block> {
    let found = re!(r"^Step ([0-9]+) \((.*?)\) failure:? ?(.*)").captures(line.trim_end())?;
    let mut scanner = Scanner::for_excerpt();
    if re!(r"\(timed out\)|seconds without output").is_match(&found[3]) {
        scanner.timed_out(&found[3]);
    }
    let name = head(&found[2], 200).to_owned();
    Some(Block { number: found[1].parse().ok()?, annotated: name == "annotate", name, scanner })
}

fn failures(blocks: impl Iterator<Item = Block>) -> (Vec<Failure>, bool) {
    let mut blocks = blocks.enumerate().peekable();
    let (mut set, mut cut) = (FailureSet::default(), false);
    while let Some((position, block)) = blocks.next() {
        let wraps_the_rest = position == 0 && block.annotated && blocks.peek().is_some();
        let scan = block.scanner.finish(Some(&block.name), &[]);
        cut |= scan.cut;
        for failure in scan.failures {
            if !(wraps_the_rest && (failure.kind == Kind::Step || failure.is_wrapper())) {
                set.add(Failure { steps: vec![block.name.clone()], ..failure });
            }
        }
    }
    cut |= set.overflowed;
    (set.into_vec(), cut)
}
