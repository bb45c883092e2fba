//! A premerge report is tied to its run and commit, and its job's log is read.

use alibi_kit::*;

use crate::vector::*;

const LOG: &str = "GET /jobs/*/logs";

fn hidden_error() -> Failure {
    Failure::compile(BOLT_FILE, "use of undeclared identifier 'Addend'")
}

async fn failed_with(world: &World, file: &str, result: Premerge) -> Pull {
    let pull = world.repo.pull([file]).open();
    pull.premerge(result);
    world.settle().await;
    pull
}

#[tokio::test]
async fn a_report_is_tied_to_its_own_job_from_a_fork_or_a_branch() {
    let world = World::started().await;
    let pulls =
        [world.repo.pull([BOLT_FILE]).open(), world.repo.pull([BOLT_FILE]).without_fork().open()];
    let other = world.repo.pull([BOLT_FILE]).open();
    for pull in &pulls {
        pull.premerge_on_all(&[failing(), Premerge::windows([failure(), hidden_error()])]);
    }
    other.premerge(failing());
    world.settle().await;
    for pull in pulls {
        let reply = pull.expect(Verdict::Related).body();
        let row = reply.lines().find(|line| line.contains("| probably related |")).unwrap();
        assert!(row.contains("Relocation.cpp") && row.contains("| [Windows premerge]("), "{row}");
    }
    other.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_rerun_that_passes_is_no_copy_of_the_failed_job_even_in_the_same_second() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    world.time.at_once(|| pull.premerge(failing()));
    world.settle().await;
    pull.expect(Verdict::Unrelated);

    world.time.at_once(|| pull.premerge(Premerge::passed()));
    world.settle().await;
    assert_eq!((pull.reply().verdict(), pull.labels().len()), (None, 0));
}

#[tokio::test]
async fn a_rerun_that_fails_with_the_same_text_leaves_the_reply_standing() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.rerun();
    world.pass(hours(1)).await;
    pull.premerge(failing());
    world.pass(hours(1)).await;
    // Its link goes to the second attempt now.
    assert_eq!((pull.expect(Verdict::Unrelated).edits(), pull.replies().len()), (1, 1));
}

#[tokio::test]
async fn a_new_commit_that_fails_with_the_same_text_is_judged_on_its_own_files() {
    let mut world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.push([TEST_FILE]);
    world.pass(hours(1)).await;
    pull.reply().says("Outdated");

    world.restart().await;
    // GitHub sends no event for an edit that changes nothing.
    pull.end_run(&[failing()]);
    world.pass(minutes(25)).await;
    pull.expect(Verdict::Related);
    pull.reply();
}

#[tokio::test]
async fn one_platform_clears_nothing_while_the_other_may_have_failed_as_before() {
    let world = World::started().await;
    let broken = Premerge::windows([hidden_error()]);
    let pull = failed_with(&world, BOLT_FILE, broken.clone()).await;
    pull.expect(Verdict::Related);
    pull.update_branch();
    world.settle().await;
    pull.end_run(&[failing(), broken]);
    pull.write_report(&failing());
    world.settle().await;
    pull.expect(Verdict::Related).says("canonicalize").says("Relocation.cpp");
}

#[tokio::test]
async fn a_repeat_is_noticed_when_the_advisor_turns_the_job_green() {
    let world = World::started().await;
    let explained = Premerge::linux([failure().already_failing()]);
    let pull = failed_with(&world, SUPPORT_FILE, explained.clone()).await;
    pull.update_branch();
    world.settle().await;
    pull.end_run(&[explained]);
    world.pass(minutes(25)).await;
    pull.expect(Verdict::Unrelated).says("already fails at the base commit");
}

#[tokio::test]
async fn a_report_that_is_slow_to_follow_its_run_is_not_taken_for_a_repeat() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.update_branch();
    let result = Premerge::linux([Failure::test("BOLT :: X86/reloc.s")]);
    pull.end_run(std::slice::from_ref(&result));
    world.pass(minutes(3)).await;
    pull.reply().says("reloc.s").lacks("canonicalize");
    pull.write_report(&result);
    world.pass(hours(1)).await;
    pull.reply().says("reloc.s").lacks("canonicalize");
}

#[tokio::test]
async fn after_two_days_a_run_is_looked_at_only_on_request() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    pull.update_branch();
    world.settle().await;
    world.time.clock().advance(hours(47));
    world.pass(hours(2)).await;
    world.github.calls.clear();
    world.pass(days(2)).await;
    // Only the lists of installations go on, which confirm that the repository is public.
    assert!(world.github.calls.all().iter().all(|call| !call.path.starts_with("/repos")));
    pull.reply().says("Outdated");

    pull.end_run(&[failing()]);
    world.pass(hours(1)).await;
    order(&world, &pull, STRANGER, "/alibi").await;
    pull.expect(Verdict::Unrelated);
}

#[tokio::test]
async fn a_pass_of_the_same_commit_marks_a_flake_unless_the_change_is_near_it() {
    let changes = [
        (WITNESS_FILE, Verdict::Unrelated),
        (NEAR_FILE, Verdict::Unclear),
        (TEST_FILE, Verdict::Unclear),
    ];
    for (file, verdict) in changes {
        let world = World::started().await;
        let other = failed(&world, file).await;
        other.premerge(Premerge::passed());
        world.settle().await;
        other.reply().says("Resolved");
        let reply = failed(&world, SUPPORT_FILE).await.expect(verdict);
        assert_eq!(
            reply.body().contains("where a re-run passed"),
            verdict == Verdict::Unrelated,
            "{reply:?}"
        );
    }
}

