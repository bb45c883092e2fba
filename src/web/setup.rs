//! `/setup`: creates the App through GitHub's manifest flow. It needs the printed token, and closes once it is done.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use url::{Host, Url};

use super::access::is_same_secret;
use super::layout::{page, refusal};
use super::{Fault, Site};
use crate::bot::Sources;
use crate::buildbot::Buildbot;
use crate::credentials::{Draft, Saved};
use crate::github::{Api, App};
use crate::text::re;

const LLVM_BUILDBOT: &str = "https://lab.llvm.org/buildbot";

pub struct Setup {
    api: Api,
    file: PathBuf,
    token: String,
    /// Ties GitHub's redirect to our form.
    state: String,
    /// Whether the last form chose LLVM's Buildbot. The lock also lets one redirect finish at a time.
    follow_llvm: Mutex<bool>,
}

fn random() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(anyhow::Error::msg)?;
    Ok(hex::encode(bytes))
}

impl Setup {
    pub fn new(api: Api, file: PathBuf) -> Result<Self> {
        Ok(Self { api, file, token: random()?, state: random()?, follow_llvm: Mutex::default() })
    }

    pub fn path(&self) -> String {
        format!("/setup?token={}", self.token)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Choices {
    token: String,
    org: String,
    /// Where GitHub can reach us. Empty if it cannot.
    url: Option<String>,
    rerun: bool,
    buildbot: bool,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    name: String,
    description: String,
    public: bool,
    default_permissions: BTreeMap<String, String>,
    default_events: Vec<String>,
    #[serde(default)]
    url: String,
    #[serde(default)]
    redirect_url: String,
    #[serde(default)]
    hook_attributes: Hook,
}

#[derive(Default, Serialize, Deserialize)]
struct Hook {
    url: String,
    active: bool,
}

fn closed() -> Response {
    refusal(StatusCode::NOT_FOUND, "Set-up is closed", "Alibi has its credentials.")
}

pub async fn begin(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    Query(choices): Query<Choices>,
) -> Result<Response, Fault> {
    let Some(setup) = site.open_setup() else { return Ok(closed()) };
    if !is_same_secret(choices.token.as_bytes(), setup.token.as_bytes()) {
        return Ok(refusal(
            StatusCode::FORBIDDEN,
            "This link is not valid",
            "Use the one that Alibi printed when it started.",
        ));
    }
    *setup.follow_llvm.lock().await = choices.buildbot;
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let here = format!("{}://{}", header("x-forwarded-proto").unwrap_or("http"), header("host").unwrap_or("localhost"));
    let public = choices.url.clone().unwrap_or_else(|| if is_public(&here) { here.clone() } else { String::new() });
    let public = public.trim().trim_end_matches('/');
    let (status, step) = match create_form(setup, &choices, &here, public) {
        Ok(form) => (StatusCode::OK, form),
        Err(error) => (StatusCode::BAD_REQUEST, html! { p role="alert" { strong { (error) } } }),
    };
    let content = html! {
        (step)
        h2 { "Change these choices" }
        form method="get" action="/setup" {
            input type="hidden" name="token" value=(setup.token);
            label { "Organisation that owns the App " small { "(empty: your own account)" } input type="text" name="org" value=(choices.org); }
            label { "This server's public address " small { "(empty: no webhooks, Alibi polls)" } input type="url" name="url" value=(public); }
            label { input type="checkbox" name="rerun" value="true" checked[choices.rerun]; " Allow " code { "/alibi rerun" } ", which needs write access to Actions" }
            @if site.sources.buildbot.is_none() {
                label { input type="checkbox" name="buildbot" value="true" checked[choices.buildbot]; " Follow builds on LLVM's Buildbot, " code { (LLVM_BUILDBOT) } }
            }
            button { "Apply" }
        }
    };
    Ok(page(status, "Create the GitHub App", content))
}

/// GitHub refuses a webhook address on loopback.
fn is_public(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && match url.host() {
                Some(Host::Domain(name)) => name != "localhost",
                Some(Host::Ipv4(ip)) => !ip.is_loopback() && !ip.is_private() && !ip.is_unspecified(),
                Some(Host::Ipv6(ip)) => !ip.is_loopback(),
                None => false,
            }
    })
}

