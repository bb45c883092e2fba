//! Which line of a failure's output is shown, and when it tells one fault from all others.

use super::logs::{only_failure, test_with};
use crate::model::Symptom;

const EMPTY: &str = "FileCheck error: '<stdin>' is empty.";

fn symptom(output: &str) -> Symptom {
    test_with(output).symptom.unwrap()
}

/// lit's account of a command that wrote to standard error and failed.
fn failed_command(stderr: &str) -> String {
    let quoted: String = stderr.lines().map(|line| format!("# | {line}\n")).collect();
    format!(
        "# executed command: tool\n# .---command stderr------------\n{quoted}# `-----------------------------\n\
         # error: command failed with exit status: 1\n"
    )
}

#[test]
fn the_error_of_the_first_command_that_failed_is_shown() {
    for error in [
        "/b/bin/toyc: cannot open 'a.toy'",
        "toy-link error: bad header",
        "toyc: <stdin>:3:1: error: no body",
    ] {
        for consequence in
            [EMPTY, "a.ll:5:1: error: CHECK: expected string not found in input\n; CHECK: ret"]
        {
            let output = failed_command(&format!("toyc: warning: old\n{error}"))
                + &failed_command(consequence);
            assert_eq!(symptom(&output).line, error);
        }
    }
}

#[test]
fn a_rejected_option_or_pass_is_the_same_on_every_machine() {
    for error in [
        "/b/bin/opt: unknown pass name 'spin'",
        "llc: Unknown command line argument '-spin'.  Try: '/b/llc --help'",
    ] {
        let shown = symptom(&format!("{error}\n{EMPTY}"));
        assert_eq!(shown.line, error);
        assert_eq!(shown.text, symptom(&failed_command(&error.replace("/b/", "/other/"))).text);
    }
}

#[test]
fn what_filecheck_quotes_and_what_earlier_commands_printed_is_not_the_error() {
    let first = "a.s:2:4: error: CHECK: expected string not found in input\n# CHECK: one";
    let output = format!(
        "# RUN: at line 1\n# | LLVM ERROR: provoked\n# RUN: at line 2\n{first}\n\
         <stdin>:1:9: note: with \"@LINE\" equal to \"2\"\na.s:1:1: error: invalid operand\n\
         a.s:8:4: error: CHECK: expected string not found in input\n# CHECK: LLVM ERROR: two\n\
         a.s:9:4: error: undefined variable: X"
    );
    assert_eq!(symptom(&output).line, first);
}

#[test]
fn a_crash_shows_its_top_frame_or_its_pass() {
    let crash = |frame: &str| {
        symptom(&format!(
            "PLEASE submit a bug report to us\nStack dump:\n1.\tRunning pass 'Gears' on function '@f'\n\
             #0 0x01 llvm::sys::PrintStackTrace(int)\n#1 0x02 (/lib/libc.so.6+0x3c)\n#2 0x03 {frame}\n{EMPTY}"
        ))
    };
    let with_symbols = crash("llvm::Gear::spin(int) /src/llvm/lib/Toy/Gear.cpp:9:3");
    let without = crash("llvm::FPPassManager::runOnFunction(llvm::Function&) (/b/libLLVM.so+0x50)");
    assert_eq!(with_symbols.line, "Crashed in llvm::Gear::spin (Gear.cpp)");
    assert_eq!(without.line, "Crashed while running pass 'Gears' on function '@f'");
    assert_eq!(with_symbols.text, without.text);
}

#[test]
fn an_error_that_many_faults_end_in_is_not_distinctive() {
    for line in [
        "LLVM ERROR: Broken module found, compilation aborted!",
        "fatal error: error in backend: Do not know how to split the result of this operator!",
        "*** Bad machine code: Using an undefined physical register ***",
        "UNREACHABLE executed at /src/llvm/lib/CodeGen/SelectionDAG/LegalizeTypes.cpp:90!",
        "opt: /src/llvm/include/llvm/IR/User.h:9: get(): Assertion `i < NumOperands && \"out of range!\"' failed.",
    ] {
        assert!(!symptom(line).distinctive, "{line}");
    }
    assert!(
        symptom(
            "opt: /src/Gear.cpp:40: spin(): Assertion `Teeth && \"a gear needs teeth\"' failed."
        )
        .distinctive
    );
}

#[test]
fn a_cmake_error_keeps_its_whole_message() {
    let log = "CMake Error at CMakeLists.txt:4 (add_library):\n  Cannot find source file:\n\n    Gear.cpp\n\n\
               \x20 Tried extensions .c .cpp\n\n\n-- Configuring incomplete";
    let expected = "CMake Error at CMakeLists.txt:4 (add_library):\nCannot find source file:\nGear.cpp\nTried extensions .c .cpp";
    assert_eq!(only_failure(log).symptom.unwrap().line, expected);
}

#[test]
fn a_program_that_aborts_is_shown_with_its_reason() {
    for said in [
        "Pass changed its input\nUNREACHABLE executed at /src/Pass.cpp:14!",
        "Program aborted due to an unhandled Error:\nno emitter",
    ] {
        let failure = super::logs::test_with(&format!("{said}\nStack dump:"));
        assert_eq!(failure.symptom.unwrap().line, said);
    }
    let failure = super::logs::only_failure("[ RUN      ] Gear.Spins");
    assert_eq!(failure.symptom.unwrap().line, "Gear.Spins began and never ended");
}
