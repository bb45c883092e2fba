use super::*;

fn pinned(lines: &str) -> Issue {
    Issue { trusted: true, ..issue(-400.0, "Tracker", &format!("```alibi\n{lines}\n```")) }
}

fn case() -> Case {
    Case::of(test(TEST, MISMATCH))
}

#[test]
fn a_pin_counts_only_from_a_triager() {
    let pin = pinned("test: lldb-shell :: Watch/*\nerror: resumed twice");
    case().issue(pin.clone()).gives("unrelated by broken_base: tracked pin");
    case().issue(Issue { trusted: false, ..pin }).gives("unclear");
}

#[test]
fn every_line_of_a_pin_must_match() {
    case()
        .issue(pinned(&format!("test: {TEST}\nerror: resumed twice\nbuilder: clang-*")))
        .gives("unrelated by broken_base: tracked pin");
    for lines in [
        "test: Watch/loud.test\nerror: resumed twice",
        "test: Watch/quiet-*\nerror: stopped thrice",
        "test: Watch/quiet-*\nerror: resumed twice\nbuilder: lldb-*",
    ] {
        case().issue(pinned(lines)).gives("unclear");
    }
}

#[test]
fn a_broad_or_malformed_pin_is_refused() {
    let refused = [
        "test: Watch/quiet-resume.test",
        "test: Watch/quiet-resume.test\nerror: Exit Code: 1",
        "test: *\nerror: resumed twice",
        "test: lldb-shell :: Watch/*\nerror: CHECK: expected string not found in input",
        "error: lld-link: error: undefined symbol",
        "builder: clang-x86_64-debian-fast\nerror: timeout",
        "tests: Watch/quiet-resume.test\nerror: the ledger was closed twice today",
    ];
    for lines in refused {
        assert!(!pin::has_pin(&pinned(lines).body), "{lines}");
    }
    assert!(pin::has_pin(&pinned("error: the ledger was closed twice today").body));
}

#[test]
fn a_quoted_log_cannot_pin() {
    assert!(!pin::has_pin(&format!(
        "````\n{}\n````",
        pinned("error: the ledger was closed twice today").body
    )));
}

#[test]
fn a_pin_does_not_cover_a_new_assertion_beside_its_text() {
    let pin = pinned(&format!("test: {TEST}\nerror: port is busy"));
    Case::of(test(TEST, &format!("port is busy\n{MISMATCH}")))
        .issue(pin.clone())
        .gives("unrelated by broken_base: tracked pin");
    Case::of(test(TEST, &format!("port is busy\n{ASSERTION}"))).issue(pin).gives("unclear");
}

#[test]
fn a_pin_limits_what_the_rest_of_its_issue_covers() {
    let pin = Issue {
        title: flaky_issue().title,
        created_at: day(-2.0),
        ..pinned(&format!("test: {TEST}\nerror: port is busy"))
    };
    case().issue(pin).gives("unclear: linked other_symptom");
}

#[test]
fn a_pin_overrides_a_mention_and_not_blame() {
    let saying = |text| {
        let pin = pinned(&format!("test: {TEST}\nerror: resumed twice"));
        Issue { body: format!("{text}\n\n{}", pin.body), ..pin }
    };
    case().issue(saying("Seen on #100.")).gives("unrelated by broken_base: tracked pin");
    case().issue(saying("Caused by #100.")).gives("unclear: linked blames_this");
}

#[test]
fn the_block_that_we_write_pins_its_own_failure() {
    for report in [
        test(TEST, MISMATCH),
        test(TEST, TIMEOUT),
        premerge(ASSERTION),
        step(ASSERTION),
        link_error("tool", "closeBooks()"),
    ] {
        let case = Case::of(report);
        let body = pin::block(case.failure(), &case.report.source);
        let judged = case.issue(Issue { body, ..pinned("") }).judged();
        let evidence: Vec<_> = judged.failures[0].evidence().collect();
        assert!(
            evidence.iter().any(|evidence| matches!(
                evidence,
                Evidence::Tracked { likeness: Likeness::Pin, .. }
            )),
            "{evidence:?}"
        );
    }
    for report in [test(TEST, ""), step("command timed out: 1200 seconds without output")] {
        assert_eq!(pin::block(&report.failures[0], &report.source), "");
    }
}

#[test]
fn log_text_stays_text_in_a_block() {
    let report = test(
        "LLVM :: a/cherry-pick.ll",
        "tool: error: the ledger was closed twice ``` x/cherry-pick abc <!--MARK-->",
    );
    let block = pin::block(&report.failures[0], &report.source);
    assert_eq!(
        block,
        "```alibi\ntest: LLVM :: a*.ll\nerror: error: the ledger was closed twice ''' x\n```"
    );
}
