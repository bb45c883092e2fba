//! `alibi score`: first verdicts against what happened later.

use std::collections::BTreeMap;

use alibi_kit::*;
use serde_json::Value;

use crate::BINARY;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/transfer-folding.mlir";
const TEST_FILE: &str = "mlir/test/Dialect/Vector/transfer-folding.mlir";
/// These can affect the test, and nothing points to them.
const SUPPORT_FILES: [&str; 2] = ["llvm/lib/Support/StringMap.cpp", "llvm/lib/Support/Path.cpp"];

/// It records, and leaves no comments for the test to read.
async fn new_world() -> World {
    let mut world = World::new().await;
    world.set("--mode", "shadow").watch_buildbot();
    world
}

fn broke_a_builder(world: &World, file: &str, test: &str) -> Pull {
    let pull = world.repo.pull([file]).merged();
    world.builder(&format!("linux-{}", pull.number)).reports(&pull, [Failure::test(test)]);
    pull
}

fn failed_premerge(world: &World, file: &str) -> Pull {
    let pull = world.repo.pull([file]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    pull
}

fn open_tracker(world: &World) -> Thread {
    world
        .repo
        .issue(&format!("{TEST} is flaky on the buildbots"), &Failure::test(TEST).output())
        .open()
}

fn score(world: &World, format: &str) -> Cli {
    world.cli(BINARY).without_app().args(["score", "llvm/llvm-project", "--format", format])
}

/// The alarms of a scorecard, counted as "first verdict, what settled it: count".
fn cells_of(card: &Value) -> Vec<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    for alarm in card["alarms"].as_array().expect("a list") {
        let verdict = alarm["first"]["verdict"].as_str().expect("a verdict");
        let proof = alarm["failures"][0]["settled_by"].as_str().unwrap_or("unsettled");
        *counts.entry(format!("{verdict}, {proof}")).or_default() += 1;
    }
    counts.iter().map(|(cell, count)| format!("{cell}: {count}")).collect()
}

async fn cells(world: &World) -> Vec<String> {
    world.settle().await;
    cells_of(&score(world, "json").run().await.json())
}

#[tokio::test]
async fn a_back_filled_history_is_scored_offline_in_every_format() {
    let mut world = new_world().await;
    let excused = world.time.ago(days(9), || {
        broke_a_builder(&world, TEST_FILE, TEST).revert();
        broke_a_builder(&world, SUPPORT_FILES[0], "MLIR :: IR/unexplained.mlir");
        let flaked = broke_a_builder(&world, SUPPORT_FILES[1], "MLIR :: IR/flaked.mlir");
        world.builder(&format!("linux-{}", flaked.number)).passes();
        let cleared = broke_a_builder(&world, BOLT_FILE, "MLIR :: IR/cleared.mlir");
        cleared.set_title(MAINTAINER, "Tell @everyone | <b>now</b>");
        cleared.revert();
        cleared
    });
    world.start().await;
    excused.comment(TRIAGER, "/alibi related");
    let expected = [
        "related, unsettled: 1",
        "unclear, passed_again: 1",
        "unclear, unsettled: 1",
        "unrelated, person_said_related: 1",
    ];
    assert_eq!(cells(&world).await, expected);
    world.stop().await;
    let (before, calls) = (
        world.database.dump().await,
        world.github.calls.all().len() + world.buildbot.calls.all().len(),
    );
    insta::assert_snapshot!("text", score(&world, "text").run().await.success());
    insta::assert_snapshot!("markdown", score(&world, "markdown").run().await.success());
    assert_eq!(world.github.calls.all().len() + world.buildbot.calls.all().len(), calls);
    assert_eq!(world.database.dump().await, before);
}

#[tokio::test]
async fn later_sightings_and_issues_do_not_reach_back() {
    let mut world = new_world().await;
    world.time.ago(days(3), || failed_premerge(&world, SUPPORT_FILES[0]));
    world.time.ago(days(2), || open_tracker(&world));
    world.time.ago(days(1), || {
        (0..3).for_each(|_| drop(broke_a_builder(&world, SUPPORT_FILES[1], TEST)))
    });
    world.start().await;
    assert_eq!(cells(&world).await, ["unclear, unsettled: 1", "unrelated, unsettled: 3"]);
}

#[tokio::test]
async fn an_issue_counts_with_the_text_that_it_had_then() {
    let mut world = new_world().await;
    world.start().await;
    let issue = world.repo.issue("Something is flaky", "No details yet.").open();
    failed_premerge(&world, SUPPORT_FILES[0]);
    world.settle().await;
    issue.set_body(
        "reporter",
        &format!("{TEST} fails on the buildbots:\n{}", Failure::test(TEST).output()),
    );
    assert_eq!(cells(&world).await, ["unclear, unsettled: 1"]);
    failed_premerge(&world, SUPPORT_FILES[1]);
    assert_eq!(cells(&world).await, ["unclear, unsettled: 1", "unrelated, unsettled: 1"]);
}

