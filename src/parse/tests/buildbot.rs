//! The shapes of Buildbot's comment.

use super::*;
use crate::model::{BuildLink, Class};

const TEST: &str = "LLVM :: CodeGen/Toy/carry.ll";

#[test]
fn the_builder_and_its_build_are_read() {
    let report = check(&step(&lit(TEST, FILECHECK)), &[(Kind::Test, TEST)]);
    let build =
        BuildLink { site: "https://lab.llvm.org/buildbot".into(), builder_id: 7, number: 80 };
    assert_eq!(report.source, Source::Buildbot { builder: "toy-linux".into(), build: Some(build) });
}

#[test]
fn the_older_template_and_buildbots_own_mail_read_the_same() {
    let comment = step(COMPILE);
    let older = ["<details>\n<summary>", "</summary>\n", "\n</details>"]
        .iter()
        .fold(comment.clone(), |text, tag| text.replace(tag, ""));
    assert_eq!(Report::parse(&older), Report::parse(&comment));
    let mail = format!(
        "The Buildbot has detected a new failure on builder toy-linux while building llvm.\n\n\
         Full details are available at:\n    https://lab.llvm.org/buildbot/#/builders/7/builds/80\n\n\
         BUILD FAILED: failed test\n\nStep 6 (check) failure: test (failure)\n{COMPILE}\nSincerely,\nLLVM Buildbot\n"
    );
    assert_eq!(check(&mail, &[(Kind::Compile, OBJECT)]).source, Report::parse(&comment).source);
}

#[test]
fn every_failing_code_of_lit_is_a_failure_and_no_other() {
    for (code, class) in [
        ("FAIL", None),
        ("UNRESOLVED", None),
        ("XPASS", Some(Class::UnexpectedPass)),
        ("TIMEOUT", Some(Class::Timeout)),
    ] {
        let log = format!(
            "PASS: LLVM :: a.ll (1 of 5)\nXFAIL: LLVM :: b.ll (2 of 5)\nFLAKYPASS: LLVM :: c.ll (3 of 5)\n\
             {code}: {TEST} (4 of 5, 2 of 2 attempts)\nSlowest Tests (1 of 5):\n9.1s: LLVM :: a.ll\n{CHECK_WRAPPER}"
        );
        assert_eq!(check(&step(&log), &[(Kind::Test, TEST)]).failures[0].class(), class);
    }
}

#[test]
fn the_summary_adds_tests_whose_output_was_cut_off() {
    let log = format!(
        "{}Failed Tests (2):\n  {TEST}\n  Clang :: Toy/other.c\n\nTesting Time: 3s",
        lit(TEST, FILECHECK)
    );
    check(&step(&log), &[(Kind::Test, TEST), (Kind::Test, "Clang :: Toy/other.c")]);
}

#[test]
fn each_kind_of_ninja_target_is_told_apart_with_or_without_colour() {
    let log = format!(
        "{COMPILE}[2/9] Linking\n{LINK}[3/9] Generating\nFAILED: inc/Toy.inc /b/inc/Toy.inc \nerror: no record"
    );
    let failures = [
        (Kind::Compile, OBJECT),
        (Kind::Link, "bin/toyc"),
        (Kind::Build, "inc/Toy.inc /b/inc/Toy.inc"),
    ];
    let coloured = log
        .replace("FAILED: ", "\x1b[31mFAILED: \x1b[0m")
        .replace("error: ", "\x1b[0;1;31merror: \x1b[0m");
    assert_eq!(check(&step(&coloured), &failures), check(&step(&log), &failures));
}

#[test]
fn an_outer_ninja_is_only_a_wrapper() {
    let outer = "ninja: build stopped: subcommand failed.\nFAILED: runtimes/runtimes-stamps/runtimes-build\n";
    check(&step(&format!("{COMPILE}{outer}")), &[(Kind::Compile, OBJECT)]);
}

#[test]
fn a_failure_repeated_over_steps_counts_once() {
    let test = lit(TEST, FILECHECK);
    let blocks = format!(
        "Step 2 (annotate) failure: 'run.sh' (failure)\n{test}Step 5 (stage1) failure: stage1\n{test}"
    );
    assert_eq!(
        check(&buildbot_comment(&blocks), &[(Kind::Test, TEST)]).failures[0].steps,
        ["annotate", "stage1"]
    );
}

#[test]
fn a_script_that_opens_steps_is_only_their_wrapper() {
    let blocks = "Step 2 (annotate) failure: 'run.sh' (failure)\nwarning: MAP_FAILED\nStep 5 (stage1) failure: stage1\n...";
    check(&buildbot_comment(blocks), &[(Kind::Step, "stage1")]);
}

#[test]
fn the_step_is_the_failure_when_its_log_names_none() {
    for (log, class) in [
        (
            "CMake Error at CMakeLists.txt:3 (find_package):\n  Could not find Toy",
            Some(Class::Cmake),
        ),
        (
            "command timed out: 1200 seconds without output running [b'ninja'], attempting to kill",
            Some(Class::Timeout),
        ),
        ("program finished with exit code 1", None),
    ] {
        assert_eq!(check(&step(log), &[(Kind::Step, "check")]).failures[0].class(), class);
    }
    check(&buildbot_comment(""), &[(Kind::Step, "check")]);
}

#[test]
fn what_a_test_quotes_is_no_failure() {
    let quoted = "# | FAIL: inner :: x.txt (1 of 1)\n# | FAILED: inner.o\nFAIL: LLDB (clang-x86_64) :: test_step\nFAILED: own.o";
    check(&step(&lit(TEST, quoted)), &[(Kind::Test, TEST)]);
}

#[test]
fn fences_and_step_headers_in_a_log_do_not_end_it() {
    let log = format!("```\n</details>\nStep 1 (fake) failure: x\n{COMPILE}");
    assert_eq!(check(&step(&log), &[(Kind::Compile, OBJECT)]).failures[0].steps, ["check"]);
}

#[test]
fn a_forks_buildbot_is_read_in_its_own_wording() {
    let ours = step(COMPILE);
    for opening in [
        "Acme Toolchain Buildbot has detected a new failure on builder",
        "Buildbot has detected a failed build on builder",
        "A new failure has been detected on builder",
    ] {
        let theirs = ours.replace("LLVM Buildbot has detected a new failure on builder", opening);
        assert!(Report::opens(&theirs));
        assert_eq!(Report::parse(&theirs), Report::parse(&ours));
    }
    assert!(!Report::opens(&format!("Why do I get this: {ours}")));

    let stock = "A failed build has been detected on builder toy while building gears.\n\n\
                 Full details are available at:\n    https://ci.example/#/builders/3/builds/9\n\n\
                 Worker: w2\n\nSteps:\n\n- 0: git ( success )\n\n- 1: compile ( failure )\n";
    let report = check(stock, &[(Kind::Step, "compile")]);
    assert_eq!((report.source.builder().as_str(), report.worker.as_deref()), ("toy", Some("w2")));
}
