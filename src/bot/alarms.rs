//! Joins a pull request's CI comments and its runs into alarms, and says which of them still stand.

use jiff::Timestamp;

use super::KnownPull;
use crate::model::{
    Alarm, Failure, LogState, Role, Run, RunId, RunResult, Source, Tree, log_shows,
};
use crate::reply::{Stage, Withdrawal};
use crate::store::{StoredReport, StoredRun};

/// An alarm, and where it stands on its pull request.
pub struct PullAlarm {
    pub alarm: Alarm,
    /// The version of the comment that tells of it.
    pub report: Option<StoredReport>,
    /// The stored run whose log it needs.
    pub log_of: RunId,
    pub stored_at: Timestamp,
    /// It is a failure of the pull request as it is now.
    pub is_current: bool,
    pub passed_on_rerun: bool,
}

impl PullAlarm {
    pub fn stage(&self) -> Stage {
        Stage::of(&self.alarm.run)
    }
}

fn failures(stored: &StoredRun) -> Vec<Failure> {
    stored
        .occurrences
        .iter()
        .filter(|it| !it.passed_on_retry)
        .map(|it| it.failure.clone())
        .collect()
}

impl KnownPull {
    /// Every Buildbot comment, every red job, and every premerge report that no red job stands for.
    /// Oldest first.
    pub fn alarms(&self) -> Vec<PullAlarm> {
        let red_jobs = self.jobs().filter(|job| self.is_an_alarm(&job.run));
        let mut alarms: Vec<_> = red_jobs.map(|job| self.alarm_of_job(job)).collect();
        alarms.extend(self.ejections());
        for (report, reported) in self.failing_reports() {
            let has_red_job = reported.run.job.is_some()
                && self.job_of(reported).is_some_and(|job| job.run.failed());
            if reported.run.is_on_main() {
                alarms.push(self.alarm_of_build(report, reported));
            } else if !has_red_job {
                alarms.push(self.alarm_of_report(report, reported));
            }
        }
        alarms.sort_by_key(|raised| {
            (raised.report.as_ref().map_or(raised.alarm.at, |it| it.at), raised.alarm.run.comment())
        });
        // Whoever deletes CI's comments wants ours gone too. While one stands, every red job still
        // counts.
        let is_deleted = |raised: &PullAlarm| {
            raised.report.as_ref().is_some_and(|report| self.is_deleted(report))
        };
        let before_merge =
            |raised: &&mut PullAlarm| raised.is_current && raised.stage() == Stage::Premerge;
        if alarms.iter_mut().filter(before_merge).all(|raised| is_deleted(raised)) {
            alarms.iter_mut().filter(before_merge).for_each(|raised| raised.is_current = false);
        }
        alarms
    }

    /// A gate says nothing that a red job beside it does not. Alone, it shows that something else
    /// went wrong.
    fn is_an_alarm(&self, job: &Run) -> bool {
        let workflow_run = |run: &Run| run.job.map(|job| job.workflow_run);
        let is_its_cause = |other: &StoredRun| {
            let is_red_check =
                other.run.failed() && matches!(other.run.role, Role::Check | Role::Ignored);
            let is_latest_before = || {
                self.runs.iter().map(|it| &it.run).all(|again| {
                    let is_same_job = again.source == other.run.source
                        && workflow_run(again) == workflow_run(job);
                    !(is_same_job
                        && other.run.ended_at < again.ended_at
                        && again.ended_at <= job.started_at)
                })
            };
            is_red_check
                && workflow_run(&other.run) == workflow_run(job)
                && other.run.ended_at <= job.ended_at
                && is_latest_before()
        };
        job.failed()
            && match job.role {
                Role::Check | Role::Rule => true,
                Role::Gate => job.log.is_awaited() || !self.runs.iter().any(is_its_cause),
                Role::Ignored => false,
            }
    }

    /// The red jobs of the merge queue that kept it from landing. To the pull request they are runs
    /// like its own: its head on top of a base.
    fn ejections(&self) -> impl Iterator<Item = PullAlarm> {
        let queued = || self.runs.iter().filter(|stored| stored.run.queued_on.is_some());
        let has_landed = |run: &Run| self.pull.about.merge_commit.as_deref() == run.main_commit();
        queued().filter(move |it| self.is_an_alarm(&it.run) && !has_landed(&it.run)).map(
            move |stored| {
                let run = &stored.run;
                let head = self.pull.head.clone();
                let pushed_at = head.as_ref().and_then(|head| self.heads.get(head)?.pushed_at);
                let is_of_head = pushed_at.is_none_or(|pushed| pushed <= run.started_at);
                let was_tried_again = queued()
                    .any(|it| it.run.source == run.source && it.run.started_at > run.started_at);
                let tree = Tree::Pull {
                    head: head.filter(|_| is_of_head),
                    base: run.queued_on.clone(),
                    base_at: Some(run.started_at),
                };
                let mut alarm = self.alarm_of_run(stored);
                alarm.alarm.run.tree = tree;
                alarm.is_current =
                    is_of_head && !was_tried_again && self.pull.about.merged_at.is_none();
                alarm
            },
        )
    }

