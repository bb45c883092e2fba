//! The steps of an Actions job, and logs that no reader knows.

use super::logs::stream;
use super::*;
use crate::model::{Class, Failure};

const EXIT: &str = "##[error]Process completed with exit code 1.";
const TEST: &str = "--- FAIL: TestSpin (0.00s)\nFAIL\ttoy\t0.1s";

fn step_of(script: &str, output: &str) -> String {
    format!(
        "##[group]Run {script}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}\n"
    )
}

fn failures(log: &str) -> Vec<Failure> {
    stream(log.as_bytes(), usize::MAX).failures
}

fn names(log: &str) -> Vec<String> {
    failures(log).into_iter().map(|failure| failure.name).collect()
}

#[test]
fn an_unknown_tool_gives_its_step_its_last_error_and_its_last_lines() {
    let noise = "error: tolerated\nworking\n".repeat(2000);
    let output = format!(
        "{noise}gearc: error: no teeth\n  in gear 3\n{}giving up\n{EXIT}",
        "tidying\n".repeat(40)
    );
    let log = step_of("setup", "fatal: harmless")
        + &step_of("gearc", &output)
        + "Post job cleanup.\nerror: late\n";
    let [failure] = failures(&log).try_into().unwrap();
    assert_eq!((failure.kind, failure.name.as_str()), (Kind::Step, "Run gearc"));
    assert_eq!(failure.symptom.unwrap().line, "gearc: error: no teeth\nin gear 3");
    assert!(failure.output.ends_with("tidying\ngiving up\n") && failure.output.len() < 16 * 1024);
}

#[test]
fn neither_the_exit_code_nor_the_script_is_an_error() {
    let [failure] =
        failures(&step_of("check || echo error: bad", &format!("2 files differ\n{EXIT}")))
            .try_into()
            .unwrap();
    assert_eq!((failure.symptom, failure.output.as_str()), (None, "2 files differ\n"));
}

#[test]
fn a_failed_test_does_not_hide_another_failed_step() {
    let tests = step_of("go test", &format!("{TEST}\n{EXIT}"));
    assert_eq!(names(&tests), ["toy TestSpin"]);
    assert_eq!(names(&(tests.clone() + &step_of("lint", EXIT))), ["toy TestSpin", "Run lint"]);
    let action = "##[group]Run toy/lint@v1\nwith:\n##[endgroup]\n##[error]issues found\n";
    assert_eq!(names(&(tests.clone() + action)), ["toy TestSpin", "Run toy/lint@v1"]);
    assert_eq!(names(&(step_of("annotate", "##[error]a remark") + &tests)), ["toy TestSpin"]);
}

#[test]
fn a_compilers_error_in_a_step_that_passed_is_no_failure() {
    let error = "probe.c:1:1: error: unknown type name 'gear'";
    assert_eq!(names(&(step_of("./configure", error) + &step_of("true", ""))), [""; 0]);
    assert_eq!(names(&step_of("cc probe.c", &format!("##[error]{error}\n{EXIT}"))), ["probe.c"]);
}

#[test]
fn a_job_that_hung_fails_in_its_step_too() {
    let hung = "##[error]The job running on runner a has exceeded the maximum execution time of 5 minutes.";
    let found = failures(&step_of(
        "test",
        &format!("{TEST}\n{hung}\n##[error]The operation was canceled."),
    ));
    assert_eq!(found.iter().map(Failure::class).collect::<Vec<_>>(), [None, Some(Class::Timeout)]);
}

#[test]
fn the_callers_name_for_the_step_is_used() {
    let mut reader = LogReader::new(usize::MAX);
    reader.push(step_of("lint", EXIT).as_bytes());
    assert_eq!(reader.finish(Some("Check style")).failures[0].name, "Check style");
}

#[test]
fn a_log_without_marks_failed_if_it_ends_in_an_error() {
    let outcome = |log: &str| Report::read_log(log.as_bytes()).unwrap().outcome;
    assert_eq!(outcome("building\nmake: *** [Makefile:2: docs] Error 1\n"), ReportedResult::Failed);
    assert_eq!(
        outcome("error: expected by a test\nok\nok\n3 tests\nall passed\n"),
        ReportedResult::Passed
    );
}

#[test]
fn tests_that_were_stopped_midway_may_hide_failures() {
    let is_cut = |log: &str| stream(log.as_bytes(), usize::MAX).cut;
    let pytest = "=== test session starts ===\ntests/test_a.py::test_one FAILED [ 50%]\ntests/test_a.py::test_two ";
    assert!(is_cut(pytest));
    assert!(!is_cut(&format!("{pytest}PASSED\n=== 1 failed, 1 passed in 0.1s ===\n")));
    for ending in
        ["##[error]Process completed with exit code 137.", "##[error]The operation was canceled."]
    {
        assert!(is_cut(&step_of("go test", &format!("{TEST}\n{ending}"))), "{ending}");
    }
    assert!(!is_cut(&step_of("go test", &format!("{TEST}\n{EXIT}"))));
}
