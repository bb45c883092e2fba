//! Compilers, linters and formatters.
//!
//! The lines of Pyright, Checkstyle, Sphinx, rustfmt, PHPStan, Psalm, PHP CS Fixer, Pint, Vue's
//! checker, Razor and Kotlin under Gradle were written from their formats. The others are from real
//! runs.

use super::tools::{check, scan};
use crate::model::{Agreement, Class, Symptom};

const EXIT: &str = "##[error]Process completed with exit code 1.";

#[test]
fn each_tools_diagnostic_is_a_failure_of_its_file() {
    use Class::{Diagnostic, Lint};
    for (log, file, class) in [
        ("a.py:1:1: F401 'os' imported but unused", "a.py", Lint),
        ("F401 [*] `os` imported but unused\n --> a.py:1:8\n  |", "a.py", Lint),
        ("a.py:3: \x1b[31merror:\x1b(B\x1b[m Bad value  [return-value]", "a.py", Lint),
        ("  $TOP/a.py:3:12 - error: Bad value (reportReturnType)", "a.py", Lint),
        (
            "$TOP/a.js\n  1:5  warning  Unused  no-unused-vars\n  2:1  error    Unknown  no-undef",
            "a.js",
            Lint,
        ),
        ("a.rb:1:1: C: [Correctable] Style/FrozenStringLiteralComment: Missing.", "a.rb", Lint),
        ("a.go:5:3: Error return value is not checked (errcheck)\n\tf()\n1 issues:", "a.go", Lint),
        (
            "a.css\n  1:12  ✖  Unexpected invalid hex color \"#ff\"  color-no-invalid-hex",
            "a.css",
            Lint,
        ),
        ("a.py:2: teh ==> the", "a.py", Lint),
        (
            "FILE: $TOP/A.php\n 3 | ERROR | [x] Opening brace of a class\n   |       |     the definition",
            "A.php",
            Lint,
        ),
        (
            "  Line   A.php\n ------ ---\n  23     No method a().\n\n  3 files\n [ERROR] Found 1 error",
            "A.php",
            Lint,
        ),
        ("ERROR: UndefinedClass - A.php:9:12 - No class B\n1 errors found", "A.php", Lint),
        (
            "   1) A.php (braces)\nFound 1 of 2 files that can be fixed in 0.1 seconds",
            "A.php",
            Lint,
        ),
        ("  ⨯ A.php      braces_position", "A.php", Lint),
        ("[ant:checkstyle] [ERROR] $TOP/A.java:4:7: Move it. [OperatorWrap]", "A.java", Lint),
        (
            "[WARN] $TOP/A.java:4: Too long. [LineLength]\n[ERROR] You have 1 Checkstyle violation.",
            "A.java",
            Lint,
        ),
        (
            "$TOP/a.rst:4: WARNING: undefined label\n1 warning (with warnings treated as errors).",
            "a.rst",
            Lint,
        ),
        ("would reformat a.py\nOh no!", "a.py", Lint),
        ("[warn] a.js\n[warn] Code style issues found in the above file.", "a.js", Lint),
        ("Diff in $TOP/src/a.rs:12:", "src/a.rs", Lint),
        ("a.vue(6,5): error TS2532: Object is possibly 'undefined'.", "a.vue", Diagnostic),
        ("a.ts:1:5 - error TS2322: Type 'string' is not assignable.", "a.ts", Diagnostic),
        ("A.kt:2:10: error: unresolved reference 'teeth'.", "A.kt", Diagnostic),
        ("A.java:3: error: cannot find symbol\n1 error", "A.java", Diagnostic),
        ("e: $TOP/A.kt: (3, 5): Unresolved reference: a", "A.kt", Diagnostic),
        ("$TOP/My App/A.razor(3,5): error CS0103: No 'a'", "My App/A.razor", Diagnostic),
        ("e: file://$TOP/A.kt:3:5 Unresolved reference: a", "A.kt", Diagnostic),
        (
            "     1>$TOP/A.cs(2,17): error CS0649: Field 'Gear.s' is never assigned to [$TOP/A.csproj]\nBuild FAILED.\n         \
             $TOP/A.cs(2,17): error CS0649: Field 'Gear.s' is never assigned to [$TOP/A.csproj]\n    1 Error(s)",
            "A.cs",
            Diagnostic,
        ),
    ] {
        let failures = scan(&format!("{log}\n{EXIT}")).failures;
        let read = Vec::from_iter(failures.iter().map(|it| (it.file.as_deref(), it.class())));
        assert_eq!(read, [(Some(file), Some(class))], "{log}");
        assert!(!failures[0].output.contains("(B"));
    }
}

#[test]
fn warnings_and_frames_do_not_explain_a_step() {
    let log = "a.py:3: DeprecationWarning: old\na.py:4:1: warning: odd\n    at a.js:1:2 (native)\nerror: no `gears`";
    check(&format!("{log}\n{EXIT}"), &["job | - | error: no `gears`"]);
}

const UNUSED: &str = "a.py:1:1: F401 'os' imported but unused";

#[test]
fn findings_neither_hide_a_later_error_nor_are_hidden_by_a_failed_test() {
    let finding = format!("a.py | a.py | {UNUSED}");
    check(
        &format!("{UNUSED}\nerror: no `gears`\n{EXIT}"),
        &[&finding, "job | - | error: no `gears`"],
    );
    let tox = "lint: exit 1 (0.05 seconds) /toy> flake8\n--- FAIL: TestSpin (0.00s)\nFAIL\ttoy\t0.1s\n  evaluation failed :(";
    check(&format!("{UNUSED}\n{tox}\n{EXIT}"), &["go test :: toy TestSpin | - | -", &finding]);
}

#[test]
fn a_diagnostic_may_move_but_one_more_of_them_is_another_failure() {
    let symptom = |log: &str| scan(&format!("{log}\n{EXIT}")).failures.remove(0).symptom;
    let compare = |a: &str, b: &str| Symptom::compare(symptom(a).as_ref(), symptom(b).as_ref());
    let moved = UNUSED.replace(":1:1", ":9:1");
    assert_eq!(compare(UNUSED, &moved), Agreement::Same);
    assert_eq!(compare(UNUSED, &format!("{UNUSED}\n{moved}")), Agreement::Conflict);
    let error = "a.ts(1,1): error TS2304: Cannot find name 'gear'.";
    let more = format!("{error}\na.ts(2,1): error TS2532: Object is possibly 'undefined'.");
    assert_eq!(compare(error, &more), Agreement::Conflict);
}

#[test]
fn a_long_list_of_findings_is_read_whole() {
    let log: String = (0..100).map(|it| format!("a.py:{it}:1: F821 Undefined `v{it}`\n")).collect();
    assert_eq!(scan(&format!("{log}{EXIT}")).failures.len(), 100);
}

#[test]
fn a_table_that_counts_more_errors_than_were_read_is_cut() {
    let table = "  Line   A.php\n ------ ---\n         Ignored pattern was not matched.\n  23     No method a().";
    let is_cut = |count| scan(&format!("{table}\n\n [ERROR] Found {count} errors\n{EXIT}")).cut;
    assert_eq!([is_cut(1), is_cut(2)], [false, true]);
}
