//! The pages that show what is stored. A repository that the visitor may not see answers as an unknown one does.

mod cache;
pub mod home;
pub mod pull;
pub mod repository;

use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, PreEscaped, html};

pub use self::cache::Cache;
use super::access::Visitor;
use super::{Site, layout};
use crate::reply;
use crate::store::StoredRepo;
use crate::verdict::Verdict;

pub async fn not_found() -> Response {
    let reason = html! { p { "Alibi has nothing to show at this address. " a href="/" { "See its repositories." } } };
    layout::page(StatusCode::NOT_FOUND, "Not found", reason)
}

async fn visible_repo(site: &Site, visitor: Visitor, owner: &str, name: &str) -> anyhow::Result<Option<StoredRepo>> {
    Ok(site.sources.store.repo_named(&format!("{owner}/{name}")).await?.filter(|repo| visitor.may_see(repo)))
}

fn markdown(text: &str) -> Markup {
    PreEscaped(reply::html(text))
}

fn badge(verdict: Verdict) -> Markup {
    let class = match verdict {
        Verdict::Unrelated => "unrelated",
        Verdict::Unclear => "unclear",
        Verdict::Related => "related",
    };
    html! { span.badge.(class) { (reply::word(verdict)) } }
}

fn moment(time: jiff::Timestamp) -> Markup {
    html! { time datetime=(time) { (time.strftime("%F %H:%M UTC")) } }
}

fn settings_error(repo: &StoredRepo) -> Markup {
    html! {
        @if let Some(error) = &repo.settings_error {
            p { code { ".github/alibi.yml" } " of " (repo.name) " cannot be used:" }
            pre { (error) }
        }
    }
}
