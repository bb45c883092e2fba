use super::*;

fn case() -> Case {
    Case::of(test(TEST, MISMATCH))
}

fn open_case() -> Case {
    Case::of(premerge(MISMATCH))
}

/// Each row: a test, the titles that name it, and those that do not.
#[test]
fn a_test_is_recognised_in_every_spelling() {
    let rows: &[(&str, &[&str], &[&str])] = &[
        (
            "Clang :: CXX/over.match/p9.cpp",
            &[
                "Clang :: CXX/over.match/p9.cpp",
                "`Clang.CXX/over_match/p9.cpp`",
                r"clang\test\CXX\over.match\p9.cpp",
                "over.match/p9.cpp.",
                "Clang.CXX/over_match::p9.cpp",
                "https://git.example/o/r/blob/main/clang/test/CXX/over.match/p9.cpp#L3",
            ],
            &["p9.cpp", "CXX/over.load/p9.cpp", "CXX/over.match/p9.c", "Clang::p9.cpp"],
        ),
        (
            TEST,
            &["quiet-resume.test", "quiet-resume", "lldb-shell::quiet-resume.test"],
            &["very-quiet-resume.test", "Break/quiet-resume.test"],
        ),
        (
            "lldb-api :: lang/c/TestRope.py",
            &["TestRope", "TestRope.py", "test_a (TestRope.Case.test_a)"],
            &["TestRopes.py"],
        ),
        (
            "libFuzzer-x86_64 :: spawn.test",
            &["compiler-rt/test/fuzzer/spawn.test", "libFuzzer-x86_64 :: spawn.test"],
            &["spawn.test", "lld/test/spawn.test"],
        ),
        ("LLVM-Unit :: ADT/./ADTTests/RopeTest/split", &["RopeTest.split"], &["RopeTest.join"]),
        ("libomp :: top_level.c", &["libomp.libomp/top_level.c"], &[]),
        (
            "LLVM-Unit :: ADT/./ADTTests/RopeTest/Splits",
            &[
                "`Splits` in ADT/RopeTest.cpp",
                "RopeTest.Splits",
                "ADTTests.exe/RopeTest/Splits",
                "LLVM-Unit.ADT/_/ADTTests/RopeTest/Splits",
            ],
            &["RopeTest.Joins", "ADTTests/3/9"],
        ),
    ];
    for (name, naming, others) in rows {
        for (titles, expected) in
            [(naming, "unrelated by seen_before: tracked name"), (others, "unclear")]
        {
            for title in *titles {
                let case = Case::of(test(name, "")).changing(&["cmake/A.cmake"]);
                assert_eq!(
                    case.issue(issue(-20.0, &format!("Flaky: {title}"), "")).says(),
                    expected,
                    "{title}"
                );
            }
        }
    }
}

#[test]
fn commands_passing_tests_and_the_template_identify_nothing() {
    for log in [
        format!("PASS: {TEST} (1 of 2)"),
        format!("+ FileCheck /src/{TEST_FILE}"),
        format!("# executed command: cat /src/{TEST_FILE}"),
    ] {
        case().issue(issue(-2.0, "The bots are flaky", &fenced(&log))).gives("unclear");
    }
    let pasted = format!(
        "{TEST}\nIf these failures are unrelated to your changes (for example tests are broken or flaky at HEAD), please"
    );
    case().issue(issue(-30.0, "A test fails", &pasted)).gives("unclear: linked weak");
}

#[test]
fn a_new_symptom_on_a_known_test_is_a_new_failure() {
    case()
        .issue(Issue { body: fenced(OTHER_MISMATCH), ..flaky_issue() })
        .gives("unclear: linked other_symptom");
    case()
        .issue(issue(-20.0, "quiet-resume.test sometimes times out", ""))
        .gives("unclear: linked other_symptom");
}

