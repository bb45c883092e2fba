//! What is kept so as not to be worked out again, a flake's blips and the daily counts of runs, changes no verdict.

use alibi_kit::*;

use crate::BINARY;
use crate::troubles::*;
use crate::vector::*;

const LANDING: &str = "[Support] Cache the hashes of keys";

/// Buildbot comments on a pull request that meets these failures, and two days of green builds follow.
async fn blip(
    world: &World,
    builder: &Builder,
    failures: impl IntoIterator<Item = Failure>,
) -> Pull {
    let unlucky = world
        .repo
        .pull([format!("bolt/lib/Core/Part{}.cpp", world.time.now().as_second())])
        .merged();
    builder.reports(&unlucky, failures);
    next_poll(world).await;
    builder.passes_times(25);
    world.pass(days(2)).await;
    unlucky
}

async fn stored_blips(world: &World) -> usize {
    world.database.query("SELECT run FROM blips").await.len()
}

async fn score(world: &World) -> String {
    let card = world
        .cli(BINARY)
        .without_app()
        .args(["score", "llvm/llvm-project", "--format", "json"])
        .run()
        .await;
    card.json().to_string()
}

/// The scorecard, which replays each alarm, and each pull request's page, which has every finding.
async fn all_that_is_said(world: &mut World, pulls: &[Pull]) -> Vec<String> {
    // No page is kept over a restart.
    world.restart().await;
    let mut said = vec![score(world).await];
    for pull in pulls {
        pull.replies();
        let page = world.app().get(&format!("/repos/llvm/llvm-project/pull/{}", pull.number)).await;
        assert_eq!(page.status, 200);
        said.push(page.body);
    }
    said
}

async fn expect_the_same_without_blips(world: &mut World, pulls: &[Pull]) {
    let with_blips = all_that_is_said(world, pulls).await;
    world.database.query("DELETE FROM blips").await;
    assert_eq!(with_blips, all_that_is_said(world, pulls).await);
    assert_eq!(stored_blips(world).await, 0);
}

#[tokio::test]
async fn a_flake_and_a_break_of_the_same_test_are_judged_the_same_with_blips_and_without() {
    let (mut world, builder) = watched("").await;
    let mut pulls = Vec::new();
    for _ in 0..4 {
        pulls.push(blip(&world, &builder, [failure()]).await);
    }
    let cleared = victim(&world, [failure()]).await;
    cleared.expect(Verdict::Unrelated).says("It is flaky on main").says("4 of");
    assert_eq!(stored_blips(&world).await, 4);

    let culprit = break_main(&world, &builder, &[failure()]).await;
    (0..2).for_each(|_| builder.fails([failure()]));
    next_poll(&world).await;
    culprit.expect(Verdict::Related);
    let after_the_break = victim(&world, [failure()]).await;
    after_the_break.expect(Verdict::Unrelated).lacks("It began on main with");

    pulls.extend([cleared, culprit, after_the_break]);
    expect_the_same_without_blips(&mut world, &pulls).await;
}

#[tokio::test]
async fn a_blip_stays_for_the_replay_of_an_alarm_that_still_remembered_it() {
    let (mut world, builder) = watched("").await;
    world.set("--retention-days", 400).set("--poll-seconds", 86_400).restart().await;
    let mut pulls = vec![blip(&world, &builder, [failure()]).await];
    world.pass(days(80)).await;
    for _ in 0..7 {
        pulls.push(blip(&world, &builder, [failure()]).await);
    }
    // The first was 94 days old when the last came, which has had no occurrence after it.
    assert_eq!(stored_blips(&world).await, 7);
    expect_the_same_without_blips(&mut world, &pulls).await;
}

