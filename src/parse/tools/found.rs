//! What the readers of one log have found.

use indexmap::IndexMap;

use super::diagnostics::Diagnostics;
use super::test_failure::words;
use crate::limits;
use crate::model::{Failure, FailureSet, Identity, Kind};
use crate::parse::output::Output;
use crate::text::head;

#[derive(Default)]
pub struct Found {
    /// Those of the present step.
    failures: FailureSet,
    pub retried: FailureSet,
    pub diagnostics: Diagnostics,
    /// Like diagnostics, they are a failure only once the build says that it failed.
    link_errors: Option<Output>,
    /// A limit made a reader drop something, or tests were stopped midway.
    pub cut: bool,
    /// The last run of tests began and never ended.
    pub broke_off: bool,
}

impl Found {
    pub fn fail(&mut self, failure: Failure) {
        self.failures.add(failure);
    }

    pub fn passed_on_retry(&mut self, failure: Failure) {
        self.retried.add(failure);
    }

    /// A test that failed, and may have passed when it was tried again.
    pub fn failed_once(&mut self, failure: Failure, has_passed: bool) {
        if has_passed { self.passed_on_retry(failure) } else { self.fail(failure) }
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

    pub fn link_error(&mut self, line: &str) {
        self.link_errors.get_or_insert_default().feed(line);
    }

    /// Makes failures of the compilers' and the linker's errors so far. `target` names a failed
    /// link. Returns whether there were any.
    pub fn build_failed(&mut self, target: &str, command: &[&str]) -> bool {
        let (mut failures, overflowed) = self.diagnostics.take_compile_errors();
        self.cut |= overflowed;
        failures.extend(self.link_errors.take().map(|output| {
            let (name, identity) = (target.to_owned(), Identity::Target(target.to_owned()));
            output.describe(Failure { kind: Kind::Link, name, identity, ..Failure::default() })
        }));
        let has_errors = !failures.is_empty();
        for failure in failures {
            self.fail(Failure { command: Some(words(command)), ..failure });
        }
        has_errors
    }

    /// Returns the failures that were found in the step.
    pub fn end_step(&mut self, has_failed: bool) -> Vec<Failure> {
        if has_failed && (self.failures.is_empty() || self.diagnostics.are_fatal) {
            self.build_failed("link", &[]);
            let (findings, overflowed) = self.diagnostics.take_findings();
            self.cut |= overflowed;
            self.failures.extend(findings);
        }
        (self.diagnostics, self.link_errors) = Default::default();
        self.cut |= self.failures.overflowed;
        std::mem::take(&mut self.failures).into_vec()
    }
}
