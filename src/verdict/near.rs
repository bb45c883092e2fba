//! Near it: the change is in the same component as the failure, or in the compiler that crashed.

use std::cell::OnceCell;

use super::change::{Change, ChangedFile, project};
use super::site::Site;
use super::touch::holds_the_case;
use super::{Evidence, Nearness, reach};
use crate::profile::{Component, Format, Role};
use crate::report::{Class, Identity, Kind};
use crate::text::{file_name, folder, re, stem};

/// The closest tie between a changed file and the failure.
pub fn near(change: &Change, site: &Site) -> Option<Evidence> {
    let ties = Ties::new(&change.files, site);
    let kinds = [
        Ties::referrer,
        Ties::build_file,
        Ties::unit_program,
        Ties::target,
        Ties::listed,
        Ties::namesake,
        Ties::crashed,
        Ties::named,
        Ties::sibling,
        Ties::ci_script,
    ];
    kinds.iter().find_map(|tie| {
        change.files.iter().filter(|file| file.role() != Role::Prose).find_map(|file| {
            let how = tie(&ties, file).filter(|_| reach::distance(file, site).is_none())?;
            Some(Evidence::Near { file: file.path.to_owned(), how })
        })
    })
}

struct Ties<'a, 's> {
    files: &'a [ChangedFile<'a>],
    site: &'a Site<'s>,
    /// The failure's place, or the tests that a step such as `check-offload` runs.
    place: String,
    /// The telling names of its folders and file, each with the form in which names are compared.
    names: Vec<(String, String)>,
    components: Vec<&'a Component>,
    /// The targets that its folders, its suite or the files in its error are named after.
    targets: Vec<&'a str>,
    updates_sibling: OnceCell<bool>,
}

