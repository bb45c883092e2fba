//! The entries of a profile. `docs/reach.md` describes them for those who write one.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::pattern::{Globs, Pattern, SuiteName};

/// The workflow that posts premerge reports.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Premerge {
    /// The name of its runs.
    pub workflow: String,
    /// The name of its jobs, with `{platform}` in it.
    job: String,
    /// The other workflows that test a pull request.
    #[serde(default)]
    pub other_workflows: Vec<String>,
    /// The architecture of its runners.
    #[serde(default)]
    pub arch: String,
    /// By platform, the Buildbot builder that runs the same on main.
    #[serde(default)]
    pub twins: BTreeMap<String, String>,
}

impl Premerge {
    /// The platform that a job of this name builds on.
    pub fn platform<'a>(&self, job: &'a str) -> Option<&'a str> {
        let (before, after) = self.job.split_once("{platform}")?;
        job.strip_prefix(before)?.strip_suffix(after)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub name: SuiteName,
    pub dir: String,
    #[serde(default)]
    pub format: Format,
    /// The ninja target that runs it, where `llvm-lit` cannot be given the test's source.
    pub check: Option<String>,
    /// Its tests are compiled for the builder's own architecture.
    #[serde(default)]
    pub host: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// A test is one file.
    #[default]
    File,
    /// A test is a script and the files in its folder.
    Folder,
    /// A test is a case in a compiled program.
    Unit,
}

/// Where ninja's outputs come from.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildPath {
    pub output: String,
    pub source: String,
    /// Other projects build to the same place when built alone, so the log must name the source
    /// folder.
    #[serde(default)]
    pub confirm: bool,
}

/// What a changed file can affect. The first rule that covers a file decides.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    pub changed: Globs,
    #[serde(default)]
    pub except: Globs,
    #[serde(default)]
    pub kind: Role,
    /// The tests and sources that it can break. Absent: all.
    pub affects: Option<Globs>,
    /// Tests that it cannot break all the same. For a target: unless the machine or the test is of
    /// that target.
    #[serde(default)]
    pub spares: Globs,
    #[serde(default)]
    pub within: Within,
    /// Where it can break anything.
    pub everything_when: Option<Condition>,
    /// A later stage is built with it, so it can break anything unless the builder has a single
    /// stage.
    #[serde(default)]
    pub toolchain: bool,
}

impl Reach {
    /// Whether its files can break no test and no source.
    pub fn is_inert(&self) -> bool {
        self.affects.as_ref().is_some_and(Globs::is_empty)
    }
}

/// What the files of a rule are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Prose,
    Tests,
    Tool,
    /// A code generator for the target that the path names. Beyond `affects`, it spares only other
    /// targets' tests.
    Target,
    #[default]
    Project,
}

/// Narrows `affects` to the surroundings of the changed file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Within {
    File,
    Folder,
    Project,
    #[default]
    Repository,
}

/// Holds when either pattern matches.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// For the names of the builder, the steps, the CI system and a failed ninja target, one a
    /// line.
    pub job: Option<Pattern>,
    pub output: Option<Pattern>,
}

impl Condition {
    pub fn holds(&self, job: &str, output: &str) -> bool {
        let matches = |pattern: &Option<Pattern>, text| {
            pattern.as_ref().is_some_and(|pattern| pattern.matches(text))
        };
        matches(&self.job, job) || matches(&self.output, output)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// Its folder.
    pub name: String,
    /// Other folder names, and how triples and builders begin a word for it, in lower case.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Targets that share tests or machines with it.
    #[serde(default)]
    pub kin: Vec<String>,
    /// No builder runs on it.
    #[serde(default)]
    pub device: bool,
    /// Every builder that runs on it has it in its name.
    #[serde(default)]
    pub always_named: bool,
}

impl Target {
    /// Whether a folder or file stem is named after it.
    pub fn is_called(&self, name: &str) -> bool {
        self.spellings().any(|spelling| spelling.eq_ignore_ascii_case(name))
    }

    /// Whether `other` is this target or one of its kin.
    pub fn is_kin_to(&self, other: &Self) -> bool {
        other.name == self.name || self.kin.contains(&other.name)
    }

    /// Whether a word of `text`, which is in lower case, begins with one of its names.
    pub fn is_named_in(&self, text: &str) -> bool {
        self.spellings().any(|spelling| {
            text.match_indices(&spelling.to_ascii_lowercase()).any(|(at, found)| {
                // A short name such as `arc` also begins ordinary words.
                let runs_on = found.len() <= 3 && starts_with_letter(&text[at + found.len()..]);
                !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) && !runs_on
            })
        })
    }

    fn spellings(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

fn starts_with_letter(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Sources, and the tests that exercise them under another name.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub name: String,
    pub changed: Globs,
    pub tests: Globs,
}

/// A compiler that the build itself produces.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Compiler {
    pub names: Vec<String>,
    pub sources: Globs,
}

/// What is known of some builders.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Builders {
    /// `*` stands for any text.
    pub names: Vec<String>,
    /// They compile the projects once, with the machine's own compiler.
    #[serde(default)]
    pub single_stage: bool,
    /// They are Buildbot's and download no packages, so only a commit can break them for long.
    #[serde(default)]
    pub installs_nothing: bool,
    /// Targets that they compile for, and that their names do not tell.
    #[serde(default)]
    pub arch: String,
}

/// Programs that start other programs.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launcher {
    pub names: Vec<String>,
    /// Absent: any.
    pub starts: Option<Vec<String>>,
    /// Options with which they start none.
    #[serde(default)]
    pub unless: Vec<String>,
}

/// A program that writes code during the build.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    pub sources: Globs,
    /// For the paths of the files that it writes, as an error spells them.
    pub writes: Pattern,
}

/// A line that shows the machine to be at fault.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trouble {
    /// What happened, such as "the disk was full".
    pub phrase: String,
    pub pattern: Pattern,
    /// A change can cause it too, so it excuses nothing.
    #[serde(default)]
    pub hint: bool,
}
