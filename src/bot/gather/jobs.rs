//! Reads the jobs of a pull request's head, and ties each premerge report to the job that wrote it.

use std::collections::BTreeSet;

use anyhow::Result;
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};

use super::Thread;
use crate::ci::actions::Target;
use crate::clock::hours;
use crate::github::model::{Conclusion, State, WorkflowRun};
use crate::github::{self, Optional};
use crate::model::{JobLink, LogState, Run, RunResult, Source, Tree};
use crate::reply::RedJob;
use crate::scope::Scope;
use crate::store::{Checks, StoredReport, StoredRun};

/// A report is written when its whole run has ended, which is at most this long after its own job did.
const LONGEST_WAIT: SignedDuration = hours(6);

/// What Actions says of the head.
#[derive(Default)]
pub(super) struct HeadRuns {
    /// Of the workflows that are judged.
    pub runs: Vec<WorkflowRun>,
    pub checks: Checks,
}

impl Scope<'_> {
    /// A commit's runs of the workflows that are judged, newest first. `None` if Actions is off or closed to us.
    pub(in crate::bot) async fn judged_runs(
        &self,
        head: &str,
    ) -> Result<Option<Vec<WorkflowRun>>, github::Error> {
        let Some(mut runs) = self.github().runs(head).await.unless_forbidden()? else {
            return Ok(None);
        };
        runs.retain(|run| self.settings.judges(&run.name) && run.event.tests_a_change());
        runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        Ok(Some(runs))
    }

    /// The jobs that are red in the newest run of each of a commit's workflows, judged or not, as far as they can be read.
    pub(in crate::bot) async fn red_jobs(&self, head: &str) -> Result<Vec<RedJob>> {
        let mut runs = self.github().runs(head).await.best_effort()?.unwrap_or_default();
        runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        let mut workflows = BTreeSet::new();
        runs.retain(|run| run.event.tests_a_change() && workflows.insert(run.name.clone()));
        let mut red = Vec::new();
        for run in runs.iter().filter(|run| run.conclusion == Some(Conclusion::Failure)) {
            let mut jobs = self.github().jobs(run.id).await.best_effort()?.unwrap_or_default();
            jobs.retain(|job| {
                job.run_attempt == run.run_attempt && job.conclusion == Some(Conclusion::Failure)
            });
            red.extend(jobs.into_iter().map(|job| RedJob {
                link: JobLink { workflow_run: run.id, attempt: job.run_attempt, id: job.id },
                source: Source::Job { workflow: run.name.clone(), name: job.name },
                is_judged: self.settings.judges(&run.name),
            }));
        }
        Ok(red)
    }

    /// Stores the head's jobs. A look-up that fails is no error: it withholds `unrelated` until it succeeds.
    pub(super) async fn read_jobs(&self, number: u64, head: &str) -> Result<HeadRuns> {
        let unavailable = HeadRuns {
            checks: Checks { are_unavailable: true, are_running: false },
            runs: Vec::new(),
        };
        let runs = match self.judged_runs(head).await.best_effort()? {
            Some(Some(runs)) => runs,
            Some(None) if !self.store().has_jobs(self.repo.id).await? => {
                return Ok(HeadRuns::default());
            }
            _ => return Ok(unavailable),
        };
        let read = async |run: &WorkflowRun| {
            let Some(jobs) = self.github().jobs(run.id).await.best_effort()? else {
                return anyhow::Ok(false);
            };
            let run = WorkflowRun { head_sha: head.to_owned(), ..run.clone() };
            self.take_jobs(&run, &jobs, Target::Pull(number)).await.map(|()| true)
        };
        let mut reads = Vec::new();
        for run in &runs {
            reads.push(read(run));
        }
        let are_unavailable = try_join_all(reads).await?.contains(&false);
        let are_running = runs.iter().any(|run| run.attempts_ended() == 0);
        Ok(HeadRuns { runs, checks: Checks { are_unavailable, are_running } })
    }
}

fn is_explained(reported: &StoredRun) -> bool {
    !reported.occurrences.is_empty()
        && reported.occurrences.iter().all(|it| it.failure.advice.is_some())
}

