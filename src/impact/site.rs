//! Where a failure lives in the repository, and on what machine it happened.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::change::{ChangedFile, project};
use super::near::Surroundings;
use super::usage::{Usage, is_of_the_system};
use crate::model::{Failure, Identity, Kind, Source, junit_path};
use crate::profile::{Format, Profile, Program, Reach, Suite, Target};
use crate::text::{file_name, folder, re};

pub struct Site<'a> {
    pub profile: &'a Profile,
    pub source: &'a Source,
    pub failure: &'a Failure,
    pub suite: Option<&'a Suite>,
    /// The test's file in junit's spelling, a unit test's folder and program, or what a ninja target is built from.
    pub place: Option<String>,
    /// The names of the builder, the steps, the CI system and a ninja target, one a line.
    pub job: String,
    known: Known<'a>,
}

/// What has been worked out so far. One failure is held against many changes.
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
                suite.map(|suite| test_place(suite, path))
            }
            Identity::Target(target) => site.target_place(target),
            Identity::Step => None,
        };
        site
    }

    fn target_place(&self, target: &str) -> Option<String> {
        // Such a target runs tests or another build, which may use anything.
        let runs_more = self.failure.kind == Kind::Build
            && (target.contains("check-") || target.contains("-stamps/"));
        if runs_more { None } else { self.source_of(target) }
    }

    /// The project whose tests a target or step such as `check-lldb` runs.
    pub fn checked_project(&self) -> Option<&str> {
        let find = || match &self.failure.identity {
            Identity::Target(target) if target.contains("/test/CMakeFiles/check-") => {
                Some(project(&self.source_of(target)?).to_owned())
            }
            Identity::Step => {
                let (_, name) = self.failure.name.rsplit_once("check-")?;
                self.profile.has_suite_in(name).then(|| name.to_owned())
            }
            _ => None,
        };
        self.known.checked_project.get_or_init(find).as_deref()
    }

    fn source_of(&self, target: &str) -> Option<String> {
        let inner = target.strip_prefix("runtimes/").and_then(|rest| rest.split_once("-bins/"));
        let target = inner.map_or(target, |(_, inner)| inner);
        let path = self.profile.build_paths().find(|path| target.starts_with(&path.output))?;
        let rest = re!(r"CMakeFiles/[^/]+\.dir/").replace(&target[path.output.len()..], "");
        let place = format!("{}{rest}", path.source);
        let confirmed = || {
            let top = rest.split_once('/').map(|(top, _)| format!("/{}{top}/", path.source));
            top.is_some_and(|top| {
                self.output().contains(&top) || target.contains("CMakeFiles/LLVM")
            })
        };
        (!rest.contains("__/") && (!path.confirm || confirmed())).then_some(place)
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

    /// The targets that the failure's name or output speaks of, or that the test declares.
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
        self.known.usage.get_or_init(|| Usage::of(self))
    }

    pub(super) fn surroundings(&self) -> &Surroundings<'a> {
        self.known.surroundings.get_or_init(|| Surroundings::of(self))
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

    /// The program that crashed, unless it is the machine's own.
    pub fn crashed_here(&self) -> Option<&'a str> {
        let path =
            self.failure.output.split_once("Program arguments: ").map_or("", |(_, rest)| rest);
        self.failure.crashed.as_deref().filter(|_| !is_of_the_system(path.trim_start_matches('"')))
    }

    /// Whether the files of a rule can break anything here.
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
            let has_one_stage = self
                .profile
                .builders(&self.source.builder())
                .next()
                .is_some_and(|it| it.single_stage);
            let runs_its_compiler =
                || self.usage().runs.iter().any(|(name, _)| self.profile.compiler(name).is_some());
            !has_one_stage
                || self.profile.shows_a_later_stage(&self.job, &self.failure.output)
                || self.failure.kind != Kind::Test && runs_its_compiler()
        })
    }

    /// Whether a file, folder or program of this name stands in the output.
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

    /// Whether the output names a changed file. Build files all have the same name, so their folder must be there too.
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
        if let Some((_, path)) = self.failure.name.rsplit_once(" :: ") {
            return Some(test_place(suite, &path.replace('\\', "/")));
        }
        // junit writes a dot in a folder's name as an underscore. The commands have the real name.
        let spelled = self
            .output()
            .match_indices(&suite.dir)
            .filter_map(|(at, _)| self.output().get(at..at + place.len()));
        Some(
            spelled.into_iter().find(|path| junit_path(path) == *place).unwrap_or(place).to_owned(),
        )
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
                let filter =
                    format!("LIT_FILTER={}", file_name(self.place.as_ref()?).replace('+', "."));
                words(&["env", &filter, "ninja", "-C", "build", check])
            }
            None => words(&["build/bin/llvm-lit", "-v", &self.test_file()?]),
        }
    }
}

fn test_place(suite: &Suite, path: &str) -> String {
    let path = match suite.format {
        Format::Unit => re!(r"(^|/)_/([^/]+).*").replace(path, "$1$2"),
        // A generated test comes from the script that its folder is named after.
        Format::File | Format::Folder => re!(r"[._]gen[._]py/.*").replace(path, ".gen.py"),
    };
    format!("{}/{path}", suite.dir)
}
