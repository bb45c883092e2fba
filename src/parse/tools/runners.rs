//! The formats of the test runners that [`super::blocks`] reads.

use super::blocks::{Flakes, Format, INDENTED};
use super::jest::{error_in, name_pattern};
use super::{TestFailure, javascript, opening_lines, unittest};
use crate::parse::footer::untagged;
use crate::parse::path::in_repository;
use crate::text::re;

/// The others are found by the words of any error.
pub const CUES: &str = "not ok| › |Flakes|flaky|Crashed";

pub const FORMATS: &[Format] = &[
    unittest::UNITTEST,
    SUREFIRE,
    SUREFIRE_CRASH,
    GRADLE,
    javascript::PLAYWRIGHT,
    javascript::MOCHA,
    javascript::NODE,
    javascript::TAP,
    DOTNET,
    RSPEC,
    RSPEC_LOAD,
    MINITEST,
    TEST_UNIT,
    PHPUNIT,
    PEST,
    XCTEST,
];

const SUREFIRE: Format = Format {
    heading: || {
        re!(r"^(?<name>.*?) +(?:-- )?Time elapsed: [0-9.,]+ ?[a-z]+ +<<< (?:FAILURE|ERROR)!$")
    },
    end: || re!(r"^(?:[0-9:.,]+ )?(?:\[(?:INFO|ERROR|WARNING)\]|Running |Results ?:|Tests run: )"),
    above: Some(|| re!(r"(?:Running |<<< FAILURE! --? in )([A-Za-z0-9_.$]+)$")),
    flakes: Some(Flakes {
        list: || re!(r"^(?:[0-9:.,]+ )?(?:\[WARNING\] Flakes|Flaked tests):$"),
        end: || re!("Tests run: "),
        name: |line| java_name(untagged(line), ""),
    }),
    test: |block| {
        let heading = untagged(block.part("name"));
        let name = java_name(heading, block.above);
        (!heading.starts_with("Tests run: ")).then(|| surefire(&name, error_in(block.output)))
    },
    ..INDENTED
};

const SUREFIRE_CRASH: Format = Format {
    list: Some(|| re!(r"^\[ERROR\] Crashed tests:$")),
    heading: || re!(r"^\[ERROR\] (?<name>[A-Za-z0-9_.$]+)$"),
    end: || re!(""),
    test: |block| Some(surefire(block.part("name"), Some("The test crashed".into()))),
    ..INDENTED
};

/// `package.Class.method`, from that, from `method(package.Class)` or from `method` alone.
fn java_name(name: &str, class: &str) -> String {
    let with_class = re!(r"^(.+)\(((?:[a-z0-9_]+\.)+[A-Za-z0-9_$]+)\)$").captures(name);
    let (name, class) = match with_class.map(|parts| parts.extract().1) {
        Some([method, class]) => (method, class),
        None => (name, class),
    };
    let is_whole = re!(r"^(?:[a-z0-9_]+\.)*[A-Z][A-Za-z0-9_$]*\.|^(?:[a-z0-9_]+\.)+[A-Z]");
    if is_whole.is_match(name) {
        name.to_owned()
    } else {
        format!("{class}.{name}").trim_matches('.').to_owned()
    }
}

fn surefire(name: &str, error: Option<String>) -> TestFailure {
    let parts = re!(r"^(?:[a-z0-9_]+\.)*([A-Za-z0-9_$]+)(?:\.([A-Za-z0-9_]+))?.*");
    let filter = format!("-Dtest={}", parts.replace(name, "$1#$2").trim_end_matches('#'));
    let in_any_module = "-Dsurefire.failIfNoSpecifiedTests=false";
    TestFailure::new("surefire", name, error, &["mvn", "test", &filter, in_any_module])
}

const GRADLE: Format = Format {
    heading: || {
        re!(
            r"^(?:Gradle .*Executor [0-9]+ > )?(?<name>(?<class>[^ >].*?) > (?:.+ > )?(?<method>.+?)) FAILED$"
        )
    },
    test: |block| {
        let method = block.part("method").split(['(', '[']).next()?;
        let is_method = re!("^[A-Za-z0-9_]+$").is_match(method);
        let filter = format!("*{}*{}*", block.part("class"), if is_method { method } else { "" });
        let command = ["./gradlew", "test", "--tests", &filter.replace("**", "*")];
        Some(TestFailure::new("gradle", block.part("name"), error_in(block.output), &command))
    },
    ..INDENTED
};

