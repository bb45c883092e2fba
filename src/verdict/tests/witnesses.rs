use super::*;

fn case() -> Case {
    Case::of(test(TEST, MISMATCH))
}

fn open_case() -> Case {
    Case::of(premerge(MISMATCH))
}

fn merged(number: u64, days: f64) -> Sighting {
    seen(number, days, test(TEST, MISMATCH))
}

fn unmerged(number: u64, days: f64) -> Sighting {
    seen(number, days, premerge(MISMATCH))
}

fn culprit(days: f64) -> Sighting {
    merged(1, days).with(|pull| pull.files = strings(&[TEST_FILE]))
}

const SEEN: &str = "unrelated by seen_before: seen_elsewhere name_and_symptom";

#[test]
fn one_merged_pull_request_is_a_witness_only_for_days_and_two_of_different_weeks_for_ninety() {
    case().seen(merged(1, -2.0)).gives(SEEN);
    case().seen(merged(1, -60.0)).gives("unclear: also_failed");
    let two = |days| case().seen(merged(1, days)).seen(merged(2, -60.0));
    two(-80.0).gives("unrelated by known_flake: seen_elsewhere name_and_symptom");
    two(-61.0).gives("unclear: also_failed");
    two(-100.0).gives("unclear: also_failed");
    case()
        .seen(seen(1, -2.0, test(TEST, "")))
        .gives("unrelated by seen_before: seen_elsewhere name");
}

#[test]
fn a_new_symptom_on_a_flaky_test_is_a_new_failure() {
    case().seen(seen(1, -9.0, test(TEST, OTHER_MISMATCH))).gives("unclear");
    Case::of(test(TEST, ASSERTION))
        .seen(seen(1, -2.0, test(TEST, "")))
        .gives("unclear: also_failed");
}

#[test]
fn a_step_name_or_an_exit_code_identifies_nothing() {
    for log in
        ["error: command failed with exit code 1", "command timed out: 1200 seconds without output"]
    {
        let case =
            Case::of(step(log)).seen(seen(1, -1.0, step(log))).seen(seen(2, -9.0, step(log)));
        assert_eq!(case.judged().verdict, Verdict::Unclear);
    }
    let shard = || test("LLVM-Unit :: ADT/./ADTTests/3/9", "");
    Case::of(shard()).changing(&["cmake/A.cmake"]).seen(seen(1, -9.0, shard())).gives("unclear");
}

#[test]
fn another_suites_variant_needs_the_same_symptom() {
    let variant = |arch, output| test(&format!("ThreadSanitizer-{arch} :: lock.cpp"), output);
    Case::of(variant("x86_64", "")).seen(seen(1, -9.0, variant("aarch64", ""))).gives("unclear");
    Case::of(variant("x86_64", MISMATCH))
        .seen(seen(1, -2.0, variant("aarch64", MISMATCH)))
        .gives(SEEN);
}

#[test]
fn unmerged_pull_requests_are_no_witnesses() {
    open_case().seen(unmerged(1, -9.0)).gives("unclear: also_failed");
    open_case()
        .seen(unmerged(1, -9.0))
        .seen(unmerged(2, -1.0).with(|pull| pull.author = "Dev1".into()))
        .gives("unclear: also_failed");
    open_case().seen(unmerged(1, -9.0)).seen(unmerged(2, -1.0)).gives("unclear: also_failed");
    let landed = |pushed| {
        unmerged(1, -2.0).with(|pull| (pull.merged_at, pull.pushed_since) = (day(-1.0), pushed))
    };
    open_case().seen(landed(false)).gives(SEEN);
    open_case().seen(landed(true)).gives("unclear");
}

#[test]
fn a_passed_rerun_or_a_triager_makes_a_witness() {
    open_case().seen(Sighting { passed_on_rerun: true, ..unmerged(1, -9.0) }).gives(SEEN);
    let said = |related, triager| Sighting {
        corrections: vec![correction(related, triager)],
        ..unmerged(1, -9.0)
    };
    open_case()
        .seen(said(false, true))
        .gives("unrelated by known_flake: seen_elsewhere name_and_symptom");
    open_case().seen(said(false, false)).gives("unclear: also_failed");
    open_case().seen(said(true, false)).gives("unclear");
}

