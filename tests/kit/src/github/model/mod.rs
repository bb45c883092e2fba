//! What the stand-in GitHub knows. The API and people change it through the same [`Act`]s.

mod act;
mod repository;
mod runs;
pub mod shape;

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::act::Act;
pub use self::repository::*;
pub use self::runs::*;
use super::Webhooks;
use super::api::Budgets;

#[derive(Default)]
pub struct State {
    /// The API's URL.
    pub api: String,
    /// The other origin, to which job logs redirect.
    pub storage: String,
    pub repositories: BTreeMap<u64, Repository>,
    pub installations: BTreeMap<u64, Installation>,
    pub tokens: HashMap<String, Token>,
    pub manifest_codes: HashSet<String>,
    pub budgets: Budgets,
    pub webhooks: Webhooks,
    /// Requests for which the stand-in has no answer.
    pub unknown_routes: Vec<String>,
    pub ids: Ids,
}

/// Each kind counts by itself, so that a snapshot's ids do not shift with unrelated acts. Some
/// exceed 32 bits.
#[derive(Default)]
pub struct Ids(HashMap<u64, u64>);

impl Ids {
    pub const INSTALLATION: u64 = 7000;
    pub const REPOSITORY: u64 = 75_000_000;
    pub const COMMENT: u64 = 5_000_000_000;
    pub const RUN: u64 = 20_000_000_000;
    pub const JOB: u64 = 60_000_000_000;
    pub const OTHER: u64 = 0;

    pub fn next(&mut self, kind: u64) -> u64 {
        let last = self.0.entry(kind).or_insert(kind);
        *last += 1;
        *last
    }
}

pub struct Installation {
    pub id: u64,
    pub account: String,
    pub may_rerun: bool,
    pub suspended_at: Option<Timestamp>,
}

#[derive(Clone)]
pub enum Token {
    Installation(u64),
    Personal(String),
}

impl State {
    pub fn act(&mut self, repository: u64, by: &str, at: Timestamp) -> Act<'_> {
        let repo = self.repositories.get_mut(&repository).expect("a known repository");
        let listener = repo.installation.filter(|id| self.installations[id].suspended_at.is_none());
        Act { repo, ids: &mut self.ids, webhooks: &self.webhooks, listener, by: by.to_owned(), at }
    }

    pub fn repositories_of(&self, installation: u64) -> impl Iterator<Item = &Repository> {
        self.repositories.values().filter(move |repo| repo.installation == Some(installation))
    }

    /// Sends an event about an installation, with `details` as further keys.
    pub fn announce(&self, installation: u64, event: &str, details: Value) {
        let installation = &self.installations[&installation];
        let common = json!({ "installation": shape::installation(installation), "sender": shape::user("owner") });
        self.webhooks.send(event, || shape::merged(common, details));
    }
}
