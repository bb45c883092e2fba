//! The one ordered list that decides. `docs/evidence.md` prints it, with an example for each row.

use serde::{Deserialize, Serialize};

use super::finding::{Fact, Finding};

/// Ordered from harmless to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Unrelated,
    Unclear,
    Related,
}

/// One row of the list.
#[derive(Debug, PartialEq)]
pub struct Rule {
    pub name: &'static str,
    /// The row holds if all of these are found, and none of `unless`.
    when: &'static [Fact],
    unless: &'static [Fact],
    gives: Verdict,
    /// With any of these, it gives "unclear" instead.
    unclear_if: &'static [Fact],
}

const fn rule(name: &'static str, when: &'static [Fact], gives: Verdict) -> Rule {
    Rule { name, when, unless: &[], gives, unclear_if: &[] }
}

pub(super) static RULES: [Rule; 17] = {
    use Fact::*;
    use Verdict::*;
    [
        rule("person", &[SaidRelated], Related),
        rule("person", &[SaidUnrelated], Unrelated),
        rule("culprit", &[Culprit], Related),
        rule("stale_build", &[StaleBuild], Unrelated),
        rule("machine", &[Machine], Unrelated).unclear_if(&[Edits]),
        rule("broken_base", &[BrokenBase], Unrelated).unclear_if(&[Edits, ClaimsFix]),
        rule("out_of_reach", &[OutOfReach], Unrelated).unless(&[
            GreenBase,
            BaseNotBuilt,
            EarlierLanding,
        ]),
        rule("base_not_built", &[OutOfReach, BaseNotBuilt], Unclear)
            .unless(&[KnownFlake, SeenBefore]),
        rule("fails_throughout", &[FailsThroughout], Related)
            .unclear_if(&[OthersFailToo, ChangedPackage]),
        rule("edits_it", &[Edits], Related).unclear_if(&[KnownFlake, ChangedPackage]),
        rule("fails_again", &[FailsAgain], Related).unclear_if(&[
            OthersFailToo,
            ChangedPackage,
            KnownFlake,
            SeenBefore,
            Passed,
        ]),
        rule("known_flake", &[KnownFlake], Unrelated).unclear_if(&[ClaimsFix]),
        rule("seen_before", &[SeenBefore], Unrelated).unclear_if(&[Near, GreenBase, ClaimsFix]),
        rule("passed_since", &[Passed], Unrelated).unclear_if(&[Near, CameBack, EarlierLanding]),
        rule("earlier_landing", &[EarlierLanding], Related),
        rule("new_error", &[GreenBase], Related).unclear_if(&[
            OthersFailToo,
            ChangedPackage,
            MayBeFlake,
        ]),
        rule("near", &[Near], Related).unclear_if(&[OthersFailToo, ChangedPackage, MayBeFlake]),
    ]
};

static NO_EVIDENCE: Rule = rule("no_evidence", &[], Verdict::Unclear);

impl Rule {
    const fn unless(self, unless: &'static [Fact]) -> Self {
        Self { unless, ..self }
    }

    const fn unclear_if(self, unclear_if: &'static [Fact]) -> Self {
        Self { unclear_if, ..self }
    }

    /// The first row that holds, and its verdict. While main is unread, it may well fail too.
    pub fn decide(findings: &[Finding], is_main_unread: bool) -> (&'static Self, Verdict) {
        let is_found = |fact: &Fact| findings.iter().any(|finding| finding.fact == *fact);
        let holds =
            |rule: &&Self| rule.when.iter().all(is_found) && !rule.unless.iter().any(is_found);
        let rule = RULES.iter().find(holds).unwrap_or(&NO_EVIDENCE);
        let is_in_doubt = rule.unclear_if.iter().any(is_found)
            || is_main_unread && rule.unclear_if.contains(&Fact::OthersFailToo);
        (rule, if is_in_doubt { Verdict::Unclear } else { rule.gives })
    }

    /// Whether the fact has a part in what this row gives.
    pub(super) fn goes_by(&self, fact: Fact) -> bool {
        self.when.contains(&fact) || self.unclear_if.contains(&fact)
    }
}
