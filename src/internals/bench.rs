//! What the benchmarks need below the routes.

use std::io::Read;

use anyhow::{Context, Result};
use jiff::Timestamp;

use crate::bot::Dossier;
use crate::clock::Clock;
use crate::profile::Profile;
use crate::reply::Stage;
use crate::report::LogReader;
use crate::store::{DatabaseUrl, IssueUpdate, NewReport, PullUpdate, Store};
use crate::verdict::{Issue, Pull};

const REPO: u64 = 1;

/// Reads a log with no cap on its size. Returns how many failures it holds.
pub fn read_log(mut log: impl Read) -> Result<usize> {
    let (mut reader, mut chunk) = (LogReader::new(usize::MAX), vec![0; 64 * 1024]);
    while let length @ 1.. = log.read(&mut chunk)? {
        reader.push(&chunk[..length]);
    }
    Ok(reader.finish(None).failures.len())
}

/// One repository's history, stored as the App stores it.
pub struct History(Store);

/// What a verdict looked at and said.
#[derive(Debug)]
pub struct Weighed {
    pub sightings: usize,
    pub issues: usize,
    pub verdict: String,
}

impl History {
    pub async fn open(url: &str) -> Result<Self> {
        let store = Store::open(&DatabaseUrl::parse(url)?, Clock::system()).await?;
        store.save_repo(REPO, None, "example/project", None).await?;
        Ok(Self(store))
    }

    /// Adds merged pull requests, each by its number, with a Buildbot comment and its time.
    pub async fn add_reports(&self, reports: Vec<(u64, Timestamp, String)>) -> Result<()> {
        let pull = |&(number, at, _): &(u64, Timestamp, String)| {
            let (title, author) = (format!("Change number {number}"), format!("author-{}", number % 997));
            let body = "Why the change is needed. ".repeat(20);
            let about = Pull { number: Some(number), title, body, author, merged_at: Some(at), ..Pull::default() };
            PullUpdate { number, about, open: false, updated_at: at, head: None }
        };
        self.0.save_pulls(REPO, &Vec::from_iter(reports.iter().map(pull)), None).await?;
        let report = |(pull, at, body)| NewReport { pull, comment: pull, at, body, live: false, job: None };
        self.0.save_reports(REPO, &Vec::from_iter(reports.into_iter().map(report))).await
    }

    /// Adds open issues, each by its number, title and body.
    pub async fn add_issues(&self, issues: Vec<(u64, String, String)>, at: Timestamp) -> Result<()> {
        let update = |(number, title, body)| {
            let issue =
                Issue { number, title, body, author: "reporter".into(), created_at: Some(at), ..Issue::default() };
            IssueUpdate { issue, before: None, editor: None }
        };
        self.0.save_issues(REPO, &Vec::from_iter(issues.into_iter().map(update))).await
    }

    /// The whole way from the database to the verdict on a pull request.
    pub async fn judge(&self, pull: u64, now: Timestamp) -> Result<Weighed> {
        let repo = self.0.repo(REPO).await?.context("no repository")?;
        let dossier = Dossier::load(&self.0, &repo, pull).await?;
        let case = dossier.case(&self.0, Stage::Merged, &Profile::builtin(), now).await?;
        let facts = &case.judged.first().context("no report")?.facts;
        Ok(Weighed {
            sightings: facts.history.len(),
            issues: facts.issues.len(),
            verdict: format!("{:?}", case.verdict()),
        })
    }
}
