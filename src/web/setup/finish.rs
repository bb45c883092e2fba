//! `/setup/done`: trades GitHub's code for the credentials, saves them and starts the App. Each step can be tried again.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;

use super::{LLVM_BUILDBOT, Setup, closed, invalid_link, random};
use crate::credentials::{Draft, Saved};
use crate::github::model::Conversion;
use crate::github::{self, App};
use crate::web::layout::page;
use crate::web::{Fault, Site};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Return {
    code: String,
    state: String,
}

/// What GitHub gave for a code.
pub struct Received {
    code: String,
    app: Conversion,
}

enum Setback {
    GitHub(github::Error),
    Saving(anyhow::Error),
    Starting(anyhow::Error),
}

pub async fn finish(
    State(site): State<Arc<Site>>,
    Query(back): Query<Return>,
) -> Result<Response, Fault> {
    // In its own task, so that a browser which hangs up cannot lose the credentials half-way.
    Ok(tokio::spawn(async move { answer(&site, &back).await }).await?)
}

async fn answer(site: &Site, back: &Return) -> Response {
    let Some(setup) = site.open_setup() else { return closed() };
    let Some(follows_buildbot) = setup.follows_buildbot(&back.state) else { return invalid_link() };
    let mut received = setup.received.lock().await;
    if site.open_setup().is_none() {
        return closed();
    }
    match create(site, setup, &back.code, follows_buildbot, &mut received).await {
        Ok(install_url) => Redirect::to(&install_url).into_response(),
        Err(setback) => setback.page(setup, back),
    }
}

/// Returns where to install the new App.
async fn create(
    site: &Site,
    setup: &Setup,
    code: &str,
    follows_buildbot: bool,
    received: &mut Option<Received>,
) -> Result<String, Setback> {
    let draft = Draft::open(&setup.file).map_err(Setback::Saving)?;
    let new = match received {
        Some(earlier) if earlier.code == code => &earlier.app,
        _ => {
            let client = setup.api.client(None).map_err(Setback::Starting)?;
            let app = client.convert_manifest(code).await.map_err(Setback::GitHub)?;
            &received.insert(Received { code: code.to_owned(), app }).app
        }
    };
    let webhook_secret = new.webhook_secret.clone().filter(|secret| !secret.is_empty());
    let saved = Saved {
        app_id: new.id,
        private_key: new.pem.clone(),
        webhook_secret: webhook_secret.map_or_else(random, Ok).map_err(Setback::Saving)?,
        buildbot_url: follows_buildbot.then(|| LLVM_BUILDBOT.to_owned()),
    };
    draft.save(&saved).map_err(Setback::Saving)?;
    start(site, setup, saved).await.map_err(Setback::Starting)?;
    tracing::info!(app = new.id, file = %setup.file.display(), "created the App and saved its credentials");
    Ok(github::install_url(&new.html_url))
}

async fn start(site: &Site, setup: &Setup, saved: Saved) -> Result<()> {
    let mut sources = site.sources.clone();
    if let (Some(url), None) = (&saved.buildbot_url, &sources.buildbot) {
        sources = sources.with_buildbot(&url.parse()?)?.into();
    }
    let app = App::new(&setup.api, saved.app_id, &saved.private_key.into())?;
    site.start(sources, app, saved.webhook_secret.into()).await
}

impl Setback {
    fn page(self, setup: &Setup, back: &Return) -> Response {
        let (status, title, cause, advice) = match self {
            Self::GitHub(error) => {
                let advice = match error {
                    github::Error::Missing(..) => {
                        "Its code works once, and for an hour. You may have to start over."
                    }
                    _ => {
                        "The App exists on GitHub, and Alibi can fetch its credentials for an hour."
                    }
                };
                (StatusCode::BAD_GATEWAY, "GitHub gave no credentials", error.into(), advice)
            }
            Self::Saving(error) => {
                let advice = "Fix that and try again within the hour, without restarting Alibi.";
                (
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "The credentials cannot be saved",
                    error,
                    advice,
                )
            }
            Self::Starting(error) => (
                StatusCode::INTERNAL_SERVER_ERROR,
                "The App cannot start",
                error,
                "Fix that and try again.",
            ),
        };
        let cause = format!("{cause:#}");
        tracing::warn!(error = cause, "cannot finish set-up");
        let content = html! {
            form.setup method="get" action="/setup/done" {
                p role="alert" { (cause) }
                p { (advice) }
                input type="hidden" name="code" value=(back.code);
                input type="hidden" name="state" value=(back.state);
                p.actions { button { "Try again" } a href=(setup.path()) { "Start over" } }
                p.help { "Before you start over, delete the unused App in its owner's settings, under GitHub Apps." }
            }
        };
        page(status, title, content)
    }
}
