//! Reach by the commands that a failure shows, and by the table.

use super::*;

const IN_LLVM: &str = "LLVM :: Other/rope.ll";
const NM: &str = "llvm/tools/llvm-nm/llvm-nm.cpp";

/// What lit's own shell prints for these `RUN:` lines, of which the last fails.
fn ran(commands: &[&str]) -> String {
    let lines = commands
        .iter()
        .map(|command| format!("# RUN: at line 1\n{command}\n# executed command: {command}\n"));
    let lines: String = lines.collect();
    format!(
        "Exit Code: 1\nCommand Output (stdout):\n--\n{lines}# error: command failed with exit status: 1\n--"
    )
}

fn distance(name: &str, output: &str, file: &str) -> Option<Distance> {
    Case::of(test(name, output)).changing(&[file]).distance()
}

#[test]
fn a_source_file_reaches_only_the_programs_that_it_is_compiled_into() {
    let output =
        ran(&["rm -rf a.tmp && mkdir a.tmp", "not /b/bin/opt -S a.ll 2>&1 | FileCheck a.ll"]);
    assert_eq!(distance(IN_LLVM, &output, NM), Some(Distance::OtherProgram));
    for file in [
        "llvm/lib/Transforms/Scalar/Sink.cpp",
        "llvm/lib/FileCheck/FileCheck.cpp",
        "llvm/utils/not/not.cpp",
        "llvm/utils/TableGen/InstrInfoEmitter.cpp",
        // The table knows nothing of these.
        "llvm/tools/llvm-nm/Opts.h",
        "llvm/tools/llvm-nm/CMakeLists.txt",
        "llvm/tools/llvm-novel/Main.cpp",
    ] {
        assert_eq!(distance(IN_LLVM, &output, file), None, "{file}");
    }
}

#[test]
fn the_program_is_found_however_the_command_calls_it() {
    for command in [
        "llvm-nm a.o",
        "opt a.ll|llvm-nm -",
        "env A=b not --crash /b/bin/llvm-nm a.o",
        r"'c:\b\bin\llvm-nm.exe' a.o",
        "opt --helper=/b/bin/llvm-nm a.ll",
    ] {
        assert_eq!(distance(IN_LLVM, &ran(&[command, "opt a.ll"]), NM), None, "{command}");
    }
    assert_eq!(
        distance(IN_LLVM, &ran(&["llvm-strip a.o"]), "llvm/tools/llvm-objcopy/llvm-objcopy.cpp"),
        None
    );
}

#[test]
fn a_command_that_could_run_anything_proves_nothing() {
    for command in [
        "python3 a.py",
        "/b/Output/a.tmp",
        "llvm-novel a",
        "opt $(cat a)",
        "opt 'a",
        "llvm-reduce a.ll",
    ] {
        assert_eq!(distance(IN_LLVM, &ran(&["opt a.ll", command]), NM), None, "{command}");
    }
}

#[test]
fn commands_that_may_be_cut_prove_nothing() {
    let whole = ran(&["opt a.ll"]);
    let bash = "Command Output (stderr):\n--\nRUN: at line 1: opt a.ll | FileCheck a.ll\n+ opt a.ll\na.ll:1:1: error: no";
    assert!(distance(IN_LLVM, &format!("{bash}\n--"), NM).is_some());
    for output in [
        bash.to_owned(),
        whole[whole.find("# RUN").unwrap()..].to_owned(),
        whole[..whole.find("# error").unwrap()].to_owned(),
        ran(&[&format!("opt {} | llvm-nm {}", "a".repeat(700), "b".repeat(700))]),
        ran(&[vec!["opt a.ll"; 300], vec!["llvm-nm a.o"]].concat()),
        String::new(),
    ] {
        assert_eq!(distance(IN_LLVM, &output, NM), None, "{output}");
    }
}

#[test]
fn a_driver_uses_the_programs_that_it_can_start() {
    let reaches = |command, file| distance("Clang :: Driver/a.c", &ran(&[command]), file).is_none();
    assert!(reaches("clang a.c -o a", "lld/ELF/Writer.cpp"));
    assert!(!reaches("clang -cc1 a.c", "lld/ELF/Writer.cpp"));
    assert!(!reaches("clang a.c -o a", NM));
}

#[test]
fn running_a_program_of_another_project_outweighs_the_rule_for_that_project() {
    for file in ["lld/wasm/Driver.cpp", "lld/wasm/Config.h"] {
        assert_eq!(distance(IN_LLVM, &ran(&["llc a.ll"]), file), Some(Distance::OtherProject));
        assert_eq!(distance(IN_LLVM, &ran(&["wasm-ld a.o"]), file), None);
        assert_eq!(distance(IN_LLVM, "+ /b/bin/wasm-ld a.o", file), None);
    }
}

