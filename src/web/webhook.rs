//! `POST /webhook`: verify, filter, store, and only then answer 202. A body is not read if the
//! headers already rule it out.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{MethodRouter, post};
use tower_http::limit::RequestBodyLimitLayer;
use tower_http::timeout::{RequestBodyTimeoutLayer, TimeoutLayer};

use super::Site;
use super::uploads::Unread;
use crate::bot::events;
use crate::github::event::{self, Event};
use crate::limits;
use crate::text::{head, re};

/// GitHub gives up on a delivery after 10 seconds, and GitHub Enterprise Server after 30.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);
const LONGEST_DELIVERY: Duration = Duration::from_secs(30);

pub fn route() -> MethodRouter<Arc<Site>> {
    post(receive).layer((
        RequestBodyLimitLayer::new(limits::WEBHOOK_BYTES),
        TimeoutLayer::with_status_code(StatusCode::REQUEST_TIMEOUT, LONGEST_DELIVERY),
        RequestBodyTimeoutLayer::new(LONGEST_SILENCE),
    ))
}

type Answer = (StatusCode, String);

async fn receive(State(site): State<Arc<Site>>, headers: HeaderMap, body: Body) -> Answer {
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
    let Some(signature) =
        header("x-hub-signature-256").filter(|it| re!("^sha256=[[:xdigit:]]{64}$").is_match(it))
    else {
        return badly_signed(&site, delivery).await;
    };
    let body = match site.uploads.read(body).await {
        Ok(body) => body,
        Err(why) => return unread(why, delivery),
    };
    if !event::is_signed(&bot.webhook_secret, &body, signature.as_bytes()) {
        return badly_signed(&site, delivery).await;
    }
    site.signatures.note(&site.sources, true).await;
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
    // Free the body before waiting for the store, since `uploads` no longer counts it.
    drop(body);
    if let Err(error) = site.sources.store.enqueue(&[job]).await {
        let error = format!("{error:#}");
        tracing::error!(
            delivery,
            event = name,
            error,
            "refused a delivery that could not be stored"
        );
        return (StatusCode::SERVICE_UNAVAILABLE, "The delivery could not be stored.\n".into());
    }
    tracing::info!(delivery, event = name, "stored a delivery");
    bot.wake();
    (StatusCode::ACCEPTED, "Stored.\n".into())
}

async fn badly_signed(site: &Site, delivery: Option<&str>) -> Answer {
    // GitHub gives each delivery an id.
    if delivery.is_some() {
        site.signatures.note(&site.sources, false).await;
    }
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
