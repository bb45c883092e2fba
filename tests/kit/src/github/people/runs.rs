//! Runs of Actions that no push to the default branch starts, or that take their time, and their
//! addresses.

use jiff::SignedDuration;

use super::{MAINTAINER, Pull, Repo};
use crate::ci::{Conclusion, Job};
use crate::github::model::{DEFAULT_BRANCH, Repository, Tree};

impl Repo {
    /// A scheduled run of the default branch's tip.
    pub fn run_on_schedule(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        self.run_for(
            "schedule",
            workflow,
            |repo| Tree::of_main(repo, repo.tip()),
            Vec::from_iter(jobs),
        );
    }

    /// The address of the newest run.
    pub fn last_run_url(&self) -> String {
        let id = self.look(|repo| repo.runs.keys().max().copied()).expect("a run");
        format!("https://github.com/{}/actions/runs/{id}", self.name())
    }

    /// The address of the newest job of that name.
    pub fn job_url(&self, name: &str) -> String {
        let (run, job) = self.look(|repo| {
            let jobs =
                repo.runs.values().flat_map(|run| run.jobs.iter().map(move |job| (run.id, job)));
            jobs.filter(|(_, job)| job.name == name)
                .map(|(run, job)| (run, job.id))
                .max()
                .expect("such a job")
        });
        format!("https://github.com/{}/actions/runs/{run}/job/{job}", self.name())
    }

    pub(super) fn run_for(
        &self,
        event: &'static str,
        workflow: &str,
        tree: impl FnOnce(&Repository) -> Tree,
        jobs: Vec<Job>,
    ) {
        let id = self.act(MAINTAINER, |act| {
            let id = act.start_run(workflow, tree(act.repo), []);
            act.repo.runs.get_mut(&id).expect("the new run").event = event;
            id
        });
        self.act(MAINTAINER, |act| act.end_run(id, &jobs, Conclusion::Success));
    }
}

impl Pull {
    /// The merge queue tests it on top of the default branch, and it lands as that very commit.
    pub fn run_in_queue(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        self.merge();
        let commit = self.merge_commit().expect("a merged pull request");
        let branch =
            format!("gh-readonly-queue/{DEFAULT_BRANCH}/pr-{}-{}", self.number, self.head());
        let tree = |repo: &Repository| Tree { branch, ..Tree::of_main(repo, &commit) };
        self.repo.run_for("merge_group", workflow, tree, Vec::from_iter(jobs));
    }

    /// As [`Pull::run`], for a first run that began that long ago.
    pub fn run_lasting(
        &self,
        span: SignedDuration,
        workflow: &str,
        jobs: impl IntoIterator<Item = Job>,
    ) {
        let start = || {
            self.repo.act(MAINTAINER, |act| {
                act.start_run(workflow, Tree::of_pull(act.repo.pull(self.number)), [])
            })
        };
        let id = self.repo.github.time.ago(span, start);
        self.repo
            .act(MAINTAINER, |act| act.end_run(id, &Vec::from_iter(jobs), Conclusion::Success));
    }
}
