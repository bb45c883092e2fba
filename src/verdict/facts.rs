//! All that the verdict on one alarm rests on. The App reads it from the store, and `triage` from a
//! context.

use super::judgement::Gap;
use crate::model::{Alarm, History, Issue, Run, TestedPull};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub own: AlarmFacts,
    /// The pull request as the alarm's run tested it.
    pub tested: TestedPull,
    pub history: History,
    pub issues: Vec<Issue>,
}

/// What is particular to one alarm. Those that fail alike on one commit share the rest.
#[derive(Clone, Debug, Default)]
pub struct AlarmFacts {
    pub alarm: Alarm,
    /// The green jobs of the same workflow run.
    pub siblings: Vec<Run>,
    /// The look-ups that have failed or are under way, other than that of the run's own log.
    pub gaps: Vec<Gap>,
    /// More of the builder's runs will be looked at.
    pub watching: bool,
}
