//! The steps of an Actions job, and logs that no reader knows.

use super::logs::stream;
use super::*;
use crate::incident::likeness::{compare, outline};
use crate::model::{Class, Failure};
use crate::parse::JobStep;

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

fn error_of(output: &str) -> Option<String> {
    let [failure] = failures(&step_of("check", &format!("{output}\n{EXIT}"))).try_into().unwrap();
    failure.symptom.map(|symptom| symptom.line)
}

const MAVEN_FOOTER: &str = "[ERROR] -> [Help 1]\n[ERROR] \n\
    [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.\n\
    [ERROR] For more information about the errors and possible solutions, please read the following articles:";

#[test]
fn what_a_tool_prints_after_any_failure_is_no_error() {
    for footer in [
        MAVEN_FOOTER,
        "py: exit 1 (0.05 seconds) /toy> check pid=21\n  py: FAIL code 1 (2.01 seconds)\n  evaluation failed :( (2.05 seconds)",
        "npm ERR! code ELIFECYCLE\nnpm ERR! errno 1\nnpm ERR! toy@1.0.0 test: `check`\nnpm ERR! Failed at the toy@1.0.0 test script.\n\
         npm ERR! A complete log of this run can be found in:\nnpm ERR!     /home/a/.npm/_logs/1-debug.log",
        "FAILURE: Build failed with an exception.\n* What went wrong:\nExecution failed for task ':test'.\n\
         > There were failing tests.\n* Try:\n> Run with --scan to get full insights.\nBUILD FAILED in 2m 1s",
        "rake aborted!\nCommand failed with status (1): [ruby check.rb...]\nTasks: TOP => check",
        "Script check handling the test event returned with error code 255",
        "2 steps (1 failed, 1 passed)\n  1 test failed",
        "         MSB4181: The \"VSTestTask\" task returned false but did not log an error.\n\
         Build FAILED.\n    0 Warning(s)\n    0 Error(s)\n\nTime Elapsed 00:00:02.59",
        "error: Recipe `check` failed on line 3 with exit code 1",
    ] {
        assert_eq!(error_of(footer), None, "{footer}");
        let error = "gearc: error: no teeth";
        assert_eq!(error_of(&format!("{error}\n{footer}")).as_deref(), Some(error));
    }
}

#[test]
fn an_error_is_found_above_a_long_explanation() {
    for error in [
        "bin/rails aborted!\nActiveRecord::NoDatabase: no toy_test",
        "Bundler could not find compatible versions for gem \"rack\":",
        "/sdk/A.targets(166,5): error NETSDK1045: The current .NET SDK does not support .NET 9.0.",
    ] {
        let log = format!("{}{error}\n{}", "idle\n".repeat(40), "lib/a.rb:80:in `x'\n".repeat(40));
        assert_eq!(error_of(&log).as_deref(), Some(error));
    }
}

#[test]
fn npms_manual_is_not_its_error() {
    let error = "npm error code EUSAGE\nnpm error Missing: gears@1.0.0 from lock file";
    let manual = "npm error\nnpm error Clean install a project\nnpm error Options:\nnpm error Run \"npm help ci\" for more info";
    assert_eq!(error_of(&format!("{error}\n{manual}")).as_deref(), Some(error));
}

fn agree(ours: &str, theirs: &str) -> bool {
    let failure = |output| failures(&step_of("check", &format!("{output}\n{EXIT}"))).remove(0);
    compare(&failure(ours), &failure(theirs)).is_some()
}

#[test]
fn steps_agree_only_in_all_their_errors() {
    let agrees_only_with_itself = |template: &str| {
        let [ours, theirs] = ["teeth", "axle"].map(|part| template.replace("PART", part));
        assert!(agree(&ours, &ours) && !agree(&ours, &theirs), "{template}");
    };
    agrees_only_with_itself("error: no PART\ntidying\nerror: see `report.html`");
    agrees_only_with_itself("the PART is bent\nError: the checks did not pass");
    agrees_only_with_itself("error: no `cache` yet\nthe PART is bent");
    assert!(agree("took 3 s\nerror: no `teeth`", "fetched 9 files\nerror: no `teeth`"));
    assert!(!agree("bent", "bent"));
}

