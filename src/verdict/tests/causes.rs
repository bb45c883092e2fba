//! Rates, outside causes, outages, and the false excuses and blames that those have closed.

use super::main_runs::{TWIN, after_the_merge, at_base, culprit, failing_test, main_with, on_twin};
use super::*;
use crate::context::MainRun;
use crate::incident::IncidentKind;

fn decision(case: &Case) -> (Verdict, &'static str) {
    let judged = case.judged();
    (judged.verdict, judged.failures[0].rule)
}

#[test]
fn the_manual_prints_the_rules_in_their_order() {
    let manual = include_str!("../../../docs/evidence.md");
    let table = manual.lines().skip_while(|line| !line.starts_with("| Rule |")).skip(2);
    let printed = Vec::from_iter(table.map_while(|row| row.split('`').nth(1)));
    let mut names = Vec::from_iter(rules::RULES.iter().map(|rule| rule.name));
    names.dedup();
    assert_eq!(printed, [names, vec!["no_evidence"]].concat());
}

#[test]
fn one_red_build_long_ago_does_not_excuse_a_change_near_the_test() {
    let builds = format!("{:.<470}", ".x");
    let case = on_twin(&builds, 469, &[]);
    assert_eq!(decision(&case), (Verdict::Unrelated, "seen_before"));
    assert_eq!(decision(&case.changing(&[NEAR])), (Verdict::Unclear, "seen_before"));
    let twice = on_twin(&format!("{:.<470}", ".x...x"), 469, &[]).changing(&[NEAR]);
    assert_eq!(decision(&twice), (Verdict::Unrelated, "known_flake"));
}

#[test]
fn a_flake_does_not_excuse_more_failures_than_its_rate_explains() {
    let on = |platforms: &[&str]| {
        let also = |platform: &&str| seen(100, 0.0, premerge_on(platform, TEST, MISMATCH));
        decision(&platforms.iter().map(also).fold(on_twin(".x....x.........", 15, &[]), Case::seen))
    };
    assert_eq!(on(&[]), (Verdict::Unrelated, "known_flake"));
    assert_eq!(on(&["Windows"]), (Verdict::Unclear, "fails_again"));
    assert_eq!(on(&["Windows", "macOS", "Darwin"]), (Verdict::Related, "fails_throughout"));
}

#[test]
fn nearness_blames_nobody_on_a_noisy_job() {
    let with = |error: fn(u64) -> String| {
        let mut main = main_with(TWIN, "..x..x...x..x...", "", &[]);
        main.runs.iter_mut().for_each(|run| run.log = error(run.number));
        decision(&at_base(Case::of(premerge(MISMATCH)), 15, main).changing(&[NEAR]))
    };
    assert_eq!(with(|_| "error: the usual".into()), (Verdict::Related, "near"));
    assert_eq!(with(|build| format!("error: oddity {build}")), (Verdict::Unclear, "no_evidence"));
}

#[test]
fn a_tree_that_passed_and_now_fails_is_nobodys_commit() {
    let tested_again = |results: &str| {
        let mut case = on_twin("...", 2, &[2]);
        let last = case.context.main.runs[2].clone();
        let again = |(mark, turn): (char, i64)| MainRun {
            number: last.number + turn as u64,
            at: last.at + SignedDuration::from_mins(15 * turn),
            result: if mark == 'x' { RunResult::Failed } else { RunResult::Passed },
            ..last.clone()
        };
        case.context.main.runs.extend(results.chars().zip(1..).map(again));
        case
    };
    // The last of these runs is after the report: the release was withdrawn.
    for case in [tested_again("xxx"), tested_again("xxx.")] {
        assert_eq!((decision(&case), culprit(&case)), ((Verdict::Unrelated, "broken_base"), None));
        let is_outside =
            |it: &Evidence| matches!(it, Evidence::FailsOnMain { is_outside: true, .. });
        assert!(case.judged().failures[0].evidence().any(is_outside));
    }
}