#[tokio::test]
async fn an_issue_that_was_closed_later_was_open_then() {
    let mut world = new_world().await;
    let issue = world.time.ago(days(5), || open_tracker(&world));
    world.time.ago(days(3), || failed_premerge(&world, SUPPORT_FILES[0]));
    world.time.ago(days(2), || issue.close());
    world.time.ago(days(1), || failed_premerge(&world, SUPPORT_FILES[0]));
    world.start().await;
    assert_eq!(cells(&world).await, ["unclear, unsettled: 1", "unrelated, unsettled: 1"]);
}

#[tokio::test]
async fn nothing_that_happens_to_a_witness_later_changes_a_first_verdict() {
    let mut world = new_world().await;
    let witnesses =
        [(20, "llvm/lib/Support/APInt.cpp"), (10, SUPPORT_FILES[1])].map(|(age, file)| {
            world.time.ago(days(age), || {
                let pull = broke_a_builder(&world, file, TEST);
                world.builder(&format!("linux-{}", pull.number)).passes();
                pull
            })
        });
    world.start().await;
    failed_premerge(&world, SUPPORT_FILES[0]);
    assert_eq!(
        cells(&world).await,
        ["unclear, passed_again: 1", "unrelated, passed_again: 1", "unrelated, unsettled: 1"]
    );
    witnesses[0].revert();
    witnesses[1].comment(TRIAGER, "/alibi related");
    witnesses[1].revert();
    let expected = [
        "unclear, passed_again: 1",
        "unrelated, person_said_related: 1",
        "unrelated, unsettled: 1",
    ];
    assert_eq!(cells(&world).await, expected);
}

#[tokio::test]
async fn a_correction_settles_an_alarm_and_an_authors_claim_does_not() {
    let mut world = new_world().await;
    world.start().await;
    let pulls = [BOLT_FILE, TEST_FILE, TEST_FILE].map(|file| failed_premerge(&world, file));
    world.settle().await;
    pulls[0].comment(&pulls[0].author(), "/alibi related");
    pulls[1].comment(TRIAGER, "/alibi unrelated");
    pulls[2].comment(&pulls[2].author(), "/alibi unrelated");
    let expected = [
        "related, person_said_unrelated: 1",
        "related, unsettled: 1",
        "unrelated, person_said_related: 1",
    ];
    assert_eq!(cells(&world).await, expected);
}

#[tokio::test]
async fn a_re_run_that_passed_settles_the_alarm_and_is_no_part_of_the_first_verdict() {
    let mut world = new_world().await;
    world.start().await;
    let pull = failed_premerge(&world, SUPPORT_FILES[0]);
    world.settle().await;
    pull.premerge(Premerge::passed());
    assert_eq!(cells(&world).await, ["unclear, passed_again: 1"]);
}

#[tokio::test]
async fn a_pass_after_a_fix_is_no_pass() {
    let mut world = new_world().await;
    world.time.ago(days(2), || {
        let pull = broke_a_builder(&world, SUPPORT_FILES[0], TEST);
        world.repo.commit("Update an expectation", [TEST_FILE]);
        world.builder(&format!("linux-{}", pull.number)).passes();
    });
    world.start().await;
    assert_eq!(cells(&world).await, ["unclear, unsettled: 1"]);
}

#[tokio::test]
async fn a_revert_says_nothing_of_an_earlier_commit() {
    let mut world = new_world().await;
    world.start().await;
    let pull = failed_premerge(&world, BOLT_FILE);
    world.settle().await;
    pull.push([TEST_FILE]);
    pull.merge();
    pull.revert();
    assert_eq!(cells(&world).await, ["unrelated, unsettled: 1"]);
}

#[tokio::test]
async fn since_leaves_out_older_reports_and_still_remembers_them() {
    let world = World::on_system_clock().await;
    for age in [20, 12, 1] {
        world
            .time
            .ago(days(age), || broke_a_builder(&world, SUPPORT_FILES[usize::from(age == 1)], TEST));
    }
    world.cli(BINARY).without_app().args(["backfill", "llvm/llvm-project"]).run().await.success();
    let card = score(&world, "json").args(["--since", "7d"]).run().await.json();
    assert_eq!(cells_of(&card), ["unrelated, unsettled: 1"]);
    assert!(
        score(&world, "text")
            .args(["--since", "1h"])
            .run()
            .await
            .success()
            .starts_with("No CI failure")
    );
}

#[tokio::test]
async fn without_data_it_points_to_the_back_fill_and_creates_nothing() {
    let mut world = new_world().await;
    let file = world.use_sqlite().folder().join("alibi.db");
    assert!(
        score(&world, "text")
            .run()
            .await
            .failure()
            .contains("run `alibi backfill llvm/llvm-project`")
    );
    assert!(!file.exists());
    std::fs::write(&file, "").unwrap();
    assert!(score(&world, "text").run().await.failure().contains("not a database of Alibi's"));
    world.start().await;
    let error = world.cli(BINARY).args(["score", "llvm/other"]).run().await.failure();
    assert!(error.contains("holds nothing of llvm/other"), "{error}");
}
