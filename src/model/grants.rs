//! What an installation of the App is allowed to do.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The fields are named as GitHub names them. Whatever it leaves out is unknown, not missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grants {
    account: Option<Account>,
    /// The page on which the owner approves new permissions.
    pub html_url: Option<String>,
    permissions: Option<BTreeMap<String, Level>>,
    events: Option<BTreeSet<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Account {
    /// An enterprise has none.
    login: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Read,
    Write,
    /// Such as `admin`.
    #[serde(other)]
    Higher,
}

impl Grants {
    /// The user or organisation that installed the App.
    pub fn owner(&self) -> Option<&str> {
        self.account.as_ref()?.login.as_deref()
    }

    pub fn lacks(&self, permission: &str, needed: Level) -> bool {
        self.permissions.as_ref().is_some_and(|granted| granted.get(permission) < Some(&needed))
    }

    pub fn lacks_event(&self, event: &str) -> bool {
        self.events.as_ref().is_some_and(|events| !events.contains(event))
    }
}
