//! Fits a pull request's stored jobs to what else is known: the settings, its comments and its
//! base.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Thread;
use crate::ci::HeadState;
use crate::clock::hours;
use crate::github::model::{Conclusion, State};
use crate::github::{self, Optional};
use crate::model::{JobLink, LogState, Role, Run, RunResult, Source, Tree};
use crate::reply::RedJob;
use crate::scope::Scope;
use crate::store::{StoredReport, StoredRun};

/// A report is written when its whole run has ended, which is at most this long after its own job
/// did.
const LONGEST_WAIT: SignedDuration = hours(6);

impl Scope<'_> {
    /// The jobs that are red in the newest run of each of a commit's workflows, judged or not, as
    /// far as they can be read.
    pub(in crate::bot) async fn red_jobs(&self, head: &str) -> Result<Vec<RedJob>> {
        let runs = match self.newest_runs(head).await {
            Err(error) if error.downcast_ref().is_some_and(github::Error::is_trouble) => None,
            other => other?,
        };
        let runs = runs.unwrap_or_default();
        let judged = runs.judged.iter().map(|run| (run, true));
        let mut red = Vec::new();
        for (run, is_judged) in judged.chain(runs.others.iter().map(|run| (run, false))) {
            if run.conclusion != Some(Conclusion::Failure) {
                continue;
            }
            let mut jobs = self.github().jobs(run.id).await.best_effort()?.unwrap_or_default();
            jobs.retain(|job| {
                job.run_attempt == run.run_attempt && job.conclusion == Some(Conclusion::Failure)
            });
            for job in jobs {
                let link = JobLink { workflow_run: run.id, attempt: job.run_attempt, id: job.id };
                let source = Source::Job { workflow: run.name.clone(), name: job.name };
                red.push(RedJob {
                    link,
                    is_judged: is_judged && !self.settings.ignores(&source),
                    source,
                });
            }
        }
        Ok(red)
    }
}

fn is_explained(reported: &StoredRun) -> bool {
    !reported.occurrences.is_empty()
        && reported.occurrences.iter().all(|it| it.failure.advice.is_some())
}

impl Thread {
    /// The settings and the profile can change after a job is stored. One that the profile has come
    /// to know as premerge would count twice, beside its report. Returns whether anything was
    /// stored.
    pub(super) async fn apply_settings(&self, scope: &Scope<'_>) -> Result<bool> {
        let (store, repo, mut has_changed) = (scope.store(), scope.repo.id, false);
        for job in self.known.jobs().map(|job| &job.run) {
            let is_ignored = scope.settings.ignores(&job.source);
            if is_ignored != (job.role == Role::Ignored) {
                let role = if is_ignored { Role::Ignored } else { Role::Check };
                let needs_log = !is_ignored
                    && job.failed()
                    && job.job.is_some()
                    && job.log == LogState::NotAsked;
                let log = if needs_log { LogState::Pending } else { job.log };
                store.save_run(repo, &Run { role, log, ..job.clone() }, None).await?;
                has_changed = true;
            }
            let Source::Job { workflow, name } = &job.source else { continue };
            let source = scope.source_of_job(workflow, name);
            if source != job.source {
                store.rename_job(repo, job.id, source).await?;
                has_changed = true;
            }
        }
        Ok(has_changed)
    }

    /// Gives each red job the commit of its line that it was built on: the one in its log, or else
    /// the last that the tested commit has in common with the line. Call it once the logs are
    /// read.
    pub async fn find_bases(&mut self, scope: &Scope<'_>) -> Result<()> {
        self.reload(scope).await?;
        let (mut bases, mut asked) = (BTreeMap::new(), BTreeSet::new());
        for job in self.known.jobs().map(|job| &job.run).filter(|job| job.failed()) {
            let Tree::Pull { head: Some(head), base, base_at } = job.tree.clone() else { continue };
            // The log of a stacked pull request names a commit of the branch beneath it.
            let files = self.known.heads.get(&head).and_then(|head| head.files.as_ref());
            let is_stacked = files.is_some_and(|files| files.stacked || !files.parents.is_empty());
            let built_on = match base {
                None if job.lacks_a_base() => head.clone(),
                Some(base)
                    if is_stacked
                        && scope.store().commit(scope.repo.id, &base).await?.is_none() =>
                {
                    base
                }
                _ => continue,
            };
            if asked.insert(built_on.clone())
                && let Some(base) = scope.merge_base(job.line.as_deref(), &built_on).await?
            {
                bases.insert(built_on.clone(), base);
            }
            if let Some(base) = bases.get(&built_on).cloned() {
                let tree = Tree::Pull { head: Some(head), base: Some(base), base_at };
                scope.store().save_run(scope.repo.id, &Run { tree, ..job.clone() }, None).await?;
            }
        }
        if bases.is_empty() { Ok(()) } else { self.reload(scope).await }
    }

    /// A report names no commit, and no job. Returns whether anything was stored.
    pub(super) async fn tie_reports(
        &self,
        scope: &Scope<'_>,
        head_runs: &HeadState,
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
            // The advisor turns a job green, and the comment stays as it is while the same tests
            // fail.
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

    /// Buildbot's comment reads the same before and after the merge. Until its build is read, its
    /// time decides.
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
        head_runs: &HeadState,
    ) -> Result<bool> {
        let has_runs = !head_runs.ended.is_empty() || !head_runs.running.is_empty();
        if has_runs && !head_runs.ended.iter().any(|&created_at| created_at <= at) {
            return Ok(false);
        }
        let head = &self.pull.head.sha;
        let jobs = || self.known.jobs().filter(|job| job.run.job.is_some());
        let has_later_job = jobs().any(|job| job.run.head() == Some(head) && job.run.ended_at > at);
        let has_earlier_job =
            jobs().any(|job| job.run.head() == Some(head) && job.run.ended_at <= at);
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
