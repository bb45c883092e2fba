//! The routes. They store, show and check; they decide nothing.

mod access;
mod guide;
mod health;
mod layout;
mod metrics;
mod pages;
mod server;
mod setup;
mod uploads;
mod webhook;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use secrecy::SecretString;

pub use self::server::serve;
pub use self::setup::Setup;
use self::uploads::Uploads;
use crate::bot::{Bot, Options, Sources, Workers};
use crate::github::App;

/// What the routes share.
pub struct Site {
    pub sources: Arc<Sources>,
    options: Options,
    operator_token: Option<SecretString>,
    setup: Option<Setup>,
    uploads: Uploads,
    pages: pages::Kept,
    /// Absent until there are credentials.
    running: OnceLock<Running>,
}

pub struct Running {
    pub bot: Arc<Bot>,
    pub workers: Workers,
}

impl Site {
    pub fn new(
        sources: Arc<Sources>,
        options: Options,
        operator_token: Option<SecretString>,
        setup: Option<Setup>,
    ) -> Self {
        Self {
            sources,
            options,
            operator_token,
            setup,
            uploads: Uploads::default(),
            pages: pages::Kept::default(),
            running: OnceLock::new(),
        }
    }

    /// Puts the App to work.
    pub async fn start(
        &self,
        sources: Arc<Sources>,
        app: App,
        webhook_secret: SecretString,
    ) -> Result<()> {
        let bot = Arc::new(Bot::new(sources, app, webhook_secret, self.options.clone()));
        let workers = Workers::start(&bot).await?;
        self.running
            .set(Running { bot, workers })
            .map_err(|_| anyhow::anyhow!("the App is running already"))
    }

    pub fn running(&self) -> Option<&Running> {
        self.running.get()
    }

    pub fn open_setup(&self) -> Option<&Setup> {
        self.setup.as_ref().filter(|_| self.running().is_none())
    }
}

pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/webhook", webhook::route())
        .route("/healthz", get(health::check))
        .route("/metrics", get(metrics::show))
        .route("/help", get(guide::show))
        .route("/setup", get(setup::begin))
        .route("/setup/done", get(setup::finish))
        .merge(pages::routes())
        .fallback(pages::not_found)
        .with_state(site)
}

/// A fault of ours. Its cause goes to the log, and the visitor sees none of it.
struct Fault(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        tracing::error!(error = format!("{:#}", self.0), "cannot answer a request");
        (
            StatusCode::INTERNAL_SERVER_ERROR,
            "Something went wrong. The server's log has the cause.\n",
        )
            .into_response()
    }
}
