//! The list of formats that [`super::blocks`] reads, and those of Java, .NET, PHP and Swift.

use super::blocks::{Block, Flakes, Format, INDENTED};
use super::jest::error_in;
use super::{TestFailure, javascript, opening_lines, ruby, unittest};
use crate::parse::footer::untagged;
use crate::parse::path::in_repository;
use crate::text::{captured, re, stem};

/// The others are found by the words of any error. The last is the end of minitest-reporters' `PASS`,
/// which leads to the class above it; the whole word would match each of lit's tests.
pub const CUES: &str = r"not ok| › |Flakes|flaky|Crashed|✘ |SS \(";

pub const FORMATS: &[Format] = &[
    unittest::UNITTEST,
    SUREFIRE,
    SUREFIRE_CRASH,
    GRADLE,
    javascript::PLAYWRIGHT,
    javascript::MOCHA,
    javascript::JASMINE,
    javascript::NODE,
    javascript::TAP,
    DOTNET,
    DOTNET_CONSOLE,
    DOTNET_MSBUILD,
    ruby::RSPEC,
    ruby::RSPEC_OUTSIDE,
    ruby::MINITEST,
    ruby::MINITEST_REPORTERS,
    ruby::TEST_UNIT,
    PHPUNIT,
    TESTDOX,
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
            r"^(?: +(?:Failed|X) (?<name>[^ ].*) \[[0-9<][0-9hms <]*\]",
            r"|(?:Failed {3}|  Failed )(?<untimed>[A-Z][A-Za-z0-9_.+]*(?: ?\(.*\))?)",
            r"| *failed (?<new>[A-Za-z_].*) \([0-9][0-9hms ]*s\))$",
        ))
    },
    goes_on: || re!(r"^(?:$|[ \t]|-+ (?:End of|Inner) )"),
    end: || {
        re!(
            r"^(?: *(?:Passed|Skipped|passed|skipped|√) |(?:Failed|Passed)!|Test [Rr]un |The active test run|Results File)"
        )
    },
    test: |block| dotnet(block, block.any_part(), block.output),
    ..INDENTED
};

/// The console runners of NUnit and xUnit.
const DOTNET_CONSOLE: Format = Format {
    heading: || {
        re!(
            r"^(?:[0-9]+\) (?:Failed|Error|Test Failure|Test Error) : (?<nunit>.+)| {4}(?<xunit>[A-Za-z0-9_]+\.[A-Z].*) \[FAIL\])$"
        )
    },
    end: || re!(r"^(?:[0-9]+\) |Tests Not Run|Run Settings|  Finished: )|\[SKIP\]$"),
    test: |block| dotnet(block, block.any_part(), block.output),
    ..INDENTED
};

/// Under MSBuild's own loggers, a failed test has the form of a compiler's error.
const DOTNET_MSBUILD: Format = Format {
    heading: || {
        re!(r"\([0-9,]+\): error (?:TESTERROR:|test failed: (?<text>.+?)(?: \[[^\]]+proj.*\])?)$")
    },
    end: || re!("^(?:[^ ]| +(?:Failed|Passed)! )"),
    test: |block| {
        let text = format!("{}\n{}", block.part("text"), block.output);
        let parts = re!(r"(?s)^\s*(.+?) \([<0-9][0-9hms ]*s\):(?: Error Message:)?(.*)");
        let [name, message] = parts.captures(&text)?.extract().1;
        dotnet(block, name, message)
    },
    ..INDENTED
};

fn dotnet(block: &Block, name: &str, message: &str) -> Option<TestFailure> {
    // xUnit writes to another stream, so its lines can come in the middle of a message.
    let is_message = |line: &&str| !re!(r"^(?: *Error Message:$|\[xUnit\.net )").is_match(line);
    let is_past =
        |line: &str| re!("^ *(?:Stack Trace:|Standard [A-Za-z]+ Messages:|at )").is_match(line);
    let error = opening_lines(message.lines().filter(is_message).take_while(|line| !is_past(line)));
    let filter = format!("FullyQualifiedName~{}", name.split(['(', ' ']).next()?);
    let test =
        TestFailure::new("dotnet test", name, error, &["dotnet", "test", "--filter", &filter]);
    Some(TestFailure { file: block.test_file(), ..test })
}

const PHPUNIT: Format = Format {
    list: Some(|| re!("^There (?:was|were) [0-9]+ (?:failure|(?:PHPUnit )?error)s?:$")),
    heading: || {
        re!(
            r"^(?<number>[0-9]+)\) (?<name>.+?(?: with data set (?:#[0-9]+|\x22.*?\x22))?)(?: \(.*)?$"
        )
    },
    end: || re!("^(?:--$|FAILURES!|ERRORS!|There (?:was|were) [0-9])"),
    test: |block| {
        let name = block.part("name");
        let error = opening_lines(block.output.lines().take_while(|line| !is_php_frame(line)));
        let method = name.split(' ').next()?.rsplit('\\').next()?;
        let test =
            TestFailure::new("phpunit", name, error, &["vendor/bin/phpunit", "--filter", method]);
        Some(TestFailure { file: block.test_file(), ..test })
    },
    ..INDENTED
};

/// PHPUnit's `--testdox`. The class is printed far above, so the file stands for it.
const TESTDOX: Format = Format {
    heading: || re!(r"^ ✘ (?<name>[^ ].*?)(?: +\[?[0-9.]+ ms\]?)?$"),
    end: || re!("^(?:$| ?[^ ])"),
    test: |block| {
        // In colour, it shows a space as a dot.
        let output = block.output.replace('·', " ");
        let boxed = output.lines().filter_map(|it| captured(re!("^ +[┐├┊│╵┴] ?(.*)"), it));
        let (frames, message): (Vec<_>, Vec<_>) = boxed.partition(|it| is_php_frame(it));
        let file = block.test_file();
        let class = stem(file.as_deref().or(frames.last().copied()).unwrap_or(""));
        let name = format!("{class} › {}", block.part("name").replace('·', " "));
        let (error, command) =
            (opening_lines(message.into_iter())?, ["vendor/bin/phpunit", "--filter", class]);
        let test = TestFailure::new("phpunit", &name, Some(error), &command);
        Some(TestFailure { file, ..test })
    },
    ..INDENTED
};

fn is_php_frame(line: &str) -> bool {
    re!(r"^[^ ]+\.phpt?:[0-9]+$").is_match(line)
}

/// Pest, and Laravel's `artisan test`.
const PEST: Format = Format {
    heading: || {
        re!(r"^ +(?:FAILED |•) (?<name>[^ ]+\\[^ ]+(?: > (?<title>.+?)|…))(?: {2,}[A-Za-z]+)?$")
    },
    end: || re!("^ +(?:─|Tests: )"),
    test: |block| {
        // A name is cut to the terminal's width, so that several tests can have the same. Their
        // places tell them apart.
        let file = block.test_file();
        let is_own =
            |word: &&str| file.as_ref().is_some_and(|file| word.contains(&format!("{file}:")));
        let place = block
            .output
            .split_whitespace()
            .rfind(is_own)
            .filter(|_| block.part("name").ends_with('…'));
        let name = format!("{} {}", block.part("name"), place.unwrap_or(""));
        let command = ["vendor/bin/pest", "--filter", block.part("title").trim_end_matches('…')];
        let test = TestFailure::new("pest", name.trim_end(), error_in(block.output), &command);
        Some(TestFailure { file, ..test })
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
