//! Acting as the App: its identity, its installations and their tokens.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use jsonwebtoken::EncodingKey;
use octocrab::AuthState;
use octocrab::auth::{AppAuth, create_jwt};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::{Mutex, OnceCell};

use super::client::{Api, Client};
use super::error::Result;
use super::model::{Conversion, Delivery, Installation, Repository};
use super::repo::encode;

pub struct App {
    pub id: u64,
    client: Client,
    identity: OnceCell<Identity>,
    /// One client each, since a client holds its token.
    installations: Mutex<HashMap<u64, Arc<Client>>>,
}

struct Identity {
    login: String,
    page: Option<String>,
}

/// Where to install the App that has this page on GitHub.
pub fn install_url(page: &str) -> String {
    format!("{page}/installations/new")
}

impl App {
    pub fn new(api: &Api, app_id: u64, private_key: &SecretString) -> anyhow::Result<Self> {
        // An environment variable usually holds a key on one line.
        let pem = private_key.expose_secret().replace("\\n", "\n");
        let key = EncodingKey::from_rsa_pem(pem.as_bytes()).ok();
        // A public key parses too, so sign once to find out now and not at the first call.
        let key = key
            .filter(|key| create_jwt(app_id.into(), key).is_ok())
            .context("not an RSA private key in PEM form")?;
        let client = Client::new(api, AuthState::App(AppAuth { app_id: app_id.into(), key }))?;
        Ok(Self { id: app_id, client, identity: OnceCell::new(), installations: Mutex::default() })
    }

    /// The login under which our comments appear.
    pub async fn login(&self) -> Result<&str> {
        Ok(&self.identity().await?.login)
    }

    pub async fn install_url(&self) -> Result<Option<String>> {
        Ok(self.identity().await?.page.as_deref().map(install_url))
    }

    async fn identity(&self) -> Result<&Identity> {
        #[derive(Deserialize)]
        struct Answer {
            slug: String,
            html_url: Option<String>,
        }
        let ask = async || {
            let Answer { slug, html_url } = self.client.get("/app").await?;
            Ok(Identity { login: format!("{slug}[bot]"), page: html_url })
        };
        self.identity.get_or_try_init(ask).await
    }

    pub async fn installations(&self) -> Result<Vec<Installation>> {
        self.client.all("/app/installations?per_page=100".into(), |page| page).await
    }

    /// GitHub keeps deliveries for three days.
    pub async fn latest_delivery(&self) -> Result<Option<Delivery>> {
        let newest_first: Vec<_> = self.client.get("/app/hook/deliveries?per_page=1").await?;
        Ok(newest_first.into_iter().next())
    }

    /// The client of the installation that covers a repository.
    pub async fn client_for(&self, name: &str) -> anyhow::Result<Arc<Client>> {
        let is_wanted = |repository: &Repository| repository.full_name.eq_ignore_ascii_case(name);
        let installations = self.installations().await?;
        for installation in installations.iter().filter(|it| it.suspended_at.is_none()) {
            let client = self.installation(installation.id).await?;
            if client.repositories().await?.iter().any(is_wanted) {
                return Ok(client);
            }
        }
        anyhow::bail!("the App is not installed on {name}; set GITHUB_TOKEN to read it without")
    }

    pub async fn installation(&self, id: u64) -> anyhow::Result<Arc<Client>> {
        let mut clients = self.installations.lock().await;
        if let Some(client) = clients.get(&id) {
            return Ok(client.clone());
        }
        let client = Arc::new(self.client.for_installation(id)?);
        clients.insert(id, client.clone());
        Ok(client)
    }
}

impl Client {
    /// The repositories of the installation that this client belongs to.
    pub async fn repositories(&self) -> Result<Vec<Repository>> {
        self.listed("/installation/repositories?per_page=100".into()).await
    }

    /// Ends the manifest flow: trades its code for the new App's credentials.
    pub async fn convert_manifest(&self, code: &str) -> Result<Conversion> {
        self.post(&format!("/app-manifests/{}/conversions", encode(code)), &serde_json::Map::new())
            .await
    }
}
