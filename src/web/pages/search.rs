//! `GET /repos/{owner}/{repo}/search?q=`: finds a pull request by its number or address, and incidents by any words.

use axum::extract::RawQuery;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};

use super::parts::{self, line};
use super::visit::Visit;
use crate::bot::overview::{self, MATCHES};
use crate::model::windows::SHOWN_DAYS;
use crate::reply::visible;
use crate::text::{file_name, head, re};
use crate::web::Fault;

const QUERY_BYTES: usize = 300;

pub fn form(visit: &Visit, query: &str) -> Markup {
    html! {
        form role="search" action=(visit.path("/search")) {
            label.unseen for="query" { "Find a test or a pull request" }
            input #query type="search" name="q" value=(query) placeholder="Test or pull request";
            button { "Find" }
        }
    }
}

pub async fn show(visit: Visit, RawQuery(fields): RawQuery) -> Result<Response, Fault> {
    let fields = fields.unwrap_or_default();
    let query = url::form_urlencoded::parse(fields.as_bytes()).find(|(name, _)| name == "q");
    let query = query
        .map(|(_, value)| head(visible(&value).trim(), QUERY_BYTES).to_owned())
        .unwrap_or_default();
    if let Some(number) = pull_number(&query, &visit.repo.name) {
        return Ok(Redirect::to(&visit.pull_path(number)).into_response());
    }
    let wanted = query.clone();
    let content = visit.kept(format!("search/{query}"), |visit| async move {
        if wanted.is_empty() {
            return Ok(html! { p { "Give a part of a test's name, of an error or of a builder's name, or a pull request's number." } });
        }
        let mut found = overview::find_incidents(visit.store(), visit.repo.id, &wanted, visit.now).await?;
        // People paste a test's path in the repository, and lit names it from its suite's folder.
        let file_name = file_name(&wanted);
        if found.is_empty() && !file_name.is_empty() && file_name != wanted {
            found = overview::find_incidents(visit.store(), visit.repo.id, file_name, visit.now).await?;
        }
        Ok(html! {
            @if found.is_empty() {
                p { "No failure of the last " (SHOWN_DAYS) " days matches " code { (line(&wanted)) } "." }
            } @else {
                p { "Incidents of the last " (SHOWN_DAYS) " days that match " code { (line(&wanted)) } ":" }
                (parts::incidents(&visit, &found))
                @if found.len() >= MATCHES as usize { p { small { "There may be more. Try a longer part." } } }
            }
        })
    });
    Ok(visit.framed(StatusCode::OK, "Search", &query, content.await?))
}

/// Reads `123`, `#123`, `owner/repo#123` and a pull request's address.
fn pull_number(query: &str, repo: &str) -> Option<u64> {
    let found = re!(r"^(?:#|(?:\S*/)?([^/\s]+/[^/\s]+)(?:#|/pull/))?([0-9]+)(?:[/#?]\S*)?$")
        .captures(query)?;
    let is_ours = found.get(1).is_none_or(|named| named.as_str().eq_ignore_ascii_case(repo));
    found[2].parse().ok().filter(|_| is_ours)
}
