//! How findings discount one another. A discounted finding stays in the list, with the reason.

use super::evidence::{Discount, Evidence};
use super::finding::{Finding, Side, Strength};

pub fn apply(findings: &mut [Finding]) {
    observation_beats_the_profile(findings);
    a_base_or_a_machine_repeats_too(findings);
    a_broken_base_would_show_on_main(findings);
    a_flake_does_not_come_every_time(findings);
    what_is_known_from_before_did_not_begin_here(findings);
}

fn counts(findings: &[Finding], least: Strength, is_kind: impl Fn(&Evidence) -> bool) -> bool {
    findings.iter().any(|finding| finding.strength >= least && is_kind(&finding.evidence))
}

fn lower(
    findings: &mut [Finding],
    to: Strength,
    why: Discount,
    applies: impl Fn(&Finding) -> bool,
) {
    findings
        .iter_mut()
        .filter(|finding| applies(finding))
        .for_each(|finding| finding.lower(to, why));
}

fn is_out_of_reach(evidence: &Evidence) -> bool {
    matches!(evidence, Evidence::OutOfReach { .. })
}

fn is_trouble(evidence: &Evidence) -> bool {
    matches!(evidence, Evidence::MachineTrouble { .. } | Evidence::Outage { .. })
}

fn is_repetition(evidence: &Evidence) -> bool {
    matches!(
        evidence,
        Evidence::OnlyHere { .. }
            | Evidence::FailedOnRerun
            | Evidence::StaysRed { .. }
            | Evidence::Culprit { .. }
    )
}

/// The change reaches the failure, whatever the profile says, when a break begins with it alone, or when the failure
/// comes every time with it and not at its base.
fn observation_beats_the_profile(findings: &mut [Finding]) {
    let is_green_base = |evidence: &Evidence| matches!(evidence, Evidence::PassesAtBase { .. });
    let comes_every_time = counts(findings, Strength::Weak, is_green_base)
        || counts(findings, Strength::Weak, is_repetition);
    let comes_only_with_it = comes_every_time && counts(findings, Strength::Nothing, is_green_base);
    if counts(findings, Strength::Strong, is_repetition) || comes_only_with_it {
        lower(findings, Strength::Nothing, Discount::Disproved, |finding| {
            is_out_of_reach(&finding.evidence)
        });
    }
}

/// Failing on every platform and every attempt rules out a flake. It does not rule out a broken base or machine, and
/// one of those it must be if the change cannot reach the failure.
fn a_base_or_a_machine_repeats_too(findings: &mut [Finding]) {
    let why = Discount::MayBeBaseOrMachine;
    if counts(findings, Strength::Fair, is_trouble) {
        lower(findings, Strength::Nothing, why, |finding| {
            is_repetition(&finding.evidence)
                || matches!(finding.evidence, Evidence::PassesAtBase { .. })
        });
    } else if counts(findings, Strength::Fair, is_out_of_reach) {
        let is_on_one_tree = |it: &Finding| {
            matches!(it.evidence, Evidence::OnlyHere { .. } | Evidence::FailedOnRerun)
        };
        lower(findings, Strength::Nothing, why, is_on_one_tree);
    }
}

/// If the change cannot reach what comes every time, the base is broken. Where main is watched, we wait to see that.
fn a_broken_base_would_show_on_main(findings: &mut [Finding]) {
    if counts(findings, Strength::Nothing, |evidence| {
        matches!(evidence, Evidence::PassedBefore { .. })
    }) {
        lower(findings, Strength::Weak, Discount::NotOnMain, |finding| {
            is_out_of_reach(&finding.evidence)
        });
    }
}

/// A flaky test can be broken for real.
fn a_flake_does_not_come_every_time(findings: &mut [Finding]) {
    if counts(findings, Strength::Weak, is_repetition) {
        lower(findings, Strength::Fair, Discount::ComesEveryTime, |finding| finding.is_of_a_flake);
    }
}

fn what_is_known_from_before_did_not_begin_here(findings: &mut [Finding]) {
    let is_excuse =
        |finding: &&Finding| finding.side == Side::For && finding.strength >= Strength::Fair;
    let is_from_before =
        |finding: &Finding| !matches!(finding.evidence, Evidence::PassedAgain { .. });
    if findings.iter().filter(is_excuse).any(is_from_before) {
        lower(findings, Strength::Nothing, Discount::KnownBefore, |it| {
            matches!(it.evidence, Evidence::CameBack { .. })
        });
    }
    // An earlier landing may have met the same flake or the same full disk.
    if findings
        .iter()
        .filter(is_excuse)
        .any(|finding| finding.is_of_a_flake || is_trouble(&finding.evidence))
    {
        let is_chance_meeting = |it: &Finding| {
            matches!(it.evidence, Evidence::Again { .. }) && it.strength < Strength::Strong
        };
        lower(findings, Strength::Nothing, Discount::KnownBefore, is_chance_meeting);
    }
}
