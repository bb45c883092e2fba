//! Verdicts that rest on what the App has stored: other pull requests, issues and pins, and news of
//! either.

use alibi_kit::*;
use serde_json::json;

use crate::BINARY;
use crate::vector::*;

const PIN: &str = "```alibi\ntest: MLIR :: Dialect/Vector/*.mlir\nerror: wrong vector kind\n```";

/// A merged pull request on which Buildbot reported the failure, and its reply read.
async fn witness(world: &World, file: &str) -> Pull {
    let pull = world.repo.pull([file]).merged();
    world.builder("mlir-linux").reports(&pull, [failure()]);
    world.settle().await;
    pull.replies();
    pull
}

fn named(pull: &Pull) -> String {
    format!("[pull request {}]", pull.number)
}

async fn crashed(world: &World) -> Pull {
    let pull = world.repo.pull([SUPPORT_FILE]).open();
    pull.premerge(Premerge::linux([crash()]));
    world.settle().await;
    pull
}

#[tokio::test]
async fn the_app_and_triage_write_the_same_reply_on_the_same_facts() {
    let cases = [
        (BOLT_FILE, false, false, Verdict::Unrelated),
        (SUPPORT_FILE, false, false, Verdict::Unclear),
        (SUPPORT_FILE, true, false, Verdict::Unrelated),
        (SUPPORT_FILE, false, true, Verdict::Unrelated),
        (NEAR_FILE, false, false, Verdict::Related),
        (TEST_FILE, true, true, Verdict::Related),
    ];
    // The two differ in where they link to.
    let address = regex::Regex::new(r"\[([^]]*)\]\([^)]*\)").unwrap();
    let without_links = |text: &str| address.replace_all(text, "$1").into_owned();
    for (file, is_tracked, was_seen, verdict) in cases {
        let world = World::started().await;
        let (mut issues, mut history) = (Vec::new(), Vec::new());
        if is_tracked {
            let issue = tracker(&world.repo).open();
            issues.push(json!({
                "number": issue.number, "title": issue.title(), "body": issue.body(), "author": issue.author(),
                "created_at": world.time.now(),
            }));
        }
        if was_seen {
            let other = world.repo.pull([WITNESS_FILE]).merged();
            let merged_at = world.time.now();
            let report = world.builder("mlir-linux").reports(&other, [failure()]);
            history.push(json!({
                "at": world.time.now(), "comment": report.body(), "comment_id": report.id,
                "pull_request": {
                    "number": other.number, "author": other.author(), "merged_at": merged_at, "files": [WITNESS_FILE],
                },
            }));
            world.settle().await;
            other.replies();
        }
        let pull = world.repo.pull([file]).open();
        let created_at = world.time.now();
        pull.premerge(failing());
        let context = json!({
            "at": world.time.now(), "repository": world.repo.name(), "issues": issues, "history": history,
            "pull_request": { "number": pull.number, "author": pull.author(), "created_at": created_at, "files": [file] },
            "findings": { "log": { "read": { "failures": [] } } },
        });
        world.settle().await;

        std::fs::write(world.folder().join("context.json"), context.to_string()).unwrap();
        let triage = world.cli(BINARY).args([
            "triage",
            "-",
            "--context",
            "context.json",
            "--format",
            "markdown",
        ]);
        let text = triage.stdin(failing().comment()).run().await.success();
        assert_eq!(without_links(&pull.expect(verdict).body()).trim(), without_links(&text).trim());
    }
}

#[tokio::test]
async fn example_191974_is_not_excused_on_a_build_file_or_its_target() {
    for file in ["llvm/lib/Target/CMakeLists.txt", "llvm/lib/Target/NVPTX/NVPTXISelLowering.cpp"] {
        let world = World::started().await;
        let pull = Example::new(191974).with_files([file]).play(&world.repo, &world.buildbot);
        world.settle().await;
        assert!(
            matches!(pull.reply().verdict(), Some(Verdict::Related | Verdict::Unclear)),
            "{file}"
        );
    }
}

#[tokio::test]
async fn a_failure_that_others_had_is_a_flake_unless_its_error_is_new() {
    let world = World::started().await;
    let first = witness(&world, WITNESS_FILE).await;
    world.pass(days(10)).await;
    let second = witness(&world, "llvm/lib/Support/Path.cpp").await;
    world.pass(days(10)).await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unrelated)
        .says("It also failed on")
        .says(&named(&first))
        .says(&named(&second));
    crashed(&world).await.expect(Verdict::Unclear).lacks("It also failed on");
}

#[tokio::test]
async fn a_break_on_main_that_one_report_shows_clears_and_has_no_culprit_yet() {
    let world = World::started().await;
    let culprit = witness(&world, TEST_FILE).await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unrelated)
        .says("It fails on main without this change")
        .lacks("It began on main");
    culprit.expect(Verdict::Related);
}

