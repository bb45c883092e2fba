//! The test runners that are read as formats, and output behind a prefix.
//!
//! The fixtures are cut down from real runs, but for those of Pest, XCTest, Surefire 3, xUnit, MSTest,
//! MSBuild's test loggers and the newer minitest-reporters, which were written from their formats.
//! `dotnet test` ran with a small adapter in place of a test framework.

use super::tools::{check, command, retried, scan};
use crate::model::{Agreement, Symptom};

const EXIT: &str = "##[error]Process completed with exit code 1.";
const SUREFIRE_GOAL: &str = "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test \
                             (default-test) on project toy: There are test failures.";

fn surefire(heading: &str) -> String {
    format!(
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.127 s <<< FAILURE! - in toy.GearTest\n\
         [ERROR] {heading} <<< FAILURE!\njava.lang.AssertionError: expected:<4> but was:<3>\n\
         \tat toy.GearTest.spins(GearTest.java:3)\n\n[INFO] Results:\n"
    )
}

const SPINS: &str =
    "surefire :: toy.GearTest.spins | - | java.lang.AssertionError: expected:<4> but was:<3>";

#[test]
fn surefire_names_a_test_alike_in_all_its_versions() {
    for heading in [
        "spins(toy.GearTest)  Time elapsed: 0 s ",
        "spins  Time elapsed: 0.01 s ",
        "toy.GearTest.spins -- Time elapsed: 0.01 s",
    ] {
        let scan = check(&format!("{}{SUREFIRE_GOAL}\n{EXIT}", surefire(heading)), &[SPINS]);
        assert!(command(&scan).starts_with("mvn test -Dtest=GearTest#spins "));
    }
}

#[test]
fn surefire_tells_flakes_and_crashes() {
    let cold = surefire("cold(toy.GearTest)  Time elapsed: 0 s ");
    let log = format!(
        "{cold}[WARNING] Flakes: \n[WARNING] toy.GearTest.cold(toy.GearTest)\n[ERROR]   Run 1: GearTest.cold:4\n\
         [ERROR] Tests run: 2, Failures: 0\n[ERROR] Crashed tests:\n[ERROR] toy.CogTest\n[ERROR] -> [Help 1]"
    );
    let scan = check(&log, &["surefire :: toy.CogTest | - | The test crashed"]);
    assert_eq!(retried(&scan), ["surefire :: toy.GearTest.cold"]);
}

#[test]
fn a_failed_test_does_not_hide_another_module_that_failed() {
    let tests = surefire("spins  Time elapsed: 0 s ") + SUREFIRE_GOAL;
    let goal = "[ERROR] Failed to execute goal rat:check on project cog: Too many files with unapproved license: 2";
    check(&format!("{tests}\n{goal}\n{EXIT}"), &[SPINS, &format!("job | - | {goal}")]);
    let error = "cog/Cog.java:[3,5] cannot find symbol";
    let goal = "[ERROR] Failed to execute goal compile on project cog: Compilation failure";
    check(
        &format!("[ERROR] {error}\n{tests}\n{goal}\n[ERROR] {error}\n{EXIT}"),
        &[SPINS, &format!("cog/Cog.java | cog/Cog.java | {error}")],
    );
}

const MOCHA: &str = "  gear
    1) stops
  0 passing (6ms)
  2 failing

  1) gear
       stops:
     TypeError: stuck
      at Context.<anonymous> (test/gear.js:2:112)

  2) gear
       when new
         spins:

      AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

3 !== 4

      at Context.<anonymous> (test/gear.js:2:69)
";

const TAP: &str = "# Subtest: gear
    not ok 1 - spins
      ---
      location: '$TOP/gear.test.js:2:22'
      failureType: 'testCodeFailure'
      error: 'stuck'
      code: 'ERR_TEST_FAILURE'
      name: 'TypeError'
      ...
