//! What we know of a repository, as data: its suites, what can affect what, and how its machines fail.

mod entries;
mod pattern;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use anyhow::ensure;
use serde::Deserialize;

pub use entries::*;
use pattern::Globs;
pub use pattern::wildcard;

/// The `profile:` key of a repository's settings, and the form of the built-in profile.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Additions {
    premerge: Option<Premerge>,
    suites: Vec<Suite>,
    build_paths: Vec<BuildPath>,
    reach: Vec<Reach>,
    targets: Vec<Target>,
    components: Vec<Component>,
    compilers: Vec<Compiler>,
    machine_trouble: Vec<Trouble>,
    build_files: Globs,
    ci_scripts: Globs,
    common_names: Vec<String>,
}

/// Layers of entries, a repository's own before the built-in ones.
#[derive(Clone, Debug)]
pub struct Profile {
    premerge: Premerge,
    layers: Vec<Arc<Additions>>,
}

impl Profile {
    /// LLVM's profile.
    pub fn builtin() -> Arc<Self> {
        static BUILTIN: LazyLock<Arc<Profile>> = LazyLock::new(|| {
            let llvm: Additions = serde_saphyr::from_str(include_str!("llvm.yml")).expect("a valid built-in profile");
            Arc::new(Profile { premerge: llvm.premerge.clone().unwrap_or_default(), layers: vec![Arc::new(llvm)] })
        });
        Arc::clone(&BUILTIN)
    }

    /// This profile with a repository's entries, which take precedence.
    pub fn with(&self, additions: &Additions) -> anyhow::Result<Self> {
        for suite in &additions.suites {
            let plain = suite.dir.split('/').all(|part| !matches!(part, "" | "." | ".."));
            ensure!(plain, "profile.suites: `dir: {}` must be a folder from the root, such as `llvm/test`", suite.dir);
        }
        for path in &additions.build_paths {
            let folders = path.output.ends_with('/') && path.source.ends_with('/');
            ensure!(folders, "profile.build_paths: `{}` and `{}` must both end in `/`", path.output, path.source);
        }
        let profile = Self {
            premerge: additions.premerge.as_ref().unwrap_or(&self.premerge).clone(),
            layers: std::iter::once(Arc::new(additions.clone())).chain(self.layers.iter().cloned()).collect(),
        };
        for kin in additions.targets.iter().flat_map(|target| &target.kin) {
            ensure!(profile.targets().any(|target| target.name == *kin), "profile.targets: no target is named `{kin}`");
        }
        Ok(profile)
    }

    pub fn premerge(&self) -> &Premerge {
        &self.premerge
    }

    /// A suite by its name in junit's spelling.
    pub fn suite(&self, name: &str) -> Option<&Suite> {
        self.all(|layer| &layer.suites).find(|suite| suite.name.matches(name))
    }

    pub fn build_paths(&self) -> impl Iterator<Item = &BuildPath> {
        self.all(|layer| &layer.build_paths)
    }

    /// The rules that cover a changed file, the deciding one first.
    pub fn reach<'a>(&'a self, file: &str) -> impl Iterator<Item = &'a Reach> {
        self.all(|layer| &layer.reach).filter(move |rule| rule.changed.matches(file) && !rule.except.matches(file))
    }

    /// Whether the rule was written knowing of a project: beside or after the entries that place its tests and sources.
    pub fn weighs(&self, rule: &Reach, project: &str) -> bool {
        let inside = |path: &String| path.split('/').next() == Some(project);
        let mut layers = self.layers.iter().skip_while(|layer| !layer.reach.iter().any(|own| std::ptr::eq(own, rule)));
        layers.any(|layer| {
            layer
                .suites
                .iter()
                .map(|suite| &suite.dir)
                .chain(layer.build_paths.iter().map(|path| &path.source))
                .any(inside)
        })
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
        self.all(|layer| &layer.compilers).find(|compiler| compiler.names.iter().any(|name| name == program))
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
