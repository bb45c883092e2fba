//! `auto_rerun` and `recheck_main`: a run is spent only where it can decide something.

use alibi_kit::*;
use serde_json::json;

use crate::BINARY;

const RERUN: &str = "POST /rerun-failed-jobs";
const RECHECK: &str = "POST /actions/jobs/*/rerun";
const AUTO: &str = "auto_rerun: true\nruns_without_report: always";
const MAIN: &str = "recheck_main: [Tests]";
const TEST: &str = "tests/test_mail.py::test_receipt";

fn unseen() -> Job {
    Shop::failing(Shop::JOB, TEST, "TimeoutError: the mail queue was not drained in time")
}

fn green() -> Job {
    Job::passed(Shop::JOB)
}

async fn shop(settings: &str) -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    world.time.ago(days(15), || shop.repo.set_settings(settings));
    shop.flake_on_main(&world);
    shop.repo.allow_reruns();
    world.start().await;
    (world, shop)
}

async fn fails(
    world: &World,
    shop: &Shop,
    file: &str,
    jobs: impl IntoIterator<Item = Job>,
) -> Pull {
    let pull = shop.repo.pull([file]).open();
    pull.run(Shop::WORKFLOW, jobs);
    world.pass(minutes(5)).await;
    pull
}

async fn ends(world: &World, pull: &Pull, job: Job) {
    pull.run(Shop::WORKFLOW, [job]);
    world.pass(minutes(5)).await;
}

fn count(world: &World, route: &str) -> usize {
    world.github.calls.to(route).len()
}

async fn tally(world: &World, shop: &Shop) -> serde_json::Value {
    let score = world.cli(BINARY).args(["score", &shop.repo.name(), "--format", "json"]);
    score.run().await.json()["reruns"].take()
}

#[tokio::test]
async fn an_unseen_flake_is_settled_by_one_run_and_no_comment() {
    let (world, shop) = shop(AUTO).await;
    let pull = fails(&world, &shop, "shop/cart.py", [unseen()]).await;
    assert_eq!(count(&world, RERUN), 1);
    pull.expect_silence();
    ends(&world, &pull, green()).await;
    pull.expect_silence();
    assert_eq!(count(&world, RERUN), 1);

    let incidents = world.app().get(&format!("/api/repos/{}/incidents", shop.repo.name())).await;
    let incidents: serde_json::Value = serde_json::from_str(&incidents.body).expect("JSON");
    let mut all = incidents["incidents"].as_array().expect("a list").iter();
    assert!(all.any(|it| it["failures"][0] == TEST && it["kind"] == "flake"), "{incidents}");
    let expected = json!({ "started": 1, "passed": 1, "failed": 0 });
    assert_eq!(tally(&world, &shop).await["pull_requests"], expected);
}

#[tokio::test]
async fn a_second_failure_is_told_and_not_run_a_third_time() {
    let (world, shop) = shop(AUTO).await;
    let pull = fails(&world, &shop, "shop/cart.py", [unseen()]).await;
    ends(&world, &pull, unseen()).await;
    pull.expect(Verdict::Related);
    assert_eq!(count(&world, RERUN), 1);
    assert_eq!(tally(&world, &shop).await["pull_requests"]["failed"], 1);
}

#[tokio::test]
async fn a_known_flake_and_a_lost_runner_are_run_again_within_the_days_budget() {
    let (world, shop) = shop("auto_rerun: true\nreruns_per_day: 2").await;
    for job in [Shop::flaking(), Job::lost_its_runner(Shop::JOB)] {
        fails(&world, &shop, "shop/cart.py", [job]).await.expect_silence();
    }
    fails(&world, &shop, "shop/stock.py", [Shop::flaking()]).await.expect(Verdict::Unrelated);
    assert_eq!(count(&world, RERUN), 2);
}

#[tokio::test]
async fn a_new_flake_near_the_change_is_told_once() {
    let (world, shop) = shop(AUTO).await;
    // On a job that is seldom red for no reason, nearness alone would make it related.
    for name in ["stock", "tax", "login", "search"] {
        let one_off =
            Shop::failing(Shop::JOB, &format!("tests/test_{name}.py::test_{name}"), "TimeoutError");
        for job in [one_off, green()] {
            shop.repo.run_on_main(Shop::WORKFLOW, [job]);
        }
    }
    world.pass(minutes(5)).await;
    let pull = fails(&world, &shop, "shop/mail.py", [unseen()]).await;
    ends(&world, &pull, green()).await;
    world.pass(hours(3)).await;
    pull.new_reply().says("may have brought a flake").says(TEST).says("shop/mail.py");
    assert_eq!(pull.replies().len(), 1);
}

