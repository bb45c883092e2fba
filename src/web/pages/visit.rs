//! A request for one of a repository's pages. Every such route begins here, so all have the same
//! rule of access.

use std::sync::Arc;

use anyhow::Result;
use axum::Json;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use maud::{Markup, PreEscaped, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::bot::overview::Overview;
use crate::incident::IncidentId;
use crate::reply::{Context, visible};
use crate::store::{Store, StoredRepo};
use crate::text::head;
use crate::web::access::Visitor;
use crate::web::{Fault, Site, layout};

/// It names no repository, so that a private one and an unknown one answer alike.
const NO_REPOSITORY: &str = "Alibi knows no public repository of this name.";
const PARAMETER_BYTES: usize = 300;
const IN_A_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone)]
pub struct Visit {
    pub site: Arc<Site>,
    pub visitor: Visitor,
    pub repo: StoredRepo,
    /// The end of the address: an incident's id, a builder's name or a pull request's number.
    pub item: String,
    /// The address's query, decoded.
    parameters: Vec<(String, String)>,
    pub context: Context,
    pub now: Timestamp,
}

#[derive(Deserialize)]
struct Address {
    owner: String,
    repo: String,
    #[serde(default)]
    item: String,
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Response> {
        let Ok(visitor) = Visitor::from_request_parts(parts, site).await;
        let Ok(Path(Address { owner, repo, item })) = Path::from_request_parts(parts, site).await
        else {
            return Err(super::not_found(parts.uri.clone()).await);
        };
        let repo = site.sources.store.repo_named(&format!("{owner}/{repo}")).await;
        let repo = repo.map_err(|error| Fault(error).into_response())?;
        match repo.filter(|repo| visitor.may_see(repo)) {
            Some(repo) => {
                let (context, now) = (site.sources.wording(&repo), site.sources.clock.now());
                let parameters = parameters(parts.uri.query().unwrap_or_default());
                Ok(Self { site: site.clone(), visitor, repo, item, parameters, context, now })
            }
            None if parts.uri.path().starts_with("/api/") => {
                let refusal = Json(serde_json::json!({ "error": NO_REPOSITORY }));
                Err((StatusCode::NOT_FOUND, layout::HEADERS, refusal).into_response())
            }
            None => {
                let reason = html! {
                    p { (NO_REPOSITORY) " The App may not be installed on it. Only the operator sees a private one." }
                    p { a href="/" { "See its repositories." } }
                };
                Err(layout::page(StatusCode::NOT_FOUND, "No such repository", reason))
            }
        }
    }
}

fn parameters(query: &str) -> Vec<(String, String)> {
    let tidy = |value: &str| head(visible(value).trim(), PARAMETER_BYTES).to_owned();
    let pairs = url::form_urlencoded::parse(query.as_bytes());
    pairs.map(|(name, value)| (name.into_owned(), tidy(&value))).collect()
}

impl Visit {
    /// Empty if it is not given.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.iter().find(|(given, _)| given == name).map_or("", |(_, value)| value)
    }

    /// Those of these parameters that are given, encoded as a query.
    pub fn query(&self, names: &[&str]) -> String {
        let pairs = names.iter().map(|name| (name, self.parameter(name)));
        let given = pairs.filter(|(_, value)| !value.is_empty());
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
    }

    pub async fn overview(&self) -> Result<Overview<'_>> {
        Overview::new(self.store(), self.repo.id, self.now).await
    }

    pub fn store(&self) -> &Store {
        &self.site.sources.store
    }

    /// The cached result of `build`. It must be the same for every visitor.
    pub async fn cached_text<F>(
        &self,
        name: String,
        build: impl FnOnce(Self) -> F,
    ) -> Result<String>
    where
        F: Future<Output = Result<String>> + Send + 'static,
    {
        self.site.pages.texts.get((self.repo.id, name), build(self.clone())).await
    }

    pub async fn cached<F>(&self, name: String, build: impl FnOnce(Self) -> F) -> Result<Markup>
    where
        F: Future<Output = Result<Markup>> + Send + 'static,
    {
        let markup = build(self.clone());
        Ok(PreEscaped(self.cached_text(name, |_| async { Ok(markup.await?.into_string()) }).await?))
    }

    pub fn page(&self, title: &str, content: Markup) -> Response {
        self.framed(StatusCode::OK, title, "", content)
    }

    /// Says what the repository lacks, and leaves the visitor its links and its search box.
    pub fn missing(&self, title: &str, reason: Markup) -> Response {
        self.framed(StatusCode::NOT_FOUND, title, "", html! { p { (reason) } })
    }

    pub fn framed(
        &self,
        status: StatusCode,
        title: &str,
        query: &str,
        content: Markup,
    ) -> Response {
        let frame = layout::Frame {
            head: html! { link rel="alternate" type="application/atom+xml" title="Incidents" href=(self.path("/incidents.atom")); },
            navigation: html! {
                a href=(self.path("")) { (self.repo.name) }
                nav {
                    a href=(self.path("/builders")) { @if self.context.has_builders { "Builders" } @else { "Jobs" } }
                    a href=(self.path("/incidents")) { "Incidents" }
                    a href=(self.path("/scorecard")) { "Scorecard" }
                }
                (self.search_form(query))
            },
        };
        layout::framed(status, title, frame, content)
    }

    fn search_form(&self, query: &str) -> Markup {
        html! {
            form role="search" action=(self.path("/search")) {
                label.unseen for="query" { "Find a test, a " (self.context.job()) ", a run, an issue or a pull request" }
                input #query type="search" name="q" value=(query) placeholder={ "Test, " (self.context.job()) ", number or link" };
                button { "Find" }
            }
        }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.repo.name)
    }

    pub fn pull_path(&self, number: u64) -> String {
        self.path(&format!("/pull/{number}"))
    }

    pub fn incident_path(&self, incident: IncidentId) -> String {
        self.path(&format!("/incidents/{incident}"))
    }

    pub fn builder_path(&self, name: &str) -> String {
        self.path(&format!("/builders/{}", utf8_percent_encode(name, IN_A_SEGMENT)))
    }

    pub fn on_github(&self, rest: &str) -> String {
        format!("{}/{}/{rest}", self.context.web, self.repo.name)
    }
}
