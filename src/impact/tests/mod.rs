//! Invented failures and changes.

mod commands;
mod near;
mod reach;
mod touch;
mod trouble;

use std::sync::Arc;

use super::*;
use crate::model::Pull;
use crate::parse::Report;
use crate::profile::Profile;

/// A builder with one stage.
const BUILDER: &str = "clang-x86_64-debian-fast";
const TEST: &str = "lldb-shell :: Watch/quiet-resume.test";
const TEST_FILE: &str = "lldb/test/Shell/Watch/quiet-resume.test";
/// A file that can affect `TEST` and is not near it.
const FAR: &str = "llvm/lib/Support/Rope.cpp";
const ASSERTION: &str = "lldb: /src/llvm/lib/IR/Ledger.cpp:41: void settle(): Assertion `Open && \"ledger was closed twice\"' failed.";

fn step_on(builder: &str, step: &str, log: &str) -> Report {
    Report::parse(&format!(
        "LLVM Buildbot has detected a new failure on builder `{builder}` running on `w` while building `llvm` at step 6 \"{step}\".\n\n\
         Full details are available at: https://lab.example/#/builders/7/builds/70\n\n```\nStep 6 ({step}) failure: (failure)\n{log}\n```"
    ))
}

fn step(log: &str) -> Report {
    step_on(BUILDER, "build", log)
}

fn test_on(builder: &str, name: &str, output: &str) -> Report {
    step_on(
        builder,
        "test",
        &format!("******************** TEST '{name}' FAILED ********************\n{output}"),
    )
}

fn test(name: &str, output: &str) -> Report {
    test_on(BUILDER, name, output)
}

/// A premerge report of one test, given by lit's name.
fn premerge_on(platform: &str, name: &str, output: &str) -> Report {
    let name = name.replace(" :: ", ".");
    Report::parse(&format!(
        "<!--PREMERGE ADVISOR COMMENT: {platform}-->\n* 1 test failed\n## Failed Tests\n<details>\n<summary>{name}</summary>\n\n```\n{output}\n```\n</details>"
    ))
}

fn premerge(output: &str) -> Report {
    premerge_on("Linux", TEST, output)
}

/// A Windows link that misses a symbol.
fn link_error(program: &str, symbol: &str) -> Report {
    Report::parse(&format!(
        "<!--PREMERGE ADVISOR COMMENT: Windows-->\nThe build failed before running any tests.\n<details>\n<summary>bin/{program}.exe</summary>\n\n```\n\
         FAILED: bin/{program}.exe\nlld-link: error: undefined symbol: {symbol}\n>>> referenced by Main.cpp.obj\n```\n</details>"
    ))
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

/// A report's first failure, held against a change.
struct Case {
    report: Report,
    pull: Pull,
    profile: Arc<Profile>,
}

impl Case {
    /// The change is to `FAR`.
    fn of(report: Report) -> Self {
        Self { report, pull: Pull::default(), profile: Profile::builtin() }.changing(&[FAR])
    }

    fn changing(self, files: &[&str]) -> Self {
        self.pull(|pull| pull.files = strings(files))
    }

    fn patching(self, file: &str, patch: &str) -> Self {
        self.changing(&[file]).pull(|pull| drop(pull.patches.insert(file.into(), patch.into())))
    }

    fn pull(mut self, edit: impl FnOnce(&mut Pull)) -> Self {
        edit(&mut self.pull);
        self
    }

    /// With these entries under `profile:` in the settings.
    fn under(self, yaml: &str) -> Self {
        let settings = crate::settings::Settings::parse(
            &format!("profile: {yaml}"),
            crate::profile::Base::Llvm,
        );
        Self { profile: settings.unwrap().profile, ..self }
    }

    fn ask<T>(&self, question: fn(&Change, &Site) -> T) -> T {
        let site = Site::new(&self.profile, &self.report.source, &self.report.failures[0]);
        question(&Change::new(&self.pull, &self.profile), &site)
    }

    fn distance(&self) -> Option<Distance> {
        self.ask(out_of_reach).map(|out| out.why)
    }

    fn is_near(&self) -> bool {
        self.ask(near).is_some()
    }
}
