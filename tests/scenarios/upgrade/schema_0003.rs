//! A database in the schema of migration 0003, with runs, incidents and two repositories.
//!
//! Version 0.1.0 played `story.rs` and wrote the rows of `schema_0003.sql`. What it wrote to GitHub
//! meanwhile is in `schema_0003_github.json`. A planted database error interrupted its last job.

use alibi_kit::*;
use jiff::Timestamp;
use serde::Deserialize;

use super::story::{self, BROKEN, FILED, FLAKY, Past, fails};
use crate::BINARY;
use crate::workload::*;

const DUMP: &str = include_str!("schema_0003.sql");
const WRITES: &str = include_str!("schema_0003_github.json");
/// Where the stand-in Buildbot listened when the dump was made.
const BUILDBOT_THEN: &str = "http://127.0.0.1:40637/buildbot";

/// What the App had written to GitHub by `at`.
#[derive(Deserialize)]
struct Writes {
    at: Timestamp,
    issues: Vec<FiledIssue>,
    comments: Vec<PostedComment>,
    labels: Vec<AddedLabel>,
}

#[derive(Deserialize)]
struct FiledIssue {
    number: u64,
    title: String,
    body: String,
}

#[derive(Deserialize)]
struct PostedComment {
    id: u64,
    repo: String,
    thread: u64,
    body: String,
}

#[derive(Deserialize)]
struct AddedLabel {
    repo: String,
    thread: u64,
    name: String,
}

struct Upgraded {
    world: World,
    shop: Shop,
    shop_issue: Thread,
    past: Past,
    last_issue: Thread,
}

fn move_clock(world: &World, to: Timestamp) {
    let clock = world.time.clock();
    clock.advance(to.duration_since(clock.now()));
}

fn repeat_writes(world: &World, shop: &Shop, writes: &Writes) {
    let thread = |repo: &str, number| {
        if repo == shop.repo.name() { shop.repo.thread(number) } else { world.repo.thread(number) }
    };
    for issue in &writes.issues {
        let filed = world.repo.issue(&issue.title, &issue.body).by(BOT).open();
        assert_eq!(filed.number, issue.number, "the story no longer fits the dump");
    }
    for comment in &writes.comments {
        let thread = thread(&comment.repo, comment.thread);
        let posted = thread.comment(BOT, &comment.body);
        assert_eq!(posted.id, comment.id, "the story no longer fits the dump");
        thread.replies();
    }
    for label in &writes.labels {
        thread(&label.repo, label.thread).add_label(&label.name);
    }
}

/// Today's App, started on the dump and on GitHub as the old App left it.
async fn upgraded() -> Upgraded {
    let mut world = World::new().await;
    let of_this_world = |text: &str| text.replace(BUILDBOT_THEN, &world.buildbot.url());
    let dump = of_this_world(DUMP);
    let writes: Writes = serde_json::from_str(&of_this_world(WRITES)).unwrap();

    let (shop, shop_issue) = story::before_the_installation(&world);
    move_clock(&world, "2026-04-14T13:00:00Z".parse().unwrap());
    let past = story::after_the_installation(&world, &shop);
    past.filed.rerun();
    repeat_writes(&world, &shop, &writes);
    move_clock(&world, writes.at);
    let last_issue = story::before_the_stop(&world, &past);

    world.restore(3, &dump).await;
    let tables = world.database.dump().await;
    let empty = Vec::from_iter(tables.keys().filter(|&table| tables[table].is_empty()));
    assert_eq!(empty, ["failures"], "only a database of migration 0001 has rows there");
    // Buildbot's history can only come from the database.
    world.buildbot.faults.always("*", Fault::Status(503));
    world.watch_buildbot().start().await;
    Upgraded { world, shop, shop_issue, past, last_issue }
}

async fn expect_no_failed_job(world: &World) {
    let failed = world.database.query("SELECT name, error FROM jobs WHERE error IS NOT NULL").await;
    assert_eq!(failed, [[""; 2]; 0]);
}

