//! A small Python project that tests with pytest on Actions, has no settings, and posts no CI
//! comments.

use crate::{Conclusion, Job, Repo, Thread, World, days, hours};

pub struct Shop {
    pub repo: Repo,
}

impl Shop {
    pub const WORKFLOW: &str = "Tests";
    pub const JOB: &str = "pytest (3.13)";
    pub const FLAKY_TEST: &str = "tests/test_sync.py::test_retry_after_outage";
    pub const FLAKY_ERROR: &str =
        "TimeoutError: the stock service sent no answer within the deadline";

    /// Creates it and installs the App.
    pub fn new(world: &World) -> Self {
        let repo = world.time.ago(days(20), || world.github.create_repo("example/shop"));
        repo.remove_premerge();
        repo.install();
        Self { repo }
    }

    /// A job in which one test fails, as pytest prints it.
    pub fn failing(job: &str, test: &str, error: &str) -> Job {
        let (file, name) = test.split_once("::").expect("a test's id");
        Job::new(job, Conclusion::Failure).printing(&format!(
            "========== test session starts ==========\n{file} ..F. [100%]\n\n\
             ========== FAILURES ==========\n__________ {name} __________\n\nE   {error}\n\n{file}:14: Error\n\
             ========== short test summary info ==========\nFAILED {test} - {error}\n\
             ========== 1 failed, 3 passed in 0.41s ==========\n"
        ))
    }

    pub fn flaking() -> Job {
        Self::failing(Self::JOB, Self::FLAKY_TEST, Self::FLAKY_ERROR)
    }

    /// Twenty commits land over ten days, and the flaky test fails on three of them. Returns its
    /// issue.
    pub fn flake_on_main(&self, world: &World) -> Thread {
        for turn in (1..=20).rev() {
            world.time.ago(hours(12 * turn), || {
                self.repo.commit(
                    &format!("Tidy the catalogue, part {}", 21 - turn),
                    ["shop/catalogue.py"],
                );
                let job = if turn % 6 == 0 { Self::flaking() } else { Job::passed(Self::JOB) };
                self.repo.run_on_main(Self::WORKFLOW, [job]);
            });
        }
        let body = format!(
            "`{}` fails now and then:\n\n```\n{}\n```",
            Self::FLAKY_TEST,
            Self::FLAKY_ERROR
        );
        world
            .time
            .ago(days(5), || self.repo.issue("test_retry_after_outage is flaky", &body).open())
    }
}
