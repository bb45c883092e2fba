//! The pages in headless Chromium. Screenshots go to `target/screenshots`.

mod chromium;

use alibi_kit::*;
use serde_json::{Value, json};

use self::chromium::Chromium;
use crate::broken_now::{Month, REPOSITORY, scored};
use crate::status::{BAD_KEY, NOT_ACCESSIBLE};
use crate::workload::{POST_COMMENT, failed};

const SCRIPT: &str = "<script>document.body.dataset.ran = 'yes'</script><img src=x>";
/// How a browser writes out a text node that holds it.
const AS_TEXT: &str =
    "&lt;script&gt;document.body.dataset.ran = 'yes'&lt;/script&gt;&lt;img src=x&gt;";
const INSTALL_URL: &str = "https://github.com/apps/alibi/installations/new";

/// Takes a page's pictures, and returns its document as the browser built it.
async fn open(world: &World, path: &str, name: &str) -> String {
    let mut browser = Chromium::start().await;
    browser.open(&world.app().url(path)).await;
    assert!(browser.photograph(name).await, "{path} is wider than the screen");
    browser.document().await
}

/// A server without credentials, and a browser on the link that it printed.
async fn begin_setup() -> (World, Chromium) {
    let mut world = World::new().await;
    world.repo.uninstall();
    world.use_sqlite().forget_credentials();
    world.start().await;
    let mut browser = Chromium::start().await;
    browser.open(&world.setup_link().unwrap()).await;
    (world, browser)
}

/// Presses the summary's button and plays GitHub's part. Returns the path of GitHub's page, and the
/// manifest.
async fn create_app(world: &World, browser: &mut Chromium) -> (String, Value) {
    let visit = browser.leave_by("Create the App on GitHub").await;
    let (_, manifest) = url::form_urlencoded::parse(visit.body.as_bytes())
        .find(|(name, _)| name == "manifest")
        .unwrap();
    let (_, state) = visit.url.query_pairs().find(|(name, _)| name == "state").unwrap();
    let back = world.github.register_app(&manifest, &state);
    let seen = (visit.url.path().to_owned(), serde_json::from_str(&manifest).unwrap());
    browser.redirect(visit, back.as_str()).await;
    seen
}

