//! Recognises a gate: a job that only sums up other jobs, such as "all green".
//!
//! A gate is left out of the verdict, so a real check must never pass for one. A quick linter that
//! had to wait for a runner has a gate's timing, so the log must show it too.

use jiff::SignedDuration;

use crate::clock::minutes;
use crate::github::model::{Conclusion, Job};
use crate::text::re;

/// No time limit is shorter, and no gate takes longer.
const BRIEF: SignedDuration = minutes(1);
/// No gate's log is longer.
pub const LOG_BYTES: usize = 1 << 20;

pub fn is_brief(job: &Job) -> bool {
    job.span().is_some_and(|(start, end)| end < start + BRIEF)
}

/// The other jobs of its attempt.
pub fn siblings<'a>(job: &'a Job, all: &'a [Job]) -> impl Iterator<Item = &'a Job> {
    all.iter().filter(|other| other.id != job.id && other.run_attempt == job.run_attempt)
}

/// Whether a job has a gate's timing: it starts when the others have ended, one of which is not
/// green, and takes seconds.
pub fn may_be_gate(job: &Job, all: &[Job]) -> bool {
    let has_ended_before = |other: &Job, later: &Job| {
        other.completed_at.is_some() && other.completed_at <= later.started_at
    };
    let ran = siblings(job, all).filter(|other| other.conclusion != Some(Conclusion::Skipped));
    let (earlier, beside): (Vec<_>, Vec<_>) = ran.partition(|other| has_ended_before(other, job));
    let sums_up_a_failure =
        earlier.iter().any(|other| other.conclusion != Some(Conclusion::Success));
    // Such as a second gate, or a job that publishes the results.
    let also_waited = |other: &&Job| {
        let mut long = earlier.iter().filter(|it| !is_brief(it)).peekable();
        long.peek().is_some() && long.all(|it| has_ended_before(it, other))
    };
    is_brief(job) && sums_up_a_failure && beside.iter().all(also_waited)
}

/// Whether each step that logged an error is a gate's: it is handed other jobs' results, speaks of
/// jobs, or runs no program and so has checked nothing.
pub fn is_log_of_gate(log: &str) -> bool {
    let log = re!(r"(?m)^\x{feff}?[0-9T:.-]+Z |\x1b\[[0-9;]*m|\r").replace_all(log, "");
    let steps = log.split("##[group]Run ").flat_map(|step| step.split("Post job cleanup."));
    let mut failed = steps.filter(|step| step.contains("##[error]")).peekable();
    let is_about_jobs = re!(concat!(
        r#"["' =](failure|cancelled|success)["',]|: (failure|cancelled)\b"#,
        r"|\s[Jj]obs?\b|\bneeds[._)]|\bNEEDS|[Rr]equired check",
    ));
    failed.peek().is_some() && failed.all(|step| is_about_jobs.is_match(step) || only_exits(step))
}

/// The runner logs a step's script before the line that names its shell.
fn only_exits(step: &str) -> bool {
    let checks_nothing = re!(r"^\s*(echo [^$`|]*|exit [0-9]+|false|#.*)?\s*$");
    step.split_once("\nshell: ").is_some_and(|(script, _)| {
        script.split(['\n', ';', '&']).all(|command| checks_nothing.is_match(command))
    })
}

#[cfg(test)]
mod tests {
    use super::is_log_of_gate;

    fn check(script: &str, output: &str) -> bool {
        let title = script.lines().next().unwrap();
        let script = Vec::from_iter(script.lines().map(|line| format!("\x1b[36;1m{line}\x1b[0m")));
        let log = format!(
            "Complete job name: last\n##[group]Run {title}\n{}\nshell: /usr/bin/bash -e {{0}}\n\
             ##[endgroup]\n{output}\n##[error]Process completed with exit code 1.\n\
             Post job cleanup.\nCleaning up orphan processes",
            script.join("\n")
        );
        let stamped = log.lines().map(|line| format!("2026-03-01T10:00:00.1234567Z {line}\r\n"));
        is_log_of_gate(&String::from_iter(stamped))
    }

    #[test]
    fn a_gate_looks_at_other_jobs_or_at_nothing() {
        assert!(check("exit 1", ""));
        assert!(check("echo 'Something is red'\nexit 1", "Something is red"));
        assert!(check(
            r#"jq -e 'all(.result == "success")' <<< '{"a": {"result": "failure"}}'"#,
            ""
        ));
        assert!(check(r#"test "cancelled" = "success""#, ""));
        assert!(check(r#"jq -e 'all(.result == "success")' results.json"#, "false"));
        assert!(check("./ci/conclude $NEEDS", ""));
        assert!(check("./ci/sum-up", "A required job did not succeed"));
    }

    #[test]
    fn a_quick_check_is_no_gate() {
        assert!(!check("typos", "error: `teh` should be `the`"));
        assert!(!check(r#"test -z "$(gofmt -l .)""#, ""));
        assert!(!check("echo Linting\n./lint --jobs 4", "1 failure in 3 files"));
        assert!(!check("./format", "main.c needs formatting"));
        assert!(!check("echo Linting && ./lint", ""));
        assert!(!is_log_of_gate(""));
    }
}