impl<'a, 's> Ties<'a, 's> {
    fn new(files: &'a [ChangedFile<'a>], site: &'a Site<'s>) -> Self {
        let step = || re!(r"check-([a-z-]+)$").captures(&site.failure.name).map(|found| format!("{}/test/", &found[1]));
        let place = site.place.clone().or_else(step).unwrap_or_default();
        let parts =
            folder(&place).split('/').skip(1).chain([stem(&place)]).filter(|part| !site.profile.is_common_name(part));
        let names = parts.map(|part| (part.to_owned(), comparable(part))).filter(|(_, name)| name.len() >= 3).collect();
        let components = site.profile.components().filter(|component| component.tests.matches(&place)).collect();
        Self {
            files,
            site,
            names,
            components,
            targets: targets(site, &place),
            place,
            updates_sibling: Default::default(),
        }
    }

    fn referrer(&self, file: &ChangedFile) -> Option<Nearness> {
        self.site.failure.referrers.iter().any(|referrer| referrer == file.name).then_some(Nearness::Referrer)
    }

    fn build_file(&self, file: &ChangedFile) -> Option<Nearness> {
        let failure = self.site.failure;
        let of_the_build = failure.kind == Kind::Link || matches!(failure.class(), Some(Class::Linker | Class::Cmake));
        let same_project =
            || project(&self.place) == project(file.path) || self.site.everything_said().contains(project(file.path));
        (file.is_build_file && of_the_build && same_project()).then_some(Nearness::BuildFile)
    }

    fn unit_program(&self, file: &ChangedFile) -> Option<Nearness> {
        let tie = || Nearness::Component(file_name(folder(file.path)).to_owned());
        if self.site.format() != Some(Format::Unit) {
            return (file.role() == Role::Tests && holds_the_case(file, self.site)).then(tie);
        }
        // A program at the top of a suite holds all of its tests, so there only a crash of the whole program is near.
        let own_folder = self.site.suite.is_some_and(|suite| suite.dir != folder(&self.place));
        let whole = matches!(self.site.failure.identity, Identity::Shard { .. });
        let inside = file.path.strip_prefix(folder(&self.place)).is_some_and(|rest| rest.starts_with('/'));
        (inside && (own_folder || whole) || file.is_source() && holds_the_case(file, self.site)).then(tie)
    }

    fn target(&self, file: &ChangedFile) -> Option<Nearness> {
        let target = file.target.filter(|target| file.is_source() && self.targets.contains(&target.name.as_str()))?;
        Some(Nearness::Component(target.name.clone()))
    }

    fn listed(&self, file: &ChangedFile) -> Option<Nearness> {
        let component = self.components.iter().find(|component| component.changed.matches(file.path))?;
        Some(Nearness::Component(component.name.clone()))
    }

    fn namesake(&self, file: &ChangedFile) -> Option<Nearness> {
        if !file.is_source() || project(file.path) != project(&self.place) {
            return None;
        }
        let own = comparable(stem(file.name));
        let folders: Vec<_> = folder(file.path).split('/').skip(1).map(comparable).collect();
        let shared = |(_, name): &&(String, String)| {
            own == *name || name.len() >= 6 && own.contains(name) || folders.contains(name)
        };
        self.names.iter().find(shared).map(|(name, _)| Nearness::Component(name.clone()))
    }

    fn crashed(&self, file: &ChangedFile) -> Option<Nearness> {
        let program = self.site.failure.crashed.as_ref()?;
        let built_here =
            || !re!(r#"Program arguments: "?/(usr|opt|Library|Applications)/"#).is_match(&self.site.failure.output);
        let part_of_it = self.site.profile.compiler(program)?.sources.matches(file.path);
        (part_of_it && built_here()).then(|| Nearness::Crashed(program.clone()))
    }

    /// A header that the compiler quotes, or an input on the test's command line.
    fn named(&self, file: &ChangedFile) -> Option<Nearness> {
        let named = self.site.says(file.name) && file.path.contains('/') && self.site.output().contains(file.path);
        named.then(|| Nearness::Component(file_name(folder(file.path)).to_owned()))
    }

    /// A change that updates the tests beside this one has altered what they exercise.
    fn sibling(&self, file: &ChangedFile) -> Option<Nearness> {
        let beside = |file: &ChangedFile| self.site.suite.is_some() && folder(&file.junit) == folder(&self.place);
        let updates_sibling = || *self.updates_sibling.get_or_init(|| self.files.iter().any(beside));
        let tied = file.is_source() && updates_sibling() || beside(file) && file.name.starts_with("lit.");
        tied.then(|| Nearness::Component(file_name(folder(&self.place)).to_owned()))
    }

    fn ci_script(&self, file: &ChangedFile) -> Option<Nearness> {
        (self.site.failure.kind == Kind::Step && self.site.profile.is_ci_script(file.path))
            .then_some(Nearness::CiScripts)
    }
}

fn targets<'a>(site: &Site<'a>, place: &str) -> Vec<&'a str> {
    let failure = site.failure;
    let by_folder = [place].into_iter().chain(failure.files.iter().map(String::as_str));
    // Only the end of a path in the log is the repository's: its start names the builder.
    let last_folders = by_folder.flat_map(|path| folder(path).rsplit('/').take(3));
    let mut targets: Vec<_> = last_folders.filter_map(|folder| site.profile.target_of(folder)).collect();
    let machine = site.machine();
    // A compiler that crashes on real code, or code that crashes, was compiled for the machine's own target.
    let miscompiled = failure.kind != Kind::Test && matches!(failure.class(), Some(Class::Crash | Class::Sanitizer));
    targets
        .extend(site.profile.targets().filter(|target| (target.device || miscompiled) && target.is_named_in(&machine)));
    targets.into_iter().map(|target| target.name.as_str()).collect()
}

/// A name without case, punctuation, plural and the word "test".
fn comparable(name: &str) -> String {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    name.trim_start_matches("test").trim_end_matches('s').trim_end_matches("test").to_owned()
}
