//! The keys under which occurrences, issues and commits are stored and looked up.
//!
//! Whatever can match a failure shares a key with it. Keys do not depend on the profile, which a
//! repository may change.

use std::collections::BTreeSet;

use super::likeness::{family, is_distinctive, machine_error, steady_text, test_error, trouble_of};
use super::pin;
use crate::model::{Failure, Identity, Kind, Source};
use crate::prose::{mention, test_name, titles};
use crate::text::fingerprint;

/// Raise it when any key changes, here or through the parser: the index is then rebuilt.
pub const VERSION: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub i64);

pub(super) fn key(kind: &str, text: &str) -> Key {
    Key(fingerprint(&[kind, text]))
}

/// Equal for the occurrences that incidents are made of together: those with one error from the
/// machine, with one distinctive symptom, or else with one name and symptom.
pub fn cause(failure: &Failure) -> Key {
    let steady = test_error(failure).map(steady_text);
    let symptom = steady.as_ref().or(failure.symptom.as_ref().map(|symptom| &symptom.text));
    let symptom = symptom.map_or("", String::as_str);
    match machine_error(failure) {
        Some(error) => key("machine", &error),
        None if is_distinctive(failure) => key("symptom", symptom),
        None => Key(fingerprint(&["failure", name(failure), symptom])),
    }
}

/// All that a failure is stored under.
pub fn of_failure(failure: &Failure) -> BTreeSet<Key> {
    of_matches(failure).into_iter().chain([cause(failure)]).collect()
}

/// The keys that two failures which match have one of in common.
pub fn of_matches(failure: &Failure) -> BTreeSet<Key> {
    // Every kind of trouble fails the same step, so a step's name finds nothing.
    let name = (failure.identity != Identity::Step).then(|| key("path", name(failure)));
    let goes_by_its_error = name.is_none() || machine_error(failure).is_some();
    name.into_iter()
        .chain(goes_by_its_error.then(|| cause(failure)))
        .chain(of_symptom(failure))
        .collect()
}

fn name(failure: &Failure) -> &str {
    match &failure.identity {
        Identity::Test { path, .. } | Identity::Shard { path, .. } | Identity::Target(path) => path,
        Identity::Step => &failure.name,
    }
}

fn of_symptom(failure: &Failure) -> impl Iterator<Item = Key> {
    let distinctive = failure.symptom.as_ref().filter(|symptom| symptom.distinctive);
    let by_text = distinctive.map(|symptom| key("symptom", &symptom.text));
    by_text.into_iter().chain(family(failure).map(|family| key("family", &family)))
}

/// The keys of the issues that can match a failure.
pub fn of_trackers(source: &Source, failure: &Failure) -> BTreeSet<Key> {
    let name = match failure.is_test_of_another_tool() {
        true => Some(key("test", test_name::own_name(&failure.name))),
        false => mention::key_of(failure).map(|name| key("name", &name)),
    };
    let builders =
        if failure.kind == Kind::Test { Vec::new() } else { mention::builder_names(source) };
    let builders = builders
        .into_iter()
        .chain(mention::build_link(source))
        .map(|builder| key("builder", &builder));
    let pins = pin::keys_of(failure).map(|name| key("pin", &name));
    let trouble = trouble_of(failure).map(|words| key("trouble", &words));
    name.into_iter().chain(builders).chain(of_symptom(failure)).chain(trouble).chain(pins).collect()
}

/// Equal for all landings of one change.
pub fn of_title(title: &str) -> Option<Key> {
    titles::change_title(title).map(|title| key("title", &title))
}
