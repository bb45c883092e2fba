//! A Buildbot report is followed: the reported build's logs, and the builds after it.

use alibi_kit::*;

use crate::vector::*;

async fn watching() -> World {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    world
}

/// A merged pull request that changes `file`, and the builder that reported these failures on it.
async fn reported(world: &World, file: &str, failures: &[Failure]) -> (Pull, Builder) {
    let (pull, builder) = (world.repo.pull([file]).merged(), world.builder("mlir-linux"));
    builder.reports(&pull, failures.to_vec());
    world.settle().await;
    (pull, builder)
}

/// The same, with an `unclear` reply that waits for the next build.
async fn doubtful(world: &World) -> (Pull, Builder) {
    let (pull, builder) = reported(world, SUPPORT_FILE, &[failure()]).await;
    pull.expect(Verdict::Unclear).says("wait for the builder's next build");
    (pull, builder)
}

#[tokio::test]
async fn example_142902_is_unrelated_once_the_next_build_is_green() {
    let world = watching().await;
    let pull = world.example(142902);
    world.settle().await;
    pull.expect(Verdict::Unclear);
    Example::new(142902).builder(&world.buildbot).passes();
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unrelated).says("the builder's next");
    pull.reply();
}

#[tokio::test]
async fn example_142902_stays_unclear_when_a_revert_came_first() {
    let world = watching().await;
    let pull = world.example(142902);
    world.settle().await;
    pull.revert();
    Example::new(142902).builder(&world.buildbot).passes();
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unclear).says("a revert or a fix may have landed").lacks("wait for");
}

#[tokio::test]
async fn the_failures_that_the_comment_left_out_are_judged_too() {
    let world = watching().await;
    let failures = [Failure::test("Flang :: Driver/save-temps.f90"), failure()];
    let (pull, _) = reported(&world, TEST_FILE, &failures).await;
    pull.expect(Verdict::Related).says("save-temps.f90").says(TEST).lacks("only the first failure");
}

#[tokio::test]
async fn without_a_buildbot_url_nothing_is_looked_up_and_the_reply_says_so() {
    let world = World::started().await;
    let (pull, _) =
        reported(&world, BOLT_FILE, &[failure(), Failure::test("BOLT :: X86/reloc.s")]).await;
    world.pass(days(1)).await;
    pull.expect(Verdict::Unrelated).says("only the first failure");
    assert_eq!(world.buildbot.calls.all().len(), 0);
}

#[tokio::test]
async fn a_build_of_another_builder_is_not_read() {
    let world = watching().await;
    let (pull, builder) = (world.repo.pull([SUPPORT_FILE]).merged(), world.builder("mlir-linux"));
    builder.reports(&pull, [failure()]);
    builder.passes();
    builder.rename("libc-riscv");
    world.pass(days(1)).await;
    pull.expect(Verdict::Unclear).says("The full log is not available");
    assert_eq!(world.buildbot.calls.to("GET /steps").len(), 0);
}

#[tokio::test]
async fn a_next_build_that_has_ended_counts_in_the_first_reply() {
    let world = watching().await;
    let (pull, builder) = (world.repo.pull([SUPPORT_FILE]).merged(), world.builder("mlir-linux"));
    builder.reports(&pull, [failure()]);
    builder.passes();
    world.settle().await;
    assert_eq!(pull.expect(Verdict::Unrelated).edits(), 0);
}

