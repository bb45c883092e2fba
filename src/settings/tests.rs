//! What a settings file may say, and how a mistake in it is reported.

use proptest::prelude::*;

use super::{Labels, Mode, Settings, When};
use crate::command::Name;
use crate::limits;
use crate::profile::Base;
use crate::text::testing::{seeded, soup};
use crate::verdict::Verdict;

fn good(text: &str) -> Settings {
    Settings::parse(text, Base::Llvm).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn bad(text: &str) -> String {
    Settings::parse(text, Base::Llvm)
        .err()
        .unwrap_or_else(|| panic!("{text:?} was accepted"))
        .to_string()
}

#[test]
fn a_file_without_keys_gives_the_defaults() {
    for text in ["", "\n", "# nothing yet\n", "---\n", "{}", "\u{feff}"] {
        let settings = good(text);
        assert_eq!((settings.mode, settings.comment), (Mode::Live, When::Always));
        assert_eq!(settings.labels.of(Verdict::Unrelated), Some("ci-probably-unrelated"));
        assert_eq!(settings.labels.of(Verdict::Related), Some("ci-probably-related"));
        assert_eq!(settings.labels.of(Verdict::Unclear), None);
        assert_eq!(settings.commands, Name::ALL);
        assert_eq!(settings.issue_labels, ["infrastructure"]);
        assert!(
            settings.is_ci("LLVM-CI")
                && settings.is_ci("github-actions[bot]")
                && !settings.is_ci("github-actions")
        );
    }
}

#[test]
fn every_key_is_read_also_with_crlf_and_a_bom() {
    let text = "mode: shadow\ncomment: decided\nlabels:\n  unrelated: not me\nci_logins: [fork-ci, \"builds[bot]\"]\n\
                issue_labels: []\ncommands: [judge, why]\n";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let settings = good(&text);
        assert_eq!((settings.mode, settings.comment), (Mode::Shadow, When::Decided));
        assert_eq!(
            settings.labels,
            Labels { unrelated: Some("not me".into()), ..Labels::default() }
        );
        assert!(settings.is_ci("builds[bot]") && !settings.is_ci("llvm-ci"));
        assert!(settings.issue_labels.is_empty());
        assert_eq!(settings.commands, [Name::Judge, Name::Why]);
    }
}

#[test]
fn labels_can_be_turned_off_together_or_singly() {
    for off in ["none", "false", "null"] {
        assert_eq!(
            good(&format!("labels: {off}")).labels,
            Labels { unrelated: None, related: None }
        );
        assert_eq!(
            good(&format!("labels:\n  related: {off}")).labels,
            Labels { related: None, ..Labels::default() }
        );
    }
}

#[test]
fn the_file_chooses_the_profiles_base_or_else_the_caller_does() {
    let rows = [
        ("", Base::Llvm, true),
        ("", Base::None, false),
        ("profile:", Base::Llvm, true),
        ("profile: {common_names: [a]}", Base::Llvm, true),
        ("profile: {common_names: [a]}", Base::None, false),
        ("profile: none", Base::Llvm, false),
        ("profile: {base: none}", Base::Llvm, false),
        ("profile: llvm", Base::None, true),
        ("profile: {base: llvm}", Base::None, true),
    ];
    for (text, default_base, is_llvm) in rows {
        let profile = Settings::parse(text, default_base).unwrap().profile;
        assert_eq!(profile.suite("Clang").is_some(), is_llvm, "{text}");
        assert_eq!(profile.premerge().is_some(), is_llvm, "{text}");
        assert!(profile.machine_trouble().next().is_some(), "{text}");
    }
}

#[test]
fn a_mistake_is_reported_with_its_key_and_line() {
    for (text, place, problem) in [
        ("mode: live\ncoment: never", "`coment` on line 2", "unknown field"),
        ("# note\nmode: quiet", "`mode` on line 2", "shadow"),
        ("labels:\n  related: a\n  unclear: b", "`labels.unclear` on line 3", "unknown field"),
        ("labels:\n  related: a,b", "`labels.related` on line 2", "commas"),
        ("labels:\n  related: ..", "`labels.related` on line 2", "a label is"),
        ("labels: {related: same, unrelated: SAME}", "`labels` on line 1", "differ"),
        ("labels: flaky", "`labels` on line 1", "`none`"),
        ("commands:\n  - why\n  - merge", "`commands` on line 3", "rerun"),
        ("ci_logins:\n  - '@someone'", "`ci_logins` on line 2", "not a GitHub login"),
        ("issue_labels: ['']", "`issue_labels` on line 1", "a label is"),
        ("mode: live\nmode: shadow", "`mode` on line 2", "duplicate"),
        ("ignore_jobs: lint", "`ignore_jobs` on line 1", "a list"),
        ("reruns_per_day: many", "`reruns_per_day` on line 1", "a whole number"),
        ("mode:shadow", "line 1", "`key: value`"),
        ("profile: rust", "`profile` on line 1", "llvm"),
        ("profile:\n  base: rust", "`profile.base` on line 2", "llvm"),
        (
            "profile:\n  reach:\n    - changed: ['a/[']",
            "`profile.reach.changed` on line 3",
            "unclosed",
        ),
        ("profile:\n  sweets: {}", "`profile.sweets` on line 2", "unknown field"),
    ] {
        let error = bad(text);
        assert!(error.starts_with(place) && error.contains(problem), "{text:?}: {error}");
    }
}

#[test]
fn settings_cannot_name_a_host() {
    for key in ["buildbot_url", "github_api_url", "ci_logins", "mode"] {
        assert!(bad(&format!("{key}: [https://ci.example]")).contains(key));
    }
}

#[test]
fn a_file_is_bounded_in_size_also_through_aliases() {
    assert!(bad(&"#".repeat(limits::SETTINGS_BYTES + 1)).contains("larger than 256 KiB"));
    let long = "x".repeat(limits::SETTINGS_BYTES / 2);
    let error = bad(&format!("issue_labels: [&a {long}{}]", ", *a".repeat(50)));
    assert!(error.contains("limit") && error.len() < 2000, "{error}");
}

const PIECES: &[&str] = &[
    "labels:",
    "related:",
    "profile:",
    "commands:",
    "\n",
    "\r",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "&a ",
    "*a",
    "'",
    "none",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_file_is_accepted_or_explained(text in soup(PIECES, 12)) {
        prop_assert!(Settings::parse(&text, Base::Llvm).err().is_none_or(|error| !error.to_string().is_empty()));
    }
}