not ok 1 - gear
  ---
  location: '$TOP/gear.test.js:2:1'
  failureType: 'subtestsFailed'
  ...
not ok 3 - later # TODO
";

const PLAYWRIGHT: &str = "  ✘  1 [web] › e2e/gear.spec.js:2:27 › gear › spins (24ms)

  1) [web] › e2e/gear.spec.js:2:27 › gear › spins ─────

    Error: expect(received).toBe(expected) // Object.is equality

  2) [web] › e2e/gear.spec.js:3:1 › gear › cold ─────

    Error: expect(received).toBe(expected) // Object.is equality

  1 failed
    [web] › e2e/gear.spec.js:2:27 › gear › spins ─────
  1 flaky
    [web] › e2e/gear.spec.js:3:1 › gear › cold ─────
";

const RSPEC: &str =
    "Pending: (Failures listed here are expected and do not affect your suite's status)

  1) Gear waits
     # ./spec/gear_spec.rb:2

Failures:

  1) Gear when new stops
     Failure/Error: nil.stop

     NoMethodError:
       undefined method `stop' for nil:NilClass
     # ./spec/gear_spec.rb:5:in `block (3 levels) in <top (required)>'
     # ./spec/spec_helper.rb:2:in `block (2 levels) in <top (required)>'

Finished in 0.02307 seconds (files took 0.18137 seconds to load)
";

const PHPUNIT: &str = r#"There was 1 failure:

1) Toy\GearTest::testFits with data set "big" (0)
Failed asserting that false is true.

$TOP/tests/GearTest.php:8

--

There was 1 risky test:

1) Toy\GearTest::testRisky
This test did not perform any assertions
"#;

const DOTNET: &str = "  Passed Toy.GearTests.Turns [12 ms]
  Failed Toy.GearTests.Spins(n: 1) [1 m 1 s]
  Error Message:
   Values differ
Expected: 4
Actual:   3
  Stack Trace:
     at Toy.GearTests.Spins() in $TOP/t/GearTests.cs:line 3
  Standard Output Messages:
 error: dry
";
const DOTNET_ROW: &str =
    "dotnet test :: Toy.GearTests.Spins(n: 1) | t/GearTests.cs | Values differ";

