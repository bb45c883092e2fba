//! Small helpers for text that came from outside.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// A regular expression that is compiled on first use. Literal patterns only.
macro_rules! re {
    ($pattern:expr) => {{
        static RE: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*RE
    }};
}
pub(crate) use re;

/// The first group that took part in the pattern's first match.
pub fn captured<'a>(pattern: &regex::Regex, text: &'a str) -> Option<&'a str> {
    // Most texts do not match, and that is found out without allocating.
    if !pattern.is_match(text) {
        return None;
    }
    Some(pattern.captures(text)?.iter().skip(1).flatten().next()?.as_str())
}

/// At most `bytes` bytes from the start, cut on a character boundary.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The text, or its start and an ellipsis.
pub fn shorten(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}…", head(text, bytes)).into() }
}

/// The last segment of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// A file name up to its first dot.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split('.').next().unwrap_or(name)
}

/// A path without its last segment.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A stable, non-negative hash, for keys that are stored.
pub fn fingerprint(parts: &[&str]) -> i64 {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part);
        hash.update([0]);
    }
    hash.finalize().iter().take(8).fold(0, |sum, &byte| sum << 8 | i64::from(byte)) & i64::MAX
}

/// Whether two GitHub logins are the same account.
pub fn same_login(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
}

/// For serde: reads `null` as the default value.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de> + Default,
{
    Ok(<Option<T> as serde::Deserialize>::deserialize(deserializer)?.unwrap_or_default())
}

/// Generated text for property tests.
#[cfg(test)]
pub mod testing {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// The same cases on every run.
    pub fn seeded(cases: u32) -> ProptestConfig {
        ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    /// Up to `most` of the pieces in any order, with a stray character here and there.
    pub fn soup(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
        let piece = prop_oneof![
            9 => proptest::sample::select(pieces).prop_map(String::from),
            1 => any::<char>().prop_map(String::from),
        ];
        proptest::collection::vec(piece, 0..=most).prop_map(|pieces| pieces.concat())
    }
}
