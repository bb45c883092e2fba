//! The comment that Buildbot posts after a merge, and the mail that it sends.

use super::{BuildLink, Failure, FailureSet, Kind, Outcome, Report, Scanner, Source};
use crate::text::{head, re};

const COMMENT: &str = "LLVM Buildbot has detected a new failure on builder ";
const MAIL: &str = "The Buildbot has detected a new failure on builder ";

pub fn opens(text: &str) -> bool {
    text.starts_with(COMMENT) || text.starts_with(MAIL)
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
    let rest = text.strip_prefix(COMMENT).or_else(|| text.strip_prefix(MAIL))?;
    let builder = rest.trim_start_matches('`').split(['`', ' ', '\r', '\n']).next().unwrap_or("");
    let (intro, excerpt) =
        text.split_at(re!(r"(?m)^Step [0-9]+ \(").find(text).map_or(text.len(), |found| found.start()));
    // Nothing in the excerpt is escaped, so only the last fence ends it.
    let excerpt = excerpt.rfind("\n```").filter(|_| text.starts_with(COMMENT)).map_or(excerpt, |end| {
        let closes = re!(r"^\n```\s*(</details>\s*)?(https://[^\s]+\s*)?$").is_match(&excerpt[end..]);
        if closes { &excerpt[..end] } else { excerpt }
    });

    let (mut failures, cut) = failures(blocks(excerpt));
    if failures.is_empty() {
        let step = re!(r#"at step [0-9]+ "(.*)""#).captures(intro);
        failures.extend(step.map(|step| Failure::step(&step[1])));
    }
    let source = Source::Buildbot { builder: head(builder, 200).to_owned(), build: link(intro) };
    Some(Report { source, outcome: Outcome::Failed, failures, unnamed: 0, cut })
}

fn link(intro: &str) -> Option<BuildLink> {
    let found = re!(r"available at:\s+([^\s#]{1,200}?)/?#/?builders/([0-9]+)/builds/([0-9]+)").captures(intro)?;
    Some(BuildLink { site: found[1].to_owned(), builder_id: found[2].parse().ok()?, number: found[3].parse().ok()? })
}

fn blocks(excerpt: &str) -> impl Iterator<Item = Block> {
    let mut lines = excerpt.lines().peekable();
    std::iter::from_fn(move || {
        let mut block = lines.by_ref().find_map(header)?;
        // Steps come in order: any other header is a part of the log.
        while let Some(line) = lines.next_if(|line| header(line).is_none_or(|next| next.number <= block.number)) {
            let opened = line.trim_end().strip_prefix("@@@BUILD_STEP ");
            block.annotated |= opened.is_some_and(|step| step.trim_end_matches('@') != block.name);
            block.scanner.feed(line);
        }
        Some(block)
    })
}

fn header(line: &str) -> Option<Block> {
    let found = re!(r"^Step ([0-9]+) \((.*?)\) failure:? ?(.*)").captures(line.trim_end())?;
    let mut scanner = Scanner::default();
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
        let scan = block.scanner.finish(Some(&block.name));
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
