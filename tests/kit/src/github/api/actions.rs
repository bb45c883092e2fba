//! Workflow runs, their jobs and logs.

use std::collections::BTreeSet;

use axum::extract::State as With;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::json;

use super::request::{Answer, Caller, INVALID, NOT_FOUND, Refusal, Request};
use super::{created, number};
use crate::ci::{Conclusion, Premerge};
use crate::github::GitHub;
use crate::github::model::{Act, JobData, Repository, Run, shape};
use crate::wire;

/// GitHub gives no more of a list that is filtered.
const MOST_FILTERED_RUNS: usize = 1000;
const LIBCXX: &str = "[libc++] Conformance tests";

pub fn workflows(repo: &Repository, request: &Request) -> Answer {
    let premerge = [Premerge::WORKFLOW, LIBCXX].into_iter().filter(|_| !repo.lacks_premerge);
    let names: BTreeSet<_> =
        repo.runs.values().map(|run| run.workflow.as_str()).chain(premerge).collect();
    let shown = |name| {
        let (id, name) = (shape::id_of(name), repo.workflow_name(name));
        json!({ "id": id, "name": name, "path": format!(".github/workflows/{id}.yml"), "state": "active" })
    };
    request.page(repo.id, names.iter().copied())?.counted("workflows", names.len(), shown)
}

/// Those of one workflow or of all, newest first.
pub fn runs(repo: &Repository, request: &Request, workflow: Option<u64>) -> Answer {
    let time = |text: &str| text.parse::<Timestamp>().map_err(|_| INVALID);
    let created = match request.param("created") {
        Some(span) => span
            .split_once("..")
            .ok_or(INVALID)
            .and_then(|(from, to)| Ok(time(from)?..=time(to)?))?,
        None => Timestamp::MIN..=Timestamp::MAX,
    };
    let is_wanted = |run: &&Run| {
        request.param("head_sha").is_none_or(|sha| sha == run.tree.sha)
            && request.param("branch").is_none_or(|branch| branch == run.tree.branch)
            && workflow.is_none_or(|id| id == u64::from(shape::id_of(&run.workflow)))
            && request.param("event").is_none_or(|event| event == run.event)
            && request.param("status").is_none_or(|status| json!(run.conclusion()) == status)
            && created.contains(&run.created_at)
    };
    let mut runs = Vec::from_iter(repo.runs.values().filter(is_wanted));
    runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
    let page = request.page(repo.id, runs.iter().take(MOST_FILTERED_RUNS))?;
    page.counted("workflow_runs", runs.len(), |run| shape::run(repo, run))
}

pub fn jobs(repo: &Repository, request: &Request, id: u64) -> Answer {
    let run = repo.runs.get(&id).ok_or(NOT_FOUND)?;
    let jobs = run
        .jobs
        .iter()
        .filter(|job| request.param("filter") == Some("all") || job.attempt == run.attempt);
    let total = jobs.clone().count();
    request.page(repo.id, jobs)?.counted("jobs", total, |job| shape::job(repo, run, job))
}

fn find_job(repo: &Repository, id: u64) -> Result<&JobData, Refusal> {
    repo.runs.values().flat_map(|run| &run.jobs).find(|job| job.id == id).ok_or(NOT_FOUND)
}

pub fn log_link(repo: &Repository, storage: &str, request: &Request, id: u64) -> Answer {
    if request.caller == Caller::Anonymous {
        return Err(Refusal(403, "Must have admin rights to Repository."));
    }
    if find_job(repo, id)?.extras.lost_its_log {
        return Err(NOT_FOUND);
    }
    find_job(repo, id)?.log.as_ref().ok_or(Refusal(410, "Gone"))?;
    let link = format!("{storage}/logs/{}/{id}?sig=stand-in-link-signature", repo.id);
    Ok((StatusCode::FOUND, [(header::LOCATION, link)]).into_response())
}

pub fn annotations(repo: &Repository, id: u64) -> Answer {
    let notes = find_job(repo, id)?.extras.note.iter();
    super::ok(notes.map(|note| json!({ "annotation_level": "failure", "message": note })).collect())
}

/// Each has the id of the job that uploaded it.
pub fn artifacts(repo: &Repository, id: u64) -> Answer {
    let shown = |job: &JobData| {
        let (size, at) = (job.extras.artifact.as_ref()?.len(), job.end?.1);
        Some(
            json!({ "id": job.id, "name": "reports", "size_in_bytes": size, "expired": false, "created_at": at }),
        )
    };
    let artifacts =
        Vec::from_iter(repo.runs.get(&id).ok_or(NOT_FOUND)?.jobs.iter().filter_map(shown));
    super::ok(json!({ "total_count": artifacts.len(), "artifacts": artifacts }))
}

pub fn artifact_link(repo: &Repository, storage: &str, id: u64) -> Answer {
    let link = format!("{storage}/artifacts/{}/{id}?sig=stand-in-link-signature", repo.id);
    Ok((StatusCode::FOUND, [(header::LOCATION, link)]).into_response())
}

/// The other origin, which holds the logs and must not be shown a token.
pub async fn download(With(github): With<GitHub>, parts: Parts) -> Response {
    let answer = |_| stored_file(&github, &parts).unwrap_or_else(Refusal::into_response);
    let (calls, faults) = (wire::Calls::default(), &github.download_faults);
    wire::exchange((&calls, faults), github.time.now(), &parts, answer).await
}

fn stored_file(github: &GitHub, parts: &Parts) -> Answer {
    if parts.headers.contains_key(header::AUTHORIZATION) {
        return Err(Refusal(400, "Authentication information is not given in the correct format"));
    }
    let ["", kind, repo, job] = Vec::from_iter(parts.uri.path().split('/'))[..] else {
        return Err(NOT_FOUND);
    };
    let state = github.state.lock();
    let job = find_job(state.repositories.get(&number(repo)?).ok_or(NOT_FOUND)?, number(job)?)?;
    let file = if kind == "logs" { &job.log } else { &job.extras.artifact };
    Ok(file.clone().ok_or(NOT_FOUND)?.into_response())
}

pub fn rerun_job(act: &mut Act, job: u64) -> Answer {
    let has_it = |run: &&Run| run.latest_jobs().any(|it| it.id == job);
    let run = act.repo.runs.values().find(has_it).ok_or(NOT_FOUND)?;
    run.conclusion()
        .ok_or(Refusal(403, "The workflow run containing this job is already running"))?;
    act.rerun(run.id, |it| it.id == job);
    created(json!({}))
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
