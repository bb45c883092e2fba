use super::*;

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
        (
            "Clang :: Interpreter/a.cpp",
            &["clang/lib/Interpreter/Value.cpp"],
            &["clang/lib/AST/Interp/Frame.cpp"],
        ),
        (
            "Clang :: OpenMP/a.c",
            &["clang/lib/Sema/SemaOpenMP.cpp"],
            &["clang/lib/Sema/SemaDecl.cpp"],
        ),
        (
            "libomptarget :: nvptx64-nvidia-cuda :: api/a.c",
            &["llvm/lib/Target/NVPTX/A.cpp"],
            &["llvm/lib/Target/X86/A.cpp"],
        ),
        ("BOLT :: runtime/count.c", &["bolt/runtime/instr.cpp"], &["bolt/lib/Profile/Reader.cpp"]),
        (
            "MemorySanitizer-X86_64 :: a.cpp",
            &["compiler-rt/lib/msan/a.cpp"],
            &["compiler-rt/lib/xray/a.cpp"],
        ),
        (
            "LLVM-Unit :: ADT/./ADTTests/TileTest/Splits",
            &["llvm/include/llvm/ADT/Any.h", "llvm/unittests/ADT/CMakeLists.txt"],
            &["llvm/lib/IR/Use.cpp"],
        ),
    ];
    for (name, near, far) in rows {
        for (files, expected) in [(near, true), (far, false)] {
            for file in *files {
                assert_eq!(
                    Case::of(test(name, "")).changing(&[file]).is_near(),
                    expected,
                    "{file} and {name}"
                );
            }
        }
    }
}

#[test]
fn a_source_change_that_updates_sibling_tests_is_near() {
    assert!(
        Case::of(test(TEST, "")).changing(&[FAR, "lldb/test/Shell/Watch/other.test"]).is_near()
    );
}

#[test]
fn the_compiler_that_crashed_is_near_unless_it_is_the_systems() {
    let crash = |program| step(&format!("Stack dump:\n0.\tProgram arguments: {program} -O2 a.c"));
    assert!(Case::of(crash("/b/build/bin/clang")).is_near());
    assert!(!Case::of(crash("/usr/bin/clang")).is_near());
}

#[test]
fn build_files_referrers_and_ci_scripts_are_near_their_errors() {
    assert!(
        Case::of(link_error("mlir-opt", "mlir::tile()"))
            .changing(&["mlir/lib/IR/CMakeLists.txt"])
            .is_near()
    );
    assert!(
        !Case::of(link_error("mlir-opt", "mlir::tile()"))
            .changing(&["bolt/lib/CMakeLists.txt"])
            .is_near()
    );
    assert!(
        Case::of(link_error("tool", "tile()")).changing(&["llvm/tools/tool/Main.cpp"]).is_near()
    );
    assert!(Case::of(step("oops")).changing(&[".ci/run.sh"]).is_near());
}

#[test]
fn a_suites_configuration_a_folders_build_file_and_a_files_generator_are_near() {
    let nearness = |report: &Report, file| {
        Case::of(report.clone()).changing(&[file]).ask(near).map(|(_, how)| how)
    };
    let sanitizer = test("ThreadSanitizer-x86_64 :: Linux/lock.cpp", "");
    assert_eq!(
        nearness(&sanitizer, "compiler-rt/test/lit.common.cfg.py"),
        Some(Nearness::Configuration)
    );
    assert_eq!(nearness(&sanitizer, "compiler-rt/test/xray/lit.cfg.py"), None);

    let module = step("FAILED: flang-rt/lib/rope/CMakeFiles/mod.dir/a.f90-pp.f90\noops");
    assert_eq!(nearness(&module, "flang-rt/lib/rope/CMakeLists.txt"), Some(Nearness::OwnBuildFile));
    assert_eq!(nearness(&module, "flang-rt/lib/tile/CMakeLists.txt"), None);

    let generated = step("/b/lib/Target/Mips/MipsGenInstrInfo.inc:7:1: error: expected ';'");
    let generator = Some(Nearness::Generator("MipsGenInstrInfo.inc".into()));
    assert_eq!(nearness(&generated, "llvm/utils/TableGen/Emitter.cpp"), generator);
    assert_eq!(nearness(&generated, "clang/utils/TableGen/Emitter.cpp"), None);
}
