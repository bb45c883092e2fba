//! `/alibi file`: one issue for a failure, which belongs to whoever asked for it.

use alibi_kit::*;

use crate::troubles::only_issue;
use crate::vector::*;

const OPEN_ISSUE: &str = "POST /repos/*/*/issues";

#[tokio::test]
async fn the_issue_has_the_failure_a_summary_and_a_pin_and_the_reply_links_it() {
    let world = World::started().await;
    let other = world.repo.pull([WITNESS_FILE]).merged();
    world.builder("mlir-linux").reports(&other, [failure()]);
    let pull = failed(&world, BOLT_FILE).await;
    pull.reply().says("`/alibi file` opens one");

    let answer = ask(&world, &pull, TRIAGER, "/alibi file").await;
    let issue = only_issue(&world);
    answer.says(&format!("Opened {}", link(&issue)));
    assert_eq!(issue.labels(), ["infrastructure"]);
    insta::assert_snapshot!(format!("{}\n\n{}", issue.title(), issue.body()));
    pull.expect(Verdict::Unrelated).says(&link(&issue)).lacks("opens one");
    other.replies();
}

#[tokio::test]
async fn a_triagers_issue_clears_later_pull_requests() {
    let world = World::started().await;
    let first = failed(&world, SUPPORT_FILE).await;
    ask(&world, &first, TRIAGER, "/alibi file").await;
    world.pass(days(30)).await;
    only_issue(&world).reply().says("has gone quiet");
    let tracked = format!("Tracked in {}", link(&only_issue(&world)));
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unrelated).says(&tracked);
}

#[tokio::test]
async fn the_authors_issue_clears_nothing_until_a_triager_agrees() {
    for has_rights in [false, true] {
        let world = World::started().await;
        let pull = failed(&world, SUPPORT_FILE).await;
        world.repo.grant(&pull.author(), if has_rights { Role::Write } else { Role::Read });
        let answer = ask(&world, &pull, &pull.author(), "/alibi file").await;
        let issue = only_issue(&world);
        let command = format!("/alibi unrelated #{}", issue.number);
        answer.says("does not clear this pull request").says(&command);
        pull.expect(Verdict::Unclear).says(&link(&issue));
        order(&world, &pull, TRIAGER, &command).await;
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn an_open_issue_is_linked_unless_it_is_about_another_error() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let pull = failed(&world, SUPPORT_FILE).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await.says(&format!("already in {}", link(&issue)));
    assert!(world.repo.filed_issues().is_empty());

    pull.premerge(Premerge::linux([crash()]));
    world.settle().await;
    ask(&world, &pull, TRIAGER, "/alibi file").await.says("Opened");
    assert!(only_issue(&world).body().contains("wrong vector kind"));
}

#[tokio::test]
async fn a_failure_that_the_pull_request_caused_is_not_filed_in_place_of_a_tracked_one() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let pull = world.repo.pull(["bolt/test/X86/reloc.s"]).open();
    pull.premerge(Premerge::linux([Failure::test("BOLT :: X86/reloc.s"), failure()]));
    world.settle().await;
    ask(&world, &pull, &pull.author(), "/alibi file")
        .await
        .says(&format!("already in {}", link(&issue)));
}

#[tokio::test]
async fn two_people_who_ask_at_once_get_one_issue() {
    for has_replica in [false, true] {
        let mut world = World::started().await;
        if has_replica {
            world.add_replica().await;
        }
        let pulls = [failed(&world, SUPPORT_FILE).await, failed(&world, SUPPORT_FILE).await];
        world.github.faults.once(OPEN_ISSUE, Fault::Hang);
        world.github.calls.clear();
        for pull in &pulls {
            pull.reply();
            pull.comment(&pull.author(), "/alibi file");
        }
        let calls = &world.github.calls;
        let both_run =
            || calls.to("GET /permission").len() >= 2 && !calls.to(OPEN_ISSUE).is_empty();
        world.until("both commands to run", both_run).await;
        world.github.faults.release();
        world.pass(minutes(1)).await;
        let issue = link(&only_issue(&world));
        let answers = pulls.map(|pull| pull.new_reply().says(&issue).body());
        assert_eq!(
            answers.iter().filter(|answer| answer.contains("Opened")).count(),
            1,
            "{answers:#?}"
        );
    }
}

#[tokio::test]
async fn an_issue_is_opened_once_whatever_github_answers() {
    for fault in [Fault::DoneThen(502), Fault::Status(502)] {
        let world = World::started().await;
        let pull = failed(&world, SUPPORT_FILE).await;
        pull.reply();
        world.github.faults.once(OPEN_ISSUE, fault);
        pull.comment(TRIAGER, "/alibi file");
        world.pass(minutes(1)).await;
        pull.new_reply().says(&format!("Opened {}", link(&only_issue(&world))));
    }
}

#[tokio::test]
async fn a_closed_issue_makes_way_for_a_new_one() {
    let world = World::started().await;
    let pull = failed(&world, BOLT_FILE).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await;
    only_issue(&world).close();
    world.pass(hours(1)).await;
    ask(&world, &pull, TRIAGER, "/alibi file").await.says("Opened");
    assert_eq!(world.repo.filed_issues().len(), 2);
}

#[tokio::test]
async fn it_says_when_there_is_nothing_to_file_or_github_refuses() {
    let world = World::started().await;
    let pull = world.repo.pull([BOLT_FILE]).open();
    ask(&world, &pull, TRIAGER, "/alibi file").await.says("There is nothing to file");
    pull.premerge(failing());
    world.settle().await;
    world.github.faults.once(OPEN_ISSUE, Fault::Status(410));
    ask(&world, &pull, TRIAGER, "/alibi file").await.says("GitHub refused to open the issue");
}