#[tokio::test]
async fn a_build_that_is_running_or_lost_is_waited_out() {
    let world = watching().await;
    let (pull, builder) = doubtful(&world).await;
    builder.starts();
    world.pass(minutes(5)).await;
    builder.loses_its_worker();
    world.pass(minutes(10)).await;
    assert_eq!(pull.expect(Verdict::Unclear).edits(), 0);
    builder.passes();
    world.pass(minutes(15)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_pass_after_what_could_be_the_fix_excuses_nothing() {
    let fixes = [
        ("Handle empty keys", SUPPORT_FILE),
        ("Relax a pattern", TEST_FILE),
        ("Fix the bots", BOLT_FILE),
    ];
    for (message, file) in fixes {
        let world = watching().await;
        let (pull, builder) = doubtful(&world).await;
        world.repo.commit(message, [file]);
        builder.loses_its_worker();
        builder.passes();
        world.pass(minutes(5)).await;
        pull.expect(Verdict::Unclear).says("a revert or a fix may have landed");
    }
}

#[tokio::test]
async fn a_pass_on_a_revision_without_the_change_excuses_nothing() {
    let world = watching().await;
    let before = world.repo.commit("Update the release notes", ["flang/docs/ReleaseNotes.md"]);
    let (pull, builder) = doubtful(&world).await;
    builder.passes_on(&before);
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unclear).lacks("It passed in");
}

#[tokio::test]
async fn a_pass_excuses_neither_a_build_error_nor_a_change_to_the_test() {
    let broken = Failure::compile("mlir/lib/IR/Builders.cpp", "no member named 'lookup'");
    for (file, failure, verdict) in
        [(SUPPORT_FILE, broken, Verdict::Unclear), (TEST_FILE, failure(), Verdict::Related)]
    {
        let world = watching().await;
        let (pull, builder) = reported(&world, file, &[failure]).await;
        builder.passes();
        world.pass(minutes(5)).await;
        pull.expect(verdict);
    }
}

#[tokio::test]
async fn a_next_build_that_never_ran_the_test_tells_nothing() {
    let world = watching().await;
    let (pull, builder) = doubtful(&world).await;
    builder.fails([Failure::compile(BOLT_FILE, "expected ';'")]);
    builder.passes();
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_builder_that_stays_red_makes_it_related_with_one_new_comment() {
    let world = watching().await;
    let (pull, builder) = doubtful(&world).await;
    builder.fails([failure()]);
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Related).says("It still fails the same way");
    pull.new_reply().says("this pull request probably caused");
    builder.fails([failure()]);
    world.pass(days(3)).await;
    assert_eq!(pull.replies().len(), 2);
}

#[tokio::test]
async fn a_failure_that_comes_back_withdraws_the_excuse_with_one_correction() {
    let world = watching().await;
    let (pull, builder) = doubtful(&world).await;
    builder.passes();
    builder.passes();
    world.pass(hours(1)).await;
    pull.expect(Verdict::Unrelated);

    builder.fails([failure()]);
    world.pass(hours(1)).await;
    pull.expect(Verdict::Unclear).says("it may be a new flake");
    pull.new_reply().says("Correction");
    builder.fails([failure()]);
    world.pass(days(3)).await;
    assert_eq!(pull.replies().len(), 2);
}

#[tokio::test]
async fn a_known_flake_may_come_back() {
    let world = watching().await;
    tracker(&world.repo).open();
    let (pull, builder) = reported(&world, SUPPORT_FILE, &[failure()]).await;
    builder.passes();
    builder.fails([failure()]);
    world.pass(hours(1)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn the_pauses_grow_and_the_follow_up_ends_after_two_days() {
    let world = watching().await;
    let (pull, _) = doubtful(&world).await;
    let began = world.time.now();
    world.buildbot.calls.clear();
    world.pass(days(4)).await;
    let looks = world.buildbot.calls.to("GET /v2/builds");
    let pauses: Vec<_> =
        looks.windows(2).map(|pair| pair[1].at.duration_since(pair[0].at)).collect();
    // The last pause is cut to end on time.
    assert!(
        pauses[..pauses.len() - 1].is_sorted() && pauses[0] == minutes(2) && looks.len() < 30,
        "{pauses:?}"
    );
    assert_eq!(looks.last().unwrap().at, began + days(2));
    // Only the lists of installations go on, which confirm that the repository is public.
    let mut calls = world.github.calls.all().into_iter().filter(|it| it.path.starts_with("/repos"));
    assert!(calls.all(|call| call.at <= began + days(2)));
    pull.expect(Verdict::Unclear).lacks("Alibi will update");
}

#[tokio::test]
async fn a_follow_up_survives_a_restart() {
    let mut world = watching().await;
    let (pull, builder) = doubtful(&world).await;
    world.restart().await;
    builder.passes();
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn requests_are_named_and_nothing_finished_is_read_twice() {
    let world = watching().await;
    let (first, _) = reported(&world, BOLT_FILE, &[failure()]).await;
    world.pass(seconds(30)).await;
    let (second, builder) = reported(&world, BOLT_FILE, &[failure()]).await;
    builder.fails([failure()]);
    world.pass(hours(1)).await;
    let calls = world.buildbot.calls.all();
    assert!(calls.iter().all(|call| call.user_agent.starts_with("alibi/")));
    let lasting = ["GET /builders/*", "GET /steps", "GET /logs", "GET /raw"];
    for call in calls.iter().filter(|call| lasting.iter().any(|route| call.is(route))) {
        assert_eq!(
            calls.iter().filter(|other| other.path == call.path).count(),
            1,
            "{}",
            call.path
        );
    }
    first.replies();
    second.replies();
}

#[tokio::test]
async fn a_flood_of_logs_keeps_to_the_interval_across_two_replicas_and_is_read_in_the_end() {
    let mut world = World::new().await;
    world.set("--buildbot-interval-ms", 3000).watch_buildbot().add_replica().await;
    world.start().await;
    world.pass(minutes(1)).await;
    world.buildbot.calls.clear();
    let pulls = ["linux", "windows", "mac", "arm"].map(|system| {
        let (pull, builder) =
            (world.repo.pull([BOLT_FILE]).merged(), world.builder(&format!("mlir-{system}")));
        builder.reports(&pull, [failure()]);
        builder
            .fails((0..3).map(|index| Failure::test(&format!("MLIR :: IR/{system}{index}.mlir"))));
        pull
    });
    let reported = world.time.now();
    world.settle().await;
    // The manual clock has moved only by what the requests waited for.
    let (calls, waited) = (world.buildbot.calls.all(), world.time.now().duration_since(reported));
    assert!(
        calls.len() > 30 && waited >= seconds(3) * (calls.len() as i32 - 1),
        "{waited:#} for {calls:#?}"
    );
    world.pass(minutes(15)).await;
    assert!(world.buildbot.calls.to("GET /raw").len() >= 4 * (1 + 3));
    for pull in pulls {
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn comments_on_three_pull_requests_are_no_single_break_while_the_green_builds_are_unknown() {
    let world = watching().await;
    world.buildbot.faults.always("GET /v2/builds", Fault::Status(502));
    let mut pulls = Vec::new();
    for system in ["linux", "windows", "mac"] {
        let pull = world.repo.pull([format!("llvm/lib/Support/{system}.cpp")]).merged();
        world.builder(&format!("mlir-{system}")).reports(&pull, [failure()]);
        world.settle().await;
        pulls.push(pull);
    }
    world.pass(minutes(5)).await;
    pulls[0].expect(Verdict::Unclear);
    for pull in pulls {
        pull.reply().lacks("no flake").lacks("began on main with");
    }
}

#[tokio::test]
async fn an_odd_buildbot_changes_no_verdict_and_is_asked_again_later() {
    let faults = [
        ("*", Fault::Status(500)),
        ("*", Fault::Status(429)),
        ("*", Fault::Status(200)),
        ("*", Fault::Html(200)),
        ("GET /raw", Fault::Html(200)),
        ("GET /steps", Fault::Status(404)),
    ];
    for (route, fault) in faults {
        let world = watching().await;
        world.buildbot.faults.always(route, fault);
        let (pull, builder) = reported(&world, SUPPORT_FILE, &[failure()]).await;
        builder.passes();
        world.pass(minutes(5)).await;
        pull.expect(Verdict::Unclear).says("The full log could not be read yet");
        world.buildbot.faults.clear();
        world.pass(minutes(5)).await;
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn a_slow_log_withholds_its_own_excuse_and_holds_up_no_other() {
    let world = watching().await;
    // The failed step's log and the configure step's are read side by side.
    world.buildbot.faults.times(2, "GET /raw", Fault::Hang);
    let [slow, quick] = [(); 2].map(|()| world.repo.pull([BOLT_FILE]).open());
    world.builder("mlir-linux").reports(&slow, [failure()]);
    world.until("the first reply", || !slow.replies().is_empty()).await;
    slow.expect(Verdict::Unclear).says("Otherwise this would be probably unrelated");

    world.builder("mlir-windows").reports(&quick, [Failure::test("MLIR :: IR/parser.mlir")]);
    world.until("the other's label", || !quick.labels().is_empty()).await;
    quick.expect(Verdict::Unrelated);
    world.buildbot.faults.release();
    world.settle().await;
    assert_eq!(slow.expect(Verdict::Unrelated).id, slow.reply().id);
}

#[tokio::test]
async fn a_build_that_is_being_read_for_a_reply_is_not_read_again_for_the_backlog() {
    let mut world = World::new().await;
    world.watch_buildbot().set("--poll-seconds", 60).start().await;
    world.buildbot.faults.always("GET /raw", Fault::Hang);
    let pull = world.repo.pull([BOLT_FILE]).merged();
    world.builder("mlir-linux").reports(&pull, [failure()]);
    world.until("the download", || !world.buildbot.calls.to("GET /raw").is_empty()).await;
    // A look at main wakes the backlog while the reply waits.
    world.time.clock().advance(minutes(11));
    world.until("a reply without the log", || !pull.replies().is_empty()).await;
    world.buildbot.faults.release();
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    assert_eq!(world.buildbot.calls.to("GET /builds/*/steps").len(), 1);
}

#[tokio::test]
async fn a_log_that_we_give_up_on_does_not_rest_the_client() {
    let mut world = World::new().await;
    world.set("--github-timeout-ms", 3000).watch_buildbot().start().await;
    world.buildbot.faults.always("GET /raw", Fault::Hang);
    let (silent, _) = reported(&world, BOLT_FILE, &[failure()]).await;
    silent.expect(Verdict::Unclear).says("The full log could not be read yet");
    world.buildbot.faults.clear();
    let (next, _) = reported(&world, BOLT_FILE, &[Failure::test("MLIR :: IR/parser.mlir")]).await;
    next.expect(Verdict::Unrelated);
    world.pass(minutes(5)).await;
    silent.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_buildbot_that_never_answers_is_given_up_on() {
    let world = watching().await;
    world.buildbot.faults.always("*", Fault::Status(503));
    let (pull, _) = reported(&world, BOLT_FILE, &[failure()]).await;
    world.pass(days(2) + hours(1)).await;
    pull.expect(Verdict::Unclear).says("Otherwise this would be probably unrelated");
    world.buildbot.calls.clear();
    world.pass(days(2)).await;
    assert_eq!(world.buildbot.calls.all().len(), 0);
}
