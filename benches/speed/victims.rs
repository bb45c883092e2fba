//! How the cost grows with the victims of one break.

use std::time::{Duration, Instant};

use alibi_kit::{Failure, Premerge, Process, Pull, Verdict, World};
use anyhow::Result;

use crate::growth::{FAR_FILE, failures};
use crate::server::{self, processor_time};
use crate::{ALIBI, Figure, Target, median, reduced};

/// A server that has seen main break that many tests.
async fn broken_main(tests: usize, mode: &str) -> (World, Process) {
    let mut world = server::world().await;
    let builder = world.builder("premerge-monolithic-linux");
    builder.passes();
    world.repo.commit("Change the parser", ["mlir/lib/AsmParser/Parser.cpp"]);
    (0..3).for_each(|_| builder.fails(failures(tests)));
    let server =
        server::start(world.watch_buildbot().set("--backfill-days", 1).set("--mode", mode)).await;
    (world, server)
}

/// Has one report answered, so that what is done only once counts in no reading.
async fn warm_up(world: &World) {
    let pull = world.repo.pull([FAR_FILE]).open();
    pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
    server::settle(world).await;
    pull.reply();
}

fn victim(world: &World, number: usize, tests: usize) -> Pull {
    let pull = world.repo.pull([format!("llvm/lib/Support/Part{number}.cpp")]).open();
    pull.premerge(Premerge::linux(failures(tests)));
    pull
}

/// Main breaks many tests, and one pull request after another fails them. Each one's cost includes
/// updating the incidents and reviewing the earlier verdicts.
pub async fn one_by_one() -> Result<Vec<Figure>> {
    let (tests, last) = (reduced(200, 20), reduced(100, 30));
    let (world, server) = broken_main(tests, "live").await;
    warm_up(&world).await;
    let fail = |number| victim(&world, number, tests);
    // Each reading is the median of three pull requests. Those in between fail at once, to save
    // time.
    let (mut costs, mut failed) = (Vec::new(), 0);
    for place in [3, 10, last] {
        let between: Vec<_> = (failed..place - 3).map(fail).collect();
        server::settle(&world).await;
        between.iter().for_each(|pull| drop(pull.expect(Verdict::Unrelated)));
        let mut readings = Vec::new();
        for number in place - 3..place {
            let before = processor_time(server.id())?;
            let pull = fail(number);
            server::settle(&world).await;
            readings.push(processor_time(server.id())? - before);
            pull.expect(Verdict::Unrelated);
        }
        costs.push(median(readings));
        failed = place;
    }
    let figure = |place, cost: Duration, bound| Figure {
        what: format!(
            "main breaks {tests} tests: processor time for pull request {place}, times that for the first"
        ),
        value: cost.div_duration_f64(costs[0]),
        target: Target::AtMost(bound),
        readings: format!("{cost:.2?} against {:.2?}", costs[0]),
    };
    Ok(vec![figure(10, costs[1], 1.5), figure(last, costs[2], 3.0)])
}

/// How long `alibi score` takes over that many victims.
async fn score_victims(count: usize) -> Duration {
    let (world, _server) = broken_main(5, "shadow").await;
    (0..count).for_each(|number| drop(victim(&world, number, 5)));
    server::settle(&world).await;
    let score =
        world.cli(ALIBI).without_app().args(["score", "llvm/llvm-project", "--format", "json"]);
    let began = Instant::now();
    let output = score.run().await;
    let took = began.elapsed();
    assert_eq!(output.json()["pull_requests"], count);
    took
}

pub async fn scoring() -> Vec<Figure> {
    // Many more would take the stand-in past its hourly limit of calls.
    let usual = reduced(30, 5);
    let (few, many) = (score_victims(usual).await, score_victims(10 * usual).await);
    vec![Figure {
        what: format!("scoring {} victims of one break: time, times that for {usual}", 10 * usual),
        value: many.div_duration_f64(few),
        target: Target::AtMost(15.0),
        readings: format!("{many:.2?} against {few:.2?}"),
    }]
}

/// How long the first reply takes when that many pull requests fail at once.
async fn first_reply(count: usize, tests: usize) -> Duration {
    let (world, server) = broken_main(tests, "live").await;
    warm_up(&world).await;
    let pulls = Vec::from_iter((0..count).map(|number| victim(&world, number, tests)));
    let began = Instant::now();
    let has_reply = || pulls.iter().any(|pull| !pull.replies().is_empty());
    // The reply may come while webhooks are still being delivered.
    let watch = async {
        while !has_reply() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::select! {
        () = world.until("a reply", has_reply) => {}
        () = watch => {}
    }
    let waited = began.elapsed();
    drop(server);
    pulls.iter().for_each(|pull| drop(pull.replies()));
    waited
}

pub async fn at_once() -> Vec<Figure> {
    let (count, tests) = (reduced(100, 20), reduced(2000, 100));
    let (alone, among_many) = (first_reply(1, tests).await, first_reply(count, tests).await);
    vec![Figure {
        what: format!(
            "{count} pull requests fail {tests} tests each: time to the first reply, times that of one alone"
        ),
        value: among_many.div_duration_f64(alone),
        // Waiting for all the others would take as many times as there are.
        target: Target::AtMost(10.0),
        readings: format!("{among_many:.2?} against {alone:.2?}"),
    }]
}
