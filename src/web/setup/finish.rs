//! `/setup/done`: trades GitHub's code for the credentials, saves them and starts the App. Each
//! step can be tried again.

use std::sync::Arc;

use anyhow::Result;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use jiff::{SignedDuration, Timestamp};
use maud::html;
use serde::Deserialize;

use super::{LLVM_BUILDBOT, Setup, closed, random};
use crate::clock::minutes;
use crate::credentials::{Draft, Saved};
use crate::github::model::Conversion;
use crate::github::{self, App};
use crate::web::layout::page;
use crate::web::{Fault, Site, cookie};

/// For this long after the App has started, the same return from GitHub gets the same answer. It
/// signs the browser in, so a copy in the browser's history must not work for ever.
const REPEATABLE: SignedDuration = minutes(10);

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
    started_at: Option<Timestamp>,
}

enum Setback {
    GitHub(github::Error),
    Saving(anyhow::Error),
    Starting(anyhow::Error),
}

pub async fn finish(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Query(back): Query<Return>,
) -> Result<Response, Fault> {
    // In its own task, so that a browser which hangs up cannot lose the credentials half-way.
    Ok(tokio::spawn(async move { answer(&site, &headers, &back).await }).await?)
}

async fn answer(site: &Site, headers: &HeaderMap, back: &Return) -> Response {
    let Some(setup) = &site.setup else { return closed() };
    let Some(follows_buildbot) = setup.follows_buildbot(&back.state) else {
        return if site.running().is_some() { closed() } else { unknown_state() };
    };
    let mut received = setup.received.lock().await;
    if site.running().is_none()
        && let Err(setback) = create(site, setup, &back.code, follows_buildbot, &mut received).await
    {
        return setback.page(setup, back);
    }
    // After a double click the browser shows only the second answer, so that must succeed too.
    let is_recent = |at| site.sources.clock.now() < at + REPEATABLE;
    match received.as_ref() {
        Some(ours) if ours.code != back.code => second_app(),
        Some(ours) if ours.started_at.is_some_and(is_recent) => {
            cookie::redirect_signed_in(site, headers, &github::install_url(&ours.app.html_url))
        }
        _ => closed(),
    }
}

/// Most often Alibi was restarted while the browser was on GitHub.
fn unknown_state() -> Response {
    let content = html! {
        p { "Alibi did not begin this set-up, or has been restarted since, so it took no credentials." }
        p {
            strong { "If you have just created an App, it now exists on GitHub, unused. " }
            "Delete it in its owner's settings, under GitHub Apps, which frees its name. "
            "Then start again from the link that Alibi printed at its last start."
        }
    };
    page(StatusCode::FORBIDDEN, "This set-up cannot be finished", content)
}

fn second_app() -> Response {
    let content = html! {
        p {
            "Alibi has its GitHub App already. The second one that you have just created is unused: "
            "delete it in its owner's settings, under GitHub Apps."
        }
        p { a href="/" { "See Alibi's repositories." } }
    };
    page(StatusCode::NOT_FOUND, "Set-up is closed", content)
}

async fn create(
    site: &Site,
    setup: &Setup,
    code: &str,
    follows_buildbot: bool,
    received: &mut Option<Received>,
) -> Result<(), Setback> {
    let draft = Draft::open(&setup.file).map_err(Setback::Saving)?;
    let received = match received {
        Some(earlier) if earlier.code == code => earlier,
        _ => {
            let client = setup.api.client(None).map_err(Setback::Starting)?;
            let app = client.convert_manifest(code).await.map_err(Setback::GitHub)?;
            received.insert(Received { code: code.to_owned(), app, started_at: None })
        }
    };
    let (new, needs_token) = (&received.app, site.operator_token.get().is_none());
    let webhook_secret = new.webhook_secret.clone().filter(|secret| !secret.is_empty());
    let saved = Saved {
        app_id: new.id,
        private_key: new.pem.clone(),
        webhook_secret: webhook_secret.map_or_else(random, Ok).map_err(Setback::Saving)?,
        buildbot_url: follows_buildbot.then(|| LLVM_BUILDBOT.to_owned()),
        operator_token: needs_token.then(random).transpose().map_err(Setback::Saving)?,
    };
    draft.save(&saved).map_err(Setback::Saving)?;
    start(site, setup, saved).await.map_err(Setback::Starting)?;
    tracing::info!(app = new.id, file = %setup.file.display(), "created the App and saved its credentials");
    received.started_at = Some(site.sources.clock.now());
    Ok(())
}

async fn start(site: &Site, setup: &Setup, saved: Saved) -> Result<()> {
    let mut sources = site.sources.clone();
    if let (Some(url), None) = (&saved.buildbot_url, &sources.buildbot) {
        sources = sources.with_buildbot(&url.parse()?)?.into();
    }
    let app = App::new(&setup.api, saved.app_id, &saved.private_key.into())?;
    site.start(sources, app, saved.webhook_secret.into()).await?;
    if let Some(token) = saved.operator_token {
        site.operator_token.get_or_init(|| token.into());
    }
    Ok(())
}

impl Setback {
    fn page(self, setup: &Setup, back: &Return) -> Response {
        let status = match self {
            Self::GitHub(_) => StatusCode::BAD_GATEWAY,
            Self::Saving(_) | Self::Starting(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let advice = match self {
            Self::GitHub(github::Error::Missing(..)) => {
                "Its code works once, and for an hour. You may have to start over."
            }
            Self::GitHub(_) => {
                "The App exists on GitHub, and Alibi can fetch its credentials for an hour."
            }
            Self::Saving(_) => "Fix that and try again within the hour, without restarting Alibi.",
            Self::Starting(_) => "Fix that and try again.",
        };
        let (title, cause) = match self {
            Self::GitHub(error) => ("GitHub gave no credentials", error.into()),
            Self::Saving(error) => ("The credentials cannot be saved", error),
            Self::Starting(error) => ("The App cannot start", error),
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
