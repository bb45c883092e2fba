//! Issue search. Like GitHub's, it matches whole words and drops punctuation.

use super::request::{Answer, INVALID, Refusal, Request};
use super::{UNKNOWN_ROUTE, is_visible};
use crate::github::model::{Repository, State, ThreadData, shape};

const LONGEST_QUERY: usize = 256;
const MOST_OPERATORS: usize = 5;
const MOST_RESULTS: usize = 1000;

#[derive(Default)]
struct Query<'a> {
    repository: &'a str,
    /// What follows each `is:`.
    kinds: Vec<&'a str>,
    /// Where to look. Empty: everywhere.
    fields: Vec<&'a str>,
    /// One phrase of each group must occur.
    groups: Vec<Vec<String>>,
}

pub fn issues(state: &State, request: &Request) -> Answer {
    let query = Query::parse(request.param("q").ok_or(INVALID)?)?;
    let repo = state
        .repositories
        .values()
        .find(|repo| repo.full_name.eq_ignore_ascii_case(query.repository));
    let repo = repo.filter(|repo| is_visible(repo, &request.caller)).ok_or(INVALID)?;
    let found: Vec<_> =
        repo.threads.values().rev().filter(|thread| query.matches(repo, thread)).collect();
    let page = request.page(repo.id, found.iter().take(MOST_RESULTS))?;
    page.counted("items", found.len(), |thread| shape::issue(repo, thread))
}

/// The words of a text in lower case, each between spaces.
fn words(text: &str) -> String {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}

impl<'a> Query<'a> {
    fn parse(text: &'a str) -> Result<Self, Refusal> {
        let (mut query, mut length, mut operators, mut alternative) =
            (Self::default(), 0, 0, false);
        let terms = text.split('"').enumerate().flat_map(|(position, part)| match position % 2 {
            0 => part.split_whitespace().map(|word| (word, word.split_once(':'))).collect(),
            _ => vec![(part, None)],
        });
        for term in terms {
            match term {
                (_, Some(("repo", name))) => query.repository = name,
                (_, Some(("is" | "type" | "state", kind))) => query.kinds.push(kind),
                (_, Some(("in", fields))) => query.fields.extend(fields.split(',')),
                (_, Some(_)) => return Err(UNKNOWN_ROUTE),
                ("OR", None) => (operators, alternative) = (operators + 1, true),
                (phrase, None) => {
                    length += phrase.chars().count();
                    match query.groups.last_mut().filter(|_| std::mem::take(&mut alternative)) {
                        Some(group) => group.push(words(phrase)),
                        None => query.groups.push(vec![words(phrase)]),
                    }
                }
            }
        }
        if !query.kinds.iter().any(|kind| ["issue", "pr", "pull-request"].contains(kind)) {
            return Err(Refusal(422, "Query must include 'is:issue' or 'is:pull-request'"));
        }
        if length > LONGEST_QUERY || operators > MOST_OPERATORS { Err(INVALID) } else { Ok(query) }
    }

    fn matches(&self, repo: &Repository, thread: &ThreadData) -> bool {
        let is = |kind: &&str| match *kind {
            "issue" => thread.pull.is_none(),
            "pr" | "pull-request" => thread.pull.is_some(),
            "merged" => thread.pull.as_ref().is_some_and(|pull| pull.merge.is_some()),
            state => state == thread.state(),
        };
        if !self.kinds.iter().all(is) {
            return false;
        }
        let comments = repo.comments_on(thread.number).map(|comment| ("comments", &comment.body));
        let fields = [("title", &thread.title), ("body", &thread.body)].into_iter().chain(comments);
        let searched =
            fields.filter(|(field, _)| self.fields.is_empty() || self.fields.contains(field));
        let text: String = searched.map(|(_, text)| words(text)).collect();
        self.groups.iter().all(|group| group.iter().any(|phrase| text.contains(phrase)))
    }
}