#[tokio::test]
async fn nothing_is_run_again_that_a_run_cannot_decide() {
    let (world, shop) = shop("auto_rerun: true\ncomment: never").await;
    let (repo, cart) = (&shop.repo, "shop/cart.py");
    let check = |what: &str| assert_eq!(count(&world, RERUN), 0, "{what}");

    let legs = ["3.11", "3.12", "3.13"].map(|it| {
        Shop::failing(&format!("pytest ({it})"), "tests/test_cart.py::test_sum", "assert 1 == 2")
    });
    fails(&world, &shop, "tests/test_cart.py", legs).await;
    check("a related failure");

    let gate = [Job::new(Shop::JOB, Conclusion::Cancelled), Job::red_gate("all green")];
    fails(&world, &shop, cart, gate).await;
    check("a gate alone");

    let rule = Job::new("changelog", Conclusion::Failure).printing("Error: no changelog entry");
    fails(&world, &shop, cart, [green(), rule]).await;
    check("a rule about the pull request");

    fails(&world, &shop, cart, [unseen(), Job::new("e2e", Conclusion::ActionRequired)]).await;
    check("a run that awaits approval");

    let pushed = repo.pull([cart]).open();
    pushed.run(Shop::WORKFLOW, [unseen()]);
    pushed.update_branch();
    world.pass(minutes(5)).await;
    check("an old head");

    let muted = repo.pull([cart]).open();
    muted.comment(&muted.author(), "/alibi mute");
    ends(&world, &muted, unseen()).await;
    check("a muted pull request");

    let broken =
        || Shop::failing(Shop::JOB, "tests/test_tax.py::test_rate", "KeyError: 'reduced rate'");
    (0..3).for_each(|_| repo.run_on_main(Shop::WORKFLOW, [broken()]));
    fails(&world, &shop, cart, [broken()]).await;
    check("a broken base");

    fails(&world, &shop, cart, [Job::lost_its_runner(Shop::JOB)]).await;
    assert_eq!(count(&world, RERUN), 1, "where it can decide");
}

#[tokio::test]
async fn nothing_is_run_again_by_default_or_in_shadow_mode() {
    for settings in ["comment: never", "auto_rerun: true\nrecheck_main: [Tests]\nmode: shadow"] {
        let (world, shop) = shop(settings).await;
        fails(&world, &shop, "shop/cart.py", [unseen()]).await;
        fails(&world, &shop, "shop/cart.py", everywhere()).await;
        assert_eq!((count(&world, RERUN), count(&world, RECHECK)), (0, 0), "{settings}");
    }
}

#[tokio::test]
async fn an_unclear_answer_starts_no_second_run_and_holds_no_reply_for_ever() {
    for (fault, is_started) in [(Fault::DoneThen(502), true), (Fault::Status(502), false)] {
        let (mut world, shop) = shop(AUTO).await;
        world.add_replica().await;
        world.github.faults.once(RERUN, fault);
        let pull = fails(&world, &shop, "shop/cart.py", [unseen()]).await;
        world.restart().await;
        world.pass(minutes(10)).await;
        assert_eq!(count(&world, RERUN), 1);
        if is_started { pull.expect_silence() } else { drop(pull.expect(Verdict::Unclear)) }
    }
}

fn from_outside(job: &str) -> Job {
    Shop::failing(job, TEST, "AttributeError: module 'postal' has no attribute 'Envelope'")
}

fn everywhere() -> [Job; 3] {
    [Shop::JOB, "pytest (3.12)", "pytest (3.11)"].map(from_outside)
}

#[tokio::test]
async fn one_run_of_stale_main_serves_every_pull_request_with_that_failure() {
    let (world, shop) = shop(MAIN).await;
    let first = fails(&world, &shop, "shop/cart.py", everywhere()).await;
    let second = fails(&world, &shop, "shop/stock.py", everywhere()).await;
    assert_eq!((count(&world, RECHECK), count(&world, RERUN)), (1, 0));
    first.expect_silence();

    shop.repo.run_at(&shop.repo.tip(), Shop::WORKFLOW, everywhere());
    world.pass(minutes(5)).await;
    first.expect(Verdict::Unrelated);
    second.expect(Verdict::Unrelated);
    assert_eq!(
        tally(&world, &shop).await["main"],
        json!({ "started": 1, "passed": 0, "failed": 1 })
    );
}

#[tokio::test]
async fn main_is_not_run_again_when_it_is_fresh_or_the_failure_may_be_chance() {
    let (world, shop) = shop(MAIN).await;
    fails(&world, &shop, "shop/cart.py", [unseen()]).await;
    shop.repo.run_on_main(Shop::WORKFLOW, [green()]);
    fails(&world, &shop, "shop/cart.py", everywhere()).await;
    assert_eq!(count(&world, RECHECK), 0);
}

#[tokio::test]
async fn someone_with_write_access_can_ask_for_main_where_the_settings_name_the_workflow() {
    let (world, shop) = shop("recheck_main: [Nightly]").await;
    let pull = fails(&world, &shop, "shop/cart.py", [unseen()]).await;
    let ask = async |by: &str| {
        pull.comment(by, "/alibi rerun main");
        world.settle().await;
    };
    shop.repo.grant(MAINTAINER, Role::Write);
    ask(&pull.author()).await;
    pull.new_reply().says("write access");
    ask(MAINTAINER).await;
    pull.new_reply().says("`recheck_main`");
    assert_eq!(count(&world, RECHECK), 0);

    shop.repo.set_settings(MAIN);
    ask(MAINTAINER).await;
    assert_eq!((count(&world, RECHECK), count(&world, RERUN)), (1, 0));
}

#[tokio::test]
async fn a_run_that_the_days_budget_refuses_spends_no_write() {
    let (world, shop) = shop("auto_rerun: true\nreruns_per_day: 1").await;
    for file in ["shop/cart.py", "shop/stock.py"] {
        fails(&world, &shop, file, [unseen()]).await.expect_silence();
    }
    let writes = world.database.query("SELECT at FROM writes").await;
    assert_eq!((count(&world, RERUN), writes.len()), (1, 1));
}
