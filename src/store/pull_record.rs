//! Reads all that is stored under one pull request's number, and the builds that its reports link to.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::culprits::WantedBroken;
use super::heads::WantedHeads;
use super::pulls::WantedPull;
use super::reports::WantedReports;
use super::stored_runs::WantedRuns;
use super::{Store, StoredHead, StoredPull, StoredReport, StoredRun, id};
use crate::model::RunId;

pub struct PullRecord {
    pub pull: Option<StoredPull>,
    /// Oldest first.
    pub reports: Vec<StoredReport>,
    /// Those that it was shown, in the order in which they ended.
    pub runs: Vec<StoredRun>,
    /// By report, the build that it links to.
    pub builds: HashMap<RunId, StoredRun>,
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
        let [of_repo, of_pull] = [repo, number].map(|it| statement.number(id(it)));
        let runs = WantedRuns::select(&mut statement, &format!("runs WHERE repo = {of_repo} AND pull = {of_pull}"));
        let mut connection = self.reader.acquire().await?;
        let found = statement.fetch(&mut *connection).await?;
        let runs = runs.read(&found)?;

        let link = |StoredRun { run, .. }: &StoredRun| {
            let build = run.source.build().filter(|_| run.reported.is_some())?;
            Some((run.id, RunId::of_build(repo, build.builder_id, build.number)))
        };
        let links: Vec<_> = runs.iter().filter_map(link).collect();
        let builds = self.runs_from(&mut *connection, &Vec::from_iter(links.iter().map(|&(_, build)| build))).await?;
        let build_of = |(report, id)| Some((report, builds.iter().find(|build| build.run.id == id)?.clone()));
        Ok(PullRecord {
            pull: pull.read(&found)?,
            reports: reports.read(&found)?,
            runs,
            builds: links.into_iter().filter_map(build_of).collect(),
            heads: heads.read(&found)?,
            broke: broke.read(&found)?,
        })
    }
}
