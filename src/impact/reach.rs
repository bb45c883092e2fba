//! Out of reach: no changed file can affect what failed.

use serde::Serialize;

use super::change::{Change, ChangedFile, project};
use super::llvm::back_end;
use super::site::Site;
use crate::model::{Class, Kind};
use crate::profile::{Format, Reach, Role, Within};
use crate::text::{file_name, folder, stem};

/// How many folders or files sum up a change.
const SUMMARY: usize = 3;

pub struct OutOfReach {
    /// A few folders or files that sum up the change.
    pub changed: Vec<String>,
    /// Where the failure lives.
    pub place: String,
    pub why: Distance,
}

/// Why no changed file can affect the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    Prose,
    OtherTests,
    OtherTool,
    OtherTarget,
    OtherProject,
    /// The file is compiled into none of the programs that took part.
    OtherProgram,
    /// Several of these together.
    Mixed,
}

pub fn out_of_reach(change: &Change, site: &Site) -> Option<OutOfReach> {
    let unknown_suite = site.failure.kind == Kind::Test && site.suite.is_none();
    // Built-in rules know only lit's tests. A repository's own rules may cover any test whose file
    // is known.
    let has_own_rule =
        |file: &ChangedFile| file.rule.is_some_and(|rule| site.profile.is_added(rule));
    let is_ruled_by_settings = site.place.is_some() && change.files.iter().all(has_own_rule);
    if !change.is_complete() || unknown_suite && !is_ruled_by_settings {
        return None;
    }
    let distances: Vec<_> =
        change.files.iter().map(|file| distance(file, site)).collect::<Option<_>>()?;
    let why = if distances.iter().all(|why| *why == distances[0]) {
        distances[0]
    } else {
        Distance::Mixed
    };
    let spared = |place| {
        change.files.iter().filter_map(|file| file.rule).any(|rule| rule.spares.matches(place))
    };
    let place = match (&site.place, why) {
        (Some(place), Distance::OtherProject) if spared(place) => place.clone(),
        (Some(place), Distance::OtherProject) => format!("{}/", project(place)),
        (Some(place), Distance::OtherProgram) => place.clone(),
        (Some(place), _) => format!("{}/", folder(place)),
        (None, _) => site.failure.label(),
    };
    Some(OutOfReach { changed: summary(change, &distances), place, why })
}

/// Why a file cannot affect the failure, if it cannot.
pub fn distance(file: &ChangedFile, site: &Site) -> Option<Distance> {
    let why = by_rule(file, site)
        .filter(|_| !goes_into_a_command(file, site))
        .or_else(|| by_table(file, site))?;
    (!site.names(file)).then_some(why)
}

/// Whether the failure runs a program that the file may go into. That outweighs what a rule says of
/// its project.
fn goes_into_a_command(file: &ChangedFile, site: &Site) -> bool {
    // Two exceptions: every compiler contains all the code generators, and a rule's `spares` lists
    // tests that are unaffected although they run such a program.
    let is_spared = || {
        site.place.as_ref().zip(file.rule).is_some_and(|(place, rule)| spares(rule, site, place))
    };
    file.role() != Role::Target
        && file.may_go_into.includes_any(&site.usage().may_run)
        && !is_spared()
}

fn by_table(file: &ChangedFile, site: &Site) -> Option<Distance> {
    let takes_part = file.goes_into.as_ref()?.includes_any(site.depends_on()?);
    // One source file can include its neighbour.
    let is_beside = site.place.as_deref().is_some_and(|place| folder(place) == folder(file.path));
    let is_declared = file.role() == Role::Target
        && file.target.is_none_or(|it| back_end::is_asked_for(it, site));
    let is_overruled =
        |rule: &Reach| site.profile.is_added(rule) || !rule.toolchain && site.is_widened(rule);
    let is_out = !takes_part && !is_beside && !is_declared && !file.rule.is_some_and(is_overruled);
    is_out.then_some(Distance::OtherProgram)
}