/// A log, its only failure, and the command for that.
const CASES: &[(&str, &str, &str)] = &[
    (
        "GearTest > WhenNew > shines() FAILED\n    org.opentest4j.AssertionFailedError at GearTest.java:5\n\n5 tests completed, 1 failed\n\n\
         > Task :test FAILED\n* What went wrong:\nExecution failed for task ':test'.\n> There were failing tests. See the report",
        "gradle :: GearTest > WhenNew > shines() | - | org.opentest4j.AssertionFailedError at GearTest.java:5",
        "./gradlew test --tests *GearTest*shines*",
    ),
    (
        "GearTest > spins() STANDARD_OUT\n    error: dry\n\nGearTest > it stops at once FAILED\n    java.lang.IllegalStateException: stuck\n        \
         at toy.Gear.stop(Gear.java:1)\n\n        Caused by:\n        java.io.IOException: dry\n\nGearTest > fits(int) > [2] 1 PASSED",
        "gradle :: GearTest > it stops at once | - | java.lang.IllegalStateException: stuck",
        "./gradlew test --tests *GearTest*",
    ),
    (
        "Failures:\n1) gear spins\n  Message:\n    Expected 3 to be 4.\n  Stack:\n        at <Jasmine>\n        \
         at UserContext.<anonymous> ($TOP/spec/gearSpec.js:1:48)\n\n2 specs, 1 failure",
        "jasmine :: gear spins | spec/gearSpec.js | Expected 3 to be 4.",
        "npx jasmine --filter=gear spins",
    ),
    (
        TAP,
        "node :: gear.test.js › spins | gear.test.js | TypeError: stuck",
        "node --test --test-name-pattern=spins gear.test.js",
    ),
    (
        "✖ spins (2.4ms)\n✖ failing tests:\n\ntest at gear.test.js:2:22\n✖ spins (2.4ms)\n  TypeError: stuck\n      at x (a.js:3:25)\n\n\
         test at gear.test.js:3:50\n✖ later (0.1ms) # TODO\n  Error: x",
        "node :: gear.test.js › spins | gear.test.js | TypeError: stuck",
        "node --test --test-name-pattern=spins gear.test.js",
    ),
    (
        "# gear\nnot ok 1 should be strictly equal\n  ---\n    operator: equal\n    expected: 4\n  ...",
        "tap :: gear › should be strictly equal | - | operator: equal",
        "",
    ),
    (
        "1..2\nok 1 turns\nnot ok 2 spins fast\n# (in test file g.bats, line 3)\n#   `[ 3 -eq 4 ]' failed",
        "tap :: spins fast | - | (in test file g.bats, line 3)",
        "",
    ),
    (
        PLAYWRIGHT,
        "playwright :: [web] › e2e/gear.spec.js › gear › spins | e2e/gear.spec.js | Error: expect(received).toBe(expected) // Object.is equality",
        "npx playwright test e2e/gear.spec.js -g spins",
    ),
    (DOTNET, DOTNET_ROW, "dotnet test --filter FullyQualifiedName~Toy.GearTests.Spins"),
    (
        "  Failed Spins [< 1 ms]\n[xUnit.net 00:00:00.41]     Spins [FAIL]\n  Error Message:\n   Values differ\n  Stack Trace:\n     \
         at Toy.Gear.Spin() in /_/Gear.cs:line 2\n--- End of stack trace from previous location ---\n   at Spins() in /_/t/GearTests.cs:line 3",
        "dotnet test :: Spins | t/GearTests.cs | Values differ",
        "dotnet test --filter FullyQualifiedName~Spins",
    ),
    (
        "  Failed to restore\n  Failed Stops\n  Error Message:\n   Class Initialization method threw exception.",
        "dotnet test :: Stops | - | Class Initialization method threw exception.",
        "dotnet test --filter FullyQualifiedName~Stops",
    ),
    (
        "    $TOP/t/GearTests.cs(3): error TESTERROR:\n      Toy.GearTests.Spins(n: 1) (< 1ms): Error Message: Values differ\n      \
         Stack Trace:\n         at Toy.GearTests.Spins() in $TOP/t/GearTests.cs:line 3",
        DOTNET_ROW,
        "dotnet test --filter FullyQualifiedName~Toy.GearTests.Spins",
    ),
    (
        "$TOP/t/GearTests.cs(3): error test failed: Spins (12ms): Values differ [$TOP/t/T.csproj]",
        "dotnet test :: Spins | - | Values differ",
        "dotnet test --filter FullyQualifiedName~Spins",
    ),
    (
        "Errors and Failures:\n1) Test Failure : Toy.GearTests.Spins\n     Expected: 4\n  But was:  3\n\n\
         at Toy.GearTests.Spins () [0x00001] in <d63f>:0\n\nTests Not Run:\n1) Ignored : Toy.GearTests.Waits\n   later",
        "dotnet test :: Toy.GearTests.Spins | - | Expected: 4",
        "dotnet test --filter FullyQualifiedName~Toy.GearTests.Spins",
    ),
    (
        "    Toy.GearTests.Spins [FAIL]\n      Assert.True() Failure\n      Stack Trace:\n        $TOP/t/GearTests.cs(3,0): at Spins()\n  Finished:    Toy",
        "dotnet test :: Toy.GearTests.Spins | t/GearTests.cs | Assert.True() Failure",
        "dotnet test --filter FullyQualifiedName~Toy.GearTests.Spins",
    ),
    (
        "An error occurred in a `before(:suite)` hook.\nFailure/Error: raise \"no database\"\n\nRuntimeError:\n  no database\n\
         # ./spec/hook.rb:1:in `block (2 levels) in <top (required)>'\n\nFinished in 0.05614 seconds",
        "rspec :: `before(:suite)` hook | spec/hook.rb | RuntimeError: no database",
        "bundle exec rspec spec",
    ),
    (
        " ✔ Turns\n ✘ Stops\n   │\n   │ RuntimeException: stuck\n   │\n   │ $TOP/src/Gear.php:3\n   │ $TOP/tests/GearTest.php:7\n   │\n\n ☢ Risky",
        "phpunit :: GearTest › Stops | tests/GearTest.php | RuntimeException: stuck",
        "vendor/bin/phpunit --filter GearTest",
    ),
    (
        " ✘ Stops  1 ms\n   ┐\n   ├ RuntimeException: stuck\n   │\n   ╵ /app/tests/GearTest.php:7\n   ┴\n\n ↩ Skip  6 ms\n   ┐\n   ├ later",
        "phpunit :: GearTest › Stops | - | RuntimeException: stuck",
        "vendor/bin/phpunit --filter GearTest",
    ),
    (
        "   FAILED  Tests\\GearTest > it spins wh…  Error\n  No teeth.\nFailed asserting that false is true.\n\n  at tests/GearTest.php:4\n\n  \
         1   tests/GearTest.php:9\n  2   vendor/toy/kit/KitTest.php:2\n  ─────",
        r"pest :: Tests\GearTest > it spins wh… tests/GearTest.php:9 | tests/GearTest.php | No teeth.",
        "vendor/bin/pest --filter it spins wh",
    ),
    (
        RSPEC,
        "rspec :: Gear when new stops | spec/gear_spec.rb | NoMethodError: undefined method `stop' for nil:NilClass",
        "bundle exec rspec spec/gear_spec.rb -e Gear when new stops",
    ),
    (
        "An error occurred while loading ./spec/a_spec.rb.\nFailure/Error: require \"cog\"\n\nLoadError:\n  cannot load such file -- cog\n\
         # ./spec/a_spec.rb:1:in `<top (required)>'\nNo examples found.",
        "rspec :: spec/a_spec.rb | spec/a_spec.rb | LoadError: cannot load such file -- cog",
        "bundle exec rspec spec/a_spec.rb",
    ),
    (
        "  1) Skipped:\nGearTest#test_waits [test/gear_test.rb:5]:\nlater\n\n  2) Error:\nGearTest#test_stops:\nArgumentError: stuck\n    \
         test/gear_test.rb:4:in `test_stops'\n\n2 runs, 0 assertions, 0 failures, 1 errors, 1 skips",
        "minitest :: GearTest#test_stops | test/gear_test.rb | ArgumentError: stuck",
        "bundle exec rake test TESTOPTS=--name=/GearTest#test_stops$/",
    ),
    (
        "Error: test_stops(GearTest): ArgumentError: stuck\ntest/gear_test.rb:4:in `test_stops'\nFinished in 0.01 seconds.",
        "test-unit :: test_stops(GearTest) | test/gear_test.rb | ArgumentError: stuck",
        "bundle exec rake test TESTOPTS=--name=test_stops",
    ),
    (
        PHPUNIT,
        r#"phpunit :: Toy\GearTest::testFits with data set "big" | tests/GearTest.php | Failed asserting that false is true."#,
        "vendor/bin/phpunit --filter GearTest::testFits",
    ),
    (
        "   FAILED  Tests\\GearTest > it spins\n  Failed asserting that false is true.\n\n  at tests/GearTest.php:4\n\n  Tests:    1 failed",
        r"pest :: Tests\GearTest > it spins | tests/GearTest.php | Failed asserting that false is true.",
        "vendor/bin/pest --filter it spins",
    ),
    (
        "$TOP/Tests/Gear.swift:9: error: -[Toy.GearTests testSpins] : XCTAssertTrue failed\nTest Case failed (0.1 seconds).",
        "xctest :: Toy.GearTests/testSpins | Tests/Gear.swift | XCTAssertTrue failed",
        "swift test --filter Toy.GearTests/testSpins",
    ),
];

