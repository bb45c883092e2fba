//! `alibi check`, as a contributor with no App runs it.

use alibi_kit::*;
use serde_json::{Value, json};

use crate::BINARY;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/transfer-folding.mlir";
const TEST_FILE: &str = "mlir/test/Dialect/Vector/transfer-folding.mlir";
/// These can affect the test, and nothing points to them.
const SUPPORT_FILES: [&str; 2] = ["llvm/lib/Support/StringMap.cpp", "llvm/lib/Support/Path.cpp"];

async fn new_world() -> World {
    let mut world = World::on_system_clock().await;
    world.use_sqlite();
    world
}

fn check(world: &World, target: &str) -> Cli {
    world.cli(BINARY).without_app().args(["check", target])
}

async fn result(world: &World, pull: &Pull) -> Value {
    check(world, &pull.url()).args(["--format", "json"]).run().await.json()
}

fn failed(world: &World, file: &str) -> Pull {
    world.time.ago(hours(1), || {
        let pull = world.repo.pull([file]).open();
        pull.premerge(Premerge::linux([Failure::test(TEST)]));
        pull
    })
}

/// Another author's merged pull request that the same failure hit.
fn witness(world: &World, age: i64) -> Pull {
    world.time.ago(days(age), || {
        let pull = world.repo.pull([SUPPORT_FILES[1]]).merged();
        world.builder("mlir-x86_64-linux").reports(&pull, [Failure::test(TEST)]);
        pull
    })
}

fn tracker(world: &World) -> Thread {
    let (title, body) = (format!("{TEST} is flaky on the buildbots"), Failure::test(TEST).output());
    world.time.ago(days(5), || world.repo.issue(&title, &body).open())
}

#[tokio::test]
async fn it_gives_the_verdict_of_any_age_and_writes_nothing_anywhere() {
    let world = new_world().await;
    let pull = world.time.ago(days(400), || failed(&world, TEST_FILE));
    let text = check(&world, &pull.url()).run().await.success();
    assert!(
        text.starts_with("Before the merge\n\nProbably related") && !text.contains("/alibi"),
        "{text}"
    );
    let markdown = check(&world, &pull.url()).args(["--format", "markdown"]).run().await.success();
    assert!(markdown.starts_with("<!--") && markdown.contains("**Probably related"), "{markdown}");
    assert_eq!(world.github.calls.writes().len(), 0);
    let files: Vec<_> =
        std::fs::read_dir(world.folder()).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(files, ["key.pem"]);
}

#[tokio::test]
async fn searches_find_the_issues_of_the_real_examples() {
    let world = new_world().await;
    let expected = [
        (148009, "unrelated", json!([54321])),
        (142902, "unclear", json!([])),
        (191974, "unrelated", json!([177477])),
    ];
    for (number, verdict, issues) in expected {
        let result = result(&world, &world.example(number)).await;
        assert_eq!(
            (&result["verdict"], &result["issues"]),
            (&json!(verdict), &issues),
            "{result:#}"
        );
    }
}

#[tokio::test]
async fn searches_find_other_pull_requests_within_the_anonymous_limits() {
    let world = new_world().await;
    let pull = failed(&world, SUPPORT_FILES[0]);
    assert_eq!(result(&world, &pull).await["verdict"], "unclear");
    (2..30).for_each(|age| drop(witness(&world, age)));
    world.github.calls.clear();
    let result = result(&world, &pull).await;
    assert_eq!(
        result["reports"][0]["failures"][0]["evidence"][0]["kind"], "seen_elsewhere",
        "{result:#}"
    );
    assert_eq!(result["verdict"], "unrelated");
    // Searches have a limit of their own. Of the other 60 calls of an hour, it leaves half.
    let (all, searches) =
        (world.github.calls.all(), world.github.calls.to("GET /search/issues").len());
    assert!(searches <= 3 && all.len() - searches <= 30, "{all:#?}");
}

#[tokio::test]
async fn a_reverted_pull_request_that_a_search_finds_is_no_witness() {
    let world = new_world().await;
    let (witnesses, pull) =
        ([witness(&world, 20), witness(&world, 10)], failed(&world, SUPPORT_FILES[0]));
    assert_eq!(result(&world, &pull).await["verdict"], "unrelated");
    world.time.ago(days(9), || witnesses.map(|witness| witness.revert()));
    assert_eq!(result(&world, &pull).await["verdict"], "unclear");
}

#[tokio::test]
async fn many_failures_cost_a_few_searches() {
    let world = new_world().await;
    let pull = world.time.ago(hours(1), || {
        let pull = world.repo.pull([SUPPORT_FILES[0]]).open();
        pull.premerge(Premerge::linux(
            (0..40).map(|index| Failure::test(&format!("MLIR :: IR/case-{index}.mlir"))),
        ));
        pull
    });
    let output = check(&world, &pull.url()).run().await;
    assert!(output.stderr.contains("searched for 3 of 40 failures"), "{output:?}");
    assert_eq!(world.github.calls.to("GET /search/issues").len(), 6);
}

