//! Breaks that are nobody's commit: a new release of a dependency.

use alibi_kit::*;
use serde_json::json;

const TEST: &str = "tests/test_cart.py::test_total";
const ERROR: &str = "ImportError: cannot import name 'Coin' from 'money'";
const CHANGE: &str = "`money` went from `1.9.0` to `2.0.0`";

fn passing() -> Job {
    Job::passed(Shop::JOB).printing("Successfully installed money-1.9.0 pytest-8.0.0")
}

fn failing(error: &str) -> Job {
    Job::new(Shop::JOB, Conclusion::Failure).printing(&format!(
        "Successfully installed money-2.0.0 pytest-8.0.0\n\
         ========== short test summary info ==========\nFAILED {TEST} - {error}\n\
         ========== 1 failed, 3 passed in 0.41s ==========\n"
    ))
}

async fn green_shop() -> (World, Shop) {
    let mut world = World::new().await;
    let shop = Shop::new(&world);
    shop.repo.set_settings("runs_without_report: always");
    world.time.ago(days(2), || shop.repo.run_on_main(Shop::WORKFLOW, [passing()]));
    world.start().await;
    (world, shop)
}

async fn fail(world: &World, shop: &Shop, file: &str, error: &str) -> Pull {
    let pull = shop.repo.pull([file]).open();
    pull.run(Shop::WORKFLOW, [failing(error)]);
    world.pass(minutes(5)).await;
    pull
}

fn logs_read(world: &World) -> usize {
    world.github.calls.all().iter().filter(|call| call.path.ends_with("/logs")).count()
}

#[tokio::test]
async fn a_new_release_withholds_blame_and_clears_once_several_authors_meet_it() {
    let (world, shop) = green_shop().await;
    let first = fail(&world, &shop, "shop/cart.py", ERROR).await;
    first.expect(Verdict::Unclear).says(CHANGE);
    let second = fail(&world, &shop, "shop/stock.py", ERROR).await;
    let third = fail(&world, &shop, "shop/search.py", ERROR).await;
    for pull in [first, second, third] {
        pull.expect(Verdict::Unrelated).says(CHANGE);
    }
    assert_eq!(logs_read(&world), 4, "three red logs, and the green one once");
}

#[tokio::test]
async fn a_package_that_is_asked_for_or_not_in_the_failure_is_no_excuse() {
    let (world, shop) = green_shop().await;
    let pull = fail(&world, &shop, "shop/cart.py", "KeyError: 'total'").await;
    pull.expect(Verdict::Related).lacks("went from");
    assert_eq!(logs_read(&world), 1);
    let bump = File::patched("requirements.txt", "@@ -1 +1 @@\n-money<2\n+money");
    let pull = shop.repo.pull([bump]).open();
    pull.run(Shop::WORKFLOW, [failing(ERROR)]);
    world.pass(minutes(5)).await;
    pull.expect(Verdict::Unclear).lacks("went from");
}

#[tokio::test]
async fn the_first_commit_after_a_release_is_not_its_culprit() {
    let (world, shop) = green_shop().await;
    for file in ["tests/test_cart.py", "shop/stock.py", "shop/search.py"] {
        shop.repo.commit(&format!("Tidy {file}"), [file]);
        shop.repo.run_on_main(Shop::WORKFLOW, [failing(ERROR)]);
        world.pass(minutes(30)).await;
    }
    let pull = fail(&world, &shop, "shop/ui.py", ERROR).await;
    pull.expect(Verdict::Unrelated).says(CHANGE).says("No commit began it");
    let page = world.app().get("/api/repos/example/shop/incidents").await;
    let listing: serde_json::Value = serde_json::from_str(&page.body).unwrap();
    let incident = &listing["incidents"][0];
    assert_eq!((&incident["cause"], &incident["culprit"]), (&json!("outside"), &json!(null)));
    assert_eq!(incident["packages"], json!([{ "name": "money", "from": "1.9.0", "to": "2.0.0" }]));
    let page = format!("/repos/example/shop/incidents/{}", incident["id"].as_str().unwrap());
    world.app().get(&page).await.says("<code>money</code> from 1.9.0 to 2.0.0").lacks("Suspects");
}
