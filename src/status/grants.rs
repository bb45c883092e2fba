//! Compares what an installation is granted with what `app-manifest.yml` asks for.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::problem::Problem;
use crate::model::{Grants, Level};

#[derive(Deserialize)]
struct Wanted {
    default_permissions: BTreeMap<String, Level>,
    default_events: Vec<String>,
}

static WANTED: LazyLock<Wanted> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../app-manifest.yml")).expect("a valid manifest")
});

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
