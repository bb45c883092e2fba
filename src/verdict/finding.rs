//! One reason, for or against one pull request.

use serde::Serialize;

use super::evidence::{Discount, Evidence};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub side: Side,
    pub strength: Strength,
    /// Why it counts for less than its kind usually does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discount: Option<Discount>,
    /// It excuses the failure as one that comes and goes, which does not explain that it comes every time.
    #[serde(skip)]
    pub is_of_a_flake: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    For,
    Against,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Strength {
    /// Worth knowing, and decides nothing.
    Nothing,
    /// It cannot clear, and blames only while nothing speaks for the pull request.
    Weak,
    Fair,
    Strong,
    /// A person's word.
    Final,
}

impl Finding {
    pub fn for_it(strength: Strength, evidence: Evidence) -> Self {
        Self { evidence, side: Side::For, strength, discount: None, is_of_a_flake: false }
    }

    pub fn against_it(strength: Strength, evidence: Evidence) -> Self {
        Self { side: Side::Against, ..Self::for_it(strength, evidence) }
    }

    pub fn of_a_flake(self, is_of_a_flake: bool) -> Self {
        Self { is_of_a_flake, ..self }
    }

    /// Lowers it to that strength, unless it is no stronger.
    pub fn lower(&mut self, strength: Strength, why: Discount) {
        if self.strength > strength {
            (self.strength, self.discount) = (strength, Some(why));
        }
    }

    /// The side that it is shown on. What cannot decide by itself is shown on neither.
    pub fn counts_on(&self) -> Option<Side> {
        let least = if self.side == Side::For { Strength::Fair } else { Strength::Weak };
        (self.strength >= least).then_some(self.side)
    }

    /// The issue that it points to.
    pub fn issue(&self) -> Option<u64> {
        match &self.evidence {
            Evidence::Tracked { issue, .. } | Evidence::Linked { issue, .. } => Some(*issue),
            Evidence::Corrected { correction } | Evidence::Claimed { correction } => {
                correction.issue
            }
            _ => None,
        }
    }
}