#[test]
fn the_authors_own_pull_requests_are_no_witnesses() {
    case().seen(merged(1, -9.0).with(|pull| pull.author = "dev100".into())).gives("unclear");
    case().seen(merged(100, -0.01)).gives("unclear");
}

#[test]
fn a_tree_that_may_contain_the_change_never_excuses_it() {
    let tainted = "unclear";
    case().seen(merged(1, 1.0)).gives(tainted);
    case().seen(Sighting { at: None, ..merged(1, -9.0) }).gives(tainted);
    let edits: [fn(&mut Pull); 5] = [
        |pull| pull.stacked = true,
        |pull| pull.parents = vec![100],
        |pull| pull.body = "Depends on #100".into(),
        |pull| pull.files = strings(&[FAR]),
        |pull| (pull.number, pull.author) = (None, String::new()),
    ];
    for edit in edits {
        open_case().seen(merged(1, -9.0).with(edit)).gives(tainted);
    }
    open_case().pull(|pull| pull.parents = vec![1]).seen(merged(1, -9.0)).gives(tainted);
}

#[test]
fn later_sightings_count_for_a_week_and_only_until_the_merge() {
    let later = |days| open_case().seen(Sighting { passed_on_rerun: true, ..unmerged(1, days) });
    later(1.0).gives(SEEN);
    later(8.0).gives("unclear");
    later(1.0).seen(merged(100, 0.5)).gives("unclear");
}

#[test]
fn a_reverted_or_blamed_pull_request_is_no_witness_of_a_flake() {
    let suspect = "unclear";
    case().seen(merged(1, -9.0).with(|pull| pull.reverted_at = day(-8.0))).gives(suspect);
    case().seen(culprit(-9.0)).gives(suspect);
    case().seen(merged(1, -9.0).with(|pull| pull.files = strings(&[NEAR]))).gives(suspect);
    case()
        .seen(merged(1, -9.0))
        .seen(seen(1, -9.0, test_on("other-builder", TEST, MISMATCH)))
        .gives(suspect);
}

#[test]
fn a_break_that_one_comment_shows_names_nobody_and_counts_until_the_revert_is_in_the_base() {
    let broken = "unrelated by broken_base: fails_on_main name_and_symptom";
    open_case().seen(culprit(-1.0)).gives(broken);
    let reverted = || open_case().seen(culprit(-1.0).with(|pull| pull.reverted_at = day(-0.2)));
    reverted().gives("unclear");
    reverted().pull(|pull| pull.base_at = day(-0.5)).gives(broken);
    open_case().seen(culprit(-1.0)).pull(|pull| pull.base_at = day(-2.0)).gives("unclear");
}

#[test]
fn the_victims_of_an_old_break_are_no_witnesses() {
    let victim = |number| unmerged(number, -29.9).with(|pull| pull.merged_at = day(-29.0));
    let victims = || open_case().seen(victim(2)).seen(victim(3));
    victims().gives("unclear: also_failed");
    assert_eq!(victims().seen(culprit(-30.0)).judged().verdict, Verdict::Unclear);
}

#[test]
fn an_old_build_error_or_a_shared_assertion_excuses_nothing() {
    let compile = || {
        step(
            "FAILED: tools/mlir/lib/IR/CMakeFiles/MLIRIR.dir/Op.cpp.o\n/src/Op.h:3:1: error: no member named 'tile'",
        )
    };
    Case::of(compile()).seen(seen(1, -30.0, compile())).gives("unclear: also_failed");
    Case::of(compile()).seen(seen(1, -1.0, compile())).gives(SEEN);
    let elsewhere = |number, days| seen(number, days, test("LLD-Unit :: a", ASSERTION));
    Case::of(test(TEST, ASSERTION)).seen(elsewhere(1, -30.0)).gives("unclear: also_failed");
    Case::of(test(TEST, ASSERTION))
        .seen(elsewhere(1, -1.0))
        .gives("unrelated by seen_before: seen_elsewhere symptom");
}

