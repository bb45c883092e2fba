//! Whether a change touches a failure: it edits the test, the file that does not compile, a file in
//! the error, or the missing symbol.

mod edited_test;

pub use edited_test::holds as holds_the_test;
use serde::Serialize;

use super::change::{Change, ChangedFile};
use super::site::Site;
use super::symbols::{identifiers, is_particular};
use crate::model::Kind;
use crate::parse::line;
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
    // Of a file that holds many tests, only the patch can show that the failed one was edited.
    let spares_the_test = |path: &str| {
        let patch = change.pull.patches.get(path).map_or("", String::as_str);
        holds_the_test(path, site.failure) && !edited_test::edits(path, patch, site.failure)
    };
    let by = |test: fn(&ChangedFile, &Site) -> bool| {
        change.files.iter().find(|file| test(file, site) && !spares_the_test(file.path))
    };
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
    if site.failure.kind == Kind::Test && is_its_file(file, site)
        || holds_the_test(file.path, site.failure)
    {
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
        || is_quoted(file, site)
        || named.any(|named| {
            let named = without_dots(named);
            // A log may give a path from inside a project, or a bare name.
            let particular = named.contains('/')
                || !file.is_build_file && !site.profile.is_common_name(stem(&named));
            ends_with_path(&named, file.path) && file.path.contains('/')
                || particular && ends_with_path(file.path, &named)
        })
}

/// Whether the error gives the file's whole path. Where no error was found, all that the failure's
/// programs said stands for it.
fn is_quoted(file: &ChangedFile, site: &Site) -> bool {
    let said = site.failure.symptom.as_ref().map_or(&site.failure.output, |it| &it.line);
    let is_in_path = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let quotes = |text: &str| {
        text.match_indices(file.path).any(|(at, path)| {
            let (before, after) = (&text[..at], &text[at + path.len()..]);
            // A file at the top has namesakes in other folders.
            let is_namesake = before.ends_with('/') && !path.contains('/');
            let goes_on = after.trim_start_matches(['.', '/']).starts_with(is_in_path);
            !before.ends_with(is_in_path) && !is_namesake && !goes_on
        })
    };
    let may_be_named = file.path.contains(['.', '/']) && said.contains(file.path);
    may_be_named && said.lines().any(|it| quotes(it) && !line::is_command(it))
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