    /// A run of main that nobody told the pull request of, as if somebody had.
    pub fn alarm_of_run(&self, stored: &StoredRun) -> PullAlarm {
        PullAlarm {
            alarm: Alarm::new(stored.run.clone(), stored.run.ended_at, &[], &failures(stored)),
            report: None,
            log_of: stored.run.id,
            stored_at: stored.stored_at,
            is_current: true,
            passed_on_rerun: false,
        }
    }

    /// The alarms that CI would have raised, had each build held this commit alone.
    pub fn untold(&self) -> impl Iterator<Item = PullAlarm> {
        let was_told = |broken: &StoredRun| self.builds.contains_key(&broken.run.id);
        self.broke.iter().filter(move |broken| !was_told(broken)).map(|broken| {
            let mut raised = self.alarm_of_run(broken);
            raised.alarm.run.pull = Some(self.number);
            raised
        })
    }

    /// Why no failure stands on a stage.
    pub fn withdrawal(&self, stage: Stage) -> Withdrawal {
        let alarms = self.alarms();
        let is_kept = |raised: &&PullAlarm| {
            raised.report.as_ref().is_none_or(|report| !self.is_deleted(report))
        };
        let failed: Vec<_> =
            alarms.iter().filter(|raised| raised.stage() == stage).filter(is_kept).collect();
        let has_passed = |raised: &&PullAlarm| {
            let (source, run) = (&raised.alarm.run.source, &raised.alarm.run);
            let latest = self.latest_job(source, self.pull.head.as_deref());
            latest.is_some_and(|job| job.result == RunResult::Passed)
                || self.is_reported_as_passed(source, run.ended_at)
        };
        let says_passed =
            |report: &StoredReport| report.standing && !report.failed && stage == Stage::Premerge;
        match failed.is_empty() {
            true if self.reports.iter().any(says_passed) => Withdrawal::Passed,
            true => Withdrawal::Deleted,
            false if failed.iter().all(has_passed) => Withdrawal::Passed,
            false => Withdrawal::NewPush,
        }
    }

    /// The jobs of Actions on any of its commits, in the order in which they ended.
    pub fn jobs(&self) -> impl DoubleEndedIterator<Item = &StoredRun> {
        self.runs.iter().filter(|stored| stored.run.reported.is_none() && !stored.run.is_on_main())
    }

    pub fn failing_reports(&self) -> impl DoubleEndedIterator<Item = (&StoredReport, &StoredRun)> {
        let with_run =
            |report: &'_ StoredReport| self.runs.iter().find(|stored| stored.run.id == report.id);
        self.reports.iter().filter_map(move |report| Some((report, with_run(report)?)))
    }

    /// The last attempt at a job on a commit, of those that are known to have failed or passed.
    pub fn latest_job(&self, source: &Source, head: Option<&str>) -> Option<&Run> {
        self.attempts(source, head).next_back()
    }

    fn attempts(&self, source: &Source, head: Option<&str>) -> std::vec::IntoIter<&Run> {
        let is_wanted = |job: &&Run| {
            let has_result = job.failed() || job.got_through(&[]);
            job.source.is_same_builder(source) && job.head() == head && has_result
        };
        Vec::from_iter(self.jobs().map(|job| &job.run).filter(is_wanted)).into_iter()
    }

    fn job_of(&self, reported: &StoredRun) -> Option<&StoredRun> {
        self.jobs().find(|job| job.run.job.is_some() && job.run.job == reported.run.job)
    }

    fn is_deleted(&self, report: &StoredReport) -> bool {
        !self.reports.iter().any(|version| version.comment == report.comment && version.standing)
    }

    fn is_reported_as_passed(&self, source: &Source, since: Timestamp) -> bool {
        self.reports.iter().any(|report| {
            report.standing && !report.failed && report.source == *source && report.at > since
        })
    }

    fn is_of_head(&self, run: &Run) -> bool {
        run.head().is_some() && run.head() == self.pull.head.as_deref()
    }

