//! What CI systems say of a commit.

use serde_json::json;

use super::request::{Answer, Request};
use super::{NOT_ACCESSIBLE, ok};
use crate::github::model::Repository;

/// Only the jobs of Actions are check runs here.
pub fn check_runs(repo: &Repository, request: &Request, sha: &str) -> Answer {
    if repo.withholds_checks {
        return Err(NOT_ACCESSIBLE);
    }
    let runs = repo.runs.values().filter(|run| run.tree.sha == sha);
    let jobs = Vec::from_iter(runs.flat_map(|run| run.latest_jobs()));
    request.page(repo.id, jobs.iter())?.counted("check_runs", jobs.len(), |job| {
        let app = json!({ "slug": "github-actions" });
        json!({ "id": job.id, "name": job.name, "conclusion": job.conclusion(), "app": app })
    })
}

pub fn statuses(repo: &Repository, sha: &str) -> Answer {
    if repo.withholds_checks {
        return Err(NOT_ACCESSIBLE);
    }
    let statuses = repo.statuses.iter().filter(|((of, _), _)| of == sha);
    let statuses = Vec::from_iter(statuses.map(|((_, context), status)| {
        let url = "https://ci.example/builds/1";
        json!({ "context": context, "state": status.state, "updated_at": status.at, "target_url": url })
    }));
    ok(json!({ "sha": sha, "total_count": statuses.len(), "statuses": statuses }))
}
