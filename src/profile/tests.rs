use super::*;

fn additions(yaml: &str) -> Result<Additions, String> {
    serde_saphyr::from_str(yaml).map_err(|error| error.to_string())
}

#[test]
fn the_built_in_profile_passes_the_checks_that_additions_must() {
    let llvm = additions(include_str!("llvm.yml")).unwrap();
    let profile = Profile::builtin().with(&llvm).unwrap();
    assert_eq!(profile.premerge().workflow, "CI Checks");
    assert_eq!(profile.premerge().job("Linux"), "Build and Test Linux");
}

#[test]
fn a_suite_is_found_by_junits_spelling_and_the_first_match_wins() {
    let profile = Profile::builtin();
    let dir = |name| profile.suite(name).map(|suite| suite.dir.as_str());
    assert_eq!(dir("llvm-libc++abi-shared-cfg-in"), Some("libcxxabi/test"));
    assert_eq!(dir("llvm-libc++-shared-cfg-in"), Some("libcxx/test"));
    assert_eq!(dir("AddressSanitizer-Unit"), Some("compiler-rt/lib/asan/tests"));
    assert_eq!(dir("test-suite"), None);
}

#[test]
fn additions_come_before_the_built_in_entries() {
    let profile = Profile::builtin().with(&additions("suites: [{name: LLVM, dir: fork/test}]").unwrap()).unwrap();
    assert_eq!(profile.suite("LLVM").unwrap().dir, "fork/test");
    assert_eq!(profile.suite("Clang").unwrap().dir, "clang/test");
}

#[test]
fn a_bad_glob_pattern_or_key_is_an_error_with_its_line() {
    let rows = [
        ("reach:\n  - changed: ['a/**']\n  - changed: ['a/[']", "unclosed character class"),
        ("machine_trouble:\n  - phrase: a\n    pattern: '('", "is invalid"),
        ("machine_trouble:\n  - phrase: a\n    pattern: 'a|'", "matches any text"),
        ("reach:\n  - changed: ['a/**']\n    affect: []", "unknown field `affect`"),
    ];
    for (yaml, cause) in rows {
        let error = additions(yaml).unwrap_err();
        assert!(error.contains(cause) && error.contains("line 3"), "{error}");
    }
}

#[test]
fn an_entry_that_could_never_match_is_an_error() {
    for yaml in
        ["suites: [{name: A, dir: a/}]", "build_paths: [{output: a, source: b/}]", "targets: [{name: A, kin: [B]}]"]
    {
        assert!(Profile::builtin().with(&additions(yaml).unwrap()).is_err(), "{yaml}");
    }
}

#[test]
fn a_wildcard_stands_for_any_text_and_nothing_else_is_special() {
    assert!(wildcard("a*c*e", "ab/cde") && wildcard("a[1]", "a[1]") && wildcard("*", ""));
    assert!(!wildcard("ab*ba", "aba") && !wildcard("a*c*e", "ae") && !wildcard("a?", "ab"));
}
