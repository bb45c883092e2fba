//! The App against a real Buildbot master and worker on loopback. `buildbot` and `buildbot-worker`
//! must be on `PATH`.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use alibi_kit::*;
use serde_json::{Value, json};

use crate::vector::*;

/// Its one step fails if the test has left a log for the revision.
const CONFIG: &str = r#"
import os
from buildbot.plugins import schedulers, steps, util, worker

script = 'if [ -e "$0" ]; then cat "$0"; exit 1; fi'
log = util.Interpolate('%(kw:folder)s/%(prop:revision)s.log', folder=os.path.dirname(os.path.abspath(basedir)))
check = steps.ShellCommand(name='test-build-unified-tree-check-all', command=['sh', '-c', script, log])
BuildmasterConfig = {
    'buildbotNetUsageData': None,
    'buildbotURL': 'http://127.0.0.1:WEB_PORT/',
    'www': {'port': 'tcp:WEB_PORT:interface=127.0.0.1', 'change_hook_dialects': {'base': True}},
    'protocols': {'pb': {'port': 'tcp:WORKER_PORT:interface=127.0.0.1'}},
    'workers': [worker.Worker('worker-1', 'secret')],
    'schedulers': [schedulers.AnyBranchScheduler(name='all', builderNames=['mlir-linux'])],
    'builders': [util.BuilderConfig(name='mlir-linux', workernames=['worker-1'], factory=util.BuildFactory([check]))],
}
"#;

struct Lab {
    url: String,
    builds: u64,
    _processes: [Process; 2],
}

impl Lab {
    async fn start(world: &World) -> Self {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [web, workers] =
            listeners.map(|listener| listener.local_addr().unwrap().port().to_string());
        let tool = |name: &str| world.cli(name).env("PATH", std::env::var_os("PATH").unwrap());
        tool("buildbot").args(["create-master", "master"]).run().await.success();
        let config = CONFIG.replace("WEB_PORT", &web).replace("WORKER_PORT", &workers);
        std::fs::write(world.folder().join("master/master.cfg"), config).unwrap();
        let create = [
            "create-worker",
            "--maxdelay=1",
            "worker",
            &format!("127.0.0.1:{workers}"),
            "worker-1",
            "secret",
        ];
        tool("buildbot-worker").args(create).run().await.success();
        let start = |name, folder| tool(name).args(["start", "--nodaemon", folder]).spawn();
        let _processes = [start("buildbot", "master"), start("buildbot-worker", "worker")];
        let lab = Self { url: format!("http://127.0.0.1:{web}"), builds: 0, _processes };
        lab.wait_for("schedulers", |answer| answer["schedulers"][0]["master"].is_object()).await;
        lab
    }

    /// Builds the tip of the default branch, on which these tests fail. Returns the build's number.
    async fn build(&mut self, world: &World, failing: &[&str]) -> u64 {
        let tip = world.repo.tip();
        if !failing.is_empty() {
            let log: String = failing.iter().map(|test| lit_output(test)).collect();
            std::fs::write(world.folder().join(format!("{}.log", tip.sha)), log).unwrap();
        }
        let files = json!(Vec::from_iter(tip.files.iter().map(|file| &file.path))).to_string();
        let change = [("revision", &*tip.sha), ("comments", &tip.message), ("files", &files)];
        let fixed = [
            ("author", "Someone"),
            ("branch", "main"),
            ("project", "llvm"),
            ("repository", "llvm-project"),
        ];
        let hook = url::Url::parse_with_params(
            &format!("{}/change_hook/base", self.url),
            change.iter().chain(&fixed),
        );
        http_client()
            .build()
            .unwrap()
            .post(hook.unwrap())
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
        self.builds += 1;
        let route = format!("builders/1/builds/{}", self.builds);
        self.wait_for(&route, |answer| answer["builds"][0]["complete"] == true).await;
        // Buildbot and GitHub give times in whole seconds, and what follows must be later.
        tokio::time::sleep(Duration::from_secs(1)).await;
        self.builds
    }

