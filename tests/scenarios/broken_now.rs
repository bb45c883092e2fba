//! What is broken now: incidents on the pages, in JSON, in the feed and on the command line.

use alibi_kit::*;
use serde_json::{Value, json};

use crate::BINARY;

pub const REPOSITORY: &str = "/repos/llvm/llvm-project";
const API: &str = "/api/repos/llvm/llvm-project/incidents";
const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
pub const TWIN: &str = "premerge-monolithic-linux";
pub const BROKEN: [&str; 2] = ["MLIR :: IR/broken-one.mlir", "MLIR :: IR/broken-two.mlir"];
pub const FLAKY: &str = "MLIR :: Dialect/Vector/transfer_folding.mlir";
const MENDED: &str = "MLIR :: IR/mended.mlir";
pub const OWN: &str = "MLIR :: IR/own-mistake.mlir";

/// A month with one of everything.
pub struct Month {
    pub culprit: Pull,
    pub victims: [Pull; 2],
    pub tracker: Thread,
    pub revert: Pull,
}

fn full_disk(target: &str) -> Failure {
    Failure::target(
        target,
        "fatal error: error in backend: IO failure on output stream: No space left on device",
    )
}

impl Month {
    pub fn play(world: &mut World) -> Self {
        world
            .set("--mode", "shadow")
            .set("--operator-token", "sesame")
            .set("--poll-seconds", 300)
            .watch_buildbot();
        let world = &*world;
        let bystander = || world.repo.pull([BOLT_FILE]).merged();
        world.time.ago(days(20), || {
            let builder = world.builder("long-ago");
            for target in ["a", "b", "c", "d", "e"] {
                builder.reports(&bystander(), [full_disk(&format!("lib/{target}.o"))]);
            }
            builder.passes();
        });
        let title = format!("{FLAKY} is flaky on the buildbots");
        let tracker = world
            .time
            .ago(days(10), || world.repo.issue(&title, &Failure::test(FLAKY).output()).open());
        for age in [9, 5, 2] {
            world.time.ago(days(age), || {
                world.builder("flaky-bot").reports(&bystander(), [Failure::test(FLAKY)]);
                world.builder("flaky-bot").passes_times(3);
            });
        }
        let revert = world.time.ago(days(1), || {
            let (pull, builder) = (
                world.repo.pull(["mlir/test/IR/mended.mlir"]).merged(),
                world.builder("mended-bot"),
            );
            builder.reports(&pull, [Failure::test(MENDED)]);
            (0..2).for_each(|_| builder.fails([Failure::test(MENDED)]));
            let revert = pull.revert();
            builder.passes();
            revert
        });
        world.time.ago(hours(3), || {
            world
                .repo
                .pull(["mlir/test/IR/own-mistake.mlir"])
                .open()
                .premerge(Premerge::linux([Failure::test(OWN)]));
            let builder = world.builder("sick-bot");
            builder.on_worker("rack-7").reports(&bystander(), [full_disk("lib/one.o")]);
            for target in ["lib/two.o", "lib/three.o"] {
                builder.fails([full_disk(target)]);
            }
        });
        world.time.ago(hours(1), || {
            let failures = BROKEN.map(Failure::test);
            let culprit = world.repo.pull(["mlir/lib/IR/Builders.cpp"]).merged();
            world.builder(TWIN).reports(&culprit, failures.clone());
            (0..2).for_each(|_| world.builder(TWIN).fails(failures.clone()));
            let victims = [(); 2].map(|()| world.repo.pull([BOLT_FILE]).open());
            victims.iter().for_each(|victim| victim.premerge(Premerge::linux(failures.clone())));
            Self { culprit, victims, tracker, revert }
        })
    }
}

pub async fn month() -> (World, Month) {
    let mut world = World::new().await;
    let month = Month::play(&mut world);
    world.start().await;
    (world, month)
}

/// A page with its scorecard, which a busy machine may not have ready at the first visit.
pub async fn scored(world: &World, path: &str) -> Page {
    let is_ready = async || !world.app().get(path).await.body.contains("being worked out");
    world.deliver_until("the scorecard", is_ready).await;
    world.app().get(path).await
}

