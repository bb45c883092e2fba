//! Beyond each limit comes a clear refusal, and never an `unrelated` from what was cut. The limit
//! on a webhook's body is tested with the receiver.

use alibi_kit::*;
use serde_json::{Value, json};

use crate::BINARY;
use crate::operations::metric;
use crate::workload::*;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
const CUT: &str = "could not be read to the end";

/// A pull request that could not have caused any of these failures, once it is judged.
async fn judged(world: &World, result: Premerge) -> Pull {
    let pull = world.repo.pull([FAR_FILE]).open();
    pull.premerge(result);
    world.settle().await;
    pull
}

#[tokio::test]
async fn a_comment_beyond_the_limit_excuses_nothing() {
    let world = World::started().await;
    let comment = format!("{}\n{}", failing().comment(), ("x".repeat(MIB) + "\n").repeat(4));
    judged(&world, failing().with_comment(&comment)).await.expect(Verdict::Unclear).says(CUT);
}

#[tokio::test]
async fn a_log_beyond_the_limit_excuses_nothing() {
    let world = World::started().await;
    judged(&world, failing().with_log(vec![b' '; 128 * MIB + 1]))
        .await
        .expect(Verdict::Unclear)
        .says(CUT);
}

#[tokio::test]
async fn a_line_beyond_the_limit_hides_nothing_after_it() {
    let world = World::started().await;
    let broken = Failure::compile(FAR_FILE, "use of undeclared identifier 'Addend'").output();
    let log = format!("error: {}\n{broken}\n", "é".repeat(MIB));
    judged(&world, failing().with_log(log)).await.expect(Verdict::Related).says("Addend");
}

#[tokio::test]
async fn failures_beyond_the_limit_excuse_nothing() {
    let world = World::started().await;
    let shards = (0..2001).map(|shard| format!("  MLIR-Unit :: IR/./MLIRIRTests/{shard}/4000\n"));
    let log = format!("Failed Tests (2001):\n{}", String::from_iter(shards));
    judged(&world, failing().with_log(log)).await.expect(Verdict::Unclear).says(CUT);
}

#[tokio::test]
async fn the_longest_reply_and_answer_are_ones_that_github_takes() {
    let world = World::started().await;
    let failure = |index| Failure::test(&format!("MLIR :: {}{index}.mlir", "long/".repeat(40)));
    let pull = judged(&world, Premerge::linux((0..100).map(failure))).await;
    assert!(pull.expect(Verdict::Unrelated).body().len() <= 60_000);
    pull.comment(MAINTAINER, "/alibi why\n/alibi help\n/alibi why");
    world.settle().await;
    let length = pull.new_reply().body().len();
    assert!((40_000..65_536).contains(&length), "{length}");
}

#[tokio::test]
async fn a_patch_beyond_the_limit_is_not_taken_to_be_clear_of_a_symbol() {
    let world = World::started().await;

    let output = Failure::link("bin/llvm-nm", "llvm::sys::first()").output();
    world
        .repo
        .issue(
            "Premerge fails to link at random",
            &format!("CI is flaky on Linux:\n```\n{output}\n```"),
        )
        .open();
    for (size, verdict) in [(KIB, Verdict::Unrelated), (MIB, Verdict::Unclear)] {
        let patch = format!("@@ -1 +1 @@\n+// {}", "x".repeat(size));
        let pull = world.repo.pull([File::patched("llvm/lib/Analysis/Loads.cpp", &patch)]).open();
        pull.premerge(Premerge::linux([Failure::link("bin/opt", "llvm::cl::second()")]));
        world.settle().await;
        pull.expect(verdict);
    }
}

#[tokio::test]
async fn a_settings_file_beyond_the_limit_is_refused_whole() {
    let world = World::started().await;
    world.repo.set_settings(format!("comment: never\n#{}", "x".repeat(256 * KIB)));
    let pull = judged(&world, failing()).await;
    expect_one_reply(&pull);
    pull.comment(MAINTAINER, "/alibi why");
    world.settle().await;
    pull.new_reply().says("larger than 256 KiB");
}

#[tokio::test]
async fn a_context_file_beyond_the_limit_is_refused() {
    let world = World::on_system_clock().await;
    std::fs::File::create(world.folder().join("context.json"))
        .unwrap()
        .set_len(256 * MIB as u64 + 1)
        .unwrap();
    let triage = world
        .cli(BINARY)
        .args(["triage", "-", "--context", "context.json"])
        .stdin(failing().comment());
    let error = triage.run().await.failure();
    assert!(error.contains("context.json") && error.contains("larger than"), "{error}");
}

