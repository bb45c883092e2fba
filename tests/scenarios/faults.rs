//! Whatever GitHub does, no delivery is lost and no comment or issue stands twice.

use alibi_kit::*;

use crate::workload::*;

#[tokio::test]
async fn duplicate_and_reordered_deliveries_change_nothing() {
    for seed in 1..=2 {
        let world = World::started().await;
        world.github.webhooks.scramble(seed);
        let (plain, asked) = (failed(&world.repo), [(); 2].map(|()| asked_to_file(&world.repo)));
        let fixed = failed(&world.repo);
        fixed.premerge(Premerge::passed());
        let pushed = failed(&world.repo);
        pushed.push([TEST_FILE]);
        pushed.premerge(Premerge::linux([Failure::timeout(TEST)]));
        let deliveries = world.github.webhooks.take();
        world.github.webhooks.put(deliveries.clone());
        world.pass(minutes(10)).await;

        world.github.calls.clear();
        world.github.webhooks.put(deliveries.into_iter().rev());
        world.pass(minutes(10)).await;
        assert_eq!(world.github.calls.to("POST").len(), 0, "seed {seed}");
        expect_one_reply(&plain);
        expect_one_issue(&world.repo, &asked);
        fixed.expect_silence();
        assert_eq!(pushed.expect(Verdict::Related).id, pushed.reply().id);
    }
}

#[tokio::test]
async fn a_post_that_succeeded_but_answered_502_is_not_repeated() {
    let world = World::started().await;
    world.github.faults.always(POST_COMMENT, Fault::DoneThen(502));
    world.github.faults.always(POST_ISSUE, Fault::DoneThen(502));
    let pull = asked_to_file(&world.repo);
    world.pass(minutes(10)).await;
    expect_one_issue(&world.repo, [&pull]);
    assert_eq!(world.github.calls.to(POST_ISSUE).len(), 1);
    assert_eq!(world.github.calls.to(POST_COMMENT).len(), 2);
}

#[tokio::test]
async fn a_post_that_succeeded_but_timed_out_is_not_repeated() {
    let mut world = World::new().await;
    world.set("--github-timeout-ms", 3000).start().await;
    world.github.faults.once(POST_COMMENT, Fault::DoneThenHang);
    world.github.faults.once(POST_ISSUE, Fault::DoneThenHang);
    let pull = asked_to_file(&world.repo);
    world.pass(minutes(10)).await;
    expect_one_issue(&world.repo, [&pull]);
    assert_eq!(world.github.calls.to(POST_ISSUE).len(), 1);
    assert_eq!(world.github.calls.to(POST_COMMENT).len(), 2);
}

#[tokio::test]
async fn a_post_that_failed_is_repeated_only_when_it_can_no_longer_arrive() {
    let world = World::started().await;
    world.github.faults.once(POST_COMMENT, Fault::Status(502));
    world.github.faults.once(POST_ISSUE, Fault::Html(504));
    let pull = asked_to_file(&world.repo);
    world.pass(minutes(10)).await;
    expect_one_issue(&world.repo, [&pull]);
    for route in [POST_COMMENT, POST_ISSUE] {
        let posts = world.github.calls.to(route);
        assert!(
            posts[1].at > posts[0].at + seconds(10),
            "GitHub works on a request for ten seconds: {posts:#?}"
        );
    }
}

#[tokio::test]
async fn a_correction_that_answered_502_stands_once() {
    let world = World::started().await;
    let issue = tracker(&world.repo);
    let pull = failed_with(&world.repo, SHARED_FILE);
    world.settle().await;
    pull.expect(Verdict::Unrelated);

    world.github.faults.once("PATCH", Fault::DoneThen(502));
    world.github.faults.once(POST_COMMENT, Fault::DoneThen(502));
    issue.delete();
    world.pass(minutes(10)).await;
    assert!(world.github.faults.are_spent());
    assert_eq!((pull.replies().len(), pull.labels()), (2, vec![]));
}

#[tokio::test]
async fn a_list_that_lags_behind_loses_no_report_and_doubles_no_reply() {
    let world = World::started().await;
    let pull = world.repo.pull([FAR_FILE]).merged();
    world.builder("mlir-linux").reports(&pull, [Failure::test(TEST)]);
    world.settle().await;
    let reply = pull.reply();

    world.github.faults.once("GET /issues/*/comments", Fault::EmptyList);
    world.builder("mlir-windows").reports(&pull, [Failure::test(TEST)]);
    world.pass(minutes(1)).await;
    expect_one_reply(&pull);
    reply.says("mlir-linux").says("mlir-windows");
}

