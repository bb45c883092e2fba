use super::*;

fn cleared(report: &Report, file: &str) -> bool {
    Case::of(report.clone()).changing(&[file]).distance().is_some()
}

/// Each row: a failed test, the changed files that cannot affect it, and those that can.
#[test]
fn a_test_is_cleared_only_of_files_that_cannot_affect_it() {
    let rows: &[(&str, &[&str], &[&str])] = &[
        (
            "MLIR :: Dialect/Tile/fold.mlir",
            &[
                "bolt/lib/Core/Cfg.cpp",
                "clang/lib/Sema/Rank.cpp",
                "mlir/docs/Tile.md",
                "mlir/test/IR/loc.mlir",
                "llvm/unittests/CMakeLists.txt",
                "utils/bazel/BUILD.bazel",
                ".github/CODEOWNERS",
                "libc/src/stdio/puts.cpp",
            ],
            &[
                FAR,
                "cmake/Modules/Policy.cmake",
                "newproject/a.cpp",
                "mlir/test/lib/IR/TestTile.cpp",
                "mlir/test/lit.cfg.py",
                "mlir/test/Dialect/Inputs/a.mlir",
                "mlir/docs/CMakeLists.txt",
                "libc/src/__support/math/exp.h",
                "llvm/utils/lit/lit/run.py",
                "mlir/test/Dialect/Tile/fold-more.mlir",
                ".ci/monolithic-linux.sh",
            ],
        ),
        (
            "Flang :: Lower/shift.f90",
            &["lldb/source/Core/Io.cpp"],
            &[
                "mlir/lib/IR/Op.cpp",
                "clang/lib/Driver/Job.cpp",
                "flang-rt/lib/a.cpp",
                "mlir/test/lib/A.cpp",
            ],
        ),
        (
            "Clang :: Sema/rank.c",
            &["mlir/lib/IR/Op.cpp", "clang/unittests/AST/A.cpp", "clang/docs/ReleaseNotes.rst"],
            &[
                "lld/ELF/Driver.cpp",
                "clang/include/clang/Basic/AttrDocs.td",
                "clang/test/Sema/rank.h",
                "clang/test/lit.cfg.py",
            ],
        ),
        ("Clang :: CIR/Lowering/a.cpp", &[], &["mlir/lib/IR/Op.cpp"]),
        (
            "Clang :: Format/docs_updated.test",
            &["clang/docs/ReleaseNotes.rst"],
            &["clang/docs/ClangFormatStyleOptions.rst"],
        ),
        (
            "Clang Tools :: clang-tidy/infrastructure/order.test",
            &[],
            &["clang-tools-extra/docs/ReleaseNotes.rst", "clang/lib/Format/Lines.cpp"],
        ),
        (
            "LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits",
            &["llvm/test/CodeGen/X86/a.ll", "clang/unittests/AST/A.cpp"],
            &["llvm/unittests/ADT/A.cpp", "llvm/unittests/IR/A.h", "llvm/unittests/CMakeLists.txt"],
        ),
        (
            "LLVM :: CodeGen/RISCV/shift.ll",
            &["llvm/lib/Target/Mips/MipsISel.cpp", "llvm/test/CodeGen/RISCV/other.ll"],
            &[
                "llvm/lib/Target/TargetMachine.cpp",
                "llvm/lib/Target/X86/X86ISel.cpp",
                "llvm/lib/Target/Mips/CMakeLists.txt",
                "llvm/tools/llc/llc.cpp",
                "llvm/lib/Target/Novel/A.cpp",
                "llvm/test/CodeGen/RISCV/lit.local.cfg",
            ],
        ),
        (
            "LLVM :: CodeGen/Thumb2/shift.ll",
            &[],
            &["llvm/lib/Target/ARM/A.cpp", "llvm/lib/Target/AArch64/A.cpp"],
        ),
        ("LLVM :: Transforms/Sink/a.ll", &[], &["llvm/lib/Target/Mips/MipsISel.cpp"]),
        (
            "ThreadSanitizer-x86_64 :: lock.cpp",
            &["llvm/lib/Target/Mips/A.cpp", "llvm/lib/Target/AMDGPU/A.cpp"],
            &[
                "llvm/lib/Target/X86/A.cpp",
                "clang/lib/Sema/A.cpp",
                "libcxx/include/mutex",
                "compiler-rt/test/tsan/test.h",
            ],
        ),
        ("ThreadSanitizer-mips64 :: lock.cpp", &[], &["llvm/lib/Target/Mips/A.cpp"]),
        (
            "libomptarget :: amdgcn-amd-amdhsa :: api/a.c",
            &["lldb/source/A.cpp"],
            &[
                "llvm/lib/Target/AMDGPU/A.cpp",
                "llvm/lib/Target/X86/A.cpp",
                "libc/src/stdio/puts.cpp",
            ],
        ),
        (
            "lldb-api :: lang/c/rope/TestRope.py",
            &["lldb/test/API/lang/c/tile/main.c"],
            &[
                "lldb/test/API/lang/c/rope/main.c",
                "lldb/test/API/lang/c/base.py",
                "lldb/test/API/lit.cfg.py",
                "libcxx/include/string",
            ],
        ),
        (
            "libFuzzer-x86_64 :: spawn.test",
            &["compiler-rt/test/fuzzer/other.test"],
            &["compiler-rt/test/fuzzer/Simple.cpp"],
        ),
        ("lldb-shell :: Driver/a.test", &["lldb/docs/Rope.rst"], &["lldb/docs/man/lldb.rst"]),
        ("Novel :: a.test", &[], &["llvm/docs/Guide.rst", "bolt/lib/A.cpp"]),
    ];
    for (name, out, within) in rows {
        let report = test(name, "");
        for file in *out {
            assert!(cleared(&report, file), "{file} cannot affect {name}");
        }
        for file in *within {
            assert!(!cleared(&report, file), "{file} can affect {name}");
        }
    }
}

