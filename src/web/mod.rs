//! The routes. They store, show and check; they decide nothing.

mod access;
mod cookie;
mod health;
mod layout;
mod metrics;
mod pages;
mod server;
mod session;
mod setup;
mod signatures;
mod uploads;
mod webhook;

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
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
    /// Set-up makes one, unless one was given.
    operator_token: OnceLock<SecretString>,
    setup: Option<Setup>,
    uploads: Uploads,
    signatures: signatures::Signatures,
    write_check: health::WriteCheck,
    pages: pages::Caches,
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
            pages: pages::Caches::new(&sources.clock),
            sources,
            options,
            operator_token: operator_token.map(OnceLock::from).unwrap_or_default(),
            setup,
            uploads: Uploads::default(),
            signatures: signatures::Signatures::default(),
            write_check: health::WriteCheck::default(),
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
        .route("/login", session::login_route())
        .route("/login/", session::login_route())
        .route("/logout", post(session::sign_out))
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
        let text = "Something went wrong. The server's log has the cause.\n";
        (StatusCode::INTERNAL_SERVER_ERROR, text).into_response()
    }
}