#[tokio::test]
async fn faults_at_random_calls_lose_and_double_nothing() {
    let faults = [
        Fault::Status(500),
        Fault::Html(503),
        Fault::DoneThen(502),
        Fault::SecondaryLimit(seconds(90)),
        Fault::Status(404),
    ];
    for seed in 1..=2 {
        let (world, mut random) = (World::started().await, Rng::with_seed(seed));
        for route in ["GET", "GET", "POST", "POST"] {
            for fault in faults {
                world.github.faults.after(random.usize(..4), route, fault);
            }
        }
        for fault in [Fault::EmptyList, Fault::PartialList].repeat(2) {
            world.github.faults.after(random.usize(..20), "GET", fault);
        }
        let (plain, asked) =
            ([(); 2].map(|()| failed(&world.repo)), [(); 2].map(|()| asked_to_file(&world.repo)));
        world.pass(hours(3)).await;
        plain.iter().for_each(expect_one_reply);
        expect_one_issue(&world.repo, &asked);
        assert_eq!(world.repo.filed_issues().len(), 1, "seed {seed}");
    }
}

/// Meets a limit of twenty minutes in a read, in a comment and in an issue.
async fn pauses_its_installation_and_no_other(limit: Fault) {
    let world = World::started().await;
    let other = world.github.create_repo("downstream/llvm-project");
    other.install();
    world.settle().await;
    world.github.faults.once("GET /files", limit);
    let pull = asked_to_file(&world.repo);
    world.settle().await;
    pull.comment(STRANGER, &failing().comment());
    pull.set_title(&pull.author(), "Events during the pause lead to no call");
    let elsewhere = failed(&other);
    world.settle().await;
    expect_one_reply(&elsewhere);

    world.github.faults.once(POST_COMMENT, limit);
    world.github.faults.once(POST_ISSUE, limit);
    world.pass(minutes(59)).await;
    assert!(world.github.faults.are_spent() && world.repo.filed_issues().is_empty());
    world.pass(minutes(2)).await;
    expect_one_issue(&world.repo, [&pull]);
    assert_eq!(world.github.violations(), 0);
}

#[tokio::test]
async fn the_primary_rate_limit_pauses_the_installation_as_told() {
    pauses_its_installation_and_no_other(Fault::PrimaryLimit(minutes(20))).await;
}

#[tokio::test]
async fn the_secondary_rate_limit_pauses_the_installation_as_told() {
    pauses_its_installation_and_no_other(Fault::SecondaryLimit(minutes(20))).await;
}

#[tokio::test]
async fn an_expired_token_is_replaced() {
    let world = World::started().await;
    world.github.expire_tokens();
    world.github.faults.once(POST_COMMENT, Fault::Status(401));
    world.github.faults.once(POST_ISSUE, Fault::Status(401));
    let pull = asked_to_file(&world.repo);
    world.settle().await;
    expect_one_issue(&world.repo, [&pull]);
    assert_eq!(world.github.calls.to("POST /access_tokens").len(), 4);
}

#[tokio::test]
async fn a_locked_thread_is_left_alone_until_it_is_unlocked() {
    let world = World::started().await;
    let pull = failed(&world.repo);
    pull.set_locked(true);
    world.until_done().await;
    assert_eq!(world.github.calls.to(POST_COMMENT).len(), 0);

    pull.set_locked(false);
    world.settle().await;
    expect_one_reply(&pull);
}

#[tokio::test]
async fn a_thread_that_is_locked_or_deleted_under_a_post_gets_no_second() {
    for act in [|pull: &Pull| pull.set_locked(true), |pull: &Pull| pull.delete()] {
        let world = World::started().await;
        world.github.faults.once(POST_COMMENT, Fault::Hang);
        let pull = failed(&world.repo);
        world.until("the POST", || world.github.faults.are_spent()).await;
        act(&pull);
        world.github.faults.release();
        world.pass(hours(1)).await;
        assert_eq!(world.github.calls.to(POST_COMMENT).len(), 1);
    }
}

