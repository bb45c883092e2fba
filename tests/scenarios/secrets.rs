//! A secret that a log showed is repeated nowhere.

use alibi_kit::*;

use crate::BINARY;
use crate::workload::*;

const PAGE: &str = "/repos/llvm/llvm-project";
const PASSWORD: &str = "correct-horse-battery";
/// No pattern knows it.
const PHRASE: &str = "opensesame";

fn token() -> String {
    format!("ghp_{}", "Zq7x".repeat(9))
}

fn leaking(text: &str) -> Failure {
    Failure::test(TEST).saying(&format!("error: cannot reach the store with {text} today"))
}

fn both_secrets() -> String {
    format!("{} at postgres://app:{PASSWORD}@db.example/app", token())
}

/// Two authors' pull requests fail alike, before and after the merge. People use every command
/// that quotes a failure, and a maintainer overrules the first verdict.
async fn spread(world: &World, failure: &Failure) -> [Pull; 2] {
    let open = world.repo.pull([FAR_FILE]).open();
    open.premerge(Premerge::linux([failure.clone()]));
    let merged = world.repo.pull([FAR_FILE]).merged();
    world.builder("mlir-linux").reports(&merged, [failure.clone()]);
    world.settle().await;
    open.comment(STRANGER, "/alibi why");
    merged.comment(TRIAGER, "/alibi file");
    world.settle().await;
    open.comment(MAINTAINER, "/alibi related It shares a header");
    world.pass(minutes(1)).await;
    open.expect(Verdict::Related);
    [open, merged]
}

/// All that a visitor can read of these pull requests and their incidents.
async fn pages(world: &World, pulls: &[Pull]) -> String {
    let ends = ["", "/incidents.atom", "/search?q=parser", "/builders/mlir-linux", "/scorecard"];
    let mut paths = Vec::from(ends.map(|end| format!("{PAGE}{end}")));
    paths.extend(pulls.iter().map(|pull| format!("{PAGE}/pull/{}", pull.number)));
    paths.push(format!("/api{PAGE}/incidents"));
    let incidents = world.database.query("SELECT id FROM incidents").await.concat();
    assert!(!incidents.is_empty());
    paths.extend(
        incidents
            .iter()
            .map(|id| format!("{PAGE}/incidents/{:012x}", id.parse::<i64>().expect("an id"))),
    );
    let mut text = String::new();
    for path in paths {
        let page = world.app().get(&path).await;
        assert_eq!(page.status, 200, "{path}");
        text += &page.body;
    }
    text
}

fn written(world: &World, pulls: &[Pull]) -> String {
    let replies = pulls.iter().flat_map(|pull| pull.replies()).map(|reply| reply.body());
    let issues = world.repo.filed_issues().into_iter().map(|issue| issue.title() + &issue.body());
    replies.chain(issues).collect()
}

