//! Workflow runs, their jobs and logs.

use axum::Router;
use axum::extract::{Path, State as With};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use serde_json::json;

use super::created;
use super::request::{Answer, Caller, NOT_FOUND, Refusal, Request};
use crate::github::GitHub;
use crate::github::model::{Act, Conclusion, Job, Repository, shape};

pub fn runs(repo: &Repository, request: &Request) -> Answer {
    let (sha, branch) = (request.param("head_sha"), request.param("branch"));
    let runs =
        repo.runs.values().rev().filter(|run| {
            sha.is_none_or(|sha| sha == run.head_sha) && branch.is_none_or(|branch| branch == run.head_ref)
        });
    let total = runs.clone().count();
    request.page(repo.id, runs)?.counted("workflow_runs", total, |run| shape::run(repo, run))
}

pub fn jobs(repo: &Repository, request: &Request, id: u64) -> Answer {
    let run = repo.runs.get(&id).ok_or(NOT_FOUND)?;
    let jobs = run.jobs.iter().filter(|job| request.param("filter") == Some("all") || job.attempt == run.attempt);
    let total = jobs.clone().count();
    request.page(repo.id, jobs)?.counted("jobs", total, |job| shape::job(repo, run, job))
}

fn find_job(repo: &Repository, id: u64) -> Result<&Job, Refusal> {
    repo.runs.values().flat_map(|run| &run.jobs).find(|job| job.id == id).ok_or(NOT_FOUND)
}

pub fn log_link(repo: &Repository, storage: &str, request: &Request, id: u64) -> Answer {
    if request.caller == Caller::Anonymous {
        return Err(Refusal(403, "Must have admin rights to Repository."));
    }
    find_job(repo, id)?.log.as_ref().ok_or(Refusal(410, "Gone"))?;
    let link = format!("{storage}/logs/{}/{id}?sig=stand-in-link-signature", repo.id);
    Ok((StatusCode::FOUND, [(header::LOCATION, link)]).into_response())
}

/// The other origin, which holds the logs and must not be shown a token.
pub fn storage() -> Router<GitHub> {
    async fn log(With(github): With<GitHub>, Path((repo, job)): Path<(u64, u64)>, headers: HeaderMap) -> Answer {
        if headers.contains_key(header::AUTHORIZATION) {
            return Err(Refusal(400, "Authentication information is not given in the correct format"));
        }
        let state = github.state.lock();
        let log = find_job(state.repositories.get(&repo).ok_or(NOT_FOUND)?, job)?.log.clone().ok_or(NOT_FOUND)?;
        Ok(([(header::CONTENT_TYPE, "text/plain")], log).into_response())
    }
    Router::new().route("/logs/{repo}/{job}", get(log))
}

pub fn rerun_failed(act: &mut Act, id: u64) -> Answer {
    match act.repo.runs.get(&id).ok_or(NOT_FOUND)?.conclusion() {
        None => Err(Refusal(403, "This workflow is already running")),
        Some(Conclusion::Success) => Err(Refusal(403, "This workflow run cannot be retried")),
        Some(_) => {
            act.rerun(id, |job| job.conclusion() != Some(Conclusion::Success));
            created(json!({}))
        }
    }
}
