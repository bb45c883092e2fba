//! The checks that other scenarios count on the kit to make.

use std::collections::HashSet;

use alibi_kit::*;
use jiff::Timestamp;
use reqwest::{Method, Response};
use serde_json::{Value, json};

async fn call(method: Method, url: &str, token: &str) -> Response {
    let client = http_client().build().unwrap();
    client.request(method, url).bearer_auth(token).body(r#"{"body":"Hello"}"#).send().await.unwrap()
}

async fn json_of(response: Response) -> Value {
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

fn jwt(issuer: u64, lifetime: i64) -> String {
    let now = Timestamp::now().as_second();
    signed_jwt(&json!({ "iss": issuer, "iat": now - 60, "exp": now + lifetime }))
}

#[tokio::test]
async fn github_takes_only_the_apps_own_fresh_jwt() {
    let world = World::new().await;
    let status = async |token: &str| {
        call(Method::GET, &format!("{}/app", world.github.url()), token).await.status()
    };
    let (good, other) = (jwt(APP_ID, 540), jwt(APP_ID, 500));
    assert_eq!(status(&good).await, 200);
    let missigned =
        format!("{}.{}", good.rsplit_once('.').unwrap().0, other.rsplit_once('.').unwrap().1);
    for token in [
        missigned,
        jwt(APP_ID + 1, 540),
        jwt(APP_ID, -5),
        jwt(APP_ID, 3600),
        "ghs_unknown".to_owned(),
    ] {
        assert_eq!(status(&token).await, 401);
    }
}

#[tokio::test]
async fn github_counts_a_write_beyond_its_limit() {
    let world = World::new().await;
    world.github.enforce_limits();
    let (issue, token) =
        (world.repo.issue("Busy", "").open(), world.github.personal_token(MAINTAINER));
    let url = format!(
        "{}/repos/{}/issues/{}/comments",
        world.github.url(),
        world.repo.name(),
        issue.number
    );
    for _ in 0..80 {
        assert_eq!(call(Method::POST, &url, &token).await.status(), 201);
    }
    assert_eq!(world.github.violations(), 0);
    assert_eq!(call(Method::POST, &url, &token).await.headers()["retry-after"], "60");
    assert_eq!(world.github.violations(), 1);
    world.time.clock().advance(minutes(1));
    assert_eq!(call(Method::POST, &url, &token).await.status(), 201);
}

#[tokio::test]
async fn githubs_links_reach_every_issue_once_under_an_old_name() {
    let world = World::new().await;
    world.time.at_once(|| (0..250).for_each(|_| drop(world.repo.issue("One of many", "").open())));
    let first = format!(
        "{}/repos/{}/issues?sort=updated&per_page=100",
        world.github.url(),
        world.repo.name()
    );
    world.repo.rename("renamed");
    let (mut next, mut numbers, token) =
        (Some(first), Vec::new(), world.github.personal_token(STRANGER));
    while let Some(url) = next {
        let page = call(Method::GET, &url, &token).await;
        next = page
            .headers()
            .get("link")
            .map(|link| link.to_str().unwrap().split(['<', '>']).nth(1).unwrap().into());
        numbers.extend(
            json_of(page).await.as_array().unwrap().iter().map(|issue| issue["number"].as_u64()),
        );
    }
    assert_eq!((numbers.len(), HashSet::<_>::from_iter(numbers).len()), (250, 250));
}

#[tokio::test]
#[should_panic(expected = "an unread comment")]
async fn a_reply_that_nobody_read_fails_the_test() {
    let world = World::started().await;
    world.example(148009);
    world.settle().await;
}