#[test]
fn one_file_within_reach_is_enough() {
    let distance = |files| Case::of(test(TEST, "")).changing(files).distance();
    assert_eq!(distance(&["bolt/lib/A.cpp", "llvm/docs/A.rst"]), Some(Distance::Mixed));
    assert_eq!(distance(&["bolt/lib/A.cpp", FAR]), None);
}

#[test]
fn an_empty_cut_or_stacked_file_list_proves_nothing() {
    let case = || Case::of(test(TEST, "")).changing(&["bolt/lib/A.cpp"]);
    assert_eq!(
        case().pull(|pull| pull.changed_files = Some(1)).distance(),
        Some(Distance::OtherProject)
    );
    for case in [
        case().changing(&[]),
        case().pull(|pull| pull.changed_files = Some(2)),
        case().pull(|pull| pull.stacked = true),
    ] {
        assert_eq!(case.distance(), None);
    }
}

#[test]
fn a_multi_stage_build_widens_the_toolchains_reach() {
    let name = "LLVM :: CodeGen/RISCV/shift.ll";
    for file in [
        "clang/lib/Sema/A.cpp",
        "lld/ELF/A.cpp",
        "libcxx/include/map",
        "compiler-rt/lib/msan/a.cpp",
    ] {
        assert!(cleared(&test(name, ""), file), "{file}");
        for builder in ["clang-x86_64-2stage", "lldb-remote-linux-ubuntu", "novel"] {
            assert!(!cleared(&test_on(builder, name, ""), file), "{file} on {builder}");
        }
        let forks = "{builders: [{names: ['novel*'], single_stage: true}]}";
        assert!(
            Case::of(test_on("novel", name, ""))
                .changing(&[file])
                .under(forks)
                .distance()
                .is_some(),
            "{file}"
        );
        assert!(cleared(&premerge_on("Linux", name, ""), file), "{file}");
        assert!(!cleared(&test(name, "+ /b/stage2/bin/llc -O2"), file), "{file}");
        assert!(cleared(&test(name, "+ /b/stage1/bin/llc -O2"), file), "{file}");
        assert!(
            !cleared(&step_on(BUILDER, "stage 2 check", &format!("FAIL: {name} (1 of 2)")), file),
            "{file}"
        );
    }
    assert!(cleared(&test_on("clang-x86_64-2stage", name, ""), "llvm/lib/Target/Mips/A.cpp"));
    assert!(!cleared(&test_on("clang-2stage", name, ""), "llvm/lib/Target/AArch64/A.cpp"));
    assert!(
        cleared(&test_on("clang-2stage", name, ""), "llvm/lib/Target/Mips/A.cpp"),
        "its builders name it"
    );
}

