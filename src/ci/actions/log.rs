//! What failed in a job of Actions: from its log and, where that does not tell, from the runner's
//! notes or the job's JUnit reports.

use anyhow::Result;

use super::gate;
use crate::clock::minutes;
use crate::github::model::{Artifact, Conclusion, Job};
use crate::github::{self, Optional};
use crate::limits;
use crate::model::{Failure, FailureSet, JobLink, Kind, Role, Run, RunResult, Source, Tree};
use crate::parse::packages::PackageReader;
use crate::parse::{LogReader, Scan, junit, stopped_step};
use crate::scope::Scope;
use crate::store::Part;

impl Scope<'_> {
    pub async fn read_job(&self, mut run: Run, job: JobLink) -> Result<()> {
        let step = run.steps.failed.clone().unwrap_or_else(|| "build".into());
        let mut log = Vec::new();
        let keep = |chunk: &[u8]| {
            if run.role == Role::Gate && log.len() < gate::LOG_BYTES {
                log.extend_from_slice(chunk);
            }
        };
        let scanned = self.scan_log(job, run.failed().then_some(&step), keep).await;
        let mut scan = if run.failed() {
            self.complete_scan(scanned, &run, job, &step).await?
        } else {
            // A green job is read only where premerge's advisor may have turned it green.
            let mut scan = scanned?;
            scan.failures.retain(|failure| failure.kind != Kind::Step);
            scan
        };
        scan.failures.iter_mut().for_each(|failure| failure.steps = vec![step.clone()]);
        if let Tree::Pull { head, base, .. } = &mut run.tree {
            *base = scan
                .checkout
                .take()
                .filter(|checkout| Some(&checkout.head) == head.as_ref())
                .map(|it| it.base);
        }
        // A gate fails with one text, whatever went wrong. A job that names a failure is no gate.
        if run.role == Role::Gate {
            let names_nothing = scan.failures.iter().all(|failure| failure.kind == Kind::Step);
            let is_whole = log.len() < gate::LOG_BYTES;
            if names_nothing && is_whole && gate::is_log_of_gate(&String::from_utf8_lossy(&log)) {
                scan.failures.clear();
            } else {
                run.role = Role::Check;
            }
        }
        if !scan.failures.is_empty() {
            run.result = RunResult::Failed;
        }
        self.find_changed_packages(&run, &mut scan).await?;
        self.save_scan(run, scan).await
    }

    /// The runner's notes on a job. There are none for us in a private repository that does not
    /// show us its checks.
    pub async fn notes_on(&self, job: u64) -> Result<Vec<String>, github::Error> {
        let notes = self.github().annotations(job).await.unless_forbidden()?;
        Ok(notes.into_iter().flatten().map(|note| note.message).collect())
    }

    /// `keep` sees each chunk of the log too.
    async fn scan_log(
        &self,
        job: JobLink,
        failed_step: Option<&str>,
        mut keep: impl FnMut(&[u8]),
    ) -> Result<Scan, github::Error> {
        let mut reader = LogReader::new(limits::LOG_BYTES);
        let mut packages = PackageReader::default();
        let read = |chunk: &[u8]| {
            keep(chunk);
            packages.push(chunk);
            reader.push(chunk)
        };
        self.noting(Part::Logs, self.github().read_log(job.id, read)).await?;
        // A step that the job tolerates logs its failure like any other.
        let mut steps = Vec::new();
        if failed_step.is_some() && reader.has_several_failed_steps() {
            let jobs = self.github().jobs(job.workflow_run).await?;
            steps.extend(jobs.iter().filter(|it| it.id == job.id).flat_map(Job::steps_that_ran));
        }
        Ok(Scan { installed: packages.finish(), ..reader.finish_job(failed_step, &steps) })
    }

    /// Adds what the runner's notes and the JUnit reports say of a red job.
    async fn complete_scan(
        &self,
        scanned: Result<Scan, github::Error>,
        run: &Run,
        job: JobLink,
        step: &str,
    ) -> Result<Scan, github::Error> {
        let mut scan = match scanned {
            // A runner that is lost leaves no log.
            Err(missing @ github::Error::Missing(_, http::StatusCode::NOT_FOUND)) => {
                let stop = self.stop_of(job, step).await?.ok_or(missing)?;
                return Ok(Scan { failures: vec![stop], ..Scan::default() });
            }
            other => other?,
        };
        let names_only_steps = scan.failures.iter().all(|failure| failure.kind == Kind::Step);
        if scan.was_stopped {
            if let Some(stop) = self.stop_of(job, step).await? {
                scan.failures.retain(|failure| failure.label() != stop.label());
                scan.failures.push(stop);
            }
        // Premerge's comment is made from its JUnit reports.
        } else if names_only_steps && matches!(run.source, Source::Job { .. }) {
            let reports = self.read_junit_reports(run, job, &scan.artifacts).await?;
            if !reports.failures.is_empty() {
                // They explain the first step that failed, and no later one.
                let later_steps = scan.failures.into_iter().skip(1);
                scan.failures = reports.failures.into_iter().chain(later_steps).collect();
                scan.cut |= reports.cut;
            }
            scan.retried.extend(reports.retried);
        }
        Ok(scan)
    }

    async fn stop_of(&self, job: JobLink, step: &str) -> Result<Option<Failure>, github::Error> {
        Ok(self.notes_on(job.id).await?.iter().find_map(|note| stopped_step(step, note)))
    }

    /// `uploaded` are the artifacts that the job's log names. The scan is cut if one of the job's
    /// could not be read.
    async fn read_junit_reports(
        &self,
        run: &Run,
        job: JobLink,
        uploaded: &[u64],
    ) -> Result<Scan, github::Error> {
        let github = self.github();
        let mut artifacts =
            github.artifacts(job.workflow_run).await.unless_forbidden()?.unwrap_or_default();
        if !uploaded.is_empty() {
            artifacts.retain(|artifact| uploaded.contains(&artifact.id));
        } else if !artifacts.is_empty() {
            let jobs = github.jobs(job.workflow_run).await?;
            artifacts.retain(|artifact| is_only_ours(artifact, run, job, &jobs));
        }
        // Reports are small, and what a build produces is large.
        artifacts.sort_by_key(|artifact| artifact.size_in_bytes);
        let (mut failures, mut retried) = (FailureSet::default(), FailureSet::default());
        let (mut room, mut cut) = (limits::ARTIFACT_BYTES, artifacts.len() > limits::ARTIFACTS);
        for artifact in artifacts.iter().take(limits::ARTIFACTS) {
            let mut zip = None;
            if !artifact.expired && artifact.size_in_bytes <= room {
                zip = github.download(artifact.id, room).await.unless_forbidden()?.flatten();
            }
            room -= zip.as_ref().map_or(0, Vec::len);
            let Some(Ok(scan)) = zip.as_deref().map(junit::read_artifact) else {
                cut = true;
                continue;
            };
            cut |= scan.cut;
            failures.extend(scan.failures);
            retried.extend(scan.retried);
        }
        cut |= failures.overflowed;
        Ok(Scan {
            failures: failures.into_vec(),
            retried: retried.into_vec(),
            cut,
            ..Scan::default()
        })
    }
}

/// GitHub does not say which job uploaded an artifact. Another job's failed test must not pass for
/// this job's failure, so an artifact counts only if no other job that went red can have uploaded
/// it.
fn is_only_ours(artifact: &Artifact, run: &Run, ours: JobLink, jobs: &[Job]) -> bool {
    let could_have =
        |(start, end)| artifact.created_at.is_none_or(|at| start <= at && at <= end + minutes(1));
    let our_span = (run.started_at, run.ended_at);
    let our_name = jobs.iter().find(|job| job.id == ours.id).map(|job| &job.name);
    let is_ours = |job: &Job| {
        job.id == ours.id || Some(&job.name) == our_name && job.span() == Some(our_span)
    };
    let is_red =
        |job: &Job| matches!(job.conclusion, Some(Conclusion::Failure | Conclusion::Cancelled));
    let mut others = jobs.iter().filter(|job| is_red(job) && !is_ours(job));
    could_have(our_span) && !others.any(|job| job.span().is_none_or(could_have))
}
