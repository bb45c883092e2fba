//! What Alibi asks of the stand-in GitHub, for one reply and when main breaks, and the memory that
//! it needs for it.

use std::time::Duration;

use alibi_kit::{Failure, Premerge, Pull, World, minutes};
use anyhow::Result;

use crate::{ALIBI, Figure, Target, peak_memory};

const BURST: usize = 200;

fn broken_test() -> Failure {
    Failure::test("MLIR :: Dialect/Sample/broken-on-main.mlir")
}

fn figure(what: &'static str, value: usize, at_most: f64) -> Figure {
    Figure {
        what: what.into(),
        value: value as f64,
        target: Target::AtMost(at_most),
        readings: String::new(),
    }
}

pub async fn calls() -> Vec<Figure> {
    let world = World::started().await;
    let pull = world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).open();
    world.settle().await;
    world.github.calls.clear();
    pull.premerge(Premerge::linux([broken_test()]));
    let deliveries = world.github.webhooks.take();
    world.github.webhooks.put(deliveries.clone());
    world.settle().await;
    pull.reply();
    let calls = world.github.calls.all().into_iter().filter(|call| !call.path.contains("log"));
    let first = Vec::from_iter(calls.map(|call| call.path.replace("/repos/llvm/llvm-project", "")));

    world.github.calls.clear();
    world.github.webhooks.put(deliveries);
    pull.set_title(&pull.author(), "Another title");
    world.settle().await;
    vec![
        Figure {
            readings: first.join(" "),
            ..figure("GitHub calls for a first reply and its label, logs aside", first.len(), 12.0)
        },
        figure("writes when nothing changed", world.github.calls.writes().len(), 0.0),
    ]
}

/// Each pull request is within reach of the broken test and main has no runs, so none is cleared,
/// and each one's failure is news for all the others.
fn break_main(world: &World) -> Vec<Pull> {
    let open = |number| {
        world
            .repo
            .pull([format!("llvm/lib/Support/Part{number}.cpp").as_str()])
            .by(&format!("author-{number}"))
            .open()
    };
    let pulls: Vec<_> = world.time.at_once(|| (0..BURST).map(open).collect());
    world
        .time
        .at_once(|| pulls.iter().for_each(|pull| pull.premerge(Premerge::linux([broken_test()]))));
    pulls
}

pub async fn burst() -> Vec<Figure> {
    let mut world = World::new().await;
    world.patience = Duration::from_secs(600);
    world.set("--write-interval-ms", 1000).set("--poll-seconds", 60).start().await;
    world.add_replica().await;
    world.github.enforce_limits();
    world.github.calls.clear();
    let pulls = break_main(&world);
    let began = world.time.now();
    world.pass(minutes(120)).await;
    let posts =
        world.github.calls.writes().into_iter().filter(|call| call.path.ends_with("/comments"));
    let last = posts.map(|call| call.at).max().unwrap_or(began);
    let answered = pulls.iter().filter(|pull| pull.replies().len() == 1).count();
    vec![
        Figure {
            what: "main breaks: simulated minutes until the last reply".into(),
            value: last.duration_since(began).as_secs_f64() / 60.0,
            target: Target::AtMost(15.0),
            readings: format!(
                "{} writes, {} calls in two hours",
                world.github.calls.writes().len(),
                world.github.calls.all().len()
            ),
        },
        figure("pull requests without exactly one reply", BURST - answered, 0.0),
        figure("calls beyond GitHub's limits", world.github.violations(), 0.0),
    ]
}

/// The real binary knows no simulated clock, so here it takes the burst alone and with no pause
/// between writes.
pub async fn memory() -> Result<Vec<Figure>> {
    let world = World::on_system_clock().await;
    let server = world.cli(ALIBI).serve().await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let idle = peak_memory(server.id())?;
    let pulls = break_main(&world);
    world.until("every reply", || pulls.iter().all(|pull| !pull.replies().is_empty())).await;
    let figure = |what: &str, value, at_most| Figure {
        what: what.into(),
        value,
        target: Target::AtMost(at_most),
        readings: String::new(),
    };
    Ok(vec![
        figure("memory when idle, MB", idle, 40.0),
        figure("peak memory in that burst, MB", peak_memory(server.id())?, 256.0),
    ])
}
