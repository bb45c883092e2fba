//! Each tool's output, cut down to what its reader goes by.

use super::logs::stream;
use crate::model::{Class, Failure};
use crate::parse::Scan;

const TOP: &str = "/home/runner/work/toy/toy";

/// Reads a log as it is and as Actions stores it, far from any other cue, and expects the same of
/// both.
pub fn scan(log: &str) -> Scan {
    let log = format!("{0}{1}\n{0}", "idle\n".repeat(40), log.replace("$TOP", TOP));
    let stamped: String = log
        .lines()
        .map(|line| format!("2030-01-02T03:04:05.678Z \x1b[1m{line}\x1b[0m\r\n"))
        .collect();
    let scan = stream(log.as_bytes(), usize::MAX);
    assert_eq!(stream(stamped.as_bytes(), usize::MAX), scan);
    scan
}

/// Each failure as `label | file | first line of its error`.
pub fn rows(failures: &[Failure]) -> Vec<String> {
    let row = |failure: &Failure| {
        let error = failure.symptom.as_ref().and_then(|symptom| symptom.line.lines().next());
        format!(
            "{} | {} | {}",
            failure.label(),
            failure.file.as_deref().unwrap_or("-"),
            error.unwrap_or("-")
        )
    };
    failures.iter().map(row).collect()
}

#[track_caller]
pub fn check(log: &str, expected: &[&str]) -> Scan {
    let scan = scan(log);
    assert_eq!(rows(&scan.failures), expected);
    scan
}

pub fn retried(scan: &Scan) -> Vec<String> {
    scan.retried.iter().map(Failure::label).collect()
}

pub fn command(scan: &Scan) -> String {
    scan.failures[0].command.as_ref().unwrap().join(" ")
}

const PYTEST_TRACEBACKS: &str = "===== FAILURES =====
_____ TestGear.test_spin[a - b] _____
t/test_gear.py:8: in test_spin
E   KeyError: 'k'

The above exception was the direct cause of the following exception:
t/test_gear.py:9: in test_spin
E   ValueError: stuck
----- Captured stdout call -----
FAILED t/other.py::test_printed - no
--- FAIL: TestPrinted (0.00s)
";
const PYTEST_SUMMARY: &str = "===== short test summary info =====
FAILED t/test_gear.py::TestGear::test_spin[a - b] - ValueError: stuck
";

#[test]
fn pytest_is_read_from_its_tracebacks_its_summary_or_both() {
    let expected =
        "pytest :: t/test_gear.py::TestGear::test_spin[a - b] | t/test_gear.py | ValueError: stuck";
    for log in [PYTEST_TRACEBACKS, PYTEST_SUMMARY, &format!("{PYTEST_TRACEBACKS}{PYTEST_SUMMARY}")]
    {
        let scan = check(&format!("{log}1 failed, 2 passed in 0.10s"), &[expected]);
        assert_eq!(command(&scan), "pytest t/test_gear.py::TestGear::test_spin[a - b]");
    }
}

#[test]
fn a_pytest_that_passes_on_a_rerun_is_no_failure() {
    let log = "t/a.py::test_cold RERUN [ 50%]\nt/a.py::test_cold PASSED [ 50%]\n[gw0] [100%] RERUN t/a.py::test_bad\n\
               [gw0] [100%] FAILED t/a.py::test_bad\n===== 1 failed, 1 passed, 2 rerun in 0.10s =====";
    let scan = check(log, &["pytest :: t/a.py::test_bad | t/a.py | -"]);
    assert_eq!(retried(&scan), ["pytest :: t/a.py::test_cold"]);
}

#[test]
fn a_pytest_that_kills_the_interpreter_is_named_by_its_stack() {
    let log = "t/a.py Fatal Python error: Aborted\n\n  File \"$TOP/t/a.py\", line 3 in test_boom";
    let scan = check(log, &["pytest :: t/a.py::test_boom | t/a.py | Fatal Python error: Aborted"]);
    assert_eq!(scan.failures[0].class(), Some(Class::Crash));
}

