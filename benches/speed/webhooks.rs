//! Webhooks stored by the real binary, with its workers running, against bare one-row commits of
//! the same payloads. And its memory while senders leave large webhooks unfinished.

use std::time::Duration;

use alibi_kit::{Delivery, Failure, Premerge, Upload, World};
use anyhow::{Result, ensure};
use futures_util::future::join_all;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Executor};
use tokio::task::JoinSet;

use crate::{ALIBI, Figure, Target, median, peak_memory, timed};

const DELIVERIES: usize = if cfg!(debug_assertions) { 320 } else { 3200 };
const AT_A_TIME: usize = 32;
const UNFINISHED: usize = 40;
const WAVES: usize = 3;

pub async fn measure() -> Result<Vec<Figure>> {
    Ok(vec![rate().await?, memory().await?])
}

async fn rate() -> Result<Figure> {
    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        let mut world = World::on_system_clock().await;
        world.use_sqlite().set("--mode", "shadow").set("--write-interval-ms", 1000);
        let reports = held_reports(&world, DELIVERIES)?;
        bare.push(commit_each(&world, &reports).await?);
        let _server = world.cli(ALIBI).serve().await;
        ours.push(timed(deliver_all(&world, &reports)).await?);
    }
    let rate = |times| DELIVERIES as f64 / median(times).as_secs_f64();
    let (ours, bare) = (rate(ours), rate(bare));
    Ok(Figure {
        what: "stored webhooks, share of the rate of bare commits".into(),
        value: ours / bare,
        target: Target::AtLeast(0.2),
        readings: format!("{ours:.0} against {bare:.0} a second"),
    })
}

/// Real deliveries arrive all the while, and each must be stored.
async fn memory() -> Result<Figure> {
    let mut world = World::on_system_clock().await;
    world.use_sqlite().set("--mode", "shadow");
    let reports = held_reports(&world, 200)?;
    let server = world.cli(ALIBI).serve().await;
    let (before, during) = reports.split_at(100);
    deliver_all(&world, before).await?;
    let usual = peak_memory(server.id())?;
    // A heap that fragments shows only after the first wave.
    let mut held_open = Vec::new();
    for _ in 0..WAVES {
        let unfinished = join_all((0..UNFINISHED).map(|_| Upload::unfinished(&server)));
        let (uploads, delivered) = tokio::join!(unfinished, deliver_all(&world, during));
        delivered?;
        held_open.extend(uploads);
    }
    deliver_all(&world, before).await?;
    Ok(Figure {
        what: "megabytes at the peak, with three waves of forty unfinished webhooks of 24 MiB"
            .into(),
        value: peak_memory(server.id())?,
        target: Target::AtMost(256.0),
        readings: format!(
            "{usual:.0} MB without them; all {} real deliveries were stored",
            reports.len()
        ),
    })
}

/// The webhooks of reports on as many pull requests, not yet delivered.
fn held_reports(world: &World, count: usize) -> Result<Vec<Delivery>> {
    for number in 0..count {
        let failure = Failure::test(&format!("LLVM :: Transforms/Sample/case-{number}.ll"));
        world.repo.pull(["llvm/lib/IR/Value.cpp"]).open().premerge(Premerge::linux([failure]));
    }
    let reports: Vec<_> =
        world.github.webhooks.take().into_iter().filter(|it| it.event == "issue_comment").collect();
    ensure!(reports.len() == count);
    Ok(reports)
}

async fn deliver_all(world: &World, deliveries: &[Delivery]) -> Result<()> {
    let mut senders = JoinSet::new();
    for share in deliveries.chunks(DELIVERIES / AT_A_TIME) {
        let (app, share) = (world.app(), share.to_vec());
        senders.spawn(async move {
            for delivery in &share {
                ensure!(app.deliver(delivery).await == Some(202));
            }
            Ok(())
        });
    }
    senders.join_all().await.into_iter().collect()
}

/// With the App's durability: a write-ahead log that is synced at each commit.
async fn commit_each(world: &World, deliveries: &[Delivery]) -> Result<Duration> {
    let options = SqliteConnectOptions::new()
        .filename(world.folder().join("bare.db"))
        .create_if_missing(true);
    let mut connection = options
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .connect()
        .await?;
    connection.execute("CREATE TABLE deliveries (body TEXT)").await?;
    timed(async {
        for delivery in deliveries {
            sqlx::query("INSERT INTO deliveries VALUES ($1)")
                .bind(&delivery.body)
                .execute(&mut connection)
                .await?;
        }
        Ok(())
    })
    .await
}
