//! The cookie that keeps a browser signed in as the operator.
//!
//! It holds its own end, signed with the operator's token. So every replica accepts it, and a new
//! token ends all sessions.

use axum::http::{HeaderMap, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use hmac::{Hmac, KeyInit, Mac};
use jiff::SignedDuration;
use secrecy::ExposeSecret;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::{Site, layout};
use crate::clock::days;

const COOKIE: &str = "alibi_operator";
const LIFETIME: SignedDuration = days(30);

/// Whether the request has a cookie of ours that has not ended.
pub fn is_signed_in(site: &Site, headers: &HeaderMap) -> bool {
    let is_valid = |value: &str| {
        let end: i64 = value.split_once('.')?.0.parse().ok()?;
        let is_ours = bool::from(value.as_bytes().ct_eq(signed(site, end)?.as_bytes()));
        Some(is_ours && site.sources.clock.now().as_second() < end)
    };
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(|line| line.split(';')).filter_map(|it| it.split_once('='));
    cookies.any(|(name, value)| name.trim() == COOKIE && is_valid(value) == Some(true))
}

/// Sends the browser there, signed in.
pub fn redirect_signed_in(site: &Site, headers: &HeaderMap, to: &str) -> Response {
    let end = site.sources.clock.now() + LIFETIME;
    let cookie = signed(site, end.as_second()).map(|value| set_cookie(&value, LIFETIME, headers));
    (layout::HEADERS, AppendHeaders(cookie), Redirect::to(to)).into_response()
}

pub fn redirect_signed_out(headers: &HeaderMap, to: &str) -> Response {
    ([set_cookie("", SignedDuration::ZERO, headers)], Redirect::to(to)).into_response()
}

/// Whether the browser reaches us through a proxy that speaks HTTPS.
pub fn is_https(headers: &HeaderMap) -> bool {
    headers.get("x-forwarded-proto").is_some_and(|schemes| schemes.as_bytes().starts_with(b"https"))
}

/// The cookie's value for a session that ends in that second. `None` if there is no token.
fn signed(site: &Site, end: i64) -> Option<String> {
    let token = site.operator_token.get()?.expose_secret();
    let mac = Hmac::<Sha256>::new_from_slice(token.as_bytes()).ok()?;
    let signature = mac.chain_update(format!("session until {end}")).finalize().into_bytes();
    Some(format!("{end}.{}", hex::encode(signature)))
}

fn set_cookie(
    value: &str,
    lifetime: SignedDuration,
    headers: &HeaderMap,
) -> (header::HeaderName, String) {
    let (seconds, secure) = (lifetime.as_secs(), if is_https(headers) { "; Secure" } else { "" });
    let attributes = format!("Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
    (header::SET_COOKIE, format!("{COOKIE}={value}; {attributes}"))
}