fn by_rule(file: &ChangedFile, site: &Site) -> Option<Distance> {
    // A build file can break the build of all that its project reaches, by moving a dependency.
    let rule = if file.is_build_file
        && site.failure.kind != Kind::Test
        && !file.rule.is_some_and(Reach::is_inert)
    {
        site.profile.reach(file.path).find(|rule| rule.kind == Role::Project)?
    } else {
        file.rule?
    };
    // A list of what a project affects cannot know of a project that a fork has added.
    let foreign =
        site.place.as_deref().is_some_and(|place| !site.profile.weighs(rule, project(place)));
    if foreign && matches!(rule.kind, Role::Project | Role::Target) {
        return None;
    }
    let out = match &site.place {
        Some(place) if rule.kind == Role::Target => back_end::spares(rule, file, site, place),
        Some(place) => !affects(rule, file, site, place) && !site.is_widened(rule),
        None => is_out_without_a_place(rule, file, site) && !site.is_widened(rule),
    };
    let runs_the_tool = || {
        rule.kind == Role::Tool
            && file.path.split('/').any(|part| part.contains('-') && site.says(part))
    };
    (out && !runs_the_tool()).then_some(match rule.kind {
        Role::Prose => Distance::Prose,
        Role::Tests => Distance::OtherTests,
        Role::Tool => Distance::OtherTool,
        Role::Target => Distance::OtherTarget,
        Role::Project => Distance::OtherProject,
    })
}

fn is_out_without_a_place(rule: &Reach, file: &ChangedFile, site: &Site) -> bool {
    // Prose that a test reads still cannot break compiling or linking.
    let is_prose_outside_tests = rule.kind == Role::Prose
        && matches!(site.failure.kind, Kind::Compile | Kind::Link)
        && site.failure.class() != Some(Class::Lint);
    // A test that reaches only its surroundings is no part of another project's `check` target.
    let is_local_test =
        rule.kind == Role::Tests && matches!(rule.within, Within::File | Within::Folder);
    let checks_another_project =
        || site.checked_project().is_some_and(|checked| checked != project(file.path));
    rule.is_inert() || is_prose_outside_tests || is_local_test && checks_another_project()
}

fn spares(rule: &Reach, site: &Site, place: &str) -> bool {
    site.failure.kind == Kind::Test && rule.spares.matches(place)
}

fn affects(rule: &Reach, file: &ChangedFile, site: &Site, place: &str) -> bool {
    let beside = folder(place) == folder(&file.junit);
    let within = match rule.within {
        // A test may include its namesake (`pack.c` and `pack-debug.c`) or run a neighbour of
        // another kind.
        Within::File => {
            let namesakes = stem(place).starts_with(stem(file.path))
                || stem(file.path).starts_with(stem(place));
            beside
                && (namesakes
                    || place.rsplit('.').next() != file.name.rsplit('.').next()
                    || site.format() != Some(Format::File))
        }
        Within::Folder => {
            place.starts_with(folder(&file.junit)) || file.junit.starts_with(folder(place))
        }
        Within::Project => project(place) == project(file.path),
        Within::Repository => true,
    };
    within
        && !spares(rule, site, place)
        && rule.affects.as_ref().is_none_or(|affects| affects.matches(place))
}

fn summary(change: &Change, distances: &[Distance]) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for (file, why) in change.files.iter().zip(distances) {
        let part = match why {
            Distance::OtherProject => format!("{}/", project(file.path)),
            _ if change.files.len() <= SUMMARY || file_name(file.path) == file.path => {
                file.path.to_owned()
            }
            _ => format!("{}/", folder(file.path)),
        };
        if !parts.iter().any(|known| part.starts_with(known)) {
            parts.push(part);
        }
        if parts.len() > SUMMARY {
            return tops(change);
        }
    }
    parts
}

fn tops(change: &Change) -> Vec<String> {
    let top = |path: &str| path.split_inclusive('/').take(2).collect::<String>();
    let tops: std::collections::BTreeSet<_> =
        change.files.iter().map(|file| top(file.path)).collect();
    tops.into_iter().collect()
}
