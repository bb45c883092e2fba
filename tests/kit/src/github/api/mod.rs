//! The REST API: who is calling, whether they may, and which handler answers.

mod actions;
mod app;
mod budgets;
mod checks;
mod code;
mod issues;
mod request;
mod search;

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::body::Bytes;
use axum::extract::State as With;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

pub use self::actions::download;
pub use self::budgets::Budgets;
use self::request::{Answer, Caller, NOT_FOUND, Refusal, Request};
use super::model::{Act, Repository, State, Token, shape};
use super::{BOT, GitHub, credentials};
use crate::wire::{self, Fault};

/// Reported at the test's end, since the App would take it for a fault of GitHub's.
const UNKNOWN_ROUTE: Refusal = Refusal(501, "The stand-in does not know this route");

pub async fn handle(With(github): With<GitHub>, parts: Parts, body: Bytes) -> Response {
    let answer =
        |fault| respond(&github, &parts, &body, fault).unwrap_or_else(Refusal::into_response);
    wire::exchange((&github.calls, &github.faults), github.time.now(), &parts, answer).await
}

fn respond(github: &GitHub, parts: &Parts, body: &[u8], fault: Option<Fault>) -> Answer {
    let state = &mut *github.state.lock();
    if !parts.headers.contains_key(header::USER_AGENT) {
        return Err(Refusal(403, "Please make sure your request has a User-Agent header"));
    }
    let request =
        Request::new(&state.api, parts, body, identify(state, parts)?, github.time.now())?;
    let refusal = state.budgets.charge(&request, fault);
    let mut response =
        refusal.unwrap_or_else(|| route(state, &request).unwrap_or_else(Refusal::into_response));
    if let Some(etag) =
        etag(parts, &response).filter(|_| !fault.is_some_and(Fault::changes_the_body))
    {
        if wire::header_text(parts, header::IF_NONE_MATCH) == Some(&etag) {
            state.budgets.refund(&request);
            response = StatusCode::NOT_MODIFIED.into_response();
        }
        response.headers_mut().insert(header::ETAG, etag.parse().expect("a valid header"));
    }
    state.budgets.report(&request, response.headers_mut());
    if response.status() == UNKNOWN_ROUTE.0 {
        state.unknown_routes.push(format!("{} {}", parts.method, parts.uri));
    }
    Ok(response)
}

/// It covers the body and not the links. It also changes with the token, as GitHub's may.
fn etag(parts: &Parts, response: &Response) -> Option<String> {
    let body = response.extensions().get::<wire::Digest>()?.0;
    let mut hash = DefaultHasher::new();
    (body, wire::header_text(parts, header::AUTHORIZATION)).hash(&mut hash);
    let is_read = parts.method == "GET" && response.status() == StatusCode::OK;
    is_read.then(|| format!("W/\"{:x}\"", hash.finish()))
}

fn identify(state: &State, parts: &Parts) -> Result<Caller, Refusal> {
    let Some(credentials) = wire::header_text(parts, header::AUTHORIZATION) else {
        return Ok(Caller::Anonymous);
    };
    let token = credentials.split_once(' ').map_or("", |(_, token)| token);
    match state.tokens.get(token) {
        Some(Token::Personal(login)) => Ok(Caller::Person(login.clone())),
        Some(Token::Installation(id)) => match state.installations.get(id) {
            Some(installation) if installation.suspended_at.is_some() => Err(app::SUSPENDED),
            Some(_) => Ok(Caller::Installation(*id)),
            None => Err(Refusal(401, "Bad credentials")),
        },
        None if token.starts_with("eyJ") => {
            credentials::check_jwt(token).map(|()| Caller::App).map_err(|why| Refusal(401, why))
        }
        None => Err(Refusal(401, "Bad credentials")),
    }
}

fn route(state: &mut State, request: &Request) -> Answer {
    let path: Vec<&str> = request.segments.iter().map(String::as_str).collect();
    match (request.method.as_str(), &path[..]) {
        ("GET", ["app"]) => app::show(request),
        ("GET", ["app", "installations"]) => app::installations(state, request),
        ("POST", ["app", "installations", id, "access_tokens"]) => {
            app::issue_token(state, request, number(id)?)
        }
        ("GET", ["app", "hook", "deliveries"]) => app::deliveries(request),
        ("GET", ["installation", "repositories"]) => app::repositories(state, request),
        ("POST", ["app-manifests", code, "conversions"]) => app::convert(state, code),
        ("GET", ["search", "issues"]) => search::issues(state, request),
        (_, ["repositories", id, rest @ ..]) => in_repository(state, request, number(id)?, rest),
        (_, ["repos", owner, name, rest @ ..]) => {
            let wanted = format!("{owner}/{name}");
            let named = |name: &String| name.eq_ignore_ascii_case(&wanted);
            if let Some(repo) = state.repositories.values().find(|repo| named(&repo.full_name)) {
                let id = repo.id;
                return in_repository(state, request, id, rest);
            }
            let moved =
                state.repositories.values().find(|repo| repo.former_names.iter().any(named));
            let location = request.url_by_id(moved.ok_or(NOT_FOUND)?.id).to_string();
            let moved =
                wire::error(if request.is_write() { 307 } else { 301 }, "Moved Permanently");
            Ok(([(header::LOCATION, location)], moved).into_response())
        }
        _ => Err(UNKNOWN_ROUTE),
    }
}

