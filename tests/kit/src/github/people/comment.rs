//! A comment, and the verdict that it opens with.

use std::fmt;

use super::{MAINTAINER, Repo};
use crate::github::model::CommentData;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Unrelated,
    Related,
    Unclear,
}

impl Verdict {
    pub(super) const ALL: [Self; 3] = [Self::Unrelated, Self::Related, Self::Unclear];

    /// Its label under the default settings.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Unrelated => Some("ci-probably-unrelated"),
            Self::Related => Some("ci-probably-related"),
            Self::Unclear => None,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Unrelated => "Probably unrelated",
            Self::Related => "Probably related",
            Self::Unclear => "Unclear",
        }
    }

    /// A reply opens with a hidden marker, then its verdict.
    pub(super) fn of(body: &str) -> Option<Self> {
        let (_, shown) = body.strip_prefix("<!--")?.split_once("-->")?;
        let shown = shown.trim_start_matches(['\n', ' ', '*', '#']);
        if shown.starts_with("<!--") {
            return Self::of(shown);
        }
        Self::ALL.into_iter().find(|verdict| shown.starts_with(verdict.heading()))
    }
}

#[derive(Clone)]
pub struct Comment {
    pub(super) repo: Repo,
    pub id: u64,
}

impl Comment {
    pub fn edit(&self, by: &str, body: &str) {
        self.repo.act(by, |act| act.edit_comment(self.id, body));
    }

    pub fn delete(&self) {
        self.repo.act(MAINTAINER, |act| act.delete_comment(self.id));
    }

    pub fn author(&self) -> String {
        self.look(|comment| comment.author.clone())
    }

    pub fn body(&self) -> String {
        self.look(|comment| comment.body.clone())
    }

    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::of(&self.body())
    }

    /// How often its text has changed.
    pub fn edits(&self) -> usize {
        self.look(|comment| comment.edits)
    }

    /// Such as `+1` and `eyes`.
    pub fn reactions(&self) -> Vec<String> {
        self.look(|comment| comment.reactions.iter().map(|(_, content)| content.clone()).collect())
    }

    /// Checks that it contains `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.body().contains(text), "expected {text:?} in {self:?}");
        self
    }

    /// Checks that it does not contain `text`.
    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.body().contains(text), "did not expect {text:?} in {self:?}");
        self
    }

    fn look<T>(&self, look: impl FnOnce(&CommentData) -> T) -> T {
        self.repo.change(|repo| look(repo.comment_mut(self.id)))
    }
}

impl fmt::Debug for Comment {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "comment {} by {}:\n{}", self.id, self.author(), self.body())
    }
}
