//! Takes in the jobs of Actions: all of those on the default branch, and on pull requests those of runs that went red.

mod log;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use crate::clock::{days, hours, minutes};
use crate::github::Optional;
use crate::github::model::{Conclusion, Job, Trigger, WorkflowRun};
use crate::model::windows::LONGEST_QUEUE;
use crate::model::{JobLink, LogState, Run, RunId, RunResult, Source, Steps, Tree};
use crate::parse::stopped_step;
use crate::scope::Scope;
use crate::scope::{Pace, Phase};
use crate::settings::Unreported;
use crate::store::{self, Cursor, Priority, TakenIn, Task};
use crate::text::re;

/// Runs are listed by when they were created, so a poll looks back this far for re-runs.
const RERUN_WINDOW: SignedDuration = hours(3);
/// A run that takes longer is not waited for.
const LONGEST_RUN: SignedDuration = days(1);
/// A job that is cancelled this soon after another failed was cancelled because of it.
const FAIL_FAST: SignedDuration = minutes(5);
const SHORTEST_TIME_LIMIT: SignedDuration = minutes(1);
const AT_ONCE: usize = 4;

/// What a run of Actions tested.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The default branch, or the merge queue's next state of it with that pull request.
    Main {
        queued: Option<u64>,
    },
    Pull(u64),
}

