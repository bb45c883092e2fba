//! What GitHub's list of issues leaves out: whether a writer has triage rights, and the comments.

use std::collections::BTreeMap;

use anyhow::Result;

use super::record::is_bot;
use crate::github::Optional;
use crate::github::model::{Comment, Role};
use crate::incident::comments::adds_something;
use crate::model::IssueComment;
use crate::parse::redact;
use crate::scope::Scope;
use crate::text::head;

/// How many of an issue's comments are kept, the earliest, and how much of each.
const COMMENTS: usize = 20;
const COMMENT_BYTES: usize = 8 * 1024;

impl Scope<'_> {
    pub(super) async fn vet_issues(&self) -> Result<()> {
        self.learn_writers_rights().await?;
        self.read_issue_comments().await
    }

    async fn read_issue_comments(&self) -> Result<()> {
        for issue in self.store().with_unread_comments(self.repo.id).await? {
            let is_of_person = |comment: &Comment| !is_bot(&comment.user.login);
            let listed = self.github().comments(issue.number, is_of_person).await.optional()?;
            self.check_name().await?;
            let comments = listed.into_iter().flatten().map(|comment| IssueComment {
                body: head(&redact(&comment.body), COMMENT_BYTES).to_owned(),
                author: comment.user.login,
                at: Some(comment.updated_at),
            });
            let kept = comments.filter(adds_something).take(COMMENTS).collect();
            self.store().save_comments(self.repo.id, &issue, kept).await?;
        }
        Ok(())
    }

    async fn learn_writers_rights(&self) -> Result<()> {
        let mut roles = BTreeMap::new();
        for (number, writer) in self.store().unvetted(self.repo.id).await? {
            let role = match roles.get(&writer) {
                Some(&role) => role,
                None => match self.github().role(&writer).await {
                    // A personal token may not ask. The question is left for the App.
                    Err(crate::github::Error::Refused { .. }) if self.login.is_none() => {
                        return Ok(());
                    }
                    other => other?,
                },
            };
            self.store().vet(self.repo.id, number, &writer, role >= Role::Triager).await?;
            roles.insert(writer, role);
        }
        Ok(())
    }
}
