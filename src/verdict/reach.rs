//! Out of reach: no changed file can affect what failed.

use super::change::{Change, ChangedFile, project};
use super::site::Site;
use super::{Distance, Evidence};
use crate::profile::{Format, Reach, Role, Target, Within};
use crate::report::Kind;
use crate::text::{file_name, folder, stem};

/// How many folders or files sum up a change.
const SUMMARY: usize = 3;

pub fn out_of_reach(change: &Change, site: &Site) -> Option<Evidence> {
    let unknown_suite = site.failure.kind == Kind::Test && site.suite.is_none();
    if !change.is_complete() || unknown_suite {
        return None;
    }
    let distances: Vec<_> = change.files.iter().map(|file| distance(file, site)).collect::<Option<_>>()?;
    let why = if distances.iter().all(|why| *why == distances[0]) { distances[0] } else { Distance::Mixed };
    let spared = |place| change.files.iter().filter_map(|file| file.rule).any(|rule| rule.spares.matches(place));
    let place = match (&site.place, why) {
        (Some(place), Distance::OtherProject) if spared(place) => place.clone(),
        (Some(place), Distance::OtherProject) => format!("{}/", project(place)),
        (Some(place), _) => format!("{}/", folder(place)),
        (None, _) => site.failure.label(),
    };
    Some(Evidence::OutOfReach { changed: summary(change, &distances), place, why })
}

/// Why a file cannot affect the failure, if it cannot.
pub fn distance(file: &ChangedFile, site: &Site) -> Option<Distance> {
    // A build file can break the build of all that its project reaches, by moving a dependency.
    let rule = if file.is_build_file && site.failure.kind != Kind::Test && !file.rule.is_some_and(is_inert) {
        site.profile.reach(file.path).find(|rule| rule.kind == Role::Project)?
    } else {
        file.rule?
    };
    // A list of what a project affects cannot know of a project that a fork has added.
    let foreign = site.place.as_deref().is_some_and(|place| !site.profile.weighs(rule, project(place)));
    if foreign && matches!(rule.kind, Role::Project | Role::Target) {
        return None;
    }
    let out = match &site.place {
        Some(place) if rule.kind == Role::Target => spares_other_target(rule, file, site, place),
        Some(place) => !affects(rule, file, site, place) && !is_widened(rule, site),
        None => is_inert(rule) && !is_widened(rule, site) || is_prose_outside_tests(rule, site),
    };
    let runs_the_tool =
        || rule.kind == Role::Tool && file.path.split('/').any(|part| part.contains('-') && site.says(part));
    (out && !site.names(file) && !runs_the_tool()).then_some(match rule.kind {
        Role::Prose => Distance::Prose,
        Role::Tests => Distance::OtherTests,
        Role::Tool => Distance::OtherTool,
        Role::Target => Distance::OtherTarget,
        Role::Project => Distance::OtherProject,
    })
}

fn is_inert(rule: &Reach) -> bool {
    rule.affects.as_ref().is_some_and(|affects| affects.is_empty())
}

/// Prose that a test reads still cannot break compiling or linking.
fn is_prose_outside_tests(rule: &Reach, site: &Site) -> bool {
    rule.kind == Role::Prose && matches!(site.failure.kind, Kind::Compile | Kind::Link) && !is_widened(rule, site)
}

fn is_widened(rule: &Reach, site: &Site) -> bool {
    rule.everything_when.as_ref().is_some_and(|condition| condition.holds(&site.job, &site.failure.output))
}

fn affects(rule: &Reach, file: &ChangedFile, site: &Site, place: &str) -> bool {
    let beside = folder(place) == folder(&file.junit);
    let within = match rule.within {
        // A test may include its namesake (`pack.c` and `pack-debug.c`) or run a neighbour of another kind.
        Within::File => {
            let namesakes = stem(place).starts_with(stem(file.path)) || stem(file.path).starts_with(stem(place));
            beside
                && (namesakes
                    || place.rsplit('.').next() != file.name.rsplit('.').next()
                    || site.format() != Some(Format::File))
        }
        Within::Folder => place.starts_with(folder(&file.junit)) || file.junit.starts_with(folder(place)),
        Within::Project => project(place) == project(file.path),
        Within::Repository => true,
    };
    let spared = site.failure.kind == Kind::Test && rule.spares.matches(place);
    within && !spared && rule.affects.as_ref().is_none_or(|affects| affects.matches(place))
}

/// A code generator spares the tests of another target, and those that are compiled for another machine.
fn spares_other_target(rule: &Reach, file: &ChangedFile, site: &Site, place: &str) -> bool {
    let (Some(target), Some(suite)) = (file.target, site.suite) else { return false };
    let related = |other: &&Target| other.name == target.name || target.kin.contains(&other.name);
    let named_in = |text: &str| site.profile.targets().filter(related).any(|kin| kin.is_named_in(text));
    if file.is_build_file || named_in(site.everything_said()) {
        return false;
    }
    let machine = site.machine();
    let known_machine = site.profile.targets().any(|host| !host.device && host.is_named_in(&machine));
    let foreign = (target.device || target.always_named || known_machine) && !named_in(&machine);
    let of_another =
        suite.format == Format::File && site.profile.target_of(folder(place)).is_some_and(|other| !related(&other));
    let listed = rule.affects.as_ref().is_some_and(|affects| affects.matches(place));
    // A test for a device has a part that runs on the machine.
    let on_the_machine = suite.host || rule.spares.matches(place);
    // On a multi-stage builder the machine's own target compiles every tool.
    !listed && if on_the_machine { foreign } else { of_another && (foreign || !is_widened(rule, site)) }
}

fn summary(change: &Change, distances: &[Distance]) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for (file, why) in change.files.iter().zip(distances) {
        let part = match why {
            Distance::OtherProject => format!("{}/", project(file.path)),
            _ if change.files.len() <= SUMMARY || file_name(file.path) == file.path => file.path.to_owned(),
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
    let tops: std::collections::BTreeSet<_> = change.files.iter().map(|file| top(file.path)).collect();
    tops.into_iter().collect()
}
