//! One failure, and what makes it the same in lit's, junit's and ninja's spelling.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Agreement, ChangedPackage, Class, Symptom};
use crate::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Test,
    Compile,
    Link,
    /// Any other ninja target.
    Build,
    /// A step or job whose log names nothing that failed.
    #[default]
    Step,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Identity {
    /// In junit's spelling, which loses information: other spellings are converted to it, never
    /// back.
    Test { suite: String, path: String },
    /// A googletest binary whose failing case is unknown. Shard numbers vary, so it identifies no
    /// test.
    Shard { suite: String, path: String },
    /// A ninja output, without what differs between platforms.
    Target(String),
    #[default]
    Step,
}

/// Why the premerge advisor says `(Likely Already Failing)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Flaky,
    FailingAtBase,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub kind: Kind,
    /// As the report spells it.
    pub name: String,
    pub identity: Identity,
    /// The googletest case, as `Suite/Case`.
    pub case: Option<String>,
    /// The test's or the error's path in the repository, where the log gives it.
    pub file: Option<String>,
    /// The words of the tool's own command that reproduces it, such as `pytest` and `path::name`.
    /// `None` for lit and ninja, whose commands the profile gives, and empty if the tool is
    /// unknown.
    pub command: Option<Vec<String>>,
    /// The Buildbot steps that show it.
    pub steps: Vec<String>,
    pub symptom: Option<Symptom>,
    /// Files in its errors and top stack frames, as the log spells them.
    pub files: Vec<String>,
    /// What the linker or the compiler could not find.
    pub symbols: Vec<String>,
    /// Names of the source files that need the missing symbols.
    pub referrers: Vec<String>,
    /// The program that crashed.
    pub crashed: Option<String>,
    pub advice: Option<Advice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<ChangedPackage>,
    /// A bounded excerpt of its output.
    pub output: String,
}

/// A path as junit writes it: dots in folder names become underscores.
pub fn junit_path(path: &str) -> String {
    match path.rsplit_once('/') {
        Some((folders, file)) => format!("{}/{file}", folders.replace('.', "_")),
        None => path.to_owned(),
    }
}

impl Failure {
    pub fn class(&self) -> Option<Class> {
        self.symptom.as_ref().map(|symptom| symptom.class)
    }

    /// Whether it is a test that lit did not run, but pytest, for instance.
    pub fn is_test_of_another_tool(&self) -> bool {
        self.kind == Kind::Test && self.command.is_some()
    }

    /// The lit suite and the path in it.
    pub fn test_path(&self) -> Option<(&str, &str)> {
        match &self.identity {
            Identity::Test { suite, path } | Identity::Shard { suite, path } => Some((suite, path)),
            Identity::Target(_) | Identity::Step => None,
        }
    }

    /// One string for all spellings of its name.
    pub fn label(&self) -> String {
        match &self.identity {
            Identity::Test { suite, path } | Identity::Shard { suite, path } => {
                format!("{suite} :: {path}")
            }
            Identity::Target(target) => target.clone(),
            Identity::Step => self.name.clone(),
        }
    }
}

/// Failures in the order seen, each once, up to the limit.
#[derive(Default)]
pub struct FailureSet {
    failures: Vec<Failure>,
    /// Positions by label and by name: a crashed shard has its case in one place and only its name
    /// in another.
    known: HashMap<String, Vec<usize>>,
    pub overflowed: bool,
}

impl FailureSet {
    /// Adds a failure, or merges it with its repeat. The same test with another symptom is another
    /// failure.
    pub fn add(&mut self, failure: Failure) {
        let label = failure.label();
        let by =
            if matches!(failure.identity, Identity::Shard { .. }) { &failure.name } else { &label };
        let repeats = |known: &Failure| {
            Symptom::compare(known.symptom.as_ref(), failure.symptom.as_ref())
                != Agreement::Conflict
        };
        let repeat = self
            .known
            .get(by)
            .into_iter()
            .flatten()
            .copied()
            .find(|&at| repeats(&self.failures[at]));
        if let Some(at) = repeat {
            merge(&mut self.failures[at], failure);
        } else if self.failures.len() < limits::FAILURES {
            for key in [label, failure.name.clone()] {
                self.known.entry(key).or_default().push(self.failures.len());
            }
            self.failures.push(failure);
        } else {
            self.overflowed = true;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.failures.is_empty()
    }

    pub fn into_vec(self) -> Vec<Failure> {
        self.failures
    }
}

impl Extend<Failure> for FailureSet {
    fn extend<I: IntoIterator<Item = Failure>>(&mut self, failures: I) {
        failures.into_iter().for_each(|failure| self.add(failure));
    }
}

/// Keeps the first name and the fuller account.
fn merge(known: &mut Failure, mut repeat: Failure) {
    let told = |failure: &Failure| {
        (failure.symptom.as_ref().map(|symptom| symptom.text.len()), failure.output.len())
    };
    let mut steps = std::mem::take(&mut known.steps);
    repeat.steps.retain(|step| !steps.contains(step));
    steps.extend(repeat.steps.drain(..).take(20usize.saturating_sub(steps.len())));
    if told(&repeat) > told(known) {
        let (name, identity) =
            (std::mem::take(&mut known.name), std::mem::take(&mut known.identity));
        *known =
            Failure { name, identity, case: known.case.take(), advice: known.advice, ..repeat };
    }
    known.steps = steps;
}
