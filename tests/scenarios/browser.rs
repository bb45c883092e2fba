//! The pages in headless Chromium. Screenshots go to `target/screenshots`.

use std::path::{Path, PathBuf};

use alibi_kit::*;

const SCRIPT: &str = "<script>document.body.dataset.ran = 'yes'</script><img src=x>";
/// How a browser writes out a text node that holds it.
const AS_TEXT: &str = "&lt;script&gt;document.body.dataset.ran = 'yes'&lt;/script&gt;&lt;img src=x&gt;";
const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--window-size=1100,1300",
];

fn screenshots() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("screenshots");
    std::fs::create_dir_all(&folder).expect("a writable target folder");
    folder
}

/// Takes a page's picture, and returns its document as the browser built it.
async fn open(world: &World, path: &str, name: &str) -> String {
    let (profile, picture) =
        (tempfile::tempdir().expect("a temporary folder"), screenshots().join(format!("{name}.png")));
    let _ = std::fs::remove_file(&picture);
    // Chromium's sandbox refuses to run as root.
    let is_root = std::process::Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
    let browser = (world.cli("chromium").env("PATH", std::env::var_os("PATH").unwrap_or_default()))
        .env("HOME", profile.path())
        .args(FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")))
        .args([format!("--user-data-dir={}", profile.path().display()), format!("--screenshot={}", picture.display())])
        .args(["--dump-dom", &world.app().url(path)]);
    let document = browser.run().await.success();
    assert!(std::fs::read(&picture).expect("a screenshot").starts_with(b"\x89PNG"));
    document
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_script_tag_in_a_log_a_title_or_a_name_shows_as_text() {
    let mut world = World::new().await;
    let failure =
        Failure::test("MLIR :: IR/<b>markup.mlir").saying(&format!("input.mlir:3:1: error: unexpected {SCRIPT}"));
    let pulls = [12, 5, 2].map(|age| {
        world.time.ago(days(age), || {
            let pull = world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).title(&format!("{SCRIPT} {age}")).merged();
            world.builder("mlir-linux").reports(&pull, [failure.clone()]);
            pull
        })
    });
    pulls[0].revert();
    world.start().await;
    let example = world.example(148009);
    world.settle().await;
    example.expect(Verdict::Unrelated);

    let repository = "/repos/llvm/llvm-project";
    assert!(open(&world, "/", "home").await.contains(repository));
    assert!(open(&world, &format!("{repository}/pull/148009"), "example").await.contains("/issues/54321"));
    for (path, name) in
        [(repository.to_owned(), "repository"), (format!("{repository}/pull/{}", pulls[2].number), "pull")]
    {
        let document = open(&world, &path, name).await;
        assert!(document.contains(&format!("error: unexpected {AS_TEXT}")), "{document}");
        for markup in ["<script", "<img", "<b>", "data-ran"] {
            assert!(!document.contains(markup), "{markup} in {document}");
        }
    }
}
