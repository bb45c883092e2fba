//! What an operator relies on: logs, metrics, the health check, parked jobs and back-ups.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

const OPERATOR_TOKEN: &str = "the-operators-token";

/// A metric of the world's repository.
pub async fn metric(world: &World, name: &str, labels: &str) -> f64 {
    let page = world.app().get("/metrics").await;
    let series = format!("alibi_{name}{{repository=\"{}\"{labels}}} ", world.repo.name());
    let value = page.body.lines().find_map(|line| line.strip_prefix(&series));
    value.unwrap_or_else(|| panic!("no {series}in {}", page.body)).parse().unwrap()
}

#[tokio::test]
async fn the_log_is_json_and_leads_from_a_delivery_to_its_reply_with_no_secret() {
    let mut world = World::on_system_clock().await;
    let cli =
        world.set("--operator-token", OPERATOR_TOKEN).cli(BINARY).without("ALIBI_PRIVATE_KEY_FILE");
    let server =
        cli.env("ALIBI_PRIVATE_KEY", private_key()).env("ALIBI_LOG", "debug").serve().await;
    world.github.faults.once("GET /files", Fault::Status(500));
    let pull = failed(&world.repo);
    let report = world.github.webhooks.take().pop().unwrap();
    let forged = Delivery::new("ping", "{}").signed_with("a guess");
    assert_eq!(
        (server.deliver(&forged).await, server.deliver(&report).await),
        (Some(401), Some(202))
    );
    server
        .get_with("/metrics", &[("authorization", &format!("Bearer {OPERATOR_TOKEN}"))])
        .await
        .says("alibi_");
    world.until_done().await;
    expect_one_reply(&pull);

    let (log, text) = (server.log(), server.stderr() + &server.stdout());
    let line = |message: &str| log.iter().find(|line| line["message"] == message).expect(message);
    assert_eq!(line("refused a delivery with a bad signature")["delivery"], forged.guid);
    assert_eq!(line("stored a delivery")["delivery"], report.guid);
    for message in ["a job failed", "posted a comment"] {
        assert_eq!(line(message)["span"]["delivery"], report.guid);
        assert_eq!(line(message)["span"]["job"], format!("pull {} {}", world.repo.id, pull.number));
    }
    assert!(text.split_inclusive('\n').all(|line| line.starts_with("{\"timestamp\":")));
    let key = private_key();
    for secret in
        [WEBHOOK_SECRET, OPERATOR_TOKEN, key.lines().nth(3).unwrap(), "ghs_", "eyJ", "sig="]
    {
        assert_eq!(text.lines().find(|line| line.contains(secret)), None);
    }
}

#[tokio::test]
async fn a_database_that_cannot_be_opened_is_named_without_its_password() {
    let world = World::on_system_clock().await;
    let url = world.github.url().replace("http://", "postgres://alibi:open-sesame@")
        + "/alibi?sslmode=wrong";
    let error =
        world.cli(BINARY).args(["serve"]).env("ALIBI_DATABASE_URL", url).run().await.failure();
    assert!(error.contains("ALIBI_DATABASE_URL") && !error.contains("open-sesame"), "{error}");
}