impl Scope<'_> {
    /// Takes in the runs that have ended since the last poll. `reply_at` is when to answer their pull requests.
    pub async fn poll_workflow_runs(&self, reply_at: Timestamp) -> Result<()> {
        let (store, repo, now) = (self.store(), self.repo.id, self.now());
        let polled = store.cursor(repo, Cursor::WorkflowRuns).await?;
        let from = polled.unwrap_or(now).min(now - RERUN_WINDOW);
        let oldest_running =
            self.take_created(from, now, Some(reply_at), &Pace::slice(false)).await?;
        let mut cursors = vec![(
            Cursor::WorkflowRuns,
            oldest_running.unwrap_or(now).max(now - LONGEST_RUN) - minutes(2),
        )];
        if store.cursor(repo, Cursor::WorkflowRunsSince).await?.is_none() {
            cursors.push((Cursor::WorkflowRunsSince, from));
        }
        store.move_cursors(repo, &cursors).await
    }

    /// Takes in the runs that were created since then, a day at a time from the oldest that is known.
    pub async fn backfill_workflow_runs(
        &self,
        since: Timestamp,
        pace: &mut Pace<'_>,
    ) -> Result<()> {
        let (store, repo, now) = (self.store(), self.repo.id, self.now());
        match store.cursor(repo, Cursor::WorkflowRuns).await? {
            // A server's polls keep up by themselves. An earlier back-fill from the command line has left a gap.
            Some(polled) if polled < now - LONGEST_RUN || !pace.in_background => {
                self.take_created(polled - RERUN_WINDOW, now, None, pace).await?;
            }
            Some(_) => {}
            None => store.move_cursors(repo, &[(Cursor::WorkflowRuns, now - LONGEST_RUN)]).await?,
        }
        let mut reached = store.cursor(repo, Cursor::WorkflowRunsSince).await?.unwrap_or(now);
        while reached > since {
            let from = (reached - days(1)).max(since);
            self.take_created(from, reached, None, pace).await?;
            reached = from;
            store.move_cursors(repo, &[(Cursor::WorkflowRunsSince, reached)]).await?;
            pace.step(self, Phase::Jobs, self.share_since(since, reached), true)?;
        }
        Ok(())
    }

    /// Takes in the runs that were created in a span. Returns when the oldest that is still running was.
    async fn take_created(
        &self,
        from: Timestamp,
        to: Timestamp,
        reply_at: Option<Timestamp>,
        pace: &Pace<'_>,
    ) -> Result<Option<Timestamp>> {
        let mut oldest_running = None;
        for workflow in self.judged_workflows().await? {
            let mut runs = self
                .github()
                .runs_created(workflow, from, to)
                .await
                .unless_forbidden()?
                .unwrap_or_default();
            runs.retain(|run| self.settings.judges(&run.name));
            let running =
                runs.iter().filter(|run| run.conclusion.is_none()).map(|run| run.created_at);
            oldest_running = running.chain(oldest_running).min();
            let taken_in =
                self.store().attempts_taken_in(self.repo.id, runs.iter().map(|run| run.id)).await?;
            runs.retain(|run| {
                taken_in.get(&run.id).is_none_or(|&attempt| attempt < run.attempts_ended().into())
            });
            for runs in runs.chunks(AT_ONCE) {
                pace.mind_the_rate_limit(self)?;
                try_join_all(runs.iter().map(|run| self.take_workflow_run(run, reply_at))).await?;
            }
        }
        Ok(oldest_running)
    }

    /// The ids of the workflows to list, or `None` for all in one list.
    async fn judged_workflows(&self) -> Result<Vec<Option<u64>>> {
        if self.settings.workflows.is_none() {
            return Ok(vec![None]);
        }
        Ok(match self.github().workflows().await.unless_forbidden()? {
            Some(all) => all
                .iter()
                .filter(|it| self.settings.judges(&it.name))
                .map(|it| Some(it.id))
                .collect(),
            None => vec![None],
        })
    }

    /// Stores a run's jobs if they can matter, and with `reply_at` has its pull request looked at then.
    pub async fn take_workflow_run(
        &self,
        run: &WorkflowRun,
        reply_at: Option<Timestamp>,
    ) -> Result<()> {
        let (store, repo) = (self.store(), self.repo.id);
        if run.attempts_ended() == 0 || !self.settings.judges(&run.name) {
            return Ok(());
        }
        let is_watched =
            |target: &Target| self.sources.watch.main || matches!(target, Target::Pull(_));
        let tells_every_failure =
            self.settings.runs_without_report == Some(Unreported::Always) && reply_at.is_some();
        let asks_github = run.may_have_failed()
            || tells_every_failure && run.conclusion == Some(Conclusion::Cancelled);
        let Some(target) = self.target_of(run, asks_github).await?.filter(is_watched) else {
            return match run.may_have_failed() {
                true => {
                    store
                        .note_taken_in(
                            repo,
                            &TakenIn {
                                run: run.id,
                                attempt: Some(run.attempts_ended()),
                                head: None,
                            },
                        )
                        .await
                }
                false => Ok(()),
            };
        };
        let may_be_red = run.may_have_failed() || self.may_have_timed_out(run, target).await?;
        if let Target::Pull(number) = target
            && let Some(at) = reply_at
            && (may_be_red || store.has_alarms(repo, Some(number)).await?)
        {
            // Before the run counts as taken in, so that a crash in between loses no reply.
            store
                .enqueue(&[store::Job::new(Task::Pull { repo, number }, Priority::Reply, at)])
                .await?;
        }
        if matches!(target, Target::Main { .. })
            && store.commit(repo, &run.head_sha).await?.is_none()
        {
            self.read_commits(run.created_at - LONGEST_QUEUE).await?;
        }
        let is_of_interest = may_be_red || matches!(target, Target::Main { .. });
        let jobs = if is_of_interest {
            self.github().jobs(run.id).await.optional()?.unwrap_or_default()
        } else {
            Vec::new()
        };
        self.take_jobs(run, &jobs, target).await
    }

    /// A job that reaches its time limit is called cancelled, and so is its run. Most runs are cancelled by a push or
    /// by the merge, and those are not worth a call.
    async fn may_have_timed_out(&self, run: &WorkflowRun, target: Target) -> Result<bool> {
        let (Target::Pull(number), Some(Conclusion::Cancelled)) = (target, run.conclusion) else {
            return Ok(false);
        };
        let pull = self.store().pull(self.repo.id, number).await?;
        Ok(pull.is_none_or(|pull| {
            pull.about.merged_at.is_none() && pull.head.is_none_or(|head| head == run.head_sha)
        }))
    }

    pub async fn take_jobs(&self, run: &WorkflowRun, jobs: &[Job], target: Target) -> Result<()> {
        // GitHub lists a job that was not run again under each later attempt too.
        let is_copy = |job: &Job| {
            let is_original = |other: &Job| {
                let ran_alike = other.span() == job.span() && other.conclusion == job.conclusion;
                other.id < job.id && other.name == job.name && ran_alike
            };
            job.span().is_some() && jobs.iter().any(is_original)
        };
        let mut runs = Vec::new();
        for job in jobs.iter().filter(|job| !is_copy(job)) {
            let result = match job.conclusion {
                None => continue,
                Some(Conclusion::Success) => RunResult::Passed,
                Some(Conclusion::Failure) => RunResult::Failed,
                Some(Conclusion::Cancelled)
                    if self.has_timed_out(run, job, jobs, target).await? =>
                {
                    RunResult::Failed
                }
                Some(Conclusion::Cancelled | Conclusion::Other) => RunResult::Void,
            };
            runs.push(self.run_of_job(run, job, result, target));
        }
        if !runs.is_empty() {
            self.store().add_runs(self.repo.id, &runs).await?;
        }
        if let Some(last) = runs.iter().filter(|run| run.is_on_main()).map(|run| run.ended_at).max()
        {
            self.store().advance_cursor(self.repo.id, Cursor::LastJob, last).await?;
        }
        let head = if let Target::Pull(number) = target {
            Some((number, &*run.head_sha, run.created_at))
        } else {
            None
        };
        self.store()
            .note_taken_in(
                self.repo.id,
                &TakenIn { run: run.id, attempt: Some(run.attempts_ended()), head },
            )
            .await
    }

    /// Only the runner's notes tell a time-out from any other cancellation. They cost a call, so they are read once, and
    /// not on main. Without them, a job timed out if it was cancelled in a red run, and not just after a failure.
    async fn has_timed_out(
        &self,
        run: &WorkflowRun,
        job: &Job,
        all: &[Job],
        target: Target,
    ) -> Result<bool> {
        let ended_at = job.completed_at.unwrap_or(run.updated_at);
        let follows_a_failure = all.iter().any(|other| {
            let is_just_before = other
                .completed_at
                .is_some_and(|end| end <= ended_at && ended_at <= end + FAIL_FAST);
            other.conclusion == Some(Conclusion::Failure)
                && other.run_attempt == job.run_attempt
                && is_just_before
        });
        if follows_a_failure
            || job.span().is_some_and(|(start, end)| end < start + SHORTEST_TIME_LIMIT)
        {
            return Ok(false);
        }
        if let Some(known) = self.store().run(RunId::of_job(self.repo.id, job.id)).await? {
            return Ok(known.run.failed());
        }
        let notes =
            if let Target::Pull(_) = target { self.notes_on(job.id).await? } else { Vec::new() };
        if notes.is_empty() {
            return Ok(run.conclusion == Some(Conclusion::Failure));
        }
        Ok(notes.iter().any(|note| stopped_step(&job.name, note).is_some()))
    }

    pub fn source_of_job(&self, workflow: &str, name: &str) -> Source {
        let premerge =
            self.settings.profile.premerge().filter(|premerge| premerge.workflow == workflow);
        match premerge.and_then(|premerge| premerge.platform(name)) {
            Some(platform) => Source::Premerge { platform: platform.to_owned() },
            None => Source::Job { workflow: workflow.to_owned(), name: name.to_owned() },
        }
    }

    fn run_of_job(&self, run: &WorkflowRun, job: &Job, result: RunResult, target: Target) -> Run {
        // GitHub may leave a job's times out.
        let ended_at = job.completed_at.unwrap_or(run.updated_at);
        let (tree, pull) = match target {
            Target::Main { queued } => (Tree::Main { commit: Some(run.head_sha.clone()) }, queued),
            Target::Pull(number) => (
                Tree::Pull {
                    head: Some(run.head_sha.clone()),
                    base: None,
                    base_at: Some(run.created_at),
                },
                Some(number),
            ),
        };
        let source = self.source_of_job(&run.name, &job.name);
        // A re-run that passes proves a flake, but premerge's advisor can turn a job green in which tests failed.
        let may_hide_failures = result == RunResult::Passed
            && job.run_attempt > 1
            && matches!((&source, target), (Source::Premerge { .. }, Target::Pull(_)));
        Run {
            id: RunId::of_job(self.repo.id, job.id),
            source,
            job: Some(JobLink {
                workflow_run: run.id,
                attempt: job.run_attempt.max(1),
                id: job.id,
            }),
            worker: job.runner_name.clone(),
            tree,
            pull,
            reported: None,
            commented: None,
            started_at: job.started_at.unwrap_or(run.created_at),
            ended_at,
            result,
            log: if result == RunResult::Failed || may_hide_failures {
                LogState::Pending
            } else {
                LogState::NotAsked
            },
            steps: Steps {
                failed: job.failed_step().filter(|_| result == RunResult::Failed),
                ..Steps::default()
            },
        }
    }

    /// `asks_github` allows a call to find the pull request of a fork.
    pub async fn target_of(&self, run: &WorkflowRun, asks_github: bool) -> Result<Option<Target>> {
        let branch = run.head_branch.as_deref().unwrap_or_default();
        let is_ours = run.head_repository.as_ref().is_none_or(|from| from.id == self.repo.id);
        let queued = re!(r"^gh-readonly-queue/(.+)/pr-([0-9]+)-").captures(branch);
        let main = |queued| Ok(Some(Target::Main { queued }));
        match (run.event, queued) {
            (Trigger::MergeGroup, Some(found)) if self.is_default_branch(&found[1]) => {
                main(found[2].parse().ok())
            }
            (Trigger::Push | Trigger::Schedule, _) if is_ours && self.is_default_branch(branch) => {
                main(None)
            }
            (Trigger::PullRequest | Trigger::Push, _) => {
                Ok(self.pull_of(run, asks_github).await?.map(Target::Pull))
            }
            _ => Ok(None),
        }
    }

    /// A run lists no pull request from a fork, so those are found by their branch.
    async fn pull_of(&self, run: &WorkflowRun, asks_github: bool) -> Result<Option<u64>> {
        let known = self.store().pull_of_head(self.repo.id, &run.head_sha).await?;
        let listed = run
            .pull_requests
            .iter()
            .find(|pull| pull.base.repo.as_ref().is_some_and(|repo| repo.id == self.repo.id));
        if let Some(number) = known.or(listed.map(|pull| pull.number)) {
            return Ok(Some(number));
        }
        let Some(branch) = run.head_branch.as_deref().filter(|_| asks_github) else {
            return Ok(None);
        };
        let from = run.head_repository.as_ref().map_or(&self.repo.name, |from| &from.full_name);
        let pulls = self.github().pulls_from(from, branch).await.optional()?.unwrap_or_default();
        // A branch can be proposed again and again.
        let was_open = |issue: &crate::github::model::Issue| {
            issue.created_at <= Some(run.created_at + minutes(5))
                && issue.closed_at.is_none_or(|closed| closed >= run.created_at)
        };
        let pull = pulls
            .iter()
            .find(|pull| pull.head.sha == run.head_sha)
            .or_else(|| pulls.iter().find(|pull| was_open(&pull.issue)));
        Ok(pull.map(|pull| pull.issue.number))
    }
}
