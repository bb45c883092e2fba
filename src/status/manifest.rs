//! `app-manifest.yml`: what set-up asks GitHub for, and what an installation lacks of it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use crate::model::{Grants, Level};

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    name: String,
    description: String,
    public: bool,
    default_permissions: BTreeMap<String, Level>,
    default_events: Vec<String>,
    #[serde(default)]
    url: String,
    #[serde(default)]
    redirect_url: String,
    #[serde(default)]
    hook_attributes: Hook,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Hook {
    url: String,
    active: bool,
}

static WANTED: LazyLock<Manifest> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../app-manifest.yml")).expect("a valid manifest")
});

impl Manifest {
    /// `here` is this server as the browser reaches it, and `address` as GitHub does.
    pub fn new(here: &str, address: Option<&str>, allows_rerun: bool) -> Self {
        let mut manifest = WANTED.clone();
        // A manifest needs a webhook address even when webhooks are off.
        let hook = format!("{}/webhook", address.unwrap_or("https://alibi.example"));
        manifest.hook_attributes = Hook { url: hook, active: address.is_some() };
        manifest.url = address.unwrap_or(here).to_owned();
        manifest.redirect_url = format!("{here}/setup/done");
        if allows_rerun {
            manifest.default_permissions.insert("actions".into(), Level::Write);
        }
        manifest
    }
}

pub fn missing(grants: &Grants, is_polling: bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (name, &level) in &WANTED.default_permissions {
        if grants.lacks(name, level) {
            problems.push(Problem::MissingPermission { name, level });
        }
    }
    let events = WANTED.default_events.iter().map(String::as_str);
    let events: Vec<_> = events.filter(|event| grants.lacks_event(event)).collect();
    if !events.is_empty() {
        problems.push(Problem::MissingEvents { events, is_polling });
    }
    problems
}
