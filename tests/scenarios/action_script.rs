//! The Action's own script, with a local binary and with a release on loopback.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use alibi_kit::*;
use axum::Router;
use axum::routing::get;
use sha2::{Digest, Sha256};

use crate::BINARY;
use crate::answer::{flaky_pull, last_event, on_runner, posted, shop};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const NAME: &str = "alibi-x86_64-unknown-linux-musl";

/// The step as `action.yml` runs it.
fn step(world: &World, event: &Delivery) -> Cli {
    let run =
        include_str!("../../action.yml").lines().find_map(|it| it.trim().strip_prefix("run: "));
    on_runner(world, "/bin/bash", event)
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GITHUB_ACTION_PATH", ROOT)
        .env("RUNNER_TEMP", world.folder())
        .env("RUNNER_OS", "Linux")
        .env("RUNNER_ARCH", "X64")
        .args(["-c", run.unwrap()])
}

/// In place of the binary, which is slow to pack, it holds a script that starts it.
fn archive(world: &World) -> Vec<u8> {
    let file = world.folder().join("alibi");
    std::fs::write(&file, format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n")).unwrap();
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o755)).unwrap();
    let mut tar = Command::new("tar");
    tar.current_dir(world.folder()).args(["-czf", "-", "alibi"]).output().unwrap().stdout
}

fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Serves this version's release of `example/alibi`, and returns the site's address.
async fn serve(archive: Vec<u8>, checksum: &str) -> String {
    let path = format!("/example/alibi/releases/download/v{}/{NAME}", env!("CARGO_PKG_VERSION"));
    let listed = format!("{checksum}  {NAME}.tar.gz\n");
    let site = Router::new()
        .route(&format!("{path}.tar.gz"), get(async move || archive))
        .route(&format!("{path}.sha256"), get(async move || listed));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, site).into_future());
    address
}

#[tokio::test]
async fn it_runs_a_local_binary() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    let event = last_event(&world);
    let error = step(&world, &event).env("INPUT_BINARY", "nothing").run().await.failure();
    assert!(error.contains("not an executable file"), "{error}");
    step(&world, &event).env("INPUT_BINARY", BINARY).run().await.success();
    assert_eq!(posted(&pull)[0].verdict(), Some(Verdict::Unrelated));
}

#[tokio::test]
async fn it_runs_the_release_of_its_own_version_only_if_the_checksum_fits() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    let (event, archive) = (last_event(&world), archive(&world));
    let (right, wrong) = (checksum(&archive), checksum(b"another archive"));
    let (good, bad) = (serve(archive.clone(), &right).await, serve(archive, &wrong).await);
    let from = |site: &str| {
        step(&world, &event)
            .env("GITHUB_SERVER_URL", site)
            .env("ACTION_REPOSITORY", "example/alibi")
    };
    for (refused, cause) in [
        (from(&bad), "expected checksum"),
        (from(&good).env("INPUT_SHA256", &wrong), "expected checksum"),
        (from(&good).env("INPUT_RELEASES_URL", format!("{good}/none")), "cannot download"),
        (from(&good).env("RUNNER_OS", "Windows"), "use a Linux runner"),
    ] {
        let error = refused.run().await.failure();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(world.github.calls.all().len(), 0);

    from(&good).run().await.success();
    assert_eq!(posted(&pull)[0].verdict(), Some(Verdict::Unrelated));
}
