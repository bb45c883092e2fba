//! `GET /`: the repositories, and for the operator what needs attention. `GET /login` asks a browser for the token.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use crate::settings::Mode;
use crate::store::{Parked, StoredRepo};
use crate::web::access::Visitor;
use crate::web::{Fault, Site, layout};

pub async fn show(State(site): State<Arc<Site>>, visitor: Visitor) -> Result<Response, Fault> {
    let store = &site.sources.store;
    let repos: Vec<_> = store.repos().await?.into_iter().filter(|repo| visitor.may_see(repo)).collect();
    let is_shadowed = |repo| site.options.mode == Mode::Shadow || site.sources.settings(repo).mode == Mode::Shadow;
    let content = html! {
        p { "When CI fails on a pull request, Alibi says whether the pull request probably caused it." }
        @if site.running().is_none() {
            p { "It has no GitHub App yet. The server has printed a link that creates one." }
        } @else if repos.is_empty() {
            p { "There is no repository to show." }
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
            (troubles(&repos, &store.parked().await?))
        } @else if site.operator_token.is_some() {
            p { small { a href="/login" { "Sign in as the operator" } } }
        }
    };
    Ok(layout::page(StatusCode::OK, "Repositories", content))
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
