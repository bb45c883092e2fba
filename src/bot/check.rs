//! Judges one live pull request for the command line. What it reads goes into a scratch store, and nowhere else.

use anyhow::{Context, Result};

use super::gather::Thread;
use super::search::{self, Shortfall};
use super::{Case, Dossier, Scope};
use crate::store::Store;

pub struct Checked {
    pub dossier: Dossier,
    /// The stage before the merge first.
    pub cases: [Case; 2],
    /// Absent when the local database was the memory.
    pub searched: Option<Shortfall>,
}

/// `local` is a database that knows the repository. It is only read.
pub async fn check(scope: &mut Scope<'_>, number: u64, local: Option<&Store>) -> Result<Checked> {
    let thread = Thread::read(scope, number).await?;
    let mut thread = thread.with_context(|| format!("{} has no pull request {number}", scope.repo.name))?;
    let mut searched = None;
    if let Some(local) = local {
        if let Some(known) = local.pull(scope.repo.id, number).await? {
            thread.dossier.pull.corrections = known.corrections;
            thread.dossier.pull.about.reverted_at = known.about.reverted_at;
        }
    } else {
        let unaided = thread.judge(scope, scope.store()).await?;
        searched = Some(search::learn(scope, &thread, &unaided).await?);
    }
    let mut cases = thread.judge(scope, local.unwrap_or(scope.store())).await?;
    // Nobody will look at the next build.
    cases.iter_mut().flat_map(|case| &mut case.judged).for_each(|judged| judged.facts.findings.watching = false);
    Ok(Checked { dossier: thread.dossier, cases, searched })
}
