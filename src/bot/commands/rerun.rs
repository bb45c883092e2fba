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
use crate::store::{Priority, Rerun};
use crate::verdict::{self, Ruling, Verdict};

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
        let runs = match self.scope.premerge_runs(&thread.pull.head.sha).await {
            Err(error) => return refusal(error).map(Some),
            Ok(runs) => runs,
        };
        let Some(run) = runs.first() else { return Ok(Some(NoRerun::NothingFailed)) };
        let (comment, head) = (order.request.comment, thread.pull.head.sha.clone());
        let begun = thread.dossier.pull.standing.reruns.iter().find(|rerun| rerun.comment == comment);
        // An earlier run of this job got through.
        if begun.is_some_and(|it| it.head != head || it.attempt != run.run_attempt || run.conclusion.is_none()) {
            return Ok(None);
        }
        if let Some(reason) = self.objection(thread, case, order, run) {
            return Ok(Some(reason));
        }
        let github = self.turn(Priority::Command).await?;
        self.save(thread, |standing| {
            standing.reruns.retain(|rerun| rerun.head == head && rerun.comment != comment);
            standing.reruns.push(Rerun { comment, head, attempt: run.run_attempt });
        })
        .await?;
        let Err(error) = github.rerun_failed_jobs(run.id).await else { return Ok(None) };
        let reason = refusal(error)?;
        self.save(thread, |standing| standing.reruns.retain(|rerun| rerun.comment != comment)).await?;
        Ok(Some(reason))
    }

    fn objection(&self, thread: &Thread, case: &Case, order: &Order, run: &Run) -> Option<NoRerun> {
        let is_limited = order.asker.role < Role::Writer;
        let reruns = thread.dossier.pull.standing.reruns.iter();
        let count = reruns.filter(|it| it.head == thread.pull.head.sha && it.comment != order.request.comment).count();
        // A re-run keeps the old base, and so what was broken in it.
        let base_is_broken = verdict::blocking(&case.judged).any(Ruling::shows_broken_base);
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

/// What GitHub's refusal means. Any other error stays one, and is tried again.
fn refusal(error: github::Error) -> Result<NoRerun> {
    use github::Error::{Missing, Refused};
    Ok(match error {
        Refused { status: http::StatusCode::UNAUTHORIZED, .. } => return Err(error.into()),
        Refused { message, .. } if message.contains("running") => NoRerun::StillRunning,
        Refused { message, .. } if message.contains("not accessible") => NoRerun::NoPermission,
        Refused { .. } | Missing(_) => NoRerun::TooOld,
        _ => return Err(error.into()),
    })
}