fn create_form(setup: &Setup, choices: &Choices, here: &str, public: &str) -> Result<Markup> {
    let org = choices.org.trim();
    ensure!(re!(r"^[A-Za-z0-9_-]{0,100}$").is_match(org), "That is not the login of an organisation.");
    ensure!(
        public.is_empty() || is_public(public),
        "GitHub cannot reach that address. Leave it empty to poll instead."
    );
    let mut manifest: Manifest = serde_saphyr::from_str(include_str!("../../app-manifest.yml"))?;
    // A manifest needs a webhook address even when webhooks are off.
    let home = if public.is_empty() { "https://alibi.example" } else { public };
    manifest.hook_attributes = Hook { url: format!("{home}/webhook"), active: !public.is_empty() };
    manifest.url = if public.is_empty() { here } else { public }.to_owned();
    manifest.redirect_url = format!("{here}/setup/done");
    if choices.rerun {
        manifest.default_permissions.insert("actions".into(), "write".into());
    }
    let owner = if org.is_empty() { String::new() } else { format!("/organizations/{org}") };
    Ok(html! {
        ul {
            li { "Owner: " @if org.is_empty() { "your own account" } @else { code { (org) } } }
            li { @if public.is_empty() { "No webhooks: Alibi polls GitHub" } @else { "Webhooks go to " code { (manifest.hook_attributes.url) } } }
            li { "Re-runs: " (if choices.rerun { "allowed" } else { "not allowed" }) }
        }
        form method="post" action=(format!("{}{owner}/settings/apps/new?state={}", setup.api.web(), setup.state)) {
            input type="hidden" name="manifest" value=(serde_json::to_string(&manifest)?);
            button { "Create the App on GitHub" }
        }
        p { small { "GitHub asks you for a name, and then where to install it." } }
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Return {
    code: String,
    state: String,
}

pub async fn finish(State(site): State<Arc<Site>>, Query(back): Query<Return>) -> Result<Response, Fault> {
    let Some(setup) = site.open_setup() else { return Ok(closed()) };
    if !is_same_secret(back.state.as_bytes(), setup.state.as_bytes()) {
        return Ok(refusal(
            StatusCode::FORBIDDEN,
            "This link is not valid",
            "Start again from the link that Alibi printed.",
        ));
    }
    let follow_llvm = setup.follow_llvm.lock().await;
    if site.open_setup().is_none() {
        return Ok(closed());
    }
    let draft = match Draft::open(&setup.file) {
        Ok(draft) => draft,
        Err(error) => {
            let reason = format!("{error:#}. Fix that and reload this page within the hour.");
            return Ok(refusal(StatusCode::INTERNAL_SERVER_ERROR, "The credentials cannot be saved", &reason));
        }
    };
    let new = match setup.api.client(None)?.convert_manifest(&back.code).await {
        Ok(new) => new,
        Err(error) => return Ok(refusal(StatusCode::BAD_GATEWAY, "GitHub gave no credentials", &error.to_string())),
    };
    let saved = Saved {
        app_id: new.id,
        private_key: new.pem,
        webhook_secret: new.webhook_secret.filter(|secret| !secret.is_empty()).map_or_else(random, Ok)?,
        buildbot_url: follow_llvm.then(|| LLVM_BUILDBOT.to_owned()),
    };
    draft.save(&saved)?;
    let mut sources = site.sources.clone();
    if let (Some(url), None) = (&saved.buildbot_url, &sources.buildbot) {
        let buildbot = Buildbot::new(&url.parse()?, sources.clock.clone())?;
        sources =
            Sources::new(sources.store.clone(), sources.clock.clone(), Some(buildbot), sources.web.clone()).into();
    }
    site.start(sources, App::new(&setup.api, saved.app_id, &saved.private_key.into())?, saved.webhook_secret.into())
        .await?;
    tracing::info!(app = saved.app_id, file = %setup.file.display(), "created the App and saved its credentials");
    Ok(Redirect::to(&format!("{}/installations/new", new.html_url)).into_response())
}
