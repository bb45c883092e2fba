//! What the benchmarks need below the routes.

use std::io::Read;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::bot::{JudgeContext, KnownPull};
use crate::clock::{Clock, seconds};
use crate::model::{
    BuildLink, Commit, Issue, LogState, Occurrence, Pull, Run, RunId, RunResult, Source, Steps,
    Tree,
};
use crate::parse::LogReader;
use crate::profile::{Base, Profile};
use crate::store::{
    ChangedFiles, DatabaseUrl, Head, IssueUpdate, NewReport, PullUpdate, RepoUpdate, Store,
    StoredVerdict,
};
use crate::verdict::Verdict;

const REPO: u64 = 1;
const SITE: &str = "https://lab.llvm.org/buildbot";
const STEP: &str = "test";

/// Reads a log with no cap on its size. Returns how many failures it holds.
pub fn read_log(mut log: impl Read) -> Result<usize> {
    let (mut reader, mut chunk) = (LogReader::new(usize::MAX), vec![0; 64 * 1024]);
    while let length @ 1.. = log.read(&mut chunk)? {
        reader.push(&chunk[..length]);
    }
    Ok(reader.finish(None).failures.len())
}

/// One repository's history, stored as the App stores it.
#[derive(Clone)]
pub struct History(Store);

/// A build of main that failed in tests.
pub struct RedBuild {
    /// Its id and name.
    pub builder: (u64, String),
    pub number: u64,
    pub commit: u64,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
    /// What lit printed for each test.
    pub logs: Vec<String>,
    /// The pull request that Buildbot commented on.
    pub reported_on: Option<u64>,
}

/// What a verdict looked at and said.
#[derive(Debug)]
pub struct Weighed {
    pub occurrences: usize,
    pub runs: usize,
    pub issues: usize,
    pub verdict: String,
    pub incident: String,
}

fn sha(commit: u64) -> String {
    format!("{commit:040x}")
}

/// The change that a pull request makes.
fn change(number: u64) -> Pull {
    Pull {
        number: Some(number),
        title: format!("Change number {number}"),
        author: format!("author-{}", number % 997),
        body: "Why the change is needed. ".repeat(20),
        files: vec![format!("llvm/lib/Analysis/Part{number}.cpp")],
        ..Pull::default()
    }
}

impl RedBuild {
    fn run(&self) -> (Run, Vec<Occurrence>) {
        let ((builder_id, builder), number) = (self.builder.clone(), self.number);
        let run = Run {
            id: RunId::of_build(REPO, builder_id, number),
            source: Source::Buildbot {
                builder,
                build: Some(BuildLink { site: SITE.into(), builder_id, number }),
            },
            worker: Some("worker".into()),
            tree: Tree::Main { commit: Some(sha(self.commit)) },
            started_at: self.started_at,
            ended_at: self.ended_at,
            result: RunResult::Failed,
            log: LogState::Read,
            steps: Steps {
                passed: Some(Vec::new()),
                only_tests_failed: vec![STEP.into()],
                failed: Some(STEP.into()),
                ..Steps::default()
            },
            ..Run::default()
        };
        let mut reader = LogReader::new(usize::MAX);
        reader.push(self.logs.join("\n").as_bytes());
        let mut failures = reader.finish(None).failures;
        failures.iter_mut().for_each(|failure| failure.steps = vec![STEP.into()]);
        let occurrences =
            failures.into_iter().map(|failure| Occurrence::new(run.id, failure)).collect();
        (run, occurrences)
    }

    fn comment(&self) -> String {
        let ((id, name), number, log) = (&self.builder, self.number, &self.logs[0]);
        format!(
            "LLVM Buildbot has detected a new failure on builder `{name}` running on `worker` while building `llvm` \
             at step 6 \"{STEP}\".\n\nFull details are available at: {SITE}/#/builders/{id}/builds/{number}\n\n\
             Here is the relevant piece of the build log for the reference:\n```\nStep 6 ({STEP}) failure: test (failure)\n{log}\n```"
        )
    }
}

impl History {
    pub async fn open(url: &str, name: &str, clock: Clock) -> Result<Self> {
        let store = Store::open(&DatabaseUrl::parse(url)?, clock).await?;
        store
            .save_repo(&RepoUpdate { id: REPO, name, public: Some(true), ..RepoUpdate::default() })
            .await?;
        Ok(Self(store))
    }

