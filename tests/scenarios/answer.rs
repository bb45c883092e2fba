//! `alibi answer`, as a workflow runs it: one event, the workflow's token, and no stored state.

use alibi_kit::*;
use serde_json::Value;

use crate::BINARY;

const LOGIN: &str = "github-actions[bot]";
const OWN_TEST: &str = "tests/test_cart.py::test_coupon";

/// A project whose main has a flake. The kit sends events only where the App is installed, but no
/// App runs.
pub async fn shop() -> (World, Shop) {
    let mut world = World::on_system_clock().await;
    world.use_sqlite();
    let shop = Shop::new(&world);
    shop.flake_on_main(&world);
    (world, shop)
}

pub fn flaky_pull(world: &World, shop: &Shop) -> Pull {
    let pull = world.time.ago(hours(2), || shop.repo.pull(["shop/cart.py"]).open());
    world.time.ago(hours(1), || pull.run(Shop::WORKFLOW, [Shop::flaking(), Job::passed("lint")]));
    pull
}

/// The latest event that starts the workflow. A runner's payload names no installation.
pub fn last_event(world: &World) -> Delivery {
    let mut events = world.github.webhooks.take();
    events.retain(|it| ["workflow_run", "issue_comment"].contains(&&*it.event));
    let event = events.pop().expect("an event");
    let mut payload: Value = serde_json::from_str(&event.body).unwrap();
    payload.as_object_mut().unwrap().remove("installation");
    Delivery::new(&event.event, payload.to_string())
}

/// A program with the environment that a runner gives it.
pub fn on_runner(world: &World, program: &str, event: &Delivery) -> Cli {
    let (payload, summary) = (world.folder().join("event.json"), world.folder().join("summary.md"));
    std::fs::write(&payload, &event.body).unwrap();
    std::fs::write(&summary, "").unwrap();
    world.github.calls.clear();
    let cli = world.cli(program).without_app().env("GITHUB_EVENT_NAME", &event.event);
    cli.env("GITHUB_EVENT_PATH", payload)
        .env("GITHUB_STEP_SUMMARY", summary)
        .env("GITHUB_TOKEN", world.github.personal_token(LOGIN))
}

async fn answer_to(world: &World, event: &Delivery) -> String {
    let output = on_runner(world, BINARY, event).args(["answer"]).run().await.success();
    assert!(world.github.calls.all().len() <= 100, "{:#?}", world.github.calls.all());
    output
}

async fn answer(world: &World) -> String {
    answer_to(world, &last_event(world)).await
}

fn summary(world: &World) -> String {
    std::fs::read_to_string(world.folder().join("summary.md")).unwrap()
}

/// The comments of all workflows.
pub fn posted(pull: &Pull) -> Vec<Comment> {
    pull.comments().into_iter().filter(|comment| comment.author() == LOGIN).collect()
}

fn verdicts(pull: &Pull) -> Vec<Option<Verdict>> {
    posted(pull).iter().map(Comment::verdict).collect()
}

fn shown(comment: &Comment) -> String {
    let body = comment.body();
    let lines = body.lines().filter(|line| !line.starts_with("<!-- alibi"));
    Vec::from_iter(lines).join("\n").trim().to_owned()
}

