//! The report that the premerge workflow posts, and then edits, for each platform.
//!
//! Output is not escaped in it, so a log can imitate an entry. The report's shape is read from what
//! precedes the first entry, and the advisor is believed only where no log can have spoken for it.

use std::collections::HashSet;

use super::output::Output;
use super::{Report, ReportedResult, line};
use crate::model::{Advice, Failure, FailureSet, Source};
use crate::text::{captured, head, re};

const EXPLAINED: &str = " (Likely Already Failing)";
const FOOTER: &str = "If these failures are unrelated to your changes";

/// Other actions comment `Test Results` too, so without the hidden marker the whole form must fit.
fn platform(text: &str) -> Option<&str> {
    let opening = re!(concat!(
        r"^(?:<!--PREMERGE ADVISOR COMMENT: ([^\r\n>]{1,40}?)-->",
        r"|# (?::[a-z_]+:|[^ -~]+) (Linux|Windows|macOS|Darwin) [A-Za-z0-9_]+ Test Results\s+",
        r"(?:\* [0-9]+ tests? (?:passed|skipped|failed)|(?::white_check_mark: |✅ )?The build (?:failed|succeeded)))",
    ));
    captured(opening, head(text, 400))
}

pub fn opens(text: &str) -> bool {
    platform(text).is_some()
}

struct Entry<'a> {
    name: &'a str,
    advice: Option<Advice>,
    output: Vec<&'a str>,
}

pub fn parse(text: &str) -> Option<Report> {
    let source = Source::Premerge { platform: platform(text)?.to_owned() };
    let intro = text.split("<details>").next().unwrap_or(text);
    if re!(r"(?m)^(:white_check_mark: |✅ )?(The build succeeded|With the latest revision this PR passed)")
        .is_match(intro)
    {
        return Some(Report { source, outcome: ReportedResult::Passed, ..Report::default() });
    }
    let counted = captured(re!(r"(?m)^\* ([0-9]+) tests? failed"), intro);
    let counted: Option<usize> = counted.and_then(|count| count.parse().ok());
    let of_tests = intro.contains("## Failed Tests");
    let mut entries = entries(text);
    if !of_tests {
        entries = without_imitations(entries);
    }

    // An explained entry has the output that main has, so what follows it is genuine. So is a list
    // that adds up.
    let adds_up = of_tests && counted == Some(entries.len());
    let believed = if adds_up {
        entries.len()
    } else {
        entries.iter().take_while(|entry| entry.advice.is_some()).count()
    };
    let unexplained: HashSet<&str> =
        entries.iter().filter(|entry| entry.advice.is_none()).map(|entry| entry.name).collect();
    let mut set = FailureSet::default();
    for (position, entry) in entries.iter().enumerate() {
        let mut output = Output::default();
        entry.output.iter().for_each(|line| output.feed(&line::clean(line)));
        let failure =
            if of_tests { Failure::junit_test(entry.name) } else { Failure::target(entry.name) };
        let advice =
            entry.advice.filter(|_| position < believed && !unexplained.contains(entry.name));
        set.add(Failure { advice, ..output.describe(failure).settled() });
    }

    let unnamed = counted.unwrap_or(0).saturating_sub(entries.len());
    let cut = set.overflowed || unnamed > 0 && !text.contains(FOOTER);
    let (outcome, failures) = (ReportedResult::Failed, set.into_vec());
    Some(Report { source, worker: None, outcome, failures, unnamed, cut })
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut lines = text.lines().map(str::trim_end).peekable();
    let summary = |line: &&str| line.starts_with("<summary>") && line.ends_with("</summary>");
    while let Some(line) = lines.next() {
        if let Some(title) = (line == "<details>").then(|| lines.next_if(summary)).flatten() {
            let title = title.trim_start_matches("<summary>").trim_end_matches("</summary>");
            let advice = match lines.peek() {
                Some(&"This test is flaky in main.") => Some(Advice::Flaky),
                Some(&"This test is already failing at the base commit.") => {
                    Some(Advice::FailingAtBase)
                }
                _ => None,
            };
            let advice = advice.filter(|_| title.ends_with(EXPLAINED));
            lines.next_if(|_| advice.is_some());
            let name = title.trim_end_matches(EXPLAINED);
            entries.push(Entry { name, advice, output: Vec::new() });
        } else if let Some(entry) = entries.last_mut()
            && !re!(r"^(```|</details>$|### |https://github.com/[^ ]+$)").is_match(line)
            && !line.starts_with(FOOTER)
        {
            entry.output.push(line);
        }
    }
    entries
}

/// A ninja entry repeats its name after `FAILED: `. One that does not is more output of the entry
/// before it.
fn without_imitations(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let mut genuine: Vec<Entry> = Vec::new();
    for entry in entries {
        let is_target = entry.name.starts_with("[code=")
            || entry.output.iter().any(|line| line.contains("FAILED: "));
        match genuine.last_mut() {
            Some(last) if !is_target => last.output.extend(entry.output),
            _ => genuine.push(entry),
        }
    }
    genuine
}
