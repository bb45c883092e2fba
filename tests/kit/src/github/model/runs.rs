//! Runs of the premerge workflow.

use axum::body::Bytes;
use jiff::Timestamp;

use super::{Act, Ids};
use crate::ci::Platform;

pub struct Run {
    pub id: u64,
    pub head_sha: String,
    pub head_ref: String,
    pub attempt: u64,
    pub created_at: Timestamp,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// Of all attempts.
    pub jobs: Vec<Job>,
}

#[derive(Clone)]
pub struct Job {
    pub id: u64,
    pub platform: Platform,
    pub attempt: u64,
    pub started_at: Timestamp,
    pub end: Option<(Conclusion, Timestamp)>,
    /// Absent once it has expired.
    pub log: Option<Bytes>,
}

/// The worst comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Success,
    Failure,
    Cancelled,
}

impl Job {
    fn start(ids: &mut Ids, platform: Platform, attempt: u64, started_at: Timestamp) -> Self {
        Self { id: ids.next(Ids::JOB), platform, attempt, started_at, end: None, log: Some(Bytes::new()) }
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        self.end.map(|(conclusion, _)| conclusion)
    }
}

impl Run {
    pub fn latest_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().filter(|job| job.attempt == self.attempt)
    }

    /// Absent while any job is running.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.latest_jobs().try_fold(Conclusion::Success, |worst, job| Some(worst.max(job.conclusion()?)))
    }
}

impl Act<'_> {
    pub fn start_run(&mut self, head_sha: &str, head_ref: &str) -> u64 {
        let (id, at) = (self.ids.next(Ids::RUN), self.at);
        let jobs = Platform::ALL.map(|platform| Job::start(self.ids, platform, 1, at)).into();
        let (head_sha, head_ref) = (head_sha.to_owned(), head_ref.to_owned());
        let run = Run { id, head_sha, head_ref, attempt: 1, created_at: at, started_at: at, updated_at: at, jobs };
        self.repo.runs.insert(id, run);
        id
    }

    /// Starts the next attempt. As on GitHub, a job that is not repeated is listed again with its old times.
    pub fn rerun(&mut self, id: u64, repeats: impl Fn(&Job) -> bool) {
        let run = self.repo.runs.get_mut(&id).expect("a known run");
        let attempt = run.attempt + 1;
        let next = |job: &Job| {
            let fresh = Job::start(self.ids, job.platform, attempt, self.at);
            if repeats(job) { fresh } else { Job { id: fresh.id, attempt, ..job.clone() } }
        };
        let jobs: Vec<Job> = run.latest_jobs().map(next).collect();
        run.jobs.extend(jobs);
        (run.attempt, run.started_at, run.updated_at) = (attempt, self.at, self.at);
    }

    /// Ends the jobs that are still running, each with a conclusion and a log.
    pub fn end_run(&mut self, id: u64, result: impl Fn(Platform) -> (Conclusion, Bytes)) {
        let run = self.repo.runs.get_mut(&id).expect("a known run");
        for job in run.jobs.iter_mut().filter(|job| job.end.is_none()) {
            let (conclusion, log) = result(job.platform);
            (job.end, job.log, run.updated_at) = (Some((conclusion, self.at)), Some(log), self.at);
        }
    }
}
