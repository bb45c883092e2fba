//! The App's identity. Its key is made anew by each process.

use std::sync::LazyLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;

pub const APP_ID: u64 = 4242;
pub const APP_SLUG: &str = "alibi";
/// The login under which the App writes.
pub const BOT: &str = "alibi[bot]";
pub const WEBHOOK_SECRET: &str = "stand-in-webhook-secret";

/// What PKCS#8 puts in front of a 2048-bit PKCS#1 key.
const PKCS8_HEADER_BYTES: usize = 26;

struct Key {
    pem: String,
    public: DecodingKey,
}

static KEY: LazyLock<Key> = LazyLock::new(|| {
    let pair = KeyPair::generate(KeySize::Rsa2048).expect("a new RSA key");
    let pkcs8 = pair.as_der().expect("an exportable key");
    let text = wrapped_base64(&pkcs8.as_ref()[PKCS8_HEADER_BYTES..], 64);
    let kind = "RSA PRIVATE KEY";
    Key {
        pem: format!("-----BEGIN {kind}-----\n{text}-----END {kind}-----\n"),
        public: DecodingKey::from_rsa_der(pair.public_key().as_ref()),
    }
});

/// The App's private key as GitHub hands it out: PKCS#1 in PEM.
pub fn private_key() -> &'static str {
    &KEY.pem
}

pub(super) fn wrapped_base64(bytes: &[u8], columns: usize) -> String {
    bytes.chunks(columns / 4 * 3).map(|line| STANDARD.encode(line) + "\n").collect()
}

/// Checks an App's JWT against real time, which is what clients sign with.
pub(super) fn check_jwt(token: &str) -> Result<(), &'static str> {
    let mut validation = Validation::new(Algorithm::RS256);
    validation.leeway = 0;
    let decoded = jsonwebtoken::decode::<Value>(token, &KEY.public, &validation);
    let claims = decoded.map_err(|_| "A JSON web token could not be decoded")?.claims;
    let now = Timestamp::now().as_second();
    if claims["iss"].to_string().trim_matches('"').parse() != Ok(APP_ID) {
        Err("'Issuer' claim ('iss') names no App")
    } else if claims["iat"].as_i64().is_none_or(|issued| issued > now) {
        Err("'Issued at' claim ('iat') must be a time in the past")
    } else if claims["exp"].as_i64().is_none_or(|expiry| expiry > now + 600) {
        Err("'Expiration time' claim ('exp') is too far in the future")
    } else {
        Ok(())
    }
}
