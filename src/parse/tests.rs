//! Every shape of report, and the odd forms in which each arrives.

mod buildbot;
mod diagnostics;
mod first_errors;
mod junit;
mod logs;
mod premerge;
mod runners;
mod secrets;
mod steps;
mod tools;

use proptest::prelude::*;

use super::{LogReader, Report, ReportedResult};
use crate::limits;
use crate::model::{Kind, Source};
use crate::text::testing::{seeded, soup};

const FILECHECK: &str = "Exit Code: 1

Command Output (stdout):
--
# RUN: at line 2
/b/bin/llc < /src/llvm/test/CodeGen/Toy/carry.ll | /b/bin/FileCheck /src/llvm/test/CodeGen/Toy/carry.ll
# .---command stderr------------
# | /src/llvm/test/CodeGen/Toy/carry.ll:9:10: error: CHECK: expected string not found in input
# | ; CHECK: addc r1, r2
# |          ^
# | <stdin>:4:1: note: scanning from here
# | error: only the input of the test
# `-----------------------------
# error: command failed with exit status: 1
";

const COMPILE: &str = "FAILED: [code=1] lib/Toy/CMakeFiles/LLVMToy.dir/Gear.cpp.o
/usr/bin/c++ -Werror -c /src/llvm/lib/Toy/Gear.cpp
/src/llvm/lib/Toy/Gear.cpp:12:7: error: no member named 'spin' in 'llvm::Gear'
   12 |     G.spin();
1 error generated.
";
const OBJECT: &str = "lib/Toy/CMakeFiles/LLVMToy.dir/Gear.cpp.o";

const LINK: &str = "FAILED: bin/toyc
: && /usr/bin/c++ -o bin/toyc && :
ld.lld: error: undefined symbol: llvm::Gear::spin()
>>> referenced by Wheel.cpp
";

const CHECK_WRAPPER: &str = "FAILED: test/CMakeFiles/check-llvm /b/test/CMakeFiles/check-llvm
cd /b/test && /b/bin/llvm-lit -sv .
ninja: build stopped: subcommand failed.
";

fn lit(name: &str, output: &str) -> String {
    let stars = "*".repeat(20);
    format!("{stars} TEST '{name}' FAILED {stars}\n{output}\n{stars}\n")
}

fn buildbot_comment(blocks: &str) -> String {
    format!(
        "LLVM Buildbot has detected a new failure on builder `toy-linux` running on `w1` while building `llvm` at \
         step 6 \"check\".\n\nFull details are available at: https://lab.llvm.org/buildbot/#/builders/7/builds/80\n\n\
         <details>\n<summary>Here is the relevant piece of the build log for the reference</summary>\n\n\
         ```\n{blocks}\n```\n\n</details>\n"
    )
}

fn step(log: &str) -> String {
    buildbot_comment(&format!("Step 6 (check) failure: test (failure)\n{log}"))
}

fn premerge_comment(body: &str) -> String {
    format!(
        "<!--PREMERGE ADVISOR COMMENT: Linux-->\n# :penguin: Linux x64 Test Results\n\n{body}\n\n\
         If these failures are unrelated to your changes, please open an issue.\n"
    )
}

fn entry(name: &str, output: &str) -> String {
    format!("<details>\n<summary>{name}</summary>\n\n```\n{output}\n```\n</details>\n")
}

fn failed_tests(count: usize, entries: &str) -> String {
    premerge_comment(&format!(
        "* 90 tests passed\n* {count} tests failed\n\n## Failed Tests\n\n### LLVM\n{entries}"
    ))
}

fn named(report: &Report) -> Vec<(Kind, &str)> {
    report.failures.iter().map(|failure| (failure.kind, failure.name.as_str())).collect()
}

#[track_caller]
fn check(comment: &str, failures: &[(Kind, &str)]) -> Report {
    let report = Report::parse(comment);
    assert_eq!((report.outcome, named(&report)), (ReportedResult::Failed, failures.to_vec()));
    report
}

fn one_of_each_source() -> [String; 2] {
    [
        step(&lit("LLVM :: CodeGen/Toy/carry.ll", FILECHECK)),
        failed_tests(1, &entry("LLVM.CodeGen/Toy/carry.ll", FILECHECK)),
    ]
}

fn saved(text: &str) -> Report {
    Report::parse_saved(text, &["llvm-ci".into()])
}

#[test]
fn line_endings_a_bom_and_leading_space_change_nothing() {
    for comment in one_of_each_source() {
        assert_eq!(
            Report::parse(&format!("\u{feff}\n {comment}").replace('\n', "\r\n")),
            Report::parse(&comment)
        );
        assert_eq!(saved(&comment.replace('\n', "\r")), Report::parse(&comment));
    }
}

