//! Faults and crashes in filing issues unasked, and in writing on issues, lose nothing and double
//! nothing.

use alibi_kit::*;

use crate::troubles::*;
use crate::workload::{POST_COMMENT, POST_ISSUE, SHARED_FILE, faults_wanted, link};

/// A flake that `file_after` must file, a closed issue whose failure comes back, and a question on
/// a third issue.
struct Story {
    victims: [Pull; 2],
    closed: Thread,
    asked: Thread,
}

impl Story {
    /// Leaves all that follows from its acts to be done.
    async fn begin(world: &World, builder: &Builder) -> Self {
        let [flake, old] = ["MLIR :: IR/region.mlir", "MLIR :: IR/traits.mlir"].map(Failure::test);
        let closed = world
            .repo
            .issue("MLIR :: IR/traits.mlir is flaky on the buildbots", &old.output())
            .open();
        closed.close();
        flake_on_main(world, builder, flake.clone()).await;

        builder.fails([old]);
        let asked = world.repo.issue("Flang :: Driver/a.f90 is flaky on the buildbots", "").open();
        asked.comment(STRANGER, "/alibi");
        let victims = [(); 2].map(|()| world.repo.pull([SHARED_FILE]).open());
        victims.iter().for_each(|pull| pull.premerge(Premerge::linux([flake.clone()])));
        Self { victims, closed, asked }
    }

    fn check(&self, world: &World) {
        let filed = only_issue(world);
        assert!(filed.body().contains("**2 pull requests**"), "{}", filed.body());
        for pull in &self.victims {
            pull.reply().says(&link(&filed));
        }
        self.closed.reply().says("This failure is back");
        self.asked.reply().says("matches no CI failure");
    }
}

#[tokio::test]
async fn seeded_faults_in_the_jobs_of_issues_lose_and_double_nothing() {
    let faults = [
        Fault::Status(500),
        Fault::Html(503),
        Fault::DoneThen(502),
        Fault::SecondaryLimit(seconds(90)),
        Fault::Status(404),
    ];
    let routes = [
        POST_COMMENT,
        POST_COMMENT,
        POST_ISSUE,
        "GET /repos/*/*/issues/*",
        "GET /issues/*/comments",
        "GET /issues",
    ];
    let (mut struck, mut seed) = (0, 0);
    while struck < faults_wanted() {
        seed += 1;
        println!("seed {seed}, after {struck} faults");
        let ((world, builder), mut random) = (watched("file_after: 2").await, Rng::with_seed(seed));
        let story = Story::begin(&world, &builder).await;
        world.github.webhooks.scramble(seed);
        for route in routes.repeat(3) {
            world.github.faults.after(
                random.usize(..2),
                route,
                faults[random.usize(..faults.len())],
            );
        }
        for route in ["GET /issues/*/comments", "GET /issues", "GET /issues/comments"] {
            let fault = [Fault::EmptyList, Fault::PartialList][random.usize(..2)];
            world.github.faults.after(random.usize(..4), route, fault);
        }
        world.pass(hours(3)).await;
        struck += world.github.faults.struck();
        world.github.faults.clear();
        world.pass(hours(2)).await;
        story.check(&world);
    }
    println!("{struck} faults struck in {seed} worlds");
}

#[tokio::test]
async fn a_crash_between_a_write_on_an_issue_and_its_answer_doubles_nothing() {
    let fatal_calls: [fn(&Story) -> String; 3] = [
        |_| POST_ISSUE.to_owned(),
        |story| format!("POST /issues/{}/comments", story.closed.number),
        |story| format!("POST /issues/{}/comments", story.asked.number),
    ];
    for fatal_call in fatal_calls {
        let (mut world, builder) = watched("file_after: 2").await;
        world.set("--lease-seconds", 1).restart().await;
        let story = Story::begin(&world, &builder).await;
        world.github.faults.once(&fatal_call(&story), Fault::DoneThenHang);
        tokio::select! {
            () = world.pass(hours(3)) => panic!("the fatal call never came"),
            () = world.until("the fatal call", || world.github.faults.are_spent()) => {}
        }
        world.crash();
        world.start().await;
        world.pass(hours(3)).await;
        story.check(&world);
    }
}