#[tokio::test]
async fn the_same_story_gets_the_apps_reply_and_a_second_run_writes_nothing() {
    let (mut world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    let event = last_event(&world);
    answer_to(&world, &event).await;
    let [reply] = &posted(&pull)[..] else { panic!("{:?}", posted(&pull)) };
    assert_eq!(pull.labels(), ["ci-probably-unrelated"]);
    assert!(summary(&world).contains(&shown(reply)), "{}", summary(&world));

    answer_to(&world, &event).await;
    assert_eq!(world.github.calls.writes().len(), 0);
    assert!(!world.folder().join("alibi.db").exists());

    world.start().await;
    pull.comment(&pull.author(), "/alibi");
    world.settle().await;
    assert_eq!(shown(reply), shown(pull.expect(Verdict::Unrelated).says("flaky on main")));
}

#[tokio::test]
async fn an_authors_own_failure_goes_only_to_the_summary_until_someone_asks() {
    let (world, shop) = shop().await;
    let pull = world.time.ago(hours(2), || shop.repo.pull(["tests/test_cart.py"]).open());
    let own = Shop::failing(Shop::JOB, OWN_TEST, "assert 90 == 85");
    world.time.ago(hours(1), || pull.run(Shop::WORKFLOW, [own]));
    answer(&world).await;
    assert!(summary(&world).contains("Probably related"), "{}", summary(&world));
    assert_eq!(world.github.calls.writes().len(), 0);

    pull.comment(STRANGER, "/alibi");
    answer(&world).await;
    assert_eq!(verdicts(&pull), [Some(Verdict::Related)]);
}

#[tokio::test]
async fn an_event_that_needs_no_answer_costs_at_most_five_calls() {
    let (world, shop) = shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.add_label("enhancement");
    let issue = shop.repo.issue("A question", "").open();
    let acts: [&dyn Fn(); 5] = [
        &|| pull.run(Shop::WORKFLOW, [Job::passed(Shop::JOB)]),
        &|| shop.repo.run_on_main(Shop::WORKFLOW, [Shop::flaking()]),
        &|| drop(pull.comment(STRANGER, "Try `/alibi why`.")),
        &|| drop(pull.comment(LOGIN, "/alibi why")),
        &|| drop(issue.comment(STRANGER, "/alibi")),
    ];
    for act in acts {
        act();
        assert!(answer(&world).await.contains("needs no answer"));
        assert!(world.github.calls.all().len() <= 5, "{:#?}", world.github.calls.all());
    }
}

#[tokio::test]
async fn more_red_jobs_than_calls_excuse_nothing() {
    let (world, shop) = shop().await;
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, (0..120).map(|leg| Job::lost_its_runner(&format!("shard {leg}"))));
    pull.comment(STRANGER, "/alibi");
    answer(&world).await;
    assert_eq!(verdicts(&pull), [Some(Verdict::Unclear)]);
    posted(&pull)[0].lacks("will look again");
}

#[tokio::test]
async fn a_green_run_withdraws_the_reply_and_its_label() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    answer(&world).await;
    pull.push(["shop/cart.py"]);
    pull.run(Shop::WORKFLOW, [Job::passed(Shop::JOB)]);
    answer(&world).await;
    assert_eq!((verdicts(&pull), pull.labels()), (vec![None], vec![]));
    posted(&pull)[0].says("Outdated");
}

#[tokio::test]
async fn a_reply_stays_while_github_does_not_give_the_jobs() {
    let (world, shop) = shop().await;
    flaky_pull(&world, &shop);
    let event = last_event(&world);
    answer_to(&world, &event).await;
    world.github.faults.always("GET /actions/runs", Fault::Status(502));
    let error = on_runner(&world, BINARY, &event).args(["answer"]).run().await.failure();
    assert!(error.contains("did not give the jobs"), "{error}");
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn a_marker_that_another_workflow_echoed_is_not_ours() {
    let (world, shop) = shop().await;
    let other = flaky_pull(&world, &shop);
    answer(&world).await;
    let pull = flaky_pull(&world, &shop);
    let event = last_event(&world);
    let echoes = [
        pull.comment(LOGIN, "<!-- alibi verdict premerge -->\nis this pull request's title"),
        pull.comment(LOGIN, &posted(&other)[0].body()),
    ];
    answer_to(&world, &event).await;
    let reply = posted(&pull).remove(2);
    assert_eq!(reply.verdict(), Some(Verdict::Unrelated));

    let copy = pull.comment(LOGIN, &reply.body());
    pull.comment(TRIAGER, "/alibi related");
    answer(&world).await;
    assert_eq!(reply.verdict(), Some(Verdict::Related));
    assert!(echoes.iter().chain([&copy]).all(|comment| comment.edits() == 0));
}

#[tokio::test]
async fn a_report_under_our_own_login_is_read_and_our_reply_is_no_report() {
    let world = World::on_system_clock().await;
    let pull = world.time.ago(hours(1), || {
        let pull = world.repo.pull(["bolt/lib/Core/Relocation.cpp"]).open();
        pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/parser.mlir")]));
        pull.expire_logs();
        pull
    });
    answer(&world).await;
    assert_eq!(verdicts(&pull), [None, Some(Verdict::Unrelated)]);
    posted(&pull)[1].says("IR/parser.mlir");
    assert!(answer(&world).await.contains("needs no answer"));
}

#[tokio::test]
async fn corrections_and_mutes_are_read_from_the_thread_with_their_writers_rights() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    let red_run = last_event(&world);
    pull.comment(STRANGER, "/alibi related");
    pull.comment(&pull.author(), "/alibi mute");
    pull.comment(STRANGER, "/alibi unmute");
    answer_to(&world, &red_run).await;
    assert_eq!(world.github.calls.writes().len(), 0);

    let unmute = pull.comment(TRIAGER, "/alibi unmute");
    answer(&world).await;
    assert_eq!(verdicts(&pull), [Some(Verdict::Unrelated)]);
    assert_eq!(unmute.reactions(), ["+1"]);

    // Its own run was cancelled, and a re-run has replaced the failure that it was about.
    world.time.ago(minutes(30), || pull.comment(TRIAGER, "/alibi related"));
    pull.run(Shop::WORKFLOW, [Shop::flaking()]);
    answer(&world).await;
    assert_eq!(verdicts(&pull), [Some(Verdict::Related)]);
    assert_eq!(pull.labels(), ["ci-probably-related"]);
}

