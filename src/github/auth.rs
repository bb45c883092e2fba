//! Who a call is from, and the token that proves it. Times here are the system's, since GitHub checks them against its own.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::Method;
use jiff::{SignedDuration, Timestamp};
use ring::rand::SystemRandom;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::Mutex;

use super::client::{Error, Result};
use super::transport::{Call, Transport};
use crate::clock::minutes;

/// An installation's token lasts an hour, and is replaced this long before its end.
const RENEWAL_MARGIN: SignedDuration = minutes(5);

pub enum Credentials {
    None,
    Personal(SecretString),
    App(Arc<AppKey>),
    Installation(Box<InstallationTokens>),
}

impl Credentials {
    /// The token to send with `call`.
    pub async fn token(&self, call: &Call<'_>) -> Result<Option<SecretString>> {
        match self {
            Self::None => Ok(None),
            Self::Personal(token) => Ok(Some(token.clone())),
            Self::App(key) => key.jwt(call).map(Some),
            Self::Installation(tokens) => tokens.current(call).await.map(Some),
        }
    }
}

pub struct AppKey {
    app_id: u64,
    pair: RsaKeyPair,
}

impl AppKey {
    pub fn new(app_id: u64, private_key: &SecretString) -> anyhow::Result<Self> {
        const EXPECTED: &str = "not an RSA private key in PEM form";
        // An environment variable usually holds a key on one line.
        let pem =
            pem::parse(private_key.expose_secret().replace("\\n", "\n")).ok().context(EXPECTED)?;
        let pair = match pem.tag() {
            "RSA PRIVATE KEY" => RsaKeyPair::from_der(pem.contents()),
            "PRIVATE KEY" => RsaKeyPair::from_pkcs8(pem.contents()),
            _ => bail!(EXPECTED),
        };
        Ok(Self {
            app_id,
            pair: pair.map_err(|why| anyhow!("not an RSA key that can sign: {why}"))?,
        })
    }

    /// GitHub allows a JWT ten minutes. It starts a minute ago, in case our clock is ahead.
    fn jwt(&self, call: &Call<'_>) -> Result<SecretString> {
        let issued = Timestamp::now() - minutes(1);
        let expires = issued + minutes(10);
        let claims = serde_json::json!({ "iss": self.app_id, "iat": issued.as_second(), "exp": expires.as_second() });
        let parts = [r#"{"alg":"RS256","typ":"JWT"}"#, &claims.to_string()];
        let message = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".");
        let mut signature = vec![0; self.pair.public().modulus_len()];
        (self.pair.sign(
            &RSA_PKCS1_SHA256,
            &SystemRandom::new(),
            message.as_bytes(),
            &mut signature,
        ))
        .map_err(|_| call.unclear("the App's private key cannot sign"))?;
        Ok(format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)).into())
    }
}

/// Keeps one installation's token fresh.
pub struct InstallationTokens {
    installation: u64,
    key: Arc<AppKey>,
    transport: Transport,
    /// Locked while a token is fetched, so that calls which start together share one.
    kept: Mutex<Option<Token>>,
}

struct Token {
    secret: SecretString,
    expires_at: Option<Timestamp>,
}

impl Token {
    fn is_fresh(&self) -> bool {
        self.expires_at.is_none_or(|end| Timestamp::now() + RENEWAL_MARGIN < end)
    }
}

impl InstallationTokens {
    pub fn new(installation: u64, key: Arc<AppKey>, transport: Transport) -> Box<Self> {
        Box::new(Self { installation, key, transport, kept: Mutex::default() })
    }

    async fn current(&self, call: &Call<'_>) -> Result<SecretString> {
        let mut kept = self.kept.lock().await;
        if let Some(token) = kept.as_ref().filter(|token| token.is_fresh()) {
            return Ok(token.secret.clone());
        }
        let token = self.fetch().await.map_err(|error| match error {
            // If it is missing, the installation is gone, and with it all that it could see.
            Error::RateLimited { .. } | Error::Missing(..) => error,
            Error::Refused { status, message, .. } => {
                call.unclear(format!("no installation token: {status} {message}"))
            }
            Error::Unclear { cause, .. } => call.unclear(format!("no installation token: {cause}")),
        })?;
        Ok(kept.insert(token).secret.clone())
    }

    /// A token in place of one that GitHub has refused. Another call may have replaced it already.
    pub async fn replace(&self, refused: &SecretString, call: &Call<'_>) -> Result<SecretString> {
        self.kept
            .lock()
            .await
            .take_if(|token| token.secret.expose_secret() == refused.expose_secret());
        self.current(call).await
    }

    async fn fetch(&self) -> Result<Token> {
        #[derive(Deserialize)]
        struct Issued {
            token: String,
            expires_at: Option<Timestamp>,
        }
        let route = format!("/app/installations/{}/access_tokens", self.installation);
        let call = Call::write(Method::POST, &route, Some(&serde_json::Map::new()))?;
        let response = self.transport.send(&call, Some(&self.key.jwt(&call)?)).await?;
        let (_, bytes) = call.read(response).await?;
        let issued: Issued = call.parse(&bytes)?;
        Ok(Token { secret: issued.token.into(), expires_at: issued.expires_at })
    }
}
