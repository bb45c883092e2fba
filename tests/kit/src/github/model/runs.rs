//! Runs of Actions.

use axum::body::Bytes;
use jiff::Timestamp;
use serde_json::json;

use super::{Act, Commit, DEFAULT_BRANCH, Ids, PullData, Repository, shape};
use crate::ci::{Conclusion, Extras, Job};

pub struct Run {
    pub id: u64,
    pub workflow: String,
    pub tree: Tree,
    /// What started it.
    pub event: &'static str,
    pub attempt: u64,
    pub created_at: Timestamp,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
    /// Of all attempts.
    pub jobs: Vec<JobData>,
    /// Its last job starts only once someone approves.
    pub needs_approval: bool,
}

/// What a run tests.
pub struct Tree {
    /// The owner of the repository that holds the branch.
    pub owner: String,
    pub branch: String,
    pub sha: String,
    /// The commit that a pull request's head is merged into. A run on the default branch has none.
    pub base: Option<String>,
}

#[derive(Clone)]
pub struct JobData {
    pub id: u64,
    pub name: String,
    pub attempt: u64,
    pub started_at: Timestamp,
    pub end: Option<(Conclusion, Timestamp)>,
    /// Absent once it has expired.
    pub log: Option<Bytes>,
    pub extras: Extras,
}

impl Tree {
    pub fn of_pull(pull: &PullData) -> Self {
        let (owner, branch, sha) =
            (pull.head_owner.clone(), pull.head_ref.clone(), pull.head_sha.clone());
        Self { owner, branch, sha, base: Some(pull.base_sha.clone()) }
    }

    pub fn of_main(repo: &Repository, commit: &Commit) -> Self {
        Self {
            owner: repo.owner().to_owned(),
            branch: DEFAULT_BRANCH.to_owned(),
            sha: commit.sha.clone(),
            base: None,
        }
    }

    /// What `actions/checkout` prints of a pull request.
    fn checkout(&self) -> String {
        let line = |base| format!("HEAD is now at 0a1b2c3 Merge {} into {base}", self.sha);
        self.base.as_ref().map(line).unwrap_or_default()
    }
}

impl JobData {
    fn start(ids: &mut Ids, name: &str, attempt: u64, started_at: Timestamp) -> Self {
        let (id, name, extras) = (ids.next(Ids::JOB), name.to_owned(), Extras::default());
        Self { id, name, attempt, started_at, end: None, log: Some(Bytes::new()), extras }
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        self.end.map(|(conclusion, _)| conclusion)
    }
}

impl Run {
    pub fn latest_jobs(&self) -> impl Iterator<Item = &JobData> {
        self.jobs.iter().filter(|job| job.attempt == self.attempt)
    }

    /// Absent while any job is running.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.latest_jobs()
            .try_fold(Conclusion::Success, |worst, job| Some(worst.max(job.conclusion()?)))
    }
}

impl Repository {
    /// A commit's run of a workflow.
    pub fn run_of(&self, workflow: &str, sha: &str) -> Option<&Run> {
        self.runs.values().rfind(|run| run.workflow == workflow && run.tree.sha == sha)
    }
}

impl Act<'_> {
    pub fn start_run(
        &mut self,
        workflow: &str,
        tree: Tree,
        jobs: impl IntoIterator<Item = String>,
    ) -> u64 {
        let (id, at, workflow) = (self.ids.next(Ids::RUN), self.at, workflow.to_owned());
        let jobs = jobs.into_iter().map(|name| JobData::start(self.ids, &name, 1, at)).collect();
        let event = if tree.base.is_some() { "pull_request" } else { "push" };
        let run = Run {
            id,
            workflow,
            tree,
            event,
            attempt: 1,
            created_at: at,
            started_at: at,
            updated_at: at,
            jobs,
            needs_approval: false,
        };
        self.repo.runs.insert(id, run);
        id
    }

    /// Starts the next attempt. As on GitHub, a job that is not repeated is listed again with its
    /// old times.
    pub fn rerun(&mut self, id: u64, repeats: impl Fn(&JobData) -> bool) {
        let run = self.repo.runs.get_mut(&id).expect("a known run");
        let attempt = run.attempt + 1;
        let next = |job: &JobData| {
            let fresh = JobData::start(self.ids, &job.name, attempt, self.at);
            if repeats(job) { fresh } else { JobData { id: fresh.id, attempt, ..job.clone() } }
        };
        let jobs: Vec<JobData> = run.latest_jobs().map(next).collect();
        run.jobs.extend(jobs);
        (run.attempt, run.started_at, run.updated_at) = (attempt, self.at, self.at);
    }

    /// Ends the jobs that are still running: those among `results` as they say, and the others with
    /// `otherwise`.
    pub fn end_jobs(&mut self, id: u64, results: &[Job], otherwise: Conclusion) {
        let run = self.repo.runs.get_mut(&id).expect("a known run");
        for (place, result) in results.iter().enumerate() {
            let namesakes =
                results[..place].iter().filter(|other| other.name == result.name).count();
            if run.latest_jobs().filter(|job| job.name == result.name).count() <= namesakes {
                run.jobs.push(JobData::start(self.ids, &result.name, run.attempt, run.started_at));
            }
        }
        let checkout = run.tree.checkout();
        let mut results = Vec::from_iter(results);
        for job in run.jobs.iter_mut().filter(|job| job.end.is_none()) {
            let unnamed = Job::new(&job.name, otherwise);
            let place = results.iter().position(|result| result.name == job.name);
            let result = place.map_or(&unnamed, |place| results.remove(place));
            if result.extras.starts_last {
                job.started_at = self.at;
            }
            (job.end, job.log) =
                (Some((result.conclusion, self.at)), Some(result.log(job.id, &checkout, self.at)));
            job.extras = result.extras.clone();
        }
        run.updated_at = self.at;
    }

    pub fn wait_for_approval(&mut self, id: u64) {
        let run = self.repo.runs.get_mut(&id).expect("a known run");
        run.needs_approval = true;
        run.jobs.push(JobData::start(self.ids, "deploy", run.attempt, self.at));
    }

    /// As [`Act::end_jobs`], and tells of the run's end.
    pub fn end_run(&mut self, id: u64, results: &[Job], otherwise: Conclusion) {
        self.end_jobs(id, results, otherwise);
        let ended = || json!({ "action": "completed", "workflow_run": shape::run(self.repo, &self.repo.runs[&id]) });
        self.announce("workflow_run", ended);
    }

    /// Cancels whatever is still running on a commit.
    pub fn cancel_runs(&mut self, sha: &str) {
        let running =
            self.repo.runs.values().filter(|run| run.tree.sha == sha && run.conclusion().is_none());
        for id in Vec::from_iter(running.map(|run| run.id)) {
            self.end_run(id, &[], Conclusion::Cancelled);
        }
    }

    /// Starts a workflow on a tree: for the first time, or again.
    pub fn start_attempt(&mut self, workflow: &str, tree: Tree, jobs: &[Job]) -> u64 {
        let Some(id) = self.repo.run_of(workflow, &tree.sha).map(|run| run.id) else {
            return self.start_run(workflow, tree, jobs.iter().map(|job| job.name.clone()));
        };
        self.rerun(id, |_| true);
        id
    }
}