#[tokio::test]
async fn metrics_show_the_queue_the_verdicts_the_wait_and_the_rate_limit() {
    let world = World::started().await;
    let left_at_first = metric(&world, "rate_limit_remaining", "").await;
    world.github.faults.always("GET /files", Fault::Hang);
    let pulls =
        world.time.at_once(|| [FAR_FILE, TEST_FILE].map(|file| failed_with(&world.repo, file)));
    world.until("both jobs", || world.github.calls.to("GET /files").len() == 2).await;
    world.time.clock().advance(seconds(30));
    assert!(metric(&world, "queue_depth", "").await >= 2.0);
    assert_eq!(metric(&world, "queue_age_seconds", "").await, 30.0);

    world.github.faults.clear();
    world.github.faults.once(POST_COMMENT, Fault::DoneThen(502));
    world.pass(minutes(1)).await;
    pulls[0].expect(Verdict::Unrelated);
    pulls[1].expect(Verdict::Related);
    for (name, labels, value) in [
        ("queue_depth", "", 0.0),
        ("queue_age_seconds", "", 0.0),
        ("verdicts", r#",verdict="unrelated""#, 1.0),
        ("verdicts", r#",verdict="related""#, 1.0),
        ("verdicts", r#",verdict="unclear""#, 0.0),
        ("time_to_reply_seconds_bucket", r#",le="15""#, 0.0),
        ("time_to_reply_seconds_bucket", r#",le="60""#, 2.0),
        ("time_to_reply_seconds_count", "", 2.0),
    ] {
        assert_eq!(metric(&world, name, labels).await, value, "{name}{labels}");
    }
    assert!(
        (left_at_first - 100.0..left_at_first)
            .contains(&metric(&world, "rate_limit_remaining", "").await)
    );
}

#[tokio::test]
async fn healthz_notices_a_dead_worker() {
    let world = World::started().await;
    world.app().get("/healthz").await.says("ok");
    world.kill_workers();
    let health = world.app().get("/healthz").await;
    assert_eq!((health.status, health.body.as_str()), (503, "A worker has stopped.\n"));
}

#[tokio::test]
async fn healthz_notices_a_dead_database_and_work_goes_on_when_it_is_back() {
    let world = World::started().await;
    world.database.set_working(false).await;
    let health = world.app().get("/healthz").await;
    assert_eq!((health.status, health.body.as_str()), (503, "The database does not answer.\n"));
    let pull = failed(&world.repo);
    let report = world.github.webhooks.take().pop().unwrap();
    assert_eq!(world.deliver(&report).await, Some(503));

    world.database.set_working(true).await;
    world.app().get("/healthz").await.says("ok");
    world.github.webhooks.put([report]);
    world.settle().await;
    expect_one_reply(&pull);
}

#[tokio::test]
async fn healthz_notices_a_database_that_cannot_be_written() {
    use sqlx::{Connection, Executor};

    let mut world = World::new().await;
    world.use_sqlite().start().await;
    let mut other = sqlx::SqliteConnection::connect(&world.database.url).await.unwrap();
    other.execute("BEGIN IMMEDIATE").await.unwrap();
    let health = world.app().get("/healthz").await;
    assert_eq!((health.status, health.body.as_str()), (503, "The database cannot be written.\n"));
    other.close().await.unwrap();
    world.app().get("/healthz").await.says("ok");
}

#[tokio::test]
async fn compose_passes_on_every_setting_but_the_address_that_its_port_depends_on() {
    let world = World::on_system_clock().await;
    let help = world.cli(BINARY).args(["serve", "--help"]).run().await.success();
    let settings = help.split("[env: ").skip(1).filter_map(|rest| rest.split(['=', ']']).next());
    let is_passed_on =
        |name: &&str| include_str!("../../compose.yml").contains(&format!("- {name}\n"));
    assert_eq!(Vec::from_iter(settings.filter(|name| !is_passed_on(name))), ["ALIBI_LISTEN"]);
}

#[tokio::test]
async fn a_job_that_keeps_failing_is_parked_in_sight_and_blocks_nothing() {
    let mut world = World::new().await;
    world.set("--operator-token", OPERATOR_TOKEN).start().await;
    let cursed = failed(&world.repo);
    let route = format!("GET /issues/{}/comments", cursed.number);
    world.github.faults.always(&route, Fault::Status(500));
    for span in [seconds(0), hours(2), hours(1)] {
        let pull = failed(&world.repo);
        world.settle().await;
        expect_one_reply(&pull);
        world.pass(span).await;
    }
    cursed.expect_silence();
    assert_eq!(world.github.calls.to(&route).len(), 12);
    assert_eq!(
        (metric(&world, "jobs_parked", "").await, metric(&world, "queue_depth", "").await),
        (1.0, 0.0)
    );
    let page =
        world.app().get_with("/", &[("authorization", &format!("Bearer {OPERATOR_TOKEN}"))]).await;
    page.says(&format!("pull {} {}", world.repo.id, cursed.number)).says("500");
    world.app().get("/healthz").await.says("ok");

    world.github.faults.clear();
    world.restart().await;
    expect_one_reply(&cursed);
    assert_eq!(metric(&world, "jobs_parked", "").await, 0.0);
}

#[tokio::test]
async fn an_event_that_cannot_be_read_holds_replies_back_only_briefly() {
    let world = World::started().await;
    let (repo, now) = (world.repo.id, world.time.now().as_millisecond());
    let insert =
        "INSERT INTO jobs (name, repo, lane, priority, run_at, asked_at, holds_from, task)";
    world
        .database
        .query(&format!("{insert} VALUES ('event 1', {repo}, 0, 1, {now}, 0, {now}, 'garbage')"))
        .await;
    let pull = failed(&world.repo);
    world.pass(seconds(30)).await;
    expect_one_reply(&pull);
    world.pass(hours(2)).await;
    assert_eq!(metric(&world, "jobs_parked", "").await, 1.0);
}

#[tokio::test]
async fn a_back_up_of_a_running_server_opens_whole() {
    let mut world = World::new().await;
    world.use_sqlite().start().await;
    let issue = tracker(&world.repo);
    let answered = failed(&world.repo);
    world.settle().await;
    world.github.faults.once("GET /files", Fault::Status(500));
    let waiting = failed_with(&world.repo, SHARED_FILE);
    world.settle().await;
    let (file, copy) = (world.folder().join("alibi.db"), world.folder().join("back-up.db"));
    world.database.query(&format!("VACUUM INTO '{}'", copy.display())).await;
    let before = world.database.dump().await;

    world.stop().await;
    std::fs::rename(copy, file).unwrap();
    assert_eq!(world.database.query("PRAGMA integrity_check").await, [["ok"]]);
    assert_eq!(world.database.dump().await, before);
    world.start().await;
    world.pass(minutes(1)).await;
    expect_one_reply(&answered);
    waiting.expect(Verdict::Unrelated).says(&link(&issue));
}

#[tokio::test]
async fn a_database_address_with_options_is_created_too() {
    let mut world = World::new().await;
    let file = world.folder().join("other.db");
    world.set("--database-url", format!("sqlite://{}?cache=private", file.display())).start().await;
    assert!(file.exists());
}