#[test]
fn an_ordinary_bug_report_is_no_tracker() {
    let case = || Case::of(test(TEST, ASSERTION));
    case().issue(issue(-2.0, "Crash on this input", &fenced(ASSERTION))).gives("unclear");
    let own_tests = issue(-6.0, "The tests of my program crash", &fenced(ASSERTION));
    case().issue(own_tests).gives("unclear");
    case()
        .issue(issue(-2.0, "Crash on the buildbots", &fenced(ASSERTION)))
        .gives("unrelated by seen_before: tracked symptom");
    case()
        .issue(issue(-40.0, "Crash on the buildbots", &fenced(ASSERTION)))
        .gives("unclear: linked weak");
}

#[test]
fn an_issue_never_excuses_the_pull_request_that_it_names() {
    for body in ["Flaky since #100.", "On https://github.com/o/r/pull/100, which is unrelated"] {
        open_case()
            .issue(Issue { body: body.into(), ..flaky_issue() })
            .gives("unclear: linked blames_this");
    }
    open_case()
        .issue(Issue { body: "Seen on #1000".into(), ..flaky_issue() })
        .gives("unrelated by seen_before: tracked name");
}

#[test]
fn an_issue_about_the_first_landing_never_excuses_the_reland() {
    let reland = || case().pull(|pull| pull.title = "Reapply \"Tidy the ropes (#77)\"".into());
    reland()
        .issue(Issue { body: "Since #77.".into(), ..flaky_issue() })
        .gives("unclear: linked blames_this");
    reland()
        .issue(issue(-2.0, "quiet-resume.test fails on the bots", &fenced(MISMATCH)))
        .gives("unclear: linked weak");
    reland().issue(flaky_issue()).gives("unrelated by seen_before: tracked name");
}

#[test]
fn an_issue_never_excuses_its_own_fix() {
    case()
        .issue(flaky_issue())
        .pull(|pull| pull.body = "Fixes #900".into())
        .gives("unclear: linked fixed_by_this");
    case()
        .issue(flaky_issue())
        .pull(|pull| pull.body = "CI hit #900".into())
        .gives("unrelated by seen_before: tracked name");
}

#[test]
fn an_author_cannot_write_an_alibi_while_the_pull_request_is_open() {
    let own = |days| Issue { author: "DEV100".into(), created_at: day(days), ..flaky_issue() };
    open_case().issue(own(-1.0)).gives("unclear: linked same_author");
    open_case().issue(own(-20.0)).gives("unrelated by seen_before: tracked name");
    open_case()
        .issue(own(-20.0))
        .pull(|pull| pull.created_at = None)
        .gives("unclear: linked same_author");
    open_case()
        .issue(Issue { edited_at: day(0.5), ..own(-20.0) })
        .gives("unclear: linked same_author");
}

#[test]
fn an_issue_from_after_the_merge_is_only_linked() {
    let opened = |days| Issue { created_at: day(days), ..flaky_issue() };
    case().issue(opened(-0.01)).gives("unclear: linked too_late");
    case().issue(opened(1.0)).pull(|pull| pull.merged_at = None).gives("unclear: linked too_late");
    case().issue(Issue { created_at: None, ..flaky_issue() }).gives("unclear: linked too_late");
    let opened = |days| Issue { body: "Seen on #55.".into(), ..opened(days) };
    open_case().issue(opened(1.0)).gives("unrelated by seen_before: tracked name");
    open_case().issue(opened(8.0)).gives("unclear: linked too_late");
}

#[test]
fn matching_text_dates_from_its_edit() {
    let edited = |title: Option<&str>| {
        let original = title.map(|title| IssueText { title: title.into(), body: String::new() });
        Issue { edited_at: day(1.0), original, ..flaky_issue() }
    };
    case().issue(edited(Some("Some other test is flaky"))).gives("unclear: linked too_late");
    case().issue(edited(None)).gives("unclear: linked too_late");
    case()
        .issue(edited(Some("quiet-resume.test is flaky")))
        .gives("unrelated by seen_before: tracked name");
}

