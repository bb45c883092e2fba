//! What we know of a repository, as data: its suites, what can affect what, and how its machines
//! fail.

mod entries;
mod pattern;
mod table;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use anyhow::ensure;
pub use entries::*;
use pattern::Globs;
pub use pattern::wildcard;

use crate::model::Source;
use serde::Deserialize;
pub use table::{Program, Programs, Table};

/// The `profile:` key of a repository's settings, and the form of the built-in profile.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    pub base: Option<Base>,
    premerge: Option<Premerge>,
    suites: Vec<Suite>,
    build_paths: Vec<BuildPath>,
    reach: Vec<Reach>,
    builders: Vec<Builders>,
    later_stage: Option<Condition>,
    toolchain: Vec<String>,
    launchers: Vec<Launcher>,
    generators: Vec<Generator>,
    targets: Vec<Target>,
    components: Vec<Component>,
    compilers: Vec<Compiler>,
    machine_trouble: Vec<Trouble>,
    build_files: Globs,
    ci_scripts: Globs,
    common_names: Vec<String>,
}

/// The built-in entries that a repository's own are added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    Llvm,
    /// Only what holds for every repository.
    None,
}

impl Base {
    /// The base that a repository's `owner/name` calls for.
    pub fn by_name(repository: &str) -> Self {
        if repository.to_ascii_lowercase().ends_with("/llvm-project") {
            Self::Llvm
        } else {
            Self::None
        }
    }
}

/// Layers of entries, a repository's own before the built-in ones.
#[derive(Clone, Debug)]
pub struct Profile {
    layers: Vec<Arc<Additions>>,
    /// How many of the layers a repository added.
    added: usize,
    table: Table,
}

impl Profile {
    /// A built-in profile.
    pub fn of(base: Base) -> Arc<Self> {
        fn built_in(layers: &[&str], table: &'static str) -> Arc<Profile> {
            let read =
                |yaml| Arc::new(serde_saphyr::from_str(yaml).expect("a valid built-in profile"));
            let layers = layers.iter().copied().map(read).collect();
            Arc::new(Profile { layers, added: 0, table: Table(table) })
        }
        const COMMON_LAYER: &str = include_str!("common.yml");
        static COMMON: LazyLock<Arc<Profile>> = LazyLock::new(|| built_in(&[COMMON_LAYER], ""));
        static LLVM: LazyLock<Arc<Profile>> = LazyLock::new(|| {
            built_in(&[include_str!("llvm.yml"), COMMON_LAYER], include_str!("llvm.tsv"))
        });
        Arc::clone(match base {
            Base::Llvm => &LLVM,
            Base::None => &COMMON,
        })
    }

    /// LLVM's profile.
    #[cfg(test)]
    pub fn builtin() -> Arc<Self> {
        Self::of(Base::Llvm)
    }

    /// This profile with a repository's entries, which take precedence.
    pub fn with(&self, additions: &Additions) -> anyhow::Result<Self> {
        for suite in &additions.suites {
            let plain = suite.dir.split('/').all(|part| !matches!(part, "" | "." | ".."));
            ensure!(
                plain,
                "profile.suites: `dir: {}` must be a folder from the root, such as `llvm/test`",
                suite.dir
            );
        }
        for path in &additions.build_paths {
            let folders = path.output.ends_with('/') && path.source.ends_with('/');
            ensure!(
                folders,
                "profile.build_paths: `{}` and `{}` must both end in `/`",
                path.output,
                path.source
            );
        }
        let layers = std::iter::once(Arc::new(additions.clone()))
            .chain(self.layers.iter().cloned())
            .collect();
        let profile = Self { layers, added: self.added + 1, table: self.table };
        for kin in additions.targets.iter().flat_map(|target| &target.kin) {
            ensure!(
                profile.targets().any(|target| target.name == *kin),
                "profile.targets: no target is named `{kin}`"
            );
        }
        Ok(profile)
    }

    /// The workflow that posts premerge reports, if the repository has one.
    pub fn premerge(&self) -> Option<&Premerge> {
        self.layers.iter().find_map(|layer| layer.premerge.as_ref())
    }

    /// The builder that does on main what this one does: a premerge job's twin, or else itself.
    pub fn twin(&self, source: &Source) -> String {
        let twin = match source {
            Source::Premerge { platform } => {
                self.premerge().and_then(|premerge| premerge.twins.get(platform))
            }
            _ => None,
        };
        twin.cloned().unwrap_or_else(|| source.builder())
    }

