//! `/alibi file`: one issue for each failure in a repository, however many people ask and whatever goes wrong.

use anyhow::Result;

use super::Order;
use crate::bot::record::Edit;
use crate::bot::writer::{SETTLED, Writer, unless_refused};
use crate::bot::{Case, Later};
use crate::clock::{minutes, seconds};
use crate::github::model::{self, Role};
use crate::github::{self, Optional};
use crate::reply::{self, Answer, Marker};
use crate::store::{Attempt, Intent, Priority};
use crate::text::{fingerprint, same_login};
use crate::verdict::{Discount, Evidence, IssueState, Judged, Ruling, Verdict, keys};

fn open_tracker(judged: &Judged, ruling: &Ruling) -> Option<u64> {
    let is_open =
        |number: &u64| judged.facts.issues.iter().any(|it| it.number == *number && it.state == IssueState::Open);
    // A new symptom on a known test is a new failure.
    let is_of_another_error =
        |issue: u64| ruling.evidence.contains(&Evidence::Linked { issue, open: true, why: Discount::OtherSymptom });
    ruling.issues.iter().copied().filter(is_open).find(|&issue| !is_of_another_error(issue))
}

impl Writer<'_> {
    /// Files the first failure that no open issue tracks. One that the pull request caused counts only if all are so.
    pub(super) async fn file(&self, cases: &[Case; 2], order: &Order) -> Result<Answer> {
        let all = cases.iter().rev().flat_map(|case| &case.judged);
        let mut rulings: Vec<_> =
            all.flat_map(|judged| judged.judgement.failures.iter().map(move |it| (judged, it))).collect();
        rulings.sort_by_key(|(judged, ruling)| {
            (ruling.verdict == Verdict::Related, open_tracker(judged, ruling).is_some())
        });
        let _turn = self.bot.filing.lock().await;
        // An earlier run of this job may have filed its issue and failed before answering.
        let receipt = Intent {
            repo: self.scope.repo.id,
            pull: Some(order.request.pull),
            what: format!("file {}", order.request.comment),
        };
        let begun = self.scope.store().attempt(&receipt).await?;
        let key = |ruling: &Ruling| fingerprint(&[&keys::subject(&ruling.failure)]);
        let chosen = rulings.iter().find(|(_, ruling)| begun.is_none_or(|begun| begun.digest == key(ruling)));
        let Some(&(judged, ruling)) = chosen else { return Ok(Answer::NothingToFile) };
        let intent = Intent { repo: self.scope.repo.id, pull: None, what: key(ruling).to_string() };
        let counts = order.asker.role >= Role::Triager && !order.asker.is_author;
        let last = self.scope.store().attempt(&intent).await?;
        if let Some(issue) = self.filed(&intent, last).await? {
            let is_askers = begun.is_some() && same_login(&issue.author, &order.request.author);
            return Ok(if is_askers {
                Answer::Filed { issue: issue.number, counts }
            } else {
                Answer::AlreadyTracked(issue.number)
            });
        }
        if let Some(issue) = open_tracker(judged, ruling) {
            return Ok(Answer::AlreadyTracked(issue));
        }
        let text = reply::issue(judged, ruling, &order.request.author, &self.scope.sources.wording(&self.scope.repo));
        let body =
            format!("{}\n{}", Marker::Filed { key: key(ruling), asker: order.request.author.clone() }, text.body);
        self.scope.store().begin_attempt(&receipt, begun, key(ruling)).await?;
        Ok(match self.open_once(&intent, last, &text.title, &body).await? {
            Some(issue) => Answer::Filed { issue, counts },
            None => Answer::CannotFile,
        })
    }

    /// The open issue that was filed for a failure. After an unclear POST, it is looked for by its marker.
    async fn filed(&self, intent: &Intent, last: Option<Attempt>) -> Result<Option<crate::verdict::Issue>> {
        let store = self.scope.store();
        let Some(last) = last else { return Ok(None) };
        let issue = match last.created {
            Some(number) => match self.scope.github().issue(number).await.optional()? {
                // We missed its deletion, so the verdicts at hand may still cite it.
                None => return store.remove_issue(intent.repo, number).await.and(Err(Later::at(self.scope.now()))),
                found => found,
            },
            None if self.scope.now() < last.at + SETTLED => return Err(Later::at(last.at + SETTLED)),
            None => self.marked(intent, last).await?.into_iter().next(),
        };
        let Some(issue) = issue else { return Ok(None) };
        store.confirm(intent, issue.number, 0).await?;
        self.scope.record_issue(&issue, Edit::default()).await?;
        Ok(store.issue(intent.repo, issue.number).await?.filter(|issue| issue.state == IssueState::Open))
    }

    /// Our open issues for a failure that may stem from an attempt or a later one, oldest first.
    async fn marked(&self, intent: &Intent, attempt: Attempt) -> Result<Vec<model::Issue>> {
        let login = self.scope.login.unwrap_or_default();
        let mut issues = self.scope.github().issues_by(login, attempt.at - minutes(5)).await?;
        issues.retain(|issue| {
            self.scope.is_us(&issue.user.login)
                && issue.state == model::State::Open
                && matches!(Marker::of(&issue.body), Some(Marker::Filed { key, .. }) if key.to_string() == intent.what)
        });
        issues.sort_by_key(|issue| issue.number);
        Ok(issues)
    }

    /// `None` if the repository takes no issues from us.
    async fn open_once(&self, intent: &Intent, last: Option<Attempt>, title: &str, body: &str) -> Result<Option<u64>> {
        let store = self.scope.store();
        let github = self.turn(Priority::Command).await?;
        // Another replica may have begun since we looked.
        let begun = store.begin_attempt(intent, last, 0).await?.ok_or(Later::at(self.scope.now() + seconds(2)))?;
        let opened = unless_refused(github.open_issue(title, body, &self.scope.settings.issue_labels).await.optional());
        match &opened {
            Ok(Some(Some(issue))) => return self.keep_one(intent, issue).await.map(Some),
            Err(github::Error::Unclear { .. }) if store.leave_open(intent, begun).await? => {}
            // We were overtaken, so nobody else will look for what our POST did.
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

    /// Records an issue of ours, or closes it if another worker filed the failure while we were frozen in mid-POST.
    /// Returns the one that stands.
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