#[tokio::test]
async fn an_excuse_that_is_taken_back_gets_one_new_comment() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    answer(&world).await;
    let again =
        |minor| Shop::failing(&format!("pytest (3.{minor})"), Shop::FLAKY_TEST, Shop::FLAKY_ERROR);
    pull.run(Shop::WORKFLOW, (6..=13).map(again));
    let event = last_event(&world);
    for _ in 0..2 {
        answer_to(&world, &event).await;
        let [reply, correction] = &posted(&pull)[..] else { panic!("{:?}", posted(&pull)) };
        assert_ne!(reply.verdict(), Some(Verdict::Unrelated));
        correction.says("Correction");
    }
}

#[tokio::test]
async fn each_question_is_answered_once_and_some_commands_need_the_app() {
    let (world, shop) = shop().await;
    let pull = flaky_pull(&world, &shop);
    answer(&world).await;
    pull.comment(STRANGER, "/alibi help");
    pull.comment(MAINTAINER, "/alibi rerun");
    pull.comment(MAINTAINER, "/alibi file");
    let event = last_event(&world);
    for _ in 0..2 {
        answer_to(&world, &event).await;
        let [_, help, rerun, file] = &posted(&pull)[..] else { panic!("{:?}", posted(&pull)) };
        help.says("`/alibi file` and `/alibi rerun` need the Alibi App");
        rerun.says("`/alibi rerun` needs the Alibi App");
        file.says("`/alibi file` needs the Alibi App");
    }
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn shadow_mode_writes_only_the_summary() {
    let (world, shop) = shop().await;
    shop.repo.set_settings("mode: shadow");
    flaky_pull(&world, &shop);
    answer(&world).await;
    assert!(summary(&world).contains("Probably unrelated"), "{}", summary(&world));
    assert_eq!(world.github.calls.writes().len(), 0);
}

#[tokio::test]
async fn our_own_setting_overrides_the_api_that_the_runner_names() {
    let ((world, shop), elsewhere) = (shop().await, GitHub::start(Time::system()).await);
    let pull = flaky_pull(&world, &shop);
    let event = last_event(&world);
    let overridden = on_runner(&world, BINARY, &event).env("GITHUB_API_URL", elsewhere.url());
    overridden.args(["answer"]).run().await.success();
    assert_eq!((posted(&pull).len(), elsewhere.calls.all().len()), (1, 0));
}

#[tokio::test]
async fn errors_name_their_cause() {
    let world = World::on_system_clock().await;
    for (name, payload, token, cause) in [
        ("push", "{}", "a", "answers only workflow_run and issue_comment"),
        ("workflow_run", "{", "a", "cannot read GITHUB_EVENT_PATH"),
        ("workflow_run", "{}", "a", "cannot read GITHUB_EVENT_PATH"),
        ("workflow_run", "{}", "", "GITHUB_TOKEN is not set"),
    ] {
        let cli = on_runner(&world, BINARY, &Delivery::new(name, payload));
        let error = cli.env("GITHUB_TOKEN", token).args(["answer"]).run().await.failure();
        assert!(error.contains(cause), "{error}");
    }
}
