//! Accepts connections, and bounds what each can hold before a route sees its request.

use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::limits;

/// How long a connection may wait for the head of a request. Longer than the minute for which
/// proxies reuse idle ones.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
/// How long the rest of a refused body is thrown away.
const LINGER: Duration = Duration::from_secs(5);

/// Serves until `closing`, and then until the requests under way are answered.
pub async fn serve(mut listener: TcpListener, routes: Router, closing: CancellationToken) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            // This `accept` waits out errors, such as running out of file descriptors.
            (stream, _) = Listener::accept(&mut listener) => {
                connections.spawn(answer(stream, routes.clone(), closing.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = closing.cancelled() => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn answer(mut stream: TcpStream, routes: Router, closing: CancellationToken) {
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIMEOUT)
        .max_buf_size(limits::REQUEST_HEAD_BYTES)
        .serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(routes));
    let outcome = match closing.run_until_cancelled(&mut connection).await {
        Some(outcome) => outcome,
        None => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            (&mut connection).await
        }
    };
    drop(connection);
    match outcome {
        Ok(()) => linger(stream, &closing).await,
        Err(error) => tracing::debug!(%error, "a connection broke off"),
    }
}

/// Closing a socket with unread bytes resets it, and a sender that is still writing would never see
/// our refusal.
async fn linger(mut stream: TcpStream, closing: &CancellationToken) {
    let mut nowhere = tokio::io::sink();
    let discard = tokio::io::copy(&mut stream, &mut nowhere);
    closing.run_until_cancelled(tokio::time::timeout(LINGER, discard)).await;
}
