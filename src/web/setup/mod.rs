//! `/setup`: creates the App through GitHub's manifest flow. It needs the printed token, and closes
//! once it is done.
//!
//! A form asks for the choices, a summary sends them to GitHub, and GitHub sends the browser back
//! to `/setup/done`. The choices travel with the browser, so two open tabs cannot mix theirs up.

mod address;
mod choices;
mod finish;
mod pages;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Query, RawQuery, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use maud::html;
use tokio::sync::Mutex;

use self::choices::Form;
pub use self::finish::finish;
use super::access::is_same_secret;
use super::layout::page;
use super::{Fault, Site, cookie};
use crate::github::Api;
use crate::reply::LLVM_BUILDBOT;
use crate::status::Manifest;

pub struct Setup {
    api: Api,
    file: PathBuf,
    token: String,
    /// Ties GitHub's redirect to our summary.
    state_secret: String,
    /// GitHub hands credentials over once, so they wait here for a retry. The lock lets one
    /// redirect finish at a time.
    received: Mutex<Option<finish::Received>>,
}

fn random() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(anyhow::Error::msg)?;
    Ok(hex::encode(bytes))
}

impl Setup {
    pub fn new(api: Api, file: PathBuf) -> Result<Self> {
        Ok(Self {
            api,
            file,
            token: random()?,
            state_secret: random()?,
            received: Mutex::default(),
        })
    }

    pub fn path(&self) -> String {
        format!("/setup?token={}", self.token)
    }

    /// What GitHub passes back to us. It carries the one choice that is not part of the manifest.
    fn state(&self, follows_buildbot: bool) -> String {
        format!("{}{}", self.state_secret, if follows_buildbot { "-buildbot" } else { "" })
    }

    /// Whether a state chose to follow Buildbot. `None` if it is not ours.
    fn follows_buildbot(&self, state: &str) -> Option<bool> {
        [false, true]
            .into_iter()
            .find(|&follows| is_same_secret(state.as_bytes(), self.state(follows).as_bytes()))
    }
}

fn closed() -> Response {
    let reason =
        html! { p { "Alibi has its GitHub App. " a href="/" { "See its repositories." } } };
    page(StatusCode::NOT_FOUND, "Set-up is closed", reason)
}

fn invalid_link() -> Response {
    let reason = "Start from the link that Alibi printed. It prints a new one each time it starts.";
    page(StatusCode::FORBIDDEN, "This link is not valid", html! { p { (reason) } })
}

pub async fn begin(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
    Query(mut form): Query<Form>,
) -> Result<Response, Fault> {
    let Some(setup) = site.open_setup() else { return Ok(closed()) };
    if !is_same_secret(form.token.as_bytes(), setup.token.as_bytes()) {
        return Ok(invalid_link());
    }
    let here = origin(&headers);
    let is_submitted = form.is_submitted();
    if form.url.is_none() && address::parse(&here, &setup.api).is_ok() {
        form.url = Some(here.clone());
    }
    let buildbot = site.sources.buildbot.as_ref().map(|buildbot| buildbot.site.as_str());
    if !is_submitted {
        return Ok(pages::questions(&form, None, buildbot));
    }
    Ok(match form.choices(&setup.api) {
        Ok(choices) => {
            let manifest = Manifest::new(&here, choices.address.as_deref(), choices.allows_rerun);
            let edit_link = format!("/setup?{}&edit=true", query.unwrap_or_default());
            pages::summary(
                setup,
                &edit_link,
                &choices,
                &serde_json::to_string(&manifest)?,
                buildbot,
            )
        }
        Err(mistakes) => pages::questions(&form, Some(&mistakes), buildbot),
    })
}

/// This server, as the browser reaches it.
fn origin(headers: &HeaderMap) -> String {
    let host = headers.get("host").and_then(|value| value.to_str().ok()).unwrap_or("localhost");
    format!("{}://{host}", if cookie::is_https(headers) { "https" } else { "http" })
}
