//! The demo's second project, which is made up: pytest on Actions, with no settings and no CI comments.

use alibi_kit::*;

/// Installs the App on it. One of its tests has flaked on main, and has an issue.
pub fn make_up(world: &World) -> Shop {
    let shop = Shop::new(world);
    shop.flake_on_main(world);
    shop
}

/// One pull request meets the flake and is told unasked. Another breaks a test, and hears nothing until its author asks.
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
