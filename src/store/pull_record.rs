//! Reads all that is stored under one pull request's number, and the builds that its reports link to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::culprits::WantedBroken;
use super::heads::WantedHeads;
use super::pulls::WantedPull;
use super::reports::WantedReports;
use super::run_row::RunRow;
use super::{Store, StoredHead, StoredPull, StoredReport, StoredRun, id};
use crate::incident::keys::{self, Key};
use crate::model::{Run, RunId};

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
        let shown = format!("runs WHERE repo = {of_repo} AND pull = {of_pull}");
        let shown = statement.select::<RunRow>(RunRow::COLUMNS, &shown);
        let found = statement.fetch(self).await?;

        let shown =
            found.rows(shown)?.into_iter().map(RunRow::into_run).collect::<Result<Vec<_>>>()?;
        let link = |run: &Run| {
            let build = run.source.build().filter(|_| run.reported.is_some())?;
            Some((run.id, RunId::of_build(repo, build.builder_id, build.number)))
        };
        let (links, proved) = (Vec::from_iter(shown.iter().filter_map(link)), broke.read(&found)?);
        let of_main =
            links.iter().map(|&(_, build)| build).chain(proved.iter().map(|&(run, _)| run));
        let wanted = Vec::from_iter(shown.iter().map(|run| run.id).chain(of_main));
        let mut runs = self.runs_by_id(wanted).await?;

        let build_of =
            |(report, id)| Some((report, runs.iter().find(|build| build.run.id == id)?.clone()));
        let builds = links.into_iter().filter_map(build_of).collect();
        let broke = runs.iter().filter_map(|stored| as_far_as_proved(stored, &proved)).collect();
        runs.retain(|stored| stored.run.pull == Some(number));
        let (pull, reports, heads) =
            (pull.read(&found)?, reports.read(&found)?, heads.read(&found)?);
        Ok(PullRecord { pull, reports, runs, builds, heads, broke })
    }
}

/// A run with only the failures that the pull request caused: the build held other commits too.
fn as_far_as_proved(stored: &StoredRun, proved: &BTreeSet<(RunId, Key)>) -> Option<StoredRun> {
    let mut broken = proved.iter().any(|&(run, _)| run == stored.run.id).then(|| stored.clone())?;
    broken.occurrences.retain(|it| proved.contains(&(it.run, keys::cause(&it.failure))));
    Some(broken)
}
