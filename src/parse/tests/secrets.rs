//! Secrets are taken out wherever output comes in.

use super::*;
use crate::parse::{junit, redact};

const SECRET: &str = "Zq7xW3pL9rT2mK8vB4nC6dF1";

#[test]
fn each_shape_of_secret_is_hidden() {
    for (text, wanted) in [
        ("with ghp_$ was", "with *** was"),
        ("github_pat_$_$.", "***."),
        ("id AKIA0123456789ABCDEF", "id ***"),
        ("eyJ$.$.$", "***"),
        ("postgres://app:p@ss-$@db.example/shop", "postgres://app:***@db.example/shop"),
        ("https://$@git.example/a", "https://***@git.example/a"),
        ("GET /a?x=1&sig=$&y=2", "GET /a?x=1&sig=***&y=2"),
        ("Authorization: Basic $", "Authorization: Basic ***"),
        ("DEPLOY_TOKEN=$ ./deploy", "DEPLOY_TOKEN=*** ./deploy"),
        ("  DB_PASSWORD: hunter-two", "  DB_PASSWORD: ***"),
        ("{'api_key': '$', 'a': 1}", "{'api_key': '***', 'a': 1}"),
        ("login --password $ -v", "login --password *** -v"),
        ("$$0123456789+/abcd", "***"),
    ] {
        assert_eq!(redact(&text.replace('$', SECRET)), wanted);
    }
}

#[test]
fn ordinary_output_is_left_alone() {
    for text in [
        "a.ll:3:1: error: CHECK-TOKEN: expected string not found in input",
        "tests/test_token.py::test_password FAILED",
        "error: unexpected token: ';'",
        "if (Token::Kind == tok && token == other)",
        "ssh://git@git.example:22/a and https://example.org:443/@scope",
        "npm_config_cache is unset",
        &"0a".repeat(32),
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn no_secret_comes_out_of_a_log_a_comment_or_a_junit_report() {
    let error = format!("RuntimeError: ghp_{SECRET} was refused");
    let xml = format!(
        r#"<testsuite><testcase classname="A" name="b[ghp_{SECRET}]"><failure message="{error}"/></testcase></testsuite>"#
    );
    for failures in [
        Report::read_log(format!("{error}\n").as_bytes()).unwrap().failures,
        Report::parse(&step(&lit("LLVM :: a.ll", &error))).failures,
        junit::read(xml.as_bytes()).unwrap().failures,
    ] {
        let stored = serde_json::to_string(&failures).unwrap().to_lowercase();
        assert!(stored.contains("*** was refused") && !stored.contains(&SECRET.to_lowercase()));
    }
}