#[test]
fn a_changed_file_tool_or_target_in_the_output_is_within_reach() {
    let name = "LLVM :: CodeGen/RISCV/shift.ll";
    assert!(!cleared(
        &test(name, "+ llc /src/llvm/test/CodeGen/RISCV/../Generic/base.ll"),
        "llvm/test/CodeGen/Generic/base.ll"
    ));
    assert!(!cleared(&test(TEST, r"+ c:\b\bin\lldb-dap.exe"), "lldb/tools/lldb-dap/Session.h"));
    assert!(!cleared(
        &test("Clang :: CodeGen/a.c", "+ clang -cc1 -fclangir"),
        "mlir/lib/IR/Op.cpp"
    ));
    assert!(!cleared(&test(name, "+ llc -mtriple=mipsel-linux"), "llvm/lib/Target/Mips/A.cpp"));
}

#[test]
fn only_prose_clears_a_step_and_not_on_a_documentation_builder() {
    assert!(cleared(&step("oops"), "llvm/docs/Guide.rst"));
    assert!(!cleared(&step("oops"), "bolt/lib/A.cpp"));
    assert!(!cleared(&step("oops"), "llvm/test/Other/a.ll"));
    assert!(!cleared(&step_on("llvm-sphinx-docs", "build", "oops"), "llvm/docs/Guide.rst"));
    assert!(!cleared(&step("FAILED: docs/CMakeFiles/docs-llvm-html\noops"), "llvm/docs/Guide.rst"));
    assert!(!cleared(&premerge(""), ".github/workflows/premerge.yaml"));
}

#[test]
fn a_log_from_an_unknown_job_tells_neither_its_machine_nor_its_stages() {
    let known = premerge_on("Linux", "ThreadSanitizer :: lock.cpp", "");
    let unknown = Report { source: crate::model::Source::Other, ..known.clone() };
    assert!(cleared(&known, "llvm/lib/Target/AArch64/A.cpp"));
    assert!(!cleared(&unknown, "llvm/lib/Target/AArch64/A.cpp"));
    assert!(!cleared(&unknown, ".github/workflows/runtimes.yaml"));
}

#[test]
fn a_build_target_is_placed_by_its_path() {
    let mlir = step("FAILED: tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir/Op.cpp.o\noops");
    assert!(cleared(&mlir, "clang/lib/Sema/A.cpp"));
    assert!(cleared(&mlir, "llvm/unittests/IR/A.cpp"));
    assert!(!cleared(&mlir, "llvm/unittests/CMakeLists.txt"), "a build file can move a dependency");
    assert!(!cleared(&step("FAILED: bin/tool\noops"), "clang/lib/Sema/A.cpp"));
    assert!(!cleared(
        &step("FAILED: tools/mlir/test/CMakeFiles/check-mlir\noops"),
        "mlir/test/IR/a.mlir"
    ));
}

#[test]
fn a_check_target_or_step_is_out_of_reach_only_of_another_projects_tests() {
    for report in [
        step("FAILED: tools/lldb/test/CMakeFiles/check-lldb\noops"),
        step_on(BUILDER, "test-check-lldb", "oops"),
    ] {
        assert!(cleared(&report, "llvm/test/Other/a.ll"));
        assert!(!cleared(&report, "lldb/test/Shell/a.test"));
        assert!(!cleared(&report, "llvm/test/lit.cfg.py"));
        assert!(!cleared(&report, "lld/ELF/Writer.cpp"));
    }
    assert!(!cleared(&step_on(BUILDER, "test-check-all", "oops"), "llvm/test/Other/a.ll"));
}

#[test]
fn a_standalone_build_is_not_taken_for_llvm() {
    assert!(!cleared(
        &step("FAILED: lib/Dialect/CMakeFiles/MLIRTile.dir/Tile.cpp.o\noops"),
        "mlir/include/mlir/IR/Op.h"
    ));
    assert!(cleared(
        &step("FAILED: lib/IR/CMakeFiles/LLVMCore.dir/Use.cpp.o\noops"),
        "mlir/include/mlir/IR/Op.h"
    ));
}