#[test]
fn a_back_end_is_out_of_reach_when_every_command_names_another() {
    let reaches = |commands: &[&str]| {
        distance(IN_LLVM, &ran(commands), "llvm/lib/Target/X86/X86ISel.td").is_none()
    };
    assert!(!reaches(&["llc -mtriple=riscv64 a.ll | FileCheck a.ll", "opt -mtriple mips a.ll"]));
    assert!(reaches(&["llc -mtriple=riscv64 a.ll", "llc a.ll"]));
    assert!(reaches(&["llc -mtriple=riscv64 a.ll", "llc -mtriple=i686 a.ll"]));
    assert!(reaches(&["llc -mtriple=novel a.ll"]));
}

#[test]
fn a_test_is_within_reach_of_the_back_ends_that_it_declares_and_the_tests_that_it_includes() {
    let systemz = "llvm/lib/Target/SystemZ/SystemZISelLowering.cpp";
    assert_eq!(
        distance("lldb-api :: commands/expression/TestRegisterExpressionEndian.py", "", systemz),
        None
    );
    assert!(distance("lldb-api :: commands/expression/TestRope.py", "", systemz).is_some());
    assert_eq!(
        distance("Clang :: SemaCXX/attr-callback.cpp", "", "clang/test/Sema/attr-callback.c"),
        None
    );
    assert!(distance("Clang :: SemaCXX/attr-callback.cpp", "", "clang/test/Sema/rope.c").is_some());
}

#[test]
fn a_unit_test_is_its_own_program() {
    let name = "LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits";
    assert_eq!(
        distance(name, "", "llvm/lib/CodeGen/MachineSink.cpp"),
        Some(Distance::OtherProgram)
    );
    assert_eq!(distance(name, "", "llvm/lib/Support/APInt.cpp"), None);
    assert_eq!(
        distance("flang-rt-Unit :: ADT/./ADTTests/A/B", "", "llvm/lib/CodeGen/MachineSink.cpp"),
        None
    );
}

#[test]
fn only_a_generator_or_the_new_compiler_carries_one_source_file_to_the_compiling_of_another() {
    let target = "FAILED: tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir/Types.cpp.o";
    let reaches = |builder, compiler, file| {
        let report = step_on(builder, "build", &format!("{target}\n{compiler} -c Types.cpp\noops"));
        Case::of(report).changing(&[file]).distance().is_none()
    };
    let sink = "llvm/lib/Transforms/Scalar/Sink.cpp";
    assert!(!reaches(BUILDER, "/usr/bin/clang++", sink));
    assert!(!reaches(BUILDER, "/home/ci/clang-17/bin/clang++", sink));
    assert!(reaches(BUILDER, "/usr/bin/clang++", "llvm/lib/TableGen/Record.cpp"));
    assert!(reaches(BUILDER, "/usr/bin/clang++", "mlir/lib/IR/Value.cpp"));
    assert!(reaches("novel", "/usr/bin/clang++", sink));
    assert!(!reaches("novel", "/usr/bin/clang++", "llvm/tools/llvm-mca/llvm-mca.cpp"));
    for file in [sink, "clang/include/clang/AST/Decl.h", "libcxx/include/map"] {
        assert!(reaches(BUILDER, "/b/native-build/bin/clang++", file), "{file}");
    }
}

#[test]
fn a_repositorys_own_rule_outweighs_the_table() {
    let case = Case::of(test(IN_LLVM, &ran(&["opt a.ll"]))).changing(&[NM]);
    assert_eq!(case.under("{reach: [{changed: ['llvm/tools/**']}]}").distance(), None);
}

#[test]
fn the_tool_that_a_failure_runs_is_near() {
    let nearness = |report, file| Case::of(report).changing(&[file]).ask(near).map(|(_, how)| how);
    let tool = |name: &str| Some(Nearness::Tool(name.into()));
    assert_eq!(nearness(test("lld :: ELF/a.s", &ran(&["llvm-nm a.o"])), NM), tool("llvm-nm"));
    assert_eq!(
        nearness(test("lld :: ELF/a.s", &ran(&["llvm-nm a.o"])), "llvm/lib/Object/Archive.cpp"),
        None
    );
    assert_eq!(
        nearness(test("lld :: ELF/a.s", ""), "llvm/tools/llvm-mc/llvm-mc.cpp"),
        tool("llvm-mc")
    );
    assert_eq!(nearness(test("lld :: ELF/a.s", ""), NM), None);
    let formatting =
        |program| step(&format!("FAILED: tools/polly/style\ncd /b && {program} a.h | diff a.h -"));
    let format = "clang/lib/Format/Format.cpp";
    assert_eq!(nearness(formatting("/b/bin/clang-format"), format), tool("clang-format"));
    assert_eq!(nearness(formatting("/usr/bin/clang-format"), format), None);
}

#[test]
fn trouble_that_a_program_of_the_change_prints_is_only_a_hint() {
    let log = "FAILED: lib/A.inc\ncd /b && /b/bin/llvm-tblgen A.td\nerror: cannot write: No space left on device";
    let is_hint = |files| Case::of(step(log)).changing(files).ask(machine_trouble).unwrap().is_hint;
    assert!(is_hint(&["llvm/lib/TableGen/Main.cpp"]));
    assert!(is_hint(&["llvm/include/llvm/TableGen/Main.h"]));
    assert!(is_hint(&[]));
    assert!(!is_hint(&[NM]));
}
