//! Every write to GitHub: within the budget, under a lease that still holds, and never twice.

use anyhow::{Context, Result, ensure};
use http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use super::Options;
use super::gather::Thread;
use crate::clock::seconds;
use crate::github::model::Comment;
use crate::github::{self, Optional, Repo};
use crate::queue::{self, Later, Queue};
use crate::reply::{Marker, seal};
use crate::scope::{Duty, Scope};
use crate::store::{Attempt, Intent, Lease, Part, Priority};
use crate::text::fingerprint;

/// GitHub ends a request after ten seconds. After this long, a POST has either happened or never
/// will.
pub const SETTLED: SignedDuration = seconds(12);

pub struct Writer<'a> {
    pub options: &'a Options,
    pub queue: &'a Queue,
    /// Lock, so that this process files one issue at a time.
    pub filing: &'a Mutex<()>,
    pub scope: &'a Scope<'a>,
    pub lease: &'a Lease,
}

/// The comments of a pull request or an issue, as they were read.
pub struct Conversation<'t> {
    pub number: u64,
    pub is_locked: bool,
    pub read_at: Timestamp,
    pub ours: &'t mut Vec<(Marker, Comment)>,
}

impl Conversation<'_> {
    pub fn own(&self, marker: &Marker) -> Option<&Comment> {
        self.ours.iter().find(|(known, _)| known == marker).map(|(_, comment)| comment)
    }
}

/// When a comment that is not on the thread is posted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Post {
    Never,
    Once,
    /// Also after someone deleted it, if it now says something else.
    IfNews,
    Always,
}