#[test]
fn a_fork_adds_a_suite_and_what_reaches_it() {
    let yaml = "{suites: [{name: acme.cfg, dir: acme/test}], reach: [{changed: ['acme/**'], within: project}]}";
    let distance = |name, file| Case::of(test(name, "")).changing(&[file]).under(yaml).distance();
    assert_eq!(distance(TEST, "acme/lib/A.cpp"), Some(Distance::OtherProject));
    assert_eq!(distance("acme.cfg :: a.test", "acme/lib/A.cpp"), None);
    // The built-in rules cannot know what a fork's project uses.
    assert_eq!(distance("acme.cfg :: a.test", "clang/lib/Sema/A.cpp"), None);
    assert_eq!(distance("acme.cfg :: a.test", "llvm/docs/Guide.rst"), Some(Distance::Prose));
}

#[test]
fn without_a_base_only_the_settings_put_anything_out_of_reach() {
    let distance =
        |yaml| Case::of(step("oops")).changing(&["docs/Guide.md"]).under(yaml).distance();
    assert_eq!(distance("none"), None);
    assert_eq!(
        distance("{base: none, reach: [{changed: ['docs/**'], kind: prose, affects: []}]}"),
        Some(Distance::Prose)
    );
}

/// Each row: a builder, its failed test, a changed file that cannot affect it, and one that can.
#[test]
fn a_part_of_a_project_reaches_only_the_tests_that_use_it() {
    let (gpu, offload) =
        ("MLIR :: Integration/GPU/CUDA/sum.mlir", "libomptarget :: amdgcn-amd-amdhsa ::");
    let rows = [
        ("mlir-gpu", gpu, "llvm/lib/Target/RISCV/A.cpp", "llvm/lib/Target/X86/A.cpp"),
        ("mlir-gpu", gpu, "llvm/lib/Target/AMDGPU/A.cpp", "llvm/lib/Target/NVPTX/A.cpp"),
        (
            "intel-sycl-gpu",
            "libomptarget :: x86_64 :: a.c",
            "llvm/lib/Target/Mips/A.cpp",
            "llvm/lib/Target/SPIRV/A.cpp",
        ),
        (
            "llvm-clang-x86_64-win-fast",
            "Clang :: AST/a.c",
            "llvm/lib/Target/Mips/A.cpp",
            "llvm/lib/Target/ARM/A.cpp",
        ),
        (
            "offload",
            &format!("{offload} CUDA/a.cu"),
            "llvm/lib/Target/Mips/A.cpp",
            "llvm/lib/Target/X86/A.cpp",
        ),
        ("offload", &format!("{offload} api/a.c"), "flang/lib/Lower/A.cpp", "clang/lib/Sema/A.cpp"),
        (
            "offload",
            &format!("{offload} api/a.c"),
            "mlir/lib/IR/A.cpp",
            "flang/cmake/caches/Bot.cmake",
        ),
        (
            "offload",
            &format!("{offload} fortran/a.f90"),
            "lldb/source/A.cpp",
            "flang/lib/Lower/A.cpp",
        ),
        (
            BUILDER,
            "Clang :: Analysis/a.c",
            "llvm/lib/Target/RISCV/A.cpp",
            "clang/lib/StaticAnalyzer/Core/A.cpp",
        ),
        (BUILDER, "Clang :: Analysis/asm.c", "lldb/source/A.cpp", "llvm/lib/Target/RISCV/A.cpp"),
        (
            BUILDER,
            "Clang :: CIR/a.c",
            "llvm/utils/update_test_checks.py",
            "clang/lib/CIR/CodeGen/A.cpp",
        ),
        (
            BUILDER,
            "LLVM :: tools/UpdateTestChecks/a/b.test",
            "llvm/utils/git/a.py",
            "llvm/utils/UpdateTestChecks/a.py",
        ),
        (BUILDER, "LLVM :: Other/a.ll", "clang/lib/Sema/A.cpp", "clang/cmake/caches/Cross.cmake"),
        (
            BUILDER,
            "lldb-api :: lang/c/TestRope.py",
            "mlir/lib/IR/A.cpp",
            "lldb/tools/lldb-dap/A.cpp",
        ),
        (
            BUILDER,
            "lldb-api :: tools/lldb-dap/a/TestA.py",
            "clang/lib/StaticAnalyzer/A.cpp",
            "lldb/tools/lldb-dap/A.cpp",
        ),
    ];
    for (builder, name, out, within) in rows {
        let report = test_on(builder, name, "");
        assert!(cleared(&report, out), "{out} cannot affect {name}");
        assert!(!cleared(&report, within), "{within} can affect {name}");
    }
}
