//! A failure's identity, its symptom and what it names, from a comment or a streamed log.

use super::*;
use crate::model::{Agreement, Class, Failure, Identity, Symptom};
use crate::parse::Scan;

pub fn only_failure(log: &str) -> Failure {
    let [failure] = Report::parse(&step(log)).failures.try_into().unwrap();
    failure
}

pub fn test_with(output: &str) -> Failure {
    only_failure(&lit("LLVM :: Toy/a.ll", output))
}

fn compare(a: &str, b: &str) -> Agreement {
    Symptom::compare(test_with(a).symptom.as_ref(), test_with(b).symptom.as_ref())
}

pub fn stream(log: &[u8], cap: usize) -> Scan {
    let mut reader = LogReader::new(cap);
    log.chunks(4096).take_while(|chunk| reader.push(chunk)).for_each(drop);
    reader.finish(None)
}

#[test]
fn a_test_is_the_same_in_lits_and_junits_spelling() {
    for (by_lit, by_junit) in [
        ("Clang :: Toy/a.b/p1.cpp", "Clang.Toy/a_b/p1.cpp"),
        ("libomp :: gear.c", "libomp.libomp/gear.c"),
        ("toy.cfg.in :: std/a.pass.cpp", "toy-cfg-in.std/a.pass.cpp"),
        ("toy :: x86_64-linux :: map/a.c", "toy :: x86_64-linux.map/a.c"),
        (
            r"LLVM-Unit :: Toy\.\ToyTests.exe/GearTest/Spins",
            "LLVM-Unit.Toy/_/ToyTests/GearTest/Spins",
        ),
    ] {
        let premerge = Report::parse(&failed_tests(1, &entry(by_junit, "")));
        assert_eq!(only_failure(&lit(by_lit, "")).identity, premerge.failures[0].identity);
    }
}

#[test]
fn a_target_is_the_same_on_windows() {
    let windows = format!("FAILED: [code=4294967295] {}bj ", OBJECT.replace('/', "\\"));
    assert_eq!(only_failure(&windows).identity, only_failure(COMPILE).identity);
}

#[test]
fn a_shard_is_known_by_its_cases_and_not_by_its_numbers() {
    let shard = "LLVM-Unit :: Toy/./ToyTests/3/8";
    let case = |name| {
        format!(
            "Script:\n--\n/b/ToyTests --gtest_filter=GearTest.{name}\n--\n/src/Gear.cpp:4: Failure\nValue of: x\n"
        )
    };
    let labels = |output: &str| {
        Report::parse(&step(&lit(shard, output)))
            .failures
            .iter()
            .map(Failure::label)
            .collect::<Vec<_>>()
    };
    let expected =
        ["Spins", "Stops"].map(|name| format!("LLVM-Unit :: Toy/_/ToyTests/GearTest/{name}"));
    assert_eq!(labels(&(case("Spins") + &case("Stops"))), expected);
    assert_eq!(
        labels(
            "[ RUN      ] GearTest.Spins\n[       OK ]\n[ RUN      ] GearTest.Stops\nStack dump:"
        ),
        expected[1..]
    );
    assert!(matches!(only_failure(&lit(shard, "")).identity, Identity::Shard { .. }));
}

#[test]
fn filecheck_is_known_by_its_pattern_and_not_by_its_input() {
    let symptom = test_with(FILECHECK).symptom.unwrap();
    assert_eq!(symptom.text, "check: expected string not found in input ; check: addc r1, r2");
    assert_eq!(compare(FILECHECK, &FILECHECK.replace("addc", "subc")), Agreement::Conflict);
}

#[test]
fn paths_lines_addresses_and_timings_do_not_change_a_symptom() {
    for (a, b) in [
        (FILECHECK, &*FILECHECK.replace("/src/", "C:\\w\\").replace(":9:", ":31:")),
        ("Timeout: Reached timeout of 60 seconds", "Timeout: Reached timeout of 1200 seconds"),
        (
            "==12==ERROR: AddressSanitizer: SEGV on 0x10",
            "==907==ERROR: AddressSanitizer: SEGV on 0xfe20",
        ),
        (
            "/a/x.cpp:1:2: error: unused 'n' [-Werror,-Wunused]",
            "/b/x.cpp:8:2: error: unused ‘n’ [-Werror=unused]",
        ),
    ] {
        assert_eq!(compare(a, b), Agreement::Same, "{a}");
    }
}

