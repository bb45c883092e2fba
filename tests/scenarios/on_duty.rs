//! What whoever is on duty asks of the pages: is main red, is it getting better, and where is this?

use alibi_kit::*;

use crate::BINARY;
use crate::broken_now::*;

const SHOP: &str = "/repos/example/shop";

async fn page(world: &World, end: &str) -> Page {
    scored(world, &format!("{REPOSITORY}{end}")).await
}

async fn search(world: &World, query: &str) -> Page {
    let query = String::from_iter(url::form_urlencoded::byte_serialize(query.as_bytes()));
    world.app().get(&format!("{REPOSITORY}/search?q={query}")).await
}

async fn polling() -> World {
    let mut world = World::new().await;
    world.set("--mode", "shadow").set("--operator-token", "sesame").set("--poll-seconds", 300);
    world.watch_buildbot();
    world
}

#[tokio::test]
async fn the_page_leads_with_each_red_builder_since_when_and_why() {
    let (world, _) = month().await;
    let repository = page(&world, "").await;
    let [twin, sick] = rows(&repository, " on 2 of ")[..] else { panic!("{}", repository.body) };
    has(twin, &[TWIN, "broken-one.mlir", "min ago", "3 runs"]);
    has(sick, &["sick-bot", "the disk was full", "hours ago", "3 runs"]);
    // The builder that last ran three weeks ago is not counted.
    repository.says(">4 builders<");
    for name in [TWIN, "sick-bot"] {
        world.builder(name).passes();
    }
    world.pass(minutes(15)).await;
    page(&world, "").await.says(">green</span> on <a");
}

#[tokio::test]
async fn a_builder_is_red_also_when_its_logs_cannot_be_read() {
    let mut world = polling().await;
    let builder = world.builder("mlir-linux");
    builder.passes();
    (0..3).for_each(|_| builder.fails([Failure::test(FLAKY)]));
    world.buildbot.faults.always("GET /steps", Fault::Status(404));
    world.start().await;
    let repository = page(&world, "").await;
    has(rows(&repository, " on 1 of ")[0], &["mlir-linux", "3 runs", "could not be read"]);
}

#[tokio::test]
async fn a_rerun_of_an_older_commit_does_not_turn_main_green() {
    let mut world = polling().await;
    let shop = Shop::new(&world);
    let older = shop.repo.commit("Tidy the catalogue", ["shop/catalogue.py"]);
    shop.repo.run_on_main(Shop::WORKFLOW, [Shop::flaking()]);
    shop.repo.run_on_main(Shop::WORKFLOW, [Shop::flaking()]);
    shop.repo.run_at(&older, Shop::WORKFLOW, [Job::passed(Shop::JOB)]);
    world.start().await;
    scored(&world, SHOP).await.says(">red</span> on 1 of ").says(">1 job<");
}

#[tokio::test]
async fn time_without_news_fixes_nothing_and_the_page_says_how_old_it_is() {
    let (world, _) = month().await;
    let operator = [("authorization", "Bearer sesame")];
    // CI is idle, and Alibi reads on.
    world.time.clock().advance(days(4));
    world.settle().await;
    let idle = world.app().get_with(REPOSITORY, &operator).await;
    has(rows(&idle, "Broken now")[0], &["broken-one.mlir", "active break"]);
    idle.says("Its newest run ended <time").says("4 days ago").lacks("role=\"alert\"");
    // Alibi reads no more.
    world.kill_workers();
    world.time.clock().advance(days(40));
    let stale = world.app().get_with(REPOSITORY, &operator).await;
    stale.says("Alibi last read this repository").says("40 days ago");
    assert_eq!(rows(&stale, "Broken now").len(), rows(&idle, "Broken now").len());
}

#[tokio::test]
async fn builders_are_listed_red_first_and_found_by_name() {
    let (world, _) = month().await;
    let all = page(&world, "/builders").await;
    let listed = rows(&all, "<h1>");
    has(listed[0], &[TWIN, ">red<"]);
    has(listed[2], &["flaky-bot", ">green<", "20% <small>of 10", "20% <small>of 5"]);
    has(&listed[4..].concat(), &["premerge Linux", "no run of main", "long-ago", "no longer runs"]);
    for found in [page(&world, "/builders?q=BOT+sick").await, search(&world, "sick-bot").await] {
        let [only] = rows(&found, "<h1>")[..] else { panic!("{}", found.body) };
        world.app().get(first_link(only)).await.says("Red since").says("by week");
    }
    page(&world, "/builders?q=%3Cb%3E").await.says("No name holds").lacks("<b>");
}

