//! A verdict and each page after a year of LLVM's builds, against the last tenth of that year and an unindexed scan.

mod past;

use std::time::Duration;

use alibi::internals::bench::{History, Weighed};
use alibi_kit::{World, hours};
use anyhow::{Result, ensure};
use sqlx::{Connection, SqliteConnection};

use self::past::{Past, REPOSITORY, Told};
use crate::{Figure, Target, median, timed};

type Pick = fn(&Past) -> &Told;

/// A server on one past.
struct Served {
    world: World,
    history: History,
    past: Past,
}

impl Served {
    async fn new(fraction: u64) -> Result<Self> {
        let mut world = World::new().await;
        world.patience = Duration::from_secs(600);
        world.use_sqlite().set("--retention-days", 400);
        let history =
            History::open(&world.database.url, REPOSITORY, world.time.clock().clone()).await?;
        let past = past::fill(&history, &world.database.url, fraction, world.time.now()).await?;
        // It works out the incidents.
        world.start().await;
        Ok(Self { world, history, past })
    }

    async fn judge(&self, pick: Pick) -> Result<Weighed> {
        let Told { pull, builder } = pick(&self.past);
        self.history.judge(*pull, builder).await
    }

    /// In a task, as the server judges. The benchmark's own thread has no other tasks to give a turn before it reads.
    async fn time_verdict(&self, pick: Pick) -> Result<Duration> {
        let (history, Told { pull, builder }) = (self.history.clone(), pick(&self.past).clone());
        tokio::spawn(timed(async move { history.judge(pull, &builder).await })).await?
    }

    async fn pages(&self) -> Result<Vec<(&'static str, String)>> {
        let (repository, list) =
            (format!("/repos/{REPOSITORY}"), format!("/api/repos/{REPOSITORY}/incidents"));
        let incident = self.judge(|past| &past.of_flake).await?.incident;
        Ok(vec![
            ("the home page", "/".into()),
            ("the metrics", "/metrics".into()),
            ("a pull request's page", format!("{repository}/pull/{}", self.past.of_flake.pull)),
            ("an incident's page", format!("{repository}/incidents/{incident}")),
            ("a builder's page", format!("{repository}/builders/{}", past::builder_name(0))),
            ("a search", format!("{repository}/search?q=judged")),
            ("the page of all incidents", format!("{repository}/incidents")),
            ("the feed", format!("{repository}/incidents.atom")),
            ("the incidents as JSON", list),
            ("the scorecard", format!("{repository}/scorecard")),
            ("the repository's page", repository),
        ])
    }

    async fn time_page(&self, path: &str) -> Result<Duration> {
        // No page is kept for this long.
        self.world.time.clock().advance(hours(1) / 5);
        timed(async {
            let status = self.world.app().get(path).await.status;
            ensure!(status == 200, "{path} answered {status}");
            Ok(())
        })
        .await
    }
}

fn against_a_tenth(what: &str, whole: Vec<Duration>, tenth: Vec<Duration>) -> Figure {
    let (whole, tenth) = (median(whole), median(tenth));
    Figure {
        what: format!("{what} after a year, times its time with a tenth"),
        value: whole.div_duration_f64(tenth),
        target: Target::AtMost(2.0),
        readings: format!("{whole:.2?} against {tenth:.2?}"),
    }
}

/// Finds one test's failures and its builder's runs without an index, which is less than a verdict needs.
async fn scan(served: &Served) -> Result<Duration> {
    let mut connection = SqliteConnection::connect(&served.world.database.url).await?;
    let mut times = Vec::new();
    for _ in 0..5 {
        let query = sqlx::query_as::<_, (i64, i64)>(
            "SELECT (SELECT COUNT(*) FROM occurrences NOT INDEXED WHERE instr(failure, $1) > 0),
                    (SELECT COUNT(*) FROM runs NOT INDEXED WHERE builder = $2)",
        );
        let query =
            query.bind(past::JUDGED_FILE).bind(History::builder_key(&past::builder_name(0)));
        let counted = async {
            let (failures, runs) = query.fetch_one(&mut connection).await?;
            ensure!(
                failures > 0 && runs > failures,
                "the scan found {failures} failures and {runs} runs"
            );
            Ok(())
        };
        times.push(timed(counted).await?);
    }
    Ok(median(times))
}

pub async fn measure() -> Result<Vec<Figure>> {
    let (whole, tenth) = tokio::try_join!(Served::new(1), Served::new(10))?;
    let (scan, mut figures) = (scan(&whole).await?, Vec::new());
    let count = async |table| {
        whole.world.database.query(&format!("SELECT COUNT(*) FROM {table}")).await.concat().concat()
    };
    let size =
        format!("{} runs and {} occurrences", count("runs").await, count("occurrences").await);
    let picks: [(_, Pick); 2] =
        [("a flake", |past| &past.of_flake), ("a break", |past| &past.of_break)];
    for (kind, pick) in picks {
        let weighed = whole.judge(pick).await?;
        ensure!(weighed.occurrences >= 10, "{weighed:?}");
        let (mut on_whole, mut on_tenth) = (Vec::new(), Vec::new());
        for _ in 0..31 {
            on_whole.push(whole.time_verdict(pick).await?);
            on_tenth.push(tenth.time_verdict(pick).await?);
        }
        let verdict = median(on_whole.clone());
        figures.push(Figure {
            what: format!("a verdict on {kind}, times faster than the unindexed scan"),
            value: scan.div_duration_f64(verdict),
            target: Target::AtLeast(500.0),
            readings: format!("{verdict:.2?} against {scan:.0?} among {size}; {weighed:?}"),
        });
        figures.push(against_a_tenth(&format!("a verdict on {kind}"), on_whole, on_tenth));
    }
    for ((what, in_whole), (_, in_tenth)) in
        whole.pages().await?.into_iter().zip(tenth.pages().await?)
    {
        let (mut on_whole, mut on_tenth) = (Vec::new(), Vec::new());
        for _ in 0..5 {
            on_whole.push(whole.time_page(&in_whole).await?);
            on_tenth.push(tenth.time_page(&in_tenth).await?);
        }
        figures.push(against_a_tenth(what, on_whole, on_tenth));
    }
    Ok(figures)
}
