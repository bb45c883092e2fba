//! Look-up and verdict on a large history, against one unindexed scan of it.

use alibi::internals::bench::History;
use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use sqlx::{Connection, SqliteConnection};

use crate::{Figure, Target, median, timed};

const FAILURES: u64 = 1_000_000;
const ISSUES: u64 = 30_000;
const PER_REPORT: u64 = 5;
const BATCH: u64 = 5000;
const JUDGED_TEST: &str = "LLVM :: Transforms/Sample/judged-everywhere.ll";

fn test_name(number: u64) -> String {
    format!("LLVM :: Transforms/Group{}/case-number-{}.ll", number % 200, number % 20_011)
}

fn comment(number: u64, tests: impl Iterator<Item = String>) -> String {
    let block = |test: String| {
        let file = test.rsplit('/').next().unwrap_or_default().to_owned();
        format!(
            "FAIL: {test} (7 of 900)\n******************** TEST '{test}' FAILED ********************\nExit Code: 1\n\n\
             # | /build/{file}:12:10: error: CHECK: expected string not found in input\n# | ; CHECK: call void @{}()\n\
             # error: command failed with exit status: 1\n\n********************\n",
            file.replace(['-', '.'], "_")
        )
    };
    let builder = number % 50;
    format!(
        "LLVM Buildbot has detected a new failure on builder `builder-{builder}` running on `worker` while building `llvm` \
         at step 6 \"test\".\n\nFull details are available at: https://buildbot.example/#/builders/{builder}/builds/{number}\n\n\
         Here is the relevant piece of the build log for the reference:\n```\nStep 6 (test) failure: test (failure)\n{}```",
        tests.map(block).collect::<String>()
    )
}

/// A history of 90 days, in which every twentieth failure is the judged one. Also returns the judged pull request.
async fn fill(url: &str, fraction: u64, now: Timestamp) -> Result<(History, u64)> {
    let history = History::open(url).await?;
    let (reports, began) = (FAILURES / PER_REPORT / fraction, now - SignedDuration::from_hours(90 * 24));
    for first in (0..reports).step_by(BATCH as usize) {
        let report = |number: u64| {
            let failures = number * PER_REPORT..(number + 1) * PER_REPORT;
            let tests =
                failures.map(|failure| if failure % 20 == 0 { JUDGED_TEST.to_owned() } else { test_name(failure) });
            (
                ISSUES + 1 + number,
                began + now.duration_since(began).mul_f64(number as f64 / reports as f64),
                comment(number, tests),
            )
        };
        history.add_reports((first..reports.min(first + BATCH)).map(report).collect()).await?;
    }
    let issue = |number: u64| {
        let test = if number <= 3 { JUDGED_TEST.to_owned() } else { test_name(number) };
        (
            number,
            format!("{test} is flaky"),
            format!("`{test}` fails now and then in premerge CI.\n\n{}", "More words. ".repeat(80)),
        )
    };
    history.add_issues((1..=ISSUES / fraction).map(issue).collect(), now - SignedDuration::from_hours(48)).await?;
    let judged = ISSUES + 1 + reports;
    history.add_reports(vec![(judged, now, comment(judged, [JUDGED_TEST.to_owned()].into_iter()))]).await?;
    // What reading each pull request's files would have stored.
    let files =
        r#"UPDATE reports SET tested = '{"files": ["llvm/lib/Analysis/Part' || pull || '.cpp"], "changed_files": 1}'"#;
    sqlx::query(files).execute(&mut SqliteConnection::connect(url).await?).await?;
    Ok((history, judged))
}

pub async fn measure() -> Result<Vec<Figure>> {
    let (folder, now) = (tempfile::tempdir()?, Timestamp::now());
    let url = |name: &str| format!("sqlite://{}/{name}.db", folder.path().display());
    let (whole_url, tenth_url) = (url("whole"), url("tenth"));
    let ((whole, in_whole), (tenth, in_tenth)) = tokio::try_join!(fill(&whole_url, 1, now), fill(&tenth_url, 10, now))?;
    let weighed = whole.judge(in_whole, now).await?;
    ensure!(weighed.sightings > 10 && weighed.issues >= 3 && weighed.verdict.contains("Unrelated"), "{weighed:?}");

    let mut connection = SqliteConnection::connect(&whole_url).await?;
    let (mut scans, mut on_whole, mut on_tenth) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..7 {
        // It only counts the matches, and so does less than a verdict would need.
        let scan = sqlx::query_scalar::<_, i64>("SELECT COUNT(*) FROM failures WHERE label = $1").bind(JUDGED_TEST);
        let counted = async {
            ensure!(scan.fetch_one(&mut connection).await? as u64 == FAILURES / 20 + 1);
            Ok(())
        };
        scans.push(timed(counted).await?);
        for _ in 0..20 {
            on_whole.push(timed(whole.judge(in_whole, now)).await?);
            on_tenth.push(timed(tenth.judge(in_tenth, now)).await?);
        }
    }
    let (scan, on_whole, on_tenth) = (median(scans), median(on_whole), median(on_tenth));
    Ok(vec![
        Figure {
            what: "look-up and verdict, times faster than a scan",
            value: scan.div_duration_f64(on_whole),
            target: Target::AtLeast(50.0),
            readings: format!("{on_whole:.2?} against {scan:.0?}; {weighed:?}"),
        },
        Figure {
            what: "the same, times its time with a tenth of the data",
            value: on_whole.div_duration_f64(on_tenth),
            target: Target::AtMost(2.0),
            readings: format!("{on_whole:.2?} against {on_tenth:.2?}"),
        },
    ])
}
