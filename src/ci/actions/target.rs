//! What a run of Actions tested: a watched branch, or a pull request.

use anyhow::Result;

use crate::clock::minutes;
use crate::github::Optional;
use crate::github::model::{Issue, Trigger, WorkflowRun};
use crate::scope::Scope;
use crate::text::re;

#[derive(Clone, PartialEq)]
pub enum Target {
    /// A watched branch, which is `None` for the default one.
    Line(Option<String>),
    /// The merge queue's next state of such a branch: a pull request on top of a commit.
    Queue { line: Option<String>, pull: u64, base: String },
    /// A pull request's head.
    Pull(u64),
}

impl Target {
    pub fn pull(&self) -> Option<u64> {
        match *self {
            Self::Line(_) => None,
            Self::Queue { pull, .. } | Self::Pull(pull) => Some(pull),
        }
    }

    pub(super) fn is_pull(&self) -> bool {
        matches!(self, Self::Pull(_))
    }

    pub(super) fn line(&self) -> Option<&str> {
        match self {
            Self::Line(line) | Self::Queue { line, .. } => line.as_deref(),
            Self::Pull(_) => None,
        }
    }
}

impl Scope<'_> {
    /// `asks_github` allows a call to find the pull request of a fork. A run that was started by
    /// hand has no target: it names the branch that it was started from, and may check out any.
    pub async fn target_of(&self, run: &WorkflowRun, asks_github: bool) -> Result<Option<Target>> {
        let branch = run.head_branch.as_deref().unwrap_or_default();
        Ok(match run.event {
            Trigger::MergeGroup => self.queue_target(branch),
            _ if self.tests_a_line(run).await? => Some(Target::Line(self.line_of(branch))),
            Trigger::PullRequest | Trigger::Push => {
                self.pull_of(run, asks_github).await?.map(Target::Pull)
            }
            Trigger::Schedule | Trigger::Other => None,
        })
    }

    /// Whether a push to a watched branch started the run, or that branch's schedule.
    pub(super) async fn tests_a_line(&self, run: &WorkflowRun) -> Result<bool> {
        let branch = run.head_branch.as_deref().unwrap_or_default();
        let is_of_a_branch = matches!(run.event, Trigger::Push | Trigger::Schedule);
        Ok(is_of_a_branch
            && !run.is_of_fork(self.repo.id)
            && self.is_watched_branch(branch).await?)
    }

    pub(super) fn queue_target(&self, branch: &str) -> Option<Target> {
        let found = re!(r"^gh-readonly-queue/(.+)/pr-([0-9]+)-(.*)$").captures(branch)?;
        let (line, pull) = (self.line_of(&found[1]), found[2].parse().ok()?);
        Some(Target::Queue { line, pull, base: found[3].to_owned() })
    }

    /// A run lists no pull request from a fork, so those are found by their branch.
    async fn pull_of(&self, run: &WorkflowRun, asks_github: bool) -> Result<Option<u64>> {
        let known = self.store().pull_of_head(self.repo.id, &run.head_sha).await?;
        let mut listed = run.pull_requests.iter();
        let listed =
            listed.find(|pull| pull.base.repo.as_ref().is_some_and(|it| it.id == self.repo.id));
        if let Some(number) = known.or(listed.map(|pull| pull.number)) {
            return Ok(Some(number));
        }
        let Some(branch) = run.head_branch.as_deref().filter(|_| asks_github) else {
            return Ok(None);
        };
        let from = run.head_repository.as_ref().map_or(&self.repo.name, |from| &from.full_name);
        let pulls = self.github().pulls_from(from, branch).await.optional()?.unwrap_or_default();
        // A branch can be proposed again and again.
        let was_open = |issue: &Issue| {
            issue.created_at <= Some(run.created_at + minutes(5))
                && issue.closed_at.is_none_or(|closed| closed >= run.created_at)
        };
        let has_this_head = pulls.iter().find(|pull| pull.head.sha == run.head_sha);
        let pull = has_this_head.or_else(|| pulls.iter().find(|pull| was_open(&pull.issue)));
        Ok(pull.map(|pull| pull.issue.number))
    }
}