#[test]
fn each_runner_gives_the_test_its_error_and_its_command() {
    for (log, row, wanted) in CASES {
        assert_eq!(command(&check(&format!("{log}\n{EXIT}"), &[row])), *wanted);
    }
}

#[test]
fn a_failed_test_hides_neither_a_crash_of_its_host_nor_another_project() {
    let crash =
        "The active test run was aborted. Reason: Test host process crashed : Process terminated.";
    let log = format!(
        "{DOTNET}\n{crash}\nFailed!  - Failed:     1, Passed:     1\nTest Run Aborted.\n{EXIT}"
    );
    check(&log, &[DOTNET_ROW, &format!("job | - | {crash}")]);
    let restore = "src/Toy.csproj : error NU1101: Unable to find package Cog.";
    check(&format!("{restore}\n{DOTNET}{EXIT}"), &[DOTNET_ROW, &format!("job | - | {restore}")]);
}

#[test]
fn minitest_names_a_test_alike_under_all_its_reporters() {
    let message =
        "Expected: 4\n          Actual: 3\n        $TOP/test/gear_test.rb:4:in `test_spins'\n";
    let passes = "  test_turns    PASS (0.00s)\n".repeat(40);
    for heading in [
        "Failure:\nGearTest#test_spins [test/gear_test.rb:4]:\n",
        "Failure:\nGearTest#test_spins [test/gear_test.rb:4]\nMinitest::Assertion: ",
        &format!("GearTest\n{passes}  test_spins    FAIL (0.00s)\nMinitest::Assertion:         "),
        "===== FAIL[\"test_spins\", GearTest, 0.1]\n test_spins#GearTest (0.10s)\n        ",
        " FAIL GearTest#test_spins (0.10s)\n        ",
    ] {
        let expected = "minitest :: GearTest#test_spins | test/gear_test.rb | Expected: 4";
        check(&format!("{heading}{message}\nFinished in 0.05116s\n{EXIT}"), &[expected]);
    }
}

