//! Faults and crashes in watching main, reading logs and reviewing incidents lose nothing and
//! double nothing.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

const WORKFLOW: &str = "Tests";
const OTHER_TEST: &str = "LLVM :: CodeGen/X86/add.ll";

/// Work for each kind of job. The first pull request is cleared only by main's builds, which come
/// after its failure.
struct Story {
    cleared_by_main: Pull,
    reported: Pull,
    asked: Pull,
    /// The commit that broke main, and that the first pull request is based on.
    base: Commit,
}

impl Story {
    fn configure(world: &mut World) {
        world.repo.set_settings(format!("workflows: [CI Checks, {WORKFLOW}]"));
        world.watch_buildbot();
    }

    fn begin(world: &World) -> Self {
        world.builder("premerge-monolithic-linux").passes();
        world.repo.run_on_main(WORKFLOW, [Job::passed("unit")]);
        let base = world.repo.commit("Change the parser", ["mlir/lib/AsmParser/Parser.cpp"]);
        let cleared_by_main = failed_with(&world.repo, SHARED_FILE);
        let asked = world.repo.pull([FAR_FILE]).open();
        asked.premerge(Premerge::linux([Failure::test("MLIR :: IR/attribute.mlir")]));
        asked.comment(TRIAGER, "/alibi file");
        let reported = world.repo.pull([FAR_FILE]).merged();
        world.builder("x86-linux").reports(&reported, [Failure::test(OTHER_TEST)]);
        Self { cleared_by_main, reported, asked, base }
    }

    /// Main turns out to have been broken at the pull request's base.
    fn go_on(&self, world: &World) {
        let builder = world.builder("premerge-monolithic-linux");
        builder.fails_at(&self.base, [Failure::test(TEST)]);
        (0..2).for_each(|_| builder.fails([Failure::test(TEST)]));
        world.repo.run_on_main(WORKFLOW, [Job::failed("unit", [Failure::timeout(OTHER_TEST)])]);
    }

    fn is_answered(&self) -> bool {
        [&self.cleared_by_main, &self.reported, &self.asked]
            .iter()
            .all(|pull| !pull.labels().is_empty())
    }

    async fn check(&self, world: &World) {
        assert_eq!(
            stored(world).await,
            EVERYTHING,
            "{:#?}",
            world.database.query("SELECT * FROM jobs").await
        );
        expect_one_reply(&self.cleared_by_main);
        expect_one_reply(&self.reported);
        self.asked.expect(Verdict::Unrelated);
        self.asked.new_reply();
        assert_eq!((self.asked.replies().len(), world.repo.filed_issues().len()), (2, 1));
    }
}

/// Main's runs, their failures, and what is left to do: logs, news and parked jobs.
const EVERYTHING: [usize; 5] = [8, 5, 0, 0, 0];

async fn stored(world: &World) -> [usize; 5] {
    let count =
        async |rows: &str| world.database.query(&format!("SELECT 'row' FROM {rows}")).await.len();
    [
        count("runs WHERE watched = 1").await,
        count("occurrences JOIN runs ON runs.id = run WHERE watched = 1").await,
        count("runs WHERE log IN (1, 2)").await,
        count("news").await,
        count("jobs WHERE run_at IS NULL").await,
    ]
}

/// Plans one fault for each route, at a random one of its first calls.
fn plan_faults(world: &World, random: &mut Rng) {
    let of_reads = [
        Fault::Status(500),
        Fault::Html(503),
        Fault::Html(200),
        Fault::SecondaryLimit(seconds(90)),
    ];
    let of_writes = [
        Fault::Status(500),
        Fault::Html(503),
        Fault::DoneThen(502),
        Fault::SecondaryLimit(seconds(90)),
    ];
    let on_github = [
        "GET",
        "GET",
        "GET",
        "GET /runs",
        "GET /jobs",
        "GET /commits",
        "GET /commits/*",
        "GET /files",
    ];
    for route in on_github.repeat(2) {
        let latest = if route == "GET" { 40 } else { 3 };
        // A log may hold any text, so a page of HTML is a fault only elsewhere.
        let faults = if route == "GET" { &of_writes } else { &of_reads };
        world.github.faults.after(
            random.usize(..latest),
            route,
            faults[random.usize(..faults.len())],
        );
    }
    for route in ["POST", "POST", "POST", "PATCH", "GET /logs", "GET /logs"] {
        world.github.faults.after(
            random.usize(..3),
            route,
            of_writes[random.usize(..of_writes.len())],
        );
    }
    let lists = ["installations", "repositories", "issues", "comments", "commits", "runs", "jobs"];
    for list in lists.into_iter().chain(["files", "pulls/*"]) {
        let fault = [Fault::EmptyList, Fault::PartialList, Fault::Status(404)][random.usize(..3)];
        world.github.faults.after(random.usize(..3), &format!("GET /{list}"), fault);
    }
    for route in ["GET", "GET /builds", "GET /steps", "GET /logs"].repeat(2) {
        world.buildbot.faults.after(
            random.usize(..4),
            route,
            of_writes[random.usize(..of_writes.len())],
        );
    }
}

