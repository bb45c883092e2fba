//! `GET /`: the repositories, and for the operator the status.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use maud::{Markup, html};

use crate::github::App;
use crate::status::{self, Status};
use crate::store::{Part, StoredFault, StoredRepo};
use crate::web::access::Visitor;
use crate::web::{Fault, Site, cookie, layout};

/// How long the page waits for GitHub to say where the App is installed. The answer is kept.
const GITHUB_PATIENCE: Duration = Duration::from_secs(3);

pub async fn show(
    State(site): State<Arc<Site>>,
    visitor: Visitor,
    headers: HeaderMap,
) -> Result<Response, Fault> {
    let app = site.running().map(|running| &running.bot.app);
    let (title, content) = match app {
        Some(app) if visitor.is_operator => ("Status", for_operator(&site, app).await?),
        _ => ("Repositories", for_visitor(&site, app, visitor).await?),
    };
    let navigation = html! {
        @if cookie::is_signed_in(&site, &headers) {
            form.session method="post" action="/logout" { button { "Sign out" } }
        } @else if !visitor.is_operator && app.is_some() {
            a.session href="/login" { "Sign in as the operator" }
        }
    };
    let frame = layout::Frame { navigation, ..layout::Frame::default() };
    Ok(layout::framed(StatusCode::OK, title, frame, content))
}

async fn for_operator(site: &Site, app: &App) -> Result<Markup> {
    let status = Status::read(&site.sources, &site.options, app.id).await?;
    let is_installed = status.repos.iter().any(|status| status.repo.is_installed());
    Ok(html! {
        (super::status::problems(&status, site.sources.clock.now()))
        h2 { "Repositories" }
        @if !is_installed { (invitation(site, app).await?) }
        @if !status.repos.is_empty() { (super::status::repositories(site, &status)) }
    })
}

async fn for_visitor(site: &Site, app: Option<&App>, visitor: Visitor) -> Result<Markup> {
    let store = &site.sources.store;
    let mut repos = store.repos().await?;
    repos.retain(|repo| visitor.may_see(repo));
    let concerns_visitor = |fault: &StoredFault| match fault.part {
        Part::Backfill(_) => false,
        part => part.repo().is_none_or(|id| repos.iter().any(|repo| repo.id == id)),
    };
    let has_fault = status::present_faults(&site.sources).await?.iter().any(concerns_visitor);
    Ok(html! {
        p { "When CI fails on a pull request, Alibi says whether the pull request probably caused it." }
        @if has_fault {
            p role="alert" {
                "Something keeps Alibi from working fully. The operator can "
                a href="/login" { "sign in" } " to see what, or run " code { "alibi doctor" } "."
            }
        }
        @if let Some(app) = app {
            @if repos.is_empty() { p { "There is no repository to show." } }
            @if !repos.iter().any(StoredRepo::is_installed) { (invitation(site, app).await?) }
        } @else {
            p { "It has no GitHub App yet. The server has printed a link that creates one." }
        }
        ul {
            @for repo in &repos {
                li {
                    a href={ "/repos/" (repo.name) } { (repo.name) }
                    @if !repo.is_installed() { " " span.badge { "not installed" } }
                    @else if status::is_shadow(&site.sources, &site.options, repo) { " " span.badge { "shadow mode" } }
                }
            }
        }
    })
}

/// Empty while GitHub refuses the key: the App may well be installed, and we cannot know.
async fn invitation(site: &Site, app: &App) -> Result<Markup> {
    if site.sources.store.has_fault(Part::Key).await? {
        return Ok(html! {});
    }
    let link = tokio::time::timeout(GITHUB_PATIENCE, app.install_url()).await;
    Ok(html! {
        @if let Ok(Ok(Some(link))) = link {
            p { a href=(link) { "Install the App on a repository" } }
        } @else {
            p { "Install the App from its owner's settings on GitHub, under GitHub Apps." }
        }
        p { small {
            "Without webhooks, a new repository appears after the next poll. "
            "Only the operator sees private ones."
        } }
    })
}
