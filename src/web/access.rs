//! Who may see a private repository: only whoever presents the operator's token.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::ExposeSecret;
use subtle::ConstantTimeEq;

use super::{Site, cookie};
use crate::store::StoredRepo;

#[derive(Clone, Copy)]
pub struct Visitor {
    pub is_operator: bool,
}

impl Visitor {
    pub fn may_see(self, repo: &StoredRepo) -> bool {
        self.is_operator || repo.is_known_public()
    }
}

pub fn is_same_secret(a: &[u8], b: &[u8]) -> bool {
    a.ct_eq(b).into()
}

impl FromRequestParts<Arc<Site>> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Infallible> {
        let tokens = site.operator_token.get().zip(presented(parts));
        let has_token = tokens
            .is_some_and(|(ours, theirs)| is_same_secret(ours.expose_secret().as_bytes(), &theirs));
        Ok(Self { is_operator: has_token || cookie::is_signed_in(site, &parts.headers) })
    }
}

/// A bearer token, or the password of basic authentication.
fn presented(parts: &Parts) -> Option<Vec<u8>> {
    let (scheme, value) = parts.headers.get("authorization")?.to_str().ok()?.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(value.into()),
        "basic" => Some(
            BASE64_STANDARD.decode(value).ok()?.splitn(2, |&byte| byte == b':').nth(1)?.to_vec(),
        ),
        _ => None,
    }
}