#[tokio::test]
async fn a_deleted_pull_request_takes_its_data_along_after_a_week() {
    let world = World::started().await;
    let pull = asked_to_file(&world.repo);
    let deliveries = world.github.webhooks.take();
    pull.delete();
    world.github.webhooks.put(deliveries);
    world.pass(days(6)).await;
    assert_eq!(world.database.dump().await["commands"].len(), 1);
    world.pass(days(2)).await;
    world.until_done().await;
    let dump = world.database.dump().await;
    assert_eq!(
        ["pulls", "reports", "runs", "occurrences", "heads", "commands"]
            .map(|table| dump[table].len()),
        [0; 6]
    );
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn our_deleted_reply_comes_back_only_with_news() {
    let world = World::started().await;
    let pull = failed(&world.repo);
    world.settle().await;
    pull.reply().delete();
    pull.set_title(&pull.author(), "A better title");
    world.pass(hours(1)).await;
    assert_eq!(pull.replies().len(), 0);

    pull.push([TEST_FILE]);
    pull.premerge(Premerge::linux([Failure::timeout(TEST)]));
    world.settle().await;
    assert_eq!(pull.expect(Verdict::Related).id, pull.reply().id);
}

#[tokio::test]
async fn our_deleted_issue_is_filed_anew_on_request_even_if_we_never_heard() {
    let world = World::started().await;
    let first = asked_to_file(&world.repo);
    world.settle().await;
    expect_one_issue(&world.repo, [&first]);
    world.repo.filed_issues()[0].delete();
    world.github.webhooks.take();

    let second = asked_to_file(&world.repo);
    world.pass(minutes(1)).await;
    expect_one_issue(&world.repo, [&second]);
}

#[tokio::test]
async fn a_renamed_repository_is_followed_whether_or_not_we_are_told() {
    for told in [true, false] {
        let world = World::started().await;
        let pull = asked_to_file(&world.repo);
        let under_the_old_name = world.github.webhooks.take();
        world.repo.rename("monorepo");
        if !told {
            world.github.webhooks.take();
        }
        world.settle().await;
        world.github.webhooks.put(under_the_old_name);
        world.settle().await;
        expect_one_issue(&world.repo, [&pull]);
        assert_eq!(world.database.query("SELECT name FROM repos").await, [["llvm/monorepo"]]);
    }
}

#[tokio::test]
async fn an_uninstall_or_a_removal_leaves_no_data_even_with_late_deliveries() {
    for remove in [Repo::uninstall, Repo::remove_from_installation] {
        let world = World::started().await;
        let pull = asked_to_file(&world.repo);
        world.settle().await;
        expect_one_issue(&world.repo, [&pull]);
        let last = failed(&world.repo);
        let late = world.github.webhooks.take();
        remove(&world.repo);
        world.settle().await;
        expect_nothing_stored(&world).await;

        // They cannot be told from a new installation that GitHub's lists do not show yet.
        world.github.webhooks.put(late);
        world.pass(minutes(1)).await;
        assert_eq!(world.app().get("/repos/llvm/llvm-project").await.status, 404);
        world.pass(days(8)).await;
        expect_nothing_stored(&world).await;
        last.expect_silence();
    }
}

async fn expect_nothing_stored(world: &World) {
    let mut dump = world.database.dump().await;
    dump.retain(|table, rows| {
        !rows.is_empty()
            && !["installations", "grants", "writes", "jobs", "clock", "buildbot_load"]
                .contains(&table.as_str())
    });
    assert!(dump.is_empty(), "{dump:#?}");
    let jobs = world.database.query("SELECT name FROM jobs ORDER BY name").await;
    assert_eq!(jobs, [["discover"], ["upkeep"]]);
}

#[tokio::test]
async fn a_deleted_issue_is_forgotten_and_no_late_delivery_brings_it_back() {
    let world = World::started().await;
    let issue = tracker(&world.repo);
    let opened = world.github.webhooks.take();
    world.github.webhooks.put(opened.clone());
    world.settle().await;
    assert_eq!(world.database.tables_with("flaky on the buildbots").await, ["issues"]);

    issue.delete();
    world.settle().await;
    world.github.webhooks.put(opened);
    world.settle().await;
    assert_eq!(world.database.tables_with("flaky on the buildbots").await, [""; 0]);
    assert_eq!(world.database.dump().await["issue_keys"].len(), 0);
}

#[tokio::test]
async fn a_suspended_installation_is_served_when_it_resumes() {
    let world = World::started().await;
    let pull = failed(&world.repo);
    world.repo.set_suspended(true);
    world.pass(hours(2)).await;
    pull.expect_silence();

    world.repo.set_suspended(false);
    world.pass(minutes(10)).await;
    expect_one_reply(&pull);
}

#[tokio::test]
async fn a_delivery_outlasts_a_long_outage_of_github() {
    let world = World::started().await;
    world.github.faults.always("*", Fault::Html(503));
    let pull = asked_to_file(&world.repo);
    world.pass(hours(8)).await;
    let calls = world.github.calls.all();
    let repeats = |call: &Call| calls.iter().filter(|other| other.path == call.path).count();
    assert!(
        calls.len() < 200 && calls.iter().all(|call| repeats(call) < 50),
        "it must not press on: {calls:#?}"
    );

    world.github.faults.clear();
    world.pass(hours(6)).await;
    expect_one_issue(&world.repo, [&pull]);
}
