//! How much mail a bad week makes. Every new comment mails a whole list, and an edit mails nobody.

use alibi_kit::*;

use crate::troubles::*;
use crate::vector::*;

/// With everything turned on, 15 pull requests that fail make 21 new comments and 3 issues.
#[tokio::test]
async fn a_week_with_a_flake_a_break_and_an_outage_makes_21_comments() {
    let (world, builder) = watched("tell_culprits: true\nfile_after: 3").await;
    let (mut flaked, mut waiting, mut starved, mut culprits) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for day in 0..7 {
        flake_on_main(&world, &builder, failure()).await;
        flaked.push(victim(&world, [failure()]).await);
        if day == 1 {
            culprits.push(break_main(&world, &builder, &tests(12)).await);
            for _ in 0..4 {
                waiting.push(victim(&world, tests(12)).await);
            }
            next_poll(&world).await;
            culprits[0].revert();
            builder.passes();
        }
        if day == 2 {
            for file in ["Value", "Type", "Module"] {
                builder.fails([full_disk(file)]);
                starved.push(victim(&world, [full_disk(file)]).await);
                next_poll(&world).await;
            }
            builder.passes();
        }
        world.pass(hours(22)).await;
    }

    let comments = |pulls: &[Pull]| Vec::from_iter(pulls.iter().map(|pull| pull.replies().len()));
    assert_eq!(comments(&flaked), [1; 7], "the reply");
    assert_eq!(comments(&starved), [1; 3], "the reply");
    assert_eq!(comments(&culprits), [1], "the reply");
    assert_eq!(comments(&waiting), [2; 4], "the reply, and that main is fixed");
    let issues =
        Vec::from_iter(world.repo.filed_issues().iter().map(|issue| issue.replies().len()));
    assert_eq!(
        issues,
        [1, 0, 1],
        "the break and the outage have gone quiet, and the flake has not"
    );
    assert_eq!(world.github.calls.to("POST /repos/*/*/issues/*/comments").len(), 21);
}
