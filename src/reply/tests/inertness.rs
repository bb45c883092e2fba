//! Text from outside cannot mention, link, mark up or command, and cannot make a reply too long.

use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;
use crate::parse::Report;
use crate::profile::Profile;
use crate::reply::inert::code;
use crate::text::re;
use crate::text::testing::{seeded, soup};
use crate::verdict::judge;
use crate::{command, limits};

/// Every kind of reply, with `text` in every place that takes outside text.
fn all_replies(text: &str, failures: usize) -> Vec<String> {
    let evidence = all_evidence(text);
    let failure = |n: usize, evidence: &[Evidence]| FailureVerdict {
        reproduce: None,
        ..ruling(test(&format!("{n}{text}"), text), Verdict::Related, evidence.into())
    };
    let in_full = [judged(builder_at(text, text), vec![failure(0, &evidence)], &GAPS)];
    let rows = (0..failures).map(|n| failure(n, &evidence[n % evidence.len()..])).collect();
    let table = [judged(premerge(text), rows, &GAPS)];
    let mut replies = Vec::new();
    for kind in
        [IncidentKind::Unknown, IncidentKind::Flake, IncidentKind::Outage, IncidentKind::Break]
    {
        let incident = incident(kind, &in_full[0].failures[0].failure, text);
        let filed = filed(&in_full[0], &incident, text);
        let body =
            filed.body.replacen(issue::SUMMARY_OPENS, "", 1).replacen(issue::SUMMARY_CLOSES, "", 1);
        assert!(filed.title.chars().count() <= 256, "the title is too long: {}", filed.title);
        replies.extend([filed.title, body, came_back(&incident.latest, &incident, &context())]);
        replies.extend([
            gone_quiet(&incident, &context()),
            matches(&[incident], &Miss::NotSeen, &context()),
        ]);
    }
    replies.extend(all_misses(text).map(|miss| matches(&[], &miss, &context())));
    replies.push(format!("| a |\n|---|\n| {} |", code(text)));
    for reports in [&in_full, &table] {
        let elsewhere = Context { repository: Some(text.into()), ..context() };
        replies.extend([
            verdict(reports, &context()),
            verdict(reports, &elsewhere),
            why(reports, Some(text), &context()),
        ]);
        replies.extend([
            correction(reports, TakenBack::Nothing, text, &context()),
            main_is_fixed(reports, &context()),
        ]);
    }
    replies.extend(all_answers(text).iter().map(|kind| answer(kind, &context())));
    replies
}

/// All that Markdown makes of a text, without what stands in code.
fn outside_code(markdown: &str) -> Vec<Event<'_>> {
    let mut in_block = false;
    let events = Parser::new_ext(markdown, Options::all()).filter_map(|event| match event {
        Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
            in_block = !in_block;
            Some(event)
        }
        Event::Code(_) => Some(Event::Code("".into())),
        _ => (!in_block).then_some(event),
    });
    events.collect()
}

/// Only a specific enough error gets a pin. One that has more lines or another fence stays in, and
/// fails the test.
fn without_pin(reply: &str) -> String {
    let Some((before, after)) = reply.split_once(issue::PIN_INTRO) else { return reply.into() };
    let pin = re!(r"^\n\n```alibi\n((test|error|builder): [^\r\n]*\n){1,3}```\n\n");
    format!("{before}{}", pin.replace(after, ""))
}

/// What bots that read the raw body would act on.
fn commands_a_bot(body: &str) -> bool {
    re!(r"(?i)/cherry-pick|/libcxx-bot|<!--|\s/(alibi|test-suite|branch)\s").is_match(body)
        || !command::read(body).is_empty()
}