#[test]
fn unittest_names_a_test_alike_in_old_and_new_pythons() {
    for owner in ["t.test_gear.Gears", "t.test_gear.Gears.test_spin"] {
        let log = format!(
            "{}\nFAIL: test_spin ({owner}) (teeth=3)\n{}\nTraceback (most recent call last):\n  \
             File \"$TOP/t/test_gear.py\", line 5, in test_spin\n    self.fail()\nAssertionError: 3 != 4\n\nRan 1 test in 0.1s",
            "=".repeat(70),
            "-".repeat(70),
        );
        let expected = "unittest :: t.test_gear.Gears.test_spin (teeth=3) | t/test_gear.py | AssertionError: 3 != 4";
        assert_eq!(
            command(&check(&log, &[expected])),
            "python -m unittest t.test_gear.Gears.test_spin"
        );
    }
}

const RUNNING: &str = "     Running unittests src/lib.rs (target/debug/deps/toy-0123abcd)";
const PANIC: &str = "thread 'gear::spins' (77) panicked at src/gear.rs:5:9:\nstuck\nnote: run with `RUST_BACKTRACE=1`";

#[test]
fn cargo_test_is_read_with_and_without_capture() {
    let end = "failures:\n    gear::spins\n\ntest result: FAILED. 0 passed; 1 failed";
    for middle in [
        format!(
            "test gear::spins ... FAILED\n\nfailures:\n\n---- gear::spins stdout ----\n{PANIC}"
        ),
        format!("test gear::spins ... \n{PANIC}\nFAILED\n\nfailures:"),
    ] {
        let expected = "cargo test :: toy gear::spins | src/gear.rs | stuck";
        assert_eq!(
            command(&check(&format!("{RUNNING}\n{middle}\n\n{end}"), &[expected])),
            "cargo test -- --exact gear::spins"
        );
    }
    check(
        &format!(
            "{RUNNING}\n{PANIC}\ntest gear::spins - should panic ... ok\n\ntest result: ok. 1 passed"
        ),
        &[],
    );
}

#[test]
fn a_doctest_keeps_its_name_when_its_line_moves() {
    let log = "test src/lib.rs - spin (line 7) ... FAILED\ntest result: FAILED. 0 passed";
    check(log, &["cargo test :: src/lib.rs - spin | src/lib.rs | -"]);
}

#[test]
fn a_rust_test_program_that_dies_is_a_failure() {
    let log = format!(
        "{RUNNING}\ntest boom ... error: test failed, to rerun pass `--lib`\n\nCaused by:\n  \
         process didn't exit successfully: `target/debug/deps/toy-0123abcd` (signal: 6, SIGABRT)"
    );
    check(&log, &["cargo test :: toy boom | src/lib.rs | (signal: 6, SIGABRT)"]);
}

#[test]
fn nextest_tells_a_failure_from_a_retry_that_passed() {
    let log = format!(
        "  TRY 1 FAIL [   0.057s] (───) toy cold\n  TRY 2 PASS [   0.062s] (1/2) toy cold\n\
         \x20       FAIL [   0.057s] (2/2) toy gear::spins\ntest gear::spins ... FAILED\n{PANIC}\n\
         \x20    Summary [   0.189s] 2 tests run: 1 passed (1 flaky), 1 failed\n\
         \x20       FAIL [   0.057s] (2/2) toy gear::spins\nerror: test run failed"
    );
    let scan = check(&log, &["nextest :: toy gear::spins | src/gear.rs | stuck"]);
    assert_eq!(retried(&scan), ["nextest :: toy cold"]);
}

#[test]
fn go_test_is_the_same_plain_verbose_and_as_json() {
    let plain = "--- FAIL: TestGear (0.00s)\n    --- FAIL: TestGear/big (0.00s)\n        a_test.go:3: stuck\nFAIL\nFAIL\ttoy/a\t0.1s";
    let verbose = "=== RUN   TestGear\n=== RUN   TestGear/big\n    a_test.go:3: stuck\n=== RUN   TestGear/small\n    a_test.go:3: fine\n\
                   --- FAIL: TestGear (0.00s)\n    --- FAIL: TestGear/big (0.00s)\n    --- PASS: TestGear/small (0.00s)\nFAIL\ttoy/a\t0.1s";
    let json = r#"{"Action":"output","Package":"toy/a","Test":"TestGear/big","Output":"    a_test.go:3: stuck\n"}
{"Action":"output","Package":"toy/b","Output":"ok  \ttoy/b\t0.1s\n"}
{"Action":"output","Package":"toy/a","Test":"TestGear/big","Output":"--- FAIL: TestGear/big (0.00s)\n"}
{"Action":"output","Package":"toy/a","Output":"FAIL\ttoy/a\t0.1s\n"}"#;
    for log in [plain, verbose, json] {
        let scan = check(log, &["go test :: toy/a TestGear/big | - | a_test.go:3: stuck"]);
        assert_eq!(command(&scan), "go test toy/a -run ^TestGear$/^big$");
    }
}

