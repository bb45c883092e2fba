//! Reads all that is stored under one pull request's number, and the builds of its comments.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::Store;
use super::culprits::proved_causes;
use super::heads::{StoredHead, heads_of};
use super::pulls::{StoredPull, stored_pull};
use super::reports::{StoredReport, reports_on};
use super::sql::{list, query_with_lists};
use super::statement::Sql;
use super::stored_runs::{StoredRun, with_occurrences};
use crate::incident::keys::{self, Key};
use crate::model::RunId;

pub struct PullRecord {
    pub pull: Option<StoredPull>,
    /// Oldest first.
    pub reports: Vec<StoredReport>,
    /// Those that it was shown, in the order in which they ended.
    pub runs: Vec<StoredRun>,
    /// The builds of main that its comments are tied to, by id.
    pub builds: HashMap<RunId, StoredRun>,
    /// By hash.
    pub heads: BTreeMap<String, StoredHead>,
    /// The runs of main that it is proved to have turned red, and that CI did not tell it of.
    pub broke: Vec<StoredRun>,
}

impl Store {
    pub async fn pull_record(&self, repo: u64, number: u64) -> Result<PullRecord> {
        let tx = &mut self.begin_read().await?;
        let shown = "SELECT * FROM runs WHERE repo = $1 AND pull = $2".with(&[&repo, &number]);
        let runs = with_occurrences(tx, shown).await?;
        let proved = proved_causes(tx, repo, number).await?;

        let of_buildbot = runs.iter().filter(|stored| stored.run.source.is_buildbot());
        let tied = BTreeSet::from_iter(of_buildbot.filter_map(|stored| stored.tied_to));
        let ids = list(tied.iter().chain(proved.iter().map(|(run, _)| run)).map(|run| run.0));
        let of_main = query_with_lists(format!("SELECT * FROM runs WHERE id IN ({ids})"));
        let of_main = with_occurrences(tx, of_main).await?;
        let broke = of_main.iter().filter_map(|stored| as_far_as_proved(stored, &proved)).collect();
        let builds = of_main.into_iter().filter(|build| tied.contains(&build.run.id));
        Ok(PullRecord {
            pull: stored_pull(tx, repo, number).await?,
            reports: reports_on(tx, repo, number).await?,
            heads: heads_of(tx, repo, number).await?,
            builds: builds.map(|build| (build.run.id, build)).collect(),
            runs,
            broke,
        })
    }
}

/// A run with only the failures that the pull request caused: the build held other commits too.
fn as_far_as_proved(stored: &StoredRun, proved: &BTreeSet<(RunId, Key)>) -> Option<StoredRun> {
    let mut broken = proved.iter().any(|&(run, _)| run == stored.run.id).then(|| stored.clone())?;
    broken.occurrences.retain(|it| proved.contains(&(it.run, keys::cause(&it.failure))));
    Some(broken)
}
