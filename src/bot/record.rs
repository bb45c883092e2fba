//! Puts what GitHub shows into the store. Webhooks, polling, back-fill and the command line all
//! come through here.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::command;
use crate::github::model::{self, Comment, State};
use crate::model::windows::RECENT_ISSUE;
use crate::model::{Issue, IssueState, IssueText, Pull};
use crate::parse::{Report, redact};
use crate::prose::titles;
use crate::reply::{Marker, without_summary};
use crate::scope::Scope;
use crate::store::{Head, IssueUpdate, Job, NewReport, PullUpdate, Request};
use crate::text::{head, same_login};

/// A failure that we come across by ourselves gets a reply up to this age.
pub const LIVE: SignedDuration = crate::clock::days(1);
const DESCRIPTION_BYTES: usize = 16 * 1024;

/// An edit as a webhook describes it.
#[derive(Default)]
pub struct Edit {
    pub before: Option<model::IssueText>,
    pub editor: Option<String>,
}

pub fn pull_update(
    issue: &model::Issue,
    merged_at: Option<Timestamp>,
    pushed_head: Option<Head>,
) -> PullUpdate {
    let about = Pull {
        number: Some(issue.number),
        title: issue.title.clone(),
        body: head(&issue.body, DESCRIPTION_BYTES).to_owned(),
        author: issue.user.login.clone(),
        created_at: issue.created_at,
        merged_at: merged_at.or(issue.pull_request.as_ref().and_then(|link| link.merged_at)),
        ..Pull::default()
    };
    let (open, updated_at) = (issue.state == State::Open, issue.updated_at.unwrap_or_default());
    PullUpdate { number: issue.number, about, open, updated_at, head: pushed_head }
}

pub fn is_bot(login: &str) -> bool {
    login.ends_with("[bot]")
}

impl Scope<'_> {
    pub(super) fn is_us(&self, login: &str) -> bool {
        self.login.is_some_and(|us| same_login(us, login))
    }

    /// Only the configured logins write reports: anyone can paste one.
    pub(super) fn is_report(&self, comment: &Comment) -> bool {
        self.settings.is_ci(&comment.user.login)
            && !self.is_us(&comment.user.login)
            && Report::opens(&comment.body)
    }

    pub(super) fn new_report(
        &self,
        pull: u64,
        comment: &Comment,
        live: bool,
        job: Option<Job>,
    ) -> NewReport {
        let (at, body, reads_builds) =
            (comment.updated_at, comment.body.clone(), self.sources.buildbot.is_some());
        NewReport { pull, comment: comment.id, at, body, live, reads_builds, job }
    }

    /// A comment's commands. Bots and CI give none, since their text holds other people's.
    pub(super) fn request(&self, pull: u64, comment: &Comment) -> Option<Request> {
        let author = &comment.user.login;
        let is_person = !author.is_empty() && !is_bot(author) && !self.settings.is_ci(author);
        let commands = is_person
            .then(|| command::read(&comment.body))
            .filter(|commands| !commands.is_empty())?;
        Some(Request {
            pull,
            comment: comment.id,
            author: author.clone(),
            at: comment.created_at,
            commands,
        })
    }

    /// Records a list of issues and pull requests. See [`crate::store::Store::save_pulls`] for
    /// `recheck_at`.
    pub(super) async fn record_listed(
        &self,
        listed: &[model::Issue],
        recheck_at: Option<Timestamp>,
    ) -> Result<()> {
        let (pulls, issues): (Vec<_>, Vec<_>) =
            listed.iter().partition(|item| item.pull_request.is_some());
        let issues: Vec<_> =
            issues.into_iter().map(|issue| self.issue_update(issue, Edit::default())).collect();
        self.store().save_issues(self.repo.id, &issues).await?;
        let pulls: Vec<_> = pulls.into_iter().map(|pull| pull_update(pull, None, None)).collect();
        self.record_pulls(&pulls, recheck_at).await
    }

    pub(super) async fn record_issue(&self, issue: &model::Issue, edit: Edit) -> Result<()> {
        self.store().save_issues(self.repo.id, &[self.issue_update(issue, edit)]).await
    }

    pub(super) async fn record_pull(&self, pull: &model::Pull, pushed: bool) -> Result<()> {
        let head = Head { sha: pull.head.sha.clone(), pushed };
        let mut update = pull_update(&pull.issue, pull.merged_at, Some(head));
        // Before the merge, GitHub gives a trial merge here.
        update.about.merge_commit =
            pull.merge_commit_sha.clone().filter(|_| pull.merged_at.is_some());
        self.record_pulls(&[update], None).await
    }

    pub(super) async fn record_pulls(
        &self,
        pulls: &[PullUpdate],
        recheck_at: Option<Timestamp>,
    ) -> Result<()> {
        let mut reverts = Vec::new();
        for PullUpdate { about, .. } in pulls {
            let Some(at) = about.merged_at else { continue };
            let reverted = titles::reverted(&about.title, &about.body);
            reverts.extend(reverted.into_iter().map(|number| (number, at)));
        }
        self.store().save_reverts(self.repo.id, &reverts).await?;
        self.store().save_pulls(self.repo.id, pulls, recheck_at).await
    }

    fn issue_update(&self, issue: &model::Issue, mut edit: Edit) -> IssueUpdate {
        let (mut author, has_comments) = (issue.user.login.clone(), issue.comments > 0);
        // Issues quote logs, and ours may have been filed before output was redacted.
        let clean = |title: &str, body: &str| IssueText {
            title: redact(title).into_owned(),
            body: redact(&without_summary(body)).into_owned(),
        };
        let text = clean(&issue.title, &issue.body);
        let mut before = edit.before.take().map(|before| clean(&before.title, &before.body));
        if before.take_if(|before| *before == text).is_some() {
            edit = Edit::default();
        }
        // An issue that was filed on request belongs to whoever asked. Only our own word vouches
        // for its pin.
        if let Some(Marker::Filed { asker, .. }) =
            Marker::of(&issue.body).filter(|_| is_bot(&author))
        {
            let filer = std::mem::replace(&mut author, asker);
            edit.editor = edit.editor.or((!self.is_us(&filer)).then_some(filer));
        }
        let issue = Issue {
            number: issue.number,
            title: text.title,
            body: text.body,
            author,
            labels: issue.labels.iter().map(|label| label.name.clone()).collect(),
            state: if issue.state == State::Open { IssueState::Open } else { IssueState::Closed },
            created_at: issue.created_at,
            closed_at: issue.closed_at.filter(|_| issue.state == State::Closed),
            updated_at: issue.updated_at,
            ..Issue::default()
        };

        let written = if before.is_some() { issue.updated_at } else { issue.created_at };
        let is_recent = written.is_some_and(|written| written > self.now() - RECENT_ISSUE);
        IssueUpdate { issue, before, editor: edit.editor, is_recent, has_comments }
    }
}
