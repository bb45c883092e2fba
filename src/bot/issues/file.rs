//! Files an incident: one issue, however many people ask, whichever of its failures they saw, and
//! whatever goes wrong.

use anyhow::Result;

use super::BETWEEN_EDITS;
use crate::bot::record::Edit;
use crate::bot::writer::{SETTLED, Writer, unless_refused};
use crate::clock::{minutes, seconds};
use crate::github::model;
use crate::github::{self, Optional};
use crate::impact::Site;
use crate::incident::likeness::{Nature, nature};
use crate::incident::summary::Summary;
use crate::incident::{IncidentKind, keys};
use crate::model::{Failure, Issue, IssueState, Run};
use crate::queue::Later;
use crate::reply::{self, Draft, Marker};
use crate::scope::Scope;
use crate::store::{Attempt, Coverage, Intent, Priority, Task};
use crate::text::fingerprint;

/// How many of a break's other errors its issue quotes.
const OTHER_ERRORS: usize = 20;

/// An issue that is about to be filed.
pub struct Filing<'a> {
    run: &'a Run,
    failure: &'a Failure,
    incident: Option<Summary>,
    asker: Option<&'a str>,
    coverage: Coverage,
    /// The same for everyone who would file this incident.
    key: i64,
    intent: Intent,
    /// What was known of an earlier filing when this one was prepared.
    last: Option<Attempt>,
}

impl<'a> Filing<'a> {
    pub async fn new(
        scope: &Scope<'_>,
        run: &'a Run,
        failure: &'a Failure,
        incident: Option<Summary>,
        asker: Option<&'a str>,
    ) -> Result<Self> {
        let (repo, cause) = (scope.repo.id, keys::cause(failure));
        let mut coverage = Coverage { causes: [cause].into(), builder: None };
        let key = if let Some(of_break) =
            incident.as_ref().filter(|it| it.kind == IncidentKind::Break)
        {
            coverage.causes.extend(scope.store().causes_of(repo, of_break.id).await?);
            of_break.id.0
        } else {
            let may_be_machine = nature(failure) == Nature::MayBeMachine;
            coverage.builder = may_be_machine.then(|| scope.settings.profile.twin(&run.source));
            fingerprint(&[&cause.0.to_string(), coverage.builder.as_deref().unwrap_or_default()])
        };
        let intent = Intent { repo, pull: None, what: key.to_string() };
        let last = scope.store().attempt(&intent).await?;
        Ok(Self { run, failure, incident, asker, coverage, key, intent, last })
    }
}

