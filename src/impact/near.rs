//! Whether a change is near a failure: in the same component, or in the compiler that crashed.

use std::cell::OnceCell;

use serde::Serialize;

use super::change::{Change, ChangedFile, project};
use super::reach;
use super::site::Site;
use super::surroundings::{Surroundings, comparable};
use super::touch::{holds_the_case, holds_the_test};
use crate::model::{Class, Identity, Kind};
use crate::profile::{Format, Role};
use crate::text::{file_name, folder, stem};

const LINKER: &str = "lld";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Nearness {
    Component(String),
    /// The file that holds the failed test among others.
    TestFile,
    /// The program that crashed.
    Crashed(String),
    /// A build file, beside a link or CMake error.
    BuildFile,
    /// The file that needs the missing symbol.
    Referrer,
    /// The scripts that run CI.
    CiScripts,
    /// The program that the failure runs.
    Tool(String),
    /// lit's configuration for the test.
    Configuration,
    /// The build file of the folder that does not build.
    OwnBuildFile,
    /// The generator of this file in the error.
    Generator(String),
}

/// The closest tie between a changed file and the failure.
pub fn near(change: &Change, site: &Site) -> Option<(String, Nearness)> {
    let ties = Ties {
        files: &change.files,
        site,
        around: site.surroundings(),
        updates_sibling: OnceCell::new(),
    };
    let kinds = [
        Ties::test_file,
        Ties::referrer,
        Ties::build_file,
        Ties::own_build_file,
        Ties::generator,
        Ties::configuration,
        Ties::unit_program,
        Ties::target,
        Ties::listed,
        Ties::namesake,
        Ties::crashed,
        Ties::linker,
        Ties::tool,
        Ties::named,
        Ties::sibling,
        Ties::ci_script,
    ];
    kinds.iter().find_map(|tie| {
        change.files.iter().filter(|file| file.role() != Role::Prose).find_map(|file| {
            let how = tie(&ties, file).filter(|_| reach::distance(file, site).is_none())?;
            Some((file.path.to_owned(), how))
        })
    })
}

struct Ties<'a, 's> {
    files: &'a [ChangedFile<'a>],
    site: &'a Site<'s>,
    around: &'a Surroundings<'s>,
    updates_sibling: OnceCell<bool>,
}

impl Ties<'_, '_> {
    fn test_file(&self, file: &ChangedFile) -> Option<Nearness> {
        holds_the_test(file.path, self.site.failure).then_some(Nearness::TestFile)
    }

    fn referrer(&self, file: &ChangedFile) -> Option<Nearness> {
        self.site
            .failure
            .referrers
            .iter()
            .any(|referrer| referrer == file.name)
            .then_some(Nearness::Referrer)
    }

    fn build_file(&self, file: &ChangedFile) -> Option<Nearness> {
        let failure = self.site.failure;
        let of_the_build = failure.kind == Kind::Link
            || matches!(failure.class(), Some(Class::Linker | Class::Cmake));
        let same_project = || {
            project(&self.around.place) == project(file.path)
                || self.site.everything_said().contains(project(file.path))
        };
        (file.is_build_file && of_the_build && same_project()).then_some(Nearness::BuildFile)
    }

    fn own_build_file(&self, file: &ChangedFile) -> Option<Nearness> {
        let is_beside =
            self.site.place.as_deref().is_some_and(|place| folder(place) == folder(file.path));
        (file.is_build_file && self.site.failure.kind != Kind::Test && is_beside)
            .then_some(Nearness::OwnBuildFile)
    }

    fn generator(&self, file: &ChangedFile) -> Option<Nearness> {
        let (name, _) = self
            .around
            .generated
            .iter()
            .find(|(_, generator)| generator.sources.matches(file.path))?;
        Some(Nearness::Generator((*name).to_owned()))
    }

    /// A lit configuration holds for all the tests in its folder and below.
    fn configuration(&self, file: &ChangedFile) -> Option<Nearness> {
        let is_configuration = file.name.starts_with("lit.") && file.name.contains(".cfg");
        let is_above = || {
            self.around
                .place
                .strip_prefix(folder(&file.junit))
                .is_some_and(|rest| rest.starts_with('/'))
        };
        (is_configuration && self.site.suite.is_some() && is_above())
            .then_some(Nearness::Configuration)
    }

