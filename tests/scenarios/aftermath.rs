//! A reply stays true: through the revert, the fix and the reland, for the culprit and for its
//! victims.

use alibi_kit::*;

use crate::troubles::*;
use crate::vector::*;

fn pull_link(pull: &Pull) -> String {
    format!("[pull request {}]", pull.number)
}

#[tokio::test]
async fn after_a_revert_the_culprit_is_no_longer_asked_for_a_fix() {
    let (world, builder) = watched("").await;
    let culprit = break_main(&world, &builder, &[failure()]).await;
    culprit.expect(Verdict::Related).says("land a fix");
    let revert = culprit.revert();
    builder.passes();
    next_poll(&world).await;
    let reply = culprit.reply();
    reply
        .says(&format!("Reverted in {}", pull_link(&revert)))
        .says("passed again in [build")
        .lacks("land a fix");
    insta::assert_snapshot!(steady(&world, &reply.body()));
}

#[tokio::test]
async fn after_a_fix_the_culprit_has_nothing_to_do() {
    let (world, builder) = watched("").await;
    let culprit = break_main(&world, &builder, &[failure()]).await;
    let fix = world.repo.pull([TEST_FILE]).by(&culprit.author()).merged();
    builder.passes();
    next_poll(&world).await;
    culprit
        .reply()
        .says(&format!("Fixed in {}", pull_link(&fix)))
        .says("**Next:** nothing for you to do");
}

#[tokio::test]
async fn a_fix_after_one_red_build_counts_too() {
    let (world, builder) = watched("").await;
    let culprit = world.repo.pull([TEST_FILE]).merged();
    builder.reports(&culprit, [failure()]);
    world.settle().await;
    culprit.expect(Verdict::Related).says("land a fix");
    world.repo.pull([TEST_FILE]).by(&culprit.author()).merged();
    builder.passes();
    next_poll(&world).await;
    culprit.reply().says("passed again in").lacks("land a fix");
}

#[tokio::test]
async fn a_revert_is_noticed_without_buildbot() {
    let world = World::started().await;
    let culprit = world.repo.pull([TEST_FILE]).merged();
    world.builder("mlir-linux").reports(&culprit, [failure()]);
    world.settle().await;
    culprit.revert();
    world.pass(minutes(1)).await;
    culprit.reply().says("this change was reverted").lacks("land a fix");
}

#[tokio::test]
async fn a_victim_gets_one_comment_when_main_is_fixed_and_no_rerun_before_or_after() {
    let (world, builder) = watched("").await;
    let culprit = break_main(&world, &builder, &[failure()]).await;
    let (open, closed) = (victim(&world, [failure()]).await, victim(&world, [failure()]).await);
    let reply = open.expect(Verdict::Unrelated);
    reply
        .says(&format!("It began on main with {}", pull_link(&culprit)))
        .says("once main is fixed");
    ask(&world, &open, MAINTAINER, "/alibi rerun")
        .await
        .says("Update the branch once that is fixed");
    closed.close();

    culprit.revert();
    builder.passes();
    next_poll(&world).await;
    insta::assert_snapshot!(steady(
        &world,
        &format!("{}\n\n{}", reply.body(), open.new_reply().body())
    ));
    ask(&world, &open, MAINTAINER, "/alibi rerun")
        .await
        .says("That is fixed, so update the branch");
    assert_eq!(open.run_attempts(), 1);
    builder.passes();
    world.pass(hours(3)).await;
    assert_eq!((open.replies().len(), closed.replies().len(), culprit.replies().len()), (4, 1, 1));
}

#[tokio::test]
async fn a_victim_that_fails_after_the_fix_is_told_at_once_and_only_once() {
    let (world, builder) = watched("").await;
    let culprit = break_main(&world, &builder, &[failure()]).await;
    let late = world.repo.pull([SUPPORT_FILE]).open();
    culprit.revert();
    builder.passes();
    next_poll(&world).await;
    late.premerge(failing());
    next_poll(&world).await;
    late.reply().says("update the branch, since main is fixed");
    culprit.reply();
}

#[tokio::test]
async fn a_reland_lists_what_broke_and_what_has_passed_since() {
    let (world, builder) = watched("").await;
    let other = world.builder("mlir-windows");
    let culprit =
        world.repo.pull([TEST_FILE]).title("[mlir] Fold broadcasts of constants").merged();
    builder.reports(&culprit, [failure()]);
    other.reports(&culprit, [crash()]);
    next_poll(&world).await;
    culprit.revert();
    culprit.replies();

    let reland =
        world.repo.pull([TEST_FILE]).title("Reland \"[mlir] Fold broadcasts of constants\"").open();
    reland.premerge(Premerge::passed());
    insta::assert_snapshot!(steady(&world, &ask(&world, &reland, STRANGER, "/alibi").await.body()));
    reland.merge();
    other.passes();
    next_poll(&world).await;
    ask(&world, &reland, STRANGER, "/alibi")
        .await
        .says("passed on [`mlir-windows`]")
        .lacks("not run yet");
}

