//! Reading a repository's past, from the command line and in the background.

use std::collections::BTreeMap;
use std::time::Duration;

use alibi_kit::*;

use crate::BINARY;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/transfer-folding.mlir";
/// These can affect the test, and nothing points to them.
const SUPPORT_FILES: [&str; 2] = ["llvm/lib/Support/StringMap.cpp", "llvm/lib/Support/Path.cpp"];
const COMMENTS: &str = "GET /issues/comments";

fn backfill(world: &World) -> Cli {
    world.cli(BINARY).args(["backfill", &world.repo.name(), "--since", "30d"])
}

fn hit(world: &World, repo: &Repo, file: &str, age: jiff::SignedDuration) -> Pull {
    world.time.ago(age, || {
        let pull = repo.pull([file]).open();
        pull.premerge(Premerge::linux([Failure::test(TEST)]));
        pull.merge();
        pull
    })
}

/// The rows of the commits whose files have been read.
const READ: &str = "heads WHERE files IS NOT NULL";

async fn count(world: &World, rows: &str) -> usize {
    world.database.query(&format!("SELECT COUNT(*) FROM {rows}")).await[0][0]
        .parse()
        .expect("a count")
}

/// All that was learned, without the times at which it was read.
async fn learned(world: &World) -> BTreeMap<String, Vec<Vec<String>>> {
    for table in ["reports", "runs", "outlines", "workflow_runs"] {
        world.database.query(&format!("UPDATE {table} SET stored_at = 0")).await;
    }
    world.database.query("UPDATE pulls SET read_at = 0 WHERE read_at IS NOT NULL").await;
    let mut dump = world.database.dump().await;
    dump.retain(|table, _| !["cursors", "jobs", "buildbot_load"].contains(&table.as_str()));
    dump
}

#[tokio::test]
async fn it_reads_as_far_back_as_asked_and_never_posts() {
    let world = World::on_system_clock().await;
    for age in [days(40), days(20), hours(1)] {
        hit(&world, &world.repo, BOLT_FILE, age).comment(TRIAGER, "/alibi help");
    }
    assert!(backfill(&world).run().await.success().contains("with CI failures: 2."));
    let first = learned(&world).await;
    backfill(&world).without_app().run().await.success();
    assert_eq!(learned(&world).await, first);
    let further = world
        .cli(BINARY)
        .args(["backfill", "llvm/llvm-project", "--since", "8w"])
        .run()
        .await
        .success();
    assert!(further.contains("with CI failures: 3."), "{further}");
    let for_a_server = count(&world, "jobs WHERE name NOT LIKE 'incidents %'").await;
    assert_eq!((world.github.calls.writes().len(), for_a_server), (0, 0));
}

#[tokio::test]
async fn it_waits_out_a_rate_limit_and_a_bad_gateway() {
    let world = World::on_system_clock().await;
    hit(&world, &world.repo, BOLT_FILE, days(2));
    world.github.faults.once(COMMENTS, Fault::PrimaryLimit(seconds(1)));
    world.github.faults.once("GET /pulls/*", Fault::SecondaryLimit(seconds(1)));
    world.github.faults.once("GET /issues", Fault::Html(502));
    backfill(&world).without_app().run().await.success();
    assert!(world.github.faults.are_spent());
    assert_eq!((world.github.violations(), count(&world, READ).await), (0, 1));
}

#[tokio::test]
async fn without_a_token_it_stops_short_of_the_limit_and_says_until_when() {
    let world = World::on_system_clock().await;
    (0..30).for_each(|_| drop(hit(&world, &world.repo, BOLT_FILE, days(2))));
    world.github.enforce_limits();
    let process = backfill(&world).without_app().spawn();
    world
        .until("the notice", || process.stderr().contains("Waiting for the rate limit until"))
        .await;
    assert!(process.stderr().contains("GITHUB_TOKEN"), "{}", process.stderr());
    assert_eq!(world.github.violations(), 0);
}

