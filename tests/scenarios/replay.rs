//! `alibi score` replays what the App says live.

use alibi_kit::*;
use serde_json::{Value, json};

use crate::BINARY;

/// What a reply says, in the terms of `score`.
fn opinion(pull: &Pull, merged: &[&Pull]) -> Value {
    let reply =
        pull.replies().into_iter().find(|reply| reply.verdict().is_some()).expect("a verdict");
    let body = reply.body();
    let numbers = |pattern: &str| -> Vec<u64> {
        let pattern = regex::Regex::new(pattern).unwrap();
        let mut numbers =
            Vec::from_iter(pattern.captures_iter(&body).map(|found| found[1].parse().unwrap()));
        numbers.dedup();
        numbers
    };
    let is_blamed_itself = body.contains("Main passed before this change").then_some(pull.number);
    let culprit =
        numbers(r"It began on main with [^.]*?pull request (\d+)").pop().or(is_blamed_itself);
    let commit = |number| {
        merged.iter().find(|it| it.number == number).and_then(|it| it.merge_commit()).unwrap().sha
    };
    json!({
        "verdict": format!("{:?}", reply.verdict().unwrap()).to_lowercase(),
        "issues": numbers(r"\[issue (\d+)\]"),
        "culprit": culprit.map(commit),
    })
}

#[tokio::test]
async fn the_live_app_says_what_score_reports_as_first_and_last() {
    let mut world = World::new().await;
    world.set("--poll-seconds", 3600).watch_buildbot().start().await;
    let [flaky, broken, tracked, once, own] = ["flaky", "broken", "tracked", "once", "own"]
        .map(|name| Failure::test(&format!("MLIR :: IR/{name}.mlir")));
    let open = |name: &str| world.repo.pull([format!("llvm/lib/Support/{name}.cpp")]).open();
    let (twin, other) = (world.builder("premerge-monolithic-linux"), world.builder("mlir-windows"));
    let culprit = open("Culprit");
    let mut first = Vec::new();
    let mut answered = async |pull: &Pull| {
        world.settle().await;
        first.push((pull.clone(), opinion(pull, &[&culprit])));
    };
    let failing = |name: &str, failure: &Failure| {
        let pull = open(name);
        pull.premerge(Premerge::linux([failure.clone()]));
        pull
    };

    answered(&failing("BeforeTheFlake", &flaky)).await;
    twin.passes_times(2);
    twin.fails([flaky.clone()]);
    twin.passes_times(2);
    world.pass(hours(10)).await;
    answered(&failing("AfterTheFlake", &flaky)).await;

    answered(&failing("BeforeTheIssue", &tracked)).await;
    world
        .repo
        .issue("MLIR :: IR/tracked.mlir is flaky on the buildbots", &tracked.output())
        .by(TRIAGER)
        .open();
    answered(&failing("AfterTheIssue", &tracked)).await;

    let unlucky = open("Unlucky");
    other.reports(&unlucky, [once]);
    answered(&unlucky).await;
    other.passes();

    let careless = world.repo.pull(["mlir/test/IR/own.mlir"]).open();
    careless.premerge(Premerge::linux([own]));
    answered(&careless).await;

    twin.reports(&culprit, [broken.clone()]);
    answered(&culprit).await;
    answered(&failing("FirstVictim", &broken)).await;
    (0..2).for_each(|_| twin.fails([broken.clone()]));
    world.pass(hours(1)).await;
    answered(&failing("LaterVictim", &broken)).await;
    culprit.revert();
    twin.passes();
    world.pass(hours(2)).await;

    let said =
        |(pull, first): &(Pull, Value)| (pull.number, first.clone(), opinion(pull, &[&culprit]));
    let mut live = Vec::from_iter(first.iter().map(said));
    let card = world
        .cli(BINARY)
        .without_app()
        .args(["score", "llvm/llvm-project", "--format", "json"])
        .run()
        .await;
    let gist = |it: &Value| json!({ "verdict": it["verdict"], "issues": it["issues"], "culprit": it["culprit"] });
    let scored = |alarm: &Value| {
        (alarm["pull_request"].as_u64().unwrap(), gist(&alarm["first"]), gist(&alarm["last"]))
    };
    let mut replayed = Vec::from_iter(card.json()["alarms"].as_array().unwrap().iter().map(scored));
    live.sort_by_key(|alarm| alarm.0);
    replayed.sort_by_key(|alarm| alarm.0);
    assert_eq!(live, replayed);

    let changed = live.iter().filter(|(_, first, last)| first != last).count();
    let with_culprit = live.iter().filter(|(.., last)| last["culprit"].is_string()).count();
    assert_eq!((changed, with_culprit), (5, 3), "the story has news for several alarms: {live:#?}");
}