    /// Another run of Actions does not count: it has another base.
    fn passed_on_rerun(&self, run: &Run) -> bool {
        self.jobs().map(|job| &job.run).any(|again| {
            let is_same_run = again
                .job
                .zip(run.job)
                .is_some_and(|(again, first)| again.workflow_run == first.workflow_run);
            let is_same_job = again.source == run.source && again.head() == run.head();
            let has_passed = again.got_through(&[])
                && !run.steps.failed.iter().any(|step| again.steps.skipped.contains(step));
            is_same_run && is_same_job && again.ended_at > run.ended_at && has_passed
        })
    }

    fn alarm_of_build(&self, report: &StoredReport, reported: &StoredRun) -> PullAlarm {
        let build = reported
            .tied_to
            .and_then(|build| self.builds.get(&build))
            .filter(|_| reported.run.log.was_read());
        let run = match build {
            Some(StoredRun { run: built, .. }) => {
                let Run { id, source, pull, reported, worker, .. } = reported.run.clone();
                Run {
                    id,
                    source,
                    pull,
                    reported,
                    worker: worker.or(built.worker.clone()),
                    ..built.clone()
                }
            }
            None => reported.run.clone(),
        };
        PullAlarm {
            alarm: Alarm::new(
                run,
                report.at,
                &failures(reported),
                &build.map(failures).unwrap_or_default(),
            ),
            report: Some(report.clone()),
            log_of: report.id,
            stored_at: report.stored_at,
            is_current: report.standing,
            passed_on_rerun: false,
        }
    }

    /// A comment that the job left standing, since it would have written the same or wrote nothing,
    /// counts for the job only if its log shows those failures.
    fn alarm_of_job(&self, job: &StoredRun) -> PullAlarm {
        let (run, logged) = (&job.run, failures(job));
        let written_for_it = self
            .failing_reports()
            .rfind(|(_, reported)| run.job.is_some() && reported.run.job == run.job);
        let left_standing = || {
            let latest = self
                .reports
                .iter()
                .rfind(|report| report.source == run.source && report.at <= run.ended_at)?;
            let found = self
                .failing_reports()
                .find(|(report, _)| report.id == latest.id && !self.is_deleted(report));
            found.filter(|(_, reported)| log_shows(&failures(reported), &logged))
        };
        let (report, reported) = written_for_it.or_else(left_standing).unzip();
        // Reports are written, and people look, when the whole attempt has ended.
        let is_same_attempt = |other: &&Run| {
            other.job.zip(run.job).is_some_and(|(other, ours)| {
                (other.workflow_run, other.attempt) == (ours.workflow_run, ours.attempt)
            })
        };
        let at = self
            .jobs()
            .map(|other| &other.run)
            .filter(is_same_attempt)
            .map(|other| other.ended_at)
            .max()
            .unwrap_or(run.ended_at);
        // A push and a proposal of one commit test different trees, so neither stands for the
        // other.
        let mut attempts = self.attempts(&run.source, run.head());
        let is_latest =
            attempts.rfind(|it| it.event == run.event).is_some_and(|it| it.id == run.id);
        let joined = Run { reported: reported.and_then(|it| it.run.reported), ..run.clone() };
        PullAlarm {
            alarm: Alarm::new(joined, at, &reported.map(failures).unwrap_or_default(), &logged),
            report: report.cloned(),
            log_of: run.id,
            stored_at: written_for_it.map_or(job.stored_at, |(report, _)| report.stored_at),
            is_current: self.is_of_head(run)
                && is_latest
                && !self.is_reported_as_passed(&run.source, at),
            passed_on_rerun: self.passed_on_rerun(run),
        }
    }

    /// A report whose job is not known, or is green since the advisor explains all that failed in
    /// it.
    fn alarm_of_report(&self, report: &StoredReport, reported: &StoredRun) -> PullAlarm {
        let job = self.job_of(reported).map(|job| &job.run);
        let log = match job.map_or(reported.run.log, |job| job.log) {
            log if reported.run.source.is_buildbot() => log,
            LogState::NotAsked if self.pull.checks.are_unavailable => LogState::Unavailable,
            LogState::NotAsked => LogState::Gone,
            log => log,
        };
        // The job's log names the base.
        let tree = job.unwrap_or(&reported.run).tree.clone();
        let run = Run { log, tree, ..reported.run.clone() };
        let is_superseded = self
            .latest_job(&run.source, run.head())
            .is_some_and(|latest| latest.ended_at > report.at);
        PullAlarm {
            is_current: report.standing && self.is_of_head(&run) && !is_superseded,
            passed_on_rerun: self.passed_on_rerun(&run),
            log_of: job.map_or(run.id, |job| job.id),
            alarm: Alarm::new(run, report.at, &failures(reported), &[]),
            report: Some(report.clone()),
            stored_at: report.stored_at,
        }
    }
}