#[test]
fn a_mailed_copy_reads_like_the_comment() {
    for comment in one_of_each_source() {
        let copy = format!("llvm-ci wrote:\n\n{comment}\nhttps://github.com/o/r/pull/5\n");
        let headers = "From: list@example.org\nSubject: Re: a change\n";
        let encoded = copy.replace('=', "=3D").replace("expected string", "expected=\n string");
        for mail in [
            format!("[llvm] A change (PR #5)\n\n{copy}"),
            format!("{headers}\n{comment}"),
            format!("{headers}\n{copy}").replace('\n', "\r\n"),
            format!("{headers}Content-Transfer-Encoding: quoted-printable\n\n{encoded}"),
        ] {
            assert_eq!(saved(&mail), Report::parse(&comment), "{mail}");
        }
    }
}

#[test]
fn quotes_and_other_bots_are_not_reports() {
    for comment in one_of_each_source() {
        for text in [
            comment.lines().map(|line| format!("> {line}\n")).collect(),
            format!("Is this mine?\n\n{comment}"),
            format!("<!--LLVM CODE FORMAT COMMENT: {{clang-format}}-->\n{comment}"),
            format!("someone wrote:\n\nllvm-ci wrote:\n\n{comment}"),
            String::new(),
        ] {
            assert!(!Report::opens(&text));
            assert_eq!(
                (saved(&text).source, saved(&text).outcome),
                (Source::Other, ReportedResult::None),
                "{text}"
            );
        }
    }
}

#[test]
fn a_comment_that_breaks_off_anywhere_still_reads_as_a_failure() {
    for comment in one_of_each_source() {
        for end in 60..comment.len() {
            let report = Report::parse(&comment[..end]);
            assert!(
                report.outcome == ReportedResult::Failed && report.failures.len() <= 1,
                "{end}: {report:?}"
            );
        }
    }
}

#[test]
fn what_our_limits_drop_is_marked_as_cut() {
    let many: String =
        (0..=limits::FAILURES).map(|n| format!("FAIL: LLVM :: t{n}.ll (1 of 9)\n")).collect();
    let report = Report::parse(&step(&many));
    assert_eq!((report.failures.len(), report.cut), (limits::FAILURES, true));
    assert!(Report::parse(&step(&"x".repeat(limits::COMMENT_BYTES))).cut);
    assert!(!Report::parse(&step(COMPILE)).cut);
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\r",
    " ",
    "é",
    "…",
    "/",
    "\\",
    ".",
    ":",
    "1",
    "99999999999999999999",
    "\x1b[31m",
    "```",
    "# | ",
    " :: ",
    "\nStep 7 (annotate) failure: ",
    "\n@@@BUILD_STEP x@@@\n",
    "\nFAILED: ",
    "[code=1] ",
    "\nFAIL: A :: b/./T/1/2",
    "\n**** TEST 'A :: é' FAILED ****\n",
    "\nScript:\n",
    "--gtest_filter=A.B",
    "\nFailed Tests (1):\n  ",
    "\n#0 0x1 in ",
    "\n<details>\n<summary>",
    "</summary>\n",
    " (Likely Already Failing)",
    "\n## Failed Tests\n",
    "\n* 2 tests failed\n",
    " a.cpp:1:2",
    ": error: ",
    "Assertion `",
    "' failed",
    "ERROR: AddressSanitizer: x",
    "undefined symbol: ",
    "<<<<<<",
    "CMake Error",
    "Program arguments: ",
    "(anonymous namespace)::",
    "CHECK: expected string not found",
    "\n##[group]Run x\n",
    "\n##[endgroup]\n",
    "\n##[error]",
    "Process completed with exit code 1.\n",
    "\n===== FAILURES =====\n___ test_a ___\nE   ",
    "\n--- FAIL: TestA (0.00s)\n",
    "\nFAIL\tpkg\t0.1s\n",
    "\npanic: ",
    "\ntest a ... FAILED\n",
    "\nthread 'a' panicked at a.rs:1:1:\n",
    "\n[ RUN      ] A.b\n",
    "\n1/1 Test #1: a ....***Failed    0.01 sec\n",
    "\nFAIL a.test.js\n  ● ",
    "\n FAIL  a.test.ts > ",
    "\nmake: *** [a] Error 1\n",
    FILECHECK,
    LINK,
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_log_in_any_frame_is_read_without_panic(log in soup(PIECES, 40)) {
        for comment in [step(&log), premerge_comment(&log), failed_tests(1, &entry("A.b", &log))] {
            prop_assert_eq!(Report::parse(&comment).outcome, ReportedResult::Failed);
        }
        prop_assert_eq!(saved(&format!("Subject: {log}")).outcome, ReportedResult::None);
    }

    #[test]
    fn a_streamed_log_reads_the_same_in_chunks_of_any_size(log in soup(PIECES, 40), size in 1..50usize) {
        let read = |size| {
            let mut reader = LogReader::new(limits::LOG_BYTES);
            log.as_bytes().chunks(size).for_each(|chunk| assert!(reader.push(chunk)));
            reader.finish(Some("job"))
        };
        prop_assert_eq!(read(size), read(usize::MAX));
    }
}