#[tokio::test]
async fn verdicts_corrections_and_mutes_hold_and_waiting_work_is_done() {
    let Upgraded { world, past, last_issue, .. } = upgraded().await;
    let judged = [&past.corrected, &past.cleared, &past.followed, &past.culprit, &past.victim];
    for pull in judged.into_iter().chain([&past.muted, &past.filed, &past.in_shop]) {
        pull.set_title(MAINTAINER, "Look at it again");
    }
    past.muted.premerge(failing());
    world.pass(hours(2)).await;

    past.corrected.expect(Verdict::Related).says("It shares a header");
    past.cleared.expect(Verdict::Unrelated).says("The runner was out of memory");
    past.muted.expect_silence();
    past.followed.expect(Verdict::Unrelated);
    past.culprit.expect(Verdict::Related);
    past.victim.expect(Verdict::Unrelated).says(&format!("/pull/{})", past.culprit.number));
    past.in_shop.expect(Verdict::Unrelated);
    past.waiting.expect(Verdict::Unrelated).says(&link(&past.tracker));
    past.unheard.expect(Verdict::Related);
    past.doubted.reply().says(&link(&last_issue));

    let posted = Vec::from_iter(world.github.calls.to(POST_COMMENT).into_iter().map(|it| it.path));
    assert_eq!(posted, [""; 0], "each reply is edited, and none is posted again");
    assert_eq!(past.filed.run_attempts(), 2, "the command to re-run is not obeyed again");
    expect_no_failed_job(&world).await;
}

#[tokio::test]
async fn the_stored_history_judges_new_failures() {
    let Upgraded { world, shop, shop_issue, past, .. } = upgraded().await;
    let [flaky, broken, tracked] = [(FLAKY, "Error"), (BROKEN, "Regex"), (TEST, "Timer")]
        .map(|(test, file)| fails(&world, &format!("llvm/lib/Support/{file}.cpp"), test));
    let in_shop = shop.repo.pull(["shop/checkout.py"]).open();
    in_shop.run(Shop::WORKFLOW, [Shop::flaking()]);
    let again = fails(&world, FAR_FILE, FILED);
    again.comment(MAINTAINER, "/alibi file");
    world.pass(minutes(5)).await;

    flaky.expect(Verdict::Unrelated).says("flaky on main");
    broken.expect(Verdict::Unrelated).says(&format!("/pull/{})", past.culprit.number));
    tracked.expect(Verdict::Unrelated).says(&link(&past.tracker));
    in_shop.expect(Verdict::Unrelated).says("flaky on main").says(&link(&shop_issue));
    expect_one_issue(&world.repo, [&again]);
    assert_eq!(world.github.calls.to(POST_ISSUE).len(), 0, "the filed issue is remembered");
    assert_eq!(world.github.calls.to("GET /issues").len(), 0, "issues come from the database");
    expect_no_failed_job(&world).await;
}

#[tokio::test]
async fn pages_and_the_scorecard_show_the_past() {
    let Upgraded { world, past, .. } = upgraded().await;
    world.pass(minutes(5)).await;
    let page = async |path: String| {
        let page = world.app().get(&path).await;
        assert_eq!(page.status, 200, "{path}");
        page
    };
    let (llvm, shop) = ("/repos/llvm/llvm-project", "/repos/example/shop");
    for (repo, flake) in [(llvm, "timing.mlir"), (shop, "test_retry_after_outage")] {
        page(repo.to_owned()).await;
        page(format!("{repo}/scorecard")).await;
        page(format!("{repo}/incidents")).await.says(flake);
        page(format!("{repo}/incidents.atom")).await.says(flake);
        let list = page(format!("/api{repo}/incidents")).await.body;
        let list: serde_json::Value = serde_json::from_str(&list).unwrap();
        for incident in list["incidents"].as_array().unwrap() {
            page(format!("{repo}/incidents/{}", incident["id"].as_str().unwrap())).await;
        }
    }
    page(format!("{llvm}/builders/premerge-monolithic-linux")).await.says("region.mlir");
    page(format!("{llvm}/pull/{}", past.corrected.number)).await.says("It shares a header");
    page(format!("{llvm}/pull/{}", past.followed.number)).await.says("attribute.mlir");
    page(format!("{shop}/pull/{}", past.in_shop.number)).await.says("test_retry_after_outage");

    let score = world.cli(BINARY).args(["score", "llvm/llvm-project", "--format", "json"]);
    let card = score.without_app().run().await.json();
    let alarms = card["alarms"].as_array().unwrap();
    let scored = Vec::from_iter(alarms.iter().map(|it| it["pull_request"].as_u64().unwrap()));
    for number in [1, 2, 3, 4, 6, 10, 11, 12, 13, 14, 15, 16, 17] {
        assert_eq!(scored.iter().filter(|&&it| it == number).count(), 1, "alarms of #{number}");
    }
}