fn is_visible(repo: &Repository, caller: &Caller) -> bool {
    match caller {
        _ if !repo.private => true,
        Caller::Installation(id) => repo.installation == Some(*id),
        Caller::Person(login) => repo.roles.contains_key(login),
        Caller::App | Caller::Anonymous => false,
    }
}

fn in_repository(state: &mut State, request: &Request, id: u64, path: &[&str]) -> Answer {
    if request.caller == Caller::App {
        return Err(Refusal(401, "Bad credentials"));
    }
    let repo = state
        .repositories
        .get(&id)
        .filter(|repo| is_visible(repo, &request.caller))
        .ok_or(NOT_FOUND)?;
    if !request.is_write() {
        return read(repo, &state.storage, request, path);
    }
    let by = match &request.caller {
        Caller::Person(login) => login,
        Caller::Installation(id) if repo.installation == Some(*id) => {
            let permitted = path.first() != Some(&"actions") || state.installations[id].may_rerun;
            if permitted { BOT } else { return Err(NOT_ACCESSIBLE) }
        }
        Caller::Installation(_) => return Err(NOT_ACCESSIBLE),
        Caller::App | Caller::Anonymous => return Err(NEEDS_TOKEN),
    };
    write(&mut state.act(id, by, request.now), request, path)
}

const NOT_ACCESSIBLE: Refusal = Refusal(403, "Resource not accessible by integration");
const NEEDS_TOKEN: Refusal = Refusal(401, "Requires authentication");

fn read(repo: &Repository, storage: &str, request: &Request, path: &[&str]) -> Answer {
    match path {
        [] => ok(shape::repository(repo)),
        ["contents", path @ ..] => code::contents(repo, request, &path.join("/")),
        ["pulls"] => code::pulls(repo, request),
        ["pulls", pull] => code::pull(repo, number(pull)?),
        ["pulls", pull, "files"] => code::files(repo, request, number(pull)?),
        ["commits"] => code::commits(repo, request),
        ["commits", sha, "check-runs"] => checks::check_runs(repo, request, sha),
        ["commits", sha, "status"] => checks::statuses(repo, sha),
        ["commits", name @ ..] => code::commit(repo, &name.join("/")),
        ["compare", range @ ..] => code::compare(repo, &range.join("/")),
        ["collaborators", login, "permission"] => app::permission(repo, request, login),
        ["issues"] => issues::list(repo, request),
        ["issues", "comments"] => issues::all_comments(repo, request),
        ["issues", "comments", id] => {
            ok(shape::comment(repo, repo.comments.get(&number(id)?).ok_or(NOT_FOUND)?))
        }
        ["issues", issue] => ok(shape::issue(repo, issues::find(repo, number(issue)?)?)),
        ["issues", issue, "comments"] => issues::comments(repo, request, number(issue)?),
        ["actions", "runs"] => actions::runs(repo, request, None),
        ["actions", "workflows"] => actions::workflows(repo, request),
        ["actions", "workflows", workflow, "runs"] => {
            actions::runs(repo, request, Some(number(workflow)?))
        }
        ["actions", "runs", run, "jobs"] => actions::jobs(repo, request, number(run)?),
        ["actions", "runs", run] => {
            ok(shape::run(repo, repo.runs.get(&number(run)?).ok_or(NOT_FOUND)?))
        }
        ["actions", "runs", run, "artifacts"] => actions::artifacts(repo, number(run)?),
        ["actions", "artifacts", artifact, "zip"] => {
            actions::artifact_link(repo, storage, number(artifact)?)
        }
        ["check-runs", job, "annotations"] => actions::annotations(repo, number(job)?),
        ["actions", "jobs", job, "logs"] => actions::log_link(repo, storage, request, number(job)?),
        _ => Err(UNKNOWN_ROUTE),
    }
}

fn write(act: &mut Act, request: &Request, path: &[&str]) -> Answer {
    match (request.method.as_str(), path) {
        ("POST", ["issues"]) => issues::open(act, request),
        ("PATCH", ["issues", issue]) => issues::update(act, request, number(issue)?),
        ("POST", ["issues", issue, "comments"]) => issues::comment(act, request, number(issue)?),
        ("PATCH", ["issues", "comments", id]) => issues::edit_comment(act, request, number(id)?),
        ("DELETE", ["issues", "comments", id]) => issues::delete_comment(act, number(id)?),
        ("POST", ["issues", "comments", id, "reactions"]) => {
            issues::react(act, request, number(id)?)
        }
        ("POST", ["issues", issue, "labels"]) => issues::add_labels(act, request, number(issue)?),
        ("DELETE", ["issues", issue, "labels", name]) => {
            issues::remove_label(act, number(issue)?, name)
        }
        ("POST", ["actions", "jobs", job, "rerun"]) => actions::rerun_job(act, number(job)?),
        ("POST", ["actions", "runs", run, "rerun-failed-jobs"]) => {
            actions::rerun_failed(act, number(run)?)
        }
        _ => Err(UNKNOWN_ROUTE),
    }
}

fn number(segment: &str) -> Result<u64, Refusal> {
    segment.parse().map_err(|_| NOT_FOUND)
}

fn ok(body: Value) -> Answer {
    Ok(wire::json_response(200, body))
}

fn created(body: Value) -> Answer {
    Ok(wire::json_response(201, body))
}
