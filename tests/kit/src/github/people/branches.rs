//! Branches beside the default one, the merge queue, and the checks of other systems than Actions.

use jiff::SignedDuration;

use super::{MAINTAINER, Pull, Repo};
use crate::ci::{Conclusion, Job};
use crate::github::model::{DEFAULT_BRANCH, Repository, Status, Tree};
use crate::github::{Commit, File};

impl Repo {
    /// Forks a branch from the tip of the default one.
    pub fn branch_off(&self, branch: &str) {
        let tip = self.tip();
        self.act(MAINTAINER, |act| act.move_branch(branch, &tip));
    }

    /// Pushes a commit to a branch, whose run ends with these jobs.
    pub fn run_on_branch(&self, branch: &str, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        let commit = self.act(MAINTAINER, |act| {
            let files = File::list([format!("notes/{}.md", act.repo.commits.len())]);
            let commit = act.commit(Some(act.repo.branches[branch].clone()), "Add a note", files);
            act.move_branch(branch, &commit);
            commit
        });
        let tree =
            |repo: &Repository| Tree { branch: branch.into(), ..Tree::of_main(repo, &commit) };
        self.run(workflow, tree, &Vec::from_iter(jobs));
    }

    /// Lands a commit that was made that long ago, as a slow merge queue does.
    pub fn land_late(&self, lag: SignedDuration, message: &str, file: &str) -> Commit {
        let parent = Some(self.tip().sha);
        let make = || self.act(MAINTAINER, |act| act.commit(parent, message, File::list([file])));
        let commit = self.github.time.ago(lag, make);
        self.act(MAINTAINER, |act| act.move_branch(DEFAULT_BRANCH, &commit));
        commit
    }

    /// The workflow keeps its id. Tests go on calling it by its first name.
    pub fn rename_workflow(&self, first_name: &str, name: &str) {
        self.change(|repo| repo.workflow_names.insert(first_name.into(), name.into()));
    }

    /// As with `run-name`, each run has a title of its own in place of its workflow's name.
    pub fn give_runs_titles(&self) {
        self.change(|repo| repo.has_run_titles = true);
    }

    /// As for an installation that has not accepted `checks: read` and `statuses: read`.
    pub fn withhold_checks(&self) {
        self.change(|repo| repo.withholds_checks = true);
    }
}

impl Pull {
    /// The merge queue tests it on top of the default branch, and it does not land.
    pub fn eject(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        let (base, files) = (self.repo.tip().sha, self.files());
        let branch = format!("gh-readonly-queue/{DEFAULT_BRANCH}/pr-{}-{base}", self.number);
        let commit = self.repo.act(MAINTAINER, |act| act.commit(Some(base), "Queued", files));
        let tree = |repo: &Repository| Tree { branch, ..Tree::of_main(repo, &commit) };
        self.repo.run_for("merge_group", workflow, tree, Vec::from_iter(jobs));
    }

    /// The head's run ends these jobs, and then waits for someone to approve its deployment.
    pub fn run_until_approval(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        self.repo.act(MAINTAINER, |act| {
            let id = act.start_run(workflow, Tree::of_pull(act.repo.pull(self.number)), []);
            act.end_jobs(id, &Vec::from_iter(jobs), Conclusion::Success);
            act.wait_for_approval(id);
        });
    }

    /// Another CI system sets the head's status to `success`, `failure` or `pending`.
    pub fn set_status(&self, context: &str, state: &'static str) {
        let head = self.head();
        self.repo.act(MAINTAINER, |act| {
            act.repo.statuses.insert((head, context.to_owned()), Status { state, at: act.at });
        });
    }
}
