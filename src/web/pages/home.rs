//! `GET /`: the repositories, and for the operator what needs attention. `GET /login` asks a browser for the token.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use crate::github::App;
use crate::settings::Mode;
use crate::store::{Parked, StoredRepo};
use crate::web::access::Visitor;
use crate::web::{Fault, Site, layout};

/// How long the page waits for GitHub to say where the App is installed. The answer is kept.
const GITHUB_PATIENCE: Duration = Duration::from_secs(3);

pub async fn show(State(site): State<Arc<Site>>, visitor: Visitor) -> Result<Response, Fault> {
    let store = &site.sources.store;
    let repos: Vec<_> =
        store.repos().await?.into_iter().filter(|repo| visitor.may_see(repo)).collect();
    let is_shadowed = |repo| {
        site.options.mode == Mode::Shadow || site.sources.settings(repo).mode == Mode::Shadow
    };
    let content = html! {
        p { "When CI fails on a pull request, Alibi says whether the pull request probably caused it." }
        @if let Some(running) = site.running() {
            @if repos.is_empty() { p { "There is no repository to show." } }
            @if repos.iter().all(|repo| repo.installation.is_none()) { (invitation(&running.bot.app).await) }
        } @else {
            p { "It has no GitHub App yet. The server has printed a link that creates one." }
        }
        ul {
            @for repo in &repos {
                li {
                    a href={ "/repos/" (repo.name) } { (repo.name) }
                    @if !repo.public { " " span.badge { "private" } }
                    @if repo.suspended { " " span.badge { "suspended" } }
                    @if repo.installation.is_none() { " " span.badge { "not installed" } }
                    @else if is_shadowed(repo) { " " span.badge { "shadow mode" } }
                }
            }
        }
        @if visitor.is_operator {
            (super::freshness::table(&site, &repos).await?)
            (troubles(&repos, &store.parked().await?))
        } @else if site.operator_token.is_some() {
            p { small { a href="/login" { "Sign in as the operator" } } }
        }
    };
    Ok(layout::page(StatusCode::OK, "Repositories", content))
}

async fn invitation(app: &App) -> Markup {
    let link = tokio::time::timeout(GITHUB_PATIENCE, app.install_url()).await;
    html! {
        @if let Ok(Ok(Some(link))) = link {
            p { a href=(link) { "Install the App on a repository" } }
        } @else {
            p { "Install the App from its owner's settings on GitHub, under GitHub Apps." }
        }
        p { small { "Without webhooks, a new repository appears after the next poll. Only the operator sees private ones." } }
    }
}

fn troubles(repos: &[StoredRepo], parked: &[Parked]) -> Markup {
    html! {
        h2 { "Parked jobs" }
        @if parked.is_empty() {
            p { "None." }
        } @else {
            p { small { "These failed too often. A restart, or a new event on the pull request, tries them again." } }
            table {
                thead { tr { th { "Job" } th { "Last error" } } }
                tbody { @for job in parked { tr { td { code { (job.name) } } td { (job.error) } } } }
            }
        }
        h2 { "Settings errors" }
        @if repos.iter().all(|repo| repo.settings_error.is_none()) { p { "None." } }
        @for repo in repos { (super::settings_error(repo)) }
    }
}

pub async fn login(visitor: Visitor) -> Response {
    if visitor.is_operator {
        return Redirect::to("/").into_response();
    }
    let reason = "Give any user name, and the value of ALIBI_OPERATOR_TOKEN as the password.";
    let challenge = [("www-authenticate", r#"Basic realm="Alibi", charset="UTF-8""#)];
    (challenge, layout::refusal(StatusCode::UNAUTHORIZED, "Sign in", reason)).into_response()
}
