//! The components, targets and generators around a failure, which a change may share with it.

use crate::model::{Class, Failure, Kind};
use crate::profile::{Component, Generator, Profile, Target};
use crate::text::{file_name, folder, stem};

pub struct Surroundings<'a> {
    /// The failure's place, or the tests that a step such as `check-offload` runs.
    pub place: String,
    /// The distinctive names of its folders and file, each with the form in which names are
    /// compared.
    pub names: Vec<(String, String)>,
    pub components: Vec<&'a Component>,
    /// The targets that its folders, its suite or the files in its error are named after.
    pub targets: Vec<&'a str>,
    /// The generated files in its error, by name.
    pub generated: Vec<(&'a str, &'a Generator)>,
}

impl<'a> Surroundings<'a> {
    /// `machine` holds the targets that the builder runs on or compiles for.
    pub fn of(
        profile: &'a Profile,
        failure: &'a Failure,
        place: String,
        machine: &[&'a Target],
    ) -> Self {
        let parts = folder(&place)
            .split('/')
            .skip(1)
            .chain([stem(&place)])
            .filter(|part| !profile.is_common_name(part));
        let names = parts
            .map(|part| (part.to_owned(), comparable(part)))
            .filter(|(_, name)| name.len() >= 3)
            .collect();
        let components =
            profile.components().filter(|component| component.tests.matches(&place)).collect();
        let in_errors = failure.files.iter().filter(|_| failure.kind != Kind::Test);
        let generated = in_errors
            .filter_map(|file| {
                Some((file_name(file), profile.generators().find(|it| it.writes.matches(file))?))
            })
            .collect();
        Self {
            names,
            components,
            targets: targets(profile, failure, &place, machine),
            generated,
            place,
        }
    }
}

fn targets<'a>(
    profile: &'a Profile,
    failure: &Failure,
    place: &str,
    machine: &[&'a Target],
) -> Vec<&'a str> {
    let by_folder = [place].into_iter().chain(failure.files.iter().map(String::as_str));
    // Use only the last folders of a path in the log: the first ones may name the builder.
    let last_folders = by_folder.flat_map(|path| folder(path).rsplit('/').take(3));
    let mut targets: Vec<_> = last_folders.filter_map(|folder| profile.target_of(folder)).collect();
    // A compiler that crashes on real code, or code that crashes, was compiled for the machine's
    // own target.
    let miscompiled = failure.kind != Kind::Test
        && matches!(failure.class(), Some(Class::Crash | Class::Sanitizer));
    targets.extend(machine.iter().filter(|target| target.device || miscompiled));
    targets.into_iter().map(|target| target.name.as_str()).collect()
}

/// A name without case, punctuation, plural and the word "test".
pub fn comparable(name: &str) -> String {
    let name: String =
        name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    name.trim_start_matches("test").trim_end_matches('s').trim_end_matches("test").to_owned()
}
