//! The runs of Actions on a pull request's commit.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use futures_util::future::try_join_all;

use super::intake::progress;
use super::target::Target;
use super::workflows::Identified;
use crate::ci::system::HeadState;
use crate::github::model::{Check, Conclusion, WorkflowRun};
use crate::github::{self, Optional};
use crate::scope::Scope;
use crate::store::{Part, Progress};

/// Keeps the newest run of each workflow and event.
fn keep_newest(runs: &mut Vec<WorkflowRun>) {
    let mut seen = BTreeSet::new();
    runs.retain(|run| seen.insert((run.name.clone(), run.event)));
}

impl Scope<'_> {
    /// The runs that check a commit, newest first. `None` if Actions is off or closed to us.
    async fn runs_of_head(&self, head: &str) -> Result<Option<Identified>> {
        let listed = self.noting(Part::Runs, self.github().runs(head)).await;
        let Some(listed) = listed.unless_forbidden()? else { return Ok(None) };
        let mut runs = Vec::new();
        for run in listed {
            // A watched branch can be proposed to another. Its own runs stay its history.
            if run.event.tests_a_change() && !self.tests_a_line(&run).await? {
                runs.push(run);
            }
        }
        runs.sort_by_key(|run| Reverse((run.created_at, run.id)));
        self.identify(runs).await.map(Some)
    }

    /// The same, with only the newest run of each workflow.
    pub async fn newest_runs(&self, head: &str) -> Result<Option<Identified>> {
        let Some(mut runs) = self.runs_of_head(head).await? else { return Ok(None) };
        keep_newest(&mut runs.judged);
        keep_newest(&mut runs.others);
        Ok(Some(runs))
    }

    /// A look-up that fails is no error: it withholds `unrelated` until it succeeds.
    pub(super) async fn read_jobs(&self, number: u64, head: &str) -> Result<HeadState> {
        let mut state = HeadState::default();
        let Identified { judged, mut others } = match self.runs_of_head(head).await {
            Ok(Some(runs)) => runs,
            Ok(None) if !self.store().has_jobs(self.repo.id).await? => return Ok(state),
            Err(error) if !error.downcast_ref().is_some_and(github::Error::is_trouble) => {
                return Err(error);
            }
            _ => {
                state.checks.are_unavailable = true;
                return Ok(state);
            }
        };
        let reads = Vec::from_iter(judged.iter().map(|run| self.read_jobs_of(run, number, head)));
        state.checks.are_unavailable = try_join_all(reads).await?.contains(&false);
        for run in &judged {
            let is_running = run.attempts_ended() == 0 && progress(run) != Progress::Waiting;
            if is_running { &mut state.running } else { &mut state.ended }.push(run.created_at);
        }
        state.checks.are_running = !state.running.is_empty();

        keep_newest(&mut others);
        if self.lacks_a_workflow().await? {
            let checks = Vec::from_iter(others.iter().map(|run| self.as_check(run)));
            self.store_checks(number, head, &checks).await?;
        } else {
            let is_red = |run: &WorkflowRun| run.conclusion == Some(Conclusion::Failure);
            state.checks.have_unjudged_failures = others.iter().any(is_red);
        }
        Ok(state)
    }

    /// Returns whether GitHub gave them.
    async fn read_jobs_of(&self, run: &WorkflowRun, number: u64, head: &str) -> Result<bool> {
        let Some(jobs) = self.github().jobs(run.id).await.best_effort()? else { return Ok(false) };
        let run = WorkflowRun { head_sha: head.to_owned(), ..run.clone() };
        self.take_jobs(&run, &jobs, &Target::Pull(number)).await.map(|_| true)
    }

    /// A run of a workflow that we do not know counts like another system's check.
    fn as_check(&self, run: &WorkflowRun) -> Check {
        Check {
            name: run.name.clone(),
            passed: run.conclusion.and_then(Conclusion::has_passed),
            at: Some(run.updated_at),
            url: Some(format!("{}/{}/actions/runs/{}", self.sources.web, self.repo.name, run.id)),
        }
    }
}
