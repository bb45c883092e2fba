//! The checks and statuses of systems whose logs we cannot read. A red one is a red run of which
//! nothing is known, so it is named and withholds `unrelated`.

use anyhow::Result;

use super::system::{HeadState, System, Work};
use crate::github::model::Check;
use crate::github::{self, Optional};
use crate::model::{Run, RunId, RunResult, Source, Tree};
use crate::scope::Scope;
use crate::text::{fingerprint, head};

const NAME_BYTES: usize = 200;

pub struct Checks;

impl System for Checks {
    fn read_head<'a>(&self, scope: &'a Scope<'_>, pull: u64, head: &'a str) -> Work<'a, HeadState> {
        Box::pin(read_head(scope, pull, head))
    }
}

async fn read_head(scope: &Scope<'_>, pull: u64, head: &str) -> Result<HeadState> {
    // After the merge they hold nobody up, and a history is mostly merged pull requests.
    let stored = scope.store().pull(scope.repo.id, pull).await?;
    if stored.is_some_and(|pull| pull.about.merged_at.is_some()) {
        return Ok(HeadState::default());
    }
    let github = scope.github();
    let (check_runs, statuses) = tokio::join!(github.check_runs(head), github.statuses(head));
    let (mut state, mut checks) = (HeadState::default(), Vec::new());
    for listed in [check_runs, statuses] {
        match listed.optional() {
            Ok(listed) => checks.extend(listed.unwrap_or_default()),
            Err(error) if error.is_forbidden() => state.checks.are_forbidden = true,
            Err(error @ github::Error::RateLimited { .. }) => return Err(error.into()),
            Err(error) => {
                tracing::warn!(%error, "cannot read a commit's checks");
                state.checks.are_unavailable = true;
            }
        }
    }
    state.has_pending_checks = checks.iter().any(|check| check.passed.is_none());
    scope.store_checks(pull, head, &checks).await?;
    Ok(state)
}

impl Scope<'_> {
    /// Stores those that have ended. A pass matters only where it can follow a failure.
    pub(super) async fn store_checks(&self, pull: u64, sha: &str, checks: &[Check]) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let run_of = |check: &Check| {
            let (passed, at) = (check.passed?, check.at.unwrap_or_default());
            let identity = format!("{repo} {pull} {sha} {passed} {at}");
            let name = head(&check.name, NAME_BYTES).to_owned();
            Some(Run {
                id: RunId(fingerprint(&["check", &identity, &name])),
                source: Source::External { name, url: check.url.clone() },
                tree: Tree::Pull { head: Some(sha.to_owned()), base: None, base_at: None },
                pull: Some(pull),
                started_at: check.at.unwrap_or(self.now()),
                ended_at: check.at.unwrap_or(self.now()),
                result: if passed { RunResult::Passed } else { RunResult::Failed },
                ..Run::default()
            })
        };
        let runs: Vec<_> = checks.iter().filter_map(run_of).collect();
        let has_failed = runs.iter().any(Run::failed);
        if has_failed || !runs.is_empty() && store.has_alarms(repo, pull).await? {
            store.add_runs(repo, &runs).await?;
        }
        Ok(())
    }
}
