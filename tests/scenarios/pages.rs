//! The pages, and who may see what on them and in the metrics.

use alibi_kit::*;

use crate::broken_now::{rows, scored};

const HOME: &str = "/";
const REPOSITORY: &str = "/repos/llvm/llvm-project";
const BOLT_FILE: &str = "bolt/lib/Core/Relocation.cpp";
const TEST: &str = "MLIR :: Dialect/Vector/transfer-folding.mlir";
const OPERATOR: [(&str, &str); 1] = [("authorization", "Bearer sesame")];
/// `anyone:sesame`
const BROWSER: [(&str, &str); 1] = [("authorization", "Basic YW55b25lOnNlc2FtZQ==")];

/// It records, and leaves no comments for the test to read.
async fn new_world() -> World {
    let mut world = World::new().await;
    world.set("--mode", "shadow").set("--operator-token", "sesame");
    world
}

fn hit(world: &World, builder: &str, failure: &Failure) -> Pull {
    let pull = world.repo.pull([BOLT_FILE]).merged();
    world.builder(builder).reports(&pull, [failure.clone()]);
    pull
}

fn page_of(pull: &Pull) -> String {
    format!("/repos/{}/pull/{}", pull.repo.name(), pull.number)
}

#[tokio::test]
async fn a_bare_step_on_two_builders_is_no_common_cause() {
    let mut world = new_world().await;
    world.time.ago(days(2), || {
        ["one", "two"].map(|builder| hit(&world, builder, &Failure::step("exit code 1")))
    });
    world.start().await;
    world.app().get(HOME).await.says(&format!("href=\"{REPOSITORY}\""));
    let page = scored(&world, REPOSITORY).await;
    assert_eq!(rows(page.lacks("2 builders"), "Noisiest builders").len(), 2);
}

#[tokio::test]
async fn a_pull_requests_page_has_the_next_step_and_then_the_deciding_failure() {
    let mut world = new_world().await;
    world.start().await;
    let pull = world.repo.pull(["bolt/test/X86/edited.s"]).open();
    pull.premerge(Premerge::linux([TEST, "BOLT :: X86/edited.s"].map(Failure::test)));
    world.settle().await;
    let page = world.app().get(&page_of(&pull)).await;
    let places = ["push a fix", "Verdict: probably related", "Verdict: probably unrelated"]
        .map(|text| page.says(text).body.find(text));
    assert!(places.is_sorted(), "{}", page.body);
}

#[tokio::test]
async fn a_pull_requests_page_has_every_failure_with_its_evidence() {
    let mut world = new_world().await;
    world.start().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    pull.premerge(Premerge::linux([Failure::test("MLIR :: IR/before-the-push.mlir")]));
    world.settle().await;
    pull.push(["mlir/test/IR/case-0.mlir"]);
    pull.premerge(Premerge::linux(
        (0..300).map(|index| Failure::test(&format!("MLIR :: IR/case-{index}.mlir"))),
    ));
    world.builder("mlir-linux").reports(&pull, [Failure::test(TEST)]);
    world.settle().await;
    world.github.calls.clear();
    let page = world.app().get(&page_of(&pull)).await;
    page.says("After the merge").says(TEST).says("Before the merge").says("case-299.mlir");
    page.says("Points to this pull request")
        .says("Points elsewhere")
        .says("Earlier reports")
        .says("before-the-push");
    assert_eq!(page.body.matches("Verdict: ").count(), 302);
    assert_eq!(world.github.calls.all().len(), 0);
}

#[tokio::test]
async fn a_page_is_kept_for_a_while() {
    let mut world = new_world().await;
    world.start().await;
    let pages = [REPOSITORY.to_owned(), format!("{REPOSITORY}/scorecard")];
    let shown = async || [scored(&world, &pages[0]).await, scored(&world, &pages[1]).await];
    let expect_nothing = |[incidents, scorecard]: [Page; 2]| {
        incidents.says("No incident is active");
        scorecard.lacks("False alarms");
    };
    expect_nothing(shown().await);
    world.time.at_once(|| hit(&world, "mlir-linux", &Failure::test(TEST)));
    world.settle().await;
    expect_nothing(shown().await);
    world.pass(minutes(10)).await;
    world.app().get(REPOSITORY).await.says(TEST);
    let is_renewed = async || world.app().get(&pages[1]).await.body.contains("False alarms");
    world.deliver_until("a new scorecard", is_renewed).await;
}