#[tokio::test]
async fn seeded_faults_in_every_kind_of_job_lose_and_double_nothing() {
    let (mut struck, mut seed) = (0, 0);
    while struck < faults_wanted() {
        seed += 1;
        println!("seed {seed}, after {struck} faults");
        let (mut world, mut random) = (World::new().await, Rng::with_seed(seed));
        Story::configure(&mut world);
        world.set("--poll-seconds", 600).start().await;
        world.github.webhooks.scramble(seed);
        plan_faults(&world, &mut random);
        let story = Story::begin(&world);
        world.pass(minutes(3)).await;
        world.time.clock().advance(minutes(100));
        world.pass(minutes(random.i64(0..15))).await;
        story.go_on(&world);
        world.pass(minutes(25)).await;
        struck += world.github.faults.struck() + world.buildbot.faults.struck();
        world.github.faults.clear();
        world.buildbot.faults.clear();
        world.time.clock().advance(hours(4));
        world.pass(minutes(3)).await;
        story.check(&world).await;
    }
    println!("{struck} faults struck in {seed} worlds");
}

#[cfg(unix)]
#[tokio::test]
async fn sigkill_while_main_is_watched_loses_and_doubles_nothing() {
    let mut world = World::on_system_clock().await;
    Story::configure(&mut world);
    world.set("--lease-seconds", 2).set("--github-timeout-ms", 120_000).set("--poll-seconds", 1);
    let story = Story::begin(&world);
    story.go_on(&world);
    let (github, buildbot) = (&world.github.faults, &world.buildbot.faults);
    let fatal_calls = [
        (buildbot, "GET /v2/builds"),
        (github, "GET /runs/*/jobs"),
        (buildbot, "GET /steps"),
        (github, "GET /logs"),
        (buildbot, "GET /steps/*/logs"),
        (github, "GET /commits/*"),
    ];
    for (faults, route) in fatal_calls {
        faults.always(route, Fault::Hang);
    }
    // Each server dies in a call that none before it got through. That kind of call then works.
    let mut left = fatal_calls.to_vec();
    while !left.is_empty() {
        world.github.calls.clear();
        world.buildbot.calls.clear();
        let mut server = world.cli(BINARY).serve().await;
        let hangs = |route: &str| {
            let calls = [world.github.calls.to(route), world.buildbot.calls.to(route)].concat();
            calls.iter().any(|call| call.status.is_none())
        };
        world.until("a fatal call", || left.iter().any(|(_, route)| hangs(route))).await;
        let fatal = left.iter().position(|(_, route)| hangs(route)).unwrap_or(0);
        server.kill();
        left.remove(fatal);
        [github, buildbot].iter().for_each(|faults| faults.clear());
        left.iter().for_each(|(faults, route)| faults.always(route, Fault::Hang));
    }
    let _server = world.cli(BINARY).serve().await;
    world.until("every label", || story.is_answered()).await;
    world.deliver_until("all of main", async || stored(&world).await == EVERYTHING).await;
    world.until_done().await;
    story.check(&world).await;
}

/// The first pull request has its reply, and main's builds that clear it are yet to be seen.
async fn before_main_is_seen() -> (World, Story) {
    let mut world = World::new().await;
    Story::configure(&mut world);
    world.set("--poll-seconds", 600).set("--lease-seconds", 1).start().await;
    let story = Story::begin(&world);
    world.pass(minutes(11)).await;
    story.cleared_by_main.expect(Verdict::Unclear);
    story.go_on(&world);
    (world, story)
}

#[tokio::test]
async fn a_crash_while_main_is_read_loses_no_review() {
    for logs_asked_for in [1, 3] {
        let (mut world, story) = before_main_is_seen().await;
        world.buildbot.calls.clear();
        world.time.clock().advance(hours(2));
        world
            .until("main's logs", || {
                world.buildbot.calls.to("GET /steps/*/logs").len() >= logs_asked_for
            })
            .await;
        world.crash();
        world.start().await;
        world.pass(minutes(11)).await;
        story.check(&world).await;
    }
}

#[tokio::test]
async fn an_update_of_incidents_that_fails_halfway_loses_no_review() {
    let (world, story) = before_main_is_seen().await;
    world.database.query("ALTER TABLE verdicts RENAME TO lost").await;
    world.time.clock().advance(hours(2));
    world.settle().await;
    world.database.query("ALTER TABLE lost RENAME TO verdicts").await;
    world.pass(minutes(1)).await;
    story.check(&world).await;
}
