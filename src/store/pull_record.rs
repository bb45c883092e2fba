//! Reads all that is stored under one pull request's number, as of one moment.

use std::collections::BTreeMap;

use anyhow::Result;

use super::culprits::WantedBroken;
use super::heads::WantedHeads;
use super::pulls::WantedPull;
use super::reports::WantedReports;
use super::stored_runs::WantedRuns;
use super::{Store, StoredHead, StoredPull, StoredReport, StoredRun, id};

pub struct PullRecord {
    pub pull: Option<StoredPull>,
    /// Oldest first.
    pub reports: Vec<StoredReport>,
    /// Those that it was shown, in the order in which they ended.
    pub runs: Vec<StoredRun>,
    /// By hash.
    pub heads: BTreeMap<String, StoredHead>,
    /// The runs of main that it is proved to have turned red, and that CI did not tell it of.
    pub broke: Vec<StoredRun>,
}

impl Store {
    pub async fn pull_record(&self, repo: u64, number: u64) -> Result<PullRecord> {
        let mut statement = self.statement();
        let pull = WantedPull::select(&mut statement, repo, number);
        let reports = WantedReports::select(&mut statement, repo, number);
        let heads = WantedHeads::select(&mut statement, repo, number);
        let broke = WantedBroken::select(&mut statement, repo, number);
        let [repo, number] = [repo, number].map(|it| statement.number(id(it)));
        let runs = WantedRuns::select(&mut statement, &format!("runs WHERE repo = {repo} AND pull = {number}"));
        let found = statement.fetch(&self.reader).await?;
        Ok(PullRecord {
            pull: pull.read(&found)?,
            reports: reports.read(&found)?,
            runs: runs.read(&found)?,
            heads: heads.read(&found)?,
            broke: broke.read(&found)?,
        })
    }
}
