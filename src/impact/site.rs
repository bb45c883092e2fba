//! Where a failure lives in the repository, and on what machine it happened.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::change::ChangedFile;
use super::llvm::usage::{self, Usage};
use super::llvm::{build_tree, lit, stages};
use super::surroundings::Surroundings;
use crate::model::{Failure, Identity, Kind, Source};
use crate::profile::{Format, Profile, Program, Reach, Suite, Target};
use crate::text::{file_name, folder};

pub struct Site<'a> {
    pub profile: &'a Profile,
    pub source: &'a Source,
    pub failure: &'a Failure,
    pub suite: Option<&'a Suite>,
    /// The test's file in junit's spelling, a unit test's folder and program, or what a ninja
    /// target is built from.
    pub place: Option<String>,
    /// The names of the builder, the steps, the CI system and a ninja target, one a line.
    pub job: String,
    known: Known<'a>,
}

/// Values computed on first use, because one failure is compared with many changes.
#[derive(Default)]
struct Known<'a> {
    output: OnceCell<String>,
    lowercase: OnceCell<String>,
    words: OnceCell<HashSet<&'a str>>,
    usage: OnceCell<Usage<'a>>,
    depends_on: OnceCell<Option<Vec<Program>>>,
    may_be_a_later_stage: OnceCell<bool>,
    machine_targets: OnceCell<Vec<&'a Target>>,
    named_targets: OnceCell<Vec<&'a Target>>,
    checked_project: OnceCell<Option<String>>,
    surroundings: OnceCell<Surroundings<'a>>,
}

impl<'a> Site<'a> {
    pub fn new(profile: &'a Profile, source: &'a Source, failure: &'a Failure) -> Self {
        let suite = failure.test_path().and_then(|(suite, _)| profile.suite(suite));
        let target = if failure.kind == Kind::Test { "" } else { &failure.name };
        let system =
            if matches!(source, Source::Buildbot { .. }) { "Buildbot" } else { "GitHub Actions" };
        let job = format!("{}\n{}\n{system}\n{target}", source.builder(), failure.steps.join("\n"));
        let mut site =
            Self { profile, source, failure, suite, place: None, job, known: Known::default() };
        site.place = match &failure.identity {
            Identity::Test { .. } if suite.is_none() && failure.is_test_of_another_tool() => {
                failure.file.clone()
            }
            Identity::Test { path, .. } | Identity::Shard { path, .. } => {
                suite.map(|suite| lit::test_place(suite, path))
            }
            Identity::Target(target) => {
                build_tree::target_place(profile, failure.kind, target, site.output())
            }
            Identity::Step => None,
        };
        site
    }

    /// The project whose tests a target or step such as `check-lldb` runs.
    pub fn checked_project(&self) -> Option<&str> {
        let find = || build_tree::checked_project(self.profile, self.failure, self.output());
        self.known.checked_project.get_or_init(find).as_deref()
    }

    pub fn format(&self) -> Option<Format> {
        self.suite.map(|suite| suite.format)
    }

    /// Its output, with forward slashes.
    pub fn output(&self) -> &str {
        self.known.output.get_or_init(|| self.failure.output.replace('\\', "/"))
    }

    /// The failure's name and its output, in lower case.
    pub fn everything_said(&self) -> &str {
        self.known
            .lowercase
            .get_or_init(|| format!("{}\n{}", self.failure.name, self.output()).to_lowercase())
    }

    /// The targets that the builder is known to run on or to compile for.
    pub fn machine_targets(&self) -> &[&'a Target] {
        self.known.machine_targets.get_or_init(|| {
            let builder = self.source.builder();
            let suite = self.failure.test_path().map_or("", |(suite, _)| suite);
            let premerge = self
                .profile
                .premerge()
                .filter(|_| matches!(self.source, Source::Premerge { .. }))
                .map(|it| it.arch.as_str());
            let listed = self.profile.builders(&builder).map(|entry| entry.arch.as_str());
            let names: Vec<_> =
                [builder.as_str(), suite].into_iter().chain(premerge).chain(listed).collect();
            let names = names.join(" ").to_lowercase();
            self.profile.targets().filter(|target| target.is_named_in(&names)).collect()
        })
    }

    /// The targets that the failure's name or output mentions, or that the test declares.
    pub fn named_targets(&self) -> &[&'a Target] {
        self.known.named_targets.get_or_init(|| {
            let declared =
                self.place.as_ref().map(|place| self.profile.table().back_ends_of(place).join(" "));
            let is_named = |target: &&Target| {
                target.is_named_in(self.everything_said())
                    || declared.as_ref().is_some_and(|it| target.is_named_in(it))
            };
            self.profile.targets().filter(is_named).collect()
        })
    }

