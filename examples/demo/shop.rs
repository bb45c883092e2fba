//! The demo's second project, which is made up: pytest on Actions, with no settings and no CI
//! comments.

use alibi_kit::*;

/// Installs the App on it. One of its tests has flaked on main, and has an issue.
pub fn make_up(world: &World) -> Shop {
    let shop = Shop::new(world);
    shop.flake_on_main(world);
    shop
}

/// One pull request meets the flake and is told unasked. Another breaks a test, and hears nothing
/// until its author asks.
pub async fn play(world: &World, shop: &Shop) -> [Pull; 2] {
    let unlucky = shop.repo.pull(["shop/cart.py"]).title("Round prices to whole cents").open();
    unlucky.run(Shop::WORKFLOW, [Shop::flaking()]);
    let at_fault = shop
        .repo
        .pull(["shop/coupon.py", "tests/test_coupon.py"])
        .title("Let coupons stack")
        .open();
    let broken =
        Shop::failing(Shop::JOB, "tests/test_coupon.py::test_two_coupons", "assert 90 == 85");
    at_fault.run(Shop::WORKFLOW, [broken]);
    world.pass(minutes(1)).await;
    at_fault.comment(&at_fault.author(), "/alibi");
    world.settle().await;
    [unlucky, at_fault]
}

/// With `auto_rerun`, a failure that nobody has seen is run again. It passes, so nothing is posted.
pub async fn settle_by_a_rerun(world: &World, shop: &Shop) -> String {
    const TEST: &str = "tests/test_mail.py::test_receipt";
    shop.repo.allow_reruns();
    shop.repo.set_settings("auto_rerun: true");
    let pull = shop.repo.pull(["shop/stock.py"]).title("Count reserved items").open();
    pull.run(Shop::WORKFLOW, [Shop::failing(Shop::JOB, TEST, "TimeoutError: no mail was sent")]);
    world.pass(minutes(1)).await;
    assert_eq!(world.github.calls.to("POST /rerun-failed-jobs").len(), 1);
    pull.run(Shop::WORKFLOW, [Job::passed(Shop::JOB)]);
    world.pass(minutes(5)).await;
    pull.expect_silence();
    let incidents = world.app().get(&format!("/api/repos/{}/incidents", shop.repo.name())).await;
    let incidents: serde_json::Value = serde_json::from_str(&incidents.body).expect("JSON");
    let mut all = incidents["incidents"].as_array().into_iter().flatten();
    let flake =
        all.find(|it| it["failures"][0] == TEST && it["kind"] == "flake").expect("the flake");
    format!(
        "━━ #{} {}\n\nWith `auto_rerun: true`. A test failed that had never failed before, and Alibi ran \
         the job again.\nIt passed, so the checks are green and nobody is mailed. On record: {}\n\n",
        pull.number,
        pull.title(),
        flake["title"].as_str().unwrap_or_default(),
    )
}
