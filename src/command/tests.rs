//! Which text is a command, and which is only talk about one.

use proptest::prelude::*;

use super::{Command, Name, PER_COMMENT, REASON_BYTES, read};
use crate::text::testing::{seeded, soup};

fn unrelated(issue: Option<u64>, reason: &str) -> Command {
    Command::Unrelated { issue, reason: reason.into() }
}

#[test]
fn every_command_is_read_as_it_is_printed_in_any_letter_case() {
    for name in Name::ALL {
        for text in [name.to_string(), name.to_string().to_uppercase()] {
            assert_eq!(
                read(&text).iter().map(Command::name).collect::<Vec<_>>(),
                [Some(name)],
                "{text}"
            );
        }
    }
}

#[test]
fn corrections_keep_their_issue_and_reason() {
    assert_eq!(read("/alibi related my *bad*"), [Command::Related { reason: "my *bad*".into() }]);
    assert_eq!(read("/alibi unrelated"), [unrelated(None, "")]);
    assert_eq!(read("/alibi unrelated #42"), [unrelated(Some(42), "")]);
    assert_eq!(
        read("/alibi unrelated: #42, a known flake\nThanks"),
        [unrelated(Some(42), "a known flake")]
    );
    assert_eq!(read("/alibi unrelated 42 tests do this"), [unrelated(None, "42 tests do this")]);
    assert_eq!(read("/alibi unrelated #42nd try"), [unrelated(None, "#42nd try")]);
}

#[test]
fn a_command_counts_at_the_start_of_any_line() {
    for text in [
        "Looks odd.\n/alibi why",
        "Looks odd.\r\n\r\n/alibi why\r\n",
        "\u{feff}/alibi why",
        "  /alibi\u{a0}why?  ",
        "> quoted\n\n/alibi why",
        "```\ncode\n```\n/alibi why",
        "<details>\n\nlog\n\n</details>\n\n/alibi why",
    ] {
        assert_eq!(read(text), [Command::Why], "{text:?}");
    }
}

#[test]
fn a_command_that_is_quoted_or_shown_does_not_run() {
    for text in [
        "Try /alibi mute",
        "> /alibi mute",
        "> He wrote:\n/alibi mute",
        "`/alibi mute`",
        "`code\n/alibi mute`",
        "```\n/alibi mute\n```",
        "~~~\n/alibi mute",
        "    /alibi mute",
        "- /alibi mute",
        "\\/alibi mute",
        "<!--\n/alibi mute\n-->",
        "<pre>\n\n/alibi mute\n\n</pre>",
        "<blockquote>\n\n/alibi mute\n\n</blockquote>",
        "Thanks\n\n-----Original Message-----\n/alibi mute",
        "/alibis mute",
        "/alibi/src/main.rs",
    ] {
        assert_eq!(read(text), [], "{text:?}");
    }
}

#[test]
fn a_typo_gets_the_nearest_command_and_does_not_run_it() {
    for (word, nearest) in [
        ("re-run", Some(Name::Rerun)),
        ("unrelatd", Some(Name::Unrelated)),
        ("realted", Some(Name::Related)),
        ("hlep", Some(Name::Help)),
        ("sandwich", None),
    ] {
        assert_eq!(
            read(&format!("/alibi {word}")),
            [Command::Unknown { word: word.into(), nearest }]
        );
    }
}

#[test]
fn a_comment_gives_each_command_once_and_only_a_few() {
    assert_eq!(read("/alibi why\n/alibi file\n/alibi why"), [Command::Why, Command::File]);
    assert_eq!(read(&Name::ALL.map(|name| name.to_string()).join("\n")).len(), PER_COMMENT);
}

#[test]
fn a_long_reason_is_shortened() {
    let kept = format!("{}…", "é".repeat(REASON_BYTES / 2));
    assert_eq!(read(&format!("/alibi unrelated {}", "é".repeat(9000))), [unrelated(None, &kept)]);
}

#[test]
fn a_stored_command_reads_back_the_same() {
    let commands = read("/alibi\n/alibi unrelated #7 flaky\n/alibi wyh");
    assert_eq!(
        serde_json::from_str::<Vec<Command>>(&serde_json::to_string(&commands).unwrap()).unwrap(),
        commands
    );
}

const PIECES: &[&str] = &[
    "/alibi",
    "/alibi unrelated #",
    "\n/alibi why\n",
    " ",
    "\t",
    "\n",
    "\r",
    "\n\n",
    ">",
    "`",
    "```",
    "<pre>",
    "</pre>",
    "<!--",
    "-->",
    "![",
    "](x)",
    "[a]: ",
    "- ",
    "1",
    "&#47;",
    "\\",
    "İ",
    "99999999999999999999",
];

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn any_comment_is_read_without_panic(text in soup(PIECES, 30)) {
        prop_assert!(read(&text).len() <= PER_COMMENT);
    }

    #[test]
    fn quoting_any_comment_runs_nothing(text in soup(PIECES, 30)) {
        let quoted: String = text.split(['\n', '\r']).map(|line| format!("> {line}\n")).collect();
        prop_assert_eq!(read(&quoted), []);
    }
}