#[tokio::test]
async fn neither_a_new_commit_nor_a_green_job_with_failures_is_a_passed_rerun() {
    let world = World::started().await;
    let [pushed, explained] =
        [failed(&world, WITNESS_FILE).await, failed(&world, WITNESS_FILE).await];
    pushed.update_branch();
    pushed.premerge(Premerge::passed());
    explained.premerge(Premerge::linux([failure().flaky_in_main()]));
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.reply().says("It also failed on").lacks("re-run passed");
    pushed.replies();
    explained.replies();
}

#[tokio::test]
async fn a_green_rerun_of_premerge_is_no_witness_until_its_log_is_read() {
    let world = World::started().await;
    let witness = failed(&world, WITNESS_FILE).await;
    let pull = failed(&world, SUPPORT_FILE).await;
    world.github.faults.always(LOG, Fault::Status(502));
    witness.premerge(Premerge::passed());
    world.settle().await;
    pull.expect(Verdict::Unclear).lacks("re-run passed");

    world.github.faults.forget();
    world.pass(hours(1)).await;
    pull.expect(Verdict::Unrelated).says("re-run passed");
    witness.replies();
}

#[tokio::test]
async fn each_red_jobs_log_is_read_once() {
    let world = World::started().await;
    failed(&world, TEST_FILE).await.expect(Verdict::Related);
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear);
    assert_eq!(world.github.calls.to(LOG).len(), 2);
    let pull = failed(&world, BOLT_FILE).await;
    order(&world, &pull, STRANGER, "/alibi").await;
    pull.expect(Verdict::Unrelated).lacks("not checked");
    assert_eq!(world.github.calls.to(LOG).len(), 3);
}

#[tokio::test]
async fn a_job_that_is_not_known_as_premerge_is_no_second_builder_beside_its_own_report() {
    let mut world = World::new().await;
    world.repo.set_settings("profile: none");
    world.start().await;
    failed_with(&world, SUPPORT_FILE, failing()).await.expect(Verdict::Unclear);

    let on_both = world.repo.pull([WITNESS_FILE]).open();
    let own_mistake = || [Failure::test("MLIR :: IR/parser.mlir")];
    on_both.premerge_on_all(&[Premerge::linux(own_mistake()), Premerge::windows(own_mistake())]);
    world.settle().await;
    on_both.expect(Verdict::Related).says("which a flake seldom does");
}

#[tokio::test]
async fn a_slow_log_is_not_downloaded_again_for_the_reply() {
    let world = World::started().await;
    world.github.faults.always(LOG, Fault::Hang);
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(failing());
    world.until("a reply without the log", || !pull.replies().is_empty()).await;
    world.github.faults.release();
    world.settle().await;
    pull.expect(Verdict::Unrelated);
    assert_eq!(world.github.calls.to(LOG).len(), 1);
}

#[tokio::test]
async fn a_report_without_details_is_judged_by_its_log() {
    let world = World::started().await;
    let broken =
        failed_with(&world, BOLT_FILE, Premerge::linux([hidden_error()]).without_details()).await;
    broken.expect(Verdict::Related).says("Addend");

    let full_disk = Failure::step("fatal: write error: No space left on device");
    let unlucky = failed_with(&world, SUPPORT_FILE, Premerge::linux([full_disk])).await;
    unlucky.expect(Verdict::Unrelated).says("the disk was full");

    let silent =
        failed_with(&world, BOLT_FILE, Premerge::linux([Failure::step("Stopping.")])).await;
    silent.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_failed_look_up_withholds_the_excuse_and_is_tried_again() {
    for route in [LOG, "GET /actions/runs", "GET /runs/*/jobs"] {
        let world = World::started().await;
        world.github.faults.always(route, Fault::Status(502));
        let pull = world.repo.pull([BOLT_FILE]).open();
        let result = Premerge::linux([failure(), hidden_error()]);
        pull.end_run(std::slice::from_ref(&result));
        // The run's own event would spare the App the list of runs.
        world.github.webhooks.take();
        pull.write_report(&result);
        world.settle().await;
        pull.expect(Verdict::Unclear).says("the log was not checked").says("could not be read yet");

        world.github.faults.clear();
        world.pass(minutes(5)).await;
        pull.expect(Verdict::Related);
        pull.reply();
    }
}

#[tokio::test]
async fn an_expired_log_is_owned_up_to_and_not_asked_for_again() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(failing());
    pull.expire_logs();
    world.pass(days(1)).await;
    pull.expect(Verdict::Unrelated).says("The full log is not available");
    assert_eq!(world.github.calls.to(LOG).len(), 1);
}

#[tokio::test]
async fn a_log_beyond_the_cap_excuses_nothing() {
    let world = World::started().await;
    let pull = failed_with(&world, BOLT_FILE, failing().with_log(vec![b'.'; 129 << 20])).await;
    pull.expect(Verdict::Unclear).says("could not be read to the end");
}
