//! The settings that several subcommands share. Each is a flag and an environment variable, and
//! errors name both.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{SignedDuration, Span, SpanRelativeTo};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::output::notice;
use crate::bot::Sources;
use crate::clock::{Clock, days};
use crate::credentials::Saved;
use crate::github::{Api, App, Client, SILENCE_IN_TIMEOUTS};
use crate::reply::LLVM_BUILDBOT;
use crate::scope::Watching;
use crate::store::{DatabaseUrl, Store};
use crate::text::re;

static GITHUB_API: LazyLock<Url> =
    LazyLock::new(|| Url::parse("https://api.github.com").expect("a valid address"));

#[derive(clap::Args)]
pub struct Database {
    /// sqlite://FILE, created on first start, or postgres://...
    #[arg(
        long,
        env = "ALIBI_DATABASE_URL",
        default_value = "sqlite://alibi.db",
        hide_env_values = true
    )]
    database_url: SecretString,
}

impl Database {
    pub fn url(&self) -> Result<DatabaseUrl> {
        DatabaseUrl::parse(self.database_url.expose_secret())
            .context("invalid ALIBI_DATABASE_URL (--database-url)")
    }

    pub async fn open(&self, clock: &Clock) -> Result<Store> {
        Store::open(&self.url()?, clock.clone())
            .await
            .context("cannot open ALIBI_DATABASE_URL (--database-url)")
    }

    /// The database for reading only, if there is one. One of an earlier version is brought up to
    /// date first.
    pub async fn read(&self, clock: &Clock) -> Result<Option<Store>> {
        let url = self.url()?;
        let read = async || {
            Store::read_only(&url, clock.clone())
                .await
                .context("cannot read ALIBI_DATABASE_URL (--database-url)")
        };
        match read().await? {
            Some(store) if store.is_outdated().await => {
                store.close().await;
                notice("note: bringing the database up to date with this version");
                let advice = "the database is from an earlier version, and must be writable once to \
                              be upgraded; a copy of it will do";
                self.open(clock).await.context(advice)?.close().await;
                read().await
            }
            store => Ok(store),
        }
    }
}

#[derive(clap::Args)]
pub struct Services {
    /// GitHub's REST API; https://HOST/api/v3 for GitHub Enterprise Server [default: https://api.github.com]
    #[arg(long, env = "ALIBI_GITHUB_API_URL", value_parser = web_address)]
    github_api_url: Option<Url>,
    /// Where links to GitHub point, if the API is reached through a proxy [default: the API's own
    /// site]
    #[arg(long, env = "ALIBI_GITHUB_WEB_URL", value_parser = web_address)]
    github_web_url: Option<Url>,
    /// How long one call to GitHub may take
    #[arg(long, env = "ALIBI_GITHUB_TIMEOUT_MS", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    github_timeout_ms: u32,
    /// The Buildbot to follow builds on; LLVM's is https://lab.llvm.org/buildbot
    #[arg(long, env = "ALIBI_BUILDBOT_URL", value_parser = web_address)]
    pub buildbot_url: Option<Url>,
    /// The least time between two requests to Buildbot, of all replicas together; 0 lifts all
    /// pacing
    #[arg(long, env = "ALIBI_BUILDBOT_INTERVAL_MS", default_value_t = 500, value_parser = clap::value_parser!(u32).range(..=60_000))]
    buildbot_interval_ms: u32,
    /// Take in every run of the default branch, and not only the builds that follow a report
    #[arg(long, env = "ALIBI_WATCH_MAIN", default_value_t = true, action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    watch_main: bool,
}

impl Services {
    pub fn api(&self) -> Api {
        let timeout = Duration::from_millis(self.github_timeout_ms.into());
        let url = self.github_api_url.as_ref().unwrap_or(&GITHUB_API).clone();
        Api { url, web_url: self.github_web_url.clone(), timeout }
    }

    /// Takes the addresses that a runner names, where ours are not set.
    pub fn default_to(&mut self, api: Option<Url>, web: Option<Url>) {
        self.github_api_url = self.github_api_url.take().or(api);
        self.github_web_url = self.github_web_url.take().or(web);
    }

    /// For LLVM's own repository on github.com, and only where no other Buildbot is set.
    pub fn use_llvms_buildbot_for(&mut self, repository: &str) -> Result<()> {
        let is_llvm =
            repository.eq_ignore_ascii_case("llvm/llvm-project") && self.api().url == *GITHUB_API;
        if is_llvm && self.buildbot_url.is_none() {
            self.buildbot_url = Some(LLVM_BUILDBOT.parse()?);
        }
        Ok(())
    }

    pub fn sources(&self, store: Store, clock: Clock) -> Result<Sources> {
        let watch = Watching {
            main: self.watch_main,
            buildbot_interval: SignedDuration::from_millis(self.buildbot_interval_ms.into()),
            buildbot_silence: self.api().timeout * SILENCE_IN_TIMEOUTS,
        };
        let sources = Sources::new(store, clock, None, watch, self.api().web());
        match &self.buildbot_url {
            Some(url) => sources.with_buildbot(url),
            None => Ok(sources),
        }
    }

    /// A client with the token in `GITHUB_TOKEN` or `GH_TOKEN`, or with none.
    pub fn personal_client(&self) -> Result<Client> {
        let token = personal_token();
        let is_plain = token
            .as_ref()
            .is_none_or(|token| token.expose_secret().bytes().all(|byte| byte.is_ascii_graphic()));
        ensure!(is_plain, "GITHUB_TOKEN or GH_TOKEN holds characters that no token has");
        self.api().client(token)
    }
}

