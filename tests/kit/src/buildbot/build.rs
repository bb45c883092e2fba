//! A build, its steps and logs, and the comment that Buildbot makes of them.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::ci::{Failure, lit_log, ninja_log};
use crate::github::Commit;

const EXCERPT_LINES: usize = 50;
const LINES_BEFORE_ANCHOR: usize = 10;
const MOST_TEST_LOGS: usize = 20;

/// With Buildbot's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuildResult {
    Success = 0,
    Failure = 2,
    Exception = 4,
}

pub struct Build {
    /// Counted over all builders, unlike `number`.
    pub id: u64,
    pub number: u64,
    pub worker: u64,
    pub revision: String,
    pub branch: String,
    pub changes: Vec<Commit>,
    /// Absent while it runs.
    pub outcome: Option<BuildResult>,
    pub steps: Vec<Step>,
    pub started_at: Timestamp,
    pub ended_at: Timestamp,
}

#[derive(Clone)]
pub struct Step {
    pub number: u64,
    pub name: String,
    pub outcome: BuildResult,
    /// `stdio` comes first.
    pub logs: Vec<Log>,
}

#[derive(Clone)]
pub struct Log {
    pub name: String,
    pub text: String,
    pub is_deleted: bool,
}

impl Step {
    fn new(number: u64, name: &str, failed: bool, stdio: String) -> Self {
        let outcome = if failed { BuildResult::Failure } else { BuildResult::Success };
        Self {
            number,
            name: name.to_owned(),
            outcome,
            logs: vec![Log { name: "stdio".to_owned(), text: stdio, is_deleted: false }],
        }
    }

    pub fn passed(number: u64, name: &str) -> Self {
        Self::new(number, name, false, "program finished with exit code 0\n".to_owned())
    }

    /// The steps of a build with these failures. Tests do not run after a failed compilation.
    pub fn all(failures: &[Failure]) -> Vec<Self> {
        let broken = !failures.iter().all(Failure::is_test);
        let mut steps = vec![
            Self { logs: Vec::new(), ..Self::passed(0, "worker_preparation") },
            Self::passed(1, "checkout"),
            Self::passed(2, "cmake-configure"),
            Self::new(3, "build-unified-tree", broken, ninja_log(failures)),
        ];
        if !broken {
            let mut tests = Self::new(
                4,
                "test-build-unified-tree-check-all",
                !failures.is_empty(),
                lit_log(failures),
            );
            let own_logs = failures.iter().map(|test| Log {
                name: test.log_name(),
                text: test.lit_block(),
                is_deleted: false,
            });
            tests.logs.extend(own_logs.take(MOST_TEST_LOGS));
            steps.push(tests);
        }
        steps
    }

    /// The failed steps of a real comment, each with its excerpt for a log.
    pub fn quoted_in(comment: &str) -> Vec<Self> {
        let (excerpts, _) = comment.rsplit_once("\n```").expect("a fenced excerpt");
        let step = |block: &str| {
            let (header, excerpt) = block.split_once('\n')?;
            let (number, name) = header.split_once(") failure")?.0.split_once(" (")?;
            Some(Self::new(
                number.parse().ok()?,
                name,
                true,
                format!("{}\n", excerpt.trim_start_matches("...\n")),
            ))
        };
        excerpts
            .split("\nStep ")
            .skip(1)
            .map(|block| step(block).expect("a step's header"))
            .collect()
    }

    pub fn state(&self) -> String {
        let verb = self.name.split('-').next().unwrap_or("");
        if self.outcome == BuildResult::Success {
            verb.to_owned()
        } else {
            format!("{verb} (failure)")
        }
    }

    /// The start of the first failed test's own log, or else the part of `stdio` around the first
    /// failure.
    fn excerpt(&self) -> String {
        if let Some(log) = self.logs.iter().find(|log| log.name.starts_with("FAIL: ")) {
            let more = log.text.lines().nth(EXCERPT_LINES).map(|_| "...");
            return log.text.lines().take(EXCERPT_LINES).chain(more).collect::<Vec<_>>().join("\n");
        }
        let lines: Vec<&str> = self.logs[0].text.lines().collect();
        let start = match lines
            .iter()
            .position(|line| line.starts_with("FAIL:") || line.contains("FAILED"))
        {
            Some(anchor) => anchor.saturating_sub(LINES_BEFORE_ANCHOR),
            None => lines.len().saturating_sub(EXCERPT_LINES - 1),
        };
        let shown = (start > 0).then_some("...").into_iter().chain(lines[start..].iter().copied());
        shown.take(EXCERPT_LINES).collect::<Vec<_>>().join("\n")
    }
}

impl Build {
    pub fn comment(&self, builder_id: u64, builder: &str, worker: &str) -> String {
        let step = self
            .steps
            .iter()
            .find(|step| step.outcome == BuildResult::Failure)
            .expect("at least one failure");
        let files = self.changes.iter().flat_map(|commit| &commit.files);
        let projects: BTreeSet<_> =
            files.map(|it| it.path.split_once('/').map_or("llvm-project", |it| it.0)).collect();
        let Step { number, name, .. } = step;
        format!(
            "LLVM Buildbot has detected a new failure on builder `{builder}` running on `{worker}` while building \
             `{projects}` at step {number} \"{name}\".\n\n\
             Full details are available at: https://lab.llvm.org/buildbot/#/builders/{builder_id}/builds/{build}\n\n\
             <details>\n<summary>Here is the relevant piece of the build log for the reference</summary>\n\n\
             ```\nStep {number} ({name}) failure: {state}\n{excerpt}\n\n```\n\n</details>",
            projects = Vec::from_iter(projects).join(","),
            build = self.number,
            state = step.state(),
            excerpt = step.excerpt(),
        )
    }
}
