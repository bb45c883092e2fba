//! `alibi triage --log`, as a user runs it.

use std::process::{Command, Output};

use serde_json::{Value, json};

const PYTEST: &str =
    "===== short test summary info =====\nFAILED t/test_gear.py::test_spin - assert 1 == 2\n";

fn run(log: &[u8]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_alibi"));
    command
        .args(["triage", "--log", "-", "--format", "json"])
        .stdin(file.reopen().unwrap())
        .output()
        .unwrap()
}

fn triage(log: &[u8]) -> Value {
    serde_json::from_slice(&run(log).stdout).unwrap()
}

#[test]
fn a_log_gives_the_test_its_file_and_the_tools_own_command() {
    let failure = &triage(PYTEST.as_bytes())["failures"][0];
    assert_eq!(failure["file"], "t/test_gear.py");
    assert_eq!(failure["line"], "assert 1 == 2");
    assert_eq!(failure["reproduce"], json!(["pytest", "t/test_gear.py::test_spin"]));
}

#[test]
fn line_endings_and_a_bom_change_nothing() {
    let utf16: Vec<u8> =
        format!("\u{feff}{PYTEST}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for log in [
        format!("\u{feff}{PYTEST}").replace('\n', "\r\n").into(),
        PYTEST.replace('\n', "\r").into(),
        utf16,
    ] {
        assert_eq!(triage(&log), triage(PYTEST.as_bytes()));
    }
}

#[test]
fn what_is_no_log_gets_an_error_that_says_why() {
    for (input, cause) in
        [(&b""[..], "empty"), (b"PK\x03\x04\x14\0", "unpack"), (b"<?xml?><a/>", "no JUnit report")]
    {
        let output = run(input);
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{cause}"
        );
    }
}

#[test]
fn an_unreachable_registry_is_trouble_and_a_bad_requirement_is_not() {
    let verdict = |output: &str| {
        let log = format!(
            "##[group]Run install\n##[endgroup]\n{output}\n##[error]Process completed with exit code 1.\n"
        );
        triage(log.as_bytes())["verdict"].clone()
    };
    let missing = "ERROR: No matching distribution found for gears==9";
    let retry = |left| {
        format!(
            "WARNING: Retrying (Retry(total={left}, read=None)) after connection broken by 'x'\n{missing}"
        )
    };
    for trouble in [
        &retry(0),
        "npm error code ETIMEDOUT\nnpm error network request failed",
        "error: failed to get `gears`\n\nCaused by:\n  download failed\n\nCaused by:\n  [28] Timeout was reached",
        "go: example.org/gears@v1.0.0: Get \"https://proxy.example/gears\": dial tcp: i/o timeout",
        "E: Failed to fetch http://mirror.example/gears.deb  503  Service Unavailable",
        "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device",
        "##[error]The runner has received a shutdown signal.",
    ] {
        assert_eq!(verdict(trouble), "unrelated", "{trouble}");
    }
    for fault in [
        missing,
        &retry(4),
        "npm error code ERESOLVE",
        "error: no matching package named `gears` found",
        "E: Failed to fetch http://mirror.example/gears.deb  404  Not Found",
        "Error: connect ECONNREFUSED 127.0.0.1:5432",
    ] {
        assert_eq!(verdict(fault), "unclear", "{fault}");
    }
}