#[test]
fn a_go_test_that_hangs_is_named() {
    let log = "panic: test timed out after 2s\n\trunning tests:\n\t\tTestHang (2s)\n\ntoy/a.TestHang(0x1)\n\t$TOP/a/a_test.go:3 +0x1d\nFAIL\ttoy/a\t2.0s";
    let scan =
        check(log, &["go test :: toy/a TestHang | a/a_test.go | panic: test timed out after 2s"]);
    assert_eq!(scan.failures[0].class(), Some(Class::Timeout));
}

const CASE: &str = "[ RUN      ] Gear.Spins\n$TOP/t/gear.cc:4: Failure\nValue of: spins\n[  FAILED  ] Gear.Spins (0 ms)";

#[test]
fn a_googletest_case_is_the_same_alone_and_under_ctest() {
    let status = "1/1 Test #7: gears .......***Failed    0.01 sec";
    let numbered: String = CASE.lines().map(|line| format!("7: {line}\n")).collect();
    for log in [
        format!("{CASE}\n[  FAILED  ] 1 test, listed below:\n[  FAILED  ] Gear.Spins"),
        CASE.replace("[ RUN      ] Gear.Spins\n", ""),
        format!("Test project /b\n{status}\n{CASE}\n0% tests passed, 1 tests failed out of 1"),
        format!("Test project /b\n7: Test command: gears\n{numbered}{status}\n0% tests passed"),
    ] {
        check(&log, &["googletest :: Gear.Spins | t/gear.cc | Value of: spins"]);
    }
}

#[test]
fn ctest_reads_crashes_retries_and_skips() {
    let log = "Test project /b\n1/3 Test #1: gears ....***Exception: SegFault  0.02 sec\n[ RUN      ] Gear.Stops\n    Start 2: cold\n\
               2/3 Test #2: cold .....***Failed    0.02 sec\n    Start 2: cold\n    Test #2: cold .....   Passed    0.01 sec\n\
               3/3 Test #3: off ......***Not Run (Disabled)   0.00 sec\n50% tests passed, 1 tests failed out of 2";
    let scan = check(log, &["googletest :: Gear.Stops | - | Exception: SegFault"]);
    assert_eq!(retried(&scan), ["ctest :: cold"]);
}

#[test]
fn jest_reads_each_failure_once_and_no_console_output() {
    let file = "FAIL src/gear.test.js (5.1 s)\n  ● Console\n\n    console.error\n  ● gear › spins (fast)\n\n    TypeError: stuck\n\n      at spin (src/gear.js:2:9)\n";
    let log = format!(
        " LOGGING RETRY ERRORS  cold\nPASS src/b.test.js\n{file}Summary of all failing tests\n{file}Test Suites: 1 failed"
    );
    let scan = check(
        &log,
        &["jest :: src/gear.test.js › gear › spins (fast) | src/gear.test.js | TypeError: stuck"],
    );
    assert_eq!(command(&scan), r"npx jest src/gear.test.js -t gear spins \(fast\)");
    assert_eq!(retried(&scan), ["jest :: src/b.test.js › cold"]);
}

#[test]
fn vitest_gives_one_error_to_the_tests_that_share_it() {
    let log = " ✓ a.test.ts > cold 9ms (retry x1)\n FAIL  a.test.ts > one\n FAIL  |web| a.test.ts > two\nError: stuck\n ❯ a.test.ts:2:5\n⎯⎯⎯[1/2]⎯";
    let expected = ["one", "two"]
        .map(|name| format!("vitest :: a.test.ts > {name} | a.test.ts | Error: stuck"));
    assert_eq!(retried(&check(log, &[&expected[0], &expected[1]])), ["vitest :: a.test.ts > cold"]);
}

