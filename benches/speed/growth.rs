//! How the cost grows with the reports on one pull request, with its red jobs and with its files.

use std::time::{Duration, Instant};

use alibi_kit::{Failure, File, Job, Shop, Verdict, hours};
use anyhow::{Result, ensure};

use crate::server::{self, processor_time};
use crate::{Figure, Target, peak_memory, reduced};

pub const FAR_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const FILES: usize = 2900;

pub fn failures(count: usize) -> Vec<Failure> {
    (0..count)
        .map(|number| Failure::test(&format!("MLIR :: Dialect/Sample/case-{number}.mlir")))
        .collect()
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

/// Main is broken in that many jobs of a matrix, and a pull request fails them all.
async fn many_red_jobs(count: usize) -> Result<Duration> {
    let mut world = server::world().await;
    let shop = Shop::new(&world);
    let names = || (0..count).map(|leg| format!("pytest (leg {leg})"));
    let red_jobs = || names().map(|name| Job::failed(&name, failures(30)));
    world.time.ago(hours(1), || {
        shop.repo.run_on_main(Shop::WORKFLOW, names().map(|name| Job::passed(&name)));
        for part in 0..3 {
            shop.repo.commit(&format!("Change the catalogue, part {part}"), ["shop/catalogue.py"]);
            shop.repo.run_on_main(Shop::WORKFLOW, red_jobs());
        }
    });
    let server = server::start(world.set("--backfill-days", 1)).await;
    let before = processor_time(server.id())?;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, red_jobs());
    server::settle(&world).await;
    pull.expect(Verdict::Unrelated);
    Ok(processor_time(server.id())? - before)
}

pub async fn jobs() -> Result<Vec<Figure>> {
    let usual = reduced(10, 3);
    let (few, many) = (many_red_jobs(usual).await?, many_red_jobs(10 * usual).await?);
    Ok(vec![Figure {
        what: format!(
            "{} red jobs on one pull request: processor time, times that for {usual}",
            10 * usual
        ),
        value: many.div_duration_f64(few),
        target: Target::AtMost(15.0),
        readings: format!("{many:.2?} against {few:.2?}"),
    }])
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