#[tokio::test]
async fn a_new_installation_learns_its_past_in_the_background() {
    let world = World::started().await;
    let repo = world.github.create_repo("fork/llvm-project");
    let past = [20, 10, 2].map(|age| hit(&world, &repo, SUPPORT_FILES[0], days(age)));
    repo.install();
    world.settle().await;
    assert_eq!(world.github.calls.writes().len(), 0);
    let pull = repo.pull([SUPPORT_FILES[1]]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&format!("/pull/{}", past[2].number));
}

#[tokio::test]
async fn reverts_are_known_before_any_report_can_be_a_witness() {
    let mut world = World::new().await;
    let reverted = hit(&world, &world.repo, SUPPORT_FILES[0], days(20));
    let message = format!("Revert \"{} (#{})\"", reverted.title(), reverted.number);
    world.time.ago(days(19), || world.repo.commit(&message, [SUPPORT_FILES[0]]));
    let stuck = hit(&world, &world.repo, BOLT_FILE, days(2));
    world.github.faults.always(&format!("GET /pulls/{}/files", stuck.number), Fault::Status(502));
    world.start().await;
    assert_eq!(
        world.database.query("SELECT pull FROM reverts").await,
        [[reverted.number.to_string()]]
    );
}

#[tokio::test]
async fn a_past_report_is_no_witness_until_its_files_are_read() {
    let mut world = World::new().await;
    for age in [20, 10] {
        let past = hit(&world, &world.repo, SUPPORT_FILES[0], days(age));
        world.github.faults.always(&format!("GET /pulls/{}", past.number), Fault::Status(502));
    }
    world.start().await;
    let pull = world.repo.pull([SUPPORT_FILES[1]]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    world.settle().await;
    pull.expect(Verdict::Unclear);

    world.github.faults.clear();
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn live_work_does_not_wait_for_the_back_fill() {
    let mut world = World::new().await;
    world.github.faults.once(COMMENTS, Fault::Hang);
    world.add_replica().await;
    world.until("the back-fill", || world.github.faults.are_spent()).await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    world.until("the label", || !pull.labels().is_empty()).await;
    assert_eq!(world.github.calls.to(COMMENTS)[0].status, None);
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn in_the_background_it_leaves_a_fifth_of_the_rate_limit_to_live_work() {
    let mut world = World::new().await;
    world.github.webhooks.turn_off();
    (0..12).for_each(|_| drop(hit(&world, &world.repo, BOLT_FILE, days(2))));
    world.github.enforce_limits();
    world.github.set_hourly_calls(50);
    world.start().await;
    assert!(count(&world, READ).await < 12);
    world.github.webhooks.turn_on();
    let pull = world.repo.pull([BOLT_FILE]).open();
    world.builder("mlir-linux").reports(&pull, [Failure::test(TEST)]);
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    world.pass(hours(8)).await;
    assert_eq!((count(&world, READ).await, world.github.violations()), (13, 0));
}

#[tokio::test]
async fn the_last_days_are_read_whole_before_older_ones() {
    let mut world = World::new().await;
    let pulls = [25, 12, 2].map(|age| hit(&world, &world.repo, BOLT_FILE, days(age)));
    world.start().await;
    let calls = world.github.calls.all();
    let first = |route: String| calls.iter().position(|call| call.is(&route)).expect(&route);
    let [old, middle, new] = pulls.map(|pull| first(format!("GET /pulls/{}/files", pull.number)));
    let since = format!("since={}", (world.time.now() - days(30)).strftime("%F"));
    let is_of_the_month = |call: &Call| call.is(COMMENTS) && call.query.contains(&since);
    let older_comments = calls.iter().position(is_of_the_month).expect("a list");
    assert!([new, older_comments, middle, old].is_sorted(), "{calls:#?}");
}

#[tokio::test]
async fn beside_a_polling_server_it_swallows_no_reply() {
    let mut world = World::new().await;
    let now = jiff::Timestamp::now();
    world.time.clock().advance(now.duration_since(world.time.now()) - seconds(30));
    world.set("--poll-seconds", 60).github.webhooks.turn_off();
    world.start().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.end_run(&[Premerge::linux([Failure::test(TEST)])]);
    let token = world.github.personal_token(MAINTAINER);
    backfill(&world).without_app().env("GITHUB_TOKEN", token).run().await.success();
    assert_eq!(count(&world, "runs WHERE result = 2").await, 1);
    world.pass(minutes(2)).await;
    pull.expect(Verdict::Unrelated);
}

/// Half of the issues are closed, and one comment in a hundred is a report. Many share their
/// second.
fn make_history(world: &World, issues: usize, comments: usize) {
    world.github.webhooks.turn_off();
    let test = |index: usize| Failure::test(&format!("LLVM :: CodeGen/X86/case-{}.ll", index % 40));
    let mut threads = Vec::new();
    world.time.ago(days(25), || {
        for index in 0..issues {
            let body = if index % 20 == 0 {
                test(index / 20).output()
            } else {
                format!("Problem {index}.")
            };
            threads.push(world.repo.issue(&format!("Issue {index}"), &body).open());
        }
        threads.iter().step_by(2).for_each(Thread::close);
        for index in 0..comments / 100 {
            let pull = world.repo.pull([BOLT_FILE]).open();
            world.builder("x86-linux").reports(&pull, [test(index)]);
            let chatter = |more: usize| {
                drop(threads[(index * 99 + more) % issues].comment(STRANGER, "Me too."))
            };
            world.time.at_once(|| (0..99).for_each(chatter));
        }
    });
}

async fn a_killed_back_fill_ends_like_an_unbroken_one(issues: usize, comments: usize) {
    let mut world = World::on_system_clock().await;
    world.patience = Duration::from_secs(900);
    make_history(&world, issues, comments);
    backfill(&world).run().await.success();
    assert_eq!(
        (count(&world, "issues").await, count(&world, "reports").await),
        (issues, comments / 100)
    );
    let (unbroken, calls) = (learned(&world).await, world.github.calls.all());
    world.database.query("DELETE FROM repos").await;
    assert!(learned(&world).await.values().all(Vec::is_empty));

    // Halfway through each phase, while it stores what it has just been told.
    for route in ["GET /issues", COMMENTS, "GET /files"] {
        let all = calls.iter().filter(|call| call.is(route)).count();
        let mut process = backfill(&world).spawn();
        world.github.faults.after(all / 2 + 1, route, Fault::Hang);
        world.until("half of a phase", || world.github.calls.to(route).len() > all + all / 2).await;
        assert!(process.is_running());
        process.kill();
        world.github.faults.clear();
    }
    backfill(&world).run().await.success();
    assert!(learned(&world).await == unbroken, "the data differ");
    // The repository's name is checked at each start and after each page, so that is counted apart.
    for are_checks in [false, true] {
        let count = |calls: &[Call]| {
            let is_check = |call: &Call| call.path == "/repos/llvm/llvm-project";
            calls.iter().filter(|call| is_check(call) == are_checks).count()
        };
        let (in_all, unbroken) = (count(&world.github.calls.all()), count(&calls));
        assert!(in_all <= 2 * unbroken + 37, "it began anew: {in_all} calls against {unbroken}");
    }
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn a_small_back_fill_that_is_killed_resumes() {
    a_killed_back_fill_ends_like_an_unbroken_one(1500, 2500).await;
}

#[tokio::test]
#[ignore = "slow"]
async fn a_back_fill_of_50_000_comments_and_30_000_issues_that_is_killed_resumes() {
    a_killed_back_fill_ends_like_an_unbroken_one(30_000, 50_000).await;
}