    pub(super) fn usage(&self) -> &Usage<'a> {
        self.known.usage.get_or_init(|| {
            Usage::of(self.profile, self.failure, self.suite, self.place.as_deref(), self.output())
        })
    }

    pub(super) fn surroundings(&self) -> &Surroundings<'a> {
        self.known.surroundings.get_or_init(|| {
            let checked = || self.checked_project().map(|project| format!("{project}/test/"));
            let place = self.place.clone().or_else(checked).unwrap_or_default();
            Surroundings::of(self.profile, self.failure, place, self.machine_targets())
        })
    }

    /// All of the build's programs that took part in the failure, if that is known.
    pub fn depends_on(&self) -> Option<&[Program]> {
        let find = || {
            let (table, usage) = (self.profile.table(), self.usage());
            let mut programs = usage.may_run.clone();
            if self.failure.kind == Kind::Compile {
                // What the table does not cover, such as a runtime, may be compiled by anything.
                table.programs_of(self.place.as_ref()?)?;
                programs.push(table.generators()?);
            } else {
                programs.extend(usage.whole.as_ref()?.iter().flat_map(|command| &command.programs));
            }
            if self.may_be_a_later_stage() {
                programs.extend(self.profile.toolchain());
            }
            Some(programs)
        };
        self.known.depends_on.get_or_init(find).as_deref()
    }

    /// The program that crashed, if this run built it.
    pub fn crashed_here(&self) -> Option<&'a str> {
        usage::crashed_here(self.failure)
    }

    /// Whether the rule's limits do not apply to this job, so that its files can break anything.
    pub fn is_widened(&self, rule: &Reach) -> bool {
        let holds = || {
            rule.everything_when
                .as_ref()
                .is_some_and(|when| when.holds(&self.job, &self.failure.output))
        };
        rule.toolchain && self.may_be_a_later_stage() || holds()
    }

    /// Whether what failed may have been compiled by the compiler that this run built.
    fn may_be_a_later_stage(&self) -> bool {
        *self.known.may_be_a_later_stage.get_or_init(|| {
            let builder = self.source.builder();
            stages::may_be_a_later_stage(
                self.profile,
                &builder,
                &self.job,
                self.failure,
                self.usage(),
            )
        })
    }

    /// Whether a file, folder or program of this name appears in the output.
    pub fn says(&self, name: &str) -> bool {
        let words = self.known.words.get_or_init(|| {
            let named = self
                .failure
                .files
                .iter()
                .chain(&self.failure.referrers)
                .chain([&self.failure.name]);
            let texts = named.chain([&self.failure.output]);
            let words = texts.flat_map(|text| {
                text.split(|c: char| !c.is_ascii_alphanumeric() && !"_.+-".contains(c))
            });
            let suffixes = [".exe", ".obj", ".o", "."];
            words
                .map(|word| {
                    suffixes.iter().find_map(|suffix| word.strip_suffix(suffix)).unwrap_or(word)
                })
                .collect()
        });
        words.contains(name)
    }

    /// Whether the output names a changed file. Build files all have the same name, so their folder
    /// must be there too.
    pub fn names(&self, file: &ChangedFile) -> bool {
        let with_folder =
            || self.output().contains(&format!("{}/{}", file_name(folder(file.path)), file.name));
        self.says(file.name) && (!file.is_build_file || with_folder())
    }

    /// The test's file as the repository spells it.
    pub fn test_file(&self) -> Option<String> {
        if self.failure.kind == Kind::Test && self.failure.file.is_some() {
            return self.failure.file.clone();
        }
        let (suite, place) =
            (self.suite.filter(|suite| suite.format != Format::Unit)?, self.place.as_ref()?);
        Some(lit::test_file(suite, place, self.failure, self.output()))
    }

    /// The words of a command that fails the same way, given a build in `build/`.
    pub fn reproduce(&self) -> Option<Vec<String>> {
        if let Some(command) = &self.failure.command {
            return (!command.is_empty()).then(|| command.clone());
        }
        let words = |words: &[&str]| Some(words.iter().map(|&word| word.to_owned()).collect());
        if matches!(self.failure.kind, Kind::Compile | Kind::Link | Kind::Build) {
            let target =
                self.failure.name.split(' ').next().filter(|target| !target.starts_with('-'))?;
            return words(&["ninja", "-C", "build", &target.replace('\\', "/")]);
        }
        match &self.suite?.check {
            Some(check) => {
                let filter = lit::filter(self.place.as_ref()?);
                words(&["env", &filter, "ninja", "-C", "build", check])
            }
            None => words(&["build/bin/llvm-lit", "-v", &self.test_file()?]),
        }
    }
}
