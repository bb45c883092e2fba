//! How the cost grows with the reports on one pull request, with its files, and with the victims of
//! one break.

use std::time::{Duration, Instant};

use alibi_kit::{Failure, File, Premerge, Verdict, World};
use anyhow::{Result, ensure};

use crate::server::{self, processor_time};
use crate::{Figure, Target, median, peak_memory, reduced};

const FAR_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const FILES: usize = 2900;

fn failures(count: usize) -> Vec<Failure> {
    (0..count)
        .map(|number| Failure::test(&format!("MLIR :: Dialect/Sample/case-{number}.mlir")))
        .collect()
}

/// Has one report answered, so that what is done only once counts in no reading.
async fn warm_up(world: &World) {
    let pull = world.repo.pull([FAR_FILE]).open();
    pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
    server::settle(world).await;
    pull.reply();
}

struct Reports {
    idle: f64,
    peak: f64,
    processor: Duration,
}

/// That many builders report the same 30 failures on one pull request.
async fn many_reports(count: usize) -> Result<Reports> {
    let mut world = server::world().await;
    let server = server::start(world.watch_buildbot()).await;
    let (idle, before) = (peak_memory(server.id())?, processor_time(server.id())?);
    let pull = world.repo.pull([FAR_FILE]).merged();
    for builder in 0..count {
        world.builder(&format!("builder-{builder}")).reports(&pull, failures(30));
    }
    server::settle(&world).await;
    ensure!(!pull.replies().is_empty(), "no reply");
    let stored = world.database.query("SELECT run FROM occurrences").await.len();
    ensure!(stored >= 30 * count, "only {stored} failures were read");
    Ok(Reports {
        idle,
        peak: peak_memory(server.id())?,
        processor: processor_time(server.id())? - before,
    })
}

pub async fn reports() -> Result<Vec<Figure>> {
    let usual = reduced(10, 3);
    let (few, many) = (many_reports(usual).await?, many_reports(10 * usual).await?);
    Ok(vec![
        Figure {
            what: format!(
                "{} reports of 30 failures on one pull request: peak memory, MB",
                10 * usual
            ),
            value: many.peak,
            target: Target::AtMost(128.0),
            readings: format!("{:.0} MB with {usual}, {:.0} MB idle", few.peak, few.idle),
        },
        Figure {
            what: format!("the memory above idle, times that for {usual}"),
            value: (many.peak - many.idle) / (few.peak - few.idle),
            target: Target::AtMost(10.0),
            readings: format!("{:.0} MB against {:.0} MB", many.peak, few.peak),
        },
        Figure {
            what: format!("the processor time, times that for {usual}"),
            value: many.processor.div_duration_f64(few.processor),
            target: Target::AtMost(15.0),
            readings: format!("{:.2?} against {:.2?}", many.processor, few.processor),
        },
    ])
}

struct Stored {
    copies: usize,
    bytes: usize,
    until_reply: Duration,
}

async fn many_files(reports: usize) -> Result<Stored> {
    let world = server::world().await;
    let _server = server::start(&world).await;
    let (path, patch) = (
        |number| format!("bolt/lib/Part/File{number}.cpp"),
        "@@ -1 +1 @@\n".to_owned() + &"+x();\n".repeat(50),
    );
    let pull =
        world.repo.pull((0..FILES).map(|number| File::patched(&path(number), &patch))).merged();
    for builder in 0..reports {
        world.builder(&format!("builder-{builder}")).reports(&pull, failures(1));
    }
    let began = Instant::now();
    world.until("the reply", || !pull.replies().is_empty()).await;
    let until_reply = began.elapsed();
    server::settle(&world).await;
    pull.replies();
    let dump = world.database.dump().await;
    let (rows, last) = (|| dump.values().flatten(), path(FILES - 1));
    Ok(Stored {
        copies: rows().filter(|row| row.iter().any(|value| value.contains(&last))).count(),
        bytes: rows().flatten().map(String::len).sum(),
        until_reply,
    })
}

pub async fn files() -> Result<Vec<Figure>> {
    let usual = reduced(10, 3);
    let (few, many) = (many_files(usual).await?, many_files(10 * usual).await?);
    Ok(vec![
        Figure {
            what: format!(
                "{} reports on a pull request of {FILES} files: stored copies of the files",
                10 * usual
            ),
            value: many.copies as f64,
            target: Target::AtMost(1.0),
            readings: format!(
                "{} kB stored in all, against {} kB with {usual}",
                many.bytes / 1000,
                few.bytes / 1000
            ),
        },
        Figure {
            what: "seconds until their reply".into(),
            value: many.until_reply.as_secs_f64(),
            target: Target::AtMost(60.0),
            readings: format!("{:.2?} with {usual}", few.until_reply),
        },
    ])
}

/// Main breaks many tests, and one pull request after another fails them. Each one's cost includes
/// updating the incidents and reviewing the earlier verdicts.
pub async fn victims() -> Result<Vec<Figure>> {
    let (tests, last) = (reduced(200, 20), reduced(100, 30));
    let mut world = server::world().await;
    let builder = world.builder("premerge-monolithic-linux");
    builder.passes();
    world.repo.commit("Change the parser", ["mlir/lib/AsmParser/Parser.cpp"]);
    (0..3).for_each(|_| builder.fails(failures(tests)));
    let server = server::start(world.watch_buildbot().set("--backfill-days", 1)).await;
    warm_up(&world).await;
    let fail = |number: usize| {
        let pull = world.repo.pull([format!("llvm/lib/Support/Part{number}.cpp")]).open();
        pull.premerge(Premerge::linux(failures(tests)));
        pull
    };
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
