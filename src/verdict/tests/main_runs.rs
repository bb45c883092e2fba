//! What main's own runs say.

use super::*;
use crate::context::{Main, MainRun};

pub(super) const TWIN: &str = "premerge-monolithic-linux";
const COMPILE_ERROR: &str = "FAILED: tools/mlir/lib/IR/CMakeFiles/MLIRIR.dir/Op.cpp.o\n/src/mlir/lib/IR/Op.cpp:3:1: error: no member named 'tile'";

pub(super) fn failing_test() -> String {
    format!(
        "******************** TEST '{TEST}' FAILED ********************\n{MISMATCH}\n********************\n"
    )
}

fn sha(position: usize) -> String {
    format!("{position:02}{}", "a".repeat(38))
}

/// One commit and one build of `builder` for each letter, an hour apart and all before the report.
/// `x` failed with `log`, `.` passed, and `-` was not built. Every commit changes only libc, but
/// for `suspects`.
pub(super) fn main_with(builder: &str, builds: &str, log: &str, suspects: &[usize]) -> Main {
    let at = |position: usize| day((position as f64 - builds.len() as f64) / 24.0);
    let commit = |position| Commit {
        sha: sha(position),
        at: at(position),
        message: format!("Make change {position} (#{})", 500 + position),
        author: format!("dev{position}"),
        files: vec![if suspects.contains(&position) {
            FAR.replace("Rope", "Knot")
        } else {
            format!("libc/src/f{position}.cpp")
        }],
    };
    let run = |(position, letter)| MainRun {
        builder: builder.into(),
        number: position as u64,
        worker: None,
        passed_steps: None,
        commit: Some(sha(position)),
        at: at(position).unwrap() + SignedDuration::from_mins(10),
        result: if letter == 'x' { RunResult::Failed } else { RunResult::Passed },
        log: log.into(),
    };
    let built = builds.chars().enumerate().filter(|&(_, letter)| letter != '-');
    Main { commits: (0..builds.len()).map(commit).collect(), runs: built.map(run).collect() }
}

pub(super) fn at_base(mut case: Case, base: usize, main: Main) -> Case {
    case.context.main = main;
    case.pull(|pull| pull.base = Some(sha(base)))
}

pub(super) fn on_twin(builds: &str, base: usize, suspects: &[usize]) -> Case {
    at_base(Case::of(premerge(MISMATCH)), base, main_with(TWIN, builds, &failing_test(), suspects))
}

pub(super) fn culprit(case: &Case) -> Option<u64> {
    case.judged().failures[0].culprit().and_then(|commit| commit.pull_request)
}

#[test]
fn a_flake_on_main_clears_one_failure_and_not_two() {
    let flaky = || on_twin("..x......", 8, &[]);
    flaky().gives("unrelated by known_flake: flaky_on_main name_and_symptom");
    let twice = flaky().seen(seen(100, 0.0, premerge_on("Windows", TEST, MISMATCH)));
    assert_eq!(twice.judged().verdict, Verdict::Unclear);
}

/// A report of build 70, which follows `before` and begins `since`. The first commit after its red
/// builds shares a file with it, and so could be a fix.
pub(super) fn after_the_merge(before: &str, since: &str) -> Case {
    let fix = 70 + since.find('.').unwrap_or(since.len());
    let mut main =
        main_with(BUILDER, &format!("{before:.>70}{since}"), &failing_test(), &[70, fix]);
    let shift = SignedDuration::from_hours(since.len() as i64) - SignedDuration::from_mins(20);
    main.runs.iter_mut().for_each(|run| run.at += shift);
    main.commits.iter_mut().for_each(|commit| commit.at = commit.at.map(|at| at + shift));
    let mut case = Case::of(test(TEST, MISMATCH)).pull(|pull| pull.number = Some(570));
    case.context.main = main;
    case
}

fn is_cleared(before: &str, since: &str) -> bool {
    after_the_merge(before, since).judged().verdict == Verdict::Unrelated
}

#[test]
fn a_frequent_flake_explains_two_red_builds_once_they_have_ended() {
    let (frequent, rare) = (format!("{:.<70}", ".x....x....x....x"), format!("{:.<70}", ".x....x"));
    assert!(is_cleared(&frequent, "xx."));
    assert!(!is_cleared(&rare, "xx."));
    assert!(!is_cleared(&frequent, "xx"));
    assert!(!is_cleared(&frequent, "xxx."));
}