#[test]
fn a_closed_issue_counts_only_if_the_base_lacks_its_fix() {
    let closed = |days| Issue {
        state: IssueState::Closed,
        created_at: day(days - 1.0),
        closed_at: day(days),
        ..flaky_issue()
    };
    open_case().issue(closed(-1.0)).gives("unclear: linked closed_before");
    open_case()
        .issue(closed(-1.0))
        .pull(|pull| pull.base_at = day(-2.0))
        .gives("unrelated by seen_before: tracked name");
    open_case().issue(closed(-100.0)).gives("unclear");
}

#[test]
fn an_old_silent_issue_needs_a_symptom_or_a_recent_sighting() {
    let old = || Issue { created_at: day(-400.0), ..flaky_issue() };
    case().issue(old()).gives("unclear: linked weak");
    case()
        .issue(Issue { updated_at: day(-9.0), ..old() })
        .gives("unrelated by seen_before: tracked name");
    // People comment on the issue because of this very failure.
    case().issue(Issue { updated_at: day(1.0), ..old() }).gives("unclear: linked weak");
    case()
        .issue(Issue { body: fenced(MISMATCH), ..old() })
        .gives("unrelated by known_flake: tracked name_and_symptom");
    case()
        .issue(old())
        .seen(seen(1, -9.0, premerge("")))
        .gives("unrelated by seen_before: tracked name, also_failed");
}

#[test]
fn an_old_open_issue_is_linked_if_it_names_the_test_and_our_builder() {
    let linked = |builder| {
        let title = format!("Watch/quiet-resume.test fails on the {builder} buildbot");
        case().issue(issue(-400.0, &title, "")).judged().issues
    };
    assert_eq!(linked(BUILDER), [900]);
    assert!(linked("another-builder").is_empty());
}

#[test]
fn an_old_open_issue_about_another_builder_is_linked_while_the_test_keeps_failing() {
    let old = || issue(-400.0, "Watch/quiet-resume.test fails on the another-builder buildbot", "");
    let seen_lately = || case().seen(seen(1, -9.0, premerge("")));
    seen_lately().issue(old()).gives("unclear: also_failed, linked weak");
    assert!(
        seen_lately()
            .issue(Issue { state: IssueState::Closed, closed_at: day(-20.0), ..old() })
            .judged()
            .issues
            .is_empty()
    );
}

#[test]
fn a_name_alone_does_not_carry_over_to_another_system() {
    case()
        .issue(issue(-20.0, "quiet-resume.test is flaky on Windows", ""))
        .gives("unclear: linked weak");
    case()
        .issue(issue(-20.0, "quiet-resume.test is flaky on Windows and Linux", ""))
        .gives("unrelated by seen_before: tracked name");
}

#[test]
fn the_open_tracker_ranks_before_its_closed_duplicates() {
    let duplicate = Issue {
        number: 901,
        state: IssueState::Closed,
        closed_at: day(-1.0),
        body: fenced(MISMATCH),
        ..flaky_issue()
    };
    assert_eq!(case().issue(duplicate).issue(flaky_issue()).judged().issues, [900, 901]);
}

#[test]
fn the_infrastructure_label_ranks_and_does_not_filter() {
    let labelled = Issue { number: 901, labels: strings(&["infrastructure"]), ..flaky_issue() };
    assert_eq!(case().issue(flaky_issue()).issue(labelled).judged().issues, [901, 900]);
}

#[test]
fn a_builder_outage_covers_dead_steps_only() {
    let outage = |days| issue(days, &format!("Buildbot {BUILDER} is down"), "");
    Case::of(step("oops")).issue(outage(-1.0)).gives("unrelated by seen_before: tracked builder");
    Case::of(step("oops")).issue(outage(-30.0)).gives("unclear");
    Case::of(step("/src/a.cpp:1:1: error: expected ';'")).issue(outage(-1.0)).gives("unclear");
    Case::of(step("tblgen: error: bad record")).issue(outage(-1.0)).gives("unclear");
    Case::of(step("FAILED: lib/A.cpp.o")).issue(outage(-1.0)).gives("unclear");
    case().issue(outage(-1.0)).gives("unclear");
    let of_a_test = issue(-1.0, &format!("TestRope fails on buildbot {BUILDER}"), "");
    Case::of(step("oops")).issue(of_a_test).gives("unclear");
    let of_a_break = issue(-1.0, &format!("Buildbot {BUILDER} fails since #55"), "");
    Case::of(step("oops")).issue(of_a_break).gives("unclear");
    let in_passing = issue(-1.0, "Make the buildbots faster", &format!("For example {BUILDER}."));
    Case::of(step("oops")).issue(in_passing).gives("unclear");
}