#[tokio::test]
async fn a_flake_shows_every_failure_that_it_counts_and_each_rate_names_its_builder() {
    let mut world = polling().await;
    let (busy, calm) = (world.builder("busy-bot"), world.builder("calm-bot"));
    for age in [20, 12, 2] {
        world.time.ago(days(age), || {
            for (builder, passes) in [(&busy, 80), (&calm, 3)] {
                builder.passes();
                builder.fails([Failure::test(FLAKY)]);
                builder.passes_times(passes);
            }
        });
    }
    world.start().await;
    let of_busy = page(&world, "/builders/busy-bot").await;
    let row = rows(&of_busy, "<h2>Incidents")[0];
    has(row, &["3 of 246 runs of busy-bot"]);
    let flake = world.app().get(first_link(row)).await;
    flake.says("Flaky: 3 of ").says("last 15").says("3 of 246 runs failed this way");
    flake.says("Runs of calm-bot that had this failure, by week").says("1/5");
    assert_eq!(flake.body.matches("<rect class=\"failed\"").count(), 6);
    for svg in of_busy.body.split("<svg").skip(1).filter_map(|it| it.split("</svg>").next()) {
        assert_eq!(svg.matches("<a ").count(), svg.matches("tabindex=\"-1\"").count());
    }
}

#[tokio::test]
async fn a_fixed_break_gives_its_duration_and_its_suspects_by_title() {
    let mut world = polling().await;
    let builder = world.builder("mlir-linux");
    world.time.ago(hours(9), || {
        world.repo.commit_release_notes();
        builder.passes();
        world.repo.commit("Fold more constants", ["mlir/lib/IR/Builders.cpp"]);
        world.repo.commit("Parse <b>faster", ["mlir/lib/IR/AsmPrinter.cpp"]);
        let tip = world.repo.tip();
        builder.fails_at(&tip, [Failure::test(BROKEN[0])]);
        (0..2).for_each(|_| builder.fails([Failure::test(BROKEN[0])]));
    });
    world.time.ago(minutes(210), || {
        world.repo.commit("Fix the printer", ["mlir/lib/IR/AsmPrinter.cpp"]);
        builder.passes();
    });
    world.start().await;
    let repository = page(&world, "").await;
    let incident = world.app().get(first_link(rows(&repository, "Fixed or quiet")[0])).await;
    incident.says("<dt>Lasted</dt><dd>5 hours").says("Fold more constants");
    incident.says("Parse &lt;b&gt;faster");
}

#[tokio::test]
async fn a_closed_issue_does_not_track_an_active_flake() {
    let (world, month) = month().await;
    month.tracker.close();
    world.pass(minutes(15)).await;
    let list = page(&world, "/incidents?kind=flake").await;
    let [flake] = rows(&list, "<h1>")[..] else { panic!("{}", list.body) };
    has(flake, &["active flake", "untracked"]);
    world.app().get(first_link(flake)).await.says("No open issue").lacks("Tracked in");
}

#[tokio::test]
async fn an_outage_of_several_jobs_is_one_row() {
    let mut world = polling().await;
    let shop = Shop::new(&world);
    let jobs = ["linux", "macos", "windows"];
    let struck = |name| {
        Job::new(name, Conclusion::Failure)
            .printing("ERROR: Could not install packages: [Errno 28] No space left on device\n")
    };
    shop.repo.run_on_main(Shop::WORKFLOW, jobs.map(Job::passed));
    (0..3).for_each(|_| shop.repo.run_on_main(Shop::WORKFLOW, jobs.map(struck)));
    world.start().await;
    let list = world.app().get(&format!("{SHOP}/incidents")).await;
    let [outage] = rows(&list, "<h1>")[..] else { panic!("{}", list.body) };
    has(outage, &["active outage", ">3 jobs: the disk was full"]);
    let incident = world.app().get(first_link(outage)).await;
    assert_eq!(incident.body.matches("3 of 4 runs failed this way").count(), 3);
}

