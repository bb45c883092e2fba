//! The App's HTTP side, as GitHub and a browser meet it.

use std::net::SocketAddr;

use reqwest::header::HeaderMap;
use reqwest::{Client, ClientBuilder, RequestBuilder, redirect};

use super::PATIENCE;
use crate::Delivery;

/// A client for loopback: it knows no proxy and trusts no certificate.
pub fn http_client() -> ClientBuilder {
    Client::builder().tls_certs_only([]).no_proxy().user_agent("alibi-kit").timeout(PATIENCE)
}

/// One running server.
#[derive(Clone)]
pub struct Endpoint {
    pub address: SocketAddr,
    client: Client,
}

/// An answer of the App. Redirects are not followed.
#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub body: String,
    headers: HeaderMap,
}

impl Endpoint {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            client: http_client()
                .redirect(redirect::Policy::none())
                .build()
                .expect("an HTTP client"),
        }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub async fn get(&self, path: &str) -> Page {
        self.get_with(path, &[]).await
    }

    pub async fn get_with(&self, path: &str, headers: &[(&str, &str)]) -> Page {
        let request = self.client.get(self.url(path));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        Page::of(request)
            .await
            .unwrap_or_else(|error| panic!("GET {path} got no answer: {error:?}"))
    }

    /// Submits a form, whose fields are encoded already.
    pub async fn post(&self, path: &str, fields: &str) -> Page {
        let request = self.client.post(self.url(path)).body(fields.to_owned());
        Page::of(request.header("content-type", "application/x-www-form-urlencoded"))
            .await
            .unwrap_or_else(|error| panic!("POST {path} got no answer: {error:?}"))
    }

    /// Posts a webhook. Returns the status, or nothing if the server did not answer.
    pub async fn deliver(&self, delivery: &Delivery) -> Option<u16> {
        let mut request = (self.client.post(self.url("/webhook")).body(delivery.body.clone()))
            .header("content-type", "application/json")
            .header("user-agent", "GitHub-Hookshot/stand-in")
            .header("x-github-event", &delivery.event)
            .header("x-github-delivery", &delivery.guid);
        if let Some(signature) = &delivery.signature {
            request = request.header("x-hub-signature-256", signature);
        }
        Some(request.send().await.ok()?.status().as_u16())
    }
}

impl Page {
    async fn of(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        Ok(Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().await?,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The cookie that it sets, as a browser would send it back.
    #[track_caller]
    pub fn cookie(&self) -> &str {
        self.header("set-cookie").and_then(|line| line.split(';').next()).expect("a cookie")
    }

    /// Checks that it is a success and contains `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.status == 200 && self.body.contains(text),
            "expected {text:?} in {} {}",
            self.status,
            self.body
        );
        self
    }

    /// Checks that it does not contain `text`.
    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.body.contains(text), "did not expect {text:?} in {}", self.body);
        self
    }
}
