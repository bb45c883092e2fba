//! A pull request, as it was when it was tested.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::{or_default, same_login};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pull {
    pub number: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub title: String,
    #[serde(deserialize_with = "or_default")]
    pub body: String,
    /// Empty when unknown.
    #[serde(deserialize_with = "or_default")]
    pub author: String,
    pub created_at: Option<Timestamp>,
    pub merged_at: Option<Timestamp>,
    /// The commit that it became on main.
    pub merge_commit: Option<String>,
    /// When its revert landed.
    pub reverted_at: Option<Timestamp>,
    /// The commit of main that it was tested on.
    pub base: Option<String>,
    /// The time of the tested base. Default: the report's.
    pub base_at: Option<Timestamp>,
    /// The files of the tested commit. A renamed file is here under both names.
    #[serde(deserialize_with = "or_default")]
    pub files: Vec<String>,
    /// How many names `files` holds when it is complete.
    pub changed_files: Option<usize>,
    #[serde(deserialize_with = "or_default")]
    pub patches: BTreeMap<String, String>,
    /// It targets another pull request's branch, and `files` lacks what lies beneath it.
    pub stacked: bool,
    /// The open pull requests beneath it, as far as they are known. Unless `stacked`, `files`
    /// includes theirs.
    pub parents: Vec<u64>,
    /// It was pushed to after the report, so what was merged is not what failed.
    pub pushed_since: bool,
}

impl Pull {
    /// Without a merge or a revert that came later.
    pub fn rewound_to(mut self, then: Timestamp) -> Self {
        self.merged_at.take_if(|merged| *merged > then);
        self.reverted_at.take_if(|reverted| *reverted > then);
        self.merge_commit.take_if(|_| self.merged_at.is_none());
        self
    }

    pub fn is_by(&self, author: &str) -> bool {
        !author.is_empty() && same_login(&self.author, author)
    }
}