/// The rows of the table that follows a heading.
pub fn rows<'a>(page: &'a Page, heading: &str) -> Vec<&'a str> {
    let (_, rest) = page.says(heading).body.split_once(heading).unwrap();
    rest.split("</table>").next().unwrap().split("<tr>").skip(2).collect()
}

#[track_caller]
pub fn has(row: &str, texts: &[&str]) {
    texts.iter().for_each(|text| assert!(row.contains(text), "expected {text:?} in {row}"));
}

pub fn first_link(row: &str) -> &str {
    row.split("href=\"").nth(1).unwrap().split('"').next().unwrap()
}

async fn listed(world: &World) -> Vec<Value> {
    let page = world.app().get(API).await;
    assert_eq!(page.header("content-type"), Some("application/json"));
    serde_json::from_str::<Value>(&page.body).unwrap()["incidents"].as_array().unwrap().clone()
}

#[tokio::test]
async fn the_repositorys_page_leads_with_active_incidents_worst_first() {
    let (world, month) = month().await;
    let page = scored(&world, REPOSITORY).await;
    let [broken, disk, flake] = rows(&page, "Broken now")[..] else { panic!("{}", page.body) };
    let (culprit, issue) = (
        format!("/pull/{}\"", month.culprit.number),
        format!("/issues/{}\"", month.tracker.number),
    );
    has(
        broken,
        &["broken-one.mlir and 1 more", "active break", ">3<", &culprit, "min ago", "untracked"],
    );
    has(disk, &["sick-bot (rack-7): the disk was full", "active outage"]);
    has(flake, &["is flaky", "active flake", ">3<", "3 of 15 runs of flaky-bot", &issue]);
    let [mended, old_outage] = rows(&page, "Fixed or quiet")[..] else { panic!("{}", page.body) };
    has(mended, &["mended.mlir", "fixed break"]);
    has(old_outage, &["long-ago", "fixed outage", ">5<"]);
    has(rows(&page, "Noisiest builders")[0], &["long-ago"]);
    page.says("False alarms cleared").lacks("own-mistake.mlir").lacks("<script");
    assert_eq!(rows(&world.app().get(&format!("{REPOSITORY}/incidents")).await, "<h1>").len(), 5);
}

#[tokio::test]
async fn a_break_leaves_the_top_when_its_builder_is_green_again() {
    let (world, month) = month().await;
    month.culprit.revert();
    world.builder(TWIN).passes();
    world.pass(minutes(15)).await;
    let page = world.app().get(REPOSITORY).await;
    has(rows(&page, "Broken now")[0], &["sick-bot"]);
    has(rows(&page, "Fixed or quiet")[0], &["broken-one.mlir", "fixed break"]);
}

#[tokio::test]
async fn a_failure_that_is_red_on_main_and_too_new_to_classify_stands_above_the_flakes() {
    let (world, _) = month().await;
    world.builder("mended-bot").fails([Failure::test("MLIR :: IR/new.mlir")]);
    world.pass(minutes(15)).await;
    let page = world.app().get(REPOSITORY).await;
    let [.., new, flake] = rows(&page, "Broken now")[..] else { panic!("{}", page.body) };
    has(new, &["new.mlir", "active failure"]);
    has(flake, &["active flake"]);
}

#[tokio::test]
async fn an_incidents_page_has_a_strip_of_each_builders_runs() {
    let (world, month) = month().await;
    let (app, calls) = (world.app(), world.github.calls.all().len());
    let repository = app.get(REPOSITORY).await;
    let count =
        |page: &Page, class: &str| page.body.matches(&format!("<rect class=\"{class}\"")).count();

    let mended = app.get(first_link(rows(&repository, "Fixed or quiet")[0])).await;
    mended
        .says("It began with")
        .says("Reverted in")
        .says(&format!("pull request {}", month.revert.number));
    mended.says("3 of 5 runs failed this way").says("/builds/102\"").says("passed again in");
    assert_eq!((count(&mended, "failed"), count(&mended, "passed")), (3, 2));

    let broken = app.get(first_link(rows(&repository, "Broken now")[0])).await;
    broken
        .says(BROKEN[0])
        .says(BROKEN[1])
        .says("3 pull requests hit")
        .says(&format!("/builders/{TWIN}\""));
    broken.says(&format!("{REPOSITORY}/pull/{}\"", month.victims[1].number));
    assert_eq!(world.github.calls.all().len(), calls);
}

