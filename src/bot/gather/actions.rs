//! Ties premerge reports to their runs of Actions, and reads the logs that a report may hide something in.
//!
//! A report names no commit. It is about the head if one of the head's jobs had ended when it was written.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Thread;
use crate::bot::{Case, Scope};
use crate::clock::{hours, minutes};
use crate::github::model::{Conclusion, Job, Run, State};
use crate::github::{self, Optional};
use crate::limits;
use crate::report::{Kind, LogReader, Source};
use crate::store::{NewReport, StoredReport, Tested};
use crate::verdict::{Log, Verdict};

/// How long after a run's end its comment may still be rewritten.
const GRACE: SignedDuration = minutes(5);
/// A commit has further runs only when its pull request is reopened or retargeted.
const RUNS: usize = 2;

/// The head's runs of the premerge workflow.
pub(super) enum Runs {
    Unread,
    Unavailable,
    /// Newest first.
    Read(Vec<(Run, Vec<Job>)>),
}

enum Tie {
    Head { job: Option<u64>, base_at: Option<Timestamp> },
    Earlier,
    Unknown,
}

impl Scope<'_> {
    /// A commit's runs of the premerge workflow, newest first.
    pub(in crate::bot) async fn premerge_runs(&self, head: &str) -> Result<Vec<Run>, github::Error> {
        let mut runs = self.github().runs(head).await.optional()?.unwrap_or_default();
        runs.retain(|run| run.name == self.settings.profile.premerge().workflow);
        runs.sort_by_key(|run| std::cmp::Reverse((run.created_at, run.id)));
        Ok(runs)
    }
}

impl Runs {
    async fn read(scope: &Scope<'_>, head: &str) -> Result<Self> {
        let read = async {
            let mut read = Vec::new();
            for run in scope.premerge_runs(head).await?.into_iter().take(RUNS) {
                let mut jobs = scope.github().jobs(run.id).await.optional()?.unwrap_or_default();
                // GitHub may leave a job's end out.
                for job in jobs.iter_mut().filter(|job| job.conclusion.is_some()) {
                    job.completed_at.get_or_insert(run.updated_at);
                }
                read.push((run, jobs));
            }
            Ok(read)
        };
        Ok(read.await.best_effort()?.map_or(Self::Unavailable, Self::Read))
    }

    fn all(&self) -> &[(Run, Vec<Job>)] {
        if let Self::Read(runs) = self { runs } else { &[] }
    }

    /// The jobs of this name, each with its run, in the order in which they were made.
    fn jobs(&self, name: &str) -> Vec<(&Run, &Job)> {
        let jobs = self.all().iter().flat_map(|(run, jobs)| jobs.iter().map(move |job| (run, job)));
        let mut jobs: Vec<_> = jobs.filter(|(_, job)| job.name == name).collect();
        jobs.sort_by_key(|(_, job)| job.id);
        jobs
    }

    fn tie(&self, name: &str, at: Timestamp) -> Tie {
        let jobs = self.jobs(name);
        let ended = |conclusion| {
            jobs.iter()
                .rfind(|(_, job)| job.conclusion == Some(conclusion) && job.completed_at.is_some_and(|end| end <= at))
        };
        // A job is green when the advisor explains all of its failures.
        if let Some((run, job)) = ended(Conclusion::Failure).or(ended(Conclusion::Success)) {
            return Tie::Head { job: Some(job.id), base_at: Some(run.created_at) };
        }
        let too_new = |(run, _): &(Run, _)| run.created_at > at || run.conclusion.is_none() && run.run_attempt <= 1;
        if !jobs.is_empty() || !self.all().is_empty() && self.all().iter().all(too_new) {
            Tie::Earlier
        } else {
            Tie::Unknown
        }
    }

    /// The last attempt at a job, if that is a later one. Another run does not count: it has another base.
    fn rerun_of(&self, name: &str, first: u64) -> Option<&Job> {
        let jobs = self.jobs(name);
        let (run, _) = jobs.iter().find(|(_, job)| job.id == first && job.conclusion == Some(Conclusion::Failure))?;
        jobs.iter()
            .rfind(|(other, job)| other.id == run.id && job.id > first && job.conclusion.is_some())
            .map(|(_, job)| *job)
    }
}