#[test]
fn a_compilers_errors_are_one_failure_for_each_file() {
    check(
        "src/a.c:2:1: error: no 'x'\nsrc/a.c:3:1: error: no 'y'\nmake[1]: *** [Makefile:3: src/a.o] Error 1\nmake: *** [all] Error 2",
        &["src/a.c | src/a.c | src/a.c:2:1: error: no 'x'"],
    );
    check(
        "a.c:(.text+0x5): undefined reference to `spin'\nmake: *** [Makefile:3: toy] Error 1",
        &["toy | - | a.c:(.text+0x5): undefined reference to `spin'"],
    );
    check(
        "error[E0308]: mismatched types\n --> src/a.rs:3:5\nerror: could not compile `toy` (lib)",
        &["src/a.rs | src/a.rs | src/a.rs:3:5: error[E0308]: mismatched types"],
    );
    check(
        "# toy/a\na/a.go:3:2: undefined: x\nFAIL\ttoy/a [build failed]",
        &["a/a.go | a/a.go | a/a.go:3:2: undefined: x"],
    );
    let msvc = r"D:\a\toy\toy\src\a.cpp(3,5): error C2065: 'x': undeclared identifier";
    check(
        &format!("  2>{msvc} [D:\\a\\toy.vcxproj]\n##[error]Process completed with exit code 1."),
        &[&format!("src/a.cpp | src/a.cpp | {msvc}")],
    );
}

#[test]
fn lits_flaky_pass_is_a_retry() {
    assert_eq!(
        retried(&check("FLAKYPASS: Toy :: a.c (3 of 9, 2 of 3 attempts)", &[])),
        ["Toy :: a.c"]
    );
}

#[test]
fn a_name_that_reads_as_an_option_gets_no_command() {
    let log = "===== short test summary info =====\nFAILED -pevil.py::test_a";
    assert_eq!(scan(log).failures[0].command, Some(Vec::new()));
}

#[test]
fn cargos_own_lines_may_overtake_those_of_the_tests() {
    let next = "error: test failed, to rerun pass `--lib`\n     Running tests/b.rs (target/debug/deps/b-0123abcd)";
    let log = format!(
        "{RUNNING}\ntest result: ok. 1 passed\ntest one ... FAILED\n{next}\nfailures:\n    one\n\ntest result: FAILED.\n\
         test two ... FAILED\ntest result: FAILED."
    );
    check(
        &log,
        &["cargo test :: toy one | src/lib.rs | -", "cargo test :: b two | tests/b.rs | -"],
    );
}

#[test]
fn a_log_that_gh_saved_reads_like_the_jobs_own() {
    let saved: String = CASE
        .lines()
        .map(|line| format!("test (linux)\tRun tests\t2030-01-02T03:04:05.678Z ^[[1m{line}^[[0m\n"))
        .collect();
    assert_eq!(stream(saved.replace("$TOP", TOP).as_bytes(), usize::MAX), scan(CASE));
}

#[test]
fn nose_is_read_through_what_a_test_prints() {
    let log = format!(
        "{}\nFAIL: t.gear.test_spin\nTraceback (most recent call last):\nspinning\n  \
         File \"t/gear.py\", line 5, in test_spin\nAssertionError: stuck\n\nRan 1 test in 0.1s",
        "=".repeat(70),
    );
    check(&log, &["nose :: t.gear.test_spin | t/gear.py | AssertionError: stuck"]);
}

#[test]
fn pytest_in_a_subfolder_gives_the_whole_path_if_its_output_has_it() {
    let log = format!(
        "{}{PYTEST_SUMMARY}",
        PYTEST_TRACEBACKS.replace("t/test_gear.py:8", "$TOP/py/t/test_gear.py:8")
    );
    assert_eq!(scan(&log).failures[0].file.as_deref(), Some("py/t/test_gear.py"));
}

#[test]
fn pytest_shows_doctests_and_exception_groups_and_no_coverage() {
    let log = "=== FAILURES ===\n___ [doctest] a.f ___\n005     >>> 1+2\nExpected:\n    4\nGot:\n    3\n\n___ test_group ___\n  \
               + Exception Group Traceback (most recent call last):\n  |   File \"a.py\", line 2, in test_group\n  \
               | ExceptionGroup: many (1 sub-exception)\n  +-+------ 1 ------\n    | ValueError: stuck\n\
               === tests coverage ===\n___ coverage: platform linux, python 3.11.7-final-0 ___\n=== 2 failed in 0.10s ===";
    let lines = Vec::from_iter(scan(log).failures.into_iter().map(|it| it.symptom.unwrap().line));
    let group = "ExceptionGroup: many (1 sub-exception)\nValueError: stuck";
    assert_eq!(lines, ["Expected:\n4\nGot:\n3", group]);
}
