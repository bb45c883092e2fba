use super::*;

fn touch(case: Case) -> Option<Touch> {
    case.ask(touches).map(|(_, how)| how)
}

#[test]
fn changing_the_test_touches_it_in_every_spelling() {
    let rows = [
        (test(TEST, ""), TEST_FILE),
        (
            premerge_on("Linux", "Clang :: CXX/over_match/p9.cpp", ""),
            "clang/test/CXX/over.match/p9.cpp",
        ),
        (
            test("LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits", ""),
            "llvm/unittests/ADT/RopeTest.cpp",
        ),
        (test("lldb-api :: lang/c/rope/TestRope.py", ""), "lldb/test/API/lang/c/rope/main.c"),
        (
            test("llvm-libc++-shared.cfg.in :: libcxx/all.gen.py/map.pass.cpp", ""),
            "libcxx/test/libcxx/all.gen.py",
        ),
        (test("Novel :: dir/a.test", ""), "novel/checks/dir/a.test"),
    ];
    for (report, file) in rows {
        assert_eq!(touch(Case::of(report).changing(&[file])), Some(Touch::Test), "{file}");
    }
    assert_eq!(
        touch(Case::of(test("LLVM :: Other/a.ll", "")).changing(&["polly/test/Other/a.ll"])),
        None
    );
}

#[test]
fn changing_the_source_or_a_file_in_the_error_touches_it() {
    let compile = step(
        "FAILED: tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir/Op.cpp.o\n../mlir/include/mlir/IR/Op.h:3:1: error: expected ';'",
    );
    assert_eq!(
        touch(Case::of(compile.clone()).changing(&["mlir/lib/IR/Op.cpp"])),
        Some(Touch::Source)
    );
    assert_eq!(
        touch(Case::of(compile).changing(&["mlir/include/mlir/IR/Op.h"])),
        Some(Touch::NamedFile)
    );
    assert_eq!(
        touch(Case::of(test(TEST, ASSERTION)).changing(&["llvm/lib/IR/Ledger.cpp"])),
        Some(Touch::NamedFile)
    );
    assert_eq!(touch(Case::of(test(TEST, ASSERTION)).changing(&["mlir/lib/IR/Ledger.cpp"])), None);
    let frame = "Stack dump:\n#4 0x01 in llvm::tally() /src/llvm/lib/IR/../Analysis/Tally.cpp:9:2";
    assert_eq!(
        touch(Case::of(test(TEST, frame)).changing(&["llvm/lib/Analysis/Tally.cpp"])),
        Some(Touch::NamedFile)
    );
}

#[test]
fn editing_the_missing_symbol_touches_it() {
    let spellings = [
        "llvm::Ledger::closeBooks(llvm::StringRef)",
        "public: class llvm::Expected<int> __cdecl llvm::Ledger::closeBooks(class llvm::StringRef)",
        "_ZN4llvm6Ledger10closeBooksENS_9StringRefE",
    ];
    for symbol in spellings {
        let case = |patch| Case::of(link_error("tool", symbol)).patching(FAR, patch);
        assert_eq!(
            touch(case("-void Ledger::closeBooks(StringRef) {}")),
            Some(Touch::Symbol("closeBooks".into())),
            "{symbol}"
        );
        assert_eq!(touch(case(" closeBooks();\n+StringRef Name;")), None, "{symbol}");
    }
}

#[test]
fn without_a_profile_the_failures_own_file_is_touched() {
    let touch_of = |mut report: Report, file| {
        report.failures[0].file = Some("checks/test_rope.py".into());
        touch(Case::of(report).under("none").changing(&[file]))
    };
    assert_eq!(touch_of(test("A :: splits", ""), "checks/test_rope.py"), Some(Touch::Test));
    assert_eq!(touch_of(step("oops"), "checks/test_rope.py"), Some(Touch::NamedFile));
    assert_eq!(touch_of(test("A :: splits", ""), "other/test_rope.py"), None);
}

#[test]
fn only_an_edit_of_the_failed_test_touches_it_in_a_file_of_many() {
    let log = "=== FAILURES ===\n___ TestRope.test_splits ___\nE   assert 0\n\nt/test_rope.py:20: AssertionError\n\
               === short test summary info ===\nFAILED t/test_rope.py::TestRope::test_splits\n";
    let case = || Case::of(Report::read_log(log.as_bytes()).unwrap()).under("none");
    assert_eq!(touch(case().changing(&["t/test_rope.py"])), None);
    assert!(case().changing(&["t/test_rope.py"]).is_near());
    for (patch, is_edited) in [
        ("@@ -18,1 +18,2 @@ def test_splits(self):\n     cut()\n+    cut()", true),
        ("@@ -9,1 +9,2 @@ def test_joins():\n+@slow\n def test_splits(self):", true),
        ("@@ -18,1 +18,2 @@ class TestRope:\n     cut()\n+    cut()", true),
        ("@@ -1,1 +1,2 @@\n import os\n+import re", false),
        ("@@ -200,1 +200,2 @@ class TestRope:\n     cut()\n+    cut()", false),
        (
            "@@ -20,1 +20,4 @@ def test_splits():\n     cut()\n+\n+def test_splits_twice():\n+    cut()",
            false,
        ),
    ] {
        let case = case().patching("t/test_rope.py", patch);
        assert_eq!(touch(case), is_edited.then_some(Touch::Test), "{patch}");
    }
}

#[test]
fn a_page_that_the_error_names_is_touched() {
    let page = "llvm/docs/Ropes.rst";
    for report in [
        || {
            step(
                "Warning, treated as error:\n/src/llvm/docs/Ropes.rst::Anonymous hyperlink mismatch",
            )
        },
        || test(TEST, "# | 'llvm/docs/Ropes.rst' is out of date."),
    ] {
        assert_eq!(touch(Case::of(report()).changing(&[page])), Some(Touch::NamedFile));
        assert_eq!(touch(Case::of(report()).changing(&["llvm/docs/Knots.rst"])), None);
    }
}