#[tokio::test]
async fn sixty_tests_with_one_assertion_are_one_row() {
    let world = World::started().await;
    let assertion =
        "mlir-opt: Casting.h:566: cast: Assertion `isa<To>(Val) && \"wrong vector kind\"' failed.";
    let pull = world.repo.pull([NEAR_FILE]).open();
    pull.premerge(Premerge::linux(tests(60).into_iter().map(|test| test.saying(assertion))));
    world.settle().await;
    let (reply, why) = (pull.reply(), ask(&world, &pull, STRANGER, "/alibi why").await);
    for text in [reply.body(), why.body()] {
        assert!(text.contains("60 tests hit an assertion") && text.len() < 1500, "{text}");
        assert_eq!(text.matches("wrong vector kind").count(), 1, "{text}");
    }
    insta::assert_snapshot!(steady(&world, &reply.body()));
}

#[tokio::test]
async fn a_reply_gives_the_total_of_pull_requests_and_links_its_job() {
    let (world, builder) = watched("").await;
    break_main(&world, &builder, &[failure()]).await.reply();
    for _ in 0..4 {
        victim(&world, [failure()]).await.reply();
    }
    let reply = victim(&world, [failure()]).await.reply();
    reply
        .says("has hit 5 pull requests")
        .says("[Linux premerge](https://github.com/llvm/llvm-project/actions/runs/");
}

#[tokio::test]
async fn the_way_to_reproduce_has_the_builders_options() {
    let (world, builder) = watched("").await;
    let pull = world.repo.pull([TEST_FILE]).merged();
    builder.reports(&pull, [failure()]);
    builder.was_configured_with(
        "cmake -G Ninja ../llvm '-DLLVM_ENABLE_PROJECTS=mlir;lld' -DLLVM_CCACHE_BUILD=ON",
    );
    world.settle().await;
    pull.reply().says(
        "```sh\ncmake '-DLLVM_ENABLE_PROJECTS=mlir;lld' build\nbuild/bin/llvm-lit -v mlir/test/",
    );
}

#[tokio::test]
async fn machine_trouble_has_no_way_to_reproduce() {
    let world = World::started().await;
    let killed = Failure::target(
        "lib/IR/CMakeFiles/LLVMCore.dir/Value.cpp.o",
        "c++: fatal error: Killed signal terminated program cc1plus",
    );
    for failure in [full_disk("Value"), killed] {
        victim(&world, [failure]).await.reply().lacks("To reproduce");
    }
}

#[tokio::test]
async fn a_cmake_error_is_shown_whole_and_no_rerun_is_advised() {
    let world = World::started().await;
    world.repo.allow_reruns();
    let error = "CMake Error at cmake/modules/AddLLVM.cmake:612 (add_library):\n  Cannot find source file:\n\n    \
                 Gear.cpp\n\n  Tried extensions .c .cc .cpp\n\n-- Configuring incomplete, errors occurred!";
    let reply = victim(&world, [Failure::step(error)]).await.reply();
    reply
        .says("Cannot find source file:")
        .says("Gear.cpp")
        .says("Tried extensions")
        .lacks("re-run");
}

/// Breaks the test in a build that also holds a change which cannot reach it, so that Buildbot
/// tells nobody.
async fn break_main_untold(world: &World, builder: &Builder) -> (Pull, Pull) {
    let (culprit, bystander) =
        (world.repo.pull([SUPPORT_FILE]).merged(), world.repo.pull([BOLT_FILE]).merged());
    builder.fails([failure()]);
    next_poll(world).await;
    culprit.expect_silence();
    (0..2).for_each(|_| builder.fails([failure()]));
    next_poll(world).await;
    (culprit, bystander)
}

#[tokio::test]
async fn with_tell_culprits_a_proved_culprit_gets_the_reply() {
    let (world, builder) = watched("tell_culprits: true").await;
    let (culprit, bystander) = break_main_untold(&world, &builder).await;
    culprit.expect(Verdict::Related).says("Main passed before this change").says("land a fix");
    bystander.expect_silence();
    culprit.revert();
    builder.passes();
    next_poll(&world).await;
    culprit.reply().says("Reverted in").lacks("land a fix");
}

#[tokio::test]
async fn by_default_no_culprit_is_told() {
    let (world, builder) = watched("").await;
    break_main_untold(&world, &builder).await.0.expect_silence();
}

#[tokio::test]
async fn help_links_the_page_for_contributors() {
    let mut world = World::new().await;
    world.set("--public-url", "https://alibi.example/").start().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    ask(&world, &pull, STRANGER, "/alibi help").await.says("](https://alibi.example/help)");
    world.app().get("/help").await.says("Re-run, or update the branch?");
}
