//! Weighs the evidence on one failure.

use std::cell::LazyCell;

use super::change::Change;
use super::issues::{Circumstances, Trackers};
use super::site::Site;
use super::witnesses::History;
use super::{Correction, Evidence, Findings, Side, Verdict, keys, later, near, reach, symbols, touch, trouble};
use crate::report::Failure;

/// What sightings, issues and the advisor say for the pull request.
#[derive(Default)]
pub struct Support {
    pub evidence: Vec<Evidence>,
    /// This very symptom is known to be older than the change.
    pub firm: bool,
    /// It belongs to a family of flakes, whether or not that can excuse it.
    pub family: bool,
    /// It may be a known flake: too little to excuse, and enough not to blame on nearness alone.
    pub doubt: bool,
}

impl Support {
    pub fn excuses(&self) -> bool {
        has(&self.evidence, Side::For)
    }

    pub fn absorb(&mut self, other: Self) {
        self.evidence.extend(other.evidence);
        self.firm |= other.firm;
        self.family |= other.family;
        self.doubt |= other.doubt;
    }
}

/// All that is the same for the failures of one report.
pub struct Court<'a> {
    pub change: &'a Change<'a>,
    pub history: History<'a>,
    pub trackers: Trackers<'a>,
    pub findings: &'a Findings,
}

impl<'a> Court<'a> {
    /// The verdict and its evidence, the most telling first.
    pub fn decide(&'a self, site: &Site) -> (Verdict, Vec<Evidence>) {
        let (verdict, mut evidence) = self.by_rules(site);
        let corrections = &self.findings.corrections;
        let word = last_word(corrections, site.failure);
        let verdict = word.map_or(verdict, |word| if word.related { Verdict::Related } else { Verdict::Unrelated });
        let deciding = if verdict == Verdict::Unrelated { Side::For } else { Side::Against };
        evidence.sort_by_key(|evidence| (evidence.side() != deciding, evidence.side() == Side::Neither));
        match word {
            Some(word) => evidence.insert(0, Evidence::Corrected { correction: word.clone() }),
            None => {
                let claim = covering(corrections, site.failure).max_by_key(|claim| claim.at);
                evidence.extend(claim.map(|claim| Evidence::Claimed { correction: claim.clone() }));
            }
        }
        (verdict, evidence)
    }

    fn by_rules(&'a self, site: &Site) -> (Verdict, Vec<Evidence>) {
        let clear = LazyCell::new(|| symbols::diff_is_clear(self.change, site));
        let diff_is_clear = &|| *clear;
        let touches = touch::touches(self.change, site);
        let testimony = self.history.testify(site, diff_is_clear);
        let known = Circumstances { touched: touches.is_some(), seen_lately: testimony.seen_before, diff_is_clear };
        let mut support = self.trackers.about(site, &known);
        support.absorb(testimony.support);
        if let Some(advice) = site.failure.advice {
            support.evidence.insert(0, Evidence::AlreadyFailing { advice });
            support.firm = true;
        }
        let on_record = support.excuses() || testimony.seen_before;
        let trouble = trouble::machine_trouble(site);
        let machine = matches!(trouble, Some(Evidence::MachineTrouble { .. }));
        let mut evidence: Vec<_> = touches.into_iter().chain(testimony.again).collect();
        let direct = !evidence.is_empty();
        evidence.extend(trouble.into_iter().chain(support.evidence));
        // A machine that is down stays red too.
        let next = later::next_build(&self.findings.later_builds, self.change, site)
            .filter(|next| !machine || next.side() != Side::Against);

        if direct {
            evidence.extend(next.filter(|next| next.side() == Side::Against));
            return (if machine || support.firm { Verdict::Unclear } else { Verdict::Related }, evidence);
        }
        if let Some(out_of_reach) = reach::out_of_reach(self.change, site) {
            evidence.insert(0, out_of_reach);
            evidence.extend(self.findings.passed_on_rerun.then_some(Evidence::PassedOnRerun));
            return (Verdict::Unrelated, evidence);
        }

        let near = near::near(self.change, site).filter(|_| !support.firm && !support.family);
        let only_here = testimony.only_here.filter(|_| !machine && !support.firm);
        let passed_again = matches!(next, Some(Evidence::PassedAgain { .. }));
        let recurred = later::recurrence(&self.findings.later_builds, site.failure).or(testimony.recurred);
        let came_back = recurred.filter(|_| passed_again && !on_record).map(|build| Evidence::CameBack { build });
        let rerun = (self.findings.passed_on_rerun && near.is_none()).then_some(Evidence::PassedOnRerun);
        let doubted = support.doubt || self.findings.passed_on_rerun;
        let in_doubt = doubted && only_here.is_none() && !matches!(next, Some(Evidence::StaysRed { .. }));
        evidence.extend([near, only_here, came_back, next, rerun].into_iter().flatten());
        let verdict = match (has(&evidence, Side::For), has(&evidence, Side::Against)) {
            (true, false) => Verdict::Unrelated,
            (false, true) if !in_doubt => Verdict::Related,
            _ => Verdict::Unclear,
        };
        (verdict, evidence)
    }
}

fn has(evidence: &[Evidence], side: Side) -> bool {
    evidence.iter().any(|evidence| evidence.side() == side)
}

/// The latest correction that decides a failure. Anyone may own up to one; only a triager may clear it.
pub fn last_word<'a>(corrections: &'a [Correction], failure: &Failure) -> Option<&'a Correction> {
    covering(corrections, failure).filter(|word| word.related || word.triager).max_by_key(|word| word.at)
}

fn covering<'a>(corrections: &'a [Correction], failure: &Failure) -> impl Iterator<Item = &'a Correction> + use<'a> {
    let subject = if corrections.is_empty() { String::new() } else { keys::subject(failure) };
    corrections.iter().filter(move |word| word.covers.as_ref().is_none_or(|covers| covers.contains(&subject)))
}
