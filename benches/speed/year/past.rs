//! Generates a year of builds: 200 builders build every 35 minutes, and a commit lands every 12.
//!
//! One build in a hundred fails one of its builder's ten flaky tests. Twice a day a commit breaks
//! eight tests on ten builders, for three builds each. Buildbot comments on the first of those, and
//! on one flake in eight.

use std::collections::BTreeMap;

use alibi::internals::bench::{History, RedBuild};
use alibi_kit::{Failure, minutes};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use sqlx::{AnyConnection, Connection, Executor};

use crate::reduced;

pub const REPOSITORY: &str = "example/llvm-project";
/// It fails one in 59 builds of the first builder.
pub const JUDGED_FILE: &str = "judged.mlir";
const BUILDS: u64 = 15_000;
const BUILD_MINUTES: u64 = 35;
const COMMIT_MINUTES: u64 = 12;
const ISSUES: u64 = 30_000;
const FIRST_PULL: u64 = 100_000;

/// The last comments on the judged flake and on a break.
#[derive(Default)]
pub struct Past {
    pub of_flake: Report,
    pub of_break: Report,
}

#[derive(Clone, Default)]
pub struct Report {
    pub pull: u64,
    pub builder: String,
}

pub fn builder_name(builder: u64) -> String {
    format!("builder-{builder}")
}

fn commit_of(build: u64) -> u64 {
    build * BUILD_MINUTES / COMMIT_MINUTES
}

fn test_name(file: &str) -> String {
    format!("MLIR :: Dialect/Sample/{file}")
}

fn lit_log(test: &str) -> String {
    let (stars, output) = ("*".repeat(20), Failure::test(test).output());
    format!("FAIL: {test} (7 of 900)\n{stars} TEST '{test}' FAILED {stars}\n{output}\n\n{stars}")
}

/// The failed tests of each red build, and whether it gets a comment. By build number and builder.
fn red_builds(builders: u64, first: u64) -> BTreeMap<(u64, u64), (Vec<String>, bool)> {
    let (mut red, builds_between_breaks) = (BTreeMap::new(), reduced(20, 200) as u64);
    for (build, builder) in
        (first..BUILDS).flat_map(|build| (0..builders).map(move |builder| (build, builder)))
    {
        let (the_break, since_break) =
            (build / builds_between_breaks, build % builds_between_breaks);
        let place_in_break = (builder + the_break * 7) % builders;
        let flake = build + builder * 37;
        if builder == 0 && (BUILDS - build) % 59 == 2 {
            red.insert((build, builder), (vec![JUDGED_FILE.to_owned()], true));
        } else if (5..8).contains(&since_break) && place_in_break < 10.min(builders / 2) {
            let tests =
                (0..reduced(8, 2)).map(|test| format!("broken-{the_break}-{test}.mlir")).collect();
            red.insert((build, builder), (tests, since_break == 5 && place_in_break == 0));
        } else if flake % 100 == 0 {
            let test = format!("flaky-{builder}-{}.mlir", flake / 100 % 10);
            red.insert((build, builder), (vec![test], (flake / 100 + builder) % 8 == 0));
        }
    }
    red
}

