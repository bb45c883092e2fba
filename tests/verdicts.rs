//! The verdicts on the three real comments, as they are and with other facts around them.

use std::process::Command;

use serde_json::{Value, json};

/// The verdict and the first issue for an example whose context has been edited.
fn triage(example: &str, edit: impl FnOnce(&mut Value)) -> (Value, Value) {
    let folder = format!("{}/tests/examples/{example}", env!("CARGO_MANIFEST_DIR"));
    let mut context =
        serde_json::from_slice(&std::fs::read(format!("{folder}/context.json")).unwrap()).unwrap();
    edit(&mut context);
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &context).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_alibi"));
    command
        .args(["triage", &format!("{folder}/comment.md"), "--format", "json", "--context"])
        .arg(file.path());
    let result: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    (result["verdict"].clone(), result["issues"][0].clone())
}

#[test]
fn a_timeout_in_another_project_is_unrelated_and_tracked() {
    assert_eq!(triage("148009", |_| {}), (json!("unrelated"), json!(54321)));
}

#[test]
fn a_wandering_link_error_is_unrelated_only_while_the_diff_stays_clear_of_it() {
    assert_eq!(triage("191974", |_| {}), (json!("unrelated"), json!(177477)));
    for file in ["llvm/lib/CodeGen/CMakeLists.txt", "llvm/lib/Target/NVPTX/NVPTXISelLowering.cpp"] {
        let (verdict, _) = triage("191974", |context| {
            context["pull_request"]["files"].as_array_mut().unwrap().push(json!(file));
            context["pull_request"]["patches"][file] = json!("@@ -1,0 +1,1 @@\n+\n");
        });
        assert_eq!(verdict, "unclear", "{file}");
    }
}

#[test]
fn an_unknown_crash_is_cleared_by_a_green_build_unless_a_revert_came_first() {
    let after = |message: &str| {
        triage("142902", |context| {
            let (builder, at) = ("sanitizer-aarch64-linux", context["at"].clone());
            let ours = json!({"sha": "a1", "at": at, "message": "Look it up once (#142902)"});
            context["main"] = json!({
                "commits": [ours, {"sha": "b2", "message": message}],
                "runs": [
                    {"builder": builder, "number": 17577, "commit": "a1", "at": at, "result": "failed"},
                    {"builder": builder, "number": 17578, "commit": "b2", "at": at, "result": "passed"},
                ],
            });
        })
        .0
    };
    assert_eq!(triage("142902", |_| {}).0, "unclear");
    assert_eq!(after("[libc] Add puts"), "unrelated");
    assert_eq!(
        after("Revert \"CodeGen: Look up frame-pointer attribute once (#142902)\""),
        "unclear"
    );
}
