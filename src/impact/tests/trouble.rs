use super::*;

/// For each pattern of the profile, in its order: its phrase, a line that fires it and a like one
/// that does not.
const CATALOGUE: &[(&str, &str, &str)] = &[
    (
        "the disk was full",
        "LLVM ERROR: IO failure on output stream: No space left on device",
        "ld: error: no space left in section",
    ),
    (
        "the disk failed",
        "fatal: cannot read index: Input/output error",
        "error: bad Input/output operand",
    ),
    (
        "the network failed",
        "fatal: unable to access 'https://git.example/': timeout",
        "error: unable to access private member",
    ),
    ("a package registry or a download failed", "npm error code ECONNRESET", "npm error code E404"),
    (
        "the checkout was damaged or locked",
        "fatal: Unable to create '/b/.git/index.lock': File exists.",
        "error: Unable to create 'a.o': File exists",
    ),
    (
        "the compiler cache failed",
        "sccache: error: Timed out waiting for server startup",
        "sccache: error: Compiler not supported",
    ),
    (
        "a cached precompiled header was stale",
        "fatal error: file 'a.h' has been modified since the precompiled header 'a.pch' was built",
        "error: precompiled header 'a.pch' not found",
    ),
    (
        "the worker was lost",
        "##[error]The runner has received a shutdown signal.",
        "##[error]The operation was canceled.",
    ),
    (
        "a file was locked",
        "lld-link: error: failed to write output 'bin/a.exe': permission denied",
        "LINK : fatal error LNK1104: cannot open file 'LLVMRope.lib'",
    ),
    (
        "the machine ran out of memory",
        "a.cpp(3): fatal error C1060: compiler is out of heap space",
        "error: out of registers",
    ),
    (
        "a process was killed",
        "c++: fatal error: Killed signal terminated program cc1plus",
        "error: Killed register is still in use",
    ),
    (
        "it timed out",
        "command timed out: 1200 seconds without output running ninja",
        "error: unknown option --timeout",
    ),
];

/// The trouble's phrase, and whether it is only a hint.
fn fired(report: Report) -> Option<(String, bool)> {
    Case::of(report).ask(machine_trouble).map(|trouble| (trouble.phrase, trouble.is_hint))
}

fn is_trouble(report: Report) -> bool {
    fired(report).is_some_and(|(_, is_hint)| !is_hint)
}

fn is_hint(report: Report) -> bool {
    fired(report).is_some_and(|(_, is_hint)| is_hint)
}

#[test]
fn each_pattern_fires_on_its_trouble_and_not_on_its_lookalike() {
    let profile = Profile::builtin();
    assert_eq!(profile.machine_trouble().count(), CATALOGUE.len());
    for (trouble, (phrase, fires, does_not)) in profile.machine_trouble().zip(CATALOGUE) {
        assert_eq!(fired(step(fires)), Some((phrase.to_string(), trouble.hint)), "{fires}");
        assert_eq!(fired(step(does_not)), None, "{does_not}");
    }
}

const FULL: &str = "fatal: write error: No space left on device";

#[test]
fn a_test_cannot_speak_for_the_machine() {
    assert!(is_trouble(step(FULL)));
    assert_eq!(fired(test(TEST, FULL)), None);
    assert_eq!(fired(step(&format!("# | {FULL}"))), None);
}

#[test]
fn a_source_file_cannot_speak_for_the_machine() {
    for log in [
        "/src/a.cpp:1:2: error: No space left on device",
        "/src/a.cpp:1:2: error: bad\n  1 | f(\"No space left on device\");",
    ] {
        assert!(!is_trouble(step(&format!("FAILED: a.cpp.o\n{log}"))), "{log}");
    }
    let written = "FAILED: a.cpp.o\n/src/a.cpp:9:1: fatal error: error writing to /tmp/cc.s: No space left on device";
    assert!(is_trouble(step(written)));
}

#[test]
fn trouble_beside_a_real_error_or_recovered_from_excuses_nothing() {
    assert!(is_hint(step(&format!("{FULL}\n/src/a.cpp:1:2: error: expected ';'"))));
    assert_eq!(fired(step("warning: Could not resolve host, retrying\noops")), None);
    assert!(is_hint(step("curl: (6) Could not resolve host: a\ntool: error: bad record")));
}

#[test]
fn a_timeout_or_a_kill_is_only_a_hint() {
    assert!(is_hint(test(TEST, "Timeout: Reached timeout of 600 seconds")));
    assert!(is_hint(step("c++: fatal error: Killed signal terminated program cc1plus")));
}

#[test]
fn trouble_is_found_in_the_cause_that_a_tool_gives() {
    for log in [
        "sccache: error: failed to execute compile\nsccache: caused by: error reading compile response from server",
        "error: unable to open output file 'a.obj': 'cannot be performed on a file with a user-mapped section open.'",
    ] {
        assert!(is_trouble(step(&format!("FAILED: a.obj\n{log}"))));
    }
}

#[test]
fn trouble_that_a_step_got_past_does_not_excuse_its_later_failure() {
    let then = |rest: &str| {
        let log = format!(
            "##[group]Run ./check\n##[endgroup]\nfatal: unable to access 'https://git.example/': timeout\n{rest}\
             ##[error]Process completed with exit code 1.\n"
        );
        Report::read_log(log.as_bytes()).unwrap()
    };
    assert!(is_trouble(then("")));
    assert!(is_trouble(then("error: cannot fetch the submodules\n")));
    assert!(is_hint(then("2 files differ\n")));
    assert!(is_hint(then("using the cached copy\ngearc: error: no teeth\n")));
    assert!(is_hint(then("##[error]The job has exceeded the maximum execution time of 5m0s\n")));
}

fn of_job(output: &str) -> Report {
    let log = format!(
        "##[group]Run ./check\n##[endgroup]\n{output}\n##[error]Process completed with exit code 1.\n"
    );
    Report::read_log(log.as_bytes()).unwrap()
}

#[test]
fn a_request_that_the_change_can_have_chosen_is_no_trouble() {
    for output in [
        "curl: (7) Failed to connect to localhost port 80 after 0 ms",
        "curl: (7) Failed to connect to api.example port 8443 after 0 ms",
        "fatal: unable to access 'https://git.example/a/': The requested URL returned error: 403",
        "git@git.example: Permission denied (publickey).\nfatal: Could not read from remote repository.",
    ] {
        assert!(is_hint(of_job(output)), "{output}");
    }
    let is_hint_under = |patch| {
        let case = Case::of(of_job("curl: (6) Could not resolve host: gti.example"));
        case.patching("ci/fetch.sh", patch).ask(machine_trouble).unwrap().is_hint
    };
    assert!(is_hint_under("+curl https://gti.example/a"));
    assert!(!is_hint_under(" curl https://gti.example/a\n+echo done"));
}

#[test]
fn a_registry_that_is_down_and_a_runner_that_never_came_are_trouble() {
    for output in [
        "error: Failed to fetch: `https://index.example/a/`\n  Caused by: HTTP status server error (503 Service Unavailable)",
        "#3 ERROR: no\n------\nDockerfile:1\n--------------------\n   1 | >>> FROM toy\n--------------------\n\
         ERROR: failed to solve: toy: unexpected status from HEAD request to https://images.example/v2/toy: 503 Service Unavailable",
    ] {
        assert!(is_trouble(of_job(output)), "{output}");
    }
    let note = "The job was not acquired by Runner of type hosted even after multiple attempts";
    let failures = Vec::from_iter(crate::parse::stopped_step("job", note));
    assert!(is_trouble(Report { failures, ..Report::default() }));
}
