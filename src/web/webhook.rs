//! `POST /webhook`: verify, filter, store, and only then answer 202. What the headers rule out is never read.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use tokio::sync::{mpsc, oneshot};

use super::Site;
use super::uploads::Unread;
use crate::bot::events;
use crate::github::event::{self, Event};
use crate::limits;
use crate::store::{Job, Lane, Store};
use crate::text::{head, re};

const BATCH: usize = 256;

/// Stores the deliveries that arrive together in one commit.
pub struct Intake(mpsc::Sender<(Job, oneshot::Sender<()>)>);

impl Intake {
    pub fn start(store: Store) -> Self {
        let (sender, mut receiver) = mpsc::channel::<(Job, oneshot::Sender<()>)>(BATCH);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while receiver.recv_many(&mut batch, BATCH).await > 0 {
                let (jobs, receipts): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                match store.enqueue(&jobs).await {
                    // A sender that has hung up needs no receipt.
                    Ok(()) => {
                        receipts.into_iter().for_each(|receipt| receipt.send(()).unwrap_or(()))
                    }
                    Err(error) => {
                        tracing::error!(error = format!("{error:#}"), "cannot store deliveries")
                    }
                }
            }
        });
        Self(sender)
    }

    /// Whether the job is safely stored.
    async fn store(&self, job: Job) -> bool {
        let (receipt, stored) = oneshot::channel();
        self.0.send((job, receipt)).await.is_ok() && stored.await.is_ok()
    }
}

type Answer = (StatusCode, String);

pub async fn receive(State(site): State<Arc<Site>>, headers: HeaderMap, body: Body) -> Answer {
    let header = |name| {
        headers.get(name).and_then(|value| value.to_str().ok()).map(|value| head(value, 100))
    };
    let (name, delivery) =
        (header("x-github-event").unwrap_or_default(), header("x-github-delivery"));
    let Some(bot) = site.running().map(|running| &running.bot) else {
        return (
            StatusCode::UNAUTHORIZED,
            "Alibi has no webhook secret yet: see its output for the set-up link.\n".into(),
        );
    };
    if body.size_hint().lower() > limits::WEBHOOK_BYTES as u64 {
        return unread(Unread::TooLarge, delivery);
    }
    let Some(signature) =
        header("x-hub-signature-256").filter(|it| re!("^sha256=[[:xdigit:]]{64}$").is_match(it))
    else {
        return badly_signed(delivery);
    };
    let body = match site.uploads.read(body).await {
        Ok(body) => body,
        Err(why) => return unread(why, delivery),
    };
    if !event::is_signed(&bot.webhook_secret, &body, signature.as_bytes()) {
        return badly_signed(delivery);
    }
    let job =
        |event: Event| events::job(&event, delivery.map(str::to_owned), site.sources.clock.now());
    let job = match Event::parse(name, &body).and_then(|event| event.map_or(Ok(None), job)) {
        Ok(Some(job)) => job,
        Ok(None) => return (StatusCode::ACCEPTED, "Ignored.\n".into()),
        Err(error) => {
            tracing::warn!(delivery, event = name, %error, "refused a malformed delivery");
            return (StatusCode::BAD_REQUEST, format!("The payload is malformed: {error}\n"));
        }
    };
    // The store may keep us waiting, and this memory is no longer counted.
    drop(body);
    if !site.intake.store(job).await {
        tracing::error!(delivery, event = name, "refused a delivery that could not be stored");
        return (StatusCode::SERVICE_UNAVAILABLE, "The delivery could not be stored.\n".into());
    }
    tracing::info!(delivery, event = name, "stored a delivery");
    bot.wake(Lane::Events);
    (StatusCode::ACCEPTED, "Stored.\n".into())
}

fn badly_signed(delivery: Option<&str>) -> Answer {
    tracing::warn!(delivery, "refused a delivery with a bad signature");
    (StatusCode::UNAUTHORIZED, "The signature is missing or wrong.\n".into())
}

fn unread(why: Unread, delivery: Option<&str>) -> Answer {
    tracing::warn!(delivery, %why, "refused a delivery before its end");
    let status = match why {
        Unread::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Unread::TooSlow => StatusCode::REQUEST_TIMEOUT,
        Unread::Dropped => StatusCode::SERVICE_UNAVAILABLE,
        Unread::Broken => StatusCode::BAD_REQUEST,
    };
    (status, format!("{why}\n"))
}
