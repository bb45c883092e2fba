//! Reads what people type or paste into the search box.

use std::cmp::Reverse;

use crate::model::RunId;
use crate::store::StoredRepo;
use crate::text::{file_name, re};

/// How many words one search takes, and how many of a pasted line's names are tried alone.
const WORDS: usize = 8;
const NAMES: usize = 2;

#[derive(Debug, PartialEq)]
pub enum Query {
    Empty,
    Pull(u64),
    Issue(u64),
    /// Of a pull request or an issue.
    Number(u64),
    /// A build of Buildbot, or a job of Actions.
    Run(RunId),
    WorkflowRun(u64),
    Words,
}

impl Query {
    pub fn parse(text: &str, repo: &StoredRepo) -> Self {
        if text.is_empty() {
            return Self::Empty;
        }
        Self::number(text, &repo.name).or_else(|| Self::run(text, repo.id)).unwrap_or(Self::Words)
    }

    /// `123`, `#123`, `PR 123`, `issue #123`, `owner/repo#123`, and the addresses.
    fn number(text: &str, repo: &str) -> Option<Self> {
        let typed = re!(r"(?i)^(?<kind>pr|pull request|pull|issue)?\s*#?(?<number>[0-9]+)$");
        let address = re!(concat!(
            r"^(?:\S*/)?(?<repo>[^/\s]+/[^/\s]+)(?:#|/(?<kind>pull|issue)s?/)",
            r"(?<number>[0-9]+)(?:[/#?]\S*)?$"
        ));
        let found = typed.captures(text).or_else(|| address.captures(text))?;
        let number = found["number"].parse().ok()?;
        let is_ours = found.name("repo").is_none_or(|it| it.as_str().eq_ignore_ascii_case(repo));
        is_ours.then_some(match found.name("kind") {
            None => Self::Number(number),
            Some(kind) if kind.as_str().eq_ignore_ascii_case("issue") => Self::Issue(number),
            Some(_) => Self::Pull(number),
        })
    }

    fn run(text: &str, repo: u64) -> Option<Self> {
        if let Some(found) = re!(r"builders/([0-9]+)/builds/([0-9]+)").captures(text) {
            let (builder, number) = (found[1].parse().ok()?, found[2].parse().ok()?);
            return Some(Self::Run(RunId::of_build(repo, builder, number)));
        }
        let found = re!(r"/actions/runs/([0-9]+)(?:\S*?/jobs?/([0-9]+))?").captures(text)?;
        Some(match found.get(2) {
            Some(job) => Self::Run(RunId::of_job(repo, job.as_str().parse().ok()?)),
            None => Self::WorkflowRun(found[1].parse().ok()?),
        })
    }
}

/// The searches to try until one finds something: all the words, and then by themselves those that
/// look like a test or a file. A line of a log has much around the name that no incident holds.
pub fn attempts(text: &str) -> Vec<Vec<&str>> {
    let is_wrapping = |character| "\"'`*,;:()[]".contains(character);
    let words = text.split_whitespace().map(|word| word.trim_matches(is_wrapping));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let is_name = |word: &&str| re!(r"[A-Za-z]\w*(/|\\|::|\.)\w*[A-Za-z]|^test_").is_match(word);
    let mut names: Vec<_> = words.iter().copied().filter(is_name).collect();
    names.sort_by_key(|name| Reverse(name.len()));

    let mut attempts = vec![words.into_iter().take(WORDS).collect::<Vec<_>>()];
    for name in names.into_iter().take(NAMES) {
        let name = re!(r"(:[0-9]+)+$").find(name).map_or(name, |line| &name[..line.start()]);
        // People paste a test's path in the repository, and lit names it from its suite's folder.
        attempts.extend([vec![name], vec![file_name(name)]]);
    }
    attempts.dedup();
    attempts.retain(|words| words.iter().any(|word| !word.is_empty()));
    attempts
}
