//! Finds the runs that no webhook told of. GitHub lists runs by when they were created, and neither
//! a re-run nor an approval changes that time.
//!
//! Spans end on whole hours or days, so that one poll asks what the last one did and GitHub can
//! answer that nothing has changed.

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use super::target::Target;
use crate::clock::{days, from_millis, hours, minutes};
use crate::github::model::{Trigger, WorkflowRun};
use crate::github::{Optional, RunFilter};
use crate::model::LogState;
use crate::model::windows::RATE_SPAN;
use crate::scope::{Pace, Phase, Scope, Urgency};
use crate::store::{Cursor, Part, Progress, TakenIn};

/// Each poll lists all runs up to this age.
const RECENT: SignedDuration = hours(3);
/// Older ones, up to this age, are looked at this often, and only if they are red or unfinished.
const FOLLOWED: SignedDuration = days(3);
const SWEEP_INTERVAL: SignedDuration = minutes(10);
/// How many of a branch's runs are taken in when it is first watched, and how many of their logs
/// are read before the pull request that targets it is judged.
const RUNS_OF_A_NEW_LINE: usize = 30;
const LOGS_OF_A_NEW_LINE: usize = 16;

fn round_down(time: Timestamp, unit: SignedDuration) -> Timestamp {
    let unit = unit.as_millis() as i64;
    from_millis(time.as_millisecond() / unit * unit)
}