#[test]
fn a_new_flake_explains_as_many_red_builds_as_its_rate_at_the_time() {
    let (lately, long_ago) = ("x.x..x.xx..x.x..", format!("{:.<70}", ".x.x..x.xx..x.x"));
    assert!(is_cleared(lately, "xxx..x.x..xx.x."));
    assert_eq!(
        after_the_merge(&long_ago, "xxxx................").judged().verdict,
        Verdict::Related
    );
    assert_eq!(after_the_merge(lately, "xxxxxxxxx..x.x..xx.x.").judged().verdict, Verdict::Related);
}

#[test]
fn a_break_clears_only_a_base_that_has_it() {
    let verdict = |base| on_twin("..xxx..", base, &[2, 5]).judged().verdict;
    assert_eq!(
        [1, 2, 4, 5].map(verdict),
        [Verdict::Unclear, Verdict::Unrelated, Verdict::Unrelated, Verdict::Unclear]
    );
}

#[test]
fn a_colleague_is_named_only_as_the_one_suspect_of_three_red_builds() {
    assert_eq!(culprit(&on_twin("..xxx", 4, &[2])), Some(502));
    assert_eq!(culprit(&on_twin(".--xxx", 4, &[2])), Some(502));
    assert_eq!(culprit(&on_twin("..xx", 3, &[2])), None);
    assert_eq!(culprit(&on_twin(".--xxx", 4, &[1, 2])), None);
    assert_eq!(culprit(&on_twin(".x....xxx", 8, &[6])), None);
}

#[test]
fn a_break_with_many_victims_keeps_its_culprit_and_never_becomes_a_flake() {
    let builds = format!(".{}..", "x".repeat(30));
    let victim = |number: u64| {
        seen(number, -0.3, premerge(MISMATCH)).with(|pull| {
            (pull.base, pull.merged_at) = (Some(sha(20)), day(-0.2));
        })
    };
    let with_victims =
        |base| (1..=40).map(victim).fold(on_twin(&builds, base, &[1, 31]), Case::seen);
    assert_eq!(culprit(&with_victims(25)), Some(501));
    assert_eq!(with_victims(32).judged().verdict, Verdict::Unclear);
}

#[test]
fn a_green_base_outweighs_the_profile_for_what_comes_every_time() {
    let comment = format!(
        "<!--PREMERGE ADVISOR COMMENT: Linux-->\nThe build failed before running any tests.\n<details>\n\
         <summary>tools/mlir/lib/IR/CMakeFiles/MLIRIR.dir/Op.cpp.o</summary>\n\n{}\n</details>",
        fenced(COMPILE_ERROR)
    );
    let verdict = |report: Report, builds| {
        let case = Case::of(report).changing(&["bolt/lib/Core/Cfg.cpp"]);
        at_base(case, 1, main_with(TWIN, builds, COMPILE_ERROR, &[])).judged().verdict
    };
    assert_eq!(verdict(Report::parse(&comment), "..."), Verdict::Related);
    assert_eq!(verdict(Report::parse(&comment), ".--"), Verdict::Unclear);
    assert_eq!(verdict(Report::parse(&comment), ".xx"), Verdict::Unrelated);
    assert_eq!(verdict(premerge(MISMATCH), "..."), Verdict::Unrelated);
}

#[test]
fn nothing_depends_on_the_order_in_which_runs_and_reports_arrive() {
    let victims = (1..=4)
        .map(|number| seen(number, -0.1, premerge(MISMATCH)).with(|pull| pull.base = Some(sha(7))));
    let mut case = victims.fold(on_twin(".x....xxxxxx..x.", 8, &[6, 12]), Case::seen);
    case.context
        .main
        .runs
        .extend(main_with(BUILDER, "..-.--x-x-x--..x", &failing_test(), &[]).runs);
    let outcome = |case: &Case| (case.says(), case.judged().failures[0].incident, culprit(case));
    let (expected, mut random) = (outcome(&case), alibi_kit::Rng::with_seed(1));
    assert!(expected.1.is_some());
    for _ in 0..50 {
        random.shuffle(&mut case.context.main.runs);
        random.shuffle(&mut case.context.history);
        assert_eq!(outcome(&case), expected);
    }
}