#[tokio::test]
async fn the_list_of_incidents_is_filtered_and_paged() {
    let mut world = polling().await;
    for number in 0..30 {
        let builder = world.builder(&format!("bot-{number}"));
        builder.passes();
        builder.fails([Failure::test(&format!("MLIR :: IR/case-{number}.mlir"))]);
    }
    world.start().await;
    for (query, count) in [
        ("", 25),
        ("page=2", 5),
        ("page=99", 5),
        ("page=-1&state=active", 25),
        ("builder=BOT-2", 11),
    ] {
        let list = page(&world, &format!("/incidents?{query}")).await;
        assert_eq!(rows(&list, "<h1>").len(), count, "{query}");
    }
    page(&world, "/incidents?state=active").await.says("?state=active&amp;page=2");
    page(&world, "/incidents?kind=flake").await.says("No incident.");
    page(&world, "").await.says(" on 30 of ").says("18 more, red for longer").says("bot-0<");
}

#[tokio::test]
async fn the_scorecard_has_the_commands_figures_and_each_first_verdict_beside_the_present_one() {
    let mut world = World::on_system_clock().await;
    Month::play(&mut world);
    let early = world.time.ago(days(45), || {
        let pull = world.repo.pull(["llvm/lib/Support/StringMap.cpp"]).open();
        pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/old.mlir")]));
        pull
    });
    world.set("--backfill-days", 60).start().await;
    early.comment(TRIAGER, "/alibi related");
    world.settle().await;
    let printed = world.cli(BINARY).args(["score", &world.repo.name()]).run().await.success();
    let scorecard = page(&world, "/scorecard").await;
    for line in printed.lines().take(3) {
        scorecard.says(line.trim_start_matches("- ").split(" (").next().unwrap());
    }
    let by_pull: Vec<_> =
        printed.lines().filter(|line| line.contains(" pull requests had ")).collect();
    assert_eq!(by_pull.len(), 3, "{printed}");
    for line in by_pull {
        scorecard.says(line.trim_start_matches("- "));
    }
    let job = page(&world, "/builders/premerge%20Linux").await;
    has(rows(&job, "Alarms on pull requests")[0], &["data-label=\"First\"", "data-label=\"Now\""]);
    page(&world, &format!("/pull/{}", early.number)).await.says("<small>at first <span");
}

#[tokio::test]
async fn the_box_takes_what_people_paste() {
    let (world, month) = month().await;
    world.app().get(REPOSITORY).await.says(&format!("action=\"{REPOSITORY}/search\""));
    let (tracker, build) = (month.tracker.number, world.builder("sick-bot").last_build_url());
    for (query, expected) in [
        (" TRANSFER_fold ", "is flaky"),
        ("folding vector", "is flaky"),
        ("mlir/test/IR/broken-two.mlir:3:1", "active break"),
        (&format!("2026-01-01T10:00:00.1Z FAIL: {} (12 of 3000)", BROKEN[1]), "active break"),
        (OWN, "own-mistake.mlir failed"),
        ("rack-7", "the disk was full"),
        (&build, "the disk was full"),
        (&format!("{tracker}"), "is flaky"),
        (&format!("issue #{tracker}"), "is flaky"),
        (&format!("https://github.com/llvm/llvm-project/issues/{tracker}"), "is flaky"),
    ] {
        let page = search(&world, query).await;
        let [only] = rows(&page, "<h1>")[..] else { panic!("{query}: {}", page.body) };
        has(only, &[expected]);
    }
    for query in ["%", "broken_one.mlir", "'\"<b>\\\0", "other/repo#1", "99999999999999999999999"] {
        search(&world, query).await.says("No failure of the last 30 days matches").lacks("<b>");
    }
    search(&world, "").await.says("Give a part of");
    search(&world, "99999").await.says("tracks no incident");
    let (victim, number) =
        (page(&world, &format!("/pull/{}", month.victims[0].number)).await, month.culprit.number);
    let (_, job) = victim.body.split_once("/actions/runs/").unwrap();
    for separator in ['"', '/'] {
        let address = format!(
            "https://github.com/llvm/llvm-project/actions/runs/{}",
            job.split(separator).next().unwrap()
        );
        search(&world, &address).await.says("See the verdict on").says("active break");
    }
    let address = format!("{}/files#diff-1", month.culprit.url());
    for query in [format!("{number}"), format!("#{number}"), format!("PR {number}"), address] {
        let found = search(&world, &query).await;
        assert_eq!(
            found.header("location"),
            Some(&*format!("{REPOSITORY}/pull/{number}")),
            "{query}"
        );
    }
}