#[test]
fn an_earlier_landing_that_failed_the_same_way_blames_the_reland() {
    let first = || merged(1, -200.0).with(|pull| pull.title = "[IR] Tidy the ropes".into());
    let titled = |title: &str| case().pull(|pull| pull.title = title.into());
    for title in [
        "Reapply \"[IR] Tidy the ropes\" (#2)",
        "[IR] Reland: tidy the ropes",
        "Reland #1",
        "Revert \"Revert \"[IR] Tidy the ropes\"\"",
    ] {
        titled(title).seen(first()).gives("related by earlier_landing: again");
    }
    titled("[IR] Tidy the ropes").seen(first()).gives("unclear");
    titled("[IR] Tidy the ropes")
        .seen(first().with(|pull| pull.author = "dev100".into()))
        .gives("related by earlier_landing: again");
    titled("Revert \"[IR] Tidy the ropes\"").seen(first()).gives("unclear");
}

#[test]
fn those_who_met_the_first_landing_never_excuse_the_reland() {
    let reland = || case().pull(|pull| pull.title = "Reland \"Tidy the ropes\"".into());
    reland().seen(unmerged(2, -2.0)).seen(unmerged(3, -1.0)).gives("unclear");
    let first = merged(1, -2.5).with(|pull| pull.title = "Tidy the ropes".into());
    reland()
        .seen(first)
        .seen(unmerged(2, -2.0))
        .seen(unmerged(3, -1.0))
        .gives("related by earlier_landing: again");
}

#[test]
fn several_builders_and_nobody_else_blame_it() {
    let twice = || case().seen(seen(100, 0.1, test_on("other-builder", TEST, MISMATCH)));
    twice().gives("related by fails_again: fails_on_several_jobs");
    twice()
        .seen(merged(1, -9.0))
        .gives("unclear by fails_again: fails_on_several_jobs, also_failed");
    let windows = || seen(100, 0.0, premerge_on("Windows", TEST, MISMATCH));
    open_case().seen(windows()).gives("related by fails_again: fails_on_several_jobs");
    open_case().seen(windows().with(|pull| pull.pushed_since = true)).gives("unclear");
}

#[test]
fn link_errors_of_other_pull_requests_on_other_symbols_excuse_nothing() {
    let witnessed = |count: u64, passed_on_rerun| {
        let sighting = |number| Sighting {
            passed_on_rerun,
            ..seen(number, -9.0, link_error("other", &format!("symbol{number}")))
        };
        (1..=count).map(sighting).fold(Case::of(link_error("tool", "closeBooks()")), Case::seen)
    };
    witnessed(3, true).patching(FAR, "+int Tidy;").gives("unclear");
}

#[test]
fn one_witness_that_changed_the_same_area_may_have_broken_the_same_test() {
    let neighbour = |output| {
        seen(1, -2.0, test(TEST, output))
            .with(|pull| pull.files = strings(&["llvm/lib/Support/Knot.cpp"]))
    };
    case().seen(neighbour("")).gives("unclear: also_failed");
    case().seen(neighbour(MISMATCH)).gives(SEEN);
    case()
        .seen(Sighting { passed_on_rerun: true, ..neighbour("") })
        .gives("unrelated by seen_before: seen_elsewhere name");
}

#[test]
fn an_unmerged_copy_of_the_change_is_no_witness() {
    let title = "[IR] Tidy the ropes";
    let copy = Sighting { passed_on_rerun: true, ..unmerged(1, -9.0) }
        .with(|pull| pull.title = title.into());
    let reland = open_case().pull(|pull| pull.title = format!("Reland {title}"));
    reland.seen(copy).gives("unclear");
}
