//! A verdict and each page after a year of LLVM's builds, against the last tenth of that year and
//! against an unindexed scan.

mod past;

use std::time::Duration;

use alibi::internals::bench::{History, Weighed};
use alibi_kit::{Time, World, hours};
use anyhow::{Result, ensure};
use sqlx::Executor;

use self::past::{Past, REPOSITORY, Report};
use crate::postgres::Postgres;
use crate::{Figure, Target, median, timed};

type Pick = fn(&Past) -> &Report;

/// A database that holds the last `1 / fraction` of the year.
struct Stored {
    url: String,
    history: History,
    past: Past,
}

impl Stored {
    async fn new(url: String, time: &Time, fraction: u64) -> Result<Self> {
        let history = History::open(&url, REPOSITORY, time.clock().clone()).await?;
        let past = past::fill(&history, &url, fraction, time.now()).await?;
        Ok(Self { url, history, past })
    }

    async fn judge(&self, pick: Pick) -> Result<Weighed> {
        let Report { pull, builder } = pick(&self.past);
        self.history.judge(*pull, builder).await
    }

    /// In a task on the runtime's threads, as the server judges.
    async fn time_verdict(&self, pick: Pick) -> Result<Duration> {
        let (history, Report { pull, builder }) = (self.history.clone(), pick(&self.past).clone());
        tokio::spawn(timed(async move { history.judge(pull, &builder).await })).await?
    }

    async fn size(&self) -> Result<String> {
        let query = "SELECT (SELECT COUNT(*) FROM runs), (SELECT COUNT(*) FROM occurrences)";
        let (runs, occurrences): (i64, i64) =
            sqlx::query_as(query).fetch_one(&mut past::connect(&self.url).await?).await?;
        Ok(format!("{runs} runs and {occurrences} occurrences"))
    }
}

/// A server on such a database.
struct Served {
    world: World,
    stored: Stored,
}

impl Served {
    async fn new(fraction: u64) -> Result<Self> {
        let mut world = World::new().await;
        world.patience = Duration::from_secs(600);
        world.use_sqlite().set("--retention-days", 400).set("--operator-token", "sesame");
        let stored = Stored::new(world.database.url.clone(), &world.time, fraction).await?;
        // It works out the incidents.
        world.start().await;
        Ok(Self { world, stored })
    }

    async fn pages(&self) -> Result<Vec<(&'static str, String)>> {
        let pull = self.stored.past.of_flake.pull;
        let (repository, list) =
            (format!("/repos/{REPOSITORY}"), format!("/api/repos/{REPOSITORY}/incidents"));
        let incident = self.stored.judge(|past| &past.of_flake).await?.incident;
        Ok(vec![
            ("the home page", "/".into()),
            ("the metrics", "/metrics".into()),
            ("a pull request's page", format!("{repository}/pull/{pull}")),
            ("an incident's page", format!("{repository}/incidents/{incident}")),
            ("a search", format!("{repository}/search?q=judged")),
            ("a search for two words", format!("{repository}/search?q=judged+mlir")),
            ("the list of builders", format!("{repository}/builders")),
            ("the page of all incidents", format!("{repository}/incidents")),
            ("a filtered page of incidents", format!("{repository}/incidents?kind=flake&page=2")),
            ("the feed", format!("{repository}/incidents.atom")),
            ("the incidents as JSON", list),
            // The last three start the scorecard, which then takes a processor in the background.
            ("a builder's page", format!("{repository}/builders/{}", past::builder_name(0))),
            ("the scorecard", format!("{repository}/scorecard")),
            ("the repository's page", repository),
        ])
    }

    async fn time_page(&self, path: &str) -> Result<Duration> {
        // No page is kept for this long.
        self.world.time.clock().advance(hours(1) / 5);
        timed(async {
            // The stand-in does not confirm that this repository is public.
            let operator = [("authorization", "Bearer sesame")];
            let status = self.world.app().get_with(path, &operator).await.status;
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
        target: Target::AtMost(3.0),
        readings: format!("{whole:.2?} against {tenth:.2?}"),
    }
}

/// Finds one test's failures and its builder's runs with no index: less than a verdict needs.
async fn scan(url: &str) -> Result<Duration> {
    let mut connection = past::connect(url).await?;
    let sql = if past::is_postgres(url) {
        connection.execute("SET enable_indexscan = off; SET enable_bitmapscan = off").await?;
        "SELECT (SELECT COUNT(*) FROM occurrences WHERE strpos(failure, $1) > 0),
                (SELECT COUNT(*) FROM runs WHERE builder = $2)"
    } else {
        "SELECT (SELECT COUNT(*) FROM occurrences NOT INDEXED WHERE instr(failure, $1) > 0),
                (SELECT COUNT(*) FROM runs NOT INDEXED WHERE builder = $2)"
    };
    let mut times = Vec::new();
    for _ in 0..5 {
        let query = sqlx::query_as::<_, (i64, i64)>(sql);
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

async fn verdicts(whole: &Stored, tenth: &Stored) -> Result<Vec<Figure>> {
    let (scan, size) = (scan(&whole.url).await?, whole.size().await?);
    let mut figures = Vec::new();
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
            target: Target::AtLeast(30.0),
            readings: format!("{verdict:.2?} against {scan:.0?} among {size}; {weighed:?}"),
        });
        figures.push(against_a_tenth(&format!("a verdict on {kind}"), on_whole, on_tenth));
    }
    Ok(figures)
}

pub async fn on_postgres() -> Result<Vec<Figure>> {
    let (mut server, time) = (Postgres::find_or_start()?, Time::manual());
    let figures = async {
        let (whole, tenth) = (server.create_database().await?, server.create_database().await?);
        let (whole, tenth) =
            tokio::try_join!(Stored::new(whole, &time, 1), Stored::new(tenth, &time, 10))?;
        verdicts(&whole, &tenth).await
    };
    let figures = figures.await;
    server.drop_databases().await?;
    figures
}

pub async fn on_sqlite() -> Result<Vec<Figure>> {
    let (whole, tenth) = tokio::try_join!(Served::new(1), Served::new(10))?;
    let mut figures = verdicts(&whole.stored, &tenth.stored).await?;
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
