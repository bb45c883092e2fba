//! Verdicts that rest on main's own runs, which nobody was told of.

use alibi_kit::*;

use crate::vector::*;

/// It runs on main what premerge runs on Linux.
const TWIN: &str = "premerge-monolithic-linux";
const FLAKY: &str = "on main, without this change";

async fn polling() -> World {
    let mut world = World::new().await;
    world.set("--poll-seconds", 1800).watch_buildbot().start().await;
    world
}

async fn next_poll(world: &World) {
    world.pass(hours(5)).await;
}

fn flake(builder: &Builder) {
    builder.passes_times(3);
    builder.fails([failure()]);
    builder.passes_times(2);
}

/// The same test, failing in another way, is the control.
async fn expect_only_the_flake_to_be_cleared(world: &World) {
    failed(world, SUPPORT_FILE).await.expect(Verdict::Unrelated).says(FLAKY);
    let crashed = world.repo.pull([WITNESS_FILE]).open();
    crashed.premerge(Premerge::linux([crash()]));
    world.settle().await;
    crashed.expect(Verdict::Unclear).lacks(FLAKY);
}

#[tokio::test]
async fn a_flake_that_only_mains_builds_showed_clears_a_pull_request() {
    let world = polling().await;
    flake(&world.builder(TWIN));
    next_poll(&world).await;
    expect_only_the_flake_to_be_cleared(&world).await;
}

#[tokio::test]
async fn a_back_fill_finds_a_flake_behind_the_first_page_of_builds() {
    let mut world = World::new().await;
    world.time.ago(days(10), || flake(&world.builder(TWIN)));
    world.time.ago(days(5), || world.builder("libc-x86_64").passes_times(120));
    world.watch_buildbot().start().await;
    expect_only_the_flake_to_be_cleared(&world).await;
}

#[tokio::test]
async fn without_watching_main_its_flake_stays_unknown() {
    let mut world = World::new().await;
    world.time.ago(days(10), || flake(&world.builder(TWIN)));
    world.set("--watch-main", false).watch_buildbot().start().await;
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear);
    assert_eq!(world.buildbot.calls.all().len(), 0);
}

#[tokio::test]
async fn a_flake_that_main_shows_later_edits_the_reply() {
    let world = polling().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unclear);
    flake(&world.builder(TWIN));
    next_poll(&world).await;
    assert_eq!(pull.expect(Verdict::Unrelated).says(FLAKY).id, pull.reply().id);
}

#[tokio::test]
async fn a_flake_in_a_run_of_actions_on_main_clears_a_pull_request() {
    const JOB: &str = "Build and Test Linux";
    let world = World::started().await;
    for job in [Job::passed(JOB), Job::failed(JOB, [failure()]), Job::passed(JOB)] {
        world.repo.run_on_main(Premerge::WORKFLOW, [job]);
        world.settle().await;
    }
    expect_only_the_flake_to_be_cleared(&world).await;
}

#[tokio::test]
async fn a_break_with_many_victims_keeps_its_culprit_and_excuses_nothing_once_it_is_over() {
    let (mut world, began) = (polling().await, "It began on main with");
    world.patience *= 5;
    let builder = world.builder(TWIN);
    builder.passes();
    let culprit = world.repo.pull([NEAR_FILE]).merged();
    (0..3).for_each(|_| builder.fails([failure()]));
    next_poll(&world).await;
    let victims = Vec::from_iter((0..26).map(|index| {
        let pull = world.repo.pull([format!("llvm/lib/Support/Part{index}.cpp")]).open();
        pull.premerge(failing());
        pull
    }));
    world.settle().await;
    let last = failed(&world, SUPPORT_FILE).await;
    for victim in victims.iter().chain([&last]) {
        victim.expect(Verdict::Unrelated).says(began).says(&format!("/pull/{})", culprit.number));
    }

    culprit.revert();
    builder.passes_times(2);
    world.pass(minutes(30)).await;
    last.expect(Verdict::Unrelated).says(began);
    for victim in victims.iter().chain([&last]) {
        victim.new_reply().says("Main is fixed");
    }
    failed(&world, WITNESS_FILE).await.expect(Verdict::Unclear).lacks(began);
}

#[tokio::test]
async fn a_change_near_the_test_is_cleared_only_once_the_builder_has_long_stayed_green() {
    let world = polling().await;
    let [steady, flaky] = ["mlir-linux", "mlir-aarch64"].map(|name| world.builder(name));
    let other_test = Failure::test("MLIR :: Dialect/Vector/invalid.mlir");
    let [innocent, brought_a_flake] =
        [(&steady, failure()), (&flaky, other_test.clone())].map(|(builder, failure)| {
            builder.passes();
            let pull = world.repo.pull([NEAR_FILE]).merged();
            builder.reports(&pull, [failure]);
            builder.passes_times(2);
            pull
        });
    next_poll(&world).await;
    innocent.expect(Verdict::Unclear);
    brought_a_flake.expect(Verdict::Unclear);

    flaky.fails([other_test]);
    [steady, flaky].iter().for_each(|builder| builder.passes_times(18));
    world.pass(hours(8)).await;
    innocent.expect(Verdict::Unrelated);
    brought_a_flake.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_flake_that_was_frequent_months_ago_does_not_explain_three_red_builds_today() {
    let mut world = World::new().await;
    let builder = world.builder(TWIN);
    world.time.ago(days(60), || (0..10).for_each(|_| flake(&builder)));
    world.time.ago(days(5), || builder.passes_times(60));
    world.set("--backfill-days", 90).set("--poll-seconds", 1800).watch_buildbot().start().await;
    world.pass(hours(5)).await;

    let culprit = world.repo.pull([SUPPORT_FILE]).merged();
    builder.reports(&culprit, [failure()]);
    world.settle().await;
    (0..2).for_each(|_| builder.fails([failure()]));
    next_poll(&world).await;
    culprit.expect(Verdict::Related);
    culprit
        .replies()
        .last()
        .unwrap()
        .says("Correction: this pull request probably caused a CI failure");
}
