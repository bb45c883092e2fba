//! Pull requests, commits and files.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::ok;
use super::request::{Answer, NOT_FOUND, Refusal, Request};
use crate::github::credentials::wrapped_base64;
use crate::github::model::{DEFAULT_BRANCH, File, PullData, Repository, ThreadData, shape};

const MOST_PULL_FILES: usize = 3000;
const MOST_COMPARED_FILES: usize = 300;
const MOST_COMPARED_COMMITS: usize = 250;
const LARGEST_INLINE_FILE: usize = 1024 * 1024;

pub fn contents(repo: &Repository, request: &Request, path: &str) -> Answer {
    let on_default_branch = request.param("ref").is_none_or(|name| name == DEFAULT_BRANCH);
    let bytes = repo.contents.get(path).filter(|_| on_default_branch).ok_or(NOT_FOUND)?;
    let (encoding, content) = if bytes.len() > LARGEST_INLINE_FILE {
        ("none", String::new())
    } else {
        ("base64", wrapped_base64(bytes, 60))
    };
    let (size, sha) = (bytes.len(), &repo.tip().sha);
    ok(
        json!({ "type": "file", "path": path, "sha": sha, "size": size, "encoding": encoding, "content": content }),
    )
}

fn as_pull(thread: &ThreadData) -> Option<(&ThreadData, &PullData)> {
    Some((thread, thread.pull.as_ref()?))
}

pub fn pulls(repo: &Repository, request: &Request) -> Answer {
    // Without its `owner:`, GitHub ignores the filter.
    let head = request.param("head").and_then(|head| head.split_once(':'));
    let pulls = repo.threads.values().rev().filter_map(as_pull).filter(|(thread, pull)| {
        request.admits_state(thread.state())
            && head.is_none_or(|head| head == (&pull.head_owner, &pull.head_ref))
    });
    request.page(repo.id, pulls)?.list(|(thread, pull)| shape::short_pull(repo, thread, pull))
}

pub fn pull(repo: &Repository, number: u64) -> Answer {
    let (thread, pull) = repo.threads.get(&number).and_then(as_pull).ok_or(NOT_FOUND)?;
    ok(shape::pull(repo, thread, pull))
}

pub fn files(repo: &Repository, request: &Request, number: u64) -> Answer {
    let (_, pull) = repo.threads.get(&number).and_then(as_pull).ok_or(NOT_FOUND)?;
    request.page(repo.id, repo.files_of(pull).iter().take(MOST_PULL_FILES))?.list(shape::file)
}

pub fn commits(repo: &Repository, request: &Request) -> Answer {
    let start = repo.resolve(request.param("sha").unwrap_or(DEFAULT_BRANCH)).ok_or(NOT_FOUND)?;
    let period = request.since()?..=request.parsed("until")?.unwrap_or(jiff::Timestamp::MAX);
    request
        .page(repo.id, repo.ancestry(start).filter(|commit| period.contains(&commit.at)))?
        .list(shape::commit)
}

fn listed<'a>(files: impl IntoIterator<Item = &'a File>) -> Value {
    files.into_iter().take(MOST_COMPARED_FILES).map(shape::file).collect()
}

pub fn commit(repo: &Repository, name: &str) -> Answer {
    let commit = repo.resolve(name).ok_or(Refusal(422, "No commit found for SHA"))?;
    ok(shape::merged(shape::commit(commit), json!({ "files": listed(&commit.files) })))
}

pub fn compare(repo: &Repository, range: &str) -> Answer {
    let (base, head) = range.split_once("...").ok_or(NOT_FOUND)?;
    let (base, head) = repo.resolve(base).zip(repo.resolve(head)).ok_or(NOT_FOUND)?;
    let (ahead, behind) = (repo.between(base, head), repo.between(head, base));
    let files: BTreeMap<_, _> =
        ahead.iter().flat_map(|commit| &commit.files).map(|file| (&file.path, file)).collect();
    let status = match (ahead.len(), behind.len()) {
        (0, 0) => "identical",
        (_, 0) => "ahead",
        (0, _) => "behind",
        _ => "diverged",
    };
    ok(json!({
        "status": status,
        "ahead_by": ahead.len(),
        "behind_by": behind.len(),
        "total_commits": ahead.len(),
        "base_commit": shape::commit(base),
        "merge_base_commit": repo.ancestry(head).nth(ahead.len()).map(shape::commit),
        "commits": ahead.iter().take(MOST_COMPARED_COMMITS).map(|commit| shape::commit(commit)).collect::<Value>(),
        "files": listed(files.into_values()),
    }))
}
