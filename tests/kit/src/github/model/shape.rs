//! GitHub's JSON shapes, for answers and webhooks alike.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    CommentData, Commit, DEFAULT_BRANCH, File, Installation, JobData, PullData, Repository, Run,
    ThreadData,
};
use crate::ci::Conclusion;
use crate::github::{APP_ID, APP_SLUG};

/// The keys of both objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

pub fn id_of(name: &str) -> u32 {
    let digest = Sha256::digest(name);
    u32::from_be_bytes([0, digest[0], digest[1], digest[2]])
}

/// GitHub gives an empty body as null.
fn body(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

/// The empty login stands for a deleted account.
pub fn user(login: &str) -> Value {
    if login.is_empty() {
        return Value::Null;
    }
    json!({ "login": login, "id": id_of(login), "type": if login.ends_with("[bot]") { "Bot" } else { "User" } })
}

pub fn app() -> Value {
    let html_url = format!("https://github.com/apps/{APP_SLUG}");
    json!({ "id": APP_ID, "slug": APP_SLUG, "name": "Alibi", "html_url": html_url, "owner": user("owner") })
}

pub fn installation(installation: &Installation) -> Value {
    json!({
        "id": installation.id,
        "app_id": APP_ID,
        "app_slug": APP_SLUG,
        "account": merged(user(&installation.account), json!({ "type": "Organization" })),
        "repository_selection": "selected",
        "permissions": {
            "metadata": "read", "contents": "read", "issues": "write", "pull_requests": "write",
            "actions": if installation.may_rerun { "write" } else { "read" },
            "checks": "read", "statuses": "read",
        },
        "suspended_at": installation.suspended_at,
    })
}

/// A repository as events about installations list it.
pub fn short_repository(repo: &Repository) -> Value {
    let name = &repo.full_name[repo.owner().len() + 1..];
    let node_id = format!("R_{}", repo.id);
    json!({ "id": repo.id, "node_id": node_id, "name": name, "full_name": repo.full_name, "private": repo.private })
}

pub fn repository(repo: &Repository) -> Value {
    let details = json!({
        "owner": user(repo.owner()),
        "url": format!("{}/repos/{}", repo.api, repo.full_name),
        "html_url": format!("https://github.com/{}", repo.full_name),
        "default_branch": DEFAULT_BRANCH,
        "visibility": if repo.private { "private" } else { "public" },
        "archived": false,
        "has_issues": true,
    });
    merged(short_repository(repo), details)
}

pub fn label(name: &str) -> Value {
    json!({ "id": id_of(name), "name": name, "color": "ededed", "description": null })
}

pub fn labels(thread: &ThreadData) -> Value {
    thread.labels.iter().map(|name| label(name)).collect()
}

fn thread_url(repo: &Repository, thread: &ThreadData) -> String {
    let kind = if thread.pull.is_some() { "pull" } else { "issues" };
    format!("https://github.com/{}/{kind}/{}", repo.full_name, thread.number)
}

fn api_url(repo: &Repository, kind: &str, number: u64) -> String {
    format!("{}/repos/{}/{kind}/{number}", repo.api, repo.full_name)
}

fn thread(repo: &Repository, thread: &ThreadData, kind: &str) -> Value {
    json!({
        "id": repo.id * 1_000_000 + thread.number,
        "number": thread.number,
        "url": api_url(repo, kind, thread.number),
        "html_url": thread_url(repo, thread),
        "title": thread.title,
        "body": body(&thread.body),
        "user": user(&thread.author),
        "author_association": "CONTRIBUTOR",
        "labels": labels(thread),
        "state": thread.state(),
        "locked": thread.locked,
        "comments": thread.comments.len(),
        "created_at": thread.created_at,
        "updated_at": thread.updated_at,
        "closed_at": thread.closed_at,
    })
}

/// Any thread as the issues API shows it. Of a pull request it tells only when it was merged.
pub fn issue(repo: &Repository, data: &ThreadData) -> Value {
    let mut issue = thread(repo, data, "issues");
    if let Some(pull) = &data.pull {
        issue["pull_request"] = json!({
            "url": api_url(repo, "pulls", data.number),
            "html_url": thread_url(repo, data),
            "merged_at": pull.merge.as_ref().map(|commit| commit.at),
        });
    }
    issue
}

/// The repository itself, or that owner's fork of it.
fn copy_of(repo: &Repository, owner: &str) -> Value {
    if owner == repo.owner() {
        return short_repository(repo);
    }
    let full_name = repo.full_name.replacen(repo.owner(), owner, 1);
    merged(short_repository(repo), json!({ "id": id_of(&full_name), "full_name": full_name }))
}

/// A pull request as lists show it: without `merged` and `changed_files`.
pub fn short_pull(repo: &Repository, data: &ThreadData, pull: &PullData) -> Value {
    let end = |owner: &str, branch: &str, sha: &str| {
        let holder = copy_of(repo, owner);
        json!({ "label": format!("{owner}:{branch}"), "ref": branch, "sha": sha, "user": user(owner), "repo": holder })
    };
    let mut base = end(repo.owner(), &pull.base_ref, &pull.base_sha);
    base["repo"] = repository(repo);
    let details = json!({
        "head": end(&pull.head_owner, &pull.head_ref, &pull.head_sha),
        "base": base,
        "draft": false,
        "merged_at": pull.merge.as_ref().map(|commit| commit.at),
        "merge_commit_sha": pull.merge.as_ref().map(|commit| &commit.sha),
    });
    merged(thread(repo, data, "pulls"), details)
}

pub fn pull(repo: &Repository, data: &ThreadData, pull: &PullData) -> Value {
    let details = json!({ "merged": pull.merge.is_some(), "commits": 1, "changed_files": repo.files_of(pull).len() });
    merged(short_pull(repo, data, pull), details)
}

pub fn comment(repo: &Repository, comment: &CommentData) -> Value {
    json!({
        "id": comment.id,
        "url": api_url(repo, "issues/comments", comment.id),
        "html_url": format!("{}#issuecomment-{}", thread_url(repo, repo.thread(comment.thread)), comment.id),
        "issue_url": api_url(repo, "issues", comment.thread),
        "user": user(&comment.author),
        "author_association": "CONTRIBUTOR",
        "body": comment.body,
        "created_at": comment.created_at,
        "updated_at": comment.updated_at,
    })
}

pub fn file(file: &File) -> Value {
    let mut value = json!({ "filename": file.path, "status": "modified", "sha": null, "additions": 1, "deletions": 1 });
    if let Some(previous) = &file.previous_path {
        value = merged(value, json!({ "status": "renamed", "previous_filename": previous }));
    }
    if let Some(patch) = &file.patch {
        value["patch"] = json!(patch);
    }
    value
}

/// A commit as lists show it: without its files.
pub fn commit(commit: &Commit) -> Value {
    let signature =
        json!({ "name": commit.author, "email": "nobody@example.com", "date": commit.at });
    json!({
        "sha": commit.sha,
        "commit": { "message": commit.message, "author": signature, "committer": signature },
        "author": user(&commit.author),
        "parents": commit.parent.iter().map(|sha| json!({ "sha": sha })).collect::<Value>(),
    })
}

pub fn push(repo: &Repository, branch: &str, before: Option<String>, commit: &Commit) -> Value {
    let pushed = json!({
        "id": commit.sha,
        "message": commit.message,
        "timestamp": commit.at,
        "author": { "name": commit.author, "username": commit.author },
        "added": [],
        "removed": [],
        "modified": commit.files.iter().map(|file| file.path.as_str()).collect::<Value>(),
    });
    json!({
        "ref": format!("refs/heads/{branch}"),
        "before": before.unwrap_or_else(|| "0".repeat(40)),
        "after": commit.sha,
        "commits": [pushed],
        "head_commit": pushed,
        // Only this event gives a repository's times as numbers.
        "repository": merged(repository(repo), json!({ "pushed_at": commit.at.as_second() })),
    })
}

fn status(conclusion: Option<Conclusion>) -> &'static str {
    if conclusion.is_some() { "completed" } else { "in_progress" }
}