#[tokio::test]
async fn a_flake_that_a_landing_brought_is_held_against_the_next_under_any_title() {
    let (mut world, builder) = watched("").await;
    let landing = world.repo.pull([SUPPORT_FILE]).title(LANDING).by(STRANGER).merged();
    builder.reports(&landing, [failure()]);
    next_poll(&world).await;
    builder.passes_times(25);
    let mut pulls = vec![landing.clone()];
    for _ in 0..3 {
        pulls.push(blip(&world, &builder, [failure()]).await);
    }
    landing.revert();
    for title in [format!("Reland \"{LANDING}\""), LANDING.to_owned()] {
        let again = world.repo.pull([SUPPORT_FILE]).title(&title).by(STRANGER).open();
        again.premerge(failing());
        next_poll(&world).await;
        again.expect(Verdict::Related).lacks("It is flaky on main");
        pulls.push(again);
    }
    assert_eq!(stored_blips(&world).await, 4);
    expect_the_same_without_blips(&mut world, &pulls).await;
}

#[tokio::test]
async fn a_flake_does_not_excuse_a_second_failure_on_an_old_base_that_was_green() {
    let (mut world, builder) = watched("").await;
    for _ in 0..3 {
        blip(&world, &builder, [failure()]).await.replies();
    }
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(failing());
    for day in 0..2 {
        world.pass(days(1)).await;
        world.repo.commit("Tidy up", [format!("libc/src/part{day}.cpp")]);
        builder.passes();
    }
    next_poll(&world).await;
    pull.premerge(failing());
    next_poll(&world).await;
    pull.expect(Verdict::Unclear);
    assert_eq!(stored_blips(&world).await, 3);
    expect_the_same_without_blips(&mut world, &[pull]).await;
}

#[tokio::test]
async fn an_assertion_that_flakes_in_a_test_does_not_excuse_it_in_the_build() {
    let (world, builder) = watched("").await;
    for _ in 0..3 {
        blip(&world, &builder, [crash()]).await.replies();
    }
    let in_the_build = Failure::target("tools/mlir/include/Ops.h.inc", &crash().output());
    victim(&world, [in_the_build]).await.expect(Verdict::Related).lacks("It is flaky on main");
    victim(&world, [crash()]).await.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_run_in_which_more_failed_is_no_blip() {
    let (mut world, builder) = watched("").await;
    let both = || [failure(), Failure::test("MLIR :: IR/parser.mlir")];
    let mut pulls = vec![blip(&world, &builder, both()).await];
    for _ in 0..3 {
        pulls.push(blip(&world, &builder, [failure()]).await);
    }
    pulls.push(victim(&world, both()).await);
    assert_eq!(stored_blips(&world).await, 3);
    expect_the_same_without_blips(&mut world, &pulls).await;
}

#[tokio::test]
async fn a_database_from_before_the_daily_counts_gives_the_same_rates() {
    let (mut world, builder) = watched("").await;
    let mut pulls =
        vec![blip(&world, &builder, [failure()]).await, blip(&world, &builder, [failure()]).await];
    builder.loses_its_worker();
    world.pass(days(2)).await;
    pulls.push(victim(&world, [failure()]).await);
    let builds =
        world.database.query("SELECT id FROM runs WHERE watched = 1 AND result <> 0").await.len();
    pulls[2].expect(Verdict::Unrelated).says(&format!("2 of `{TWIN}`'s last {builds} builds"));

    let before = all_that_is_said(&mut world, &pulls).await;
    world.stop().await;
    for undo in [
        "DROP TABLE blips",
        "DROP TABLE daily_runs",
        "DELETE FROM _sqlx_migrations WHERE version = 3",
    ] {
        world.database.query(undo).await;
    }
    assert_eq!(
        before[0],
        score(&world).await,
        "a command that only reads upgrades the database too"
    );
    world.start().await;
    assert_eq!(before, all_that_is_said(&mut world, &pulls).await);
}

#[tokio::test]
async fn the_runs_of_a_back_fill_are_counted_for_as_long_as_they_are_kept() {
    let mut world = World::new().await;
    let builder = world.builder(TWIN);
    world.time.ago(days(20), || builder.passes_times(30));
    builder.fails([failure()]);
    builder.passes_times(5);
    world.set("--retention-days", 7).set("--poll-seconds", 3600).watch_buildbot().start().await;
    world.pass(days(1)).await;
    let builds = world.database.query("SELECT id FROM runs WHERE watched = 1").await.len();
    assert!(builds > 30);
    victim(&world, [failure()])
        .await
        .expect(Verdict::Unrelated)
        .says(&format!("last {builds} builds"));
}