#[test]
fn a_step_that_was_stored_under_a_footer_matches_nothing() {
    let footer = MAVEN_FOOTER.lines().skip(2).collect::<Vec<_>>().join("\n");
    for stored in [
        serde_json::json!({"name": "Build", "output": "evaluation failed :(\n"}),
        serde_json::json!({"name": "Build", "symptom": {"class": "tool", "line": footer,
            "text": "[error] to see the full stack trace of the errors", "distinctive": false}}),
    ] {
        let failure: Failure = serde_json::from_value(stored).unwrap();
        assert_eq!(compare(&failure, &failure), None);
        assert_eq!(compare(&failure, &outline(&failure)), None);
    }
}

#[test]
fn a_log_is_failed_only_if_its_ci_says_so() {
    let read = |log: &str| Report::read_log(log.as_bytes()).unwrap();
    let action =
        "##[group]Run toy/setup@v1\nwith:\n##[endgroup]\n##[error]no cache\nSuccessfully set up\n";
    assert_eq!(read(&(step_of("annotate", "##[error]a remark") + action)).failures, []);
    assert_eq!(read("The command \"check\" exited with 0.\n").failures, []);
    assert_eq!(read("bent\nDone. Your build exited with 1.\n").failures.len(), 1);
    assert!(read("=== test session starts ===\ntests/test_a.py ...").cut);
}

/// A step's name, the seconds at which it began and ended, and whether it failed.
type Listed = (&'static str, Option<(i64, i64)>, bool);

fn names_in_job(log: &str, listed: &[Listed]) -> Vec<String> {
    let at = |second| jiff::Timestamp::from_second(second).unwrap();
    let listed = Vec::from_iter(listed.iter().map(|&(name, span, has_failed)| JobStep {
        name: name.into(),
        has_failed,
        span: span.map(|(start, end)| (at(start), at(end))),
    }));
    let mut reader = LogReader::new(usize::MAX);
    reader.push(log.as_bytes());
    let failed = listed.iter().find(|step| step.has_failed).map(|step| step.name.as_str());
    reader.finish_job(failed, &listed).failures.into_iter().map(|it| it.name).collect()
}

#[test]
fn what_fails_in_a_tolerated_step_is_left_out() {
    let at = |second: u32, log: &str| -> String {
        log.lines().map(|line| format!("1970-01-01T00:00:{second}.5Z {line}\n")).collect()
    };
    let tests = |name| step_of("go test", &format!("{}\n{EXIT}", TEST.replace("Spin", name)));
    let log = at(10, &tests("New")) + &at(20, &tests("Spin")) + &at(30, &step_of("upload", EXIT));
    let timed = |is_upload_red| {
        let upload = ("Upload", Some((30, 39)), is_upload_red);
        names_in_job(
            &log,
            &[("Try", Some((10, 19)), false), ("Test", Some((20, 29)), true), upload],
        )
    };
    assert_eq!(timed(false), ["toy TestSpin"]);
    assert_eq!(timed(true), ["toy TestSpin", "Upload"]);

    let log = tests("New") + &tests("Spin");
    assert_eq!(names_in_job(&log, &[("Try", None, false), ("Test", None, true)]), ["toy TestSpin"]);
    assert_eq!(names_in_job(&log, &[("Test", None, true), ("Try", None, false)]).len(), 2);
}

#[test]
fn the_tree_that_a_kept_workspace_had_is_not_the_jobs() {
    let merge = |base: &str| {
        format!("HEAD is now at 1234567 Merge {} into {}\n", "a".repeat(40), base.repeat(40))
    };
    let log =
        step_of("actions/checkout@v6", &(merge("b") + &merge("c"))) + &step_of("sh", &merge("d"));
    assert_eq!(stream(log.as_bytes(), usize::MAX).checkout.unwrap().base, "c".repeat(40));
}