pub fn run(repo: &Repository, run: &Run) -> Value {
    let title = repo.has_run_titles.then(|| format!("Checks for {}", run.tree.sha));
    let is_waiting = run.needs_approval && run.conclusion().is_none();
    json!({
        "id": run.id,
        "name": title.as_deref().unwrap_or(repo.workflow_name(&run.workflow)),
        "workflow_id": id_of(&run.workflow),
        "event": run.event,
        "html_url": format!("https://github.com/{}/actions/runs/{}", repo.full_name, run.id),
        "head_sha": run.tree.sha,
        "head_branch": run.tree.branch,
        "head_repository": copy_of(repo, &run.tree.owner),
        // Empty for pull requests from forks, so nothing may depend on it.
        "pull_requests": [],
        "run_attempt": run.attempt,
        "status": if is_waiting { "waiting" } else { status(run.conclusion()) },
        "conclusion": run.conclusion(),
        "created_at": run.created_at,
        "run_started_at": run.started_at,
        "updated_at": run.updated_at,
    })
}

pub fn job(repo: &Repository, run: &Run, job: &JobData) -> Value {
    let tests = if job.extras.skips_its_tests { json!("skipped") } else { json!(job.conclusion()) };
    let steps = json!([
        { "number": 1, "name": "Checkout", "status": "completed", "conclusion": Conclusion::Success },
        { "number": 2, "name": "Build and Test", "status": status(job.conclusion()), "conclusion": tests },
    ]);
    json!({
        "id": job.id,
        "run_id": run.id,
        "name": job.name,
        "html_url": format!("https://github.com/{}/actions/runs/{}/job/{}", repo.full_name, run.id, job.id),
        "head_sha": run.tree.sha,
        "head_branch": null,
        "run_attempt": job.attempt,
        "status": status(job.conclusion()),
        "conclusion": job.conclusion(),
        "started_at": job.started_at,
        "completed_at": job.end.map(|(_, at)| at),
        "runner_name": format!("runner-{}", job.id),
        "steps": if job.extras.never_started { json!([]) } else { steps },
    })
}