#[tokio::test]
async fn a_builders_page_has_its_runs_its_incidents_and_its_share_of_false_alarms() {
    let (world, _) = month().await;
    let page = |name: &str| format!("{REPOSITORY}/builders/{name}");
    let flaky = scored(&world, &page("flaky-bot")).await;
    flaky.says(">green<").says("3 of 15 runs failed").says("False, of those settled: 3 of 3");
    assert_eq!(rows(&flaky, "<h2>Incidents").len(), 1);
    scored(&world, &page("mended-bot")).await.says("False, of those settled: 0 of 1");
    scored(&world, &page("sick-bot")).await.says(">red<");
    let job = scored(&world, &page("premerge%20Linux")).await;
    // Main has not run since, so nothing has settled them yet.
    job.says("broken-one.mlir").says("Still unsettled: 3 of 3");

    world.time.clock().advance(days(31));
    world.settle().await;
    // The first visit still gets the page that was kept, and has it worked out anew.
    let has_forgotten =
        async || scored(&world, &page("flaky-bot")).await.body.contains("none in the last 30 days");
    world.deliver_until("the old alarms to go", has_forgotten).await;
}

#[tokio::test]
async fn the_json_route_lists_active_incidents_first() {
    let (world, month) = month().await;
    let incidents = listed(&world).await;
    let kinds = Vec::from_iter(
        incidents.iter().map(|it| format!("{} {}", it["state"], it["kind"]).replace('"', "")),
    );
    assert_eq!(
        kinds,
        [
            "active break",
            "active outage",
            "active flake",
            "active unknown",
            "fixed break",
            "fixed outage"
        ]
    );
    let broken = &incidents[0];
    let expected = json!({
        "id": broken["id"], "kind": "break", "state": "active", "title": "MLIR :: IR/broken-one.mlir and 1 more failed",
        "failures": BROKEN, "builders": ["premerge Linux", TWIN],
        "pull_requests": [month.culprit.number, month.victims[0].number, month.victims[1].number],
        "first_seen": broken["first_seen"], "last_seen": broken["last_seen"],
        "culprit": month.culprit.merge_commit().unwrap().sha, "issue": null,
        "cause": "commit", "packages": [],
    });
    assert_eq!(*broken, expected);
    assert!(broken["first_seen"].as_str() < broken["last_seen"].as_str());
    assert_eq!(incidents[2]["issue"], month.tracker.number);
}

#[tokio::test]
async fn the_feed_has_each_new_incident_once_the_newest_first() {
    let (world, _) = month().await;
    let entries = async || {
        let feed = world.app().get(&format!("{REPOSITORY}/incidents.atom")).await;
        assert_eq!(feed.header("content-type"), Some("application/atom+xml; charset=utf-8"));
        let mut reader = quick_xml::Reader::from_str(&feed.body);
        while reader.read_event().expect("well-formed XML") != quick_xml::events::Event::Eof {}
        let head = |entry: &str| entry.split("<content").next().unwrap().to_owned();
        Vec::from_iter(feed.body.split("<entry>").skip(1).map(head))
    };
    let before = entries().await;
    assert_eq!(before.len(), 5);
    has(&before[0], &["broken-one.mlir", "term=\"break\""]);
    has(&before[2], &["<title>Fixed: MLIR :: IR/mended.mlir"]);
    world.app().get(first_link(&before[0])).await.says("active break");

    world.builder("sick-bot").fails([full_disk("lib/four.o")]);
    world.pass(minutes(15)).await;
    world.app().get(first_link(&before[1])).await.says("lib/four.o");
    assert_eq!(entries().await, before);
}

