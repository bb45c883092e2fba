//! One failure, and what makes it the same in lit's, junit's and ninja's spelling.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Agreement, Class, Symptom};
use crate::limits;
use crate::text::{head, re};

const NAME_BYTES: usize = 2000;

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
    /// In junit's spelling, which loses information: other spellings are converted to it, never back.
    Test { suite: String, path: String },
    /// A googletest binary whose failing case is unknown. Shard numbers vary, so it identifies no test.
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
    /// A test by lit's name, `suite :: path`.
    pub(super) fn lit_test(name: &str) -> Self {
        let name = head(name, NAME_BYTES);
        let (suite, path) = name.rsplit_once(" :: ").unwrap_or(("", name));
        Self::test(name, suite.replace('.', "-"), &junit_path(&path.replace('\\', "/")))
    }

    /// A test by junit's name, `suite.path`.
    pub(super) fn junit_test(name: &str) -> Self {
        let name = head(name, NAME_BYTES);
        let (suite, path) = name.split_once('.').unwrap_or(("", name));
        let at_top =
            path.strip_prefix(suite).and_then(|rest| rest.strip_prefix('/')).filter(|file| !file.contains('/'));
        Self::test(name, suite.to_owned(), at_top.unwrap_or(path))
    }

    fn test(name: &str, suite: String, path: &str) -> Self {
        let failure = Self { kind: Kind::Test, name: name.to_owned(), ..Self::default() };
        let Some(found) = re!(r"^((?:.*/)?_/[^/]+?)(?:_exe)?/(.+)$").captures(path) else {
            return Self { identity: Identity::Test { suite, path: path.to_owned() }, ..failure };
        };
        let unnamed = re!(r"^[0-9]+(/[0-9]+)?$|^failed_to_discover").is_match(&found[2]);
        let case = (!unnamed).then(|| found[2].replace('.', "/"));
        Self { identity: Identity::Shard { suite, path: found[1].to_owned() }, case, ..failure }
    }

    /// A ninja target, by all that follows `FAILED: `.
    pub(super) fn target(outputs: &str) -> Self {
        let name = re!(r"^\[code=-?[0-9]+\] ").replace(head(outputs, NAME_BYTES), "").trim().to_owned();
        let first = name.split(' ').next().unwrap_or("").replace('\\', "/");
        let kind = if re!(r"\.(o|obj|pch|gch|pcm)$").is_match(&first) {
            Kind::Compile
        } else if re!(r"\.(a|so|so\.[^/]+|dylib|dll|exe|lib)$|(^|/)bin/[^/.]+$|Tests$").is_match(&first) {
            Kind::Link
        } else {
            Kind::Build
        };
        let target = re!(r"\.(o|obj|exe)$").replace(&first, "").replace("CMakeFiles/obj.", "CMakeFiles/");
        Self { kind, name, identity: Identity::Target(target), ..Self::default() }
    }

    pub(super) fn step(name: &str) -> Self {
        Self { name: head(name, NAME_BYTES).to_owned(), ..Self::default() }
    }

    /// Applies what the output told of the failure's identity and kind.
    pub(super) fn settled(mut self) -> Self {
        if let (Identity::Shard { suite, path }, Some(case)) = (&self.identity, &self.case) {
            self.identity = Identity::Test { suite: suite.clone(), path: format!("{path}/{case}") };
        }
        if self.kind == Kind::Build && self.class() == Some(Class::Linker) && !self.name.contains(' ') {
            self.kind = Kind::Link;
        }
        self
    }

    pub fn class(&self) -> Option<Class> {
        self.symptom.as_ref().map(|symptom| symptom.class)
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
            Identity::Test { suite, path } | Identity::Shard { suite, path } => format!("{suite} :: {path}"),
            Identity::Target(target) => target.clone(),
            Identity::Step => self.name.clone(),
        }
    }

    /// Whether it is a ninja target that fails because something inside it did.
    pub(super) fn is_wrapper(&self) -> bool {
        let lit_died = self.symptom.as_ref().is_some_and(|symptom| symptom.line.contains(": fatal: "));
        self.kind == Kind::Build && !lit_died && re!(r"^[^ ]*(CMakeFiles[/\\]check-|-stamps[/\\])").is_match(&self.name)
    }
}

/// Failures in the order seen, each once, up to the limit.
#[derive(Default)]
pub struct FailureSet {
    failures: Vec<Failure>,
    /// Positions by label and by name: a crashed shard has its case in one place and only its name in another.
    known: HashMap<String, Vec<usize>>,
    pub overflowed: bool,
}

impl FailureSet {
    /// Adds a failure, or merges it with its repeat. The same test with another symptom is another failure.
    pub fn add(&mut self, failure: Failure) {
        let label = failure.label();
        let by = if matches!(failure.identity, Identity::Shard { .. }) { &failure.name } else { &label };
        let repeats =
            |known: &Failure| Symptom::compare(known.symptom.as_ref(), failure.symptom.as_ref()) != Agreement::Conflict;
        let repeat = self.known.get(by).into_iter().flatten().copied().find(|&at| repeats(&self.failures[at]));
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
    let told = |failure: &Failure| (failure.symptom.as_ref().map(|symptom| symptom.text.len()), failure.output.len());
    let mut steps = std::mem::take(&mut known.steps);
    repeat.steps.retain(|step| !steps.contains(step));
    steps.extend(repeat.steps.drain(..).take(20usize.saturating_sub(steps.len())));
    if told(&repeat) > told(known) {
        let (name, identity) = (std::mem::take(&mut known.name), std::mem::take(&mut known.identity));
        *known = Failure { name, identity, case: known.case.take(), advice: known.advice, ..repeat };
    }
    known.steps = steps;
}
