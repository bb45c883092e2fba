//! A database in the schema of migration 0001, which had reports and no runs.

use alibi_kit::*;

use crate::operations::metric;
use crate::workload::*;

const DUMP: &str = include_str!("schema_0001.sql");
/// As the comments in the dump name it.
const WORKER: &str = "worker-1";
const FLAKY: &str = "MLIR :: Pass/timing.mlir";

/// What happened before the dump was made.
struct Past {
    tracker: Thread,
    corrected: Pull,
    muted: Pull,
    followed: Pull,
    /// An issue was filed for its failure.
    filed: Pull,
    /// Its job waits for another try.
    waiting: Pull,
    /// Its command is still an event that no worker has read.
    unheard: Pull,
}

fn fails(world: &World, file: &str, test: &str) -> Pull {
    let pull =
        world.repo.pull([File::patched(file, "@@ -1 +1 @@\n-int before;\n+int after;")]).open();
    pull.premerge(Premerge::linux([Failure::test(test)]));
    pull
}

/// People act before the App does, so that the ids on GitHub are those of the dump, whatever the
/// App writes.
async fn play_the_past(world: &mut World) -> Past {
    world.repo.set_settings("issue_labels: [flaky]");
    world.repo.allow_reruns();
    world.watch_buildbot().start().await;
    for age in [20, 12, 4] {
        world.time.ago(days(age), || {
            let witness = world.repo.pull([FAR_FILE]).merged();
            world
                .builder(&format!("mlir-{age}"))
                .on_worker(WORKER)
                .reports(&witness, [Failure::test(FLAKY)]);
        });
    }
    let tracker = tracker(&world.repo);
    tracker.set_body(MAINTAINER, &format!("{}\n\nStill happens.", tracker.body()));
    let (followed, builder) =
        (world.repo.pull([SHARED_FILE]).merged(), world.builder("mlir-linux"));
    builder.on_worker(WORKER).reports(&followed, [Failure::test("MLIR :: IR/region.mlir")]);
    builder.passes();
    builder.fails([Failure::compile("mlir/lib/IR/Block.cpp", "expected ';'")]);
    world.repo.pull([FAR_FILE]).merged().revert();
    let [corrected, muted, waiting, unheard] = [(); 4].map(|()| fails(world, FAR_FILE, TEST));
    corrected.comment(MAINTAINER, "/alibi related It shares a header");
    muted.comment(MAINTAINER, "/alibi mute");
    let other = fails(world, FAR_FILE, "MLIR :: IR/locations.mlir");
    other.comment(MAINTAINER, "/alibi file\n/alibi rerun");
    muted.comment(MAINTAINER, &format!("/alibi unrelated #{}", tracker.number));
    let heard = world.github.webhooks.take();
    unheard.comment(MAINTAINER, "/alibi related");
    let last = world.github.webhooks.take().remove(0);

    world.github.webhooks.put(heard);
    world.github.faults.always(&format!("GET /pulls/{}/files", waiting.number), Fault::Status(500));
    world.settle().await;
    world.kill_workers();
    assert_eq!(world.deliver(&last).await, Some(202));
    world.stop().await;
    world.github.faults.clear();
    for number in 1..=other.number {
        world.repo.thread(number).replies();
    }
    Past { tracker, corrected, muted, followed, filed: other, waiting, unheard }
}

#[tokio::test]
async fn the_database_opens_whole() {
    let mut world = World::new().await;
    let past = play_the_past(&mut world).await;
    world.restore(1, DUMP).await;
    assert!(
        world.database.dump().await.values().all(|rows| !rows.is_empty()),
        "the dump fills every table"
    );
    world.github.calls.clear();
    world.buildbot.faults.always("*", Fault::Status(503));
    world.start().await;

    let (flaky, tracked) = (fails(&world, SHARED_FILE, FLAKY), fails(&world, SHARED_FILE, TEST));
    for pull in [&past.corrected, &past.muted, &past.followed, &past.filed] {
        pull.set_title(MAINTAINER, "Look at it again");
    }
    world.pass(minutes(5)).await;
    flaky.expect(Verdict::Unrelated);
    tracked.expect(Verdict::Unrelated).says(&link(&past.tracker));
    past.corrected.expect(Verdict::Related).says("It shares a header");
    past.muted.expect_silence();
    past.followed.expect(Verdict::Unrelated);
    expect_one_reply(&past.waiting);
    past.unheard.expect(Verdict::Related);
    let commented =
        Vec::from_iter(world.github.calls.to(POST_COMMENT).into_iter().map(|call| call.path));
    let is_new = |path: &String| {
        [&flaky, &tracked, &past.waiting]
            .iter()
            .any(|it| path.contains(&format!("/{}/", it.number)))
    };
    assert!(
        commented.len() == 3 && commented.iter().all(is_new),
        "only first replies are posted: {commented:?}"
    );

    let again = fails(&world, FAR_FILE, "MLIR :: IR/locations.mlir");
    again.comment(MAINTAINER, "/alibi file");
    world.pass(minutes(1)).await;
    expect_one_issue(&world.repo, [&again]);
    assert_eq!((world.github.calls.to(POST_ISSUE).len(), past.filed.run_attempts()), (0, 2));

    let replies = metric(&world, "time_to_reply_seconds_count", "").await;
    assert_eq!(replies, 11.0, "the seven replies of the past count with the four new ones");

    for number in world.database.query("SELECT DISTINCT pull FROM reports").await.concat() {
        assert_eq!(
            world.app().get(&format!("/repos/llvm/llvm-project/pull/{number}")).await.status,
            200
        );
    }
    assert_eq!(
        world.database.query("SELECT name, error FROM jobs WHERE error IS NOT NULL").await,
        [[""; 2]; 0]
    );
    assert_eq!(
        world.github.calls.to("GET /issues").len(),
        0,
        "the past came from the database alone"
    );
}