#[tokio::test]
async fn an_answer_of_github_beyond_the_limit_is_not_used() {
    let world = World::started().await;
    world.github.faults.once("GET /files", Fault::Padded(32 * MIB));
    judged(&world, failing()).await.expect_silence();
    assert_eq!(world.database.tables_with("length limit exceeded").await, ["jobs"]);
}

#[tokio::test]
async fn an_answer_of_buildbot_beyond_the_limit_is_not_used() {
    for (padding, verdict) in [(KIB, Verdict::Unrelated), (8 * MIB, Verdict::Unclear)] {
        let mut world = World::new().await;
        world.watch_buildbot().start().await;
        world.buildbot.faults.always("GET /builds", Fault::Padded(padding));
        let (pull, builder) =
            (world.repo.pull([SHARED_FILE]).merged(), world.builder("mlir-linux"));
        builder.reports(&pull, [Failure::test(TEST)]);
        builder.passes();
        world.pass(minutes(5)).await;
        pull.expect(verdict);
    }
}

#[tokio::test]
async fn a_log_of_buildbot_beyond_the_limit_excuses_nothing() {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    world.buildbot.faults.always("GET /raw", Fault::Padded(64 * MIB));
    let pull = world.repo.pull([FAR_FILE]).merged();
    world
        .builder("mlir-linux")
        .reports(&pull, [Failure::compile("mlir/lib/IR/Block.cpp", "expected ';'")]);
    world.pass(minutes(10)).await;
    pull.replies()[0].says("Unclear").says(CUT);
    assert_eq!(pull.labels().len(), 0);
}

#[tokio::test]
async fn nul_in_any_text_is_harmless() {
    let world = World::started().await;
    let failure = Failure::test(TEST)
        .saying("opt: Value.cpp:9: void drop(): Assertion `uses\0 == 0' failed.");
    let issue = world
        .repo
        .issue(&format!("{TEST} is flaky in CI\0"), &failure.output())
        .label("a\0b")
        .by(TRIAGER)
        .open();
    let pull = world
        .repo
        .pull([File::patched(SHARED_FILE, "+\0"), "bolt/\0".into()])
        .title("\0")
        .body("\0")
        .open();
    pull.premerge(Premerge::linux([failure]));
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&link(&issue)).lacks("\0");

    world.repo.set_settings("comment: \0");
    pull.comment(MAINTAINER, "/alibi related be\0cause");
    world.until_done().await;
    pull.expect(Verdict::Related).lacks("\0");
}

#[tokio::test]
async fn absurd_times_and_ids_are_refused_or_harmless() {
    let world = World::started().await;
    let issue = tracker(&world.repo);
    let odd = asked_to_file(&world.repo);
    odd.close();
    issue.close();
    let honest = world.github.webhooks.take();
    let times = ["-009999-01-02T01:59:59Z", "9999-12-30T22:00:00Z", "1970-01-01T00:00:00Z", "soon"]
        .map(Value::from);
    let ids = [json!(0), json!(-1), json!(u64::MAX), json!(1e30)];
    let spoilers = times
        .iter()
        .map(|time| ("_at", time))
        .chain(ids.iter().flat_map(|id| [("id", id), ("number", id)]));
    for (key, absurd) in spoilers {
        for delivery in &honest {
            let mut payload = serde_json::from_str(&delivery.body).unwrap();
            replace(&mut payload, key, absurd);
            let status = world.deliver(&Delivery::new(&delivery.event, payload.to_string())).await;
            assert!(matches!(status, Some(202 | 400)), "{key} = {absurd} got {status:?}");
        }
    }
    world.pass(minutes(5)).await;
    odd.replies();
    let pull = judged(&world, failing()).await;
    expect_one_reply(&pull);
    assert_eq!(
        world.database.query("SELECT name, error FROM jobs WHERE error IS NOT NULL").await,
        [[""; 2]; 0]
    );
    assert_eq!(world.database.query("SELECT name FROM jobs WHERE name = 'upkeep'").await.len(), 1);
    // A repository that only an event names is hidden for a week, like any that no list has.
    world.pass(days(8)).await;
    world.repo.filed_issues().iter().for_each(|issue| drop(issue.replies()));
    assert_eq!(world.database.query("SELECT id FROM repos").await, [[world.repo.id.to_string()]]);
}

