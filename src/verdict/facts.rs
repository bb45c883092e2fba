//! All that the verdict on one alarm rests on. The App reads it from the store, and `triage` from a
//! context.

use super::judgement::Gap;
use crate::model::{Alarm, History, Issue, Run, TestedPull};

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub alarm: Alarm,
    /// The pull request as the alarm's run tested it.
    pub tested: TestedPull,
    /// The green jobs of the same workflow run.
    pub siblings: Vec<Run>,
    pub history: History,
    pub issues: Vec<Issue>,
    /// The look-ups that have failed or are under way, other than that of the run's own log.
    pub gaps: Vec<Gap>,
    /// More of the builder's runs will be looked at.
    pub watching: bool,
}
