//! `GET /repos/{owner}/{repo}/search?q=`: finds a pull request, an issue's incidents, a run, and
//! incidents and builders by their words.

use anyhow::Result;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::parts::{self, ago, line};
use super::query::{Query, attempts};
use super::visit::Visit;
use super::{builders, main_branch};
use crate::bot::overview::{MATCHES, Overview};
use crate::model::windows::SHOWN_DAYS;
use crate::model::{Run, RunResult};
use crate::web::Fault;

const BUILDER_ROWS: usize = 10;
/// How many failed jobs of one run of Actions are shown.
const JOBS: u32 = 20;

pub async fn show(visit: Visit) -> Result<Response, Fault> {
    let text = visit.parameter("q");
    let pull = match Query::parse(text, &visit.repo) {
        Query::Pull(number) => Some(number),
        Query::Number(number) if visit.store().has_alarms(visit.repo.id, number).await? => {
            Some(number)
        }
        _ => None,
    };
    if let Some(number) = pull {
        return Ok(Redirect::to(&visit.pull_path(number)).into_response());
    }
    let content = visit.cached(format!("search/{text}"), build).await?;
    Ok(visit.framed(StatusCode::OK, "Search", text, content))
}

async fn build(visit: Visit) -> Result<Markup> {
    let (overview, text) = (visit.overview().await?, visit.parameter("q"));
    let (store, repo) = (visit.store(), visit.repo.id);
    match Query::parse(text, &visit.repo) {
        Query::Empty => Ok(html! { p {
            "Give a part of a test's name, of an error or of a builder's name, a line of a log, or "
            "the number or address of a pull request, an issue or a run."
        } }),
        Query::Pull(number) | Query::Issue(number) | Query::Number(number) => {
            by_issue(&visit, &overview, number).await
        }
        Query::Run(id) => {
            by_runs(&visit, &overview, store.account_of(repo, id).await?.as_slice()).await
        }
        Query::WorkflowRun(id) => {
            let jobs = store.failed_jobs(repo, id, JOBS).await?;
            by_runs(&visit, &overview, &jobs).await
        }
        Query::Words => by_words(&visit, &overview, text).await,
    }
}

async fn by_issue(visit: &Visit, overview: &Overview<'_>, number: u64) -> Result<Markup> {
    let incidents = overview.tracked_in(number).await?;
    let link = parts::issue(visit, number);
    Ok(html! {
        @if incidents.is_empty() {
            p { (link) " tracks no incident, and is no pull request with a CI failure." }
        } @else {
            p { "Incidents that issue " (link) " is about:" }
            (parts::incidents(visit, &incidents))
        }
    })
}

async fn by_runs(visit: &Visit, overview: &Overview<'_>, runs: &[Run]) -> Result<Markup> {
    Ok(html! {
        @if runs.is_empty() {
            p { "No failure of that run is stored. It may have passed, or be too new or too old." }
        }
        @for run in runs {
            @let incidents = overview.incidents_in(run).await?;
            h2 { (parts::builder(visit, &run.source.builder())) }
            p {
                a href=[visit.context.run_address(&run.source, run.job)] { "This run" }
                @match run.result {
                    RunResult::Passed => " passed ",
                    RunResult::Failed => " failed ",
                    RunResult::Void => " was cancelled or lost ",
                }
                (ago(run.ended_at, visit.now)) ". "
                @if run.failed() && incidents.is_empty() { (main_branch::unexplained(run)) " " }
                @if let Some(number) = run.shown_to().filter(|_| run.failed()) {
                    a href=(visit.pull_path(number)) { "See the verdict on #" (number) "." }
                }
            }
            @if !incidents.is_empty() { (parts::incidents(visit, &incidents)) }
        }
    })
}

async fn by_words(visit: &Visit, overview: &Overview<'_>, text: &str) -> Result<Markup> {
    let mut named = overview.builders().await?;
    named.retain(|builder| builders::is_named(builder, text));
    let (mut found, mut matched) = (Vec::new(), String::new());
    for words in attempts(text) {
        (found, matched) = (overview.find_incidents(&words).await?, words.join(" "));
        if !found.is_empty() {
            break;
        }
    }
    Ok(html! {
        @if !named.is_empty() {
            (builders::table(visit, overview, &named[..named.len().min(BUILDER_ROWS)]).await?)
        }
        @if named.len() > BUILDER_ROWS {
            p { a href=(visit.path(&format!("/builders?{}", visit.query(&["q"])))) {
                "All " (named.len()) " with such a name"
            } }
        }
        @if found.is_empty() {
            p { "No failure of the last " (SHOWN_DAYS) " days matches " code { (line(text)) } "." }
        } @else {
            p { "Incidents of the last " (SHOWN_DAYS) " days that match " code { (line(&matched)) } ":" }
            (parts::incidents(visit, &found))
            @if found.len() >= MATCHES as usize { p { small { "There may be more. Add a word." } } }
        }
    })
}
