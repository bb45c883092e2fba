//! What the readers of one log have found.

use indexmap::IndexMap;

use super::test_failure::words;
use crate::limits;
use crate::model::{Class, Failure, FailureSet, Identity, Kind, Symptom};
use crate::parse::Scan;
use crate::parse::output::Output;
use crate::parse::path::in_repository;
use crate::text::{file_name, head};

#[derive(Default)]
pub struct Found {
    failures: FailureSet,
    retried: FailureSet,
    /// Errors of compilers by file, and the linker's. They are failures once the build says that it failed: a
    /// configure script or a test may provoke them on purpose.
    compile_errors: IndexMap<String, Output>,
    link_errors: Option<Output>,
    step_has_failure: bool,
    /// A limit made a reader drop something.
    pub cut: bool,
}

impl Found {
    pub fn fail(&mut self, failure: Failure) {
        self.step_has_failure = true;
        self.failures.add(failure);
    }

    pub fn passed_on_retry(&mut self, failure: Failure) {
        self.retried.add(failure);
    }

    /// A reader's entry for a name, made if it is new and the limit allows.
    pub fn entry<'a, T: Default>(
        &mut self,
        table: &'a mut IndexMap<String, T>,
        name: &str,
    ) -> Option<&'a mut T> {
        let name = head(name, limits::NAME_BYTES);
        let has_room = table.len() < limits::FAILURES || table.contains_key(name);
        self.cut |= !has_room;
        has_room.then(|| table.entry(name.to_owned()).or_default())
    }

    /// Notes a compiler's error: the line that shows it, and the message alone.
    pub fn compile_error(&mut self, file: &str, line: &str, message: &str) {
        let mut errors = std::mem::take(&mut self.compile_errors);
        if let Some(output) = self.entry(&mut errors, file) {
            output.feed(line);
            output.state(Symptom::new(
                Class::Diagnostic,
                line,
                &format!("{}: {message}", file_name(file)),
                false,
            ));
        }
        self.compile_errors = errors;
    }

    pub fn link_error(&mut self, line: &str) {
        self.link_errors.get_or_insert_default().feed(line);
    }

    /// Makes failures of the errors so far. `target` names a failed link. Returns whether there were any.
    pub fn build_failed(&mut self, target: &str, command: &[&str]) -> bool {
        let command = Some(words(command));
        let failure = |kind, name: &str| Failure {
            kind,
            name: name.to_owned(),
            identity: Identity::Target(name.to_owned()),
            command: command.clone(),
            ..Failure::default()
        };
        let mut failures = Vec::new();
        for (path, output) in self.compile_errors.drain(..) {
            let file = in_repository(&path);
            let named = failure(Kind::Compile, file.as_ref().unwrap_or(&path));
            failures.push(Failure { file, files: vec![path], ..output.describe(named) });
        }
        failures.extend(
            self.link_errors.take().map(|output| output.describe(failure(Kind::Link, target))),
        );
        let has_errors = !failures.is_empty();
        failures.into_iter().for_each(|failure| self.fail(failure));
        has_errors
    }

    /// Returns whether a failure was found in the step.
    pub fn end_step(&mut self, has_failed: bool) -> bool {
        if has_failed && !self.step_has_failure {
            self.build_failed("link", &[]);
        }
        (self.compile_errors, self.link_errors) = Default::default();
        std::mem::take(&mut self.step_has_failure)
    }

    pub fn into_scan(self) -> Scan {
        let cut = self.cut || self.failures.overflowed;
        Scan {
            failures: self.failures.into_vec(),
            retried: self.retried.into_vec(),
            cut,
            ..Scan::default()
        }
    }
}
