//! The operator's status, on the home page and from `alibi doctor`.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

const OPERATOR: [(&str, &str); 1] = [("authorization", "Bearer sesame")];
pub const NOT_ACCESSIBLE: Fault =
    Fault::Json(403, r#"{"message": "Resource not accessible by integration"}"#);
pub const BAD_KEY: Fault =
    Fault::Json(401, r#"{"message": "A JSON web token could not be decoded"}"#);
const INSTALLATIONS: &str = "GET /app/installations";
const DELIVERIES: &str = "GET /app/hook/deliveries";

async fn polling() -> World {
    let mut world = World::new().await;
    world.set("--operator-token", "sesame").set("--poll-seconds", 60);
    world
}

async fn status(world: &World) -> Page {
    world.app().get_with("/", &OPERATOR).await
}

async fn forge(world: &World, count: usize) {
    for _ in 0..count {
        let forged = Delivery::new("ping", "{}").signed_with("a guess");
        assert_eq!(world.deliver(&forged).await, Some(401));
    }
}

async fn ping(world: &World) {
    assert_eq!(world.deliver(&Delivery::new("ping", "{}")).await, Some(202));
}

#[tokio::test]
async fn a_healthy_server_says_what_it_does_and_how_far_it_has_read() {
    let mut world = polling().await;
    world.github.faults.always("GET /issues", Fault::Hang);
    world.add_replica().await;
    world.until("the first reading", || !world.github.calls.to("GET /issues").is_empty()).await;
    status(&world).await.says("Indexing issues").lacks("Back-fill: done");
    world.github.faults.clear();
    world.settle().await;
    status(&world).await.says("No fault").says("Replying").says("Back-fill: done, back to");
    world.app().get("/").await.lacks("Back-fill").lacks("Something keeps Alibi");
}

#[tokio::test]
async fn refused_replies_show_on_every_replica_until_one_is_accepted() {
    let mut world = polling().await;
    world.start().await;
    world.github.faults.always(POST_COMMENT, NOT_ACCESSIBLE);
    let refused = failed(&world.repo);
    world.settle().await;
    world.restart().await;
    let page = status(&world).await;
    page.says("GitHub refuses Alibi").says("pull_requests: write").says("Cannot reply");
    world.app().get("/").await.says("Something keeps Alibi").lacks("not accessible");

    world.github.faults.clear();
    let accepted = failed(&world.repo);
    world.settle().await;
    expect_one_reply(&accepted);
    refused.replies();
    status(&world).await.says("No fault").says("Replying");
}

#[tokio::test]
async fn actions_that_cannot_be_read_show_until_they_can() {
    for route in ["GET /runs", "GET /actions/jobs/*/logs"] {
        let mut world = polling().await;
        world.set("--mode", "shadow");
        world.github.faults.always(route, NOT_ACCESSIBLE);
        world.start().await;
        failed(&world.repo);
        world.pass(minutes(11)).await;
        status(&world).await.says("Actions cannot be read").says("actions: read");
        world.github.faults.clear();
        failed(&world.repo);
        world.pass(minutes(11)).await;
        status(&world).await.says("No fault");
    }
}

#[tokio::test]
async fn a_wrong_webhook_secret_shows_until_a_good_delivery_arrives() {
    let mut world = polling().await;
    world.start().await;
    forge(&world, 1).await;
    status(&world).await.says("bad signature").says("ALIBI_WEBHOOK_SECRET");
    ping(&world).await;
    status(&world).await.says("No fault");

    // The secret is changed on GitHub only.
    world.pass(minutes(11)).await;
    forge(&world, 3).await;
    status(&world).await.says("bad signature");
}

#[tokio::test]
async fn a_strangers_signatures_cost_no_write_each_and_alarm_nobody_among_good_ones() {
    let mut world = World::new().await;
    world.set("--operator-token", "sesame").start().await;
    forge(&world, 1).await;
    let after_one = world.database.dump().await;
    world.time.clock().advance(seconds(5));
    forge(&world, 20).await;
    assert_eq!(world.database.dump().await, after_one);
    for _ in 0..4 {
        ping(&world).await;
        world.time.clock().advance(minutes(5));
        forge(&world, 20).await;
        status(&world).await.says("No fault");
    }
}

#[tokio::test]
async fn a_buildbot_that_is_down_shows_until_it_is_back() {
    let mut world = polling().await;
    world.buildbot.faults.always("*", Fault::Status(502));
    world.watch_buildbot().start().await;
    status(&world).await.says("Buildbot cannot be read").says("502").says("1 fault");
    world.buildbot.faults.clear();
    world.pass(minutes(11)).await;
    status(&world).await.says("No fault");
}

#[tokio::test]
async fn a_revoked_key_is_named_and_nobody_is_asked_to_install_the_app() {
    let mut world = polling().await;
    world.github.faults.always("*", BAD_KEY);
    world.start().await;
    let page = status(&world).await;
    page.says("private key").says("ALIBI_PRIVATE_KEY_FILE").says("1 fault").lacks("Install the");
    world.app().get("/").await.says("Something keeps Alibi").lacks("Install the");
    world.github.faults.clear();
    world.restart().await;
    status(&world).await.says("No fault");
}

#[tokio::test]
async fn without_polling_a_revoked_key_shows_when_the_last_token_ends() {
    let mut world = World::new().await;
    world.set("--operator-token", "sesame").start().await;
    for route in [INSTALLATIONS, "POST /access_tokens"] {
        world.github.faults.always(route, BAD_KEY);
    }
    world.github.expire_tokens();
    failed(&world.repo);
    world.settle().await;
    status(&world).await.says("private key").says("Cannot reply").says("1 fault");
}

#[tokio::test]
async fn a_missing_permission_or_event_is_named_with_what_is_missed() {
    let mut world = polling().await;
    let granted = r#""events":["issues"],"permissions":{"issues":"read"},"before":{"#;
    world.github.faults.always(INSTALLATIONS, Fault::Replace(r#""permissions":{"#, granted));
    world.start().await;
    let page = status(&world).await;
    page.says("lacks the permission issues: write").says("cannot file issues");
    page.says("lacks the permission actions: read").says("not subscribed to issue_comment");
    page.says("checks: read").says("statuses: read").says("other CI systems").says("3 warnings");
    world.github.faults.clear();
    world.pass(minutes(11)).await;
    status(&world).await.says("No fault").lacks("warning<");
}

#[tokio::test]
async fn a_name_in_the_settings_that_matches_no_workflow_is_a_fault() {
    let mut world = polling().await;
    world.repo.set_settings("workflows: [Tests, Lnit]");
    for workflow in ["Tests", "Lint"] {
        world.repo.run_on_main(workflow, [Job::passed("all")]);
    }
    world.start().await;
    let page = status(&world).await;
    page.says("1 fault").says("does not exist").says("<pre>Lnit</pre>").lacks("<pre>Tests");
}

#[tokio::test]
async fn a_repository_of_a_replaced_app_shows_as_not_installed() {
    let mut world = polling().await;
    world.start().await;
    world.stop().await;
    world.database.query("UPDATE installations SET app = 1").await;
    world.repo.uninstall();
    world.start().await;
    status(&world).await.says("Not installed").says("Install the App").lacks("Replying");
    world.app().get("/").await.says("not installed");
    world.pass(minutes(61)).await;
    status(&world).await.says("A public repository counts as private");
}

#[tokio::test]
async fn a_repository_that_github_stops_listing_shows_as_hidden_until_it_is_back() {
    let mut world = polling().await;
    world.start().await;
    world.github.faults.always(INSTALLATIONS, Fault::EmptyList);
    world.pass(minutes(2)).await;
    status(&world).await.says("no longer lists a repository").says(">Hidden<");
    world.github.faults.clear();
    world.pass(minutes(2)).await;
    status(&world).await.says("Replying").lacks("no longer lists");
}

#[tokio::test]
async fn a_suspended_installation_shows_until_the_suspension_is_lifted() {
    for has_webhooks in [true, false] {
        let mut world = polling().await;
        world.start().await;
        if !has_webhooks {
            world.github.webhooks.turn_off();
        }
        world.repo.set_suspended(true);
        world.pass(minutes(11)).await;
        let page = status(&world).await;
        page.says(">Suspended<").says("lift the suspension").says("1 fault").lacks("Replying");
        world.repo.set_suspended(false);
        world.pass(minutes(11)).await;
        status(&world).await.says("No fault").says("Replying");
    }
}

#[tokio::test]
async fn a_spent_rate_limit_is_a_warning_until_it_resets() {
    let mut world = polling().await;
    world.start().await;
    world.github.faults.once("GET /issues/comments", Fault::PrimaryLimit(minutes(30)));
    world.pass(minutes(11)).await;
    let page = status(&world).await;
    page.says("rate limit is reached").says("Paused until").says("No fault").says("1 warning");
    world.pass(minutes(31)).await;
    status(&world).await.says("Replying").lacks("warning<");
}

#[tokio::test]
async fn jobs_that_no_worker_takes_up_show_until_a_restart() {
    let mut world = polling().await;
    world.start().await;
    world.kill_workers();
    world.time.clock().advance(minutes(30));
    status(&world).await.says("No server is working on this database").says("1 fault");
    world.restart().await;
    status(&world).await.says("No fault");
}

#[tokio::test]
async fn doctor_passes_a_healthy_server_and_names_each_fault_of_a_sick_one() {
    let mut world = World::on_system_clock().await;
    world.watch_buildbot().start().await;
    let doctor = || world.cli(BINARY).args(["doctor"]).run();
    let report = doctor().await.success();
    for line in ["llvm/llvm-project: Replying", "Back-fill: done", "No fault found."] {
        assert!(report.contains(line), "{report}");
    }

    world.github.faults.always(POST_COMMENT, NOT_ACCESSIBLE);
    failed(&world.repo);
    world.settle().await;
    world.buildbot.faults.always("*", Fault::Status(502));
    let unreachable = r#"[{"status": "failed to connect to host", "status_code": 0}]"#;
    world.github.faults.always(DELIVERIES, Fault::Json(200, unreachable));
    let sick = doctor().await;
    assert_eq!(sick.status.code(), Some(1));
    for line in [
        "FAULT: GitHub refuses Alibi's replies",
        "`pull_requests: write`",
        "FAULT: Buildbot cannot be read",
        "FAULT: GitHub cannot deliver webhooks",
        "failed to connect to host",
    ] {
        assert!(sick.stdout.contains(line), "expected {line} in {}", sick.stdout);
    }
    assert!(!world.database.tables_with("502").await.contains(&"faults".into()));
}

#[tokio::test]
async fn doctor_needs_no_running_server_and_creates_nothing() {
    let mut world = World::on_system_clock().await;
    world.use_sqlite();
    let doctor = || world.cli(BINARY).args(["doctor"]);
    let refused = r#"[{"status": "Invalid HTTP Response: 401", "status_code": 401}]"#;
    world.github.faults.once(DELIVERIES, Fault::Json(200, refused));
    let unsigned = doctor().run().await;
    world.github.faults.always("*", BAD_KEY);
    for (output, fault) in [
        (unsigned, "bad signature"),
        (doctor().run().await, "refuses the App's private key"),
        (doctor().run().await, "The database does not exist"),
        (doctor().without_app().run().await, "Alibi has no GitHub App"),
        (doctor().without("ALIBI_WEBHOOK_SECRET").run().await, "ALIBI_WEBHOOK_SECRET must be"),
    ] {
        assert!(output.status.code() == Some(1) && output.stdout.contains(fault), "{output:?}");
    }
    assert!(!world.folder().join("alibi.db").exists());
}

#[tokio::test]
async fn incidents_and_score_warn_of_a_partial_or_stale_database() {
    let world = World::on_system_clock().await;
    world.time.ago(days(5), || failed(&world.repo));
    let run = |command: &str| world.cli(BINARY).args([command, &world.repo.name()]).run();
    let expect_warning = async |warning: Option<&str>| {
        for command in ["incidents", "score"] {
            let output = run(command).await;
            let is_expected =
                warning.map_or(output.stderr.is_empty(), |text| output.stderr.contains(text));
            assert!(output.status.success() && is_expected, "{output:?}");
        }
    };
    world.github.faults.always("GET /issues/comments", Fault::Status(400));
    run("backfill").await.failure();
    expect_warning(Some("is only partly read")).await;

    world.github.faults.clear();
    let piped = run("backfill").await;
    assert!(piped.stderr.contains("Reading jobs: "), "{piped:?}");
    expect_warning(None).await;

    let earlier = days(3).as_millis();
    world.database.query(&format!("UPDATE cursors SET at = at - {earlier}")).await;
    expect_warning(Some("was last read 3 days ago")).await;
}

#[cfg(unix)]
#[tokio::test]
async fn incidents_and_score_work_on_a_read_only_file_in_a_read_only_folder() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    let mut world = World::on_system_clock().await;
    world.use_sqlite();
    world.time.ago(days(2), || failed(&world.repo));
    world.cli(BINARY).args(["backfill", &world.repo.name()]).run().await.success();
    let set_mode = |path: &_, mode| set_permissions(path, Permissions::from_mode(mode)).unwrap();
    let binary = world.folder().join("alibi");
    std::fs::copy(BINARY, &binary).unwrap();
    for file_mode in [0o444, 0o666] {
        set_mode(world.folder().join("alibi.db").as_path(), file_mode);
        set_mode(world.folder(), 0o555);
        let run =
            |command: &str| world.cli(&binary).unprivileged().args([command, &world.repo.name()]);
        let (incidents, score) = (run("incidents").run().await, run("score").run().await);
        set_mode(world.folder(), 0o755);
        assert!(incidents.success().contains("active incident"));
        assert!(score.success().contains("1 alarm on 1 pull request"));
    }
}
