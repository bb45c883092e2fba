//! Acting as the App: its identity, its installations and their tokens.

use std::collections::HashMap;
use std::sync::Arc;

use secrecy::SecretString;
use serde::Deserialize;
use tokio::sync::{Mutex, OnceCell};

use super::auth::{AppKey, Credentials, InstallationTokens};
use super::client::Result;
use super::model::{Conversion, Installation, Repository};
use super::repo::encode;
use super::{Api, Client};

pub struct App {
    pub id: u64,
    key: Arc<AppKey>,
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
        let key = Arc::new(AppKey::new(app_id, private_key)?);
        let client = Client::new(api, Credentials::App(key.clone()))?;
        Ok(Self {
            id: app_id,
            key,
            client,
            identity: OnceCell::new(),
            installations: Mutex::default(),
        })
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

    /// The client of the installation that covers a repository.
    pub async fn client_for(&self, name: &str) -> anyhow::Result<Arc<Client>> {
        for installation in
            self.installations().await?.iter().filter(|it| it.suspended_at.is_none())
        {
            let client = self.installation(installation.id).await?;
            if client
                .repositories()
                .await?
                .iter()
                .any(|repository| repository.full_name.eq_ignore_ascii_case(name))
            {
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
        let tokens = InstallationTokens::new(
            id,
            self.key.clone(),
            self.client.transport.for_another_caller(),
        );
        let client = self.client.acting_as(Credentials::Installation(tokens));
        clients.insert(id, client.clone());
        Ok(client)
    }
}

impl Client {
    /// The repositories of the installation that this client belongs to.
    pub async fn repositories(&self) -> Result<Vec<Repository>> {
        #[derive(Deserialize)]
        struct Listing {
            repositories: Vec<Repository>,
        }
        self.all("/installation/repositories?per_page=100".into(), |page: Listing| {
            page.repositories
        })
        .await
    }

    /// Ends the manifest flow: trades its code for the new App's credentials.
    pub async fn convert_manifest(&self, code: &str) -> Result<Conversion> {
        self.post(&format!("/app-manifests/{}/conversions", encode(code)), &serde_json::Map::new())
            .await
    }
}