/// Replaces the value of every key with this ending, at any depth.
fn replace(json: &mut Value, ending: &str, new: &Value) {
    for (key, value) in json.as_object_mut().into_iter().flatten() {
        if key.ends_with(ending) { *value = new.clone() } else { replace(value, ending, new) }
    }
}

#[tokio::test]
async fn retention_prunes_what_is_old_and_keeps_the_rest() {
    let mut world = World::new().await;
    world.set("--retention-days", 10).start().await;
    let old = asked_to_file(&world.repo);
    world.settle().await;
    expect_one_issue(&world.repo, [&old]);
    world.repo.filed_issues()[0].close();
    old.close();
    let open = world.repo.issue("Still open", "").open();
    world.pass(days(9)).await;
    let recent = failed(&world.repo);
    world.pass(days(2)).await;
    expect_one_reply(&recent);

    let kept =
        ["number FROM pulls", "pull FROM reports", "pull FROM verdicts", "pull FROM intents"];
    for numbers in kept {
        assert_eq!(
            world.database.query(&format!("SELECT {numbers}")).await,
            [[recent.number.to_string()]],
            "{numbers}"
        );
    }
    assert_eq!(
        world.database.query("SELECT number FROM issues").await,
        [[open.number.to_string()]]
    );
    assert_eq!(
        metric(&world, "time_to_reply_seconds_count", "").await,
        2.0,
        "a histogram never falls"
    );
    // The recent failure, as its report and as its job tell it.
    let dump = world.database.dump().await;
    assert_eq!(["occurrences", "commands", "issue_keys"].map(|table| dump[table].len()), [2, 0, 0]);
}

#[tokio::test]
async fn keys_are_rebuilt_when_the_rules_have_grown() {
    let mut world = World::started().await;
    let issue = tracker(&world.repo);
    let earlier = failed(&world.repo);
    world.settle().await;
    expect_one_reply(&earlier);
    world.stop().await;
    let before = world.database.dump().await;
    for change in [
        "occurrences SET rules = 0",
        "issues SET rules = 0",
        "occurrence_keys SET key = -key",
        "issue_keys SET key = -key",
    ] {
        world.database.query(&format!("UPDATE {change}")).await;
    }

    world.start().await;
    let after = world.database.dump().await;
    for table in ["occurrences", "occurrence_keys", "issues", "issue_keys"] {
        assert!(!after[table].is_empty() && after[table] == before[table], "{table}");
    }
    let pull = failed_with(&world.repo, SHARED_FILE);
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&link(&issue));
}

#[tokio::test]
async fn a_spent_write_budget_returns_to_the_most_urgent_first() {
    let world = World::started().await;
    let (doubted, asked) =
        (failed_with(&world.repo, SHARED_FILE), world.repo.pull([FAR_FILE]).open());
    let excused = judged(&world, Premerge::linux([Failure::test("MLIR :: IR/other.mlir")])).await;
    let edit = |pull: &Pull| format!("PATCH /comments/{}", pull.reply().id);
    let post = |pull: &Pull, what| format!("POST /issues/{}/{what}", pull.number);
    spend_the_budget(&world).await;

    tracker(&world.repo);
    world.settle().await;
    asked.comment(STRANGER, "/alibi help");
    world.settle().await;
    let fresh = judged(&world, Premerge::linux([Failure::test("MLIR :: IR/third.mlir")])).await;
    excused.push([FAR_FILE]);
    world.github.calls.clear();
    world.pass(hours(1)).await;

    let writes = world.github.calls.writes();
    let order = [
        edit(&excused),
        post(&fresh, "comments"),
        post(&asked, "comments"),
        post(&fresh, "labels"),
        edit(&doubted),
    ];
    let order = order.map(|route| writes.iter().position(|call| call.is(&route)).expect(&route));
    assert!(order.is_sorted(), "{writes:#?}");
    assert!(world.github.calls.all().len() < 150, "a job that waits must not keep reading");
    expect_one_reply(&fresh);
    asked.reply();
}

/// As if we had written 500 times in the last hour, every seven seconds.
async fn spend_the_budget(world: &World) {
    let now = world.time.now().as_millisecond();
    let fill = format!(
        "WITH RECURSIVE steps (step) AS (SELECT 1 UNION ALL SELECT step + 1 FROM steps WHERE step < 500)
         INSERT INTO writes SELECT id, {now} - step * 7000 FROM installations, steps"
    );
    world.database.query(&fill).await;
}
