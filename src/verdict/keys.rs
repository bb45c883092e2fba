//! The keys under which sightings and issues are stored and looked up.
//!
//! Whatever can match a failure shares a key with it. Keys do not depend on the profile, which a repository may change.

use super::issue_text::IssueReading;
use super::likeness::{family, is_distinctive};
use super::reverts::{change_title, is_reland, references};
use super::{Issue, Pull, mention, pin};
use crate::report::{Failure, Identity, Kind, Source, symptom};
use crate::text::fingerprint;

/// Raise it when any key changes, here or through the parser: the store then rebuilds its index.
pub const VERSION: i64 = 2;
/// How many of the pull requests that a reland names are looked up.
const EARLIER_LANDINGS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub i64);

fn key(kind: &str, text: &str) -> Key {
    Key(fingerprint(&[kind, text]))
}

pub fn sighting_stored(_: &Source, failure: &Failure, pull: &Pull) -> Vec<Key> {
    with_landings(of_failure(failure), pull, pull.number.into_iter())
}

pub fn sighting_wanted(_: &Source, failure: &Failure, pull: &Pull) -> Vec<Key> {
    let named =
        if is_reland(&pull.title) { [references(&pull.title), references(&pull.body)].concat() } else { Vec::new() };
    with_landings(of_failure(failure), pull, named.into_iter().take(EARLIER_LANDINGS))
}

/// The keys that two failures which match have one of in common.
pub(super) fn of_failure(failure: &Failure) -> Vec<Key> {
    let name = match &failure.identity {
        Identity::Test { path, .. } | Identity::Shard { path, .. } | Identity::Target(path) => Some(key("path", path)),
        Identity::Step => None,
    };
    name.into_iter().chain(of_symptom(failure)).collect()
}

fn of_symptom(failure: &Failure) -> impl Iterator<Item = Key> {
    let distinctive = failure.symptom.as_ref().filter(|_| is_distinctive(failure));
    distinctive
        .map(|symptom| key("symptom", &symptom.text))
        .into_iter()
        .chain(family(failure).map(|family| key("family", &family)))
}

/// An earlier landing must be found even when many later sightings crowd it out.
fn with_landings(mut keys: Vec<Key>, pull: &Pull, numbers: impl Iterator<Item = u64>) -> Vec<Key> {
    if let Some(first) = keys.first().map(|first| first.0.to_string()) {
        let names = change_title(&pull.title).into_iter().chain(numbers.map(|number| format!("#{number}")));
        keys.extend(names.map(|name| Key(fingerprint(&["landing", &first, &name]))));
    }
    sorted(keys)
}

pub fn issue_stored(issue: &Issue) -> Vec<Key> {
    let original = issue.original.iter().map(|text| IssueReading::new(&text.title, &text.body, &issue.labels));
    let readings = [IssueReading::new(&issue.title, &issue.body, &issue.labels)].into_iter().chain(original);
    sorted(readings.flat_map(|reading| of_issue(&reading)).collect())
}

pub(super) fn of_issue(reading: &IssueReading) -> Vec<Key> {
    let names = reading.mentions.iter().map(|mention| key("name", &mention.key));
    let builders = reading.builders.iter().chain(&reading.builds).map(|builder| key("builder", builder));
    let symptoms =
        reading.symptoms.iter().filter(|symptom| symptom.distinctive).map(|symptom| key("symptom", &symptom.text));
    let families = reading.families().map(|family| key("family", &family));
    let pins = reading.pins.iter().map(|pin| key("pin", pin.key()));
    sorted(names.chain(builders).chain(symptoms).chain(families).chain(pins).collect())
}

pub fn issue_wanted(source: &Source, failure: &Failure) -> Vec<Key> {
    let name = mention::key_of(failure).map(|name| key("name", &name));
    let builders = if failure.kind == Kind::Test { Vec::new() } else { mention::builder_names(source) };
    let pins = pin::keys_of(failure).map(|name| key("pin", &name));
    let builders = builders.into_iter().chain(mention::build_link(source)).map(|builder| key("builder", &builder));
    sorted(name.into_iter().chain(builders).chain(of_symptom(failure)).chain(pins).collect())
}

/// The string that names a failure in a correction and in a filed issue: the same for every run that fails this way.
pub fn subject(failure: &Failure) -> String {
    match &failure.symptom {
        Some(symptom) => format!("{}: {}", failure.label(), symptom.text),
        // Every kind of trouble fails the same step, so only its last words tell one from another.
        None if failure.kind == Kind::Step => {
            let last: Vec<_> = failure.output.lines().rev().take(5).collect();
            format!("{}: {:x}", failure.label(), fingerprint(&[&symptom::mask(&last.join("\n"))]))
        }
        None => failure.label(),
    }
}

fn sorted(mut keys: Vec<Key>) -> Vec<Key> {
    keys.sort_unstable();
    keys.dedup();
    keys
}
