//! Acting as the App: its identity, its installations and their tokens.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use jsonwebtoken::EncodingKey;
use octocrab::Octocrab;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::{Mutex, OnceCell};

use super::client::Result;
use super::model::{Conversion, Installation, Repository};
use super::repo::encode;
use super::{Api, Client};

pub struct App {
    pub id: u64,
    client: Client,
    login: OnceCell<String>,
    /// One client each, since a client holds its token.
    installations: Mutex<HashMap<u64, Arc<Client>>>,
}

impl App {
    pub fn new(api: &Api, app_id: u64, private_key: &SecretString) -> anyhow::Result<Self> {
        // An environment variable usually holds a key on one line.
        let pem = private_key.expose_secret().replace("\\n", "\n");
        let key = EncodingKey::from_rsa_pem(pem.as_bytes()).context("not an RSA private key in PEM form")?;
        let header = jsonwebtoken::Header::new(jsonwebtoken::Algorithm::RS256);
        jsonwebtoken::encode(&header, &(), &key).context("not a key that can sign")?;
        let client = api.build(Octocrab::builder().app(app_id.into(), key))?;
        Ok(Self { id: app_id, client, login: OnceCell::new(), installations: Mutex::default() })
    }

    /// The login under which our comments appear.
    pub async fn login(&self) -> Result<&str> {
        #[derive(Deserialize)]
        struct Identity {
            slug: String,
        }
        let ask = async || Ok(format!("{}[bot]", self.client.get::<Identity>("/app").await?.slug));
        self.login.get_or_try_init(ask).await.map(String::as_str)
    }

    pub async fn installations(&self) -> Result<Vec<Installation>> {
        self.client.all("/app/installations?per_page=100".into(), |page| page).await
    }

    /// The client of the installation that covers a repository.
    pub async fn client_for(&self, name: &str) -> anyhow::Result<Arc<Client>> {
        for installation in self.installations().await?.iter().filter(|it| it.suspended_at.is_none()) {
            let client = self.installation(installation.id).await?;
            if client.repositories().await?.iter().any(|repository| repository.full_name.eq_ignore_ascii_case(name)) {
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
        let client = Arc::new(Client::new(self.client.crab.installation(id.into())?, self.client.timeout));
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
        self.all("/installation/repositories?per_page=100".into(), |page: Listing| page.repositories).await
    }

    /// Ends the manifest flow: trades its code for the new App's credentials.
    pub async fn convert_manifest(&self, code: &str) -> Result<Conversion> {
        self.post(&format!("/app-manifests/{}/conversions", encode(code)), &serde_json::Map::new()).await
    }
}
