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
use crate::store::{Intent, Priority};
use crate::text::{fingerprint, same_login};
use crate::verdict::{IssueState, Judged, Ruling, Verdict, keys};

fn open_tracker(judged: &Judged, ruling: &Ruling) -> Option<u64> {
    let is_open =
        |number: &u64| judged.facts.issues.iter().any(|it| it.number == *number && it.state == IssueState::Open);
    ruling.issues.iter().copied().find(is_open)
}

impl Writer<'_> {
    /// Files the first failure that no open issue tracks, and one that the pull request did not cause before others.
    pub(super) async fn file(&self, cases: &[Case; 2], order: &Order) -> Result<Answer> {
        let all = cases.iter().rev().flat_map(|case| &case.judged);
        let mut rulings: Vec<_> =
            all.flat_map(|judged| judged.judgement.failures.iter().map(move |it| (judged, it))).collect();
        rulings.sort_by_key(|(judged, ruling)| {
            (open_tracker(judged, ruling).is_some(), ruling.verdict == Verdict::Related)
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
        if let Some(issue) = self.filed(&intent, key(ruling)).await? {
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
        Ok(match self.open_once(&intent, &text.title, &body).await? {
            Some(issue) => Answer::Filed { issue, counts },
            None => Answer::CannotFile,
        })
    }

    /// The open issue that was filed for a failure. After an unclear POST, it is looked for by its marker.
    async fn filed(&self, intent: &Intent, key: i64) -> Result<Option<crate::verdict::Issue>> {
        let store = self.scope.store();
        let Some(last) = store.attempt(intent).await? else { return Ok(None) };
        let issue = match last.created {
            Some(number) => self.scope.github().issue(number).await.optional()?,
            None if self.scope.now() < last.at + SETTLED => return Err(Later::at(last.at + SETTLED)),
            None => {
                let ours =
                    self.scope.github().issues_by(self.scope.login.unwrap_or_default(), last.at - minutes(5)).await?;
                let is_it = |issue: &model::Issue| {
                    self.scope.is_us(&issue.user.login)
                        && issue.state == model::State::Open
                        && matches!(Marker::of(&issue.body), Some(Marker::Filed { key: filed, .. }) if filed == key)
                };
                ours.into_iter().filter(is_it).min_by_key(|issue| issue.number)
            }
        };
        let Some(issue) = issue else { return Ok(None) };
        store.confirm(intent, issue.number, 0).await?;
        self.scope.record_issue(&issue, Edit::default()).await?;
        Ok(store.issue(intent.repo, issue.number).await?.filter(|issue| issue.state == IssueState::Open))
    }

    /// `None` if the repository takes no issues from us.
    async fn open_once(&self, intent: &Intent, title: &str, body: &str) -> Result<Option<u64>> {
        let store = self.scope.store();
        let last = store.attempt(intent).await?;
        let is_new = |at| at > self.scope.now() - SETTLED;
        let github = self.turn(Priority::Command).await?;
        // Another replica may have begun since we looked.
        if last.is_some_and(|last| is_new(last.at)) || !store.begin_attempt(intent, last, 0).await? {
            return Err(Later::at(self.scope.now() + seconds(2)));
        }
        let opened = unless_refused(github.open_issue(title, body, &self.scope.settings.issue_labels).await.optional());
        if !matches!(opened, Ok(Some(Some(_))) | Err(github::Error::Unclear { .. })) {
            store.abandon(intent).await?;
        }
        let Some(opened) = opened?.flatten() else { return Ok(None) };
        let standing = store.confirm(intent, opened.number, 0).await?;
        if standing == opened.number {
            self.scope.record_issue(&opened, Edit::default()).await?;
        } else {
            // We were frozen in mid-POST, and another worker filed it meanwhile. Our lease is gone, so no turn is taken.
            github.close_issue(opened.number).await?;
        }
        Ok(Some(standing))
    }
}