#[test]
fn diffs_are_compared_past_their_header() {
    let symptom = |actual: u8| {
        let log = format!(
            "There was 1 failure:\n\n1) GearTest::testSpins\nFailed asserting that two arrays are identical.\n\
             --- Expected\n+++ Actual\n@@ @@\n Array &0 (\n-    'a' => 1\n+    'a' => {actual}\n )"
        );
        scan(&log).failures.remove(0).symptom
    };
    assert_eq!(Symptom::compare(symptom(2).as_ref(), symptom(3).as_ref()), Agreement::Conflict);
}

#[test]
fn a_playwright_test_that_passes_on_a_retry_is_no_failure() {
    let scan = scan(PLAYWRIGHT);
    assert_eq!(retried(&scan), ["playwright :: [web] › e2e/gear.spec.js › gear › cold"]);
}

#[test]
fn a_prefix_and_the_lines_of_another_program_change_nothing() {
    let expected = [
        "mocha :: gear › stops | test/gear.js | TypeError: stuck",
        "mocha :: gear › when new › spins | test/gear.js | AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:",
    ];
    assert_eq!(command(&check(MOCHA, &expected)), "npx mocha --fgrep gear stops");
    for (ours, other) in [
        ("web-1  | ", "db-1   | "),
        ("@toy/web:test: ", "docs:build: "),
        ("packages/web test: ", "packages/db test: "),
        ("#12 0.149 ", "#13 1.2 "),
    ] {
        let log: String =
            MOCHA.lines().map(|line| format!("{ours}{line}\n{other}busy\n")).collect();
        check(&log, &expected);
    }
}
