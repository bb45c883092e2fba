//! A reply and a page take their incidents from one function, and so must agree.

use anyhow::Context;
use proptest::prelude::*;

use super::*;
use crate::bot::{JudgeContext, KnownPull};
use crate::clock::{Clock, hours, minutes};
use crate::model::{BuildLink, Commit, LogState, Occurrence, Pull, RunId, RunResult, Tree};
use crate::parse::Report;
use crate::scope::Watching;
use crate::store::{NewReport, RepoUpdate};
use crate::text::testing::seeded;

const REPO: u64 = 1;
const BUILDERS: [&str; 2] = ["mlir-linux", "mlir-arm"];
const SITE: &str = "https://lab.example";
/// The same test with two errors, and with its output cut off.
const OUTPUTS: [&str; 3] = [
    "parser.mlir:3:1: error: CHECK: expected string not found in input\n# CHECK: one",
    "parser.mlir:9:1: error: CHECK: expected string not found in input\n# CHECK: two",
    "",
];

/// What each builder did with a commit: it passed, or failed with that output.
type Builds = [Option<usize>; 2];

fn comment(builder: usize, number: u64, output: usize) -> String {
    let (name, output) = (BUILDERS[builder], OUTPUTS[output]);
    let stars = "*".repeat(20);
    format!(
        "LLVM Buildbot has detected a new failure on builder `{name}` running on `w` while building \
         `llvm` at step 6 \"test\".\n\nFull details are available at: \
         {SITE}/#/builders/{builder}/builds/{number}\n\n```\nStep 6 (test) failure: (failure)\n\
         {stars} TEST 'MLIR :: IR/parser.mlir' FAILED {stars}\n{output}\n```"
    )
}

/// Stores one commit of pull request `number`, its builds, and a comment on each that turned red.
async fn land(
    store: &Store,
    number: u64,
    at: Timestamp,
    before: Builds,
    builds: Builds,
) -> Result<()> {
    let sha = |number: u64| format!("{number:040x}");
    let change = Pull {
        number: Some(number),
        title: format!("Change {number}"),
        author: format!("author-{number}"),
        files: vec![format!("llvm/lib/Support/Part{}.cpp", number % 5)],
        ..Pull::default()
    };
    let commit = Commit { sha: sha(number), parent: Some(sha(number - 1)), line: None, at, change };
    store.add_commits(REPO, &[commit]).await?;
    for (builder, output) in builds.into_iter().enumerate() {
        let link = BuildLink { site: SITE.into(), builder_id: builder as u64, number };
        let run = Run {
            id: RunId::of_build(REPO, link.builder_id, number),
            source: Source::Buildbot { builder: BUILDERS[builder].into(), build: Some(link) },
            tree: Tree::Main { commit: Some(sha(number)) },
            started_at: at,
            ended_at: at + minutes(10),
            result: if output.is_some() { RunResult::Failed } else { RunResult::Passed },
            log: LogState::Read,
            ..Run::default()
        };
        let body = output.map(|output| comment(builder, number, output));
        let failures = body.iter().flat_map(|body| Report::parse(body).failures);
        let occurrences = Vec::from_iter(failures.map(|failure| Occurrence::new(run.id, failure)));
        store.save_run(REPO, &run, Some(&occurrences)).await?;
        if let Some(body) = body.filter(|_| before[builder].is_none()) {
            let (comment, at) = (2 * number + builder as u64, run.ended_at);
            let report = NewReport {
                pull: number,
                comment,
                at,
                body,
                live: false,
                reads_builds: false,
                job: None,
            };
            store.save_reports(REPO, &[report]).await?;
            // As reading the build for a reply does.
            let said = store.pull_record(REPO, number).await?.runs.pop().context("no comment")?;
            store.save_run(REPO, &Run { log: LogState::Read, ..said.run }, None).await?;
        }
    }
    Ok(())
}

async fn check(main: Vec<Builds>) -> Result<()> {
    let (clock, name) = (Clock::system(), "llvm/llvm-project");
    let store = Store::scratch(clock.clone()).await?;
    store.save_repo(&RepoUpdate { id: REPO, name, ..RepoUpdate::default() }).await?;
    let (began, mut before) = (clock.now() - hours(48), [None; 2]);
    for (number, &builds) in (1..).zip(&main) {
        land(&store, number, began + hours(number as i64), before, builds).await?;
        before = builds;
    }
    let repo = store.repo(REPO).await?.context("no repository")?;
    let sources = Sources::new(store.clone(), clock, None, Watching::default(), String::new());
    while take_news(&sources, &repo).await? {}

    let profile = &sources.settings(&repo).profile;
    let today = JudgeContext { memory: &store, profile, until: Timestamp::MAX, following_at: None };
    for number in 1..=main.len() as u64 {
        let [_, merged] = KnownPull::load(&store, &repo, number).await?.cases(today).await?;
        for failure in merged.judged.iter().flat_map(|alarm| &alarm.failures) {
            let id = failure.incident.context("the reply has no incident")?;
            let page =
                store.incident(REPO, id).await?.context("the reply's incident has no page")?;
            assert!(page.pulls.contains(&number), "the page lacks pull request {number}");
            if let Some(culprit) = failure.culprit() {
                assert_eq!(page.culprit.as_ref(), Some(culprit));
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_reply_and_a_page_agree_on_each_incident(
        stretches in prop::collection::vec(
            (prop::array::uniform2(prop::option::weighted(0.4, 0..OUTPUTS.len())), 1..4usize),
            1..8,
        )
    ) {
        let main = stretches.into_iter().flat_map(|(builds, length)| vec![builds; length]).collect();
        tokio::runtime::Runtime::new().unwrap().block_on(check(main)).unwrap();
    }
}
