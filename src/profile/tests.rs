use super::*;

fn additions(yaml: &str) -> Result<Additions, String> {
    serde_saphyr::from_str(yaml).map_err(|error| error.to_string())
}

#[test]
fn the_built_in_profile_passes_the_checks_that_additions_must() {
    let llvm = additions(include_str!("llvm.yml")).unwrap();
    let common = additions(include_str!("common.yml")).unwrap();
    let profile = Profile::of(Base::None).with(&common).unwrap().with(&llvm).unwrap();
    assert_eq!(profile.premerge().unwrap().workflow, "CI Checks");
    assert_eq!(profile.premerge().unwrap().platform("Build and Test Linux"), Some("Linux"));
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
    let profile = Profile::builtin()
        .with(&additions("suites: [{name: LLVM, dir: fork/test}]").unwrap())
        .unwrap();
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
    for yaml in [
        "suites: [{name: A, dir: a/}]",
        "build_paths: [{output: a, source: b/}]",
        "targets: [{name: A, kin: [B]}]",
    ] {
        assert!(Profile::builtin().with(&additions(yaml).unwrap()).is_err(), "{yaml}");
    }
}

#[test]
fn a_wildcard_stands_for_any_text_and_nothing_else_is_special() {
    assert!(wildcard("a*c*e", "ab/cde") && wildcard("a[1]", "a[1]") && wildcard("*", ""));
    assert!(!wildcard("ab*ba", "aba") && !wildcard("a*c*e", "ae") && !wildcard("a?", "ab"));
}

#[test]
fn a_glob_matches_whichever_way_it_starts() {
    let matches =
        |glob, path| serde_saphyr::from_str::<Globs>(&format!("['{glob}']")).unwrap().matches(path);
    for glob in [
        "a/b/**",
        "**/c.h",
        "{x,a}/*/c.h",
        "{x,a*}/b/*",
        "{x,{y,a}}/**",
        "[a,]/**",
        "?/b/c.h",
        r"\a/**",
    ] {
        assert!(matches(glob, "a/b/c.h"), "{glob}");
        assert!(!matches(glob, "zz/b/d.h"), "{glob}");
    }
}

#[test]
fn the_table_is_small_and_in_order_and_knows_the_profiles_programs() {
    let text = include_str!("llvm.tsv");
    assert!(text.len() <= 200_000 && text.lines().is_sorted());
    let profile = Profile::builtin();
    let launchers =
        profile.launchers().flat_map(|it| it.names.iter().chain(it.starts.iter().flatten()));
    for name in launchers.chain(profile.all(|layer| &layer.toolchain)) {
        assert!(profile.table().program(name).is_some(), "{name}");
    }
}

#[test]
fn a_row_is_found_by_its_whole_key() {
    let table = Table(
        "program a\t1\nprogram a-b\t4\nprogram c\t7\nset 0\t0-2 7\nsources x/y\t0\nunbuilt x/y\tB.cpp\n",
    );
    let programs = table.programs_of("x/y/A.cpp").unwrap();
    let included = ["a", "a-b", "c"].map(|name| programs.includes(table.program(name).unwrap()));
    assert_eq!(included, [true, false, true]);
    assert!(["", "a-", "b", "z"].iter().all(|name| table.program(name).is_none()));
    assert!(
        ["x/y/B.cpp", "x/y/A.h", "x/A.cpp", "x/y/z/A.cpp"]
            .iter()
            .all(|file| table.programs_of(file).is_none())
    );
}
