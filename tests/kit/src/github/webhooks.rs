//! The webhooks that GitHub has yet to deliver.

use std::collections::VecDeque;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;

use super::WEBHOOK_SECRET;
use crate::Shared;

/// One webhook. Change a field to spoil it.
#[derive(Clone, Debug)]
pub struct Delivery {
    pub guid: String,
    pub event: String,
    pub body: String,
    /// `X-Hub-Signature-256`.
    pub signature: Option<String>,
}

impl Delivery {
    /// Any body, correctly signed.
    pub fn new(event: &str, body: impl Into<String>) -> Self {
        let guid =
            format!("{:08x}-0000-4000-8000-{:012x}", fastrand::u32(..), fastrand::u64(..1 << 48));
        Self { guid, event: event.to_owned(), body: body.into(), signature: None }
            .signed_with(WEBHOOK_SECRET)
    }

    pub fn signed_with(self, secret: &str) -> Self {
        let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes any key");
        let digest = mac.chain_update(&self.body).finalize().into_bytes();
        Self { signature: Some(format!("sha256={}", hex::encode(digest))), ..self }
    }
}

/// Webhooks wait here until the harness delivers them. To hold, drop, duplicate or reorder some,
/// [`take`] them and [`put`] back what should arrive.
///
/// [`take`]: Webhooks::take
/// [`put`]: Webhooks::put
#[derive(Clone, Default)]
pub struct Webhooks(Shared<Queue>);

#[derive(Default)]
struct Queue {
    pending: VecDeque<Delivery>,
    off: bool,
    scrambler: Option<fastrand::Rng>,
}

impl Webhooks {
    pub fn take(&self) -> Vec<Delivery> {
        self.0.lock().pending.drain(..).collect()
    }

    pub fn put(&self, deliveries: impl IntoIterator<Item = Delivery>) {
        self.0.lock().pending.extend(deliveries);
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().pending.is_empty()
    }

    /// Acts send no webhooks from now on. Do this before making history in bulk.
    pub fn turn_off(&self) {
        self.0.lock().off = true;
    }

    pub fn turn_on(&self) {
        self.0.lock().off = false;
    }

    /// From now on each webhook is queued one to three times, each at a random place.
    pub fn scramble(&self, seed: u64) {
        self.0.lock().scrambler = Some(fastrand::Rng::with_seed(seed));
    }

    pub(super) fn send(&self, event: &str, payload: impl FnOnce() -> Value) {
        let Queue { pending, off: false, scrambler } = &mut *self.0.lock() else { return };
        let delivery = Delivery::new(event, payload().to_string());
        let Some(random) = scrambler else { return pending.push_back(delivery) };
        for _ in 0..random.usize(1..=3) {
            pending.insert(random.usize(..=pending.len()), delivery.clone());
        }
    }
}