/// Stores the last `1 / fraction` of the year that ends `now`.
pub async fn fill(history: &History, url: &str, fraction: u64, now: Timestamp) -> Result<Past> {
    let (builders, first) = (reduced(200, 6) as u64, BUILDS - BUILDS / fraction);
    let year_began = now - minutes(((BUILDS + 1) * BUILD_MINUTES) as i64);
    let at = |minute: u64| year_began + minutes(minute as i64);
    let commits = (commit_of(first)..=commit_of(BUILDS))
        .map(|it| (it, FIRST_PULL + it, at(it * COMMIT_MINUTES)));
    history.add_commits(commits.collect()).await?;

    let red = red_builds(builders, first);
    add_green_builds(url, builders, first, year_began, red.keys().copied()).await?;
    let (mut past, mut batch) = (Past::default(), Vec::new());
    for (&(build, builder), (files, is_reported)) in &red {
        let pull = FIRST_PULL + commit_of(build);
        if *is_reported && files[0] == JUDGED_FILE {
            past.of_flake = Report { pull, builder: builder_name(builder) };
        } else if *is_reported && files.len() > 1 {
            past.of_break = Report { pull, builder: builder_name(builder) };
        }
        batch.push(RedBuild {
            builder: (builder, builder_name(builder)),
            number: build,
            commit: commit_of(build),
            started_at: at(build * BUILD_MINUTES),
            ended_at: at(build * BUILD_MINUTES + 30),
            logs: files.iter().map(|file| lit_log(&test_name(file))).collect(),
            reported_on: is_reported.then_some(pull),
        });
        if batch.len() == 2000 {
            history.add_red_builds(std::mem::take(&mut batch)).await?;
        }
    }
    history.add_red_builds(batch).await?;

    let issue = |number: u64| {
        let test = test_name(&if number <= 3 {
            JUDGED_FILE.into()
        } else {
            format!("other-{number}.mlir")
        });
        (
            number,
            format!("{test} is flaky"),
            format!("`{test}` fails now and then.\n\n{}", "More words. ".repeat(80)),
        )
    };
    let issues = (1..=reduced(ISSUES as usize, 300) as u64 / fraction).map(issue);
    history.add_issues(issues.collect(), now - SignedDuration::from_hours(48)).await?;
    if is_postgres(url) {
        // Autovacuum would have done this long before a year had passed.
        connect(url).await?.execute("VACUUM ANALYZE").await?;
    }
    Ok(past)
}

pub fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres")
}

pub async fn connect(url: &str) -> Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    Ok(AnyConnection::connect(url).await?)
}

/// Millions of rows take minutes through the store, so one statement writes them as it would.
async fn add_green_builds(
    url: &str,
    builders: u64,
    first: u64,
    year_began: Timestamp,
    red: impl Iterator<Item = (u64, u64)>,
) -> Result<()> {
    let key = |builder| format!("({builder}, {})", History::builder_key(&builder_name(builder)));
    let keys = Vec::from_iter((0..builders).map(key)).join(", ");
    let red = Vec::from_iter(red.map(|(build, builder)| (build * builders + builder).to_string()))
        .join(", ");
    let began = format!("{} + build * {BUILD_MINUTES} * 60000", year_began.as_millisecond());
    let commit = format!("build * {BUILD_MINUTES} / {COMMIT_MINUTES}");
    let mut connection = connect(url).await?;
    let sha = if is_postgres(url) {
        format!("lpad(to_hex({commit}), 40, '0')")
    } else {
        connection.execute("PRAGMA cache_size = -200000; PRAGMA synchronous = OFF").await?;
        format!("printf('%040x', {commit})")
    };
    let insert = format!(
        r#"WITH RECURSIVE
             builds (build) AS (
               SELECT CAST({first} AS BIGINT)
               UNION ALL SELECT build + 1 FROM builds WHERE build + 1 < {BUILDS}),
             builders (builder, key) AS (VALUES {keys})
           INSERT INTO runs (id, repo, builder, on_main, watched, started_at, ended_at, stored_at,
                             result, log, main_commit, detail)
           SELECT build * {builders} + builder, 1, key, 1, 1,
                  {began}, {began} + 1800000, {began} + 1800000, 1, 0, {sha},
                  '{{"source":{{"buildbot":{{"builder":"builder-' || builder
                    || '","build":{{"site":"https://lab.llvm.org/buildbot","builder_id":' || builder
                    || ',"number":' || build || '}}}}}},"worker":"worker","steps":{{}}}}'
           FROM builds CROSS JOIN builders WHERE build * {builders} + builder NOT IN ({red})"#
    );
    connection.execute(sqlx::AssertSqlSafe(insert)).await?;
    Ok(connection.close().await?)
}