/// Reads a refusal that stands, such as a locked thread or a missing permission, as `None`.
pub fn unless_refused<T>(result: Result<T, github::Error>) -> Result<Option<T>, github::Error> {
    match result {
        Err(
            error @ github::Error::Refused {
                status: StatusCode::FORBIDDEN | StatusCode::UNPROCESSABLE_ENTITY,
                ..
            },
        ) => {
            tracing::warn!(%error, "a write was refused");
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The same for a comment, which is still due when the permission is granted. So the lack of one
/// fails the job, which is tried again.
fn unless_refused_for_good<T>(
    result: Result<T, github::Error>,
) -> Result<Option<T>, github::Error> {
    match result {
        Err(error) if error.is_forbidden() => Err(error),
        other => unless_refused(other),
    }
}

impl<'a> Writer<'a> {
    /// Whether we run in a workflow, with no database and under a login that others share.
    pub fn is_action(&self) -> bool {
        self.scope.sources.duty == Duty::Action
    }

    /// Waits for the turn of one write. Fails with [`Later`] if the budget has none for it.
    pub async fn turn(&self, priority: Priority) -> Result<Repo<'a>> {
        let (store, options) = (self.scope.store(), self.options);
        let installation = self.scope.repo.installation.unwrap_or_default();
        let time = queue::book_write(store, installation, priority, options.write_interval).await?;
        self.scope.sources.clock.wait_until(time).await;
        ensure!(self.queue.renew(self.lease).await?, "another worker has taken the job over");
        Ok(self.scope.github())
    }

    /// Makes the comment with this marker say `text`. Returns its id if it stands on the thread.
    pub async fn comment(
        &self,
        thread: &mut Thread,
        marker: Marker,
        text: &str,
        post: Post,
        priority: Priority,
    ) -> Result<Option<u64>> {
        let (number, is_locked, read_at) =
            (thread.known.number, thread.pull.issue.locked, thread.read_at);
        let mut conversation = Conversation { number, is_locked, read_at, ours: &mut thread.ours };
        self.comment_in(&mut conversation, marker, text, post, priority).await
    }

    /// The same on an issue.
    pub async fn comment_in(
        &self,
        thread: &mut Conversation<'_>,
        marker: Marker,
        text: &str,
        post: Post,
        priority: Priority,
    ) -> Result<Option<u64>> {
        let (store, number) = (self.scope.store(), thread.number);
        let mut body = format!("{marker}\n{text}");
        if self.is_action() {
            body = seal::sealed(self.scope.repo.id, number, &body);
        }
        let intent =
            Intent { repo: self.scope.repo.id, pull: Some(number), what: marker.to_string() };
        let (last, digest) = (store.attempt(&intent).await?, fingerprint(&[&body]));
        if let Some(standing) = thread.own(&marker) {
            if post != Post::Once && standing.body.trim() != body.trim() {
                let github = self.turn(priority).await?;
                let edit = github.edit_comment(standing.id, &body);
                unless_refused_for_good(self.scope.noting(Part::Replies, edit).await)?;
            }
            if last.is_none_or(|last| last.created.is_none() || last.digest != digest) {
                store.confirm(&intent, standing.id, digest).await?;
            }
            return Ok(Some(standing.id));
        }
        let is_wanted = match last {
            // It may yet appear, and would then need an edit.
            Some(Attempt { created: None, at, .. }) if thread.read_at < at + SETTLED => {
                return Err(Later::at(at + SETTLED));
            }
            Some(Attempt { created: Some(_), digest: deleted, .. }) => {
                post == Post::Always || post == Post::IfNews && deleted != digest
            }
            _ => post != Post::Never,
        };
        if !is_wanted || thread.is_locked {
            return Ok(None);
        }
        if let Some(last) = last
            && self.stands_after_all(number, &marker, last).await?
        {
            return Err(Later::at(self.scope.now() + SETTLED));
        }
        let Some(posted) = self.post(number, &intent, last, &body, priority).await? else {
            return Ok(None);
        };
        let id = posted.id;
        thread.ours.push((marker, posted));
        Ok(Some(id))
    }

    /// GitHub's lists lag behind its writes, so a comment that one list lacks may still be there.
    async fn stands_after_all(&self, number: u64, marker: &Marker, last: Attempt) -> Result<bool> {
        let github = self.scope.github();
        let has_marker = |comment: &Comment| Marker::of(&comment.body).as_ref() == Some(marker);
        Ok(match last.created {
            Some(id) => github.comment(id).await.optional()?.as_ref().is_some_and(has_marker),
            None => {
                let is_ours = |it: &Comment| self.scope.is_us(&it.user.login) && has_marker(it);
                !github.comments(number, is_ours).await?.is_empty()
            }
        })
    }

    /// One attempt, with its record before and after. `None` if GitHub refuses.
    async fn post(
        &self,
        number: u64,
        intent: &Intent,
        last: Option<Attempt>,
        body: &str,
        priority: Priority,
    ) -> Result<Option<Comment>> {
        let (store, digest) = (self.scope.store(), fingerprint(&[body]));
        let github = self.turn(priority).await?;
        let begun = store
            .begin_attempt(intent, last, digest)
            .await?
            .context("another worker is posting the same")?;
        let post = github.post_comment(number, body);
        let posted = unless_refused_for_good(self.scope.noting(Part::Replies, post).await);
        match &posted {
            Ok(Some(comment)) => {
                tracing::info!(
                    repository = github.name,
                    pull = number,
                    comment = comment.id,
                    "posted a comment"
                );
                store.confirm(intent, comment.id, digest).await?;
            }
            Err(github::Error::Unclear { .. }) => drop(store.leave_open(intent, begun).await?),
            _ => store.abandon(intent, begun).await?,
        }
        Ok(posted?)
    }

    /// Acknowledges a command that needs no answer.
    pub async fn react(&self, comment: u64) -> Result<()> {
        unless_refused(self.turn(Priority::Command).await?.react(comment).await.optional())?;
        Ok(())
    }

    /// Deletes all but the first comment with each marker. A worker that was frozen in mid-POST can
    /// leave a second.
    pub async fn remove_doubles(&self, thread: &mut Thread) -> Result<()> {
        for (marker, comment) in std::mem::take(&mut thread.ours) {
            if thread.own(&marker).is_some() {
                let github = self.turn(Priority::Correction).await?;
                unless_refused(github.delete_comment(comment.id).await)?;
            } else {
                thread.ours.push((marker, comment));
            }
        }
        Ok(())
    }
}
