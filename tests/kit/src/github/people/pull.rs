//! A pull request, its commits and its premerge runs.

use std::ops::Deref;

use serde_json::json;

use super::{Comment, MAINTAINER, PREMERGE_LOGIN, Repo, Thread};
use crate::ci::{Job, Platform, Premerge};
use crate::github::model::{Act, DEFAULT_BRANCH, PullData, Run, ThreadData, Tree};
use crate::github::{Commit, File};

/// A pull request that is yet to be opened. By default it comes from a fork, and each has an author
/// of its own.
#[must_use = "call `open` or `merged`"]
pub struct NewPull {
    repo: Repo,
    files: Vec<File>,
    number: Option<u64>,
    author: Option<String>,
    title: Option<String>,
    body: String,
    from_fork: bool,
    base: String,
}

impl NewPull {
    pub(super) fn new(repo: Repo, files: Vec<File>) -> Self {
        Self {
            repo,
            files,
            number: None,
            author: None,
            title: None,
            body: String::new(),
            from_fork: true,
            base: DEFAULT_BRANCH.to_owned(),
        }
    }

    pub fn number(self, number: u64) -> Self {
        Self { number: Some(number), ..self }
    }

    pub fn by(self, login: &str) -> Self {
        Self { author: Some(login.to_owned()), ..self }
    }

    pub fn title(self, title: &str) -> Self {
        Self { title: Some(title.to_owned()), ..self }
    }

    pub fn body(self, body: &str) -> Self {
        Self { body: body.to_owned(), ..self }
    }

    /// Its branch is in the repository itself, so that another can be stacked on it.
    pub fn without_fork(self) -> Self {
        Self { from_fork: false, ..self }
    }

    /// It targets the branch of `parent`, which was opened [`without_fork`](Self::without_fork).
    pub fn stacked_on(self, parent: &Pull) -> Self {
        let base = self.repo.look(|repo| repo.pull(parent.number).head_ref.clone());
        Self { base, from_fork: false, ..self }
    }

    pub fn against(self, branch: &str) -> Self {
        Self { base: branch.to_owned(), ..self }
    }

    /// Opens it, which starts a premerge run.
    pub fn open(self) -> Pull {
        let number = self.number.unwrap_or_else(|| self.repo.look(|repo| repo.next_number()));
        let author = self.author.unwrap_or_else(|| format!("contributor-{number}"));
        let title = self.title.unwrap_or_else(|| format!("Make change {number}"));
        self.repo.act(&author, |act| {
            let base_ref = self.base;
            let base_sha =
                act.repo.branches.get(&base_ref).expect("the parent comes from no fork").clone();
            let head_owner = if self.from_fork { &author } else { act.repo.owner() }.to_owned();
            let head_ref = format!("users/{author}/change-{number}");
            let head = act.commit(Some(base_sha.clone()), &title, self.files);
            if !self.from_fork {
                act.move_branch(&head_ref, &head);
            }
            let pull = PullData {
                head_owner,
                head_ref,
                head_sha: head.sha,
                base_ref,
                base_sha,
                merge: None,
            };
            act.open(ThreadData {
                number,
                title,
                body: self.body,
                pull: Some(pull),
                ..ThreadData::default()
            });
            start_premerge(act, number);
        });
        Pull(self.repo.thread(number))
    }

    /// Opens and merges it.
    pub fn merged(self) -> Pull {
        let pull = self.open();
        pull.merge();
        pull
    }
}

/// Also a [`Thread`].
#[derive(Clone)]
pub struct Pull(Thread);

impl Deref for Pull {
    type Target = Thread;

    fn deref(&self) -> &Thread {
        &self.0
    }
}

impl Pull {
    pub fn url(&self) -> String {
        format!("https://github.com/{}/pull/{}", self.repo.name(), self.number)
    }

    pub fn files(&self) -> Vec<File> {
        self.repo.look(|repo| repo.files_of(repo.pull(self.number)).to_vec())
    }

    /// Pushes a new head, after which it changes exactly `files`. That cancels the old head's run
    /// and starts one.
    pub fn push(&self, files: impl IntoIterator<Item = impl Into<File>>) {
        self.repo.act(&self.author(), |act| {
            let old = act.repo.pull(self.number);
            let (before, branch) = (old.head_sha.clone(), old.head_ref.clone());
            let base_sha = act.repo.branches[&old.base_ref].clone();
            let head = act.commit(Some(base_sha.clone()), "Address comments", File::list(files));
            if act.repo.branches.contains_key(&branch) {
                act.move_branch(&branch, &head);
            }
            let pull = act.repo.pull_mut(self.number);
            (pull.head_sha, pull.base_sha) = (head.sha.clone(), base_sha);
            act.changed(self.number, "synchronize", json!({ "before": before, "after": head.sha }));
            act.cancel_runs(&before);
            start_premerge(act, self.number);
        });
    }

