use super::*;
use crate::context::{Main, MainRun};

/// A build that followed the report's, with the one commit that it added.
#[derive(Clone)]
struct LaterBuild {
    result: RunResult,
    log: String,
    passed_steps: Option<Vec<String>>,
    commit: Commit,
}

fn green() -> LaterBuild {
    let commit = Commit {
        message: "[libc] Add puts".into(),
        author: "someone".into(),
        files: strings(&["libc/src/puts.cpp"]),
        ..Commit::default()
    };
    LaterBuild { result: RunResult::Passed, log: String::new(), passed_steps: None, commit }
}

fn red(log: &str) -> LaterBuild {
    LaterBuild {
        result: RunResult::Failed,
        log: log.into(),
        passed_steps: Some(Vec::new()),
        ..green()
    }
}

fn red_test(output: &str) -> LaterBuild {
    red(&format!(
        "******************** TEST '{TEST}' FAILED ********************\n{output}\n********************\n"
    ))
}

fn followed(report: Report, later: &[LaterBuild]) -> Case {
    let mut case = Case::of(report);
    let Pull { title, author, files, .. } = case.context.pull_request.clone();
    let ours = Commit { message: format!("{title} (#100)"), author, files, ..Commit::default() };
    let mut main = Main::default();
    for (place, build) in (0..).zip([LaterBuild { commit: ours, ..red("") }].iter().chain(later)) {
        let (sha, days) = (format!("{place:040}"), f64::from(place) / 10.0);
        main.commits.push(Commit {
            sha: sha.clone(),
            at: day(days - 0.02),
            ..build.commit.clone()
        });
        main.runs.push(MainRun {
            builder: BUILDER.into(),
            number: 70 + u64::try_from(place).unwrap(),
            worker: None,
            commit: Some(sha),
            at: day(days).unwrap(),
            result: build.result,
            passed_steps: build.passed_steps.clone(),
            log: build.log.clone(),
        });
    }
    case.context.main = main;
    case
}

fn case(builds: &[LaterBuild]) -> Case {
    followed(test(TEST, MISMATCH), builds)
}

#[test]
fn only_the_very_next_build_passing_clears_a_test() {
    case(&[green()]).gives("unrelated by passed_since: passed_again");
    case(&[red("oops"), green()]).gives("unclear: passed_later");
    case(&[green()]).changing(&[NEAR]).gives("unclear by passed_since: near, passed_again");
    case(&[green()]).changing(&[TEST_FILE]).gives("related by edits_it: touches, passed_again");
}

#[test]
fn the_step_must_have_run() {
    case(&[LaterBuild { passed_steps: Some(strings(&["build"])), ..green() }]).gives("unclear");
    case(&[LaterBuild { passed_steps: Some(strings(&["test"])), ..red("oops") }])
        .gives("unrelated by passed_since: passed_again");
}

#[test]
fn a_possible_revert_or_fix_in_between_clears_nothing() {
    let may_be_fixed = "unclear: passed_later";
    let edits: [fn(&mut Commit); 10] = [
        |commit| commit.author = "Dev Hundred <dev@example.org>".into(),
        |commit| commit.message = "Revert \"Tidy (#100)\"".into(),
        |commit| commit.message = "Revert \"Reworded\"\n\nThis reverts commit 0a1b2c.".into(),
        |commit| commit.message = "Follow up on #100".into(),
        |commit| commit.message = "Fix the bots".into(),
        |commit| commit.message = "Loosen quiet-resume".into(),
        |commit| commit.author = "dev100".into(),
        |commit| commit.files = strings(&[FAR]),
        |commit| commit.files = strings(&[TEST_FILE]),
        |commit| commit.files = strings(&[NEAR]),
    ];
    for edit in edits {
        let mut build = green();
        edit(&mut build.commit);
        case(&[build]).gives(may_be_fixed);
    }
    case(&[LaterBuild { commit: Commit::default(), ..green() }]).gives(may_be_fixed);
    case(&[LaterBuild { result: RunResult::Void, commit: Commit::default(), ..green() }, green()])
        .gives(may_be_fixed);
    case(&[green()]).pull(|pull| pull.reverted_at = day(0.05)).gives(may_be_fixed);
}

#[test]
fn a_build_error_never_passes_again_and_a_hung_step_does() {
    followed(step("FAILED: lib/A.cpp.o\noops"), &[green()]).gives("unclear: passed_later");
    followed(step("error: oops"), &[green()]).gives("unclear: passed_later");
    followed(step("command timed out: 1200 seconds without output"), &[green()])
        .gives("unrelated by passed_since: passed_again, hint");
}

#[test]
fn staying_red_the_same_way_blames_it() {
    case(&[red_test(MISMATCH)]).gives("related by fails_again: stays_red");
    case(&[red_test(OTHER_MISMATCH)]).gives("unclear");
    case(&[red_test(MISMATCH)])
        .issue(flaky_issue())
        .gives("unclear by fails_again: stays_red, tracked name");
    let full = "fatal: write error: No space left on device";
    followed(step(full), &[red(full)]).gives("unrelated by machine: machine_trouble");
}

#[test]
fn a_failure_that_began_here_and_comes_back_is_no_longer_cleared() {
    let returning = || case(&[green(), red_test(MISMATCH)]);
    returning().gives("unclear by passed_since: came_back, passed_again");
    returning()
        .issue(flaky_issue())
        .gives("unrelated by seen_before: tracked name, passed_again, came_back");
    case(&[green()])
        .seen(seen(1, 1.0, test(TEST, MISMATCH)))
        .gives("unclear by passed_since: came_back, passed_again");
}
