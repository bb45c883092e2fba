//! The full text of replies, and the choices in it.

use insta::assert_snapshot;

use super::*;

fn next_step(reports: &[AlarmVerdict], context: &Context) -> String {
    verdict(reports, context)
        .lines()
        .find_map(|line| line.strip_prefix("**Next:** "))
        .unwrap()
        .to_owned()
}

#[test]
fn unrelated_gives_the_reason_and_the_issue() {
    let reach = Evidence::OutOfReach {
        changed: vec!["bolt/".into()],
        place: "llvm/test/".into(),
        why: Distance::OtherProject,
    };
    let older = Evidence::Linked { issue: 12, open: false, why: OnlyLinked::ClosedBefore };
    let failures = vec![ruling(carry(), Verdict::Unrelated, vec![reach, tracked(), older])];
    assert_snapshot!(verdict(
        &[judged(builder("toy-linux"), failures, &[Gap::FirstFailureOnly])],
        &context()
    ));
}

#[test]
fn related_gives_the_decisive_line_and_a_command() {
    assert_snapshot!(verdict(
        &one(premerge("Linux"), Verdict::Related, vec![touches()]),
        &context()
    ));
}

#[test]
fn unclear_gives_both_sides_and_what_would_settle_it() {
    let near = Evidence::Near {
        file: "llvm/lib/Toy/Add.cpp".into(),
        how: Nearness::Component("Toy".into()),
    };
    let mut reports = one(builder("toy-linux"), Verdict::Unclear, vec![tracked(), near]);
    reports[0].watching = true;
    assert_snapshot!(verdict(&reports, &context()));
}

#[test]
fn a_report_without_details_points_to_the_log() {
    assert_snapshot!(verdict(
        &[judged(premerge("Windows"), vec![], &[Gap::NoDetails, Gap::LogGone])],
        &context()
    ));
}

#[test]
fn several_failures_are_a_table_with_the_worst_first() {
    assert_snapshot!(verdict(&several_failures(), &context()));
}

#[test]
fn a_correction_stands_by_itself() {
    let reports = one(
        builder("toy-linux"),
        Verdict::Related,
        vec![Evidence::StaysRed { run: later_build(81) }],
    );
    let reply = "https://github.com/acme/toy/pull/100#issuecomment-5";
    assert_snapshot!(correction(&reports, TakenBack::Excuse, reply, &context()));
    assert!(correction(&reports, TakenBack::Nothing, reply, &context()).starts_with("**Update: "));
    let weakened = one(builder("toy-linux"), Verdict::Unclear, Vec::new());
    let text = correction(&weakened, TakenBack::Blame, reply, &context());
    assert!(text.starts_with("**Correction: this pull request may not have caused"), "{text}");
}

#[test]
fn why_has_a_sentence_for_all_evidence_and_every_gap() {
    let reports = [judged(
        builder("toy-linux"),
        vec![ruling(carry(), Verdict::Unclear, all_evidence("text"))],
        &GAPS,
    )];
    assert_snapshot!(why(&reports, Some("`mode` on line 2: unknown variant `quiet`"), &context()));
}

#[test]
fn a_filed_issue_has_the_failure_a_summary_and_a_pin() {
    let [report] = one(premerge("Linux"), Verdict::Unrelated, vec![seen()]);
    let text = filed(&report, &incident(IncidentKind::Flake, &carry(), "toy-linux"), "someone");
    assert_snapshot!(format!("{}\n\n{}", text.title, text.body));
}

#[test]
fn an_issue_hears_what_it_matches_and_what_became_of_it() {
    let incident = incident(IncidentKind::Break, &carry(), "toy-linux");
    let mut texts =
        vec![came_back(&incident.latest, &incident, &context()), gone_quiet(&incident, &context())];
    texts.push(matches(&[incident], &Miss::NotSeen, &context()));
    texts.extend(all_misses("a.ll").map(|miss| matches(&[], &miss, &context())));
    assert_snapshot!(texts.join("\n\n---\n\n"));
}