    async fn wait_for(&self, route: &str, is_ready: impl Fn(&Value) -> bool) {
        let (client, began) = (http_client().build().unwrap(), Instant::now());
        let read = async || {
            let answer = client.get(format!("{}/api/v2/{route}", self.url)).send().await.ok()?;
            serde_json::from_slice(&answer.bytes().await.ok()?).ok()
        };
        while !read().await.is_some_and(|answer| is_ready(&answer)) {
            assert!(
                began.elapsed() < Duration::from_secs(180),
                "gave up waiting for Buildbot's {route}"
            );
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    /// Fails a newly merged pull request, and posts the comment, which shows only the first test.
    async fn report(&mut self, world: &World, file: &str, failing: &[&str]) -> Pull {
        let pull = world.repo.pull([file]).merged();
        let number = self.build(world, failing).await;
        let comment = world.builder("mlir-linux").fails_on(&pull, [Failure::test(failing[0])]);
        let link = regex::Regex::new(r"/builds/\d+").unwrap();
        pull.comment(BUILDBOT_LOGIN, &link.replace(&comment, format!("/builds/{number}")));
        pull
    }

    /// Builds a commit that can break nothing.
    async fn build_next(&mut self, world: &World, failing: &[&str]) {
        world.repo.commit_release_notes();
        self.build(world, failing).await;
    }
}

fn lit_output(test: &str) -> String {
    let (stars, output) = ("*".repeat(20), Failure::test(test).output());
    format!("FAIL: {test} (1 of 9)\n{stars} TEST '{test}' FAILED {stars}\n{output}\n{stars}\n")
}

/// Buildbot dates its builds by the system's clock, so the App goes by that too, and polls often.
async fn watched_lab() -> (World, Lab) {
    let mut world = World::on_system_clock().await;
    let mut lab = Lab::start(&world).await;
    world.set("--buildbot-url", &lab.url).set("--poll-seconds", 1).start().await;
    lab.build_next(&world, &[]).await;
    (world, lab)
}

/// Waits for a reply that says `text`, and checks its verdict.
async fn expect(world: &World, pull: &Pull, verdict: Verdict, text: &str) -> Comment {
    let says_it = || pull.replies().first().is_some_and(|reply| reply.body().contains(text));
    world.until(text, || says_it() && pull.labels() == Vec::from_iter(verdict.label())).await;
    pull.expect(verdict)
}

fn fails_premerge(world: &World, file: &str, test: &str) -> Pull {
    let pull = world.repo.pull([file]).open();
    pull.premerge(Premerge::linux([Failure::test(test)]));
    pull
}

#[tokio::test]
#[ignore = "needs Buildbot"]
async fn a_real_buildbot_shows_hidden_failures_and_later_builds() {
    let (world, mut lab) = watched_lab().await;
    let flaky = lab.report(&world, SUPPORT_FILE, &[TEST, "MLIR :: IR/parser.mlir"]).await;
    expect(&world, &flaky, Verdict::Unclear, "parser.mlir").await;
    lab.build_next(&world, &[]).await;
    expect(&world, &flaky, Verdict::Unrelated, "It passed in [build 3]").await;

    let broken =
        lab.report(&world, "llvm/lib/Support/Path.cpp", &["MLIR :: IR/locations.mlir"]).await;
    expect(&world, &broken, Verdict::Unclear, "locations.mlir").await;
    lab.build_next(&world, &["MLIR :: IR/locations.mlir"]).await;
    expect(&world, &broken, Verdict::Related, "It still fails the same way in [build 5]").await;
    broken.replies()[1].says("this pull request probably caused");
}

#[tokio::test]
#[ignore = "needs Buildbot"]
async fn watching_a_real_buildbot_finds_a_flake_and_a_break_in_a_batch() {
    const BROKEN: &str = "MLIR :: IR/locations.mlir";
    let (world, mut lab) = watched_lab().await;
    for _ in 0..2 {
        lab.build_next(&world, &[TEST]).await;
        lab.build_next(&world, &[]).await;
    }
    let unlucky = fails_premerge(&world, SUPPORT_FILE, TEST);
    expect(&world, &unlucky, Verdict::Unrelated, "It is flaky on main")
        .await
        .says("/builders/1/builds/2)");

    // One build takes both, so Buildbot would tell neither, and either may be the cause.
    let batch = ["llvm/lib/Support/Path.cpp", "llvm/lib/Support/APInt.cpp"]
        .map(|it| world.repo.pull([it]).merged());
    lab.build(&world, &[BROKEN]).await;
    lab.build_next(&world, &[BROKEN]).await;
    lab.build_next(&world, &[BROKEN]).await;
    let victim = fails_premerge(&world, WITNESS_FILE, BROKEN);
    let reply = expect(&world, &victim, Verdict::Unrelated, "It began within").await;
    reply.says("It fails on main without this change").lacks("It began on main with");

    batch[0].revert();
    lab.build(&world, &[]).await;
    let reply = expect(&world, &victim, Verdict::Unrelated, "It began on main with").await;
    reply
        .says(&format!("/pull/{})", batch[0].number))
        .lacks(&format!("/pull/{})", batch[1].number));
}
