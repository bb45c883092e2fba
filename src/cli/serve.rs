//! `alibi serve`: the routes and the workers, until a signal asks them to stop.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::SignedDuration;
use secrecy::{ExposeSecret, SecretString};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use super::options::{Database, Identity, Services};
use super::output;
use crate::bot::Options;
use crate::clock::{Clock, days, seconds};
use crate::credentials::Saved;
use crate::github::App;
use crate::settings::Mode;
use crate::web::{self, Setup, Site};

/// How long running jobs and requests get to end. Those that need longer run again after the
/// restart.
const DRAIN: Duration = Duration::from_secs(25);

#[derive(clap::Parser)]
pub struct Args {
    /// The address and port to listen on
    #[arg(long, env = "ALIBI_LISTEN", default_value = "127.0.0.1:3000")]
    listen: String,
    #[command(flatten)]
    pub(super) database: Database,
    #[command(flatten)]
    identity: Identity,
    /// The secret that GitHub signs webhooks with
    #[arg(long, env = "ALIBI_WEBHOOK_SECRET", hide_env_values = true)]
    webhook_secret: Option<SecretString>,
    #[command(flatten)]
    pub(super) services: Services,
    /// In shadow mode Alibi judges and records, and writes nothing to GitHub
    #[arg(long, env = "ALIBI_MODE", default_value = "live")]
    mode: Mode,
    /// Whoever presents it sees the status and private repositories [default: what /setup saved]
    #[arg(long, env = "ALIBI_OPERATOR_TOKEN", hide_env_values = true)]
    operator_token: Option<SecretString>,
    /// Where contributors reach this server's pages, for the link in `/alibi help`
    #[arg(long, env = "ALIBI_PUBLIC_URL", value_parser = super::options::web_address)]
    public_url: Option<url::Url>,
    /// The least time between two writes to GitHub
    #[arg(long, env = "ALIBI_WRITE_INTERVAL_MS", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(..=60_000))]
    write_interval_ms: u32,
    /// The time between two polls of a repository; 0 turns polling off
    #[arg(long, env = "ALIBI_POLL_SECONDS", default_value_t = 60)]
    poll_seconds: u32,
    /// How far back a new repository is read; 0 turns that off
    #[arg(long, env = "ALIBI_BACKFILL_DAYS", default_value_t = 30)]
    backfill_days: u16,
    /// How long reports and closed issues are kept
    #[arg(long, env = "ALIBI_RETENTION_DAYS", default_value_t = 180, value_parser = clap::value_parser!(u16).range(3..))]
    retention_days: u16,
    /// How long after a replica's death its jobs are taken over
    #[arg(long, env = "ALIBI_LEASE_SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    lease_seconds: u16,
}

impl Args {
    /// The App and its webhook secret, if there is an App yet. Any setting that was not given is
    /// filled in from the file that `/setup` saved.
    pub(super) fn load_credentials(&mut self) -> Result<Option<(App, SecretString)>> {
        for (name, secret) in [
            ("ALIBI_WEBHOOK_SECRET", &self.webhook_secret),
            ("ALIBI_OPERATOR_TOKEN", &self.operator_token),
        ] {
            ensure!(
                secret.as_ref().is_none_or(|secret| !secret.expose_secret().trim().is_empty()),
                "{name} is empty"
            );
        }
        let (api, file) = (self.services.api(), self.identity.file(&self.database.url()?));
        let saved = Saved::read(&file)?;
        let secret = self
            .webhook_secret
            .take()
            .or(saved.as_ref().map(|saved| saved.webhook_secret.as_str().into()));
        let app = match (self.identity.app(&api, saved.as_ref())?, secret) {
            (Some(app), Some(secret)) => Some((app, secret)),
            (Some(_), None) => bail!("ALIBI_APP_ID is set, so ALIBI_WEBHOOK_SECRET must be too"),
            (None, Some(_)) => bail!(
                "ALIBI_WEBHOOK_SECRET is set, so ALIBI_APP_ID and ALIBI_PRIVATE_KEY must be too"
            ),
            (None, None) => None,
        };
        let saved_token = saved.as_ref().and_then(|saved| saved.operator_token.as_deref());
        let saved_token = saved_token.filter(|token| !token.trim().is_empty()).map(Into::into);
        self.operator_token = self.operator_token.take().or(saved_token);
        if let Some(url) = saved.and_then(|saved| saved.buildbot_url) {
            self.services.buildbot_url.get_or_insert(
                url.parse().context("invalid buildbot_url in ALIBI_CREDENTIALS_FILE")?,
            );
        }
        Ok(app)
    }

