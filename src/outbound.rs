//! What every HTTP client of ours has in common.

const USER_AGENT: &str =
    concat!("alibi/", env!("CARGO_PKG_VERSION"), " (a GitHub App that triages CI failures)");

/// A client that says who it is and follows no redirect by itself.
pub fn client() -> reqwest::ClientBuilder {
    #[expect(deprecated, reason = "the other provider, aws-lc, adds minutes to the first build")]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if an earlier call has installed it.
    let _ = provider.install_default();
    reqwest::Client::builder().user_agent(USER_AGENT).redirect(reqwest::redirect::Policy::none())
}
