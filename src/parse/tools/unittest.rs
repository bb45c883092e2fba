//! Python's unittest, and Django's runner and nose, which print the same.

use super::blocks::{Block, Format, INDENTED};
use super::{TestFailure, opening_lines};
use crate::parse::path::located_in;
use crate::text::{re, stem};

/// A heading is `FAIL: method (module.Class.method) (parameters of a subtest)`. nose gives a
/// function by its whole name.
pub const UNITTEST: Format = Format {
    after: Some(|| re!("^={70}$|^UNEXPECTED SUCCESS: ")),
    heading: || {
        re!(
            r"^(?:FAIL|ERROR|(?<passed>UNEXPECTED SUCCESS)): (?<method>[^ ]+)(?: \((?<owner>[^ ()]+)\)(?<subtest>.*))?$"
        )
    },
    goes_on: || re!(""),
    end: || re!("^Ran [0-9]+ test"),
    test: |block| {
        let test = named(block);
        let is_own_module =
            |file: &String| test.name.split(['.', ' ']).any(|part| part == stem(file));
        let file = located_in(block.output)
            .find(is_own_module)
            .or_else(|| located_in(block.output).next());
        let said = block.output.lines().filter(|line| !re!("^[-=]{70}$").is_match(line));
        let error = match block.part("passed") {
            "" => last_exception(block.output).or_else(|| opening_lines(said)),
            passed => Some(passed.to_lowercase()),
        };
        Some(TestFailure { file, error, ..test })
    },
    ..INDENTED
};

fn named(block: &Block) -> TestFailure {
    let (method, owner) = (block.part("method"), block.part("owner"));
    if owner.is_empty() {
        return TestFailure::new("nose", method, None, &[]);
    }
    // Before Python 3.11, the brackets hold only the class.
    let class = owner.strip_suffix(&format!(".{method}")).unwrap_or(owner);
    let id =
        if class.starts_with("unittest.loader.") { method } else { &format!("{class}.{method}") };
    let is_fixture = method.starts_with("setUp") || method.starts_with("tearDown");
    let command = ["python", "-m", "unittest", if is_fixture { class } else { id }];
    TestFailure::new("unittest", &format!("{id}{}", block.part("subtest")), None, &command)
}

/// The exception that ends the last of Python's tracebacks: the first line after its frames that is
/// not indented. What a test printed can come between the frames, so a usual type goes first.
pub fn last_exception(output: &str) -> Option<String> {
    let before_captured = output.split("\nStdout:\n").next()?.split("\nStderr:\n").next()?;
    let (_, traceback) = before_captured.rsplit_once("Traceback (most recent call last):\n")?;
    let usual = re!(r"(?m)^[A-Za-z0-9_.]*(?:Error|Exception|Warning)(?::|$)").find(traceback);
    let rest = &traceback[usual.map_or(0, |found| found.start())..];
    let exception = rest.lines().skip_while(|line| line.starts_with(' ') || line.is_empty());
    opening_lines(exception.take_while(|line| !line.trim().is_empty()))
}
