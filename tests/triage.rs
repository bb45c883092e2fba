//! `alibi triage`, run as a person runs it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

fn example(number: u32, file: &str) -> String {
    format!("{}/tests/examples/{number}/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn read(number: u32, file: &str) -> String {
    std::fs::read_to_string(example(number, file)).unwrap()
}

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

fn path(file: &NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_alibi"));
    command.arg("triage").args(args);
    command
}

fn triage(args: &[&str], input: impl AsRef<[u8]>) -> Output {
    command(args).stdin(file(input).reopen().unwrap()).output().unwrap()
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn result(args: &[&str], input: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&stdout(triage(&[args, &["--format", "json"]].concat(), input))).unwrap()
}

fn shown(number: u32, format: &str) -> String {
    let (comment, context) = (example(number, "comment.md"), example(number, "context.json"));
    stdout(triage(&[&comment, "--context", &context, "--format", format], ""))
}

#[track_caller]
fn assert_refused(args: &[&str], causes: &[&str]) {
    let output = triage(args, "");
    let error = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{error}");
    assert!(causes.iter().all(|cause| error.contains(cause)), "{error}");
}

#[test]
fn the_real_examples_get_their_verdicts_as_comment_and_as_mail() {
    for (number, source, verdict, best_issue) in [
        (148009, "buildbot", "unrelated", json!(54321)),
        (142902, "buildbot", "unclear", json!(null)),
        (191974, "premerge", "unrelated", json!(177477)),
    ] {
        let [comment, mail] = ["comment.md", "mail.txt"].map(|file| {
            result(&[&example(number, file), "--context", &example(number, "context.json")], "")
        });
        assert_eq!(
            [&comment["source"], &comment["outcome"], &comment["verdict"]],
            [source, "failed", verdict]
        );
        assert_eq!(comment["issues"][0], best_issue, "{number}");
        assert_eq!(comment["failures"].as_array().unwrap().len(), 1);
        assert_eq!(mail, comment);
    }
}

#[test]
fn without_a_context_nothing_is_excused_and_a_note_says_why() {
    for number in [148009, 142902, 191974] {
        assert_eq!(result(&["-"], read(number, "comment.md"))["verdict"], "unclear");
    }
    assert!(
        String::from_utf8(triage(&["-"], read(148009, "comment.md")).stderr)
            .unwrap()
            .contains("--context")
    );
}

#[test]
fn markdown_is_the_comment_that_the_app_would_post() {
    insta::assert_snapshot!(
        [148009, 142902, 191974].map(|number| shown(number, "markdown")).join("\n")
    );
}

#[test]
fn text_has_the_verdict_and_links_without_markup() {
    let text = shown(148009, "text");
    assert!(
        text.starts_with("Probably unrelated") && text.contains("/llvm/llvm-project/issues/54321>"),
        "{text}"
    );
    assert!(
        ["**", "<!--", "<sub>", "](", "/alibi"].iter().all(|markup| !text.contains(markup)),
        "{text}"
    );
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let (comment, context) = (read(148009, "comment.md"), read(148009, "context.json"));
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let clean = result(&["-", "--context", path(&file(&context))], &comment);
    assert_eq!(
        result(&["-", "--context", path(&file(windows(&context)))], windows(&comment)),
        clean
    );
    assert_eq!(result(&["-", "--context", path(&file(utf16(&context)))], utf16(&comment)), clean);
}

#[test]
fn what_is_no_failure_report_has_no_verdict_and_is_no_error() {
    let passed =
        b"<!--PREMERGE ADVISOR COMMENT: Linux-->\n:white_check_mark: The build succeeded and all tests passed.";
    for (input, outcome) in
        [(&passed[..], "passed"), (b"", "none"), (b"Looks good", "none"), (b"\x00\xff\x80", "none")]
    {
        let result = result(&["-"], input);
        assert_eq!(
            [&result["outcome"], &result["verdict"], &result["failures"]],
            [&json!(outcome), &json!(null), &json!([])]
        );
        assert!(stdout(triage(&["-"], input)).starts_with("Nothing to judge"));
    }
}

#[test]
fn a_comment_beyond_the_limit_is_never_unrelated() {
    let padded = read(148009, "comment.md") + &"\n".repeat(5 << 20);
    let result = result(&["-", "--context", &example(148009, "context.json")], padded);
    assert_eq!([&result["verdict"], &result["gaps"][0]], ["unclear", "cut"]);
}

#[test]
fn settings_choose_the_senders_and_the_suggested_commands() {
    let config = file("ci_logins: [fork-ci]\ncommands: [help]\n");
    let mail = format!("fork-ci wrote:\n\n{}", read(148009, "comment.md"));
    assert_eq!(result(&["-"], &mail)["outcome"], "none");
    let reply = stdout(triage(&["-", "--config", path(&config), "--format", "markdown"], &mail));
    assert!(reply.contains("/alibi help") && !reply.contains("/alibi related"), "{reply}");
}

#[test]
fn a_valid_settings_file_is_called_valid() {
    let config = file("comment: decided\n");
    let answer = stdout(triage(&["-", "--config", path(&config)], ""));
    assert!(answer.starts_with(&format!("{} is valid.", path(&config))), "{answer}");
}

#[test]
fn an_unknown_context_key_earns_one_warning() {
    let context = file(
        r#"{"pull_request": {"file": []}, "issues": [{"number": 1, "url": ""}, {"number": 2, "url": ""}]}"#,
    );
    let output = triage(&["-", "--context", path(&context)], "");
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warnings.lines().count() == 2, "{warnings}");
    assert!(
        warnings.contains("`pull_request.file`") && warnings.contains("`issues[].url`"),
        "{warnings}"
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    assert_refused(&["no-such-comment.md"], &["cannot read no-such-comment.md"]);
    assert_refused(&[env!("CARGO_MANIFEST_DIR")], &["cannot read"]);
    assert_refused(&["-", "--context", "no-such.json"], &["cannot read no-such.json"]);
    assert_refused(&["-", "--format", "xml"], &["xml", "markdown"]);
    for (context, cause) in [
        ("", "a JSON object"),
        ("[]", "a JSON object"),
        ("{\n\"at\": ", "line 2"),
        ("{} {}", "trailing"),
        ("{\"at\": \"yesterday\"}", "line 1"),
        ("{\"pull_request\": {\"files\": \"a.cpp\"}}", "expected a sequence"),
    ] {
        let context = file(context);
        assert_refused(&["-", "--context", path(&context)], &[path(&context), cause]);
    }
    assert_refused(
        &["-", "--config", path(&file("mode: live\ncomment: often"))],
        &["`comment` on line 2", "decided"],
    );
    assert_refused(&["-", "--config", path(&file("#".repeat(1 << 20)))], &["larger than"]);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = command(&["-"]).stdin(Stdio::null()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