#[tokio::test]
async fn a_private_repository_answers_as_an_unknown_one_does() {
    let mut world = new_world().await;
    world.start().await;
    let pull = page_of(&hit(&world, "mlir-linux", &Failure::test(TEST)));
    world.settle().await;
    let app = world.app();
    let paths = [HOME, REPOSITORY, &pull, "/metrics"];
    for path in paths {
        app.get(path).await.says("llvm/llvm-project");
    }
    world.time.at_once(|| world.repo.set_private(true));
    world.settle().await;
    let unknown = app.get("/repos/llvm/unknown").await;
    for headers in
        [&[][..], &[("authorization", "Bearer sesam")], &[("authorization", "Basic c2VzYW1lOg==")]]
    {
        for path in
            [REPOSITORY, &pull, "/repos/LLVM/LLVM-project", "/repos/llvm/llvm-project/pull/x"]
        {
            let page = app.get_with(path, headers).await;
            assert_eq!((page.status, &page.body), (404, &unknown.body), "{path}");
        }
        app.get_with(HOME, headers).await.says("no repository").lacks("llvm");
        app.get_with("/metrics", headers)
            .await
            .says("alibi_queue_depth")
            .lacks("llvm")
            .lacks("alibi_verdicts{");
    }
    for path in paths {
        app.get_with(path, &OPERATOR).await.says("llvm/llvm-project");
        app.get_with(path, &BROWSER).await.says("llvm/llvm-project");
    }
    assert_eq!(
        app.get_with(REPOSITORY, &BROWSER).await.header("cache-control"),
        Some("private, no-store")
    );
}

#[tokio::test]
async fn without_an_operator_token_nobody_is_the_operator() {
    let mut world = World::new().await;
    world.repo.set_private(true);
    world.start().await;
    for value in ["Bearer ", "Basic Og==", "Bearer sesame"] {
        assert_eq!(world.app().get_with(REPOSITORY, &[("authorization", value)]).await.status, 404);
    }
    world.app().get("/login").await.says("has no operator's token");
    assert_eq!(world.app().post("/login", "token=").await.status, 403);
}

#[tokio::test]
async fn the_token_signs_a_browser_in_for_a_month_or_until_it_changes() {
    let mut world = new_world().await;
    world.repo.set_private(true);
    world.start().await;
    world.app().get(HOME).await.says("href=\"/login\"");
    let sees = async |world: &World, cookie: &str| {
        world.app().get_with(REPOSITORY, &[("cookie", cookie)]).await.status == 200
    };
    for path in ["/login", "/login/"] {
        world.app().get(path).await.says("type=\"password\"");
        let wrong = world.app().post(path, "token=sesam").await;
        assert_eq!((wrong.status, wrong.header("set-cookie")), (403, None));
        let right = world.app().post(path, "token=sesame").await;
        assert_eq!((right.status, right.header("location")), (303, Some(HOME)));
        assert!(sees(&world, &format!("other=1; {}", right.cookie())).await);
    }
    let cookie = world.app().post("/login", "token=sesame").await.cookie().to_owned();
    assert!(!cookie.contains("sesame") && !sees(&world, &cookie.replacen('=', "=9", 1)).await);
    world.app().get_with(HOME, &[("cookie", &cookie)]).await.says("Sign out");
    assert_eq!(world.app().post("/logout", "").await.cookie(), "alibi_operator=");

    world.set("--operator-token", "another").restart().await;
    assert!(!sees(&world, &cookie).await);
    world.set("--operator-token", "sesame").restart().await;
    assert!(sees(&world, &cookie).await);
    world.time.clock().advance(days(30));
    assert!(!sees(&world, &cookie).await);
}

#[tokio::test]
async fn only_the_operator_sees_parked_jobs_and_settings_errors() {
    let mut world = new_world().await;
    world.repo.set_settings("colour: blue");
    world.start().await;
    world.github.faults.always("GET /pulls/*", Fault::Status(500));
    hit(&world, "mlir-linux", &Failure::test(TEST));
    world.pass(hours(2)).await;
    world
        .app()
        .get_with(HOME, &OPERATOR)
        .await
        .says("colour")
        .says("/pulls/1 got no usable answer");
    world.app().get_with(REPOSITORY, &OPERATOR).await.says("colour");
    for path in [HOME, REPOSITORY] {
        world.app().get(path).await.lacks("colour").lacks("no usable answer");
    }
}

#[tokio::test]
async fn an_unknown_address_says_what_is_missing() {
    let world = World::started().await;
    for (end, missing) in [
        ("/pull/1", "no CI failure on pull request 1."),
        ("/pull/18446744073709551615", "no CI failure on pull request"),
        ("/pull/-1", "is not a pull request's number"),
        ("/pull/99999999999999999999999", "is not a pull request's number"),
        ("/incidents/00ff", "There is no incident"),
        ("/incidents/%3Cb%3E", "There is no incident <code>&lt;b&gt;"),
        ("/builders/no%2Fsuch%00", "builder or job called <code>no/such<"),
        ("/builders/%FF", "no page at"),
        ("%00x", "no public repository of this name"),
        ("/x", "no page at <code>/repos/llvm/llvm-project/x<"),
    ] {
        let page = world.app().get(&format!("{REPOSITORY}{end}")).await;
        assert!(
            page.status == 404 && page.body.contains(missing),
            "{end}: {} {}",
            page.status,
            page.body
        );
    }
}