    /// A suite by its name in junit's spelling.
    pub fn suite(&self, name: &str) -> Option<&Suite> {
        self.all(|layer| &layer.suites).find(|suite| suite.name.matches(name))
    }

    pub fn has_suite_in(&self, project: &str) -> bool {
        self.all(|layer| &layer.suites).any(|suite| suite.dir.split('/').next() == Some(project))
    }

    pub fn build_paths(&self) -> impl Iterator<Item = &BuildPath> {
        self.all(|layer| &layer.build_paths)
    }

    /// The rules that cover a changed file, the deciding one first.
    pub fn reach<'a>(&'a self, file: &str) -> impl Iterator<Item = &'a Reach> {
        self.all(|layer| &layer.reach)
            .filter(move |rule| rule.changed.matches(file) && !rule.except.matches(file))
    }

    /// Whether the rule was written knowing of a project: beside or after the entries that place
    /// its tests and sources.
    pub fn weighs(&self, rule: &Reach, project: &str) -> bool {
        let inside = |path: &String| path.split('/').next() == Some(project);
        let mut layers = self
            .layers
            .iter()
            .skip_while(|layer| !layer.reach.iter().any(|own| std::ptr::eq(own, rule)));
        layers.any(|layer| {
            layer
                .suites
                .iter()
                .map(|suite| &suite.dir)
                .chain(layer.build_paths.iter().map(|path| &path.source))
                .any(inside)
        })
    }

    /// Whether a repository wrote the rule. It knows its own build better than the table does.
    pub fn is_added(&self, rule: &Reach) -> bool {
        self.layers[..self.added]
            .iter()
            .flat_map(|layer| &layer.reach)
            .any(|own| std::ptr::eq(own, rule))
    }

    pub fn table(&self) -> Table {
        self.table
    }

    /// The entries that cover a builder, the deciding one first.
    pub fn builders<'a>(&'a self, builder: &str) -> impl Iterator<Item = &'a Builders> {
        self.all(|layer| &layer.builders)
            .filter(move |entry| entry.names.iter().any(|name| wildcard(name, builder)))
    }

    /// Whether a step or its output shows a later stage, whatever is known of the builder.
    pub fn shows_a_later_stage(&self, job: &str, output: &str) -> bool {
        self.layers
            .iter()
            .flat_map(|layer| &layer.later_stage)
            .any(|condition| condition.holds(job, output))
    }

    /// Whether only a commit can break this builder for long.
    pub fn installs_nothing(&self, source: &Source) -> bool {
        source.is_buildbot() && self.builders(&source.builder()).any(|it| it.installs_nothing)
    }

    /// The programs that a later stage is built with.
    pub fn toolchain(&self) -> impl Iterator<Item = Program> {
        self.all(|layer| &layer.toolchain).filter_map(|name| self.table.program(name))
    }

    pub fn launchers(&self) -> impl Iterator<Item = &Launcher> {
        self.all(|layer| &layer.launchers)
    }

    pub fn generators(&self) -> impl Iterator<Item = &Generator> {
        self.all(|layer| &layer.generators)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.all(|layer| &layer.targets)
    }

    /// The target that a folder of `path` is named after.
    pub fn target_of(&self, path: &str) -> Option<&Target> {
        path.split('/').find_map(|folder| self.targets().find(|target| target.is_called(folder)))
    }

    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.all(|layer| &layer.components)
    }

    pub fn compiler(&self, program: &str) -> Option<&Compiler> {
        self.all(|layer| &layer.compilers)
            .find(|compiler| compiler.names.iter().any(|name| name == program))
    }

    pub fn machine_trouble(&self) -> impl Iterator<Item = &Trouble> {
        self.all(|layer| &layer.machine_trouble)
    }

    pub fn is_build_file(&self, file: &str) -> bool {
        self.layers.iter().any(|layer| layer.build_files.matches(file))
    }

    pub fn is_ci_script(&self, file: &str) -> bool {
        self.layers.iter().any(|layer| layer.ci_scripts.matches(file))
    }

    /// Whether so many folders and files bear this name that sharing it means nothing.
    pub fn is_common_name(&self, name: &str) -> bool {
        self.all(|layer| &layer.common_names).any(|common| common.eq_ignore_ascii_case(name))
    }

    fn all<'a, T: 'a>(&'a self, entries: fn(&Additions) -> &Vec<T>) -> impl Iterator<Item = &'a T> {
        self.layers.iter().flat_map(move |layer| entries(layer))
    }
}
