//! What `alibi serve` takes and refuses: webhooks and settings.

use alibi_kit::*;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::BINARY;

/// A failed pull request, and the webhook of its report, held back.
async fn held_report(world: &World) -> (Pull, Delivery) {
    let pull = world.repo.pull(["bolt/README.md"]).open();
    world.settle().await;
    pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
    (pull, world.github.webhooks.take().pop().unwrap())
}

/// Delivers each, and checks its status and that it leaves no trace.
async fn expect_no_effect(
    world: &World,
    status: std::ops::RangeInclusive<u16>,
    deliveries: &[Delivery],
) {
    let before = world.database.dump().await;
    world.github.calls.clear();
    for (position, delivery) in deliveries.iter().enumerate() {
        let answer = world.deliver(delivery).await;
        assert!(
            answer.is_some_and(|answer| status.contains(&answer)),
            "delivery {position} got {answer:?}"
        );
    }
    world.settle().await;
    assert_eq!(world.database.dump().await, before);
    assert_eq!(world.github.calls.all().len(), 0);
}

#[tokio::test]
async fn a_report_is_acknowledged_before_github_is_asked_anything() {
    let world = World::started().await;
    let (pull, report) = held_report(&world).await;
    world.github.faults.always("*", Fault::Hang);
    assert_eq!(world.deliver(&report).await, Some(202));
    world.github.faults.clear();
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn deliveries_that_arrive_together_are_all_stored_even_with_repeats_among_them() {
    let world = World::started().await;
    let (mut pulls, mut reports) = (Vec::new(), Vec::new());
    for _ in 0..20 {
        let pull = world.repo.pull(["bolt/README.md"]).open();
        pull.premerge(Premerge::linux([Failure::test(&format!(
            "MLIR :: IR/case-{}.mlir",
            pull.number
        ))]));
        pulls.push(pull);
    }
    for delivery in
        world.github.webhooks.take().into_iter().filter(|it| it.event == "issue_comment")
    {
        reports.extend([delivery.clone(), delivery]);
    }
    let answers = join_all(reports.iter().map(|report| world.deliver(report))).await;
    assert_eq!(answers, [Some(202); 40]);
    world.pass(minutes(5)).await;
    for pull in &pulls {
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn a_bad_signature_gets_401() {
    let world = World::started().await;
    let (_, report) = held_report(&world).await;
    let good = report.signature.clone().unwrap();
    let signed = |signature: Option<&str>| Delivery {
        signature: signature.map(str::to_owned),
        ..report.clone()
    };
    let spoiled = [
        report.clone().signed_with("another secret"),
        report.clone().signed_with(""),
        Delivery { body: format!("{} ", report.body), ..report.clone() },
        Delivery { body: "not JSON".into(), ..report.clone() },
        signed(None),
        signed(Some("sha256=")),
        signed(Some("sha256=not-hexadecimal")),
        signed(Some(&good[..good.len() - 2])),
        signed(Some(&good.replace("sha256=", "sha1="))),
    ];
    expect_no_effect(&world, 401..=401, &spoiled).await;
}

#[tokio::test]
async fn malformed_json_gets_400() {
    let world = World::started().await;
    let (_, report) = held_report(&world).await;
    let bodies = [
        "",
        "not JSON",
        &report.body[..report.body.len() / 2],
        r#"{"action":"created","comment":7}"#,
    ];
    expect_no_effect(&world, 400..=400, &bodies.map(|body| Delivery::new("issue_comment", body)))
        .await;
}

#[tokio::test]
async fn a_body_beyond_what_github_sends_gets_413() {
    const LARGEST: usize = 25 * 1024 * 1024;
    let world = World::started().await;
    let (pull, report) = held_report(&world).await;
    let padded = |size: usize| report.body.clone() + &" ".repeat(size - report.body.len());
    expect_no_effect(
        &world,
        413..=413,
        &[Delivery { body: padded(LARGEST + 1), ..report.clone() }],
    )
    .await;

    // Beyond the web framework's default limit.
    assert_eq!(
        world.deliver(&Delivery::new("issue_comment", padded(3 * 1024 * 1024))).await,
        Some(202)
    );
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn what_the_headers_rule_out_is_refused_before_any_of_the_body() {
    let world = World::started().await;
    let (_, report) = held_report(&world).await;
    let signed = |signature: Option<&str>| Delivery {
        signature: signature.map(str::to_owned),
        ..report.clone()
    };
    for (delivery, length, status) in [
        (signed(None), 1000, 401),
        (signed(Some("sha256=")), 1000, 401),
        (report.clone(), 26 << 20, 413),
    ] {
        let mut upload =
            Upload::begin(&world.app(), &delivery, &format!("content-length: {length}")).await;
        assert_eq!(upload.status().await, Some(status));
    }
}

#[tokio::test]
async fn a_body_of_no_stated_length_is_taken_up_to_the_same_bound() {
    let world = World::started().await;
    let (pull, report) = held_report(&world).await;
    let chunk = |text: &str| format!("{:x}\r\n{text}\r\n", text.len());
    let mut endless = Upload::begin(&world.app(), &report, "transfer-encoding: chunked").await;
    endless.send(chunk(&" ".repeat(1 << 20)).repeat(26)).await;
    assert_eq!(endless.status().await, Some(413));

    let mut real = Upload::begin(&world.app(), &report, "transfer-encoding: chunked").await;
    real.send([&report.body[..7], &report.body[7..], ""].map(chunk).concat()).await;
    assert_eq!(real.status().await, Some(202));
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_body_that_stops_coming_gets_408() {
    let world = World::started().await;
    let (_, report) = held_report(&world).await;
    let mut upload =
        Upload::begin(&world.app(), &report, &format!("content-length: {}", report.body.len()))
            .await;
    upload.send(&report.body[..100]).await;
    assert_eq!(upload.status().await, Some(408));
}

#[tokio::test]
async fn unfinished_bodies_make_way_for_real_deliveries() {
    let world = World::started().await;
    let (pull, report) = held_report(&world).await;
    let (start, rest) = report.body.split_at(100);
    let mut unfinished =
        vec![Upload::unfinished(&world.app()).await, Upload::unfinished(&world.app()).await];
    let mut under_way =
        Upload::begin(&world.app(), &report, &format!("content-length: {}", report.body.len()))
            .await;
    under_way.send(start).await;
    for _ in 0..3 {
        unfinished.push(Upload::unfinished(&world.app()).await);
    }
    under_way.send(rest).await;
    assert_eq!(under_way.status().await, Some(202));
    assert_eq!(unfinished[0].status().await, Some(503));

    let large = Delivery::new("issue_comment", report.body.clone() + &" ".repeat(20 << 20));
    assert_eq!(world.deliver(&large).await, Some(202));
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn many_slow_uploads_do_not_shut_a_real_delivery_out() {
    let world = World::started().await;
    let (pull, report) = held_report(&world).await;
    let forged = report.clone().signed_with("a guess");
    let mut held_open = Vec::new();
    for _ in 0..100 {
        let mut upload = Upload::begin(&world.app(), &forged, "content-length: 25000000").await;
        upload.send("{").await;
        held_open.push(upload);
    }
    assert_eq!(world.deliver(&report).await, Some(202));
    world.settle().await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn unknown_events_and_actions_are_acknowledged_and_ignored() {
    let world = World::started().await;
    let (_, report) = held_report(&world).await;
    let mut pinned: Value = serde_json::from_str(&report.body).unwrap();
    pinned["action"] = json!("pinned");
    let unknown = [
        Delivery::new(
            "ping",
            json!({ "zen": "Keep it logically awesome.", "hook_id": 1 }).to_string(),
        ),
        Delivery::new("an_event_of_the_future", report.body),
        Delivery::new("issue_comment", pinned.to_string()),
    ];
    expect_no_effect(&world, 200..=299, &unknown).await;
}

#[tokio::test]
async fn the_binary_creates_its_database_and_answers_a_report() {
    let mut world = World::on_system_clock().await;
    let server = world.watch_buildbot().cli(BINARY).serve().await;
    assert_eq!(server.get("/healthz").await.status, 200);
    let pull = world.example(148009);
    world.until("the label", || !pull.labels().is_empty()).await;
    pull.expect(Verdict::Unrelated).says("/issues/54321");
}

#[tokio::test]
async fn a_wrong_setting_stops_start_up_and_is_named() {
    let world = World::on_system_clock().await;
    std::fs::write(world.folder().join("notes.txt"), "no key").unwrap();
    let taken = world.github.url().replace("http://", "");
    let wrong = [
        ("ALIBI_LISTEN", "nowhere"),
        ("ALIBI_LISTEN", &taken),
        ("ALIBI_DATABASE_URL", "alibi"),
        ("ALIBI_DATABASE_URL", "sqlite://no/such/folder/alibi.db"),
        ("ALIBI_GITHUB_API_URL", "not a URL"),
        ("ALIBI_BUILDBOT_URL", "not a URL"),
        ("ALIBI_APP_ID", "twelve"),
        ("ALIBI_WEBHOOK_SECRET", ""),
        ("ALIBI_PRIVATE_KEY_FILE", "missing.pem"),
        ("ALIBI_PRIVATE_KEY_FILE", "notes.txt"),
        ("ALIBI_MODE", "loud"),
        ("ALIBI_WRITE_INTERVAL_MS", "-1"),
    ];
    for (variable, value) in wrong {
        let error = world.cli(BINARY).args(["serve"]).env(variable, value).run().await.failure();
        assert!(names(&error, variable), "{variable}={value} gave: {error}");
    }
    for variable in ["ALIBI_APP_ID", "ALIBI_WEBHOOK_SECRET", "ALIBI_PRIVATE_KEY_FILE"] {
        let error = world.cli(BINARY).args(["serve"]).without(variable).run().await.failure();
        assert!(names(&error, variable.trim_end_matches("_FILE")), "without {variable}: {error}");
    }
}

/// Whether a message names a setting, as its variable or as its flag.
fn names(message: &str, variable: &str) -> bool {
    message.contains(variable)
        || message.contains(&variable.replace("ALIBI_", "--").replace('_', "-").to_lowercase())
}