#[tokio::test]
async fn a_reland_that_fails_as_its_first_landing_did_is_related() {
    let world = World::started().await;
    let first = world.repo.pull([SUPPORT_FILE]).title("[Support] Hash keys lazily").merged();
    world.builder("mlir-linux").reports(&first, [failure()]);
    first.revert();
    world.pass(days(5)).await;
    first.replies();
    let reland =
        world.repo.pull([SUPPORT_FILE]).title("Reland \"[Support] Hash keys lazily\"").open();
    reland.premerge(failing());
    world.settle().await;
    reland.expect(Verdict::Related).says("An earlier landing").says(&named(&first));
}

#[tokio::test]
async fn a_failure_that_went_with_a_push_clears_nobody() {
    let world = World::started().await;
    for file in [WITNESS_FILE, "llvm/lib/Support/Path.cpp"] {
        let other = failed(&world, file).await;
        other.update_branch();
        other.premerge(Premerge::passed());
        world.settle().await;
        other.reply().says("Resolved");
    }
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear).lacks("It also failed on");
}

#[tokio::test]
async fn one_unmerged_pull_request_is_no_witness() {
    let world = World::started().await;
    failed(&world, BOLT_FILE).await.expect(Verdict::Unrelated);
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear).says("that is not enough to go by");
}

#[tokio::test]
async fn a_report_is_no_witness_until_its_files_are_read() {
    let world = World::started().await;
    for _ in 0..2 {
        let other = world.repo.pull([SUPPORT_FILE]).open();
        world
            .github
            .faults
            .always(&format!("GET /pulls/{}/files", other.number), Fault::Status(502));
        other.premerge(failing());
    }
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unclear);
}

#[tokio::test]
async fn a_stacked_pull_request_includes_its_parents() {
    for (beneath, verdict) in
        [(TEST_FILE, Verdict::Related), ("bolt/lib/Core/Exceptions.cpp", Verdict::Unrelated)]
    {
        let world = World::started().await;
        let bottom = world.repo.pull([beneath]).without_fork().open();
        let middle = world.repo.pull(["bolt/README.md"]).stacked_on(&bottom).open();
        let top = world.repo.pull([BOLT_FILE]).stacked_on(&middle).open();
        top.premerge(failing());
        world.settle().await;
        top.expect(verdict);
    }
}

#[tokio::test]
async fn a_stack_whose_parent_is_gone_is_not_out_of_reach() {
    let world = World::started().await;
    let parent = world.repo.pull([TEST_FILE]).without_fork().open();
    let pull = world.repo.pull([BOLT_FILE]).stacked_on(&parent).open();
    parent.delete();
    pull.premerge(failing());
    world.settle().await;
    pull.expect(Verdict::Unclear).says("The changed files are not fully known");
}

#[tokio::test]
async fn a_file_list_that_github_cuts_short_or_refuses_is_not_out_of_reach() {
    // The second page of the list, and then the first.
    for spared in [1, 0] {
        let world = World::started().await;
        world.github.faults.after(spared, "GET /files", Fault::Status(422));
        let pull =
            world.repo.pull((0..150).map(|index| format!("bolt/docs/page{index}.md"))).open();
        pull.premerge(failing());
        world.settle().await;
        pull.expect(Verdict::Unclear).says("The changed files are not fully known");
    }
}

#[tokio::test]
async fn a_renamed_file_reaches_as_far_as_both_of_its_names() {
    let moves = [
        (SUPPORT_FILE, BOLT_FILE, Verdict::Unclear),
        (BOLT_FILE, SUPPORT_FILE, Verdict::Unclear),
        (BOLT_FILE, "bolt/lib/Core/Relocations.cpp", Verdict::Unrelated),
    ];
    for (from, to, verdict) in moves {
        let world = World::started().await;
        let pull = world.repo.pull([File::renamed(from, to)]).open();
        pull.premerge(failing());
        world.settle().await;
        pull.expect(verdict);
    }
}

#[tokio::test]
async fn a_pin_counts_only_from_a_triager() {
    let world = World::started().await;
    let strangers = world.repo.issue("Notes", PIN).by(STRANGER).open();
    let pull = crashed(&world).await;
    pull.expect(Verdict::Unclear);

    let triagers = world.repo.issue("Notes", PIN).by(TRIAGER).open();
    world.settle().await;
    pull.expect(Verdict::Unrelated)
        .says(&format!("Tracked in {}", link(&triagers)))
        .lacks(&link(&strangers));
}