impl Scope<'_> {
    /// `reply_at` is when to answer the pull requests of the runs that have ended.
    pub(super) async fn poll_workflow_runs(&self, reply_at: Timestamp) -> Result<()> {
        let (store, repo, now) = (self.store(), self.repo.id, self.now());
        let polled = store.cursor(repo, Cursor::WorkflowRuns).await?;
        let from = round_down(polled.unwrap_or(now).min(now - RECENT), hours(1));
        let to = round_down(now, hours(1)) + hours(1);
        let runs = self.list_runs(from, to, RunFilter::All).await?;
        self.take_listed_runs(runs, Some(reply_at), &Pace::slice(false)).await?;
        let mut cursors = vec![(Cursor::WorkflowRuns, now - minutes(2))];
        if store.cursor(repo, Cursor::WorkflowRunsSince).await?.is_none() {
            cursors.push((Cursor::WorkflowRunsSince, from));
        }
        let swept = store.cursor(repo, Cursor::SweptRuns).await?;
        if swept.is_none_or(|swept| now >= swept + SWEEP_INTERVAL) {
            if let Some(swept) = swept {
                self.sweep(from, swept, reply_at).await?;
            }
            cursors.push((Cursor::SweptRuns, now));
        }
        store.move_cursors(repo, &cursors).await
    }

    /// Takes in what has changed since `swept` among the runs that were created before `recent`.
    async fn sweep(&self, recent: Timestamp, swept: Timestamp, reply_at: Timestamp) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        let today = round_down(self.now(), days(1));
        let mut runs = self.list_runs(today - FOLLOWED, today + days(1), RunFilter::Failed).await?;
        let mut followed = store.runs_to_follow(repo, today - FOLLOWED, recent).await?;
        followed.extend(store.awaited_reruns(repo, today - days(1)).await?);
        let known = store.taken_in(repo, runs.iter().map(|run| run.id)).await?;
        followed.retain(|id| !known.contains_key(id));
        // One that failed long ago and is not stored is the back-fill's.
        runs.retain(|run| known.contains_key(&run.id) || run.updated_at >= swept - minutes(2));
        // The others are no longer red, or have not ended.
        for id in followed {
            match self.github().run(id).await.best_effort()? {
                Some(run) => runs.push(run),
                None => tracing::debug!(run = id, "cannot follow a run"),
            }
        }
        self.take_listed_runs(runs, Some(reply_at), &Pace::slice(false)).await
    }

    /// Takes in the runs that were created since then, a day at a time from the oldest that is
    /// known.
    pub(super) async fn backfill_workflow_runs(
        &self,
        since: Timestamp,
        pace: &mut Pace<'_>,
    ) -> Result<()> {
        let (store, repo, now) = (self.store(), self.repo.id, self.now());
        match store.cursor(repo, Cursor::WorkflowRuns).await? {
            // A server's polls keep up by themselves. An earlier back-fill from the command line
            // has left a gap.
            Some(polled) if polled < now - days(1) || !pace.in_background => {
                let runs = self.list_runs(polled - RECENT, now, RunFilter::All).await?;
                self.take_listed_runs(runs, None, pace).await?;
            }
            Some(_) => {}
            None => store.move_cursors(repo, &[(Cursor::WorkflowRuns, now - days(1))]).await?,
        }
        let mut reached = store.cursor(repo, Cursor::WorkflowRunsSince).await?.unwrap_or(now);
        while reached > since {
            let from = (reached - days(1)).max(since);
            let runs = self.list_runs(from, reached, RunFilter::All).await?;
            self.take_listed_runs(runs, None, pace).await?;
            reached = from;
            store.move_cursors(repo, &[(Cursor::WorkflowRunsSince, reached)]).await?;
            pace.step(self, Phase::Jobs, self.share_since(since, reached), true)?;
        }
        Ok(())
    }

    /// Takes in the latest runs of a branch that a pull request targets. Returns whether CI tests
    /// what is pushed to it.
    pub async fn take_runs_of_branch(&self, branch: &str) -> Result<bool> {
        let listed = self.github().latest_runs(RunFilter::PushesTo(branch)).await;
        let mut runs = listed.unless_forbidden()?.unwrap_or_default();
        runs.retain(|run| {
            let is_recent = run.created_at > self.now() - RATE_SPAN;
            run.event == Trigger::Push && !run.is_of_fork(self.repo.id) && is_recent
        });
        let mut runs = self.identify(runs).await?.judged;
        runs.truncate(RUNS_OF_A_NEW_LINE);
        let mut red = Vec::new();
        // The oldest first, whose commits bring all later ones with them.
        for run in runs.iter().rev() {
            let jobs = self.take_run_of(run, Target::Line(Some(branch.to_owned()))).await?;
            red.extend(jobs.into_iter().filter(|job| job.log == LogState::Pending));
        }
        let latest = red.iter().rev().take(LOGS_OF_A_NEW_LINE);
        try_join_all(latest.map(|job| self.read_log(job.id, Urgency::Live))).await?;
        self.wake_backlog().await?;
        Ok(!runs.is_empty())
    }

    /// Takes in the latest failures that the merge queue has had with a pull request.
    pub async fn take_ejections(&self, number: u64) -> Result<()> {
        let runs = self.github().latest_runs(RunFilter::FailedInQueue).await.best_effort()?;
        for run in self.identify(runs.unwrap_or_default()).await?.judged {
            let target = self.queue_target(run.head_branch.as_deref().unwrap_or_default());
            if let Some(target) = target.filter(|target| target.pull() == Some(number)) {
                self.take_run_of(&run, target).await?;
            }
        }
        Ok(())
    }

    /// The runs that were created in a span. Where only some workflows are judged, those of others
    /// are left out, which in LLVM are most.
    async fn list_runs(
        &self,
        from: Timestamp,
        to: Timestamp,
        filter: RunFilter<'_>,
    ) -> Result<Vec<WorkflowRun>> {
        let mut lists = vec![None];
        if self.settings.workflows.is_some() {
            let mut workflows = self.workflows(&[]).await?;
            workflows.retain(|workflow| workflow.is_listed);
            if !workflows.is_empty() {
                let judged = workflows.iter().filter(|it| self.settings.judges(&it.name));
                lists = judged.map(|workflow| Some(workflow.id)).collect();
            }
        }
        let mut runs = Vec::new();
        for workflow in lists {
            let listed = self
                .noting(Part::Runs, self.github().runs_created(workflow, filter, from, to))
                .await;
            runs.extend(listed.unless_forbidden()?.unwrap_or_default());
        }
        Ok(runs)
    }

    /// Takes in those that have changed since they were last seen.
    async fn take_listed_runs(
        &self,
        runs: Vec<WorkflowRun>,
        reply_at: Option<Timestamp>,
        pace: &Pace<'_>,
    ) -> Result<()> {
        const AT_ONCE: usize = 4;
        let (store, repo) = (self.store(), self.repo.id);
        let mut runs = self.identify(runs).await?.judged;
        let known = store.taken_in(repo, runs.iter().map(|run| run.id)).await?;
        for run in &runs {
            if let (Some(TakenIn { workflow: None, .. }), Some(workflow)) =
                (known.get(&run.id), run.workflow_id)
            {
                store.assign_workflow(repo, run.id, workflow, &run.name).await?;
            }
        }
        runs.retain(|run| {
            let is_news = |known: &TakenIn| {
                let was_stored_as_ended =
                    known.workflow.is_none() && known.progress == Progress::Ended;
                let has_moved_on =
                    known.progress != super::intake::progress(run) && !was_stored_as_ended;
                known.attempt < run.attempts_ended() || has_moved_on
            };
            known.get(&run.id).is_none_or(is_news)
        });
        for runs in runs.chunks(AT_ONCE) {
            pace.mind_the_rate_limit(self)?;
            try_join_all(runs.iter().map(|run| self.take_unless_unreadable(run, reply_at))).await?;
        }
        Ok(())
    }
}