async fn expect_no_secret(world: &World, shown: &str) {
    assert!(shown.contains("cannot reach the store with ***"), "{shown}");
    for secret in [token(), token().to_lowercase(), PASSWORD.to_owned()] {
        assert!(!shown.contains(&secret), "{shown}");
        assert_eq!(world.database.tables_with(&secret).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_token_and_a_password_reach_no_comment_issue_page_or_table() {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    let pulls = spread(&world, &leaking(&both_secrets())).await;
    assert_eq!(world.repo.filed_issues().len(), 1);
    expect_no_secret(&world, &written(&world, &pulls)).await;
    expect_no_secret(&world, &pages(&world, &pulls).await).await;
}

#[tokio::test]
async fn an_upgrade_redacts_what_is_stored_and_corrections_still_hold() {
    let mut world = World::new().await;
    world.watch_buildbot().start().await;
    let pulls = spread(&world, &leaking(PHRASE)).await;
    world.stop().await;
    // As an earlier version would have stored it.
    let columns = [
        ("reports", "body"),
        ("occurrences", "failure"),
        ("outlines", "outline"),
        ("incidents", "summary"),
        ("incidents", "words"),
        ("issues", "issue"),
        ("pulls", "corrections"),
    ];
    let secrets = both_secrets().to_lowercase();
    for (table, column) in columns {
        let plant =
            format!("UPDATE {table} SET {column} = REPLACE({column}, '{PHRASE}', '{secrets}')");
        world.database.query(&plant).await;
    }
    assert_eq!(world.database.tables_with(PASSWORD).await.len(), 6);
    world.database.query("UPDATE occurrences SET rules = 0").await;
    world.restart().await;
    world.stop().await;
    world.database.query("INSERT INTO upgrades (step, repo, id) SELECT 5, id, id FROM repos").await;

    world.start().await;
    expect_no_secret(&world, &pages(&world, &pulls).await).await;
    // The correction follows the failure into another attempt.
    pulls[0].premerge(Premerge::linux([leaking(&secrets)]));
    world.pass(minutes(1)).await;
    pulls[0].expect(Verdict::Related).says("It shares a header");
    written(&world, &pulls);
}

#[tokio::test]
async fn forget_deletes_the_output_of_a_job_and_of_a_build() {
    let mut world = World::new().await;
    world.time.clock().advance(jiff::Timestamp::now().duration_since(world.time.now()) - hours(1));
    world.watch_buildbot().start().await;
    let pulls = spread(&world, &leaking(PHRASE)).await;
    assert!(pages(&world, &pulls).await.contains(PHRASE));

    let forget = async |url: &str| world.cli(BINARY).args(["forget", url]).run().await;
    let run = world.database.query("SELECT MAX(workflow_run) FROM runs WHERE result = 2").await;
    let runs = "https://github.com/llvm/llvm-project/actions/runs";
    let issue = &world.repo.filed_issues()[0];
    let said = forget(&format!("{runs}/{}", run[0][0])).await.success();
    assert!(said.contains(&format!("/issues/{}\n", issue.number)), "{said}");
    let report = pulls[1].comments().remove(0).body();
    let build = report.split_whitespace().find(|word| word.contains("/builds/")).expect("a link");
    forget(build).await.success();
    assert_eq!(world.database.tables_with(PHRASE).await, ["issues"]);

    pulls.iter().for_each(|pull| pull.set_title(MAINTAINER, "Look at it again"));
    world.pass(hours(2)).await;
    assert_eq!(world.database.tables_with(PHRASE).await, ["issues"], "it is not read again");
    assert!(!pages(&world, &pulls).await.contains(PHRASE));
    pulls[0].expect(Verdict::Related).says("It shares a header").lacks(PHRASE);
    written(&world, &pulls);

    assert!(forget(&format!("{runs}/1")).await.failure().contains("no such job of run 1"));
    assert!(forget(&pulls[0].url()).await.failure().contains("that is a pull request"));
}

#[tokio::test]
async fn a_webhook_that_waits_in_the_queue_holds_no_secret() {
    let world = World::started().await;
    world.database.query("CREATE TABLE queued (task TEXT)").await;
    let keep_a_copy = if world.database.is_postgres() {
        "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN INSERT INTO queued VALUES (new.task); RETURN new; END'"
    } else {
        "CREATE TRIGGER keep AFTER INSERT ON jobs BEGIN INSERT INTO queued VALUES (new.task); END"
    };
    world.database.query(keep_a_copy).await;
    if world.database.is_postgres() {
        let attach =
            "CREATE TRIGGER keep AFTER INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION keep()";
        world.database.query(attach).await;
    }
    let (pull, failure) = (world.repo.pull([FAR_FILE]).open(), leaking(&both_secrets()));
    pull.premerge(Premerge::linux([failure.clone()]));
    world.repo.issue("It fails", &failure.output()).open().comment(STRANGER, &failure.output());
    world.settle().await;
    expect_one_reply(&pull);
    let queued = world.database.query("SELECT task FROM queued").await.concat().concat();
    expect_no_secret(&world, &queued).await;
    assert_eq!(world.database.query("SELECT id FROM reports").await.len(), 1);
}