#[tokio::test]
async fn a_failed_search_is_a_notice_and_no_error() {
    let world = new_world().await;
    let pull = failed(&world, BOLT_FILE);
    for status in [422, 429, 503] {
        world.github.faults.once("GET /search/issues", Fault::Status(status));
        let output = check(&world, &pull.url()).run().await;
        assert!(output.stderr.contains("a search failed"), "{output:?}");
        assert!(output.success().contains("Probably unrelated"));
    }
}

#[tokio::test]
async fn the_local_database_replaces_the_searches_and_stays_as_it_was() {
    let world = World::on_system_clock().await;
    let issue = tracker(&world);
    world.cli(BINARY).without_app().args(["backfill", "llvm/llvm-project"]).run().await.success();
    let (before, pull) = (world.database.dump().await, failed(&world, SUPPORT_FILES[0]));
    let result = result(&world, &pull).await;
    assert_eq!(
        (&result["verdict"], &result["issues"]),
        (&json!("unrelated"), &json!([issue.number]))
    );
    assert_eq!(world.github.calls.to("GET /search/issues").len(), 0);
    assert_eq!(world.database.dump().await, before);
}

#[tokio::test]
async fn a_database_of_other_repositories_does_not_replace_the_searches() {
    let world = new_world().await;
    world.github.create_repo("llvm/other");
    world.cli(BINARY).without_app().args(["backfill", "llvm/other"]).run().await.success();
    let issue = tracker(&world);
    assert_eq!(
        result(&world, &failed(&world, SUPPORT_FILES[0])).await["issues"],
        json!([issue.number])
    );
}

#[tokio::test]
async fn a_correction_in_the_local_database_counts() {
    let mut world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(Premerge::linux([Failure::test(TEST)]));
    pull.comment(TRIAGER, "/alibi related");
    world.settle().await;
    world.stop().await;
    pull.expect(Verdict::Related);
    assert_eq!(result(&world, &pull).await["verdict"], "related");
}

#[tokio::test]
async fn it_says_why_there_is_nothing_to_judge() {
    let world = new_world().await;
    let (quiet, passed, pushed) =
        (world.repo.pull([BOLT_FILE]).open(), failed(&world, BOLT_FILE), failed(&world, BOLT_FILE));
    quiet.comment(STRANGER, &Premerge::linux([Failure::test(TEST)]).comment());
    passed.premerge(Premerge::passed());
    pushed.push([TEST_FILE]);
    for (pull, outcome, reason) in [
        (quiet, "none", "no red job and no CI report"),
        (passed, "passed", "passed"),
        (pushed, "outdated", "last push"),
    ] {
        let text = check(&world, &pull.url()).run().await.success();
        assert!(text.starts_with("Nothing to judge") && text.contains(reason), "{text}");
        let result = result(&world, &pull).await;
        assert_eq!((&result["outcome"], &result["verdict"]), (&json!(outcome), &Value::Null));
    }
}

#[tokio::test]
async fn every_way_to_name_a_pull_request_works() {
    let world = new_world().await;
    let url = failed(&world, BOLT_FILE).url();
    let ends = ["/", "/files", "#issuecomment-5", "?w=1"].map(|end| format!("{url}{end}"));
    for target in ends
        .iter()
        .map(String::as_str)
        .chain(["LLVM/llvm-project#1", "github.com/llvm/llvm-project/pull/1"])
    {
        assert!(
            check(&world, target).run().await.success().contains("Probably unrelated"),
            "{target}"
        );
    }
}

#[tokio::test]
async fn the_host_of_an_address_gets_neither_a_call_nor_the_token() {
    let (world, elsewhere) = (new_world().await, GitHub::start(Time::system()).await);
    world.repo.set_private(true);
    let target =
        format!("{}/llvm/llvm-project/pull/{}", elsewhere.url(), failed(&world, BOLT_FILE).number);
    let output =
        check(&world, &target).env("GH_TOKEN", world.github.personal_token(MAINTAINER)).run().await;
    assert!(output.stderr.contains("ALIBI_GITHUB_API_URL"), "{output:?}");
    assert!(output.success().contains("Probably unrelated"));
    assert_eq!(elsewhere.calls.all().len(), 0);
}

#[tokio::test]
async fn errors_name_their_cause() {
    let world = new_world().await;
    let (issue, url) =
        (format!("llvm/llvm-project#{}", tracker(&world).number), failed(&world, BOLT_FILE).url());
    for (target, cause) in [
        ("llvm/llvm-project", "owner/name#123"),
        ("llvm/llvm-project#99999999999999999999999", "owner/name#123"),
        ("../..#1", "owner/name"),
        ("llvm/nothing#1", "no repository llvm/nothing"),
        (&issue, "has no pull request 1"),
    ] {
        let error = check(&world, target).run().await.failure();
        assert!(error.contains(cause), "{target}: {error}");
    }
    let error = check(&world, &url).env("GITHUB_TOKEN", "expired").run().await.failure();
    assert!(
        error.contains("does not accept GITHUB_TOKEN") && !error.contains("expired"),
        "{error}"
    );
    world.github.faults.once("GET /pulls/*", Fault::PrimaryLimit(minutes(30)));
    let error = check(&world, &url).run().await.failure();
    assert!(
        error.contains("rate limit is reached until") && error.contains("set GITHUB_TOKEN"),
        "{error}"
    );
}
