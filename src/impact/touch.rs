//! Whether a change touches a failure: it edits the test, the file that does not compile, a file in
//! the error, or the missing symbol.

use serde::Serialize;

use super::change::{Change, ChangedFile};
use super::site::Site;
use super::symbols::{identifiers, is_particular};
use crate::model::Kind;
use crate::profile::Format;
use crate::text::{file_name, folder, stem};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Touch {
    Test,
    /// The file that does not compile.
    Source,
    /// A file in the error, the assertion or the top frames.
    NamedFile,
    Symbol(String),
}

/// The changed file that touches the failure, and how.
pub fn touches(change: &Change, site: &Site) -> Option<(String, Touch)> {
    let found = |file: &str, what| (file.to_owned(), what);
    let by =
        |test: fn(&ChangedFile, &Site) -> bool| change.files.iter().find(|file| test(file, site));
    let symbol = || {
        let names =
            site.failure.symbols.iter().filter_map(|symbol| {
                identifiers(symbol).into_iter().find(|name| is_particular(name))
            });
        names.into_iter().find_map(|name| {
            Some(found(change.file_editing(name)?, Touch::Symbol(name.to_owned())))
        })
    };
    (by(is_the_test).map(|file| found(file.path, Touch::Test)))
        .or_else(|| by(is_the_source).map(|file| found(file.path, Touch::Source)))
        .or_else(|| by(is_in_the_error).map(|file| found(file.path, Touch::NamedFile)))
        .or_else(symbol)
}

fn is_the_test(file: &ChangedFile, site: &Site) -> bool {
    if site.failure.kind == Kind::Test && is_its_file(file, site) {
        return true;
    }
    let Some((_, path)) = site.failure.test_path() else { return false };
    let Some((suite, place)) = site.suite.zip(site.place.as_deref()) else {
        return ends_with_path(&file.junit, path);
    };
    match suite.format {
        Format::File => file.junit == place,
        Format::Folder => {
            file.junit == place
                || folder(&file.junit) == folder(place) && !file.name.ends_with(".py")
        }
        Format::Unit => file.path.starts_with(folder(place)) && holds_the_case(file, site),
    }
}

/// Whether the file is named after the googletest case's fixture, as `PathTest.cpp` or `Path.cpp`
/// is after `PathTest`.
pub fn holds_the_case(file: &ChangedFile, site: &Site) -> bool {
    let bare = |name: &'_ str| name.trim_end_matches('s').trim_end_matches("Test").to_owned();
    let fixtures = site.failure.case.iter().flat_map(|case| case.rsplit('/').skip(1));
    fixtures.map(bare).any(|fixture| !fixture.is_empty() && fixture == bare(stem(file.name)))
}

fn is_the_source(file: &ChangedFile, site: &Site) -> bool {
    let by_target = site.place.as_deref() == Some(file.path);
    let by_name =
        || file_name(&site.failure.label()) == file.name && site.output().contains(file.path);
    site.failure.kind == Kind::Compile && (by_target || site.says(file.name) && by_name())
}

fn is_in_the_error(file: &ChangedFile, site: &Site) -> bool {
    let mut named = site.failure.files.iter().filter(|named| named.ends_with(file.name));
    is_its_file(file, site)
        || named.any(|named| {
            let named = without_dots(named);
            // A log may give a path from inside a project, or a bare name.
            let particular = named.contains('/')
                || !file.is_build_file && !site.profile.is_common_name(stem(&named));
            ends_with_path(&named, file.path) && file.path.contains('/')
                || particular && ends_with_path(file.path, &named)
        })
}

/// Whether the log gives this file as the test's or the error's.
fn is_its_file(file: &ChangedFile, site: &Site) -> bool {
    site.failure.file.as_deref() == Some(file.path)
}

fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

fn without_dots(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            ".." => drop(parts.pop()),
            "." => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