    /// Pushes the same change on top of the base branch as it is now.
    pub fn update_branch(&self) {
        self.push(self.files());
    }

    /// Squashes it onto the default branch. A run that is still going is cancelled.
    pub fn merge(&self) {
        let (message, files) =
            (format!("{} (#{})\n\n{}", self.title(), self.number, self.body()), self.files());
        self.repo.act(&self.author(), |act| {
            let commit = act.land(message.trim_end(), files);
            let pull = act.repo.pull_mut(self.number);
            assert!(pull.merge.replace(commit).is_none(), "#{} is merged already", self.number);
            let head = pull.head_sha.clone();
            act.set_closed(self.number, true);
            act.cancel_runs(&head);
        });
    }

    pub fn merge_commit(&self) -> Option<Commit> {
        self.repo.look(|repo| repo.pull(self.number).merge.clone())
    }

    /// Opens and merges its revert, worded as GitHub's button does.
    pub fn revert(&self) -> Pull {
        let title = format!("Revert \"{}\"", self.title());
        let body = format!("Reverts {}#{}", self.repo.name(), self.number);
        self.repo.pull(self.files()).by(MAINTAINER).title(&title).body(&body).merged()
    }
}

fn start_premerge(act: &mut Act, number: u64) {
    if !act.repo.lacks_premerge {
        let tree = Tree::of_pull(act.repo.pull(number));
        act.start_run(Premerge::WORKFLOW, tree, Platform::ALL.map(Platform::job_name));
    }
}

/// Any workflow.
impl Pull {
    /// The head's run of a workflow ends with these jobs, and nobody comments. Any other job of it
    /// passes. If that run had already ended, this is a re-run of the same commit.
    pub fn run(&self, workflow: &str, jobs: impl IntoIterator<Item = Job>) {
        self.repo.run(
            workflow,
            |repo| Tree::of_pull(repo.pull(self.number)),
            &Vec::from_iter(jobs),
        );
    }

    pub fn branch(&self) -> String {
        self.repo.look(|repo| repo.pull(self.number).head_ref.clone())
    }

    pub fn head(&self) -> String {
        self.repo.look(|repo| repo.pull(self.number).head_sha.clone())
    }
}

/// The premerge workflow.
impl Pull {
    /// The head's run ends with this result and passes on the other platform, and the workflow
    /// writes its reports. If that run had already ended, this is a re-run of the same commit.
    pub fn premerge(&self, result: Premerge) {
        self.premerge_on_all(&[result]);
    }

    /// As [`Pull::premerge`], with a result for each of several platforms.
    pub fn premerge_on_all(&self, results: &[Premerge]) {
        self.end_run(results);
        for platform in Platform::ALL {
            self.write_report(&Premerge::on(platform, results));
        }
    }

    /// The first half of [`Pull::premerge`]: the run ends, and no report is written yet.
    pub fn end_run(&self, results: &[Premerge]) {
        self.run(Premerge::WORKFLOW, results.iter().flat_map(Premerge::jobs));
    }

    /// The second half: the platform's comment is edited, or created if something failed.
    pub fn write_report(&self, result: &Premerge) {
        match self.report(result.platform) {
            Some(comment) => comment.edit(PREMERGE_LOGIN, &result.comment()),
            None if result.has_failed() => drop(self.comment(PREMERGE_LOGIN, &result.comment())),
            None => {}
        }
    }

    /// The workflow's comment for a platform.
    pub fn report(&self, platform: Platform) -> Option<Comment> {
        let marker = platform.marker();
        let id = self.repo.look(|repo| {
            let mut comments = repo.comments_on(self.number);
            comments
                .find(|it| it.author == PREMERGE_LOGIN && it.body.starts_with(&marker))
                .map(|it| it.id)
        });
        Some(Comment { repo: self.repo.clone(), id: id? })
    }

    /// Someone starts all jobs of the head's run again.
    pub fn rerun(&self) {
        let run = self.look_at_run(|run| run.id);
        self.repo.act(MAINTAINER, |act| act.rerun(run, |_| true));
    }

    pub fn is_running(&self) -> bool {
        self.look_at_run(|run| run.conclusion().is_none())
    }

    /// How often the head's run has been started.
    pub fn run_attempts(&self) -> u64 {
        self.look_at_run(|run| run.attempt)
    }

    /// The logs of the head's run are no longer kept.
    pub fn expire_logs(&self) {
        let run = self.look_at_run(|run| run.id);
        self.repo.change(|repo| {
            repo.runs
                .get_mut(&run)
                .expect("a known run")
                .jobs
                .iter_mut()
                .for_each(|job| job.log = None);
        });
    }

    fn look_at_run<T>(&self, look: impl FnOnce(&Run) -> T) -> T {
        self.repo.look(|repo| {
            look(repo.run_of(Premerge::WORKFLOW, &repo.pull(self.number).head_sha).expect("a run"))
        })
    }
}
