//! Spends a run where it can decide something: the same tree again, or main again.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::StageVerdict;
use super::gather::Thread;
use super::writer::{Post, Writer};
use crate::clock::{days, hours, minutes};
use crate::github::model::{State, WorkflowRun};
use crate::github::{self, Optional, RunFilter};
use crate::model::{Event, JobLink, Run, RunResult, Source};
use crate::reply::{self, Marker, NoRerun};
use crate::settings::When;
use crate::store::{Priority, StartedRerun};
use crate::text::fingerprint;
use crate::verdict::{self, AlarmVerdict};

/// GitHub re-runs nothing older.
pub(super) const OLDEST: SignedDuration = days(30);
/// A job that has not run on main for this long says little of today's dependencies.
const STALE: SignedDuration = hours(3);
/// GitHub shows a re-run that it has accepted within this time.
const SLOWEST_START: SignedDuration = minutes(2);
/// A re-run can wait for an approval that never comes. No reply waits longer than this.
const LONGEST_WAIT: SignedDuration = hours(6);

impl Writer<'_> {
    /// Starts the runs that the settings allow. Returns whether the reply should wait for one.
    pub(super) async fn seek_evidence(
        &self,
        thread: &mut Thread,
        case: &StageVerdict,
        is_news: bool,
    ) -> Result<bool> {
        let settings = &self.scope.settings;
        let is_welcome = self.is_live()
            && !thread.known.pull.standing.muted
            && thread.pull.issue.state == State::Open;
        // The Action stores nothing, so it could keep to no budget.
        if !is_welcome || !self.scope.repo.can_rerun || self.is_action() {
            return Ok(false);
        }
        if is_news && !settings.recheck_main.is_empty() {
            self.recheck_stale_main(case).await?;
        }
        if !settings.auto_rerun {
            return Ok(false);
        }
        let head = thread.pull.head.sha.clone();
        let started = self.scope.store().reruns_of(self.scope.repo.id, &head).await?;
        // Several workflows are repeated together. A commit whose re-run has ended gets no other.
        let is_current = |rerun: &&StartedRerun| {
            let mut jobs = case.judged.iter().filter_map(|it| it.run.job);
            jobs.any(|job| (job.workflow_run, job.attempt) == (rerun.workflow_run, rerun.attempt))
        };
        let current = Vec::from_iter(started.iter().filter(is_current));
        if is_news && current.len() == started.len() && self.repeat(&head, case, &current).await? {
            look_again_by(thread, self.scope.now() + SLOWEST_START);
            return Ok(true);
        }
        for rerun in current {
            if let Some(until) = self.awaited_until(rerun).await? {
                look_again_by(thread, until);
                return Ok(true);
            }
        }
        if !started.is_empty() && settings.comment != When::Never {
            self.tell_of_new_flake(thread).await?;
        }
        Ok(false)
    }

    /// Until when a reply waits for a re-run. `None` if that has ended, or has taken too long.
    async fn awaited_until(&self, rerun: &StartedRerun) -> Result<Option<Timestamp>> {
        let (shown_by, deadline) = (rerun.at + SLOWEST_START, rerun.at + LONGEST_WAIT);
        if self.scope.now() < shown_by {
            // If we failed before GitHub was asked, nothing else would bring another look.
            return Ok(Some(shown_by));
        }
        if self.scope.now() >= deadline {
            return Ok(None);
        }
        let run = self.scope.github().run(rerun.workflow_run).await.optional()?;
        Ok(run.filter(|run| run.conclusion.is_none()).map(|_| deadline))
    }

    /// Repeats the runs that are worth it, other than those `started`. Returns whether it did any.
    async fn repeat(
        &self,
        head: &str,
        case: &StageVerdict,
        started: &[&StartedRerun],
    ) -> Result<bool> {
        let mut jobs = verdict::worth_repeating(&case.judged);
        jobs.retain(|job| started.iter().all(|it| it.workflow_run != job.workflow_run));
        if jobs.is_empty() {
            return Ok(false);
        }
        let mut has_started = false;
        let newest = self.scope.newest_runs(head).await?.unwrap_or_default().judged;
        for job in jobs {
            // Repeating a run that awaits approval would start a stranger's code, and repeating an
            // older one would cancel the newest.
            let is_red = |run: &WorkflowRun| {
                (run.id, run.run_attempt) == (job.workflow_run, job.attempt) && run.has_failed()
            };
            if newest.iter().any(is_red) {
                let refusal =
                    self.start(job, Some(head), self.scope.settings.reruns_per_day).await?;
                has_started |= refusal.is_none();
            }
        }
        Ok(has_started)
    }

    async fn recheck_stale_main(&self, case: &StageVerdict) -> Result<()> {
        for alarm in case.judged.iter().filter(|alarm| verdict::main_could_tell(alarm)) {
            let is_stale = |last: &Run| {
                last.result == RunResult::Passed && last.started_at + STALE < alarm.run.started_at
            };
            let last = self
                .last_on_main(alarm)
                .await?
                .filter(|last| self.may_recheck(last) && is_stale(last));
            // One job will do for all legs of a matrix.
            if let Some(job) = last.and_then(|last| last.job) {
                return self.start_on_main(job, self.scope.settings.reruns_per_day).await.map(drop);
            }
        }
        Ok(())
    }

    /// `/alibi rerun main`. Returns why not, if it does not re-run.
    pub(super) async fn rerun_main(&self, case: &StageVerdict) -> Result<Option<NoRerun>> {
        let mut refusal =
            if case.judged.is_empty() { NoRerun::NothingFailed } else { NoRerun::NotRunOnMain };
        let mut alarms = Vec::from_iter(&case.judged);
        alarms.sort_by_key(|alarm| std::cmp::Reverse(alarm.verdict));
        for alarm in alarms {
            let Some(last) = self.last_on_main(alarm).await? else { continue };
            match last.job.filter(|_| self.may_recheck(&last)) {
                Some(_) if !self.scope.repo.can_rerun => return Ok(Some(NoRerun::NoPermission)),
                Some(job) => return self.start_on_main(job, usize::MAX).await,
                None => refusal = NoRerun::NotAllowedOnMain,
            }
        }
        Ok(Some(refusal))
    }

    /// The same job's last run on the alarm's line that GitHub would still repeat.
    async fn last_on_main(&self, alarm: &AlarmVerdict) -> Result<Option<Run>> {
        let runs = self.scope.runs_before(&alarm.run, self.scope.now() + SLOWEST_START, 5).await?;
        let is_of_the_branch = |run: &Run| run.event != Event::Proposal && run.job.is_some();
        let last = runs.into_iter().map(|stored| stored.run).find(is_of_the_branch);
        Ok(last.filter(|run| run.started_at > self.scope.now() - OLDEST))
    }

    /// The jobs that depend on it run again too and may deploy, so the settings must name its
    /// workflow.
    fn may_recheck(&self, run: &Run) -> bool {
        let Source::Job { workflow, .. } = &run.source else { return false };
        self.scope.settings.recheck_main.contains(workflow)
    }

    /// A newer run of the workflow will tell more, and repeating an older one could cancel it.
    async fn start_on_main(&self, job: JobLink, per_day: usize) -> Result<Option<NoRerun>> {
        let github = self.scope.github();
        let run = github.run(job.workflow_run).await?;
        let pushes = RunFilter::PushesTo(run.head_branch.as_deref().unwrap_or_default());
        let is_running = |other: &WorkflowRun| {
            other.workflow_id == run.workflow_id && other.conclusion.is_none()
        };
        if github.latest_runs(pushes).await?.iter().any(is_running) {
            return Ok(Some(NoRerun::StillRunning));
        }
        self.start(job, None, per_day).await
    }

    /// Asks GitHub at most once: for the red jobs of `head`'s run, or else for this job of main.
    /// Returns GitHub's refusal.
    async fn start(
        &self,
        job: JobLink,
        head: Option<&str>,
        per_day: usize,
    ) -> Result<Option<NoRerun>> {
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        if !store.claim_rerun(repo, job, head, per_day).await? {
            return Ok(Some(NoRerun::AskedBefore));
        }
        let turn = self.turn(Priority::Reply).await;
        if turn.is_err() {
            store.release_rerun(repo, job).await?;
        }
        let github = turn?;
        let asked = match head {
            Some(_) => github.rerun_failed_jobs(job.workflow_run).await,
            None => github.rerun_job(job.id).await,
        };
        let Err(error) = asked else { return Ok(None) };
        let reason = refusal(error)?;
        match reason {
            NoRerun::StillRunning => store.release_rerun(repo, job).await?,
            _ => store.note_refused_rerun(repo, job).await?,
        }
        Ok(Some(reason))
    }

    /// A pass needs no comment, unless the change may have brought the flake with it.
    async fn tell_of_new_flake(&self, thread: &mut Thread) -> Result<()> {
        let head = thread.pull.head.sha.clone();
        let mut alarms = thread.known.alarms();
        alarms.retain(|it| it.passed_on_rerun && it.alarm.run.head() == Some(&head));
        for alarm in alarms {
            let judged = thread.known.judge(&alarm, self.scope.context()).await?;
            if let Some((failure, file)) = verdict::new_flake(&judged) {
                let wording = self.scope.sources.wording(&self.scope.repo);
                let text = reply::new_flake(&judged.run, &failure.failure, file, &wording);
                let marker = Marker::NewFlake(fingerprint(&[&head]));
                return self
                    .comment(thread, marker, &text, Post::Once, Priority::Reply)
                    .await
                    .map(drop);
            }
        }
        Ok(())
    }
}

fn look_again_by(thread: &mut Thread, at: Timestamp) {
    thread.next_look = Some(thread.next_look.map_or(at, |planned| planned.min(at)));
}

/// What GitHub's refusal means. Any other error stays one, and is tried again.
pub(super) fn refusal(error: github::Error) -> Result<NoRerun> {
    use github::Error::{Missing, Refused};
    Ok(match error {
        Refused { status: http::StatusCode::UNAUTHORIZED, .. } => return Err(error.into()),
        Refused { message, .. } if message.contains("running") => NoRerun::StillRunning,
        Refused { message, .. } if message.contains("not accessible") => NoRerun::NoPermission,
        Refused { .. } | Missing(..) => NoRerun::TooOld,
        _ => return Err(error.into()),
    })
}