#[test]
fn a_change_that_is_out_of_main_is_not_asked_for_a_fix() {
    let culprit = |fixed| Evidence::Culprit { commit: commit(100), runs: 3, fixed };
    let reports = |evidence| one(builder("toy-linux"), Verdict::Related, vec![evidence]);
    assert!(next_step(&reports(culprit(None)), &context()).starts_with("land a fix"));
    assert_eq!(
        next_step(&reports(culprit(Some(mended(false)))), &context()),
        "nothing for you to do: main is green again."
    );
    let mut unwatched = reports(touches());
    unwatched[0].was_reverted = true;
    for reverted in [reports(culprit(Some(mended(true)))), unwatched] {
        assert_eq!(
            next_step(&reverted, &context()),
            "this change was reverted. Fix the failure before you reland it."
        );
    }
}

#[test]
fn every_command_has_its_answer() {
    let answers = all_answers("wyh")
        .into_iter()
        .map(|kind| format!("{}\n\n---\n\n", answer(&kind, &context())));
    assert_snapshot!(answers.collect::<String>());
}

#[test]
fn a_withdrawn_reply_states_no_verdict() {
    let texts =
        [Withdrawal::Passed, Withdrawal::NewPush, Withdrawal::Deleted].map(withdrawn).join("\n");
    assert!(
        ["Probably unrelated", "Probably related", "Unclear"]
            .iter()
            .all(|verdict| !texts.contains(verdict))
    );
    assert_snapshot!(texts);
}

#[test]
fn the_next_step_fits_the_cause() {
    let disk = Evidence::MachineTrouble {
        trouble: "the disk was full".into(),
        line: "No space left".into(),
    };
    for (evidence, step) in [
        (
            disk,
            "re-run the failed jobs with `/alibi rerun`. No known issue tracks it; `/alibi file` opens one.",
        ),
        (
            tracked(),
            "re-run the failed jobs with `/alibi rerun`. If that fails too, update the branch.",
        ),
        (
            broken(true, Some(mended(true))),
            "update the branch, since main is fixed. A re-run keeps the old base.",
        ),
        (broken(false, None), "update the branch once main is fixed. A re-run keeps the old base."),
        (
            broken(true, None),
            "update the branch, since main may have the fix. A re-run keeps the old base.",
        ),
    ] {
        assert_eq!(
            next_step(&one(premerge("Linux"), Verdict::Unrelated, vec![evidence]), &context()),
            step
        );
    }
    let passed =
        one(premerge("Linux"), Verdict::Unrelated, vec![Evidence::PassedOnRerun, tracked()]);
    let mut advised = one(premerge("Linux"), Verdict::Unrelated, vec![tracked()]);
    advised[0].failures[0].failure.advice = Some(Advice::FailingAtBase);
    for reports in [passed, advised] {
        assert_eq!(next_step(&reports, &context()), "nothing for you to do.");
    }
}

#[test]
fn no_rerun_is_suggested_on_a_broken_base() {
    let flaky = Evidence::Tracked { issue: 42, open: true, likeness: Likeness::Family };
    for kind in [Verdict::Unrelated, Verdict::Unclear] {
        let reports = one(premerge("Linux"), kind, vec![flaky.clone(), broken(false, None)]);
        assert!(
            next_step(&reports, &context()).starts_with("update the branch once main is fixed")
        );
    }
}

#[test]
fn cleared_failures_do_not_hide_why_the_reply_is_unclear() {
    let mut report = judged(
        premerge("Linux"),
        vec![ruling(carry(), Verdict::Unrelated, vec![tracked()])],
        &[Gap::Cut],
    );
    report.verdict = Verdict::Unclear;
    let text = verdict(&[report], &context());
    assert!(
        text.starts_with("**Unclear")
            && text.contains("there may be more failures.\n\n**Next:** read the full log"),
        "{text}"
    );
}