impl Writer<'_> {
    /// The open issue of ours that covers the incident, or any part of it.
    pub async fn filed_already(&self, filing: &Filing<'_>) -> Result<Option<Issue>> {
        self.scope.check_name().await?;
        if let Some(issue) = self.filed(&filing.intent, filing.last).await? {
            self.follow(issue.number, filing).await?;
            return Ok(Some(issue));
        }
        let builder = self.scope.settings.profile.twin(&filing.run.source);
        let filed =
            self.scope.store().filed_for(self.scope.repo.id, &filing.coverage.causes).await?;
        let open = filed.into_iter().find(|it| it.issue.is_open() && it.covers(it.cause, &builder));
        let Some(issue) = open.map(|it| it.issue) else { return Ok(None) };
        self.scope.store().cover(self.scope.repo.id, issue.number, &filing.coverage).await?;
        Ok(Some(issue))
    }

    /// Returns its number, or `None` if the repository takes no issues from us.
    pub async fn open_issue(&self, filing: &Filing<'_>) -> Result<Option<u64>> {
        let Filing { run, failure, asker, .. } = *filing;
        let (store, cause) = (self.scope.store(), keys::cause(failure));
        let mut others = Vec::new();
        let other_causes = filing.coverage.causes.iter().filter(|&&other| other != cause);
        for &other in other_causes.take(OTHER_ERRORS) {
            let example = store.example_of(self.scope.repo.id, other).await?;
            others.extend(example.map(|(_, failure)| failure));
        }
        let reproduce = Site::new(&self.scope.settings.profile, &run.source, failure).reproduce();
        let draft = Draft {
            run,
            failure,
            reproduce,
            incident: filing.incident.as_ref(),
            others: &others,
            asker,
        };
        let text = reply::issue(&draft, &self.scope.sources.wording(&self.scope.repo));
        // An issue that nobody asked for is the App's, which has no triage rights to lend its pin.
        let marker = Marker::Filed {
            key: filing.key,
            asker: asker.or(self.scope.login).unwrap_or_default().into(),
        };
        // `filed` may have confirmed the last attempt and found its issue closed. Go by that.
        let last = match store.attempt(&filing.intent).await? {
            Some(now) if filing.last.is_some_and(|last| last.at == now.at) => Some(now),
            _ => filing.last,
        };
        let body = format!("{marker}\n{}", text.body);
        let opened = self.open_once(&filing.intent, last, &text.title, &body).await?;
        if let Some(number) = opened {
            self.follow(number, filing).await?;
        }
        Ok(opened)
    }

    /// Has the issue linked on the incident's pull requests, and its summary kept up to date.
    async fn follow(&self, number: u64, filing: &Filing<'_>) -> Result<()> {
        let (store, repo) = (self.scope.store(), self.scope.repo.id);
        let incident = filing.incident.as_ref().map(|it| it.id);
        store.follow_filed(repo, number, incident, filing.asker.is_none()).await?;
        store.cover(repo, number, &filing.coverage).await?;
        let at = self.scope.now() + BETWEEN_EDITS;
        self.scope.enqueue(Task::Issue { repo, number }, Priority::Hindsight, at).await
    }

    /// The open issue that was filed for a failure. After an unclear POST, it is looked for by its
    /// marker.
    async fn filed(&self, intent: &Intent, last: Option<Attempt>) -> Result<Option<Issue>> {
        let store = self.scope.store();
        let Some(last) = last else { return Ok(None) };
        let issue = match last.created {
            Some(number) => match self.scope.github().issue(number).await.optional()? {
                None => {
                    let absence = self.scope.issue_is_missing(number).await?;
                    // The answer may be wrong, and the verdicts at hand may still cite the issue.
                    if !absence.is_repeated(self.scope.now()) {
                        return Err(Later::at(absence.next_check(self.scope.now())));
                    }
                    None
                }
                found => found,
            },
            None if self.scope.now() < last.at + SETTLED => {
                return Err(Later::at(last.at + SETTLED));
            }
            // One list that lags behind must not lead to a second issue.
            None => match self.marked(intent, last).await?.into_iter().next() {
                None => self.marked(intent, last).await?.into_iter().next(),
                found => found,
            },
        };
        let Some(issue) = issue else { return Ok(None) };
        store.confirm(intent, issue.number, 0).await?;
        self.scope.record_issue(&issue, Edit::default()).await?;
        Ok(store
            .issue(intent.repo, issue.number)
            .await?
            .filter(|issue| issue.state == IssueState::Open))
    }

    /// Our open issues for a failure that may stem from an attempt or a later one, oldest first.
    async fn marked(&self, intent: &Intent, attempt: Attempt) -> Result<Vec<model::Issue>> {
        let login = self.scope.login.unwrap_or_default();
        let mut issues = self.scope.github().issues_by(login, attempt.at - minutes(5)).await?;
        issues.retain(|issue| {
            let Some(Marker::Filed { key, .. }) = Marker::of(&issue.body) else { return false };
            let is_open = issue.state == model::State::Open;
            self.scope.is_us(&issue.user.login) && is_open && key.to_string() == intent.what
        });
        issues.sort_by_key(|issue| issue.number);
        Ok(issues)
    }

    /// One attempt, with its record before and after.
    async fn open_once(
        &self,
        intent: &Intent,
        last: Option<Attempt>,
        title: &str,
        body: &str,
    ) -> Result<Option<u64>> {
        let store = self.scope.store();
        let github = self.turn(Priority::Command).await?;
        // Another replica may have begun since we looked.
        let begun = store
            .begin_attempt(intent, last, 0)
            .await?
            .ok_or(Later::at(self.scope.now() + seconds(2)))?;
        let opened = match github.open_issue(title, body, &self.scope.settings.issue_labels).await {
            // Issues are turned off.
            Err(github::Error::Missing(_, http::StatusCode::GONE)) => Ok(None),
            other => unless_refused(other),
        };
        match &opened {
            Ok(Some(issue)) => return self.keep_one(intent, issue).await.map(Some),
            Err(github::Error::Unclear { .. }) if store.leave_open(intent, begun).await? => {}
            // Another worker has replaced our attempt, so only we can find what our POST created.
            Err(github::Error::Unclear { .. }) => {
                self.scope.sources.clock.wait_until(self.scope.now() + SETTLED).await;
                for issue in self.marked(intent, begun).await? {
                    self.keep_one(intent, &issue).await?;
                }
            }
            _ => store.abandon(intent, begun).await?,
        }
        Ok(opened.map(|_| None)?)
    }

    /// Records an issue of ours, or closes it if another worker filed the failure while we were
    /// frozen in mid-POST. Returns the one that stands.
    async fn keep_one(&self, intent: &Intent, issue: &model::Issue) -> Result<u64> {
        let standing = self.scope.store().confirm(intent, issue.number, 0).await?;
        if standing == issue.number {
            self.scope.record_issue(issue, Edit::default()).await?;
        } else {
            // Our lease may be gone, so no turn is taken.
            self.scope.github().close_issue(issue.number).await?;
        }
        Ok(standing)
    }
}
