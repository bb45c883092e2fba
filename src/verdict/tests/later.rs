use super::*;

fn green() -> LaterBuild {
    let commit = Commit {
        message: "[libc] Add puts".into(),
        author: "someone".into(),
        files: strings(&["libc/src/puts.cpp"]),
        ..Commit::default()
    };
    LaterBuild {
        number: 71,
        at: day(0.1),
        result: RunResult::Passed,
        commits: Some(vec![commit]),
        ..LaterBuild::default()
    }
}

fn red(report: Report) -> LaterBuild {
    LaterBuild {
        result: RunResult::Failed,
        failures: report.failures,
        passed_steps: Some(Vec::new()),
        ..green()
    }
}

fn followed(report: Report, builds: &[LaterBuild]) -> Case {
    Case::of(report).finding(|found| found.later_builds = builds.to_vec())
}

fn case(builds: &[LaterBuild]) -> Case {
    followed(test(TEST, MISMATCH), builds)
}

#[test]
fn only_the_very_next_build_passing_clears_a_test() {
    case(&[green()]).gives("unrelated: passed_again");
    case(&[red(step("oops")), green()]).gives("unclear: passed_later may_be_fixed");
    case(&[green()]).changing(&[NEAR]).gives("unclear: near, passed_again");
    case(&[green()]).changing(&[TEST_FILE]).gives("related: touches, passed_again");
}

#[test]
fn the_step_must_have_run() {
    case(&[LaterBuild { passed_steps: Some(strings(&["build"])), ..green() }]).gives("unclear");
    case(&[LaterBuild { passed_steps: Some(strings(&["test"])), ..red(step("oops")) }])
        .gives("unrelated: passed_again");
}

#[test]
fn a_possible_revert_or_fix_in_between_clears_nothing() {
    let may_be_fixed = "unclear: passed_later may_be_fixed";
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
        build.commits.iter_mut().flatten().for_each(edit);
        case(&[build]).gives(may_be_fixed);
    }
    case(&[LaterBuild { commits: None, ..green() }]).gives(may_be_fixed);
    case(&[LaterBuild::default(), green()]).gives(may_be_fixed);
    case(&[green()]).pull(|pull| pull.reverted_at = day(0.05)).gives(may_be_fixed);
}

#[test]
fn a_build_error_never_passes_again_and_a_hung_step_does() {
    followed(step("FAILED: lib/A.cpp.o\noops"), &[green()])
        .gives("unclear: passed_later build_error");
    followed(step("oops"), &[green()]).gives("unclear: passed_later build_error");
    followed(step("command timed out: 1200 seconds without output"), &[green()])
        .gives("unrelated: passed_again, hint");
}

#[test]
fn staying_red_the_same_way_blames_it() {
    case(&[red(test(TEST, MISMATCH))]).gives("related: stays_red");
    case(&[red(test(TEST, OTHER_MISMATCH))]).gives("unclear");
    case(&[red(test(TEST, MISMATCH))])
        .issue(flaky_issue())
        .gives("unclear: stays_red, tracked name");
    let full = || step("fatal: write error: No space left on device");
    followed(full(), &[red(full())]).gives("unrelated: machine_trouble, (stays_red)");
}

#[test]
fn a_failure_that_began_here_and_comes_back_is_no_longer_cleared() {
    let returning = || case(&[green(), red(test(TEST, MISMATCH))]);
    returning().gives("unclear: came_back, passed_again");
    returning().issue(flaky_issue()).gives("unrelated: tracked name, passed_again, (came_back)");
    case(&[green()])
        .seen(seen(1, 1.0, test(TEST, MISMATCH)))
        .gives("unclear: came_back, passed_again, discounted may_contain_this");
}