    /// The file goes into a program that the failure runs, from a folder that the program is named
    /// after:
    /// `tools/llvm-nm` for `llvm-nm`, or `lib/Format` for `clang-format`.
    fn tool(&self, file: &ChangedFile) -> Option<Nearness> {
        let runs = &self.site.usage().runs;
        if runs.is_empty() || !file.is_source() {
            return None;
        }
        let folders = || {
            folder(file.path)
                .split('/')
                .skip(1)
                .filter(|name| !self.site.profile.is_common_name(name))
        };
        let is_named_after = |name: &str| {
            let is_a_part =
                |folder: &str| name.split('-').any(|part| part.eq_ignore_ascii_case(folder));
            folders().any(|folder| folder == name || is_a_part(folder))
        };
        let (name, _) = runs
            .iter()
            .find(|(name, program)| is_named_after(name) && file.may_go_into.includes(*program))?;
        Some(Nearness::Tool(name.clone()))
    }

    fn unit_program(&self, file: &ChangedFile) -> Option<Nearness> {
        let tie = || Nearness::Component(file_name(folder(file.path)).to_owned());
        if self.site.format() != Some(Format::Unit) {
            return (file.role() == Role::Tests && holds_the_case(file, self.site)).then(tie);
        }
        // A program at the top of a suite contains the whole suite, so sharing its folder means
        // little. It counts only if the whole program crashed.
        let own_folder =
            self.site.suite.is_some_and(|suite| suite.dir != folder(&self.around.place));
        let whole = matches!(self.site.failure.identity, Identity::Shard { .. });
        let inside = file
            .path
            .strip_prefix(folder(&self.around.place))
            .is_some_and(|rest| rest.starts_with('/'));
        (inside && (own_folder || whole) || file.is_source() && holds_the_case(file, self.site))
            .then(tie)
    }

    fn target(&self, file: &ChangedFile) -> Option<Nearness> {
        let target = file.target.filter(|target| {
            file.is_source() && self.around.targets.contains(&target.name.as_str())
        })?;
        Some(Nearness::Component(target.name.clone()))
    }

    fn listed(&self, file: &ChangedFile) -> Option<Nearness> {
        let component =
            self.around.components.iter().find(|component| component.changed.matches(file.path))?;
        Some(Nearness::Component(component.name.clone()))
    }

    fn namesake(&self, file: &ChangedFile) -> Option<Nearness> {
        // Outside lit, tests often have a top folder of their own.
        let is_named_after_it = self.site.failure.is_test_of_another_tool()
            && self
                .around
                .names
                .last()
                .is_some_and(|(_, name)| *name == comparable(stem(file.name)));
        if is_named_after_it {
            return Some(Nearness::Component(stem(file.name).to_owned()));
        }
        if !file.is_source() || project(file.path) != project(&self.around.place) {
            return None;
        }
        let own = comparable(stem(file.name));
        let folders: Vec<_> = folder(file.path).split('/').skip(1).map(comparable).collect();
        let shared = |(_, name): &&(String, String)| {
            own == *name || name.len() >= 6 && own.contains(name) || folders.contains(name)
        };
        self.around.names.iter().find(shared).map(|(name, _)| Nearness::Component(name.clone()))
    }

    fn crashed(&self, file: &ChangedFile) -> Option<Nearness> {
        let program = self.site.crashed_here()?;
        self.site
            .profile
            .compiler(program)?
            .sources
            .matches(file.path)
            .then(|| Nearness::Crashed(program.to_owned()))
    }

    /// A header that the compiler quotes, or an input on the test's command line.
    fn named(&self, file: &ChangedFile) -> Option<Nearness> {
        let named = self.site.says(file.name)
            && file.path.contains('/')
            && self.site.output().contains(file.path);
        named.then(|| Nearness::Component(file_name(folder(file.path)).to_owned()))
    }

    /// A change that updates the tests beside this one has altered what they exercise.
    fn sibling(&self, file: &ChangedFile) -> Option<Nearness> {
        let beside = |file: &ChangedFile| {
            self.site.suite.is_some() && folder(&file.junit) == folder(&self.around.place)
        };
        let updates_sibling =
            || *self.updates_sibling.get_or_init(|| self.files.iter().any(beside));
        let tied = file.is_source() && updates_sibling();
        tied.then(|| Nearness::Component(file_name(folder(&self.around.place)).to_owned()))
    }

    /// A later stage is linked by the linker that was just built. [`near`] leaves out other stages.
    fn linker(&self, file: &ChangedFile) -> Option<Nearness> {
        let is_link = match self.site.failure.kind {
            Kind::Link => true,
            Kind::Build => self.site.output().contains(" -Wl,"),
            _ => false,
        };
        let linker = self.site.profile.compiler(LINKER).filter(|_| is_link)?;
        linker.sources.matches(file.path).then(|| Nearness::Tool(LINKER.into()))
    }

    fn ci_script(&self, file: &ChangedFile) -> Option<Nearness> {
        (self.site.failure.kind == Kind::Step && self.site.profile.is_ci_script(file.path))
            .then_some(Nearness::CiScripts)
    }
}