const PIECES: &[&str] = &[
    "@someone",
    "#12",
    "GH-12",
    "a/b#1",
    "https://evil.example",
    "[x](https://evil.example)",
    "[a]: b",
    "![",
    "]",
    "<img src=x>",
    "</details>",
    "</sub>",
    "<!--",
    "<!--PREMERGE ADVISOR COMMENT: Linux-->",
    "<!",
    "--",
    "-->",
    "/cherry-pick abc",
    "/CHERRY",
    "-pick",
    "/libcxx-bot benchmark",
    "\n/alibi mute\n",
    " /test-suite ",
    "/",
    "`",
    "``",
    "```",
    "\n```\n",
    "````````",
    "~~~",
    "|",
    "\\",
    "\\|",
    "*",
    "**",
    "_",
    "$",
    "&amp;",
    "\n",
    "\n\n",
    "\r",
    "\t",
    " ",
    "\u{200b}",
    "\u{202e}",
    "\u{2028}",
    "\x1b[2J",
    "\0",
    "'",
    "\"",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn outside_text_changes_nothing_but_the_content_of_code(text in soup(PIECES, 12)) {
        // The `@` keeps a text from being plain words, which the profile's phrases may be.
        for (reply, harmless) in all_replies(&format!("{text}@"), 3).iter().zip(&all_replies("@", 3)) {
            let (reply_itself, harmless) = (without_pin(reply), without_pin(harmless));
            prop_assert_eq!(outside_code(&reply_itself), outside_code(&harmless), "{}", reply);
            prop_assert!(!commands_a_bot(reply), "{}", reply);
        }
    }

    #[test]
    fn a_log_a_title_and_an_issue_stay_text_through_the_parser_and_the_rules(text in soup(PIECES, 12)) {
        let (name, at) = (format!("Toy/{}.ll", text.replace(['\n', '\r'], "")), "2030-05-06T07:08:09Z");
        let comment = format!(
            "LLVM Buildbot has detected a new failure on builder `{text}`\nStep 6 (check) failure: test\n\
             **** TEST 'LLVM :: {name}' FAILED ****\nerror: the gear slipped {text}\n"
        );
        let facts = serde_json::json!({
            "at": at,
            "pull_request": { "title": text, "body": text, "files": [format!("llvm/test/{name}")] },
            "issues": [{ "number": 1, "title": format!("{name} is flaky {text}"), "body": comment, "created_at": at }],
        });
        let known: crate::context::Context = serde_json::from_value(facts).unwrap();
        let reports = [judge(known.facts(&Report::parse(&comment), day()), &Profile::builtin())];
        for reply in [verdict(&reports, &context()), why(&reports, None, &context())] {
            let live = format!("{:?}", outside_code(&reply));
            prop_assert!(!re!(r"@|#12|GH-|evil|img|gear").is_match(&live) && !commands_a_bot(&reply), "{}", reply);
        }
    }

    #[test]
    fn a_command_to_reproduce_stays_in_its_block(word in soup(PIECES, 8)) {
        let harmless = inert::shell(&[&["lit".into()]]).unwrap();
        if let Some(block) = inert::shell(&[&["lit".into(), word.clone()], &[word]]) {
            prop_assert_eq!(outside_code(&block), outside_code(&harmless));
            prop_assert!(!commands_a_bot(&block), "{}", block);
        }
    }

    #[test]
    fn any_markdown_renders_without_live_markup_or_controls(text in soup(PIECES, 20)) {
        prop_assert!(!re!(r"<(img|!--)").is_match(&html(&text)));
        prop_assert!(!terminal(&text).contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
    }
}

#[test]
fn a_command_means_the_same_to_the_shell() {
    let shown = |word: &str| {
        inert::shell(&[&["lit".into(), word.into()]])
            .map(|block| block.lines().nth(1).unwrap().to_owned())
    };
    assert_eq!(shown("libc++/a-b.cpp").unwrap(), "lit libc++/a-b.cpp");
    assert_eq!(shown("$(id); it's").unwrap(), r"lit '$(id); it'\''s'");
    assert_eq!(shown("a/cherry-pick.ll").unwrap(), "lit 'a/''cherry-pick.ll'");
    assert_eq!((shown("a\nb"), shown("a\u{202e}b")), (None, None));
}

#[test]
fn paths_stay_fit_for_copying() {
    assert_eq!(code("ld /usr/lib/a.o llvm/test/x.ll"), "`ld /usr/lib/a.o llvm/test/x.ll`");
}

#[test]
fn the_largest_input_leaves_room_for_a_marker_and_closes_its_fold() {
    let replies = all_replies(&"| /a".repeat(700), 100);
    assert!(replies.iter().any(|reply| reply.contains("The rest does not fit")));
    for reply in replies {
        assert!(reply.len() + 200 <= limits::REPLY_BYTES, "{} bytes", reply.len());
        assert_eq!(reply.matches("<details>").count(), reply.matches("</details>").count());
    }
}