    pub(super) fn options(&self) -> Options {
        Options {
            mode: self.mode,
            public_url: self.public_url.clone(),
            write_interval: SignedDuration::from_millis(self.write_interval_ms.into()),
            poll: (self.poll_seconds > 0).then(|| seconds(self.poll_seconds.into())),
            backfill: days(self.backfill_days.into()),
            retention: days(self.retention_days.into()),
            lease: Duration::from_secs(self.lease_seconds.into()),
        }
    }
}

pub async fn run(args: Args) -> Result<()> {
    start_logging()?;
    let stop = stop_signal()?;
    let server = Server::launch(args, Clock::system()).await?;
    tracing::info!(address = %server.address(), "listening");
    if let Some(link) = server.setup_link() {
        output::print(&format!(
            "Alibi has no credentials yet. Create its GitHub App at\n{link}\n"
        ))?;
    }
    stop.await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(())
}

/// JSON lines, or plain text on a terminal.
fn start_logging() -> Result<()> {
    let filter = std::env::var("ALIBI_LOG").unwrap_or_else(|_| "warn,alibi=info".into());
    let filter = EnvFilter::try_new(filter).context("invalid ALIBI_LOG")?;
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .log_internal_errors(false);
    if std::io::stderr().is_terminal() {
        logger.with_target(false).init();
    } else {
        logger.json().flatten_event(true).with_span_list(false).init();
    }
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

/// A running App.
pub struct Server {
    address: SocketAddr,
    pub(crate) site: Arc<Site>,
    closing: CancellationToken,
    routes: JoinHandle<()>,
}

impl Server {
    pub(crate) async fn launch(mut args: Args, clock: Clock) -> Result<Self> {
        let app = args.load_credentials()?;
        let (api, file) = (args.services.api(), args.identity.file(&args.database.url()?));
        let listener = TcpListener::bind(&args.listen)
            .await
            .with_context(|| format!("cannot listen on ALIBI_LISTEN {}", args.listen))?;
        let sources = Arc::new(args.services.sources(args.database.open(&clock).await?, clock)?);
        let setup = app.is_none().then(|| Setup::new(api, file)).transpose()?;
        let site = Arc::new(Site::new(sources.clone(), args.options(), args.operator_token, setup));
        if let Some((app, secret)) = app {
            site.start(sources, app, secret).await?;
        }
        let (address, closing) = (listener.local_addr()?, CancellationToken::new());
        let routes = tokio::spawn(web::serve(listener, web::router(site.clone()), closing.clone()));
        Ok(Self { address, site, closing, routes })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The one-time link that creates the App, while there is none.
    pub fn setup_link(&self) -> Option<String> {
        let host = if self.address.ip().is_unspecified() {
            format!("localhost:{}", self.address.port())
        } else {
            self.address.to_string()
        };
        Some(format!("http://{host}{}", self.site.open_setup()?.path()))
    }

    /// Takes no more requests or jobs, and lets those that run end.
    pub async fn stop(mut self) {
        self.closing.cancel();
        let drained = async {
            if let Some(running) = self.site.running() {
                running.workers.drain().await;
            }
            let _ = (&mut self.routes).await;
            self.site.sources.store.close().await;
        };
        if tokio::time::timeout(DRAIN, drained).await.is_err() {
            tracing::warn!("stopping before all work has ended");
        }
        self.abort();
    }

    /// Stops at once, as a crash would.
    pub fn abort(self) {
        self.closing.cancel();
        self.routes.abort();
        self.site.running().inspect(|running| running.workers.abort());
    }
}
