//! One fact about a failure, with the evidence for it.

use serde::Serialize;

use super::evidence::Evidence;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub fact: Fact,
    pub evidence: Evidence,
}

/// All that the rules can ask about. Findings are shown in this order, after those that decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    SaidRelated,
    SaidUnrelated,
    /// The failure involves a package whose version has changed, unasked.
    ChangedPackage,
    /// Main's runs prove that this change, or an earlier landing of it, began the failure.
    Culprit,
    OutOfReach,
    /// The change edits the failing test, or a file in the error.
    Edits,
    /// An earlier landing failed this way, and was not proved the culprit.
    EarlierLanding,
    /// A test stumbled over what an earlier build left behind.
    StaleBuild,
    Machine,
    /// The tested base fails the same way without the change.
    BrokenBase,
    /// The same error comes and goes without the change.
    KnownFlake,
    /// It has been seen without the change, but only once or only by its name.
    SeenBefore,
    /// The change is near the failure, on a job that is seldom red for no reason.
    Near,
    /// It fails more often with the change than chance can explain.
    FailsThroughout,
    /// It fails more than once with the change, which is unlikely by chance.
    FailsAgain,
    /// It comes every time, and main passed at the tested base.
    GreenBase,
    /// It began with the change, went away and came back.
    CameBack,
    /// The change has passed since, with no fix.
    Passed,
    /// The pull request says that it fixes the issue about this failure.
    ClaimsFix,
    /// Others have it just now, so the base may be broken; or one that was merged had it.
    OthersFailToo,
    /// It comes every time, main passed earlier, and has not built the tested base yet.
    BaseNotBuilt,
    /// A sign of a flake that proves nothing.
    MayBeFlake,
    /// Worth knowing. No rule asks for it.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    For,
    Against,
}

impl Fact {
    pub fn shown_by(self, evidence: Evidence) -> Finding {
        Finding { fact: self, evidence }
    }

    /// Whether it speaks for the pull request or against it. `None` if it only raises a doubt.
    pub fn side(self) -> Option<Side> {
        use Fact::*;
        match self {
            SaidUnrelated | ChangedPackage | OutOfReach | StaleBuild | Machine | BrokenBase
            | KnownFlake | SeenBefore | Passed => Some(Side::For),
            SaidRelated | Culprit | Edits | EarlierLanding | Near | FailsThroughout
            | FailsAgain | GreenBase | CameBack => Some(Side::Against),
            ClaimsFix | OthersFailToo | BaseNotBuilt | MayBeFlake | Note => None,
        }
    }
}

impl Finding {
    pub fn side(&self) -> Option<Side> {
        self.fact.side()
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