#[test]
fn a_command_that_would_not_work_is_never_suggested() {
    let silent = Context { commands: Vec::new(), ..context() };
    for kind in [Verdict::Unrelated, Verdict::Unclear, Verdict::Related] {
        let reports = one(premerge("Linux"), kind, all_evidence("text"));
        assert!(!(verdict(&reports, &silent) + &why(&reports, None, &silent)).contains("/alibi"));
        assert!(
            !verdict(&one(premerge("Linux"), kind, vec![]), &Context::default())
                .contains("/alibi rerun")
        );
    }
    for kind in all_answers("wyh").iter().filter(|kind| {
        !matches!(kind, Answer::Off(_) | Answer::Refused { .. } | Answer::NotOnIssues(_))
    }) {
        assert!(!answer(kind, &silent).contains("/alibi"), "{kind:?}");
    }
}

#[test]
fn links_lead_only_to_the_repository_and_a_trusted_buildbot() {
    let reply = |site, context: &Context| {
        verdict(&one(builder_at("toy", site), Verdict::Unrelated, vec![tracked()]), context)
    };
    assert!(!reply("https://ci.example", &context()).contains("ci.example"));
    assert!(!reply("https://lab.llvm.org/buildbot.example", &context()).contains("lab.llvm.org"));
    assert!(!reply("", &Context::default()).contains("]("));

    let own = Context {
        web: "https://git.example/".into(),
        buildbot: Some("https://ci.example/".into()),
        ..context()
    };
    let text = reply("https://ci.example", &own);
    assert!(text.contains("(https://ci.example/#/builders/7/builds/80)"), "{text}");
    assert!(text.contains("(https://git.example/acme/toy/issues/42)"), "{text}");
}

#[test]
fn help_brings_the_guide_along_if_it_cannot_link_to_it() {
    let (title, text) = guide();
    let help = answer(&Answer::Help(None), &context());
    assert!(help.contains(&format!("<summary>{title}</summary>")) && help.contains(text), "{help}");
    assert_eq!(crate::command::read(&help), []);
}

#[test]
fn a_merged_pull_request_is_not_told_to_update_or_rerun() {
    for kind in [Verdict::Unrelated, Verdict::Unclear] {
        for evidence in [broken(false, None), tracked()] {
            let mut reports = one(premerge("Linux"), kind, vec![evidence]);
            reports[0].was_merged = true;
            let step = next_step(&reports, &context());
            assert!(!step.contains("update") && !step.contains("re-run"), "{step}");
        }
    }
}

#[test]
fn what_has_failed_twice_is_not_sent_to_a_rerun() {
    let twice = Evidence::FailsOnSeveralJobs { builders: vec!["a".into(), "b".into()] };
    let reports = one(premerge("Linux"), Verdict::Unclear, vec![twice, tracked()]);
    assert!(next_step(&reports, &context()).starts_with("see whether it also fails without"));
}

#[test]
fn a_reply_uses_the_projects_own_words() {
    let own = Context { default_branch: Some("trunk".into()), has_builders: false, ..context() };
    let job = Source::Job { workflow: "CI".into(), name: "test".into() };
    let reports = one(job, Verdict::Unrelated, vec![broken(true, Some(mended(true)))]);
    for text in [verdict(&reports, &own), main_is_fixed(&reports, &own)] {
        assert!(text.contains("`trunk`") && !text.to_lowercase().contains("main"), "{text}");
    }
    for text in all_answers("wyh").iter().map(|kind| answer(kind, &own)) {
        let prose = text.split("<details>").next().unwrap().replace("/builders/", "");
        assert!(!prose.contains("builder") && !prose.contains("Buildbot"), "{text}");
    }
}

#[test]
fn a_broken_rule_is_not_taken_for_a_flake() {
    let mut reports = one(premerge("Linux"), Verdict::Unclear, Vec::new());
    reports[0].run.role = crate::model::Role::Rule;
    assert!(next_step(&reports, &context()).starts_with("read the error"));
}

#[test]
fn without_the_app_a_reader_is_told_to_ask_again_while_jobs_run() {
    let mut reports = one(premerge("Linux"), Verdict::Unrelated, vec![tracked()]);
    (reports[0].verdict, reports[0].gaps) = (Verdict::Unclear, vec![Gap::JobsRunning]);
    assert!(next_step(&reports, &context()).starts_with("nothing yet"));
    let step = next_step(&reports, &Context { is_app: false, ..context() });
    assert!(step.starts_with("ask again"), "{step}");
}
