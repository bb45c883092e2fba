//! `unrelated` is said only on the full facts, and speaks for every red job.

use alibi_kit::*;

use crate::vector::*;

const LOG: &str = "GET /jobs/*/logs";
const MACOS: &str = "Build and Test macOS arm64";

fn own_error() -> Failure {
    Failure::compile(BOLT_FILE, "use of undeclared identifier 'Addend'")
}

fn is_cleared(pull: &Pull) -> bool {
    let says_so = pull.replies().iter().any(|reply| reply.verdict() == Some(Verdict::Unrelated));
    says_so || pull.labels().iter().any(|label| Verdict::Unrelated.label() == Some(label))
}

#[tokio::test]
async fn files_that_could_not_be_read_are_read_again() {
    for status in [404, 422] {
        for (file, verdict) in [(TEST_FILE, Verdict::Related), (SUPPORT_FILE, Verdict::Unrelated)] {
            let world = World::started().await;
            world.time.ago(days(20), || world.repo.issue(&format!("{TEST} is flaky"), "").open());
            world.github.faults.always("GET /files", Fault::Status(status));
            let pull = failed(&world, file).await;
            assert!(!is_cleared(&pull));
            world.github.faults.clear();
            world.pass(hours(1)).await;
            pull.expect(verdict);
        }
    }
}

#[tokio::test]
async fn nothing_is_cleared_until_the_jobs_log_is_read() {
    for (hidden, verdict) in [(Some(own_error()), Verdict::Related), (None, Verdict::Unrelated)] {
        let world = World::started().await;
        world.github.faults.always(LOG, Fault::Status(502));
        let pull = world.repo.pull([BOLT_FILE]).open();
        pull.premerge(Premerge::linux([failure()].into_iter().chain(hidden)));
        world.pass(minutes(10)).await;
        pull.expect(Verdict::Unclear).says("Otherwise this would be probably unrelated");
        world.github.faults.clear();
        world.pass(hours(2)).await;
        pull.expect(verdict);
    }
}

#[tokio::test]
async fn nothing_is_cleared_while_buildbots_log_is_on_its_way() {
    let own_test = Failure::test("BOLT :: X86/reloc.s");
    for (hidden, verdict) in [(Some(own_test), Verdict::Related), (None, Verdict::Unrelated)] {
        let mut world = World::new().await;
        world.watch_buildbot().start().await;
        world.buildbot.faults.always("GET /raw", Fault::Status(502));
        let pull = world.repo.pull([BOLT_FILE, "bolt/test/X86/reloc.s"]).merged();
        world.builder("mlir-nvidia").reports(&pull, [failure()].into_iter().chain(hidden));
        world.pass(minutes(10)).await;
        assert!(!is_cleared(&pull));
        world.buildbot.faults.clear();
        world.pass(hours(2)).await;
        pull.expect(verdict);
        // An edit mails nobody, so blame gets a comment of its own.
        assert_eq!(pull.replies().len(), if verdict == Verdict::Related { 2 } else { 1 });
    }
}

#[tokio::test]
async fn a_red_job_without_a_report_counts() {
    let world = World::started().await;
    let with = |macos: Job| {
        let pull = world.repo.pull([BOLT_FILE]).open();
        pull.premerge(failing().beside(macos));
        pull
    };
    let (broken, control) = (with(Job::failed(MACOS, [own_error()])), with(Job::passed(MACOS)));
    world.settle().await;
    control.expect(Verdict::Unrelated);
    broken.expect(Verdict::Related).says("Relocation.cpp");

    broken.premerge(Premerge::passed().beside(Job::failed(MACOS, [own_error()])));
    world.pass(minutes(30)).await;
    broken.expect(Verdict::Related).lacks("passed since");
}

#[tokio::test]
async fn an_old_report_does_not_stand_for_a_job_that_died_in_another_way() {
    let world = World::started().await;
    let cmake =
        "CMake Error at bolt/CMakeLists.txt:3 (add_subdirectory):\n  The folder does not exist.";
    for log in [cmake, "##[error]The job has exceeded the maximum execution time of 120 minutes."] {
        let pull = failed(&world, BOLT_FILE).await;
        pull.expect(Verdict::Unrelated);
        pull.push(["bolt/CMakeLists.txt"]);
        pull.end_run(&[failing().with_log(log)]);
        world.pass(hours(1)).await;
        assert!(!is_cleared(&pull), "{:#?}", pull.replies());
    }
    let control = failed(&world, BOLT_FILE).await;
    control.push([BOLT_FILE]);
    control.end_run(&[failing()]);
    world.pass(hours(1)).await;
    control.expect(Verdict::Unrelated);
}

/// A pull request whose comment looks innocent, and whose other facts show that it is not.
fn guilty(world: &World, shape: usize) -> Pull {
    let pull = world.repo.pull([if shape == 0 { TEST_FILE } else { BOLT_FILE }]).open();
    match shape {
        0 => pull.premerge(failing()),
        1 => pull.premerge(Premerge::linux([failure(), own_error()])),
        2 => pull.premerge(failing().beside(Job::failed(MACOS, [own_error()]))),
        _ => drop(world.builder("mlir-nvidia").reports(&pull, [failure(), own_error()])),
    }
    pull
}

/// A guilty pull request, with the `spared + 1`th read of GitHub or Buildbot failing, if a fault is
/// given.
async fn judge_guilty(shape: usize, fault: Option<(bool, usize, Fault)>) -> (World, Pull) {
    let mut world = World::new().await;
    world.time.ago(days(20), || world.repo.issue(&format!("{TEST} is flaky"), "").open());
    world.watch_buildbot().set("--watch-main", false).start().await;
    world.settle().await;
    world.github.calls.clear();
    world.buildbot.calls.clear();
    if let Some((is_buildbots, spared, fault)) = fault {
        let faults = if is_buildbots { &world.buildbot.faults } else { &world.github.faults };
        faults.after(spared, "GET", fault);
    }
    let pull = guilty(&world, shape);
    world.settle().await;
    (world, pull)
}

#[tokio::test]
async fn no_failed_look_up_clears_what_the_full_facts_would_not() {
    let rounds = std::env::var("ALIBI_LOOK_UP_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let faults = [
        Fault::Status(404),
        Fault::Status(422),
        Fault::Status(502),
        Fault::Status(403),
        Fault::Html(200),
    ];
    for (shape, seed) in (0..rounds).flat_map(|seed| (0..4).map(move |shape| (shape, seed))) {
        let (world, pull) = judge_guilty(shape, None).await;
        pull.expect(Verdict::Related);
        let of_github = (0..world.github.calls.to("GET").len()).map(|spared| (false, spared));
        let of_buildbot = (0..world.buildbot.calls.to("GET").len()).map(|spared| (true, spared));
        let mut random = Rng::with_seed(seed);
        for (is_buildbots, spared) in of_github.chain(of_buildbot) {
            let fault = faults[random.usize(..faults.len())];
            let (world, pull) = judge_guilty(shape, Some((is_buildbots, spared, fault))).await;
            let calls = if is_buildbots { &world.buildbot.calls } else { &world.github.calls };
            let case = format!("shape {shape}, {fault:?} at {:?}", calls.to("GET").get(spared));
            assert!(!is_cleared(&pull), "{case}");
            world.pass(minutes(30)).await;
            assert!(!is_cleared(&pull), "later, {case}");
        }
    }
}
