//! The pages that show what is stored. A repository that the visitor may not see answers as an
//! unknown one does.

mod builder;
mod builders;
mod cache;
mod chart;
mod exports;
mod home;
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
use maud::html;

use self::cache::Cache;
use super::{Site, layout};
use crate::clock::Clock;

/// Scorecards are slow, so they queue apart from the rest.
pub struct Caches {
    texts: Cache<String>,
    scorecards: Cache<Arc<scorecard::Scored>>,
}

impl Caches {
    pub fn new(clock: &Clock) -> Self {
        Self { texts: Cache::new(64, clock.clone()), scorecards: Cache::new(1000, clock.clone()) }
    }
}

/// Each answers with a slash at its end too.
pub fn routes() -> Router<Arc<Site>> {
    let routes = [
        ("/help", get(guide)),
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

/// The page for a contributor who has just had a reply.
async fn guide() -> Response {
    let (title, text) = crate::reply::guide();
    layout::page(StatusCode::OK, title, parts::markdown(text))
}

pub async fn not_found(address: Uri) -> Response {
    let reason = html! {
        p { "Alibi has no page at " code { (parts::line(address.path())) } "." }
        p { a href="/" { "See its repositories." } }
    };
    layout::page(StatusCode::NOT_FOUND, "No such page", reason)
}
