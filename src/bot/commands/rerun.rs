//! `/alibi rerun`. It re-runs the current head only: an older run would cancel the current one.

use anyhow::Result;
use jiff::SignedDuration;

use super::Order;
use crate::bot::Case;
use crate::bot::gather::Thread;
use crate::bot::writer::Writer;
use crate::clock::days;
use crate::github;
use crate::github::model::{Conclusion, Role, Run, State};
use crate::reply::NoRerun;
use crate::report::Advice;
use crate::store::{Priority, Rerun};
use crate::verdict::{Evidence, Verdict};

/// GitHub re-runs nothing older.
const OLDEST: SignedDuration = days(30);
/// How often an author without write access may re-run one commit.
const PER_COMMIT: usize = 2;

impl Writer<'_> {
    /// Returns why not, if it does not re-run.
    pub(super) async fn rerun(&self, thread: &mut Thread, case: &Case, order: &Order) -> Result<Option<NoRerun>> {
        if thread.pull.issue.state != State::Open {
            return Ok(Some(NoRerun::NotOpen));
        }
        let Some(run) = thread.latest_run(self.scope).await? else { return Ok(Some(NoRerun::NothingFailed)) };
        let (comment, head) = (order.request.comment, thread.pull.head.sha.clone());
        let begun = thread.dossier.pull.standing.reruns.iter().find(|rerun| rerun.comment == comment);
        // An earlier run of this job got through.
        if begun.is_some_and(|it| it.head != head || it.attempt != run.run_attempt || run.conclusion.is_none()) {
            return Ok(None);
        }
        if let Some(reason) = self.objection(thread, case, order, &run) {
            return Ok(Some(reason));
        }
        let github = self.turn(Priority::Command).await?;
        self.save(thread, |standing| {
            standing.reruns.retain(|rerun| rerun.head == head && rerun.comment != comment);
            standing.reruns.push(Rerun { comment, head, attempt: run.run_attempt });
        })
        .await?;
        match github.rerun_failed_jobs(run.id).await {
            Err(github::Error::Refused { status: http::StatusCode::FORBIDDEN, message, .. }) => {
                self.save(thread, |standing| standing.reruns.retain(|rerun| rerun.comment != comment)).await?;
                Ok(Some(if message.contains("running") { NoRerun::StillRunning } else { NoRerun::NoPermission }))
            }
            other => Ok(other.map(|()| None)?),
        }
    }

    fn objection(&self, thread: &Thread, case: &Case, order: &Order, run: &Run) -> Option<NoRerun> {
        let is_limited = order.asker.role < Role::Writer;
        let reruns = thread.dossier.pull.standing.reruns.iter();
        let count = reruns.filter(|it| it.head == thread.pull.head.sha && it.comment != order.request.comment).count();
        // A re-run keeps the old base, and so what was broken in it.
        let mut evidence = case.judged.iter().flat_map(|it| &it.judgement.failures).flat_map(|it| &it.evidence);
        let base_is_broken = evidence.any(|evidence| {
            matches!(
                evidence,
                Evidence::BrokenOnMain { .. } | Evidence::AlreadyFailing { advice: Advice::FailingAtBase }
            )
        });
        Some(match run.conclusion {
            None => NoRerun::StillRunning,
            Some(Conclusion::Success) => NoRerun::NothingFailed,
            _ if !self.scope.repo.can_rerun => NoRerun::NoPermission,
            _ if run.created_at < self.scope.now() - OLDEST => NoRerun::TooOld,
            _ if is_limited && case.verdict() == Some(Verdict::Related) => NoRerun::Related,
            _ if is_limited && count >= PER_COMMIT => NoRerun::Twice,
            _ if base_is_broken => NoRerun::NeedsUpdate,
            _ => return None,
        })
    }
}
