//! Makes failures from the names that lit, junit and ninja give them.

use super::path::in_repository;
use crate::limits::NAME_BYTES;
use crate::model::{Class, Failure, Identity, Kind, junit_path};
use crate::text::{head, re};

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
        let at_top = path
            .strip_prefix(suite)
            .and_then(|rest| rest.strip_prefix('/'))
            .filter(|file| !file.contains('/'));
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
        let name =
            re!(r"^\[code=-?[0-9]+\] ").replace(head(outputs, NAME_BYTES), "").trim().to_owned();
        let first = name.split(' ').next().unwrap_or("").replace('\\', "/");
        let kind = if re!(r"\.(o|obj|pch|gch|pcm)$").is_match(&first) {
            Kind::Compile
        } else if re!(r"\.(a|so|so\.[^/]+|dylib|dll|exe|lib)$|(^|/)bin/[^/.]+$|Tests$")
            .is_match(&first)
        {
            Kind::Link
        } else {
            Kind::Build
        };
        let target =
            re!(r"\.(o|obj|exe)$").replace(&first, "").replace("CMakeFiles/obj.", "CMakeFiles/");
        Self { kind, name, identity: Identity::Target(target), ..Self::default() }
    }

    pub fn step(name: &str) -> Self {
        Self { name: head(name, NAME_BYTES).to_owned(), ..Self::default() }
    }

    /// Applies what the output told of the failure's identity and kind.
    pub(super) fn settled(mut self) -> Self {
        if let (Identity::Shard { suite, path }, Some(case)) = (&self.identity, &self.case) {
            self.identity = Identity::Test { suite: suite.clone(), path: format!("{path}/{case}") };
        }
        if self.kind == Kind::Build
            && self.class() == Some(Class::Linker)
            && !self.name.contains(' ')
        {
            self.kind = Kind::Link;
        }
        if self.kind == Kind::Compile {
            self.file = self.files.first().and_then(|file| in_repository(file));
        }
        self
    }

    /// Whether it is a ninja target that fails because something inside it did.
    pub(super) fn is_wrapper(&self) -> bool {
        let lit_died =
            self.symptom.as_ref().is_some_and(|symptom| symptom.line.contains(": fatal: "));
        self.kind == Kind::Build
            && !lit_died
            && re!(r"^[^ ]*(CMakeFiles[/\\](check-|test\.util)|-stamps[/\\])").is_match(&self.name)
    }
}
