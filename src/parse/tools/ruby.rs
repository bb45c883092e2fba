//! The formats of Ruby's test runners that [`super::blocks`] reads.

use super::blocks::{Block, Format, INDENTED};
use super::jest::name_pattern;
use super::{TestFailure, opening_lines};
use crate::parse::path::in_repository;
use crate::text::re;

pub const RSPEC: Format = Format {
    list: Some(|| re!("^Failures:$")),
    heading: || re!(r"^  (?<number>[0-9]+)\) (?<name>.+)"),
    end: || re!("^(?:Finished in |Failed examples:|Top [0-9]+ slowest)"),
    test: |block| {
        let (name, file) = (block.part("name"), block.test_file());
        let command = ["bundle", "exec", "rspec", file.as_deref().unwrap_or("spec"), "-e", name];
        let test = TestFailure::new("rspec", name, rspec_error(block.output), &command);
        Some(TestFailure { file, ..test })
    },
    ..INDENTED
};

/// An error outside of the examples: in loading a file, or in a hook of the suite or a group.
pub const RSPEC_OUTSIDE: Format = Format {
    heading: || {
        re!(
            r"^An error occurred (?:while loading|in an?) (?:\./)?(?<name>[^ ]+|`.+` hook)\.(?: - Did you mean\?)?$"
        )
    },
    end: || re!("^(?:Finished in |No examples found|Run options|Failures:|Pending: )"),
    test: |block| {
        let name = block.part("name");
        let file = if name.ends_with(".rb") { in_repository(name) } else { block.test_file() };
        let error = rspec_error(&block.output[block.output.find("Failure/Error:").unwrap_or(0)..]);
        let spec = file.as_deref().filter(|file| file.ends_with("_spec.rb")).unwrap_or("spec");
        let test = TestFailure::new("rspec", name, error, &["bundle", "exec", "rspec", spec]);
        Some(TestFailure { file, ..test })
    },
    ..INDENTED
};

/// The message, and then the source line that RSpec prints before it.
fn rspec_error(output: &str) -> Option<String> {
    let text = re!("(?m)^ *# [^ ]+:[0-9]").split(output).next()?.trim();
    let Some(rest) = text.strip_prefix("Failure/Error:") else {
        return opening_lines(text.lines());
    };
    // Source code of several lines starts on the next line, and ends with a blank one.
    let ending = if rest.starts_with('\n') { "\n\n" } else { "\n" };
    let (source, message) = rest.split_once(ending).unwrap_or((rest, ""));
    let message = re!(r"^\s*([A-Z][A-Za-z0-9:]*:)\n +").replace(message, "$1 ");
    opening_lines(message.lines().chain(source.lines()))
}

/// Also under Rails, and the default reporter of minitest-reporters.
pub const MINITEST: Format = Format {
    after: Some(|| re!(r"^ *(?:[0-9]+\) )?(?:Failure|Error):$")),
    heading: || re!(r"^(?<name>[^ ].*?#test_.+?)(?: \[(?<file>[^ ]+):[0-9]+\]:?|:)$"),
    end: || {
        re!(
            r"^(?: *(?:[0-9]+\) )?(?:Failure|Error|Skipped):$|[0-9]+ (?:runs|tests), |(?:bin/)?rails test |Finished in )"
        )
    },
    test: |block| minitest(block, block.part("name")),
    ..INDENTED
};

/// Its progress reporter, in its new and its old form, and its spec reporter.
pub const MINITEST_REPORTERS: Format = Format {
    heading: || {
        re!(concat!(
            r"^ ?(?:FAIL|ERROR) (?<name>[A-Z].*?#test_.+) \([0-9.]+s\)$",
            r#"|(?:FAIL|ERROR)\["(?<old>test_.+?)", (?:#<.*@name=")?(?<class>[A-Z][^",]*)"#,
            r"|^  (?<spec>test_.+?) +(?:FAIL|ERROR) \([0-9.]+s\)$",
        ))
    },
    end: || re!(r#"^Finished in |(?:PASS|SKIP) \([0-9.]+s\)$|SKIP[ \[]|^ *[0-9]+/[0-9]+: \["#),
    above: Some(|| re!("^([A-Z][A-Za-z0-9_]*(?:::[^:]+)*)$")),
    test: |block| match ["name", "old", "spec"].map(|group| block.part(group)) {
        ["", "", method] => minitest(block, &format!("{}#{method}", block.above)),
        ["", method, _] => minitest(block, &format!("{}#{method}", block.part("class"))),
        [name, ..] => minitest(block, name),
    },
    ..INDENTED
};

fn minitest(block: &Block, name: &str) -> Option<TestFailure> {
    let filter = format!("TESTOPTS=--name=/{}$/", name_pattern(name).replace(' ', "."));
    // minitest-reporters may repeat the name, and says what wraps the error.
    let preamble = re!(r"^(?: test_.*\n)?(?:Minitest::[A-Za-z]+: )?");
    let message = preamble.replace(block.output.split("\n\n\n").next()?, "");
    let is_frame = |line: &&str| re!(r"^ +[^ ]+\.rb:[0-9]+:in ").is_match(line);
    let error = opening_lines(message.lines().take_while(|line| !is_frame(line)));
    let test =
        TestFailure::new("minitest", name, error, &["bundle", "exec", "rake", "test", &filter]);
    Some(TestFailure {
        file: in_repository(block.part("file")).or_else(|| block.test_file()),
        ..test
    })
}

pub const TEST_UNIT: Format = Format {
    heading: || {
        re!(r"^(?:Failure|Error): (?<name>(?<method>test.+?)\([A-Z][^()]*\))(?:: (?<message>.*))?$")
    },
    end: || re!("^(?:={20}|Finished in )"),
    test: |block| {
        let is_source =
            |line: &&str| re!(r"^(?:[^ ]+:[0-9]+:in | +(?:=> )?[0-9]+:)").is_match(line);
        let message = block.output.lines().filter(|line| !is_source(line));
        let error = opening_lines([block.part("message")].into_iter().chain(message));
        let filter = format!("TESTOPTS=--name={}", block.part("method"));
        let command = ["bundle", "exec", "rake", "test", &filter];
        let test = TestFailure::new("test-unit", block.part("name"), error, &command);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};
