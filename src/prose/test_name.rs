//! How people name the tests of other tools than lit: by the test's own name, with or without what
//! holds it.

use regex::Captures;

use crate::model::{Agreement, Symptom};
use crate::text::re;

const NAMES: usize = 32;
/// A shorter name, such as `test_init`, may well belong to several tests.
const UNIQUE_NAME_BYTES: usize = 14;

/// A test as an issue names it.
pub struct TestName {
    pub own: String,
    /// The file, class or module that stands right before it.
    holder: Option<String>,
}

/// A test's name without its file, class, package and parameters.
pub fn own_name(test: &str) -> &str {
    if let Some((_, title)) = test.rsplit_once(" › ").or_else(|| test.rsplit_once(" > ")) {
        return title;
    }
    let test = test.split(['[', '(']).next().unwrap_or(test).trim_end();
    // Go and Cargo put the package first, and Go a subtest last.
    let test =
        test.split_once(' ').map_or(test, |(_, test)| test.split('/').next().unwrap_or(test));
    test.rsplit([':', '.']).next().unwrap_or(test)
}

/// The tests that an issue's title and prose name, and those that its logs show as failed.
pub fn named_in(prose: &str, logs: &str) -> Vec<TestName> {
    let in_code = re!(concat!(
        r"(?:([A-Za-z0-9_/.-]+)(?:::|\.))?(?-u:\b)(test_[A-Za-z0-9_]+|Test[A-Z_][A-Za-z0-9_]*)(?:$|[^A-Za-z0-9_.:]|[.:](?:$| ))",
        r"|([A-Za-z0-9_]+)::([a-z][a-z0-9_]+)(?:$|[^A-Za-z0-9_:<(])",
        r"|(?-u:\b)([A-Z][A-Za-z0-9_]+)\.([A-Z][A-Za-z0-9_]+)(?:$|[^A-Za-z0-9_.])",
    ));
    let in_words = re!(r#"([^ `"›>]+) [›>] ([^`"›>]*[^`"›> .])(?:[`"]|[ .]*$)"#);
    let shows_a_failure = |line: &&str| re!("FAIL|ERROR|●|panicked").is_match(line);
    let lines = prose.lines().chain(logs.lines().filter(shows_a_failure));
    let found =
        lines.flat_map(|line| in_code.captures_iter(line).chain(in_words.captures_iter(line)));
    let name = |found: Captures| {
        let mut parts =
            Vec::from_iter(found.iter().skip(1).flatten().map(|part| part.as_str().to_owned()));
        Some(TestName { own: parts.pop()?, holder: parts.pop() })
    };
    found.filter_map(name).take(NAMES).collect()
}

impl TestName {
    /// Whether it surely means this test. `None` if it means another.
    pub fn surely_means(&self, test: &str) -> Option<bool> {
        match &self.holder {
            _ if self.own != own_name(test) => None,
            Some(holder) => test.contains(holder.trim_start_matches("./")).then_some(true),
            None => Some(self.own.len() >= UNIQUE_NAME_BYTES),
        }
    }
}

/// Whether an issue quotes a test's error, or another one. Such errors have no form by which to
/// find them in a text.
pub fn agreement(issue: &str, ours: Option<&Symptom>) -> Agreement {
    let plain = |text: &str| text.replace(|c: char| c.is_ascii_digit() || c.is_whitespace(), "");
    let Some(error) = ours.and_then(|symptom| symptom.line.lines().next()).map(plain) else {
        return Agreement::Unknown;
    };
    let quotes_an_error = re!(r"[a-z](Error|Exception): |(?m)^E  |panicked at").is_match(issue);
    match plain(issue).contains(&error) {
        // `assert 1 == 2` says nothing without its numbers.
        true if error.len() >= UNIQUE_NAME_BYTES => Agreement::Same,
        false if quotes_an_error => Agreement::Conflict,
        _ => Agreement::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn means(prose: &str, test: &str) -> Option<bool> {
        named_in(prose, "").iter().filter_map(|name| name.surely_means(test)).max()
    }

    #[test]
    fn each_tools_test_is_found_as_people_write_it() {
        for (prose, test) in [
            ("test_retry_after_outage is flaky", "tests/test_sync.py::test_retry_after_outage"),
            (
                "`tests/test_cart.py::TestCoupon::test_code` hangs",
                "tests/test_cart.py::TestCoupon::test_code[a]",
            ),
            ("Flaky: TaxTest.test_rate", "tests.test_tax.TaxTest.test_rate (amount=500)"),
            ("`tests::wraps` fails", "ringbuf tests::wraps"),
            (
                "TestTakeFromEmptyBucket is flaky",
                "example.org/bucket TestTakeFromEmptyBucket/empty",
            ),
            ("Matrix.Determinant is flaky", "Matrix.Determinant"),
            ("Flaky: list › hides done items", "src/list.test.js › list › hides done items"),
        ] {
            assert_eq!(means(prose, test), Some(true), "{prose}");
        }
    }

    #[test]
    fn a_namesake_is_another_test_and_a_short_name_is_not_sure() {
        assert_eq!(
            means("tests/test_tax.py::test_init is flaky", "tests/test_cart.py::test_init"),
            None
        );
        assert_eq!(
            means("tests/test_cart.py::test_sum is flaky", "tests/test_cart.py::test_init"),
            None
        );
        assert_eq!(means("test_init is flaky", "tests/test_cart.py::test_init"), Some(false));
    }
}
