use super::*;

#[test]
fn touching_a_flaky_test_is_never_excused() {
    let case = || Case::of(test(TEST, MISMATCH)).changing(&[TEST_FILE]);
    case().issue(flaky_issue()).gives("related by edits_it: touches, tracked name");
    let same_symptom = Issue { body: fenced(MISMATCH), ..flaky_issue() };
    case().issue(same_symptom).gives("unclear by edits_it: touches, tracked name_and_symptom");
    case()
        .finding(|found| found.passed_on_rerun = true)
        .gives("related by edits_it: touches, passed_on_rerun");
}

#[test]
fn only_the_same_symptom_from_before_outweighs_nearness() {
    let case = |output| Case::of(premerge(output)).changing(&[NEAR]);
    let quoting = |log| Issue { body: fenced(log), ..flaky_issue() };
    case(MISMATCH)
        .issue(quoting(MISMATCH))
        .gives("unrelated by known_flake: tracked name_and_symptom, near");
    case(MISMATCH).issue(flaky_issue()).gives("unclear by seen_before: near, tracked name");
    case(TIMEOUT)
        .issue(quoting(TIMEOUT))
        .gives("unclear by seen_before: near, tracked name_and_symptom, hint");
    for days in [0.0, 1.0] {
        let later = issue(days, "quiet-resume.test is flaky on the bots", &fenced(MISMATCH));
        case(MISMATCH).issue(later).gives("unclear by seen_before: near, tracked name_and_symptom");
    }
    case(MISMATCH)
        .finding(|found| found.passed_on_rerun = true)
        .gives("unclear by passed_since: near, passed_on_rerun");
}