#[tokio::test]
async fn the_command_lists_what_the_route_does_from_the_database_alone() {
    let mut world = World::on_system_clock().await;
    let month = Month::play(&mut world);
    let run = async |args: &[&str]| world.cli(BINARY).without_app().args(args).run().await;
    run(&["backfill", "llvm/llvm-project"]).await.success();
    let calls = world.github.calls.all().len();
    let text = run(&["incidents", "llvm/llvm-project"]).await.success();
    assert!(
        text.starts_with(
            "3 active incidents, worst first.\n\n`MLIR :: IR/broken-one.mlir and 1 more"
        ),
        "{text}"
    );
    has(
        &text,
        &[&format!("It began with pull request {}", month.culprit.number), "Fixed or quiet"],
    );
    let markdown = run(&["incidents", "llvm/llvm-project", "--format", "markdown"]).await.success();
    has(&markdown, &[&format!("- Tracked in [issue {}](", month.tracker.number)]);
    let json = run(&["incidents", "llvm/llvm-project", "--format", "json"]).await.json();
    let narrowed = async |flags: [&str; 2]| {
        run(&[["incidents", "llvm/llvm-project"], ["--format", "json"], flags].concat()).await
    };
    let first_two = narrowed(["--limit", "2"]).await;
    has(&first_two.stderr, &["the first 2 of 6 incidents"]);
    assert_eq!(first_two.json()["incidents"], json!(json["incidents"].as_array().unwrap()[..2]));
    let of_builder = narrowed(["--builder", "flaky-bot"]).await.json();
    assert_eq!(of_builder["incidents"], json!([json["incidents"][2]]));
    has(&narrowed(["--builder", "flaky"]).await.failure(), &["the nearest are [\"flaky-bot\""]);
    assert_eq!(world.github.calls.all().len(), calls);
    has(
        &run(&["incidents", "llvm/other"]).await.failure(),
        &["run `alibi backfill llvm/other` first"],
    );
    world.start().await;
    assert_eq!(json["incidents"], json!(listed(&world).await));
}

#[tokio::test]
async fn a_victims_page_gives_the_reply_and_leads_to_the_incident() {
    let (world, month) = month().await;
    let page = world.app().get(&format!("{REPOSITORY}/pull/{}", month.victims[0].number)).await;
    page.says("Probably unrelated to this pull request")
        .says("Next:")
        .says("/actions/runs/")
        .lacks("/alibi ");
    page.says(&format!(
        "{REPOSITORY}/incidents/{}\"",
        listed(&world).await[0]["id"].as_str().unwrap()
    ));
}

#[tokio::test]
async fn every_address_takes_a_trailing_slash_and_hides_a_private_repository() {
    let (world, month) = month().await;
    let incident = format!("/incidents/{}", listed(&world).await[0]["id"].as_str().unwrap());
    let pull = format!("/pull/{}", month.culprit.number);
    let ends = [
        "",
        "/incidents",
        &incident,
        "/builders",
        "/builders/sick-bot",
        &pull,
        "/scorecard",
        "/search",
        "/incidents.atom",
    ];
    let paths = Vec::from_iter(
        ends.map(|end| format!("{REPOSITORY}{end}")).into_iter().chain([API.to_owned()]),
    );
    for path in paths.iter().flat_map(|path| [path.clone(), format!("{path}/")]) {
        assert_eq!(world.app().get(&path).await.status, 200, "{path}");
    }
    world.time.at_once(|| world.repo.set_private(true));
    world.settle().await;
    for path in &paths {
        let (private, unknown) = (
            world.app().get(path).await,
            world.app().get(&path.replace("llvm-project", "x")).await,
        );
        assert_eq!((private.status, &private.body), (404, &unknown.body), "{path}");
        let operators = world.app().get_with(path, &[("authorization", "Bearer sesame")]).await;
        assert_eq!(
            (operators.status, operators.header("cache-control")),
            (200, Some("private, no-store")),
            "{path}"
        );
    }
}