#[test]
fn exit_codes_and_command_lines_are_no_symptom() {
    let output = "Exit Code: 1\n+ /b/bin/clang -Werror: error: x\n# error: command failed with exit status: 1\n\
                  clang: error: linker command failed with exit code 1";
    assert_eq!(test_with(output).symptom, None);
}

#[test]
fn build_errors_name_their_files_symbols_and_referrers() {
    let (compile, link) = (only_failure(COMPILE), only_failure(LINK));
    assert_eq!(
        (compile.files, compile.symbols),
        (vec!["/src/llvm/lib/Toy/Gear.cpp".into()], vec!["spin".into()])
    );
    assert_eq!(
        (link.symbols, link.referrers),
        (vec!["llvm::Gear::spin()".into()], vec!["Wheel.cpp".into()])
    );
}

#[test]
fn a_crash_names_its_program_and_top_frames_but_not_its_handler() {
    let failure = test_with(
        "opt: /src/llvm/lib/Toy/Gear.cpp:40: void spin(): Assertion `Teeth && \"a gear needs teeth\"' failed.\n\
         #0 0x01 llvm::sys::PrintStackTrace(int) /src/llvm/lib/Support/Signals.inc:7:1\n\
         #1 0x02 llvm::Wheel::turn() /src/llvm/lib/Toy/Wheel.cpp:9:3\nFileCheck error: '<stdin>' is empty.",
    );
    assert_eq!(
        (failure.class(), failure.crashed.as_deref()),
        (Some(Class::Assertion), Some("opt"))
    );
    assert_eq!(failure.files, ["/src/llvm/lib/Toy/Gear.cpp", "/src/llvm/lib/Toy/Wheel.cpp"]);
}

#[test]
fn a_streamed_log_shows_the_build_error_beside_the_test() {
    let progress = "[1/9] Building CXX object Error.cpp.o\n".repeat(500);
    let log = format!(
        "{progress}{COMPILE}{progress}{}{CHECK_WRAPPER}",
        lit("LLVM :: Toy/a.ll", FILECHECK)
    );
    let mut stamped: Vec<u8> = log
        .lines()
        .flat_map(|line| format!("2030-01-02T03:04:05.678Z {line}\r\n").into_bytes())
        .collect();
    stamped.extend(b"\xff\xfe error");
    let scan = stream(&stamped, limits::LOG_BYTES);
    let symptoms = |failures: &[Failure]| {
        failures.iter().map(|it| (it.label(), it.symptom.clone())).collect::<Vec<_>>()
    };
    assert_eq!(symptoms(&scan.failures), symptoms(&[only_failure(COMPILE), test_with(FILECHECK)]));
    assert!(!scan.cut);
}

#[test]
fn a_log_beyond_its_cap_is_cut() {
    assert!(stream(COMPILE.as_bytes(), COMPILE.len() - 1).cut);
    assert!(!stream(COMPILE.as_bytes(), COMPILE.len()).cut);
}

#[test]
fn a_passing_test_with_error_in_its_name_is_not_why_a_job_failed() {
    let mut reader = LogReader::new(usize::MAX);
    reader.push(
        b"PASS: Toy :: fatal-error.c (1 of 2)\nXFAIL: Toy :: error.c (2 of 2)\nCleaning up\n",
    );
    assert_eq!(reader.finish(Some("job")).failures[0].output, "Cleaning up\n");
}

#[test]
fn only_the_first_checkout_of_a_log_counts() {
    let (head, base, forged) = ("a".repeat(40), "b".repeat(40), "c".repeat(40));
    let merge = |base: &str| {
        format!("2026-01-02T03:04:05.0000000Z HEAD is now at 1234567 Merge {head} into {base}\n")
    };
    let checkout = |log: String| stream(log.as_bytes(), usize::MAX).checkout;
    let expected = crate::parse::scanner::Checkout { head: head.clone(), base: base.clone() };
    assert_eq!(checkout(merge(&base) + &merge(&forged)), Some(expected));
    assert_eq!(checkout(format!("HEAD is now at 1234567 Fix a typo\n{}", merge(&forged))), None);
}