/// VSTest with any framework, and Microsoft's Testing Platform.
const DOTNET: Format = Format {
    heading: || {
        re!(concat!(
            r"^(?: +(?:Failed|X) (?<name>[^ ].*) \[[0-9<][0-9hms <]*\]|Failed {3}(?<old>[^ ].*)",
            r"| *failed (?<new>[A-Za-z_].*) \([0-9][0-9hms ]*s\))$",
        ))
    },
    end: || {
        re!(
            r"^(?: *(?:Passed|Skipped|passed|skipped|√) |(?:Failed|Passed)!|Test [Rr]un |\[xUnit|Results File)"
        )
    },
    test: |block| {
        let name = ["name", "old", "new"].map(|group| block.part(group)).concat();
        let message = block.output.split("Stack Trace:").next()?.replace("Error Message:", "");
        let filter = format!("FullyQualifiedName~{}", name.split(['(', ' ']).next()?);
        let command = ["dotnet", "test", "--filter", &filter];
        let test = TestFailure::new("dotnet test", &name, error_in(&message), &command);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

const RSPEC: Format = Format {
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

const RSPEC_LOAD: Format = Format {
    heading: || re!(r"^An error occurred while loading (?<file>[^ ]+)\.(?: - Did you mean\?)?$"),
    end: || re!("^(?:Finished in |No examples found|Run options)"),
    test: |block| {
        let file = block.part("file").trim_start_matches("./");
        let error = rspec_error(&block.output[block.output.find("Failure/Error:").unwrap_or(0)..]);
        let test = TestFailure::new("rspec", file, error, &["bundle", "exec", "rspec", file]);
        Some(TestFailure { file: in_repository(file), ..test })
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

/// Also under Rails and minitest-reporters.
const MINITEST: Format = Format {
    heading: || {
        re!(concat!(
            r"^(?:(?<name>[^ ].*?#test_.+?)(?: \[(?<file>[^ ]+):[0-9]+\])?:",
            r"| ?(?:FAIL|ERROR) (?<reported>[A-Z].*?#test_.+) \([0-9.]+s\))$",
        ))
    },
    end: || {
        re!(
            r"^(?: *(?:[0-9]+\) )?(?:Failure|Error|Skipped):$|[0-9]+ (?:runs|tests), |(?:bin/)?rails test |Finished in )"
        )
    },
    above: Some(|| re!(r"^ *(?:[0-9]+\) )?(Failure|Error|Skipped):$")),
    test: |block| {
        let name = ["name", "reported"].map(|group| block.part(group)).concat();
        let filter = format!("TESTOPTS=--name=/{}$/", name_pattern(&name).replace(' ', "."));
        let is_frame = |line: &&str| re!(r"^ +[^ ]+\.rb:[0-9]+:in ").is_match(line);
        let message = block.output.split("\n\n\n").next()?.lines();
        let error = opening_lines(message.take_while(|line| !is_frame(line)));
        let test = TestFailure::new(
            "minitest",
            &name,
            error,
            &["bundle", "exec", "rake", "test", &filter],
        );
        let file = in_repository(block.part("file")).or_else(|| block.test_file());
        (block.above != "Skipped").then_some(TestFailure { file, ..test })
    },
    ..INDENTED
};

const TEST_UNIT: Format = Format {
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

const PHPUNIT: Format = Format {
    list: Some(|| re!("^There (?:was|were) [0-9]+ (?:failure|error)s?:$")),
    heading: || {
        re!(
            r"^(?<number>[0-9]+)\) (?<name>.+?(?: with data set (?:#[0-9]+|\x22.*?\x22))?)(?: \(.*)?$"
        )
    },
    end: || re!("^(?:--$|FAILURES!|ERRORS!|There (?:was|were) [0-9])"),
    test: |block| {
        let name = block.part("name");
        let is_frame = |line: &&str| re!(r"^[^ ]+\.phpt?:[0-9]+$").is_match(line);
        let error = opening_lines(block.output.lines().take_while(|line| !is_frame(line)));
        let method = name.split(' ').next()?.rsplit('\\').next()?;
        let test =
            TestFailure::new("phpunit", name, error, &["vendor/bin/phpunit", "--filter", method]);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

/// Pest, and Laravel's `artisan test`.
const PEST: Format = Format {
    heading: || re!(r"^ +FAILED  (?<name>[^ ]+ > (?<title>.+?))(?: {2,}[A-Za-z]+)?$"),
    end: || re!("^(?:[^ ]| +(?:─|Tests: ))"),
    test: |block| {
        let command = ["vendor/bin/pest", "--filter", block.part("title").trim_end_matches('…')];
        let test = TestFailure::new("pest", block.part("name"), error_in(block.output), &command);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

/// Its failures have the form of a compiler's errors.
const XCTEST: Format = Format {
    heading: || {
        re!(
            r"^(?<file>[^ ]+):[0-9]+: error: (?:-\[)?(?<class>[A-Za-z0-9_.]+)[ .](?<method>test[A-Za-z0-9_]*)\]? : (?<message>.+)"
        )
    },
    test: |block| {
        let name = format!("{}/{}", block.part("class"), block.part("method"));
        let error = Some(block.part("message").to_owned());
        let test = TestFailure::new("xctest", &name, error, &["swift", "test", "--filter", &name]);
        Some(TestFailure { file: in_repository(block.part("file")), ..test })
    },
    ..INDENTED
};
