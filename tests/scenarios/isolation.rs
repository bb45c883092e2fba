//! Nothing waits on anything else: what hangs here hangs until the test ends, and a healthy pull
//! request is answered.

use alibi_kit::*;

use crate::workload::*;

/// More than a lane has room for.
const MANY: usize = 34;
const SETTINGS: &str = "GET /contents/.github/alibi.yml";

/// No call times out, so a reply that waited for one would never come.
async fn patient_world() -> World {
    let mut world = World::new().await;
    world.set("--github-timeout-ms", 3_600_000);
    world
}

async fn expect_an_answer(world: &World) {
    let healthy = failed(&world.repo);
    world.until("the healthy pull request's label", || !healthy.labels().is_empty()).await;
    expect_one_reply(&healthy);
}

#[tokio::test]
async fn a_strangers_comment_that_looks_like_a_report_costs_no_call() {
    let world = World::started().await;
    let pull = failed(&world.repo);
    world.settle().await;
    world.github.calls.clear();
    for _ in 0..5 {
        pull.comment(STRANGER, &failing().comment()).edit(STRANGER, &Premerge::passed().comment());
        pull.comment(STRANGER, &failing().comment()).delete();
        world.settle().await;
    }
    assert_eq!(world.github.calls.all().len(), 0);
    expect_one_reply(&pull);
}

#[tokio::test]
async fn after_a_merge_the_settings_are_read_at_most_once_for_all_strangers() {
    let world = World::started().await;
    let pull = world.repo.pull([FAR_FILE]).merged();
    world.settle().await;
    world.github.calls.clear();
    for _ in 0..5 {
        pull.comment(STRANGER, &failing().comment());
        world.settle().await;
    }
    let calls = world.github.calls.all();
    assert!(calls.len() <= 1 && calls.iter().all(|call| call.is(SETTINGS)), "{calls:?}");
}

#[tokio::test]
async fn a_poll_finds_the_report_of_a_login_that_was_just_made_ci() {
    let mut world = World::new().await;
    world.set("--poll-seconds", 60).start().await;
    let pull = world.repo.pull([FAR_FILE]).open();
    world.repo.set_settings("ci_logins: [new-ci]");
    pull.comment("new-ci", &failing().comment());
    pull.end_run(&[failing()]);
    world.pass(minutes(11)).await;
    expect_one_reply(&pull);
    assert_eq!(world.database.query("SELECT id FROM reports").await.len(), 1);
}

#[tokio::test]
async fn a_repository_whose_calls_hang_delays_no_other() {
    let mut world = patient_world().await;
    let slow = world.github.create_repo("slow/llvm-project");
    slow.install();
    world.start().await;
    let (pulls, settings) =
        ("GET /slow/llvm-project/pulls/*", "GET /slow/llvm-project/contents/*/*");
    world.github.faults.always(pulls, Fault::Hang);
    let stuck = [(); MANY].map(|()| failed(&slow));
    world.until("a full lane", || world.github.calls.to(pulls).len() >= 32).await;

    // Another App's report has the settings read while the event is handled.
    world.github.calls.clear();
    world.github.faults.always(settings, Fault::Hang);
    stuck[0].comment("other-app[bot]", &failing().comment());
    world.until("an event that hangs", || !world.github.calls.to(settings).is_empty()).await;
    expect_an_answer(&world).await;
}

#[tokio::test]
async fn slow_logs_delay_no_other_reply() {
    let mut world = patient_world().await;
    world.start().await;
    world.github.faults.times(MANY, "GET /logs", Fault::Hang);
    let waiting = [(); MANY].map(|()| failed(&world.repo));
    world.until("the slow logs", || world.github.faults.are_spent()).await;
    expect_an_answer(&world).await;

    world.github.faults.release();
    world.settle().await;
    waiting.iter().for_each(expect_one_reply);
}

#[tokio::test]
async fn watching_main_delays_no_reply() {
    let mut world = patient_world().await;
    world.watch_buildbot().set("--poll-seconds", 60).start().await;
    world.buildbot.faults.always("*", Fault::Hang);
    world.buildbot.calls.clear();
    world.time.clock().advance(minutes(11));
    world.until("a look at main", || !world.buildbot.calls.all().is_empty()).await;
    expect_an_answer(&world).await;
}

#[tokio::test]
async fn a_first_reply_takes_five_calls_in_sequence_and_the_download_of_its_log() {
    let mut world = patient_world().await;
    world.start().await;
    let pull = world.repo.pull([FAR_FILE]).open();
    world.settle().await;
    world.github.calls.clear();
    world.github.faults.always("*", Fault::Hang);
    pull.premerge(failing());
    let mut deliveries = world.github.webhooks.take();
    deliveries.retain(|delivery| delivery.event == "issue_comment");
    world.github.webhooks.put(deliveries);

    // Each group is answered only when all of its calls have been made.
    let groups: [&[&str]; 5] = [
        &[SETTINGS, "GET /pulls/*", "GET /issues/*/comments"],
        &["GET /actions/runs", "GET /files"],
        &["GET /runs/*/jobs", "GET /pulls/*"],
        &["GET /logs"],
        &[POST_COMMENT],
    ];
    for group in groups {
        let is_waiting =
            |route: &&str| world.github.calls.to(route).iter().any(|call| call.status.is_none());
        world.until(&format!("{group:?}"), || group.iter().all(is_waiting)).await;
        let made = world.github.calls.all().len();
        world.github.faults.release();
        world
            .until("the answers", || {
                world.github.calls.all()[..made].iter().all(|it| it.status.is_some())
            })
            .await;
    }
    assert_eq!(pull.reply().verdict(), Some(Verdict::Unrelated));
}

#[tokio::test]
async fn the_files_of_a_commit_are_read_and_stored_once_for_all_its_reports() {
    let world = World::started().await;
    let pull = world.repo.pull([FAR_FILE]).merged();
    for builder in ["mlir-linux", "mlir-windows", "mlir-mac"] {
        world.builder(builder).reports(&pull, [Failure::test(TEST)]);
        world.settle().await;
    }
    pull.reply().says("mlir-mac");
    assert_eq!(world.github.calls.to("GET /files").len(), 1);
    let dump = world.database.dump().await;
    assert_eq!(
        dump.values().flatten().flatten().filter(|value| value.contains(FAR_FILE)).count(),
        1
    );
}
