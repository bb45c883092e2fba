//! `/alibi rerun`. It re-runs the current head only: an older run would cancel the current one.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Order;
use crate::bot::StageVerdict;
use crate::bot::gather::Thread;
use crate::bot::rerun::{OLDEST, refusal};
use crate::bot::writer::Writer;
use crate::github::model::{Conclusion, Role, State, WorkflowRun};
use crate::reply::NoRerun;
use crate::store::{Priority, Rerun};
use crate::verdict::{self, Verdict};

/// How often an author without write access may re-run one commit.
const PER_COMMIT: usize = 2;

impl Writer<'_> {
    /// Returns why not, if it does not re-run.
    pub(super) async fn rerun(
        &self,
        thread: &mut Thread,
        case: &StageVerdict,
        order: &Order,
    ) -> Result<Option<NoRerun>> {
        if thread.pull.issue.state != State::Open {
            return Ok(Some(NoRerun::NotOpen));
        }
        let runs = match self.scope.newest_runs(&thread.pull.head.sha).await {
            Err(error) => return refusal(error.downcast()?).map(Some),
            Ok(None) => return Ok(Some(NoRerun::NoPermission)),
            Ok(Some(runs)) => runs.judged,
        };
        let mut refusals = Vec::new();
        for run in &runs {
            refusals.push(self.rerun_one(thread, case, order, run).await?);
        }
        // It is enough that one was re-run.
        let refusals: Option<Vec<_>> = refusals.into_iter().collect();
        Ok(refusals.map(|all| {
            all.into_iter()
                .find(|why| *why != NoRerun::NothingFailed)
                .unwrap_or(NoRerun::NothingFailed)
        }))
    }

    async fn rerun_one(
        &self,
        thread: &mut Thread,
        case: &StageVerdict,
        order: &Order,
        run: &WorkflowRun,
    ) -> Result<Option<NoRerun>> {
        let (comment, head) = (order.request.comment, thread.pull.head.sha.clone());
        let is_this =
            |rerun: &Rerun| rerun.comment == comment && rerun.run.is_none_or(|id| id == run.id);
        let begun = thread.known.pull.standing.reruns.iter().find(|rerun| is_this(rerun));
        // An earlier run of this job got through.
        if begun.is_some_and(|it| {
            it.head != head || it.attempt != run.run_attempt || run.conclusion.is_none()
        }) {
            return Ok(None);
        }
        if let Some(reason) = self.objection(thread, case, order, run) {
            return Ok(Some(reason));
        }
        let github = self.turn(Priority::Command).await?;
        self.save(thread, |standing| {
            standing.reruns.retain(|rerun| rerun.head == head && !is_this(rerun));
            standing.reruns.push(Rerun {
                comment,
                head,
                attempt: run.run_attempt,
                run: Some(run.id),
            });
        })
        .await?;
        let Err(error) = github.rerun_failed_jobs(run.id).await else { return Ok(None) };
        let reason = refusal(error)?;
        self.save(thread, |standing| standing.reruns.retain(|rerun| !is_this(rerun))).await?;
        Ok(Some(reason))
    }

    fn objection(
        &self,
        thread: &Thread,
        case: &StageVerdict,
        order: &Order,
        run: &WorkflowRun,
    ) -> Option<NoRerun> {
        let is_limited = order.asker.role < Role::Writer;
        let reruns = thread.known.pull.standing.reruns.iter();
        let earlier = reruns
            .filter(|it| it.head == thread.pull.head.sha && it.comment != order.request.comment);
        let count = earlier.map(|rerun| rerun.comment).collect::<BTreeSet<_>>().len();
        // A re-run keeps the old base, and so what was broken in it.
        let of_the_base: Vec<_> =
            verdict::blocking(&case.judged).filter(|it| it.shows_broken_base()).collect();
        Some(match run.conclusion {
            None => NoRerun::StillRunning,
            Some(Conclusion::Success) => NoRerun::NothingFailed,
            // Re-running a run that awaits approval may start a stranger's code on the project's
            // runners.
            Some(Conclusion::Skipped | Conclusion::Other) => NoRerun::NotFailed,
            _ if !self.scope.repo.can_rerun => NoRerun::NoPermission,
            _ if run.created_at < self.scope.now() - OLDEST => NoRerun::TooOld,
            _ if is_limited && case.verdict() == Some(Verdict::Related) => NoRerun::Related,
            _ if is_limited && count >= PER_COMMIT => NoRerun::Twice,
            _ if of_the_base.iter().any(|ruling| ruling.recovery().is_none()) => {
                NoRerun::NeedsUpdate
            }
            _ if !of_the_base.is_empty() => NoRerun::NeedsUpdateNow,
            _ => return None,
        })
    }
}
