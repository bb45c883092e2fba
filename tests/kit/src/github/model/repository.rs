//! One repository: its threads, comments and commits.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use jiff::Timestamp;

use super::Run;

pub const DEFAULT_BRANCH: &str = "main";

#[derive(Default)]
pub struct Repository {
    pub id: u64,
    pub api: String,
    pub full_name: String,
    pub former_names: Vec<String>,
    pub private: bool,
    pub installation: Option<u64>,
    pub roles: HashMap<String, Role>,
    pub threads: BTreeMap<u64, ThreadData>,
    pub deleted_threads: BTreeSet<u64>,
    pub threads_by_creation: BTreeSet<(Timestamp, u64)>,
    pub threads_by_update: BTreeSet<(Timestamp, u64)>,
    pub comments: BTreeMap<u64, CommentData>,
    pub comments_by_update: BTreeSet<(Timestamp, u64)>,
    pub commits: HashMap<String, Commit>,
    pub branches: HashMap<String, String>,
    /// The default branch's files that have any content.
    pub contents: HashMap<String, Vec<u8>>,
    pub runs: BTreeMap<u64, Run>,
    /// No push starts the premerge workflow.
    pub lacks_premerge: bool,
    /// The present names of renamed workflows, by their first.
    pub workflow_names: HashMap<String, String>,
    pub has_run_titles: bool,
    /// By commit and context.
    pub statuses: BTreeMap<(String, String), Status>,
    pub withholds_checks: bool,
}

pub struct Status {
    pub state: &'static str,
    pub at: Timestamp,
}

/// Someone's rights in a repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Triage,
    Write,
    Maintain,
    Admin,
}

#[derive(Default)]
pub struct ThreadData {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    pub labels: Vec<String>,
    pub locked: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub comments: Vec<u64>,
    pub pull: Option<PullData>,
}

pub struct PullData {
    /// The owner of the repository that holds the branch.
    pub head_owner: String,
    pub head_ref: String,
    pub head_sha: String,
    pub base_ref: String,
    pub base_sha: String,
    pub merge: Option<Commit>,
}

pub struct CommentData {
    pub id: u64,
    pub thread: u64,
    pub author: String,
    pub body: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub edits: usize,
    /// Who reacted, and how.
    pub reactions: Vec<(String, String)>,
    /// The test has looked at it.
    pub read: bool,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub sha: String,
    pub parent: Option<String>,
    pub message: String,
    pub author: String,
    pub at: Timestamp,
    pub files: Vec<File>,
}

/// A changed file. A plain path converts into one that has no patch.
#[derive(Clone, Debug)]
pub struct File {
    pub path: String,
    pub patch: Option<String>,
    pub previous_path: Option<String>,
}

impl File {
    pub fn patched(path: &str, patch: &str) -> Self {
        Self { patch: Some(patch.to_owned()), ..path.into() }
    }

    pub fn renamed(from: &str, to: &str) -> Self {
        Self { previous_path: Some(from.to_owned()), ..to.into() }
    }

    pub(crate) fn list(files: impl IntoIterator<Item = impl Into<File>>) -> Vec<File> {
        files.into_iter().map(Into::into).collect()
    }
}

impl From<String> for File {
    fn from(path: String) -> Self {
        Self { path, patch: None, previous_path: None }
    }
}

impl From<&str> for File {
    fn from(path: &str) -> Self {
        path.to_owned().into()
    }
}

impl ThreadData {
    pub fn state(&self) -> &'static str {
        if self.closed_at.is_some() { "closed" } else { "open" }
    }
}

impl Repository {
    pub fn owner(&self) -> &str {
        self.full_name.split_once('/').expect("a name like owner/name").0
    }

    pub fn workflow_name<'a>(&'a self, first_name: &'a str) -> &'a str {
        self.workflow_names.get(first_name).map_or(first_name, String::as_str)
    }

    pub fn next_number(&self) -> u64 {
        self.threads.keys().next_back().max(self.deleted_threads.last()).map_or(1, |last| last + 1)
    }

    pub fn thread(&self, number: u64) -> &ThreadData {
        self.threads.get(&number).unwrap_or_else(|| panic!("there is no thread {number}"))
    }

    pub fn thread_mut(&mut self, number: u64) -> &mut ThreadData {
        self.threads.get_mut(&number).unwrap_or_else(|| panic!("there is no thread {number}"))
    }

    pub fn pull(&self, number: u64) -> &PullData {
        self.thread(number).pull.as_ref().expect("a pull request")
    }

    pub fn pull_mut(&mut self, number: u64) -> &mut PullData {
        self.thread_mut(number).pull.as_mut().expect("a pull request")
    }

    pub fn comment_mut(&mut self, id: u64) -> &mut CommentData {
        self.comments.get_mut(&id).unwrap_or_else(|| panic!("comment {id} is gone"))
    }

    pub fn comments_on(&self, number: u64) -> impl Iterator<Item = &CommentData> {
        self.thread(number).comments.iter().map(|id| &self.comments[id])
    }

    pub fn tip(&self) -> &Commit {
        &self.commits[&self.branches[DEFAULT_BRANCH]]
    }

    /// The commit that a SHA or a branch names.
    pub fn resolve(&self, name: &str) -> Option<&Commit> {
        self.commits.get(self.branches.get(name).map_or(name, String::as_str))
    }

    /// A commit and its ancestors, newest first.
    pub fn ancestry<'a>(&'a self, commit: &'a Commit) -> impl Iterator<Item = &'a Commit> {
        std::iter::successors(Some(commit), |commit| self.commits.get(commit.parent.as_ref()?))
    }

    /// The commits that `head` has and `base` lacks, oldest first.
    pub fn between<'a>(&'a self, base: &Commit, head: &'a Commit) -> Vec<&'a Commit> {
        let known: HashSet<&str> = self.ancestry(base).map(|commit| commit.sha.as_str()).collect();
        let mut commits: Vec<_> =
            self.ancestry(head).take_while(|commit| !known.contains(&*commit.sha)).collect();
        commits.reverse();
        commits
    }

    /// What a pull request changes.
    pub fn files_of(&self, pull: &PullData) -> &[File] {
        &self.commits[&pull.head_sha].files
    }
}
