use super::*;

fn touch(case: Case) -> Option<Touch> {
    case.judged().failures[0].evidence.iter().find_map(|evidence| match evidence {
        Evidence::Touches { what, .. } => Some(what.clone()),
        _ => None,
    })
}

#[test]
fn changing_the_test_touches_it_in_every_spelling() {
    let rows = [
        (test(TEST, ""), TEST_FILE),
        (premerge_on("Linux", "Clang :: CXX/over_match/p9.cpp", ""), "clang/test/CXX/over.match/p9.cpp"),
        (test("LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits", ""), "llvm/unittests/ADT/RopeTest.cpp"),
        (test("lldb-api :: lang/c/rope/TestRope.py", ""), "lldb/test/API/lang/c/rope/main.c"),
        (test("llvm-libc++-shared.cfg.in :: libcxx/all.gen.py/map.pass.cpp", ""), "libcxx/test/libcxx/all.gen.py"),
        (test("Novel :: dir/a.test", ""), "novel/checks/dir/a.test"),
    ];
    for (report, file) in rows {
        assert_eq!(touch(Case::of(report).changing(&[file])), Some(Touch::Test), "{file}");
    }
    assert_eq!(touch(Case::of(test("LLVM :: Other/a.ll", "")).changing(&["polly/test/Other/a.ll"])), None);
}

#[test]
fn changing_the_source_or_a_file_in_the_error_touches_it() {
    let compile = step(
        "FAILED: tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir/Op.cpp.o\n../mlir/include/mlir/IR/Op.h:3:1: error: expected ';'",
    );
    assert_eq!(touch(Case::of(compile.clone()).changing(&["mlir/lib/IR/Op.cpp"])), Some(Touch::Source));
    assert_eq!(touch(Case::of(compile).changing(&["mlir/include/mlir/IR/Op.h"])), Some(Touch::NamedFile));
    assert_eq!(touch(Case::of(test(TEST, ASSERTION)).changing(&["llvm/lib/IR/Ledger.cpp"])), Some(Touch::NamedFile));
    assert_eq!(touch(Case::of(test(TEST, ASSERTION)).changing(&["mlir/lib/IR/Ledger.cpp"])), None);
    let frame = "Stack dump:\n#4 0x01 in llvm::tally() /src/llvm/lib/IR/../Analysis/Tally.cpp:9:2";
    assert_eq!(touch(Case::of(test(TEST, frame)).changing(&["llvm/lib/Analysis/Tally.cpp"])), Some(Touch::NamedFile));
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
fn touching_a_flaky_test_is_never_excused() {
    let case = || Case::of(test(TEST, MISMATCH)).changing(&[TEST_FILE]);
    case().issue(flaky_issue()).gives("related: touches, tracked name");
    let same_symptom = Issue { body: fenced(MISMATCH), ..flaky_issue() };
    case().issue(same_symptom).gives("unclear: touches, tracked name_and_symptom");
    case().finding(|found| found.passed_on_rerun = true).gives("related: touches");
}

#[test]
fn the_same_component_is_near_and_the_same_project_is_not() {
    let rows: &[(&str, &[&str], &[&str])] = &[
        (
            "LLVM :: Transforms/Sink/BPF/a.ll",
            &["llvm/lib/Target/BPF/BPFISel.cpp", "llvm/lib/Transforms/Scalar/Sink.cpp"],
            &["llvm/lib/Transforms/IPO/Merge.cpp"],
        ),
        (
            "LLVM :: DebugInfo/Generic/a.ll",
            &["llvm/lib/CodeGen/AsmPrinter/DwarfFile.cpp"],
            &["llvm/lib/CodeGen/Spill.cpp"],
        ),
        (
            "MLIR :: Dialect/Tile/fold.mlir",
            &["mlir/include/mlir/Dialect/Tile/Ops.td"],
            &["mlir/lib/Dialect/Rope/IR/Ops.cpp"],
        ),
        ("Clang :: Interpreter/a.cpp", &["clang/lib/Interpreter/Value.cpp"], &["clang/lib/AST/Interp/Frame.cpp"]),
        ("Clang :: OpenMP/a.c", &["clang/lib/Sema/SemaOpenMP.cpp"], &["clang/lib/Sema/SemaDecl.cpp"]),
        (
            "libomptarget :: nvptx64-nvidia-cuda :: api/a.c",
            &["llvm/lib/Target/NVPTX/A.cpp"],
            &["llvm/lib/Target/X86/A.cpp"],
        ),
        ("BOLT :: runtime/count.c", &["bolt/runtime/instr.cpp"], &["bolt/lib/Profile/Reader.cpp"]),
        ("MemorySanitizer-X86_64 :: a.cpp", &["compiler-rt/lib/msan/a.cpp"], &["compiler-rt/lib/xray/a.cpp"]),
        (
            "LLVM-Unit :: ADT/./ADTTests/TileTest/Splits",
            &["llvm/include/llvm/ADT/Any.h", "llvm/unittests/ADT/CMakeLists.txt"],
            &["llvm/lib/IR/Use.cpp"],
        ),
    ];
    for (name, near, far) in rows {
        for (files, expected) in [(near, "related: near"), (far, "unclear")] {
            for file in *files {
                assert_eq!(Case::of(test(name, "")).changing(&[file]).says(), expected, "{file} and {name}");
            }
        }
    }
}

#[test]
fn a_source_change_that_updates_sibling_tests_is_near() {
    Case::of(test(TEST, "")).changing(&[FAR, "lldb/test/Shell/Watch/other.test"]).gives("related: near");
}

#[test]
fn the_compiler_that_crashed_is_near_unless_it_is_the_systems() {
    let crash = |program| step(&format!("Stack dump:\n0.\tProgram arguments: {program} -O2 a.c"));
    Case::of(crash("/b/build/bin/clang")).gives("related: near");
    Case::of(crash("/usr/bin/clang")).gives("unclear");
}

#[test]
fn build_files_referrers_and_ci_scripts_are_near_their_errors() {
    Case::of(link_error("mlir-opt", "mlir::tile()")).changing(&["mlir/lib/IR/CMakeLists.txt"]).gives("related: near");
    Case::of(link_error("mlir-opt", "mlir::tile()")).changing(&["bolt/lib/CMakeLists.txt"]).gives("unclear");
    Case::of(link_error("tool", "tile()")).changing(&["llvm/tools/tool/Main.cpp"]).gives("related: near");
    Case::of(step("oops")).changing(&[".ci/run.sh"]).gives("related: near");
}

#[test]
fn only_the_same_symptom_from_before_outweighs_nearness() {
    let case = |output| Case::of(premerge(output)).changing(&[NEAR]);
    let quoting = |log| Issue { body: fenced(log), ..flaky_issue() };
    case(MISMATCH).issue(quoting(MISMATCH)).gives("unrelated: tracked name_and_symptom");
    case(MISMATCH).issue(flaky_issue()).gives("unclear: near, tracked name");
    case(TIMEOUT).issue(quoting(TIMEOUT)).gives("unclear: near, tracked name_and_symptom, hint");
    for days in [0.0, 1.0] {
        let later = issue(days, "quiet-resume.test is flaky on the bots", &fenced(MISMATCH));
        case(MISMATCH).issue(later).gives("unclear: near, tracked name_and_symptom");
    }
    case(MISMATCH).finding(|found| found.passed_on_rerun = true).gives("unclear: near");
}
