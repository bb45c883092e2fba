//! The result of one premerge job, as its comment and its log tell it.

use std::fmt::Write;

use axum::body::Bytes;

use super::failure::Kind;
use super::{Conclusion, Failure, Job};

const FOOTER: &str = "If these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), \
    please open an issue at https://github.com/llvm/llvm-project/issues and add the `infrastructure` label.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Linux,
    Windows,
}

impl Platform {
    pub(crate) const ALL: [Self; 2] = [Self::Linux, Self::Windows];

    pub(crate) fn job_name(self) -> String {
        format!("Build and Test {self:?}")
    }

    pub(crate) fn marker(self) -> String {
        format!("<!--PREMERGE ADVISOR COMMENT: {self:?}-->")
    }
}

/// One platform's result. As in LLVM, the comment lists only the tests if any failed; the log has
/// everything.
#[derive(Clone, Debug)]
pub struct Premerge {
    pub(crate) platform: Platform,
    failures: Vec<Failure>,
    detailed: bool,
    comment: Option<String>,
    log: Option<Bytes>,
    other_jobs: Vec<Job>,
}

impl Premerge {
    pub const WORKFLOW: &str = "CI Checks";

    fn new(platform: Platform, failures: impl IntoIterator<Item = Failure>) -> Self {
        let failures = failures.into_iter().collect();
        Self {
            platform,
            failures,
            detailed: true,
            comment: None,
            log: None,
            other_jobs: Vec::new(),
        }
    }

    pub fn linux(failures: impl IntoIterator<Item = Failure>) -> Self {
        Self::new(Platform::Linux, failures)
    }

    pub fn windows(failures: impl IntoIterator<Item = Failure>) -> Self {
        Self::new(Platform::Windows, failures)
    }

    pub fn passed() -> Self {
        Self::linux([])
    }

    /// The comment says only that the build failed.
    pub fn without_details(self) -> Self {
        Self { detailed: false, ..self }
    }

    /// The job fails, and this is its comment.
    pub fn with_comment(self, text: &str) -> Self {
        Self { comment: Some(text.to_owned()), ..self }
    }

    /// The job's log is exactly this.
    pub fn with_log(self, log: impl Into<Bytes>) -> Self {
        Self { log: Some(log.into()), ..self }
    }

    /// The same run has this job too, which writes no report.
    pub fn beside(mut self, job: Job) -> Self {
        self.other_jobs.push(job);
        self
    }

    /// The platform's result among `results`, or else its success.
    pub(crate) fn on(platform: Platform, results: &[Self]) -> Self {
        results
            .iter()
            .find(|result| result.platform == platform)
            .cloned()
            .unwrap_or_else(|| Self::new(platform, []))
    }

    pub(crate) fn has_failed(&self) -> bool {
        !self.failures.is_empty() || self.comment.is_some()
    }

    /// The job turns green when the advisor explains everything that the comment lists.
    pub(crate) fn job_fails(&self) -> bool {
        let listed = self.listed();
        self.has_failed()
            && (listed.is_empty() || listed.iter().any(|failure| failure.advice.is_none()))
    }

    fn listed(&self) -> Vec<&Failure> {
        let of_tests = self.failures.iter().any(Failure::is_test);
        let shown = |failure: &&Failure| {
            if of_tests { failure.is_test() } else { failure.kind == Kind::Target }
        };
        self.failures.iter().filter(|_| self.detailed).filter(shown).collect()
    }

    pub fn comment(&self) -> String {
        let emoji = if self.platform == Platform::Linux { "penguin" } else { "window" };
        let heading =
            format!("{}\n# :{emoji}: {:?} x64 Test Results", self.platform.marker(), self.platform);
        match &self.comment {
            Some(comment) => comment.clone(),
            None if self.has_failed() => format!("{heading}\n\n{}\n{FOOTER}", self.findings()),
            None => format!(
                "{heading}\n\n* 9000 tests passed\n\n:white_check_mark: The build succeeded and all tests passed."
            ),
        }
    }

    fn findings(&self) -> String {
        let listed = self.listed();
        let mut text = match listed.first() {
            None => "The build failed before running any tests. Detailed information about the build failure could \
                     not be automatically obtained.\n\nDownload the build's log file to see the details.\n"
                .to_owned(),
            Some(first) if first.is_test() => format!(
                "* 8000 tests passed\n* {} test{} failed\n\n## Failed Tests\n\
                 (click on a test name to see its output)\n",
                listed.len(),
                if listed.len() == 1 { "" } else { "s" },
            ),
            Some(_) => {
                "The build failed before running any tests. Click on a failure below to see the details.\n\n".to_owned()
            }
        };
        let mut suite = String::new();
        for failure in listed {
            if failure.is_test() && failure.junit_suite() != suite {
                suite = failure.junit_suite();
                let _ = writeln!(text, "\n### {suite}");
            }
            text += &entry(failure);
        }
        text
    }

    /// Its own job, and those beside it.
    pub(crate) fn jobs(&self) -> Vec<Job> {
        let conclusion = if self.job_fails() { Conclusion::Failure } else { Conclusion::Success };
        let mut own = Job::new(&self.platform.job_name(), conclusion).showing(&self.failures);
        if let Some(log) = &self.log {
            own = own.with_log(log.clone());
        }
        std::iter::once(own).chain(self.other_jobs.clone()).collect()
    }
}

fn entry(failure: &Failure) -> String {
    let name =
        if failure.is_test() { failure.junit_name() } else { format!("[code=1] {}", failure.name) };
    let summary = match failure.advice {
        Some(reason) => format!("<summary>{name} (Likely Already Failing)</summary>\n{reason}"),
        None => format!("<summary>{name}</summary>"),
    };
    format!("<details>\n{summary}\n\n```\n{}\n```\n</details>\n", failure.output())
}
