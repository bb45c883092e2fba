//! Turns the jobs of a run of Actions into runs of ours: how each ended, and what role it has.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::SignedDuration;

use super::gate::{is_brief, may_be_gate, siblings};
use super::intake::taken_in;
use super::target::Target;
use crate::clock::minutes;
use crate::github::Optional;
use crate::github::model::{Conclusion, Job, Trigger, WorkflowRun};
use crate::model::{Event, JobLink, LogState, Role, Run, RunId, RunResult, Source, Steps, Tree};
use crate::parse::stopped_step;
use crate::scope::Scope;
use crate::store::Cursor;

/// A job that is cancelled this soon after another failed was cancelled because of it.
const FAIL_FAST: SignedDuration = minutes(5);

impl Scope<'_> {
    /// Stores the jobs that have ended, and notes the run as taken in. Returns those jobs.
    pub async fn take_jobs(
        &self,
        run: &WorkflowRun,
        jobs: &[Job],
        target: &Target,
    ) -> Result<Vec<Run>> {
        let (store, repo, mut runs) = (self.store(), self.repo.id, Vec::new());
        for (job, name) in legs(jobs) {
            let result = match job.conclusion {
                None => continue,
                Some(Conclusion::Success) => RunResult::Passed,
                Some(Conclusion::Failure) => RunResult::Failed,
                Some(Conclusion::Cancelled) if self.was_stopped(run, job, jobs).await? => {
                    RunResult::Failed
                }
                Some(_) => RunResult::Void,
            };
            runs.push(self.run_of_job(run, (job, &name), jobs, result, target));
        }
        if !runs.is_empty() {
            store.add_runs(repo, &runs).await?;
        }
        if let Some(last) = runs.iter().filter(|run| run.is_on_main()).map(|run| run.ended_at).max()
        {
            store.advance_cursor(repo, Cursor::LastJob, last).await?;
        }
        let head = target.pull().filter(|_| target.is_pull()).map(|pull| (pull, &*run.head_sha));
        store.note_taken_in(repo, run.id, taken_in(run), head).await?;
        Ok(runs)
    }

    /// Whether a cancelled job reached its time limit or never got a runner. Only its notes tell
    /// that from any other cancellation. Without them, it did if its run is red and no job had just
    /// failed.
    async fn was_stopped(&self, run: &WorkflowRun, job: &Job, all: &[Job]) -> Result<bool> {
        let ended_at = job.completed_at.unwrap_or(run.updated_at);
        let follows_a_failure = siblings(job, all).any(|other| {
            let is_just_before = other
                .completed_at
                .is_some_and(|end| end <= ended_at && ended_at <= end + FAIL_FAST);
            other.conclusion == Some(Conclusion::Failure)
                && is_just_before
                && !may_be_gate(other, all)
        });
        if is_brief(job) && job.has_steps() {
            return Ok(false);
        }
        if let Some(known) = self.store().run(RunId::of_job(self.repo.id, job.id)).await? {
            return Ok(known.run.failed());
        }
        let notes = self.notes_on(job.id).await.optional()?.unwrap_or_default();
        if notes.is_empty() {
            let is_red = run.conclusion == Some(Conclusion::Failure);
            return Ok(is_red && !is_brief(job) && !follows_a_failure);
        }
        Ok(notes.iter().any(|note| stopped_step(&job.name, note).is_some()))
    }

    pub fn source_of_job(&self, workflow: &str, name: &str) -> Source {
        let premerge = self.settings.profile.premerge().filter(|it| it.workflow == workflow);
        match premerge.and_then(|premerge| premerge.platform(name)) {
            Some(platform) => Source::Premerge { platform: platform.to_owned() },
            None => Source::Job { workflow: workflow.to_owned(), name: name.to_owned() },
        }
    }

    fn run_of_job(
        &self,
        run: &WorkflowRun,
        (job, name): (&Job, &str),
        all: &[Job],
        result: RunResult,
        target: &Target,
    ) -> Run {
        let (source, commit) = (self.source_of_job(&run.name, name), Some(run.head_sha.clone()));
        let has_failed = result == RunResult::Failed;
        let role = match () {
            () if self.settings.ignores(&source) => Role::Ignored,
            () if has_failed && may_be_gate(job, all) => Role::Gate,
            () => Role::Check,
        };
        // A re-run that passes proves a flake, but premerge's advisor can turn a job green in which
        // tests failed.
        let is_premerge = matches!(source, Source::Premerge { .. }) && target.is_pull();
        let may_hide_failures = result == RunResult::Passed && job.run_attempt > 1 && is_premerge;
        let needs_log = (has_failed || may_hide_failures) && role != Role::Ignored;
        Run {
            id: RunId::of_job(self.repo.id, job.id),
            source,
            role,
            event: match run.event {
                Trigger::Push => Event::Push,
                Trigger::Schedule => Event::Schedule,
                _ => Event::Proposal,
            },
            job: Some(JobLink {
                workflow_run: run.id,
                attempt: job.run_attempt.max(1),
                id: job.id,
            }),
            worker: job.runner_name.clone(),
            tree: match target {
                Target::Pull(_) => {
                    Tree::Pull { head: commit, base: None, base_at: Some(run.created_at) }
                }
                Target::Line(_) | Target::Queue { .. } => Tree::Main { commit },
            },
            line: target.line().map(str::to_owned),
            queued_on: if let Target::Queue { base, .. } = target {
                Some(base.clone())
            } else {
                None
            },
            pull: target.pull(),
            // GitHub may leave a job's times out.
            started_at: job.started_at.unwrap_or(run.created_at),
            ended_at: job.completed_at.unwrap_or(run.updated_at),
            result,
            log: if needs_log { LogState::Pending } else { LogState::NotAsked },
            steps: Steps {
                failed: job.failed_step().filter(|_| has_failed),
                skipped: job.skipped_steps(),
                ..Steps::default()
            },
            ..Run::default()
        }
    }
}

/// GitHub lists a job that was not run again under each later attempt too. This is the first
/// listing.
fn original<'a>(job: &Job, all: &'a [Job]) -> Option<&'a Job> {
    let is_original = |other: &&Job| {
        let ran_alike = other.span() == job.span() && other.conclusion == job.conclusion;
        other.run_attempt < job.run_attempt && other.name == job.name && ran_alike
    };
    job.span().and_then(|_| all.iter().filter(is_original).min_by_key(|other| other.id))
}

/// Each job that really ran, with a name that no other of its attempt has. GitHub cuts a long name,
/// so legs of a matrix can share one. They are numbered in the order of their ids, and one that was
/// not run again keeps its number.
fn legs(all: &[Job]) -> Vec<(&Job, String)> {
    let mut jobs = Vec::from_iter(all.iter().map(|job| (job, original(job, all))));
    jobs.sort_by_key(|(job, original)| (job.run_attempt, original.is_none(), job.id));
    let (mut numbers, mut taken, mut legs) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for (job, original) in jobs {
        let place = |number: usize| (job.run_attempt, &job.name, number);
        let kept = original.and_then(|first| numbers.get(&first.id).copied());
        let number = kept.or_else(|| (1..).find(|&it| !taken.contains(&place(it)))).unwrap_or(1);
        taken.insert(place(number));
        numbers.insert(job.id, number);
        match (original, number) {
            (Some(_), _) => {}
            (None, 1) => legs.push((job, job.name.clone())),
            (None, _) => legs.push((job, format!("{} #{number}", job.name))),
        }
    }
    legs
}
