//! Takes in one run of Actions: reads its jobs if they can matter, and has its pull request looked
//! at.

use anyhow::Result;
use jiff::Timestamp;

use super::target::Target;
use crate::github::model::{Conclusion, RunStatus, State, WorkflowRun};
use crate::github::{self, Optional};
use crate::model::Run;
use crate::model::windows::LONGEST_QUEUE;
use crate::scope::Scope;
use crate::store::{Job, Priority, Progress, TakenIn, Task};

pub fn progress(run: &WorkflowRun) -> Progress {
    match run.conclusion {
        Some(Conclusion::Failure) => Progress::Red,
        Some(_) => Progress::Ended,
        None if run.status == RunStatus::Waiting => Progress::Waiting,
        None => Progress::Unfinished,
    }
}

pub fn taken_in(run: &WorkflowRun) -> TakenIn {
    let (workflow, created_at) = (run.workflow_id, run.created_at);
    TakenIn { workflow, attempt: run.attempts_ended(), progress: progress(run), created_at }
}

impl Scope<'_> {
    /// Takes in a run that a webhook told of. `reply_at` is when to answer its pull request.
    pub async fn take_announced_run(&self, run: WorkflowRun, reply_at: Timestamp) -> Result<()> {
        let identified = self.identify(vec![run]).await?;
        for run in &identified.judged {
            self.take_workflow_run(run, Some(reply_at)).await?;
        }
        // A reply that stands must not pass over it.
        for run in identified.others.iter().filter(|run| run.may_have_failed()) {
            let pull = self.store().pull_of_head(self.repo.id, &run.head_sha).await?;
            if let Some(number) = pull
                && self.store().has_alarms(self.repo.id, number).await?
            {
                self.enqueue(Task::Pull { repo: self.repo.id, number }, Priority::Reply, reply_at)
                    .await?;
            }
        }
        Ok(())
    }

    /// A run that GitHub does not show holds up no other. It stays unfinished, and is tried again.
    pub(super) async fn take_unless_unreadable(
        &self,
        run: &WorkflowRun,
        reply_at: Option<Timestamp>,
    ) -> Result<()> {
        match self.take_workflow_run(run, reply_at).await {
            Err(error) if error.downcast_ref().is_some_and(github::Error::is_trouble) => {
                // In an outage this fails too, and we do not press on.
                self.github().describe().await?;
                let error = format!("{error:#}");
                tracing::warn!(run = run.id, error, "cannot read a run's jobs");
                let unread =
                    TakenIn { attempt: 0, progress: Progress::Unfinished, ..taken_in(run) };
                self.store().note_taken_in(self.repo.id, run.id, unread, None).await
            }
            other => other,
        }
    }

    async fn take_workflow_run(
        &self,
        run: &WorkflowRun,
        reply_at: Option<Timestamp>,
    ) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        // The tests of a run have often ended while its deployment waits for an approval.
        let is_waiting = progress(run) == Progress::Waiting;
        let may_have_failed = run.may_have_failed() || is_waiting;
        let is_cancelled = run.conclusion == Some(Conclusion::Cancelled);
        let asks_github = may_have_failed || is_cancelled && reply_at.is_some();
        let mut target = None;
        if run.attempts_ended() > 0 || is_waiting {
            target = self.target_of(run, asks_github).await?;
        }
        let is_wanted = |target: &Target| self.sources.watch.main || target.pull().is_some();
        let Some(target) = target.filter(is_wanted) else {
            return store.note_taken_in(repo, run.id, taken_in(run), None).await;
        };
        let may_be_red = may_have_failed || self.may_have_timed_out(run, &target).await?;
        let mut look = None;
        if let Some((number, at)) = target.pull().zip(reply_at)
            && (may_be_red || store.has_alarms(repo, number).await?)
        {
            look = Some(Job::new(Task::Pull { repo, number }, Priority::Reply, at));
        }
        // A pull request's own job reads its head's runs again, but not those of the merge queue.
        if let Some(look) = look.take_if(|_| target.is_pull()) {
            // Before the run counts as taken in, so that a crash in between loses no reply.
            store.enqueue(&[look]).await?;
        }
        if target.is_pull() && !may_be_red {
            return self.take_jobs(run, &[], &target).await.map(drop);
        }
        self.take_run_of(run, target).await?;
        if let Some(look) = look {
            store.enqueue(&[look]).await?;
        }
        Ok(())
    }

    /// Stores a run's jobs and, if it tested a branch, that branch's commits. Returns the jobs.
    pub(super) async fn take_run_of(&self, run: &WorkflowRun, target: Target) -> Result<Vec<Run>> {
        if !target.is_pull() && self.store().commit(self.repo.id, &run.head_sha).await?.is_none() {
            self.read_commits_of(target.line(), run.created_at - LONGEST_QUEUE).await?;
        }
        let jobs = self.github().jobs(run.id).await.optional()?.unwrap_or_default();
        self.take_jobs(run, &jobs, &target).await
    }

    /// A job that reaches its time limit or gets no runner is called cancelled, and so is its run.
    /// Most runs are cancelled by a push or by the merge, and those are not worth a call.
    async fn may_have_timed_out(&self, run: &WorkflowRun, target: &Target) -> Result<bool> {
        let Some(number) = target.pull().filter(|_| run.conclusion == Some(Conclusion::Cancelled))
        else {
            return Ok(false);
        };
        let (head, is_over) = match self.store().pull(self.repo.id, number).await? {
            Some(pull) => (pull.head, pull.about.merged_at.is_some()),
            None => match self.github().pull(number).await.optional()? {
                Some(pull) => (Some(pull.head.sha), pull.issue.state == State::Closed),
                None => return Ok(false),
            },
        };
        let is_replaced = target.is_pull() && head.is_some_and(|head| head != run.head_sha);
        Ok(!is_over && !is_replaced)
    }
}