pub fn personal_token() -> Option<SecretString> {
    let tokens =
        ["GITHUB_TOKEN", "GH_TOKEN"].into_iter().filter_map(|name| std::env::var(name).ok());
    tokens.map(|token| token.trim().to_owned()).find(|token| !token.is_empty()).map(Into::into)
}

/// Who the App is. What is not given comes from the file that `/setup` saved.
#[derive(clap::Args)]
pub struct Identity {
    /// The App's id
    #[arg(long, env = "ALIBI_APP_ID")]
    app_id: Option<u64>,
    /// The App's private key, in PEM form
    #[arg(long, env = "ALIBI_PRIVATE_KEY", hide_env_values = true, allow_hyphen_values = true)]
    private_key: Option<SecretString>,
    /// A file that holds the App's private key
    #[arg(long, env = "ALIBI_PRIVATE_KEY_FILE", conflicts_with = "private_key")]
    private_key_file: Option<PathBuf>,
    /// Where /setup saves the credentials [default: alibi-credentials.json, beside the SQLite
    /// database]
    #[arg(long, env = "ALIBI_CREDENTIALS_FILE")]
    credentials_file: Option<PathBuf>,
}

impl Identity {
    pub fn file(&self, database: &DatabaseUrl) -> PathBuf {
        let beside =
            || database.file.clone().unwrap_or_default().with_file_name("alibi-credentials.json");
        self.credentials_file.clone().unwrap_or_else(beside)
    }

    /// `None` if there is no App yet.
    pub fn app(&self, api: &Api, saved: Option<&Saved>) -> Result<Option<App>> {
        let key = match (&self.private_key, &self.private_key_file) {
            (Some(key), _) => Some((key.clone(), "ALIBI_PRIVATE_KEY")),
            (None, Some(file)) => {
                let bytes = std::fs::read(file).with_context(|| {
                    format!("cannot read ALIBI_PRIVATE_KEY_FILE {}", file.display())
                })?;
                let text = encoding_rs::UTF_8.decode(&bytes).0;
                Some((text.as_ref().into(), "ALIBI_PRIVATE_KEY_FILE"))
            }
            (None, None) => saved
                .map(|saved| (saved.private_key.as_str().into(), "key in ALIBI_CREDENTIALS_FILE")),
        };
        match (self.app_id.or(saved.map(|saved| saved.app_id)), key) {
            (Some(id), Some((key, name))) => {
                App::new(api, id, &key).map(Some).with_context(|| format!("invalid {name}"))
            }
            (Some(_), None) => bail!(
                "ALIBI_APP_ID is set, so ALIBI_PRIVATE_KEY or ALIBI_PRIVATE_KEY_FILE must be too"
            ),
            (None, Some((_, name))) => bail!("{name} is set, so ALIBI_APP_ID must be too"),
            (None, None) => Ok(None),
        }
    }
}

pub fn web_address(text: &str) -> Result<Url> {
    let url = Url::parse(text)?;
    ensure!(matches!(url.scheme(), "http" | "https"), "it must start with http:// or https://");
    Ok(url)
}

/// For clap: `owner/name`, or the address of a repository's page.
pub fn repository(text: &str) -> Result<String> {
    let found =
        re!(r"^(?:https?://[^/]+/)?([A-Za-z0-9_][\w.-]*/[\w.-]*?[\w-][\w.-]*?)(?:\.git)?/?$")
            .captures(text.trim());
    found
        .filter(|found| found[1].is_ascii())
        .map(|found| found[1].to_owned())
        .ok_or(anyhow!("expected owner/name"))
}

/// For clap: a length of time, such as `30d`.
pub fn period(text: &str) -> Result<SignedDuration> {
    let length =
        text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length.ok().filter(|length| length.is_positive() && *length <= days(36_500));
    length
        .ok_or(anyhow!("expected a length of time in hours, days or weeks, such as 12h, 30d or 2w"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn services(api: Option<&str>, buildbot: Option<&str>) -> Services {
        Services {
            github_api_url: api.map(|url| url.parse().unwrap()),
            github_web_url: None,
            github_timeout_ms: 1,
            buildbot_url: buildbot.map(|url| url.parse().unwrap()),
            buildbot_interval_ms: 0,
            watch_main: true,
        }
    }

    #[test]
    fn llvms_buildbot_is_the_default_only_for_llvm_on_github_itself() {
        let other = Some("http://127.0.0.1:1/");
        for (repository, api, buildbot, expected) in [
            ("LLVM/llvm-project", None, None, Some(LLVM_BUILDBOT)),
            ("llvm/llvm-project", None, other, other),
            ("llvm/llvm-project", other, None, None),
            ("fork/llvm-project", None, None, None),
        ] {
            let mut services = services(api, buildbot);
            services.use_llvms_buildbot_for(repository).unwrap();
            assert_eq!(services.buildbot_url.as_ref().map(Url::as_str), expected);
        }
    }

    #[test]
    fn the_runner_names_the_api_unless_our_own_setting_does() {
        let (ours, runners) = ("http://127.0.0.1:1/", "http://127.0.0.1:2/");
        for (set, expected) in [(None, runners), (Some(ours), ours)] {
            let mut services = services(set, None);
            services.default_to(runners.parse().ok(), None);
            assert_eq!(services.api().url.as_str(), expected);
        }
    }
}