#[tokio::test]
async fn a_pin_belongs_to_whoever_last_edited_the_body() {
    let world = World::started().await;
    let issue = world.repo.issue("Notes", "To follow.").by(STRANGER).open();
    issue.set_body(MAINTAINER, PIN);
    issue.set_title(STRANGER, "More notes");
    issue.add_label("mlir");
    let pull = crashed(&world).await;
    pull.expect(Verdict::Unrelated).says(&link(&issue));

    issue.set_body(STRANGER, &PIN.replace("Dialect/Vector/", "Dialect/"));
    world.settle().await;
    pull.expect(Verdict::Unclear);
    pull.new_reply().says("Correction");
}

#[tokio::test]
async fn a_pin_that_would_match_unlike_failures_is_refused() {
    let world = World::started().await;
    for pin in ["test: MLIR :: *\nerror: Assertion failed", "test: *canonicalize.mlir"] {
        world.repo.issue("Notes", &format!("```alibi\n{pin}\n```")).by(TRIAGER).open();
    }
    crashed(&world).await.expect(Verdict::Unclear);
}

#[tokio::test]
async fn matching_text_dates_from_the_edit_that_added_it() {
    let world = World::started().await;
    let issue = world.repo.issue("A flaky test on the buildbots", "To follow.").open();
    let pull = witness(&world, SUPPORT_FILE).await;
    issue.set_body(&issue.author(), &format!("`{TEST}`:\n```\n{}\n```", failure().output()));
    world.settle().await;
    pull.expect(Verdict::Unclear).says(&link(&issue)).says("written too late");
}

#[tokio::test]
async fn an_edit_does_not_redate_the_text_that_was_there() {
    let world = World::started().await;
    let issue = tracker(&world.repo).open();
    let pull = witness(&world, SUPPORT_FILE).await;
    issue.set_body(&issue.author(), &format!("{}\nIt still happens.", issue.body()));
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&link(&issue));
}

#[tokio::test]
async fn a_new_issue_edits_an_unclear_reply_unless_the_author_opened_it() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    let own = tracker(&world.repo).by(&pull.author()).open();
    world.settle().await;
    pull.expect(Verdict::Unclear).says(&link(&own)).says("was opened for this pull request");

    let issue = tracker(&world.repo).open();
    world.settle().await;
    pull.expect(Verdict::Unrelated).says(&link(&issue));
    pull.reply();
}

#[tokio::test]
async fn a_new_sighting_edits_an_unclear_reply() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    pull.expect(Verdict::Unclear);
    world.pass(hours(5)).await;
    let other = witness(&world, BOLT_FILE).await;
    pull.expect(Verdict::Unrelated).says(&named(&other));
    pull.reply();
}

#[tokio::test]
async fn hindsight_reaches_back_a_week() {
    let world = World::started().await;
    let old = failed(&world, SUPPORT_FILE).await;
    world.pass(days(2)).await;
    let recent = failed(&world, SUPPORT_FILE).await;
    world.pass(days(6)).await;
    let before = old.reply().body();
    tracker(&world.repo).open();
    world.settle().await;
    recent.expect(Verdict::Unrelated);
    assert_eq!(old.expect(Verdict::Unclear).body(), before);
}

#[tokio::test]
async fn one_piece_of_news_edits_every_reply_that_it_bears_on() {
    let world = World::started().await;
    // They share a file, so none is a witness for another.
    let oldest = failed(&world, SUPPORT_FILE).await;
    let newest = [(); 20].map(|()| world.repo.pull([SUPPORT_FILE]).open());
    newest.iter().for_each(|pull| pull.premerge(failing()));
    world.settle().await;
    tracker(&world.repo).open();
    world.pass(hours(1)).await;
    oldest.expect(Verdict::Unrelated);
    for pull in newest {
        pull.expect(Verdict::Unrelated);
    }
}

#[tokio::test]
async fn an_excuse_is_withdrawn_when_its_witness_is_reverted() {
    let world = World::started().await;
    let pull = failed(&world, SUPPORT_FILE).await;
    let other = witness(&world, WITNESS_FILE).await;
    pull.expect(Verdict::Unrelated).says(&named(&other));

    other.revert();
    world.settle().await;
    pull.expect(Verdict::Unclear);
    pull.new_reply().says("Correction: this pull request may have caused");
    world.pass(days(1)).await;
    assert_eq!(pull.replies().len(), 2);
}

#[tokio::test]
async fn evidence_never_crosses_repositories() {
    let world = World::started().await;
    let sibling = world.github.create_repo("llvm/circt");
    sibling.install();
    let earlier = sibling.pull([SUPPORT_FILE]).open();
    earlier.premerge(failing());
    world.settle().await;

    tracker(&world.repo).open();
    witness(&world, WITNESS_FILE).await;
    let later = sibling.pull([SUPPORT_FILE]).open();
    later.premerge(failing());
    failed(&world, SUPPORT_FILE).await.expect(Verdict::Unrelated);
    for pull in [earlier, later] {
        pull.expect(Verdict::Unclear).lacks("/llvm/llvm-project/");
    }
}
