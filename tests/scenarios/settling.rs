//! How the scorecard settles an alarm: failure by failure, and only by what was observed.

use alibi_kit::*;
use serde_json::{Value, json};

use crate::BINARY;
use crate::broken_now::Month;

const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const SUPPORT_FILE: &str = "llvm/lib/Support/StringMap.cpp";
const TWIN: &str = "premerge-monolithic-linux";
const TEST: &str = "MLIR :: IR/first.mlir";

async fn new_world() -> World {
    let mut world = World::new().await;
    world.set("--mode", "shadow").watch_buildbot();
    world
}

async fn score(world: &World, format: &str) -> Output {
    world
        .cli(BINARY)
        .without_app()
        .args(["score", "llvm/llvm-project", "--format", format])
        .run()
        .await
}

/// Plays a past day. Gives each alarm as "outcome: what settled each failure".
async fn settled(acts: impl FnOnce(&World)) -> Vec<String> {
    let mut world = new_world().await;
    world.time.ago(days(1), || acts(&world));
    world.start().await;
    let describe = |alarm: &Value| {
        let proofs = alarm["failures"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["settled_by"].as_str().unwrap_or("-"));
        format!("{}: {}", alarm["outcome"].as_str().unwrap(), Vec::from_iter(proofs).join(", "))
    };
    score(&world, "json").await.json()["alarms"].as_array().unwrap().iter().map(describe).collect()
}

#[tokio::test]
async fn the_scorecard_leads_with_three_figures() {
    let mut world = new_world().await;
    Month::play(&mut world);
    world.start().await;
    let text = score(&world, "text").await.success();
    let lead = "- False alarms cleared: 7 of 7 (100%)\n- Real breaks excused: 0 of 2 (0%)\n\
                - Alarms still unsettled: 5 of 14 (36%)\n";
    assert!(text.starts_with(lead), "{text}");
    let outcomes = &score(&world, "json").await.json()["outcomes"];
    // The disk is still full, main has not run since its victims did, and the author has not
    // pushed.
    assert_eq!(outcomes["unsettled"], json!({ "unrelated": 4, "unclear": 0, "related": 1 }));
    crate::broken_now::scored(&world, "/repos/llvm/llvm-project/scorecard")
        .await
        .says("Real breaks excused: 0 of 2");
}

#[tokio::test]
async fn a_real_break_that_was_excused_is_counted_and_linked_even_if_it_was_fixed_forward() {
    let mut world = new_world().await;
    let pull = world.time.ago(days(1), || {
        let (pull, builder) = (world.repo.pull([BOLT_FILE]).merged(), world.builder("mlir-linux"));
        builder.reports(&pull, [Failure::test(TEST)]);
        (0..2).for_each(|_| builder.fails([Failure::test(TEST)]));
        world.repo.commit("Update an expectation", ["mlir/test/IR/first.mlir"]);
        builder.passes();
        pull
    });
    world.start().await;
    let text = score(&world, "text").await.success();
    assert!(text.contains("Real breaks excused: 1 of 1"), "{text}");
    assert!(text.contains(&format!("were excused:\n\n- pull request {} ", pull.number)), "{text}");
}

#[tokio::test]
async fn one_real_failure_beside_a_flake_makes_a_real_break() {
    let alarms = settled(|world| {
        let (builder, real) =
            (world.builder("mlir-linux"), Failure::test("MLIR :: IR/second.mlir"));
        builder.reports(
            &world.repo.pull([SUPPORT_FILE]).merged(),
            [Failure::test(TEST), real.clone()],
        );
        (0..2).for_each(|_| builder.fails([real.clone()]));
    });
    assert_eq!(alarms.await, ["real_break: passed_again, broke_main"]);
}

#[tokio::test]
async fn a_verdict_does_not_settle_itself_and_nor_does_a_revert_that_no_build_followed() {
    let alarms = settled(|world| {
        world.repo.issue(&format!("{TEST} is flaky"), &Failure::test(TEST).output()).open();
        let pull = world.repo.pull([BOLT_FILE]).merged();
        world.builder("mlir-linux").reports(&pull, [Failure::test(TEST)]);
        pull.revert();
    });
    assert_eq!(alarms.await, ["unsettled: -"]);
}

#[tokio::test]
async fn mains_builds_settle_a_failure_that_was_merged_unchanged() {
    for (stays_red, expected) in
        [(false, "false_alarm: passed_again"), (true, "real_break: broke_main")]
    {
        let alarms = settled(|world| {
            let (pull, twin) = (world.repo.pull([SUPPORT_FILE]).open(), world.builder(TWIN));
            twin.passes();
            pull.premerge(Premerge::linux([Failure::test(TEST)]));
            pull.merge();
            world.repo.commit("Tidy up", [BOLT_FILE]);
            (0..2).for_each(|_| {
                if stays_red { twin.fails([Failure::test(TEST)]) } else { twin.passes() }
            });
        });
        assert_eq!(alarms.await, [expected]);
    }
}

#[tokio::test]
async fn a_push_settles_only_what_is_no_one_off_and_only_if_main_was_watched() {
    let error = Failure::compile(SUPPORT_FILE, "use of undeclared identifier 'count'");
    for (failure, is_watched, expected) in [
        (error.clone(), true, "real_break: fixed_by_push"),
        (error, false, "unsettled: -"),
        (Failure::test(TEST), true, "unsettled: -"),
    ] {
        let alarms = settled(|world| {
            world.builder(TWIN).passes_times(usize::from(is_watched));
            let pull = world.repo.pull([SUPPORT_FILE]).open();
            pull.premerge(Premerge::linux([failure]));
            pull.push([SUPPORT_FILE]);
            pull.premerge(Premerge::passed());
        });
        assert_eq!(alarms.await, [expected]);
    }
}