#[test]
fn a_revert_of_something_else_proves_no_culprit() {
    let with = |fix: &str| {
        let mut case = on_twin(".-x-.", 2, &[1, 2]);
        let commits = &mut case.context.main.commits;
        commits[3].message = "Revert \"Make change 1 (#501)\" (#503)".into();
        commits[4].message = fix.into();
        let mut second = case.context.main.runs[1].clone();
        (second.number, second.at) = (9, second.at + SignedDuration::from_mins(5));
        case.context.main.runs.push(second);
        culprit(&case)
    };
    assert_eq!(with("Add puts (#504)"), Some(501));
    assert_eq!(with("Adapt the test to #502 (#504)"), None);
}

#[test]
fn an_outage_takes_two_trees_of_main_and_ends_with_a_pass() {
    let error = "error: the lock file needs to be updated";
    let with = |builds: &str| {
        let ours = format!(
            "<!--PREMERGE ADVISOR COMMENT: Linux-->\nThe build failed before running any tests.\n<details>\n<summary>bin/tool.stamp</summary>\n\n```\nFAILED: bin/tool.stamp\n{error}\n```\n</details>"
        );
        let main = main_with(TWIN, builds, &format!("FAILED: bin/tool.stamp\n{error}"), &[]);
        decision(&at_base(Case::of(Report::parse(&ours)), builds.len() - 1, main))
    };
    assert_eq!(with("..xx"), (Verdict::Unrelated, "machine"));
    for builds in ["..x..", "..xx.."] {
        assert_eq!(with(builds).0, Verdict::Unclear, "{builds}");
    }
}

#[test]
fn a_failure_that_comes_one_run_in_five_is_one_incident_and_blames_no_bystander() {
    let mut case = after_the_merge("x....x...x.....x..", "xx...x....x.");
    for (builder, builds) in
        [("second", "..x...x....x..x...x.x"), ("third", "x...x...x.....x..x..x")]
    {
        let mut runs =
            main_with(builder, &format!("{builds:.>73}........."), &failing_test(), &[]).runs;
        let times = Vec::from_iter(case.context.main.runs.iter().map(|run| run.at));
        runs.iter_mut().zip(times).for_each(|(run, at)| run.at = at);
        case.context.main.runs.extend(runs);
    }
    assert_eq!(decision(&case), (Verdict::Unrelated, "known_flake"));
    let (facts, profile) =
        (case.context.clone().facts(&case.report, Timestamp::MAX), Profile::builtin());
    let index = crate::incident::Index::new(&facts.history, &profile);
    let site = crate::impact::Site::new(&profile, &case.report.source, case.failure());
    let incidents = crate::incident::incidents(&index, &site, &index.hits(case.failure()));
    assert_eq!(Vec::from_iter(incidents.iter().map(|it| it.kind)), [IncidentKind::Flake]);
}

#[test]
fn a_folder_that_an_earlier_build_left_is_no_reason_to_revert() {
    let error = "ld.lld: error: cannot open output file /b/Watch/Output/quiet-resume.test.tmp: Is a directory";
    let with = |report| decision(&Case::of(report).changing(&[TEST_FILE]));
    assert_eq!(with(test(TEST, error)), (Verdict::Unrelated, "stale_build"));
    assert_eq!(
        with(test(TEST, &format!("+ mkdir /b/a.tmp\n{error}"))),
        (Verdict::Related, "edits_it")
    );
    assert_eq!(with(premerge(error)), (Verdict::Related, "edits_it"));
}

#[test]
fn the_helpers_of_libcxxs_tests_reach_only_those_tests() {
    let with = |name| decision(&Case::of(test(name, "")).changing(&["libcxx/test/support/pool.h"]));
    assert_eq!(with("lldb-api :: lang/cpp/TestPool.py"), (Verdict::Unrelated, "out_of_reach"));
    assert_ne!(with("llvm-libc++-shared.cfg.in :: std/a.pass.cpp").0, Verdict::Unrelated);
}

#[test]
fn a_change_to_the_linker_is_near_a_link_of_a_later_stage() {
    let on = |builder| {
        let log = "FAILED: out/libtoy.so\n../stage1/bin/clang++ -shared -Wl,--gc-sections a.o -o out/libtoy.so";
        decision(&Case::of(step_on(builder, "build", log)).changing(&["lld/ELF/Knots.cpp"]))
    };
    assert_eq!(on("two-stages"), (Verdict::Related, "near"));
}
