//! Creating the App through GitHub's manifest flow.

use alibi_kit::*;
use serde_json::{Value, json};
use url::{Position, Url};

use crate::BINARY;

const CREDENTIALS: &str = "alibi-credentials.json";
/// What a browser sends when nothing is filled in.
const DEFAULTS: &str = "&org=&url=";

async fn without_credentials() -> World {
    let mut world = World::new().await;
    world.use_sqlite().forget_credentials().start().await;
    world
}

fn path_of(url: &str) -> String {
    Url::parse(url).unwrap()[Position::BeforePath..].to_owned()
}

/// The page behind the printed link, with `choices` added to its query.
async fn setup_page(world: &World, choices: &str) -> Page {
    world.app().get(&(path_of(&world.setup_link().unwrap()) + choices)).await
}

/// The form that a browser would post to GitHub.
struct Form {
    action: Url,
    manifest: String,
}

impl Form {
    fn on(page: &Page) -> Self {
        let attribute = |opening: &str| {
            let (_, rest) = page.says(opening).body.split_once(opening).unwrap();
            rest.split('"').next().unwrap().replace("&quot;", "\"").replace("&amp;", "&")
        };
        let action = attribute(r#"method="post" action=""#).parse().unwrap();
        Self { action, manifest: attribute(r#"name="manifest" value=""#) }
    }

    /// The form on the summary of `choices`.
    async fn open(world: &World, choices: &str) -> Self {
        Self::on(&setup_page(world, if choices.is_empty() { DEFAULTS } else { choices }).await)
    }

    fn manifest(&self) -> Value {
        serde_json::from_str(&self.manifest).unwrap()
    }

    fn state(&self) -> String {
        self.action.query_pairs().find(|(name, _)| name == "state").unwrap().1.into_owned()
    }

    /// The path to which GitHub sends the browser back.
    fn submit(&self, world: &World) -> String {
        path_of(world.github.register_app(&self.manifest, &self.state()).as_str())
    }
}

#[tokio::test]
async fn the_new_app_works_at_once_and_after_a_restart() {
    let mut world = without_credentials().await;
    let done = world.app().get(&Form::open(&world, "").await.submit(&world)).await;
    assert_eq!(done.header("location"), Some("https://github.com/apps/alibi/installations/new"));

    let pull = world.example(148009);
    world.settle().await;
    pull.expect(Verdict::Unrelated);

    world.restart().await;
    assert_eq!(world.setup_link(), None);
    let pull = world.example(142902);
    world.settle().await;
    pull.expect(Verdict::Unclear);
}

#[cfg(unix)]
#[tokio::test]
async fn the_credentials_lie_beside_the_database_and_only_their_owner_can_read_them() {
    use std::os::unix::fs::PermissionsExt;

    let world = without_credentials().await;
    world.app().get(&Form::open(&world, "").await.submit(&world)).await;
    let file = world.folder().join(CREDENTIALS);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(std::fs::read_to_string(file).unwrap().contains(WEBHOOK_SECRET));
    assert_eq!(world.database.tables_with(WEBHOOK_SECRET).await, [""; 0]);
}

#[tokio::test]
async fn setup_closes_once_the_app_exists() {
    let world = without_credentials().await;
    let (link, form) = (path_of(&world.setup_link().unwrap()), Form::open(&world, "").await);
    let (first, second) = (form.submit(&world), form.submit(&world));
    world.app().get(&first).await;
    assert!(world.app().get(&second).await.body.contains("is unused: delete it"));
    world.time.clock().advance(minutes(10));
    for path in [link, first, second] {
        let page = world.app().get(&path).await;
        assert_eq!((page.status, page.header("set-cookie")), (404, None), "{path}");
    }
    assert_eq!(world.github.calls.to("POST /conversions").len(), 1);
}

#[tokio::test]
async fn a_server_with_credentials_has_no_setup() {
    let world = World::started().await;
    assert_eq!(world.setup_link(), None);
    assert_eq!(world.app().get("/setup?token=").await.status, 404);
}

#[tokio::test]
async fn setup_needs_the_printed_token_and_the_forms_state() {
    let world = without_credentials().await;
    let form = Form::open(&world, "").await;
    let returning = |state| path_of(world.github.register_app(&form.manifest, state).as_str());
    for path in [
        "/setup".into(),
        "/setup?token=".into(),
        "/setup?token=wrong".into(),
        returning(""),
        returning("wrong"),
    ] {
        assert_eq!(world.app().get(&path).await.lacks(&form.state()).status, 403, "{path}");
    }
    assert_eq!(world.github.calls.all().len(), 0);
    assert!(!world.folder().join(CREDENTIALS).exists());
}

#[tokio::test]
async fn no_webhook_is_taken_before_there_is_a_secret() {
    let world = without_credentials().await;
    assert_eq!(world.deliver(&Delivery::new("ping", "{}").signed_with("")).await, Some(401));
}

#[tokio::test]
async fn a_failed_conversion_can_be_tried_again() {
    let world = without_credentials().await;
    let back = Form::open(&world, "").await.submit(&world);
    world.github.faults.once("POST /conversions", Fault::Status(503));
    let failed = world.app().get(&back).await;
    assert!(failed.status == 502 && failed.body.contains("Try again"), "{failed:?}");
    assert!(!world.folder().join(CREDENTIALS).exists());
    let app = world.app();
    let (one_click, another) = tokio::join!(app.get(&back), app.get(&back));
    for page in [one_click, another, app.get(&back).await] {
        assert_eq!(page.status, 303);
        app.get_with("/", &[("cookie", page.cookie())]).await.says("Sign out");
    }
}

#[tokio::test]
async fn setup_makes_the_operators_token_and_signs_the_browser_in() {
    let mut world = without_credentials().await;
    let done = world.app().get(&Form::open(&world, "").await.submit(&world)).await;
    let saved = std::fs::read_to_string(world.folder().join(CREDENTIALS)).unwrap();
    let saved: Value = serde_json::from_str(&saved).unwrap();
    let bearer = format!("Bearer {}", saved["operator_token"].as_str().unwrap());
    for _before_and_after_a_restart in 0..2 {
        world.settle().await;
        for header in [("cookie", done.cookie()), ("authorization", &bearer)] {
            world.app().get_with("/", &[header]).await.says("No fault");
        }
        world.app().get("/").await.lacks("No fault");
        world.restart().await;
    }
}

#[tokio::test]
async fn after_a_restart_the_return_from_github_says_that_an_app_exists_there() {
    let mut world = without_credentials().await;
    let back = Form::open(&world, "").await.submit(&world);
    world.restart().await;
    let page = world.app().get(&back).await;
    assert!(page.status == 403 && page.body.contains("it now exists on GitHub"), "{page:?}");
}

#[tokio::test]
async fn credentials_that_could_not_be_saved_are_kept_for_a_retry() {
    let world = without_credentials().await;
    let (back, file) =
        (Form::open(&world, "").await.submit(&world), world.folder().join(CREDENTIALS));
    std::fs::create_dir(&file).unwrap();
    let failed = world.app().get(&back).await;
    assert!(
        failed.status == 500
            && failed.body.contains(CREDENTIALS)
            && failed.body.contains("Try again")
    );
    std::fs::remove_dir(&file).unwrap();
    assert_eq!(world.app().get(&back).await.status, 303);
    assert_eq!(world.github.calls.to("POST /conversions").len(), 1);
}

#[tokio::test]
async fn no_page_has_both_a_choice_to_make_and_the_button_that_creates_the_app() {
    let world = without_credentials().await;
    setup_page(&world, "")
        .await
        .says(r#"name="org""#)
        .says("owner of the repository")
        .lacks("manifest");
    setup_page(&world, "&org=llvm&edit=true").await.says(r#"value="llvm""#).lacks("manifest");
    let summary = setup_page(&world, "&org=llvm").await;
    summary.says("manifest").lacks(r#"type="text""#).lacks(r#"type="checkbox""#);
    assert_eq!(summary.body.matches("<button").count(), 1);
}

#[tokio::test]
async fn every_mistake_is_named_and_what_was_typed_stays_as_text() {
    let world = without_credentials().await;
    for (org, cause) in [
        ("llvm/llvm-project", "“llvm”"),
        ("https://github.com/llvm", "“llvm”"),
        ("https://github.com/organizations/llvm/settings/apps", "“llvm”"),
        ("a b", "not the login"),
    ] {
        let page = setup_page(&world, &format!("&org={org}&url=<b>://ci.example&rerun=true")).await;
        assert_eq!(page.lacks("manifest").lacks("<b>").status, 400);
        for text in [cause, &format!(r#"value="{org}""#), "“&lt;b&gt;://”", "checked"] {
            assert!(page.body.contains(text), "expected {text} in {}", page.body);
        }
    }
}

#[tokio::test]
async fn a_choice_belongs_to_the_tab_that_made_it() {
    for follows in [true, false] {
        let mut world = World::new().await;
        // The Buildbot that the server is given takes precedence, so the real one is never asked.
        world.use_sqlite().watch_buildbot().forget_credentials().start().await;
        let chosen = Form::open(&world, &format!("&buildbot={follows}")).await;
        Form::open(&world, &format!("&buildbot={}", !follows)).await;
        assert_eq!(world.app().get(&chosen.submit(&world)).await.status, 303);
        let saved = std::fs::read_to_string(world.folder().join(CREDENTIALS)).unwrap();
        assert_eq!(saved.contains("lab.llvm.org"), follows);
    }
}

#[tokio::test]
async fn the_home_page_links_to_installing_until_there_is_a_repository() {
    let mut world = World::new().await;
    world.repo.uninstall();
    world.start().await;
    world.github.faults.once("GET /app", Fault::Status(500));
    world.app().get("/").await.says("Install the App");
    world.app().get("/").await.says(r#"href="https://github.com/apps/alibi/installations/new""#);
    world.repo.install();
    world.settle().await;
    world.app().get("/").await.says("llvm/llvm-project").lacks("Install the App");
}

#[tokio::test]
async fn the_manifest_asks_for_no_more_than_was_chosen() {
    let world = without_credentials().await;
    let mut permissions = json!({
        "metadata": "read", "contents": "read", "actions": "read", "issues": "write", "pull_requests": "write",
        "checks": "read", "statuses": "read",
    });
    let plain = Form::open(&world, "").await;
    assert_eq!(plain.action.path(), "/settings/apps/new");
    assert_eq!(plain.manifest()["default_permissions"], permissions);
    assert!(
        plain.manifest()["default_events"].as_array().unwrap().contains(&json!("workflow_run"))
    );
    assert_eq!(
        plain.manifest()["hook_attributes"]["active"],
        false,
        "GitHub cannot reach loopback"
    );

    let chosen = Form::open(&world, "&org=llvm&rerun=true&url=https://ci.example/").await;
    permissions["actions"] = json!("write");
    assert_eq!(chosen.action.path(), "/organizations/llvm/settings/apps/new");
    assert_eq!(chosen.manifest()["default_permissions"], permissions);
    assert_eq!(
        chosen.manifest()["hook_attributes"],
        json!({ "url": "https://ci.example/webhook", "active": true })
    );
}

#[tokio::test]
async fn the_binary_prints_a_link_that_works_and_logs_no_secret() {
    let mut world = World::on_system_clock().await;
    let server = world.use_sqlite().forget_credentials().cli(BINARY).serve().await;
    let printed = || server.stdout() + &server.stderr();
    let link = || {
        let text = printed();
        Some(text[text.find("/setup?token=")?..].split(['"', ' ', '\n']).next()?.to_owned())
    };
    world.until("the set-up link", || link().is_some()).await;
    let form = Form::on(&server.get(&(link().unwrap() + DEFAULTS)).await);
    assert_eq!(server.get(&form.submit(&world)).await.status, 303);
    assert!(
        !printed().contains(WEBHOOK_SECRET) && !printed().contains("PRIVATE KEY"),
        "{}",
        printed()
    );
}