async fn install_and_expect_a_reply(world: &World, browser: &mut Chromium) {
    world.repo.install();
    world.settle().await;
    let pull = world.example(148009);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    browser.open(&world.app().url("/")).await;
    browser.expect("llvm/llvm-project").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_user_sets_up_with_the_defaults_and_installs_from_the_home_page() {
    let (world, mut browser) = begin_setup().await;
    assert!(browser.photograph("setup").await);
    browser.press("Continue").await;
    browser.expect("Your own account").await;
    assert!(browser.photograph("setup-user").await);

    let (page, manifest) = create_app(&world, &mut browser).await;
    assert_eq!(page, "/settings/apps/new");
    assert_eq!(manifest["hook_attributes"]["active"], false);
    assert_eq!(manifest["default_permissions"]["actions"], "read");
    let installing = browser.visit().await;
    assert_eq!(installing.url.as_str(), INSTALL_URL);

    // The user goes back without installing.
    browser.redirect(installing, &world.app().url("/")).await;
    browser.loaded().await;
    assert!(browser.photograph("home-empty").await);
    let installing = browser.leave_by("Install the App").await;
    assert_eq!(installing.url.as_str(), INSTALL_URL);
    browser.redirect(installing, &world.app().url("/")).await;
    browser.loaded().await;
    install_and_expect_a_reply(&world, &mut browser).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_organisation_keeps_its_choices_through_a_mistake_a_change_and_a_retry() {
    let (world, mut browser) = begin_setup().await;
    browser.fill("Organisation", "llvm").await;
    browser.fill("public address", "htps://ci.example").await;
    browser.press("Continue").await;
    browser.expect("“htps://”").await;
    assert!(browser.photograph("setup-mistake").await);
    browser.fill("public address", "https://ci.example/webhook").await;
    browser.press("Continue").await;
    browser.press("Change these choices").await;
    browser.tick("Allow re-runs").await;
    browser.press("Continue").await;
    browser.expect("The organisation llvm").await;
    assert!(browser.photograph("setup-organisation").await);

    world.github.faults.once("POST /conversions", Fault::Status(503));
    let (page, manifest) = create_app(&world, &mut browser).await;
    assert_eq!(page, "/organizations/llvm/settings/apps/new");
    assert_eq!(
        manifest["hook_attributes"],
        json!({ "url": "https://ci.example/webhook", "active": true })
    );
    assert_eq!(manifest["default_permissions"]["actions"], "write");
    browser.loaded().await;
    assert!(browser.photograph("setup-retry").await);
    let installing = browser.leave_by("Try again").await;
    assert_eq!(installing.url.as_str(), INSTALL_URL);
    browser.redirect(installing, &world.app().url("/")).await;
    browser.loaded().await;
    install_and_expect_a_reply(&world, &mut browser).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_operator_who_has_only_set_up_reads_each_fault_on_the_home_page() {
    let mut world = World::new().await;
    world.use_sqlite().watch_buildbot().forget_credentials().set("--poll-seconds", 60);
    world.start().await;
    let mut browser = Chromium::start().await;
    browser.open(&world.setup_link().unwrap()).await;
    browser.press("Continue").await;
    create_app(&world, &mut browser).await;
    let (installing, home) = (browser.visit().await, world.app().url("/"));
    browser.redirect(installing, &home).await;
    browser.loaded().await;
    let mut read = async |text, name| {
        world.pass(minutes(11)).await;
        browser.open(&home).await;
        browser.expect(text).await;
        assert!(browser.photograph(name).await, "{name} is wider than the screen");
    };
    read("No fault", "status").await;
    world.github.faults.always(POST_COMMENT, NOT_ACCESSIBLE);
    failed(&world.repo);
    read("GitHub refuses Alibi's replies", "status-replies").await;
    world.github.faults.always("GET /runs", NOT_ACCESSIBLE);
    read("Actions cannot be read", "status-actions").await;
    for _ in 0..3 {
        world.deliver(&Delivery::new("ping", "{}").signed_with("another secret")).await;
    }
    read("Webhooks arrive with a bad signature", "status-signatures").await;
    world.buildbot.faults.always("*", Fault::Status(502));
    read("Buildbot cannot be read", "status-buildbot").await;
    world.github.faults.always("*", BAD_KEY);
    read("GitHub refuses the App's private key", "status-key").await;

    browser.press("Sign out").await;
    browser.expect("Something keeps Alibi from working").await;
    assert!(browser.photograph("home-signed-out").await);
    browser.press("Sign in").await;
    assert!(browser.photograph("sign-in").await);
    let saved = std::fs::read(world.folder().join("alibi-credentials.json")).unwrap();
    let saved: Value = serde_json::from_slice(&saved).unwrap();
    browser.fill("token", saved["operator_token"].as_str().unwrap()).await;
    browser.press("Sign in").await;
    browser.expect("5 faults").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_script_tag_in_a_log_a_title_or_a_name_shows_as_text() {
    let mut world = World::new().await;
    let failure = Failure::test("MLIR :: IR/<b>markup.mlir")
        .saying(&format!("input.mlir:3:1: error: unexpected {SCRIPT}"));
    let pulls = [12, 5, 2].map(|age| {
        world.time.ago(days(age), || {
            let pull = world
                .repo
                .pull(["bolt/lib/Core/Relocation.cpp"])
                .title(&format!("{SCRIPT} {age}"))
                .merged();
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
    assert!(
        open(&world, &format!("{repository}/pull/148009"), "example")
            .await
            .contains("/issues/54321")
    );
    for (path, name) in [
        (repository.to_owned(), "repository"),
        (format!("{repository}/pull/{}", pulls[2].number), "pull"),
    ] {
        let document = open(&world, &path, name).await;
        assert!(document.contains(&format!("error: unexpected {AS_TEXT}")), "{document}");
        for markup in ["<script", "<img", "<b>", "data-ran"] {
            assert!(!document.contains(markup), "{markup} in {document}");
        }
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn whoever_is_on_duty_gets_from_the_repository_to_every_page_and_each_fits_a_phone() {
    let mut world = World::new().await;
    let month = Month::play(&mut world);
    world.start().await;
    scored(&world, REPOSITORY).await;
    scored(&world, &format!("{REPOSITORY}/builders/premerge%20Linux")).await;
    let mut browser = Chromium::start().await;
    browser.open(&world.app().url(REPOSITORY)).await;
    assert!(browser.photograph("broken-now").await);
    for (link, text, name) in [
        ("broken-one.mlir", "3 pull requests hit", "incident"),
        (&format!("#{}", month.victims[0].number), "Next:", "victim"),
        ("history", "False, of those settled", "builder"),
        ("llvm/llvm-project", "Broken now", "broken-now"),
        ("details", "How it turned out", "scorecard"),
        ("Builders", "20% of 10", "builders"),
        ("flaky-bot", "by week", "flaky-builder"),
        ("is flaky", "3 of 15 runs failed this way", "flake"),
        ("Incidents", "fixed outage", "incidents"),
    ] {
        browser.press(link).await;
        browser.expect(text).await;
        assert!(browser.photograph(name).await, "{name} is wider than the screen");
    }
    browser.fill("Find a test", "transfer").await;
    browser.press("Find").await;
    browser.expect("active flake").await;
    assert!(browser.photograph("search").await);
}
