//! Invented failures, pull requests and issues, and a short spelling of what is made of them.

mod blame;
mod causes;
mod families;
mod issues;
mod keys;
mod later;
mod main_runs;
mod outsiders;
mod pins;
mod reports;
mod witnesses;
mod wording;

use jiff::{SignedDuration, Timestamp};

use super::*;
use crate::context::{Aftermath, Commit, Context, Log, Sighting};
use crate::incident::{Likeness, pin};
use crate::model::{Correction, Failure, Issue, IssueState, IssueText, Pull, RunResult};
use crate::parse::Report;
use crate::profile::{Base, Profile};

const BUILDER: &str = "clang-x86_64-debian-fast";
const TEST: &str = "lldb-shell :: Watch/quiet-resume.test";
const TEST_FILE: &str = "lldb/test/Shell/Watch/quiet-resume.test";
/// A file that can affect `TEST` and is not near it, and one that is.
const FAR: &str = "llvm/lib/Support/Rope.cpp";
const NEAR: &str = "lldb/source/Watch/Trap.cpp";
const MISMATCH: &str = "quiet-resume.test:7:10: error: CHECK: expected string not found in input\n# CHECK: resumed twice";
const OTHER_MISMATCH: &str =
    "quiet-resume.test:3:10: error: CHECK: expected string not found in input\n# CHECK: launched";
const ASSERTION: &str = "lldb: /src/llvm/lib/IR/Ledger.cpp:41: void settle(): Assertion `Open && \"ledger was closed twice\"' failed.";
const TIMEOUT: &str = "Timeout: Reached timeout of 600 seconds";

/// Days from the judged report.
fn day(days: f64) -> Option<Timestamp> {
    let report: Timestamp = "2031-05-20T12:00:00Z".parse().unwrap();
    Some(report + SignedDuration::from_secs_f64(days * 86_400.0))
}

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

fn pull(number: u64, files: &[&str]) -> Pull {
    let (title, author) =
        (format!("Tidy corner {}", "x".repeat(number as usize % 50)), format!("dev{number}"));
    Pull { number: Some(number), title, author, files: strings(files), ..Pull::default() }
}

/// The report on another pull request, which changes nothing of interest.
fn seen(number: u64, days: f64, report: Report) -> Sighting {
    let merged_at = day(days - 0.02).filter(|_| report.source.is_buildbot());
    let pull = Pull { merged_at, ..pull(number, &[&format!("llvm/lib/Object/Other{number}.cpp")]) };
    Sighting { at: day(days), pull_request: pull, report, ..Sighting::default() }
}

impl Sighting {
    fn with(mut self, edit: impl FnOnce(&mut Pull)) -> Self {
        edit(&mut self.pull_request);
        self
    }
}

fn issue(days: f64, title: &str, body: &str) -> Issue {
    Issue {
        number: 900,
        title: title.into(),
        body: body.into(),
        author: "reporter".into(),
        created_at: day(days),
        ..Issue::default()
    }
}

fn flaky_issue() -> Issue {
    issue(-20.0, "Watch/quiet-resume.test is flaky", "")
}

fn fenced(log: &str) -> String {
    format!("```\n{log}\n```")
}

fn correction(related: bool, triager: bool) -> Correction {
    Correction { by: "maintainer".into(), at: day(0.1), related, triager, ..Correction::default() }
}

#[derive(Clone)]
struct Case {
    report: Report,
    context: Context,
}

impl Case {
    /// A report on pull request 100, which changes `FAR`.
    fn of(report: Report) -> Self {
        let merged_at = day(-0.02).filter(|_| report.source.is_buildbot());
        let pull_request = Pull { created_at: day(-5.0), merged_at, ..pull(100, &[FAR]) };
        Self { report, context: Context { at: day(0.0), pull_request, ..Context::default() } }
    }

    fn changing(self, files: &[&str]) -> Self {
        self.pull(|pull| pull.files = strings(files))
    }

    fn patching(self, file: &str, patch: &str) -> Self {
        self.changing(&[file]).pull(|pull| drop(pull.patches.insert(file.into(), patch.into())))
    }

    fn pull(mut self, edit: impl FnOnce(&mut Pull)) -> Self {
        edit(&mut self.context.pull_request);
        self
    }

    fn finding(mut self, edit: impl FnOnce(&mut Aftermath)) -> Self {
        edit(&mut self.context.findings);
        self
    }

    fn issue(mut self, issue: Issue) -> Self {
        self.context.issues.push(issue);
        self
    }

    fn seen(mut self, sighting: Sighting) -> Self {
        self.context.history.push(sighting);
        self
    }

    fn failure(&self) -> &Failure {
        &self.report.failures[0]
    }

    fn judged(&self) -> AlarmVerdict {
        judge(self.context.clone().facts(&self.report, Timestamp::MAX), &Profile::of(Base::Llvm))
    }

    /// The verdict, the rule and the first failure's evidence, such as
    /// `related by near: near`. The last rule goes unnamed.
    fn says(&self) -> String {
        let judged = self.judged();
        let spell = |finding: &Finding| {
            let value = serde_json::to_value(&finding.evidence).unwrap();
            Vec::from_iter(["kind", "why", "likeness"].iter().filter_map(|key| value[key].as_str()))
                .join(" ")
        };
        let findings = Vec::from_iter(judged.failures[0].findings.iter().map(spell)).join(", ");
        let verdict = format!("{:?}", judged.verdict).to_lowercase();
        let decision = match judged.failures[0].rule {
            "no_evidence" => verdict,
            rule => format!("{verdict} by {rule}"),
        };
        if findings.is_empty() { decision } else { format!("{decision}: {findings}") }
    }

    #[track_caller]
    fn gives(&self, expected: &str) {
        assert_eq!(self.says(), expected);
    }
}
