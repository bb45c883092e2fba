//! An issue that may track a failure.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::or_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Issue {
    pub number: u64,
    #[serde(deserialize_with = "or_default")]
    pub title: String,
    #[serde(deserialize_with = "or_default")]
    pub body: String,
    /// For an issue that Alibi filed, whoever asked for it.
    #[serde(deserialize_with = "or_default")]
    pub author: String,
    #[serde(deserialize_with = "or_default")]
    pub labels: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub state: IssueState,
    pub created_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    /// Its last activity of any kind.
    pub updated_at: Option<Timestamp>,
    /// When its title or body last changed.
    pub edited_at: Option<Timestamp>,
    /// What it said before it was edited, where that is known.
    pub original: Option<IssueText>,
    /// Whoever wrote its present text has triage rights.
    pub trusted: bool,
    /// Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub comments: Vec<IssueComment>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IssueComment {
    pub author: String,
    pub body: String,
    /// When it was written or last edited.
    pub at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IssueText {
    pub title: String,
    pub body: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IssueState {
    #[default]
    #[serde(alias = "OPEN")]
    Open,
    #[serde(alias = "CLOSED")]
    Closed,
}

impl Issue {
    pub fn is_open(&self) -> bool {
        self.state == IssueState::Open
    }

    /// Since when it has said what it says. An edit counts where the text before it is not known.
    pub fn known_since(&self) -> Option<Timestamp> {
        self.edited_at.filter(|_| self.original.is_none()).or(self.created_at)
    }

    /// The issue as it was at that time, as far as that can be told. `None` if it was opened later.
    pub fn rewound_to(mut self, then: Timestamp) -> Option<Self> {
        let is_later = |moment: &mut Timestamp| *moment > then;
        if self.created_at.is_some_and(|opened| opened > then) {
            return None;
        }
        if self.closed_at.take_if(is_later).is_some() {
            self.state = IssueState::Open;
        }
        if self.edited_at.take_if(is_later).is_some() {
            let original = self.original.take().unwrap_or_default();
            (self.title, self.body, self.trusted) = (original.title, original.body, false);
        }
        if self.updated_at.take_if(is_later).is_some() {
            self.updated_at = self.created_at.max(self.edited_at).max(self.closed_at);
        }
        self.comments.retain(|comment| comment.at <= Some(then));
        Some(self)
    }
}
