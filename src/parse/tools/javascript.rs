//! The formats of JavaScript's test runners that [`super::blocks`] reads.

use super::blocks::{Flakes, Format, INDENTED};
use super::jest::{error_in, name_pattern};
use super::{TestFailure, opening_lines};
use crate::parse::path::in_repository;
use crate::text::re;

pub const PLAYWRIGHT: Format = Format {
    heading: || re!(r"^ +[0-9]+\) (?<name>(?:\[.+?\] › )?(?<file>[^ ]+):[0-9]+:[0-9]+ › .+)"),
    end: || re!(r"^(?:[^ ]| +[0-9]+ (?:failed|passed|interrupted|skipped))"),
    flakes: Some(Flakes {
        list: || re!("^ +[0-9]+ flaky$"),
        end: || re!(r"^ *(?:[0-9]+ |$)"),
        name: playwright_name,
    }),
    test: |block| {
        let (name, file) = (playwright_name(block.part("name")), block.part("file"));
        let title = name_pattern(name.rsplit(" › ").next()?);
        let command = ["npx", "playwright", "test", file, "-g", &title];
        let message = block.output.split("Call log:").next()?;
        let test = TestFailure::new("playwright", &name, error_in(message), &command);
        Some(TestFailure { file: in_repository(file), ..test })
    },
    ..INDENTED
};

fn playwright_name(line: &str) -> String {
    re!(":[0-9]+:[0-9]+( › )").replace(line.trim_matches([' ', '─']), "$1").into_owned()
}

pub const MOCHA: Format = Format {
    list: Some(|| re!("^ +[0-9]+ failing$")),
    heading: || re!(r"^  (?<number>[0-9]+)\)(?<name>.*)"),
    end: || re!(r"^(?:> |npm |-{9}| +[0-9]+ passing)"),
    test: |block| {
        // The title has a line for each suite, and ends with a colon.
        let text = format!("{}\n{}", block.part("name"), block.output);
        let (title, message) = text.split_once(":\n")?;
        let title = Vec::from_iter(title.lines().map(str::trim).filter(|it| !it.is_empty()));
        let command = ["npx", "mocha", "--fgrep", &title.join(" ")];
        let message = message.split("+ expected - actual").next()?;
        let test = TestFailure::new("mocha", &title.join(" › "), error_in(message), &command);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

pub const JASMINE: Format = Format {
    list: Some(|| re!("^Failures:$")),
    heading: || re!(r"^(?<number>[0-9]+)\) (?<name>.+)"),
    end: || re!("^(?:Pending:|[0-9]+ specs?, |Finished in )"),
    test: |block| {
        let (name, (_, message)) = (block.part("name"), block.output.split_once("  Message:\n")?);
        let error = opening_lines(message.split("  Stack:\n").next()?.lines());
        let command = ["npx", "jasmine", &format!("--filter={}", name_pattern(name))];
        let test = TestFailure::new("jasmine", name, error, &command);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

/// The `spec` reporter of `node --test`.
pub const NODE: Format = Format {
    list: Some(|| re!("^✖ failing tests:$")),
    heading: || re!(r"^✖ (?<name>.+?)(?: \([0-9.]+ms\))?(?<todo> # .*)?$"),
    end: || re!("^[^ t]"),
    above: Some(|| re!("^test at (.+):[0-9]+:[0-9]+$")),
    test: |block| {
        let message = block.output.split("\ntest at ").next()?;
        block.part("todo").is_empty().then(|| node(block.above, block.part("name"), message))
    },
    ..INDENTED
};

fn node(path: &str, title: &str, message: &str) -> TestFailure {
    let file = in_repository(path);
    let path = file.as_deref().unwrap_or(path);
    let filter = format!("--test-name-pattern={}", name_pattern(title));
    let command = ["node", "--test", &filter, path];
    let name = if title.ends_with(path) { path.to_owned() } else { format!("{path} › {title}") };
    TestFailure {
        file: file.clone(),
        ..TestFailure::new("node", &name, error_in(message), &command)
    }
}

/// `node --test`, tape, Bats and Perl.
pub const TAP: Format = Format {
    heading: || {
        re!(r"^ *not ok [0-9]+ (?:- )?(?<name>.+?)(?: # (?<remark>.*)| in [0-9]+ ?m?s(?:ec)?)?$")
    },
    end: || re!(r"^(?:[^ #]| *(?:ok [0-9]|\.\.\.$|# Subtest|# tests ))"),
    above: Some(|| re!(r"^# ([^ (`].*)")),
    test: |block| {
        let field = |name: &str| {
            let (_, rest) = block.output.split_once(&format!(" {name}: "))?;
            let mut lines = rest.trim_start_matches("|-").lines();
            let first = lines.next()?.trim_matches(['\'', '"']);
            let more = lines.take_while(|line| !re!("^ *[a-zA-Z_]+: ").is_match(line));
            opening_lines([first].into_iter().chain(more))
        };
        let is_expected = re!("^(?i-u:todo|skip)").is_match(block.part("remark"));
        let is_suite = field("failureType").is_some_and(|kind| kind == "subtestsFailed");
        if is_expected || is_suite {
            return None;
        }
        let title = block.part("name");
        if let Some(place) = field("location") {
            let kind = field("name").map_or(String::new(), |kind| format!("{kind}: "));
            let message = kind + &field("error").unwrap_or_default();
            return Some(node(place.rsplitn(3, ':').last()?, title, &message));
        }
        // tape names an assertion, under a comment that names the test.
        let is_assertion = field("operator").is_some();
        let name = if is_assertion { &format!("{} › {title}", block.above) } else { title };
        let said = block.output.lines().map(|line| line.trim_start_matches([' ', '#', '-']));
        let error = field("error").or(field("message")).or_else(|| opening_lines(said));
        Some(TestFailure { file: block.test_file(), ..TestFailure::new("tap", name, error, &[]) })
    },
    ..INDENTED
};
