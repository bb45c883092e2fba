//! Replies and commands in the words of a project that tests on Actions.

use alibi_kit::*;

async fn talkative_shop() -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.repo.set_settings("runs_without_report: always");
    shop.repo.grant(TRIAGER, Role::Triage);
    shop.repo.allow_reruns();
    world.start().await;
    (world, shop)
}

fn failing(job: &str, tests: &[String]) -> Job {
    let lines =
        tests.iter().zip(1..).map(|(test, n)| format!("FAILED {test} - KeyError: 'k{n}x'\n"));
    let summary = format!(
        "=== short test summary info ===\n{}=== {} failed in 0.4s ===\n",
        String::from_iter(lines),
        tests.len()
    );
    Job::new(job, Conclusion::Failure).printing(&format!("=== test session starts ===\n{summary}"))
}

async fn say(world: &World, pull: &Pull, by: &str, command: &str) {
    pull.comment(by, command);
    world.settle().await;
}

#[tokio::test]
async fn the_cases_of_one_test_are_one_row_and_the_legs_share_their_evidence() {
    let (world, shop) = talkative_shop().await;
    let cases =
        Vec::from_iter((0..16).map(|case| format!("tests/test_tax.py::test_rate[{case}-net]")));
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, ["pytest (3.12)", "pytest (3.13)"].map(|job| failing(job, &cases)));
    world.pass(minutes(1)).await;
    pull.expect(Verdict::Related).says("16 tests failed").lacks("| Failure |");
    say(&world, &pull, STRANGER, "/alibi why").await;
    assert_eq!(pull.new_reply().body().matches("**Verdict:").count(), 1);
}

#[tokio::test]
async fn a_correction_can_name_a_test_by_a_short_name_that_no_other_has() {
    let (world, shop) = talkative_shop().await;
    let tests = ["test_tax.py::test_rate", "test_tax.py::test_total", "test_mail.py::test_total"];
    let pull = shop.repo.pull(["shop/cart.py"]).open();
    pull.run(Shop::WORKFLOW, [failing(Shop::JOB, &tests.map(|test| format!("tests/{test}")))]);
    world.pass(minutes(1)).await;
    let reply = pull.expect(Verdict::Unclear);

    say(&world, &pull, TRIAGER, "/alibi unrelated test_total").await;
    pull.new_reply().says("nothing was changed");
    say(&world, &pull, TRIAGER, "/alibi unrelated test_rate the service was down").await;
    assert_eq!(reply.body().matches("| probably unrelated |").count(), 1, "{}", reply.body());
    assert_eq!(reply.verdict(), Some(Verdict::Unclear));

    say(&world, &pull, TRIAGER, "/alibi retry").await;
    pull.new_reply().says("Did you mean `/alibi rerun`?");
}
