//! How long a healthy pull request waits for its reply while other work is stuck, against the same
//! server's usual time. And how many calls follow one another before that reply.

use std::time::{Duration, Instant};

use alibi_kit::{Failure, Fault, Premerge, Pull, Repo, STRANGER, World};
use anyhow::{Result, ensure};

use crate::{Figure, Target, median, reduced, server};

/// Of every answer of the stand-in GitHub. The real one is slower, which would hide our own delays.
const LATENCY: Duration = Duration::from_millis(100);
const FAR_FILE: &str = "bolt/lib/Core/Relocation.cpp";

#[derive(Clone, Copy, PartialEq)]
enum Nuisance {
    SlowLogs,
    SlowRepository,
    Strangers,
    Watching,
}

fn failure(number: u64) -> Failure {
    Failure::test(&format!("MLIR :: Dialect/Sample/case-{number}.mlir"))
}

fn failed(repo: &Repo) -> Pull {
    let pull = repo.pull([FAR_FILE]).open();
    pull.premerge(Premerge::linux([failure(pull.number)]));
    pull
}

/// Replaces the planned faults. Requests that hang already go on hanging.
fn answer_slowly(world: &World) {
    world.github.faults.forget();
    world.github.faults.always("*", Fault::Slow(LATENCY));
}

impl Nuisance {
    fn name(self) -> &'static str {
        match self {
            Self::SlowLogs => "logs that hang",
            Self::SlowRepository => "pull requests of a repository whose calls hang",
            Self::Strangers => "comments of a stranger that look like reports",
            Self::Watching => "red builds of main to read",
        }
    }

    /// Sets that many under way.
    async fn begin(self, world: &World, slow: &Repo, count: usize) {
        let faults = &world.github.faults;
        faults.forget();
        match self {
            Self::SlowLogs => {
                let faults = &world.github.download_faults;
                faults.times(count, "GET", Fault::Hang);
                (0..count).for_each(|_| drop(failed(&world.repo)));
                world.until("the slow logs", || faults.are_spent()).await;
            }
            Self::SlowRepository => {
                let (pulls, settings) =
                    ("GET /slow/llvm-project/pulls/*", "GET /slow/llvm-project/contents/*/*");
                faults.always(pulls, Fault::Hang);
                let stuck: Vec<_> = (0..count).map(|_| failed(slow)).collect();
                let waiting =
                    "SELECT name FROM jobs WHERE name LIKE 'event %' OR name LIKE 'workflow %'";
                world
                    .deliver_until("the events", async || {
                        world.database.query(waiting).await.is_empty()
                    })
                    .await;
                world
                    .until("the slow calls", || world.github.calls.to(pulls).len() >= count.min(32))
                    .await;
                // Another App's report has the settings read while its event is handled.
                world.github.calls.clear();
                faults.always(settings, Fault::Hang);
                stuck[0].comment("other-app[bot]", &Premerge::linux([failure(0)]).comment());
                world
                    .until("an event that hangs", || !world.github.calls.to(settings).is_empty())
                    .await;
            }
            Self::Strangers => {
                paste_reports(world, count);
                world.until("their delivery", || true).await;
            }
            Self::Watching => {
                world.buildbot.calls.clear();
                (0..count as u64).for_each(|it| {
                    world.builder(&format!("red-{}", it % 20)).fails([failure(9000 + it)])
                });
                world
                    .until("main's first log", || !world.buildbot.calls.to("GET /steps").is_empty())
                    .await;
            }
        }
        answer_slowly(world);
    }

    /// From the failure of a healthy pull request to its reply. Only Buildbot's reports share
    /// anything with watching.
    async fn time_to_reply(self, world: &World) -> Duration {
        let pull = if self == Self::Watching {
            let pull = world.repo.pull([FAR_FILE]).merged();
            world.builder("healthy").reports(&pull, [failure(pull.number)]);
            pull
        } else {
            failed(&world.repo)
        };
        let began = Instant::now();
        world.until("the reply", || !pull.replies().is_empty()).await;
        began.elapsed()
    }

    async fn measure(self, count: usize) -> Figure {
        let mut world = server::world().await;
        let slow = world.github.create_repo("slow/llvm-project");
        slow.install();
        if self == Self::Watching {
            world.watch_buildbot().set("--buildbot-interval-ms", 100).set("--poll-seconds", 1);
        }
        let mut server = server::start(&world).await;
        answer_slowly(&world);
        let (mut usual, mut troubled) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            usual.push(self.time_to_reply(&world).await);
            tokio::time::sleep(4 * LATENCY).await;
        }
        for round in 0..3 {
            // The others last.
            if round == 0 || self == Self::Strangers {
                self.begin(&world, &slow, count).await;
            }
            troubled.push(self.time_to_reply(&world).await);
            tokio::time::sleep(4 * LATENCY).await;
        }
        server.kill();
        tokio::time::sleep(2 * LATENCY).await;
        (1..)
            .take_while(|&number| world.repo.has_thread(number))
            .for_each(|it| drop(world.repo.thread(it).replies()));
        let (usual, troubled) = (median(usual), median(troubled));
        Figure {
            what: format!("a reply beside {count} {}, times its usual time", self.name()),
            value: troubled.div_duration_f64(usual),
            target: Target::AtMost(2.0),
            readings: format!("{troubled:.2?} against {usual:.2?}"),
        }
    }
}

fn paste_reports(world: &World, count: usize) {
    let pull = world.repo.pull([FAR_FILE]).open();
    (0..count as u64).for_each(|number| {
        drop(pull.comment(STRANGER, &Premerge::linux([failure(number)]).comment()))
    });
}

pub async fn measure() -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for nuisance in
        [Nuisance::SlowLogs, Nuisance::SlowRepository, Nuisance::Strangers, Nuisance::Watching]
    {
        for count in [20, reduced(200, 40)] {
            figures.push(nuisance.measure(count).await);
        }
    }
    let world = World::started().await;
    world.github.calls.clear();
    paste_reports(&world, 200);
    world.settle().await;
    figures.push(Figure {
        what: "calls for 200 such comments of a stranger".into(),
        value: world.github.calls.all().len() as f64,
        target: Target::AtMost(0.0),
        readings: String::new(),
    });
    Ok(figures)
}

pub async fn sequence() -> Result<Figure> {
    let world = World::started().await;
    let pull = world.repo.pull([FAR_FILE]).open();
    world.settle().await;
    world.github.faults.always("*", Fault::Slow(5 * LATENCY));
    world.github.calls.clear();
    pull.premerge(Premerge::linux([failure(0)]));
    world.settle().await;
    pull.reply();
    let mut calls = world.github.calls.all();
    let post = calls.iter().position(|call| call.is("POST /comments"));
    calls.truncate(post.map_or(0, |post| post + 1));
    ensure!(calls.iter().any(|call| call.is("GET /logs")), "the reply did not wait for the log");
    Ok(Figure {
        what: "calls that follow one another up to a first premerge reply".into(),
        // The stand-in's storage, to which a log's address leads, keeps no record of its one
        // request.
        value: calls.last().map_or(0, |post| post.round + 1) as f64,
        target: Target::AtMost(6.0),
        readings: format!(
            "of {} in all, with the log's download and the reply itself",
            calls.len() + 1
        ),
    })
}