fn job_name(scope: &Scope<'_>, report: &StoredReport) -> Option<String> {
    match &report.report.source {
        Source::Premerge { platform } if report.failed() => Some(scope.settings.profile.premerge().job(platform)),
        _ => None,
    }
}

impl Thread {
    pub(super) async fn tie_premerge(&mut self, scope: &Scope<'_>) -> Result<()> {
        let (head, reports) = (self.pull.head.sha.clone(), &self.dossier.reports);
        let premerge = || reports.iter().filter(|report| !report.after_merge());
        let recent = premerge().any(|report| report.stored_at > scope.now() - hours(1));
        let open = self.pull.issue.state == State::Open;
        let unsettled = |report: &StoredReport| {
            report.tested.is_none()
                || recent
                || report.standing && open
                || report.followed.log == Some(Log::Unavailable)
        };
        if !premerge().any(|report| report.failed() && unsettled(report)) {
            return Ok(());
        }
        self.runs = Runs::read(scope, &head).await?;
        for position in 0..self.dossier.reports.len() {
            let report = &self.dossier.reports[position];
            let Some(name) = job_name(scope, report) else { continue };
            match &report.tested {
                Some(Tested { head: Some(tested), .. }) if *tested != head => {}
                Some(Tested { job: Some(job), .. }) => self.note_rerun(scope, position, &name, *job).await?,
                _ => self.tie_one(scope, position, &name).await?,
            }
        }
        Ok(())
    }

    async fn tie_one(&mut self, scope: &Scope<'_>, position: usize, name: &str) -> Result<()> {
        let report = &self.dossier.reports[position];
        let (at, stored_at, is_tied) = (report.at, report.stored_at, report.tested.is_some());
        let tie = match self.runs.tie(name, at) {
            _ if self.dossier.pull.pushed_at.is_some_and(|pushed| pushed > at) => Tie::Earlier,
            Tie::Unknown if !is_tied => self.tie_by_time(scope, at).await?,
            tie => tie,
        };
        if matches!(self.runs, Runs::Unavailable) {
            self.look_again(scope, stored_at, hours(4));
        }
        match tie {
            Tie::Head { job, base_at } => {
                self.update(scope, position, |report| report.followed.log = None).await?;
                self.tie_to_head(scope, position, job, base_at).await?;
                let Some(job) = job else { return Ok(()) };
                self.note_rerun(scope, position, name, job).await
            }
            Tie::Earlier => self.update(scope, position, |report| report.tested = Some(Tested::default())).await,
            Tie::Unknown => Ok(()),
        }
    }

    /// For a head with no runs to go by. A commit's date is the earliest that it can have been pushed.
    async fn tie_by_time(&self, scope: &Scope<'_>, at: Timestamp) -> Result<Tie> {
        let pushed_at = match self.dossier.pull.pushed_at {
            None => {
                scope.github().commit(&self.pull.head.sha).await.optional()?.and_then(|it| it.commit.committer.date)
            }
            known => known,
        };
        Ok(if pushed_at.is_some_and(|pushed| pushed > at) {
            Tie::Earlier
        } else {
            Tie::Head { job: None, base_at: None }
        })
    }

    async fn note_rerun(&mut self, scope: &Scope<'_>, position: usize, name: &str, job: u64) -> Result<()> {
        let Some(rerun) = self.runs.rerun_of(name, job).cloned() else { return Ok(()) };
        let (comment, standing) = (self.dossier.reports[position].comment, self.dossier.reports[position].standing);
        // Green alone proves nothing, since the advisor turns a failing job green. The comment has to say it too.
        let says_passed = self.dossier.reports.iter().any(|it| it.comment == comment && it.standing && !it.failed());
        self.update(scope, position, |report| match (rerun.conclusion, &mut report.tested) {
            (Some(Conclusion::Success), _) if says_passed => report.passed_on_rerun = true,
            (Some(Conclusion::Failure), Some(tested)) if standing => {
                (tested.job, report.followed.log) = (Some(rerun.id), None)
            }
            _ => {}
        })
        .await
    }