    /// How the table of runs names a builder.
    pub fn builder_key(name: &str) -> i64 {
        crate::text::fingerprint(&[name])
    }

    /// Adds commits of main, each by its place, its pull request and its time.
    pub async fn add_commits(&self, commits: Vec<(u64, u64, Timestamp)>) -> Result<()> {
        let commit = |(place, pull, at): (u64, u64, Timestamp)| Commit {
            sha: sha(place),
            parent: place.checked_sub(1).map(sha),
            at,
            line: None,
            change: change(pull),
        };
        self.0.add_commits(REPO, &Vec::from_iter(commits.into_iter().map(commit))).await
    }

    /// Adds the builds, and for those with a comment the merged pull request and a verdict on it.
    pub async fn add_red_builds(&self, builds: Vec<RedBuild>) -> Result<()> {
        let store = &self.0;
        store.import_runs(REPO, &Vec::from_iter(builds.iter().map(RedBuild::run))).await?;
        for (pull, build) in builds.iter().filter_map(|build| Some((build.reported_on?, build))) {
            let (at, head, mut about) = (build.ended_at, format!("{pull:040}"), change(pull));
            let files = ChangedFiles {
                files: std::mem::take(&mut about.files),
                changed_files: Some(1),
                ..Default::default()
            };
            let about = Pull {
                merged_at: Some(build.started_at),
                merge_commit: Some(sha(build.commit)),
                ..about
            };
            let pushed = Some(Head { sha: head.clone(), pushed: false });
            let update =
                PullUpdate { number: pull, about, open: false, updated_at: at, head: pushed };
            store.save_pulls(REPO, &[update], None).await?;
            store.save_files(REPO, pull, &head, &files).await?;
            let (comment, body) = (build.number * 1000 + build.builder.0, build.comment());
            let report =
                NewReport { pull, comment, at, body, live: false, reads_builds: false, job: None };
            store.save_reports(REPO, &[report]).await?;
            store
                .save_said(
                    REPO,
                    pull,
                    &StoredVerdict { merged: true, verdict: Some(Verdict::Unclear), digest: 0 },
                )
                .await?;
            store.save_wait(REPO, pull, true, seconds((pull % 300) as i64)).await?;
        }
        Ok(())
    }

    /// Adds open issues, each by its number, title and body.
    pub async fn add_issues(
        &self,
        issues: Vec<(u64, String, String)>,
        at: Timestamp,
    ) -> Result<()> {
        let update = |(number, title, body)| {
            let issue = Issue {
                number,
                title,
                body,
                author: "reporter".into(),
                created_at: Some(at),
                ..Issue::default()
            };
            IssueUpdate { issue, before: None, editor: None, is_recent: false, has_comments: false }
        };
        self.0.save_issues(REPO, &Vec::from_iter(issues.into_iter().map(update))).await
    }

    /// The whole way from the database to the verdict on the alarm that a builder raised on a pull
    /// request.
    pub async fn judge(&self, pull: u64, builder: &str) -> Result<Weighed> {
        let repo = self.0.repo(REPO).await?.context("no repository")?;
        let (known, profile) =
            (KnownPull::load(&self.0, &repo, pull).await?, Profile::of(Base::Llvm));
        let context = JudgeContext {
            memory: &self.0,
            profile: &profile,
            until: Timestamp::MAX,
            following_at: None,
        };
        let raised =
            known.alarms().into_iter().find(|raised| raised.alarm.run.source.builder() == builder);
        let facts = known.facts(&raised.context("no report")?, context).await?;
        let (occurrences, runs, issues) = (
            facts.history.failures.iter().map(|it| it.runs.len()).sum(),
            facts.history.runs.len(),
            facts.issues.len(),
        );
        let judged = crate::verdict::judge(facts, &profile);
        let incident = judged
            .failures
            .first()
            .and_then(|ruling| ruling.incident)
            .context("no incident")?
            .to_string();
        Ok(Weighed {
            occurrences,
            runs,
            issues,
            verdict: format!("{:?}", judged.verdict),
            incident,
        })
    }
}
