//! The pages that show what is stored. A repository that the visitor may not see answers as an
//! unknown one does.

mod background;
mod builder;
mod builders;
mod cache;
mod chart;
mod exports;
pub mod home;
mod incident;
mod incidents;
mod main_branch;
mod paging;
mod parts;
mod pull;
mod query;
mod repository;
mod scorecard;
mod search;
mod status;
mod strip;
mod visit;

use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use axum::routing::get;
use maud::{Markup, html};

use self::cache::Cache;
use super::{Site, layout};
use crate::store::StoredRepo;

/// What has been worked out lately. Scorecards are slow, so they queue apart from the rest.
#[derive(Default)]
pub struct Kept {
    texts: Cache<String>,
    scorecards: background::Background<Arc<scorecard::Scored>>,
}

/// Each answers with a slash at its end too.
pub fn routes() -> Router<Arc<Site>> {
    let routes = [
        ("/repos", get(home::show)),
        ("/repos/{owner}/{repo}", get(repository::show)),
        ("/repos/{owner}/{repo}/incidents", get(incidents::show)),
        ("/repos/{owner}/{repo}/incidents/{item}", get(incident::show)),
        ("/repos/{owner}/{repo}/builders", get(builders::show)),
        ("/repos/{owner}/{repo}/builders/{item}", get(builder::show)),
        ("/repos/{owner}/{repo}/pull/{item}", get(pull::show)),
        ("/repos/{owner}/{repo}/scorecard", get(scorecard::show)),
        ("/repos/{owner}/{repo}/search", get(search::show)),
        ("/repos/{owner}/{repo}/incidents.atom", get(exports::feed)),
        ("/api/repos/{owner}/{repo}/incidents", get(exports::json)),
    ];
    routes.into_iter().fold(Router::new().route("/", get(home::show)), |router, (path, handler)| {
        router.route(path, handler.clone()).route(&format!("{path}/"), handler)
    })
}

pub async fn not_found(address: Uri) -> Response {
    let reason = html! {
        p { "Alibi has no page at " code { (parts::line(address.path())) } "." }
        p { a href="/" { "See its repositories." } }
    };
    layout::page(StatusCode::NOT_FOUND, "No such page", reason)
}

fn settings_error(repo: &StoredRepo) -> Markup {
    html! {
        @if let Some(error) = &repo.settings_error {
            p { code { ".github/alibi.yml" } " of " (repo.name) " cannot be used:" }
            pre { (error) }
        }
    }
}