    /// When a new commit fails with the very same text, the comment does not change and no event comes. So we watch
    /// the run, and when it has failed and the comment stays as it was, we store the text as a new version.
    pub(super) async fn catch_repeats(&mut self, scope: &Scope<'_>) -> Result<()> {
        let is_open = self.pull.issue.state == State::Open;
        let mut repeats = Vec::new();
        for position in self.positions(|it| is_open && it.standing && it.failed() && !self.dossier.is_current(it)) {
            let report = self.dossier.reports[position].clone();
            if let Some(at) = self.watch_for_repeat(scope, &report) {
                let at = at.max(report.at + SignedDuration::from_millis(1));
                let StoredReport { pull, comment, body, live, .. } = report;
                repeats.push(NewReport { pull, comment, at, body, live, job: None });
            }
        }
        if !repeats.is_empty() {
            scope.store().save_reports(scope.repo.id, &repeats).await?;
            self.dossier.reports = scope.store().reports(scope.repo.id, self.dossier.number).await?;
            self.tie_premerge(scope).await?;
        }
        Ok(())
    }

    /// When the head failed as an outdated report says. Asks for another look while that may yet happen.
    fn watch_for_repeat(&mut self, scope: &Scope<'_>, report: &StoredReport) -> Option<Timestamp> {
        let name = job_name(scope, report)?;
        let Some((run, _)) = self.runs.all().first().cloned() else {
            let pushed_at = self.dossier.pull.pushed_at.or(self.pull.issue.updated_at).unwrap_or_default();
            if pushed_at > scope.now() - hours(1) || matches!(self.runs, Runs::Unavailable) {
                self.look_again(scope, pushed_at, minutes(15));
            }
            return None;
        };
        if run.conclusion.is_none() {
            self.look_again(scope, run.created_at, minutes(15));
            return None;
        }
        // With failures that the advisor explains, the job is green and the comment stays as it is.
        let failures = &report.report.failures;
        let is_explained = !failures.is_empty() && failures.iter().all(|failure| failure.advice.is_some());
        let (_, job) = *self.runs.jobs(&name).last()?;
        let failed_at = match job.conclusion? {
            Conclusion::Failure => job.completed_at?,
            Conclusion::Success if is_explained => job.completed_at?,
            _ => return None,
        };
        if scope.now() - GRACE < run.updated_at {
            self.look_at(run.updated_at.min(scope.now()) + GRACE);
            self.awaits_report = true;
            return None;
        }
        Some(failed_at)
    }

    /// Reads the log of each report that gives no details or is about to be excused. Returns whether there is news.
    pub(super) async fn read_logs(&mut self, scope: &Scope<'_>, case: &Case) -> Result<bool> {
        let mut news = false;
        for (&position, judged) in case.positions.iter().zip(&case.judged) {
            let report = &self.dossier.reports[position];
            let is_bare = report.report.unnamed > 0 || report.report.failures.iter().all(|it| it.kind == Kind::Step);
            let is_wanted = is_bare || judged.judgement.verdict == Some(Verdict::Unrelated);
            if !is_wanted || !matches!(report.followed.log, None | Some(Log::Unavailable)) {
                continue;
            }
            let log = match report.tested.as_ref().and_then(|tested| tested.job) {
                Some(job) => read_log(scope, job, report).await?,
                None if matches!(self.runs, Runs::Unavailable) => Log::Unavailable,
                None => Log::Gone,
            };
            let stored_at = report.stored_at;
            let given_up = log == Log::Unavailable && !self.look_again(scope, stored_at, hours(4));
            self.update(scope, position, |report| report.followed.log = Some(if given_up { Log::Gone } else { log }))
                .await?;
            news = true;
        }
        Ok(news)
    }
}

async fn read_log(scope: &Scope<'_>, job: u64, report: &StoredReport) -> Result<Log> {
    let mut reader = LogReader::new(limits::LOG_BYTES);
    let bare_step = report.report.failures.iter().find(|failure| failure.kind == Kind::Step);
    // Trouble outside ninja and lit is a failure only under the name of a step.
    let step = bare_step.map(|step| step.name.as_str()).or(report.report.failures.is_empty().then_some("build"));
    Ok(match scope.github().read_log(job, |chunk| reader.push(chunk)).await {
        Ok(()) => Log::Read(reader.finish(step)),
        Err(github::Error::Missing(_)) => Log::Gone,
        // GitHub gives logs to nobody who is not signed in.
        Err(github::Error::Refused { .. }) if scope.login.is_none() => Log::Gone,
        Err(error) => Err::<Log, _>(error).best_effort()?.unwrap_or(Log::Unavailable),
    })
}
