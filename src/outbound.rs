//! What every HTTP client of ours has in common.

use std::sync::LazyLock;

use rustls::ClientConfig;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls_platform_verifier::BuilderVerifierExt;

const USER_AGENT: &str =
    concat!("alibi/", env!("CARGO_PKG_VERSION"), " (a GitHub App that triages CI failures)");

/// Shared, so that a process loads the system's certificates only once.
static TLS: LazyLock<Result<ClientConfig, rustls::Error>> = LazyLock::new(|| {
    let builder = ClientConfig::builder_with_provider(default_provider().into());
    Ok(builder
        .with_safe_default_protocol_versions()?
        .with_platform_verifier()?
        .with_no_client_auth())
});

/// A client that says who it is, honours `HTTPS_PROXY` and follows no redirect by itself.
pub fn client() -> reqwest::ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(USER_AGENT)
        .redirect(reqwest::redirect::Policy::none());
    match &*TLS {
        Ok(tls) => builder.tls_backend_preconfigured(tls.clone()),
        // `build` meets the same error, and reports it.
        Err(_) => builder,
    }
}
