//! Reaching GitHub through `HTTPS_PROXY`.

use alibi_kit::*;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::BINARY;

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// Runs `alibi check` until it begins a TLS handshake. Returns the request that the proxy got
/// first, if it was used, and GitHub's address.
async fn first_contact(no_proxy: &str) -> (Option<String>, String) {
    const TLS_HANDSHAKE: u8 = 0x16;
    let mut world = World::on_system_clock().await;
    let pull = world.repo.pull(["bolt/README.md"]).open();
    let ((github, github_address), (proxy, proxy_address)) = (listen().await, listen().await);
    world.use_sqlite().set("--github-api-url", format!("https://{github_address}"));
    let mut check = (world.cli(BINARY).without_app().args(["check", &pull.url()]))
        .env("HTTPS_PROXY", format!("http://{proxy_address}"))
        .env("NO_PROXY", no_proxy)
        .spawn();
    let (stream, is_proxied) = tokio::select! {
        accepted = proxy.accept() => (accepted.unwrap().0, true),
        accepted = github.accept() => (accepted.unwrap().0, false),
        output = check.wait() => panic!("it made no connection: {output:?}"),
    };
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    if is_proxied {
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(stream.read_line(&mut head).await.unwrap(), 0, "it hung up after {head}");
        }
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
    }
    assert_eq!(stream.read_u8().await.unwrap(), TLS_HANDSHAKE);
    (head.lines().next().map(str::to_owned), github_address)
}

#[tokio::test]
async fn github_is_reached_through_the_proxy() {
    let (request, github) = first_contact("").await;
    assert_eq!(request, Some(format!("CONNECT {github} HTTP/1.1")));
}

#[tokio::test]
async fn a_host_in_no_proxy_is_reached_directly() {
    assert_eq!(first_contact("127.0.0.1").await.0, None);
}
