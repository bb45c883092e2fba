//! The App's identity. Its key is made anew by each process.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jiff::Timestamp;
use ring::rand::SystemRandom;
use ring::signature::{
    RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, RsaKeyPair, UnparsedPublicKey,
};
use rsa::RsaPrivateKey;
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde_json::Value;

pub const APP_ID: u64 = 4242;
pub const APP_SLUG: &str = "alibi";
/// The login under which the App writes.
pub const BOT: &str = "alibi[bot]";
pub const WEBHOOK_SECRET: &str = "stand-in-webhook-secret";

struct Key {
    pem: String,
    pair: RsaKeyPair,
}

static KEY: LazyLock<Key> = LazyLock::new(|| {
    let key = RsaPrivateKey::new(&mut rsa::rand_core::OsRng, 2048).expect("a new RSA key");
    let der = key.to_pkcs1_der().expect("an exportable key");
    let (kind, text) = ("RSA PRIVATE KEY", wrapped_base64(der.as_bytes(), 64));
    Key {
        pem: format!("-----BEGIN {kind}-----\n{text}-----END {kind}-----\n"),
        pair: RsaKeyPair::from_der(der.as_bytes()).expect("a key that can sign"),
    }
});

/// The App's private key as GitHub hands it out: PKCS#1 in PEM.
pub fn private_key() -> &'static str {
    &KEY.pem
}

/// The other half of the key, which people paste by mistake.
pub fn public_key() -> String {
    let (kind, text) = ("RSA PUBLIC KEY", wrapped_base64(KEY.pair.public().as_ref(), 64));
    format!("-----BEGIN {kind}-----\n{text}-----END {kind}-----\n")
}

pub(super) fn wrapped_base64(bytes: &[u8], columns: usize) -> String {
    bytes.chunks(columns / 4 * 3).map(|line| STANDARD.encode(line) + "\n").collect()
}

/// A JWT with any claims, signed with the App's key.
pub fn signed_jwt(claims: &Value) -> String {
    let parts = [r#"{"alg":"RS256","typ":"JWT"}"#, &claims.to_string()];
    let message = parts.map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
    let mut signature = vec![0; KEY.pair.public().modulus_len()];
    KEY.pair
        .sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message.as_bytes(), &mut signature)
        .expect("a signature");
    format!("{message}.{}", URL_SAFE_NO_PAD.encode(signature))
}

/// The claims of a JWT that the App's key has signed.
fn verified_claims(token: &str) -> Option<Value> {
    let json = |part| serde_json::from_slice::<Value>(&URL_SAFE_NO_PAD.decode(part).ok()?).ok();
    let (message, signature) = token.rsplit_once('.')?;
    let (header, claims) = message.split_once('.')?;
    let key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, KEY.pair.public());
    key.verify(message.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).ok()?).ok()?;
    json(header).filter(|header| header["alg"] == "RS256").and(json(claims))
}

/// Checks an App's JWT against real time, which is what clients sign with.
pub(super) fn check_jwt(token: &str) -> Result<(), &'static str> {
    let claims = verified_claims(token).ok_or("A JSON web token could not be decoded")?;
    let now = Timestamp::now().as_second();
    if claims["iss"].to_string().trim_matches('"').parse() != Ok(APP_ID) {
        Err("'Issuer' claim ('iss') names no App")
    } else if claims["iat"].as_i64().is_none_or(|issued| issued > now) {
        Err("'Issued at' claim ('iat') must be a time in the past")
    } else if claims["exp"].as_i64().is_none_or(|expiry| expiry < now) {
        Err("'Expiration time' claim ('exp') must be a time in the future")
    } else if claims["exp"].as_i64().is_none_or(|expiry| expiry > now + 600) {
        Err("'Expiration time' claim ('exp') is too far in the future")
    } else {
        Ok(())
    }
}