impl Thread {
    /// A job can be stored before the first report brings the profile that knows it as premerge. It would then count
    /// twice, beside its report. Returns whether anything was stored.
    pub(super) async fn name_premerge_jobs(&self, scope: &Scope<'_>) -> Result<bool> {
        let mut has_changed = false;
        for job in self.known.jobs() {
            let Source::Job { workflow, name } = &job.run.source else { continue };
            let source = scope.source_of_job(workflow, name);
            if source != job.run.source {
                scope.store().rename_job(scope.repo.id, job.run.id, source).await?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// A report names no commit, and no job. Returns whether anything was stored.
    pub(super) async fn tie_reports(
        &self,
        scope: &Scope<'_>,
        head_runs: &HeadRuns,
    ) -> Result<bool> {
        let mut changed = Vec::new();
        for (report, reported) in
            self.known.failing_reports().filter(|(_, it)| !it.run.source.is_buildbot())
        {
            let job = self.job_that_wrote(reported);
            let tree = match job {
                Some(job) => job.tree.clone(),
                None if reported.run.head().is_none()
                    && self.is_of_head_by_time(scope, report.at, head_runs).await? =>
                {
                    Tree::Pull { head: Some(self.pull.head.sha.clone()), base: None, base_at: None }
                }
                None => reported.run.tree.clone(),
            };
            let tied = Run {
                tree,
                job: job.map_or(reported.run.job, |job| job.job),
                ..reported.run.clone()
            };
            changed.extend(
                (tied.job != reported.run.job || tied.head() != reported.run.head())
                    .then_some(tied),
            );
            // The advisor turns a job green, and the comment stays as it is while the same tests fail.
            let latest = self
                .known
                .latest_job(&reported.run.source, Some(&self.pull.head.sha))
                .filter(|_| report.standing);
            let green =
                [job, latest].into_iter().flatten().filter(|job| job.result == RunResult::Passed);
            let unread =
                green.filter(|job| job.log == LogState::NotAsked && is_explained(reported));
            changed.extend(unread.map(|job| Run { log: LogState::Pending, ..job.clone() }));
        }
        for (report, reported) in self.known.failing_reports() {
            if self.is_of_a_build_before_the_merge(report, reported) {
                let is_of_head = self.was_pushed_by(scope, report.at).await?;
                let tree = Tree::Pull {
                    head: is_of_head.then(|| self.pull.head.sha.clone()),
                    base: None,
                    base_at: None,
                };
                changed.push(Run { tree, ..reported.run.clone() });
            }
        }
        for run in &changed {
            scope.store().save_run(scope.repo.id, run, None).await?;
        }
        Ok(!changed.is_empty())
    }

    /// Buildbot's comment reads the same before and after the merge. Until its build is read, its time decides.
    fn is_of_a_build_before_the_merge(&self, report: &StoredReport, reported: &StoredRun) -> bool {
        let closed_at = self.pull.merged_at.or(self.pull.issue.closed_at);
        let was_open =
            closed_at.map_or(self.pull.issue.state == State::Open, |closed| report.at < closed);
        was_open && reported.run.is_on_main() && !reported.run.log.was_read()
    }

    /// The last job of the report's platform that had failed by then.
    fn job_that_wrote(&self, reported: &StoredRun) -> Option<&Run> {
        let at = reported.run.ended_at;
        let jobs = self.known.jobs().map(|job| &job.run);
        let mut ended = jobs.filter(|job| {
            job.source == reported.run.source
                && job.ended_at <= at
                && at <= job.ended_at + LONGEST_WAIT
        });
        ended.rfind(|job| job.failed() || job.result == RunResult::Passed && is_explained(reported))
    }

    /// For a report that no job is known to have written.
    async fn is_of_head_by_time(
        &self,
        scope: &Scope<'_>,
        at: Timestamp,
        head_runs: &HeadRuns,
    ) -> Result<bool> {
        let could_have_written =
            |run: &WorkflowRun| run.created_at <= at && run.attempts_ended() > 0;
        if !head_runs.runs.is_empty() && !head_runs.runs.iter().any(could_have_written) {
            return Ok(false);
        }
        let head = &self.pull.head.sha;
        let has_later_job =
            self.known.jobs().any(|job| job.run.head() == Some(head) && job.run.ended_at > at);
        let has_earlier_job =
            self.known.jobs().any(|job| job.run.head() == Some(head) && job.run.ended_at <= at);
        Ok((has_earlier_job || !has_later_job) && self.was_pushed_by(scope, at).await?)
    }

    /// A commit's date is the earliest that it can have been pushed.
    async fn was_pushed_by(&self, scope: &Scope<'_>, at: Timestamp) -> Result<bool> {
        let head = &self.pull.head.sha;
        let pushed_at = match self.known.pull.pushed_at.or(self
            .known
            .heads
            .get(head)
            .and_then(|head| head.pushed_at))
        {
            None => scope
                .github()
                .commit(head)
                .await
                .optional()?
                .and_then(|it| it.commit.committer.date),
            known => known,
        };
        Ok(pushed_at.is_none_or(|pushed| pushed <= at))
    }
}
