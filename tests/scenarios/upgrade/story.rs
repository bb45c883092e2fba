//! What people and CI did before `schema_0003.sql` was dumped. The dump holds the ids that these
//! acts get on the stand-ins, so none may be added, removed or moved.

use alibi_kit::*;

use crate::workload::*;

pub const FLAKY: &str = "MLIR :: Pass/timing.mlir";
pub const BROKEN: &str = "MLIR :: IR/region.mlir";
pub const FILED: &str = "MLIR :: IR/locations.mlir";
const LATE: &str = "MLIR :: IR/affine-map.mlir";
const TWIN: &str = "premerge-monolithic-linux";

pub struct Past {
    pub tracker: Thread,
    /// Its verdict has yet to take the last issue into account.
    pub doubted: Pull,
    pub corrected: Pull,
    /// A triager cleared it, although it edits the test.
    pub cleared: Pull,
    pub muted: Pull,
    /// Buildbot commented on it, and the next build passed.
    pub followed: Pull,
    /// It broke main, and Buildbot did not comment.
    pub culprit: Pull,
    pub victim: Pull,
    /// An issue was filed for its failure, and its jobs were run again.
    pub filed: Pull,
    /// Its job waits for another try.
    pub waiting: Pull,
    /// Its command is still an event that no worker has read.
    pub unheard: Pull,
    /// The shop's pull request that met the flake.
    pub in_shop: Pull,
}

pub fn fails(world: &World, file: &str, test: &str) -> Pull {
    let patch = "@@ -1 +1 @@\n-int before;\n+int after;";
    let pull = world.repo.pull([File::patched(file, patch)]).open();
    pull.premerge(Premerge::linux([Failure::test(test)]));
    pull
}

/// What the App found by its back-fill: a flake on main in each repository.
pub fn before_the_installation(world: &World) -> (Shop, Thread) {
    let settings = "issue_labels: [flaky]\ntell_culprits: true";
    world.time.ago(days(25), || world.repo.set_settings(settings));
    world.repo.allow_reruns();
    for age in [20, 12, 8, 4] {
        world.time.ago(days(age), || {
            let unlucky = world.repo.pull([format!("bolt/lib/Core/Part{age}.cpp")]).merged();
            world.builder(TWIN).reports(&unlucky, [Failure::test(FLAKY)]);
            world.builder(TWIN).passes_times(5);
        });
    }
    let shop = Shop::new(world);
    let issue = shop.flake_on_main(world);
    (shop, issue)
}

/// What the App learned from webhooks and polls.
pub fn after_the_installation(world: &World, shop: &Shop) -> Past {
    let tracker = tracker(&world.repo);
    tracker.set_body(MAINTAINER, &format!("{}\n\nStill happens.", tracker.body()));
    tracker.comment(STRANGER, "/alibi");

    let (followed, builder) =
        (world.repo.pull([SHARED_FILE]).merged(), world.builder("mlir-linux"));
    builder.reports(&followed, [Failure::test("MLIR :: IR/attribute.mlir")]);
    builder.passes();
    builder.starts();
    world.repo.pull([FAR_FILE]).merged().revert();

    world.builder(TWIN).passes();
    let culprit = world.repo.pull(["mlir/lib/IR/Region.cpp"]).merged();
    (0..3).for_each(|_| world.builder(TWIN).fails([Failure::test(BROKEN)]));
    let victim = fails(world, "llvm/lib/Support/Path.cpp", BROKEN);

    let [corrected, muted, waiting, unheard] = [(); 4].map(|()| fails(world, FAR_FILE, TEST));
    corrected.comment(MAINTAINER, "/alibi related It shares a header");
    muted.comment(MAINTAINER, "/alibi mute");
    let cleared = fails(world, "mlir/test/IR/traits.mlir", "MLIR :: IR/traits.mlir");
    cleared.comment(TRIAGER, "/alibi unrelated Linux The runner was out of memory");
    let doubted = fails(world, "llvm/lib/Support/APInt.cpp", LATE);
    let filed = fails(world, FAR_FILE, FILED);
    filed.comment(MAINTAINER, "/alibi file\n/alibi rerun");

    let in_shop = shop.repo.pull(["shop/cart.py"]).open();
    in_shop.run(Shop::WORKFLOW, [Shop::flaking(), Job::passed("pytest (3.12)")]);

    Past {
        tracker,
        doubted,
        corrected,
        cleared,
        muted,
        followed,
        culprit,
        victim,
        filed,
        waiting,
        unheard,
        in_shop,
    }
}

/// What the App had received and not finished with when it stopped. Returns the last issue.
pub fn before_the_stop(world: &World, past: &Past) -> Thread {
    let issue = world.repo.issue(&format!("{LATE} is flaky"), &Failure::test(LATE).output()).open();
    past.unheard.comment(MAINTAINER, "/alibi related");
    issue
}
