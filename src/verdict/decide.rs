//! The decision table. `docs/evidence.md` prints it.

use serde::{Deserialize, Serialize};

use super::finding::{Finding, Side, Strength};

/// Ordered from harmless to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Unrelated,
    Unclear,
    Related,
}

/// The strongest finding for the pull request against the strongest one against it.
pub fn decide(findings: &[Finding]) -> Verdict {
    use Strength::{Fair, Final, Nothing, Strong, Weak};
    use Verdict::{Related, Unclear, Unrelated};
    let strongest = |side| {
        findings.iter().filter(|it| it.side == side).map(|it| it.strength).max().unwrap_or(Nothing)
    };
    match (strongest(Side::For), strongest(Side::Against)) {
        (_, Final) => Related,
        (Final, _) => Unrelated,

        (Nothing, Nothing) => Unclear,
        (Nothing, Weak | Fair | Strong) => Related,

        (Weak, Nothing | Weak) => Unclear,
        (Weak, Fair | Strong) => Related,

        (Fair, Nothing) => Unrelated,
        (Fair, Weak | Fair) => Unclear,
        (Fair, Strong) => Related,

        (Strong, Nothing | Weak | Fair) => Unrelated,
        (Strong, Strong) => Unclear,
    }
}