#[test]
fn a_family_counts_only_with_an_open_flaky_issue_and_a_clear_diff() {
    let wandering = || {
        issue(
            -200.0,
            "Linking fails intermittently",
            &fenced("lld-link: error: undefined symbol: llvm::other()"),
        )
    };
    let case = |file, patch| {
        Case::of(link_error("tool", "LLVMInitializeLanaiTarget")).patching(file, patch)
    };
    case(FAR, "+int Tidy;").issue(wandering()).gives("unrelated by known_flake: tracked family");
    for file in [
        "llvm/lib/IR/CMakeLists.txt",
        "llvm/lib/Target/Lanai/A.cpp",
        "llvm/tools/tool/Main.cpp",
        "llvm/include/llvm/Config/Targets.def.in",
    ] {
        let said = case(file, "+int Tidy;").issue(wandering()).says();
        assert!(said.starts_with("unclear") && said.contains("diff_not_clear"), "{file}: {said}");
    }
    case(FAR, "").issue(wandering()).gives("unclear: linked diff_not_clear");
    case(FAR, "+LLVMInitializeLanaiTarget();")
        .issue(wandering())
        .gives("related by edits_it: touches");
    case(FAR, "+int Tidy;")
        .issue(Issue { title: "Linking fails on the bots".into(), ..wandering() })
        .gives("unclear");
    let closed = Issue { state: IssueState::Closed, closed_at: day(1.0), ..wandering() };
    case(FAR, "+int Tidy;").issue(closed).gives("unclear: linked weak");
}

#[test]
fn a_shard_or_a_build_target_is_linked_by_name_and_not_excused() {
    let shard = Case::of(test("LLVM-Unit :: ADT/./ADTTests/3/9", TIMEOUT));
    shard
        .issue(issue(-2.0, "ADTTests/5/9 sometimes times out", ""))
        .gives("unclear: hint, linked weak");
    let failed = "FAILED: tools/mlir/lib/IR/CMakeFiles/obj.MLIRIR.dir/Op.cpp.o";
    Case::of(step(failed))
        .issue(issue(-2.0, "Flaky build", &fenced(failed)))
        .gives("unclear: linked weak");
}

#[test]
fn a_stale_issue_ranks_after_one_that_was_just_closed() {
    let stale = Issue { created_at: day(-400.0), ..flaky_issue() };
    let closed =
        Issue { number: 901, state: IssueState::Closed, closed_at: day(-1.0), ..flaky_issue() };
    assert_eq!(case().issue(stale).issue(closed).judged().issues, [901, 900]);
}

#[test]
fn an_issue_that_quotes_the_same_trouble_is_linked_whatever_its_builder() {
    let hung = |target| {
        format!("command timed out: 1200 seconds without output running [b'ninja', b'{target}']")
    };
    let quoting = |target| issue(-9.0, "Flake on the other-builder bot", &fenced(&hung(target)));
    assert_eq!(
        Case::of(step(&hung("check-toy"))).issue(quoting("check-toy")).judged().issues,
        [900]
    );
    assert!(
        Case::of(step(&hung("check-toy"))).issue(quoting("check-all")).judged().issues.is_empty()
    );
}

#[test]
fn a_report_without_details_is_linked_to_its_jobs_outage_and_not_excused() {
    let with = |title| {
        Case::of(Report { failures: Vec::new(), ..premerge("") })
            .issue(issue(-1.0, title, ""))
            .judged()
    };
    let judged = with("Premerge fails on Linux");
    assert_eq!((judged.verdict, judged.issues), (Verdict::Unclear, vec![900]));
    assert!(with("Premerge fails on Windows").issues.is_empty());
}
